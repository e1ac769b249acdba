"""Dates, rates and words what the members disagree on, with the findings that JSON, SARIF and waivers know."""

from collections import Counter
from collections.abc import Iterator, Sequence

from consistency.audit.consensus import Poll, Split
from consistency.audit.contrast import Answer
from consistency.audit.grid import Grid, Versions
from consistency.audit.kinds import gist, kind_of
from consistency.audit.model import Difference, Kind, Origin, Stand
from consistency.audit.origins import Origins, Trace, trace_of
from consistency.audit.ranking import ALIKE, Past, rated
from consistency.checks.parity.whereabouts import expected_line
from consistency.findings import Finding, Location, Severity, Verdict, stable_id
from consistency.outline.module import Scope
from consistency.outline.statements import Statement

_STATES = {Verdict.MISSING: "is missing", Verdict.CONFLICT: "differs", Verdict.FOREIGN: "is a member's own"}
_NOUNS = {
    Kind.CONDITION: "guard",
    Kind.EXCEPTION: "way out",
    **dict.fromkeys((Kind.USE, Kind.VALUE, Kind.AWAIT, Kind.PLACE), "statement"),
}


def differences_in(rows: list[Versions], poll: Poll, grid: Grid, origins: Origins) -> Iterator[Difference]:
    origins.read(scope.module.path for row in rows for scope in row.values())
    for index, row in enumerate(rows):
        repeats: Counter[str] = Counter()
        told: set[object] = set()
        for split in poll.splits(row, origins):
            lead = split.answers[split.lead]
            kind = kind_of(lead)
            if grid.group.rule.severity(kind.check) is Severity.OFF or not _is_worth_listing(split, kind):
                continue
            split = _without_claims(split) if _is_quirk(split, grid) else split
            repeats[split.statement.key] += 1
            difference = _difference(split, kind, index, grid, origins, repeats[split.statement.key])
            passage = _passage(lead, difference)
            if kind not in (Kind.STATEMENT, Kind.BRANCH, Kind.PLACE) or passage not in told:
                yield difference
            if kind.check == "code":
                told.add(passage)


def _passage(lead: Answer, difference: Difference) -> object:
    """Equal for statements that one commit brought together, and for those of one block that changed places."""
    if difference.kind is Kind.PLACE and lead.theirs:
        return frozenset((lead.asked[0].parent, lead.theirs.parent))
    return lead.gap and lead.gap.whole[0].edit, tuple(stand[:2] for stand in difference.stands), difference.origin


def _is_worth_listing(split: Split, kind: Kind) -> bool:
    """Ordinary code counts between functions that are otherwise alike, or if more than one member has it."""
    lead = split.answers[split.lead]
    if not split.row[split.holder].is_function:
        return kind.check != "code" and (lead.theirs is not None or lead.verdict is not Verdict.FOREIGN)
    return kind.check != "code" or kind is Kind.USE or lead.likeness >= ALIKE or split.agreeing > 1


def _is_quirk(split: Split, grid: Grid) -> bool:
    return 2 * split.agreeing < split.voters and grid.group.rule.leader is None


def _without_claims(split: Split) -> Split:
    sentence = f"Most of the {split.voters} members do without it."
    asked = {member: a for member, a in split.deviations.items() if a.verdict is not Verdict.FOREIGN}
    excused = {member: answer._replace(verdict=Verdict.FOREIGN, sentence=sentence) for member, answer in asked.items()}
    return split._replace(answers=split.answers | excused)


