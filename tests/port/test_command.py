"""What `fix` does to files, and with its options."""

import json
import os
import resource
import signal
import stat
import subprocess
import sys
from functools import partial

import pytest
from scratch import cli, rules_for

PLAIN = "def run(rows):\n    return list(rows)\n"
GUARDED = "def run(rows):\n    assert rows\n    return list(rows)\n"
OTHER = "\n\ndef size(rows):\n    return len(rows)\n"
OTHER_GUARDED = OTHER.replace("    return", "    assert rows is not None\n    return")


def change(repo, sibling=PLAIN, before=PLAIN, after=GUARDED, path="b.py"):
    repo.commit({"rules.yaml": rules_for("a.py", path), "a.py": before, path: sibling})
    repo.git("switch", "-qc", "topic")
    repo.commit({"a.py": after})


ENCODINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip().encode(),
    "latin-1": lambda text: f"# coding: latin-1\n# café\n{text}".encode("latin-1"),
    "form feed": lambda text: f"\f\n# a\u2028b\n{text}".encode(),
}


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
@pytest.mark.parametrize("through_git", [False, True])
def test_encoding_and_line_ends_stay(repo, encode, through_git):
    change(repo, encode(PLAIN))
    result = repo.run("fix", *["--diff"] * through_git)
    if through_git:
        assert repo.git("status", "--porcelain") == ""
        repo.git("apply", stdin=result.stdout)
    assert (result.code, (repo.root / "b.py").read_bytes()) == (0, encode(GUARDED))


def test_text_that_the_encoding_cannot_hold(repo):
    change(repo, ENCODINGS["latin-1"](PLAIN), after=GUARDED.replace("assert rows", "assert rows, '空'"))
    assert [finding["fixable"] for finding in repo.findings()] == [False]
    result = repo.run("fix")
    assert (result.code, repo.git("status", "--porcelain")) == (1, "")
    assert "encoding" in result.out


@pytest.mark.parametrize("path", ["with space.py", "é/ü.py", 'quo"te.py'])
def test_git_takes_the_patch_for_any_path(repo, path):
    change(repo, path=path)
    repo.git("apply", stdin=repo.run("fix", "--diff").stdout)
    assert repo.read(path) == GUARDED


def test_a_second_run_changes_nothing(repo):
    change(repo)
    assert repo.run("fix").code == 0
    written = os.stat(repo.root / "b.py")
    assert (repo.run("fix").code, repo.findings()) == (0, [])
    assert os.stat(repo.root / "b.py").st_ino == written.st_ino


def test_mode_and_uncommitted_edits_stay(repo):
    change(repo)
    repo.write({"b.py": PLAIN + "# Not committed.\n"})
    os.chmod(repo.root / "b.py", 0o751)
    assert repo.run("fix").code == 0
    assert repo.read("b.py") == GUARDED + "# Not committed.\n"
    assert stat.S_IMODE(os.stat(repo.root / "b.py").st_mode) == 0o751
    assert sorted(os.listdir(repo.root)) == [".git", "a.py", "b.py", "rules.yaml"]


@pytest.mark.parametrize("options", [("--head", "HEAD"), ("--staged", "--base", "main")])
def test_a_file_that_was_not_checked_is_not_overwritten(repo, options):
    change(repo)
    repo.write({"b.py": PLAIN + "# Not committed.\n"})
    result = repo.run("fix", *options)
    assert (result.code, repo.read("b.py")) == (2, PLAIN + "# Not committed.\n")
    assert "nothing was written" in result.err


@pytest.mark.parametrize("options", [(), ("--head", "HEAD")])
@pytest.mark.parametrize("linked", ["lib", "lib/b.py"])
def test_nothing_is_written_through_a_symlink(repo, tmp_path, linked, options):
    change(repo, path="lib/b.py")
    (tmp_path / "outside/lib").mkdir(parents=True)
    (repo.root / linked).replace(tmp_path / "outside" / linked)
    (repo.root / linked).symlink_to(tmp_path / "outside" / linked)
    assert repo.run("fix", *options).code != 0
    assert (tmp_path / "outside/lib/b.py").read_text() == PLAIN
    assert (repo.root / linked).is_symlink()


