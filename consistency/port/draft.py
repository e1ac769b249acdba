"""A file with planned edits laid over it. Whatever is not edited is written back exactly as it was."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from consistency.outline.lexer import reindent
from consistency.outline.module import Module, Scope
from consistency.outline.source import Span
from consistency.outline.statements import Statement
from consistency.port.ledger import Journal, Ledger, Table
from consistency.port.lists import Listing, list_splices
from consistency.port.nodes import New, Node
from consistency.port.text import DeclineError, Splice, indent_unit, spliced, start_below_heading

_CROWDED = "the sibling has several statements on one line there"


class Draft:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.source = module.source
        journal = Journal()
        self.all_or_nothing = journal.all_or_nothing
        self.ledger = Ledger(journal)
        self.import_splices = Table[Statement, tuple[Splice, ...]](journal)  # by block
        self.own_binders: dict[Scope, dict[str, list[Statement]]] = {}  # an index of the file as it was
        self._blocks = Table[Node, Sequence[Node]](journal)
        self._parents = Table[Node, Node](journal)
        self._removed = Table[Node, str](journal)  # to the comments that outlive it
        self._splices = Table[int, Splice](journal)
        self._listings = Table[tuple[int, Span | None], Listing](journal)

    @cached_property
    def unit(self) -> str:
        return indent_unit(self.module)

    def children(self, node: Node) -> Sequence[Node]:
        """Removed ones keep their place, since that is where their replacement goes."""
        if node in self._blocks:
            return self._blocks[node]
        return node.children if isinstance(node, Statement) else ()

    def parent(self, node: Node) -> Node | None:
        return self._parents.get(node) or (node.parent if isinstance(node, Statement) else None)

    def ancestry(self, node: Node | None) -> Iterator[Node]:
        """The node and the blocks around it, innermost first."""
        while node:
            yield node
            node = self.parent(node)

    def position(self, node: Node) -> tuple[Node, int]:
        parent = self.parent(node)
        assert parent
        return parent, self.children(parent).index(node)

    def index_in(self, parent: Node, node: Node | None) -> int | None:
        """Of the statement in the block that is the node, or holds it."""
        while node and self.parent(node) is not parent:
            node = self.parent(node)
        return self.children(parent).index(node) if node else None

    def walk(self, node: Node) -> Iterator[Node]:
        """The node and all in its block, in the order they will have, without the removed ones."""
        pending = [node]
        while pending:
            if (node := pending.pop()) not in self._removed:
                yield node
                pending += reversed(self.children(node))

    def is_removed(self, node: Node) -> bool:
        return node in self._removed

    def kind(self, node: Node) -> str:
        """After its rewriting, if any."""
        return self.ledger.rewritten.get(node, node).kind

    def insert(self, node: Node, parent: Node, position: int) -> None:
        """Moves the node if the draft has it already. `position` counts the block as it is now."""
        block = list(self.children(parent))
        if any(isinstance(n, Statement) and n.shares_line for n in block[position : position + 1] + block[:1]):
            raise DeclineError(_CROWDED)
        if self.parent(node):
            self._require_own_lines(node)
            old_parent, old_position = self.position(node)
            old_block = block if old_parent is parent else list(self.children(old_parent))
            del old_block[old_position]
            self._blocks[old_parent] = old_block
            position -= old_parent is parent and old_position < position
        block.insert(position, node)
        self._blocks[parent] = block
        self._parents[node] = parent

    def remove(self, node: Statement, keep: str = "") -> None:
        """`keep` is what stays of the comments above it."""
        self._require_own_lines(node)
        parent = self.parent(node)
        assert parent
        self._blocks[parent] = self.children(parent)
        self._removed[node] = keep

    def splice(self, start: int, end: int, text: str) -> None:
        self._splices[len(self._splices)] = Splice(start, end, text)

    def add_to_top(self, definition: str) -> None:
        """For a file that starts with code: below its heading and new imports."""
        start = start_below_heading(self.module.top.statement.children[0])
        self.splice(start, start, f"{definition}\n\n\n")

    def listing(self, original: Listing) -> Listing:
        return self._listings.get(original.key, original)

    def relist(self, listing: Listing) -> None:
        self._listings[listing.key] = listing

    def render(self, statement: Statement | None = None) -> str:
        """The whole file, or one statement of it with its block."""
        splices = [*(splice for block in self.import_splices.values() for splice in block), *self._splices.values()]
        splices += [splice for listing in self._listings.values() for splice in list_splices(listing, self.source)]
        dirty = {node for holder in self._blocks for node in self.ancestry(holder)}
        return _Writer(self, sorted(splices, key=lambda splice: splice.start), dirty, self._removed).write(statement)

    def _require_own_lines(self, node: Node) -> None:
        if isinstance(node, Statement) and node.parent:
            block = node.parent.children
            if any(statement.shares_line for statement in block[node.position : node.position + 2]):
                raise DeclineError(_CROWDED)


class _Writer:
    def __init__(self, draft: Draft, splices: list[Splice], dirty: set[Node], removed: Mapping[Node, str]) -> None:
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
