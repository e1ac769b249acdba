"""What to call a group. Its title uses the project's own spelling, and its name is made from the title."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import count

from consistency.discover.links import Link
from consistency.discover.names import WORD, common_start, plain, words

TWINS = "Sync and Async"
_SAYS_NOTHING = frozenset(("base", "abstract", "interface", "mixin", "protocol", "impl", "init", "main", "src", "i"))


def slug(title: str, plural: bool) -> str:
    name = "-".join(dict.fromkeys(word for word in re.findall(r"[^\W_]+", title.lower()) if word != "and"))
    name = name or "siblings"
    return re.sub(r"(?<![aeiou])y$", "ie", name).removesuffix("s") + "s" if plural else name


def of_family(base: str) -> str:
    return _spelled(_essence(words(base)) or words(base), base) or base


def of_twin_functions(path: str, cls: str, functions: Sequence[str]) -> str:
    if len(functions) == 1:
        return f"{TWINS} {_spelled([*words(cls), *plain(functions[0])], cls)}"
    return f"{TWINS} {_spelled(words(cls) or _subject(path), cls)} {'Methods' if cls else 'Functions'}"


def of_group(members: Sequence[str], links: Sequence[Link]) -> str:
    """`GRPO and RLOO Trainer`: what tells the members apart, amid what they have in common."""
    ends = [end for link in links for end in (link.first, link.second)]
    spelling = " ".join(name for end in ends for name in end.classes)
    if all(link.is_twin for link in links):
        twins = {plain(name) for name in ends[0].classes} & {plain(name) for name in ends[1].classes}
        main = max(ends[0].classes, key=lambda name: (plain(name) in twins, ends[0].classes[name]), default="")
        is_about_it = "{" not in members[0] and plain(main) in twins and (len(twins) < 3 or ends[0].selector)
        return f"{TWINS} {_spelled(_essence(plain(main)) if is_about_it else _subject(members[0]), spelling)}".strip()
    subjects = list(map(_subject, members))
    if all(subject == subjects[0] for subject in subjects):
        folders = zip(*(member.split("/")[-2::-1] for member in members), strict=False)
        differing = next((column for column in folders if len(set(column)) > 1), [""] * len(members))
        subjects = [[*(w for w in words(folder) if w not in subjects[0]), *subjects[0]] for folder in differing]
    common = [word for word in subjects[0] if all(word in subject for subject in subjects)]
    own = [[word for word in subject if word not in common] for subject in subjects]
    if not any(own) or (len(members) > 2 and len(common) > (len(members) < 5)):
        return _spelled(common, spelling) or "Siblings"
    start = len(common_start(subjects))
    before, after, own = (common[:start], common[start:], own) if all(own) else ([], [], subjects)
    *first, last = dict.fromkeys(_spelled(subject, spelling) for subject in own[:4])
    listed = " and ".join(filter(None, (", ".join(first), last)))
    return f"{_spelled(before, spelling)} {listed} {_spelled(after, spelling)}".strip()


def alternatives(title: str, members: Sequence[str]) -> Iterator[str]:
    """The title, then with each name on the way up to the root, and a number only if all of those are taken."""
    yield title
    for part in reversed(common_start([re.split("/|::", member.replace(".py", "")) for member in members])):
        if place := [word for word in _subject(part) if word not in words(title)]:
            yield f"{_spelled(place, '')} {title}"
    yield from (f"{title} {number}" for number in count(2))


def acronyms(class_names: Iterable[str]) -> set[str]:
    """The words that the project mostly writes in capitals."""
    uses = Counter(word for name in class_names for word in WORD.findall(name))
    return {word for word in uses if word.isupper() and uses[word] > uses[word.capitalize()]}


def with_acronyms(title: str, known: Set[str]) -> str:
    return " ".join(word.upper() if word.upper().rstrip(",") in known else word for word in title.split())


def _subject(member: str) -> list[str]:
    """The words of its last part that says something: `postgres` for `postgres/aio.py`."""
    parts = reversed(re.split(r"/|::", re.sub(r"\{name\**\}|\.py\b", "", member)))
    return next((list(name) for name in map(plain, parts) if _essence(name)), [])


def _essence(name: Sequence[str]) -> list[str]:
    return [word for word in name if word not in _SAYS_NOTHING]


def _spelled(lower: Sequence[str], spelling: str) -> str:
    """With the capitals that the words have in `spelling`, which is class names: `DTensor`, `GRPO`."""
    found = (re.search(rf"(?=[A-Z])(?i:{re.escape(word)})(?![a-z])", spelling) for word in lower)
    return " ".join(match[0] if match else word.capitalize() for word, match in zip(lower, found, strict=True))
