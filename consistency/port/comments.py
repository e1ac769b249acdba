"""The comments above and beside a changed statement change with it, where the sibling has the source's old ones."""

from consistency.outline.source import Span
from consistency.outline.statements import Statement
from consistency.port.needs import Needs
from consistency.port.text import start_below_heading


def follow_comments(old: Statement, new: Statement, theirs: Statement, needs: Needs) -> None:
    diff, prose = needs.pairing.diff, needs.writer.prose
    for place in (_above, _beside):
        if not all(spans := [place(statement) for statement in (old, new, theirs)]):
            continue
        was, now, own = (
            [line.strip() for line in statement.source.text[slice(*span)].splitlines() if line.strip()]
            for statement, span in zip((old, new, theirs), filter(None, spans), strict=True)
        )
        # One that only went to another statement is neither gone nor new.
        has_moved = any(line in diff.new.text for line in was if line not in now)
        has_moved = has_moved or any(line in diff.old.text for line in now if line not in was)
        if was != now and own == list(map(prose, was)) and not has_moved and (span := spans[-1]):
            layout = f"{theirs.source.indent(theirs.line)}{{}}\n" if place is _above else "  {}"
            needs.draft.splice(*span, "".join(layout.format(prose(line)) for line in now))


def _above(statement: Statement) -> Span | None:
    """The lines that touch it. Those at the head of a file are the file's."""
    if statement.shares_line or statement.lead_line == 1:
        return None
    return start_below_heading(statement), statement.source.line_start(statement.line)


def _beside(statement: Statement) -> Span | None:
    """The rest of its last line. That of a header is part of its text."""
    source, start = statement.source, statement.span[1]
    end = source.line_start(statement.last_line) + len(source.lines[statement.last_line - 1].rstrip())
    return None if statement.block or source.text[start:end].lstrip()[:1] not in ("", "#") else (start, end)
