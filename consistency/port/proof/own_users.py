"""Part of condition 5: code of the sibling's own that depends on the edited code by a key, or without naming it."""

import ast
from collections.abc import Iterator

from consistency.match.diff import Action
from consistency.outline.guards import is_log
from consistency.outline.statements import SIGNATURE
from consistency.outline.token_types import Keyword, Token
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.surroundings import SELF, Linked, callers, own_among, sharers, whole_object_uses
from consistency.port.proof.uses import TESTED, literal_in, uses_in


def own_users_do_not_mind(result: Result) -> Iterator[str]:
    for port in result.scopes:
        yield from _retired_words(port)
    for port in (port for port in result.scopes if port.after.is_function):
        yield from _nameless_uses(port)
        yield from _implicit_uses(port)
        yield from _other_defaults(port)
        yield from _own_examples(port)


def _retired_words(port: Ported) -> Iterator[str]:
    """The source has given up a key, a label or a parameter's name, and the sibling goes on using it."""
    ours = port.sides.source
    for edit in (case.edit for case in port.cases if case.action is Action.CHANGE):
        lost = {word for word in edit.lost_words if word.is_text and word.name}
        lost |= {Keyword.of(name) for s in edit.olds if s.kind == "parameter" for name in s.assigned & edit.lost_words}
        links: list[tuple[Linked, Token]] = [
            (sharers, use.subject) for use in uses_in(edit.statement) if use.effect.writes
        ]
        links += [(callers, ours.subject)] * port.after.is_function
        for linked, subject in links if lost else ():
            retired = lost - {word for statement in linked(ours, subject) for word in statement.words}
            for user in linked(port.sides.after, port.translate(subject)):
                if (used := retired & user.words) and user not in port.in_source and not is_log(user):
                    yield f"the sibling's `{user.brief}` would go on using `{min(used).name}`"


def _nameless_uses(port: Ported) -> Iterator[str]:
    was = port.sides.before
    names = (name for statement in port.added.values() for name in sorted(statement.assigned))
    new = next((name for name in names if name.is_own_attribute and not was.setters(name)), None)
    required = port.required
    for user in own_among(port, whole_object_uses, SELF) if new or required else ():
        if "getattr" in user.words and required:
            yield f"the sibling's own `{user.brief}` may lead to a call without `{required[0]}`"
        elif "getattr" not in user.words and new:
            yield f"the sibling's own `{user.brief}` would take in `{new}` too"


def _implicit_uses(port: Ported) -> Iterator[str]:
    """Python calls these methods to test an object or to keep it in a set, so such code does not name them."""
    name, (_, ours, was, _) = port.after.name, port.sides
    if name in ("__len__", "__bool__", "__eq__", "__hash__") and ours.cls and was.cls:
        if name == "__eq__" and (own := was.cls.members.get("__hash__")) and "__hash__" not in ours.cls.members:
            yield f"the sibling's own `{own.name}` would have to agree with it"
        if not port.before.statements:  # it is new
            known = {" ".join(port.tokens(s)) for function in port.source.module.functions for s in function.statements}
            for function in port.before.module.functions:
                for user in (s for s in function.statements if s.key not in known):
                    is_tested = was.cls.name in function.identifiers and any(u.way == (TESTED,) for u in uses_in(user))
                    is_hashed = "set" in user.words or any(isinstance(n, ast.Set | ast.SetComp) for n in user.nodes)
                    if is_hashed if name in ("__eq__", "__hash__") else is_tested:
                        yield f"the sibling's own `{user.brief}` may work otherwise with `{name}`"


def _other_defaults(port: Ported) -> Iterator[str]:
    """A test for None, where the two stand for "not given" by different values."""
    defaults = {port.translate(p.name): p.default for p in port.source.parameters}
    for written, use in port.touches:
        if use.way == ("== None",) and (ours := defaults.get(name := port.translate(use.subject))):
            theirs = next((p.default for p in port.after.parameters if p.name == name), None)
            if theirs and literal_in(ours) == "None" != literal_in(theirs):
                yield f"the sibling has another default for `{name}` than `{written.twin.brief}` tests for"


def _own_examples(port: Ported) -> Iterator[str]:
    """A doctest calls the function too."""
    if ">>>" in port.before.text and ">>>" not in port.old_source.text:
        for statement in (s for s in port.changed.values() if s.kind not in SIGNATURE and not is_log(s)):
            yield f"the example in the sibling's docstring may not hold with `{statement.brief}`"
