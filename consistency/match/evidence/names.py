"""Small helpers for the names in code, and for those of the evidence."""

from collections.abc import Callable, Iterable

MOST = 0.6  # of an edit's names: enough to call another edit the same


def share(ours: set[str], theirs: frozenset[str]) -> float:
    return len(ours & theirs) / len(ours)


def listed(names: Iterable[str]) -> str:
    shown = [f"`{name}`" for name in sorted(names) if name.strip() and "`" not in name and "\n" not in name]
    return ", ".join(shown[:3]) + (" and more" if len(shown) > 3 else "")


def names_of(*pieces: Callable[..., object]) -> frozenset[str]:
    """As `Judgement.evidence` has them."""
    return frozenset(piece.__name__ for piece in pieces)
