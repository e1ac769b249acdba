"""Base classes, the fields of records, `/` in a signature, and where a shared name is imported from."""

import ast
from collections.abc import Iterator

from consistency.checks.definition.confidence import Facts
from consistency.checks.definition.interface import can_import, facts_of, is_plain_base
from consistency.checks.definition.model import Alteration, Answer, Deed, Lack, label, within
from consistency.findings import Verdict
from consistency.match.member_diff import MemberDiff
from consistency.match.names import plain_name
from consistency.match.pairing import Siblings
from consistency.outline.module import Import, Scope
from consistency.outline.project import Project, base_names
from consistency.outline.statements import FunctionNode, Statement
from consistency.outline.tokens import dotted, tokens_of
from consistency.port.definitions.parts import fields

_ORDERED = ("dataclass", "define", "frozen", "NamedTuple", "Struct")
_RECORDS = (*_ORDERED, "BaseModel", "BaseSettings", "SQLModel", "TypedDict")


def alterations(diff: MemberDiff) -> Iterator[Alteration]:
    if diff.old.module is diff.new.module:
        return
    for new in diff.new.scopes():
        old = diff.earlier(new)
        if old and old.is_class and new.is_class:
            yield from _field_alterations(old, new, diff)
            if _bases(old) != _bases(new):
                yield Alteration(Deed.CHANGED, "bases", f"{new.name}()", diff, new, old.statement, new.statement)
        elif old and _by_position(old) != _by_position(new):
            yield Alteration(Deed.CHANGED, "signature", f"{new.name}/", diff, new, old.statement, new.statement)
    top, before = diff.new.module.top, diff.old.module.top.imports
    for name, imported in top.imports.items():
        if name in before and before[name][:3] != imported[:3] and name[0] != "*":
            yield Alteration(Deed.CHANGED, "import", name, diff, top, before[name].statement, imported.statement)


def ask(alteration: Alteration, siblings: Siblings) -> Answer:
    if alteration.noun == "import":
        return _import(alteration, siblings)
    ours = alteration.scope
    old, theirs = siblings.source.earlier(ours), siblings.counterparts.of(ours)
    if not (old and theirs) or theirs is ours:
        return False
    facts = facts_of(siblings, *((s.owner or s.module.top) if s.is_function else s for s in (ours, theirs)))
    lack = Lack(alteration, siblings, theirs, theirs.symbol, theirs.line, "", facts)
    return {"bases": _ask_bases, "signature": _ask_signature}.get(alteration.noun, _ask_field)(lack, old)


def _bases(cls: Scope) -> list[str]:
    keywords = cls.node.keywords if isinstance(cls.node, ast.ClassDef) else []
    named = (name.rpartition(".")[2] for name in base_names(cls) if not is_plain_base(name))
    return [*named, *(ast.unparse(keyword) for keyword in keywords if not dotted(keyword.value).endswith("ABCMeta"))]


def _ask_bases(lack: Lack, old: Scope) -> Answer:
    ours, theirs, project = lack.alteration.scope, lack.target, lack.siblings.project
    before, after, own = ([*map(plain_name, _bases(cls))] for cls in (old, ours, theirs))
    inherited = {plain_name(name) for cls in project.lineage(theirs) for name in (cls.name, *_bases(cls))}
    gained = [name for name in _bases(ours) if plain_name(name) not in {*before, *inherited}]
    lost = [name for name in _bases(theirs) if plain_name(name) in {*before} - {*after}]
    was = lack.siblings.target.earlier(theirs)
    if not (gained or lost or own == before != after) or (was and _bases(was) != _bases(theirs)):
        return True
    now, still = (f"`({', '.join(_bases(cls))})`" for cls in (ours, theirs))
    message = f"The bases of {label(ours, theirs)} became {now}, and {label(theirs, ours)} still has {still}."
    bases = (project.resolve(name, ours.module.top) for name in gained)
    moved = {name for base in bases if base for name in base.members} & (old.members.keys() - ours.members.keys())
    doubt = "the two had different bases before" * (own != before) or "its own methods moved there" * bool(moved)
    return lack._replace(message=message, facts=lack.facts._replace(doubt=doubt))


def _by_position(function: Scope) -> list[str]:
    return [a.arg for a in function.node.args.posonlyargs] if isinstance(function.node, FunctionNode) else []


def _ask_signature(lack: Lack, old: Scope) -> Answer:
    ours, theirs = lack.alteration.scope, lack.target
    shared = set.intersection(*({parameter.name for parameter in f.parameters} for f in (old, ours, theirs)))
    before, after, own = (shared.intersection(_by_position(function)) for function in (old, ours, theirs))
    if own == after or own != before:
        return own == after
    how = "by position only" if after - before else "by keyword too"
    name = min(after ^ before, key=lambda name: (name == "self", name))
    return lack._replace(message=f"{label(ours, theirs)} now takes `{name}` {how}, and {label(theirs, ours)} does not.")


def _is_record(cls: Scope, project: Project, kinds: tuple[str, ...] = _RECORDS) -> bool:
    marks = (name for c in project.lineage(cls) for name in (*base_names(c), *(dotted(d.node) for d in c.decorators)))
    return any(mark.removesuffix("()").endswith(kinds) for mark in marks)


