"""Gives each fixable finding a patch of its own, for a script or an agent that applies one at a time."""

from consistency.findings import Report
from consistency.fixing import build_patch
from consistency.review import Review


def with_own_patches(result: Review) -> Report:
    """The findings of one change in one file stand or fall together, so they share a patch."""
    report = result.report
    patches: dict[str, str] = {}
    notices = []
    for finding in {(f.change, f.path): f for f in report.findings if f.fixable}.values():
        alone = build_patch(result, [finding.id])
        lacking = f"`{finding.id}` has no `patch`"
        if not alone.diff:
            notices.append(f"{lacking}: it cannot be ported alone. Port the others first, or all with `fix`.")
            continue
        try:
            patches |= dict.fromkeys((ported.id for ported in alone.ported), alone.diff.decode())
        except UnicodeDecodeError:
            notices.append(f"{lacking}: it is not UTF-8, as JSON must be. Use `fix --diff --only {finding.id}`.")
    findings = tuple(finding._replace(patch=patches.get(finding.id)) for finding in report.findings)
    return report._replace(findings=findings, notices=(*report.notices, *notices))
