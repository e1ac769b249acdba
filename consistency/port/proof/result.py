"""What the proof is given: the source, the sibling before and after, and what was ported."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from consistency.match.case import Case, Judgement
from consistency.match.diff import Action
from consistency.match.pairing import Pairing
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import Tokens
from consistency.port.flow import Flow, variables_read
from consistency.port.values import Values
from consistency.presence.reach import Reach, Step

Statements = Mapping[Statement, Statement]


class Ported:
    """One function, class body or top level of the sibling.

    `kept` leads from the sibling's statements before the port to those after it, and `twins` from the source's, at
    the head, to the same. `left` holds the edits that the sibling lacks and does not get.
    """

    def __init__(
        self,
        cases: Sequence[Case],
        left: Sequence[Judgement],
        project: Project,
        after: Scope,
        kept: Statements,
        twins: Statements,
    ) -> None:
        self.cases, self.left, self.project, self.kept, self.twins = cases, left, project, kept, twins
        self.pairing: Pairing = cases[0].pairing
        self.translate = self.pairing.translate
        self.old_source, self.source = self.pairing.diff.old, self.pairing.diff.new
        self.before, self.after = self.pairing.target, after
        self.earlier = {after: before for before, after in kept.items()}
        self.in_source = {theirs: ours for ours, theirs in twins.items()}
        self.added, self.changed = (
            {s: twins[s] for case in cases if case.action is action for s in case.edit.news if s in twins}
            for action in (Action.ADD, Action.CHANGE)
        )

    @cached_property
    def moved(self) -> Statements:
        """Shared statements that are in another block now, or that the source moved."""
        nested = {case.edit.statement for case in self.cases if case.action is Action.NEST}
        return {ours: theirs for ours, theirs in self.twins.items() if ours in nested or self.has_moved(theirs)}

    def has_moved(self, theirs: Statement) -> bool:
        before = self.earlier.get(theirs)
        is_inside = theirs is not self.after.statement
        return bool(is_inside and before and before.parent and self.kept.get(before.parent) is not theirs.parent)

    def is_own(self, theirs: Statement) -> bool:
        """It was the sibling's before the port, and the source has nothing like it."""
        before = self.earlier.get(theirs)
        return bool(before) and theirs not in self.in_source and before not in self.pairing.from_old.backward

    @cached_property
    def own(self) -> list[Statement]:
        return list(filter(self.is_own, self.after.statements))

    def tokens(self, ours: Statement) -> list[Token]:
        return list(map(self.translate, ours.tokens))

    @cached_property
    def is_exact(self) -> bool:
        """The two were the same, dialect aside, and are the same again."""
        return self.is_the_same and _outline(self.old_source, self.pairing.from_old.tokens) == _outline(self.before)

    @cached_property
    def only_adds(self) -> bool:
        return all(case.action is Action.ADD for case in self.cases) and not self.moved

    @cached_property
    def is_final(self) -> bool:
        """A second run can have nothing to write: it would find the new statements, and none of the old."""
        keys = {statement.key for statement in self.after.statements}
        return self.is_the_same or (
            not self.moved
            and all(case.action in (Action.ADD, Action.CHANGE) for case in self.cases)
            and all(case.theirs.key not in keys for case in self.cases if case.theirs and case.edit.olds)
            and all(self.tokens(ours) == theirs.tokens for ours, theirs in self.changed.items())
        )

    @cached_property
    def is_the_same(self) -> bool:
        is_as_long = len(self.source.statements) == len(self.after.statements)
        return is_as_long and _outline(self.source, self.tokens) == _outline(self.after)

    @cached_property
    def source_reach(self) -> Reach:
        """In the sibling's names."""
        return Reach(self.source, self.project, None, neutral=self.translate)

    @cached_property
    def reach_before(self) -> Reach:
        return Reach(self.before, self.project, None)

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.after, self.project, None)

    def edited_steps(self, case: Case) -> tuple[Step, Step]:
        """The statement that the source changed or removed, and the sibling's version of it before the port."""
        assert case.theirs
        ours = Reach(self.old_source, self.project, None, neutral=self.translate)
        return ours.step(case.edit.olds[0]), self.reach_before.step(case.theirs)

    @cached_property
    def touched(self) -> frozenset[Token]:
        """The names, in either spelling, whose values the port may bear on. Only these are followed."""
        edited = [s for case in self.cases for s in (*case.edit.olds, *case.edit.news, *filter(None, [case.theirs]))]
        statements = (*edited, *self.moved, *self.changed.values(), *filter(self.has_moved, self.after.statements))
        names = {name for s in statements for inner in s.walk() for name in variables_read(inner) | inner.assigned}
        return frozenset((*names, *map(self.translate, names)))

    def _sets(self, statement: Statement) -> frozenset[Token]:
        return statement.assigned & self.touched

    @cached_property
    def source_flow(self) -> Flow:
        return Flow(self.source, self._sets)

    @cached_property
    def flow_before(self) -> Flow:
        return Flow(self.before, self._sets)

    @cached_property
    def flow(self) -> Flow:
        return Flow(self.after, self._sets)

    @cached_property
    def cls(self) -> Scope | None:
        """The sibling's class after the port, which may only inherit the function."""
        cls = self.pairing.target_class
        return self.after.module.scope_named_like(cls) if cls and cls.module is self.before.module else cls

    def written(self) -> Iterator["Versions"]:
        """Each statement that the port wrote, and each helper that it copied."""
        project, pairing = self.pairing.siblings.project, self.pairing
        ours, now = Values(project, self.source, self.source.owner), Values(self.project, self.after, self.cls)
        was = Values(project, self.before, pairing.target_class)
        for source, theirs in {**self.added, **self.changed}.items():
            before = [self.earlier[theirs]] if theirs in self.earlier else []
            yield Versions(Code([source], ours), Code(before, was), Code([theirs], now))
        for copy in self.copies:
            holder = self.source.owner if copy.owner is self.cls else copy.owner
            original = holder and project.method(holder, copy.key) if copy.owner else self.source.module.find(copy.key)
            if original:
                yield Versions(
                    Code([original.statement, *original.statements], Values(project, original, self.source.owner)),
                    Code([], was),
                    Code([copy.statement, *copy.statements], Values(self.project, copy, copy.owner)),
                )

    @cached_property
    def copies(self) -> list[Scope]:
        functions = self.after.module.functions
        return [f for f in functions if f is not self.after and not self.before.module.scope_named_like(f)]


class Code(NamedTuple):
    statements: list[Statement]
    values: Values


class Versions(NamedTuple):
    source: Code
    before: Code
    after: Code


class Result(NamedTuple):
    """One file."""

    before: Module
    after: Module
    scopes: Sequence[Ported]

    @property
    def edited(self) -> list[tuple[Scope | None, Scope]]:
        """Each function whose text is new, after what it was."""
        pairs = ((self.before.scope_named_like(function), function) for function in self.after.functions)
        return [(was, function) for was, function in pairs if not was or was.text != function.text]


def _outline(scope: Scope, tokens: Callable[[Statement], Tokens] = attrgetter("tokens")) -> list[tuple[int, Tokens]]:
    """Each statement with its depth. A decorator's text is a label, which each sibling has its own of."""
    top = len(list(scope.statement.ancestors()))
    labelled = [(0, [token for token in tokens(d) if not token.is_text]) for d in scope.decorators]
    return labelled + [(len(list(s.ancestors())) - top, tokens(s)) for s in (*scope.parameters, *scope.statements)]