def _terms(field: Statement) -> tuple[bool, list[str]]:
    """Whether it has a default, and its constraints. The value of a default is for `code` and `flag`."""
    assert isinstance(field.node, ast.AnnAssign)
    terms: list[str] = []
    for node in ast.walk(field.node.annotation):
        match node:
            case ast.Subscript(slice=ast.Tuple(elts=[_, *rest])) if dotted(node.value).endswith("Annotated"):
                terms += tokens_of(*(term for term in rest if not isinstance(term, ast.Constant)))
            case ast.Subscript() if dotted(node.value).endswith(("Required", "InitVar")):
                terms.append(dotted(node.value).rpartition(".")[2])
    return field.node.value is not None, terms


def _field_alterations(old: Scope, new: Scope, diff: MemberDiff) -> Iterator[Alteration]:
    before, after = fields(old), fields(new)
    is_same = [field.text for field in before.values()] == [field.text for field in after.values()]
    if is_same or not _is_record(new, diff.new.project):
        return
    for name in before | after:
        was, now = before.get(name), after.get(name)
        if not (was and now) or _terms(was) != _terms(now):
            deed = Deed.CHANGED if was and now else Deed.DELETED if was else Deed.ADDED
            yield Alteration(deed, "field", name, diff, new, was, now)
    orders = [name for name in before if name in after], [name for name in after if name in before]
    moved = next((now for was, now in zip(*orders, strict=True) if was != now), None)
    if moved and _is_record(new, diff.new.project, _ORDERED) and "kw_only=True" not in new.statement.text:
        yield Alteration(Deed.REORDERED, "field", moved, diff, new, before[moved], after[moved])


def _ask_field(lack: Lack, old: Scope) -> Answer:
    deed, _, name, _, ours, was, now = lack.alteration
    theirs, siblings = lack.target, lack.siblings
    names = {name}.union(*(names for names in siblings.aliases if name in names))
    own = fields(theirs)
    field = next((own[other] for other in sorted(names) if other in own), None)
    earlier, others = fields(old).keys(), fields(siblings.target.earlier(theirs) or theirs).keys()
    shared = 2 * len(earlier & others) / max(len(earlier) + len(others), 1)
    lack = lack._replace(symbol=within(theirs, name), line=(field or theirs).line, facts=Facts(shared))
    here, there = label(theirs, ours), label(ours, theirs)
    if deed is Deed.ADDED:
        has_it = field or any(names & cls.bound for cls in siblings.project.lineage(theirs))
        return bool(has_it) or lack._replace(message=f"{here} lacks the field `{name}`, which was added to {there}.")
    if not (field and was):
        return deed is Deed.DELETED
    if now is None:
        return lack._replace(message=f"{here} still has the field `{name}`, which was deleted from {there}.")
    if deed is Deed.REORDERED:
        shared_names = earlier & fields(ours).keys() & own.keys()
        before, after, order = ([n for n in fields(cls) if n in shared_names] for cls in (old, ours, theirs))
        message = f"{here} still has its fields in the order that {there} had before `{name}` moved."
        return order == after or (order == before and lack._replace(message=message))
    verdict = Verdict.MISSING if _terms(field) == _terms(was) else Verdict.CONFLICT
    message = f"{here} has `{field.brief}`, which became `{now.brief}` in {there}."
    return _terms(field) == _terms(now) or lack._replace(message=message, verdict=verdict)


def _origin(imported: Import, holder: Scope, project: Project) -> tuple[str, str | None]:
    return project.locate(imported.module, imported.level, holder.module.path) or imported.module, imported.name


def _written(imported: Import) -> str:
    return "." * imported.level + imported.module


def _import(alteration: Alteration, siblings: Siblings) -> Answer:
    name, top, source, project = alteration.name, alteration.scope, siblings.source, siblings.project
    their_top, old_top = siblings.target.new.module.top, source.old.module.top
    theirs = their_top.imports.get(name)
    if theirs is None or their_top is top:
        return False
    sides = (top, project), (their_top, project), (old_top, source.old.project)
    now, own, was = (_origin(holder.imports[name], holder, revision) for holder, revision in sides)
    meant, their_meaning = project.resolve(name, top), project.resolve(name, their_top)
    if own == now or (meant and meant is their_meaning):
        return True
    is_run = any(name in s.identifiers and name in {*s.words, *base_names(s)} for s in siblings.target.new.scopes())
    if own != was or not is_run or {now[0], was[0]} & {"typing", "typing_extensions"}:
        return False
    message = (
        f"`{their_top.module.path}` still imports `{name}` from `{_written(theirs)}`, "
        f"and `{top.module.path}` now takes it from `{_written(top.imports[name])}`."
    )
    facts = Facts(1.0 if their_top.members else 0.0)
    if their_meaning is None and own[0] in project.tree and not can_import(theirs, project, their_top.module.path):
        facts = facts._replace(binding=f"`{own[0]}` no longer has `{name}`")
    elif meant and project.twin_module(top.imports[name], top.module, their_top.module):
        facts = facts._replace(doubt="it now takes its own flavour of that name")
    elif not meant and now[0].partition(".")[0] == was[0].partition(".")[0]:
        facts = facts._replace(doubt="it comes from the same package as before")
    else:
        facts = facts_of(siblings, top, their_top)
    return Lack(alteration, siblings, their_top, None, theirs.alias.lineno, message, facts)
