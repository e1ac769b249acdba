"""What a docstring says the code has: environment variables, command-line options and private helpers."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from consistency.outline.module import Module, Scope
from consistency.outline.statements import Statement

Kind = Literal["variable", "setting", "option", "helper"]  # a setting is read from somewhere, without saying where

_UPPER = r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+"
NAME = re.compile(
    rf"(?<![\w*\\}}>/-])(?:(?P<upper>{_UPPER}|[A-Z]{{3,}})|(?P<option>--[a-z][a-z\d]*(?:[-_][a-z\d]+)*)"
    r"|(?P<private>_[a-z][a-z\d_]*[a-z\d]))(?![\w*{<]|-[\w*{<])"
)
_ENV = r"(?:env(?:ironment(?:al)?)?[\s-]*var(?:iable)?s?|environment\s+(?:flag|setting)s?)\b"
_QUOTE = r"""[`'"*]*"""
_ITEM = rf"{_QUOTE}\$?[A-Z][A-Z\d_]+(?:=[^\s`]*)?{_QUOTE}"
_JOIN = r"\s*(?:,\s*(?:and|or)?|/|and|or)\s*"
_ENV_AFTER = re.compile(
    rf"(?:=[^\s`]*)?{_QUOTE}(?:{_JOIN}{_ITEM})*\s+\(?(?i:(?:as\s+an?\s+|in\s+the\s+|from\s+the\s+)?(?:{_ENV}|env\b|environment\b(?=[.,;)])))"
)
_ENV_BEFORE = re.compile(
    rf"(?:(?i:{_ENV}|\bvia\s+env)(?:\s+(?:named|called))?[\s:,(]+(?:{_ITEM}{_JOIN})*{_QUOTE}|\$\{{?|:envvar:`|(?:environ(?:\.get)?|getenv)[\[(][\"'])\Z"
)
_ENV_HEADING = re.compile(
    rf"(?im)^([ \t]*)(?:[\w ]{{0,20}} )?(?:{_ENV}|environment)[\w ()]{{0,30}}(?::|\n[ \t]*-{{3,}})[ \t]*\n"
)
_READ_FROM = re.compile(
    rf"(?i)(?:\b(?:reads?|loads?|loaded|takes?|taken|comes?|gets?)\b[^.;:]{{0,50}}\bfrom|\b(?:overrid\w+|controlled|configured)"
    rf"\s+(?:by|via|with|through)(?:\s+setting)?|\b(?:reads?|honou?rs))\s+(?:the\s+)?{_QUOTE}\Z"
)
_SET = re.compile(rf"(?i)\b(?:set|setting)\s+{_QUOTE}\Z")
_PLACEHOLDER = re.compile(r"(?i)^[-_]*(?:(?:my|your|some|example)[-_]|(?:foo|bar|var|option|env_var|var_name|x+)$)")
_INSTANCE = re.compile(rf"(?i)\b(?:e\.g\.|such as|like|for example),?\s*{_QUOTE}\Z")
_COMMAND = re.compile(r"\s*(?:[$>%!]\s+)?((?:[A-Z_][A-Z\d_]*=\S*\s+)*)([a-z.][\w./-]*)\s")
_PROSE_WORDS = frozenset(
    "a an the is are was be if when unless with without and or not by via to of in for from as pass passing use "  # noqa: SIM905
    "using see set sets given than then that this it".split()
)


class Claim(NamedTuple):
    kind: Kind
    name: str
    scope: Scope
    docstring: Statement
    line: int
    before: str  # the paragraph up to the name
    after: str
    command: str | None  # in an example: the command's words up to the name, or all of them for a variable
    is_mention: bool  # not worded as a claim: it counts only if the name was this program's until now

    @property
    def paragraph(self) -> str:
        return f"{self.before}{self.name}{self.after}"


def docstrings(module: Module) -> Iterator[tuple[Scope, Statement]]:
    """Those of nested functions count as their parent's, and those of attributes as their class's."""
    for scope in module.top.walk():
        for statement in scope.all_statements:
            if statement.kind == "doc" and statement.parent:
                opens = not statement.position and statement.parent.kind in ("module", "class", "def")
                previous = statement.parent.children[statement.position - 1]
                follows_attribute = previous.kind in ("assign", "declare") and previous.last_line + 1 == statement.line
                if opens or (follows_attribute and not scope.is_function):
                    yield scope, statement


