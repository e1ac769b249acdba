"""Which files a change can affect without editing them: a base class or a helper may live anywhere.

Every run asks this, so it looks at text alone and imports no parser. It may say too much: the checks decide.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from consistency.git.comparison import Comparison
from consistency.git.trees import Tree
from consistency.rules.groups import Group
from consistency.rules.model import GroupRule, Rules, names_function
from consistency.rules.patterns import is_test

_STATE_WRITE = r"""(?:\w\.|^)(\w+)(?:: *[\w.]+)? = (?:(?:True|False|\w[\w.]*\.[A-Z][A-Z_\d]*)\b|["'])"""
_CONSTRUCTION = r"class |.*\.__init__\(|self\.\w+\("


def groups_affected(comparison: Comparison, rules: Rules, groups: Iterable[Group]) -> list[Group]:
    """Of groups with no changed member, those whose result may have changed all the same."""
    groups = list(groups)
    contracts = {rule.name for rule in rules.groups if rule.require and _affects_contract(comparison, rules, rule)}
    is_owed = bool(groups) and _adds_abstract_method(comparison)
    return [
        group
        for group in groups
        if group.rule.name in contracts
        or (is_owed and group.rule.is_on("definition"))
        or (
            group.rule.is_on("lifecycle")
            and any(m.is_python and tests_any(comparison.head, m.path, flags_lost(comparison)) for m in group.members)
        )
    ]


def _adds_abstract_method(comparison: Comparison) -> bool:
    def names(tree: Tree, path: str) -> set[str]:
        return set(re.findall(r"abstractmethod\s+(?:@.*\s+)*(?:async )?def (\w+)", tree.text(path)))

    paths = (path for path in comparison.touched if path.endswith(".py"))
    return any(names(comparison.head, path) - names(comparison.base, path) for path in paths)


@lru_cache(maxsize=1)
def flags_lost(comparison: Comparison) -> set[str]:
    """Attributes for which the change removed or moved a write, or a step on a constructor's way to one."""
    lost: set[str] = set()
    for path in comparison.touched:
        if not path.endswith(".py") or path not in comparison.base or is_test(path):
            continue
        old = comparison.base.text(path)
        before, after = set(old.split("def ")), set(comparison.head.text(path).split("def "))
        builds_differently = False
        for function, line in _lines_lost(before - after, after - before):
            if " = " in line and (written := re.search(_STATE_WRITE, line) or re.match(r"self\.(\w+) = ", line)):
                lost.add(written[1])
            elif function == "__init__" or line.startswith("class "):
                builds_differently |= bool(re.match(_CONSTRUCTION, line))
        if builds_differently:
            writes = (re.search(_STATE_WRITE, line.strip()) for line in old.split("\n") if " = " in line)
            lost.update(written[1] for written in writes if written)
    return lost


def tests_any(tree: Tree, path: str, flags: set[str]) -> bool:
    """Whether the file seems to have a condition on one of these attributes of `self`."""
    text = tree.text(path) if flags else ""
    present = "|".join(flag for flag in flags if f"self.{flag}" in text)
    return bool(present and re.search(rf"\b(?:if|elif|assert|not|and|or)[\s(]+self\.(?:{present})\b", text))


def _lines_lost(before: set[str], after: set[str]) -> Iterator[tuple[str, str]]:
    """Of texts that each start with a function's name: that name, and a line that it no longer has."""
    for old in before:
        name = old.partition("(")[0]
        versions = (set(new.split("\n")) for new in after if new.startswith(name))
        lines = set(old.split("\n"))
        yield from ((name, line.strip()) for line in min((lines - new for new in versions), key=len, default=lines))


def _affects_contract(comparison: Comparison, rules: Rules, rule: GroupRule) -> bool:
    if rules.path in comparison.touched or rules.path not in comparison.head:  # new rules may hold a typo
        return True
    flags = {name for entry in rule.require for name in rule.same_names(entry.flag)}
    globs = {name for entry in rule.require for glob in entry.functions for name in rule.same_names(glob)}
    globs = {glob.rpartition(".")[2] for glob in globs} - {"__init__"}
    return any(
        any(flag in text for flag in flags)
        or any(names_function(glob, name) for name in re.findall(r"def (\w+)", text) for glob in globs)
        for text in _changed_python(comparison)
    )


def _changed_python(comparison: Comparison) -> Iterator[str]:
    for path in comparison.touched:
        if path.endswith(".py") and not is_test(path):
            yield comparison.base.text(path)
            yield comparison.head.text(path)
