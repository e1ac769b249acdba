"""From a tree and its history to proposed groups."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import combinations
from typing import NamedTuple

from consistency.discover import names, sources
from consistency.discover.changes import commits_by_file
from consistency.discover.companions import find_companions
from consistency.discover.families import Family, ends, gather, pairs_in
from consistency.discover.folding import Fold, fold
from consistency.discover.links import Link, find_links, weigh
from consistency.discover.profiles import Profile, profiles_of
from consistency.errors import UnreadableError
from consistency.findings import Skipped
from consistency.git.trees import Tree
from consistency.outline.module import Module
from consistency.outline.parse import TOO_DEEP
from consistency.outline.project import Project


class Proposal(NamedTuple):
    name: str
    members: tuple[str, ...]  # paths, `path::Class` or patterns
    links: tuple[Link, ...]  # the evidence, strongest first
    weight: float
    instances: tuple[tuple[str, ...], ...] = ()  # what the patterns group today
    exclude: tuple[str, ...] = ()
    companions: tuple[tuple[str, ...], ...] = ()  # of each member, if any has one


class Discovery(NamedTuple):
    strong: tuple[Proposal, ...]  # the weightiest first
    weak: tuple[Proposal, ...]
    read: int  # files
    left_out: Mapping[str, int]  # by reason
    skipped: tuple[Skipped, ...]


def discover(tree: Tree, track: Callable[[Sequence[str], str], Iterable[str]]) -> Discovery:
    files: dict[str, Profile] = {}
    links: list[Link] = []
    skipped = []
    project = Project(tree)
    paths, left_out = _own_sources(tree)
    for path in track(paths, "Reading files"):
        try:
            if sources.is_marked_generated(data := tree.read(path)):
                left_out["generated"] += 1
                continue
            files[path], classes = profiles_of(Module(path, data), project)  # not cached: the trees would fill memory
            links += find_links(classes, {})
        except UnreadableError as error:
            skipped.append(Skipped(path, error.reason))
        except RecursionError:
            skipped.append(Skipped(path, TOO_DEEP))
    edits = commits_by_file(tree.repository, tree.commit or tree.repository.find_commit("HEAD"))
    links += find_links(list(files.values()), edits)

    strong = _propose([link for link in links if link.is_strong], tree, files, edits)
    covered = {pair for proposal in strong for members in _instances(proposal) for pair in pairs_in(members)}
    weak = _propose([link for link in links if ends(link) not in covered], tree, files, edits)
    # A pattern that pairs again what is switched on would report each change twice.
    weak = [p for p in weak if not any(pairs_in(members) & covered for members in _instances(p))]
    weak.sort(key=lambda proposal: proposal.links[0].is_aside)
    named = _with_unique_names([*_with_companions(strong, files), *weak])
    return Discovery(tuple(named[: len(strong)]), tuple(named[len(strong) :]), len(files), left_out, tuple(skipped))


def _own_sources(tree: Tree) -> tuple[list[str], Counter[str]]:
    paths = sorted(path for path in tree.entries if path.endswith(".py") and tree.is_regular(path))
    marked = sources.marked_in_attributes(tree, paths)
    reasons = {path: marked.get(path) or sources.reason_to_leave_out(path) for path in paths}
    return [path for path in paths if not reasons[path]], Counter(filter(None, reasons.values()))


def _propose(
    links: list[Link], tree: Tree, files: Mapping[str, Profile], edits: Mapping[str, Set[int]]
) -> list[Proposal]:
    def are_alike(paths: Sequence[str]) -> bool:
        """The bar is low: the pattern speaks for them."""
        if not all(path in files for path in paths):
            return False
        return all(weigh(files[a], files[b], edits).containment >= 0.25 for a, b in combinations(paths, 2))

    folds, families = fold(gather(links), sorted(tree.entries), are_alike)
    proposals = [*map(_from_fold, folds), *map(_from_family, families)]
    return sorted(proposals, key=lambda proposal: (-proposal.weight, proposal.members))


def _from_family(family: Family) -> Proposal:
    return Proposal(names.group_name(family.members), family.members, family.links, family.weight)


def _from_fold(found: Fold) -> Proposal:
    links = tuple(family.links[0] for family in found.families)
    weight = sum(family.weight for family in found.families)
    return Proposal(names.pattern_name(found.patterns), found.patterns, links, weight, found.instances, found.exclude)


def _instances(proposal: Proposal) -> Sequence[tuple[str, ...]]:
    return proposal.instances or [proposal.members]


def _with_companions(proposals: list[Proposal], files: Mapping[str, Profile]) -> Iterable[Proposal]:
    twinned = {member for proposal in proposals for members in _instances(proposal) for member in members}
    for proposal in proposals:
        members = [files[member] for member in proposal.members if member in files]
        found = find_companions(members, files, twinned)
        yield proposal._replace(companions=tuple(found.get(member.path, ()) for member in members if found))


def _with_unique_names(proposals: Iterable[Proposal]) -> list[Proposal]:
    unique: dict[str, Proposal] = {}
    repeats: Counter[str] = Counter()
    for proposal in proposals:
        name = proposal.name
        while name in unique:
            repeats[proposal.name] += 1
            name = f"{proposal.name}-{repeats[proposal.name] + 1}"
        unique[name] = proposal._replace(name=name)
    return list(unique.values())
