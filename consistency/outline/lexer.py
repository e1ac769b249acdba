"""Finds strings, comments and names in a piece of Python text. Unlike `tokenize`, it takes any fragment."""

import re
from collections.abc import Iterator

LEXEME = re.compile(
    r"""
    (?P<comment>\#[^\n]*)
    | (?P<string>(?P<prefix>[rRbBuUfFtT]{0,2})
        (?: \"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\"
          | '''(?:[^'\\]++|\\.|'(?!''))*+'''
          | "(?:[^"\\\n]++|\\.)*+"
          | '(?:[^'\\\n]++|\\.)*+' ))
    | (?P<name>\w+)
    | (?P<mark>\S)
    """,
    re.VERBOSE | re.DOTALL,
)


def comments(text: str) -> Iterator[tuple[int, str]]:
    """The offset and text of each."""
    return ((found.start(), found[0]) for found in LEXEME.finditer(text) if found.lastgroup == "comment")


def code_lexemes(text: str, start: int = 0, end: int | None = None) -> Iterator[re.Match[str]]:
    found = LEXEME.finditer(text, start, len(text) if end is None else end)
    return (lexeme for lexeme in found if lexeme.lastgroup != "comment")


def bracketed(text: str, span: tuple[int, int], after: int) -> tuple[int, int]:
    """Widens an expression's span over the parentheses that enclose it and open no earlier than `after`."""
    start, end = span
    leading = list(code_lexemes(text, after, start))
    for closing in code_lexemes(text, end):
        if closing[0] != ")" or not leading or leading[-1][0] != "(":
            break
        start, end = leading.pop().start(), closing.end()
    return start, end


def reindent(text: str, old: str, new: str, first_line: bool = True) -> str:
    """Moves lines from one indentation to another. The insides of strings are data, and stay."""
    if old == new:
        return text
    strings = [found.span() for found in LEXEME.finditer(text) if found.lastgroup == "string" and "\n" in found[0]]

    def move(line: re.Match[str]) -> str:
        at = line.start()
        fixed = (at == 0 and not first_line) or any(start < at < end for start, end in strings)
        return line[0] if fixed or not line[0].strip() or not line[0].startswith(old) else new + line[0][len(old) :]

    return re.sub(r"(?m)^.+", move, text)
