"""Files as people save them give the findings of a clean file, and `fix` keeps their form."""

import os
import subprocess
import sys

import pytest
from scratch import Scratch, cli, rules_for

GUARD = '        if size < 0:\n            raise ValueError("négatif")\n'
TEMPLATE = """\
# Café
import time


class NAME:
    def __init__(self):
        self.items = []

    def read(self, size):
GUARD        chunk = self.items[:size]
        del self.items[:size]
        return chunk


def stamp(label):
    return f"{label}: {time.time()}"
"""
EXPECTED = [("guard", "error", "Second.read", "First.read", 10, 11, True)]


def mixed_ends(text):
    return text.replace("import time\n", "import time\r\n").replace("label):\n", "label):\r\n").encode()


FORMS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed line ends": mixed_ends,
    "bom": lambda text: text.encode("utf-8-sig"),
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "latin-1": lambda text: text.replace("# Café", "# -*- coding: latin-1 -*-").encode("latin-1"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "two spaces": lambda text: text.replace("    ", "  ").encode(),
    "form feeds": lambda text: text.replace("\n\n\n", "\n\f\n\n").encode(),
    "form feed before code": lambda text: text.replace("class ", "\fclass ").encode(),
    "line separator in a comment": lambda text: text.replace("Café", "Ca\u2028f\x85é").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "type statement": lambda text: text.replace("import time\n\n", "import time\ntype Rows = list[int]\n").encode(),
    "type parameters": lambda text: text.replace("def read(", "def read[T](").encode(),
    "nested quotes": lambda text: text.replace("{label}", '{label["name"]}').encode(),
}


def source(name, guarded=False):
    return TEMPLATE.replace("NAME", name).replace("GUARD", GUARD * guarded)


def drift(repo, first=str.encode, second=str.encode, paths=("a.py", "b.py")):
    """Commits the twins on main, then gives the first a guard in the work tree of a branch."""
    files = {paths[0]: first(source("First")), paths[1]: second(source("Second")), "sub/notes.md": "x\n"}
    repo.commit(files | {"rules.yaml": rules_for(*paths)})
    repo.git("checkout", "-q", "-b", "topic")
    repo.write({paths[0]: first(source("First", guarded=True))})


def summary(result):
    assert (result.code, result.json["skipped"]) == (1, []), result.err
    return [
        (f["check"], f["severity"], f["symbol"], *map(f["source"].get, ("symbol", "line", "end_line")), f["fixable"])
        for f in result.json["findings"]
    ]


def assert_found_and_fixed(directory, sibling, form=str.encode):
    """By `fix --diff` with `git apply`, and by `fix`."""
    assert summary(cli("check", "-C", directory, "--format", "json")) == EXPECTED
    before, after = sibling.read_bytes(), form(source("Second", guarded=True))
    patch = cli("fix", "-C", directory, "--diff").stdout
    root = subprocess.check_output(["git", "-C", directory, "rev-parse", "--show-toplevel"]).rstrip(b"\n")
    subprocess.run(["git", "-C", root, "apply"], input=patch, check=True)
    assert sibling.read_bytes() == after
    sibling.write_bytes(before)
    assert cli("fix", "-C", directory).code == 0
    assert sibling.read_bytes() == after
    assert cli("check", "-C", directory).code == 0


@pytest.mark.parametrize("saved", ["both", "the changed file", "the sibling"])
@pytest.mark.parametrize("form", FORMS)
def test_source_forms(repo, form, saved):
    first = str.encode if saved == "the sibling" else FORMS[form]
    second = str.encode if saved == "the changed file" else FORMS[form]
    drift(repo, first, second)
    assert_found_and_fixed(repo.root, repo.root / "b.py", second)


@pytest.mark.parametrize("form", sorted(FORMS.keys() - {"type statement", "type parameters", "nested quotes"}))
def test_saving_in_another_form_changes_no_finding_and_no_id(repo, form):
    drift(repo)
    clean = repo.findings()
    repo.write({"a.py": FORMS[form](source("First", guarded=True))})
    assert [finding["id"] for finding in repo.findings(notes=True)] == [finding["id"] for finding in clean] != []


