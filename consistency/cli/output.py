"""Writing to the standard streams, whatever their encoding."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def emit(report: str | bytes) -> None:
    """A document for other programs: UTF-8, or the given bytes, with its line ends untouched."""
    sys.stdout.flush()
    sys.stdout.buffer.write(report if isinstance(report, bytes) else report.encode("utf-8", "backslashreplace"))


def complain(message: str) -> None:
    """To stderr. Paths and keys in the message cannot drive the terminal."""
    print(_CONTROL.sub(lambda found: repr(found[0])[1:-1], message), file=sys.stderr)
