"""Folds families that follow one naming scheme, such as parallel folders, into a `{name}` pattern."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from consistency.discover.families import pairs_in
from consistency.discover.names import common_end, common_start
from consistency.discover.proposal import Proposal
from consistency.discover.sources import is_nameable
from consistency.rules import patterns

MAX_SCHEMES = 100  # each one that is tried costs a pass over the paths

Scheme = tuple[tuple[str, str], ...]  # for each member, the text before and after the name


def fold(families: list[Proposal], paths: Sequence[str], are_alike: Callable[[Sequence[str]], bool]) -> list[Proposal]:
    """The families that no pattern covers, then the patterns. `paths` are all of the repository's, sorted."""
    by_scheme: dict[Scheme, dict[str, Proposal]] = defaultdict(dict)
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
            closest = tuple(family.links[0] for family in covered)
            folds.append(Proposal(wanted, closest, instances=tuple(alike), exclude=exclude))
            paired.update(*map(pairs_in, alike))
            for family in covered:
                del left[family.members]
    return [*left.values(), *_joined(folds, paired, paths)]


def _joined(folds: list[Proposal], paired: set[frozenset[str]], paths: Sequence[str]) -> list[Proposal]:
    """Three parallel folders can fold as three pairs, and one that lags would then be told of each change twice."""
    pending, done = list(folds), []
    while pending:
        wanted, parts = set(pending[0].members), [pending[0]]
        for newcomer in dict.fromkeys(pattern for found in pending for pattern in found.members):
            inside = [found for found in pending if set(found.members) <= wanted | {newcomer}]
            if pairs_in(wanted | {newcomer}) <= {pair for found in inside for pair in pairs_in(found.members)}:
                wanted, parts = wanted | {newcomer}, inside
        whole = _union(parts, paths) if len(parts) > 1 else parts[0]
        elsewhere = paired - {pair for found in parts for files in found.instances for pair in pairs_in(files)}
        if any(pairs_in(files) & elsewhere for files in whole.instances):
            whole, parts = pending[0], pending[:1]
        done.append(whole)
        paired.update(*map(pairs_in, whole.instances))
        pending = [found for found in pending if found not in parts]
    return done


def _union(parts: Sequence[Proposal], paths: Sequence[str]) -> Proposal:
    """A file stays if one of the parts grouped it."""
    wanted = tuple(sorted({pattern for found in parts for pattern in found.members}))
    grouped = {path for found in parts for files in found.instances for path in files}
    instances = _instances(wanted, paths)
    alike = [kept for files in instances if (kept := tuple(path for path in files if path in grouped))]
    unlike = {files for files in instances if grouped.isdisjoint(files)}
    strays = {path for files in instances if files not in unlike for path in files} - grouped
    links = sorted((link for found in parts for link in found.links), key=lambda link: link.weight)
    closest = {files: link for files in alike for link in links if link.first.name in files}
    exclude = *_exclusions(unlike, alike), *sorted(strays)
    return Proposal(wanted, tuple(closest.values()), instances=tuple(alike), exclude=exclude)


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
