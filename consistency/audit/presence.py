"""Asks a sibling for a guard, flag or parameter that one member has."""

import ast
from collections.abc import Iterator

from consistency.audit.beside import Beside
from consistency.audit.elsewhere import flag_elsewhere, guard_elsewhere, reworded
from consistency.audit.model import Answer, Kind
from consistency.findings import Verdict
from consistency.outline.guards import can_raise, flag_written, guard_helper, is_enum, is_guard, is_state, settings_read
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.statements import Parameter, Statement
from consistency.outline.tokens import bare

EARLY_EXIT = 0.8  # the weight of a guard that only leaves, beside one that raises
NESTED = 0.7  # of a guard within a branch, where the sibling's way there may already rule the case out
OWN_VALUE = 0.5  # of a guard on a variable that the sibling computes differently
REWORDED = 0.3  # of a guard that the sibling may have in other words
SETTING = 0.6  # of a branch on a setting, beside a state flag's write
OWN_FEATURE = 0.5  # of a parameter whose name is nowhere in the sibling, or that a `**` parameter would take


def kind_of(statement: Statement, scope: Scope, project: Project) -> Kind | None:
    """None for a statement whose absence an audit does not report."""
    if isinstance(statement, Parameter):
        return None if statement.stars else Kind.PARAMETER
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
    answer = beside.weigh(statement, kind, flags, _portable_helper(statement, flags, beside))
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
    words = (guard_helper(statement, beside.ours, beside.project) or statement).words
    unknown = (word for word in words if word.startswith("self.") and not beside.knows_attribute(word))
    return frozenset(flag for flag in unknown if cls and _only_serves_guards(flag, cls, beside))


def _portable_helper(statement: Statement, flags: frozenset[str], beside: Beside) -> str:
    """The name of the function that holds the guard, if the sibling has all that this function tests."""
    helper = guard_helper(statement, beside.ours, beside.project)
    if helper is None:
        return ""
    for word in {word for s in helper.statements if s.kind != "raise" for word in s.words} - flags - helper.bound:
        if word.startswith("self.") and not beside.knows_attribute(word):
            return ""
        if word in helper.module.top.bound and not beside.siblings.target.new.mentions(word):
            return ""
    return helper.name


def _only_serves_guards(flag: str, cls: Scope, beside: Beside) -> bool:
    methods = [method for method in cls.members.values() if method.has_attribute(bare(flag))]
    uses = [(s, method) for method in methods for s in method.statements if flag in s.words]
    writes = [(s, method) for s, method in uses if flag in s.writes]
    reads = [s for s, _ in uses if flag not in s.writes and s.kind != "raise"]
    values = [getattr(s.node, "value", None) for s, _ in writes]
    if not (reads and all(is_guard(s) and can_raise(s) for s in reads) and any(map(is_state, values))):
        return False
    if not all(is_state(value) or (isinstance(value, ast.Constant) and value.value is None) for value in values):
        return False
    return any(method.name != "__init__" and beside.siblings.counterparts.of(method) for _, method in writes)


def _foreign(answer: Answer, sentence: str) -> Answer:
    return answer._replace(verdict=Verdict.FOREIGN, sentence=sentence)


def _guard(guard: Statement, answer: Answer, beside: Beside) -> Answer:
    if option := next(_refused_options(guard, beside), None):
        return _foreign(answer, f"It refuses `{option}`, which the sibling supports.")
    branches = [holder for holder in guard.ancestors() if holder.kind in ("if", "elif", "else", "except")]
    for branch in branches:
        if (twin := beside.alignment.forward.get(branch)) and is_guard(twin) and not is_guard(branch):
            return Answer(Verdict.PRESENT, f"It stops at `{twin.brief}` already.")
    if guard.block and is_guard(guard.children[-1]) and beside.pairing.their_keys[beside.alignment.key(guard)]:
        return Answer(Verdict.PRESENT, "It has the same branch.")  # the guards within are asked for one by one
    if rival := reworded(guard, beside):
        sentence = "Both stop there in the same way, on tests that may mean the same."
        return Answer(Verdict.CONFLICT, sentence, rival, Kind.CONDITION, weight=REWORDED)
    only_leaves = guard.block and not can_raise(guard)
    weight = (EARLY_EXIT if only_leaves else 1) * (NESTED if branches else 1)
    return answer._replace(weight=weight * (OWN_VALUE if _tests_own_value(guard, beside) else 1))


def _refused_options(guard: Statement, beside: Beside) -> Iterator[str]:
    """Optional parameters that ours takes only to reject them, and that the sibling's function puts to use."""
    tested = [p.name for p in beside.ours.parameters if p.default and p.name in guard.words and "~Lt" not in guard.key]
    unused = (name for name in tested if not _uses(beside.ours, name, set(guard.walk())))
    return (name for name in unused if _uses(beside.theirs, beside.pairing.translate(name), set()))


def _tests_own_value(guard: Statement, beside: Beside) -> bool:
    """It tests a variable that the sibling comes by in another way."""
    earlier = [s for s in beside.ours.statements if s.line < guard.line and not s.assigned.isdisjoint(guard.words)]
    return bool(earlier) and earlier[-1] not in beside.alignment.forward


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


def _passed_on(beside: Beside) -> Iterator[Scope]:
    """The functions to which the sibling's hands its `**` parameter."""
    for statement in beside.theirs.statements:
        for node in statement.nodes:
            unpacks = isinstance(node, ast.Call) and any(keyword.arg is None for keyword in node.keywords)
            if unpacks and (callee := beside.project.callee(node, beside.theirs, beside.pairing.target_class)):
                yield callee
