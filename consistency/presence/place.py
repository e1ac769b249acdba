"""Where a statement runs: under which conditions, in which blocks, and in which order among the shared statements."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from consistency.match.align import Alignment, is_generic
from consistency.outline.effects import effects_of, order_matters
from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import EXITS, Statement
from consistency.presence.conditions import Test, conjuncts, negated
from consistency.presence.reach import Step

NEIGHBOURS = 30  # on each side, among which the order is compared


class Flaw(NamedTuple):
    """Why a copy is not the statement that was asked for."""

    clause: str
    is_apart: bool = False  # it stands on a path of its own, so both may be needed
    under: Step | None = None  # the block that ours is not in


class Place:
    def __init__(self, step: Step) -> None:
        self.step = step

    @cached_property
    def blocks(self) -> list[Step]:
        """The headers around it, innermost first, through the calls that lead to it."""
        return [link.beside(holder) for link in self.step.chain() for holder in _holders(link)]

    @cached_property
    def known(self) -> frozenset[Test]:
        """What is true there: by the branches around it, and by the exits and guards before it."""
        return frozenset().union(*map(_passed, self.levels), *map(branch_tests, self.blocks))

    @cached_property
    def levels(self) -> list[Step]:
        """Itself, the calls that lead to it, and the headers around them."""
        return [*self.step.chain(), *self.blocks]

    @cached_property
    def is_dead(self) -> bool:
        levels = (level.statement for level in self.levels)
        return any(level.parent and level.position > _first_exit(level.parent) for level in levels)

    @property
    def always_runs(self) -> bool:
        """Unless a guard stops the function first."""
        return not self.is_dead and all(block.statement.kind in ("with", "try", "finally") for block in self.blocks)

    def swallows(self, errors: set[str]) -> bool:
        """Whether a handler around it ends one of these errors."""
        caught = errors | {"Exception", "BaseException"}
        handlers = (c for block in self.blocks if block.statement.kind == "try" for c in block.statement.clauses())
        return any(
            handler.kind == "except"
            and (not handler.words or caught & {word.name for word in handler.words})
            and all(inner.kind != "raise" for inner in handler.walk())
            for handler in handlers
        )

    def is_under(self, block: Step) -> bool:
        """Whether it runs under the other sibling's block, however that is written here."""
        if tests := branch_tests(block):
            return tests <= self.known
        if block.statement.kind == "with":
            return _contexts(block) <= {context for own in self.blocks for context in _contexts(own)}
        return any(block.meaning == own.meaning for own in self.blocks)


def _contexts(block: Step) -> set[tuple[str, ...]]:
    items = block.statement.parts if block.statement.kind == "with" else []
    return {tuple(block.says(item)) for item in items}


def branch_tests(step: Step) -> frozenset[Test]:
    """What a clause adds to all that is known: its own condition, or for an `else` that no other held."""
    statement = step.statement
    if statement.kind in ("if", "elif"):
        return conjuncts(step.test)
    if statement.kind == "else" and (clauses := statement.clauses())[0].kind == "if":
        return conjuncts(negated(step.beside(clauses[-2]).test))
    return frozenset()


def arm_tests(step: Step) -> frozenset[Test]:
    """What the branches around it say, with all that their earlier clauses rule out."""
    arms = list(filter(branch_tests, Place(step).blocks))
    passed = (arm.beside(c) for arm in arms for c in arm.statement.clauses() if c.line < arm.statement.line)
    return frozenset().union(*map(branch_tests, arms), *(conjuncts(negated(clause.test)) for clause in passed))


def exit_at_end(branch: Statement) -> str:
    """The `return` or `continue` that its end amounts to, if nothing follows it."""
    for level in (branch, *branch.ancestors()):
        if level.kind in ("for", "while", "def"):
            return "return" if level.kind == "def" else "continue"
        clauses = level.clauses()
        has_sequel = level.kind == "try" and any(clause.kind == "else" for clause in clauses)
        if has_sequel or clauses[-1].after(1):
            break
    return ""


def misplacement(ours: Place, theirs: Place, alignment: Alignment) -> Flaw | None:
    """How the sibling's copy stands elsewhere than our statement."""
    if theirs.is_dead and not ours.is_dead:
        return Flaw("it never runs")
    explicit = frozenset().union(*map(branch_tests, (*ours.blocks, *theirs.blocks)))
    ours_only, theirs_only = ours.known - theirs.known, theirs.known - ours.known
    if any(negated(test) in theirs_only and {test, negated(test)} & explicit for test in ours_only):
        return Flaw("it is in another branch", is_apart=True)
    our_headers, their_headers = ({block.statement for block in place.blocks} for place in (ours, theirs))
    for block in theirs.blocks:
        header, partner = block.statement, alignment.backward.get(block.statement)
        if partner in our_headers or ours.is_under(block) or header.kind in ("try", "finally"):
            continue
        if (header.kind == "with" and partner is None) or _holds_neighbour(header, ours.step.entry, alignment):
            continue
        is_apart = header.kind in ("except", "def") or any(alignment.forward.get(h) for h in our_headers)
        return Flaw(f"it is under `{header.brief}`", is_apart, block)
    for block in ours.blocks:
        if block.is_unfolded and not theirs.is_under(block):
            return Flaw(f"it is outside `{block.statement.brief}`", is_apart=True)
        partner = alignment.forward.get(block.statement)
        if partner and partner not in their_headers and not theirs.is_under(block) and partner.kind != "try":
            is_under_a_repeat = theirs.is_under(theirs.step.reach.step(partner))
            if not (is_under_a_repeat or _covers(theirs, partner, ours.step.statement)):
                return Flaw(f"it is outside `{partner.brief}`", bool(theirs.blocks) or partner.kind == "except")
    return misorder(ours.step.entry, theirs.step.entry, alignment)


