"""A ported guard must work: its flag starts with a value, and gets one that the guard accepts."""

import ast
from collections.abc import Iterator, Sequence

from consistency.match.case import Case
from consistency.match.diff import Edit
from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import CLAUSES, Statement
from consistency.outline.token_types import OwnAttribute
from consistency.port.draft import Draft
from consistency.port.nodes import Node
from consistency.port.placement import Placement
from consistency.port.text import DeclineError
from consistency.presence.flag_states import guard_passes


def require_working_guards(cases: list[Case], draft: Draft) -> None:
    """Only what the source's change does for the flag is asked of the port."""
    for case, guard, flag in _guards_on_new_flags(cases):
        ported = [other.edit for other in cases]
        if _initialises(case.change.edits, flag) and not _initialises(ported, flag):
            raise DeclineError(f"the sibling has no constructor in which `{flag}` could be initialised")
        opening = [other for other in cases if _opens(other.edit, guard, flag, case)]
        if not opening and any(_opens(edit, guard, flag, case) for edit in case.change.edits):
            raise DeclineError(f"nothing in the sibling would give `{flag}` a value that the guard accepts")
        if opening and all(_may_be_skipped(other, draft) for other in opening):
            raise DeclineError(f"a `return` of the sibling's own in `{opening[0].target.name}` would skip `{flag}`")


def require_sound_attributes(cases: list[Case]) -> None:
    """A new attribute is initialised before it is read, as in the source."""
    news = [(case, statement) for case in cases for statement in case.edit.news]
    first_writes: dict[tuple[Scope, str], int] = {}
    for case, statement in reversed(news):
        if statement.kind != "update":
            first_writes |= {(case.target, name): statement.line for name in statement.writes}
    initialised = {name for function, name in first_writes if function.name == "__init__"}
    in_source = (edit for edit in cases[0].change.edits if edit.diff.new.name == "__init__")
    for name in sorted({name for edit in in_source for s in edit.news for name in s.writes if name.is_own_attribute}):
        for case, statement in news:
            pairing, cls = case.pairing, case.pairing.target_class
            if name not in statement.words or cls is None:
                continue
            is_set = name in initialised or first_writes.get((case.target, name), statement.line + 1) <= statement.line
            if not is_set and not pairing.siblings.class_mentions(cls, pairing.translate(name).name):
                raise DeclineError(f"it reads `{name}`, and no constructor of the sibling's would initialise that")


def first_use_in_constructor(case: Case, before: Sequence[Node], placement: Placement) -> int:
    """Of the first statement that is the sibling's own and calls what uses the flag; else the end."""
    flags = case.change.guarded_flags & case.edit.gained_words
    users = {
        case.pairing.translate(OwnAttribute.of(e.diff.new.name)).name
        for e in case.change.edits
        if flags & e.gained_words
    }
    methods = case.target.owner.members if case.target.owner else {}
    users.discard("__init__")
    while callers := {name for name, m in methods.items() if any(map(m.has_attribute, users))} - users - {"__init__"}:
        users |= callers
    called = set(map(OwnAttribute.of, users))
    for index, node in enumerate(before):
        if any(
            isinstance(s, Statement) and called & s.words and placement.is_their_own(s)
            for s in placement.draft.walk(node)
        ):
            while before[index].kind in CLAUSES:
                index -= 1
            return index
    return len(before)


def _guards_on_new_flags(cases: list[Case]) -> Iterator[tuple[Case, Statement, str]]:
    for case in cases:
        pairing = case.pairing
        for guard in filter(is_guard, case.edit.news) if pairing.target_class else ():
            for flag in sorted(guard.words & case.change.guarded_flags):
                if not pairing.siblings.class_mentions(pairing.target_class, pairing.translate(flag).name):
                    yield case, guard, flag


def _initialises(edits: list[Edit], flag: str) -> bool:
    return any(edit.diff.new.name == "__init__" and flag in s.writes for edit in edits for s in edit.news)


def _opens(edit: Edit, guard: Statement, flag: str, case: Case) -> bool:
    """Whether the edit gives the flag a value with which the guard may pass."""
    values = (getattr(statement.node, "value", None) for statement in edit.news if flag in statement.writes)
    scope, project = case.edit.holder, case.pairing.siblings.project
    return any(guard_passes(guard, flag, v, scope, project) is not False for v in values if isinstance(v, ast.expr))


def _may_be_skipped(case: Case, draft: Draft) -> bool:
    placement = Placement([case], draft)
    write = placement.node(case.edit.statement)
    for node in draft.walk(case.target.statement):
        if node is write:
            break
        is_own_return = node.kind == "return" and placement.is_their_own(node)
        if is_own_return and sum(holder.kind == "def" for holder in draft.ancestry(node)) == 1:
            return True
    return False
