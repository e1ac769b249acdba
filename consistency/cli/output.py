"""Writing to the standard streams, whatever their encoding."""

import os
import sys
from typing import TextIO

from consistency.report.text import visible


def emit(report: str | bytes) -> None:
    """A document for other programs: UTF-8, or the given bytes, with its line ends untouched."""
    sys.stdout.flush()
    data = report if isinstance(report, bytes) else report.encode("utf-8", "backslashreplace")
    while data:  # under PYTHONUNBUFFERED, a disk that fills up takes a part and reports nothing
        data = data[sys.stdout.buffer.write(data) :]
    sys.stdout.flush()


def complain(message: str) -> None:
    """To stderr. Paths and keys in the message cannot drive the terminal."""
    try:
        print(visible(message), file=sys.stderr)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Gives up on a stream that cannot be written, or Python would try again on exit and change the exit code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
