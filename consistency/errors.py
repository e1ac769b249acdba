"""Failures that are the input's fault. The command line prints them and exits with 2."""

from collections.abc import Iterable


class InputError(Exception):
    """The message gives the cause and the cure."""


class UnreadableError(InputError):
    """One file cannot be read or parsed; the rest of the run goes on."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.path = path
        self.reason = reason


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A suffix for an error message, empty when no choice comes close."""
    from difflib import get_close_matches

    close = get_close_matches(word, list(choices), n=1)
    return f" Did you mean `{close[0]}`?" if close else ""
