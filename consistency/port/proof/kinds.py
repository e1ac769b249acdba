"""What a name may hold, described so that two versions of the code can be compared. Nothing is run."""

import ast
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from consistency.match.names import plain_name
from consistency.outline.hops import direct_call
from consistency.outline.module import Scope
from consistency.outline.project import base_names
from consistency.outline.statements import Parameter, Statement
from consistency.outline.token_types import Attribute, Token
from consistency.outline.tokens import dotted, is_text
from consistency.port.flow import own_statements, result_of
from consistency.port.proof.side import Side, occurrences_in
from consistency.port.proof.uses import CALLED, DROPPED, STORED, TESTED, Effect, Use, literal_in, subject_of
from consistency.port.values import builtin_class, origin_of

STEPS = 4  # from a name to its value, which may be made of other names

TEMPLATE_STEPS = (".format", "Mod", "**")  # what these need of the value is in its literals

_NEUTRAL_DECORATORS = ("staticmethod", "classmethod", "abstractmethod", "override", "final")
_NUMBERS = ("int", "float", "len")
CONTAINERS = ("tuple", "list", "set", "dict")
_TEXTS = ("str", "bytes")


class Kind(NamedTuple):
    name: str
    details: tuple[Hashable, ...] = ()

    @property
    def shows(self) -> bool:
        """As opposed to a value that comes from code out of sight."""
        return self.name in (*CONTAINERS, *_TEXTS, "None", "number", "bool", "iterator", "function")


Kinds = frozenset[Kind]
NONE, ITERATOR = Kind("None"), Kind("iterator")


class Lens(NamedTuple):
    """What a use can tell apart, beyond the kind of a value. No other difference is described."""

    literal: bool = False  # it compares the value with one
    key: str = ""  # the literal key that it reads
    position: bool = False  # it reads an item by its number
    items: bool = False  # it looks into a container
    call: bool = False  # it calls the value
    result: bool = True  # and does something with the result
    method: bool = False  # it calls a method of the value
    wording: bool = False  # it is new, so a result in other words may be another result
    contents: bool = False  # an item that is made otherwise may be another kind of item
    errors: bool = False  # it asks whether a call failed, which an error would not let it
    holder: bool = False  # it alters the object, so it matters who else holds that

    @classmethod
    def of(cls, use: Use) -> "Lens":
        step = use.way[-1]
        is_item = step.startswith("[") and not (use.taker == STORED and len(use.path) == 1)
        return cls(
            literal=step in TEMPLATE_STEPS or (step.startswith(("== ", "< ")) and use.operand != "None"),
            key=step[1:-1] if is_item and step[1] == "'" else "",
            position=is_item and step[1:-1].lstrip("-").isdigit(),
            items=is_item or step.startswith(("for", "in", "sum", "**", ".get", ".pop", ".items", ".values")),
            call=use.path[:1] == (CALLED,),
            result=use.way != (CALLED, DROPPED),
            errors=use.way in ((CALLED, "== None"), (CALLED, TESTED)),
            method=CALLED in use.path[1:2],
            holder=use.effect is Effect.ALTERS,
        )


