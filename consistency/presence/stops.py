"""The normal form of a guard: the cases that it stops, and how it then leaves."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from consistency.match.names import plain_name
from consistency.outline.guards import is_guard, work_in
from consistency.outline.statements import EXITS, Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted
from consistency.presence.conditions import Junction, Test, cases, negated, terms
from consistency.presence.place import branch_tests
from consistency.presence.reach import Step

SKIPS = ("continue",)


class Stop(NamedTuple):
    case: frozenset[Test]  # all of these hold
    way_out: tuple[str, ...]

    @property
    def words(self) -> frozenset[Token]:
        return frozenset(token for test in self.case for term in terms(test) for token in term.tokens if token.is_word)


def subjects_of(stops: list[Stop]) -> frozenset[Token]:
    """What they test, without the limits and named states that they test it for."""
    return frozenset(word for stop in stops for word in stop.words if word.is_name and not word.isupper())


def only_leaves(statement: Statement) -> bool:
    """A guard, or a branch among others that does what one would."""
    if statement.clauses()[0].kind != "if":
        return is_guard(statement)
    return any(first.kind in EXITS for first in work_in(statement)[:1]) or is_guard(statement)


def stops_of(guard: Step) -> list[Stop]:
    """Of the guard and those within it. Empty if it is in a helper and ends that alone."""
    found = list(_stops(guard, frozenset()))
    handed_on = all(link.statement.kind in ("return", "decorator") for link in list(guard.chain())[1:])
    return [stop for stop in found if handed_on or stop.way_out[0] == "raise"]


def errors_of(guard: Statement) -> set[str]:
    raised = {word.name for inner in guard.walk() if inner.kind == "raise" for word in inner.words}
    return raised | ({"AssertionError"} if any(inner.kind == "assert" for inner in guard.walk()) else set())


def _stops(guard: Step, outer: frozenset[Test]) -> Iterator[Stop]:
    statement = guard.statement
    if statement.kind == "assert":
        way_out = ("raise", plain_name("AssertionError"))
        yield from (Stop(case, way_out) for case in cases(Junction(True, outer | {negated(guard.test)})))
        return
    tests = outer | branch_tests(guard)
    for child in statement.children:
        if is_guard(child):
            yield from _stops(guard.beside(child), tests)
        elif child.kind in EXITS or (child is statement.children[-1] and child.kind == "call"):
            yield from (Stop(case, _way_out(guard.beside(child))) for case in cases(Junction(True, tests)))
            return


def _way_out(step: Step) -> tuple[str, ...]:
    statement = step.statement
    if isinstance(statement.node, ast.Raise):
        error = dotted(statement.node.exc).removesuffix("()").rpartition(".")[2]
        values = (token for token in statement.tokens if token.is_value and not token.is_text)
        return "raise", plain_name(error), *values
    holders = [holder for holder in statement.ancestors() if holder.kind == "def"]
    # A function for each item, where the twin has a loop.
    ends_an_item = statement.kind == "return" and len(statement.tokens) == 1 and len(holders) > 1 and not step.in_helper
    return SKIPS if ends_an_item else (statement.kind, *step.meaning[1:])
