"""Path patterns: `*`, `**` and `?` as in git, `{name}` within one segment, and `{name**}` across several."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile

_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)(\*\*)?\}")
_SPECIAL = re.compile(rf"{_PLACEHOLDER.pattern}|\*\*/|\*\*|[*?]")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_ASYNC_TWIN = re.compile(r"(?:^|\.)a\{\w+\}$")
MAX_WILDCARDS = 8  # matching time grows with their number


def is_python(path: str) -> bool:
    return path.endswith((".py", ".pyi"))


def is_test(path: str) -> bool:
    return bool(re.search(r"(^|/)(tests?|testing)/|(^|/)(test_[^/]*|[^/]*_test|conftest)\.py$", path))


def placeholders(pattern: str) -> frozenset[str]:
    return frozenset(found[1] for found in _PLACEHOLDER.finditer(pattern))


def wildcard_count(pattern: str) -> int:
    return len(_SPECIAL.findall(pattern))


def has_wildcard(pattern: str) -> bool:
    """Whether it can match several files even with its placeholders filled."""
    return not is_literal(_PLACEHOLDER.sub("", pattern))


def is_literal(pattern: str) -> bool:
    return not _SPECIAL.search(pattern)


def names_async_twins(pattern: str) -> bool:
    """Whether it is a selector such as `Store.a{name}`."""
    return bool(_ASYNC_TWIN.search(pattern))


def fill(pattern: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), pattern)


def match(pattern: str, text: str) -> dict[str, str] | None:
    """The placeholders' values, if the whole text matches."""
    if "_a" in text and names_async_twins(pattern):  # the twin of `_get` is `_aget`
        text = re.sub(r"(?<![^.])(_+)a(?=\w+$)", r"a\1", text)
    found = _compile(pattern).fullmatch(text)
    return found.groupdict() if found else None


def matches_any(patterns: Sequence[str], path: str) -> bool:
    return any(match(pattern, path) is not None for pattern in patterns)


def find(pattern: str, sorted_paths: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each matching path with its values. Only paths with the pattern's fixed prefix are tried."""
    special = _SPECIAL.search(pattern)
    prefix = pattern[: special.start()] if special else pattern
    following = map(sorted_paths.__getitem__, range(bisect_left(sorted_paths, prefix), len(sorted_paths)))
    if not special:
        if next(following, None) == pattern:
            yield pattern, {}
        return
    for path in takewhile(lambda path: path.startswith(prefix), following):
        if (values := match(pattern, path)) is not None:
            yield path, values


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    parts, seen, position = [], set(), 0
    for special in _SPECIAL.finditer(pattern):
        parts.append(re.escape(pattern[position : special.start()]))
        position = special.end()
        name = special[1]
        if not name:
            parts.append(_WILDCARDS[special[0]])
        elif name in seen:
            parts.append(f"(?P={name})")
        else:
            seen.add(name)
            parts.append(f"(?P<{name}>{'.+' if special[2] else '[^/]+'})")
    return re.compile("".join(parts) + re.escape(pattern[position:]), re.DOTALL)
