"""Gathers linked pairs into families in which every member is a sibling of every other."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, permutations

from consistency.discover.links import Link
from consistency.discover.proposal import Proposal

MAX_MEMBERS = 8
CLOSE_ENOUGH = 0.4  # a newcomer's weakest link, as a share of the founding pair's


def ends(link: Link) -> frozenset[str]:
    return frozenset((link.first.name, link.second.name))


def gather(links: Iterable[Link]) -> list[Proposal]:
    """Twins aside, only a file's best link founds a family, so that a crowd of look-alikes gives just a few."""
    ranked = sorted(links, key=lambda link: (-link.score, sorted(ends(link))))
    partners: dict[str, dict[str, Link]] = defaultdict(dict)
    for link in ranked:
        partners[link.first.name][link.second.name] = partners[link.second.name][link.first.name] = link
    families = []
    placed: set[str] = set()
    for link in ranked:
        is_free = link.second.name in partners[link.first.name]
        if is_free and (link.is_twin or not ends(link) <= placed):
            families.append(_grow(link, partners))
            placed.update(families[-1].members)
            for first, second in permutations(families[-1].members, 2):
                del partners[first][second]  # a pair in two families would have each change reported twice
    return families


def _grow(founders: Link, partners: dict[str, dict[str, Link]]) -> Proposal:
    members = [founders.first.name, founders.second.name]
    links = [founders]
    for newcomer in partners[members[0]]:
        ties = [partners[newcomer].get(member) for member in members]
        if len(members) < MAX_MEMBERS and all(tie and _fits(tie, founders) for tie in ties):
            members.append(newcomer)
            links += filter(None, ties)
    return Proposal(tuple(sorted(members)), tuple(sorted(links, key=lambda link: -link.score)))


def _fits(tie: Link, founders: Link) -> bool:
    if founders.is_twin != tie.is_twin and not (founders.variants and tie.variants):
        return False  # sync and async twins owe each other far more than they owe a cousin
    return tie.score >= CLOSE_ENOUGH * founders.score


def pairs_in(members: Iterable[str]) -> set[frozenset[str]]:
    return set(map(frozenset, combinations(members, 2)))
