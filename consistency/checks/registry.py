"""Every check: those of a change for `consistency check`, and those of one tree for `consistency audit`.

A check is imported only where the rules switch it on.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from consistency.checks.context import Context, skipping_unreadable
from consistency.findings import Finding, Severity, Skipped
from consistency.outline.project import Project
from consistency.rules.groups import Group
from consistency.rules.model import RATED_CHECKS, Rules


class Standing(NamedTuple):
    findings: list[Finding]
    skipped: list[Skipped]


def _between_siblings(context: Context) -> Iterable[Finding]:
    """Together, because a contract overrules parity: `fix` must not spread the removal of a required guard."""
    found: Iterable[Finding] = ()
    if _is_on(context, *RATED_CHECKS):
        from consistency.checks import definition, parity

        found = definition.run(context, parity.run(context))
    if any(group.rule.require for group in context.groups):
        from consistency.checks import require

        found = require.run(context, found)
    return found


def _lifecycle(context: Context) -> Iterator[Finding]:
    if context.rules.lifecycle.files or _is_on(context, "lifecycle"):
        from consistency.checks import lifecycle

        yield from lifecycle.run(context)


def _docstring(context: Context) -> Iterator[Finding]:
    if context.rules.docstrings.files:
        from consistency.checks import docstring

        yield from docstring.run(context)


def _touch(context: Context) -> Iterator[Finding]:
    if any(group.touch_severity is not Severity.OFF for group in context.groups):
        from consistency.checks import touch

        yield from touch.run(context)


CHECKS = (_between_siblings, _lifecycle, _docstring, _touch)


def standing(project: Project, rules: Rules, groups: list[Group]) -> Standing:
    """The `lifecycle`, `require` and `docstring` findings of one tree. Raises `RulesError` as `require` does."""
    from consistency.checks import docstring, lifecycle, require

    skipped: dict[str, Skipped] = {}
    skipping = partial(skipping_unreadable, skipped)
    checks = (require.standing, lifecycle.standing, docstring.standing)
    found = {finding.id: finding for check in checks for finding in check(project, rules, groups, skipping)}
    return Standing(list(found.values()), sorted(skipped.values()))


def _is_on(context: Context, *checks: str) -> bool:
    return any(group.rule.is_on(check) for group in context.groups for check in checks)
