"""A function beside itself, which is how `audit` and the ports of whole definitions look at it."""

import pytest

from consistency.match.diff import ScopeDiff
from consistency.outline.module import Module

TRY = "    try:\n        send()\n    except OSError:\n        close()\n"
BRANCH = "    if ready:\n        send()\n    else:\n        close()\n"


@pytest.mark.parametrize("body", [TRY, BRANCH, TRY + BRANCH + TRY + BRANCH])
def test_nothing_has_moved_in_a_function_that_is_as_it_was(body):
    function = Module("a.py", f"def run():\n    start()\n{body}".encode()).find("run")
    first, *rest = function.statements
    for diff in (ScopeDiff(function, function), ScopeDiff.adding(function, [first])):
        assert not diff.reordered
        assert [diff.alignment.forward[statement] for statement in rest] == rest
