"""What a draft's blocks hold: the file's own statements, and new text."""

from consistency.outline.statements import Statement


class New:
    """Text to insert, not indented. If it is a header, the draft holds its block."""

    def __init__(self, text: str, origin: Statement | None = None, lead: str = "", trail: str = "") -> None:
        self.text = text
        self.origin = origin
        self.lead = lead  # comments and blank lines above it
        self.trail = trail  # blank lines below it and its block
        self.kind = origin.kind if origin else ""


Node = Statement | New


def has_blank_above(statement: Statement) -> bool:
    return statement.lead_line < statement.line and not statement.source.lines[statement.lead_line - 1].strip()
