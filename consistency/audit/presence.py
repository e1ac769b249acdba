"""Asks a sibling for a guard, flag or parameter that one member has."""

import ast
from collections.abc import Iterator

from consistency.audit.beside import Beside
from consistency.audit.elsewhere import flag_elsewhere, guard_elsewhere, raises
from consistency.audit.model import Answer, Kind
from consistency.findings import Verdict
from consistency.outline.guards import flag_written, guard_helper, is_enum, is_guard, is_state, settings_read
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.statements import Parameter, Statement
from consistency.outline.tokens import bare

EARLY_EXIT = 0.8  # the weight of a guard that only leaves, beside one that raises
NESTED = 0.7  # of a guard within a branch, where the sibling's way there may already rule the case out
SETTING = 0.6  # of a branch on a setting, beside a state flag's write
OWN_FEATURE = 0.5  # of a parameter whose name is nowhere in the sibling, or that a `**` parameter would take


def kind_of(statement: Statement, scope: Scope, project: Project) -> Kind | None:
    """None for a statement whose absence an audit does not report."""
    if isinstance(statement, Parameter):
        return None if statement.stars or statement.name in ("self", "cls") else Kind.PARAMETER
    if not scope.is_function:
        return Kind.FLAG if statement.kind == "assign" and is_enum(scope) else None
    if is_guard(statement) or guard_helper(statement, scope, project):
        return Kind.GUARD
    if flag_written(statement) or (statement.kind in ("if", "elif") and settings_read(statement)):
        return Kind.FLAG
    return None


def ask(statement: Statement, kind: Kind, beside: Beside) -> Answer:
    """For a statement of which the sibling has no version in the same place."""
    if isinstance(statement, Parameter):
        return _parameter(statement, beside)
    flags = portable_flags(statement, beside)
    answer = beside.weigh(statement, kind, flags)
    if answer.verdict is Verdict.PRESENT:
        return answer
    if elsewhere := (guard_elsewhere if kind is Kind.GUARD else flag_elsewhere)(statement, beside):
        return Answer(Verdict.PRESENT, f"It has this in another form, in `{elsewhere.symbol}`.")
    if answer.verdict is Verdict.FOREIGN:
        return answer
    if kind is Kind.GUARD:
        return _guard(statement, answer, beside)
    if (flag := flag_written(statement)) and not flags and not beside.knows_attribute(flag):
        return _foreign(answer, f"The sibling has no `{flag}`.")
    return answer._replace(weight=SETTING) if statement.block else answer


def portable_flags(statement: Statement, beside: Beside) -> frozenset[str]:
    """State flags in the statement that the sibling lacks, but could have: they only serve guards on shared methods."""
    cls = beside.ours.owner
    unknown = (word for word in statement.words if word.startswith("self.") and not beside.knows_attribute(word))
    return frozenset(flag for flag in unknown if cls and _only_serves_guards(flag, cls, beside))


def _only_serves_guards(flag: str, cls: Scope, beside: Beside) -> bool:
    methods = [method for method in cls.members.values() if method.has_attribute(bare(flag))]
    uses = [(s, method) for method in methods for s in method.statements if flag in s.words]
    writes = [(s, method) for s, method in uses if flag in s.writes]
    reads = [s for s, _ in uses if flag not in s.writes and s.kind != "raise"]
    values = [getattr(s.node, "value", None) for s, _ in writes]
    if not (reads and all(is_guard(s) and raises(s) for s in reads) and any(map(is_state, values))):
        return False
    if not all(is_state(value) or (isinstance(value, ast.Constant) and value.value is None) for value in values):
        return False
    return any(method.name != "__init__" and beside.siblings.counterparts.of(method) for _, method in writes)


def _foreign(answer: Answer, sentence: str) -> Answer:
    return answer._replace(verdict=Verdict.FOREIGN, sentence=sentence)


