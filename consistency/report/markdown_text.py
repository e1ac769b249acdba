"""Puts other people's text into GitHub's Markdown so that it stays text."""

import re
from collections.abc import Iterable
from itertools import groupby
from urllib.parse import quote

from consistency.report.text import clip, one_line, split_code, visible

LONGEST_SENTENCE = 1000
# GitHub finds mentions, references, commits, addresses, emoji and formulas after it has resolved escapes.
# Only a code span stops it.
_LIVE = re.compile(r"(?i)[@$]|://|www\.|#\d|(?<![a-z\d])gh-\d|:[\w+-]+:|\b[a-f\d]{7,40}\b")
_MARKUP = re.compile(r"[\\*\[\]<>&~#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")
# GitHub's parser stops counting backticks at 80 in a span and 255 in a fence, so longer runs are broken up.
_LONG_TICK_RUN = re.compile(r"`{64}(?=`)")
_ENTITIES = str.maketrans({"`": "&#96;", "|": "&#124;"})


def plain(text: str) -> str:
    """One line that reads as it was written."""
    return _inline([(one_line(text).strip(), False)])


def sentence(text: str) -> str:
    """Like `plain`, but what stands in `backticks` is code."""
    return _inline(split_code(one_line(text).strip()))


def prose(text: str) -> str:
    return sentence(clip(text, LONGEST_SENTENCE))


def code(text: str) -> str:
    text = _LONG_TICK_RUN.sub(r"\g<0>…", one_line(text)) or " "
    ticks = "`" * (_longest_tick_run(text) + 1)
    padding = " " if text.strip(" ") and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fence(text: str, language: str = "") -> str:
    body = _LONG_TICK_RUN.sub(r"\g<0>…", visible(text)).removesuffix("\n")
    ticks = "`" * max(3, _longest_tick_run(body) + 1)
    return f"{ticks}{language}\n{body}\n{ticks}"


def link(label: str, url: str | None) -> str:
    """`label` is Markdown. Without a web address it stands alone."""
    if not url or not url.startswith(("https://", "http://")):
        return label
    return f"[{label}]({quote(url, safe='/:#?=&%@+', errors='replace')})"


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """The cells are Markdown."""
    titles = list(header)
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def bullets(entries: Iterable[str]) -> str:
    """The entries are Markdown."""
    return "\n".join("- " + entry.replace("\n", "\n  ") for entry in entries)


def details(summary: str, blocks: Iterable[str]) -> str:
    """`summary` is HTML, so it must be our own words."""
    return "\n\n".join([f"<details><summary>{summary}</summary>", *blocks, "</details>"])


def _inline(parts: Iterable[tuple[str, bool]]) -> str:
    pieces: list[tuple[str, bool]] = []
    for text, is_code in parts:
        words = [text] if is_code else filter(None, re.split(r"( +)", text))
        pieces += [(word, is_code or bool(_LIVE.search(word))) for word in words]
    # Neighbouring spans become one: their backticks would run together and close neither.
    runs = [("".join(text for text, _ in run), is_code) for is_code, run in groupby(pieces, lambda piece: piece[1])]
    line = "".join(
        code(text) if is_code else _MARKUP.sub(r"\\\g<0>", text).translate(_ENTITIES) for text, is_code in runs
    )
    return _BLOCK_START.sub(r"\1\\", line)


def _longest_tick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
