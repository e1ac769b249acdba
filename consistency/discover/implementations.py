"""Finds the implementations of one base class or interface, and a glob that the next one will match."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from statistics import median

from consistency.discover import names, sources, titles
from consistency.discover.links import closest_links
from consistency.discover.profiles import Profile
from consistency.discover.proposal import Proposal
from consistency.rules import patterns

MIN_MEMBERS = 3
MIN_SIZE = 12  # statements in the median implementation; smaller ones are mostly data
# What the median member shares with its closest sibling: of their statements, or with this many methods in common.
COPIED, RELATED, WIDE_INTERFACE = 0.3, 0.1, 5
CLOSE = 0.5  # below this, ordinary statements are each member's own affair


def implementations(
    classes: Sequence[Profile], files: Mapping[str, Profile], paths: Sequence[str], edits: Mapping[str, Set[int]]
) -> list[Proposal]:
    """The widest interface first. `paths` are all of the repository's, sorted."""
    found = []
    for base, heirs in _heirs([cls for cls in classes if not sources.is_aside(cls.path)]):
        defined = Counter(name for heir in heirs for name in heir.functions)
        methods = (name for name in base.declared if not name.endswith("__") or name == "__call__")
        interface = {name for name in methods if defined[name] > len(heirs) / 2}
        sizes: Counter[str] = Counter()
        for heir in heirs:
            if heir.path != base.path and len(interface & heir.functions.keys()) >= max(1, len(interface) / 2):
                sizes[heir.path] += heir.size
        if len(sizes) < MIN_MEMBERS or (usual := median(sizes.values())) < MIN_SIZE:
            continue
        members = [files[path] for path, size in sizes.items() if size >= usual / 8]  # no stand-ins
        if proposal := _propose(base, members, len(interface), paths, edits):
            found.append((len(interface), proposal))
    return [proposal for _, proposal in sorted(found, key=lambda entry: -entry[0])]


def _heirs(classes: Sequence[Profile]) -> Iterator[tuple[Profile, list[Profile]]]:
    """Each class with its subclasses; a `Protocol` with the classes that have its methods."""
    by_name, by_method, heirs = defaultdict(list), defaultdict(list), defaultdict(list)
    for cls in classes:
        by_name[cls.selector].append(cls)
        for name in cls.functions:
            by_method[name].append(cls)
    for cls in classes:
        for name in sorted(cls.bases):
            namesakes = [base for base in by_name.get(name, ()) if base is not cls]
            for base in namesakes:
                if len(namesakes) == 1 or base.path == cls.path or base.path in cls.imports:
                    heirs[base.name].append(cls)
    for base in classes:
        own = heirs[base.name]
        if "Protocol" in base.bases and len(base.declared) > 1:
            rarest = min((by_method[name] for name in base.declared), key=len)
            own = own + [cls for cls in rarest if base.declared <= cls.functions.keys()]
        family = {cls.name: cls for heir in own for cls in (heir, *heirs[heir.name])}
        if len(family) >= MIN_MEMBERS:
            yield base, list(family.values())


def _propose(
    base: Profile, members: list[Profile], methods: int, paths: Sequence[str], edits: Mapping[str, Set[int]]
) -> Proposal | None:
    glob, exclude = _glob([member.path for member in members], paths)
    if not glob:
        return None
    closest = closest_links(members, edits)
    # An implementation that lives elsewhere is often a proxy for the others, so it must resemble them.
    elsewhere = [m.path for m in members if patterns.match(glob, m.path) is None]
    strays = [path for path in elsewhere if path in closest and closest[path].likeness >= CLOSE]
    kept = sorted({member.path for member in members}.difference(elsewhere).union(strays))
    shared = median(closest[path].containment if path in closest else 0 for path in kept)
    if shared < (RELATED if methods >= WIDE_INTERFACE else COPIED):
        return None
    links = {(link.first.name, link.second.name): link for path, link in closest.items() if path in kept}
    evidence, name = tuple(sorted(links.values(), key=lambda link: -link.score)), base.selector or ""
    files, title = (glob, *sorted(strays)), titles.of_family(name)
    return Proposal(files, evidence, title, (tuple(kept),), exclude, base=name, is_loose=shared < CLOSE)


def _glob(members: Sequence[str], paths: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The one that takes the most members and few other files, with those files; or none."""
    clusters: dict[tuple[str, int], list[str]] = defaultdict(list)
    for path in members:
        for depth in (1, 2):  # in one folder, or each in a folder of its own
            clusters["/".join(path.split("/")[:-depth]), path.count("/")].append(path)
    for cluster in sorted(clusters.values(), key=lambda cluster: -len(cluster)):
        columns = zip(*(path.removesuffix(".py").split("/") for path in cluster), strict=True)
        glob = "/".join(map(names.common_glob, columns)) + ".py"
        if re.search(r"(^|\*/)\*\.py$", glob):
            continue  # neither the folder nor the file has a name that would keep strangers out
        others = sorted({path for path, _ in patterns.find(glob, paths)}.difference(members))
        few = len(others) <= 2 + len(cluster) / 2 and all(map(sources.is_nameable, others))
        if few and len(cluster) >= max(MIN_MEMBERS, len(members) / 2):
            return glob, tuple(others)
    return "", ()
