"""Text helpers that every format shares. A sentence here puts code in `backticks`."""

import re
from collections.abc import Iterable

# Control characters, line separators, overrides of the reading direction, and undecodable bytes of a path.
_HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CODE = re.compile(r"`([^`]+)`")


def visible(text: str) -> str:
    """Characters that could drive a terminal or disguise the text become escapes. Tabs and newlines stay."""
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return visible(re.sub(r"[ \t]*(?:\r?\n[ \t]*)+|\t", " ", text))


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def split_code(sentence: str) -> list[tuple[str, bool]]:
    """The parts of a sentence, and whether each is code."""
    return [(part, index % 2 == 1) for index, part in enumerate(_CODE.split(sentence)) if part]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def series(parts: Iterable[str], most: int = 4) -> str:
    """`a, b and c`, without repeats."""
    words = list(dict.fromkeys(parts))
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def full_stop(sentence: str) -> str:
    sentence = sentence.strip()
    return sentence if not sentence or sentence.endswith((".", "!", "?", ":", "…")) else f"{sentence}."
