"""The comment's "How to waive": lines that are ready to paste."""

from collections.abc import Iterable, Iterator, Sequence

from consistency.report.items import Section
from consistency.report.markdown_text import code, details, fence, plain
from consistency.report.text import clip

SLASH_COMMAND = "/consistency waive"
TRAILER = "Consistency-Waive:"


def waive_line(command: str, ids: Iterable[str]) -> str:
    return f"{command} {','.join(dict.fromkeys(ids))} REASON"


def how_to_waive(sections: Sequence[Section], names: dict[str, str], slash: bool, *, by_file: bool) -> Iterator[str]:
    """Only the items of `sections` are covered: nobody should waive what a shortened comment does not show."""
    yield "### How to waive"
    how = "someone with write access comments" if slash else "end a commit message with this line"
    yield f"If this is on purpose, {how}, giving the reason:"
    command = SLASH_COMMAND if slash else TRAILER
    for section in sections:
        if len(sections) > 1:
            yield plain(f"For {clip(section.title, 200)}:")
        yield fence(waive_line(command, (item.id for item in section.items)))
    items = [item for section in sections for item in section.items]
    ways = ["Any ID above will do, if you mean only that part."] if len(items) > 1 else []
    if slash:
        ways.append(f"The commit trailer {code(waive_line(TRAILER, [items[0].id]))} works too.")
    if checks := [check for item in items for check in item.checks if check != "touch"]:
        inline = code(f"# consistency: ignore[{checks[0]}] REASON")
        ways.append(f"For a lasting exception, put {inline} on the statement or its `def`.")
    if ways:
        yield " ".join(ways)
    if by_file and any(len(item.paths) > 1 for item in items):
        ids: dict[str, list[str]] = {}
        for finding in (finding for item in items for finding in item.findings):
            ids.setdefault(finding.path, []).append(finding.id)
        blocks = (f"{code(names[path])}:\n\n{fence(waive_line(command, own))}" for path, own in ids.items())
        yield details("For one file only", blocks)
