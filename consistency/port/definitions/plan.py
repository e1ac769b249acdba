"""Ports whole definitions. They follow the edits within functions, each on the files as the one before left them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from consistency.findings import Finding
from consistency.match.case import Case
from consistency.outline.project import Project
from consistency.patch import FileEdit
from consistency.port.definitions.files import Files
from consistency.port.definitions.uses import rename
from consistency.port.ports import Plan, PortKey, Ports, _declined, port_key
from consistency.port.text import DeclineError

Step = Callable[[Files], Files]  # raises `DeclineError`


class DefinitionPorts(Ports):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._steps: dict[str, Step] = {}

    def offer_step(self, finding: str, step: Step) -> None:
        self._steps[finding] = step

    def plan(self, findings: Sequence[Finding], wanted: Collection[PortKey], refused: Mapping[PortKey, str]) -> Plan:
        changes: dict[PortKey, list[Finding]] = defaultdict(list)
        for finding in findings:
            is_offered = finding.id in self._steps or finding.id in self._cases
            if is_offered and finding.waiver is None and port_key(finding) in wanted:
                changes[port_key(finding)].append(finding)
        cases = {key: [case for f in change for case in self._cases.get(f.id, ())] for key, change in changes.items()}
        renames = {key: renamed for key in changes if (renamed := _only_renamed(cases[key]))}
        plan = super().plan(findings, changes.keys() - renames.keys(), refused)
        outcomes = {finding.id: finding for finding in plan.findings}
        files = Files(self.project, {edit.path: edit.after for edit in plan.edits})
        for key, change in changes.items():
            own = [finding for finding in change if key in renames or finding.id in self._steps]
            steps = [self._steps[finding.id] for finding in own if finding.id in self._steps]
            steps += [partial(rename, c.pairing.siblings, c.edit.diff.new, c.target) for c in renames.get(key, ())]
            try:
                if key in refused or not all(outcomes[f.id].fixable for f in change if f not in own):
                    raise DeclineError(refused.get(key, "the rest of its change is not ported"))
                files = _all_of(steps, files)
            except DeclineError as reason:
                outcomes |= {finding.id: _declined(finding, str(reason)) for finding in own}
            else:
                is_exact = key in renames and all(case.pairing.likeness == 1 for case in renames[key])
                outcomes |= {f.id: f._replace(fixable=True, port="exact" if is_exact else "adapted") for f in own}
        edits = (FileEdit(path, self.project.tree.read(path), data) for path, data in files.contents.items())
        return plan._replace(findings=list(outcomes.values()), edits=sorted(edits))


def _only_renamed(cases: list[Case]) -> list[Case]:
    """The functions that a change renames, if all else that it does is to call them by their new names."""
    renamed = [case for case in cases if case.edit.statement.kind == "name"]
    names = {statement.tokens[1].name for case in renamed for statement in (*case.edit.olds, *case.edit.news)}
    deltas = ({token.name for token in (*case.edit.gained, *case.edit.lost)} for case in cases)
    return renamed if all(delta and delta <= names for delta in deltas) else []


def _all_of(steps: list[Step], files: Files) -> Files:
    """One may have to wait for another: a helper can only go after its caller."""
    while steps:
        failures: dict[Step, DeclineError] = {}
        for step in steps:
            try:
                files = step(files)
            except DeclineError as reason:
                failures[step] = reason
        if len(failures) == len(steps):
            raise failures[steps[0]]
        steps = list(failures)
    return files