def _covers(theirs: Place, branch: Statement, ours: Statement) -> bool:
    """A guard or plain assignment that runs earlier for every branch, and that nothing disturbs on the way."""
    copy = theirs.step.entry
    is_harmless = is_guard(ours) or (ours.kind == "assign" and not ours.calls)
    if not (is_harmless and theirs.always_runs) or branch.kind in ("for", "while") or copy.line > branch.line:
        return False
    skipped = {inner for clause in branch.clauses() if clause is not branch for inner in clause.walk()}
    between = (s for s in theirs.step.reach.function.statements if copy.last_line < s.line <= branch.last_line)
    effects = (effects_of(s) for s in between if not s.block and s not in skipped)
    return not any((effect.writes | effect.changes) & effects_of(copy).reads for effect in effects)


def misorder(ours: Statement, theirs: Statement, alignment: Alignment) -> Flaw | None:
    """Only where the siblings agree on the order of the rest, so that there is a right place."""
    ours, theirs = (s.clauses()[0] if s.kind == "else" else s for s in (ours, theirs))  # where it is decided
    fellows = [*ours.before(NEIGHBOURS), *ours.after(NEIGHBOURS)] if ours.fellows else alignment.left.decorators
    if (ours.kind == "decorator") != (theirs.kind == "decorator"):
        return None
    shared = [(s, alignment.forward[s]) for s in fellows if s is not ours and alignment.is_exact(s)]
    shared = [(s, twin) for s, twin in shared if _counts(alignment.left)[s.key] < 2]  # a repeat marks no place
    shared = [(s, twin) for s, twin in shared if twin not in theirs.ancestors() and theirs not in twin.ancestors()]
    crossed = {s for s, twin in shared if _is_before(s, ours) != _is_before(twin, theirs) and twin is not theirs}
    if not any(order_matters(s, ours) for s in crossed):
        return None
    bounds = [(s, twin) for s, twin in shared if order_matters(s, ours) and (s.kind == "except" or not is_generic(s))]
    last_before = max((twin.line for s, twin in bounds if _is_before(s, ours)), default=0)
    if any(twin.line < last_before for s, twin in bounds if _is_before(ours, s)):
        return None
    for s, twin in bounds:
        if s in crossed:
            purpose = ", which it should protect" if is_guard(ours) and _is_before(ours, s) else ""
            return Flaw(f"it comes {'after' if _is_before(ours, s) else 'before'} `{twin.brief}`{purpose}")
    return None


def _is_before(one: Statement, other: Statement) -> bool:
    return (one.line, one.position) < (other.line, other.position)


def _holds_neighbour(header: Statement, ours: Statement, alignment: Alignment) -> bool:
    """The sibling keeps this whole passage under a block of its own."""
    sides = ours.after(NEIGHBOURS), reversed(ours.before(NEIGHBOURS))
    nearest = (next((alignment.forward[s] for s in side if s in alignment.forward), None) for side in sides)
    twins = [twin for twin in nearest if twin]
    return any(header in twin.ancestors() for twin in twins[: 1 if is_guard(ours) else 2])


def _holders(step: Step) -> Iterator[Statement]:
    """A decorator's wrapper counts as the function."""
    is_wrapper = step.caller is not None and step.caller.statement.kind == "decorator"
    for holder in step.statement.ancestors():
        if holder is step.scope.statement or holder.kind == "module" or (is_wrapper and holder.kind == "def"):
            return
        yield holder


def _passed(step: Step) -> set[Test]:
    """What the earlier clauses of its statement, and the early exits before it, rule out."""
    statement, found = step.statement, set[Test]()
    chain = statement.clauses() if statement.block else []
    for earlier in statement.before(NEIGHBOURS):
        leaves = earlier.kind in ("if", "elif") and (earlier in chain or earlier.children[-1].kind in EXITS)
        if leaves or earlier.kind == "assert":
            test = step.beside(earlier).test
            found |= conjuncts(negated(test) if leaves else test)
    return found


@lru_cache(maxsize=8)
def _counts(function: Scope) -> Counter[str]:
    return Counter(statement.key for statement in function.statements)


@lru_cache(maxsize=256)
def _first_exit(holder: Statement) -> int:
    return next((child.position for child in holder.children if child.kind in EXITS), len(holder.children))
