"""One function beside a sibling's version, and its standing statements put to the evidence that `check` uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from consistency.audit.model import Answer, Kind
from consistency.compare.case import Case
from consistency.compare.changes import Change
from consistency.compare.diff import Action, Edit, ScopeDiff
from consistency.compare.judge import weigh
from consistency.compare.pairing import Siblings
from consistency.findings import Verdict
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import bare
from consistency.plan.places import expected_line

HELPER_DEPTH = 2


class Beside:
    def __init__(self, siblings: Siblings, ours: Scope, theirs: Scope) -> None:
        self.siblings = siblings
        self.project = siblings.project
        self.ours = ours
        self.theirs = theirs
        self._diff = ScopeDiff(ours, ours)
        self.pairing = siblings.pairing(self._diff, theirs)
        self.alignment = self.pairing.from_new = self.pairing.from_old  # with no change, the two are one

    @cached_property
    def likeness(self) -> float:
        return self.pairing.likeness

    def likeness_without(self, statement: Statement) -> float:
        """Of the rest, parameters included: a short function is not unlike its twin for lacking one guard."""
        left_out = set(statement.walk())
        left_out |= {twin for inner in left_out if (twin := self.alignment.forward.get(inner))}
        ours, theirs = (
            [s for s in (*scope.parameters, *scope.statements) if s not in left_out]
            for scope in (self.ours, self.theirs)
        )
        paired = sum(1 if self.alignment.is_exact(s) else 0.5 for s in ours if s in self.alignment.forward)
        return min(2 * paired / (len(ours) + len(theirs)), 1.0) if ours or theirs else 1.0

    def weigh(self, statement: Statement, kind: Kind, flags: frozenset[str] = frozenset()) -> Answer:
        """As if a change had just added the statement. Every name counts as an older one, except `flags`."""
        with self._as_new(statement, kind, flags) as case:
            judgement = weigh(case)
            line = expected_line(judgement)
        sentence = judgement.sentence.replace("this change", "the other member").replace("the new guard", "a guard")
        verdict = Verdict.MISSING if judgement.verdict is Verdict.CONFLICT and not case.theirs else judgement.verdict
        return Answer(verdict, sentence, None, None if verdict is Verdict.PRESENT else kind, line)

    def lacking(self, statement: Statement, own: str = "") -> list[str]:
        """The names in the statement's header that the sibling does not have, apart from `own`."""
        with self._as_new(statement, Kind.VALUE, frozenset(), whole=False) as case:
            return [name for name in case.lacking if bare(name) != own]

    def knows_attribute(self, name: str) -> bool:
        theirs = bare(self.pairing.translate(name))
        return self.siblings.class_mentions(self.pairing.target_class, theirs)

    @cached_property
    def reach(self) -> list[Scope]:
        """The sibling's function and what it calls. Unlike a check, an audit has time to follow imports."""
        found = dict.fromkeys(layer := [self.theirs])
        for _ in range(HELPER_DEPTH):
            calls = ((s, scope) for scope in layer for s in (*scope.decorators, *scope.statements))
            helpers = (h for s, scope in calls for h in self.project.callees(s, scope, self._instance(scope)))
            layer = list(dict.fromkeys(helper for helper in helpers if helper not in found))
            found |= dict.fromkeys(layer)
        return list(found)

    def _instance(self, scope: Scope) -> Scope | None:
        cls = self.pairing.target_class
        return cls if cls and scope.owner in self.project.lineage(cls) else None

    @contextmanager
    def _as_new(self, statement: Statement, kind: Kind, flags: frozenset[str], whole: bool = True) -> Iterator[Case]:
        itself = self._diff.alignment
        news = list(statement.walk()) if whole else [statement]
        taken = [s for s in news if itself.forward.pop(s, None) and itself.backward.pop(s, None)]
        edit = Edit(Action.ADD, self._diff, [], news)
        change = Change([edit], frozenset((None, bare(flag)) for flag in flags))
        change.guarded_flags = flags
        try:
            yield Case(edit, kind.check, change, self.pairing)
        finally:
            for restored in taken:
                itself.forward[restored] = itself.backward[restored] = restored
