"""What a worker is ready to do. All the workers share this one enum."""

from enum import Enum, auto


class PreparedState(Enum):
    NOT_READY = auto()
    LOGPROBS = auto()
    TRAINING = auto()
