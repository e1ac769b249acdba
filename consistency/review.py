"""One run of the checks over a change. Every command starts here."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from consistency.checks.reach import groups_reached
from consistency.findings import Finding, GroupSummary, MemberSummary, Report, Severity, Waiver
from consistency.git.comparison import Comparison
from consistency.rules.groups import Group, groups_in_change, is_modified
from consistency.rules.model import Rules

if TYPE_CHECKING:
    from consistency.checks.context import Context
    from consistency.outline.project import Outlines


class Review(NamedTuple):
    report: Report
    context: Context | None = None  # None if the change touches nothing that the rules cover


def review(
    comparison: Comparison,
    rules: Rules,
    *,
    granted: Sequence[Waiver] = (),
    trust_new_waivers: bool = True,
    outlines: Outlines | None = None,
    plan_ports: bool = True,
) -> Review:
    """`granted` are waivers from outside the change. Without `plan_ports`, no finding is `fixable`."""
    report = Report(comparison.base.commit, comparison.head.commit, has_file_rules=bool(rules.file_globs))
    modified = [(g, any(is_modified(m, comparison) for m in g.members)) for g in groups_in_change(rules, comparison)]
    groups = [group for group, is_changed in modified if is_changed]
    groups += groups_reached(comparison, rules, (group for group, is_changed in modified if not is_changed))
    if not groups and not _concerns_file_rules(comparison, rules):
        return Review(report)

    comparison.list_commits_ahead()  # for the trailers
    # Most changes touch no member, and should not pay for these imports.
    from consistency.checks.context import Context
    from consistency.checks.registry import CHECKS
    from consistency.waivers import waive

    context = Context(comparison, rules, groups, outlines)
    found = {f.id: f for check in CHECKS for f in check(context) if f.severity is not Severity.OFF}
    waived = waive(sorted(found.values(), key=_order), context, granted, trust_new_waivers)
    report = report._replace(
        findings=tuple(context.ports.plan(waived.findings, to_write=False).findings if plan_ports else waived.findings),
        skipped=tuple(sorted(context.skipped.values())),
        groups=tuple(_summary(group, comparison) for group in groups),
        unmatched=len(context.unmatched),
        new_waivers=waived.new_waivers,
        notices=waived.notices,
    )
    return Review(report, context)


def _concerns_file_rules(comparison: Comparison, rules: Rules) -> bool:
    if rules.docstrings.files and comparison.touched:  # the code behind a claim can be in any file
        return True
    return bool(rules.lifecycle.files) and any(path.endswith(".py") for path in comparison.touched)


def _order(finding: Finding) -> tuple[object, ...]:
    return -finding.severity.rank, finding.group, finding.path, finding.line, finding.id


def _summary(group: Group, comparison: Comparison) -> GroupSummary:
    members = (MemberSummary(m.path, m.selector, is_modified(m, comparison)) for m in group.members)
    return GroupSummary(group.rule.name, group.rule.title, group.rule.why, tuple(members))
