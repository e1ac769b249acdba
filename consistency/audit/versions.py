"""Compares two versions of one statement: defaults, limits, exception types and arguments."""

import ast
from collections.abc import Iterable, Iterator

from consistency.audit.arguments import unpassed
from consistency.audit.beside import Beside
from consistency.audit.model import Answer, Kind
from consistency.findings import Verdict
from consistency.match.names import name_parts, plain_name
from consistency.outline.guards import can_raise, flag_written, is_guard, settings_read
from consistency.outline.module import Scope
from consistency.outline.statements import Parameter, Statement
from consistency.outline.tokens import bare, dotted, is_name, is_variable, tokens_of

LOOSE = 0.6  # the weight of a difference in more than a value
NAMING = 0.3  # of one in a text or a name, which is how siblings tell themselves apart
_NEAR_SYNONYMS = ({"~Is", "~Eq"}, {"~IsNot", "~NotEq"}, {"#None", "#False"})


def compare(ours: Statement, theirs: Statement, beside: Beside) -> Answer | None:
    """None if the two differ in no way that an audit reports."""
    if isinstance(ours, Parameter) and isinstance(theirs, Parameter):
        return _default(ours, theirs, beside)
    if ours.kind == theirs.kind and ours.kind in ("raise", "except"):
        return _exception(ours, theirs, beside)
    if beside.alignment.is_exact(ours):
        return _outcome(ours, theirs) or Answer(Verdict.PRESENT, theirs=theirs)
    if beside.pairing.their_keys[key := beside.alignment.key(ours)] >= beside.pairing.our_keys[key]:
        return Answer(Verdict.PRESENT)  # it is there, and the alignment chose its neighbour
    if is_guard(ours) and is_guard(theirs):
        return _condition(ours, theirs, beside)
    return _setting_default(ours, theirs) or _value(ours, theirs, beside) or unpassed(ours, theirs, beside)


def _differs(kind: Kind, theirs: Statement, weight: float = 1, gist: tuple[str, str] = ("", "")) -> Answer:
    return Answer(Verdict.CONFLICT, "", theirs, kind, weight=weight, gist=gist)


def _foreign(kind: Kind, theirs: Statement, name: str) -> Answer:
    return Answer(Verdict.FOREIGN, f"It uses `{name}`, which only one of them has.", theirs, kind)


def _default(ours: Parameter, theirs: Parameter, beside: Beside) -> Answer:
    left, right = _resolved(ours.default, beside.ours), _resolved(theirs.default, beside.theirs)
    if _plain(map(beside.pairing.translate, left)) == _plain(right) or left == right:
        return Answer(Verdict.PRESENT, theirs=theirs)
    gist = _with_default(ours), _with_default(theirs)
    if not (left and right):
        return _differs(Kind.DEFAULT, theirs, LOOSE, gist)
    named = [any(is_name(token) or token[0] == "'" for token in side) for side in (left, right)]
    return _differs(Kind.DEFAULT, theirs, NAMING if all(named) else LOOSE if any(named) else 1, gist)


def _with_default(parameter: Parameter) -> str:
    return f"{parameter.name}={ast.unparse(parameter.default)}" if parameter.default else parameter.name


def _resolved(node: ast.expr | None, scope: Scope) -> list[str]:
    """A name counts as the literal that its module gives it, or as what it imports."""
    if isinstance(node, ast.Name):
        top = scope.module.top
        values = [getattr(s.node, "value", None) for s in top.statements if node.id in s.writes]
        if len(values) == 1 and isinstance(values[0], ast.Constant):
            return tokens_of(values[0])
        if (imported := top.imports.get(node.id)) and imported.name:
            return [imported.name]
    return tokens_of(node)


def _plain(tokens: Iterable[str]) -> list[str]:
    return [plain_name(bare(token)) if is_name(token) else token.removesuffix(".0") for token in tokens]


