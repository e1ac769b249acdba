"""What a family asks of each member: the interface that the others share, and a base's abstract methods."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator

from consistency.checks.context import Context
from consistency.checks.definition.confidence import Facts
from consistency.checks.definition.interface import defines, facts_of, is_private, name_there
from consistency.checks.definition.model import Alteration, Deed, Lack, label, noun_for, within
from consistency.findings import Verdict
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.names import plain_name
from consistency.match.pairing import Siblings
from consistency.outline.module import Scope
from consistency.outline.statements import Parameter

NEARLY_ALL = 0.75
TITLE = "The interface that the other members share"


def owed(others: list[Siblings], only: Container[str] | None = None) -> Iterator[Lack]:
    """Each of `others` leads from an older member to the one that is held to them, for `only` these names if given."""
    having: dict[tuple[Scope, str], list[tuple[Siblings, Scope]]] = defaultdict(list)
    for siblings in others:
        for scope in siblings.source.new.scopes():
            if scope.is_function and scope.key == scope.name and not is_private(scope.name):
                home = siblings.counterparts.of(scope.owner or scope.module.top)
                if home and (only is None or scope.name in only):
                    having[home, plain_name(scope.name)].append((siblings, scope))
    for (home, _), versions in having.items():
        if len(versions) < NEARLY_ALL * len(others):
            continue
        siblings, model = versions[0]
        facts = Facts(0, family=(len(versions), len(others) + 1))
        if len(others) == 1:
            facts = facts_of(siblings, model.owner or model.module.top, home)._replace(is_outside_class=not model.owner)
        twin, name = siblings.counterparts.of(model), name_there(model, home, siblings)
        alteration = Alteration(Deed.ADDED, noun_for(model), model.name, siblings.source, model, new=model.statement)
        if twin and twin.module is home.module and not is_abstract(twin):
            yield from _parameters(twin, versions, facts)
        elif is_abstract(twin) or not (twin or name == "__init__" or defines(home, name, siblings.project)):
            who = f"{len(versions)} other members have" if len(versions) > 1 else f"`{model.module.path}` has"
            message = f"`{home.symbol or home.module.path}` lacks the {alteration.noun} `{name}`, which {who}."
            yield Lack(alteration, siblings, home, within(home, name), home.line, message, facts, title=TITLE)


def _parameters(twin: Scope, versions: list[tuple[Siblings, Scope]], facts: Facts) -> Iterator[Lack]:
    """A caller that passes by keyword what the others take would fail here."""
    named = [(p, siblings, scope) for siblings, scope in versions for p in scope.parameters if not p.stars]
    counts = Counter(parameter.name for parameter, _, _ in named)
    own: set[str] = {parameter.name for parameter in twin.parameters}
    own = own.union(*(names for names in versions[0][0].aliases if own.intersection(names)), ("self", "cls"))
    for name, count in counts.items():
        if name in own or count < NEARLY_ALL * (facts.family[1] - 1) or twin.name.endswith("__"):
            continue
        parameter, siblings, model = next(entry for entry in named if entry[0].name == name)
        rival = _in_its_place(parameter, model, twin)
        if rival or not any(p.stars == "**" for p in twin.parameters):
            who = f"{count} other members" if count > 1 else f"`{model.module.path}`"
            message = (
                f"`{twin.symbol}` {f'says `{rival.name}` for' if rival else 'lacks'} the parameter `{name}` of {who}."
            )
            alteration = Alteration(Deed.DIFFERS, "parameter", name, siblings.source, model, new=parameter)
            verdict = Verdict.CONFLICT if rival else Verdict.MISSING
            counted = facts._replace(family=(count, facts.family[1]))
            yield Lack(alteration, siblings, twin, twin.symbol, twin.line, message, counted, verdict, title=TITLE)


def _in_its_place(parameter: Parameter, model: Scope, twin: Scope) -> Parameter | None:
    known = {other.name for other in model.parameters}
    there = twin.parameters[model.parameters.index(parameter) :][:1]
    return next((other for other in there if not other.stars and other.name not in known), None)


def is_abstract(scope: Scope | None) -> bool:
    return bool(scope and any("abstract" in decorator.text for decorator in scope.decorators))


def unimplemented(diffs: list[MemberDiff], context: Context) -> Iterator[Lack]:
    """Each class that inherits a new abstract method can no longer be made."""
    touched = (path for path in context.comparison.touched if path.endswith(".py"))
    paths = {path for path in touched if "abstract" in context.comparison.head.text(path)}
    for diff in diffs if paths else ():
        for cls in (scope for scope in diff.new.scopes() if scope.is_class):
            if any(map(is_abstract, cls.members.values())) or not diff.earlier(cls) or diff.old is diff.new:
                continue
            for base in (base for base in context.new.lineage(cls)[1:] if base.module.path in paths):
                yield from _new_duties(base, cls, diff, context)


def _new_duties(base: Scope, cls: Scope, diff: MemberDiff, context: Context) -> Iterator[Lack]:
    old = context.old.find_module(context.comparison.follow(base.module.path)[0])
    code = MemberCode(context.new, base.module.path, None)
    source = MemberDiff(code, code, [])
    for method in filter(is_abstract, base.members.values()):
        is_met = context.new.method(cls, method.key) is not method or method.name in cls.bound
        if not is_met and not is_abstract(old.scope_named_like(method) if old else None):
            noun = f"abstract {noun_for(method)}"
            alteration = Alteration(Deed.ADDED, noun, method.name, source, method, new=method.statement)
            message = f"`{cls.symbol}` lacks the {noun} `{method.name}`, which was added to {label(base, cls)}."
            facts = Facts(1, binding="a class cannot be instantiated while it lacks an abstract method")
            yield Lack(alteration, Siblings(source, diff), cls, within(cls, method.name), cls.line, message, facts)
