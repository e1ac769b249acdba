"""Could the sibling have it? Not if the code reads something that only the source has."""

import ast
import builtins
import sys
from collections.abc import Iterator
from itertools import pairwise

from consistency.match.case import Case
from consistency.match.changes import meanings
from consistency.match.diff import Action
from consistency.outline.guards import flag_written, is_enum, is_log
from consistency.outline.module import Scope
from consistency.outline.project import Project, base_names
from consistency.outline.token_types import Keyword, Text, Token
from consistency.outline.tokens import SYNC_TWINS, dotted
from consistency.outline.waits import blocks_event_loop

_EVENT_LOOP = frozenset(("asyncio", "anyio", "trio", "CancelledError", "iscoroutinefunction", "iscoroutine"))
_STATELESS_BASES = ("object", "ABC", "Generic", "Protocol")


def obstacle(case: Case) -> str | None:
    """Why the edit cannot apply, whatever anyone meant."""
    edit, target = case.edit, case.target
    is_old_stub = target.is_stub and case.pairing.siblings.target.earlier(target)
    if is_old_stub and edit.statement.kind != "parameter" and not edit.diff.old.is_stub:
        return "The sibling's function is a stub."
    if names := _concurrency(case):
        return f"It is about the concurrency model ({listed(names)})."
    if names := lacking(case):
        return f"It uses {listed(names)}, which the sibling does not have."
    if refusal := next(_refused_arguments(case), None):
        return refusal
    if case.action is Action.REMOVE and (names := _still_used(case)):
        return f"The sibling uses {listed(names)} in code of its own."
    if target.is_class and edit.statement.kind == "assign" and edit.statement.assigned <= target.bound:
        if not edit.olds and any(name.endswith("TypedDict") for name in base_names(target)):
            return f"`{target.name}` is a `TypedDict`, whose fields have no values."
    return None


def lacking(case: Case) -> set[str]:
    """What the new code reads that the source had before and the sibling does not have."""
    edit = case.edit
    own = frozenset().union(*(statement.writes for statement in edit.news))
    own -= {name for s in edit.news for name in s.assigned if name in edit.diff.old.bound and _reads_first(case, name)}
    if case.target.name != "__init__":  # elsewhere, a write moves a flag that must exist already
        own -= {flag for statement in edit.news if (flag := flag_written(statement))}
    needed = edit.gained_words - own
    if case.check == "guard":  # what it tests decides; its error and its logging can be brought along
        needed &= frozenset().union(*(s.words for s in edit.news if s.kind != "raise" and not is_log(s)))
    if "__all__" in edit.statement.writes and not edit.lost_words:
        exported = case.pairing.names(word for word in needed if word.is_text)
        return set() if exported & case.target.bound else exported
    return {*(word for word in needed if _lacks(case, word)), *_own_settings(case, needed)}


def listed(names: set[str] | frozenset[str]) -> str:
    shown = [f"`{name}`" for name in sorted(names) if name.strip() and "`" not in name and "\n" not in name]
    return ", ".join(shown[:3]) + (" and more" if len(shown) > 3 else "")


def _own_settings(case: Case, needed: frozenset[Token]) -> Iterator[str]:
    """Keys that the source has long read, such as a section of the configuration, and the sibling never."""
    before, theirs = case.edit.diff.old.module.top, case.pairing.siblings.target.new
    for node in (node for statement in case.edit.news for node in statement.nodes):
        match node:
            case (
                ast.Subscript(slice=ast.Constant(value=str(key)), ctx=ast.Load())
                | ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant(value=str(key)), *_])
                | ast.Compare(left=ast.Constant(value=str(key)), ops=[ast.In() | ast.NotIn()])
            ):
                if Text.of(key) in needed and key in before.identifiers and not theirs.mentions(key):
                    yield key


def _refused_arguments(case: Case) -> Iterator[str]:
    """A new keyword that the sibling's function of that name does not take, and that this change does not give it."""
    siblings, theirs = case.pairing.siblings, case.pairing.target_class
    keywords = case.edit.gained_words
    if case.check == "guard":
        keywords &= case.edit.statement.words
    for call in (call for statement in case.edit.news for call in statement.calls):
        passed = {word.name for keyword in call.keywords if (word := Keyword.of(keyword.arg or "")) in keywords}
        is_own = dotted(call.func).startswith("self.") or dotted(call.func) in case.target.module.top.bound
        callee = siblings.project.callee(call, case.target, theirs) if passed and is_own else None
        ours = callee and siblings.source.new.project.callee(call, case.edit.holder)
        before = ours and siblings.source.earlier(ours)
        if callee and before and callee is not ours and all(p.stars != "**" for p in callee.parameters):
            if names := (passed & {p.name for p in before.parameters}) - {p.name for p in callee.parameters}:
                yield f"It passes {listed(names)}, which the sibling's `{callee.name}` does not take."


