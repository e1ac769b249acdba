"""What names say about kinship."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[A-Z]?[^\W_A-Z]+")
_CONCURRENCY = frozenset(("async", "asyncio", "aio", "sync", "asynchronous", "synchronous", "trio"))
_OPPOSITES = ("client server", "reader writer", "decoder encoder", "request response", "consumer producer")
_VERSION = re.compile(r"v\d+|legacy|old|new")
# Dropping every leading `a` treats both twins alike, without a guess whether `add` is the twin of `dd`.
_FLAVOUR = re.compile(r"[Aa]sync(?:io)?_?|Sync|_a?sync\b|(?<=[ ._])(?:sync_|a+)")


def words(name: str) -> list[str]:
    return [word.lower() for word in WORD.findall(name.replace("AsyncIO", "Asyncio"))]


@cache
def plain(name: str) -> tuple[str, ...]:
    """Its words without those that mark a variant: `AsyncLock` and `lock_v2` both give `lock`."""
    return tuple(word for word in words(name) if word not in _CONCURRENCY and not _VERSION.fullmatch(word))


def without_flavour(code: str) -> str:
    """Equal for `self.get`, `self.aget` and `self.get_async`. Only fit for comparing."""
    return _FLAVOUR.sub("", code)


def variant_words(names: Sequence[str]) -> list[str]:
    """The words that alone tell these names apart, if all of them mark a variant."""
    if len({plain(name) for name in names}) > 1:
        return []
    each = [set(words(name)) for name in names]
    return sorted(set.union(*each) - set.intersection(*each))


def is_about_concurrency(variants: Sequence[str]) -> bool:
    return bool(variants) and _CONCURRENCY.issuperset(variants)


def are_opposites(first: str, second: str) -> bool:
    """Whether the names are those of the two ends of one exchange."""
    return " ".join(sorted(set(words(first)) ^ set(words(second)))) in _OPPOSITES


def common_start(sequences: Sequence[Sequence[str]]) -> list[str]:
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*sequences, strict=False))]


def common_end(sequences: Sequence[Sequence[str]]) -> list[str]:
    return common_start([sequence[::-1] for sequence in sequences])[::-1]


def common_glob(texts: Sequence[str]) -> str:
    """`*_store` for `redis_store` and `file_store`."""
    if len(set(texts)) == 1:
        return texts[0]
    parts = [re.split("(_)", text) for text in texts]
    start = common_start(parts)
    return "".join([*start, "*", *common_end([part[len(start) :] for part in parts])])
