"""The normal form of a condition: `not rows`, `len(rows) == 0` and the `else` of `if rows` are one test."""

import ast
from collections.abc import Callable, Iterator
from itertools import chain, combinations, product
from typing import NamedTuple

from consistency.outline.effects import protects
from consistency.outline.token_types import NONE, Literal, Operator, Structure, Token
from consistency.outline.tokens import Tokens, dotted

MOST_CASES = 16  # a condition that would split into more stays whole

Tokenise = Callable[[ast.AST], Tokens]
_OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}
_EACH = Structure.of("each")


class Term(NamedTuple):
    tokens: tuple[Token, ...]
    holds: bool


class Junction(NamedTuple):
    needs_all: bool
    tests: frozenset["Test"]


Test = Term | Junction


def test_of(node: ast.AST, tokenise: Tokenise, inlined: Callable[[ast.Call], Test | None] = lambda call: None) -> Test:
    """`inlined` gives the test that a predicate makes, if that is known."""
    match node:
        case ast.UnaryOp(op=ast.Not()):
            return negated(test_of(node.operand, tokenise, inlined))
        case ast.BoolOp(values=values) if not any(protects([b], [a]) for a, b in combinations(values, 2)):
            return _joined(isinstance(node.op, ast.And), [test_of(value, tokenise, inlined) for value in values])
        case ast.Compare():
            links = zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)
            return _joined(True, [_comparison(left, type(sign), right, tokenise) for left, sign, right in links])
        case ast.Call(func=ast.Name(id="len" | "bool"), args=[inner]):
            return test_of(inner, tokenise)
        case ast.Call(func=ast.Name(id="isinstance") as name, args=[value, ast.Tuple(elts=[_, *_] as kinds)]):
            return _joined(False, [test_of(ast.Call(name, [value, kind], []), tokenise) for kind in kinds])
        case ast.Call(func=ast.Name(id="any" | "all" as word), args=[ast.GeneratorExp(generators=[loop]) as each]):
            if not loop.ifs and isinstance(loop.target, ast.Name):
                return _for_some(word == "any", each.elt, loop.target.id, loop.iter, tokenise)
        case ast.Call() if test := inlined(node):
            return test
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


def _for_some(is_any: bool, condition: ast.expr, variable: str, rows: ast.expr, tokenise: Tokenise) -> Test:
    """`all(x)` is `not any(not x)`."""
    inner = test_of(condition, lambda part: [_EACH if token == variable else token for token in tokenise(part)])
    ways = cases(inner if is_any else negated(inner))
    spelled = [sorted([*t.tokens, Literal.of(str(t.holds))] for test in way for t in terms(test)) for way in ways]
    tokens = [token for way in sorted(spelled) for token in (*chain.from_iterable(way), _EACH)]
    return Term((*tokenise(rows), *tokens), is_any)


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
    if operator is ast.In and isinstance(right, ast.Call) and dotted(right).endswith(".keys()"):
        right = vars(right.func)["value"]
    sides = [tokenise(left), tokenise(right)]
    for size, bound, is_left in ((left, sides[1], True), (right, sides[0], False)):
        if isinstance(size, ast.Call) and dotted(size.func) == "len":
            if bound == [Literal.of("1" if operator is ast.Lt and is_left else "0")] and operator in (ast.Eq, ast.Lt):
                filled = test_of(size, tokenise)
                return filled if operator is ast.Lt and not is_left else negated(filled)
    if operator is ast.In and isinstance(right, ast.Tuple | ast.List | ast.Set):
        return _joined(False, [_comparison(left, ast.Eq, item, tokenise) for item in right.elts or [right]])
    if operator in (ast.Eq, ast.Is):
        operator = ast.Is if [NONE] in sides else operator
        sides.sort()
    return Term((*sides[0], Operator.of(operator.__name__), *sides[1]), True)
