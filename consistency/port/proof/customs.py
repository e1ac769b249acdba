"""Part of condition 2: the port brings nothing in which the two are known to differ.

Where both have a statement and word it differently, each follows a custom of its own: a unit, or a kind of key.
New code follows the source's. So it must not use a subject that such a difference is about.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterator

from consistency.outline.guards import is_log
from consistency.outline.statements import Statement
from consistency.outline.token_types import Attribute, Keyword, Token
from consistency.outline.tokens import dotted, tokens_of
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.texts import text_types, words_in
from consistency.port.proof.uses import ANY_ITEM, TESTED, Effect, Translate, Use, literal_in, subject_of, uses_in
from consistency.port.proof.versions import Version, versions_in

_UNITS = (60, 1000, 1024)
_NUMBERS, _KEYS, _ITEMS, _LABELS = "numbers", "keys", "items", "labels"


def customs_agree(result: Result) -> Iterator[str]:
    for port in result.scopes:
        for written in port.written:
            yield from _other_callee(written) if written.earlier else ()
        for written, use in port.touches:
            if use.subject != "self" and not is_log(written.twin) and written.twin.kind != "parameter":
                for version in _used_otherwise(written, use, port):
                    yield f"the two differ in how they use `{use.subject}`: the sibling has `{version.theirs.brief}`"


def _other_callee(written: Written) -> Iterator[str]:
    """A new keyword goes to another module of the standard library, which does not mimic others as packages do."""
    known = written.earlier.words if written.earlier else frozenset()
    ours, theirs = (
        {k.arg: side.values.callee(dotted(call.func)) for call in statement.calls for k in call.keywords if k.arg}
        for side, statement in ((written.ours, written.statement), (written.theirs, written.twin))
    )
    for keyword in sorted(k for k in ours.keys() & theirs.keys() if Keyword.of(k) not in known):
        mine, other = ours[keyword], theirs[keyword]
        packages = [name.partition(".")[0] for name in (mine, other) if isinstance(name, str)]
        if len(set(packages)) == 2 and packages[1] in sys.stdlib_module_names:
            yield f"nothing shows that `{other}` takes `{keyword}`, as `{mine}` does"


def _used_otherwise(written: Written, use: Use, port: Ported) -> Iterator[Version]:
    if _suits_any_custom(use):
        return
    subject, side = use.subject, written.ours
    if side.is_local(subject):
        versions = list(versions_in(port.pairing)) if side.function is port.source else []
    else:
        versions = port.versions.differing_in(re.escape(subject))
    for version in (version for version in versions if subject in version.ours.words and not is_log(version.ours)):
        if use.effect is Effect.SETS:
            is_repeated = version.ours.key == written.statement.key and version.ours.kind == "assign"
            if is_repeated and literal_in(version.ours.parts[-1]) and version.theirs.key != written.twin.key:
                yield version
        elif _is_in_another_unit(subject, version):
            yield version
        elif any(_is_about_the_same(other, use) for other in uses_in(version.ours)):
            if version.translate(subject) not in version.theirs.words:
                yield from [version] * _is_swapped(subject, version)
            elif side.is_data(subject):
                yield from [version] * _keeps_other_company(use, written.twin, version)


def _suits_any_custom(use: Use) -> bool:
    """To be missing, empty or negative is the same in any unit or encoding."""
    return not use.path and (use.taker in (TESTED, "len") or use.operand in ("None", "0", "''"))


def _is_in_another_unit(subject: Token, version: Version) -> bool:
    """Both set it to a number, and the one is the other in milliseconds, kilobytes or the like."""
    values = [getattr(s.parts[-1], "value", None) for s in version[:2] if s.kind == "assign"]
    numbers = [value for value in values if isinstance(value, int | float) and value > 0]
    return (
        subject in version.ours.assigned
        and len(numbers) == 2
        and max(numbers) in (min(numbers) * unit for unit in _UNITS)
    )


def _is_about_the_same(other: Use, use: Use) -> bool:
    is_same_part = other.overlaps(use) and other.part[:1] in (use.part[:1], (), (ANY_ITEM,))
    return other.subject == use.subject and other.effect is not Effect.SETS and is_same_part


def _keeps_other_company(use: Use, twin: Statement, version: Version) -> bool:
    """A method's arguments count where the port passes it a text."""
    ours, theirs, translate = version
    mine, others = _company(ours, use.subject, translate), _company(theirs, translate(use.subject), lambda token: token)
    if not use.path and (mine[_NUMBERS] != others[_NUMBERS] or _is_opened(use.subject, version)):
        return True
    roles = [_KEYS, _ITEMS, *[_LABELS] * (use.way == ("",))]
    roles += use.translated(translate).path[:1] if text_types(twin.nodes) else ()
    return any(mine[role] and others[role] and mine[role] != others[role] for role in roles)


def _is_opened(subject: Token, version: Version) -> bool:
    """The source passes the value on, and the sibling a part of it."""
    ours, theirs = (
        {bool(use.path) for use in uses_in(statement) if use.subject == name and use.effect is not Effect.SETS}
        for statement, name in ((version.ours, subject), (version.theirs, version.translate(subject)))
    )
    return ours == {False} and theirs == {True}


def _is_swapped(subject: Token, version: Version) -> bool:
    """The sibling has another name in its place, and the rest as it is."""
    ours, theirs = list(map(version.translate, version.ours.tokens)), version.theirs.tokens
    swaps = {(a, b.is_name) for a, b in zip(ours, theirs, strict=False) if a != b}
    return len(ours) == len(theirs) and swaps == {(version.translate(subject), True)}


def _company(statement: Statement, subject: Token, translate: Translate) -> dict[str, set[Hashable]]:
    """What the subject is worked out with, looked up by, or given. Each method's arguments go by its name."""
    found: dict[str, set[Hashable]] = defaultdict(set)
    for node in (statement.node, *statement.nodes):
        role, parts = "", list[ast.expr]()
        match node:
            case ast.BinOp(left, operator, right) if subject in map(subject_of, (left, right)):
                found[_NUMBERS].add((type(operator), *filter(str.isdigit, words_in((left, right)))))
            case ast.Assign([ast.Subscript(table)], value) if subject_of(table) == subject:
                role, parts = _ITEMS, [value]
            case ast.Subscript(table, key) | ast.Compare(key, [ast.In() | ast.NotIn()], [table]):
                role, parts = _KEYS, [key] * (subject_of(table) == subject and not literal_in(key))
            case ast.keyword(label, value) if label and subject_of(value) == subject:
                found[_LABELS].add(translate(Keyword.of(label)))
            case ast.Call(ast.Attribute(holder, method), arguments) if subject_of(holder) == subject:
                role, parts = translate(Attribute.of(method)), arguments
        if parts:
            tokens = map(translate, tokens_of(*parts))
            found[role].add(tuple(t for t in tokens if role in (_KEYS, _ITEMS) or not t.is_variable))
    return found
