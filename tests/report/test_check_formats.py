"""`consistency check` in each format, on a real repository."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from report.samples import replaced
from scratch import cli, rules_for

FORMATS = ["terminal", "json", "markdown", "sarif"]
PLAIN = """
    class Pool:
        def take(self, size):
            found = self.idle[:size]
            del self.idle[:size]
            return found
"""
GUARDED = PLAIN.replace("    found =", "    if size < 0:\n                raise ValueError(size)\n            found =")
ONE, TWO = "it's $one.py", "-twö.py"


@pytest.fixture
def drifted(repo):
    repo.commit({ONE: PLAIN, TWO: PLAIN, "my rules.yaml": rules_for(ONE, TWO), "rules.yaml": rules_for(ONE, TWO)})
    repo.git("checkout", "-q", "-b", "topic")
    repo.commit({ONE: GUARDED, "deep/empty.txt": ""})
    return repo


def fences(comment):
    return [(token.info, token.content) for token in MarkdownIt().parse(comment) if token.type == "fence"]


@pytest.mark.parametrize("form", FORMATS)
def test_the_exit_code_does_not_depend_on_the_format(drifted, form):
    found = drifted.run("check", "--format", form)
    assert (found.code, found.err) == (1, "")
    assert "take" in found.out
    assert drifted.run("check", "--format", form, "--fail-on", "never").code == 0

    drifted.write({TWO: "def broken(:\n"})
    skipped = drifted.run("check", "--format", form)
    assert skipped.code == 2
    assert TWO in skipped.err
    assert "in sync" not in skipped.out


def test_the_sarif_fix_applies(drifted):
    (result,) = drifted.run("check", "--format", "sarif").json["runs"][0]["results"]
    (change,) = result["fixes"][0]["artifactChanges"]
    assert change["artifactLocation"]["uri"] == "-tw%C3%B6.py"
    assert replaced(drifted.read(TWO), change) == drifted.read(ONE)


def test_the_comments_patch_applies(drifted):
    comment = drifted.run("check", "--format", "markdown").out
    (patch,) = [text for _, text in fences(comment) if "\n+++ " in text]
    drifted.git("apply", stdin=patch.encode())
    assert drifted.read(TWO) == drifted.read(ONE)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["-C", "..", "--base", "main@{0}", "--", ONE, TWO],
        ["--rules", "../my rules.yaml", "--head", "topic"],
        ["--staged"],
    ],
)
def test_the_printed_command_ports_what_was_found(drifted, monkeypatch, arguments):
    monkeypatch.chdir(drifted.root / "deep")
    comment = cli("check", "--format", "markdown", *arguments).out
    (command,) = [text for language, text in fences(comment) if language == "sh"]
    assert command in cli("check", *arguments).out
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["sh", "-c", command], env={**os.environ, "PATH": path}, check=True, capture_output=True)
    assert drifted.read(TWO) == drifted.read(ONE)


def test_the_printed_trailer_waives_the_item(drifted):
    trailer = re.search(r"Consistency-Waive: \w+", drifted.run("check").out)[0]
    drifted.commit(message=f"Explain\n\n{trailer} sizes are unsigned there")
    for form in FORMATS:
        result = drifted.run("check", "--format", form)
        assert result.code == 0
        assert "sizes are unsigned there" in result.out


def test_json_loads_no_heavy_library(drifted):
    command = [sys.executable, "-X", "importtime", "-m", "consistency", "check", "--format", "json"]
    done = subprocess.run(command, cwd=drifted.root, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "consistency.review" in loaded
    assert not loaded & {"rich", "libcst", "github"}


def test_a_bare_repository_gets_a_patch_and_no_command_to_apply_it(drifted, tmp_path):
    drifted.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    comment = cli("check", "-C", tmp_path / "bare.git", "--head", "topic", "--format", "markdown").out
    assert dict(fences(comment))["sh"].endswith("--head topic --diff\n")


def test_the_sibling_that_removed_something_is_not_said_to_have_it(repo):
    repo.commit({"a.py": GUARDED, "b.py": GUARDED, "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"a.py": PLAIN})
    assert "`a.py` has this change; `b.py` lacks it." in repo.run("check", "--notes").out
