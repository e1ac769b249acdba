import os
import subprocess
import sys

import pytest
from discover.projects import loaded, proposed, service
from scratch import cli

from consistency.discover import links


def change_together(repo, paths, times):
    for number in range(times):
        repo.commit({path: repo.read(path) + f"# edit {number}\n" for path in paths})


@pytest.fixture
def twins(repo):
    repo.commit({"client.py": service("net"), "async_client.py": service("net", is_async=True)})
    return repo


def test_writes_rules_with_their_evidence(twins):
    result = twins.run("init")
    assert (result.code, result.out) == (0, "")
    assert "Wrote" in result.err and "consistency replay" in result.err
    assert twins.read("rules.yaml").endswith(
        "version: 1\ngroups:\n"
        "  # In common: 6 functions, 60 of 60 statements. The names differ only by `async`.\n"
        "  - name: sync-async-service\n    title: Sync and Async Service\n"
        "    files:\n      - async_client.py\n      - client.py\n"
    )


def test_print_writes_nothing(twins):
    assert "client.py" in twins.run("init", "--print").out
    assert twins.git("status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["rules.yaml", ".github/rules.yaml"])
def test_never_overwrites_or_shadows(twins, name):
    twins.commit({name: "mine\n"})
    result = twins.run("init")
    assert result.code == 2 and "never overwrites" in result.err
    assert twins.git("status", "--porcelain") == ""


def test_never_writes_through_a_dangling_link(twins, tmp_path):
    (twins.root / "rules.yaml").symlink_to(tmp_path / "elsewhere")
    assert twins.run("init").code == 2
    assert not (tmp_path / "elsewhere").exists()


def test_writes_at_the_root_or_where_told(twins, tmp_path):
    (twins.root / "sub").mkdir()
    assert cli("init", "-C", twins.root / "sub").code == 0
    assert twins.run("init", "--rules", tmp_path / "other.yaml").code == 0
    assert (tmp_path / "other.yaml").read_text() == twins.read("rules.yaml")


def test_workflows_start_advisory_and_existing_files_stay(twins):
    twins.write({"rules.yaml": "mine\n", ".github/workflows/consistency-replies.yml": "mine\n"})
    assert twins.run("init", "--workflow").code == 0
    assert "fail-on: never" in twins.read(".github/workflows/consistency.yml")
    assert twins.read("rules.yaml") == twins.read(".github/workflows/consistency-replies.yml") == "mine\n"


def test_a_bare_clone_can_only_print(twins, tmp_path):
    twins.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    assert cli("init", "-C", tmp_path / "bare", "--print").out == twins.run("init", "--print").out
    refused = cli("init", "-C", tmp_path / "bare")
    assert refused.code == 2 and "--print" in refused.err


def test_head_reads_that_commit(twins):
    twins.commit({"client.py": None})
    assert twins.run("init", "--print").code == 1
    assert "- client.py" in twins.run("init", "--print", "--head", "HEAD^").out


def test_works_before_the_first_commit(repo):
    repo.write({"store.py": service("db"), "store_v2.py": service("db")})
    assert proposed(repo) == [["store.py", "store_v2.py"]]


def test_with_nothing_sure_it_writes_nothing(repo):
    repo.commit({"a.py": service("a"), "b.py": service("b")})
    result = repo.run("init", "--workflow")
    assert result.code == 1 and "Found no group" in result.err
    assert repo.git("status", "--porcelain") == ""


def test_a_file_that_does_not_parse_is_named_and_the_rest_is_read(twins):
    twins.write({"broken.py": "def (\n"})
    result = twins.run("init", "--print")
    assert result.code == 0 and "Skipped broken.py: does not parse" in result.err


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("lib/{}.py", "lib/aio/{}.py"),
        ("lib/{}.py", "lib/async_{}.py"),
        ("lib/{}.py", "lib/{}_v2.py"),
        ("mysql/{}.py", "sqlite/{}.py"),
    ],
)
def test_one_scheme_becomes_one_pattern(repo, first, second):
    topics = ["cache", "pool", "queue"]
    repo.commit({scheme.format(topic): service(topic) for topic in topics for scheme in (first, second)})
    (rule,) = loaded(repo, repo.run("init", "--print").out)[0].groups
    assert {member.pattern for member in rule.members} == {first.format("{name}"), second.format("{name}")}
    assert len(proposed(repo)) == 3


