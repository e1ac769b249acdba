"""Finds the files to which one member has moved work that its siblings do elsewhere."""

from collections.abc import Mapping, Sequence, Set
from posixpath import basename

from consistency.discover.profiles import Profile

MIN_STATEMENTS = 10
MAX_COMPANIONS = 5


def find_companions(
    members: Sequence[Profile], files: Mapping[str, Profile], twinned: Set[str]
) -> dict[str, tuple[str, ...]]:
    """By member. A companion is imported by that member alone, and holds statements that it lacks and a sibling has.

    `twinned` files are members of some group, and answer for themselves.
    """
    helpers = {}
    for member in members:
        others = frozenset().union(*(other.imports for other in members if other is not member))
        own = sorted(member.imports - others - twinned)
        helpers[member.path] = [files[path] for path in own if path in files]
    found = {}
    for member in members:
        siblings = [other for other in members if other is not member]
        lacking = frozenset().union(*(sibling.statements for sibling in siblings)) - member.statements
        held = {}
        for helper in helpers[member.path]:
            # A sibling may have moved the same work to a file of the same name.
            namesakes = [h for s in siblings for h in helpers[s.path] if basename(h.path) == basename(helper.path)]
            wanted = lacking.union(*(namesake.statements for namesake in namesakes))
            held[helper.path] = len(helper.statements & wanted)
        best = sorted((path for path in held if held[path] >= MIN_STATEMENTS), key=lambda path: -held[path])
        if best:
            found[member.path] = tuple(sorted(best[:MAX_COMPANIONS]))
    return found
