"""The `require` check: a group's contract holds in every member that has the function."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress

from consistency.checks.context import Context
from consistency.checks.faults import Fault, Skipping, introduced, listed
from consistency.checks.require.contracts import Obligation, obligations
from consistency.checks.require.donors import Donation, donation
from consistency.errors import UnreadableError, did_you_mean
from consistency.findings import Finding, Severity, Verdict
from consistency.outline.project import Project
from consistency.presence.requirements import Proof
from consistency.rules.groups import Group, groups_in_change
from consistency.rules.model import Rules, RulesError

Line = tuple[str, int]  # a path and a line number, at the base


def run(context: Context, parity: Iterable[Finding] = ()) -> Iterator[Finding]:
    """Also passes on the `parity` findings, as notes if they ask a sibling to break the contract too."""
    groups, parity = _with_contracts(context.groups), list(parity)
    if mistakes(context.new, context.rules, groups):  # a pattern's other groups may have the function
        everywhere = _with_contracts(groups_in_change(context.rules, context.comparison))
        _validate(context.new, context.rules, everywhere, groups)
    breaches: set[Line] = set()
    for group in groups:
        yield from _check(group, context, parity, breaches)
    overruled = {finding.change for finding in parity if breaches & _lines_removed(finding, context)}
    for finding in parity:
        if finding.change in overruled and finding.is_open:
            advice = "The rules `require` this code. Restore it, or change the rules for every sibling."
            finding = finding._replace(severity=Severity.NOTE, verdict=Verdict.FOREIGN, advice=advice)
        yield finding


def _check(group: Group, context: Context, parity: list[Finding], breaches: set[Line]) -> Iterator[Finding]:
    """Adds to `breaches` the lines with which each newly broken function used to comply."""
    owed = list(obligations(group, context.new, context.skipping_unreadable))
    gaps = _gaps(owed, context.skipping_unreadable)
    earlier = list(obligations(group, context.old, _ignoring_unreadable, at_base=True)) if gaps else []
    brought = list(introduced(context, gaps, lambda: _gaps(earlier, _ignoring_unreadable)))
    # The change that gives a group the flag starts its contract, so none of that flag's gaps is old debt.
    started = {
        obligation.entry.flag for obligation in owed if gaps and obligation.proof and _is_new_flag(obligation, earlier)
    }
    asked = {(f.path, f.symbol) for f in parity if f.is_open and f.check in ("guard", "flag")}
    brought += [
        fault
        for fault, gap in gaps.items()
        if gap.entry.flag in started and fault not in brought and asked.isdisjoint(_places_to_comply(gap))
    ]
    for fault in brought:
        gap = gaps[fault]
        for old in earlier:
            if (old.entry, old.function.symbol) == (gap.entry, gap.function.symbol):
                breaches.update(_lines_of(old.proof))
        with context.skipping_unreadable(fault.scope.module.path):
            is_on_its_way = gap.entry.flag in started and any(path == gap.member.path for path, _ in asked)
            given = donation(gap, owed, group, brings_flag=is_on_its_way)
            finding = _finding(fault, group, given)
            if given.proof:
                context.ports.offer_copy(finding.id, given.proof.scope, given.proof.statements, fault.scope, gap.cls)
            yield finding


def _is_new_flag(obligation: Obligation, earlier: list[Obligation]) -> bool:
    texts = {old.function.module.source.text for old in earlier}
    is_named = any(flag in text for text in texts for flag in obligation.inspector.flags)
    return not is_named and not any(old.proof for old in earlier if old.entry.flag == obligation.entry.flag)


def _places_to_comply(gap: Obligation) -> set[tuple[str, str | None]]:
    """Where a ported guard or write would close the gap: the function, and for a write its helpers too."""
    scopes = {gap.function}
    if gap.entry.kind == "sets":
        scopes |= {step.scope for step in gap.inspector.steps(gap.function)}
    return {(scope.module.path, scope.symbol) for scope in scopes}


def _lines_of(proof: Proof | None) -> Iterator[Line]:
    while proof:
        for statement in proof.statements:
            yield from ((statement.source.path, line) for line in range(statement.line, statement.last_line + 1))
        proof = proof.through


def _lines_removed(finding: Finding, context: Context) -> set[Line]:
    path = context.comparison.follow(finding.source.path)[0] if finding.source else None
    return {(path, line.number) for line in finding.changed if path and line.mark == "-"}


def standing(project: Project, rules: Rules, groups: list[Group], skipping: Skipping) -> Iterator[Finding]:
    groups = _with_contracts(groups)
    _validate(project, rules, groups, groups)
    for group in groups:
        for fault in _gaps(list(obligations(group, project, skipping)), skipping):
            yield _finding(fault, group, Donation(None, ""))


def mistakes(project: Project, rules: Rules, groups: list[Group]) -> list[tuple[int, str]]:
    """The line and message for each name in a `require` entry that matches no function of any member."""
    found = []
    for rule in (rule for rule in rules.groups if rule.require):
        instances = [group for group in groups if group.rule.name == rule.name]
        unmatched = {(entry, glob): None for entry in rule.require for glob in entry.functions if instances}
        with suppress(UnreadableError, RecursionError):  # a member that cannot be read may hold the function
            owed = (one for group in instances for one in obligations(group, project, lambda _: nullcontext()))
            for named in ((one.entry, glob) for one in owed for glob in one.globs):
                unmatched.pop(named, None)
            for entry, glob in unmatched:
                paths = {member.new_path for group in instances for member in group.members if member.is_python}
                names = {function.name for path in paths if path for function in project.module(path).functions}
                cure = did_you_mean(glob, sorted(names)) or " Correct the name, or take it out."
                found.append((entry.line, f"`{glob}` under `require` matches no function in `{rule.name}`.{cure}"))
    return found


def _validate(project: Project, rules: Rules, groups: list[Group], in_view: list[Group]) -> None:
    names = {group.rule.name for group in in_view}
    if found := mistakes(project, rules, [group for group in groups if group.rule.name in names]):
        raise RulesError(rules.path, found)


def _with_contracts(groups: list[Group]) -> list[Group]:
    return [group for group in groups if group.rule.require and group.rule.severity("require") is not Severity.OFF]


def _gaps(owed: list[Obligation], skipping: Skipping) -> dict[Fault, Obligation]:
    """One for each function, however many members inherit it."""
    gaps = {}
    for obligation in owed:
        with skipping(obligation.function.module.path):
            if obligation.is_broken:
                place = obligation.function, obligation.entry.kind, obligation.entry.flag
                gaps[place] = _fault(obligation, owed), obligation
    return dict(gaps.values())


def _fault(obligation: Obligation, owed: list[Obligation]) -> Fault:
    entry, function = obligation.entry, obligation.function
    evidence = [f"The rules ask for this in {listed(entry.functions)} (line {entry.line})."]
    if obligation.cls and function.owner is not obligation.cls:
        evidence.append(f"`{obligation.cls.symbol}` in `{obligation.cls.module.path}` inherits it.")
    kept = [
        other.function.symbol or ""
        for other in owed
        if other.entry == entry and other.is_twin(obligation) and other.proof
    ]
    if kept:
        evidence.append(f"It holds in {listed(kept)}.")
    if entry.kind == "sets":
        lack, advice = f"does not set `{entry.flag}`", f"Set `{entry.flag}` there, or in a helper that it calls."
    elif late := obligation.inspector.late_guard(function):
        lack = f"is not guarded by `{entry.flag}` before its work"
        evidence.append(f"The guard on line {late.line} comes after other work, or does not always run.")
        advice = "Move that guard to the top of the function."
    else:
        lack, advice = f"is not guarded by `{entry.flag}`", f"Start the function with a guard on `{entry.flag}`."
    title = f"`{function.symbol}` {lack}"
    message = f"{title}, as the rules require."
    return Fault((entry.kind, entry.flag), function, function.line, title, message, tuple(evidence), advice)


def _finding(fault: Fault, group: Group, given: Donation) -> Finding:
    finding = fault.finding("require", group.rule.severity("require"), group.rule.name)
    if given.proof and given.remark:  # the plan writes its own advice
        return finding._replace(evidence=(*finding.evidence, given.remark))
    return finding._replace(advice=f"{finding.advice} {given.remark}".strip())


def _ignoring_unreadable(path: str) -> suppress:
    return suppress(UnreadableError, RecursionError)
