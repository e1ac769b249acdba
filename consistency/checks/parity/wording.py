"""Words the parity checks' judgements as findings."""

from collections.abc import Iterator

from consistency.checks.faults import place_excerpt
from consistency.checks.parity.ids import finding_id, former_finding_ids
from consistency.checks.parity.whereabouts import expected_line, likely_transitions
from consistency.findings import Excerpt, ExcerptLine, Finding, Location, Severity, Verdict, stable_id
from consistency.match.case import Judgement
from consistency.match.changes import Change, Changes
from consistency.match.diff import Action, Edit
from consistency.outline.guards import flag_written
from consistency.outline.statements import Statement
from consistency.rules.groups import Group, Member

_CHECK_ORDER = ("guard", "flag", "signature", "code")
_PARTICIPLES = {Action.ADD: "added", Action.REMOVE: "removed", Action.CHANGE: "changed", Action.NEST: "moved"}


def finding_for(
    group: Group, change: Change, identity: str, changes: Changes, alike: list[Judgement], apart: tuple[str, ...]
) -> Finding:
    """`alike` are one change's judgements with one function, check and verdict; `apart` tells such sets apart."""
    first = alike[0]
    target, holder = first.target, first.edit.holder
    line = expected_line(first)
    lines = [number for judgement in alike for number in _head_lines(judgement.edit)]
    is_foreign = first.verdict is Verdict.FOREIGN
    former_ids = former_finding_ids(identity, first, apart)
    if first.check == "definition":  # a rename was a `signature` finding
        released = first._replace(check="signature")
        former_ids = (finding_id(identity, released, apart), *former_finding_ids(identity, released, apart))
    return Finding(
        id=finding_id(identity, first, apart),
        former_ids=former_ids,
        change=identity,
        check=first.check,
        severity=Severity.NOTE if is_foreign else group.rule.severity(first.check),
        group=group.rule.name,
        message=_message(alike),
        path=target.module.path,
        symbol=target.symbol,
        line=line,
        source=Location(holder.module.path, holder.symbol, min(lines), max(lines)),
        verdict=first.verdict,
        title=_title(change, changes),
        evidence=tuple(dict.fromkeys(judgement.sentence for judgement in alike))[:3],
        advice=_advice(first, change),
        changed=_changed_excerpt([judgement.edit for judgement in alike]),
        place=place_excerpt(target.module.source, line),
        waivable_at=waivable_at(first),
    )


def deleted_member(group: Group, member: Member, remaining: list[Member]) -> Finding:
    identity = stable_id(group.rule.name, member.path, member.selector, "deleted")
    return Finding(
        id=stable_id(identity, "finding"),
        change=identity,
        check="code",
        severity=group.rule.severity("code"),
        group=group.rule.name,
        message=f"`{member.path}` was deleted, but its sibling `{remaining[0].path}` remains.",
        path=member.path,
        symbol=None,
        line=1,
        title=f"Member `{member.path}` deleted",
        advice="Restore the file, or take it out of the group and waive this finding.",
    )


def waivable_at(judgement: Judgement) -> tuple[tuple[str, int], ...]:
    """The edited statement, and the sibling's version of it or else the sibling's `def`."""
    edit, case, target = judgement.edit, judgement.case, judgement.target
    version = judgement.version or (case.theirs if case and edit.olds else None)
    theirs = (version or target).line
    return (edit.holder.module.path, _head_lines(edit)[0]), (target.module.path, theirs)


def reorders_parameters(judgement: Judgement) -> bool:
    return judgement.edit.action is Action.NEST and judgement.edit.statement.kind == "parameter"


def _naming(edit: Edit, check: str) -> Statement:
    """The statement that best names an edit: not a bare `try` or `else`."""
    statements = edit.news or edit.olds
    flags = (statement for statement in statements if check == "flag" and flag_written(statement))
    return next(flags, None) or next((statement for statement in statements if statement.words), edit.statement)


def _noun(edit: Edit, check: str) -> str:
    if edit.in_signature:
        return edit.statement.kind
    return "statement" if check == "code" else check


