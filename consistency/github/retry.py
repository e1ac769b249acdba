"""Bounded retries, shared by the API and by git."""

from collections.abc import Callable
from time import sleep
from typing import TypeVar

ATTEMPTS = 4
TOTAL_WAIT_SECONDS = 120

Result = TypeVar("Result")


class RemoteError(Exception):
    """A request to the server did not succeed."""


class RefusedError(RemoteError):
    """The server said no, and would say so again."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class UnavailableError(RemoteError):
    """An outage, a rate limit or a lost reply. A write may have happened all the same."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class Retries:
    """How long one run will wait for one service. After it has given up once, nothing is tried twice."""

    def __init__(self) -> None:
        self._seconds_left: float = TOTAL_WAIT_SECONDS
        self._retrying = False

    def run(self, action: Callable[[], Result]) -> Result:
        """Within another `run`, a failure repeats the outer action: a write then looks again before it acts."""
        if self._retrying:
            return action()
        self._retrying = True
        try:
            for attempt in range(ATTEMPTS - 1):
                try:
                    return action()
                except UnavailableError as error:
                    wait = max(error.wait, 2**attempt)
                    if wait > self._seconds_left:
                        raise
                    self._seconds_left -= wait
                    sleep(wait)
            return action()
        except UnavailableError:
            self._seconds_left = 0
            raise
        finally:
            self._retrying = False
