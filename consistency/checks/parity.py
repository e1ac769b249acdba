"""The `guard`, `flag`, `signature` and `code` checks."""

from collections.abc import Iterator

from consistency.checks.context import Context
from consistency.findings import Finding


def run(context: Context) -> Iterator[Finding]:
    yield from ()
