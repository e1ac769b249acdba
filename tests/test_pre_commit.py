"""Real pre-commit, on this project's hook definition in a local repository."""

import os
import subprocess
import sys
import sysconfig

import pytest
from scratch import PROJECT, Scratch, rules_for

pytest.importorskip("pre_commit")

PLAIN = "def read(items, size):\n    chunk = items[:size]\n    del items[:size]\n    return chunk\n"
GUARDED = PLAIN.replace(":\n", ':\n    if size < 0:\n        raise ValueError("negative")\n', 1)


def run(repo, *command):
    done = subprocess.run(command, cwd=repo.root, capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout + done.stderr


def pre_commit(repo, *arguments):
    return run(repo, sys.executable, "-m", "pre_commit", *arguments)


def commit(repo, *arguments):
    return run(repo, "git", "commit", "-m", "Change", *arguments)


@pytest.fixture
def fresh(repo, tmp_path, monkeypatch):
    """With the hook installed, and no commit yet. `language: system` runs the installed program, with no download."""
    hooks = Scratch(tmp_path / "hooks")
    revision = hooks.commit({".pre-commit-hooks.yaml": (PROJECT / ".pre-commit-hooks.yaml").read_bytes()})
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    config = (
        f"repos:\n- repo: '{hooks.root}'\n  rev: '{revision}'\n  hooks:\n  - {{id: consistency, language: system}}\n"
    )
    repo.write(
        {
            ".pre-commit-config.yaml": config,
            "rules.yaml": rules_for("a.py", "b.py", extra="checks: {guard: error}"),
            "a.py": PLAIN,
            "b.py": PLAIN,
        }
    )
    repo.git("add", "-A")
    assert pre_commit(repo, "install")[0] == 0
    return repo


@pytest.fixture
def hooked(fresh):
    assert commit(fresh, "--no-verify")[0] == 0
    fresh.git("checkout", "-q", "-b", "topic")
    fresh.write({"a.py": GUARDED})
    return fresh


def test_the_first_commit_passes(fresh):
    code, output = commit(fresh)
    assert code == 0 and "Passed" in output


def test_a_commit_is_stopped_until_the_port_is_in_it(hooked):
    code, output = commit(hooked, "-a")
    assert code == 1 and "error[guard]" in output
    hooked.write({"b.py": GUARDED})
    assert commit(hooked, "a.py")[0] == 1
    assert commit(hooked, "-a")[0] == 0


def test_a_commit_answers_for_itself_and_a_run_by_hand_for_the_branch(hooked):
    commit(hooked, "-a", "--no-verify")
    hooked.write({"a.py": GUARDED + "# A remark.\n"})
    assert commit(hooked, "-a")[0] == 0
    code, output = pre_commit(hooked, "run", "--all-files")
    assert code == 1 and "error[guard]" in output
    assert pre_commit(hooked, "run", "--from-ref", "main", "--to-ref", "HEAD")[0] == 1
    assert pre_commit(hooked, "run", "--from-ref", "HEAD^", "--to-ref", "HEAD")[0] == 0


def test_a_merge_is_not_blamed_for_what_it_brings(hooked):
    commit(hooked, "-a", "--no-verify")
    hooked.git("checkout", "-q", "main")
    hooked.git("merge", "-q", "--no-ff", "--no-commit", "topic")
    code, output = commit(hooked)
    assert code == 0 and "Passed" in output


def test_a_deleted_member_is_noticed(hooked):
    hooked.write({"a.py": None})
    hooked.git("add", "-A")
    assert "deleted" in pre_commit(hooked, "run", "--verbose")[1]


def test_a_warning_shows_though_the_hook_passes(hooked):
    hooked.write({"a.py": PLAIN.replace("items[:size]\n    del", "list(items[:size])\n    del")})
    code, output = commit(hooked, "-a")
    assert code == 0 and "warning[code]" in output and "SKIP=consistency" in output
    assert "SKIP" not in commit(hooked, "--allow-empty")[1]


@pytest.fixture
def pushing(fresh, tmp_path):
    """On a branch that was pushed, while main has since got a guard that only one sibling has."""
    commit(fresh, "--no-verify")
    fresh.git("init", "-q", "--bare", tmp_path / "remote")
    fresh.git("remote", "add", "origin", tmp_path / "remote")
    pre_commit(fresh, "uninstall")
    fresh.git("checkout", "-q", "-b", "topic")
    fresh.commit({"notes.txt": "Mine"})
    fresh.git("checkout", "-q", "main")
    fresh.commit({"a.py": GUARDED})
    fresh.git("push", "-q", "origin", "main", "topic")
    fresh.git("checkout", "-q", "topic")
    assert pre_commit(fresh, "install", "--hook-type", "pre-push")[0] == 0
    return fresh


@pytest.mark.parametrize("branch", ["topic", "topic:new"])
@pytest.mark.parametrize("catch_up", ["merge", "rebase"])
def test_a_push_answers_only_for_its_own_commits(pushing, catch_up, branch):
    pushing.commit({"notes.txt": "More"})
    pushing.git(catch_up, "-q", "main")
    code, output = run(pushing, "git", "push", "--force", "origin", branch)
    assert code == 0 and "Passed" in output
    pushing.commit({"b.py": PLAIN.replace(":\n", ":\n    if not items:\n        raise EOFError\n", 1)})
    code, output = run(pushing, "git", "push", "origin", branch)
    assert code == 1 and "EOFError" in output


def test_a_push_of_main_is_checked(pushing):
    pushing.git("checkout", "-q", "main")
    pushing.git("merge", "-q", "topic")
    pushing.commit({"b.py": PLAIN.replace(":\n", ":\n    if not items:\n        raise EOFError\n", 1)})
    code, output = run(pushing, "git", "push", "origin", "main")
    assert code == 1 and "EOFError" in output and output.count("error[guard]") == 1
