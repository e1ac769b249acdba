"""What a check loads and starts. How long it takes is for the benchmarks."""

import json
import os
import subprocess
import sys

import pytest
from scratch import rules_for

PLAIN = "def run(rows):\n    start(rows)\n    send(rows)\n"
GUARDED = PLAIN.replace("    start", "    assert rows\n    start")
LIST_MODULES = "import sys; from consistency.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"


def check_alone(repo, **environment):
    """In a process of its own: the report, and the modules that it loaded."""
    command = [sys.executable, "-c", LIST_MODULES, "check", "-C", repo.root, "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env={**os.environ, **environment})
    return json.loads(done.stdout), set(done.stderr.split())


def test_nothing_is_parsed_when_no_member_changed(repo):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "other.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"other.py": GUARDED})
    report, modules = check_alone(repo)
    assert report["findings"] == []
    assert modules.isdisjoint({"consistency.outline.parse", "libcst", "github", "rich"})


def test_fixable_is_known_without_the_heavy_libraries(repo):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"a.py": GUARDED})
    report, modules = check_alone(repo)
    assert [finding["fixable"] for finding in report["findings"]] == [True]
    assert modules.isdisjoint({"libcst", "github", "rich"})


def loaded_by(repo, arguments):
    command = [sys.executable, "-c", LIST_MODULES, *arguments.split(), "-C", repo.root]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "consistency.rules.load" in modules
    return {name.removeprefix("consistency.") for name in modules}


@pytest.mark.parametrize(
    "arguments",
    [
        "check --format json",
        "check --format sarif",
        "check --format markdown",
        "fix --diff --format json",
        "rules --format json",
        "siblings a.py --format json",
    ],
)
def test_output_for_a_program_loads_no_terminal_model_or_server(repo, arguments):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"a.py": GUARDED})
    assert loaded_by(repo, arguments).isdisjoint({"rich", "libcst", "requests", "opinion", "github", "lsp"})


@pytest.mark.parametrize(
    ("severities", "checks"),
    [
        ("{}", {"parity", "definition", "lifecycle"}),
        ("{lifecycle: off, touch: note}", {"parity", "definition", "touch"}),
        ("{guard: off, flag: off, signature: off, code: off}", {"lifecycle"}),
    ],
)
def test_only_the_checks_that_are_on_are_loaded(repo, severities, checks):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py", extra=f"checks: {severities}")})
    repo.write({"a.py": GUARDED})
    modules = loaded_by(repo, "check --format json")
    every = ("parity", "definition", "lifecycle", "require", "docstring", "touch")
    assert {check for check in every if f"checks.{check}" in modules} == checks


@pytest.mark.parametrize("form", ["sarif", "markdown"])
def test_no_patch_is_made_when_no_member_changed(repo, form):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    assert loaded_by(repo, f"check --format {form}").isdisjoint({"port", "outline", "tempfile"})


def test_more_files_start_no_more_git_processes(repo, tmp_path):
    def processes(pairs):
        files = {f"{side}/m{n}.py": PLAIN for side in "ab" for n in range(pairs)}
        repo.commit({**files, "rules.yaml": rules_for("a/{name}.py", "b/{name}.py")})
        repo.write({f"a/m{n}.py": GUARDED for n in range(pairs)})
        trace = tmp_path / f"trace-{pairs}"
        report, _ = check_alone(repo, GIT_TRACE=str(trace))
        assert len(report["findings"]) == pairs
        return trace.read_text().count("built-in: git")

    assert 0 < processes(1) == processes(30)
