"""The lines of code that a finding shows."""

from consistency.findings import Excerpt, ExcerptLine
from consistency.outline.source import Source


def place_excerpt(source: Source, line: int, context: int = 2) -> Excerpt:
    """The line, marked, with its neighbours."""
    numbers = range(max(line - context, 1), min(line + context, len(source.lines)) + 1)
    return tuple(ExcerptLine(">" if number == line else " ", number, source.lines[number - 1]) for number in numbers)
