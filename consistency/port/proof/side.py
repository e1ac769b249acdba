"""One version of a function, among its class and file: where each subject is defined, and where it is used."""

import ast
import re
from collections.abc import Iterator, KeysView
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from consistency.match.sequences import grouped
from consistency.outline.hops import direct_call
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.outline.token_types import Attribute, OwnAttribute, Token, Variable
from consistency.outline.tokens import dotted
from consistency.port.flow import Order, declared_names, order
from consistency.port.proof.uses import Effect, Translate, Use, member_uses, subject_of, uses_in
from consistency.port.values import Values

_INDEXES = WeakKeyDictionary[Scope, dict[str, list[Statement]]]()


class Occurrence(NamedTuple):
    scope: Scope
    statement: Statement
    use: Use


class Side(NamedTuple):
    """Subjects and uses are in its own names, which `translate` turns into the sibling's."""

    function: Scope  # or a class body, or the top level
    cls: Scope | None
    project: Project
    translate: Translate = lambda token: token

    @property
    def subject(self) -> Token:
        """The function, as its callers name it."""
        return (OwnAttribute if self.function.owner else Variable).of(self.function.name)

    @property
    def values(self) -> Values:
        return Values(self.project, self.function, self.cls)

    def inside(self, scope: Scope) -> "Side":
        cls = scope if scope.is_class else scope.owner
        is_inherited = self.cls and cls and (cls is self.cls or cls in self.project.lineage(self.cls))
        return self._replace(function=scope, cls=self.cls if is_inherited else cls)

    def is_local(self, subject: Token) -> bool:
        return _is_local(subject, self.function)

    def is_data(self, subject: Token) -> bool:
        """A variable or an attribute, as opposed to a definition, an import or a built-in."""
        top = self.function.module.top
        is_global = subject in top.bound and subject not in top.imports
        return (subject.is_own_attribute or is_global or self.is_local(subject)) and not self.definition(subject)

    def definition(self, subject: Token | None) -> Scope | None:
        """A method of its class, or a function or class of its file."""
        if subject is None or self.is_local(subject):
            return None
        if subject.is_own_attribute:
            return self.cls and self.project.method(self.cls, subject.name)
        in_class_body = self.function.members.get(subject) if self.function.is_class else None
        return in_class_body or self.function.module.top.members.get(subject)

    def helper(self, call: ast.Call) -> Scope | None:
        name = dotted(call.func)
        is_super = name.startswith("super().")
        found = self.project.resolve(name, self.function) if is_super else self.definition(subject_of(call.func))
        return found if found and found.is_function else None

    def helpers_run_by(self, statement: Statement) -> list[Scope]:
        """Beyond the first, the text tells: whatever a helper names, it may call."""
        named = [self.definition(word) for word in statement.words if word.is_variable or word.is_own_attribute]
        named += map(self.helper, calls_of(statement)) if "super" in statement.words else ()
        first = (scope for scope in named if scope and scope.is_function)
        reached = (scope for helper in first for scope in _reached_from(helper, self.inside(helper).cls, self.project))
        return [scope for scope in reached if scope is not self.function]

    def everywhere(self, subject: Token) -> list[Occurrence]:
        """In all the code of its file, and of its bases, that can see the subject."""
        if self.is_local(subject):
            return occurrences_in(self.function, subject)
        return _shared_occurrences(subject, self._holder(subject), self.project)

    def on_other_objects(self, subject: Token) -> Iterator[Occurrence]:
        """Uses in its file of a member of that name, on a variable that may hold an instance."""
        member = Attribute.of(subject.name)
        for scope in naming(self.function.module.top, subject.name) if subject.is_own_attribute else ():
            for statement in _by_word(scope).get(subject.name, ()):
                for use in member_uses(statement, member):
                    yield Occurrence(scope, statement, use._replace(subject=subject))

    def setters(self, subject: Token, at: Statement | None = None) -> list[Occurrence]:
        """For a local variable, only those that may be the last to run before `at`."""
        if not self.is_local(subject):
            return _shared_setters(subject, self._holder(subject), self.project) if self.is_data(subject) else []
        found = _setters_in(self.function, subject)
        if at is None:
            return found
        around, last = {at, *at.ancestors()}, []
        for occurrence in reversed(found):
            setter = occurrence.statement
            if setter is not at and order(setter, at) is Order.BEFORE:
                last.append(occurrence)
                if setter.parent in around and (not setter.block or setter in around):
                    break
        return last

    def in_run(self, subject: Token) -> Iterator[tuple[Statement, Occurrence]]:
        """In one run of the function, each after the function's own statement that leads to it."""
        own = occurrences_in(self.function, subject)
        yield from ((occurrence.statement, occurrence) for occurrence in own)
        for statement in dict.fromkeys(found.statement for found in own if not found.use.path):
            if statement.kind == "assign" and subject_of(statement.parts[-1]) == subject:  # another name for it
                aliases = (o for name in filter(self.is_local, statement.assigned) for o in self.everywhere(name))
                yield from ((found.statement, found) for found in aliases if found.use.effect is Effect.ALTERS)
            for helper, parameter, value in self.arguments(statement):
                inner = occurrences_in(helper, parameter) if subject_of(value) == subject else ()
                yield from ((statement, found) for found in inner if found.use.effect is not Effect.SETS)
        if not self.is_local(subject) and (scopes := _seeing(subject, self._holder(subject), self.project)):
            for statement, helper in _helper_runs(self.function, self.cls, self.project):
                if helper in scopes:
                    yield from ((statement, found) for found in occurrences_in(helper, subject))

    def arguments(self, statement: Statement) -> Iterator[tuple[Scope, Token, ast.expr]]:
        """What it passes to helpers, each after the helper and its parameter."""
        for call in calls_of(statement):
            if helper := self.helper(call):
                named = [p.name for p in helper.parameters if not p.stars and p.name not in ("self", "cls")]
                yield from ((helper, name, value) for name, value in zip(named, call.args, strict=False))
                yield from ((helper, Variable(k.arg), k.value) for k in call.keywords if k.arg and k.arg in named)

    def _holder(self, subject: Token) -> Scope | None:
        return self.cls if subject.is_own_attribute else self.function.module.top


