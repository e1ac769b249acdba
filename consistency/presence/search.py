"""Looks for one function's statements in a sibling's. It needs no change in view."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from consistency.match.align import Alignment, is_generic
from consistency.match.pairing import Pairing
from consistency.match.vocabulary import differing_tokens
from consistency.outline.guards import flag_written, guard_helper, is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.statements import INERT, Parameter, Statement
from consistency.outline.token_types import OwnAttribute, Text, Token
from consistency.presence.awaits import wrong_flavour
from consistency.presence.conditions import conjuncts, negated, terms
from consistency.presence.place import Flaw, Place, branch_tests, misplacement
from consistency.presence.reach import Reach, Step
from consistency.presence.stops import SKIPS, Stop, errors_of, stops_of

MOST_COPIES = 12  # of one statement that are tried, the nearest first


class State(Enum):
    SAME = auto()
    EQUIVALENT = auto()  # in other words, or through a helper
    WEAKER = auto()  # it is there, but does not do the job where it stands
    DIFFERENT = auto()  # with another limit, value, operator or error
    ABSENT = auto()


class Fact(NamedTuple):
    state: State
    sentence: str = ""
    theirs: Step | None = None  # the sibling's version; for `ABSENT`, the nearest thing to one

    @property
    def holds(self) -> bool:
        return self.state in (State.SAME, State.EQUIVALENT)


@lru_cache(maxsize=8)
def search_in(pairing: Pairing, at_base: bool = False) -> "Search":
    """For the source's statements at the head, or for those that it had at the base."""
    return Search(pairing, at_base)


