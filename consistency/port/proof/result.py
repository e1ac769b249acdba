"""What the proof is given: the source, the sibling before and after, and what was ported."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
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
from consistency.port.proof.side import Side
from consistency.port.proof.uses import Use, uses_in
from consistency.port.proof.versions import Versions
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

    @cached_property
    def identical(self) -> frozenset[Statement]:
        """The statements, of both, that the other has word for word."""
        return frozenset(s for pair in self.twins.items() if self.tokens(pair[0]) == pair[1].tokens for s in pair)

    def tokens(self, ours: Statement) -> list[Token]:
        return list(map(self.translate, ours.tokens))

    @cached_property
    def was_the_same(self) -> bool:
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

    @property
    def versions(self) -> Versions:
        return Versions.of(self.pairing.siblings)

    @cached_property
    def required(self) -> list[Token]:
        """The new parameters that every call must pass."""
        return [p.name for p in self.after.parameters if not (p in self.earlier or p.default or p.stars)]

    @cached_property
    def cls(self) -> Scope | None:
        """The sibling's class after the port, which may only inherit the function."""
        cls = self.pairing.target_class
        return self.after.module.scope_named_like(cls) if cls and cls.module is self.before.module else cls

    @cached_property
    def copies(self) -> list[Scope]:
        """The helpers that came along."""
        return [f for f in _new_functions(self.before.module, self.after.module) if f is not self.after]

    @cached_property
    def sides(self) -> "Sides":
        siblings, owner = self.pairing.siblings, self.source.owner
        return Sides(
            Side(self.old_source, self.old_source.owner, siblings.source.old.project, self.translate),
            Side(self.source, owner, siblings.project, self.translate),
            Side(self.before, self.pairing.target_class, siblings.project),
            Side(self.after, self.cls, self.project),
        )

    @cached_property
    def written(self) -> "list[Written]":
        """Each statement that the port wrote, in the function and in the helpers that it copied."""
        _, ours, _, now = self.sides
        pairs = {**self.added, **self.changed}.items()
        found = [Written(ours, statement, now, twin, self.earlier.get(twin)) for statement, twin in pairs]
        for copy in self.copies:
            holder = self.source.owner if copy.owner is self.cls else copy.owner
            methods = holder and ours.project.method(holder, copy.key)
            if original := methods if copy.owner else self.source.module.find(copy.key):
                bodies = zip(*([f.statement, *f.statements] for f in (original, copy)), strict=False)
                found += (Written(ours.inside(original), a, now.inside(copy), b, None) for a, b in bodies)
        return found

    @cached_property
    def touches(self) -> "list[tuple[Written, Use]]":
        """The uses that the port brings, in the source's names."""
        alignment, found = self.pairing.diff.alignment, []
        for written in self.written:
            old = alignment.backward.get(written.statement) if written.earlier else None
            known = (
                [use.translated(lambda name: alignment.renames.get(name, name)) for use in uses_in(old)] if old else []
            )
            found += [(written, use) for use in uses_in(written.statement) if use not in known]
        return found


class Sides(NamedTuple):
    old_source: Side
    source: Side
    before: Side
    after: Side


class Written(NamedTuple):
    ours: Side
    statement: Statement
    theirs: Side
    twin: Statement
    earlier: Statement | None  # what the twin was before the port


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


@lru_cache(maxsize=1)
def _new_functions(before: Module, after: Module) -> list[Scope]:
    return [function for function in after.functions if not before.scope_named_like(function)]


def _outline(scope: Scope, tokens: Callable[[Statement], Tokens] = attrgetter("tokens")) -> list[tuple[int, Tokens]]:
    """Each statement with its depth. A decorator's text is a label, which each sibling has its own of."""
    top = len(list(scope.statement.ancestors()))
    labelled = [(0, [token for token in tokens(d) if not token.is_text]) for d in scope.decorators]
    return labelled + [(len(list(s.ancestors())) - top, tokens(s)) for s in (*scope.parameters, *scope.statements)]