@pytest.mark.parametrize("form", ["crlf", "bom", "latin-1", "tabs", "form feeds", "no final newline"])
def test_rules_forms_with_a_bare_off(repo, form):
    drift(repo)
    rules = "# Café\n\n\n" + rules_for("a.py", "b.py", extra="title: Thé\nchecks:\n    code: off")
    repo.write({"rules.yaml": FORMS[form](rules)})
    assert_found_and_fixed(repo.root, repo.root / "b.py")


@pytest.mark.parametrize("folder", ["my lib", "déjà vu", "工具", "it's"])
def test_paths(repo, folder):
    drift(repo, paths=(f"{folder}/a {folder}.py", f"{folder}/b {folder}.py"))
    assert_found_and_fixed(repo.root, repo.root / folder / f"b {folder}.py")


def test_from_a_subdirectory_with_unusual_git_settings(repo):
    drift(repo)
    for setting in ("diff.relative true", "diff.external false", "diff.noprefix true", "color.ui always"):
        repo.git("config", *setting.split())
    assert_found_and_fixed(repo.root / "sub", repo.root / "b.py")


def test_from_a_linked_worktree(repo, tmp_path):
    drift(repo)
    repo.commit()
    repo.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    assert_found_and_fixed(tmp_path / "linked/sub", tmp_path / "linked/b.py")
    assert repo.read("b.py") == source("Second")


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("by", ["core.autocrlf", ".gitattributes"])
def test_line_ends_that_git_converts(repo, tmp_path, by, committed):
    repo.commit({".gitattributes": "*.py text eol=crlf\n"} if by == ".gitattributes" else {})
    drift(repo)
    clone = tmp_path / "clone"
    repo.git("clone", "-q", "-b", "main", "-c", f"core.autocrlf={by == 'core.autocrlf'}", ".", clone)
    (clone / "a.py").write_bytes(FORMS["crlf"](source("First", guarded=True)))
    if committed:
        repo.git("-C", clone, "commit", "-qam", "Guard")
    assert_found_and_fixed(clone, clone / "b.py", FORMS["crlf"])


def test_modes_binaries_and_submodule_bumps_in_the_same_range(repo):
    inner = Scratch(repo.root / "inner")
    inner.commit({"x": "1"})
    repo.write({"logo.png": b"\x89PNG\0\1"})
    drift(repo)
    inner.commit({"x": "2"})
    (repo.root / "b.py").chmod(0o755)
    repo.commit({"logo.png": b"\x89PNG\0\2", "blob.py": b"\0\xff"})
    assert summary(repo.run("check", "--format", "json", "--head", "HEAD")) == EXPECTED
    assert_found_and_fixed(repo.root, repo.root / "b.py")
    assert os.access(repo.root / "b.py", os.X_OK)


def test_a_base_branch_that_has_moved_on(repo):
    drift(repo)
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.commit(
        {"b.py": source("Second").replace("        return chunk", "        assert chunk\n        return chunk")}
    )
    repo.git("checkout", "-q", "topic")
    assert_found_and_fixed(repo.root, repo.root / "b.py")


@pytest.mark.parametrize(
    ("command", "code"),
    [("check", 1), ("check --format markdown", 1), ("fix --diff", 0), ("fix", 0), ("replay", 0), ("replay --full", 0)],
)
def test_a_cp1252_console(repo, command, code):
    drift(repo, paths=("工具/a.py", "工具/b.py"))
    repo.commit(message="工具 ✓")
    arguments = [sys.executable, "-m", "consistency", *command.split(), "-C", repo.root]
    done = subprocess.run(arguments, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252:strict"})
    assert done.returncode == code, done.stderr
    assert b"b.py" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("command", "code"),
    [("check", 1), ("check é/a.py é/b.py", 1), ("fix --diff", 0), ("fix", 0), ("siblings é/a.py", 0)],
)
def test_paths_that_the_locale_cannot_spell(repo, command, code):
    drift(repo, paths=("é/a.py", "é/b.py"))
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = [sys.executable, "-m", "consistency", *command.split(), "-C", repo.root]
    done = subprocess.run(arguments, capture_output=True, env=ascii_locale)
    assert done.returncode == code, done.stderr
    assert b"b.py" in done.stdout


