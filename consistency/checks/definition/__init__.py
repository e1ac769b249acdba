"""The `definition` check: did a new, deleted or altered function, class, field or import reach every sibling?"""

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import partial

from consistency.checks.context import Context
from consistency.checks.definition import family, parts, wholes
from consistency.checks.definition.findings import findings_for
from consistency.checks.definition.model import Alteration, Answer, Deed, Lack
from consistency.findings import Finding, Severity, Verdict
from consistency.match.member_diff import MemberDiff
from consistency.match.names import plain_name
from consistency.port.definitions import drafting, uses
from consistency.port.definitions.files import Files
from consistency.port.definitions.parts import port_bases, port_field, port_import
from consistency.port.text import DeclineError
from consistency.rules.groups import Group, is_modified


def run(context: Context, parity: Iterable[Finding]) -> Iterator[Finding]:
    """Also passes on the `parity` findings, but for the notes that one of its own replaces."""
    others = {finding.id: finding for finding in parity}
    for group in context.groups:
        if group.rule.severity("definition") is not Severity.OFF:
            for finding, lack in findings_for(group, _lacks(group, context)):
                if merged := _beside_parity(finding, lack, others):
                    if lack.copies:
                        context.ports.offer_copy(merged.id, lack.alteration.scope, lack.copies, lack.target)
                    elif lack.verdict is Verdict.MISSING:
                        context.ports.offer_step(merged.id, partial(port_definition, lack))
                    yield merged
    yield from others.values()


def port_definition(lack: Lack, files: Files) -> Files:
    (deed, noun, name, _, ours, _, _), siblings, target = lack[:3]
    if noun == "import":
        return port_import(ours, target, name, files)
    if noun == "bases" and not lack.facts.doubt:
        return port_bases(siblings, ours, target, files)
    if noun == "field" and deed is not Deed.REORDERED:
        return port_field(siblings, ours, target, name, files)
    if deed is Deed.ADDED:
        return drafting.add(siblings, ours, target, (lack.symbol or "").rpartition(".")[2], files)
    if deed is Deed.DELETED:
        return uses.remove(siblings, target, files)
    if deed is Deed.RENAMED:
        return uses.rename(siblings, ours, target, files)
    raise DeclineError(
        "either version may be the right one" if deed is Deed.DIFFERS else "its users may need edits too"
    )


def _lacks(group: Group, context: Context) -> list[Lack]:
    members = {diff: m for m in group.members if m.is_python and m.new_path and (diff := context.diff(m))}
    older = [diff for diff in members if not _is_newcomer(diff)]
    found = list(family.unimplemented(older, context))
    asked: set[Hashable] = set()
    for diff, member in members.items():
        with context.skipping_unreadable(member.path):
            if older and diff not in older:
                models = [other for other in older if group.binds(members[other])]
                found += family.owed([context.siblings(group, other, diff) for other in models])
            elif group.binds(member) and is_modified(member, context.comparison):
                others = [other for other in older or members if other is not diff]
                for module in (wholes, parts):
                    for alteration in module.alterations(diff):
                        # What several members of a family did is asked once, so the cost is linear in its size.
                        if len(others) == 1 or _subject(alteration) not in asked:
                            asked.add(_subject(alteration))
                            answers = [module.ask(alteration, context.siblings(group, diff, o)) for o in others]
                            found += _in_family(alteration, answers, group, context)
    unique: dict[Hashable, Lack] = {}
    for lack in found:
        alteration = lack.alteration
        place = (lack.target, lack.symbol, alteration.deed, alteration.name)
        is_twins = alteration.deed is Deed.DIFFERS and alteration.noun != "parameter"
        if not (group.rule.ignores(lack.symbol) or group.rule.ignores(alteration.scope.symbol)):
            unique.setdefault(frozenset((alteration.scope, lack.target)) if is_twins else place, lack)
    return list(unique.values())


def _is_newcomer(diff: MemberDiff) -> bool:
    return diff.old is diff.new or not (diff.old.roots or any(map(diff.earlier, diff.new.roots.values())))