def claims_in(scope: Scope, docstring: Statement) -> Iterator[Claim]:
    text = re.sub(r"""\A\w?["']+|["']{3}\Z""", "", docstring.text).replace("\xa0", " ")
    for found in NAME.finditer(text):
        start, end = found.span()
        before, after = re.split(r"\n\s*\n", text[:start])[-1], re.split(r"\n\s*\n", text[end:], maxsplit=1)[0]
        command = _command(before, after, found[0])
        kind: Kind | None
        if found["upper"]:
            kind = _kind_of_upper(text, found, before[-300:], after, command)
        elif found["option"]:
            kind = "option"
        else:
            kind = "helper" if _is_helper(before, found[0], after) else None
        is_mention = not kind or bool(_PLACEHOLDER.search(found[0]) or _INSTANCE.search(before[-40:]))
        if kind or "_" in found[0]:
            line = docstring.line + text.count("\n", 0, start)
            kind = kind or ("setting" if found["upper"] else "helper")
            yield Claim(kind, found[0], scope, docstring, line, before, after, command, is_mention)


def _kind_of_upper(text: str, found: re.Match[str], before: str, after: str, command: str | None) -> Kind | None:
    line = before.rpartition("\n")[2]
    if line.lstrip().startswith((">>>", "...")) or re.match(r"\.\w|\(", after):
        return None
    is_word = "_" not in found[0]  # such as `GPU` in "GPU environment variables"
    if is_word and not (before.endswith(("`", "$")) or re.match(r"\s+env(?:ironment)? var(?:iable)?\b", after)):
        return None
    if _ENV_AFTER.match(after) or _ENV_BEFORE.search(before) or _is_under_heading(text, found.start(), line):
        return "variable"
    if after.startswith("=") and (command or line.strip() == "export"):
        return "variable" if line.strip() == "export" or re.fullmatch(r"\s*(?:\$ )?(?:\w+=\S*\s+)*", line) else None
    is_switch = re.match(rf"=[01]\b|{_QUOTE}\s+is\s+(?:un)?set\b", after) and before[-1:] in "` " and line.strip()
    is_set = _SET.search(before) and re.match(rf"=|{_QUOTE}\s+to\b", after)
    return "setting" if not is_word and (is_switch or is_set or _READ_FROM.search(before)) else None


def _is_under_heading(text: str, start: int, line: str) -> bool:
    """Whether the name opens an item of an "Environment variables:" section."""
    headings = list(_ENV_HEADING.finditer(text, 0, start)) if re.fullmatch(r"[\s*`-]*", line) else []
    if not headings:
        return False
    section, indent = text[headings[-1].end() : start], len(headings[-1][1])
    return not re.search(rf"(?m)^[ \t]{{0,{indent}}}(?:[A-Z][a-z][\w ]*:|-{{3,}})$", section)


def _is_helper(before: str, name: str, after: str) -> bool:
    """Written as code, introduced as something to call or look at, or too long to be a suffix or emphasis."""
    line = before.rpartition("\n")[2].lstrip()
    if (
        line.startswith((">>>", "..."))
        or before.count("```") % 2
        or re.match(r"\s*=|\.\w|`*\s+(?:suffix|prefix)", after)
    ):
        return False
    if re.search(
        r"(?i)\b(?:suffix(?:ed)?|prefix(?:ed)?|end(?:s|ing)|start(?:s|ing))(?: with| in)?\s+[`'\"]*\Z", before[-40:]
    ):
        return False
    if re.search(r"`[~\w.:/]*\Z", before[-120:]):
        return after.startswith(("`", "("))
    introduced = re.search(r"(?i)(?:\b(?:self|cls)\.|\b(?:see|calls?|via|helper|delegates\s+to)\s+)\Z", before[-40:])
    is_long = "_" in name[1:] and before[-1:] in " (\n"
    return bool(introduced or is_long or after.startswith("()") or re.match(r"\s+helper\b", after))


def _command(before: str, after: str, name: str) -> str | None:
    """The shell command that the name is part of: a line of an example, or a span of code in a sentence."""
    lines = re.sub(r"\\+\n", " ", before).split("\n")
    while len(lines) > 1 and re.match(r"\s*\[?--", lines[-1] + name) and re.search(r"--|\.py\b", lines[-2]):
        if not (_COMMAND.match(lines[-2]) or lines[-2].lstrip().startswith(("--", "[--"))):
            break
        lines[-2:] = [" ".join(lines[-2:])]
    line = re.sub(r"(?i)^\s*(?:usage|examples?|run(?: with)?):+", "", lines[-1])
    in_span = len(re.findall(r"`+", line)) % 2
    line = line.rpartition("`")[2] if in_span else line
    if not name.startswith("--"):
        line += name + re.sub(r"\\+\n", " ", after).partition("\n")[0]
    found = _COMMAND.match(line)
    if not found or (not in_span and _is_prose(line[found.end(1) :])):
        return None
    return line[found.end(1) :].strip()


def _is_prose(line: str) -> bool:
    words = line.partition(" --")[0].split()
    return "`" in line or any(word in _PROSE_WORDS or word.endswith((",", ":")) for word in words)
