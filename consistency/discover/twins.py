"""Finds the sync and async twins that the names of their files do not give away."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from consistency.discover import titles
from consistency.discover.links import Link, sharing_a_name, weigh
from consistency.discover.profiles import Bodies, Profile, profile_of
from consistency.discover.proposal import Proposal
from consistency.outline.module import Module, Scope
from consistency.rules import patterns

# How a function and its asynchronous twin are named.
SCHEMES = (
    *(("{name}", twin) for twin in ("a{name}", "{name}_async", "async_{name}", "_async{name}")),
    *(("{name}_sync", twin) for twin in ("{name}_async", "{name}")),
    ("sync_{name}", "async_{name}"),
)
MOST_OF_A_FILE = 0.6
ALIKE = 0.25  # of the longer twin's statements; a wrapper shares fewer


def twin_functions(module: Module, bodies: Bodies) -> Iterator[Proposal]:
    """A group for each class, or module, and naming scheme."""
    taken: set[Scope] = set()
    for holder in (module.top, *module.classes) if module.is_asynchronous else ():
        for scheme in SCHEMES:
            selectors = [f"{holder.symbol}.{side}" if holder.symbol else side for side in scheme]
            pairs = [pair for pair in _paired(holder, selectors, bodies) if taken.isdisjoint(pair)]
            alike = [pair for pair in pairs if _are_twins(*pair, bodies)]
            owners = {function.owner or module.top for function, _ in alike}
            if holder not in owners and len(owners) < 2:  # one class's methods are left for its own turn
                continue
            taken.update(*pairs)
            sides = [[pair[side] for pair in alike] for side in (0, 1)]
            if len(alike) == 1:
                selectors, pairs = [scope.symbol or "" for scope in alike[0]], alike
            first, second = (profile_of(module, *side, bodies) for side in zip(selectors, sides, strict=True))
            link = weigh(first, second, {})._replace(variants=("async",))
            if link.is_plausible:
                title = titles.of_twin_functions(module.path, holder.name, [scope.name for scope in sides[0]])
                ignore = tuple(scope.symbol or "" for pair in pairs if pair not in alike for scope in pair)
                yield Proposal((first.name, second.name), (link,), title, ignore=ignore)


def _paired(holder: Scope, selectors: Sequence[str], bodies: Bodies) -> Iterator[tuple[Scope, Scope]]:
    """The functions that these selectors would pair."""
    functions = {scope.symbol or "": scope for scope in holder.walk() if scope.is_function and scope in bodies}
    for symbol, twin in functions.items():
        values = patterns.match(selectors[1], symbol)
        if values and (partner := functions.get(patterns.fill(selectors[0], values))):
            yield partner, twin


def _are_twins(function: Scope, twin: Scope, bodies: Bodies) -> bool:
    ours, theirs = bodies[function], bodies[twin]
    shares_enough = len(ours & theirs) >= ALIKE * max(len(ours), len(theirs))
    return twin.is_async and not function.is_async and shares_enough


def twin_classes(
    classes: Sequence[Profile], files: Mapping[str, Profile], edits: Mapping[str, Set[int]]
) -> tuple[list[Link], list[Link]]:
    """Those in different files: links between the files if the twins are most of them, and links between the rest."""
    by_files: dict[frozenset[str], list[Link]] = defaultdict(list)
    for first, second in sharing_a_name(classes):
        if classes[first].path != classes[second].path:
            link = weigh(classes[first], classes[second], {})
            if link.is_twin and link.is_plausible:
                by_files[frozenset((link.first.path, link.second.path))].append(link)
    whole, partial = [], []
    for paths, links in by_files.items():
        link = weigh(files[min(paths)], files[max(paths)], edits)
        share = sum(each.first.size + each.second.size for each in links) / (link.first.size + link.second.size)
        if link.is_strong or share >= MOST_OF_A_FILE:
            whole.append(link._replace(variants=link.variants or links[0].variants))
        else:
            partial += links
    return whole, partial
