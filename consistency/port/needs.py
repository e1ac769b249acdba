"""Brings what ported code depends on, once: imports, constants, enums, helper functions and methods."""

import ast
import builtins
import re
from collections import ChainMap
from collections.abc import Iterable

from consistency.match.pairing import Pairing
from consistency.outline.module import Import, Scope
from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token, Variable
from consistency.port.awaiting import Awaiting
from consistency.port.copies import Copier
from consistency.port.draft import Draft
from consistency.port.flow import declared_names
from consistency.port.imports import add_import, import_line, plain_imports, spelled
from consistency.port.namesakes import require_at_run_time, require_same_meaning
from consistency.port.reads import Read, defines, reads
from consistency.port.text import DeclineError
from consistency.port.writer import Writer

_MODULE_NAMES = frozenset(("__file__", "__path__", "__class__", "self", "cls"))


class Needs:
    def __init__(self, draft: Draft, pairing: Pairing, holder: Scope, remarks: list[str]) -> None:
        self.draft = draft
        self.pairing = pairing
        self.holder = holder  # the source's scope
        self.remarks = remarks
        self.awaiting = Awaiting(pairing, draft.ledger.copied_async)
        flavours = holder.is_async, pairing.target.is_async
        self.twins: dict[str, Token] = {}  # definitions that the comparison had no need to name, as in annotations
        self.renames = ChainMap(dict(pairing.renames), self.twins)
        self.writer = Writer(pairing, self.awaiting, holder.module, self.renames, flavours, self.import_twin)
        self.declared_global = declared_names(holder, "global")
        self.attributes: set[str] = set()  # of `self`: the change must have set them by its end
        self.local_imports: list[str] = []  # to go in front of the statement
        self._ledger = draft.ledger
        self._project = pairing.siblings.project
        self._copier = Copier(self)

    def bring(self, roots: Iterable[ast.AST], own: frozenset[str] | None = None) -> set[str]:
        """Returns the variables of the source's function that the code reads, in the sibling's names.

        `own` is given for a whole definition that is copied, and holds the names that it binds itself.
        """
        holder, target = self.holder, self.pairing.target
        variables: set[str] = set()
        for read in dict.fromkeys(reads(list(roots), self.writer.stands_for)):
            name, theirs = read.name, self._translate(read.name)
            if own is not None and name in own:
                continue
            if name.is_own_attribute:
                self._attribute(name, theirs)
            elif own is not None:
                self._global(read._replace(name=name if name in holder.bound else theirs))
            elif name in holder.imports and holder.is_function:
                self._local_import(holder.imports[name], name)
            elif theirs.is_own_attribute:
                self._attribute(theirs, theirs)
            elif name in holder.bound and holder is not holder.module.top and name not in self.declared_global:
                variables.add(theirs)
            elif target.is_function and theirs in target.bound and theirs not in declared_names(target, "global"):
                if theirs not in target.imports and theirs == name:
                    raise DeclineError(f"`{name}` is a local variable in the sibling's function")
                variables.add(theirs)
            else:
                self._global(read._replace(name=theirs))
        return variables

    def has(self, name: str) -> bool:
        """Whether the sibling's file has it at the top level, by now."""
        own = name in self.draft.module.top.bound and name not in self._ledger.dropped_names
        return own or name in self._ledger.globals

    def _translate(self, name: Token) -> Token:
        member = self.holder.module.top.members.get(name)
        if member and name in self.pairing.diff.old.module.top.members and name not in self.holder.bound:
            twin = None if self.has(name) else self.pairing.siblings.counterparts.of(member)
            if twin and twin.module is self.draft.module and not twin.owner:
                self.twins[name] = Variable(twin.name)
        return self.renames.get(name, name)

    def import_twin(self, module: str, name: str) -> None:
        self._import(self.draft.module.top.statement, module, name, name)

    def _global(self, read: Read) -> None:
        name, source, target = read.name, self.holder.module, self.draft.module
        top = source.top
        require_at_run_time(read, source, target)
        if name in top.imports and top.imports[name].name is None and "." in read.path:
            self._submodules(read)
        if name in top.bound and name not in target.top.bound:
            self._require_setters(name)
        if self.has(name):
            if source.path != target.path and name not in self.renames.values():
                require_same_meaning(name, self.pairing.diff.old.module, source, target)
        elif imported := top.imports.get(name):
            self._module_import(imported, name)
        elif name in top.bound:
            self._copier.copy_definition(name)
        elif hasattr(builtins, name) or name in _MODULE_NAMES:
            return
        elif any(imported.name == "*" for imported in top.imports.values()):
            raise DeclineError(f"`{name}` seems to come from a `*` import")
        else:
            raise DeclineError(f"`{name}` is undefined even in `{source.path}`, where it was added")

    def _require_setters(self, name: str) -> None:
        """A variable of the module is no use without the functions that set it."""
        module = self.holder.module
        for function in module.functions if re.search(rf"global [\w, ]*{name}", module.source.text) else ():
            if (
                name in declared_names(function, "global") & function.bound
                and function.name not in self._ledger.globals
            ):
                if self.pairing.siblings.counterparts.of(function):
                    continue
                raise DeclineError(f"`{name}` is set by `{function.symbol}`, which the sibling does not have")

    def _submodules(self, read: Read) -> None:
        """`import xml.sax` binds `xml` too, but does not load `xml.dom`."""
        root = self.draft.module.top.statement
        for module in plain_imports(self.holder.module):
            is_used = "." in module and f"{read.path}.".startswith(f"{module}.")
            if is_used and not any(f"{other}.".startswith(f"{module}.") for other in plain_imports(self.draft.module)):
                self._ledger.globals.add(read.name)
                add_import(self.draft, root, "", module, self._project)

    def _module_import(self, imported: Import, name: str) -> None:
        source, target = self.holder.module, self.draft.module
        if self._project.locate(imported.module, imported.level, source.path) == target.path:
            raise DeclineError(f"`{name}` would have to be imported from the sibling itself")
        module, text = spelled(imported, source, target)
        module = self._project.twin_module(imported, source, target) or module
        holder = imported.statement.parent
        assert holder
        twins = (s for s in target.top.statement.children if s.key == holder.key and holder.kind == "if")
        if holder.parent is None:
            self._import(target.top.statement, module, text, name)
        elif sum(name in defines(clause) for clause in holder.clauses()) == 1 and (twin := next(twins, None)):
            self._import(twin, module, text, name)
        else:
            self._copier.copy_definition(name)

    def _import(self, holder: Statement, module: str, text: str, name: str) -> None:
        if not self.has(name):
            self._ledger.globals.add(name)
            add_import(self.draft, holder, module, text, self._project)

    def _local_import(self, imported: Import, name: str) -> None:
        target = self.pairing.target
        if not (name in target.bound or self.has(name) or (target, name) in self._ledger.local_imports):
            self._ledger.local_imports.add((target, name))
            self.local_imports.append(import_line(*spelled(imported, self.holder.module, self.draft.module)))

    def _attribute(self, name: Token, theirs: Token) -> None:
        owner, cls, siblings = self.holder.owner, self.pairing.target_class, self.pairing.siblings
        if not theirs.is_own_attribute or (cls, theirs.name) in self._ledger.attributes or owner is None:
            return
        if cls is None:
            raise DeclineError(f"it uses `{name}`, and the sibling's function is not a method")
        if siblings.class_mentions(cls, theirs.name):
            return
        lineage = self._project.lineage
        definer = next((base for base in lineage(owner) if name.name in base.bound), owner)
        home = (
            cls if definer is owner else siblings.counterparts.of(definer) if definer.module is owner.module else None
        )
        defining = [s for s in definer.statement.children if name.name in defines(s)]
        if defining and home and home in lineage(cls):
            for heir in cls.module.classes:
                if heir is cls or home in lineage(heir):
                    self._ledger.attributes.add((heir, name.name))
            self._copier.copy_members(defining, definer, home, name)
        elif any(name in method.bound for base in lineage(owner) for method in base.members.values()):
            self.attributes.add(theirs.name)
        elif any(name.name in base.bound for base in lineage(owner)):
            raise DeclineError(f"`{name}` comes from a base class that the sibling does not have")
        elif not self._base_names(owner) & self._base_names(cls):
            raise DeclineError(f"`{name}` is not set anywhere that the sibling shares")

    def _base_names(self, cls: Scope) -> set[str]:
        return {name for base in self._project.lineage(cls) for name in base_names(base)}
