"""`/consistency waive`, and the waivers that a pull request brings."""

from math import inf

import pytest

from consistency.github.commands import Fix, Malformed, Waive, commands_in

from .hosted import worker
from .stand_in import CREATED_AT, PERSONAL_TOKEN, READ_ONLY_TOKEN

INLINE = {"a.py": worker("A", 8, "  # consistency: ignore[guard] B takes any size")}


def add_run(project, conclusion, identity=7, name="consistency.yml", status="completed"):
    run = {"id": identity, "event": "pull_request", "path": f".github/workflows/{name}", "run_attempt": 1}
    project.hub.runs.append(run | {"head_sha": project.head, "status": status, "conclusion": conclusion})
    return project.hub.runs[-1]


@pytest.fixture
def line(project):
    """A pull request with a finding, and the command that its comment offers."""
    project.open()
    project.check()
    return project.waive_line()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("/consistency waive 0123abcd on purpose", [Waive(("0123abcd",), "on purpose")]),
        ("Yes.\r\n  /consistency  waive 0123ABCD, 89abcdef why \r\nThanks", [Waive(("0123abcd", "89abcdef"), "why")]),
        (
            "/consistency fix ABCDEF0\n/consistency fix abcdef01 --signoff",
            [Fix("abcdef0", False), Fix("abcdef01", True)],
        ),
        ("```\nexample\n```\n/consistency fix abcdef0", [Fix("abcdef0", False)]),
        ("/consistency\xa0fix\xa0abcdef0\xa0-s", [Fix("abcdef0", True)]),
        ("> /consistency waive 0123abcd quoted", []),
        ("Try `/consistency waive 0123abcd inline`", []),
        ("    /consistency waive 0123abcd indented code", []),
        ("````\n```\n/consistency waive 0123abcd fenced\n````", []),
        ("~~~text\n/consistency waive 0123abcd fenced", []),
        ("<!--\n/consistency waive 0123abcd hidden\n-->", []),
        ("<!-- consistency -->\n/consistency waive 0123abcd ours", []),
        ("/consistency/github is a folder", []),
    ],
)
def test_what_counts_as_a_command(body, expected):
    assert commands_in(body) == expected


@pytest.mark.parametrize("rest", ["", "wave", "waive 0123abcd", "waive 0123abcd REASON", "fix", "fix abc", "fix HEAD"])
def test_incomplete_commands(rest):
    assert list(map(type, commands_in(f"/consistency {rest}"))) == [Malformed]


@pytest.mark.parametrize("login", ["writer", "admin"])
def test_a_writer_waives(project, hub, line, login):
    add_run(project, "failure")
    add_run(project, "failure", 8, "tests.yml")
    assert project.say(login, line).code == 0
    assert login in project.report and "B takes any size" in project.report
    assert (hub.statuses[-1]["state"], hub.statuses[-1]["sha"]) == ("success", project.head)
    assert (hub.reruns, project.replies) == ([(7, "rerun-failed-jobs")], [])
    rerun = project.check()
    assert (rerun.code, rerun.outputs["errors"], rerun.outputs["waived"]) == (0, "0", "1")


def test_a_reader_does_not(project, hub, line):
    add_run(project, "failure")
    project.say("reader", line)
    assert "write access" in project.replies[0] and hub.reruns == []
    assert project.check().code == 1
    assert "`reader` does not count" in project.report


def test_a_waiver_survives_a_rebase_and_lapses_with_its_change(project, repo, line):
    project.say("writer", line)
    project.advance_main({"a.py": "import os\n\n\n" + worker("A"), "b.py": "import os\n\n\n" + worker("B")})
    repo.git("rebase", "-q", "main")
    project.push()
    assert project.check().code == 0
    project.push({"a.py": repo.read("a.py").replace("> 8", "> 9")})
    assert project.check().code == 1
    assert "matches no finding" in project.report


