"""Checks real changes in this process, and records each finding between siblings with its signals."""

import gc
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from multiprocessing import Pool
from typing import Any

from consistency.cli import RECURSION_LIMIT
from consistency.git.comparison import Comparison
from consistency.relevance.confidence import certainty, goes_along, measure
from consistency.review import Review, review
from consistency.rules.load import parse_rules

Record = dict[str, Any]


def reviewed(comparison: Comparison, files: list[str], **options: Any) -> Review:
    """With bare rules."""
    rules = json.dumps({"version": 1, "groups": [{"name": "siblings", "files": files}]})
    return review(comparison, parse_rules(rules.encode(), "rules.yaml"), plan_ports=False, **options)


def records(result: Review) -> Iterator[Record]:
    for finding in result.report.findings:
        gap = result.context.gaps.get(finding.id) if result.context else None
        least = gap and certainty(gap)
        yield {
            **{
                key: getattr(finding, key) for key in ("id", "change", "check", "severity", "verdict", "path", "symbol")
            },
            **{key: getattr(finding, key) for key in ("message", "evidence", "line")},
            "source": finding.source and finding.source.path,
            "changed": [f"{line.mark} {line.text.strip()}" for line in finding.changed[:12]],
            "signals": gap and measure(gap),
            "goes_along": gap and goes_along(gap),
            "least": least and least[0],
        }


def in_processes(work: Callable[[Any], Any], jobs: Iterable[Any], chunk: int) -> Iterator[Any]:
    """The pool replaces its processes, so that none has to collect its garbage."""
    with Pool(initializer=_prepare, maxtasksperchild=1) as pool:
        yield from pool.imap(work, jobs, chunksize=chunk)


def _prepare() -> None:
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.disable()
