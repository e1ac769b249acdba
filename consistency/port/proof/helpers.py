"""Part of condition 2: a helper that the port calls takes and does in the sibling what it does in the source."""

import ast
from collections.abc import Iterator

from consistency.match.align import ALIKE
from consistency.match.sequences import overlap
from consistency.outline.token_types import Token
from consistency.outline.tokens import tokens_of
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.side import Side, calls_of, occurrences_in, shared_writes
from consistency.port.proof.uses import CALLED, literal_in, subject_of


def helpers_agree(result: Result) -> Iterator[str]:
    for port in result.scopes:
        for written, use in port.touches:
            yield from _namesake(use.subject, port)
            yield from _other_effects(written, use.subject, port) if use.path[:1] == (CALLED,) else ()
        for written in port.written:
            yield from _other_parameters(written)
            yield from _other_defaults(written, port)


def _other_effects(written: Written, subject: Token, port: Ported) -> Iterator[str]:
    ours, theirs = written.ours.definition(subject), written.theirs.definition(port.translate(subject))
    if ours and theirs and ours.is_function and theirs.is_function and theirs not in port.copies:
        if differing := _effects(written.ours.inside(ours)) ^ _effects(written.theirs.inside(theirs)):
            yield f"the two versions of `{theirs.name}` differ in {min(words for words, _ in differing)}"


def _effects(side: Side) -> set[tuple[str, object]]:
    """Each with the words for it."""
    uses = (use.translated(side.translate) for use in shared_writes(side))
    raises = any(statement.kind == "raise" for statement in side.function.statements)
    return {(f"what they do to `{use.subject}`", use.action) for use in uses} | {("whether they raise", raises)}


def _namesake(subject: Token, port: Ported) -> Iterator[str]:
    """A function or class that is new to the source, where the sibling has an older one of that name."""
    old, source, was, _ = port.sides
    if (ours := source.definition(subject)) and subject.name not in old.function.module.top.identifiers:
        theirs = was.definition(port.translate(subject))
        if theirs and theirs.module is port.before.module and port.pairing.siblings.target.earlier(theirs):
            words = ({w.name for inner in s.walk() for w in inner.words if w != "self"} for s in (ours, theirs))
            if overlap(*words) < ALIKE:
                yield f"`{subject}` means something else in the sibling's file"


def _other_parameters(written: Written) -> Iterator[str]:
    """A helper takes each new argument for the same thing, and does nothing of its own to it."""
    ours, statement, theirs, twin, earlier = written
    known = [tokens_of(node) for node in earlier.nodes if isinstance(node, ast.expr)] if earlier else []
    given = {tuple(map(ours.translate, tokens_of(value))): (f, name) for f, name, value in ours.arguments(statement)}
    for helper, name, value in theirs.arguments(twin):
        original, our_name = given.get(tuple(tokens_of(value)), (None, name))
        if original is None or tokens_of(value) in known or original.module.source.text == helper.module.source.text:
            continue
        if our_name != name and all(our_name in f.bound and name in f.bound for f in (original, helper)):
            yield f"the sibling's `{helper.name}` takes its arguments in another order"
        ways = {found.use.translated(ours.translate).way for found in occurrences_in(original, our_name)}
        is_reshaped = earlier is not None or not subject_of(value)
        conversions = tokens_of(value.func)[-1:] if isinstance(value, ast.Call) else []
        for _, other, use in occurrences_in(helper, name):
            is_repeated = any(w in other.words and w not in original.words for w in conversions)
            if is_repeated or (is_reshaped and use.needs_a_value and use.way not in ways):
                yield f"the sibling's `{helper.name}` does more with `{name}`, in `{other.brief}`"


def _other_defaults(written: Written, port: Ported) -> Iterator[str]:
    """A new call leaves out a parameter, for which the two helpers have different values."""
    ours, statement, theirs, twin, earlier = written
    originals = {ours.translate(ours.inside(f).subject): f for f in filter(None, map(ours.helper, calls_of(statement)))}
    given = {(helper, name) for helper, name, _ in theirs.arguments(twin)}
    was_given = {name for _, name, _ in port.sides.before.arguments(earlier)} if earlier else set()
    for helper in filter(None, map(theirs.helper, calls_of(twin))):
        subject = theirs.inside(helper).subject
        defaults = {p.name: p.default for p in originals[subject].parameters} if subject in originals else {}
        for parameter in (p for p in helper.parameters if (helper, p.name) not in given):
            was_left_out = earlier and subject in earlier.words and parameter.name not in was_given
            if parameter.default and (default := defaults.get(parameter.name)) and not was_left_out:
                if literal_in(default) != literal_in(parameter.default):
                    yield f"the sibling's `{helper.name}` has another default for `{parameter.name}`"
