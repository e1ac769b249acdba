"""Cuts a finding's code down to what a reader needs."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

from consistency.findings import Excerpt, ExcerptLine

CONTEXT = 2
MOST_COMPARED = 1000  # lines; comparing them takes quadratic time


def trimmed(excerpt: Excerpt, most: int) -> tuple[Excerpt, int]:
    """At most `most` lines from around the first marked one, without their common indent; and how many were cut."""
    lines = list(_only_differences(excerpt))
    filled = [index for index, line in enumerate(lines) if line.mark != " " or line.text.strip()]
    lines = lines[filled[0] : filled[-1] + 1] if filled else lines
    total = len(lines)
    if total > most and any(line.mark == "+" for line in lines):  # what was removed must not crowd it out
        runs = ((mark, list(run)) for mark, run in groupby(lines, lambda line: line.mark))
        lines = [line for mark, run in runs for line in (run[: most // 3] if mark == "-" else run)]
    marked = next((index for index, line in enumerate(lines) if line.mark != " "), 0)
    start = max(0, min(marked - CONTEXT, len(lines) - most))
    kept = [line._replace(text=line.text.rstrip().expandtabs(4)) for line in lines[start : start + most]]
    indent = min((len(line.text) - len(line.text.lstrip(" ")) for line in kept if line.text), default=0)
    return tuple(line._replace(text=line.text[indent:]) for line in kept), total - len(kept)


def _only_differences(excerpt: Excerpt) -> Iterator[ExcerptLine]:
    """A statement is replaced whole. The lines that both its versions have become context."""
    removed: list[ExcerptLine] = []
    for mark, run in groupby(excerpt, lambda line: line.mark):
        lines = list(run)
        if mark == "-":
            removed = lines
            continue
        if mark == "+" and removed and len(removed) + len(lines) <= MOST_COMPARED:
            yield from _compared(removed, lines)
        else:
            yield from removed + lines
        removed = []
    yield from removed


def _compared(old: list[ExcerptLine], new: list[ExcerptLine]) -> Iterator[ExcerptLine]:
    old_texts, new_texts = ([line.text for line in side] for side in (old, new))
    if old_texts == new_texts:  # a move
        yield from old + new
        return
    for tag, old_start, old_end, start, end in SequenceMatcher(None, old_texts, new_texts).get_opcodes():
        if tag == "equal":
            yield from (line._replace(mark=" ") for line in new[start:end])
        else:
            yield from old[old_start:old_end] + new[start:end]
