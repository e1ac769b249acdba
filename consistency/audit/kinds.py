"""Names a difference, and picks the code that a reader must see of it."""

import ast

from consistency.audit.contrast import Answer
from consistency.audit.model import Kind
from consistency.findings import Verdict
from consistency.match.vocabulary import differing_tokens
from consistency.outline.effects import awaits_in
from consistency.outline.guards import flag_written, is_guard, settings_read
from consistency.outline.statements import Parameter, Statement
from consistency.outline.tokens import dotted

LONGEST = 160  # characters


def kind_of(answer: Answer) -> Kind:
    gap, ours, theirs = answer.gap, answer.asked[0], answer.theirs
    if gap is None or gap.pairing is None:
        return Kind.METHOD
    if isinstance(ours, Parameter):
        return Kind.DEFAULT if theirs else Kind.PARAMETER
    is_same = theirs is not None and gap.pairing.from_new.key(ours) == theirs.key
    if is_guard(ours) and theirs and not is_same and is_guard(theirs) and theirs.kind != "call":
        return Kind.CONDITION
    if theirs and ours.kind == theirs.kind and (ours.kind in ("raise", "except") or _leave_apart(ours, theirs)):
        return Kind.EXCEPTION
    if gap.check == "guard":
        return Kind.GUARD
    if theirs and is_same:
        return Kind.AWAIT if awaits_in(ours) != awaits_in(theirs) else Kind.PLACE
    pairs = differing_tokens(gap.pairing.from_new.tokens(ours), theirs.tokens) if theirs else []
    if pairs and all(token.is_value or token.is_operator or token.isupper() for pair in pairs for token in pair):
        is_constant = not gap.diff.new.is_function or settings_read(ours) != settings_read(theirs or ours)
        return Kind.FLAG if flag_written(ours) else Kind.CONSTANT if is_constant else Kind.VALUE
    if gap.check == "flag":
        return Kind.CONSTANT if theirs and not gap.diff.new.is_function else Kind.FLAG
    target = gap.pairing.target
    unread = {p.name for p in target.parameters}.difference(*(s.words for s in target.statements), ("self", "cls"))
    if answer.verdict is Verdict.MISSING and unread.intersection(map(gap.pairing.translate, gap.gained)):
        return Kind.USE
    return Kind.ARGUMENT if theirs and _own_keywords(ours, theirs) else Kind.BRANCH if ours.block else Kind.STATEMENT


def gist(statement: Statement, other: Statement | None, kind: Kind) -> str:
    """On one line. `other` is the version that it is set against."""
    if other and kind is Kind.EXCEPTION and statement.kind in ("if", "elif", "else"):
        text = f"{statement.brief}: {statement.children[-1].brief}"
    elif (
        other and (kind is Kind.ARGUMENT or statement.brief.endswith("…")) and (own := _own_keywords(statement, other))
    ):
        text = own[0]
    elif isinstance(statement, Parameter):
        text = f"{statement.name}={ast.unparse(statement.default)}" if other and statement.default else statement.name
    elif kind is Kind.METHOD:
        text = getattr(statement.node, "name", "")
    elif isinstance(statement.node, ast.Assert):
        text = f"assert {ast.unparse(statement.node.test)}"
    elif statement.kind in ("else", "try", "finally"):
        text = f"{statement.kind}: {statement.children[-1].brief}"
    elif statement.kind in ("if", "elif") and (statement.brief.endswith("…") or "\\\n" in statement.text):
        text = f"{statement.kind} {ast.unparse(statement.parts[0])}"  # what differs is often the last clause
    elif other and statement.brief == other.brief and statement.brief.endswith("…"):
        text = statement.text
    else:
        text = "@" * (statement.kind == "decorator") + statement.brief
    text = " ".join(text.replace("`", "'").split())
    return text if len(text) <= LONGEST else f"{text[: LONGEST - 1]}…"


def _leave_apart(ours: Statement, theirs: Statement) -> bool:
    """Two branches on one test, of which ours is a guard that ends in another way."""
    return is_guard(ours) and bool(ours.block) and ours.children[-1].key != theirs.children[-1].key


def _own_keywords(ours: Statement, theirs: Statement) -> list[str]:
    """Those that the other version leaves out of a call that both make, or gives another value."""
    calls = [[node for node in statement.nodes if isinstance(node, ast.Call)] for statement in (ours, theirs)]
    passed = {ast.unparse(keyword) for call in calls[1] for keyword in call.keywords}
    shared = (call for call in calls[0] if any(dotted(call.func) == dotted(other.func) for other in calls[1]))
    keywords = ((dotted(call.func), ast.unparse(keyword)) for call in shared for keyword in call.keywords)
    return [f"{callee}(…, {keyword})" for callee, keyword in keywords if keyword not in passed]
