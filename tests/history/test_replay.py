from collections import Counter

import pytest
from scratch import cli, rules_for

from consistency.history import stretches
from consistency.outline import project

GUARD = '        if size < 0:\n            raise ValueError("negative size")\n'
LOG = "        self.history.append(size)\n"


def store(name, guard="", log="", tail=""):
    return (
        f"class {name}:\n"
        "    def __init__(self):\n        self.items = []\n        self.history = []\n\n"
        f"    def read(self, size):\n{guard}        chunk = self.items[:size]\n{log}"
        f"        self.items = self.items[size:]\n        return chunk\n{tail}"
    )


@pytest.fixture
def commit_on(repo, monkeypatch):
    def commit(day, files, message="Change"):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2024-01-{day:02}T12:00:00Z")
        return repo.commit(files, message)

    return commit


@pytest.fixture
def drifted(repo, commit_on):
    """The guard reached `a.py` on the 2nd, in the commit that is returned."""
    commit_on(1, {"a.py": store("A"), "b.py": store("B")})
    repo.git("config", "core.excludesFile", str(repo.root.parent / "ignored"))
    (repo.root.parent / "ignored").write_text("rules.yaml\n")
    repo.write({"rules.yaml": rules_for("a.py", "b.py")})
    return commit_on(2, {"a.py": store("A", GUARD)}, "Refuse [bold]negative[/] sizes")


def replayed(repo, *arguments):
    return repo.run("replay", "--format", "json", *arguments).json


def said(document):
    return [
        (commit["commit"], finding["check"], finding["path"], finding["ported"] and finding["ported"]["commit"])
        for commit in document["commits"]
        for finding in commit["findings"]
    ]


def test_lists_counts_and_sees_the_later_port(repo, drifted, commit_on):
    commit_on(3, {"notes.md": "x\n"})
    port = commit_on(12, {"b.py": store("B", GUARD.replace("negative size", "other words"))})
    document = replayed(repo)
    assert said(document) == [(drifted, "guard", "b.py", port)]
    assert (document["replayed"], document["flagged"], document["groups"]) == (3, 1, [{"name": "twins", "commits": 2}])
    assert document["summary"] == [
        {"group": "twins", "check": "guard", "commits": 1, "changes": 1, "findings": 1, "ported": 1, "median_days": 10}
    ]
    result = repo.run("replay")
    assert result.code == 0
    assert f"{drifted[:10]} 2024-01-02 Refuse [bold]negative[/] sizes" in result.out
    assert f"Ported to `b.py` 10 days later, in {port[:10]}." in result.out
    assert "twins guard 1 of 2 1 1 10 days" in " ".join(result.out.split())
    assert "raise ValueError" in repo.run("replay", drifted, "--last", "1", "--full").out


def test_it_says_what_check_would_have(repo, drifted):
    (commit,) = replayed(repo)["commits"]
    checked = repo.findings("--base", "HEAD^", "--head", "HEAD")
    assert [finding["id"] for finding in commit["findings"]] == [finding["id"] for finding in checked] != []
    assert repo.run("replay", "--fail-on", "error").code == 1


@pytest.mark.parametrize(
    ("later", "is_port"),
    [
        (store("B", log=LOG), False),
        (store("B", tail="\n    def skip(self, size):\n" + GUARD), False),
        (store("B", GUARD.replace("size < 0", "not self.items")), False),
        (store("B").replace("def read", "def take"), False),
        (store("B", "        self.check(size)\n", tail="\n    def check(self, size):\n" + GUARD), True),
    ],
    ids=["another edit", "another function", "another guard", "function gone", "through a helper"],
)
def test_what_counts_as_a_port(repo, drifted, later, is_port):
    port = repo.commit({"b.py": later})
    assert said(replayed(repo))[0] == (drifted, "guard", "b.py", port if is_port else None)


def test_a_removal_is_ported_by_a_removal(repo, drifted):
    start = repo.commit({"b.py": store("B", GUARD)})
    removal = repo.commit({"a.py": store("A")})
    port = repo.commit({"b.py": store("B")})
    assert said(replayed(repo, f"{start}..")) == [(removal, "guard", "b.py", port)]


def test_ranges(repo, drifted):
    second = repo.commit({"a.py": store("A", GUARD, LOG)})
    for arguments, expected in [
        (["--last", "1"], [second]),
        (["--last", "9" * 30], [drifted, second]),
        (["HEAD~2..HEAD~1"], [drifted]),
        (["HEAD~1"], [drifted]),
        (["--base", "HEAD~1"], [second]),
        (["--head", "HEAD~1"], [drifted]),
        (["HEAD..HEAD"], []),
    ]:
        assert [commit["commit"] for commit in replayed(repo, *arguments)["commits"]] == expected
    assert "nothing was replayed" in repo.run("replay", "HEAD..HEAD").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nope..HEAD"], "Unknown revision `nope`"),
        (["HEAD^...HEAD"], "two dots"),
        (["--last", "0"], "above 0"),
        (["HEAD", "--head", "HEAD"], "given twice"),
        (["--against", "missing.yaml"], "Check `--against`"),
        (["--against", "HEAD"], "has no `rules.yaml`"),
    ],
)
def test_bad_input(repo, drifted, arguments, message):
    result = repo.run("replay", *arguments)
    assert (result.code, result.out) == (2, "") and message in result.err


