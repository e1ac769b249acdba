"""Parameters that a sibling takes and loses: it never reads them, or does not pass them on."""

import ast
from collections.abc import Iterator

from consistency.audit.beside import Beside
from consistency.audit.model import Answer, Kind
from consistency.findings import Verdict
from consistency.outline.guards import is_guard
from consistency.outline.statements import Parameter, Statement
from consistency.outline.tokens import bare, dotted, is_log_call, is_name, tokens_of

OTHER_VALUE = 0.6  # the weight of an argument that is no parameter, or of a use in code that only one has
LITERAL = 0.3  # of a literal argument, which may only spell out the default


def unread(ours: Parameter, theirs: Parameter, beside: Beside) -> Answer | None:
    """Both take the parameter, and the sibling drops it: its callers ask for something and are not told."""
    if ours.stars or theirs.name.startswith("_") or beside.theirs.is_stub:
        return None
    if not {"locals", theirs.name}.isdisjoint(_variables(beside.theirs.statements)):
        return None
    uses = [s for s in beside.ours.statements if ours.name in s.words and not is_guard(s) and s.kind != "delete"]
    if all(beside.lacking(use) for use in uses):
        return None
    weight = 1 if any(use in beside.alignment.forward for use in uses) else OTHER_VALUE
    sentence = f"It takes `{theirs.name}` and never reads it, while the other has `{uses[0].brief}`."
    return Answer(Verdict.MISSING, sentence, theirs, Kind.USE, weight=weight)


def unpassed(ours: Statement, theirs: Statement, beside: Beside) -> Answer | None:
    """A keyword that the sibling could pass too: the callee is the same, and it has the value."""
    calls = {tuple(tokens_of(node.func)): node for node in theirs.nodes if isinstance(node, ast.Call)}
    for call in (node for node in ours.nodes if isinstance(node, ast.Call) and not is_log_call(node)):
        other = calls.get(tuple(map(beside.pairing.translate, tokens_of(call.func))))
        for keyword in _extra_keywords(call, other, beside) if other else ():
            value = keyword.value
            is_passed_on = any(dotted(value) == parameter.name for parameter in beside.ours.parameters)
            weight = 1 if is_passed_on else LITERAL if isinstance(value, ast.Constant) else OTHER_VALUE
            gist = f"{dotted(call.func)}(…, {ast.unparse(keyword)})"
            sentence = "Both make this call, and the sibling has all that the argument reads."
            return Answer(Verdict.MISSING, sentence, theirs, Kind.ARGUMENT, weight=weight, gist=(gist, ""))
    return None


def _extra_keywords(ours: ast.Call, theirs: ast.Call, beside: Beside) -> list[ast.keyword]:
    if len(theirs.args) != len(ours.args) or any(keyword.arg is None for keyword in theirs.keywords):
        return []
    passed = {f"{keyword.arg}=" for keyword in theirs.keywords}
    extra = [k for k in ours.keywords if k.arg and beside.pairing.translate(f"{k.arg}=") not in passed]
    if not extra or len(ours.keywords) - len(extra) < len(passed):
        return []  # if each has keywords of its own, these are two ways to call it
    if callee := beside.project.callee(theirs, beside.theirs, beside.pairing.target_class):
        accepted = {parameter.stars or parameter.name for parameter in callee.parameters}
        extra = [keyword for keyword in extra if not accepted.isdisjoint((keyword.arg, "**"))]
    return [keyword for keyword in extra if all(_has(word, beside) for word in tokens_of(keyword.value))]


def _has(token: str, beside: Beside) -> bool:
    if not is_name(token):
        return True
    if token.startswith("self."):
        return beside.knows_attribute(token)
    theirs = beside.pairing.translate(token)
    if token not in beside.ours.bound:
        return beside.siblings.target.new.mentions(bare(theirs))
    # A parameter that the sibling never reads is told once, by `unread`.
    return theirs in beside.theirs.bound and theirs in _variables(beside.theirs.statements)


def _variables(statements: list[Statement]) -> Iterator[str]:
    """Those in messages too, which a statement's words leave out."""
    return (node.id for statement in statements for node in statement.nodes if isinstance(node, ast.Name))
