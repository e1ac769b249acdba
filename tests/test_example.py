"""The example workers as they are shipped, and as `consistency fix` ports them."""

import importlib
import math
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from scratch import PROJECT, cli

DEMO = runpy.run_path(str(PROJECT / "examples/demo.py"))
WORKERS = {
    "dtensor_policy_worker": "DTensorPolicyWorker",
    "dtensor_policy_worker_v2": "DTensorPolicyWorkerV2",
    "megatron_policy_worker": "MegatronPolicyWorker",
}
SIBLINGS = ["workers/dtensor_policy_worker_v2.py", "workers/megatron_policy_worker.py"]
GUARDED = {"train", "get_logprobs", "generate"}
SETTERS = {"__init__", "prepare_for_training", "prepare_for_lp_inference", "offload_after_refit"}
CALLS = {
    "train": ([2, 2, 1], "prepare_for_training"),
    "get_logprobs": ([2], "prepare_for_lp_inference"),
    "generate": (2, "prepare_for_lp_inference"),
}


@pytest.fixture(scope="module")
def ported(tmp_path_factory):
    root = tmp_path_factory.mktemp("ported")
    DEMO["build_repository"](root)
    command = [sys.executable, "-m", "consistency", "fix"]
    done = subprocess.run(command, cwd=root, env=DEMO["environment"](), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return root


@pytest.fixture(params=["shipped", "ported"])
def package(request, monkeypatch):
    root = PROJECT / "examples" if request.param == "shipped" else request.getfixturevalue("ported")
    monkeypatch.syspath_prepend(root)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert Path(importlib.import_module("workers").__file__).parent == root / "workers"
    yield "workers"
    for name in [name for name in sys.modules if name.partition(".")[0] == "workers"]:
        del sys.modules[name]


@pytest.fixture(params=WORKERS)
def worker(request, package):
    return getattr(importlib.import_module(f"{package}.{request.param}"), WORKERS[request.param])(vocabulary=4)


@pytest.mark.parametrize(
    ("steps", "allowed"),
    [
        ([], set()),
        (["prepare_for_training"], {"train"}),
        (["prepare_for_lp_inference"], {"get_logprobs", "generate"}),
        (["prepare_for_training", "prepare_for_lp_inference"], {"get_logprobs", "generate"}),
        (["prepare_for_lp_inference", "prepare_for_training"], {"train"}),
        (["prepare_for_training", "offload_after_refit"], set()),
        (["prepare_for_lp_inference", "offload_after_refit"], set()),
        (["offload_after_refit", "prepare_for_training"], {"train"}),
    ],
)
def test_a_call_works_or_names_the_preparation_that_it_needs(worker, steps, allowed):
    for step in steps:
        getattr(worker, step)()
    for method, (argument, preparation) in CALLS.items():
        if method in allowed:
            assert getattr(worker, method)(argument)
        else:
            with pytest.raises(RuntimeError, match=rf"{preparation}\(\)"):
                getattr(worker, method)(argument)


def test_what_was_learnt_survives_offloading(worker):
    worker.prepare_for_training()
    assert worker.train([2, 2, 1]) == pytest.approx(math.log(4))
    worker.offload_after_refit()
    worker.offload_after_refit()
    worker.prepare_for_lp_inference()
    assert worker.generate(2) == [2, 1]
    twice, once, never = worker.get_logprobs([2, 1, 0])
    assert (twice - once, once - never) == pytest.approx((0.5 / 3, 0.5 / 3))


def test_workers_share_one_enum_and_keep_their_docstrings(worker, package):
    assert worker.prepared_state is importlib.import_module(f"{package}.prepared_state").PreparedState.NOT_READY
    assert worker.train.__doc__


def test_check_finds_every_guard_and_write_in_both_siblings(tmp_path):
    DEMO["build_repository"](tmp_path)
    result = cli("check", "-C", tmp_path, "--format", "json")
    errors = [finding for finding in result.json["findings"] if finding["severity"] == "error"]
    found = {(f["path"], f["symbol"].rpartition(".")[2]) for f in errors if f["symbol"]}
    assert result.code == 1
    assert found == {(path, name) for path in SIBLINGS for name in GUARDED | SETTERS}
    assert len({finding["change"] for finding in errors}) == 1


def test_the_port_equals_the_shipped_workers(ported):
    for path in SIBLINGS:
        assert (ported / path).read_text() == (PROJECT / "examples" / path).read_text()


def test_the_root_rules_catch_a_guard_that_all_three_workers_lose(repo):
    shutil.copytree(PROJECT / "examples/workers", repo.root / "examples/workers")
    repo.commit({"rules.yaml": (PROJECT / "rules.yaml").read_bytes()})
    paths = [f"examples/workers/{name}.py" for name in WORKERS]
    guard = "if self.prepared_state is not PreparedState.TRAINING:"
    repo.write({path: repo.read(path).replace(guard, "if not self:").encode() for path in paths})
    required = [finding for finding in repo.findings() if finding["check"] == "require"]
    assert sorted((f["path"], f["symbol"].rpartition(".")[2]) for f in required) == [(p, "train") for p in paths]


def test_the_demo_tells_the_whole_story():
    done = subprocess.run([sys.executable, PROJECT / "examples/demo.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    before, check, fix, recheck, after = done.stdout.split("\n$ ")[1:]
    assert before.count("Call prepare_for_training()") == 1
    assert "did not reach" in check
    assert "Ported all" in fix
    assert "in sync" in recheck
    assert after.count("Call prepare_for_training()") == 3


def test_the_demo_leaves_a_used_directory_alone(tmp_path):
    (tmp_path / "rules.yaml").write_text("mine")
    done = subprocess.run([sys.executable, PROJECT / "examples/demo.py", tmp_path], capture_output=True, text=True)
    assert done.returncode == 2
    assert "in use" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
