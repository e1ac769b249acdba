"""docs/commands.md against the commands themselves."""

import re

import pytest
from scratch import PROJECT, cli

from consistency.audit.ranking import WEIGHTS
from consistency.cli import COMMANDS

MANUAL = (PROJECT / "docs/commands.md").read_text()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_described(command):
    sections = (re.search(rf"(?ms)^## {name}\n.*?(?=^## )", MANUAL)[0] for name in (command, "Shared options"))
    described = set(re.findall(r"--[a-z-]+", " ".join(sections)))
    usage = cli(command, "--help").out.partition("\n\n")[0]
    assert set(re.findall(r"--[a-z-]+", usage)) <= described


def test_the_weights_are_those_in_force():
    for kind, weight in WEIGHTS.items():
        assert f"| `{kind}` | `{kind.check}` | {weight * 100:.0f} |" in MANUAL