def _guard(guard: Statement, answer: Answer, beside: Beside) -> Answer:
    if option := _refused_option(guard, beside):
        return _foreign(answer, f"It refuses `{option}`, which the sibling supports.")
    branches = [holder for holder in guard.ancestors() if holder.kind in ("if", "elif", "else", "except")]
    for branch in branches:
        if (twin := beside.alignment.forward.get(branch)) and is_guard(twin) and not is_guard(branch):
            return Answer(Verdict.PRESENT, f"It stops at `{twin.brief}` already.")
    only_leaves = guard.block and not raises(guard)
    return answer._replace(weight=(EARLY_EXIT if only_leaves else 1) * (NESTED if branches else 1))


def _refused_option(guard: Statement, beside: Beside) -> str | None:
    """An optional parameter that ours takes only to reject it, and that the sibling's function puts to use."""
    inside = set(guard.walk())
    for parameter in beside.ours.parameters:
        name = parameter.name
        if (
            parameter.default
            and name in guard.words
            and "~Lt" not in guard.key
            and not _uses(beside.ours, name, inside)
        ):
            if _uses(beside.theirs, beside.pairing.translate(name), set()):
                return name
    return None


def _uses(scope: Scope, name: str, apart_from: set[Statement]) -> bool:
    return any(name in statement.words for statement in scope.statements if statement not in apart_from)


def _parameter(parameter: Parameter, beside: Beside) -> Answer:
    name, theirs = beside.pairing.translate(parameter.name), beside.theirs
    stars = {other.stars for other in theirs.parameters}
    if "**" in stars and (f"'{name}" in theirs.words or any(name in helper.bound for helper in _passed_on(beside))):
        return Answer(Verdict.PRESENT, "It takes this through its `**` parameter.")
    if "*" in stars and not (parameter.default or parameter.is_keyword_only):
        return Answer(Verdict.PRESENT, "It takes this through its `*` parameter.")
    answer = beside.weigh(parameter, Kind.PARAMETER)
    if answer.verdict is not Verdict.MISSING:
        return answer
    uses = [s for s in beside.ours.statements if parameter.name in s.words]
    own = [names for s in uses if s not in beside.alignment.forward and (names := beside.lacking(s, parameter.name))]
    if uses and len(own) == len(uses):
        return _foreign(answer, f"It is only used with `{own[0][0]}`, which the sibling does not have.")
    is_known = beside.siblings.target.new.mentions(name)
    return answer._replace(weight=(1 if is_known else OWN_FEATURE) * (OWN_FEATURE if "**" in stars else 1))


def unread(ours: Parameter, theirs: Parameter, beside: Beside) -> Answer | None:
    """Both take the parameter, and the sibling drops it: its callers ask for something and are not told."""
    if ours.stars or ours.name in ("self", "cls") or theirs.name.startswith("_") or beside.theirs.is_stub:
        return None
    if "locals" in beside.theirs.words or any(_mentions(s, theirs.name) for s in beside.theirs.statements):
        return None
    uses = [s for s in beside.ours.statements if ours.name in s.words and not is_guard(s) and s.kind != "delete"]
    if not uses or all(beside.lacking(s) for s in uses):
        return None
    shared = any(s in beside.alignment.forward for s in uses)
    sentence = f"It takes `{theirs.name}` and never reads it, while the other has `{uses[0].brief}`."
    return Answer(Verdict.MISSING, sentence, theirs, Kind.USE, weight=1 if shared else SETTING)


def _mentions(statement: Statement, name: str) -> bool:
    """Messages count too, which a statement's words leave out."""
    return any(isinstance(node, ast.Name) and node.id == name for node in statement.nodes)


def _passed_on(beside: Beside) -> Iterator[Scope]:
    """The functions to which the sibling's hands its `**` parameter."""
    for statement in beside.theirs.statements:
        for node in statement.nodes:
            if isinstance(node, ast.Call) and any(keyword.arg is None for keyword in node.keywords):
                if callee := beside.project.callee(node, beside.theirs, beside.pairing.target_class):
                    yield callee
