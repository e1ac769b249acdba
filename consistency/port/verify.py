"""The last gate before a port is shown or written: it must compile, do no harm, and settle its findings."""

import warnings

from consistency.checks.context import Context
from consistency.errors import UnreadableError
from consistency.findings import Finding
from consistency.git.comparison import Comparison
from consistency.git.trees import EditedTree
from consistency.outline.module import Module
from consistency.outline.project import Project
from consistency.patch import FileEdit
from consistency.port.draft import Draft
from consistency.port.ports import declined
from consistency.port.safety import harm
from consistency.port.text import DeclineError
from consistency.review import review

Bundle = tuple[str, str]  # a change, and the file that it goes into


def verified(findings: list[Finding], context: Context) -> tuple[list[FileEdit], list[Finding]]:
    """Drops the ports that fail and plans the rest again, until all pass."""
    refused: dict[Bundle, str] = {}
    while True:
        plan = context.ports.plan([finding for finding in findings if _bundle(finding) not in refused])
        ported = [finding for finding in plan.findings if finding.fixable]
        edits = []
        failures: dict[Bundle, str] = {}
        for draft in plan.drafts:
            try:
                edits.append(_written(draft, context))
            except DeclineError as reason:
                failures |= _culprits([f for f in ported if f.path == draft.module.path], str(reason), context)
        failures = failures or _unsettled(ported, edits, context)
        if not failures:
            planned = {finding.id: finding for finding in plan.findings}
            outcome = [planned.get(finding.id) or declined(finding, refused[_bundle(finding)]) for finding in findings]
            return [edit for edit in edits if edit.after != edit.before], outcome
        refused |= failures


def _bundle(finding: Finding) -> Bundle:
    return finding.change, finding.path


def _written(draft: Draft, context: Context) -> FileEdit:
    before = draft.module
    try:
        data = draft.source.encode(draft.render())
        after = Project(EditedTree(context.new.tree, {before.path: data}), context.new.outlines).module(before.path)
    except UnicodeError:
        raise DeclineError(f"the sibling's encoding, {draft.source.encoding}, cannot hold the new text") from None
    except UnreadableError:
        raise DeclineError("the result would not parse") from None
    if (problem := _compile_problem(after)) and not _compile_problem(before):
        raise DeclineError(f"the result would not compile: {problem}")
    edited = [s for s in before.top.walk() if (twin := after.scope_named_like(s)) and twin.text != s.text]
    if fault := harm(before, after, edited, across_functions=True):
        raise DeclineError(f"after the port, {fault}")
    return FileEdit(before.path, draft.source.data, data)


def _compile_problem(module: Module) -> str | None:
    """Finds what parsing does not, such as `await` outside an async function. Nothing is run."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(module.tree, module.path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        return str(getattr(error, "msg", error))
    return None


def _culprits(ported: list[Finding], reason: str, context: Context) -> dict[Bundle, str]:
    """The changes that fail on their own; if none does, the last one."""
    bundles = list(dict.fromkeys(map(_bundle, ported)))
    failures = {}
    for bundle in bundles if len(bundles) > 1 else ():
        try:
            for draft in context.ports.plan([finding for finding in ported if _bundle(finding) == bundle]).drafts:
                _written(draft, context)
        except DeclineError as own_reason:
            failures[bundle] = str(own_reason)
    return failures or {bundles[-1]: reason}


def _unsettled(ported: list[Finding], edits: list[FileEdit], context: Context) -> dict[Bundle, str]:
    if not edits:
        return {_bundle(finding): "it would change nothing" for finding in ported}
    old = context.comparison
    comparison = Comparison(old.base, EditedTree(old.head, {edit.path: edit.after for edit in edits}), old.tip)
    again = review(comparison, context.rules, outlines=context.new.outlines, plan_ports=False).report
    standing = {
        (f.change, f.path, f.symbol, f.check, f.source and f.source.symbol) for f in again.findings if f.is_open
    }
    return {
        _bundle(f): "the result would still differ from the source"
        for f in ported
        if (f.change, f.path, f.symbol, f.check, f.source and f.source.symbol) in standing
    }