def test_a_pattern_spans_subfolders_and_excludes_mere_namesakes(repo):
    names = ["cache", "pool", "deep/queue", "deep/lock"]
    files = {f"{side}/{name}.py": service(name[-4:]) for name in names for side in ("lib", "lib/aio")}
    files |= {"lib/utils.py": service("x"), "lib/aio/utils.py": service("y")}
    repo.commit(files | {"lib/__init__.py": "", "lib/aio/__init__.py": ""})
    assert '"lib/aio/{name**}.py"' in repo.run("init", "--print").out
    assert proposed(repo) == sorted(sorted([f"lib/{name}.py", f"lib/aio/{name}.py"]) for name in names)


def test_three_folders_that_pair_with_each_other_are_one_group(repo):
    pairs = ("asyncio", "sync"), ("asyncio", "trio"), ("sync", "trio")
    sets = {f"{a}{b}{n}": [f"{side}/{a}{b}{n}.py" for side in (a, b)] for a, b in pairs for n in range(4)}
    files = {path: service(topic) for topic, paths in sets.items() for path in paths}
    repo.commit(files | {"trio/asynciosync0.py": service("stray"), "sync/__init__.py": "", "trio/__init__.py": ""})
    assert repo.run("init", "--print").out.count("\n  - name:") == 1
    assert proposed(repo) == sorted(sets.values())


def test_twin_classes_in_one_file(repo):
    classes = service("kv", "Memory"), service("kv", "AsyncMemory", is_async=True, bases="Memory"), service("x", "Disk")
    repo.commit({"main.py": "\n".join(classes)})
    assert proposed(repo) == [["main.py::AsyncMemory", "main.py::Memory"]]


def test_history_decides_when_only_the_interface_is_shared(repo):
    files = {f"{name}.py": service("job", name, methods=10, shared=3, own=20) for name in ("cpu", "gpu", "tpu")}
    repo.commit(files | {"caller.py": service("caller", methods=10)})
    assert proposed(repo) == []
    change_together(repo, [*files, "caller.py"], 5)
    assert proposed(repo) == [["cpu.py", "gpu.py", "tpu.py"]]
    repo.commit(dict.fromkeys(files) | {f"moved/{path}": repo.read(path) + "# moved\n" for path in files})
    assert proposed(repo) == [["moved/cpu.py", "moved/gpu.py", "moved/tpu.py"]]


def test_a_fork_that_was_left_to_drift_is_only_a_candidate(repo):
    repo.commit({"red.py": service("paint"), "blue.py": service("paint")})
    assert proposed(repo) == [["blue.py", "red.py"]]
    change_together(repo, ["red.py"], 10)
    change_together(repo, ["blue.py"], 10)
    assert proposed(repo) == []


def test_an_interface_is_not_its_implementations_sibling(repo):
    files = {"base.py": service("job", "Base", shared=5, own=10)}
    for name in ("cpu", "gpu"):
        files[f"{name}.py"] = "from base import Base as Parent\n" + service("job", name, own=5, bases="Parent")
    repo.commit(files)
    change_together(repo, files, 5)
    assert proposed(repo) == [["cpu.py", "gpu.py"]]


def test_a_companion_holds_what_its_member_lacks(repo):
    moved = "def prepare(self, value):\n" + "".join(f"    self.step_{n} = work(value)\n" for n in range(12))
    repo.commit(
        {
            "worker.py": "import common\n" + service("job") + moved,
            "worker_v2.py": "import common\nfrom parts import steps, unrelated\n" + service("job"),
            "parts/steps.py": moved,
            "parts/unrelated.py": service("other"),
            "common.py": moved,
        }
    )
    (group,) = loaded(repo, repo.run("init", "--print").out)[1]
    assert [member.companions for member in group.members] == [(), ("parts/steps.py",)]


@pytest.mark.parametrize(
    ("path", "header", "reason"),
    [
        ("tests/{}.py", "", "test"),
        ("lib/test_{}.py", "", "test"),
        ("lib/_vendor/{}.py", "", "vendored"),
        ("third_party/x/{}.py", "", "vendored"),
        ("marked/{}.py", "", "vendored"),
        ("lib/{}_pb2.py", "", "generated"),
        ("lib/{}.py", "# Code generated by a tool. DO NOT EDIT.\n", "generated"),
        ("lib/{}.py", "# Licence\n" * 15 + '"""This file is auto-generated."""\n', "generated"),
        ("{{{{template}}}}/{}.py", "", "oddly named"),
        ("a*b/{}.py", "", "oddly named"),
        ("a\nb/{}.py", "", "oddly named"),
        ("a::b/{}.py", "", "oddly named"),
    ],
)
@pytest.mark.parametrize("head", [[], ["--head", "HEAD"]])
def test_what_is_left_out(repo, path, header, reason, head):
    files = {path.format(name): header + service("net") for name in ("client", "async_client")}
    repo.commit(files | {".gitattributes": "marked/** linguist-vendored\n"})
    result = repo.run("init", "--print", *head)
    assert (result.code, result.out) == (1, "")
    assert f"left out 2 {reason}" in result.err


