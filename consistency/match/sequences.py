"""Matches and groups the items of sequences, in close to linear time."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")
Pairs = list[tuple[int, int]]

BAND = 40  # how far off the diagonal `match_alike` looks in a long stretch


def match_equal(left: Sequence[Hashable], right: Sequence[Hashable]) -> Pairs:
    """Patience diff: items that occur once on each side anchor the rest. `difflib` is quadratic on repeats."""
    pairs: Pairs = []
    pending = [(0, len(left), 0, len(right))]
    while pending:
        a, a_end, b, b_end = pending.pop()
        while a < a_end and b < b_end and left[a] == right[b]:
            pairs.append((a, b))
            a, b = a + 1, b + 1
        while a < a_end and b < b_end and left[a_end - 1] == right[b_end - 1]:
            a_end, b_end = a_end - 1, b_end - 1
            pairs.append((a_end, b_end))
        if a == a_end or b == b_end:
            continue
        anchors = _anchors(left[a:a_end], right[b:b_end])
        if not anchors:
            if not set(left[a:a_end]).isdisjoint(right[b:b_end]):
                inner = match_alike(left[a:a_end], right[b:b_end], lambda x, y: float(x == y))
                pairs += [(a + i, b + j) for i, j in inner]
            continue
        start_a, start_b = a, b
        for i, j in anchors:
            pairs.append((start_a + i, start_b + j))
            pending.append((a, start_a + i, b, start_b + j))
            a, b = start_a + i + 1, start_b + j + 1
        pending.append((a, a_end, b, b_end))
    return sorted(pairs)


def match_alike(left: Sequence[T], right: Sequence[T], score: Callable[[T, T], float]) -> Pairs:
    """The pairs, in order, with the highest total score. A score of 0 forbids a pair."""
    candidates = []
    for i, item in enumerate(left):
        middle = i * len(right) // len(left)
        reach = BAND + len(right) // len(left)
        for j in reversed(range(max(middle - reach, 0), min(middle + reach + 1, len(right)))):
            if value := score(item, right[j]):
                candidates.append((i, j, value))
    if len(candidates) < 2:
        return [candidate[:2] for candidate in candidates]
    # The best chain that ends before each position on the right, in a Fenwick tree.
    Chain = tuple[float, int]
    best: list[Chain] = [(0.0, -1)] * (len(right) + 1)
    previous = []

    def best_before(position: int) -> Chain:
        found = (0.0, -1)
        while position:
            if best[position][0] > found[0]:
                found = best[position]
            position &= position - 1
        return found

    for index, (_, j, value) in enumerate(candidates):
        total, link = best_before(j)
        previous.append(link)
        position = j + 1
        while position <= len(right):
            if total + value > best[position][0]:
                best[position] = (total + value, index)
            position += position & -position
    pairs, link = [], best_before(len(right))[1]
    while link >= 0:
        pairs.append(candidates[link][:2])
        link = previous[link]
    return pairs[::-1]


def overlap(left: frozenset[T] | set[T], right: frozenset[T] | set[T]) -> float:
    """From 0 for nothing in common to 1 for equal sets."""
    return 2 * len(left & right) / (len(left) + len(right)) if left or right else 1.0


def _anchors(left: Sequence[Hashable], right: Sequence[Hashable]) -> Pairs:
    left_counts, right_counts = Counter(left), Counter(right)
    where = {item: j for j, item in enumerate(right) if right_counts[item] == 1}
    unique = [(i, where[item]) for i, item in enumerate(left) if left_counts[item] == 1 and item in where]
    tails: list[int] = []
    ends: list[int] = []
    previous = []
    for index, (_, j) in enumerate(unique):
        length = bisect_left(tails, j)
        previous.append(ends[length - 1] if length else -1)
        tails[length : length + 1] = [j]
        ends[length : length + 1] = [index]
    chain, link = [], ends[-1] if ends else -1
    while link >= 0:
        chain.append(unique[link])
        link = previous[link]
    return chain[::-1]


def connected(items: Sequence[T], ties: Iterable[tuple[T, Hashable]]) -> list[list[T]]:
    """In order, the sets of items that are linked through ties that they have in common."""
    leaders = {item: item for item in items}

    def leader(item: T) -> T:
        while leaders[item] is not item:
            leaders[item] = item = leaders[leaders[item]]
        return item

    first: dict[Hashable, T] = {}
    for item, tie in ties:
        leaders[leader(item)] = leader(first.setdefault(tie, item))
    return list(grouped((leader(item), item) for item in items).values())


def grouped(pairs: Iterable[tuple[K, T]]) -> dict[K, list[T]]:
    """The items by their keys, in order."""
    groups: dict[K, list[T]] = {}
    for key, item in pairs:
        groups.setdefault(key, []).append(item)
    return groups
