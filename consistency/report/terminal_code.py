"""The changed code, and beside or below it the places that lack it."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from consistency.findings import Excerpt, Finding, Verdict
from consistency.report.console import glyph, has_width, say, styled
from consistency.report.excerpt import trimmed
from consistency.report.items import IN_FULL, function_names
from consistency.report.text import count, one_line, series
from consistency.report.wording import sibling_name

CHANGED_LINES = 12
PLACE_LINES = 7
INDENT = 4
LONGEST_LINE = 200
LEAST_LEFT = 72  # narrower columns would cut too much code, so the excerpts are stacked instead
LEAST_RIGHT = 44

_MARK_STYLES = {"+": "green", "-": "red", ">": "bold yellow", " ": "dim"}
_PLACE_LABELS = {Verdict.MISSING: "missing from", Verdict.CONFLICT: "different in", Verdict.FOREIGN: "not for"}


def print_code(console: Console, findings: Sequence[Finding], names: dict[str, str]) -> None:
    """`findings` come from one edit."""
    first = findings[0]
    left: list[Text] = []
    right: list[Text] = []
    if first.source and first.changed:
        left = [_heading("changed in", sibling_name(first.source, names)), *_lines(first.changed, CHANGED_LINES)]
    for finding in findings if len(findings) <= IN_FULL else findings[:1]:
        if finding.place:
            if finding.source:
                right.append(_heading(_PLACE_LABELS.get(finding.verdict, "in"), sibling_name(finding, names)))
            right += _lines(finding.place, PLACE_LINES)
    room = _room(console)
    rows = _beside(console, left, right, room) if left and right and has_width(console) else None
    for row in rows or [_cropped(console, line, room) for line in left + right]:
        row.rstrip()
        console.print(Text.assemble(" " * INDENT, row), soft_wrap=True)


def print_gist(console: Console, findings: Sequence[Finding]) -> None:
    """One edit in two lines: its first line of code, and the places that lack it."""
    changed = findings[0].changed
    mark, _, code = next((line for line in changed if line.mark == "+"), changed[0])
    functions = styled(console, series(function_names(findings)))
    more = f" ({count(len(changed), 'line')})" if len(changed) > 1 else ""
    row = Text.assemble(functions, "  ", (f"{mark} {one_line(code.strip())}", _MARK_STYLES[mark]), (more, "dim"))
    console.print(Text.assemble(" " * INDENT, _cropped(console, row, _room(console))), soft_wrap=True)
    say(console, addresses(findings), indent=INDENT + 2)


def addresses(findings: Sequence[Finding], *, with_ids: bool = False) -> Text:
    return Text(", ".join(f"{one_line(f.path)}:{f.line}" + f" ({f.id})" * with_ids for f in findings), "dim")


def _room(console: Console) -> int:
    return console.width - INDENT if has_width(console) else LONGEST_LINE


def _beside(console: Console, left: list[Text], right: list[Text], room: int) -> list[Text] | None:
    divider = Text(glyph(console, " │ ", " | "), "dim")
    room -= divider.cell_len
    wanted_left, wanted_right = (max(line.cell_len for line in side) for side in (left, right))
    width = min(max(wanted_left, room // 2), room - min(wanted_right, LEAST_RIGHT))
    if width < min(wanted_left, LEAST_LEFT):
        return None
    rows = []
    for changed, place in zip_longest(left, right, fillvalue=Text()):
        changed = _cropped(console, changed, width)
        padding = " " * (width - changed.cell_len)
        rows.append(Text.assemble(changed, padding, divider, _cropped(console, place, room - width)))
    return rows


def _heading(label: str, name: str) -> Text:
    return Text.assemble((f"{label} ", "dim"), one_line(name))


def _lines(excerpt: Excerpt, most: int) -> list[Text]:
    kept, cut = trimmed(excerpt, most)
    digits = max(len(str(line.number)) for line in kept)
    lines = [
        Text.assemble((f"{number:>{digits}} ", "dim"), (f"{mark} {one_line(text)}", _MARK_STYLES[mark]))
        for mark, number, text in kept
    ]
    return lines + [Text(f"{'':>{digits}}   ({count(cut, 'more line')})", "dim")] * bool(cut)


def _cropped(console: Console, line: Text, width: int) -> Text:
    if line.cell_len <= width:
        return line
    ellipsis = glyph(console, "…", "...")
    line = line.copy()
    line.truncate(max(width - len(ellipsis), 1), overflow="crop")
    return line.append(ellipsis, "dim")
