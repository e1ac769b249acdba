"""What the ports have done to one file so far, in containers that forget a port which is declined halfway."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.port.nodes import New, Node
from consistency.port.text import DeclineError
from consistency.port.values import Use

K = TypeVar("K")
V = TypeVar("V")
_UNSET = object()


class Journal:
    def __init__(self) -> None:
        self.entries: list[tuple[dict[Any, Any], object, object]] = []

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        mark = len(self.entries)
        try:
            yield
        except DeclineError:
            while len(self.entries) > mark:
                mapping, key, value = self.entries.pop()
                if value is _UNSET:
                    del mapping[key]
                else:
                    dict.__setitem__(mapping, key, value)
            raise


class Table(dict[K, V]):
    """Assigning to a key can be undone. Its values must not be changed in place."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def __setitem__(self, key: K, value: V) -> None:
        self._journal.entries.append((self, key, self.get(key, _UNSET)))
        super().__setitem__(key, value)


class Marks(Table[K, None]):
    def add(self, key: K) -> None:
        self[key] = None


class Ledger:
    """Names are the sibling's."""

    def __init__(self, journal: Journal) -> None:
        self.globals = Marks[str](journal)
        self.attributes = Marks[tuple[Scope | None, str]](journal)  # by class
        self.parameters = Marks[tuple[Scope, str]](journal)
        self.local_imports = Marks[tuple[Scope, str]](journal)
        self.copied_async = Table[tuple[Scope | None, str], Use | None](journal)  # by class and name
        self.new_imports = Table[Statement, tuple[tuple[str, str], ...]](journal)  # module and name, by block
        self.dropped_names = Marks[str](journal)
        self.dropped_imports = Marks[Statement](journal)
        self.placed = Table[tuple[Scope, Statement], New](journal)  # by function and source statement
        self.new_binders = Table[tuple[Scope, str], tuple[Node, ...]](journal)  # the statements that set a variable
        self.rewritten = Table[Node, Statement](journal)  # to the statement of the source that it now follows
        self.askers = Table[Hashable, object](journal)  # who asked for an edit first
        self.guards = Table[Hashable, tuple[object, str]](journal)  # by their words: who asked, and for which
