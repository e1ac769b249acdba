"""The two siblings as they were before the change, statement beside statement."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from consistency.match.diff import ScopeDiff
from consistency.match.member_diff import MemberDiff
from consistency.match.members import plain_lines
from consistency.match.pairing import Pairing, Siblings
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.port.proof.uses import Translate

_KNOWN = WeakKeyDictionary[Siblings, "Versions"]()


class Version(NamedTuple):
    """One statement, as each of the two has it."""

    ours: Statement
    theirs: Statement
    translate: Translate


class Versions:
    """Functions are aligned only when asked about, and only where their lines differ."""

    def __init__(self, siblings: Siblings) -> None:
        self.ours, self.theirs = siblings.source.old, siblings.target.old
        source, target = (MemberDiff(member, member, []) for member in (self.ours, self.theirs))
        self._siblings = Siblings(source, target, siblings.aliases)
        self._pairings: dict[Scope, Pairing] = {}
        self._found: dict[str, list[Version]] = {}

    @classmethod
    def of(cls, siblings: Siblings) -> "Versions":
        return _KNOWN.get(siblings) or _KNOWN.setdefault(siblings, cls(siblings))

    @cached_property
    def twins(self) -> dict[Scope, Scope]:
        return {scope: twin for scope in self.ours.scopes() if (twin := self._siblings.counterparts.of(scope))}

    @cached_property
    def own_functions(self) -> list[Scope]:
        """The sibling's."""
        paired = set(self.twins.values())
        return [scope for scope in self.theirs.scopes() if scope.is_function and scope not in paired]

    @cached_property
    def source_text(self) -> str:
        """With its path, in lower case."""
        return f"{self.ours.path} {self.ours.module.source.text}".lower()

    def differing_in(self, pattern: str) -> list[Version]:
        """The statements of each function in which the two have different lines with that regular expression."""
        if pattern not in self._found:
            scopes = (scope for scope, lines in self._differing_lines.items() if re.search(pattern, lines))
            self._found[pattern] = [version for scope in scopes for version in versions_in(self._pairing(scope))]
        return self._found[pattern]

    @cached_property
    def _differing_lines(self) -> dict[Scope, str]:
        lines = {ours: _lines(ours) ^ _lines(theirs) for ours, theirs in self.twins.items()}
        return {scope: "\n".join(found) for scope, found in lines.items() if found}

    def _pairing(self, ours: Scope) -> Pairing:
        if ours not in self._pairings:
            self._pairings[ours] = self._siblings.pairing(ScopeDiff(ours, ours), self.twins[ours])
        return self._pairings[ours]


def versions_in(pairing: Pairing) -> Iterator[Version]:
    old, forward = pairing.diff.old, pairing.from_old.forward
    return (Version(s, forward[s], pairing.translate) for s in (*old.parameters, *old.statements) if s in forward)


def _lines(scope: Scope) -> frozenset[str]:
    return plain_lines(scope.text if scope.is_function else "\n".join(statement.text for statement in scope.statements))
