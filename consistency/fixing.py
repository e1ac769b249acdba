"""Turns a review into the patch that `fix` writes."""

from collections.abc import Collection, Sequence

from consistency.errors import InputError, did_you_mean
from consistency.findings import Finding, Verdict
from consistency.patch import FileEdit, Patch
from consistency.port.ports import port_key
from consistency.port.unified import unified_diff
from consistency.review import Review, review_after, settled_ports


def build_patch(result: Review, only: Collection[str] = (), *, exact: bool = False) -> Patch:
    """`only` holds ids of findings, changes or features. A finding brings the rest of its change in that file.

    With `exact`, the ports that would be adapted are left.
    """
    chosen = _chosen(result.report.findings, only)
    # Asked for by id, a change that cannot apply is left like any other refusal, with its reason.
    notes = (f for f in chosen if f.verdict is Verdict.FOREIGN and f.id in only)
    foreign = tuple(f._replace(advice=f.advice or " ".join(("Not ported.", *f.evidence))) for f in notes)
    asked = {f.id for f in chosen if f.is_open or (only and f.waiver is None and f.verdict is not Verdict.FOREIGN)}
    if result.context is None or not asked:
        return Patch(left=foreign)
    plan, context = settled_ports(result, {port_key(f) for f in chosen if f.id in asked}, exact), result.context
    ported = [finding for finding in plan.findings if finding.fixable]
    left = [finding for finding in plan.findings if finding.id in asked and not finding.fixable]
    edits = {edit.path: edit for edit in plan.edits}

    # Where groups overlap, a port into one file is a change that its other siblings lack.
    passed_over = {(f.path, f.symbol) for f in plan.findings if not f.fixable}
    seen = {finding.id for finding in plan.findings}
    while plan.edits and not only:
        again = review_after(context, plan.edits)
        passed_over |= {(f.source.path, f.source.symbol) for f in ported if f.source}
        fresh = (f for f in again.report.findings if f.is_open and f.id not in seen and f.source)
        onward = {f.id: port_key(f) for f in fresh if (f.path, f.symbol) not in passed_over}
        waiting = {finding.id for finding in left}  # what was just ported may be all that they lacked
        onward |= {f.id: port_key(f) for f in again.report.findings if f.id in waiting and f.is_open}
        if not (onward and again.context):
            break
        seen |= onward.keys()
        plan, context = settled_ports(again, set(onward.values()), exact), again.context
        ported += [finding for finding in plan.findings if finding.fixable]
        done = {finding.id for finding in ported}
        left = [finding for finding in left if finding.id not in done]
        left += [f for f in plan.findings if f.id in onward and f.id not in waiting and not f.fixable]
        edits |= {edit.path: edits.get(edit.path, edit)._replace(after=edit.after) for edit in plan.edits}
    ordered: tuple[FileEdit, ...] = tuple(sorted(edits.values()))
    return Patch(ordered, b"".join(map(unified_diff, ordered)), tuple(ported), (*left, *foreign))


def _chosen(findings: Sequence[Finding], only: Collection[str]) -> list[Finding]:
    known = {name for finding in findings for name in finding.ids}
    for name in only:
        if name not in known:
            hint = did_you_mean(name, known) or " `consistency check` lists the ids."
            raise InputError(f"No finding or change has the id `{name}`.{hint}")
    keys = {port_key(f) for f in findings if not only or any(name in only for name in f.ids)}
    return [finding for finding in findings if port_key(finding) in keys]
