"""The `guard`, `flag`, `signature` and `code` checks: did the same change reach every sibling?"""

from collections import defaultdict
from collections.abc import Iterator

from consistency.checks.context import Context
from consistency.checks.parity_findings import change_id, deleted_member, finding_for
from consistency.compare.changes import Changes
from consistency.compare.judge import Judgement, judge
from consistency.compare.member_diff import MemberDiff
from consistency.compare.members import MemberCode
from consistency.compare.pairing import Siblings
from consistency.findings import Finding, Severity, Verdict
from consistency.rules.groups import Group, Member, is_modified

PARITY_CHECKS = ("guard", "flag", "signature", "code")


def run(context: Context) -> Iterator[Finding]:
    for group in context.groups:
        if any(group.rule.severity(check) is not Severity.OFF for check in PARITY_CHECKS):
            yield from _check_group(group, context)


def _check_group(group: Group, context: Context) -> Iterator[Finding]:
    members = [member for member in group.members if member.is_python]
    remaining = [member for member in members if member.new_path]
    for member in members:
        if not member.new_path and remaining and group.binds(member):
            yield deleted_member(group, member, remaining)
    if len(remaining) < 2:
        return
    diffs = {member: diff for member in remaining if (diff := _read(member, context))}
    for member, diff in diffs.items():
        if member.old_path and group.binds(member) and is_modified(member, context.comparison):
            with context.skipping_unreadable(member.path):
                others = [Siblings(diff, other, group.rule.aliases) for other in diffs.values() if other is not diff]
                yield from _check_member(group, Changes(diff), others, context)


def _read(member: Member, context: Context) -> MemberDiff | None:
    comparison = context.comparison
    with context.skipping_unreadable(member.path):
        new = MemberCode(context.new, member.path, member.selector, member.companions)
        new.require_selection()
        modified = member.old_path and comparison.differs(member.old_path, member.new_path)
        old = MemberCode(context.old, member.old_path or "", member.selector, member.companions) if modified else new
        old.module  # noqa: B018 - a base that cannot be read is this member's failure, not its sibling's
        followed = (comparison.follow(path) for path in new.companion_paths if path in comparison.touched)
        return MemberDiff(old, new, [(a, b) for a, b in followed if a and b and comparison.differs(a, b)])
    return None


def _check_member(group: Group, changes: Changes, others: list[Siblings], context: Context) -> Iterator[Finding]:
    for change in changes.all:
        identity = change_id(group, change)
        for siblings in others:
            judgements = [j for j in judge(change, changes, siblings) if _is_wanted(j, group, siblings)]
            for alike in _by_place(judgements):
                finding = finding_for(group, change, identity, changes, alike, siblings)
                if alike[0].verdict is not Verdict.FOREIGN:
                    context.ports.offer(finding.id, alike)
                yield finding


def _is_wanted(judgement: Judgement, group: Group, siblings: Siblings) -> bool:
    ours = judgement.edit.diff.new
    shared_companion = ours.module.path in siblings.target.new.companion_paths
    ignored = group.rule.ignores(ours.symbol) or group.rule.ignores(judgement.target.symbol)
    switched_off = group.rule.severity(judgement.check) is Severity.OFF
    return judgement.verdict is not Verdict.PRESENT and not (shared_companion or ignored or switched_off)


def _by_place(judgements: list[Judgement]) -> list[list[Judgement]]:
    """One finding for each function, check and verdict, however many statements."""
    places = defaultdict(list)
    for judgement in judgements:
        places[judgement.edit.diff, judgement.target, judgement.check, judgement.verdict].append(judgement)
    return list(places.values())
