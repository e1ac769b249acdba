"""A Rich console on which other people's text is inert, for every command that prints to people."""

import os
import re
import sys
from io import TextIOWrapper
from typing import IO, Literal

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from consistency.findings import Severity
from consistency.report.text import one_line, split_code

PIPE_WIDTH = 100
SEVERITY_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.NOTE: "bold blue"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with 1, which means "findings"


def make_console(stream: IO[str] | None = None) -> Console:
    """On stdout by default. Plain when piped or with NO_COLOR. Strings are never read as markup.

    Pass other people's text through `styled`, `say` or `text.one_line`, which disarm control characters.
    """
    stream = stream or sys.stdout
    if isinstance(stream, TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")  # for characters that its encoding lacks
    colours: Literal["auto"] | None = None if os.environ.get("NO_COLOR") else "auto"
    console = _Console(file=stream, color_system=colours, markup=False, emoji=False, highlight=False)
    if not has_width(console):
        console.width = PIPE_WIDTH  # not that of a terminal on another stream
    return console


def has_width(console: Console) -> bool:
    """Whether lines should be fitted to `console.width`. In a pipe they stay whole, for grep."""
    return console.is_terminal or os.environ.get("COLUMNS", "").isdigit()


def glyph(console: Console, fancy: str, simple: str) -> str:
    return simple if console.options.ascii_only else fancy


def styled(console: Console, sentence: str, style: str = "") -> Text:
    """What stands in `backticks` is coloured, or keeps them where there is no colour."""
    text = Text(style=style)
    for part, is_code in split_code(one_line(sentence)):
        text.append(f"`{part}`" if is_code and not console.color_system else part, "cyan" if is_code else None)
    return text


def say(console: Console, sentence: str | Text, *, label: str = "", indent: int = 0, style: str = "") -> None:
    """One paragraph, with later lines hanging under the first."""
    text = styled(console, sentence, style) if isinstance(sentence, str) else sentence
    lead = Text.assemble(" " * indent, (label, "bold"))
    for line in _wrapped(text, console.width - lead.cell_len) if has_width(console) else [text]:
        line.rstrip()
        console.print(Text.assemble(lead, line), soft_wrap=True)
        lead = Text(" " * lead.cell_len)


def _wrapped(text: Text, width: int) -> list[Text]:
    """A word is never split, so that a path can be clicked."""
    breaks = [0]
    for word in re.finditer(r"\S+", text.plain):
        if word.start() > breaks[-1] and cell_len(text.plain[breaks[-1] : word.end()]) > width:
            breaks.append(word.start())
    return list(text.divide(breaks[1:]))