def _subject(alteration: Alteration) -> Hashable:
    """Equal for the same deed in two members, whose main classes have names of their own."""
    scope = alteration.scope
    holder = scope.owner if alteration.is_whole or scope.is_function else scope
    is_main = holder is max(scope.module.classes, key=lambda cls: len(cls.members), default=None)
    return alteration.deed, alteration.noun, plain_name(alteration.name), holder and (is_main or holder.name)


def _in_family(alteration: Alteration, answers: list[Answer], group: Group, context: Context) -> Iterator[Lack]:
    """What most members share binds the rest, and one member's quirk binds nobody, unless that one leads."""
    lacks = [answer for answer in answers if isinstance(answer, Lack)]
    agreeing = 1 + answers.count(True) + sum(lack.alteration.deed is Deed.DIFFERS for lack in lacks)
    members = 1 + len(answers) - answers.count(False)
    for lack in lacks:
        if group.rule.leader and alteration.deed is Deed.ADDED and family.is_abstract(alteration.scope):
            facts = lack.facts._replace(binding="the group's leader declares it abstract")
            yield lack._replace(facts=facts, verdict=Verdict.MISSING)
        elif group.rule.leader or lack.alteration.deed is Deed.DIFFERS:
            yield lack
        else:
            yield lack._replace(facts=lack.facts._replace(family=(agreeing, members)))
    is_lone_deletion = alteration.is_whole and alteration.deed is Deed.DELETED and 2 * agreeing <= members > 2
    if is_lone_deletion and not group.rule.leader:
        others = [context.siblings(group, lack.siblings.target, alteration.diff) for lack in lacks]
        yield from family.owed(others, only={alteration.name})


def _beside_parity(finding: Finding, lack: Lack, others: dict[str, Finding]) -> Finding | None:
    """Nothing is reported twice, and a new function stands or falls with the edit that calls it."""
    alteration, source = lack.alteration, finding.source
    lines = {(line.mark, line.number) for line in finding.changed}
    added = range(source.line, source.end_line + 1) if source and alteration.deed is Deed.ADDED else ()
    for other in list(others.values()):
        if not (source and other.source) or (other.group, other.path) != (finding.group, finding.path):
            continue
        if other.source.path != source.path or alteration.deed is Deed.DIFFERS:
            continue
        is_inside = bool(other.changed) and all((line.mark, line.number) in lines for line in other.changed)
        is_inside = is_inside or (other.source.line in added and other.source.end_line in added)
        if is_inside and other.verdict is Verdict.FOREIGN and finding.verdict is not Verdict.FOREIGN:
            del others[other.id]
            finding = finding._replace(former_ids=(*finding.former_ids, *other.ids))
        elif is_inside and (alteration.noun == "field" or finding.verdict is Verdict.FOREIGN):
            return None
        elif other.verdict is not Verdict.FOREIGN and _go_together(other, lack, is_inside):
            finding = finding._replace(change=other.change, feature=other.feature)
            if other.is_open:
                finding = finding._replace(title=other.title)
            else:
                others[other.id] = other._replace(title=finding.title)
    return finding


def _go_together(other: Finding, lack: Lack, is_inside: bool) -> bool:
    """The edit uses what the definition brings, or sets up the state that the definition uses."""
    alteration, scope = lack.alteration, lack.alteration.scope
    text = "\n".join(line.text for line in other.changed if line.mark == "+")
    used, old = set(re.findall(r"self\.(\w+)", text)), alteration.diff.old.module.top.identifiers
    if alteration.noun == "bases":
        return any((used - old) & base.bound for base in lack.siblings.project.lineage(scope)[1:])
    if alteration.deed is not Deed.ADDED:
        return False
    is_setup = alteration.is_whole and (other.symbol or "__init__").endswith("__init__")
    state = set(re.findall(r"(?m)^(?:\s*self\.)?(\w+)\s*[:=]", text)) & scope.identifiers - old
    return (other.is_open and (is_inside or alteration.name in used)) or (is_setup and bool(state))
