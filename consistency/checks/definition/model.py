"""What one member did to a definition, and what a sibling lacks of that."""

from enum import StrEnum
from typing import NamedTuple

from consistency.checks.definition.confidence import Facts
from consistency.findings import Verdict
from consistency.match.member_diff import MemberDiff
from consistency.match.pairing import Siblings
from consistency.outline.module import Scope
from consistency.outline.statements import Statement


class Deed(StrEnum):
    """Ids are made from these words."""

    ADDED = "added"
    DELETED = "deleted"
    RENAMED = "renamed"
    CHANGED = "changed"
    REORDERED = "reordered"
    DIFFERS = "differs"


class Alteration(NamedTuple):
    deed: Deed
    noun: str
    name: str
    diff: MemberDiff
    scope: Scope  # the function or class, or the holder of a field or import; at the base if it was deleted itself
    old: Statement | None = None
    new: Statement | None = None

    @property
    def is_whole(self) -> bool:
        """It is about `scope` itself, and not about a part of it."""
        return self.name == self.scope.name and self.scope.statement in (self.old, self.new)


class Lack(NamedTuple):
    alteration: Alteration
    siblings: Siblings
    target: Scope  # the sibling's counterpart of `alteration.scope`, or what would hold that
    symbol: str | None
    line: int
    message: str
    facts: Facts
    verdict: Verdict = Verdict.MISSING
    evidence: tuple[str, ...] = ()
    title: str = ""  # if the alteration is not what names the change
    copies: tuple[Statement, ...] = ()  # that would make two versions of a function the same

    def foreign(self, why: str) -> "Lack":
        return self._replace(verdict=Verdict.FOREIGN, evidence=(why,))


Answer = Lack | bool  # True if the sibling has it already; False if the question does not arise


def noun_for(scope: Scope) -> str:
    if scope.is_class:
        return "class"
    if "#" in scope.key:
        return scope.key.split("#")[1]
    is_property = any(decorator.text.endswith("property") for decorator in scope.decorators)
    return "property" if is_property else "method" if scope.owner else "function"


def label(scope: Scope, beside: Scope) -> str:
    """For a sentence that names both."""
    if not scope.symbol:
        return f"`{scope.module.path}`"
    return f"`{scope.symbol}`" + f" in `{scope.module.path}`" * (scope.symbol == beside.symbol)


def within(holder: Scope, name: str) -> str:
    return f"{holder.symbol}.{name}" if holder.symbol else name
