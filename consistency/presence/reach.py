"""The one walk through a function, its helpers, its decorators and its bases."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from consistency.match.names import name_parts
from consistency.match.parts import plain
from consistency.outline.hops import direct_call
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.outline.statements import FunctionNode, Statement
from consistency.outline.token_types import FALSE, TRUE, OwnAttribute, Structure, Token, Variable
from consistency.outline.tokens import CALL, Tokens, dotted, tokens_of
from consistency.presence.conditions import Test, test_of
from consistency.presence.spelling import CAUGHT, spelled_out, substituted
from consistency.presence.unfolding import unfolded

DEPTH = 4  # of helpers that call helpers

_KEPT_AS_THEY_ARE = ("raise", "def", "class", "name", "global", "nonlocal", "case")


class Step:
    """A statement as it runs: in the function itself, in a helper that the step `caller` runs, or unfolded from it."""

    def __init__(
        self, reach: "Reach", statement: Statement, scope: Scope, caller: "Step | None", given: Mapping[str, ast.AST]
    ) -> None:
        self.reach = reach
        self.statement = statement
        self.scope = scope
        self.caller = caller
        self.given = given  # the helper's arguments, as `caller` writes them
        self.entry: Statement = caller.entry if caller else statement  # the function's own statement
        self.in_helper = scope is not reach.function
        self.is_unfolded = caller is not None and caller.scope is scope

    def beside(self, statement: Statement) -> "Step":
        """Another statement of the same run of its function."""
        return self.reach.step(statement, self.scope, self.caller, self.given)

    def chain(self) -> "Iterator[Step]":
        """Itself, then the calls that lead to it."""
        yield self
        yield from self.caller.chain() if self.caller else ()

    def walk(self) -> "Iterator[Step]":
        """All that its helpers run."""
        for step in self.inner:
            yield step
            yield from step.walk()

    def tokenise(self, node: ast.AST) -> Tokens:
        return list(map(self.reach.neutral, tokens_of(node)))

    def spelled(self, node: ast.AST) -> ast.AST:
        caller, given = self.caller, self.given
        if caller and self.is_unfolded:
            return caller.spelled(node)
        node = spelled_out(node, self.statement, self.scope)
        return (
            substituted(node, lambda name: caller.spelled(given[name]) if name in given else None) if caller else node
        )

    def says(self, node: ast.AST) -> Tokens:
        """A part of it, in normal form."""
        return self.tokenise(self.spelled(node))

    @cached_property
    def test(self) -> Test:
        """Of an `if`, `elif`, `while` or `assert`."""
        return test_of(self.spelled(self.statement.parts[0]), self.tokenise, self._returned_test)

    def _returned_test(self, call: ast.Call) -> Test | None:
        """Of a predicate of the function's own that only returns a comparison."""
        is_near = self.reach.is_near(call, self.scope) and not self.in_helper
        helper = self.reach.project.callee(call, self.scope, self.reach.cls) if is_near else None
        match helper and [statement.node for statement in helper.statements]:
            case [ast.Return(value=ast.Compare() | ast.BoolOp() | ast.UnaryOp())] if helper:
                return Step(self.reach, helper.statements[0], helper, self, self._arguments(helper, call)).test
        return None

    @cached_property
    def meaning(self) -> tuple[Token, ...]:
        """Equal for statements that say the same in different spellings and dialects."""
        statement = self.statement
        kind, parts = statement.tokens[0], statement.parts
        if statement.kind == "raise" and [*map(self.spelled, parts)] == [CAUGHT]:
            return (kind,)
        if statement.kind in _KEPT_AS_THEY_ARE or statement.is_message or len(statement.tokens) == 1:
            return tuple(map(self.reach.neutral, statement.tokens))
        if _states_own_flavour(statement, self.scope):
            return kind, Structure.of("flavour")
        if isinstance(update := statement.node, ast.AugAssign):
            kind, parts = Structure.of("assign"), [update.target, ast.BinOp(update.target, update.op, update.value)]
        if _only_yields(statement):  # how asynchronous code writes `yield from`
            return Structure.of("call"), *self.says(ast.YieldFrom(vars(statement.node)["iter"]))
        parts = {"for": parts[1:], "assert": parts[:1]}.get(statement.kind, parts)  # no variable, and no message
        return kind, *(token for part in parts for token in self.says(part))

    @cached_property
    def unfolded(self) -> "list[Step]":
        return [self.reach.step(statement, self.scope, self, self.given) for statement in unfolded(self.statement)]

    @cached_property
    def inner(self) -> "list[Step]":
        """What it unfolds to, or else the statements of the helpers that it runs, without those of further helpers."""
        if self.unfolded:
            return self.unfolded
        running = {step.scope for step in self.chain()}
        steps: list[Step] = []
        for helper, call in self.reach.helpers_of(self) if len(running) <= DEPTH else ():
            if helper not in running:
                given = self._arguments(helper, call)
                steps += (self.reach.step(s, helper, self, given) for s in (*helper.decorators, *helper.statements))
        return steps

    def _arguments(self, helper: Scope, call: ast.Call | None) -> dict[str, ast.AST]:
        if call is None:  # a decorator: its wrapper takes the function's own parameters
            wrappers = (s.node.args.args for s in helper.statements if isinstance(s.node, FunctionNode))
            pairs = (pair for names in wrappers for pair in zip(names, self.scope.parameters, strict=False))
            return {name.arg: ast.Name(str(parameter.name), ast.Load()) for name, parameter in pairs}
        named = [parameter for parameter in helper.parameters if not parameter.stars]
        passes_self = bool(call.args) and dotted(call.args[0]) == "self" and not dotted(call.func).startswith("self.")
        named = named[bool(helper.owner and named and named[0].name in ("self", "cls") and not passes_self) :]
        values: dict[str, ast.expr] = {p.name: value for p, value in zip(named, call.args, strict=False)}
        values |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        given = {name: value for name, value in values.items() if not isinstance(value, ast.Starred)}
        is_open = len(given) < len(call.args) + len(call.keywords)  # `*args` may fill the rest
        defaults: dict[str, ast.AST] = {p.name: p.default for p in named if p.default and not is_open}
        return defaults | given | _collected(helper, call, len(named))


