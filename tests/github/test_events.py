"""Each event, from whatever checkout the job has."""

import json
from math import inf
from pathlib import Path

import pytest
from scratch import cli

from .hosted import DRIFT, PORT, START, worker
from .stand_in import READ_ONLY_TOKEN, SLUG

NONE = "0" * 40


def check_out(project, *options):
    """Like actions/checkout, which leaves its own credentials behind."""
    git, hub = project.repo.git, project.hub
    hub.git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--template=", "--branch=feature", *options, f"file://{hub.bare}", project.workspace)
    git("-C", project.workspace, "remote", "set-url", "origin", f"{hub.url}/{SLUG}")
    git("-C", project.workspace, "config", f"http.{hub.url}/.extraheader", "Authorization: Basic b2xk")


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def base_of(run):
    return json.loads(Path(run.outputs["json"]).read_bytes())["base"]


def test_summary_annotations_and_outputs(project):
    project.open()
    run = project.check()
    (annotation,) = run.annotations("error")
    assert ",file=a.py,line=6,endLine=7::" in annotation and "b.py" in annotation
    assert run.summary in project.report
    assert [run.outputs[name] for name in ("errors", "warnings", "waived", "fixable")] == ["1", "0", "0", "1"]
    assert [finding["path"] for finding in run.findings] == ["b.py"]
    assert len(json.loads(Path(run.outputs["sarif"]).read_bytes())["runs"][0]["results"]) == 1


@pytest.mark.parametrize(("fail_on", "code"), [("error", 0), ("warning", 1), ("never", 0)])
def test_fail_on(project, hub, fail_on, code):
    project.open({"a.py": worker("A").replace("batch):", "batch, scale=1):")})
    run = project.check(f"--fail-on={fail_on}")
    assert (run.code, hub.statuses[0]["state"]) == (code, ["success", "failure"][code])
    assert run.annotations("warning") and project.report


def test_a_fork_is_read_only_and_then_gets_its_comment(project, hub):
    head = project.open(fork=True)
    run = project.check(token=READ_ONLY_TOKEN)
    assert (run.code, hub.comments, hub.statuses) == (1, [], [])
    assert "Synchronization Warning" in run.summary and len(run.annotations("error")) == 1
    assert "read-only" in run.annotations("notice")[0] and not run.annotations("warning")

    assert project.follow_up().code == 1
    assert run.summary in project.report
    assert [(s["sha"], s["context"], s["state"]) for s in hub.statuses] == [(head, "consistency", "failure")]
    assert not hub.sent("artifacts")


def test_a_follow_up_job_fails_only_if_the_status_cannot(project, hub):
    project.open(fork=True)
    assert project.follow_up("--defer-to-status").code == 0
    assert project.check("--defer-to-status").code == 1
    hub.fail("POST .*/statuses", 403, times=inf)
    run = project.follow_up("--defer-to-status")
    assert run.code == 1 and "statuses: write" in run.annotations("warning")[0]


def test_a_follow_up_for_an_outdated_head_does_nothing(project, hub):
    old = project.open(fork=True)
    project.push(PORT)
    assert (project.follow_up(head=old).code, hub.comments, hub.statuses) == (0, [], [])


def test_a_second_pull_request_cannot_lend_its_pass(project, repo, hub):
    head = project.open(fork=True)
    repo.git("switch", "-qc", "lax", "main")
    lax = repo.commit({"rules.yaml": START["rules.yaml"] + "    checks: {guard: off}\n"})
    repo.git("push", "-q", hub.bare, "lax", f"{head}:refs/pull/2/head")
    hub.pulls[2] = hub.pulls[1] | {"number": 2, "base": {"ref": "lax", "sha": lax}}
    assert project.follow_up().code == 1
    assert {s["context"]: s["state"] for s in hub.statuses} == {
        "consistency": "failure",
        "consistency (lax)": "success",
    }


def test_pull_request_target_comments_on_a_fork_that_was_deleted(project, hub):
    project.open(fork=True)
    hub.pulls[1]["head"]["repo"] = None
    assert project.run("pull_request_target", project.pull_event()).code == 1
    assert "Synchronization Warning" in project.report


@pytest.mark.parametrize("options", [None, ["--depth=1"], ["--depth=1", "--filter=blob:none", "--sparse"], []])
def test_the_true_merge_base_from_any_checkout(project, repo, options):
    repo.commit({"old": "history"})
    project.open()
    project.advance_main({"b.py": worker("B") + "\n\nLIMIT = 3\n"}, *({"log": str(n)} for n in range(3)))
    start = project.advance_main({}, message="Landed\n\nConsistency-Waive: 0123abcd someone else's")
    repo.git("merge", "-q", "main")  # and the event's base.sha now lags
    for number in range(3):
        project.push({"notes": str(number)})
    project.advance_main(*({"log": f"later {n}"} for n in range(9)))
    if options is not None:
        check_out(project, *options)
    before = snapshot(project.workspace)
    run = project.check()
    assert (run.code, base_of(run), len(run.findings)) == (1, start, 1)
    assert "someone else" not in run.summary
    assert snapshot(project.workspace) == before