def _title(change: Change, changes: Changes) -> str:
    if change.guarded_flags:
        return f"Guard on `{min(change.guarded_flags)}`, and the writes that set it"
    lead = min(change.edits, key=lambda edit: (_CHECK_ORDER.index(changes.check(edit)), not edit.news))
    check = changes.check(lead)
    more = f", with {len(change.edits) - 1} related edit{'s' * (len(change.edits) > 2)}" * (len(change.edits) > 1)
    return f"{_noun(lead, check).capitalize()} `{_naming(lead, check).brief}` {_PARTICIPLES[lead.action]}{more}"


def _message(alike: list[Judgement]) -> str:
    first = next((judgement for judgement in alike if judgement.edit.news), alike[0])
    edit, target = first.edit, first.target
    named = _naming(edit, first.check)
    ours, theirs = (f"`{scope.symbol or scope.module.path}`" for scope in (edit.holder, target))
    if ours == theirs:
        ours = f"`{edit.holder.module.path}`"
    what = f"the {_noun(edit, first.check)} `{named.brief}`"
    more = f" {len(alike) - 1} more edit{'s go' if len(alike) > 2 else ' goes'} with it." * (len(alike) > 1)
    if first.verdict is Verdict.FOREIGN:
        return f"In {ours}, {what} was {_PARTICIPLES[edit.action]}; it does not seem to apply to {theirs}.{more}"
    if first.verdict is Verdict.CONFLICT:
        return f"{theirs} has a different version of {what}, which was {_PARTICIPLES[edit.action]} in {ours}.{more}"
    if first.case is None:
        flags = sorted(name for statement in edit.news for name in statement.writes if name.is_own_attribute)
        return f"{theirs} has no place that sets `{flags[0]}` as {ours} now does."
    if named.kind == "name":
        return f"{theirs} still has the name that became `{edit.holder.name}` in `{edit.holder.module.path}`."
    if edit.action is Action.REMOVE:
        return f"{theirs} still has {what}, which was removed from {ours}.{more}"
    if edit.crossed:
        return f"{theirs} lacks the new order of `{named.brief}` and `{edit.crossed[0].brief}` in {ours}.{more}"
    if edit.action is Action.ADD:
        return f"{theirs} lacks {what}, which was added to {ours}.{more}"
    return f"{theirs} lacks the change to {what} in {ours}.{more}"


def _advice(judgement: Judgement, change: Change) -> str:
    if judgement.verdict is Verdict.CONFLICT:
        return "Decide which version is right and use it in both, or waive the difference."
    if judgement.verdict is Verdict.MISSING and reorders_parameters(judgement):
        return "Reorder the parameters by hand, with the calls that pass them by position, or waive the difference."
    if judgement.verdict is Verdict.MISSING and judgement.case is None:
        ours = judgement.edit.diff.new
        settled = {edit.diff.new.name for edit in change.edits}
        places = [scope.name for scope in likely_transitions(ours, judgement.target, settled)]
        if not places:
            return "Set the flag where this class does the same work, or waive the transition."
        return (
            f"Set the flag where this class does the same work: likely {' or '.join(f'`{name}`' for name in places)}. "
            f"If one of them is its `{ours.name}`, say so with `aliases: [[{ours.name}, {places[0]}]]`."
        )
    return ""


def _head_lines(edit: Edit) -> tuple[int, int]:
    if edit.news:
        return edit.news[0].line, max(statement.end_line for statement in edit.news)
    # A removal shows at the statement that now stands in its place.
    removed, forward = edit.olds[0], edit.diff.alignment.forward
    around = [*removed.after(), *reversed(removed.before()), *removed.ancestors()]
    kept = next(forward[statement] for statement in around if statement in forward)
    line = edit.diff.new.line if kept is edit.diff.new.statement else kept.line
    return line, line


def _changed_excerpt(edits: list[Edit]) -> Excerpt:
    def lines(edit: Edit) -> Iterator[ExcerptLine]:
        for mark, side in (("-", edit.olds), ("+", edit.news)):
            for statement in side:
                only_passes = [child.kind for child in statement.children] == ["pass"]
                for number in range(statement.line, (statement.last_line if only_passes else statement.end_line) + 1):
                    yield ExcerptLine("-" if mark == "-" else "+", number, statement.source.lines[number - 1])

    return tuple(dict.fromkeys(line for edit in edits for line in lines(edit)))