class Search:
    def __init__(self, pairing: Pairing, at_base: bool) -> None:
        source, target = pairing.siblings.source, pairing.siblings.target.new
        member = source.old if at_base else source.new
        self.pairing = pairing
        self.alignment: Alignment = pairing.from_old if at_base else pairing.from_new
        ours, dialect = self.alignment.left, pairing.dialect
        self.ours = Reach(ours, member.project, ours.owner, member.companions, dialect.ours_unlabelled)
        self.theirs = Reach(
            pairing.target, target.project, pairing.target_class, target.companions, dialect.theirs_unlabelled
        )
        self._places: dict[Step, Place] = {}

    def find(self, statement: Statement | Step) -> Fact:
        """For a header, this is about the header: that it is there, around the statements that both have."""
        step = statement if isinstance(statement, Step) else self.ours.step(statement)
        if isinstance(step.statement, Parameter):
            return self._parameter(step.statement)
        if step.statement.kind == "name":
            is_same = self.pairing.siblings.counterparts.same_name(self.ours.function.name, self.theirs.function.name)
            return Fact(State.SAME if is_same else State.ABSENT)
        if is_guard(step.statement):
            return self._guard(step)
        fact = self._header(step) if step.statement.block and step.statement.kind != "def" else self._copy(step)
        if fact.state is not State.ABSENT:
            return fact
        return self._inline(step) or self._at_construction(step) or self._other_version(step) or fact

    def place(self, step: Step) -> Place:
        if step not in self._places:
            self._places[step] = Place(step)
        return self._places[step]

    def _partner(self, step: Step) -> Step | None:
        theirs = self.alignment.forward.get(step.statement)
        return self.theirs.step(theirs) if theirs else None

    def _copy(self, step: Step) -> Fact:
        flawed = []
        for copy in self._copies(step):
            if (flaw := self._flaw(step, copy)) is None:
                return self._found(step, copy)
            flawed.append((copy, flaw))
        if flawed and not (is_generic(step.statement) or is_log(step.statement)):
            copy, flaw = min(flawed, key=lambda entry: entry[1].is_apart)
            is_apart = flaw.is_apart or bool(copy.caller and not flaw.clause.startswith("it comes"))
            sentence = f"The sibling has `{copy.statement.brief}`, but {flaw.clause}."
            return Fact(State.ABSENT if is_apart else State.WEAKER, sentence, copy)
        return Fact(State.ABSENT, theirs=self._partner(step))

    def _found(self, step: Step, copy: Step) -> Fact:
        if copy.caller:
            return Fact(State.EQUIVALENT, f"The sibling gets it from `{copy.scope.symbol}`.", copy)
        if self.alignment.key(step.statement) == copy.statement.key:
            return Fact(State.SAME, "The sibling has the same statement.", copy)
        return Fact(State.EQUIVALENT, f"The sibling has the same, written `{copy.statement.brief}`.", copy)

    def _flaw(self, step: Step, copy: Step) -> Flaw | None:
        flaw = misplacement(self.place(step), self.place(copy), self.alignment)
        if flaw is None and copy.statement.kind == "call" and not copy.inner and self._guards_run_by(step):
            if helper := next(self.theirs.helpers_of(copy), None):
                return Flaw(f"its `{helper[0].name}` does nothing")
        return flaw or wrong_flavour(step, copy, self.pairing.dialect)

    def _copies(self, step: Step) -> Iterator[Step]:
        """Statements that say the same and answer no other of ours. The helpers are read last, and only if needed."""
        partner, key = self._partner(step), self.alignment.key(step.statement)
        if partner and partner.statement.key == key:
            yield partner
        own = dict.fromkeys((*self._by_key.get(key, ()), *self._by_meaning.get(_gist(step), ())))
        free = [copy for copy in own if self._is_free(copy, step) and (copy.statement.key == key or _agree(step, copy))]
        yield from self._nearest(free, step)
        if not (is_generic(step.statement) or is_log(step.statement)):
            found = [copy for copy in self._in_helpers.get(_gist(step), ()) if _agree(step, copy)]
            yield from (copy for copy in found[:MOST_COPIES] if self._is_free(copy, step))

    def _nearest(self, copies: list[Step], step: Step) -> list[Step]:
        share = (step.entry.line - self.ours.function.line) / max(len(self.ours.function.text.splitlines()), 1)
        line = self.theirs.function.line + share * (
            self.theirs.function.statement.last_line - self.theirs.function.line
        )
        return sorted(copies, key=lambda copy: abs(copy.entry.line - line))[:MOST_COPIES]

    def _is_free(self, copy: Step, step: Step) -> bool:
        """A helper's statement is taken if both call that helper, and ours has the statement too."""
        partner = self.alignment.backward.get(copy.entry)
        if partner is None or partner is step.entry or not self.alignment.is_exact(partner):
            return True
        if copy.caller is None:
            return False
        return all(inner.meaning != copy.meaning for inner in _all_inside(self.ours.step(partner)))

    @cached_property
    def _by_key(self) -> dict[Hashable, list[Step]]:
        return _index((step.statement.key, step) for step in self.theirs.own)

    @cached_property
    def _by_meaning(self) -> dict[Hashable, list[Step]]:
        return _index((_gist(step), step) for step in self.theirs.own if self._is_unclaimed(step))

    @cached_property
    def _in_helpers(self) -> dict[Hashable, list[Step]]:
        return _index((_gist(step), step) for step in self.theirs.in_helpers)

    def _is_unclaimed(self, copy: Step) -> bool:
        partner = self.alignment.backward.get(copy.statement)
        return partner is None or not self.alignment.is_exact(partner)

    def _header(self, step: Step) -> Fact:
        inside = [s for s in step.statement.children if self.alignment.is_exact(s) and not is_generic(s)]
        twins = [self.theirs.step(self.alignment.forward[s]) for s in inside if not step.caller and not is_log(s)]
        outside = [twin for twin in twins if not self.place(twin).is_under(step)]
        partner = self._partner(step)
        if partner and self.alignment.is_exact(step.statement):
            outside = [twin for twin in outside if partner.statement not in twin.statement.ancestors()]
        if twins and not outside and step.statement.kind != "except":
            is_same = partner and self.alignment.is_exact(step.statement)
            return self._found(step, partner) if is_same and partner else Fact(State.EQUIVALENT, theirs=twins[0])
        fact = self._copy(step)
        if fact.state is State.ABSENT and (tests := branch_tests(step)):
            alike = (copy for copy in self._branches.get(tests, ()) if self._is_free(copy, step))
            fact = next((self._found(step, copy) for copy in alike if not self._flaw(step, copy)), fact)
        if outside and fact.holds and fact.theirs:
            sentence = (
                f"The sibling has `{fact.theirs.statement.brief}`, but not around `{outside[0].statement.brief}`."
            )
            return Fact(State.WEAKER if len(outside) < len(twins) else State.ABSENT, sentence, fact.theirs)
        return fact

    @cached_property
    def _branches(self) -> dict[Hashable, list[Step]]:
        steps = (*self.theirs.own, *self.theirs.in_helpers)
        return _index((branch_tests(step), step) for step in steps if step.statement.kind in ("if", "elif", "else"))

    def _guard(self, step: Step) -> Fact:
        wanted, partner = stops_of(step), self._partner(step)
        if partner and all(map(self.alignment.is_exact, (s for s in step.statement.walk() if _decides(s)))):
            if is_guard(partner.statement) and not self._guard_flaw(step, partner):
                return self._found(step, partner)
        answers = [self._answer(step, stop) for stop in wanted]
        if answers and all(copy and not flaw for copy, flaw in answers):
            copies = [copy for copy, _ in answers if copy]
            if crash := _tested_too_early(wanted, copies):
                return Fact(
                    State.WEAKER, f"The sibling has `{crash.statement.brief}` before its test for `None`.", crash
                )
            return self._found(step, copies[0])
        if self._skips_the_same(step, wanted):
            return Fact(State.EQUIVALENT, "The sibling does the rest of its work only in the other case.")
        for copy, flaw in answers:
            if copy and flaw:
                return Fact(State.WEAKER, f"The sibling has `{copy.statement.brief}`, but {flaw.clause}.", copy)
        return self._other_guard(step, wanted) or Fact(State.ABSENT, theirs=partner)

    def _answer(self, step: Step, stop: Stop) -> tuple[Step | None, Flaw | None]:
        """The sibling's guard for one case. It may leave to its place what ours tests itself, and the reverse."""
        ours, best = stop.case | self.place(step).known, None
        for theirs, copy in self._stops_on(stop.case):
            if theirs.way_out == stop.way_out and theirs.case <= ours and self._is_free(copy, step):
                if stop.case <= theirs.case | self.place(copy).known:
                    if (flaw := self._guard_flaw(step, copy, stop)) is None:
                        return copy, None
                    best = best or (copy, flaw)
        return best or (None, None)

    def _guard_flaw(self, step: Step, copy: Step, stop: Stop | None = None) -> Flaw | None:
        ours, theirs, errors = self.place(step), self.place(copy), errors_of(copy.statement)
        if errors and theirs.swallows(errors) and not ours.swallows(errors_of(step.statement)):
            return Flaw("a handler swallows its error")
        flaw = misplacement(ours, theirs, self.alignment)
        tests = frozenset().union(*map(branch_tests, theirs.blocks))
        if flaw and stop and tests and tests <= stop.case and flaw.clause.startswith("it is under"):
            return None
        return flaw or wrong_flavour(step, copy, self.pairing.dialect)

    def _stops_on(self, case: Iterable[Hashable]) -> list[tuple[Stop, Step]]:
        return [entry for test in case for entry in self._stops.get(test, ())]

    @cached_property
    def _stops(self) -> dict[Hashable, list[tuple[Stop, Step]]]:
        """By each of their tests, and by what they test."""
        index: dict[Hashable, list[tuple[Stop, Step]]] = defaultdict(list)
        for step in (*self.theirs.own, *self.theirs.in_helpers):
            for stop in stops_of(step) if is_guard(step.statement) else ():
                for label in (*stop.case, stop.subjects):
                    index[label].append((stop, step))
        return index

    def _skips_the_same(self, step: Step, wanted: list[Stop]) -> bool:
        """For a plain early exit: all the shared work after it stands under the opposite condition."""
        guard = step.statement
        if guard.kind != "if" or not guard.parent or any(stop.way_out not in (SKIPS, ("return",)) for stop in wanted):
            return False
        rest = [s for s in guard.parent.children[guard.position + 1 :] if s in self.alignment.forward and s.words]
        places = [self.place(self.theirs.step(self.alignment.forward[statement])) for statement in rest]
        opposite = conjuncts(negated(step.test))
        if not places or not all(opposite <= frozenset().union(*map(branch_tests, p.blocks)) for p in places):
            return False
        others = (copy.statement for copy in self._branches.get(branch_tests(step), ()))
        return all(child.kind in INERT or is_log(child) for branch in others for child in branch.children)

    def _other_guard(self, step: Step, wanted: list[Stop]) -> Fact | None:
        """One on the same values, with another limit, operator or way out."""
        partner = self._partner(step)
        for stop in wanted:
            for theirs, copy in self._stops_on([stop.subjects]) if stop.subjects else ():
                is_beside = copy is partner or not misplacement(self.place(step), self.place(copy), self.alignment)
                is_related = copy is partner or theirs.case == stop.case or theirs.way_out == stop.way_out
                if is_beside and is_related and self._is_free(copy, step) and theirs not in wanted:
                    ours, other = (s.statement for s in (step, copy))
                    if theirs.case == stop.case and ours.block and other.block:
                        ours, other = ours.children[-1], other.children[-1]
                    return Fact(State.DIFFERENT, f"The sibling has `{other.brief}` for `{ours.brief}`.", copy)
        return None

    def _guards_run_by(self, step: Step) -> bool:
        return bool(guard_helper(step.statement, step.scope, self.ours.project, self.ours.cls))

    def _inline(self, step: Step) -> Fact | None:
        """We call a helper, and the sibling does that helper's work some other way."""
        if step.statement.kind not in ("call", "decorator"):
            return None
        inner = [s for s in step.inner if not (is_generic(s.statement) or is_log(s.statement))]
        if self._guards_run_by(step):
            guards = (s for s in inner if s.statement.kind == "call" or is_guard(s.statement))
            inner = [s for s in guards if not (s.statement.parent and is_guard(s.statement.parent))]
            inner = [s for s in inner if is_guard(s.statement) or self._guards_run_by(s)]
        facts = []
        for statement in inner:
            facts.append(fact := self.find(statement))
            if not fact.holds:
                return fact if fact.state is not State.ABSENT and is_guard(statement.statement) else None
        return Fact(State.EQUIVALENT, "The sibling does what that helper does.", facts[0].theirs) if facts else None

    def _at_construction(self, step: Step) -> Fact | None:
        """One gives an attribute its first value in the constructor, the other in the class or in a base."""
        ours, target, project = step.statement, self.theirs.function, self.theirs.project
        cls = target if target.is_class else self.pairing.target_class if target.name == "__init__" else None
        if cls is None or ours.kind != "assign" or len(ours.writes) != 1 or ours.parent is not step.scope.statement:
            return None
        _, name, *value = self.alignment.tokens(ours)
        if any(word.is_variable and word in step.scope.bound for word in value):
            return None
        constructor = project.method(cls, "__init__") if target.is_class else None
        for scope in [constructor] if constructor else project.lineage(cls):
            wanted = OwnAttribute.of(name.name) if scope is constructor else name.name
            if scope is not target and any(s.tokens == [ours.tokens[0], wanted, *value] for s in scope.statements):
                return Fact(State.EQUIVALENT, f"`{scope.symbol}` starts it at that value.")
        return None

    def _other_version(self, step: Step) -> Fact | None:
        """Its partner has the same names, with another number, truth value, state or operator."""
        partner = self._partner(step)
        if partner is None or self.alignment.is_exact(step.statement):
            return None
        ours, theirs = step.statement, partner.statement
        pairs = differing_tokens(list(step.meaning), list(partner.meaning))
        in_values = pairs and all(_is_value(token) for pair in pairs for token in pair)
        both_leave = ours.kind == theirs.kind == "raise"
        if both_leave or (in_values and (flag_written(ours) or any(not a.is_text for a, _ in pairs) or ours.assigned)):
            return Fact(State.DIFFERENT, f"The sibling has `{theirs.brief}` for `{ours.brief}`.", partner)
        return None

    def _parameter(self, ours: Parameter) -> Fact:
        step, function = self.ours.step(ours), self.theirs.function
        if (partner := self._partner(step)) and isinstance(theirs := partner.statement, Parameter):
            if ours.stars or ours.tokens[2:] == theirs.tokens[2:] or step.meaning[2:] == partner.meaning[2:]:
                return Fact(State.SAME, "The sibling has the same parameter.", partner)
            if self.alignment.tokens(ours)[2:] == theirs.tokens[2:]:
                return Fact(State.SAME, "The sibling has the same parameter.", partner)
            return Fact(State.DIFFERENT, f"The sibling has `{theirs.brief}` for `{ours.brief}`.", partner)
        name = self.pairing.translate(ours.name)
        rest = next((parameter.name for parameter in function.parameters if parameter.stars == "**"), None)
        if rest and not ours.stars:
            handed_on = (s for own in self.theirs.own if rest in own.statement.words for s in _all_inside(own))
            takers: set[Scope] = {inner.scope for inner in handed_on}
            if Text.of(name) in function.words or any(p.name == name for taker in takers for p in taker.parameters):
                return Fact(State.EQUIVALENT, "The sibling takes it through its `**` parameter.")
        return Fact(State.ABSENT)


