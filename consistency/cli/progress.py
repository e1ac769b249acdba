"""Progress on stderr, for a person at a terminal. Anywhere else it prints nothing and loads nothing."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

# Passes the items through, and shows under the label how many have been taken.
Track = Callable[[Sequence[Any], str], Iterable[Any]]


@contextmanager
def progress() -> Iterator[Track]:
    """`with progress() as track: for path in track(paths, "Reading files"): ...`. The bar is erased at the end."""
    if not sys.stderr.isatty():
        yield lambda items, label: items
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        yield lambda items, label: bars.track(items, description=label)
