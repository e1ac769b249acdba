import ast
from textwrap import indent

import pytest

from consistency.git.comparison import open_tree
from consistency.git.repository import Repository
from consistency.outline.guards import is_guard
from consistency.outline.module import Module
from consistency.outline.project import Project
from consistency.presence.flag_states import guard_passes


def expression(text):
    return ast.parse(text, mode="eval").body


@pytest.mark.parametrize(
    ("guard", "value", "expected"),
    [
        ("assert self.flag", "True", True),
        ("assert self.flag", "None", False),
        ("assert self.flag", "compute()", None),
        ("assert self.flag", "State.READY", None),
        ("assert self.other", "True", None),
        ("assert getattr(self, 'flag', False)", "True", True),
        ("if not self.flag: raise E", "False", False),
        ("if self.flag: return", "False", True),
        ("if self.flag != State.TRAIN: raise E", "State.TRAIN", True),
        ("if State.TRAIN is not self.flag: raise E", "states.State.IDLE", False),
        ("if self.flag != State.TRAIN: raise E", "Other.TRAIN", None),
        ("if self.flag != State.TRAIN: raise E", "None", False),
        ("if self.flag != State.TRAIN: raise E", "2", None),
        ("if self.flag not in ('a', 'b'): raise E", "'b'", True),
        ("if self.flag not in {State.A, State.B}: raise E", "State.C", False),
        ("if self.flag not in ALLOWED: raise E", "State.C", None),
        ("if strict and not self.flag: raise E", "False", None),
        ("if strict and not self.flag: raise E", "True", True),
        ("if strict or not self.flag: raise E", "False", False),
        ("if self.flag:\n    work()\nelse:\n    raise E", "False", False),
        ("if self.flag == 'a':\n    work()\nelif self.flag == 'b':\n    raise E", "'a'", True),
        ("if strict:\n    assert self.flag", "True", True),
        ("if strict:\n    assert self.flag", "False", None),
        ("assert self.flag", "True if x else False", None),
        ("assert self.flag != State.A", "State.B if x else State.C", True),
    ],
)
def test_guard_passes(guard, value, expected):
    function = Module("a.py", f"def f(self):\n{indent(guard, '    ')}\n".encode()).find("f")
    statement = next(filter(is_guard, function.statements))
    assert guard_passes(statement, "self.flag", expression(value)) is expected


@pytest.mark.parametrize(("member", "expected"), [("IDLE", False), ("INFER", True), ("TRAIN", True), ("GONE", None)])
def test_ordered_enum(repo, member, expected):
    states = "class State(IntEnum):\n    IDLE = 0\n    INFER = auto()\n    TRAIN = auto()\n"
    repo.commit(
        {"states.py": states, "a.py": "from states import State\ndef f(self):\n    assert self.s >= State.INFER\n"}
    )
    with Repository(repo.root) as repository:
        project = Project(open_tree(repository))
        function = project.module("a.py").find("f")
        assert guard_passes(function.statements[0], "s", expression(f"State.{member}"), function, project) is expected
