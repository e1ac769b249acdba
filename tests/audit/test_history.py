"""The commit that made a difference, and the side that is newer."""

import pytest
from scratch import cli, rules_for

PLAIN = """\
class Store:
    def get(self, key):
        rows = self.load(key, 5)
        self.count += len(rows)
        return self.pack(rows)
"""
GUARD = "        if not key:\n            raise ValueError('no key')\n"
CAREFUL = PLAIN.replace("        rows =", f"{GUARD}        rows =")


@pytest.fixture
def twins(repo):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    return repo


def story(repo, *arguments):
    report = repo.run("audit", "--format", "json", *arguments).json
    [difference], [finding] = report["groups"][0]["differences"], report["findings"]
    assert finding["commit"] == difference["commit"]
    return difference["commit"]["id"], difference["commit"]["act"], difference["newer"], finding["path"]


def test_an_addition_is_dated_through_a_new_layout_and_a_move(twins, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2099-03-02T12:00:00Z")
    commit = twins.commit({"a.py": CAREFUL}, "Refuse [red]an `empty` <b>key")
    twins.commit({"a.py": CAREFUL.replace("if not key:", "if not key :  # why").replace("'", '"')})
    twins.commit({"a.py": None, "c.py": twins.read("a.py"), "rules.yaml": rules_for("c.py", "b.py")})
    assert story(twins) == (commit, "added", "c.py", "b.py")
    told = " ".join(twins.run("audit").out.split())
    assert f"`c.py` is newer: it got this in {commit[:10]} of 2099-03-02: Refuse [red]an `empty` <b>key" in told


@pytest.mark.parametrize(("newer", "older"), [("a.py", "b.py"), ("b.py", "a.py")])
def test_of_two_versions_the_older_is_behind(twins, newer, older):
    commit = twins.commit({newer: PLAIN.replace("5", "6")})
    assert story(twins) == (commit, "changed", newer, older)


def test_a_removed_statement_is_left_over_in_the_other(twins):
    commit = twins.commit({"a.py": PLAIN.replace("        self.count += len(rows)\n", "")})
    assert story(twins) == (commit, "removed", "a.py", "b.py")
    assert "is left over" in twins.run("audit").out


def test_a_removed_guard_is_missing_where_it_was_removed(twins):
    twins.commit({"a.py": CAREFUL, "b.py": CAREFUL})
    commit = twins.commit({"b.py": PLAIN})
    assert story(twins) == (commit, "removed", "b.py", "b.py")
    assert "Port it" not in twins.run("audit").out


def test_a_sibling_that_was_written_without_it(repo):
    repo.commit({"a.py": CAREFUL})
    commit = repo.commit(
        {"b.py": PLAIN.replace("Store", "Shelf") + "\n" * 20 + "# x\n" * 40, "rules.yaml": rules_for("a.py", "b.py")}
    )
    assert story(repo) == (commit, "omitted", "b.py", "b.py")


def test_one_commit_wrote_both(repo):
    commit = repo.commit({"a.py": CAREFUL, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    assert story(repo) == (commit, "added", None, "b.py")


def test_the_same_line_in_another_function_does_not_mislead(twins):
    commit = twins.commit({"a.py": CAREFUL})
    more = f"\n    def drop(self, key):\n{GUARD}        self.count = 0\n"
    twins.commit({"a.py": CAREFUL + more, "b.py": PLAIN + more})
    assert story(twins)[0] == commit


def test_uncommitted_work_is_the_newest(twins):
    twins.write({"b.py": PLAIN.replace("5", "6")})
    assert story(twins) == (None, "changed", "b.py", "a.py")
    twins.git("add", "b.py")
    assert story(twins, "--staged") == (None, "changed", "b.py", "a.py")


def test_a_shallow_clone_names_no_commit_that_it_cannot_see_behind(twins, tmp_path):
    twins.commit({"a.py": CAREFUL})
    twins.commit({"notes.txt": "later"})
    twins.git("clone", "-q", "--depth=1", twins.root.as_uri(), tmp_path / "shallow")
    report = cli("audit", "-C", tmp_path / "shallow", "--format", "json").json
    assert [(finding["commit"], finding["fixable"]) for finding in report["findings"]] == [(None, True)]
    assert "--unshallow" in report["notices"][0]


def test_a_repository_with_no_commit(repo):
    repo.write({"a.py": CAREFUL, "b.py": PLAIN})
    assert [f["commit"] for f in repo.run("audit", "a.py", "b.py", "--format", "json").json["findings"]] == [None]


def test_a_recent_edit_of_one_side_comes_first(repo, monkeypatch):
    def pair(first, second):
        return first + second.replace("class Store:", "").replace("get", "peek")

    for year, ours in ((2020, pair(PLAIN, PLAIN)), (2021, pair(CAREFUL, PLAIN)), (2025, pair(CAREFUL, CAREFUL))):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-01-01T12:00:00Z")
        repo.commit({"a.py": ours, "b.py": pair(PLAIN, PLAIN)})
    findings = repo.run("audit", "a.py", "b.py", "--format", "json").json["findings"]
    assert [finding["symbol"] for finding in findings] == ["Store.peek", "Store.get"]
