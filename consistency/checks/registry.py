"""Every check: those of a change for `consistency check`, and those of one tree for `consistency audit`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from consistency.checks import definition, lifecycle, parity, touch
from consistency.checks.context import Check, Context
from consistency.errors import UnreadableError
from consistency.findings import Finding, Skipped
from consistency.outline.parse import TOO_DEEP
from consistency.outline.project import Project
from consistency.rules.groups import Group
from consistency.rules.model import Rules


class Standing(NamedTuple):
    findings: list[Finding]
    skipped: list[Skipped]


def _between_siblings(context: Context) -> Iterable[Finding]:
    """Together, because a contract overrules parity: `fix` must not spread the removal of a required guard."""
    found = definition.run(context, parity.run(context))
    if not any(group.rule.require for group in context.groups):
        return found
    from consistency.checks import require  # like `docstring`, it loads only for rules that ask for it

    return require.run(context, found)


def _docstring(context: Context) -> Iterable[Finding]:
    if not context.rules.docstrings.files:
        return ()
    from consistency.checks import docstring

    return docstring.run(context)


CHECKS: tuple[Check, ...] = (_between_siblings, lifecycle.run, _docstring, touch.run)


def standing(project: Project, rules: Rules, groups: list[Group]) -> Standing:
    """The `lifecycle`, `require` and `docstring` findings of one tree. Raises `RulesError` as `require` does."""
    from consistency.checks import docstring, require

    skipped: dict[str, Skipped] = {}

    @contextmanager
    def skipping(path: str) -> Iterator[None]:
        try:
            yield
        except UnreadableError as error:
            skipped.setdefault(error.path, Skipped(error.path, error.reason))
        except RecursionError:
            skipped.setdefault(path, Skipped(path, TOO_DEEP))

    checks = (require.standing, lifecycle.standing, docstring.standing)
    found = {finding.id: finding for check in checks for finding in check(project, rules, groups, skipping)}
    return Standing(list(found.values()), sorted(skipped.values()))
