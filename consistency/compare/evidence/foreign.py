"""Evidence that an edit rests on something of the source's own."""

import ast
import sys

from consistency.compare.case import Case
from consistency.compare.diff import Action
from consistency.compare.equivalents import (
    SHARED_CODE,
)
from consistency.compare.evidence.names import MOST, listed
from consistency.compare.parts import Relist, Rename
from consistency.compare.sequences import overlap
from consistency.compare.vocabulary import name_parts, plain_name
from consistency.outline.guards import is_enum, is_guard, is_log, is_state
from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.outline.tokens import bare, dotted, is_name

_CONCURRENCY = frozenset(("asyncio", "anyio", "trio", "threading", "CancelledError", "iscoroutinefunction"))


def own_spelling(case: Case) -> str | None:
    """Both edited one statement, and only the sibling's new name is one that the code knew before."""
    if case.action is not Action.CHANGE or case.theirs not in case.pairing.their_new_statements or not case.theirs:
        return None
    known = case.edit.diff.old.module.top.identifiers
    theirs = set(map(bare, case.theirs.words - case.pairing.from_new.words(case.edit.statement))) & known
    for name in sorted(case.fresh_names - known - case.pairing.their_names):
        if alike := sorted(other for other in theirs if overlap(set(name_parts(name)), set(name_parts(other))) >= MOST):
            return f"The sibling edited that statement too, with the established `{alike[0]}` for `{name}`."
    return None


def concurrency(case: Case) -> str | None:
    edit = case.edit
    involved = edit.gained_words.union(edit.lost_words, *(s.words for kept in case.wrapped for s in kept.walk()))
    outside = involved - edit.diff.new.bound - edit.diff.old.bound
    words = {bare(word) for word in outside if is_name(word) and case.pairing.translate(word) == word}
    about = {word for word in words if word in _CONCURRENCY or (word.islower() and word.startswith("async_"))}
    lost = {plain_name(word) for word in case.edit.lost_words if is_name(word)}
    about |= {word for word in words if plain_name(word) in lost and "async" in name_parts(word)}
    if not about:
        return None
    if edit.diff.new.is_async == case.target.is_async:  # then concurrency that is new to the file is a feature
        about &= edit.diff.old.module.top.identifiers
    if about := about - case.target.module.top.identifiers:
        return f"It is about the concurrency model ({listed(about)})."
    return None


def unknown_names(case: Case) -> str | None:
    return f"It uses {listed(case.lacking)}, which the sibling does not have." if case.lacking else None


def own_module(case: Case) -> str | None:
    """`cuda_worker.py` starts to call into `backends.cuda`, and `cpu_worker.py` has nothing from there."""
    ours, theirs = case.edit.holder.module, case.target.module
    own_words = set(name_parts(ours.path)) - set(name_parts(theirs.path))
    for word in sorted(case.edit.gained_words):
        imported = ours.top.imports.get(word) or case.edit.holder.imports.get(word)
        if imported and word not in theirs.top.bound and (marks := own_words & set(name_parts(imported.module))):
            origins = {other.module for other in theirs.top.imports.values()}
            has_twin = case.pairing.siblings.project.twin_module(imported, ours, theirs)
            if not has_twin and not any(marks & set(name_parts(origin)) for origin in origins):
                return f"It uses `{word}` from `{imported.module}`, which serves this sibling alone."
    return None


def own_limit(case: Case) -> str | None:
    """The source takes a new parameter only to refuse it."""
    if case.action is not Action.ADD or case.check != "guard":
        return None
    function = case.edit.diff.new
    names = {
        p.name for p in function.parameters if p not in case.edit.diff.alignment.backward
    } & case.edit.statement.words
    is_unused = names and not any(names & s.words for s in function.statements if s not in case.edit.news)
    their_uses = (s for s in case.pairing.their_new_statements if s.kind != "parameter" and not is_guard(s))
    if is_unused and any(names & statement.words for statement in their_uses):
        return f"It refuses {listed(names)}, which the sibling puts to use in this change."
    return None


def own_definition(case: Case) -> str | None:
    """A new constant or field matters where it is used, and goes along with that use."""
    edit = case.edit
    is_switch = is_enum(case.target) or is_state(getattr(edit.statement.node, "value", None))
    if case.action is Action.ADD and not (
        case.target.is_function or edit.in_signature or is_switch or case.check == "guard"
    ):
        return "It defines something new for this file."
    return None


def other_callee(case: Case) -> str | None:
    """A new argument means nothing to a namesake from another module."""
    ours, theirs = case.edit.diff.new.module.top.imports, case.target.module.top.imports
    for part in case.parts:
        if isinstance(part, Relist) and isinstance(part.theirs, ast.Call):
            name = dotted(part.theirs.func)
            if name in ours and name in theirs and plain_name(ours[name].module) != plain_name(theirs[name].module):
                project = case.pairing.siblings.project
                callee = project.callee(part.theirs, case.target)
                keywords = {item[0].arg for item in part.items if isinstance(item[0], ast.keyword) and item[0].arg}
                if callee and not keywords <= {parameter.name for parameter in callee.parameters}:
                    return f"The sibling's `{name}` is another function, with other parameters."
    return None


def own_version(case: Case) -> str | None:
    """Both added an attribute in one function, under related names: `_retry_task` beside `_retry_thread`."""
    ours = [word for word in case.edit.statement.assigned if word.startswith("self.")]
    if case.action is Action.ADD and case.check == "code" and ours:
        for name in sorted(name for statement in case.pairing.their_new_statements for name in statement.assigned):
            if name.startswith("self.") and name not in case.edit.diff.new.bound:
                if name_parts(bare(name))[:1] == name_parts(bare(ours[0]))[:1]:
                    return f"The sibling added its own `{name}` there."
    return None