class Reach:
    """All that runs when `function` does, on an instance of `cls`. `neutral` takes a token out of its dialect."""

    def __init__(
        self,
        function: Scope,
        project: Project,
        cls: Scope | None,
        companions: Sequence[Module] = (),
        neutral: Callable[[Token], Token] = lambda token: token,
    ) -> None:
        self.function = function
        self.project = project
        self.cls = cls
        self.neutral = neutral
        self._companions = companions
        self._steps: dict[tuple[Statement, Step | None], Step] = {}

    def step(
        self,
        statement: Statement,
        scope: Scope | None = None,
        caller: Step | None = None,
        given: Mapping[str, ast.AST] | None = None,
    ) -> Step:
        if (statement, caller) not in self._steps:
            self._steps[statement, caller] = Step(self, statement, scope or self.function, caller, given or {})
        return self._steps[statement, caller]

    @cached_property
    def own(self) -> list[Step]:
        return [self.step(statement) for statement in (*self.function.decorators, *self.function.statements)]

    @cached_property
    def in_helpers(self) -> list[Step]:
        """The nearest first. A helper is entered at its first few calls, so that the walk stays linear."""
        found: list[Step] = []
        entered: dict[Scope, set[Step | None]] = {}
        layer = self.own if self.function.is_function else []
        while layer:
            inner, layer = [step for caller in layer for step in caller.inner], []
            for step in inner:
                callers = entered.setdefault(step.scope, set())
                if step.is_unfolded:
                    layer.append(step)
                elif step.caller in callers or len(callers) < DEPTH:
                    callers.add(step.caller)
                    layer.append(step)
            found += layer
        return found

    def helpers_of(self, step: Step) -> Iterator[tuple[Scope, ast.Call | None]]:
        """Another file is read only for a decorator, a base class or a call whose result is not used."""
        statement, scope = step.statement, step.scope
        cls = self.cls if self.cls and scope.owner and scope.owner in self._lineage(scope) else None
        if statement.kind == "decorator":
            if helper := self._decorator(statement, scope):
                yield helper, None
            return
        for written in statement.writes if cls and statement.kind == "assign" else ():
            if written.is_own_attribute and cls and f"@{written.name}.setter" in cls.module.source.text:
                if setter := self.project.method(cls, f"{written.name}#setter"):
                    yield setter, ast.Call(ast.Name(OwnAttribute.of(written.name), ast.Load()), [], [])
        for call in _calls_made(statement):
            if self.is_near(call, scope) or _is_for_effect(call, statement):
                if helper := self.project.callee(call, scope, cls):
                    yield helper, call

    def _lineage(self, scope: Scope) -> list[Scope]:
        assert self.cls
        return [self.cls] if scope.owner is self.cls else self.project.lineage(self.cls)

    def _decorator(self, decorator: Statement, scope: Scope) -> Scope | None:
        found = self.project.callee(decorator.node, scope)
        if found is None and scope.owner:  # defined in the class body
            found = scope.owner.members.get(dotted(decorator.node).removesuffix("()"))
        if found and found.name == "__init__" and found.owner:
            return found.owner.members.get("__call__", found)
        return found

    def is_near(self, call: ast.Call, scope: Scope) -> bool:
        first, _, rest = dotted(call.func).partition(".")
        if first in ("self", "cls", "super()"):
            return "." not in rest
        names = (first, rest.rpartition(".")[2])
        is_local = any(name in module.top.members for module in (scope.module, *self._companions) for name in names)
        return is_local or Variable("self") in map(dotted, call.args)


