"""Every check that `consistency check` runs."""

from consistency.checks import parity
from consistency.checks.context import Check

CHECKS: tuple[Check, ...] = (parity.run,)
