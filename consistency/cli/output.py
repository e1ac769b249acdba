"""Writing to the standard streams, whatever their encoding."""

import sys


def emit(report: str | bytes) -> None:
    """A document for other programs: UTF-8, or the given bytes, with its line ends untouched."""
    sys.stdout.flush()
    sys.stdout.buffer.write(report if isinstance(report, bytes) else report.encode("utf-8", "backslashreplace"))


def complain(message: str) -> None:
    """To stderr. Paths and keys in the message cannot drive the terminal."""
    from consistency.report.text import visible

    print(visible(message), file=sys.stderr)