class Describer(NamedTuple):
    side: Side
    lens: Lens = Lens()
    steps: int = STEPS

    def name(self, subject: Token, at: Statement | None = None) -> Kinds:
        """`at` is the statement that reads it, which matters for a local variable."""
        if not self.steps:
            return frozenset()
        if definition := self.side.definition(subject):
            return self._inside(definition).definition(is_direct=self.steps == STEPS)
        if not (setters := self.side.setters(subject, at)):
            return _one("outside")
        kinds = _union(self._inside(found.scope).set_by(found.statement, subject) for found in setters)
        return _marked(kinds, frozenset(self._entries(subject))) if self.lens.items else kinds

    def definition(self, is_direct: bool = True) -> Kinds:
        """The writer sees to the flavour of a function that is called by its own name."""
        scope, lens = self.side.function, self.lens
        if scope.is_class:
            return _one("class", *sorted(map(_last_name, base_names(scope))))
        names = (_last_name(dotted(decorator.node).removesuffix("()")) for decorator in scope.decorators)
        decorators = [name for name in names if name not in _NEUTRAL_DECORATORS]
        if any(name.endswith("property") for name in decorators):
            return self.results()
        is_async = scope.is_async and lens.call and not is_direct
        always_raises = scope.statement.children[-1].kind == "raise"
        required = not lens.call and sum(not (parameter.default or parameter.stars) for parameter in scope.parameters)
        altered = lens.contents and not lens.result and any(map(self._alters, scope.parameters))
        kinds = _one("function", is_async, always_raises, required, altered, *decorators)
        if is_direct and lens.call and lens.wording:
            return kinds | _one("wording", self.wording())
        if is_direct and lens.result and (lens.call or lens.contents):
            return kinds | _marked(self._replace(lens=lens._replace(call=False)).results(), "result")
        return kinds

    def _alters(self, parameter: Parameter) -> bool:
        """The caller's own object, and not one that has taken its name."""
        uses = (found for found in self.side.everywhere(parameter.name) if found.use.effect is Effect.ALTERS)
        return any(
            setter.statement is parameter for o in uses for setter in self.side.setters(parameter.name, o.statement)
        )

    def wording(self) -> frozenset[Hashable]:
        """The statements by which the function ends."""
        function, translate = self.side.function, self.side.translate
        ends = (s for s in own_statements(function) if s.kind in ("return", "raise") or result_of(s))
        return frozenset(tuple(map(translate, statement.tokens)) for statement in ends)

    def results(self) -> Kinds:
        function = self.side.function
        exits = [s for s in own_statements(function) if s.kind == "return" or result_of(s)]
        found = _union(self._value(result_of(s) or ast.Constant(None), s) for s in exits)
        if self.lens.errors:
            found |= {Kind("error", (s.key,)) for s in own_statements(function) if s.kind == "raise"}
        if function.is_generator:
            return _one("iterator", function.is_async and self.lens.method, found - {NONE})
        return found

    def _inside(self, scope: Scope) -> "Describer":
        return self._replace(side=self.side.inside(scope), steps=self.steps - 1)

    def set_by(self, statement: Statement, subject: Token) -> Kinds:
        if isinstance(statement, Parameter):
            default = self._value(statement.default, None)
            return _one("given") | (default if self.lens.call else default & {NONE}) | self._passed_for(statement)
        match statement.node:
            case ast.AugAssign(op=operator) if self.side.is_local(subject):
                return _marked(self.name(subject, statement), self.lens.literal and type(operator).__name__)
            case ast.AugAssign():
                return frozenset()
            case ast.Assign(targets=[*_, target], value=value) | ast.AnnAssign(target=target, value=value):
                return _unpacked(target, self._value(value, statement), subject)
            case ast.For(target=target, iter=value) | ast.AsyncFor(target=target, iter=value):
                inside = self._replace(lens=self.lens._replace(items=True, key="", holder=False))
                items = (Kind("item", (kind,)) for kind in inside._value(value, statement))
                return _unpacked(target, frozenset(items), subject)
            case ast.With(items=entered) | ast.AsyncWith(items=entered):
                values = (item.context_expr for item in entered if subject_of(item.optional_vars) == subject)
                inside = self._replace(lens=self.lens._replace(method=False))
                return _union(inside._value(value, statement) for value in values)
        return _one(statement.kind)

    def _passed_for(self, parameter: Parameter) -> Kinds:
        """Of what its callers in the file pass, None and objects that outlive the call."""
        side, found = self.side, set[Kind]()
        for scope, statement, _ in side.everywhere(side.subject) if self.steps == STEPS - 1 else ():
            caller = side.inside(scope)
            for helper, name, value in caller.arguments(statement):
                if helper is side.function and name == parameter.name:
                    subject = subject_of(value)
                    is_kept = self.lens.holder and subject and caller.is_data(subject) and not caller.is_local(subject)
                    found |= _one("kept") if is_kept else self._made(value) & {NONE}
        return frozenset(found)

    def _entries(self, subject: Token) -> Iterator[Hashable]:
        """What is put into it: under the key that is read, or else under any."""
        wanted, is_any = (f"[{self.lens.key}]",), self.lens.contents and not self.lens.key
        for scope, statement, use in self.side.everywhere(subject):
            inside = Describer(self.side.inside(scope), Lens(), min(self.steps - 1, 2))
            match statement.node if use.effect is Effect.ALTERS else None:
                case ast.Assign([ast.Subscript(slice=key)], value) if use.path == wanted or (
                    is_any and len(use.path) == 1
                ):
                    yield from [self.lens.key] * bool(self.lens.key)
                    for role, part in enumerate((key, value)):
                        kinds = inside._value(part, statement)
                        yield from (
                            (role, kind) for kind in kinds if kind.name in (*CONTAINERS, *_TEXTS) or self.lens.contents
                        )
                case ast.Expr(ast.Call(args=[value])) if use.path[:1] in ((".append",), (".add",), (".put",)):
                    yield from (kind for kind in inside._value(value, statement) if kind.name in CONTAINERS)

    def _value(self, node: ast.AST | None, at: Statement | None) -> Kinds:
        node = direct_call(node) or (node.value if isinstance(node, ast.Await) else node)
        if subject := subject_of(node):
            return _marked(self.name(subject, at), self._is_shared(subject))
        match node:
            case None:
                return frozenset()
            case ast.BoolOp(values=[*first, last]):
                kinds = _union(self._value(value, at) for value in first)
                return self._value(last, at) | (kinds - {NONE} if isinstance(node.op, ast.Or) else kinds)
            case ast.IfExp():
                return self._value(node.body, at) | self._value(node.orelse, at)
            case ast.Call(func=ast.Name(id="cast"), args=[_, value]):
                return self._value(value, at)
            case ast.Call() if (helper := self.side.helper(node)) and self.steps:
                return self._inside(helper).results()
            case ast.Subscript(value=whole, slice=ast.Slice()):
                return self._replace(lens=self.lens._replace(holder=False))._value(whole, at)
            case ast.List(elts=[_, *_] as items) if self.lens.position:
                return _one("list", len(items))
            case ast.Tuple(elts=items):
                return _one("tuple", *(self._value(item, at) if self.lens.items else None for item in items))
        return self._made(node)

    def _is_shared(self, subject: Token) -> bool:
        """The object is altered, under this name or under the other one that it gets."""
        is_altered = any(found.use.effect is Effect.ALTERS for found in occurrences_in(self.side.function, subject))
        return is_altered or (self.lens.holder and not self.side.is_local(subject))

    def _made(self, node: ast.AST) -> Kinds:
        """What comes from code out of sight is known by the last name in the expression."""
        origin = "str" if is_text(node) else origin_of(node).removesuffix("()")
        origin = "list" if origin == "sorted" else origin
        match node:
            case ast.Constant(value=None):
                return frozenset([NONE])
            case ast.Constant() | ast.UnaryOp(op=ast.USub(), operand=ast.Constant()):
                return _one("number" if origin in ("", *_NUMBERS) else origin, *[literal_in(node)] * self.lens.literal)
            case ast.Dict(keys=keys) if self.lens.key:
                return _one("dict", self.lens.key in map(literal_in, filter(None, keys)))
            case ast.Dict(keys=keys) if self.lens.literal:
                return _one("dict", *map(literal_in, filter(None, keys)))
            case ast.GeneratorExp() | ast.Call(func=ast.Name(id="iter" | "map" | "filter" | "zip")):
                return frozenset([ITERATOR])
            case ast.Compare() | ast.UnaryOp(op=ast.Not()):
                return _one("bool")
            case _ if builtin_class(origin) or origin in _NUMBERS:
                return _one("number" if origin in _NUMBERS else origin)
            case ast.Call(func=ast.Name(id="enumerate" | "range" as name)) if self.lens.literal:
                return _one(name, len(node.args), len(node.keywords))
            case ast.Call() | ast.Attribute():
                return _one(type(node).__name__, self._maker(origin))
            case ast.BinOp(left=left, right=right) if self.lens.literal:
                return _one(type(node.op).__name__, literal_in(left) or literal_in(right))
        return _one(type(node).__name__)

    def _maker(self, name: str) -> str:
        """Siblings may each have their own class in the repository. Whether that has a member is asked elsewhere."""
        module, first, last = self.side.function.module, name.partition(".")[0], name.rpartition(".")[2]
        if last[:1].isupper() and not last.isupper():
            imported = module.top.imports.get(first)
            home = imported and self.side.project.locate(imported.module, imported.level, module.path)
            if home or first in module.top.members:
                return "class"
        if (cls := module.top.members.get(first)) and cls.is_class:
            return " ".join(map(_last_name, base_names(cls)))
        return plain_name(self.side.translate(Attribute.of(last)))


def _last_name(name: str) -> str:
    return plain_name(name.rpartition(".")[2])


def _unpacked(target: ast.AST, kinds: Kinds, subject: Token) -> Kinds:
    slots = [subject_of(item) for item in getattr(target, "elts", ())]
    return frozenset(Kind("slot", (slots.index(subject), kind)) for kind in kinds) if subject in slots else kinds


def _marked(kinds: Kinds, mark: Hashable) -> Kinds:
    return frozenset(Kind(kind.name, (*kind.details, mark)) for kind in kinds) if mark else kinds


def _one(name: str, *details: Hashable) -> Kinds:
    return frozenset([Kind(name, details)])


def _union(kinds: Iterable[Kinds]) -> Kinds:
    return frozenset().union(*kinds)
