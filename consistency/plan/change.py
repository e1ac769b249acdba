"""Plans one change in one file, whole or not at all."""

import ast
from collections import defaultdict

from consistency.checks.flag_states import guard_passes
from consistency.compare.case import Case
from consistency.compare.diff import Action
from consistency.compare.pairing import Pairing
from consistency.errors import UnreadableError
from consistency.outline.guards import is_guard
from consistency.outline.module import Module, Scope
from consistency.outline.statements import CLAUSES, inner_variables
from consistency.outline.tokens import bare, is_variable
from consistency.plan.blocks import Blocks
from consistency.plan.draft import Draft
from consistency.plan.imports import drop_if_unused
from consistency.plan.needs import Needs
from consistency.plan.rewrite import Rewriter
from consistency.plan.safety import harm
from consistency.plan.text import DeclineError


def plan_change(cases: list[Case], draft: Draft) -> list[str]:
    """Edits the draft and returns remarks for the user. Raises `DeclineError`, and then the caller must roll back."""
    remarks: list[str] = []
    functions: dict[tuple[Pairing, Scope], list[Case]] = defaultdict(list)
    for case in cases:
        if _is_first(case, draft):
            functions[case.pairing, case.edit.holder].append(case)
            if case.edit.statement.kind == "name":
                _rename(case, draft)
    all_needs = []
    for (pairing, holder), alike in functions.items():
        all_needs.append(needs := Needs(draft, pairing, holder, remarks))
        _plan_function(alike, needs)
    for needs in all_needs:
        for name in sorted(needs.attributes):
            if ("attribute", needs.pairing.target_class, name) not in draft.notes:
                raise DeclineError(f"it reads `self.{name}`, and no place in the sibling would set that")
    _require_working_guards(cases, draft)
    for case in cases:
        ours = case.edit.diff
        for name in filter(is_variable, sorted(case.edit.lost_words)):
            if name in ours.old.module.top.imports and name not in ours.new.module.top.imports:
                drop_if_unused(draft, name)
    return remarks


def require_harmless(cases: list[Case], draft: Draft) -> None:
    """Parses the draft again. Plain additions are sound by construction, and skip this."""
    risky = [case for case in cases if not _is_plain_addition(case)]
    if not risky:
        return
    try:
        after = Module(draft.module.path, draft.source.encode(draft.render()))
    except (UnreadableError, UnicodeError):
        raise DeclineError("the result would not parse, as the sibling's code has a different form there") from None
    across = any(c.edit.in_signature or any(word.startswith("self.") for word in c.edit.lost) for c in risky)
    if fault := harm(draft.module, after, dict.fromkeys(case.target for case in risky), across or _calls_own(risky)):
        raise DeclineError(f"after the port, {fault}")


def _calls_own(cases: list[Case]) -> bool:
    """Whether an edited statement calls a function of its own class or file."""
    return any(
        bare(word) in (case.target.owner or case.target.module.top).members or word in case.target.module.top.members
        for case in cases
        for statement in case.edit.news
        for word in statement.words
    )


def _is_plain_addition(case: Case) -> bool:
    news = case.edit.news
    if case.action is not Action.ADD or case.edit.in_signature or news[0].kind in (*CLAUSES, "return", "raise"):
        return False
    kept = (child for statement in news for child in statement.children if child in case.edit.diff.alignment.backward)
    return next(kept, None) is None and not _calls_own([case])


def _is_first(case: Case, draft: Draft) -> bool:
    """Two siblings, or two checks, may ask for one edit. It is made once."""
    pairing, edit = case.pairing, case.edit
    content = tuple(map(pairing.from_new.key, edit.news))
    if case.action is Action.ADD:
        slot: tuple[object, ...] = ("added", case.target, content)
        asker: object = pairing
    else:
        slot, asker = ("edited", case.theirs, case.action is Action.NEST), content
    earlier = draft.notes.get(slot)
    if earlier is None:
        draft.remember(slot, asker)
    elif case.action is not Action.ADD and earlier != asker:
        raise DeclineError("another sibling's change edits the same statement differently")
    return earlier is None or earlier is pairing


def _rename(case: Case, draft: Draft) -> None:
    function, name = case.target, case.edit.diff.new.name
    if not function.name.startswith("_") or function.name.endswith("__"):
        raise DeclineError(f"other files may use the name `{function.name}`")
    draft.splice(*function.naming.span, name)
    draft.remember(("attribute", case.pairing.target_class, name) if function.owner else ("global", name))


def _plan_function(cases: list[Case], needs: Needs) -> None:
    draft, pairing = needs.draft, needs.pairing
    blocks = Blocks(cases, needs)
    rewritten = []
    for case in cases:
        rewriter = Rewriter(case, needs)
        names = frozenset(pairing.translate(name) for statement in case.edit.news[:1] for name in statement.writes)
        if case.edit.statement.kind == "parameter":
            rewriter.change_parameters()
            draft.remember(("parameters", case.target), names | draft.notes.get(("parameters", case.target), set()))
        elif case.edit.statement.kind == "name":
            continue
        elif case.edit.in_signature:
            rewriter.change_decorators()
        elif case.action is Action.CHANGE and case.theirs:
            rewriter.change_statement()
            rewritten.append(
                (
                    case.theirs,
                    rewriter.variables - names - inner_variables(case.edit.statement.nodes),
                    needs.local_imports,
                )
            )
            needs.local_imports = []
            draft.remember(("binds", case.theirs), names)
            draft.remember(("kind", case.theirs), case.edit.statement.kind)
            for name in names:
                if name.startswith("self."):
                    draft.remember(("attribute", pairing.target_class, bare(name)))
    blocks.remove()
    blocks.arrange()
    for statement, variables, needs.local_imports in rewritten:
        blocks.introduce(statement, variables)


def _require_working_guards(cases: list[Case], draft: Draft) -> None:
    """A new flag must start with a value, and get one that each new guard accepts."""
    added = [(case, statement) for case in cases for statement in case.edit.news]
    for case, guard in added:
        cls, project = case.pairing.target_class, case.pairing.siblings.project
        for flag in guard.words & case.change.guarded_flags if is_guard(guard) and cls else ():
            if case.pairing.siblings.class_mentions(cls, bare(case.pairing.translate(flag))):
                continue
            wanted = [(edit, s) for edit in case.change.edits for s in edit.news if flag in s.writes]
            ported = [(other.edit, s) for other, s in added if flag in s.writes]
            for writes in (wanted, ported):
                starts = any(edit.diff.new.name == "__init__" for edit, _ in writes)
                values = [value for _, s in writes if isinstance(value := getattr(s.node, "value", None), ast.expr)]
                passes = any(guard_passes(guard, flag, v, case.edit.holder, project) is not False for v in values)
                if writes is wanted:
                    should_start, should_pass = starts, passes
                elif should_start and not starts:
                    raise DeclineError(f"the sibling has no constructor in which `{flag}` could be initialised")
                elif should_pass and not passes:
                    raise DeclineError(f"nothing in the sibling would give `{flag}` a value that the guard accepts")
