"""Runs the examples of docs/checks.md. A diff there names its files with `--- PATH`, and has no line numbers."""

import re

import pytest
from scratch import PROJECT

from consistency.rules.model import DEFAULT_SEVERITIES

INTRODUCTION, *PARTS = re.split(r"(?m)^## (.+)\n", (PROJECT / "docs/checks.md").read_text(encoding="utf-8"))
SECTIONS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def sides(diff):
    """The text of each file before and after."""
    _, *parts = re.split(r"(?m)^--- (.+)\n", diff)

    def without(mark, hunk):
        return "".join(f"{line[1:]}\n" for line in hunk.splitlines() if not line.startswith(mark))

    return {path: (without("+", hunk), without("-", hunk)) for path, hunk in zip(parts[::2], parts[1::2], strict=True)}


def test_every_check_has_a_section():
    assert list(SECTIONS) == [*DEFAULT_SEVERITIES, "Waivers"]


@pytest.mark.parametrize("name", SECTIONS)
def test_example_fails_and_then_passes(repo, name):
    section = SECTIONS[name]
    failing, mending = map(sides, blocks(section, "diff"))
    rules = [*blocks(section, "yaml"), *blocks(INTRODUCTION, "yaml")][0]
    repo.commit({"rules.yaml": rules, **{path: before for path, (before, _) in failing.items()}})

    repo.write({path: after for path, (_, after) in failing.items()})
    (finding,) = repo.findings()
    check = "guard" if name == "Waivers" else name
    assert (finding["check"], finding["severity"], finding["waived"]) == (check, DEFAULT_SEVERITIES[check], None)
    assert blocks(section, "text") in ([], [finding["message"] + "\n"])

    for path, (before, after) in mending.items():
        assert repo.read(path).count(before) == 1
        repo.write({path: repo.read(path).replace(before, after)})
    assert repo.run("check", "--format", "json", "--fail-on", "warning").code == 0
