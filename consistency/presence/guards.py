"""A sibling has a guard if it stops the same cases in the same way, before the same work."""

from collections.abc import Hashable
from functools import cached_property

from consistency.match.sequences import grouped
from consistency.outline.guards import is_guard, work_in
from consistency.outline.token_types import NONE
from consistency.presence.conditions import conjuncts, negated, terms
from consistency.presence.copies import Copies
from consistency.presence.facts import Fact, State, differs, falls_short
from consistency.presence.place import Flaw, branch_tests
from consistency.presence.reach import Step
from consistency.presence.stops import SKIPS, Stop, errors_of, only_leaves, stops_of, subjects_of


class Guards:
    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._place = copies.place

    def find(self, guard: Step) -> Fact:
        wanted = stops_of(guard)
        if copy := self._word_for_word(guard, wanted):
            return self._copies.found(guard, copy)
        answers = [self._answer(guard, stop) for stop in wanted]
        if answers and all(copy and not flaw for copy, flaw in answers):
            found = [copy for copy, _ in answers if copy]
            if early := _tested_too_early(wanted, found):
                return falls_short(early, "before it rules out `None`")
            return self._copies.found(guard, found[0])
        if self._skips_the_same(guard, wanted):
            return Fact(State.EQUIVALENT, "The sibling does the rest of its work only in the other case.")
        for copy, flaw in answers:
            if copy and flaw:
                return falls_short(copy, flaw.clause)
        for copy in self._copies.branches.get(branch_tests(guard), ()) if guard.statement.kind == "if" else ():
            if not work_in(copy.statement) and self._copies.is_free(copy, guard) and not self._copies.flaw(guard, copy):
                return falls_short(copy, "goes on after it")
        return self._other_guard(guard, wanted) or Fact(State.ABSENT, theirs=self._copies.partner(guard))

    def _word_for_word(self, guard: Step, wanted: list[Stop]) -> Step | None:
        """The same text is the same guard, even where the siblings come by its values differently."""
        key = self._copies.alignment.key
        tests = [key(inner) for inner in guard.statement.walk() if is_guard(inner)]
        for copy in self._copies.of(guard, with_helpers=guard.in_helper):
            inside = [inner.key for inner in copy.statement.walk() if inner is copy.statement or is_guard(inner)]
            if inside == tests and {stop.way_out for stop in stops_of(copy)} == {stop.way_out for stop in wanted}:
                if only_leaves(copy.statement) and not self._flaw(guard, copy):
                    return copy
        return None

    def _answer(self, guard: Step, stop: Stop) -> tuple[Step | None, Flaw | None]:
        """The sibling's guard for one case. It may leave to its place what ours tests itself, and the reverse."""
        ours, best = stop.case | self._place(guard).known, None
        for theirs, copy in (entry for test in stop.case for entry in self._stops.get(test, ())):
            if theirs.way_out == stop.way_out and theirs.case <= ours and self._copies.is_free(copy, guard):
                if stop.case <= theirs.case | self._place(copy).known:
                    if (flaw := self._flaw(guard, copy, stop)) is None:
                        return copy, None
                    best = best or (copy, flaw)
        return best or (None, None)

    def _flaw(self, guard: Step, copy: Step, stop: Stop | None = None) -> Flaw | None:
        ours, theirs, errors = self._place(guard), self._place(copy), errors_of(copy.statement)
        if errors and theirs.swallows(errors) and not ours.swallows(errors_of(guard.statement)):
            return Flaw("a handler swallows its error")
        flaw = self._copies.flaw(guard, copy)
        if not flaw and guard.statement.block and copy.statement.block:
            ways_out = (step.beside(step.statement.children[-1]) for step in (guard, copy))
            return self._copies.flaw_in_itself(*ways_out)
        is_part_of_the_test = flaw and flaw.under and stop and frozenset() < branch_tests(flaw.under) <= stop.case
        return None if is_part_of_the_test else flaw

    @cached_property
    def _stops(self) -> dict[Hashable, list[tuple[Stop, Step]]]:
        """By each of their tests, and by all that their guard tests."""
        steps = (*self._copies.theirs.own, *self._copies.theirs.in_helpers)
        guards = {step: stops_of(step) for step in steps if only_leaves(step.statement)}
        return grouped(
            (label, (stop, step))
            for step, stops in guards.items()
            for stop in stops
            for label in {*stop.case, subjects_of([stop]), subjects_of(stops)}
        )

    def _skips_the_same(self, step: Step, wanted: list[Stop]) -> bool:
        """For a plain early exit: all the shared work after it stands under the opposite condition."""
        guard, shared = step.statement, self._copies.alignment.forward
        if guard.kind != "if" or any(stop.way_out not in (SKIPS, ("return",)) for stop in wanted):
            return False
        rest = (shared[s] for s in guard.after() if s in shared and s.words)
        places = [self._place(self._copies.theirs.step(statement)) for statement in rest]
        opposite = conjuncts(negated(step.test))
        if not places or not all(opposite <= frozenset().union(*map(branch_tests, p.blocks)) for p in places):
            return False
        return not any(work_in(copy.statement) for copy in self._copies.branches.get(branch_tests(step), ()))

    def _other_guard(self, guard: Step, wanted: list[Stop]) -> Fact | None:
        """One on the same values, with another limit, operator or way out."""
        partner = self._copies.partner(guard)
        for stop in wanted:
            labels = filter(None, dict.fromkeys((subjects_of([stop]), subjects_of(wanted))))
            for theirs, copy in (entry for label in labels for entry in self._stops.get(label, ())):
                is_related = theirs.case == stop.case or theirs.way_out == stop.way_out
                if theirs in wanted or not self._copies.is_free(copy, guard):
                    continue
                if copy is partner or (is_related and not self._copies.flaw(guard, copy)):
                    ours, other = guard.statement, copy.statement
                    if theirs.case == stop.case and ours.block and other.block:
                        ours, other = ours.children[-1], other.children[-1]
                    return differs(copy, other, ours)
        return None


def _tested_too_early(wanted: list[Stop], copies: list[Step]) -> Step | None:
    """`len(rows)` fails unless `rows is None` was ruled out before."""
    for stop, copy in zip(wanted, copies, strict=True):
        if len(stop.case) == 1 and NONE in stop.words and all(t.holds for test in stop.case for t in terms(test)):
            for other, early in zip(wanted, copies, strict=True):
                if subjects_of([stop]) <= other.words and early.entry.line < copy.entry.line:
                    return early
    return None
