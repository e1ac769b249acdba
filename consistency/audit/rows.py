"""A row of the heat map: how alike the versions of a function are, and their lines side by side."""

from collections.abc import Iterable

from consistency.audit.contrast import parts_of
from consistency.audit.grid import Grid, Versions
from consistency.audit.model import Cell, Match, Row
from consistency.findings import Location
from consistency.match.likeness import likeness
from consistency.match.pairing import Pairing
from consistency.outline.module import Scope
from consistency.outline.statements import Statement


def row_of(versions: Versions, asked: Iterable[tuple[int, int]], grid: Grid) -> Row:
    """`asked` are the pairs of members that were compared, in either direction."""
    pairs = {frozenset(pair): pair for pair in sorted(asked, key=lambda pair: grid.labels[pair[0]], reverse=True)}
    matches = [_match(pair, grid.pairing(versions, *pair)) for pair in reversed(pairs.values())]
    closest = {member: match for match in sorted(matches, key=lambda m: m.likeness) for member in match.members}

    def cell(member: int, scope: Scope) -> Cell:
        nearest = closest.get(member)
        place = Location(scope.module.path, scope.symbol, scope.line, scope.statement.last_line)
        own = [scope.statement] * scope.is_class + scope.statements
        lines = tuple(range(scope.statement.line, place.end_line + 1) if scope.is_function else _lines(own))
        return Cell(place, lines, *((nearest.likeness, sum(nearest.members) - member) if nearest else (None, None)))

    cells = (cell(member, versions[member]) if member in versions else None for member in range(len(grid.codes)))
    return Row(grid.name_of(versions), tuple(cells), tuple(matches))


def _match(members: tuple[int, int], pairing: Pairing) -> Match:
    alignment = pairing.from_new
    ours, theirs = parts_of(alignment.left), parts_of(alignment.right)
    paired = [(statement, alignment.forward[statement]) for statement in ours if statement in alignment.forward]
    inexact = [pair for pair in paired if not alignment.is_exact(pair[0])]
    anchors = [(alignment.left.line, alignment.right.line)] if alignment.left.symbol and alignment.right.symbol else []
    for left, right in paired:
        last = anchors[-1] if anchors else (0, 0)
        is_moved = left in alignment.out_of_order and not left.block
        if left.line > last[0] and right.line > last[1] and not is_moved and left.kind != "parameter":
            anchors.append((left.line, right.line))
    return Match(
        members,
        likeness(alignment, pairing.dialect),
        tuple(anchors),
        changed=(_lines(left for left, _ in inexact), _lines(right for _, right in inexact)),
        alone=(
            _lines(statement for statement in ours if statement not in alignment.forward),
            _lines(statement for statement in theirs if statement not in alignment.backward),
        ),
    )


def _lines(statements: Iterable[Statement]) -> list[int]:
    return sorted({line for statement in statements for line in range(statement.line, statement.end_line + 1)})
