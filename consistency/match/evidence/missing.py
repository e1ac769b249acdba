"""Evidence that an edit applies to the sibling, which lacks it."""

import builtins

from consistency.match.case import Case
from consistency.match.diff import Action
from consistency.match.equivalents import (
    SHARED_CODE,
)
from consistency.match.evidence.names import listed, share
from consistency.match.parts import Outcome
from consistency.outline.guards import is_guard
from consistency.outline.tokens import bare, dotted, is_name

NEARLY_ALL = 0.8
SEVERAL = 3


def old_statement_stands(case: Case) -> str | None:
    if not case.still_stands:
        return None
    if (
        case.action is Action.NEST
        and case.edit.news[0].parent
        and not case.pairing.counterpart(case.edit.news[0].parent)
    ):
        return None
    verb = {Action.REMOVE: "removed", Action.NEST: "moved"}.get(case.action, "replaced")
    noun = case.edit.statement.kind if case.edit.in_signature else "statement"
    return f"The {noun} that was {verb} still stands in the sibling."


def old_part_stands(case: Case) -> str | None:
    if not any(case.edit.delta):
        return None  # parts in a new order say nothing about a statement with other parts
    if Outcome.DIFFERS not in case.parts and any(not isinstance(part, Outcome) for part in case.parts):
        return "The sibling's version of the statement still has the part that was changed."
    return None


def older_guard_stands(case: Case) -> str | None:
    if case.action is Action.CHANGE and case.check == "guard" and case.theirs and is_guard(case.theirs):
        if case.theirs not in case.pairing.their_new_statements:
            return f"The sibling has its own older version of the guard, `{case.theirs.brief}`."
    return None


def guards_parameters(case: Case) -> str | None:
    """Whatever else the change does to the body, callers pass the same values to both."""
    if case.check != "guard" or not case.is_at_entry:
        return None
    tested = set(filter(is_name, case.edit.statement.words)) - set(dir(builtins))
    shared = {p.name for p in case.edit.diff.old.parameters if p in case.pairing.from_old.forward}
    if tested and tested <= shared:
        return f"It guards the function's entry on {listed(tested)}, which both take."
    return None


def same_values(case: Case) -> str | None:
    """Code that works on several values which the sibling's function works on too, under no foreign condition."""
    old = case.edit.diff.old
    values = {word for word in case.edit.gained_words & old.words if word.startswith((".", "self."))}
    conditions = (s for s in case.edit.site.ancestors() if s.kind in ("if", "elif", "for", "while"))
    needed = values.union(*(filter(is_name, s.words) for s in conditions if not case.pairing.counterpart(s)))
    if len(values) >= SEVERAL and share(case.pairing.names(needed), case.pairing.their_names) >= NEARLY_ALL:
        return f"It works on {listed(map(bare, values))}, as the sibling's function does."
    return None


def entry_guard(case: Case) -> str | None:
    if case.check != "guard" or not (case.is_at_entry or case.edit.gained_words & case.change.guarded_flags):
        return None
    if flags := case.edit.gained_words & case.change.guarded_flags:
        return f"It guards the function on {listed(flags)}, which this change sets, so it applies to any body."
    return "It guards the function's entry, and reads only what the sibling has too."


def flag_transition(case: Case) -> str | None:
    if case.moves_guarded_flag:
        return f"It sets {listed(case.change.guarded_flags & case.edit.gained_words)}, which the new guard reads."
    return None


def shared_signature(case: Case) -> str | None:
    if not case.edit.in_signature:
        return None
    if case.edit.statement.kind == "decorator":
        is_known = case.pairing.siblings.target.new.mentions(
            dotted(case.edit.statement.node).rstrip("()").rpartition(".")[2]
        )
        return "It decorates a function that both have." if is_known or case.pairing.likeness >= SHARED_CODE else None
    ours = [parameter for parameter in case.edit.diff.old.parameters if parameter.name not in ("self", "cls")]
    shared = sum(parameter in case.pairing.from_old.forward for parameter in ours)
    return "It joins parameters that both have." if 2 * shared >= len(ours) else None


def wraps_shared_code(case: Case) -> str | None:
    return "It encloses statements that both have." if any(map(case.pairing.counterpart, case.wrapped)) else None


def shared_neighbours(case: Case) -> str | None:
    if case.edit.in_signature:
        return None
    neighbours = [statement for statement in case.neighbours() if statement]
    shared = [statement for statement in neighbours if case.shared(statement)]
    if shared and (len(shared) == len(neighbours) or case.pairing.likeness >= SHARED_CODE):
        return f"It stands next to `{shared[0].brief}`, which both have, and reads only what the sibling has too."
    if not neighbours or case.pairing.likeness >= 2 * SHARED_CODE:
        return "It is in a block that both have, and reads only what the sibling has too."
    return None
