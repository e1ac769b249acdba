"""Users store ids in waivers, so each id that the released build (eba2426) gave must still waive what it named."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest


class Released(NamedTuple):
    """A finding as the released build reported it."""

    check: str
    path: str
    symbol: str
    source: str
    ids: list

    def is_about(self, finding, symbols):
        """The same place and lines of change, even if the finding now has another check or a truer symbol."""
        source, symbol = finding["source"], finding["symbol"] or "-"
        if finding["path"] != self.path or (symbol != self.symbol and symbol in symbols):
            return False
        if self.source == "-" or not source or self.check in ("require", "lifecycle", "docstring", "touch"):
            return (finding["check"], symbol) == (self.check, self.symbol)
        path, first, last = re.split("[:-]", self.source)
        return source["path"] == path and source["line"] <= int(last) and int(first) <= source["end_line"]


def read_cases():
    _, *parts = re.split(r"(?m)^=== (.*)\n", (Path(__file__).parent / "released_ids.txt").read_text())
    return {name.replace(" ", "_"): text for name, text in zip(parts[::2], parts[1::2], strict=True)}


def commit_change(repo, case):
    """Commits the base and the head of a case, and gives its released findings."""
    _, *parts = re.split(r"(?m)^--- (.*)\n", case)
    sections = {name: text.rstrip("\n").split("\n") for name, text in zip(parts[::2], parts[1::2], strict=True)}
    findings = [Released(*words[:4], words[4:]) for words in map(str.split, sections.pop("ids", ()))]
    group = sections.pop("group", ["files: [a.py, b.py]"])
    rules = "version: 1\ngroups:\n  - name: twins\n" + "".join(f"    {line}\n" for line in group)
    rules += "\n".join(sections.pop("sections", ()))
    for name in re.findall(r"\b[bc]\.py", rules):
        sections.setdefault(name, [f" {line[1:]}" for line in sections["a.py"] if line[0] != "+"])
    for other_side in "+-":
        files = {
            name: "".join(f"{line[1:]}\n" for line in lines if line[0] != other_side).encode()
            for name, lines in sections.items()
        }
        repo.commit(files | {"rules.yaml": rules})
    return findings


def reported(repo, released, among):
    symbols = {finding.symbol for finding in among}
    found = repo.findings("--base", "HEAD~", notes=True)
    return [finding for finding in found if any(old.is_about(finding, symbols) for old in released)]


CASES = read_cases()
# The cases for which nothing is reported any longer, so that there is nothing to waive.
SILENT = set()


@pytest.mark.parametrize("name", CASES)
def test_a_released_id_waives_what_it_named(repo, name):
    released = commit_change(repo, CASES[name])
    assert bool(reported(repo, released, released)) is (name not in SILENT)
    for waived in sorted({each for finding in released for each in finding.ids}):
        repo.git("commit", "--amend", "-m", f"Change\n\nConsistency-Waive: {waived} Meant for one sibling.")
        named = [finding for finding in released if waived in finding.ids]
        assert not [f["message"] for f in reported(repo, named, released) if not f["waived"]], waived


def test_most_cases_are_still_reported():
    assert set(CASES) >= SILENT and len(SILENT) < len(CASES) / 10
