"""What a check loads and starts. How long it takes is for the benchmarks."""

import json
import os
import subprocess
import sys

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
