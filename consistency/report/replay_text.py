"""Dates and delays, as `replay` words them."""

from datetime import UTC, datetime

from consistency.history.commits import Commit
from consistency.report.text import count

_LAST_SECOND = 253_402_300_799  # of the year 9999; git accepts later dates


def moment(commit: Commit) -> datetime:
    return datetime.fromtimestamp(min(commit.time, _LAST_SECOND), UTC)


def duration(days: float) -> str:
    if days >= 1:
        return count(round(days), "day")
    return count(int(days * 24), "hour") if days * 24 >= 1 else "under an hour"
