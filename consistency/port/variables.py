"""The local variables of a sibling's function in a draft: where they are set, and whether new ones clash."""

from collections.abc import Iterable, Iterator

from consistency.match.case import Case
from consistency.match.pairing import Pairing
from consistency.outline.module import Scope
from consistency.outline.statements import Statement, inner_variables
from consistency.outline.token_types import Token
from consistency.port.draft import Draft
from consistency.port.nodes import New, Node
from consistency.port.text import DeclineError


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


def require_free_names(cases: list[Case], draft: Draft) -> None:
    """A variable that the change introduces must not overwrite, or be overwritten by, a namesake in the sibling."""
    pairing = cases[0].pairing
    function = pairing.target
    bound = {name for case in cases for statement in case.edit.news for name in statement.assigned}
    for name in sorted(name for name in bound - pairing.diff.old.bound - {"_"} if name.is_variable):
        is_known = function.is_function and name in function.words and name == pairing.translate(name)
        if is_known and _clashes(name, pairing, draft):
            raise DeclineError(f"the sibling's function uses the name `{name}` for something else")


def _clashes(name: Token, pairing: Pairing, draft: Draft) -> bool:
    """Two uses of a name can share a function if one is over before the other starts with an assignment."""
    function, ledger = pairing.target, draft.ledger
    ours: list[int] = [-1] * ((function, name) in ledger.parameters)
    theirs: list[tuple[int, Statement]] = [(-1, p) for p in function.parameters if p.name == name]
    theirs = [use for use in theirs if not _is_shared(use[1], name, pairing)]
    for index, node in enumerate(draft.walk(function.statement)):
        if isinstance(node, New):
            ours += [index] * bool(node.origin and _mentions(node.origin, name))
        elif index and _mentions(node, name):
            if _is_shared(node, name, pairing):
                ours.append(index)
            else:
                theirs.append((index, node))
        elif node in ledger.rewritten and _mentions(ledger.rewritten[node], name):
            ours.append(index)
    if not ours or not theirs:
        return False
    first = theirs[0][1]
    if name not in function.bound or any(statement.kind in ("global", "nonlocal") for _, statement in theirs):
        return True
    after = [statement for index, statement in theirs if index >= ours[0]]
    if not after:
        return name in first.words - first.writes or _is_read_again(first, theirs[-1][1])
    restarts = name in after[0].assigned and after[0].kind != "update" and after[0].tokens.count(name) == 1
    return not restarts or any(ours[0] <= index <= ours[-1] for index, _ in theirs)


def _is_read_again(first: Statement, last: Statement) -> bool:
    """A loop or an inner function may read a value from outside it after the new code has run."""
    outside = set(first.ancestors())
    return any(s.kind in ("for", "while", "def") and s is not first and s not in outside for s in last.ancestors())


def _mentions(statement: Statement, name: str) -> bool:
    return (name in statement.words or name in statement.writes) and name not in inner_variables(statement.nodes)


def _is_shared(theirs: Statement, name: str, pairing: Pairing) -> bool:
    """The source's version of the statement has the name too."""
    old = pairing.from_old.backward.get(theirs)
    ours = pairing.from_new.backward.get(theirs) or (old and pairing.diff.alignment.forward.get(old))
    return bool(ours and _mentions(ours, name))
