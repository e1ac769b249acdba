"""The sibling's statements that say the same as one of ours, and how each falls short where it stands."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from itertools import chain

from consistency.match.align import is_generic
from consistency.match.pairing import Pairing
from consistency.match.sequences import grouped
from consistency.outline.guards import is_log
from consistency.outline.token_types import Token
from consistency.outline.tokens import CALL
from consistency.presence.awaits import wrong_flavour
from consistency.presence.bindings import overwritten_local, wrong_binding
from consistency.presence.facts import Fact, State
from consistency.presence.place import Flaw, Place, branch_tests, misplacement
from consistency.presence.reach import Reach, Step
from consistency.presence.spelling import NEARBY

RARE_WORDS = 3
MOST_COPIES = 12  # of one statement that are tried, the nearest first

Index = dict[Hashable, list[Step]]


class Copies:
    def __init__(self, pairing: Pairing, at_base: bool) -> None:
        source, target, dialect = pairing.siblings.source, pairing.siblings.target.new, pairing.dialect
        member = source.old if at_base else source.new
        self.pairing = pairing
        self.alignment = pairing.from_old if at_base else pairing.from_new
        ours = self.alignment.left
        self.ours = Reach(ours, member.project, ours.owner, member.companions, dialect.ours_unlabelled)
        self.theirs = Reach(
            pairing.target, target.project, pairing.target_class, target.companions, dialect.theirs_unlabelled
        )
        self._places: dict[Step, Place] = {}

    def of(self, step: Step, with_helpers: bool = True) -> Iterator[Step]:
        """Those that answer no other statement of ours. The helpers are read last, and only if needed."""
        partner, key = self.partner(step), self.alignment.key(step.statement)
        if partner and partner.statement.key == key:
            yield partner
        alike = self._alike(step, self._unclaimed)
        has_twin = not step.statement.words.isdisjoint(self.pairing.dialect.twin_definitions)
        untranslated = self._by_key.get(step.statement.key, ()) if has_twin else ()  # in the wrong flavour
        found = [*self._by_key.get(key, ()), *alike, *untranslated]
        own = [copy for copy in dict.fromkeys(found) if self.is_free(copy, step)]
        yield from self._nearest(own, step)
        if with_helpers and not (is_generic(step.statement) or is_log(step.statement)):
            found = self._alike(step, self._in_helpers)
            yield from (copy for copy in found[:MOST_COPIES] if self.is_free(copy, step))

    def partner(self, step: Step) -> Step | None:
        theirs = self.alignment.forward.get(step.statement)
        return self.theirs.step(theirs) if theirs else None

    def place(self, step: Step) -> Place:
        if step not in self._places:
            self._places[step] = Place(step)
        return self._places[step]

    def flaw(self, step: Step, copy: Step) -> Flaw | None:
        flaw = misplacement(self.place(step), self.place(copy), self.alignment)
        return flaw or self.flaw_in_itself(step, copy)

    def flaw_in_itself(self, step: Step, copy: Step) -> Flaw | None:
        flaw = wrong_flavour(step, copy, self.pairing.dialect) or wrong_binding(step, copy)
        return flaw or overwritten_local(step, copy, self.pairing)

    def found(self, step: Step, copy: Step) -> Fact:
        if copy.in_helper:
            return Fact(State.EQUIVALENT, f"The sibling gets it from `{copy.scope.symbol}`.", copy)
        if self.alignment.key(step.statement) == copy.entry.key:
            return Fact(State.SAME, "The sibling has the same statement.", copy)
        return Fact(State.EQUIVALENT, f"The sibling has the same, written `{copy.entry.brief}`.", copy)

    def is_free(self, copy: Step, step: Step) -> bool:
        """A helper's statement is taken if both call that helper, and ours has the statement too."""
        partner = self.alignment.backward.get(copy.entry)
        if partner is None or partner is step.entry or not self.alignment.is_exact(partner):
            return True
        if copy.caller:
            return all(inner.meaning != copy.meaning for inner in self.ours.step(partner).walk())
        key = copy.statement.key  # with enough for all, the alignment may merely have dealt them out another way
        return key == self.alignment.key(step.statement) and len(self._by_key[key]) >= self._our_counts[key] > 1

    def is_unique(self, step: Step) -> bool:
        key = self.alignment.key(step.statement)
        return len(self._by_key.get(key, ())) == self._our_counts[key] == 1

    @cached_property
    def branches(self) -> Index:
        """By what holds in them."""
        steps = (*self.theirs.own, *self.theirs.in_helpers)
        return grouped((branch_tests(step), step) for step in steps if step.statement.kind in ("if", "elif", "else"))

    def _alike(self, step: Step, by_word: Index) -> list[Step]:
        """Working out a meaning is costly, so only statements that share one of its rarest words are tried."""
        words = {*map(self.ours.neutral, step.statement.words), *step.meaning, step.statement.kind}
        rarest = sorted((by_word[word] for word in sorted(words) if word in by_word), key=len)[:RARE_WORDS]
        tried = dict.fromkeys(user for copy in chain(*rarest) for user in _with_users(copy))
        return [copy for copy in tried if _agree(step, copy)]

    def _nearest(self, copies: list[Step], step: Step) -> list[Step]:
        ours, theirs = self.ours.function.statement, self.theirs.function.statement
        share = (step.entry.line - ours.line) / (ours.last_line - ours.line + 1)
        line = theirs.line + share * (theirs.last_line - theirs.line)
        return sorted(copies, key=lambda copy: abs(copy.entry.line - line))[:MOST_COPIES]

    @cached_property
    def _our_counts(self) -> Counter[str]:
        return Counter(self.alignment.key(step.statement) for step in self.ours.own)

    @cached_property
    def _by_key(self) -> Index:
        return grouped((step.statement.key, step) for step in self.theirs.own)

    @cached_property
    def _unclaimed(self) -> Index:
        partners = ((step, self.alignment.backward.get(step.statement)) for step in self.theirs.own)
        return self._by_word(step for step, ours in partners if not (ours and self.alignment.is_exact(ours)))

    @cached_property
    def _in_helpers(self) -> Index:
        return self._by_word(self.theirs.in_helpers)

    def _by_word(self, steps: Iterable[Step]) -> Index:
        neutral = self.theirs.neutral
        return grouped((word, s) for s in steps for word in {*map(neutral, s.statement.words)} or [s.statement.kind])