def test_after_the_default_checkout_of_the_merge_commit(project, repo, hub):
    project.open()
    start = hub.git("rev-parse", "main")
    tip = project.advance_main({"log": "later"})
    repo.git("switch", "-q", "--detach", tip)
    repo.git("merge", "-q", "feature")
    repo.git("push", "-q", hub.bare, "HEAD:refs/pull/1/merge")
    repo.git("init", "-q", "--template=", project.workspace)
    ref = "refs/remotes/pull/1/merge"
    repo.git("-C", project.workspace, "fetch", "-q", "--depth=1", f"file://{hub.bare}", f"refs/pull/1/merge:{ref}")
    repo.git("-C", project.workspace, "switch", "-q", "--detach", ref)
    run = project.check()
    assert (run.code, base_of(run), len(hub.sent("info/refs"))) == (1, start, 2)  # the tip, then one fetch


def test_a_cut_off_history_does_not_give_an_older_ancestor(project, repo):
    """Merges put the first commit two steps from both tips, and the merge base much further."""
    project.open()
    root = repo.git("rev-parse", "main")
    start = project.advance_main({"log": "shared"})
    repo.git("rebase", "-q", "main")
    for branch in ("main", "feature"):
        repo.git("switch", "-q", branch)
        for number in range(4):
            tip = repo.commit({branch: str(number)})
        repo.git("reset", "-q", repo.git("commit-tree", f"{tip}^{{tree}}", "-p", tip, "-p", root, "-m", "Merge"))
    repo.git("push", "-q", project.hub.bare, "main")
    project.push()
    assert base_of(project.check()) == start


def test_old_history_is_not_fetched(project, repo, hub):
    oldest = repo.commit({"ancient": "text"})
    for _ in range(3):
        repo.commit({"ancient": None} if (repo.root / "ancient").exists() else {})
    project.open()
    blob = hub.git("rev-parse", f"{oldest}:ancient")
    (hub.bare / "objects" / blob[:2] / blob[2:]).unlink()  # a fetch that wanted it would fail
    assert project.check().code == 1


def test_a_whole_checkout_needs_no_fetch(project, hub):
    project.open()
    check_out(project)
    assert (project.check().code, hub.sent(r"\.git/")) == (1, [])
    project.push(PORT)
    assert project.check().code == 0


def test_a_rerun_after_the_merge_still_sees_the_change(project, repo, hub):
    project.open()
    event = project.pull_event()
    repo.git("push", "-q", hub.bare, "feature:main")
    assert project.run("pull_request", event).code == 1


def test_unrelated_histories(project, repo):
    project.open()
    repo.git("switch", "-q", "--orphan", "other")
    project.push(START | DRIFT | {"new": "root"})
    run = project.check()
    assert run.code == 2 and "share no history" in run.log


def test_pushes(project, hub):
    head = project.open()
    base = hub.git("rev-parse", "main")
    later = project.push({"README": "Hello"})

    def push(before, after, ref="refs/heads/feature", **more):
        return project.run("push", {"ref": ref, "before": before, "after": after, **more}).code

    assert push(base, head) == 1
    assert push(head, later) == 0
    assert push(NONE, later) == 1  # a new branch
    assert push("1" * 40, later, forced=True) == 1
    assert push(later, NONE) == push(NONE, later, "refs/tags/v1") == push(NONE, base, "refs/heads/main") == 0
    assert (hub.comments, hub.statuses) == ([], [])


@pytest.mark.parametrize(
    ("name", "event", "cause"),
    [
        ("schedule", {}, "names no change"),
        ("pull_request", {}, "not a whole"),
        ("issue_comment", {"comment": "text"}, "not a whole"),
        ("push", {"before": "--all", "after": NONE}, "commit id"),
    ],
)
def test_bad_events(project, name, event, cause):
    run = project.run(name, event)
    assert run.code == 2 and cause in run.annotations("error")[0]


def test_outside_a_runner_there_is_no_default_host():
    result = cli("github")
    assert result.code == 2 and "GITHUB_API_URL" in result.err and "consistency check" in result.err


def test_two_merge_bases_blame_neither_side(project, repo, hub):
    early = project.open({"README": "Early"})
    drifted = project.advance_main(*({"notes": str(number)} for number in range(3)), DRIFT)
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", early)
    project.advance_main({})
    repo.git("merge", "-q", drifted)
    project.push({"README": "Late"})
    assert project.check().findings == []


def test_a_refused_token_is_not_followed_by_the_machines_credentials(project, tmp_path, monkeypatch):
    project.open()
    (tmp_path / "config").write_text(f"[credential]\nhelper = !touch {(tmp_path / 'asked').as_posix()} && true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    run = project.check(token="ghs_revoked")
    assert run.code == 2 and "Cannot fetch" in run.log and not (tmp_path / "asked").exists()
