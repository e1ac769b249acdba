"""Turns a review's plans into a verified patch."""

from collections.abc import Collection, Sequence

from consistency.errors import InputError, did_you_mean
from consistency.findings import Finding, Verdict
from consistency.patch import FileEdit, Patch
from consistency.port.unified import unified_diff
from consistency.review import Review


def build_patch(result: Review, only: Collection[str] = ()) -> Patch:
    """`only` holds ids of findings, changes or features. A finding brings the rest of its change in that file."""
    findings = _chosen(result.report.findings, only)
    # Asked for by id, a note is left like any other refusal, with its reason.
    notes = (f for f in findings if f.verdict is Verdict.FOREIGN and f.id in only)
    foreign = tuple(f._replace(advice=f.advice or " ".join(("Not ported.", *f.evidence))) for f in notes)
    if result.context is None or not any(finding.is_open for finding in findings):
        return Patch(left=foreign)
    from consistency.port.verify import verified

    edits, outcome = verified(findings, result.context)
    ordered: tuple[FileEdit, ...] = tuple(sorted(edits))
    return Patch(
        edits=ordered,
        diff=b"".join(map(unified_diff, ordered)),
        ported=tuple(finding for finding in outcome if finding.fixable),
        left=(*(finding for finding in outcome if finding.is_open and not finding.fixable), *foreign),
    )


def _chosen(findings: Sequence[Finding], only: Collection[str]) -> list[Finding]:
    known = {name for finding in findings for name in finding.ids}
    for name in only:
        if name not in known:
            hint = did_you_mean(name, known) or " `consistency check` lists the ids."
            raise InputError(f"No finding or change has the id `{name}`.{hint}")
    bundles = {(f.change, f.path) for f in findings if not only or any(name in only for name in f.ids)}
    return [finding for finding in findings if (finding.change, finding.path) in bundles]
