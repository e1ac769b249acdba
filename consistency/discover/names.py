"""What names say about kinship, and what to call a group."""

import re
from collections.abc import Container, Sequence
from itertools import takewhile

_WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[A-Z]?[^\W_A-Z]+")
_CONCURRENCY = frozenset(("async", "asyncio", "aio", "sync", "asynchronous", "synchronous"))
_VERSION = re.compile(r"v\d+|legacy|old|new")
_ASYNC_METHODS = {"__aenter__": "__enter__", "__aexit__": "__exit__", "__aiter__": "__iter__", "__anext__": "__next__"}


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name.replace("AsyncIO", "Asyncio"))]


def plain(name: str) -> tuple[str, ...]:
    """Its words without those that mark a variant: `AsyncLock` and `lock_v2` both give `lock`."""
    return tuple(word for word in words(name) if word not in _CONCURRENCY and not _VERSION.fullmatch(word))


def function_key(name: str, is_async: bool, neighbours: Container[str]) -> str:
    """One key for `close`, `aclose` and `close_async`, unless the same class has both."""
    if not is_async:
        return name
    key = _ASYNC_METHODS.get(name) or re.sub(r"(?<![^_])async_|_async$|^a(?=close$)", "", name)
    return name if key in neighbours else key


def variant_words(names: Sequence[str]) -> list[str]:
    """The words that alone tell these names apart, if all of them mark a variant."""
    if len({plain(name) for name in names}) > 1:
        return []
    each = [set(words(name)) for name in names]
    return sorted(set.union(*each) - set.intersection(*each))


def is_about_concurrency(variants: Sequence[str]) -> bool:
    return bool(variants) and _CONCURRENCY.issuperset(variants)


def group_name(members: Sequence[str]) -> str:
    """What the members' names have in common and, if that is short, what tells them apart."""
    spelled = [words(_last_part(member)) for member in members]
    common = [word for word in dict.fromkeys(spelled[0]) if all(word in other for other in spelled)]
    if is_about_concurrency(variant_words([member.rpartition("::")[2] for member in members])):
        return "-".join(["sync", "async", *(word for word in common if word not in _CONCURRENCY)])
    # One file name in several folders is told apart by the folders.
    distinct = _distinct(spelled) or _distinct([words("/".join(member.split("/")[-2::-1])) for member in members])
    if len(members) > 2 and len(common) > 1:
        distinct = []
    start = len(common_start(spelled)) if _distinct(spelled) else 0
    return "-".join(dict.fromkeys([*common[:start], *distinct[:3], *common[start:]])) or "siblings"


def pattern_name(patterns: Sequence[str]) -> str:
    fixed = [re.sub(r"\{name\**\}|\.py$", "/", pattern) for pattern in patterns]
    if is_about_concurrency(variant_words(fixed)):
        return "sync-async"
    return "-".join(_distinct(list(map(words, fixed)))[:3]) or "siblings"


def common_start(sequences: Sequence[Sequence[str]]) -> list[str]:
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*sequences, strict=False))]


def _last_part(member: str) -> str:
    return re.split(r"/|::", member.replace("/__init__.py", ""))[-1].removesuffix(".py")


def _distinct(spelled: Sequence[Sequence[str]]) -> list[str]:
    """Of each name, the first word that not all have; all such words if only one name has any."""
    own = [found for name in spelled if (found := [w for w in name if not all(w in other for other in spelled)])]
    return own[0] if len(own) == 1 else list(dict.fromkeys(found[0] for found in own))
