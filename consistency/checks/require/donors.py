"""Chooses the code with which `fix` fills a gap in a contract."""

import ast
from difflib import SequenceMatcher
from typing import NamedTuple

from consistency.checks.lifecycle.flag_faults import looks_like_reset
from consistency.checks.lifecycle.flag_usage import writes_in
from consistency.checks.require.contracts import Obligation
from consistency.outline.guards import guard_helper, is_guard
from consistency.presence.flag_states import guard_passes
from consistency.presence.requirements import Proof
from consistency.rules.groups import Group


class Donation(NamedTuple):
    proof: Proof | None  # what to copy
    remark: str  # what to check afterwards, or why nothing is copied


def donation(gap: Obligation, obligations: list[Obligation], group: Group, brings_flag: bool = False) -> Donation:
    """From the same function of a sibling; if none complies, from the entry's most similar function.

    `brings_flag` says that another port is to give the gap's file the flag.
    """
    flag = gap.entry.flag
    if gap.entry.kind == "guard":
        if gap.inspector.late_guard(gap.function):
            return Donation(None, "")
        if not (brings_flag or _gets_flag(gap, obligations)):
            return Donation(None, f"No guard is copied, since nothing in this class sets `{flag}`.")
    offers = [
        (obligation, proof)
        for obligation in obligations
        if obligation.entry == gap.entry and (proof := _portable(obligation, gap))
    ]
    offers.sort(key=lambda offer: (not group.binds(offer[0].member), offer[0].member != gap.member))
    if twins := [proof for obligation, proof in offers if obligation.is_twin(gap)]:
        return Donation(_unconditional(twins[0], gap, [proof for _, proof in offers]), "")
    if gap.entry.kind == "sets" and len({proof.statements[0].key for _, proof in offers}) > 1:
        offers = [(obligation, proof) for obligation, proof in offers if _same_transition(obligation, gap)]
    if not offers:
        return Donation(None, "No other function shows what to write.")
    obligation, proof = max(offers, key=lambda offer: _likeness(offer[0], offer[1], gap))
    return Donation(
        proof, f"No sibling shows how, so the port follows `{obligation.function.symbol}`: check the state."
    )


def _portable(donor: Obligation, gap: Obligation) -> Proof | None:
    """The donor's own statements if they would work in the target, else those of the helper behind them."""
    proof = donor.proof
    while proof and not _stands_alone(proof, donor, gap):
        proof = proof.through
    return proof


def _stands_alone(proof: Proof, donor: Obligation, gap: Obligation) -> bool:
    statement, project = proof.statements[-1], gap.inspector.project
    own = {parameter.name for parameter in gap.function.parameters}
    bound = {name for copied in proof.statements for name in copied.writes}
    if any(word in proof.scope.bound - bound - own for s in proof.statements for word in s.words if "." not in word):
        return False
    if gap.entry.kind == "sets":
        return _sets_alone(proof, donor, gap)
    if statement.kind == "decorator":
        return True
    if statement.kind != "call":
        exits = any(inner.kind == "return" for copied in proof.statements for inner in copied.walk())
        # What an early exit returns suits its own function only.
        return all(is_guard(s) or s.kind == "assign" for s in proof.statements) and (not exits or _is_twin(proof, gap))
    if proof.through is None:
        return True
    helper = guard_helper(statement, proof.scope, project, donor.cls)
    if helper is None or helper.owner is None:
        return helper is not None
    theirs = project.method(gap.cls, helper.name) if gap.cls else None
    return bool(theirs and gap.inspector.guard(theirs))


def _sets_alone(proof: Proof, donor: Obligation, gap: Obligation) -> bool:
    """A write that leaves no choice of state, or the call of a setter that the target has too."""
    statement = proof.statements[0]
    if proof.through:
        theirs = gap.cls and gap.inspector.project.method(gap.cls, proof.through.scope.name)
        only_sets = theirs and len(theirs.statements) == 1 and gap.inspector.write(theirs)
        return statement.kind == "call" and bool(only_sets)
    writes = {
        s.key for s in proof.scope.statements if any(f"self.{flag}" in s.writes for flag in donor.inspector.flags)
    }
    return statement.kind in ("assign", "call") and len(writes) < 2


def _unconditional(proof: Proof, gap: Obligation, others: list[Proof]) -> Proof:
    """A write in a helper's branch has no place in the target, but the same write may stand elsewhere on its own."""
    if gap.entry.kind == "guard" or _is_twin(proof, gap):
        return proof
    same = (other for other in (proof, *others) if other.statements[0].key == proof.statements[0].key)
    return next((other for other in same if other.statements[0].parent is other.scope.statement), proof)


def _is_twin(proof: Proof, gap: Obligation) -> bool:
    return proof.scope.name == gap.function.name


def _gets_flag(gap: Obligation, obligations: list[Obligation]) -> bool:
    """Whether the target has the flag, or is about to get it from a `sets` entry."""
    if gap.cls is None:
        return True
    lineage = gap.inspector.project.lineage(gap.cls)
    if any(flag in cls.identifiers for cls in lineage for flag in gap.inspector.flags):
        return True
    return any(d.cls is gap.cls and d.entry.kind == "sets" and d.entry.flag == gap.entry.flag for d in obligations)


def _same_transition(donor: Obligation, gap: Obligation) -> bool:
    """An entry's functions set different states, so the donor must be of the gap's own kind."""
    if set(donor.globs) & set(gap.globs):
        return True
    names = donor.function.name, gap.function.name
    return all(name == "__init__" or looks_like_reset(name) for name in names)


def _likeness(donor: Obligation, proof: Proof, gap: Obligation) -> tuple[bool, int, int, bool, float]:
    """Where the names give no hint, the guard that refuses the fewest states can break the fewest callers."""
    ours, theirs = gap.function.name, donor.function.name
    return (
        bool(set(donor.globs) & set(gap.globs)),
        len(set(ours.split("_")) & set(theirs.split("_")) - {"", "get", "for"}),
        -_states_refused(donor, proof),
        donor.member == gap.member,
        SequenceMatcher(None, ours, theirs).ratio(),
    )


def _states_refused(donor: Obligation, proof: Proof) -> int:
    project, flag = donor.inspector.project, donor.entry.flag
    scopes = [scope for cls in (project.lineage(donor.cls) if donor.cls else ()) for scope in cls.walk()]
    values = {ast.dump(w.value): w.value for scope in scopes for w in writes_in(scope, flag) if w.value}
    guards = [statement for statement in proof.statements if is_guard(statement)]
    return sum(any(guard_passes(g, flag, v, proof.scope, project) is False for g in guards) for v in values.values())
