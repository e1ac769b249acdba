"""What can be done about a diagnostic: port it to all siblings or to one, or waive it."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from consistency.findings import Finding, Verdict
from consistency.fixing import build_patch
from consistency.lsp.checkout import Snapshot
from consistency.lsp.diagnostics import Passage, passages
from consistency.patch import FileEdit
from consistency.report.items import short_names
from consistency.report.text import series
from consistency.rules.patterns import is_python


class Action(NamedTuple):
    title: str
    edits: Sequence[FileEdit]
    obstacle: str = ""  # why it has no edits


def actions_for(passage: Passage, snapshot: Snapshot) -> Iterator[Action]:
    """A port takes the whole change that the passage is part of. The action that does most comes first."""
    change = [f for other in passages(snapshot) for f in other.findings if f.change == passage.findings[0].change]
    names = short_names([passage.place.path, *sorted(finding.path for finding in change)])
    by_file = {path: [finding for finding in change if finding.path == path] for path in names}
    ports = {path: _port(f"Port to {names[path]}", own, snapshot) for path, own in by_file.items() if own}
    possible = [path for path, port in ports.items() if port.edits]
    if len(possible) > 1:
        patch = build_patch(snapshot.review, [finding.id for path in possible for finding in by_file[path]])
        ported = sorted({finding.path for finding in patch.ported})
        whom = "all siblings" if set(ported) == set(ports) else series(names.get(path, path) for path in ported)
        yield from [Action(f"Port to {whom}", patch.edits)] * (len(ported) > 1)
    yield from (port for port in ports.values() if port.edits or port.obstacle)
    yield from _waiver(passage, snapshot)


def _port(title: str, findings: list[Finding], snapshot: Snapshot) -> Action:
    patch = build_patch(snapshot.review, [finding.id for finding in findings])
    return Action(title, patch.edits, "" if patch.edits else next((f.advice for f in patch.left if f.source), ""))


def _waiver(passage: Passage, snapshot: Snapshot) -> Iterator[Action]:
    """A comment above the statement, else above its definition: the first that changes no code and does waive."""
    place, findings = passage
    if not is_python(place.path) or not (module := snapshot.project.find_module(place.path)):
        return
    source = module.source
    checks = ", ".join(sorted({finding.check for finding in findings}))
    reason = "Intended." if findings[0].verdict is Verdict.FAULT else "Meant for this sibling alone."
    named = [line for finding in findings for path, line in finding.waivable_at if path == place.path]
    for line in dict.fromkeys([*named, place.line, module.scope_at(place.line).statement.line]):
        line = min(max(line, 1), len(source.lines))
        start, comment = source.line_start(line), f"{source.indent(line)}# consistency: ignore[{checks}] {reason}\n"
        try:
            edit = FileEdit(place.path, source.data, source.encode(source.text[:start] + comment + source.text[start:]))
        except UnicodeError:
            return
        after = snapshot.after(edit)
        waived = after.project.find_module(place.path)
        if waived and ast.dump(waived.tree) == ast.dump(module.tree) and _shown(after) < _shown(snapshot):
            yield Action(f"Waive here: ignore[{checks}]", [edit])
            return


def _shown(snapshot: Snapshot) -> int:
    return sum(len(passage.findings) for passage in passages(snapshot))
