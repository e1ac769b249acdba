"""Where a change belongs in a sibling, for people to look."""

from collections.abc import Collection

from consistency.match.case import Judgement
from consistency.match.names import name_parts
from consistency.outline.module import Scope
from consistency.outline.statements import INERT

LIKELY_PLACES = 2
_FILLERS = frozenset(("to", "for", "from", "of", "on", "and", "get", "set"))


def expected_line(judgement: Judgement) -> int:
    """The sibling's statement that should change, or before which the new one should stand."""
    case, target = judgement.case, judgement.target
    if case is None:
        return target.line
    if theirs := judgement.version or case.theirs:
        return theirs.line
    if case.edit.in_signature or not case.edit.news:
        return target.line
    if not case.is_at_entry:
        before, after = (statement and case.pairing.counterpart(statement) for statement in case.neighbours())
        if not (after or before or case.neighbours()[1]) and case.block is case.edit.diff.new.statement:
            return target.statement.children[-1].line
        if found := after or before or (case.block and case.pairing.counterpart(case.block)):
            return target.line if found is target.statement else found.line
    earlier = (before := case.neighbours()[0]) and case.pairing.counterpart(before)
    rest = (s for s in target.statement.children if s.kind not in INERT and not (earlier and s.line <= earlier.line))
    return next((statement.line for statement in rest), target.line)


def likely_transitions(ours: Scope, their_class: Scope, settled: Collection[str]) -> list[Scope]:
    """The sibling's methods that seem to do the work of `ours`: those named alike, and twins of its callers.

    `settled` names the methods that the change itself edits.
    """
    own = ours.owner.members if ours.owner else {}
    callers = {ours.name}
    for _ in range(2):
        callers |= {name for name, method in own.items() if any(map(method.has_attribute, callers))}
    parts = set(name_parts(ours.name)) - _FILLERS
    candidates = [m for m in their_class.members.values() if m.is_function and not m.name.startswith("__")]
    renamed = [m for m in candidates if m.name not in own and parts & set(name_parts(m.name))]
    renamed.sort(key=lambda method: -len({p.name for p in method.parameters} & {p.name for p in ours.parameters}))
    entry_points = [m for m in candidates if m.name in callers and m.name not in settled]
    entry_points.sort(key=lambda method: len(own[method.name].statements))  # the less else it does, the likelier
    return [*renamed[:1], *entry_points, *renamed[1:]][:LIKELY_PLACES]
