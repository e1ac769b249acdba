"""A row of the heat map: how alike the versions of a function are, and their lines side by side."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from consistency.audit.beside import Beside, parts_of
from consistency.audit.grid import Grid, Versions
from consistency.audit.model import Cell, Difference, Match, Row
from consistency.findings import Location
from consistency.match.sequences import overlap
from consistency.outline.module import Scope
from consistency.outline.statements import Statement

ALL_PAIRS = 4  # members; with more, a version is set beside its nearest and those that it differs from


def row_of(versions: Versions, differences: Iterable[Difference], grid: Grid) -> Row:
    matches = [_match(pair, grid.beside(versions, *pair)) for pair in _pairs(versions, differences)]

    def cell(member: int, scope: Scope) -> Cell:
        nearest = max((match for match in matches if member in match.members), key=lambda m: m.likeness, default=None)
        place = Location(scope.module.path, scope.symbol, scope.line, scope.statement.last_line)
        if nearest is None:
            return Cell(place, _spans(scope), None, None)
        return Cell(place, _spans(scope), nearest.likeness, sum(nearest.members) - member)

    cells = (cell(member, versions[member]) if member in versions else None for member in range(len(grid.codes)))
    return Row(grid.name_of(versions), tuple(cells), tuple(matches))


def _pairs(versions: Versions, differences: Iterable[Difference]) -> list[tuple[int, int]]:
    if len(versions) <= ALL_PAIRS:
        return list(combinations(sorted(versions), 2))
    pairs = [(d.stands[0].member, stand.member) for d in differences for stand in d.stands[1:] if d.is_drift]
    for member, scope in versions.items():
        others = (other for other in versions if other != member)
        pairs.append((member, max(others, key=lambda other: overlap(scope.words, versions[other].words))))
    return sorted({(min(pair), max(pair)) for pair in pairs if set(pair) <= versions.keys()})


def _match(members: tuple[int, int], beside: Beside) -> Match:
    alignment = beside.alignment
    ours, theirs = parts_of(beside.ours), parts_of(beside.theirs)
    paired = [(statement, alignment.forward[statement]) for statement in ours if statement in alignment.forward]
    inexact = [pair for pair in paired if not alignment.is_exact(pair[0])]
    anchors = [(beside.ours.line, beside.theirs.line)] if beside.ours.symbol and beside.theirs.symbol else []
    for left, right in paired:
        last = anchors[-1] if anchors else (0, 0)
        is_moved = left in alignment.out_of_order and not left.block
        if left.line > last[0] and right.line > last[1] and not is_moved and left.kind != "parameter":
            anchors.append((left.line, right.line))
    return Match(
        members,
        beside.likeness(),
        tuple(anchors),
        changed=(_lines(left for left, _ in inexact), _lines(right for _, right in inexact)),
        alone=(
            _lines(statement for statement in ours if statement not in alignment.forward),
            _lines(statement for statement in theirs if statement not in alignment.backward),
        ),
    )


def _lines(statements: Iterable[Statement]) -> frozenset[int]:
    return frozenset(line for statement in statements for line in range(statement.line, statement.end_line + 1))


def _spans(scope: Scope) -> tuple[tuple[int, int], ...]:
    if scope.is_function:
        return ((scope.statement.line, scope.statement.last_line),)
    heading = [scope.statement] if scope.is_class else []
    return tuple(_runs(sorted(_lines([*heading, *scope.statements]))))


def _runs(lines: list[int]) -> Iterator[tuple[int, int]]:
    start = 0
    for index, line in enumerate(lines):
        if index + 1 == len(lines) or lines[index + 1] != line + 1:
            yield lines[start], line
            start = index + 1
