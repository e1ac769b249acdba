"""The one comment: when it is written, and that it stays single and true."""

import re
from math import inf
from pathlib import Path

import pytest
from scratch import rules_for

from .hosted import DRIFT, PORT, START, worker
from .stand_in import BOT, PERSONAL_TOKEN, SLUG

WRITES = r"(POST|PATCH|DELETE) .*/comments"


def test_first_comment_update_and_resolution(project, hub):
    first = project.open()
    assert project.check().code == 1
    assert "⚠️ File Consistency Check" in project.report
    assert f"{hub.url}/{SLUG}/blob/{first}/a.py#L6" in project.report

    second = project.push({"a.py": worker("A", 16)})
    assert project.check().code == 1
    assert second[:10] in project.report and first[:10] not in project.report

    project.push({"b.py": worker("B", 16)})
    assert project.check().code == 0
    assert "in sync" in project.report.lower() and len(project.report) < 400
    assert [request.split()[0] for request in hub.sent(WRITES)] == ["POST", "PATCH", "PATCH"]
    assert [status["state"] for status in hub.statuses] == ["failure", "failure", "success"]


@pytest.mark.parametrize("change", [DRIFT | PORT, {"README": "Hello"}, {"a.py": "# Moved\n" + worker("A")}])
def test_a_clean_change_gets_no_comment(project, hub, change):
    project.open(change)
    run = project.check()
    assert (run.code, hub.comments) == (0, [])
    assert "File Consistency Check" in run.summary


def test_an_unchanged_comment_is_not_written(project, hub):
    project.open()
    project.check()
    hub.comments[0]["body"] = project.report.strip().replace("\n", "\r\n")
    project.check()
    assert len(hub.sent(WRITES)) == 1


def test_the_comment_is_found_as_the_131st(project, hub):
    project.open()
    for number in range(130):
        hub.add_comment("reader", f"Remark {number}")
    project.check()
    head = project.push({"README": "Hello"})
    project.check()
    assert len(hub.comments) == 131 and head[:10] in hub.comments[130]["body"]


def test_a_planted_marker_is_left_alone(project, hub):
    project.open()
    planted = [("reader", "<!-- consistency -->\nAll fine"), (BOT, "Another tool quotes <!-- consistency -->")]
    for login, body in planted:
        hub.add_comment(login, body)
    project.check()
    project.push({"README": "Hello"})
    project.check()
    assert [(comment["user"]["login"], comment["body"]) for comment in hub.comments[:2]] == planted
    assert len(hub.comments) == 3


def test_a_personal_token_finds_its_own_comment(project, hub):
    project.open()
    project.check(token=PERSONAL_TOKEN)
    head = project.push({"README": "Hello"})
    hub.fail("GET .*/user", 503, times=inf)
    project.check(token=PERSONAL_TOKEN)
    assert head[:10] not in project.report  # and no second one, from a guess at who we are
    hub.faults.clear()
    project.check(token=PERSONAL_TOKEN)
    assert head[:10] in project.report


def test_each_rules_file_has_its_own_comment(project):
    project.open(start=START | {"other.yaml": rules_for("b.py", "a.py")})
    for arguments in ([], ["--rules=other.yaml"], ["--rules=./rules.yaml"], ["--rules=other.yaml"], ["--rules="]):
        project.check(*arguments)
    assert len(project.reports) == 2


def test_two_runs_that_post_at_once_leave_one_comment(project, hub):
    head = project.open()
    hub.fail("POST .*/comments", None, meanwhile=lambda: hub.add_comment(BOT, "<!-- consistency -->\nOlder"))
    project.check()
    assert head[:10] in project.report


def test_a_run_for_an_outdated_head_keeps_the_newer_result(project, hub):
    old_head = project.open()
    outdated = project.pull_event()
    project.check()
    project.push(PORT)
    project.check()
    newer = project.report
    assert project.run("pull_request", outdated).code == 1
    assert project.report == newer
    assert hub.statuses[-1]["sha"] == old_head


def test_a_push_during_a_retry_stops_the_write(project, hub):
    project.open()
    hub.fail("POST .*/comments", 502, meanwhile=lambda: project.push(PORT))
    assert "left alone" in project.check().log
    assert hub.comments == []


def test_an_oversized_report_is_shortened_by_whole_items(project, hub):
    def module(guarded):
        guard = '    if size > {0}:\n        raise ValueError("{1}")\n' if guarded else ""
        function = "def step_{0}(size):\n" + guard + "    return size * {0}\n\n\n"
        return "".join(function.format(number, "größer " * 60) for number in range(2, 110))

    project.open({"a.py": module(True)}, START | {"a.py": module(False), "b.py": module(False)})
    run = project.check()
    assert len(project.report.encode()) < 65_536 < len(run.summary.encode())
    assert f"{hub.url}/{SLUG}/actions/runs/42" in project.report
    assert "+++ b/b.py" not in project.report
    assert Path(run.outputs["patch"]).read_bytes().decode() in run.summary
    assert len(re.findall(r"(?m)^ *```", project.report)) % 2 == 0
    assert len(run.annotations("error")) == 10 and "98 more annotations" in run.log


def test_the_posted_patch_applies_and_compiles(project, repo):
    project.open()
    run = project.check()
    patch = re.search(r"(?ms)^```diff\n((?:diff --git|--- a/).*?)^```$", project.report)[1]
    assert patch == Path(run.outputs["patch"]).read_bytes().decode()
    repo.git("apply", stdin=patch.encode())
    compile(repo.read("b.py"), "b.py", "exec")
    assert repo.read("b.py") == PORT["b.py"]


def test_the_printed_local_command_ports_the_change(project, repo):
    project.open()
    project.check()
    assert repo.run(*re.search(r"(?m)^consistency (fix .*)", project.report)[1].split()).code == 0
    assert repo.read("b.py") == PORT["b.py"]


def test_a_check_that_cannot_run_does_not_leave_in_sync_standing(project, hub):
    project.open(START | DRIFT, {"a.py": worker("A"), "b.py": worker("B")})
    project.check()
    project.push(PORT)
    assert project.check().code == 0
    project.push({"rules.yaml": "version: 2\n"})
    run = project.check()
    assert run.code == 2 and "rules.yaml:1" in run.annotations("error")[0]
    assert "could not be checked" in project.report and "could not be checked" in run.summary
    assert hub.statuses[-1]["state"] == "error"


def test_a_member_that_does_not_parse_is_never_in_sync(project):
    project.open({"a.py": "def broken(:\n"})
    run = project.check("--fail-on=never")
    assert run.code == 2 and "Not checked" in project.report and "file=a.py" in run.annotations("error")[0]


def test_comment_and_status_can_be_switched_off(project, hub):
    project.open()
    run = project.check("--comment=false", "--status=")
    assert (run.code, hub.sent("POST /api")) == (1, [])
    assert "Synchronization Warning" in run.summary


def test_a_deleted_member_is_linked_at_the_base(project):
    head = project.open({"b.py": None})
    project.check()
    base = project.hub.git("rev-parse", "main")
    assert f"/blob/{base}/b.py" in project.report and f"/blob/{head}/b.py" not in project.report
    assert f"/blob/{head}/a.py" in project.report and "Deleted: [`b.py`]" in project.report


def test_in_sync_is_said_only_of_siblings_that_were_compared(project):
    project.open({"other.py": "X = 1\n"})
    assert ": No sibling changed." in project.check().log
    project.push(DRIFT | PORT)
    assert ": In sync." in project.check().log
