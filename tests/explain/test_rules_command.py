import jsonschema
import pytest
import yaml
from scratch import PROJECT, cli, rules_for

SYNC = """\
class Client:
    def send(self, data):
        return self.write(data)

    def move(self):
        self.place = 1

    def __repr__(self):
        return "sync"
"""
ASYNC = """\
class AsyncClient:
    async def send(self, data):
        return await self.write(data)

    async def relocate(self):
        await self.go()

    async def drain(self):
        await self.flush()

    def __repr__(self):
        return "async"
"""


@pytest.fixture
def twins(repo):
    repo.commit({"a.py": SYNC, "b.py": ASYNC})
    return repo


def explained(repo, extra="", rules=None):
    repo.write({"rules.yaml": rules or rules_for("a.py", "b.py", extra=extra)})
    return repo.run("rules", "--format", "json").json


def test_the_schema_needs_no_repository_and_accepts_real_rules(tmp_path):
    schema = cli("rules", "--schema", "-C", tmp_path).json
    jsonschema.Draft202012Validator.check_schema(schema)
    jsonschema.validate(yaml.safe_load((PROJECT / "rules.yaml").read_text()), schema)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("chekcs: {}", "rules.yaml:5: Unknown key `chekcs`"),
        ("require: [{guard: x, in: [sned]}]", "Did you mean `send`"),
    ],
)
def test_mistakes_exit_with_2(twins, extra, message):
    twins.write({"rules.yaml": rules_for("a.py", "b.py", extra=extra)})
    result = twins.run("rules")
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_which_functions_pair(twins):
    [found] = explained(twins, 'aliases: [[move, relocate]]\nignore: ["*.__repr__"]')["groups"][0]["sets"]
    assert [(function["symbols"], function["ignored"]) for function in found["functions"]] == [
        (["Client.send", "AsyncClient.send"], False),
        (["Client.move", "AsyncClient.relocate"], False),
        (["Client.__repr__", "AsyncClient.__repr__"], True),
        ([None, "AsyncClient.drain"], False),
    ]
    assert twins.run("rules").out.splitlines()[5:12] == [
        "  a.py ~ b.py",
        "    Classes: Client ~ AsyncClient",
        "    2 paired: Client.send, .move",
        "    1 without a partner in b.py: AsyncClient.drain",
        "    Paired across names or files: Client.move ~ AsyncClient.relocate",
        "    Ignored: Client.__repr__",
        "",
    ]


def test_each_patterns_files(repo):
    repo.commit(dict.fromkeys(["p/x.py", "p/y.py", "p/skip.py", "p/aio/x.py", "p/aio/skip.py"], SYNC))
    rules = (
        rules_for("p/{m**}.py", "p/aio/{m**}.py", extra='exclude: ["**/skip.py"]') + "docstrings: {files: [p/*.py]}\n"
    )
    meaning = explained(repo, rules=rules)
    first, second = meaning["groups"][0]["patterns"]
    assert (first["files"], first["without_sibling"]) == (["p/x.py"], ["p/y.py"])
    assert (second["files"], second["excluded"]) == (["p/aio/x.py"], ["p/aio/skip.py"])
    assert meaning["file_checks"][0]["files"] == {"p/*.py": ["p/skip.py", "p/x.py", "p/y.py"]}
    assert "1 without a sibling, so not compared: p/y.py" in repo.run("rules").out


def test_severities_in_force(twins):
    assert explained(twins, "checks: {code: note}")["groups"][0]["severities"] == {
        "guard": "error",
        "flag": "error",
        "signature": "warning",
        "code": "note",
        "definition": "warning",
        "lifecycle": "warning",
        "touch": "off",
    }
    twins.commit({"a.json": "1", "b.md": "2"})
    assert explained(twins, rules=rules_for("a.json", "b.md"))["groups"][0]["severities"] == {"touch": "warning"}


