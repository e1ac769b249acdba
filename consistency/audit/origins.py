"""Which commit brought a piece of code into a function, or took it out. One `git log` reads each file's whole past."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from math import inf
from typing import NamedTuple

from consistency.audit.model import Origin
from consistency.git.moves import NO_FETCH, renamed_from
from consistency.git.repository import GitError
from consistency.git.trees import Tree, WorkTree
from consistency.outline.module import Scope
from consistency.outline.statements import Statement

_HEADING = "^[[:blank:]]*(((async[[:blank:]]+)?def|class)[[:blank:]].*)$"
_GIT = "--literal-pathspecs", "-c", f"diff.default.xfuncname={_HEADING}"
_PATCH = "-p", "-U0", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--inter-hunk-context=0"
_LOG = (
    "log",
    "--no-follow",
    "--no-renames",
    "--root",
    "--no-show-signature",
    "--encoding=UTF-8",
    "--format=%x00%H%n%P%n%ct%n%cs%n%s",
)
_DEFINITION = re.compile(r"\s*((?:async\s+)?def\s+\w+|class\s+\w+)")
_LAYOUT = re.compile(r"""\s#.*|^#.*|\bawait\b|\basync\b|[\s'",]""")


class _Step(NamedTuple):
    """What one commit did to one file: by `def` or `class` line, the text that came and went, without layout."""

    origin: Origin | None  # None where the clone's history ends
    added: dict[str, str]
    removed: dict[str, str]


class Trace(NamedTuple):
    """The line by which history knows some code."""

    text: str
    counts_moves: bool = False  # the other side has the line too, so its place or its `await` is what differs


class Origins:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._tip = tree.commit or tree.repository.find_commit("HEAD")
        self._is_shallow = tree.repository.is_shallow()
        self._steps: dict[str, list[_Step]] = {}
        self.is_incomplete = False  # some code is older than this clone's history

    def read(self, paths: Iterable[str]) -> None:
        wanted = sorted(set(paths) - self._steps.keys())
        with ThreadPoolExecutor(4) as pool:
            self._steps.update(zip(wanted, pool.map(self._past, wanted), strict=True))

    def addition(self, scope: Scope, trace: Trace) -> Origin | None:
        """If the function had another name then, the text is looked for in its whole file."""
        steps = (step for within in (scope, None) for step, gain in self._gains(scope, trace, within) if gain >= 0)
        step = next(steps, None)
        self.is_incomplete |= step is not None and step.origin is None
        return step.origin if step else None

    def absence(self, scope: Scope, trace: Trace) -> Origin | None:
        """The commit that took the text out of the function, else the one that wrote the function without it."""
        step, gain = next(self._gains(scope, trace, scope), (None, 0))
        if step and step.origin and gain < 0:
            return step.origin._replace(act="removed")
        return birth._replace(act="omitted") if (birth := self.birth(scope)) else None

    def birth(self, scope: Scope) -> Origin | None:
        first = scope.module.source.lines[scope.line - 1].partition("(")[0]
        return self.addition(scope, Trace(_squeezed(f"{first}(" if scope.is_function else first)))

    def is_newer(self, one: Origin | None, other: Origin | None) -> bool:
        """Unknown code is the oldest. Commits of one second, as after a rebase, go by their ancestry."""
        if one and other and one.time == other.time and one.commit != other.commit:
            return self._tree.repository.merge_bases(one.commit, other.commit) == [other.commit]
        return one is not None and (other is None or one.time > other.time)

    @cached_property
    def now(self) -> int:
        """The time of the last commit, so that an audit of one tree always gives the same result."""
        return int(self._git("rev-list", "-1", "--timestamp", self._tip, "--").split()[0]) if self._tip else 0

    def _gains(self, scope: Scope, trace: Trace, within: Scope | None) -> Iterator[tuple[_Step, int]]:
        """The newest first. A commit that only moved or rewrapped the text gains nothing."""
        headings = _headings(within) if within and within.is_function else None
        for step in self._steps[scope.module.path] if trace.text else ():
            added, removed = (
                sum(side.get(heading, "").count(trace.text) for heading in headings or side)
                for side in (step.added, step.removed)
            )
            if added != removed or (added and trace.counts_moves):
                yield step, added - removed

    def _past(self, path: str) -> list[_Step]:
        """The newest first."""
        if self._tip is None:
            return []
        source = () if isinstance(self._tree, WorkTree) else ("--cached",)
        try:
            pending = "" if self._tree.commit else self._git("diff-index", *_PATCH, *source, self._tip, "--", path)
            return [_step(Origin("", "", "", inf), pending), *self._commits(self._tip, path)]
        except GitError:
            self.is_incomplete = True
            return []

    def _commits(self, tip: str, path: str) -> Iterator[_Step]:
        log = self._git(*_LOG, *_PATCH, tip, "--", path)
        for record in f"\n{log}".split("\n\0")[1:]:
            commit, parents, time, date, subject, patch = f"{record}\n".split("\n", 5)
            origin = Origin(commit, date, subject, int(time))
            if "\nnew file mode" not in patch:
                yield _step(origin, patch)
                continue
            try:
                earlier = renamed_from(self._tree.repository, commit, path)
            except GitError:
                yield _step(None, patch)
                return
            if earlier:
                yield _step(origin, self._git("diff-tree", "-M", *_PATCH, commit, "--", earlier, path))
                yield from self._commits(f"{commit}^", earlier)
            else:
                yield _step(None if self._is_shallow and not parents else origin, patch)
            return

    def _git(self, *arguments: str) -> str:
        return self._tree.repository.run(*_GIT, *arguments, env=NO_FETCH).decode(errors="replace")


def trace_of(statements: Iterable[Statement], other: Scope, is_paired: bool) -> Trace:
    """The longest line that `other` lacks, of the first statement that has one."""
    theirs = "".join(map(_squeezed, other.text.split("\n")))
    # A new annotation does not make a parameter new.
    texts = (
        re.sub(r"(?s)(?<=:).*", "", s.text) if s.kind == "parameter" and not is_paired else s.text for s in statements
    )
    lines = [[*map(_squeezed, text.split("\n"))] for text in texts]
    own = ([line for line in side if line not in theirs] for side in lines)
    found = next(filter(None, own), None)
    return Trace(max(found or lines[0], key=len), is_paired and not found)


def _squeezed(line: str) -> str:
    return _LAYOUT.sub("", line)


def _headings(scope: Scope) -> set[str]:
    """Git names a passage by the nearest definition above it, which may be an inner function's."""
    return {found[1] for found in map(_DEFINITION.match, scope.text.split("\n")) if found}


def _step(origin: Origin | None, patch: str) -> _Step:
    lines: dict[str, dict[str, list[str]]] = {"+": defaultdict(list), "-": defaultdict(list)}
    for hunk in patch.split("\n@@ ")[1:]:
        header, *body = hunk.split("\n")
        above = _DEFINITION.match(header.partition("@@")[2])
        headings = dict.fromkeys(lines, above[1] if above else "")
        for mark, text in ((line[0], line[1:]) for line in body if line[:1] in lines):
            if found := _DEFINITION.match(text):
                headings[mark] = found[1]
            lines[mark][headings[mark]].append(_squeezed(text))
    added, removed = ({heading: "".join(texts) for heading, texts in side.items()} for side in lines.values())
    return _Step(origin, added, removed)
