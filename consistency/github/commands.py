"""Finds `/consistency` commands in the text of a comment."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from consistency.waivers import parse_ids_and_reason

OUR_MARK = "<!-- consistency"  # starts every comment that we write; the commands in those are examples
WAIVE_USAGE = "Write `/consistency waive ID[,ID…] REASON`, with IDs from the check's comment and your own reason."
FIX_USAGE = "Write `/consistency fix SHA` with the head commit's id, and add `--signoff` for a sign-off."

_COMMAND = re.compile(r" {0,3}/consistency(?:\s+(\S+)\s*(.*))?")
_FIX = re.compile(r"([0-9a-fA-F]{7,40})(\s+(?:--sign-?off|-s))?")
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})(.*)")
_HIDDEN = re.compile(r"(?ms)^ {0,3}<!--.*?(?:-->|\Z)")


class Waive(NamedTuple):
    ids: tuple[str, ...]
    reason: str


class Fix(NamedTuple):
    commit: str  # in full, or its start
    sign_off: bool


class Malformed(NamedTuple):
    usage: str


Command = Waive | Fix | Malformed


def commands_in(body: str) -> list[Command]:
    """A command starts a line. One that is quoted, shown as code or hidden is talk about a command."""
    if "/consistency" not in body or body.startswith(OUR_MARK):
        return []
    found = (_COMMAND.fullmatch(line.rstrip()) for line in _spoken_lines(body))
    return [_command(match[1], match[2] or "") for match in found if match]


def _spoken_lines(body: str) -> Iterator[str]:
    opening = ""
    for line in re.split(r"\r\n?|\n", _HIDDEN.sub("", body)):
        fence = _FENCE.fullmatch(line)
        if opening:
            opening = "" if fence and fence[1].startswith(opening) and not fence[2].strip() else opening
        elif fence:
            opening = fence[1]
        else:
            yield line


def _command(verb: str | None, rest: str) -> Command:
    if verb == "waive":
        parsed = parse_ids_and_reason(rest)
        return Waive(*parsed) if parsed and parsed[1] != "REASON" else Malformed(WAIVE_USAGE)
    if verb == "fix":
        found = _FIX.fullmatch(rest)
        return Fix(found[1].lower(), bool(found[2])) if found else Malformed(FIX_USAGE)
    return Malformed("The commands are `/consistency waive ID[,ID…] REASON` and `/consistency fix SHA`.")
