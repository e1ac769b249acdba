"""Shares a long history out among processes. Each takes consecutive commits, so that it can reuse its outlines."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from contextlib import ExitStack
from itertools import pairwise
from multiprocessing import get_context, parent_process
from threading import Thread

from consistency.errors import InputError
from consistency.git.repository import Repository
from consistency.history.reviewer import Reviewer, Step, Task

MIN_STRETCH = 50  # commits that change a member; fewer do not repay starting a process

Track = Callable[[Sequence[Task], str], Iterable[Task]]

_reviewer: Reviewer  # in a worker process


def review_all(repository: Repository, tasks: Sequence[Task], jobs: int, track: Track) -> list[Step]:
    busy = [position for position, task in enumerate(tasks) if task.names_a_member]
    count = min(jobs, len(busy) // MIN_STRETCH)
    if count < 2:
        reviewer = Reviewer(repository, tasks[0].commit.parent)
        return list(filter(None, map(reviewer.step, track(tasks, "Replaying commits"))))

    borders = [0, *(busy[len(busy) * number // count] for number in range(1, count)), len(tasks)]
    futures: list[Future[Step | None]] = []
    with ExitStack() as stack:
        for start, end in pairwise(borders):
            settings = repository.root, tasks[start].commit.parent, sys.getrecursionlimit(), gc.get_threshold()
            # Not forked: the progress bar has a thread, and the repository a pipe.
            worker = ProcessPoolExecutor(1, get_context("spawn"), _start, settings)
            stack.callback(worker.shutdown, cancel_futures=True)
            futures += [worker.submit(_step, task) for task in tasks[start:end]]
        for _, future in zip(track(tasks, "Replaying commits"), as_completed(futures), strict=True):
            future.result()
    return list(filter(None, (future.result() for future in futures)))


def _start(root: str, parent: str, recursion_limit: int, gc_threshold: tuple[int, int, int]) -> None:
    global _reviewer
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process answers Ctrl-C
    sys.setrecursionlimit(recursion_limit)
    gc.set_threshold(*gc_threshold)
    atexit.register(gc.freeze)  # freeing the outlines on the way out only costs time
    Thread(target=_end_with_parent, daemon=True).start()
    _reviewer = Reviewer(Repository(root), parent)


def _end_with_parent() -> None:
    """A worker would wait for ever if the main process were killed."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _step(task: Task) -> Step | None:
    try:
        return _reviewer.step(task)
    except InputError as error:
        raise InputError(str(error)) from None  # its subclasses cannot be unpickled