def _exception(ours: Statement, theirs: Statement, beside: Beside) -> Answer | None:
    left, right = _types(ours), _types(theirs)
    same = beside.siblings.counterparts.same_name
    only_ours = [name for name in left if not any(same(bare(name), bare(other)) for other in right)]
    only_theirs = [name for name in right if not any(same(bare(other), bare(name)) for other in left)]
    if not (only_ours or only_theirs):
        return Answer(Verdict.PRESENT, theirs=theirs)
    if not (left and right) or not _same_block(ours, theirs, beside):
        return None
    for names, other in ((only_ours, beside.theirs), (only_theirs, beside.ours)):
        for name in names:
            if "." in name and (module := name.partition(".")[0]) not in other.module.top.bound:
                return _foreign(Kind.EXCEPTION, theirs, module)
    gist = f"{ours.kind} {', '.join(left)}", f"{theirs.kind} {', '.join(right)}"
    guarded = ours.parent and (ours.parent.kind == "def" or beside.alignment.is_exact(ours.parent))
    return _differs(Kind.EXCEPTION, theirs, 1 if ours.kind == "raise" and guarded else LOOSE, gist)


def _types(statement: Statement) -> list[str]:
    """Empty for a `raise` of what was caught or built before."""
    node = getattr(statement.node, "exc", None) or getattr(statement.node, "type", None)
    nodes = node.elts if isinstance(node, ast.Tuple) else [node.func if isinstance(node, ast.Call) else node]
    names = [name for name in map(dotted, nodes) if name]
    return names if statement.kind == "except" else [name for name in names if bare(name).lstrip("_")[:1].isupper()]


def _outcome(ours: Statement, theirs: Statement) -> Answer | None:
    """The same test, after which only one of them raises."""
    if not (ours.block and ours.words and is_guard(ours) and ours.children[-1].kind == "raise"):
        return None
    if can_raise(theirs) or len(theirs.children) > 1:
        return None
    left, right = (f"{s.brief}: {s.children[-1].brief}" for s in (ours, theirs))
    return _differs(Kind.EXCEPTION, theirs, LOOSE, (left, right))


def _condition(ours: Statement, theirs: Statement, beside: Beside) -> Answer:
    if pairs := _differing_values(ours, theirs, beside):
        # A count of `*args` depends on the parameters before it.
        counted = any(parameter.stars and parameter.name in ours.words for parameter in beside.ours.parameters)
        shifted = counted and len(beside.ours.parameters) != len(beside.theirs.parameters)
        return _differs(Kind.CONDITION, theirs, NAMING if shifted else _weight(pairs))
    left, right = beside.pairing.names(ours.words), set(map(bare, theirs.words))
    if left == right or _only_emptiness(left ^ right):
        same_form = ours.kind == theirs.kind and ours.tokens.count("~Not") != theirs.tokens.count("~Not")
        inverted = same_form and abs(len(ours.tokens) - len(theirs.tokens)) == len(("<UnaryOp", "~Not", ">"))
        mirrored = sorted(beside.alignment.tokens(ours)) == sorted(theirs.tokens) and "~Lt" in ours.key
        is_opposite = left == right and (inverted or mirrored)
        if is_opposite and (marker := _about_concurrency(left)):
            return Answer(Verdict.FOREIGN, f"`{marker}` is about the concurrency model.", theirs, Kind.CONDITION)
        return _differs(Kind.CONDITION, theirs) if is_opposite else Answer(Verdict.PRESENT, theirs=theirs)
    known = beside.siblings.source.new.mentions
    unknown = beside.lacking(ours) or sorted(name for name in right - left if name.isidentifier() and not known(name))
    if unknown:
        return _foreign(Kind.CONDITION, theirs, unknown[0])
    return _differs(Kind.CONDITION, theirs, LOOSE if left < right or right < left else NAMING)


def _about_concurrency(names: Iterable[str]) -> str | None:
    """Twins are meant to disagree on a name such as `is_async`."""
    return next((name for name in sorted(names) if {"async", "asyncio"} & set(name_parts(name))), None)


