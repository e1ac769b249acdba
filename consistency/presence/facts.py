"""What is found of one statement in a sibling."""

from enum import Enum, auto
from typing import NamedTuple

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
