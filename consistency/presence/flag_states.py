"""Whether a guard passes while a flag holds a given value. Every answer is True, False, or None for unknown."""

import ast
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.project import Project, base_names
from consistency.outline.statements import Statement
from consistency.outline.token_types import Variable
from consistency.outline.tokens import dotted

_ORDERINGS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def guard_passes(
    guard: Statement, flag: str, value: ast.expr, scope: Scope | None = None, project: Project | None = None
) -> bool | None:
    """Once an attribute, or a `Variable`, holds the value. With `scope` and `project`, ordered enums count too."""
    name = flag if isinstance(flag, Variable) else flag.removeprefix("self.")
    answers = {_Evaluation(name, choice, scope, project).passes(guard) for choice in alternatives(value)}
    return answers.pop() if len(answers) == 1 else None


def alternatives(value: ast.expr) -> list[ast.expr]:
    """Both arms of `a if c else b`; otherwise the value itself."""
    return [*alternatives(value.body), *alternatives(value.orelse)] if isinstance(value, ast.IfExp) else [value]


def conditions(guard: Statement) -> list[ast.expr]:
    """What decides whether it fires: its own test, and those of the clauses before it."""
    if isinstance(guard.node, ast.Assert):
        return [guard.node.test]
    clauses = [clause for clause in guard.clauses() if clause.position <= guard.position and clause.kind != "else"]
    return [clause.node.test for clause in clauses if isinstance(clause.node, ast.If)]


def flags_tested(test: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    """Each attribute of `self` that is used as a truth value or compared with a named state, and the read of it."""
    match test:
        case ast.BoolOp():
            for part in test.values:
                yield from flags_tested(part)
        case ast.UnaryOp(op=ast.Not()):
            yield from flags_tested(test.operand)
        case ast.Compare(left=left, comparators=[right]):
            for one, other in ((left, right), (right, left)):
                options = other.elts if isinstance(other, ast.Tuple | ast.List | ast.Set) else [other]
                if (name := attribute_read(one)) and all(map(is_plain_state, options)):
                    yield name, one
        case _ if name := attribute_read(test):
            yield name, test


def attribute_read(node: ast.AST) -> str | None:
    """NAME, for `self.NAME` and `getattr(self, "NAME", …)`."""
    match node:
        case ast.Attribute(value=ast.Name(id="self")):
            return node.attr
        case ast.Call(func=ast.Name(id="getattr"), args=[ast.Name(id="self"), ast.Constant(value=str() as name), *_]):
            return name
    return None


def is_plain_state(value: ast.expr) -> bool:
    """A truth value, a string, or a name such as `State.READY`."""
    return _is_member(value) or (isinstance(value, ast.Constant) and isinstance(value.value, bool | str))


def _is_member(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and node.attr.isupper() and dotted(node.value) not in ("self", "cls")


def _not(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def _all(answers: Iterable[bool | None]) -> bool | None:
    seen = set(answers)
    return False if False in seen else None if None in seen else True


def _any(answers: Iterable[bool | None]) -> bool | None:
    return _not(_all(map(_not, answers)))


class _Evaluation(NamedTuple):
    flag: str
    value: ast.expr
    scope: Scope | None
    project: Project | None

    def passes(self, guard: Statement) -> bool | None:
        tests = [self.truth(test) for test in conditions(guard)]
        if guard.kind == "assert" or not tests:
            return tests[0] if tests else None
        own = [] if guard.kind == "else" else [tests.pop()]
        entered = _all([*map(_not, tests), *own])
        if any(child.kind in ("raise", "return", "continue", "break") for child in guard.children):
            return _not(entered)
        return _any([_not(entered), _all(self.passes(child) for child in guard.children if is_guard(child))])

    def truth(self, test: ast.expr) -> bool | None:
        match test:
            case ast.BoolOp():
                return (_all if isinstance(test.op, ast.And) else _any)(map(self.truth, test.values))
            case ast.UnaryOp(op=ast.Not()):
                return _not(self.truth(test.operand))
            case ast.Compare(ops=[relation], comparators=[right]):
                return self.compare(self.filled(test.left), relation, self.filled(right))
            case ast.Call(func=ast.Name(id="hasattr"), args=[ast.Name(id="self"), ast.Constant(value=name)]):
                return True if name == self.flag else None
        literal = self.literal(self.filled(test), by_value=("IntEnum", "Flag"))
        return bool(literal.value) if literal else None

    def compare(self, left: ast.expr, relation: ast.cmpop, right: ast.expr) -> bool | None:
        if isinstance(relation, ast.In | ast.NotIn):
            if not isinstance(right, ast.Tuple | ast.List | ast.Set):
                return None
            found = _any(self.equal(left, option) for option in right.elts)
            return found if isinstance(relation, ast.In) else _not(found)
        if type(relation) not in _ORDERINGS:
            return self.equal(left, right) if isinstance(relation, ast.Eq | ast.Is) else _not(self.equal(left, right))
        one, other = self.literal(left), self.literal(right)
        if one and other and isinstance(one.value, int) and isinstance(other.value, int):
            return _ORDERINGS[type(relation)](one.value, other.value)
        return None

    def equal(self, left: ast.expr, right: ast.expr) -> bool | None:
        if _is_member(left) and _is_member(right):
            one, other = dotted(left).split(".")[-2:], dotted(right).split(".")[-2:]
            return one == other if one[0] == other[0] else None
        if isinstance(left, ast.Constant) and isinstance(right, ast.Constant):
            return left.value == right.value
        for member, constant in ((left, right), (right, left)):
            if _is_member(member) and isinstance(constant, ast.Constant) and constant.value is None:
                return False
        return None

    def filled(self, node: ast.expr) -> ast.expr:
        name = dotted(node) if isinstance(self.flag, Variable) else attribute_read(node)
        return self.value if name == self.flag else node

    def literal(self, node: ast.expr, by_value: tuple[str, ...] = ("IntEnum",)) -> ast.Constant | None:
        """The constant itself, or the number of an enum's member if that enum behaves as its numbers do."""
        if isinstance(node, ast.Constant):
            return node
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) and (size := self.literal(node.operand)):
            return ast.Constant(-size.value) if isinstance(size.value, int) else None
        if not (isinstance(node, ast.Attribute) and self.scope and self.project and _is_member(node)):
            return None
        enum = self.project.resolve(dotted(node.value), self.scope)
        if not enum or not any(base.endswith(by_value) for base in base_names(enum)):
            return None
        number = 0
        for statement in enum.statements:
            match getattr(statement.node, "value", None):
                case ast.Constant(value=int() as given):
                    number = given
                case ast.Call(func=function) if dotted(function).endswith("auto"):
                    number += 1
                case _:
                    return None
            if node.attr in statement.writes:
                return ast.Constant(number)
        return None
