"""Parses a draft, and ties each statement of the result to the sibling's and the source's, for the proof."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from consistency.errors import UnreadableError
from consistency.git.trees import EditedTree
from consistency.match.align import Alignment
from consistency.match.case import Case, Judgement
from consistency.match.pairing import Pairing, Siblings
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.port.draft import Draft
from consistency.port.nodes import Node
from consistency.port.proof.result import Ported, Result
from consistency.port.text import DeclineError

_OTHER_FORM = "the result would not parse, as the sibling's code has a different form there"
_UNTRACKED = ("pass", "import", "")  # a draft adds these on its own


def read_back(
    draft: Draft, cases: Sequence[Case], targets: Collection[Scope], lacking: Mapping[Siblings, Sequence[Judgement]]
) -> Result:
    """`cases` are all that the draft holds, and `targets` the scopes that are yet to be proved."""
    before, project = draft.module, cases[0].pairing.siblings.project
    try:
        data = draft.source.encode(draft.render())
        project = Project(EditedTree(project.tree, {before.path: data}), project.outlines)
        after = project.module(before.path)
    except UnicodeError:
        raise DeclineError(f"the sibling's encoding, {draft.source.encoding}, cannot hold the new text") from None
    except UnreadableError:
        raise DeclineError(_OTHER_FORM) from None
    if data == draft.source.data:
        raise DeclineError("it would change nothing")
    by_pairing: dict[Pairing, list[Case]] = defaultdict(list)
    for case in (case for case in cases if case.target in targets):
        by_pairing[case.pairing].append(case)
    edits, scopes = {case.edit for case in cases}, []
    added = {statement for edit in edits if not edit.olds for statement in edit.news}
    for pairing, alike in by_pairing.items():
        scope = _edited(alike, after)
        left = [j for j in lacking.get(pairing.siblings, ()) if j.edit not in edits and j.edit.statement not in added]
        scopes.append(Ported(alike, left, project, scope, *_ties(alike, scope, draft)))
    return Result(before, after, scopes)


def _edited(cases: list[Case], module: Module) -> Scope:
    target = cases[0].target
    holder = module.scope_named_like(target.owner) if target.owner else module.top
    is_renamed = any(case.edit.statement.kind == "name" for case in cases)
    found = (
        holder and holder.members.get(cases[0].edit.diff.new.name) if is_renamed else module.scope_named_like(target)
    )
    if found is None:
        raise DeclineError(_OTHER_FORM)
    return found


def _ties(
    cases: list[Case], after: Scope, draft: Draft
) -> tuple[dict[Statement, Statement], dict[Statement, Statement]]:
    pairing = cases[0].pairing
    before, source = pairing.target, pairing.diff.new
    if not before.is_function:  # imports and copies come into these as plain text
        return Alignment(before, after, {}).forward, Alignment(source, after, pairing.renames).forward
    planned = [node for node in draft.walk(before.statement) if node.kind not in _UNTRACKED]
    found = [statement for statement in after.statement.walk() if statement.kind not in _UNTRACKED]
    if len(planned) != len(found):
        raise DeclineError(_OTHER_FORM)
    now: dict[Node | None, Statement] = dict(zip(planned, found, strict=True))
    parameters = {parameter.stars or parameter.name: parameter for parameter in after.parameters}
    now |= {p: parameters[name] for p in before.parameters if (name := p.stars or p.name) in parameters}
    ours = [*source.statement.walk(), *(statement for case in cases for statement in case.edit.news)]
    nodes = {s: draft.ledger.placed.get((before, s)) or pairing.counterpart(s) for s in ours}
    twins = {statement: now[node] for statement, node in nodes.items() if node in now}
    for parameter in source.parameters:
        theirs = pairing.counterpart(parameter)
        if twin := now.get(theirs) or parameters.get(parameter.stars or pairing.translate(parameter.name)):
            twins[parameter] = twin
            now |= {theirs: twin} if theirs else {}
    return {node: statement for node, statement in now.items() if isinstance(node, Statement)}, twins
