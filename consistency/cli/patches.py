"""The patches in a report: one for all, or parts that a script, an agent or a code scanner applies one at a time."""

from collections.abc import Collection

from consistency.findings import Report, grouped
from consistency.patch import Patch
from consistency.review import Review


def patch_of(result: Review, only: Collection[str] = ()) -> Patch:
    if not (only or any(finding.is_open for finding in result.report.findings)):
        return Patch()
    from consistency.fixing import build_patch  # most changes need no port, and should not load that code

    return build_patch(result, only)


def patch_for_each_change(result: Review) -> list[Patch]:
    """By its findings' ids: a change's own id would bring its notes into the patch."""
    changes = grouped((f for f in result.report.findings if f.is_open and f.fixable), lambda f: f.change)
    return [patch_of(result, [finding.id for finding in findings]) for findings in changes.values()]


def with_own_patches(result: Review) -> Report:
    """The findings of one change in one file stand or fall together, so they share a patch."""
    report = result.report
    patches: dict[str, str] = {}
    notices = []
    for finding in {(f.change, f.path): f for f in report.findings if f.fixable}.values():
        alone = patch_of(result, [finding.id])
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