BAD_MEMBERS = {
    "syntax error": (b"def read(:\n", "does not parse at line 1"),
    "conflict markers": (b"x = 1\n<<<<<<< HEAD\n", "does not parse at line 2"),
    "python 2": (b"print 'x'\n", "does not parse"),
    "undeclared latin-1": (source("Second").encode("latin-1"), "UTF-8"),
    "utf-16": (source("Second").encode("utf-16"), "UTF-8"),
    "nul bytes": (b"x = 1\n\0", "NUL byte at line 2"),
    "nul in a string": (b"x = 1\r\ny = 2\rz = '\0'\n", "NUL byte at line 3"),
    "lone surrogate": (b"# coding: unicode_escape\nx = '\\ud800'\n", "does not parse: "),
    "deep nesting": (b"x = " + b"(" * 5000 + b")" * 5000 + b"\n", "b.py"),
    "long chain": (b"x = " + b"-" * 100_000 + b"1\n", "b.py"),
    "too large": (b"#" * (16 * 2**20 + 1), "limit of 16 MiB"),
}


@pytest.mark.parametrize("kind", BAD_MEMBERS)
def test_a_member_that_cannot_be_read_is_never_in_sync(repo, kind):
    content, message = BAD_MEMBERS[kind]
    drift(repo)
    repo.write({"b.py": content})
    for command in ("check", "fix"):
        result = repo.run(command)
        assert result.code == 2
        assert message in result.out + result.err and "in sync" not in result.out
    assert (repo.root / "b.py").read_bytes() == content


def test_other_groups_are_still_reported(repo):
    repo.write({"c.py": "x = 1\n", "d.py": "x = 1\n"})
    drift(repo)
    repo.write({"c.py": "def (\n", "rules.yaml": rules_for("a.py", "b.py") + "  - {name: more, files: [c.py, d.py]}\n"})
    result = repo.run("check", "--format", "json")
    assert (result.code, len(result.json["findings"]), result.json["skipped"][0]["path"]) == (2, 1, "c.py")


def test_converted_line_ends_in_a_sibling_that_the_changed_file_imports(repo):
    def importing(text):
        return text.replace("import time", "import b").replace("First:", "First(b.Second):").encode()

    drift(repo, first=importing)
    repo.git("config", "core.autocrlf", "true")
    (repo.root / "b.py").unlink()
    repo.git("checkout", "b.py")
    assert_found_and_fixed(repo.root, repo.root / "b.py", FORMS["crlf"])


@pytest.mark.parametrize(
    "line", ["lazy import json", "FLAT = [*row for row in ROWS]", "ALL = {**d for d in DICTS}", 'QUERY = t"{NAME}"']
)
def test_a_file_in_newer_syntax_is_checked_and_ported(repo, line):
    plain = f"{line}\n\n\ndef take(items, size):\n    chunk = items[:size]\n    return chunk\n"
    guarded = plain.replace("size):\n", "size):\n    if size < 0:\n        raise ValueError(size)\n")
    repo.commit({"rules.yaml": rules_for("a.py", "b.py"), "a.py": plain, "b.py": plain})
    repo.write({"a.py": guarded})
    assert [finding["check"] for finding in repo.findings()] == ["guard"]
    repo.run("fix")
    assert repo.read("b.py") == guarded


@pytest.mark.parametrize(("changed", "lacking"), [("real/a.py", "b.py"), ("b.py", "real/a.py")])
def test_a_member_that_is_a_link_stands_for_its_target(repo, changed, lacking):
    plain = TEMPLATE.replace("GUARD", "")
    (repo.root / "a.py").symlink_to("real/a.py")
    repo.commit({"rules.yaml": rules_for("a.py", "b.py"), "real/a.py": plain, "b.py": plain})
    repo.write({changed: TEMPLATE.replace("GUARD", GUARD)})
    assert [(finding["check"], finding["path"]) for finding in repo.findings()] == [("guard", lacking)]
    repo.run("fix")
    assert repo.read(lacking) == repo.read(changed) and (repo.root / "a.py").is_symlink()


@pytest.mark.parametrize("newer", ["t'{rows}'", "[*row for row in rows]"])
def test_a_guard_is_ported_into_a_function_with_newer_syntax(repo, newer):
    plain = f"def run(rows):\n    send({newer})\n    return rows\nsend = print\n"
    repo.commit({"a.py": plain, "b.py": plain, "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"a.py": plain.replace("    send(", "    assert rows\n    send(")})
    assert repo.run("fix").code == 0
    assert repo.read("b.py") == repo.read("a.py")
