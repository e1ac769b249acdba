"""One run of the checks over a change. Every command starts here."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from consistency.checks.affected import groups_affected
from consistency.findings import Finding, GroupSummary, MemberSummary, Report, Severity, Verdict, Waiver
from consistency.git.comparison import Comparison
from consistency.git.trees import EditedTree
from consistency.rules.groups import Group, groups_in_change, is_modified
from consistency.rules.model import Rules, RulesError

if TYPE_CHECKING:
    from consistency.checks.context import Context
    from consistency.opinion.adviser import Adviser
    from consistency.outline.project import Outlines
    from consistency.patch import FileEdit
    from consistency.port.ports import Plan, PortKey

_ONLY_EXACT = "the functions differ, and `--exact` writes no adapted port"
_IN_THE_RULES = "the rules name a function that would be gone"
_UNSETTLED = "the result would still differ from the source"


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
    adviser: Adviser | None = None,
) -> Review:
    """`granted` are waivers from outside the change. Without `plan_ports`, no finding is `fixable`."""
    report = Report(comparison.base.commit, comparison.head.commit, has_file_rules=bool(rules.file_globs))
    modified = [(g, any(is_modified(m, comparison) for m in g.members)) for g in groups_in_change(rules, comparison)]
    groups = [group for group, is_changed in modified if is_changed]
    groups += groups_affected(comparison, rules, (group for group, is_changed in modified if not is_changed))
    if not groups and not _concerns_file_rules(comparison, rules):
        return Review(report)

    # Most changes touch no member, and should not pay for these imports.
    from consistency.checks.context import Context
    from consistency.checks.registry import CHECKS
    from consistency.waivers import waive

    context = Context(comparison, rules, groups, outlines)
    found = {f.id: f for check in CHECKS for f in check(context) if f.severity is not Severity.OFF}
    waived = waive(sorted(found.values(), key=_order), context, granted, trust_new_waivers)
    report = report._replace(
        findings=tuple(waived.findings),
        skipped=tuple(sorted(context.skipped.values())),
        groups=tuple(_summary(group, comparison) for group in groups),
        unmatched=len(context.unmatched),
        new_waivers=waived.new_waivers,
        notices=waived.notices,
    )
    if adviser:
        report = adviser.advise(report, rules, comparison, context.old, context.new)
        report = report._replace(findings=tuple(sorted(report.findings, key=_order)))
    if plan_ports:
        wanted = {(finding.change, finding.path) for finding in report.findings if finding.is_open}
        report = report._replace(findings=tuple(settled_ports(Review(report, context), wanted).findings))
    return Review(report, context)


def settled_ports(result: Review, wanted: Collection[PortKey], exact: bool = False) -> Plan:
    """The proved ports after which a second run has nothing to write. `exact` takes no adapted ones."""
    context = result.context
    assert context
    findings = [finding._replace(fixable=False, port=None) for finding in result.report.findings]
    refused: dict[PortKey, str] = {}
    while True:
        plan = context.ports.plan(findings, wanted, refused)
        ported = [finding for finding in plan.findings if finding.fixable]
        failures = {(f.change, f.path): _ONLY_EXACT for f in ported if exact and f.port != "exact"}
        if not failures and (doubtful := [finding for finding in ported if finding.id not in plan.final]):
            try:
                again = review_after(context, plan.edits)
                failures = {(f.change, f.path): _UNSETTLED for f in _unsettled(doubtful, findings, again)}
            except RulesError:  # a function that they require is gone
                removals = [f for f in doubtful if f.check in ("definition", "signature")]
                failures = {(f.change, f.path): _IN_THE_RULES for f in removals or doubtful}
        if not failures:
            return plan
        refused |= failures


def review_after(context: Context, edits: Sequence[FileEdit]) -> Review:
    old = context.comparison
    edited = Comparison(old.base, EditedTree(old.head, {edit.path: edit.after for edit in edits}), old.tip)
    return review(edited, context.rules, outlines=context.new.outlines, plan_ports=False)


def _unsettled(ported: list[Finding], before: Sequence[Finding], again: Review) -> Iterator[Finding]:
    """Those that still stand, or that a second run would answer with a port back into their source."""

    def subject(finding: Finding) -> object:
        return finding.change, finding.path, finding.symbol, finding.check, finding.source and finding.source.symbol

    def route(finding: Finding) -> tuple[object, object]:
        return finding.source and finding.source[:2], (finding.path, finding.symbol)

    after = again.report.findings
    standing = {subject(finding) for finding in after if finding.verdict is not Verdict.FOREIGN and not finding.waiver}
    ways_back = {route(finding)[::-1] for finding in ported} - {route(f) for f in before if f.is_open}
    answers = {(f.change, f.path) for f in after if f.is_open and route(f) in ways_back}
    planned = again.context.ports.plan(after, answers, {}).findings if again.context else ()
    answered = {route(finding)[::-1] for finding in planned if finding.fixable}
    return (finding for finding in ported if subject(finding) in standing or route(finding) in answered)


def _concerns_file_rules(comparison: Comparison, rules: Rules) -> bool:
    if rules.docstrings.files and comparison.touched:  # the code behind a claim can be in any file
        return True
    return bool(rules.lifecycle.files) and any(path.endswith(".py") for path in comparison.touched)


def _order(finding: Finding) -> tuple[object, ...]:
    return -finding.severity.rank, finding.group, finding.path, finding.line, finding.id


def _summary(group: Group, comparison: Comparison) -> GroupSummary:
    members = (MemberSummary(m.path, m.selector, is_modified(m, comparison)) for m in group.members)
    return GroupSummary(group.rule.name, group.rule.title, group.rule.why, tuple(members))
