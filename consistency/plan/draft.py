"""A file with planned edits laid over it. Whatever is not edited is written back exactly as it was."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, MutableMapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

from consistency.outline.lexer import reindent
from consistency.outline.module import Module
from consistency.outline.statements import Statement
from consistency.plan.lists import Listing, list_splices
from consistency.plan.text import DeclineError, Splice, indent_unit, spliced

K = TypeVar("K")
V = TypeVar("V")
_UNSET = object()


class New:
    """Text to insert, not indented. If it is a header, the draft holds its block."""

    def __init__(self, text: str, origin: Statement | None = None, lead: str = "", trail: str = "") -> None:
        self.text = text
        self.origin = origin
        self.lead = lead  # comments and blank lines above it
        self.trail = trail  # blank lines below it and its block
        self.kind = origin.kind if origin else ""
        self.binds: frozenset[str] = frozenset()  # in the names of the file it goes into


Node = Statement | New


class Draft:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.source = module.source
        self.notes: dict[Hashable, Any] = {}  # what was brought already; change it through `remember`
        self._blocks: dict[Node, list[Node]] = {}
        self._parents: dict[Node, Node] = {}
        self._removed: dict[Node, str] = {}  # to the comments that outlive it
        self._splices: dict[int, Splice] = {}
        self._listings: dict[int, Listing] = {}
        self._journal: list[tuple[MutableMapping[Any, Any], object, object]] = []

    @cached_property
    def unit(self) -> str:
        return indent_unit(self.module)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        mark = len(self._journal)
        try:
            yield
        except DeclineError:
            while len(self._journal) > mark:
                mapping, key, value = self._journal.pop()
                if value is _UNSET:
                    del mapping[key]
                else:
                    mapping[key] = value
            raise

    def remember(self, key: Hashable, value: object = True) -> None:
        self._set(self.notes, key, value)

    def children(self, node: Node) -> list[Node]:
        """Removed ones keep their place, since that is where their replacement goes."""
        if node in self._blocks:
            return self._blocks[node]
        return list(node.children) if isinstance(node, Statement) else []

    def parent(self, node: Node) -> Node | None:
        return self._parents.get(node) or (node.parent if isinstance(node, Statement) else None)

    def is_removed(self, node: Node) -> bool:
        return node in self._removed

    def insert(self, node: Node, parent: Node, position: int) -> None:
        """Moves the node if the draft has it already. `position` counts the block as it is now."""
        block = self.children(parent)
        if any(
            isinstance(after, Statement) and after.shares_line for after in block[position : position + 1] + block[:1]
        ):
            raise DeclineError("the sibling has several statements on one line there")
        self._set(self._blocks, parent, [*block[:position], node, *(n for n in block[position:] if n is not node)])
        if node in block[:position]:
            self._blocks[parent].remove(node)
        elif (old_parent := self.parent(node)) and old_parent is not parent:
            self._require_own_lines(node)
            self._set(self._blocks, old_parent, [other for other in self.children(old_parent) if other is not node])
        self._set(self._parents, node, parent)

    def remove(self, node: Statement, keep: str = "") -> None:
        """`keep` is what stays of the comments above it."""
        self._require_own_lines(node)
        parent = self.parent(node)
        assert parent
        if parent not in self._blocks:
            self._set(self._blocks, parent, self.children(parent))
        self._set(self._removed, node, keep)

    def splice(self, start: int, end: int, text: str) -> None:
        self._set(self._splices, len(self._splices), Splice(start, end, text))

    def listing(self, original: Listing) -> Listing:
        return self._listings.get(original.start, original)

    def relist(self, listing: Listing) -> None:
        self._set(self._listings, listing.start, listing)

    def render(self, statement: Statement | None = None) -> str:
        """The whole file, or one statement of it with its block."""
        splices = [*self._splices.values()]
        splices += [splice for listing in self._listings.values() for splice in list_splices(listing, self.source)]
        dirty = set()
        for holder in self._blocks:
            node: Node | None = holder
            while node and node not in dirty:
                dirty.add(node)
                node = self.parent(node)
        return _Writer(self, sorted(splices, key=lambda splice: splice.start), dirty, self._removed).write(statement)

    def _set(self, mapping: MutableMapping[K, V], key: K, value: V) -> None:
        self._journal.append((mapping, key, mapping.get(key, _UNSET)))
        mapping[key] = value

    def _require_own_lines(self, node: Node) -> None:
        if isinstance(node, Statement) and node.parent:
            block = node.parent.children
            if any(statement.shares_line for statement in block[node.position : node.position + 2]):
                raise DeclineError("the sibling has several statements on one line there")


class _Writer:
    def __init__(self, draft: Draft, splices: list[Splice], dirty: set[Node], removed: dict[Node, str]) -> None:
        self._draft = draft
        self._source = draft.source
        self._splices = splices
        self._starts = [splice.start for splice in splices]
        self._dirty = dirty
        self._removed = removed

    def write(self, statement: Statement | None) -> str:
        if statement and statement.parent:
            return self._node(statement, self._source.indent(statement.line))
        root = self._draft.module.top.statement
        last = root.children[-1].last_line if root.children else 0
        return self._block(root, "") + self._lines(last + 1, len(self._source.lines))

    def _lines(self, first: int, last: int) -> str:
        span = self._source.line_start(first), self._source.line_start(last + 1)
        splices = self._splices[bisect_left(self._starts, span[0]) : bisect_left(self._starts, span[1])]
        return spliced(self._source.text, span, splices) if first <= last else ""

    def _node(self, node: Node, indent: str) -> str:
        if isinstance(node, New):
            header = reindent(f"{node.lead}{node.text}\n", "", indent)
            return header + self._block(node, indent + self._draft.unit) + node.trail
        own = self._source.indent(node.line)
        if node in self._removed:
            return reindent(self._removed[node], own, indent)
        if node.shares_line:  # its first line went out with the statement before it
            return self._lines(node.line + 1, node.last_line)
        if node not in self._dirty:
            return reindent(self._lines(node.lead_line, node.last_line), own, indent)
        inner = indent + self._source.indent(node.children[0].line).removeprefix(own)
        return reindent(self._lines(node.lead_line, node.end_line), own, indent) + self._block(node, inner)

    def _block(self, holder: Node, indent: str) -> str:
        children = self._draft.children(holder)
        text = "".join(self._node(child, indent) for child in children)
        first = children[0] if children else None
        if first and holder.kind != "module" and (isinstance(first, New) or first.position or first in self._removed):
            text = text.lstrip("\n")
        needs_body = holder.kind != "module" and (holder.block if isinstance(holder, Statement) else _is_header(holder))
        return text + f"{indent}pass\n" * bool(needs_body and all(child in self._removed for child in children))


def _is_header(node: New) -> bool:
    return bool(node.origin and node.origin.block)