@pytest.mark.parametrize(
    ("editors", "code"), [(["writer"], 0), (["admin"], 1), (["admin", "writer"], 1), ([None], 1), (["writer"] * 101, 1)]
)
def test_only_its_author_may_edit_a_command(project, hub, line, editors, code):
    comment = hub.add_comment("writer", "Looks good")
    for editor in editors:
        hub.edit_comment(comment, editor, line)
    assert project.comment_event(comment, "edited").code == code
    assert ("someone else edited" in project.report) == bool(code)


def test_an_edit_within_the_first_second_is_seen(project, hub, line):
    hub.edit_comment(hub.add_comment("writer", "Looks good"), "admin", line, at=CREATED_AT)
    assert project.check().code == 1


def test_without_graphql_only_unedited_commands_count(project, hub, line):
    hub.fail("/graphql", 404, times=inf)
    hub.edit_comment(hub.add_comment("writer", "Looks good"), "writer", line)
    assert project.check().code == 1
    hub.add_comment("writer", line)
    assert project.check().code == 0


@pytest.mark.parametrize("action", ["deleted", "edited"])
def test_taking_a_waiver_back_fails_the_check_again(project, hub, line, action):
    project.say("writer", line)
    add_run(project, "success")
    comment = hub.comments[-1]
    if action == "deleted":
        hub.comments.remove(comment)
    else:
        hub.edit_comment(comment, "writer", "Never mind")
    assert project.comment_event(comment, action, changes={"body": {"from": line}}).code == 1
    assert (hub.statuses[-1]["state"], hub.reruns) == ("failure", [(7, "rerun")])


def test_a_run_under_way_is_awaited(project, hub, waits, line):
    run = add_run(project, None, status="in_progress")
    hub.fail("GET .*/runs", None, skip=2, meanwhile=lambda: run.update(status="completed", conclusion="failure"))
    hub.fail("POST .*/rerun", 502, after_effect=True)
    assert project.say("writer", line).annotations("notice") == []
    assert (hub.reruns, waits) == ([(7, "rerun-failed-jobs")], [5, 5, 1])


@pytest.mark.parametrize("conclusion", ["success", "action_required"])
def test_a_run_that_did_not_fail_is_not_started(project, hub, line, conclusion):
    add_run(project, conclusion)
    project.say("writer", line)
    assert hub.reruns == []


def test_a_workflow_of_another_name_needs_the_input(project, hub, line):
    add_run(project, "failure", name="lint.yml")
    assert "`workflow` input" in project.say("writer", line).annotations("notice")[0]
    project.say("writer", line, "--workflow=lint.yml")
    assert len(hub.reruns) == 1


def test_a_waiver_that_arrives_during_the_check_is_not_overwritten(project, hub, line):
    hub.fail("GET .*/info/refs", None, meanwhile=lambda: hub.add_comment("writer", line))
    assert project.check().code == 0
    assert "B takes any size" in project.report


@pytest.mark.parametrize(("rest", "answer"), [("00000000 why", "No finding has the ID"), ("{} REASON", "own reason")])
def test_a_mistaken_command_gets_one_reply(project, hub, line, rest, answer):
    project.say("writer", "/consistency waive " + rest.format(line.split()[2]))
    project.comment_event(hub.comments[1], "created")  # the job is run again
    assert len(project.replies) == 1 and answer in project.replies[0]
    assert project.check().code == 1


def test_other_comments_cost_no_request(project, hub):
    project.open()
    project.check(token=PERSONAL_TOKEN)
    hub.requests.clear()
    assert project.comment_event(hub.comments[0], "created").code == 0  # our own, which shows the commands
    assert project.say("writer", "See /consistency for more").code == 0
    comment = hub.add_comment("writer", "/consistency fix abcdef0", number=2)
    assert project.run("issue_comment", {"action": "created", "issue": {"number": 2}, "comment": comment}).code == 0
    assert hub.requests == []


def test_a_new_inline_waiver_is_shown(project):
    project.open(INLINE)
    assert project.check().code == 0
    assert "B takes any size" in project.report


@pytest.mark.parametrize("fork", [False, True])
def test_a_trailer_is_shown_and_from_a_fork_does_not_count(project, fork):
    project.open(fork=fork)
    identity = project.check("--comment=false").findings[0]["id"]
    for number in range(5):  # deeper than the first fetch
        project.push({}, f"Explain\n\nConsistency-Waive: {identity} B takes any size" if number == 0 else "More")
    assert project.check().code == int(fork)
    assert "B takes any size" in project.report


