"""The `guard`, `flag`, `signature` and `code` checks: did the same change reach every sibling?"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from consistency.checks.context import Context
from consistency.checks.parity.askers import audiences
from consistency.checks.parity.ids import change_id, feature_id, former_feature_ids
from consistency.checks.parity.wording import deleted_member, finding_for, reorders_parameters, waivable_at
from consistency.findings import Finding, Severity, Verdict
from consistency.match.case import Judgement
from consistency.match.changes import Change, Changes
from consistency.match.diff import Action, Edit
from consistency.match.features import features
from consistency.match.member_diff import MemberDiff
from consistency.match.pairing import Siblings
from consistency.match.sequences import grouped
from consistency.presence.changes import judge_change
from consistency.relevance.confidence import rate_together
from consistency.relevance.gap import Answers, Gap
from consistency.rules.groups import Group, is_modified
from consistency.waivers import inline_waivers

PARITY_CHECKS = ("guard", "flag", "signature", "code", "definition")


class Asked(NamedTuple):
    """One change, put to one sibling."""

    change: Change
    identity: str
    changes: Changes
    answers: Answers
    family: list[Answers]
    whole: list[Judgement]
    judgements: list[Judgement]  # those to report

    @property
    def siblings(self) -> Siblings:
        return self.answers.siblings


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
    diffs = {member: diff for member in remaining if (diff := context.diff(member))}
    sources: dict[MemberDiff, Changes] = {}
    for member, diff in diffs.items():
        if member.old_path and group.binds(member) and is_modified(member, context.comparison):
            with context.skipping_unreadable(member.path):
                sources[diff] = Changes(diff)
    asked: list[Asked] = []
    audience = audiences(list(sources), list(diffs.values()))
    for diff, changes in sources.items():
        with context.skipping_unreadable(diff.new.path):
            pairs = [context.siblings(group, diff, other) for other in audience[diff]]
            asked += _ask(group, changes, pairs)
            context.unmatched.update(edit for edit in diff.loose_moves if any(_is_left_out(edit, s) for s in pairs))
    yield from _findings(group, list(_without_repeats(asked)), context)


def _is_left_out(edit: Edit, siblings: Siblings) -> bool:
    twin = siblings.counterparts.of(edit.diff.new)
    return bool(twin and not siblings.target.of(twin))


def _findings(group: Group, asked: list[Asked], context: Context) -> Iterator[Finding]:
    feature_ids, former_ids = _feature_ids(asked)
    reported = grouped((item.siblings, judgement) for item in asked for judgement in item.judgements)
    context.unmatched.update(j.edit for item in asked for j in item.judgements if j.is_unmatched)
    for item in asked:
        places = list(_by_place(item.judgements))
        applying = (alike for alike, _ in places if alike[0].verdict is not Verdict.FOREIGN)
        gaps = {alike[0]: Gap(alike, item.whole, item.answers, item.family) for alike in applying}
        ratings = rate_together(gaps.values())
        for alike, apart in places:
            finding = finding_for(group, item.change, item.identity, item.changes, alike, apart)
            finding = finding._replace(former_ids=(*finding.former_ids, *former_ids.get(item.identity, ())))
            if gap := gaps.get(alike[0]):
                context.gaps[finding.id] = gap
                confidence, score, reason = ratings[gap]
                finding = finding._replace(
                    severity=group.rule.severity_at(finding.check, confidence),
                    confidence=confidence,
                    score=score,
                    reason=reason,
                    feature=feature_ids.get(item.identity, ""),
                )
                if not any(map(reorders_parameters, alike)):
                    context.ports.offer(finding.id, alike, item.judgements, reported[item.siblings])
            yield finding


def _feature_ids(asked: list[Asked]) -> tuple[dict[str, str], dict[str, list[str]]]:
    """By a change's id, its feature's and those that it may have had. A guard or flag is never part of a feature."""
    lacking = [(item, j) for item in asked for j in item.judgements if j.verdict is not Verdict.FOREIGN]
    weighty = {item.change for item, judgement in lacking if judgement.check in ("guard", "flag")}
    lesser = {item.change for item, _ in lacking} - weighty
    sources: dict[Changes, dict[Change, str]] = defaultdict(dict)
    for item in asked:
        sources[item.changes][item.change] = item.identity
    current: dict[str, str] = {}
    former: dict[str, list[str]] = defaultdict(list)
    for ids in sources.values():
        for feature in features([change for change in ids if change in lesser]):
            names = [ids[change] for change in feature]
            current |= dict.fromkeys(names, feature_id(names))
        for related in features([change for change in ids if change not in weighty]):
            for name, covered in former_feature_ids([ids[change] for change in related]):
                for change_name in covered:
                    former[change_name].append(name)
    return current, former


def _ask(group: Group, changes: Changes, others: list[Siblings]) -> Iterator[Asked]:
    identities = {change: change_id(group, change) for change in changes.all}
    family: list[Answers] = []
    for siblings in others:
        verdicts = {change: judge_change(change, changes, siblings) for change in changes.all}
        family.append(answers := Answers(siblings, [judgement for whole in verdicts.values() for judgement in whole]))
        for change, whole in verdicts.items():
            wanted = [judgement for judgement in map(_relabelled, whole) if _is_wanted(judgement, group, siblings)]
            yield Asked(change, identities[change], changes, answers, family, whole, wanted)


def _relabelled(judgement: Judgement) -> Judgement:
    """A rename is judged with the calls that it changes, but is `definition`'s, unless waived as a `signature`."""
    is_rename = judgement.edit.statement.kind == "name" and not _inline_waiver(judgement)
    return judgement._replace(check="definition") if is_rename else judgement