def test_a_merged_branch_is_one_change(repo, drifted):
    repo.git("checkout", "-q", "-b", "topic")
    repo.commit({"a.py": store("A", GUARD, LOG)})
    repo.commit({"b.py": store("B", log=LOG)})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    document = replayed(repo)
    assert (document["replayed"], said(document)) == (2, [(drifted, "guard", "b.py", None)])


@pytest.mark.parametrize("files", [["lib/x.py", "lib/aio/x.py"], ["lib/{name}.py", "lib/aio/{name}.py"]])
def test_members_are_followed_through_renames(repo, drifted, files):
    repo.commit({"b.py": None, "c.py": store("B")})
    repo.commit({"a.py": None, "c.py": None, "lib/x.py": store("A", GUARD), "lib/aio/x.py": store("B", tail="# x\n")})
    port = repo.commit({"lib/aio/x.py": store("B", GUARD)})
    repo.write({"rules.yaml": rules_for(*files, extra=f'leader: "{files[0]}"')})
    assert said(replayed(repo)) == [(drifted, "guard", "b.py", port)]
    assert said(replayed(repo, drifted)) == [(drifted, "guard", "b.py", None)]


def test_a_rename_that_is_not_committed_yet(repo, drifted):
    repo.write({"b.py": None, "c.py": store("B"), "rules.yaml": rules_for("a.py", "c.py")})
    assert said(replayed(repo)) == [(drifted, "guard", "b.py", None)]


OTHER = "".join(f"\n\ndef helper_{number}(rows):\n    return rows[{number}]\n" for number in range(12))


@pytest.mark.parametrize("is_there", [False, True], ids=["new file", "existing file"])
@pytest.mark.parametrize("files", [("a.py::A", "new/a.py::B"), ("{name}.py::A", "new/{name}.py::B")])
def test_a_class_is_followed_into_another_file(repo, files, is_there):
    own = "LIMIT = 1\n" * is_there
    repo.commit({"a.py": store("A") + store("B") + OTHER} | ({"new/a.py": own} if is_there else {}))
    drifted = repo.commit({"a.py": store("A", GUARD) + store("B") + OTHER})
    move = {"a.py": store("A", GUARD) + OTHER, "new/a.py": own + store("B"), "rules.yaml": rules_for(*files)}
    repo.write(move)
    assert said(replayed(repo)) == [(drifted, "guard", "a.py", None)]
    repo.commit()
    port = repo.commit({"new/a.py": own + store("B", GUARD)})
    document = replayed(repo)
    assert said(document) == [(drifted, "guard", "a.py", port)]
    assert drifted in document["applied"].get("twins", [drifted])
    assert said(replayed(repo, drifted)) == [(drifted, "guard", "a.py", None)]


@pytest.mark.parametrize("ours", [GUARD, ""], ids=["they differ", "they are equal"])
def test_classes_of_one_name_that_move_together_are_told_apart(repo, ours):
    repo.commit({f"{side}/all.py": store("Store") + OTHER for side in ("sync", "aio")})
    drifted = repo.commit({"sync/all.py": store("Store", GUARD) + OTHER})
    repo.commit({"sync/all.py": store("Store", ours) + OTHER, "notes.md": "x\n"})
    moved = {"sync/store.py": store("Store", ours), "aio/store.py": store("Store")}
    rules = rules_for(*(f"{path}::Store" for path in moved))
    repo.commit(moved | {"sync/all.py": OTHER, "aio/all.py": OTHER, "rules.yaml": rules})
    assert (drifted, "guard", "aio/all.py", None) in said(replayed(repo))


@pytest.mark.parametrize("files", [("a.py::A", "c.py::C"), ("a.py", "c.py")])
def test_says_when_a_group_applied_if_a_member_cannot_be_followed(repo, drifted, files):
    born = repo.commit({"c.py": store("C", GUARD)})
    repo.write({"rules.yaml": rules_for(*files)})
    assert replayed(repo)["applied"] == {"twins": [born]}
    assert f"`twins` applied to 1 commit (from {born[:10]}" in repo.run("replay").out
    assert "`twins` applied to 0 commits" in repo.run("replay", drifted).out
    assert replayed(repo, "--last", "1")["applied"] == {}


def test_what_the_rules_name_may_be_younger_than_the_commits(repo, drifted):
    tail = "\n    def close(self):\n        self.closed = True\n"
    repo.commit({"a.py": store("A", GUARD, tail=tail) + store("Twin", GUARD, tail=tail), "c.py": store("C", tail=tail)})
    for rules in (
        rules_for("a.py::A", "a.py::Twin"),
        rules_for("a.py", "b.py", "c.py", extra="require: [{sets: closed, in: [close]}]"),
    ):
        repo.write({"rules.yaml": rules})
        assert repo.run("replay").code == 0
        repo.write({"rules.yaml": rules.replace("Twin", "Twni").replace("[close]", "[clsoe]")})
        assert repo.run("replay").code == 2