def test_a_forks_own_waiver_counts_once_a_writer_confirms_it(project):
    project.open(INLINE, fork=True)
    assert project.follow_up().code == 1
    assert "must confirm" in project.report
    assert project.say("writer", project.waive_line("Agreed")).code == 0
    assert project.check(token=READ_ONLY_TOKEN).code == 0


def test_a_waiver_holds_on_a_fork_whose_token_cannot_look_up_permissions(project, hub):
    project.open(fork=True)
    project.follow_up()
    line = project.waive_line()
    project.say("writer", line)
    hub.fail("/permission", 403, times=inf)
    assert project.check(token=READ_ONLY_TOKEN).code == 0

    record = hub.comments.pop(0)["body"]
    hub.add_comment("guest", record)
    run = project.check(token=READ_ONLY_TOKEN)
    assert run.code == 1 and "could not be verified" in run.summary


def test_a_waiver_holds_in_the_merge_queue(project, hub, line):
    event = project.enqueue()
    assert project.run("merge_group", event).code == 1
    project.say("writer", line)
    report = project.report
    assert project.run("merge_group", event).code == 0
    status = hub.statuses[-1]
    assert (status["sha"], status["context"], status["state"]) == (
        event["merge_group"]["head_sha"],
        "consistency",
        "success",
    )
    assert project.report == report


@pytest.mark.parametrize("name", ["batch-{base}", "pr-2-{base}"])
def test_a_queued_commit_without_a_pull_request_is_granted_nothing(project, hub, name):
    project.open(INLINE)
    hub.add_comment("writer", f"/consistency waive {project.check().findings[0]['id']} Agreed")
    run = project.run("merge_group", project.enqueue(name))
    assert run.code == 1 and "cannot be traced" in run.summary


@pytest.mark.parametrize("fork", [False, True])
def test_the_queue_knows_a_forks_waiver(project, fork):
    project.open(INLINE, fork=fork)
    assert project.run("merge_group", project.enqueue()).code == int(fork)


def test_a_waiver_holds_for_the_push_that_lands_it(project, hub, line):
    project.say("writer", line)
    group = project.enqueue()["merge_group"]
    event = {"ref": "refs/heads/main", "before": group["base_sha"], "after": group["head_sha"]}
    assert project.run("push", event).code == 1
    hub.pulls[1].update(state="closed", merged_at=CREATED_AT, landed=group["head_sha"])
    assert project.run("push", event).code == 0


@pytest.mark.parametrize("fork", [False, True])
def test_a_trailer_outlives_a_squash(project, hub, fork):
    project.open(fork=fork)
    project.push({}, f"Agree\n\nConsistency-Waive: {project.check().findings[0]['id']} B takes any size")
    for number in range(3):
        project.push({"README": str(number)})
    event = project.enqueue()
    assert project.run("merge_group", event).code == int(fork)
    group = event["merge_group"]
    hub.pulls[1].update(state="closed", merged_at=CREATED_AT, landed=group["head_sha"])
    landing = {"ref": "refs/heads/main", "before": group["base_sha"], "after": group["head_sha"]}
    assert project.run("push", landing).code == int(fork)


def test_a_run_too_old_to_repeat_gets_a_reply(project, hub, line):
    add_run(project, "failure")["created_at"] = "2020-01-01T00:00:00Z"
    project.say("writer", line)
    assert (hub.reruns, hub.statuses[-1]["state"]) == ([], "success") and "over 30 days old" in project.replies[0]


def test_a_queued_commit_is_checked_though_its_branch_cannot_be_fetched(project, hub):
    project.open()
    event = project.enqueue()
    hub.pulls[1] = hub.pull(1)
    hub.pull = lambda number: hub.pulls[1] | {"head": hub.pulls[1]["head"] | {"sha": "1" * 40}}
    assert project.run("merge_group", event).outputs["errors"] == "1"