def test_prose_about_generating_is_no_mark(repo):
    header = '"""Scores the text generated by a model. Do not modify the batch in place."""\n'
    repo.commit({"score.py": header + service("text"), "score_v2.py": header + service("text")})
    assert proposed(repo) == [["score.py", "score_v2.py"]]


def test_weak_candidates_load_once_uncommented(twins):
    twins.commit({f"examples/{name}.py": service("demo") for name in ("one", "two")})
    assert proposed(twins) == [["async_client.py", "client.py"]]
    strong, weak = twins.run("init", "--print").out.split("starts its lines.\n")
    groups = loaded(twins, strong + "\n" + weak.replace("\n  # ", "\n  "))[1]
    assert [member.path for member in groups[1].members] == ["examples/one.py", "examples/two.py"]


@pytest.mark.parametrize(
    "folder", ["my lib", "déjà", "#x", "a: b", "'q\"", "[a], &b", "-", "coding=x", "😀", "{}", "!t"]
)
def test_what_it_writes_loads_whatever_the_paths_hold(repo, folder):
    names = ["null", "pool", "queue"]
    repo.commit({f"{folder}/{side}{name}.py": service(name) for name in names for side in ("", "async_")})
    repo.commit({f"{folder}/{folder}.py": service("z"), f"other/{folder}.py": service("z")})
    expected = [[f"{folder}/async_{name}.py", f"{folder}/{name}.py"] for name in names]
    assert proposed(repo) == sorted([*expected, sorted([f"{folder}/{folder}.py", f"other/{folder}.py"])])


def test_no_pair_is_in_two_groups(repo):
    core = service("core", shared=6)
    extras = {"a": "xy", "b": "xz", "c": "y", "d": "z"}
    repo.commit(
        {f"{name}.py": core + "".join(service(t, t, shared=6) for t in topics) for name, topics in extras.items()}
    )
    pairs = [(a, b) for group in proposed(repo) for a in group for b in group if a < b]
    assert pairs and len(pairs) == len(set(pairs))


def test_limit_keeps_the_weightiest(twins):
    twins.commit({"red.py": service("paint", shared=5), "blue.py": service("paint", shared=5)})
    out = twins.run("init", "--print", "--limit", "1").out
    assert "client.py" in out and "red.py" not in out and "1 smaller group not shown" in out


def test_look_alikes_are_not_all_weighed_against_each_other(repo, monkeypatch):
    weighed = []
    weigh = links.weigh
    monkeypatch.setattr(links, "weigh", lambda *arguments: weighed.append(1) or weigh(*arguments))
    repo.write(
        {f"m{n}.py": service("same", methods=2, shared=2) + service(f"t{n // 20}", methods=2) for n in range(200)}
    )
    repo.run("init", "--print")
    assert 200 <= len(weighed) <= 200 * (links.PARTNERS + 1)


def test_the_output_does_not_depend_on_hash_order(repo):
    repo.commit({f"m{n}.py": service(f"t{n % 2}") for n in range(40)})
    command = [sys.executable, "-m", "consistency", "init", "--print", "-C", repo.root]
    outputs = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"}
    assert len(outputs) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_only(twins):
    command = [sys.executable, "-m", "consistency", "init", "--print", "-C", twins.root]
    piped = subprocess.run(command, capture_output=True)
    screen, terminal = os.openpty()
    shown = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    text = b""
    while b"Python files" not in text:
        text += os.read(screen, 2**16)
    os.close(screen)
    os.close(terminal)
    assert b"Reading files" in text and b"Reading files" not in piped.stderr
    assert shown.stdout == piped.stdout


@pytest.mark.parametrize(("names", "groups"), [(("client", "server"), 0), (("client", "agent"), 1)])
def test_the_two_ends_of_an_exchange_change_together_and_are_no_siblings(repo, names, groups):
    files = {f"{name}.py": service("job", name, methods=10, shared=3, own=20) for name in names}
    repo.commit(files)
    change_together(repo, files, 5)
    assert len(proposed(repo)) == groups


@pytest.mark.parametrize(("names", "groups"), [(("client", "server"), 0), (("client", "agent"), 1)])
def test_two_ends_that_share_their_plumbing_are_only_a_weaker_candidate(repo, names, groups):
    repo.commit({f"base_{name}.py": service("net", name, own=4) for name in names})
    repo.commit({"pool.py": service("pool"), "async_pool.py": service("pool", is_async=True)})
    assert len(proposed(repo)) == 1 + groups
    assert f"base_{names[1]}.py" in repo.run("init", "--print").out
