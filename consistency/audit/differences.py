"""Words a group's drafts as differences, each with the findings that JSON, SARIF and waivers know."""

import ast
from collections import Counter
from collections.abc import Iterator

from consistency.audit import methods
from consistency.audit.grid import Grid, Versions
from consistency.audit.model import Answer, Difference, Kind, Stand
from consistency.audit.ranking import rank
from consistency.audit.statements import Draft, drafts_of
from consistency.findings import Finding, Location, Severity, Verdict, stable_id
from consistency.outline.module import Scope
from consistency.outline.statements import Parameter, Statement

_NOUNS = {
    Kind.USE: "use of the parameter",
    Kind.CONDITION: "guard",
    Kind.VALUE: "statement",
    Kind.EXCEPTION: "error handling",
}


def differences_in(row: Versions, index: int, grid: Grid) -> Iterator[Difference]:
    method = methods.draft_of(row, grid)
    repeats: Counter[str] = Counter()
    for draft in (*drafts_of(row, grid), *filter(None, [method])):
        if grid.group.rule.severity(draft.kind.check) is not Severity.OFF:
            repeats[draft.statement.key] += 1
            yield _difference(draft, row, index, grid, repeats[draft.statement.key])


def _difference(draft: Draft, row: Versions, index: int, grid: Grid, repeat: int) -> Difference:
    kind, scope, rule = draft.kind, row[draft.holder], grid.group.rule
    subject = _one_line(next((a.gist[0] for a in draft.deviations.values() if a.gist[0]), _brief(draft.statement)))
    source = _location(scope, draft.statement)
    stands = [Stand(draft.holder, Verdict.PRESENT, source, subject)]
    stands += [_stand(member, answer, draft, row, grid) for member, answer in draft.answers.items()]
    deviating = [stand for stand in stands if stand.verdict is not Verdict.PRESENT]
    applying = [stand for stand in deviating if stand.verdict is not Verdict.FOREIGN]
    noun = "function" if kind is Kind.METHOD and not scope.owner else _NOUNS.get(kind, kind.value)
    title = _title(noun, subject, applying)
    content: object = kind, subject, [(stand.member, stand.verdict, stand.code) for stand in deviating]
    if draft.flags:
        content = min(draft.flags)
    elif kind is Kind.METHOD:  # those that the same members lack from one class are one item
        content = kind, scope.owner and scope.owner.symbol, [(stand.member, stand.verdict) for stand in stands]
    change = stable_id("audit", rule.name, grid.labels[draft.holder], content)
    findings = tuple(
        Finding(
            id=stable_id(change, scope.symbol, scope.key, draft.statement.key, repeat, grid.labels[stand.member]),
            change=change,
            check=kind.check,
            severity=Severity.NOTE if stand.verdict is Verdict.FOREIGN else rule.severity(kind.check),
            group=rule.name,
            message=_message(noun, subject, stand, source),
            path=stand.place.path,
            symbol=stand.place.symbol,
            line=stand.place.line,
            source=source,
            verdict=stand.verdict,
            title=title,
            evidence=(stand.sentence,) if stand.sentence else (),
        )
        for stand in deviating
    )
    return Difference(kind, subject, title, tuple(stands), index, *rank(draft), findings)


def _stand(member: int, answer: Answer, draft: Draft, row: Versions, grid: Grid) -> Stand:
    scope = row.get(member) or methods.home_of(row[draft.holder], grid.siblings(draft.holder, member))
    assert scope
    line = answer.line or scope.line
    place = _location(scope, answer.theirs) if answer.theirs else Location(scope.module.path, scope.symbol, line, line)
    version = answer.theirs if answer.verdict in (Verdict.CONFLICT, Verdict.FOREIGN) else None
    code = _one_line(answer.gist[1] or _brief(version)) if version else ""
    return Stand(member, answer.verdict, place, code, answer.sentence)


def _location(scope: Scope, statement: Statement) -> Location:
    if statement is scope.statement:
        return Location(scope.module.path, scope.symbol, scope.line, scope.line)
    return Location(scope.module.path, scope.symbol, statement.line, statement.end_line)


def _brief(statement: Statement) -> str:
    if isinstance(statement, Parameter):
        return statement.name
    if statement.kind == "def":
        return str(getattr(statement.node, "name", ""))
    if isinstance(statement.node, ast.Assert):
        return f"assert {ast.unparse(statement.node.test)}"
    if statement.kind == "else":
        return f"else: {statement.children[-1].brief}"
    if statement.kind in ("if", "elif") and (statement.brief.endswith("…") or "\\\n" in statement.text):
        return f"{statement.kind} {ast.unparse(statement.parts[0])}"  # what differs is often the last clause
    return "@" * (statement.kind == "decorator") + statement.brief


def _one_line(code: str, most: int = 160) -> str:
    text = " ".join(code.replace("`", "'").split())
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _title(noun: str, subject: str, applying: list[Stand]) -> str:
    if not applying:
        return f"{noun.capitalize()} `{subject}` is a member's own"
    if all(stand.verdict is Verdict.CONFLICT for stand in applying):
        return f"{noun.capitalize()} `{subject}` differs"
    return f"{noun.capitalize()} `{subject}` is missing"


def _message(noun: str, subject: str, stand: Stand, source: Location) -> str:
    theirs = f"`{stand.place.symbol or stand.place.path}`"
    ours = f"`{source.symbol if source.path == stand.place.path and source.symbol else source.path}`"
    if stand.verdict is Verdict.CONFLICT:
        return f"{theirs} has `{stand.code}` where {ours} has `{subject}`."
    if stand.verdict is Verdict.FOREIGN:
        return f"The {noun} `{subject}` in {ours} does not seem to apply to {theirs}."
    return f"{theirs} lacks the {noun} `{subject}`, which {ours} has."