def _essence(step: Step) -> tuple[Token, ...]:
    """A helper returns what its caller would have assigned."""
    meaning, kind = step.meaning, step.statement.kind
    if CALL not in meaning:
        return meaning
    return meaning[2:] if kind == "assign" and meaning[1].is_variable else meaning[1:] if kind == "return" else meaning


def _with_users(step: Step) -> Iterator[Step]:
    """Where it gives a value a name, the next statements may mean its words without having them."""
    statement = step.statement
    yield step
    if statement.kind == "assign" and statement.tokens[1].is_variable:
        yield from (step.beside(later) for later in statement.after(NEARBY) if statement.tokens[1] in later.words)


def _agree(ours: Step, theirs: Step) -> bool:
    """A helper's own variables may be called anything."""
    if not (ours.in_helper or theirs.in_helper):
        return ours.meaning == theirs.meaning
    a, b = _essence(ours), _essence(theirs)
    if len(a) != len(b):
        return False
    pairs = list(zip(a, b, strict=True))
    is_distinct = any(x == y and x.is_name and not _is_free(x, ours) for x, y in pairs)
    return is_distinct and all(x == y or _is_free(x, ours) or _is_free(y, theirs) for x, y in pairs)


def _is_free(token: Token, step: Step) -> bool:
    is_local = step.in_helper and token.is_variable and token in step.scope.bound
    return is_local and token not in step.given and token != "self"
