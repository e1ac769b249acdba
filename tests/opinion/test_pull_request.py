"""The Action with a model."""

import json
import re
import shlex
from base64 import b64decode

import pytest
import yaml
from scratch import PROJECT, rules_for

from consistency.findings import Opinion
from consistency.opinion.cache import CommentCache

from ..github.hosted import DRIFT, worker
from .model_server import KEY, rates
from .twins import DISTANT, PLAIN, WARNING

MODEL = "--model=small"
RECORD = r"<!-- opinions: (\S+) -->"


def forged(report, probability):
    """The record of a report, with other answers."""
    record = CommentCache()
    for digest in json.loads(b64decode(re.search(RECORD, report)[1])):
        record.keep(digest, Opinion(probability, "tidy", "Forged."))
    return f"<!-- opinions: {record.dump(9999)} -->"


def test_a_push_that_leaves_the_change_alone_costs_nothing_and_keeps_the_verdict(project, model, tmp_path):
    project.open()
    project.hub.pulls[1] |= {"title": "Limit batches", "body": "Only for A.<!-- a template's hint -->"}
    model.reply = rates(5, "A alone --> is limited.")
    run = project.check(MODEL)
    assert (run.code, run.outputs["warnings"]) == (0, "1")
    assert model.questions[0].startswith("# Message\n| Limit batches\n| Only for A.\n\n")
    assert "is limited" in project.report and KEY not in run.log + run.summary + project.report

    model.reply = rates(95)
    project.hub.pulls[1]["body"] = "Other words."
    for files in ({"notes.txt": "x"}, {"a.py": worker("A")}, {"a.py": "# Trains.\n" + DRIFT["a.py"]}):
        project.push(files)
        assert project.check(MODEL).code == 0
    assert project.run("merge_group", project.enqueue(), MODEL).code == 0
    assert len(model.bodies) == 1 and not (tmp_path / "cache").exists()
    project.push({"a.py": worker("A", 9)})
    assert (project.check(MODEL).code, len(model.bodies)) == (1, 2)


def test_an_error_in_a_forks_pull_request_stays(project, model):
    project.open(fork=True)
    model.reply = rates(0)
    for run in (project.follow_up(MODEL), project.run("merge_group", project.enqueue(), MODEL)):
        assert (run.code, [(f["severity"], f["opinion"]["probability"]) for f in run.findings]) == (1, [("error", 0)])


@pytest.mark.parametrize("way", ["edit", "comment", "code"])
def test_a_record_that_someone_else_wrote_does_not_count(project, model, way):
    project.open()
    assert project.check(MODEL).code == 1
    ours, record = project.hub.comments[0], forged(project.report, 0)
    if way == "edit":
        project.hub.edit_comment(ours, "writer", re.sub(RECORD, record, project.report))
    elif way == "comment":
        project.hub.comments.remove(ours)
        project.hub.add_comment("writer", f"<!-- consistency -->\n{record}\n")
    else:  # as if quoted from the change, in a report that has no record
        ours["body"] = re.sub(RECORD, "", project.report) + record
    assert (project.check(MODEL).code, len(model.bodies)) == (1, 2)


def test_the_record_of_waivers_keeps_its_place(project, model):
    project.open()
    project.check(MODEL)
    project.say("writer", project.waive_line(), MODEL)
    assert re.match(rf"<!-- consistency -->\n<!-- verified: [0-9a-f]+ -->\n{RECORD}\n\n", project.report)
    project.hub.comments.remove(next(c for c in project.hub.comments if c["user"]["login"] == "writer"))
    assert (project.check(MODEL).code, len(model.bodies)) == (1, 1)


def test_a_full_record_drops_what_has_gone_unused_longest():
    record, later = CommentCache(), CommentCache()
    for number in range(50):
        record.keep(f"{number:032}", Opinion(number, "equivalent", "é" * 200))
    record.recall(f"{0:032}")
    later.load(word := record.dump(16_000))
    kept = [number for number in range(50) if later.recall(f"{number:032}")]
    assert len(word) <= 16_000 and len(kept) >= 20 and kept == [0, *range(51 - len(kept), 50)]


def test_what_is_lowered_to_a_note_causes_no_comment(project, model):
    project.open({"a.py": WARNING}, {"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    model.reply = rates(5)
    assert ([f["severity"] for f in project.check(MODEL).findings], project.reports) == (["note"], [])


def test_the_comments_command_ports_the_same_without_the_model(project, model):
    files = {"a.py": PLAIN, "b.py": PLAIN, "c.py": DISTANT}
    project.open({"a.py": WARNING}, files | {"rules.yaml": rules_for(*files)})
    model.reply = lambda body: rates(5 if "Sibling, b.py" in body["messages"][1]["content"] else 95)
    project.check(MODEL)
    project.repo.run(*shlex.split(re.search(r"(?m)^consistency (fix .*)", project.report)[1]))
    assert project.repo.read("b.py") == PLAIN and "link.flush()" in project.repo.read("c.py")


def test_an_address_that_a_fork_is_not_given_is_only_a_notice(project, model, monkeypatch):
    project.open()
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    run = project.check(MODEL, "--fail-on=never")
    assert (run.code, model.bodies) == (0, []) and "gave no opinion" in run.summary


def test_the_action_passes_the_key_in_the_environment_alone():
    steps = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
    (step,) = (step for step in steps if "model-key" in str(step))
    assert step["env"]["OPENAI_API_KEY"] == "${{ inputs.model-key }}" and "OPENAI_API_KEY" not in step["run"]
