"""Plans one change in one file, whole or not at all."""

from collections import defaultdict

from consistency.match.case import Case
from consistency.match.diff import Action
from consistency.match.pairing import Pairing
from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import Statement, inner_variables
from consistency.port.blocks import Blocks
from consistency.port.docstrings import document_parameter
from consistency.port.draft import Draft
from consistency.port.flags import require_sound_attributes, require_working_guards
from consistency.port.imports import drop_if_unused
from consistency.port.needs import Needs
from consistency.port.rewrite import Rewriter
from consistency.port.signature import change_decorator, change_parameter, rename_function
from consistency.port.text import DeclineError


def plan_change(cases: list[Case], draft: Draft) -> list[str]:
    """Edits the draft and returns remarks for the user. Raises `DeclineError`, and then the caller must roll back."""
    remarks: list[str] = []
    functions: dict[tuple[Pairing, Scope], list[Case]] = defaultdict(list)
    for case in cases:
        if _is_first(case, draft):
            functions[case.pairing, case.edit.holder].append(case)
            if case.edit.statement.kind == "name":
                rename_function(case, draft)
    all_needs = []
    for (pairing, holder), alike in functions.items():
        all_needs.append(needs := Needs(draft, pairing, holder, remarks))
        _plan_function(alike, needs)
    for needs in all_needs:
        for name in sorted(needs.attributes):
            if (needs.pairing.target_class, name) not in draft.ledger.attributes:
                raise DeclineError(f"it reads `self.{name}`, and no place in the sibling would set that")
    require_working_guards(cases, draft)
    require_sound_attributes(cases)
    for case in cases:
        before, after = case.edit.diff.old.module.top.imports, case.edit.diff.new.module.top.imports
        for name in sorted(word for word in case.edit.lost_words if word.is_variable):
            if name in before and name not in after:
                drop_if_unused(draft, name, case.pairing.siblings.project)
    return remarks


def _is_first(case: Case, draft: Draft) -> bool:
    """Two siblings, or two checks, may ask for one edit. It is made once."""
    pairing, edit = case.pairing, case.edit
    content = tuple(map(pairing.from_new.key, edit.news))
    if case.action is Action.ADD:
        slot: tuple[object, ...] = (case.target, content)
        asker: object = pairing
    else:
        slot, asker = (case.theirs or edit, case.action is Action.NEST), content
    if case.action is Action.ADD and is_guard(edit.statement):
        _require_one_version(case, draft)
    earlier = draft.ledger.askers.get(slot)
    if earlier is None:
        draft.ledger.askers[slot] = asker
    elif case.action is not Action.ADD and earlier != asker:
        raise DeclineError("another sibling's change edits the same statement differently")
    return earlier is None or earlier is pairing


def _require_one_version(case: Case, draft: Draft) -> None:
    """Two siblings may each have got their own version of a guard, and a third must not get both."""
    alignment, guard = case.pairing.from_new, case.edit.statement
    slot, version = (case.target, alignment.words(guard)), alignment.key(guard)
    asker, earlier = draft.ledger.guards.get(slot, (case.pairing, version))
    if asker is not case.pairing and earlier != version:
        raise DeclineError("another sibling's change adds another version of that guard")
    draft.ledger.guards[slot] = asker, earlier


def _plan_function(cases: list[Case], needs: Needs) -> None:
    blocks = Blocks(cases, needs)
    rewritten = []
    for case in cases:
        kind = case.edit.statement.kind
        if kind == "parameter":
            change_parameter(case, needs)
            document_parameter(case, needs)
        elif kind == "decorator":
            change_decorator(case, needs)
        elif kind != "name" and case.action is Action.CHANGE and case.theirs:
            rewritten.append((case.theirs, _rewrite(case, case.theirs, blocks), needs.local_imports))
            needs.local_imports = []
    blocks.remove()
    blocks.arrange()
    for statement, variables, local_imports in rewritten:
        needs.local_imports = local_imports
        blocks.introduce(statement, variables)


def _rewrite(case: Case, theirs: Statement, blocks: Blocks) -> set[str]:
    """Returns the variables that must be set before the statement."""
    new, ledger = case.edit.statement, blocks.draft.ledger
    variables = Rewriter(case, blocks.needs).rewrite()
    written = set(map(case.pairing.translate, new.writes))
    ledger.rewritten[theirs] = new
    blocks.variables.bind(theirs, written)
    for name in new.writes:
        if (spelled := case.pairing.translate(name)).is_own_attribute and not new.reads(name):
            ledger.attributes.add((case.pairing.target_class, spelled.name))
    return variables - written - inner_variables(new.nodes)
