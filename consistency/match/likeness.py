"""How alike two aligned functions are."""

from consistency.match.align import Alignment
from consistency.match.dialect import Dialect
from consistency.match.sequences import overlap
from consistency.outline.statements import Statement

INEXACT = 0.8  # the most that two versions of a statement count for


def likeness(alignment: Alignment, dialect: Dialect) -> float:
    """Of their bodies, from 0 to 1. It is 1 only if they are the same, dialect aside."""
    ours, theirs = alignment.left.statements, alignment.right.statements
    fields = [scope.bound - scope.members.keys() for scope in (alignment.left, alignment.right) if scope.is_class]
    shared_fields = overlap(*fields) if len(fields) == 2 else 1.0  # one without a value is no statement
    if not (ours or theirs):
        return shared_fields
    paired = sum(_agreement(statement, alignment, dialect) for statement in ours if statement in alignment.forward)
    return shared_fields * 2 * paired / (len(ours) + len(theirs))


def _agreement(ours: Statement, alignment: Alignment, dialect: Dialect) -> float:
    theirs = alignment.forward[ours]
    is_same = alignment.is_exact(ours) or (
        len(ours.tokens) == len(theirs.tokens)
        and [*map(dialect.ours_unlabelled, ours.tokens)] == [*map(dialect.theirs_unlabelled, theirs.tokens)]
    )
    if is_same and ours.parent and alignment.forward.get(ours.parent) is theirs.parent:
        return 1.0
    return min(overlap(alignment.words(ours), theirs.words), INEXACT)