def _without_repeats(asked: list[Asked]) -> Iterator[Asked]:
    """When two members got a change, the third is asked by the one it resembles most."""
    told: dict[object, object] = {}
    for item in sorted(asked, key=lambda item: -item.siblings.resemblance):
        kept = []
        for judgement in item.judgements:
            is_told = judgement.verdict is not Verdict.FOREIGN and not _inline_waiver(judgement)
            subjects = _subjects(judgement) if is_told else []
            asker = item.siblings, judgement.edit.diff  # two functions of one member may have one counterpart
            if all(told.get(subject, asker) == asker for subject in subjects):
                told |= dict.fromkeys(subjects, asker)
                kept.append(judgement)
        yield item._replace(judgements=kept)


def _subjects(judgement: Judgement) -> list[object]:
    """What a judgement is about, in terms that another source would use too."""
    case, edit = judgement.case, judgement.edit
    if case is None:
        return [(judgement.target, edit.diff.new.name)]
    if judgement.verdict is Verdict.CONFLICT:
        return [judgement.version or edit]
    if edit.action is Action.ADD:
        return [(case.target, case.pairing.from_new.key(edit.statement), len(edit.statement.words) or edit)]
    return [(case.theirs, frozenset(case.pairing.names(edit.gained_words)))]


def _is_wanted(judgement: Judgement, group: Group, siblings: Siblings) -> bool:
    ours = judgement.edit.diff.new
    shared_companion = ours.module.path in siblings.target.new.companion_paths
    ignored = group.rule.ignores(ours.symbol) or group.rule.ignores(judgement.target.symbol)
    switched_off = group.rule.severity(judgement.check) is Severity.OFF
    return judgement.verdict is not Verdict.PRESENT and not (shared_companion or ignored or switched_off)


def _by_place(judgements: list[Judgement]) -> Iterator[tuple[list[Judgement], tuple[str, ...]]]:
    """One finding for each function, check and verdict. Edits that an inline waiver covers get one of their own."""
    for place in grouped(((j.edit.diff, j.target, j.check, j.verdict), j) for j in judgements).values():
        parts = grouped((_inline_waiver(judgement), judgement) for judgement in place)
        yield from ((alike, (waiver,) if waiver and len(parts) > 1 else ()) for waiver, alike in parts.items())


def _inline_waiver(judgement: Judgement) -> str:
    """Names the one that covers the edit, if any does."""
    modules = judgement.edit.holder.module, judgement.target.module
    waivers = [waiver for module in modules for waiver in inline_waivers(module)]
    return next((w.anchor for w in waivers if w.applies(judgement.check, waivable_at(judgement))), "")
