"""Inline waivers that waive nothing today. Each would silently cover a later mistake."""

from collections.abc import Iterator
from functools import cached_property

from consistency.audit.consensus import Poll
from consistency.audit.contrast import parts_of
from consistency.audit.differences import differences_in
from consistency.audit.grid import Grid, Versions
from consistency.audit.model import Track
from consistency.audit.origins import Origins
from consistency.checks.registry import standing
from consistency.explain.idle import Idle
from consistency.findings import Finding
from consistency.outline.project import Project
from consistency.rules.model import Rules
from consistency.rules.patterns import is_python, matches_any
from consistency.waivers import InlineWaiver, inline_waivers

_STANDING_CHECKS = ("lifecycle", "require", "docstring")


def idle_waivers(project: Project, rules: Rules, grids: list[Grid], track: Track) -> Iterator[Idle]:
    uses = _Uses(project, rules, grids)
    python = sorted(filter(is_python, project.tree.entries))
    for path in track(python, "Looking for waivers"):
        has_any = "consistency:" in project.tree.text(path)
        for waiver in inline_waivers(project.find_module(path)) if has_any else ():
            if problem := waiver.problem or uses.why_idle(waiver):
                yield Idle("waiver", path, waiver.line, f"This waiver {problem}")


class _Uses:
    def __init__(self, project: Project, rules: Rules, grids: list[Grid]) -> None:
        self.project = project
        self.rules = rules
        self.grids = grids

    def why_idle(self, waiver: InlineWaiver) -> str | None:
        grids = [grid for grid in self.grids if _holds(grid, waiver.path)]
        if any(grid.skipped for grid in grids):
            return None  # a member that cannot be read may differ
        if set(waiver.checks) & set(_STANDING_CHECKS) and any(map(waiver.covers, self._faults)):
            return None
        in_force = [(grid, c) for grid in grids for c in waiver.checks if grid.group.rule.is_on(c)]
        if any(check == "touch" for _, check in in_force):
            return None  # it is about changes to the file, which no one tree shows
        parity = dict.fromkeys(grid for grid, check in in_force if check not in _STANDING_CHECKS)
        if any(_covers_difference(waiver, row, grid) for grid in parity for row in grid.rows):
            return None
        if not grids and not matches_any(self.rules.file_globs, waiver.path):
            return "is in a file that no rule covers. Remove it, or add the file to the rules."
        if grids and not in_force:
            return "names only checks that are off for this file. Remove it."
        return "covers no difference and no fault. Remove it, or move it to the statement that differs."

    @cached_property
    def _faults(self) -> list[Finding]:
        return standing(self.project, self.rules, [grid.group for grid in self.grids]).findings


def _holds(grid: Grid, path: str) -> bool:
    """A base class counts: a member that inherits a method is warned about there."""
    if any(path in member.files for member in grid.group.members):
        return True
    return any(scope.module.path == path for row in grid.rows for scope in row.values())


def _covers_difference(waiver: InlineWaiver, row: Versions, grid: Grid) -> bool:
    """Any difference will do, whatever its check: the change that brought it may have been told under another."""

    def covers(line: int) -> bool:
        return waiver.first_line <= line <= waiver.last_line

    for member, scope in row.items():
        overlaps = scope.statement.line <= waiver.last_line and waiver.first_line <= scope.statement.last_line
        if scope.module.path != waiver.path or not overlaps:
            continue
        is_whole = scope.symbol is not None and covers(scope.line)
        if is_whole and len(row) < len(grid.codes):
            return True
        for other in row.keys() - {member}:
            alignment = grid.pairing(row, member, other).from_new
            if any(covers(s.line) and not alignment.is_exact(s) for s in parts_of(scope)):
                return True
            if is_whole and any(s not in alignment.backward for s in parts_of(row[other])):
                return True
        # On the side that lacks something, a waiver may also stand where that would go.
        differences = differences_in([row], Poll(grid, [row]), grid, Origins(grid.project.tree))
        if any(waiver.covers(finding) for found in differences for finding in found.findings):
            return True
    return False
