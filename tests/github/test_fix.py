"""`/consistency fix`."""

import re

import pytest
from scratch import rules_for

from .hosted import DRIFT, PORT, START, worker
from .stand_in import BOT, PERSONAL_TOKEN, READ_ONLY_TOKEN


def test_a_writer_gets_the_patch_committed(project, hub):
    head = project.open()
    project.check()
    assert f"/consistency fix {head}" in project.report
    assert project.say("writer", f"/consistency fix {head}").code == 0
    assert hub.git("log", "-1", "--format=%P %an %cn", "feature") == f"{head} writer {BOT}"
    assert hub.git("diff", "--name-only", head, "feature") == "b.py"
    assert hub.git("show", "feature:b.py") == PORT["b.py"].strip()
    assert "Signed-off-by" not in hub.git("log", "-1", "feature")
    assert project.head in project.replies[0] and "awaits approval" in project.replies[0]
    assert "CI on `push` does not start" in project.replies[0] and hub.signed == []
    assert project.head[:10] in project.report and "in sync" in project.report.lower()
    assert (hub.statuses[-1]["sha"], hub.statuses[-1]["state"]) == (project.head, "success")


def test_the_sign_off_is_the_authors(project, hub):
    project.say("writer", f"/consistency fix {project.open()[:7]} --signoff")
    author, trailer = hub.git("log", "-1", "--format=%an <%ae>%n%(trailers)", "feature").splitlines()
    assert trailer == f"Signed-off-by: {author}"


def test_modes_line_ends_and_odd_names_are_kept(project, repo, hub):
    name = "dír/b $(x).py"
    repo.write({name: worker("B").replace("\n", "\r\n").encode()})
    (repo.root / name).chmod(0o755)
    head = project.open(start={"rules.yaml": rules_for("a.py", name), "a.py": worker("A")}, branch="-x/$(y);`z`")
    project.say("writer", f"/consistency fix {head}")
    repo.git("pull", "-q", hub.bare, f"refs/heads/{project.branch}")
    assert repo.read(name) == worker("B", 8).replace("\n", "\r\n")
    assert repo.git("ls-files", "-s", name).startswith("100755")


def test_a_reader_gets_nothing(project):
    head = project.open()
    project.say("reader", f"/consistency fix {head}")
    assert project.head == head and "write access" in project.replies[0]


def test_a_command_that_was_edited_in_does_nothing(project, hub):
    head = project.open()
    comment = hub.add_comment("writer", "Looks good")
    hub.edit_comment(comment, "admin", f"/consistency fix {head}")
    project.comment_event(comment, "edited")
    assert (project.head, project.replies) == (head, [])


def test_an_outdated_sha_is_refused(project):
    old = project.open()
    head = project.push({"README": "Hello"})
    project.say("writer", f"/consistency fix {old}")
    assert project.head == head and f"/consistency fix {head}" in project.replies[0]


@pytest.mark.parametrize("direction", ["on", "back"])
def test_a_branch_that_moves_meanwhile_is_left_alone(project, repo, hub, direction):
    first = project.open()
    head = project.push({"README": "Hello"})
    moved = repo.commit({"README": "Again"}) if direction == "on" else first
    hub.fail("POST .*/statuses", None, meanwhile=lambda: repo.git("push", "-q", hub.bare, f"+{moved}:feature"))
    project.say("writer", f"/consistency fix {head}")
    assert project.head == moved and "the branch has moved" in project.replies[0]


def test_a_push_whose_reply_is_lost_is_made_once(project, hub):
    head = project.open()
    hub.fail("POST .*/git-receive-pack", 502, after_effect=True)
    project.say("writer", f"/consistency fix {head}")
    assert hub.git("rev-parse", "feature^") == head and "Committed" in project.replies[0]


def test_a_refused_push_gets_the_local_command(project, monkeypatch):
    head = project.open()
    monkeypatch.setenv("CONSISTENCY_PUSH_TOKEN", READ_ONLY_TOKEN)
    project.say("writer", f"/consistency fix {head}")
    assert project.head == head and "refused" in project.replies[0] and "consistency fix --base" in project.replies[0]


