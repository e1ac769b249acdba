"""`consistency siblings`."""

import pytest
from scratch import cli, rules_for

SYNC = """\
class Client:
    def send(self, rows):
        assert rows
        self.log(rows, level=1)
        return self.post(rows)

    def close(self):
        self.pool.close()

    def flush(self):
        self.buffer.clear()
"""
ASYNC = """\
class AsyncClient:
    async def aclose(self):
        await self.pool.close()

    async def send(self, rows, retries=0):
        self.log(rows, level=2)
        return await self.post(rows)

    async def cancel(self):
        self.task.cancel()
"""


@pytest.fixture
def twins(repo):
    repo.commit(
        {"net/a.py": SYNC, "net/b.py": ASYNC, "other.py": SYNC, "rules.yaml": rules_for("net/a.py", "net/b.py")}
    )
    return repo


def pairs(repo, *arguments):
    found = repo.run("siblings", "--format", "json", *arguments).json["siblings"]
    return [
        tuple(pair[side] and pair[side]["symbol"] for side in ("here", "there")) for s in found for pair in s["pairs"]
    ]


@pytest.mark.parametrize("place", [":4", ":4:9", ":4:9:", "::Client.send", "::Client::send", "::send"])
def test_a_function_is_shown_with_its_differences(twins, place):
    result = twins.run("siblings", f"net/a.py{place}")
    assert result.code == 0
    assert result.out.splitlines() == [
        "net/b.py (twins)",
        "  Client.send: 70% like AsyncClient.send at net/b.py:5, 3 differences",
        "     only here    3  assert rows",
        "          here    4  self.log(rows, level=1)",
        "         there    6  self.log(rows, level=2)",
        "    only there    5  retries=0",
    ]


def test_a_file_gets_a_line_for_each_function(twins):
    assert twins.run("siblings", "net/a.py").out.splitlines() == [
        "net/b.py (twins)",
        "  Client.send: 70% like line 5, 3 differences",
        "  Client.close: 100% like AsyncClient.aclose at line 2, no difference",
        "  Client.flush: only here",
        "  AsyncClient.cancel: only there, at line 9",
    ]
    assert "assert rows" in twins.run("siblings", "net/a.py", "--all").out


def test_the_json(twins):
    report = cli("siblings", "-C", twins.root / "net", "a.py:2", "--format", "json").json
    (sibling,) = report.pop("siblings")
    assert report == {"schema": 1, "path": "net/a.py", "symbol": "Client.send", "skipped": []}
    (pair,) = sibling.pop("pairs")
    assert sibling == {"groups": ["twins"], "path": "net/b.py", "selector": None}
    assert pair["there"] == {"path": "net/b.py", "symbol": "AsyncClient.send", "line": 5, "end_line": 7}
    assert pair["likeness"] == 0.7
    assert pair["differences"][0] == {"kind": "only_here", "here": {"line": 3, "code": "assert rows"}, "there": None}
    assert [difference["kind"] for difference in pair["differences"]] == ["only_here", "different", "only_there"]


@pytest.mark.parametrize(
    "theirs",
    ["    if rows:\n        start(rows)\n    send(rows)\n", "    if rows:\n        send(rows)\n        start(rows)\n"],
)
def test_the_same_statement_in_another_place_is_a_difference(repo, theirs):
    ours = "def run(rows):\n    if rows:\n        start(rows)\n        send(rows)\n"
    repo.commit({"a.py": ours, "b.py": f"def run(rows):\n{theirs}", "rules.yaml": rules_for("a.py", "b.py")})
    (pair,) = repo.run("siblings", "a.py::run", "--format", "json").json["siblings"][0]["pairs"]
    assert [difference["kind"] for difference in pair["differences"]] == ["moved"]


def test_twins_in_one_file_and_aliases(repo):
    rules = rules_for("m.py::Client", "m.py::AsyncClient", extra="aliases: [[flush, cancel]]")
    repo.commit({"m.py": f"{SYNC}\n\n{ASYNC}", "rules.yaml": rules})
    assert pairs(repo, "m.py::AsyncClient.cancel") == [("AsyncClient.cancel", "Client.flush")]
    assert len(pairs(repo, "m.py")) == 6
    assert "Client.send, AsyncClient.send" in repo.run("siblings", "m.py::send").err


def test_a_sibling_in_two_groups_is_listed_once(twins):
    twins.write({"rules.yaml": twins.read("rules.yaml") + "  - {name: again, files: [net/a.py, net/b.py, other.py]}\n"})
    found = twins.run("siblings", "net/a.py", "--format", "json").json["siblings"]
    assert [(s["path"], s["groups"]) for s in found] == [("net/b.py", ["twins", "again"]), ("other.py", ["again"])]


def test_a_commit_can_be_read(twins):
    twins.write({"net/b.py": ASYNC.replace("aclose", "close")})
    assert pairs(twins, "net/a.py::close") == [("Client.close", "AsyncClient.close")]
    assert pairs(twins, "net/a.py::close", "--head", "HEAD") == [("Client.close", "AsyncClient.aclose")]


def test_files_that_are_not_python_are_only_named(repo):
    repo.commit({"a.js": "1\n", "b.js": "2\n", "rules.yaml": rules_for("a.js", "b.js")})
    assert repo.run("siblings", "a.js").out == "b.js (twins)\n"


def test_no_sibling_is_an_answer(twins):
    result = twins.run("siblings", "other.py")
    assert (result.code, result.out) == (0, "No group in `rules.yaml` gives `other.py` a sibling.\n")


def test_an_unreadable_sibling_is_not_taken_for_none(twins):
    twins.write({"net/b.py": "def (\n"})
    result = twins.run("siblings", "net/a.py")
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith("net/b.py was not read: does not parse")


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("net/aa.py", "Did you mean `net/a.py`?"),
        ("net", "is not a file of the repository"),
        ("../a.py", "is not a file of the repository"),
        ("net/a.py:0", "has no line 0. Its last is 11."),
        ("net/a.py:12", "has no line 12"),
        ("net/a.py::Client.sned", "Did you mean `Client.send`?"),
    ],
)
def test_a_wrong_place_is_a_clear_error(twins, place, message):
    result = twins.run("siblings", place)
    assert result.code == 2
    assert message in result.err


def test_code_too_deep_to_compare_is_a_clear_error(repo):
    deep = "def run(x):\n    return x" + " + x" * 12_000 + "\n"
    repo.commit({"a.py": deep, "b.py": deep, "rules.yaml": rules_for("a.py", "b.py")})
    result = repo.run("siblings", "a.py")
    assert result.code == 2
    assert "nests deeper" in result.err


def test_a_link_stands_for_its_file(twins):
    (twins.root / "link.py").symlink_to("net/a.py")
    twins.commit({"rules.yaml": rules_for("link.py", "net/b.py")})
    assert pairs(twins, "link.py::send") == [("Client.send", "AsyncClient.send")]
    assert "without a sibling" not in twins.run("rules").out


def test_a_check_of_one_file_points_here(twins):
    assert "`consistency siblings net/a.py`" in twins.run("check", "net/a.py").err