def own_logging(case: Case) -> str | None:
    if not all(map(_only_logs, case.edit.news)):
        return None
    if case.pairing.their_edits:
        return "It only logs, and the sibling's function was edited without it."
    if case.pairing.likeness < 2 * SHARED_CODE:
        return "It only logs, in a function that the sibling writes its own way."
    return None


def takes_no_defaults(case: Case) -> str | None:
    if case.target.is_class and case.edit.statement.kind == "assign" and not case.edit.olds:
        if any(name.endswith("TypedDict") for name in base_names(case.target)):
            return f"`{case.target.name}` is a `TypedDict`, whose fields have no values."
    return None


def source_is_stub(case: Case) -> str | None:
    diff = case.edit.diff
    if diff.old.is_stub and diff.new.is_stub and not case.target.is_stub and case.edit.statement.kind == "parameter":
        if case.action is Action.ADD and case.edit.statement.tokens[0].endswith("*"):
            return "It lets a stub swallow arguments that the sibling's function has to name."
    return None


def own_library(case: Case) -> str | None:
    """A new name from a package that the source was built on already, and the sibling is not."""
    ours, theirs = case.edit.holder.module, case.pairing.siblings.target.new
    for word in sorted(case.edit.gained_words):
        imported = case.edit.holder.imports.get(word) or ours.top.imports.get(word)
        package = imported.module.partition(".")[0] if imported and not imported.level else ""
        if package and package not in sys.stdlib_module_names and not theirs.mentions(package):
            older = [other.module.partition(".")[0] for other in case.edit.diff.old.module.top.imports.values()]
            if older.count(package) > 1 and not case.pairing.siblings.project.locate(package, 0, ours.path):
                return f"It uses `{word}` from `{package}`, a library that the sibling does not use."
    return None


def own_argument(case: Case) -> str | None:
    """It starts to pass a parameter that the source's function had before, and the sibling's does not know."""
    old = case.edit.diff.old.module
    for name in sorted(bare(word) for word in case.edit.gained_words if word.endswith("=")):
        if name in old.top.identifiers and not case.pairing.siblings.target.new.mentions(
            bare(case.pairing.translate(f"{name}="))
        ):
            calls = (
                n
                for s in case.edit.news
                for n in s.nodes
                if isinstance(n, ast.Call) and any(k.arg == name for k in n.keywords)
            )
            called = {dotted(call.func).rpartition(".")[2] for call in calls}
            if any(f.name in called and name in (p.name for p in f.parameters) for f in old.functions):
                return f"It passes `{name}`, which the sibling's function does not take."
    return None


def idle_callee(case: Case) -> str | None:
    statement, pairing = case.edit.statement, case.pairing
    if case.action is Action.ADD and statement.kind == "call" and case.check == "code" and pairing.target_class:
        name = dotted(statement.parts[0]).removesuffix("()")
        owner = case.edit.diff.old.owner
        if owner and name == f"self.{bare(name)}" and (ours := owner.members.get(bare(name))) and not ours.is_stub:
            theirs = pairing.siblings.project.method(pairing.target_class, bare(pairing.translate(name)))
            if theirs and theirs.is_stub:
                return f"The sibling's `{theirs.name}` does nothing."
    return None


def other_owner(case: Case) -> str | None:
    """`time.time()` became `time.monotonic()`, and the sibling calls `loop.time()`."""
    for part in case.parts:
        if isinstance(part, Rename) and isinstance(part.theirs, ast.Attribute):
            olds = (n for n in case.edit.olds[0].nodes if isinstance(n, ast.Attribute) and n.attr == part.theirs.attr)
            owners = {dotted(node.value) for node in olds}
            theirs = dotted(part.theirs.value)
            if owners & sys.stdlib_module_names and theirs not in owners and theirs not in sys.stdlib_module_names:
                return f"The sibling gets `{part.theirs.attr}` from `{theirs}`, not from `{min(owners)}`."
    return None


def other_access(case: Case) -> str | None:
    """`settings["limit"]` became `settings.limit`: a matter of that object's type, and the sibling reads another."""
    edit, theirs = case.edit, case.theirs
    if case.action is Action.CHANGE and theirs and edit.gained_words and theirs.key != edit.olds[0].key:
        are_fields = all(word[0] in ".'" for word in edit.gained_words | edit.lost_words)
        if are_fields and set(map(bare, edit.gained_words)) == set(map(bare, edit.lost_words)):
            return "It reads the same fields in another way, from an object of its own."
    return None


def own_export(case: Case) -> str | None:
    if "__all__" in case.edit.statement.writes:
        names = {bare(word) for word in case.edit.gained_words if word[0] == "'"}
        if names and not any(case.pairing.translate(name) in case.target.bound for name in names):
            return f"It exports {listed(names)}, which the sibling does not define."
    return None


def thread_safety(case: Case) -> str | None:
    """Code on an event loop can drop its defences against threads and forks. Its threaded twin cannot."""
    if case.action is Action.REMOVE and _only_source_is_asynchronous(case):
        used = {dotted(node) for statement in case.edit.olds for node in statement.nodes}
        if about := {name for name in used if name.startswith(("threading.", "os.getpid"))}:
            return f"It drops {listed([min(about)])}, which only code on an event loop can do without."
    return None


def _only_logs(statement: Statement) -> bool:
    named_so = statement.kind in ("call", "decorator") and {"log", "logger"} & set(
        name_parts(dotted(statement.parts[0]))
    )
    return is_log(statement) or bool(named_so)


def _only_source_is_asynchronous(case: Case) -> bool:
    return "async def " in case.edit.diff.old.module.source.text and "async def " not in case.target.module.source.text
