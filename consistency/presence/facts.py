"""What is found of one statement in a sibling."""

from enum import Enum, auto
from typing import NamedTuple

from consistency.outline.statements import Statement
from consistency.presence.reach import Step


class State(Enum):
    SAME = auto()
    EQUIVALENT = auto()  # in other words, or through a helper
    WEAKER = auto()  # it is there, but does not do the job where it stands
    DIFFERENT = auto()  # with another limit, value, operator or error
    ABSENT = auto()


class Fact(NamedTuple):
    state: State
    sentence: str = ""
    theirs: Step | None = None  # the sibling's version; for `ABSENT`, the nearest thing to one

    @property
    def holds(self) -> bool:
        return self.state in (State.SAME, State.EQUIVALENT)


def falls_short(copy: Step, clause: str, is_apart: bool = False) -> Fact:
    """A copy that `is_apart` stands on a path of its own, so ours is still to be made."""
    sentence = f"The sibling has `{copy.statement.brief}`, but {clause}."
    return Fact(State.ABSENT if is_apart else State.WEAKER, sentence, copy)


def differs(copy: Step, theirs: Statement, ours: Statement) -> Fact:
    return Fact(State.DIFFERENT, f"The sibling has `{theirs.brief}` for `{ours.brief}`.", copy)
