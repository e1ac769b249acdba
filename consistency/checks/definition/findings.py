"""Words what siblings lack as findings, with one change id for all that belongs to one feature."""

from collections.abc import Hashable, Iterator

from consistency.checks.definition.confidence import rate
from consistency.checks.definition.model import Alteration, Deed, Lack
from consistency.checks.faults import place_excerpt
from consistency.checks.parity.ids import scope_name
from consistency.findings import Excerpt, ExcerptLine, Finding, Location, Severity, Verdict, stable_id
from consistency.match.names import name_parts
from consistency.match.sequences import connected
from consistency.rules.groups import Group

MOST_LINES = 12  # of a definition that a finding shows


def findings_for(group: Group, lacks: list[Lack]) -> Iterator[tuple[Finding, Lack]]:
    identities = {lack.alteration: _identity(group, lack.alteration) for lack in lacks}
    first = {identity: alteration for alteration, identity in reversed(identities.items())}
    applying = (lack for lack in lacks if lack.verdict is not Verdict.FOREIGN)
    ties = ((first[identities[lack.alteration]], tie) for lack in applying for tie in _ties(lack))
    features = {identities[each]: found for found in connected([*first.values()][::-1], ties) for each in found}
    for lack in lacks:
        yield _finding(group, lack, features[identities[lack.alteration]]), lack


def _ties(lack: Lack) -> Iterator[Hashable]:
    """One names the other, or both use a name that is new to the file; or a new member owes both."""
    alteration, diff = lack.alteration, lack.alteration.diff
    if diff.old.module is diff.new.module:
        yield lack.siblings.target if "abstract" not in alteration.noun else diff.new.path
    elif alteration.is_whole and alteration.deed in (Deed.ADDED, Deed.DELETED):
        other = (diff.old if alteration.new else diff.new).module.top.identifiers
        words = (word for scope in alteration.scope.walk() for word in scope.words)
        names = {word.name for word in words if word.is_own_attribute} - other | {alteration.name}
        names |= {part for part in name_parts(alteration.name) if not any(part in name.lower() for name in other)}
        yield from ((diff, alteration.deed, name) for name in names)
    else:
        yield diff, alteration.noun, alteration.scope


def _identity(group: Group, alteration: Alteration) -> str:
    """For a deleted function, this is the id that it had as a note of the `code` check."""
    scope, statements = alteration.scope, (alteration.old, alteration.new)
    content = () if alteration.is_whole else (alteration.name, *(s.written.key if s else "" for s in statements))
    return stable_id(group.rule.name, scope.module.path, scope_name(scope), alteration.deed, *content)


def _finding(group: Group, lack: Lack, feature: list[Alteration]) -> Finding:
    alteration, target = lack.alteration, lack.target
    own, *_ = identities = [_identity(group, each) for each in (alteration, *feature)]
    source, first = _source(alteration), feature[0]
    more = f", with {len(feature) - 1} more" * (len(feature) > 1)
    finding = Finding(
        id=stable_id(own, target.module.path, scope_name(target)),
        change=stable_id(*sorted(identities[1:])) if more else own,
        former_ids=(own,) if more else (),
        check="definition",
        severity=Severity.NOTE,
        group=group.rule.name,
        message=lack.message,
        path=target.module.path,
        symbol=lack.symbol,
        line=lack.line,
        source=source,
        verdict=lack.verdict,
        title=lack.title or f"{first.noun.capitalize()} `{first.name.rstrip('(/)')}` {first.deed}{more}",
        evidence=lack.evidence,
        changed=_excerpt(alteration),
        place=place_excerpt(target.module.source, lack.line),
        # The line of an addition is a neighbour's, whose waiver says nothing about it.
        waivable_at=(
            (source.path, source.line),
            (target.module.path, target.line if alteration.deed is Deed.ADDED else lack.line),
        ),
    )
    if lack.verdict is Verdict.FOREIGN:
        return finding
    confidence, score, reason = rate(lack.facts)
    severity = group.rule.severity_at("definition", confidence)
    return finding._replace(severity=severity, confidence=confidence, score=score, reason=reason)


def _source(alteration: Alteration) -> Location:
    """What is gone shows at the class that held it."""
    scope, new = alteration.scope, alteration.new
    if new:
        last = new.last_line if alteration.deed is Deed.ADDED else new.end_line
        return Location(scope.module.path, scope.symbol, new.line, last)
    module = alteration.diff.new.module
    holder = (scope.owner and module.scope_named_like(scope.owner)) if alteration.is_whole else scope
    return Location(module.path, scope.symbol, *[(holder or module.top).line] * 2)


def _excerpt(alteration: Alteration) -> Excerpt:
    lines = []
    for statement in filter(None, (alteration.old, alteration.new)):
        last = statement.end_line if alteration.old and alteration.new else statement.last_line
        for number in range(statement.line, last + 1)[:MOST_LINES]:
            text = statement.source.lines[number - 1]
            lines.append(ExcerptLine("-" if statement is alteration.old else "+", number, text))
    return tuple(lines)
