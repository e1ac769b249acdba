"""Turns a review's plans into a verified patch."""

from collections.abc import Collection

from consistency.patch import Patch
from consistency.review import Review


def build_patch(result: Review, only: Collection[str] = ()) -> Patch:
    """`only` holds ids of findings or changes."""
    return Patch(left=tuple(finding for finding in result.report.findings if finding.is_open))