def test_a_repository_that_is_reached_through_a_symlink(repo, tmp_path):
    change(repo)
    (tmp_path / "link").symlink_to(repo.root)
    assert (cli("fix", "-C", tmp_path / "link").code, repo.read("b.py")) == (0, GUARDED)


def test_a_bare_repository(repo, tmp_path):
    change(repo)
    repo.git("clone", "-q", "--bare", ".", str(bare := tmp_path / "bare"))
    options = ("-C", bare, "--base", "main", "--head", "topic")
    refused = cli("fix", *options)
    assert refused.code == 2 and "--diff" in refused.err
    repo.git("apply", stdin=cli("fix", "--diff", *options).stdout)
    assert repo.read("b.py") == GUARDED


@pytest.mark.parametrize("key", ["id", "change"])
def test_only(repo, key):
    change(repo, PLAIN + OTHER, PLAIN + OTHER, GUARDED + OTHER_GUARDED)
    [chosen] = [finding for finding in repo.findings() if finding["symbol"] == "size"]
    assert (repo.run("fix", "--only", chosen[key]).code, repo.read("b.py")) == (0, PLAIN + OTHER_GUARDED)


@pytest.mark.parametrize("name", ["0badc0de", "", ","])
def test_only_with_an_unknown_id(repo, name):
    change(repo)
    result = repo.run("fix", "--only", name)
    assert (result.code, repo.read("b.py")) == (2, PLAIN)


def test_a_waived_change_is_not_ported(repo):
    change(repo, after=GUARDED.replace("assert rows", "assert rows  # consistency: ignore[guard] only here"))
    assert (repo.run("fix").code, repo.read("b.py")) == (0, PLAIN)


OWN = PLAIN.replace("    return", "    rows.touch()\n    return")


@pytest.mark.parametrize("sibling, kind", [(PLAIN, "exact"), (OWN, "adapted")])
def test_exact_and_adapted(repo, sibling, kind):
    change(repo, sibling)
    assert [finding["port"] for finding in repo.findings()] == [kind]
    assert f"({kind}" in repo.run("fix", "--diff").err
    result = repo.run("fix", "--exact")
    assert (result.code, repo.read("b.py")) == ((0, GUARDED) if kind == "exact" else (1, sibling))


LINKED = """\
LIMIT = 10
class Store:
    def __init__(self):
        self.rows = []
    def size(self):
        return len(self.rows)
    def add(self, row):
        print(row)
        self.rows.append(row)
    def fill(self):
        self.add(1)
    def name(self):
        return "store"
"""


@pytest.mark.parametrize(
    "old, new, kind",
    [
        ('"store"', "repr(1)", "exact"),
        ("LIMIT = 10", "LIMIT = 20", "adapted"),
        ("self.rows = []", "self.rows = [0]", "adapted"),
        ("self.add(1)", "self.add(2)", "adapted"),
    ],
)
def test_a_port_is_exact_only_if_the_code_linked_with_it_is_the_same(repo, old, new, kind):
    repo.commit({"rules.yaml": rules_for("a.py", "b.py"), "a.py": LINKED, "b.py": LINKED.replace(old, new)})
    repo.write({"a.py": LINKED.replace("        print", "        assert self.size() < LIMIT\n        print")})
    assert [finding["port"] for finding in repo.findings()] == [kind]


@pytest.mark.parametrize("test, kind", [("row.is_new", "exact"), ("not row.is_new", "adapted")])
def test_what_decides_the_branch_of_a_port_is_linked_with_it(repo, test, kind):
    text = "def wanted(row):\n    return {}\ndef add(row, db):\n    if wanted(row):\n        db.note(row)\n"
    repo.commit({"rules.yaml": rules_for("a.py", "b.py"), "a.py": text.format("row.is_new"), "b.py": text.format(test)})
    repo.write({"a.py": text.format("row.is_new").replace("        db", "        assert row.key\n        db")})
    assert [finding["port"] for finding in repo.findings()] == [kind]


def test_a_note_is_ported_only_by_its_id(repo):
    repo.commit({"rules.yaml": rules_for("a.py", "b.py", extra="checks: {guard: note}"), "a.py": PLAIN, "b.py": PLAIN})
    repo.write({"a.py": GUARDED})
    [note] = repo.findings(notes=True)
    assert (note["fixable"], repo.run("fix").code, repo.read("b.py")) == (False, 0, PLAIN)
    assert (repo.run("fix", "--only", note["id"]).code, repo.read("b.py")) == (0, GUARDED)


