"""From a tree and its history to proposed groups."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import combinations
from typing import NamedTuple

from consistency.discover import sources, titles
from consistency.discover.changes import commits_by_file
from consistency.discover.companions import find_companions
from consistency.discover.families import MAX_MEMBERS, ends, gather
from consistency.discover.folding import fold
from consistency.discover.implementations import implementations
from consistency.discover.links import Link, find_links, weigh
from consistency.discover.profiles import Profile, bodies_of, profiles_of
from consistency.discover.proposal import Proposal
from consistency.discover.twins import twin_classes, twin_functions
from consistency.errors import UnreadableError
from consistency.findings import Skipped
from consistency.git.trees import Tree
from consistency.outline.module import Module
from consistency.outline.parse import TOO_DEEP
from consistency.outline.project import Project


class Discovery(NamedTuple):
    strong: tuple[Proposal, ...]  # the weightiest first
    weak: tuple[Proposal, ...]
    read: int  # files
    left_out: Mapping[str, int]  # by reason
    skipped: tuple[Skipped, ...]


class _Covered:
    """The members that are siblings already. A second group for them would report each change twice."""

    def __init__(self, proposals: Iterable[Proposal]) -> None:
        self.homes: dict[str, list[int]] = defaultdict(list)
        for number, members in enumerate(members for proposal in proposals for members in proposal.sets):
            for member in members:
                self.homes[member].append(number)

    def has(self, members: Iterable[str]) -> bool:
        """Whether any two of them are."""
        homes = [number for member in members for number in self.homes.get(member, ())]
        return len(set(homes)) < len(homes)


def discover(tree: Tree, track: Callable[[Sequence[str], str], Iterable[str]]) -> Discovery:
    files: dict[str, Profile] = {}
    classes: list[Profile] = []
    links: list[Link] = []
    functions: list[Proposal] = []
    skipped = []
    project = Project(tree)
    paths, left_out = _own_sources(tree)
    for path in track(paths, "Reading files"):
        try:
            if sources.is_marked_generated(data := tree.read(path)):
                left_out["generated"] += 1
                continue
            module = Module(path, data)  # not cached: the trees would fill memory
            bodies = bodies_of(module)
            files[path], own = profiles_of(module, bodies, project)
            classes += own
            links += find_links(own, {})
            functions += twin_functions(module, bodies)
        except UnreadableError as error:
            skipped.append(Skipped(path, error.reason))
        except RecursionError:
            skipped.append(Skipped(path, TOO_DEEP))
    edits = commits_by_file(tree.repository, tree.commit or tree.repository.find_commit("HEAD"))
    strong, weak = _choose(files, classes, links, functions, sorted(tree.entries), edits)
    acronyms = titles.acronyms(cls.selector or "" for cls in classes)
    named = _with_unique_names([*_with_companions(strong, files), *weak], acronyms)
    return Discovery(tuple(named[: len(strong)]), tuple(named[len(strong) :]), len(files), left_out, tuple(skipped))


def _choose(
    files: Mapping[str, Profile],
    classes: Sequence[Profile],
    within_files: Sequence[Link],
    functions: Sequence[Proposal],
    paths: Sequence[str],
    edits: Mapping[str, Set[int]],
) -> tuple[list[Proposal], list[Proposal]]:
    """The groups to switch on, and the weaker ones."""
    twin_files, twin_parts = twin_classes(classes, files, edits)
    every = (*within_files, *find_links(list(files.values()), edits), *twin_files)
    links = {ends(link): link for link in every}.values()
    strong = _propose([link for link in links if link.is_strong], paths, files, edits)
    strong = _with_families(strong, implementations(classes, files, paths, edits))

    covered = _Covered(strong)
    twin_parts = [link for link in twin_parts if not covered.has([link.first.path, link.second.path])]
    strong += _propose([link for link in twin_parts if link.is_strong], paths, files, edits)
    strong += [proposal for proposal in functions if proposal.links[0].is_strong]
    strong.sort(key=lambda proposal: (-proposal.weight, proposal.members))

    covered = _Covered(strong)
    weak = _propose([link for link in (*links, *twin_parts) if not covered.has(ends(link))], paths, files, edits)
    weak = [proposal for proposal in weak if not any(map(covered.has, proposal.sets))]
    weak += [proposal for proposal in functions if not proposal.links[0].is_strong]
    return strong, sorted(weak, key=lambda proposal: proposal.links[0].is_aside)


def _own_sources(tree: Tree) -> tuple[list[str], Counter[str]]:
    paths = sorted(path for path in tree.entries if path.endswith(".py") and tree.is_regular(path))
    marked = sources.marked_in_attributes(tree, paths)
    reasons = {path: marked.get(path) or sources.reason_to_leave_out(path) for path in paths}
    return [path for path in paths if not reasons[path]], Counter(filter(None, reasons.values()))


def _propose(
    links: list[Link], paths: Sequence[str], files: Mapping[str, Profile], edits: Mapping[str, Set[int]]
) -> list[Proposal]:
    def are_alike(members: Sequence[str]) -> bool:
        """The bar is low: the pattern speaks for them."""
        if not all(path in files for path in members):
            return False
        return all(weigh(files[a], files[b], edits).containment >= 0.25 for a, b in combinations(members, 2))

    proposals = (p._replace(title=titles.of_group(p.members, p.links)) for p in fold(gather(links), paths, are_alike))
    return sorted(proposals, key=lambda proposal: (-proposal.weight, proposal.members))


def _with_families(proposals: list[Proposal], families: Iterable[Proposal]) -> list[Proposal]:
    """A family takes the place of the groups inside it, unless they say more than it does."""
    for family in families:
        members = set(family.sets[0])
        inside = [other for other in proposals if any(len(members.intersection(files)) > 1 for files in other.sets)]
        are_plain = all(not p.instances and not p.links[0].is_twin and members.issuperset(p.members) for p in inside)
        are_finer = len(inside) > 1 and members <= {member for other in inside for member in other.members}
        if are_plain and not are_finer:
            proposals = [*(other for other in proposals if other not in inside), family]
    return proposals


def _with_companions(proposals: list[Proposal], files: Mapping[str, Profile]) -> Iterable[Proposal]:
    twinned = {member for proposal in proposals for members in proposal.sets for member in members}
    for proposal in proposals:
        members = [files[path] for path in (proposal.sets[0] if proposal.base else proposal.members) if path in files]
        found = find_companions(members, files, twinned) if len(members) <= MAX_MEMBERS else {}
        yield proposal._replace(companions=tuple(found.items()))


def _with_unique_names(proposals: Sequence[Proposal], acronyms: Set[str]) -> list[Proposal]:
    """The weightiest keeps its title, and a namesake is told apart by where it is."""
    unique: dict[str, Proposal] = {}
    for proposal in proposals:
        retitled = (proposal._replace(title=title) for title in titles.alternatives(proposal.title, proposal.members))
        free = next(candidate for candidate in retitled if candidate.name not in unique)
        unique[free.name] = free._replace(title=titles.with_acronyms(free.title, acronyms))
    return list(unique.values())