def _reads_first(case: Case, name: Token) -> bool:
    return next(s for s in case.edit.news if name in s.words or name in s.writes).reads(name)


def _lacks(case: Case, word: Token) -> bool:
    diff, pairing, theirs = case.edit.diff, case.pairing, case.pairing.translate(word)
    if not case.change.introduced.isdisjoint(meanings(word, case.edit)):
        return False
    if word.is_own_attribute and diff.old.owner:
        is_older, cls = diff.old.owner.has_attribute(word.name), pairing.target_class
        if not is_older or pairing.siblings.class_mentions(cls, theirs.name):
            return False
        return not (cls and _comes_from_shared_base(word, diff.new.owner or cls, cls, pairing.siblings.project))
    if not word.is_variable or theirs in case.target.bound or theirs in case.target.module.top.bound:
        return False
    if word in case.edit.holder.imports:
        return False
    if word in diff.new.bound and diff.new.is_function:
        return True
    imported = diff.new.module.top.imports.get(word)
    if imported and not imported.level and imported.module.partition(".")[0] in sys.stdlib_module_names:
        return False
    is_older = word in diff.old.module.top.bound and not hasattr(builtins, word)
    return is_older and not pairing.siblings.target.new.mentions(theirs)


def _comes_from_shared_base(word: Token, ours: Scope, theirs: Scope, project: Project) -> bool:
    """An attribute that our class only reads, when both extend the same class of another package."""

    def outside_bases(cls: Scope) -> set[str]:
        bases = ((name, above.module.top) for above in project.lineage(cls) for name in base_names(above))
        return {name for name, top in bases if not (name.endswith(_STATELESS_BASES) or project.resolve(name, top))}

    classes = project.lineage(ours)
    methods = (method for cls in classes for method in cls.members.values() if method.has_attribute(word.name))
    is_set = any(word.name in cls.bound for cls in classes) or any(word in method.bound for method in methods)
    return not is_set and bool(outside_bases(ours) & outside_bases(theirs))


def _concurrency(case: Case) -> set[str]:
    """What an event loop has and threads do not, or the reverse."""
    if not case.pairing.dialect.across_flavours:
        return set()
    edit, theirs = case.edit, (case.pairing.target_class or case.target.module.top).identifiers
    around = (inner for kept in case.wrapped for inner in kept.walk())
    words = edit.gained_words.union(edit.lost_words, *(statement.words for statement in around))
    found = {word.name for word in words if word.is_name} & _EVENT_LOOP
    if not (edit.diff.new.is_async and not case.target.is_async):  # one file can hold both twins
        found -= theirs
    if case.target.is_async and not edit.diff.new.is_async:
        timed = (call for s in edit.news for call in s.calls if call.args or call.keywords)
        if "wait_for" in case.target.identifiers and any(dotted(call.func).endswith(".wait") for call in timed):
            found.add("wait_for")  # how asyncio gives a wait its timeout
        waits = filter(blocks_event_loop, {dotted(n) for s in edit.news for n in s.nodes} - {*SYNC_TWINS.values()})
        found |= edit.gained_words & {name.partition(".")[0] for name in waits}
    pairs = (pair for statement in (*edit.olds, *edit.news) for pair in pairwise(statement.tokens))
    threads = {module + name for module, name in pairs if module == "threading" and module in words}
    is_dropped = case.action is Action.REMOVE and edit.diff.new.module.is_asynchronous
    return found | {name for name in threads if is_dropped or name not in SYNC_TWINS.values()}


def _still_used(case: Case) -> set[str]:
    """Names that the removed code sets, and that code which only the sibling has reads."""
    target, pairing = case.target, case.pairing
    gone = {name for statement in case.edit.olds for name in statement.assigned} - case.edit.diff.new.bound
    if target.is_function:
        own = (s for s in target.statements if s not in pairing.from_old.backward)
        return pairing.names(n for n in gone if n.is_variable) & {word for s in own for word in s.words - s.writes}
    if is_enum(target):
        return set()
    users = [scope for scope in target.module.top.walk() if scope is not target and scope.symbol]
    return {name for name in gone if any(name in scope.identifiers for scope in users)}