def test_one_run_reaches_through_groups_that_overlap(repo):
    pairs = ("a.py, b.py", "b.py, c.py", "c.py, d.py")
    groups = "".join(f"  - {{name: g{n}, files: [{files}]}}\n" for n, files in enumerate(pairs))
    repo.commit({"rules.yaml": f"version: 1\ngroups:\n{groups}", **{f"{name}.py": PLAIN for name in "abcd"}})
    repo.write({"a.py": GUARDED})
    assert (repo.run("fix").code, [repo.read(f"{name}.py") for name in "bcd"]) == (0, [GUARDED] * 3)


def test_a_failed_write_names_its_file(repo):
    change(repo, PLAIN + "# Padding.\n" * 100)
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (500, 500))
    command = [sys.executable, "-B", "-m", "consistency", "fix", "-C", repo.root]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)
    assert done.returncode == 2 and "Cannot write `b.py`" in done.stderr
    assert repo.git("status", "--porcelain") == ""


def test_a_termination_leaves_no_stray_file(repo):
    change(repo)
    hook = "lambda event, _: event == 'os.chmod' and os.kill(os.getpid(), signal.SIGTERM)"  # the copy is complete
    program = f"import os, signal, sys; from consistency.cli import run; sys.addaudithook({hook}); run()"
    done = subprocess.run([sys.executable, "-c", program, "fix", "-C", repo.root], capture_output=True)
    assert (done.returncode, repo.git("status", "--porcelain")) == (128 + signal.SIGTERM, "")


def test_twins_in_one_file(repo):
    text = "class Store:\n    def put(self, row):\n{}        return self.link.push(row)\n\n\n"
    text += "class AsyncStore:\n    async def put(self, row):\n{}        return await self.link.push(row)\n"
    guard = "        assert row\n"
    repo.commit({"rules.yaml": rules_for("m.py::Store", "m.py::AsyncStore"), "m.py": text.format("", "")})
    repo.write({"m.py": text.format(guard, "")})
    assert (repo.run("fix").code, repo.read("m.py")) == (0, text.format(guard, guard))


def test_two_siblings_give_each_other_their_changes(repo):
    change(repo, PLAIN + OTHER, PLAIN + OTHER, GUARDED + OTHER)
    repo.commit({"b.py": PLAIN + OTHER_GUARDED})
    assert repo.run("fix").code == 0
    assert repo.read("a.py") == repo.read("b.py") == GUARDED + OTHER_GUARDED


def test_a_companion_gets_the_port(repo):
    members = json.dumps(["a.py", {"path": "b.py", "with": ["parts/*.py"]}])
    rules = f"version: 1\ngroups:\n  - name: twins\n    files: {members}\n"
    repo.commit({"rules.yaml": rules, "a.py": PLAIN, "b.py": "from parts.run import run\n", "parts/run.py": PLAIN})
    repo.write({"a.py": GUARDED})
    assert (repo.run("fix").code, repo.read("parts/run.py")) == (0, GUARDED)


def test_a_third_sibling_does_not_get_two_versions_of_a_guard(repo):
    plain = "def put(data):\n    print(data)\n    return len(data)\n"
    guarded = plain.replace("    print", "    if len(data) {} 9:\n        raise ValueError(data)\n    print")
    files = dict.fromkeys(("a.py", "b.py", "c.py"), plain)
    repo.commit({"rules.yaml": rules_for(*files, extra="checks: {guard: error}"), **files})
    repo.write({"a.py": guarded.format(">"), "b.py": guarded.format(">=")})
    assert repo.run("fix").code == 1
    assert repo.read("c.py") in (guarded.format(">"), guarded.format(">="))


def test_a_number_too_long_to_print_does_not_stop_a_port(repo):
    number = f"PRIME = 0x{'f' * 4096}\n"
    guarded = GUARDED.replace("assert rows", 'assert rows, "run needs rows"')
    repo.commit({"rules.yaml": rules_for("a.py", "b.py"), "a.py": number + PLAIN, "b.py": number + PLAIN})
    repo.write({"a.py": number + guarded})
    assert (repo.run("fix").code, repo.read("b.py")) == (0, number + guarded)
