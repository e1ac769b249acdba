"""Folds families that follow one naming scheme, such as parallel folders, into a `{name}` pattern."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from consistency.discover.families import Family, pairs_in
from consistency.discover.names import common_end, common_start
from consistency.discover.sources import is_nameable
from consistency.rules import patterns

MAX_SCHEMES = 100  # each one that is tried costs a pass over the paths

Scheme = tuple[tuple[str, str], ...]  # for each member, the text before and after the name


class Fold(NamedTuple):
    patterns: tuple[str, ...]
    families: tuple[Family, ...]  # those that it replaces
    instances: tuple[tuple[str, ...], ...]  # the files that it groups
    exclude: tuple[str, ...]


def fold(
    families: Sequence[Family], paths: Sequence[str], are_alike: Callable[[Sequence[str]], bool]
) -> tuple[list[Fold], list[Family]]:
    """The patterns, and the families that none of them covers. `paths` are all of the repository's, sorted."""
    by_scheme: dict[Scheme, dict[str, Family]] = defaultdict(dict)
    for family in families:
        for scheme, name in _schemes(family.members):
            by_scheme[scheme][name] = family
    left = {family.members: family for family in families}
    paired = {pair for members in left for pair in pairs_in(members)}  # no pair may be in two groups
    folds = []
    for scheme in sorted(by_scheme, key=lambda scheme: -len(by_scheme[scheme]))[:MAX_SCHEMES]:
        names = [name for name, family in by_scheme[scheme].items() if family.members in left]
        if not names:
            continue
        wanted = _patterns(scheme, names)
        instances = _instances(wanted, paths)
        homes = {path: files for files in instances for path in files}
        covered = [family for members, family in left.items() if set(members) <= set(homes.get(members[0], ()))]
        sure = {homes[family.members[0]] for family in covered}
        alike = [files for files in instances if files in sure or (not pairs_in(files) & paired and are_alike(files))]
        exclude = _exclusions(set(instances) - set(alike), alike)
        nameable = all(is_nameable(path) for files in instances for path in files)
        in_parallel_folders = len({before.rpartition("/")[0] for before, _ in scheme}) > 1
        # With fewer instances or more exceptions, the scheme may be a coincidence.
        enough = len(alike) > 2 or (len(covered) > 1 and in_parallel_folders)
        if nameable and enough and len(exclude) <= len(alike) / 2:
            folds.append(Fold(wanted, tuple(covered), tuple(alike), exclude))
            paired.update(*map(pairs_in, alike))
            for family in covered:
                del left[family.members]
    return _joined(folds, paired, paths), list(left.values())


def _joined(folds: list[Fold], paired: set[frozenset[str]], paths: Sequence[str]) -> list[Fold]:
    """Three parallel folders can fold as three pairs, and one that lags would then be told of each change twice."""
    pending, done = list(folds), []
    while pending:
        wanted, parts = set(pending[0].patterns), [pending[0]]
        for newcomer in dict.fromkeys(pattern for found in pending for pattern in found.patterns):
            inside = [found for found in pending if set(found.patterns) <= wanted | {newcomer}]
            if pairs_in(wanted | {newcomer}) <= {pair for found in inside for pair in pairs_in(found.patterns)}:
                wanted, parts = wanted | {newcomer}, inside
        whole = _union(parts, paths) if len(parts) > 1 else parts[0]
        elsewhere = paired - {pair for found in parts for files in found.instances for pair in pairs_in(files)}
        if any(pairs_in(files) & elsewhere for files in whole.instances):
            whole, parts = pending[0], pending[:1]
        done.append(whole)
        paired.update(*map(pairs_in, whole.instances))
        pending = [found for found in pending if found not in parts]
    return done


def _union(parts: Sequence[Fold], paths: Sequence[str]) -> Fold:
    """A file stays if one of the parts grouped it."""
    wanted = tuple(sorted({pattern for found in parts for pattern in found.patterns}))
    grouped = {path for found in parts for files in found.instances for path in files}
    instances = _instances(wanted, paths)
    alike = [kept for files in instances if (kept := tuple(path for path in files if path in grouped))]
    unlike = {files for files in instances if grouped.isdisjoint(files)}
    strays = {path for files in instances if files not in unlike for path in files} - grouped
    families = [family for found in parts for family in found.families]
    closest = (
        max(own, key=lambda family: family.weight)
        for files in alike
        if (own := [family for family in families if family.members[0] in files])
    )
    return Fold(wanted, tuple(closest), tuple(alike), (*_exclusions(unlike, alike), *sorted(strays)))


def _schemes(members: Sequence[str]) -> Iterator[tuple[Scheme, str]]:
    """With the name at the end (`aio/NAME`, `async_NAME`) or at the start of the file's name (`NAME_v2`)."""
    if any("::" in member for member in members):
        return
    parts = [re.findall(r"[^/_]*[/_]|[^/_]+", member.removesuffix(".py")) for member in members]
    if name := "".join(common_end(parts)):
        yield tuple(sorted((member.removesuffix(f"{name}.py"), ".py") for member in members)), name
    places = [re.fullmatch(r"(.*/|)(.*)\.py", member) for member in members]
    split = [(place[1], re.findall(r"_*[^_]+|_+", place[2])) for place in places if place]
    if start := "".join(common_start([words for _, words in split])):
        scheme = sorted((folder, "".join(words).removeprefix(start) + ".py") for folder, words in split)
        if any(after != ".py" for _, after in scheme):
            yield tuple(scheme), start


def _patterns(scheme: Scheme, names: Sequence[str]) -> tuple[str, ...]:
    folder = "".join(f"{part}/" for part in common_start([name.split("/")[:-1] for name in names]))
    placeholder = "{name**}" if any("/" in name.removeprefix(folder) for name in names) else "{name}"
    return tuple(before + folder + placeholder + after for before, after in scheme)


def _instances(wanted: Sequence[str], paths: Sequence[str]) -> list[tuple[str, ...]]:
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for pattern in wanted:
        for path, values in patterns.find(pattern, paths):
            found[values["name"]][path] = None
    return [tuple(files) for _, files in sorted(found.items()) if len(files) > 1]


def _exclusions(unlike: set[tuple[str, ...]], alike: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """Globs that leave at most one file of each unlike instance."""
    packages_count = any(files[0].endswith("/__init__.py") for files in alike)
    globs = set()
    for files in unlike:
        if all(path.endswith("/__init__.py") for path in files) and not packages_count:
            globs.add("**/__init__.py")
        else:
            globs.update(files[1:])
    return tuple(sorted(globs))