def test_a_commit_that_does_not_parse_is_not_counted_as_clean(repo, drifted):
    broken = repo.commit({"b.py": "def (\n"})
    result = repo.run("replay")
    assert result.code == 2
    assert all(text in result.out for text in (drifted[:10], broken[:10], "Not fully checked: 1 commit"))


def test_a_waiver_is_honoured(repo, drifted):
    repo.commit({"a.py": store("A", GUARD, LOG.replace("\n", "  # consistency: ignore[code] only A keeps one\n"))})
    document = replayed(repo, "--last", "1")
    assert (document["flagged"], document["commits"][0]["findings"][0]["waived"]) == (0, "only A keeps one")


def test_against_shows_what_an_edit_adds_silences_and_regrades(repo, drifted, tmp_path):
    logged = repo.commit({"a.py": store("A", GUARD, LOG)})
    repo.commit({"b.py": store("B", GUARD)})
    old = tmp_path / "old.yaml"
    old.write_text(rules_for("a.py", "b.py", extra="checks: {code: off}"))

    def shifts(extra):
        repo.write({"rules.yaml": rules_for("a.py", "b.py", extra=extra).replace("twins", "renamed")})
        commits = replayed(repo, "--against", old)["commits"]
        return [(c["commit"], kind) for c in commits for kind in ("added", "silenced", "regraded") if c[kind]]

    assert shifts("checks: {code: off}") == []
    assert shifts("checks: {guard: warning, code: off}") == [(drifted, "regraded")]
    assert shifts("checks: {guard: off}") == [(drifted, "silenced"), (logged, "added")]
    out = repo.run("replay", "--against", old).out
    assert "silenced error[guard]" in out and "adds 1 finding, silences 1" in out and "1 of the silenced" in out


def test_against_a_revision(repo, drifted):
    repo.git("add", "-f", "rules.yaml")
    repo.commit()
    repo.write({"rules.yaml": rules_for("a.py", "b.py", extra="ignore: [read]")})
    assert "silences 1" in repo.run("replay", "--against", "HEAD").out


def test_each_blob_is_parsed_once_and_once_more_at_most_to_find_a_port(repo, drifted, monkeypatch):
    for number in range(6):
        repo.commit({"ab"[number % 2] + ".py": store("AB"[number % 2], log=LOG.replace("size", str(number)))})
    parsed = Counter()
    module = project.Module
    monkeypatch.setattr(project, "Module", lambda path, data: parsed.update([(path, data)]) or module(path, data))
    replayed(repo, "--against", repo.root / "rules.yaml")
    committed = {repo.git("show", f"HEAD~{n}:{name}") for n in range(6) for name in ("a.py", "b.py")}
    counts = [count for (_, data), count in parsed.items() if data.decode().strip() in committed]
    assert len(counts) == len(committed) and max(counts) <= 2


def test_several_processes_say_the_same_as_one(repo, drifted, monkeypatch):
    repo.commit({"a.py": store("A", GUARD, LOG)})
    repo.commit({"b.py": None, "c.py": store("B")})
    port = repo.commit({"c.py": store("B", GUARD)})
    repo.write({"rules.yaml": rules_for("a.py", "c.py")})
    monkeypatch.setattr(stretches, "MIN_STRETCH", 1)
    document = replayed(repo, "--jobs", "2")
    assert document == replayed(repo, "--jobs", "1") and said(document)[0] == (drifted, "guard", "b.py", port)


def test_bare_and_shallow_clones(repo, drifted, tmp_path):
    rules = "--rules", repo.root / "rules.yaml"
    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    assert cli("replay", "-C", tmp_path / "bare", *rules).out == repo.run("replay").out
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    result = cli("replay", "-C", tmp_path / "shallow", *rules)
    assert "--unshallow" in result.err and "nothing was replayed" in result.out


SIZE = "\n    def size(self):\n        return len(self.items)\n"


@pytest.mark.parametrize("before, after", [("", SIZE), (SIZE, ""), (SIZE, SIZE.replace("def size", "def length"))])
def test_a_later_port_of_a_definition_is_seen(repo, commit_on, before, after):
    commit_on(1, {"a.py": store("A", tail=before), "b.py": store("B", tail=before)})
    repo.write({"rules.yaml": rules_for("a.py", "b.py")})
    first = commit_on(2, {"a.py": store("A", tail=after)})
    commit_on(3, {"b.py": "# size, length\n" + store("B", tail=before)})
    port = commit_on(4, {"b.py": store("B", tail=after)})
    document = replayed(repo)
    assert said(document) == [(first, "definition", "b.py", port)]
    assert [(row["ported"], row["median_days"]) for row in document["summary"]] == [(1, 2)]
