"""Whatever the API does, the verdict stands and the comment stays single."""

import time
from math import inf

import pytest

from consistency.github.retry import ATTEMPTS, TOTAL_WAIT_SECONDS

from .hosted import DRIFT, PORT

POST = "POST .*/comments"


@pytest.mark.parametrize(("change", "code"), [(DRIFT, 1), (DRIFT | PORT, 0)])
@pytest.mark.parametrize(
    ("status", "message"), [(503, "Down"), (0, ""), (401, "Bad credentials"), (200, ""), (429, "")]
)
def test_a_dead_api_does_not_change_the_verdict(project, hub, waits, change, code, status, message):
    project.open(change)
    hub.fail(" /api", status, times=inf, message=message)
    run = project.check()
    assert run.code == code and "File Consistency Check" in run.summary
    assert any("comment was not written" in notice for notice in run.annotations("notice"))
    assert sum(waits) <= TOTAL_WAIT_SECONDS and len(hub.sent(" /api")) <= ATTEMPTS + 2


def test_a_403_is_a_notice_and_is_not_retried(project, hub, waits):
    project.open()
    hub.fail(POST, 403, times=inf, message="Resource not accessible by integration")
    run = project.check("--fail-on=never")
    assert (run.code, waits, len(hub.sent(POST))) == (0, [], 1)
    assert "pull-requests: write" in run.annotations("notice")[0]


@pytest.mark.parametrize(
    ("status", "headers", "message", "wait"),
    [
        (429, {"Retry-After": "7"}, "Slow down", 7),
        (403, {"Retry-After": "9"}, "Slow down", 9),
        (429, {}, "Slow down", 60),
        (403, {}, "You have exceeded a secondary rate limit.", 60),
    ],
)
def test_a_rate_limit_is_waited_out(project, hub, waits, status, headers, message, wait):
    project.open()
    hub.fail(POST, status, headers=headers, message=message)
    assert (project.check().code, waits, len(project.reports)) == (1, [wait], 1)


@pytest.mark.parametrize(("seconds", "comments"), [(30, 1), (3000, 0)])
def test_a_spent_quota_is_awaited_only_if_it_returns_soon(project, hub, waits, seconds, comments):
    project.open()
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + seconds)}
    hub.fail(POST, 403, headers=headers, message="API rate limit exceeded")
    assert (project.check().code, len(project.reports), len(waits)) == (1, comments, comments)
    assert all(wait <= seconds + 1 for wait in waits)


@pytest.mark.parametrize("status", [502, 0])
@pytest.mark.parametrize("arrived", [True, False])
def test_a_lost_reply_leaves_exactly_one_comment(project, hub, status, arrived):
    project.open()
    hub.fail(POST, status, after_effect=arrived)
    assert project.check().code == 1
    assert len(project.reports) == 1 and len(hub.sent(POST)) == (1 if arrived else 2)


def test_a_failed_edit_is_tried_again(project, hub):
    project.open()
    project.check()
    head = project.push(PORT)
    hub.fail("PATCH", 502, times=2)
    project.check()
    assert head[:10] in project.report


def test_a_failed_fetch_is_tried_again(project, hub, waits):
    project.open()
    hub.fail("POST .*/git-upload-pack", 502, skip=1)
    assert (project.check().code, waits) == (1, [1])


def test_commits_that_cannot_be_fetched_are_never_in_sync(project):
    project.open(DRIFT | PORT)
    run = project.check(token="ghs_expired0123456789")
    assert run.code == 2 and "contents: read" in run.annotations("error")[0]


def test_a_verified_waiver_outlasts_an_outage_of_the_lookup(project, hub):
    project.open()
    project.check()
    project.say("writer", project.waive_line())
    hub.fail("/permission|/graphql", 503, times=inf)
    hub.fail("/user", 200, times=inf)
    assert project.check().code == 0


def test_unreadable_comments_do_not_undo_a_waived_status(project, hub):
    project.open()
    project.check()
    project.say("writer", project.waive_line())
    waived = project.report
    hub.fail("GET .*/comments", 503, times=inf)
    run = project.check()
    assert "could not be read" in run.summary
    assert (project.report, hub.statuses[-1]["state"]) == (waived, "success")