def _index(entries: Iterable[tuple[Hashable, Step]]) -> dict[Hashable, list[Step]]:
    index = defaultdict(list)
    for label, step in entries:
        index[label].append(step)
    return index


def _all_inside(step: Step) -> Iterator[Step]:
    for inner in step.inner:
        yield inner
        yield from _all_inside(inner)


def _decides(statement: Statement) -> bool:
    return statement.kind not in INERT and not is_log(statement) and not statement.is_message


def _is_value(token: Token) -> bool:
    return token.is_value or token.is_operator or (token.is_name and token.isupper())


def _essence(step: Step) -> tuple[Token, ...]:
    """A helper returns what its caller would have assigned."""
    meaning, statement = step.meaning, step.statement
    is_local = statement.kind == "assign" and len(meaning) > 2 and meaning[1].is_variable and "<Call" in meaning
    return meaning[2:] if is_local else meaning[1:] if statement.kind == "return" and "<Call" in meaning else meaning


def _gist(step: Step) -> tuple[Token, ...]:
    """What is left without any variable: a cheap way to the candidates."""
    return tuple(token for token in _essence(step) if not token.is_variable)


def _agree(ours: Step, theirs: Step) -> bool:
    """A helper's own variables may be called anything."""
    if not (ours.caller or theirs.caller):
        return ours.meaning == theirs.meaning
    a, b = _essence(ours), _essence(theirs)
    free = [
        step.scope.bound - {p.name for p in step.scope.parameters} if step.caller else () for step in (ours, theirs)
    ]
    is_distinct = any(token.is_name and token not in free[0] for token in a)
    pairs = differing_tokens(list(a), list(b))
    return is_distinct and len(a) == len(b) and all(x in free[0] or y in free[1] for x, y in pairs)


def _tested_too_early(wanted: list[Stop], copies: list[Step]) -> Step | None:
    """`len(rows)` fails unless `rows is None` was ruled out before."""
    for stop, copy in zip(wanted, copies, strict=True):
        if len(stop.case) == 1 and "#None" in stop.words and all(t.holds for test in stop.case for t in terms(test)):
            for other, early in zip(wanted, copies, strict=True):
                if stop.subjects <= other.words and early.entry.line < copy.entry.line:
                    return early
    return None
