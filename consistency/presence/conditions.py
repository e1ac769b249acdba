"""The normal form of a condition: `not rows`, `len(rows) == 0` and the `else` of `if rows` are one test."""

import ast
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from consistency.outline.token_types import Operator, Token
from consistency.outline.tokens import Tokens, dotted

MOST_CASES = 16  # a condition that would split into more stays whole

Tokenise = Callable[[ast.AST], Tokens]
_OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}


class Term(NamedTuple):
    tokens: tuple[Token, ...]
    holds: bool


class Junction(NamedTuple):
    needs_all: bool
    tests: frozenset["Test"]


Test = Term | Junction


def test_of(node: ast.AST, tokenise: Tokenise) -> Test:
    match node:
        case ast.UnaryOp(op=ast.Not()):
            return negated(test_of(node.operand, tokenise))
        case ast.BoolOp():
            return _joined(isinstance(node.op, ast.And), [test_of(value, tokenise) for value in node.values])
        case ast.Compare():
            links = zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)
            return _joined(
                True, [_comparison(left, type(operator), right, tokenise) for left, operator, right in links]
            )
        case ast.Call(func=ast.Name(id="len" | "bool"), args=[inner]):
            return test_of(inner, tokenise)
    return Term(tuple(tokenise(node)), True)


def negated(test: Test) -> Test:
    if isinstance(test, Term):
        return Term(test.tokens, not test.holds)
    return Junction(not test.needs_all, frozenset(map(negated, test.tests)))


def conjuncts(test: Test) -> frozenset[Test]:
    """All that is true where the test holds."""
    return test.tests if isinstance(test, Junction) and test.needs_all else frozenset([test])


def cases(test: Test) -> list[frozenset[Test]]:
    """The ways in which the test can hold, each as the terms that it takes."""
    if isinstance(test, Term):
        return [frozenset([test])]
    found: list[frozenset[Test]] = [frozenset()] if test.needs_all else []
    for ways in map(cases, test.tests):
        found = [a | b for a, b in product(found, ways)] if test.needs_all else found + ways
        if len(found) > MOST_CASES:
            return [frozenset([test])]
    return found


def terms(test: Test) -> Iterator[Term]:
    if isinstance(test, Term):
        yield test
    else:
        yield from (term for inner in test.tests for term in terms(inner))


def _joined(needs_all: bool, tests: list[Test]) -> Test:
    nested = (t.tests if isinstance(t, Junction) and t.needs_all == needs_all else [t] for t in tests)
    flat = frozenset(test for inner in nested for test in inner)
    return Junction(needs_all, flat) if len(flat) > 1 else next(iter(flat))


def _comparison(left: ast.expr, operator: type[ast.cmpop], right: ast.expr, tokenise: Tokenise) -> Test:
    """Written with `==`, `is`, `in` and `<` alone."""
    if operator in _OPPOSITES:
        return negated(_comparison(left, _OPPOSITES[operator], right, tokenise))
    if operator is ast.Gt:
        return _comparison(right, ast.Lt, left, tokenise)
    if operator in (ast.LtE, ast.GtE):
        return negated(_comparison(left, ast.Gt if operator is ast.LtE else ast.Lt, right, tokenise))
    sides = [tokenise(left), tokenise(right)]
    for size, bound, is_left in ((left, sides[1], True), (right, sides[0], False)):
        if isinstance(size, ast.Call) and dotted(size.func) == "len":
            if bound == ["#1" if operator is ast.Lt and is_left else "#0"] and operator in (ast.Eq, ast.Lt):
                filled = test_of(size, tokenise)
                return filled if operator is ast.Lt and not is_left else negated(filled)
    if operator is ast.In and isinstance(right, ast.Tuple | ast.List | ast.Set):
        return _joined(False, [_comparison(left, ast.Eq, item, tokenise) for item in right.elts or [right]])
    if operator in (ast.Eq, ast.Is):
        operator = ast.Is if ["#None"] in sides else operator
        sides.sort()
    return Term((*sides[0], Operator.of(operator.__name__), *sides[1]), True)
