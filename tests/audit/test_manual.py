"""docs/commands.md and docs/editor.md against the commands themselves."""

import re

import pytest
from scratch import PROJECT, cli

from consistency.audit.model import Kind
from consistency.cli import COMMANDS

MANUAL = "".join((PROJECT / "docs" / page).read_text("utf-8") for page in ("commands.md", "editor.md"))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_described(command):
    sections = (re.search(rf"(?ms)^## {name}\n.*?(?=^## )", MANUAL)[0] for name in (command, "Shared options"))
    described = set(re.findall(r"--[a-z-]+", " ".join(sections)))
    usage = cli(command, "--help").out.partition("\n\n")[0]
    assert set(re.findall(r"--[a-z-]+", usage)) <= described


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_listed_with_a_link_to_its_section(command):
    assert re.search(rf"(?m)^\| \[`{command}`\]\((editor\.md)?#{command}\) \|", MANUAL)


@pytest.mark.parametrize("kind", Kind)
def test_each_kind_of_difference_is_described_with_its_check(kind):
    assert re.search(rf"(?m)^\|[^|]*`{kind}`[^|]*\| `{kind.check}` \|", MANUAL)
