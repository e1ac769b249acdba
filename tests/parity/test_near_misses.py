"""Ports made by hand that are nearly right, and right ones in other words. Each case is two files, as diffs."""

import re
from pathlib import Path

from parity.twins import stage, table

_, *PARTS = re.split(r"(?m)^=== (warns|silent): (.+)\n", Path(__file__).with_name("near_misses.txt").read_text())
CASES = {name: (*text.split("~~~\n"), want) for want, name, text in zip(*[iter(PARTS)] * 3, strict=True)}


@table("ours, theirs, want", CASES)
def test_with_bare_rules(repo, ours, theirs, want):
    stage(repo, {"a.py": ours, "b.py": theirs}, bare=True)
    assert bool(repo.findings()) == (want == "warns")


def test_a_keyword_that_a_shared_helper_passes_on_is_lacking(repo):
    helper = "|def send(row, **options):\n|    post(row, **options)\n|def run(row):\n"
    ours, theirs = "-    send(row)\n+    send(row, timeout=5)", "|    send(row, stream=True)"
    stage(repo, {"a.py": helper + ours, "b.py": helper + theirs})
    assert [finding["verdict"] for finding in repo.findings()] == ["missing"]
