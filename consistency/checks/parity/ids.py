"""The ids that waivers store. How they are made must never change."""

from collections.abc import Iterator
from itertools import combinations, islice

from consistency.findings import Verdict, stable_id
from consistency.match.case import Judgement
from consistency.match.changes import Change
from consistency.match.diff import Edit
from consistency.outline.module import Scope
from consistency.rules.groups import Group

MOST_FORMER = 2_000  # sets of changes that are tried for a feature's former id


def change_id(group: Group, change: Change) -> str:
    edits = [edit for edit in change.edits if edit.counts_for_id] or change.edits
    return stable_id(group.rule.name, change.edits[0].diff.new.module.path, *sorted(map(_content, edits)))


def finding_id(change: str, first: Judgement, apart: tuple[str, ...]) -> str:
    return _finding_id(change, first, first.target, first.verdict, apart)


def former_finding_ids(change: str, first: Judgement, apart: tuple[str, ...]) -> tuple[str, ...]:
    """An earlier release may have given the same edits another verdict, or set them against a wrapper."""
    ours, target = first.edit.diff.new, first.target
    holder = target.owner or target.module.top
    targets = dict.fromkeys((target, holder.members.get(ours.key, target), holder))
    verdicts = (Verdict.MISSING, Verdict.CONFLICT, Verdict.FOREIGN)
    found = (_finding_id(change, first, place, verdict, apart) for place in targets for verdict in verdicts)
    return tuple(name for name in found if name != finding_id(change, first, apart))


def feature_id(changes: list[str]) -> str:
    return stable_id("feature", *sorted(changes))


def former_feature_ids(changes: list[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """With its changes: a feature's id covers those that applied at the time, which may have been any of them."""
    sizes = sorted(range(2, len(changes) + 1), key=lambda size: min(size, len(changes) - size))
    subsets = (subset for size in sizes for subset in combinations(changes, size))
    return ((feature_id(list(subset)), subset) for subset in islice(subsets, MOST_FORMER))


def scope_name(scope: Scope) -> str:
    """Tells a property's setter from its getter."""
    return (scope.symbol or "") + scope.key.removeprefix(scope.name)


def _finding_id(change: str, first: Judgement, target: Scope, verdict: Verdict, apart: tuple[str, ...]) -> str:
    source = scope_name(first.edit.diff.new)
    return stable_id(change, source, target.module.path, scope_name(target), first.check, verdict, *apart)


def _content(edit: Edit) -> str:
    keys = ("\n".join(statement.written.key for statement in side) for side in (edit.olds, edit.news))
    branches = (s.written.key for s in edit.statement.ancestors() if s.kind not in ("def", "class", "module"))
    return "\0".join((scope_name(edit.diff.new), edit.action, *keys, *branches))
