"""The evidence that two files, or two classes, are siblings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import combinations, pairwise
from math import sqrt
from typing import NamedTuple

from consistency.discover import names, sources
from consistency.discover.profiles import Profile

# Together these keep the work linear in the number of files.
BOILERPLATE = 25  # a statement that more files than this have in the same function is no sign of kinship
PARTNERS = 12  # the most that are weighed for one file


class Link(NamedTuple):
    first: Profile
    second: Profile
    functions: int  # that both have, besides special methods
    statements: int  # that both have in functions of the same name
    together: int  # commits that edited both
    commits: int  # that edited the less active one
    variants: tuple[str, ...]  # the words that alone tell their names apart, such as `async` or `v2`

    @property
    def likeness(self) -> float:
        return self.statements / sqrt(self.first.size * self.second.size or 1)

    @property
    def containment(self) -> float:
        """How much of the smaller is in the larger."""
        return self.statements / (min(self.first.size, self.second.size) or 1)

    @property
    def score(self) -> float:
        interface = self.functions / sqrt(len(self.first.functions) * len(self.second.functions) or 1)
        return (self.likeness + interface + self.together / (self.commits + 3)) / 3  # 1 commit of 1 proves little

    @property
    def weight(self) -> float:
        return self.score * sqrt(self.statements)

    @property
    def is_twin(self) -> bool:
        return names.is_about_concurrency(self.variants)

    @property
    def is_aside(self) -> bool:
        return sources.is_aside(self.first.path) or sources.is_aside(self.second.path)

    @property
    def is_strong(self) -> bool:
        return not self.is_aside and self._convinces()

    @property
    def is_plausible(self) -> bool:
        return self._convinces() or (not self.is_aside and self.statements >= 15 and self.likeness >= 0.2)

    def _convinces(self) -> bool:
        if names.are_opposites(self.first.name, self.second.name):
            return False  # they share plumbing, and change together because they talk to each other
        return self._named_as_twins() or self._copied() or self._maintained_together()

    def _named_as_twins(self) -> bool:
        return bool(self.variants) and self.statements >= 10 and self.containment >= 0.3

    def _copied(self) -> bool:
        if self.commits >= 10 and self.together < self.commits / 10:
            return False  # forked, and left to drift
        if self.statements >= 50 and self.functions >= 5 and self.likeness >= 0.33:
            return True
        return self.statements >= (25 if self.functions >= 3 else 50) and self.likeness >= 0.6

    def _maintained_together(self) -> bool:
        if self.together < 5 or self.together < 0.3 * self.commits or self.statements < 25:
            return False
        smaller = min(len(self.first.functions), len(self.second.functions))
        # A caller and its callee share names and commits too, but next to no statements.
        one_interface = self.functions >= max(8, smaller / 3) and self.containment >= 0.06
        return one_interface or self.containment >= 0.22


def find_links(profiles: Sequence[Profile], edits: Mapping[str, Set[int]]) -> list[Link]:
    """The plausible ones. `edits` has the commits that edited each member, by its name."""
    pairs = {*_sharing_statements(profiles), *sharing_a_name(profiles)}
    links = (weigh(profiles[first], profiles[second], edits) for first, second in sorted(pairs))
    return [link for link in links if link.is_plausible and not _is_interface_and_implementation(link)]


def closest_links(profiles: Sequence[Profile], edits: Mapping[str, Set[int]]) -> dict[str, Link]:
    """For each one that shares a statement with another, however few."""
    pairs = {*_sharing_statements(profiles), *pairwise(range(len(profiles)))}  # neighbours stand in for a large crowd
    links = (weigh(profiles[first], profiles[second], edits) for first, second in sorted(pairs))
    ranked = sorted((link for link in links if link.statements), key=lambda link: link.likeness)
    return {end.name: link for link in ranked for end in (link.first, link.second)}


def weigh(first: Profile, second: Profile, edits: Mapping[str, Set[int]]) -> Link:
    shared = first.functions.keys() & second.functions.keys()
    ours, theirs = edits.get(first.name, frozenset()), edits.get(second.name, frozenset())
    return Link(
        first,
        second,
        functions=sum(not name.endswith("__") for name in shared),
        statements=sum(len(first.functions[name] & second.functions[name]) for name in shared),
        together=len(ours & theirs),
        commits=min(len(ours), len(theirs)),
        variants=tuple(names.variant_words([first.selector or first.path, second.selector or second.path])),
    )


def _sharing_statements(profiles: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    holders: dict[int, list[int]] = defaultdict(list)
    for number, profile in enumerate(profiles):
        for function, statements in profile.functions.items():
            for statement in statements:
                holders[hash((function, statement))].append(number)
    shared: list[Counter[int]] = [Counter() for _ in profiles]
    for numbers in holders.values():
        if 1 < len(numbers) <= BOILERPLATE:
            for number in numbers:
                shared[number].update(numbers)
    for number, counts in enumerate(shared):
        del counts[number]
        for other in sorted(counts, key=lambda other: (-counts[other], other))[:PARTNERS]:
            yield min(number, other), max(number, other)


def sharing_a_name(profiles: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    namesakes: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, profile in enumerate(profiles):
        namesakes[names.plain(profile.selector or profile.path)].append(number)
    for numbers in namesakes.values():
        yield from combinations(numbers[:PARTNERS], 2)


def _is_interface_and_implementation(link: Link) -> bool:
    """An override is no sibling of what it overrides, unless it is a copy or the asynchronous version."""
    if link.is_twin or (link.containment >= 0.5 and not link.first.selector):
        return False
    return _extends(link.first, link.second) or _extends(link.second, link.first)


def _extends(derived: Profile, base: Profile) -> bool:
    return sum(base.classes.get(name, 0) for name in derived.bases) > base.size / 2
