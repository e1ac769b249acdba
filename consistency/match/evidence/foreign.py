"""Evidence that an edit rests on something of the source's own."""

import ast
import sys

from consistency.match.case import Case, field_read
from consistency.match.diff import Action
from consistency.match.equivalents import SHARED_CODE
from consistency.match.evidence.names import MOST, listed
from consistency.match.parts import Relist, Rename
from consistency.match.sequences import overlap
from consistency.match.vocabulary import name_parts, plain_name
from consistency.outline.guards import can_raise, is_enum, is_guard, is_log, is_state
from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.outline.tokens import bare, dotted, is_name, tokens_of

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
        has_field = case.edit.statement.assigned <= case.target.bound
        if has_field and any(name.endswith("TypedDict") for name in base_names(case.target)):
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
    for word in sorted(_deciding_words(case)):
        imported = case.edit.holder.imports.get(word) or ours.top.imports.get(word)
        package = imported.module.partition(".")[0] if imported and not imported.level else ""
        if package and package not in sys.stdlib_module_names and not theirs.mentions(package):
            older = [other.module.partition(".")[0] for other in case.edit.diff.old.module.top.imports.values()]
            if older.count(package) > 1 and not case.pairing.siblings.project.locate(package, 0, ours.path):
                return f"It uses `{word}` from `{package}`, a library that the sibling does not use."
    return None


def own_imports(case: Case) -> str | None:
    """Imports follow the code that uses them, and so does the `try` or `if` around them."""
    block = case.edit.statement.children
    is_at_top = case.target.symbol is None
    if case.action is Action.REMOVE and case.check == "code" and is_at_top and {s.kind for s in block} == {"import"}:
        return "It only holds imports, and the sibling may still need its own."
    return None


def own_argument(case: Case) -> str | None:
    """It starts to pass a parameter that the source's function had before, and the sibling does not know."""
    siblings, old = case.pairing.siblings, case.edit.diff.old.module.top
    keywords = {bare(word) for word in _deciding_words(case) if word.endswith("=") and bare(word) in old.identifiers}
    unknown = {name for name in keywords if not siblings.target.new.mentions(bare(case.pairing.translate(f"{name}=")))}
    nodes = (node for statement in case.edit.news for node in statement.nodes) if unknown else ()
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        passed = unknown.intersection(keyword.arg for keyword in call.keywords)
        callee = siblings.project.callee(call, case.edit.holder) if passed else None
        before = siblings.source.earlier(callee) if callee and callee.module is case.edit.holder.module else None
        if before and (names := passed.intersection(parameter.name for parameter in before.parameters)):
            return f"It passes {listed(names)}, which the sibling's function does not take."
    return None


def idle_callee(case: Case) -> str | None:
    statement, pairing = case.edit.statement, case.pairing
    if case.action is Action.ADD and statement.kind == "call" and case.check == "code" and pairing.target_class:
        name = dotted(statement.parts[0]).removesuffix("()")
        owner = case.edit.diff.old.owner
        if owner and name == f"self.{bare(name)}" and (ours := owner.members.get(bare(name))) and not ours.is_stub:
            theirs = pairing.siblings.project.method(pairing.target_class, bare(pairing.translate(name)))
            is_left_to_heirs = theirs and (theirs.decorators or any(map(can_raise, theirs.statements)))
            versions = sum(function.name == bare(name) for function in case.target.module.functions)
            if theirs and theirs.is_stub and not is_left_to_heirs and versions < 2:
                return f"The sibling's `{theirs.name}` does nothing."
    return None


def other_owner(case: Case) -> str | None:
    """`time.time()` became `time.monotonic()`, and the sibling calls `loop.time()`."""
    for part in case.parts:
        if isinstance(part, Rename) and isinstance(part.theirs, ast.Attribute):
            olds = (n for n in case.edit.olds[0].nodes if isinstance(n, ast.Attribute) and n.attr == part.theirs.attr)
            modules = {dotted(node.value) for node in olds} & case.edit.diff.old.module.top.imports.keys()
            theirs = dotted(part.theirs.value)
            is_module = (
                theirs.replace(".", "").isidentifier() and theirs.partition(".")[0] in case.target.module.top.imports
            )
            if modules & sys.stdlib_module_names and not is_module and theirs not in modules:
                return f"The sibling gets `{part.theirs.attr}` from `{theirs}`, not from `{min(modules)}`."
    return None


def other_access(case: Case) -> str | None:
    """`settings["limit"]` became `settings.limit`: a matter of that object's type, and the sibling reads another."""
    edit, theirs = case.edit, case.theirs
    if case.action is not Action.CHANGE or theirs is None or not edit.gained_words:
        return None
    only_access = all(token[0] in ".'" or token in ("<Subscript", ">") for token in (*edit.gained, *edit.lost))
    if only_access and set(map(bare, edit.gained_words)) == set(map(bare, edit.lost_words)):
        if not _objects_read(edit.olds[0], edit.lost_words) <= _objects_read(theirs, edit.lost_words):
            return "It reads the same fields in another way, from an object of its own."
    return None


def own_export(case: Case) -> str | None:
    if "__all__" in case.edit.statement.writes and not case.edit.lost_words:
        names = {bare(word) for word in case.edit.gained_words if word[0] == "'"}
        if names and not any(case.pairing.translate(name) in case.target.bound for name in names):
            return f"It exports {listed(names)}, which the sibling does not define."
    return None


def thread_safety(case: Case) -> str | None:
    """Code on an event loop can drop its defences against threads and forks. Its threaded twin cannot."""
    old = case.edit.diff.old
    only_source_is_asynchronous = old.module.is_asynchronous and not case.target.module.is_asynchronous
    if case.action not in (Action.REMOVE, Action.NEST) or not only_source_is_asynchronous:
        return None
    dropped = case.edit.olds if case.action is Action.REMOVE else []
    # A lock or a process id is made in one place, and used in others.
    makers = (
        *old.module.top.statements,
        *(init.statements if old.owner and (init := old.owner.members.get("__init__")) else ()),
    )
    gone = {word for word in case.edit.lost_words if bare(word) not in case.edit.diff.new.module.top.identifiers}
    made = (statement for statement in makers if statement.writes & gone)
    used = {dotted(node) for statement in (*dropped, *made) for node in statement.nodes}
    if about := {name for name in used if name.startswith(("threading.", "os.getpid"))}:
        return f"It does away with `{min(about)}`, which only code on an event loop can do without."
    return None


def _deciding_words(case: Case) -> frozenset[str]:
    """Of a guard, those of its condition: its error and its logging can be brought along or adapted."""
    words = case.edit.gained_words
    return words & case.edit.statement.words if is_guard(case.edit.statement) else words


def _objects_read(statement: Statement, fields: frozenset[str]) -> set[str]:
    readers = (node for node in statement.nodes if isinstance(node, ast.Attribute | ast.Subscript))
    return {" ".join(tokens_of(node.value)) for node in readers if field_read(node) in fields}


def _only_logs(statement: Statement) -> bool:
    named_so = statement.kind in ("call", "decorator") and {"log", "logger"} & set(
        name_parts(dotted(statement.parts[0]))
    )
    return is_log(statement) or bool(named_so)
