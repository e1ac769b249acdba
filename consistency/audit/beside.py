"""One function beside a sibling's version, and its standing statements put to the evidence that `check` uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from consistency.audit.model import Answer, Kind
from consistency.checks.parity.whereabouts import expected_line
from consistency.findings import Verdict
from consistency.match.case import Case
from consistency.match.changes import Change
from consistency.match.diff import Action, Edit, ScopeDiff
from consistency.match.pairing import Siblings
from consistency.match.sequences import overlap
from consistency.outline.module import Scope
from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.outline.tokens import bare
from consistency.presence.edits import judge_edit
from consistency.presence.needs import lacking

HELPER_DEPTH = 2
_STATELESS_BASES = ("object", "ABC", "Generic", "Protocol")

Names = frozenset[str]


class Beside:
    def __init__(self, siblings: Siblings, ours: Scope, theirs: Scope) -> None:
        self.siblings = siblings
        self.project = siblings.project
        self.ours = ours
        self.theirs = theirs
        self._diff = ScopeDiff(ours, ours)
        self.pairing = siblings.pairing(self._diff, theirs)
        self.alignment = self.pairing.from_new = self.pairing.from_old  # with no change, the two are one

    def likeness(self, apart_from: Statement | None = None) -> float:
        """From 0 to 1, signature included. A short function is not unlike its twin for lacking one guard."""
        forward = self.alignment.forward
        left_out = set(apart_from.walk()) if apart_from else set()
        left_out |= {forward[inner] for inner in left_out if inner in forward}
        ours, theirs = ([s for s in parts_of(scope) if s not in left_out] for scope in (self.ours, self.theirs))
        if not (ours or theirs):
            return 1.0
        paired = sum(self._agreement(statement, forward[statement]) for statement in ours if statement in forward)
        return min(2 * paired / (len(ours) + len(theirs)), 1.0)

    def _agreement(self, ours: Statement, theirs: Statement) -> float:
        return 1.0 if self.alignment.is_exact(ours) else min(overlap(self.alignment.words(ours), theirs.words), 0.9)

    def weigh(self, statement: Statement, kind: Kind, flags: Names = frozenset(), helper: str = "") -> Answer:
        """As if a change had just added the statement. Every name is an older one, except `flags` and `helper`."""
        with self._as_new([*statement.walk()], kind, flags, helper) as case:
            judgement = judge_edit(case, lambda edit: "code")[0]
            line = expected_line(judgement)
        sentence = judgement.sentence.replace("this change", "the other member").replace("the new guard", "a guard")
        verdict = Verdict.MISSING if judgement.verdict is Verdict.CONFLICT and not case.theirs else judgement.verdict
        return Answer(verdict, sentence, None, None if verdict is Verdict.PRESENT else kind, line)

    def lacking(self, statement: Statement, own: str = "") -> list[str]:
        """The names in the statement's header that the sibling does not have, apart from `own`."""
        with self._as_new([statement], Kind.VALUE, frozenset(), "") as case:
            return [name for name in sorted(lacking(case)) if bare(name) != own]

    @cached_property
    def is_borrowed(self) -> bool:
        """One class overrides a method that its sibling inherits, so the two may well be meant to differ."""
        ours, theirs = self.ours.owner, self.theirs.owner
        return bool(ours and theirs and self.siblings.counterparts.of(ours) is not theirs)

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

    def _comes_from_shared_base(self, word: str) -> bool:
        """An attribute that our class only reads, when both extend the same class of another package."""
        ours, theirs = self.ours.owner, self.pairing.target_class
        if not (
            word.startswith("self.") and ours and theirs and self._outside_bases(ours) & self._outside_bases(theirs)
        ):
            return False
        classes = self.project.lineage(ours)
        methods = (method for cls in classes for method in cls.members.values() if method.has_attribute(bare(word)))
        return not any(bare(word) in cls.bound for cls in classes) and not any(word in m.bound for m in methods)

    def _outside_bases(self, cls: Scope) -> set[str]:
        bases = ((name, above.module.top) for above in self.project.lineage(cls) for name in base_names(above))
        outside = (name for name, top in bases if not self.project.resolve(name, top))
        return {name for name in outside if bare(name) not in _STATELESS_BASES}

    def _instance(self, scope: Scope) -> Scope | None:
        cls = self.pairing.target_class
        return cls if cls and scope.owner in self.project.lineage(cls) else None

    @contextmanager
    def _as_new(self, news: list[Statement], kind: Kind, flags: Names, helper: str) -> Iterator[Case]:
        itself = self._diff.alignment
        taken = [s for s in news if itself.forward.pop(s, None) and itself.backward.pop(s, None)]
        edit = Edit(Action.ADD, self._diff, [], news)
        shared = (word for word in edit.gained_words if self._comes_from_shared_base(word))
        change = Change([edit], frozenset((None, bare(name)) for name in (*flags, helper, *shared) if name))
        change.guarded_flags = flags
        try:
            yield Case(edit, kind.check, change, self.pairing)
        finally:
            for restored in taken:
                itself.forward[restored] = itself.backward[restored] = restored


def parts_of(scope: Scope) -> list[Statement]:
    """All that is compared. Every method has `self`, so it shows no likeness."""
    return [*scope.decorators, *(p for p in scope.parameters if p.name not in ("self", "cls")), *scope.statements]