def calls_of(statement: Statement) -> Iterator[ast.Call]:
    return (call for node in statement.nodes if isinstance(call := direct_call(node) or node, ast.Call))


def shared_writes(side: Side) -> list[Use]:
    """What the function's own statements do to attributes and to the variables of its file."""
    uses = (use for statement in side.function.statements for use in uses_in(statement) if use.effect.writes)
    return [use for use in dict.fromkeys(uses) if side.is_data(use.subject) and not side.is_local(use.subject)]


def changed_by(statement: Statement, side: Side) -> set[Token]:
    """The objects that it alters, and all that the helpers it runs write."""
    uses = [use for use in uses_in(statement) if use.effect is Effect.ALTERS and side.is_data(use.subject)]
    uses += (use for helper in side.helpers_run_by(statement) for use in shared_writes(side.inside(helper)))
    return {use.subject for use in uses}


def naming(holder: Scope, *words: str) -> Iterator[Scope]:
    """It, and the scopes in it, whose text has one of the words."""
    if not holder.identifiers.isdisjoint(words):
        yield holder
        yield from (found for member in holder.members.values() for found in naming(member, *words))


def mentioning(holder: Scope, word: str) -> Iterator[Statement]:
    """In it and in the scopes in it."""
    return (statement for scope in naming(holder, word) for statement in _by_word(scope).get(word, ()))


def occurrences_in(scope: Scope, subject: Token) -> list[Occurrence]:
    """A class body sets an attribute by its bare name."""
    spelling = Variable(subject.name) if scope.is_class else subject
    uses = ((statement, use) for statement in _by_word(scope).get(subject.name, ()) for use in uses_in(statement))
    return [Occurrence(scope, statement, use) for statement, use in uses if use.subject == spelling]


def _is_local(subject: Token, function: Scope) -> bool:
    is_bound = subject.is_variable and function.is_function and subject in function.bound
    return is_bound and subject not in declared_names(function, "global") and subject not in function.imports


@cache
def _setters_in(scope: Scope, subject: Token) -> list[Occurrence]:
    spelling = Variable(subject.name) if scope.is_class else subject
    statements = (s for s in _by_word(scope).get(subject.name, ()) if s.kind not in ("call", "return", "raise"))
    return [Occurrence(scope, statement, Use(spelling)) for statement in statements if spelling in statement.assigned]


@cache
def _seeing(subject: Token, holder: Scope | None, project: Project) -> KeysView[Scope]:
    """The scopes that name it: in a class with its bases and its heirs in the file, or else in the file."""
    scopes = list(naming(holder.module.top, subject.name)) if holder else []
    if holder and holder.is_class:
        scopes = [s for s in scopes if (cls := s if s.is_class else s.owner) and holder in project.lineage(cls)]
        scopes += (scope for base in project.lineage(holder)[1:] for scope in naming(base, subject.name))
    return dict.fromkeys(s for s in scopes if not (_is_local(subject, s) or (s.is_class and subject in s.bound))).keys()


@cache
def _shared_occurrences(subject: Token, holder: Scope | None, project: Project) -> list[Occurrence]:
    return [found for scope in _seeing(subject, holder, project) for found in occurrences_in(scope, subject)]


@cache
def _shared_setters(subject: Token, holder: Scope | None, project: Project) -> list[Occurrence]:
    """One for each wording."""
    found = (setter for scope in _seeing(subject, holder, project) for setter in _setters_in(scope, subject))
    return list({setter.statement.key: setter for setter in found}.values())


@cache
def _helper_runs(function: Scope, cls: Scope | None, project: Project) -> list[tuple[Statement, Scope]]:
    side = Side(function, cls, project)
    return [(statement, helper) for statement in function.statements for helper in side.helpers_run_by(statement)]


def _by_word(scope: Scope) -> dict[str, list[Statement]]:
    if scope not in _INDEXES:
        statements = (*scope.decorators, *scope.parameters, *scope.statements)
        headers = ((s, s.source.between(s.line, s.end_line)) for s in statements)
        _INDEXES[scope] = grouped((word, s) for s, text in headers for word in set(re.findall(r"\w+", text)))
    return _INDEXES[scope]


@cache
def _reached_from(helper: Scope, cls: Scope | None, project: Project) -> list[Scope]:
    found = {helper: None}
    for scope in (pending := [helper]):
        names: list[Token] = [*map(Variable, scope.identifiers & scope.module.top.members.keys())]
        names += map(OwnAttribute.of, scope.attributes)
        for named in filter(None, map(Side(scope, cls, project).definition, sorted(names))):
            if named.is_function and named not in found:
                found[named] = None
                pending.append(named)
    return pending


def forget_projects() -> None:
    """What is remembered during a proof would keep each version's files in memory."""
    for function in (_setters_in, _seeing, _shared_occurrences, _shared_setters, _helper_runs, _reached_from):
        function.cache_clear()
