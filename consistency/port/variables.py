"""The local variables of a sibling's function in a draft, and where they are set."""

from collections.abc import Iterable, Iterator

from consistency.outline.module import Scope
from consistency.port.draft import Draft
from consistency.port.nodes import Node


class Variables:
    """Names are the sibling's."""

    def __init__(self, draft: Draft, function: Scope) -> None:
        self._draft = draft
        self._function = function

    def bind(self, node: Node, names: Iterable[str]) -> None:
        binders = self._draft.ledger.new_binders
        for name in names:
            binders[self._function, name] = (*binders.get((self._function, name), ()), node)

    def unset_before(self, node: Node, names: Iterable[str]) -> list[str]:
        """What a loop around the node binds later on counts as set."""
        function, ledger = self._function, self._draft.ledger
        given = {parameter.name for parameter in function.parameters}
        return [
            name
            for name in sorted(names)
            if name not in given and (function, name) not in ledger.parameters
            if not any(self._reaches(binder, node) for binder in self._binders(name))
        ]

    def next_binding(self, node: Node, names: Iterable[str]) -> int | None:
        """The position of the next statement in the node's block that sets one of them."""
        parent, position = self._draft.position(node)
        found = (self._draft.index_in(parent, binder) for name in names for binder in self._binders(name))
        return min((index for index in found if index is not None and index > position), default=None)

    def _binders(self, name: str) -> Iterator[Node]:
        draft, function = self._draft, self._function
        if function not in draft.own_binders:
            own = draft.own_binders.setdefault(function, {})
            for statement in function.all_statements:
                for written in statement.writes:
                    own.setdefault(written, []).append(statement)
        for binders in (draft.own_binders[function].get(name, ()), draft.ledger.new_binders.get((function, name), ())):
            yield from (binder for binder in binders if not draft.is_removed(binder))

    def _reaches(self, binder: Node, node: Node) -> bool:
        while node is not self._function.statement:
            parent, position = self._draft.position(node)
            index = self._draft.index_in(parent, binder)
            if parent is binder:
                return True
            if index is not None and (index < position or parent.kind in ("for", "while") or node.kind == "def"):
                return True
            node = parent
        return False