def _calls_made(statement: Statement) -> list[ast.Call]:
    nodes = statement.nodes if CALL in statement.tokens and statement.kind != "def" else ()
    calls = (direct_call(node) if type(node) is ast.Await else node for node in nodes)
    return [call for call in calls if type(call) is ast.Call]


def _collected(helper: Scope, call: ast.Call, named: int) -> dict[str, ast.AST]:
    """What its `*args` and `**kwargs` get, if anything."""
    known = {parameter.name for parameter in helper.parameters}
    further = [keyword for keyword in call.keywords if keyword.arg and keyword.arg not in known]
    values: dict[str, ast.AST] = {"*": ast.Tuple(call.args[named:], ast.Load())} if call.args[named:] else {}
    values |= {"**": ast.Call(ast.Name("dict", ast.Load()), [], further)} if further else {}
    return {p.name: values[p.stars] for p in helper.parameters if p.stars in values}


def _is_for_effect(call: ast.Call, statement: Statement) -> bool:
    return statement.kind == "call" and call.func is getattr(plain(statement.parts[0]), "func", None)


def _only_yields(loop: Statement) -> bool:
    match loop.block:
        case [ast.Expr(value=ast.Yield(value=value))] if loop.kind == "for":
            return dotted(value) == dotted(loop.parts[0]) != ""
    return False


def _states_own_flavour(statement: Statement, scope: Scope) -> bool:
    """`is_async = True` in the asynchronous twin, or `is_async = False` in the other."""
    if statement.kind != "assign" or statement.tokens[-1] not in (TRUE, FALSE):
        return False
    claims = {name_parts(name.name)[:2] for name in statement.writes} & {("is", "async"), ("is", "sync")}
    holder = scope if scope.is_class else scope.owner or scope.module.top
    says_async = (statement.tokens[-1] == TRUE) == (("is", "async") in claims)
    return bool(claims) and says_async == ("async def" in holder.text)
