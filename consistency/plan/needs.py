"""Brings what ported code depends on, once: imports, constants, enums, helper functions and methods."""

import ast
import builtins
from collections.abc import Iterable, Iterator

from consistency.compare.pairing import Pairing
from consistency.outline.guards import is_enum
from consistency.outline.module import Import, Scope
from consistency.outline.project import base_names
from consistency.outline.statements import Statement, inner_variables
from consistency.outline.tokens import bare, dotted, is_variable
from consistency.plan.awaiting import Awaiting
from consistency.plan.dialect import Dialect
from consistency.plan.draft import Draft, New, Node
from consistency.plan.imports import add_import, import_line, spelled
from consistency.plan.text import DeclineError

_MODULE_NAMES = frozenset(("__file__", "__path__", "__class__", "self", "cls"))


class Needs:
    def __init__(self, draft: Draft, pairing: Pairing, holder: Scope, remarks: list[str]) -> None:
        self.draft = draft
        self.pairing = pairing
        self.holder = holder  # the source's scope
        self.remarks = remarks
        self.awaiting = Awaiting(pairing)
        self.dialect = self._dialect(holder, pairing.target.is_async, pairing.renames)
        self.attributes: set[str] = set()  # of `self`: the change must have set them by its end
        self.local_imports: list[str] = []  # to go in front of the statement

    def bring(self, roots: Iterable[ast.AST], own: frozenset[str] | None = None) -> set[str]:
        """Returns the variables of the source's function that the code reads, in the sibling's names.

        `own` is given for a whole definition that is copied, and holds the names that it binds itself.
        """
        holder, target = self.holder, self.pairing.target
        variables = set()
        for name in dict.fromkeys(self._reads(list(roots))):
            theirs = self.pairing.translate(name)
            if name.startswith("self."):
                if own is None or name not in own:
                    self._attribute(name, theirs)
            elif own is not None:
                if name not in own:
                    self._global(name if name in holder.bound else theirs)
            elif name in holder.imports and holder.is_function:
                self._local_import(holder.imports[name], name)
            elif theirs.startswith("self."):
                self._attribute(theirs, theirs)
            elif name in holder.bound and holder is not holder.module.top:
                variables.add(theirs)
            elif target.is_function and theirs in target.bound:
                if theirs not in target.imports and theirs == name:
                    raise DeclineError(f"`{name}` is a local variable in the sibling's function")
                variables.add(theirs)
            else:
                self._global(theirs)
        return variables

    def _reads(self, roots: list[ast.AST]) -> Iterator[str]:
        inner = inner_variables(node for root in roots for node in ast.walk(root))
        pending = roots[::-1]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Attribute) and (twin := self.dialect.twin(node)):
                self._import(self.draft.module.top.statement, "", package := twin.partition(".")[0], package)
            elif isinstance(node, ast.Attribute) and dotted(node.value) == "self":
                if isinstance(node.ctx, ast.Load):
                    yield dotted(node)
                yield "self"
            elif isinstance(node, ast.Name):
                if not isinstance(node.ctx, ast.Store) and node.id not in inner:
                    yield node.id
            else:
                pending += list(ast.iter_child_nodes(node))[::-1]

    def _has(self, name: str) -> bool:
        notes = self.draft.notes
        return ("global", name) in notes or (name in self.draft.module.top.bound and ("dropped", name) not in notes)

    def _global(self, name: str) -> None:
        top = self.holder.module.top
        if self._has(name):
            return
        if imported := top.imports.get(name):
            self._module_import(imported, name)
        elif name in top.bound:
            self._copy_definition(name)
        elif hasattr(builtins, name) or name in _MODULE_NAMES:
            return
        elif any(imported.name == "*" for imported in top.imports.values()):
            raise DeclineError(f"`{name}` seems to come from a `*` import")
        else:
            raise DeclineError(f"`{name}` is undefined even in `{top.module.path}`, where it was added")

    def _module_import(self, imported: Import, name: str) -> None:
        source, target = self.holder.module, self.draft.module
        origin = self.pairing.siblings.project.locate(imported.module, imported.level, source.path)
        if origin == target.path:
            raise DeclineError(f"`{name}` would have to be imported from the sibling itself")
        holder = imported.statement.parent
        assert holder
        if holder.parent is None:
            self._import(target.top.statement, *spelled(imported, source, target), name)
        elif twin := next((s for s in target.top.statements if s.key == holder.key and holder.kind == "if"), None):
            self._import(twin, *spelled(imported, source, target), name)
        else:
            self._copy_definition(name)

    def _import(self, holder: Statement, module: str, text: str, name: str) -> None:
        if not self._has(name):
            self.draft.remember(("global", name))
            add_import(self.draft, holder, module, text, self.pairing.siblings.project)

    def _local_import(self, imported: Import, name: str) -> None:
        target = self.pairing.target
        if not (name in target.bound or self._has(name) or ("local", target, name) in self.draft.notes):
            self.draft.remember(("local", target, name))
            self.local_imports.append(import_line(*spelled(imported, self.holder.module, self.draft.module)))

    def _copy_definition(self, name: str) -> None:
        """Importing it from the source would drag in that sibling's back end."""
        top = self.holder.module.top
        defining = [s for s in top.statement.children if name in _defines(s)]
        if len({statement.clauses()[0] for statement in defining}) != 1:
            raise DeclineError(f"`{name}` is defined in several steps in `{top.module.path}`")
        clauses = defining[0].clauses()
        defined = {other for clause in clauses for other in _defines(clause)}
        if clash := sorted(filter(self._has, defined)):
            raise DeclineError(f"`{name}` is defined together with `{clash[0]}`, which the sibling has already")
        for other in defined:
            self.draft.remember(("global", other))
        member = top.members.get(name)
        text = self._copied(clauses, member or top, name)
        root = self.draft.module.top.statement
        block = self.draft.children(root)
        position = self._module_position(clauses[0], block)
        spaced = member or clauses[0].block or (position and block[position - 1].kind in ("def", "class"))
        follows_constant = position and block[position - 1].kind == "assign" and not spaced
        lead = "" if follows_constant or not position else "\n\n" if spaced else "\n"
        following = block[position]
        is_tight = isinstance(following, Statement) and following.lead_line == following.line
        self.draft.insert(
            New(text, lead=lead, trail="\n\n" * bool(is_tight and (spaced or not position))), root, position
        )
        if member and is_enum(member):
            self.remarks.append(f"`{name}` was copied from `{top.module.path}`. Move it to a module that both import.")

    def _module_position(self, definition: Statement, block: list[Node]) -> int:
        """After what it needs, and before the code that will use it."""
        user = self.pairing.target.statement
        while user.parent and user.parent.parent:
            user = user.parent
        first_member = next((i for i, node in enumerate(block) if node.kind in ("def", "class")), len(block) - 1)
        limit = block.index(user) if user.parent else first_member
        position = limit if definition.kind in ("def", "class") else min(first_member, limit)
        needed = {word for statement in definition.walk() for word in statement.words if is_variable(word)}
        for index, node in enumerate(block):
            if (
                index >= position
                and isinstance(node, Statement)
                and definition.kind != "def"
                and _defines(node) & needed
            ):
                if index >= limit:
                    raise DeclineError("a definition that it needs comes too late in the sibling's file")
                position = index + 1
            elif index >= position and isinstance(node, New) and index < limit:
                position = index + 1
        return position

    def _attribute(self, name: str, theirs: str) -> None:
        owner, cls = self.holder.owner, self.pairing.target_class
        if not theirs.startswith("self.") or ("attribute", cls, bare(theirs)) in self.draft.notes or owner is None:
            return
        if cls is None:
            raise DeclineError(f"it uses `{name}`, and the sibling's function is not a method")
        if self.pairing.siblings.class_mentions(cls, bare(theirs)):
            return
        lineage, counterparts = self.pairing.siblings.project.lineage, self.pairing.siblings.counterparts
        definer = next((base for base in lineage(owner) if bare(name) in base.bound), owner)
        home = cls if definer is owner else counterparts.of(definer) if definer.module is owner.module else None
        defining = [s for s in definer.statement.children if bare(name) in _defines(s)]
        if defining and home and home in lineage(cls):
            for heir in cls.module.classes:
                if heir is cls or home in lineage(heir):
                    self.draft.remember(("attribute", heir, bare(name)))
            self._copy_members(defining, definer, home, name)
        elif any(
            name in method.bound
            for base in self.pairing.siblings.project.lineage(owner)
            for method in base.members.values()
        ):
            self.attributes.add(bare(theirs))
        elif any(bare(name) in base.bound for base in self.pairing.siblings.project.lineage(owner)):
            raise DeclineError(f"`{name}` comes from a base class that the sibling does not have")
        elif not _base_names(owner, self.pairing) & _base_names(cls, self.pairing):
            raise DeclineError(f"`{name}` is not set anywhere that the sibling shares")

    def _copy_members(self, defining: list[Statement], owner: Scope, cls: Scope, name: str) -> None:
        if cls.module is not self.draft.module:
            raise DeclineError(f"`{name}` would have to be added in another file")
        counterparts = self.pairing.siblings.counterparts
        earlier = [m for m in owner.members.values() if m.statement.line < defining[0].line]
        anchor = next((twin for m in reversed(earlier) if (twin := counterparts.of(m)) and twin.owner is cls), None)
        scopes = {member.statement: member for member in owner.members.values()}
        texts = [self._copied([statement], scopes.get(statement, owner), name) for statement in defining]
        block = self.draft.children(cls.statement)
        is_method = defining[0].kind == "def"
        fields = next((i for i, node in enumerate(block) if node.kind in ("def", "class")), len(block))
        position = block.index(anchor.statement) + 1 if anchor and is_method else len(block) if is_method else fields
        lead = "\n" * (is_method or bool(position and block[position - 1].kind == "doc"))
        self.draft.insert(New("\n\n".join(texts), lead=lead, trail="\n" * (not position)), cls.statement, position)

    def _copied(self, statements: list[Statement], scope: Scope, called_as: str) -> str:
        source, first, last = scope.module.source, statements[0], statements[-1]
        top = first.line
        while top > first.lead_line and source.lines[top - 2].lstrip().startswith("#"):
            top -= 1
        span = source.line_start(top) + len(source.indent(top)), source.line_start(last.last_line + 1) - 1
        roots = [first.node]
        if any(s.kind == "import" and getattr(s.node, "level", 0) for c in statements for s in c.walk()):
            if scope.module.path.rpartition("/")[0] != self.draft.module.path.rpartition("/")[0]:
                raise DeclineError(f"`{called_as}` holds a relative import, and the sibling is in another folder")
        copied = [inner for statement in statements for inner in statement.walk()]
        own = frozenset().union(*(statement.writes for statement in copied))
        if scope.is_class and first.kind == "class":  # its `self` is its own
            own |= {
                word for statement in copied for node in statement.nodes if (word := dotted(node)).startswith("self.")
            }
            if scope.members and self.holder.is_async != self.pairing.target.is_async and not is_enum(scope):
                raise DeclineError(f"the class `{called_as}` needs a twin in the sibling's concurrency model")
        self.bring((node for statement in copied for node in everything_in(statement)), own)
        renames = {a: b for a, b in self.pairing.renames.items() if a not in self.holder.bound or a.startswith("self.")}
        is_async = scope.is_async and (self.pairing.target.is_async or not self.holder.is_async)
        if scope.is_function and self.pairing.target.is_async and not self.holder.is_async and not scope.is_async:
            as_async = self._dialect(scope, True, renames).write(span, roots)
            is_async = "await " in as_async or as_async.count("async ") > 1
        if scope.is_function:
            self.awaiting.made_async[called_as] = is_async
        return self._dialect(scope, is_async, renames).write(span, roots)

    def _dialect(self, scope: Scope, is_async: bool, renames: dict[str, str]) -> Dialect:
        return Dialect(self.pairing, self.awaiting, scope.module, renames, (scope.is_async, is_async))


def everything_in(statement: Statement) -> list[ast.AST]:
    """The header's syntax with its annotations, which `parts` leaves out."""
    node = statement.node
    annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
    return [*statement.parts, *([annotation] if annotation and statement.kind != "parameter" else [])]


def _defines(statement: Statement) -> set[str]:
    if statement.kind in ("def", "class"):
        return {getattr(statement.node, "name", "")}
    return {*statement.writes, *(name for child in statement.children for name in _defines(child))}


def _base_names(cls: Scope, pairing: Pairing) -> set[str]:
    return {name for base in pairing.siblings.project.lineage(cls) for name in base_names(base)}