def _only_emptiness(words: set[str]) -> bool:
    """`not items` beside `items is None or len(items) == 0`."""
    return words <= {"None", "len", "0"} and words != {"0"} and words != {"None", "0"}


def _differing_values(ours: Statement, theirs: Statement, beside: Beside) -> list[tuple[str, str]]:
    """The literals, operators and named states that differ, if nothing else does."""
    left, right = beside.alignment.tokens(ours)[1:], theirs.tokens[1:]
    if len(left) != len(right):
        return []
    pairs = [(a, b) for a, b in zip(left, right, strict=True) if a.removesuffix(".0") != b.removesuffix(".0")]
    return pairs if all(_is_value(a) and _is_value(b) for a, b in pairs) else []


def _weight(pairs: list[tuple[str, str]]) -> float:
    return NAMING if all(set(pair) in _NEAR_SYNONYMS for pair in pairs) else 1


def _is_value(token: str) -> bool:
    return token[0] in "#'~" or ((token[0] == "." or is_variable(token)) and token.isupper())


def _setting_default(ours: Statement, theirs: Statement) -> Answer | None:
    left, right = (dict(_literal_defaults(statement)) for statement in (ours, theirs))
    for key in left.keys() & right.keys():
        if left[key] != right[key]:
            return _differs(Kind.CONSTANT, theirs)
    return None


def _literal_defaults(statement: Statement) -> Iterator[tuple[str, str]]:
    for read in settings_read(statement):
        key, _, default = read.partition(" ")
        if default[:1] in ("#", "'"):
            yield key, default


def _value(ours: Statement, theirs: Statement, beside: Beside) -> Answer | None:
    if ours.kind != theirs.kind or not _same_block(ours, theirs, beside):
        return None
    marker = _about_concurrency(ours.writes)
    if marker and _field_default(ours) and _field_default(theirs):
        return Answer(Verdict.FOREIGN, f"`{marker}` is about the concurrency model.", theirs, Kind.CONSTANT)
    is_field = not beside.ours.is_function and ours.writes and beside.pairing.names(ours.writes) == theirs.writes
    if is_field and (left := _field_default(ours)) and (right := _field_default(theirs)):
        if left.value == right.value:
            return Answer(Verdict.PRESENT, theirs=theirs)
        gist = f"{min(ours.writes)} = {ast.unparse(left)}", f"{min(theirs.writes)} = {ast.unparse(right)}"
        return _differs(Kind.CONSTANT, theirs, NAMING if isinstance(left.value, str) else 1, gist)
    pairs = _differing_values(ours, theirs, beside)
    if not pairs or any(a[0] == "'" or b[0] == "'" for a, b in pairs) or not any(map(is_name, ours.words)):
        return None
    if flag_written(ours) and flag_written(theirs):
        return _differs(Kind.FLAG, theirs)
    kind = Kind.VALUE if beside.ours.is_function else Kind.CONSTANT
    return _differs(kind, theirs, _weight(pairs), _differing_keyword(ours, theirs))


def _differing_keyword(ours: Statement, theirs: Statement) -> tuple[str, str]:
    """In a long call, the one argument that a reader must see."""
    left, right = (
        {n.arg: ast.unparse(n) for n in s.nodes if isinstance(n, ast.keyword) and isinstance(n.value, ast.Constant)}
        for s in (ours, theirs)
    )
    differing = ((text, right[name]) for name, text in left.items() if right.get(name, text) != text)
    return next(differing, ("", "")) if ours.brief.endswith("…") else ("", "")


def _field_default(statement: Statement) -> ast.Constant | None:
    """The literal in `NAME = 5` or in `NAME = field(default=5)`."""
    value = getattr(statement.node, "value", None)
    if isinstance(value, ast.Call):
        value = next((keyword.value for keyword in value.keywords if keyword.arg == "default"), None)
    return value if isinstance(value, ast.Constant) else None


def _same_block(ours: Statement, theirs: Statement, beside: Beside) -> bool:
    return ours.parent is not None and beside.alignment.forward.get(ours.parent) is theirs.parent