def _difference(split: Split, kind: Kind, index: int, grid: Grid, origins: Origins, repeat: int) -> Difference:
    scope, rule, lead = split.row[split.holder], grid.group.rule, split.answers[split.lead]
    subject = gist(split.statement, lead.theirs, kind)
    source = Stand(split.holder, Verdict.PRESENT, _location(scope, split.statement), subject, "", split.origin(origins))
    trace = split.trace()
    stands = {member: _stand(member, split, kind, trace, origins) for member in grid.order if member in split.answers}
    deviating = [stand for stand in stands.values() if stand.verdict is not Verdict.PRESENT]
    noun = "function" if kind is Kind.METHOD and not scope.owner else _NOUNS.get(kind, kind.value)
    rival = stands[split.lead]
    if source.origin and lead.theirs:
        source = source._replace(origin=source.origin._replace(act="changed"))
    newer = next((a for a, b in ((source, rival), (rival, source)) if origins.is_newer(a.origin, b.origin)), None)
    origin = (newer or source).origin
    # Between equals, ordinary code that one took out is left over in the other, as `check` would have said.
    is_removed = origin is not None and origin.act == "removed" and lead.verdict is not Verdict.CONFLICT
    if is_left_over := is_removed and kind.check == "code" and split.voters == 2 and rule.leader is None:
        stands[split.lead] = newer = deviating[0] = rival._replace(verdict=Verdict.MISSING, sentence="")
    state = next(text for verdict, text in _STATES.items() if any(stand.verdict is verdict for stand in deviating))
    title = f"{noun.capitalize()} `{subject}` {'is left over' if is_left_over else state}"
    everyone = source, *stands.values()
    change = _change_id(split, kind, everyone, grid, grid.order)
    former = _change_id(split, kind, everyone, grid, range(len(grid.order)))  # as released: in the rules' order
    past = Past(never_agreed=origin is not None)
    if newer and origin and origin.act != "omitted":
        birth = origins.birth(split.row.get(newer.member, scope))
        past = Past(birth is not None and birth.commit == origin.commit, max(origins.now - origin.time, 0))
    findings, answers = [], {}
    for stand in deviating:
        here, there = (source, stand) if is_left_over else (stand, source)
        place = scope.symbol, scope.key, split.statement.key, repeat, grid.labels[stand.member]
        finding = Finding(
            id=stable_id(change, *place),
            change=change,
            former_ids=(stable_id(former, *place), former) if former != change else (),
            check=kind.check,
            severity=Severity.NOTE,
            group=rule.name,
            message=_message(noun, subject, here, there),
            path=here.place.path,
            symbol=here.place.symbol,
            line=here.place.line,
            source=there.place,
            verdict=stand.verdict,
            title=title,
            evidence=(stand.sentence,) if stand.sentence else (),
        )
        answers[finding.id] = split.answers[stand.member]
        findings.append(rated(finding, kind, split, stand.member, past, rule))
    findings.sort(key=lambda finding: (-finding.score, finding.path, finding.symbol or ""))
    is_inborn = past.never_agreed and past.edited_ago is None
    return Difference(
        kind, subject, title, everyone, index, tuple(findings), origin, newer, is_left_over, is_inborn, answers
    )


def _change_id(split: Split, kind: Kind, stands: Sequence[Stand], grid: Grid, order: Sequence[int]) -> str:
    """Released: scripts and code scanning store these. Members are numbered by their place in `order`."""
    numbers = {member: number for number, member in enumerate(order)}
    holder, *others = stands
    others.sort(key=lambda stand: numbers[stand.member])
    scope, gap = split.row[split.holder], split.answers[split.lead].gap
    deviating = [
        (numbers[s.member], s.verdict, s.code * (s.verdict is not Verdict.MISSING))
        for s in others
        if s.member in split.deviations
    ]
    content: object = kind, holder.code, deviating
    if kind is Kind.METHOD:  # those that the same members lack from one class are one item
        content = kind, scope.owner and scope.owner.symbol, [(numbers[s.member], s.verdict) for s in (holder, *others)]
    elif gap and kind.check != "code" and (flags := gap.cases[0].change.guarded_flags & gap.gained):
        content = min(flags)
    return stable_id("audit", grid.group.rule.name, grid.labels[split.holder], content)


def _stand(member: int, split: Split, kind: Kind, trace: Trace, origins: Origins) -> Stand:
    answer = split.answers[member]
    scope = split.row.get(member) or (answer.target if answer.asked else split.row[split.holder])
    line = expected_line(answer.gap.judgements[0]) if answer.gap else scope.line
    place = _location(scope, answer.theirs) if answer.theirs else Location(scope.module.path, scope.symbol, line, line)
    if answer.verdict is Verdict.PRESENT:
        return Stand(member, answer.verdict, place, "", answer.sentence)
    code = gist(answer.theirs, answer.asked[0], kind) if answer.theirs else ""
    origin: Origin | None = origins.absence(scope, trace)
    if answer.theirs and answer.verdict is not Verdict.MISSING:
        origin = origins.addition(scope, trace_of([answer.theirs], split.row[split.holder], True))
        origin = origin._replace(act="changed") if origin else None
    return Stand(member, answer.verdict, place, code, answer.sentence, origin)


def _location(scope: Scope, statement: Statement) -> Location:
    if statement is scope.statement:
        return Location(scope.module.path, scope.symbol, scope.line, scope.line)
    return Location(scope.module.path, scope.symbol, statement.line, statement.end_line)


def _message(noun: str, subject: str, here: Stand, there: Stand) -> str:
    theirs = f"`{here.place.symbol or here.place.path}`"
    ours = f"`{there.place.symbol if there.place.path == here.place.path and there.place.symbol else there.place.path}`"
    if here.verdict is Verdict.PRESENT:
        return f"{theirs} still has the {noun} `{subject}`, which was removed from {ours}."
    if here.verdict is Verdict.FOREIGN:
        return f"The {noun} `{subject}` in {ours} does not seem to apply to {theirs}."
    if here.verdict is Verdict.MISSING and (not here.code or noun == "argument"):
        return f"{theirs} lacks the {noun} `{subject}`, which {ours} has."
    if here.code == subject:
        return f"{theirs} has the {noun} `{subject}`, but not as {ours} has it."
    return f"{theirs} has `{here.code}` where {ours} has `{subject}`."
