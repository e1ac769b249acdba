"""Names taken apart, and the ways in which twins spell one name."""

import re
from collections.abc import Collection, Iterator
from functools import cache

FLAVOURS = ("asyncio", "async", "sync", "aio")
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Za-z][a-z]*\d*|\d+")
_ASYNC_PROTOCOL = {"aenter": "enter", "aexit": "exit", "aiter": "iter", "anext": "next", "aclose": "close"}
_SHORTEST_STEM = 3  # letters: `add` is no twin of `dd`


@cache
def name_parts(name: str) -> tuple[str, ...]:
    return tuple(part.lower() for part in _PART.findall(name))


@cache
def plain_name(name: str) -> str:
    """Equal for `Lock` and `AsyncLock`, `send` and `_send_async`, `__enter__` and `__aenter__`."""
    plain = name.lower().replace("_", "").replace(".", "")
    plain = _ASYNC_PROTOCOL.get(plain, plain)
    for flavour in FLAVOURS:
        plain = plain.replace(flavour, "")
    return plain + "__" * name.endswith("__") or name


def are_twins(one: str, other: str) -> bool:
    """Also `get` and `aget`, `_load` and `_aload`."""
    plain = plain_name(one), plain_name(other)
    return plain[0] == plain[1] or f"a{min(plain, key=len)}" == max(plain, key=len)


def asynchronous_spellings(name: str) -> Iterator[str]:
    """What the asynchronous twin of a function or class may be called."""
    stem = name.lstrip("_")
    lead = name.removesuffix(stem)
    if stem[:1].isupper():
        yield from (name.replace("Sync", "Async"),) if "Sync" in name else (f"{lead}Async{stem}", f"{name}Async")
    elif "sync" in name_parts(name):
        yield name.replace("sync", "async")
    elif len(stem) >= _SHORTEST_STEM and not name.endswith("__"):
        yield from (f"{lead}a{stem}", f"{name}_async", f"{lead}async_{stem}")


def synchronous_spellings(name: str) -> Iterator[str]:
    """The reverse of `asynchronous_spellings`."""
    stem = name.lstrip("_")
    lead = name.removesuffix(stem)
    flavourless = re.sub(r"Async|async_|_async", "", name, count=1)
    for guess in (flavourless, name.replace("Async", "Sync").replace("async", "sync"), lead + stem[1:]):
        if name in asynchronous_spellings(guess):
            yield guess


def without_words(text: str, words: Collection[str]) -> str:
    """`train` for `cuda/train`: each of these words goes, with one separator beside it."""
    if not any(map(text.lower().__contains__, words)):
        return text
    marked = _PART.sub(lambda part: "\0" if part[0].lower() in words else part[0], text)
    return re.sub(r"[-_./ ]\0+|\0+[-_./ ]?", "", marked)