def test_a_fork_gets_the_local_command(project, hub):
    head = project.open(fork=True, branch="main")
    main = hub.git("rev-parse", "main")
    project.say("writer", f"/consistency fix {head}")
    assert (project.head, hub.git("rev-parse", "main"), hub.sent("receive-pack")) == (head, main, [])
    assert "consistency fix --base" in project.replies[0]


def test_nothing_to_port(project):
    head = project.open(DRIFT | PORT)
    project.say("writer", f"/consistency fix {head}")
    assert project.head == head and "nothing to port" in project.replies[0]


def test_a_waived_finding_is_ported_neither_here_nor_locally(project, repo, hub):
    head = project.open(start=START | {"rules.yaml": rules_for("a.py", "b.py", "c.py"), "c.py": worker("C")})
    (for_c,) = (finding["id"] for finding in project.check().findings if finding["path"] == "c.py")
    project.say("writer", f"/consistency waive {for_c} C takes any size")
    repo.run(*re.search(r"(?m)^consistency (fix .*)", project.report)[1].split())
    assert repo.git("diff", "--name-only") == "b.py"
    project.say("writer", f"/consistency fix {head}")
    assert hub.git("diff", "--name-only", head, "feature") == "b.py"


def test_with_a_push_token_ci_starts(project, hub, monkeypatch):
    monkeypatch.setenv("CONSISTENCY_PUSH_TOKEN", PERSONAL_TOKEN)
    project.say("writer", f"/consistency fix {project.open()}")
    assert hub.pusher == "robot" and "CI starts" in project.replies[0]


def test_on_enterprise_server_ci_does_not_start(project, hub):
    hub.prefix = "/api/v3"
    project.say("writer", f"/consistency fix {project.open()}")
    assert "CI does not start" in project.replies[0] and hub.sent("POST /api/graphql")


@pytest.mark.parametrize("branch", ["main", "feature"])
@pytest.mark.parametrize("way", ["rulesets", "protections"])
def test_where_signatures_are_required_the_server_makes_the_commit(project, hub, monkeypatch, way, branch):
    getattr(hub, way).add(branch)
    monkeypatch.setenv("CONSISTENCY_PUSH_TOKEN", PERSONAL_TOKEN)
    project.say("writer", f"/consistency fix {project.open()} --signoff")
    assert (hub.signed, hub.pusher, hub.sent("receive-pack")) == ([project.head], "robot", [])
    assert hub.git("show", "feature:b.py") == PORT["b.py"].strip()
    trailers = hub.git("log", "-1", "--format=%(trailers)", "feature").splitlines()
    assert [line.split()[:2] for line in trailers] == [["Signed-off-by:", "writer"], ["Co-authored-by:", "writer"]]
    assert (hub.statuses[-1]["sha"], hub.statuses[-1]["state"]) == (project.head, "success")


def test_a_signed_commit_whose_reply_is_lost_is_made_once(project, hub):
    hub.rulesets.add("main")
    head = project.open()
    hub.fail("GET .*/rules/", None, meanwhile=lambda: hub.fail("POST .*/graphql", 502, after_effect=True))
    project.say("writer", f"/consistency fix {head}")
    assert hub.signed == [project.head] and f"Committed {project.head}" in project.replies[0]


@pytest.mark.parametrize("cause", ["executable", "not accessible", "has moved"])
def test_a_commit_that_cannot_be_signed_is_not_made(project, repo, hub, monkeypatch, cause):
    hub.rulesets.add("main")
    repo.write(START)
    (repo.root / "b.py").chmod(0o755 if cause == "executable" else 0o644)
    head = project.open()
    if cause == "not accessible":
        monkeypatch.setenv("CONSISTENCY_PUSH_TOKEN", READ_ONLY_TOKEN)
    elif cause == "has moved":
        hub.fail("GET .*/rules/", None, meanwhile=lambda: project.push({"README": "Hello"}))
    project.say("writer", f"/consistency fix {head}")
    assert hub.signed == [] and cause in project.replies[0] and "consistency fix --base" in project.replies[0]
