"""Copies a constant, class, function or method into the sibling. Importing it would drag in the source's back end."""

import posixpath
from collections.abc import Sequence
from typing import TYPE_CHECKING

from consistency.outline.guards import is_enum
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.port.nodes import New, Node
from consistency.port.reads import defines, everything_in, token_of
from consistency.port.text import DeclineError
from consistency.port.values import use_of
from consistency.port.writer import Importer, Writer

if TYPE_CHECKING:
    from consistency.port.needs import Needs

_MEMBERS = ("def", "class")


class Copier:
    def __init__(self, needs: "Needs") -> None:
        self._needs = needs
        self._draft = needs.draft
        self._pairing = needs.pairing
        self._holder = needs.holder

    def copy_definition(self, name: str) -> None:
        top = self._holder.module.top
        clauses = self._definition(name)
        defined = {other for clause in clauses for other in defines(clause)}
        if clash := sorted(filter(self._needs.has, defined)):
            raise DeclineError(f"`{name}` is defined together with `{clash[0]}`, which the sibling has already")
        for other in defined:
            self._draft.ledger.globals.add(other)
        member = top.members.get(name)
        text = self._copied(clauses, member or top, name)
        root = self._draft.module.top.statement
        block = self._draft.children(root)
        position = self._module_position(clauses[0], block)
        above = block[position - 1].kind
        spaced = member or clauses[0].block or above in _MEMBERS
        lead = "" if above == "assign" and not spaced else "\n\n" if spaced else "\n"
        following = block[position]
        is_tight = isinstance(following, Statement) and following.lead_line == following.line
        new = New(text, lead=lead, trail="\n\n" * bool(is_tight and spaced))
        new.kind = clauses[0].kind if member or not clauses[0].block else ""
        if position:
            self._draft.insert(new, root, position)
        else:  # the comments above the first statement may have to lead the file, and new imports go there too
            self._draft.add_to_top(text)
        if member and is_enum(member):
            remark = f"`{name}` was copied from `{top.module.path}`. Move it to a module that both import."
            self._needs.remarks.append(remark)

    def copy_members(self, defining: list[Statement], owner: Scope, cls: Scope, name: str) -> None:
        if cls.module is not self._draft.module:
            raise DeclineError(f"`{name}` would have to be added in another file")
        counterparts = self._pairing.siblings.counterparts
        earlier = [m for m in owner.members.values() if m.statement.line < defining[0].line]
        anchor = next((twin for m in reversed(earlier) if (twin := counterparts.of(m)) and twin.owner is cls), None)
        scopes = {member.statement: member for member in owner.members.values()}
        texts = [self._copied([statement], scopes.get(statement, owner), name) for statement in defining]
        block = self._draft.children(cls.statement)
        is_method = defining[0].kind == "def"
        if not is_method:
            position = next((i for i, node in enumerate(block) if node.kind in _MEMBERS), len(block))
        elif anchor and (index := self._draft.index_in(cls.statement, anchor.statement)) is not None:
            position = index + 1
        else:
            position = len(block)
        lead = "\n" * (is_method or bool(position and block[position - 1].kind == "doc"))
        self._draft.insert(New("\n\n".join(texts), lead=lead, trail="\n" * (not position)), cls.statement, position)

    def _definition(self, name: str) -> list[Statement]:
        """The one compound statement that makes it. Part of a definition would be worse than none."""
        module = self._holder.module
        steps = [s for s in module.top.statement.children if name in defines(s) or _fills(s, name)]
        if len({statement.clauses()[0] for statement in steps}) != 1:
            raise DeclineError(f"`{name}` is defined in several steps in `{module.path}`")
        return steps[0].clauses()

    def _module_position(self, definition: Statement, block: Sequence[Node]) -> int:
        """After what it needs, and before the code that will use it."""
        user = self._draft.index_in(self._draft.module.top.statement, self._pairing.target.statement)
        own_members = (i for i, node in enumerate(block) if node.kind in _MEMBERS and isinstance(node, Statement))
        first_member = next(own_members, len(block) - 1)
        limit = first_member if user is None else user
        position = limit if definition.kind in _MEMBERS else min(first_member, limit)
        needed = {word for statement in definition.walk() for word in statement.words if word.is_variable}
        for index in range(position, len(block)):
            node = block[index]
            if isinstance(node, Statement) and definition.kind != "def" and defines(node) & needed:
                if index >= limit:
                    raise DeclineError("a definition that it needs comes too late in the sibling's file")
                position = index + 1
            elif isinstance(node, New) and index < limit:
                position = index + 1
        return position

    def _copied(self, statements: list[Statement], scope: Scope, called_as: str) -> str:
        source, first, last = scope.module.source, statements[0], statements[-1]
        if first.shares_line or ";" in source.text[last.span[1] : source.line_start(last.end_line + 1)].split("#")[0]:
            raise DeclineError(f"`{called_as}` is defined on a line with other statements")
        self._bring_needs([inner for statement in statements for inner in statement.walk()], scope, called_as)
        top = first.line
        while top > first.lead_line and source.lines[top - 2].lstrip().startswith("#"):
            top -= 1
        top = first.line if top == 1 else top  # that is the file's heading
        span = source.line_start(top) + len(source.indent(top)), source.line_start(last.last_line + 1) - 1
        holder, target = self._holder, self._pairing.target
        is_async = scope.is_async and (target.is_async or not holder.is_async)
        if scope.is_function and target.is_async and not holder.is_async and not scope.is_async:
            as_async = self._writer(scope, True, lambda module, name: None).write(span, [first.node])
            is_async = "await " in as_async or as_async.count("async ") > 1
            if is_async and any(not dotted(d.node).endswith(("method", "contextmanager")) for d in scope.decorators):
                raise DeclineError(f"`{called_as}` needs a twin in the sibling's concurrency model")
        if scope.is_function:
            cls = self._pairing.target_class if scope.owner else None
            self._draft.ledger.copied_async[cls, called_as] = use_of(scope) if is_async else None
        return self._writer(scope, is_async, self._needs.import_twin).write(span, [first.node])

    def _bring_needs(self, copied: list[Statement], scope: Scope, called_as: str) -> None:
        moves = posixpath.dirname(scope.module.path) != posixpath.dirname(self._draft.module.path)
        if moves and any(statement.kind == "import" and getattr(statement.node, "level", 0) for statement in copied):
            raise DeclineError(f"`{called_as}` holds a relative import, and the sibling is in another folder")
        own = frozenset().union(*(statement.writes for statement in copied))
        declared = {word for statement in copied if statement.kind == "global" for word in statement.words}
        if scope.is_class and copied[0].kind == "class":  # its `self` is its own
            own |= {token for s in copied for node in s.nodes if (token := token_of(node)) and token.is_own_attribute}
            if scope.members and _is_async(self._holder) != _is_async(self._pairing.target) and not is_enum(scope):
                raise DeclineError(f"the class `{called_as}` needs a twin in the sibling's concurrency model")
        self._needs.bring((node for statement in copied for node in everything_in(statement)), own - declared)

    def _writer(self, scope: Scope, is_async: bool, importer: Importer) -> Writer:
        """The locals of the function that calls it mean nothing in a copy."""
        renames = {a: b for a, b in self._needs.renames.items() if a not in self._holder.bound or not a.isidentifier()}
        return Writer(self._pairing, self._needs.awaiting, scope.module, renames, (scope.is_async, is_async), importer)


def _is_async(function: Scope) -> bool:
    """A constructor is as async as its class."""
    methods = function.owner.members.values() if function.owner else (function,)
    return any(method.is_async for method in methods)


def _fills(statement: Statement, name: str) -> bool:
    """As `TABLE["a"] = 1`, `TABLE.append(1)` and `@TABLE.register` do."""
    if statement.kind in _MEMBERS:
        return any(dotted(node).startswith(f"{name}.") for node in getattr(statement.node, "decorator_list", ()))
    starts = statement.kind in ("assign", "update", "call", "delete") and statement.parts
    if starts and dotted(statement.parts[0]).startswith((f"{name}.", f"{name}[")):
        return True
    return any(_fills(child, name) for child in statement.children)
