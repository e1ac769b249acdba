"""One audit of one tree."""

from consistency.audit.consensus import Poll
from consistency.audit.differences import differences_in
from consistency.audit.grid import Grid
from consistency.audit.model import Audit, Difference, Kind, Table, Track
from consistency.audit.origins import Origins
from consistency.audit.rows import row_of
from consistency.checks.registry import standing
from consistency.findings import GroupSummary, MemberSummary, Report, Severity, Skipped
from consistency.outline.parse import TOO_DEEP
from consistency.outline.project import Project
from consistency.rules.groups import Group, groups_in_tree
from consistency.rules.model import Rules
from consistency.waivers import waive_inline

_SHORT_HISTORY = "This clone lacks the history of some differences. `git fetch --unshallow` gets it, if it is shallow."
_UNPAIRED = "In `{}`, no function of `{}` was paired with a sibling's. Check the members, `aliases` and `ignore`."


def audit(project: Project, rules: Rules, track: Track = lambda items, label: items) -> Audit:
    """Raises `RulesError` for a `require` entry that names no function."""
    groups = groups_in_tree(rules, project.tree)
    found, skipped = standing(project, rules, groups)
    faults = sorted(waive_inline(found, project), key=lambda f: (-f.severity.rank, f.group, f.path, f.line, f.id))
    compared = [group for group in groups if is_compared(group)]
    tables, origins = [], Origins(project.tree)
    for group in track(compared, "Comparing siblings"):
        grid = Grid(group, project)
        if len(grid.codes) > 1 and (table := _table(grid, origins)):
            tables.append(table)
        skipped += grid.skipped
    tables = _without_repeats(tables)
    ranked = _leads_first(sorted((d for table in tables for d in table.differences), key=_order))
    passed_over = {group.rule.name for group in groups} - {group.rule.name for group in compared}
    report = Report(
        None,
        project.tree.commit,
        findings=(*faults, *(finding for difference in ranked for finding in difference.findings)),
        skipped=tuple(sorted({entry.path: entry for entry in skipped}.values())),
        groups=tuple(map(_summary, groups)),
        notices=tuple(
            f"The code of `{name}` was not compared: that needs two Python files, and a check that reads code."
            for name in sorted(passed_over)
        )
        + tuple(_UNPAIRED.format(t.group.rule.name, "`, `".join(t.unpaired)) for t in tables if t.unpaired)
        + (_SHORT_HISTORY,) * origins.is_incomplete,
    )
    paths = {cell.place.path for table in tables for row in table.rows for cell in row.cells if cell}
    sources = {path: project.module(path).source.lines for path in sorted(paths)}
    return Audit(report, tuple(tables), tuple(faults), sources)


def is_compared(group: Group) -> bool:
    is_wanted = any(group.rule.severity(kind.check) is not Severity.OFF for kind in Kind)
    return is_wanted and sum(member.is_python for member in group.members) > 1


def _table(grid: Grid, origins: Origins) -> Table | None:
    try:
        filled = (row for row in grid.rows if any(scope.is_function or scope.statements for scope in row.values()))
        versions = [row for row in filled if not grid.is_ignored(row)]
        poll = Poll(grid, versions)
        found = list(differences_in(versions, poll, grid, origins))
        rows = tuple(row_of(row, poll.pairs(row), grid) for row in versions)
    except RecursionError:
        grid.skipped += (Skipped(member.path, TOO_DEEP) for member in grid.members)
        return None
    judged = {f.id: f for f in waive_inline((f for d in found for f in d.findings), grid.project)}
    differences = tuple(sorted((d.revised(judged) for d in found), key=_order))
    # Where there are functions, a pair of top levels or class bodies says nothing about them.
    functions = [row for row, own in zip(rows, versions, strict=True) if any(s.is_function for s in own.values())]
    paired = {member for row in functions or rows for match in row.matches for member in match.members}
    unpaired = tuple(grid.labels[member] for member in grid.order if member not in paired)
    return Table(grid.group, grid.labels, rows, differences, unpaired)


def _without_repeats(tables: list[Table]) -> list[Table]:
    """Where groups overlap, a difference is told by the one that gives it the highest severity, then score."""

    def places(difference: Difference) -> set[object]:
        source = difference.stands[0].place
        return {
            (difference.kind, f.verdict, frozenset([source[:3], (f.path, f.symbol, f.line)]))
            for f in difference.findings
        }

    told: dict[object, int] = {}
    repeated: set[int] = set()
    entries = [(position, difference) for position, table in enumerate(tables) for difference in table.differences]
    for position, difference in sorted(entries, key=lambda entry: (-entry[1].severity.rank, -entry[1].score)):
        if position not in {told.setdefault(place, position) for place in places(difference)}:
            repeated.add(id(difference))
    return [t._replace(differences=tuple(d for d in t.differences if id(d) not in repeated)) for t in tables]


def _leads_first(ranked: list[Difference]) -> list[Difference]:
    """As in the other formats, the repeats of one difference do not crowd out the next."""
    leads = {difference.change: difference for difference in reversed(ranked)}
    return sorted(ranked, key=lambda difference: (not difference.is_drift, leads[difference.change] is not difference))


def _order(difference: Difference) -> tuple[int, float, int]:
    return -difference.severity.rank, -difference.findings[0].score, list(Kind).index(difference.kind)


def _summary(group: Group) -> GroupSummary:
    members = tuple(MemberSummary(member.path, member.selector, False) for member in group.members)
    return GroupSummary(group.rule.name, group.rule.title, group.rule.why, members)
