import pytest
from scratch import PROJECT, rules_for

FILES = {"schema.json": "{}\n", "api.md": "# API\n", "a.py": "x = 1\n", "b.py": "x = 1\n"}


def touched(repo, *arguments):
    return [(f["source"]["path"], f["path"]) for f in repo.findings(*arguments) if f["check"] == "touch"]


@pytest.mark.parametrize(
    ("members", "extra", "edited", "expected"),
    [
        (["schema.json", "api.md"], "", ["schema.json"], [("schema.json", "api.md")]),
        (["schema.json", "api.md"], "", ["schema.json", "api.md"], []),
        (["schema.json", "api.md"], "checks: {touch: off}", ["schema.json"], []),
        (["schema.json", "api.md"], "leader: schema.json", ["schema.json"], [("schema.json", "api.md")]),
        (["schema.json", "api.md"], "leader: schema.json", ["api.md"], []),
        (["a.py", "b.py"], "", ["a.py"], []),
        (["a.py", "b.py"], "checks: {touch: error}", ["a.py"], [("a.py", "b.py")]),
        (["a.py", "b.py", "api.md"], "", ["a.py"], [("a.py", "api.md")]),
        (["a.py", "b.py", "api.md"], "", ["a.py", "b.py"], [("a.py", "api.md")]),
        (["a.py", "b.py", "api.md"], "", ["api.md"], [("api.md", "a.py"), ("api.md", "b.py")]),
        ([{"path": "a.py", "with": ["b.py"]}, "api.md"], "", ["b.py"], [("b.py", "api.md")]),
    ],
)
def test_who_must_change(repo, members, extra, edited, expected):
    repo.commit({**FILES, "rules.yaml": rules_for(*members, extra=extra)})
    repo.write({name: FILES[name] + "# more\n" for name in edited})
    assert touched(repo) == expected


def test_selector_narrows_the_member(repo):
    code = "class A:\n    n = {}\nclass B:\n    n = {}\n"
    repo.commit({**FILES, "a.py": code.format(1, 1), "rules.yaml": rules_for("a.py::A", "api.md")})
    repo.write({"a.py": code.format(1, 2)})
    assert touched(repo) == []
    repo.write({"a.py": code.format(2, 1)})
    assert touched(repo) == [("a.py", "api.md")]


def test_rename_is_no_change_but_deletion_is(repo):
    repo.commit({**FILES, "rules.yaml": rules_for("schema.json", "api.md")})
    repo.write({"schema.json": None, "new.json": FILES["schema.json"]})
    assert touched(repo) == []
    repo.write({"new.json": None, "api.md": "Gone.\n"})
    assert [finding["message"] for finding in repo.findings()] == ["`schema.json` was deleted, and `api.md` remains."]


def test_id_follows_the_edit_and_not_its_place(repo):
    def id_of(base, head):
        repo.commit({**FILES, "api.md": base, "rules.yaml": rules_for("schema.json", "api.md")})
        repo.write({"api.md": head})
        return repo.findings()[0]["id"]

    assert id_of("a\n", "a\nb\n") == id_of("z\na\n", "z\na\nb\n") != id_of("a\n", "a\nc\n")
    assert id_of(b"\0", b"\0\xff") != id_of(b"\0", b"\0\xfe")


def test_the_nemo_rl_example_states_both_former_rules(repo):
    plans, submodule = "nemo_rl/models/dtensor/parallelize.py", "3rdparty/Automodel-workspace/Automodel"
    names = ("dtensor_policy_worker", "dtensor_policy_worker_v2", "megatron_policy_worker")
    first, second, megatron = (f"nemo_rl/models/policy/workers/{name}.py" for name in names)

    def after(files, pointer):
        repo.write(files)
        repo.git("add", "nemo_rl")
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{pointer * 40},{submodule}")
        repo.git("commit", "-qm", "Change")
        return ["--rules", PROJECT / "examples/nemo-rl/rules.yaml", "--base", "HEAD^", "--head", "HEAD"]

    after(dict.fromkeys([plans, first, second, megatron], "# 0\n"), "1")
    assert touched(repo, *after({plans: "# 1\n"}, "1")) == [(plans, submodule)]
    assert touched(repo, *after({plans: "# 2\n"}, "2")) == []
    assert touched(repo, *after({megatron: "# 1\n"}, "3")) == []
    assert touched(repo, *after({second: "# 1\n"}, "3")) == [(second, first)]