@pytest.mark.parametrize(
    ("extra", "kind", "words"),
    [
        ("ignore: [sned]", "ignore", "Did you mean `send`?"),
        ("aliases: [[move, relocat]]", "alias", "Did you mean `relocate`?"),
        ("aliases: [[Client.move, relocate]]", "alias", "a bare name: `move`"),
        ("exclude: [c.py]", "exclude", "skips no file"),
    ],
)
def test_entries_that_match_nothing(twins, extra, kind, words):
    [idle] = explained(twins, extra)["idle"]
    assert (idle["kind"], idle["path"]) == (kind, "rules.yaml")
    assert words in idle["message"]
    assert (twins.run("rules").code, twins.run("rules", "--fail-on", "warning").code) == (0, 1)
    assert "rules.yaml is valid, but has 1 warning." in twins.run("rules").out


def test_a_companion_that_matches_nothing(twins):
    rules = "version: 1\ngroups:\n- name: g\n  files:\n  - a.py\n  - {path: b.py, with: [util/*.py]}\n"
    assert [(idle["kind"], idle["line"]) for idle in explained(twins, rules=rules)["idle"]] == [("companion", 6)]


SEND = "        return self.write(data)"
WAIVER = "  # consistency: ignore[guard] checked upstream"
GUARDED = ASYNC.replace("        return await", "        assert data\n        return await")


@pytest.mark.parametrize(
    ("files", "extra", "words"),
    [
        ({"a.py": SYNC.replace(SEND, f"        assert data{WAIVER}\n{SEND}")}, "", None),
        ({"a.py": SYNC.replace("data):", f"data):{WAIVER}"), "b.py": GUARDED}, "", None),
        ({"a.py": SYNC.replace(SEND, SEND + WAIVER), "b.py": GUARDED}, "", None),
        ({"a.py": SYNC.replace("Client:", f"Client:{WAIVER}"), "b.py": GUARDED}, "", None),
        ({"a.py": SYNC.replace('"sync"', f'"{WAIVER}"')}, "", None),
        ({"a.py": SYNC.replace(SEND, SEND + WAIVER)}, "", "covers no difference"),
        ({"a.py": SYNC.replace(SEND, f"        assert data{WAIVER}\n{SEND}")}, "checks: {guard: off}", "are off"),
        ({"a.py": SYNC.replace(SEND, f"{SEND}  # consistency: ignore[guard]")}, "", "gives no reason"),
        ({"a.py": SYNC.replace(SEND, SEND + WAIVER.replace("guard", "gaurd"))}, "", "Did you mean `guard`?"),
        ({"c.py": f"x = 1{WAIVER}\n"}, "", "no rule covers"),
        (
            {"a.py": SYNC.replace("data):", "data):  # consistency: ignore[require] stateless")},
            "require: [{guard: ready, in: [send]}]",
            None,
        ),
        ({"a.py": SYNC.replace("data):", "data):  # consistency: ignore[lifecycle] old")}, "", "no fault"),
    ],
)
def test_inline_waivers(twins, files, extra, words):
    twins.commit(files)
    messages = [idle["message"] for idle in explained(twins, extra)["idle"]]
    assert [words in message for message in messages] == [True] if words else messages == []


def test_an_unreadable_member_is_named_and_nothing_is_called_idle_for_it(twins):
    twins.write({"b.py": "def (", "a.py": SYNC.replace(SEND, SEND + WAIVER)})
    meaning = explained(twins, "ignore: [drain]")
    assert (meaning["idle"], meaning["skipped"][0]["path"]) == ([], "b.py")
    assert twins.run("rules").code == 2


def test_long_lists_are_cut_unless_all_is_given(repo):
    source = "".join(f"def step{number}(): pass\n" for number in range(20))
    repo.commit({"a.py": source, "b.py": source, "rules.yaml": rules_for("a.py", "b.py")})
    assert "step11 and 8 more" in repo.run("rules").out
    assert "step19" in repo.run("rules", "--all").out


def test_severities_that_confidence_cannot_lower_are_told_apart(twins):
    explained(twins)
    assert "whatever the confidence" not in twins.run("rules").out
    explained(twins, "checks: {guard: error, flag: off, signature: warning, code: note, lifecycle: error}")
    assert "Holds    guard, signature, whatever the confidence" in twins.run("rules").out
