"""The change is data: it picks neither its rules, nor what runs, nor what the runner is told."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
from scratch import PROJECT, rules_for

from consistency.github.annotations import annotation, log_text
from consistency.github.runner import basic_credentials

from .hosted import DRIFT, PORT, RULES, START, worker
from .stand_in import JOB_TOKEN

WORKERS = {"a.py": worker("A"), "b.py": worker("B")}
LAX = RULES + "    checks: {guard: off}\n"


@pytest.mark.parametrize(
    ("start", "edit", "said"),
    [
        (START, {"rules.yaml": LAX}, "`guard` goes from error to off"),
        (START, {"rules.yaml": None}, "is deleted"),
        (WORKERS | {".github/rules.yaml": RULES}, {"rules.yaml": LAX}, "`guard` goes from error to off"),
    ],
)
def test_a_pull_request_cannot_switch_off_its_check(project, start, edit, said):
    project.open(DRIFT | edit, start)
    assert project.check().code == 1
    assert said in project.report


def test_loosened_rules_alone_get_a_comment_and_stricter_ones_none(project):
    project.open({"rules.yaml": RULES + "    checks: {code: error}\n"})
    assert (project.check().code, project.reports) == (0, [])
    project.push({"rules.yaml": LAX})
    assert project.check().code == 0
    assert "loosens the rules" in project.report


def test_edited_rules_are_validated(project):
    project.open({"rules.yaml": RULES.replace("b.py", "bb.py") + "    titel: Twins\n"})
    assert project.check().code == 2
    assert "rules.yaml:4" in project.report and "Did you mean `title`" in project.report


def test_an_edited_requirement_must_name_a_function(project):
    project.open({"rules.yaml": RULES + "    require: [{guard: ready, in: [trian]}]\n"})
    assert project.check().code == 2
    assert "rules.yaml:5" in project.report and "trian" in project.report


def test_a_required_function_can_be_renamed_along_with_the_rules(project):
    start = START | {"rules.yaml": RULES + "    require: [{sets: steps, in: [__init__, train]}]\n"}
    renamed = {path: text.replace("train", "fit") for path, text in start.items()}
    project.open(renamed, start)
    assert project.check().code == 0
    assert "`train` need no longer set `steps`" in project.report


@pytest.mark.parametrize(
    ("start", "said"),
    [
        ({}, "has no rules"),
        ({"rules.yaml": rules_for("a.py", "gone.py")}, "is invalid"),
        ({"rules.yaml": RULES + "    require: [{guard: ready, in: [gone]}]\n"}, "is invalid"),
    ],
)
def test_the_heads_rules_serve_if_the_base_has_no_valid_ones(project, start, said):
    project.open(DRIFT | {"rules.yaml": RULES}, WORKERS | start)
    assert project.check().code == 1
    assert said in project.report and "own `rules.yaml`" in project.report


def test_a_branch_from_before_the_rules_is_held_to_them(project):
    project.open(DRIFT | {"rules.yaml": LAX}, WORKERS)
    project.advance_main({"rules.yaml": RULES})
    assert project.check().code == 1


def test_members_that_the_base_has_renamed_or_added_since(project):
    project.open()
    rules = rules_for("a.py", "second.py", "c.py")
    project.advance_main({"b.py": None, "second.py": worker("B"), "c.py": "X = 1\n", "rules.yaml": rules})
    assert [finding["path"] for finding in project.check().findings] == ["b.py"]
    assert "`c.py` is newer than this branch" in project.report


def test_renaming_a_member_neither_escapes_the_rules_nor_goes_unsaid(project):
    project.open(DRIFT | {"b.py": None, "second.py": worker("B")})
    assert [finding["path"] for finding in project.check().findings] == ["second.py"]
    assert "still lists it" in project.report


def test_rules_that_the_workflow_provides(project, tmp_path):
    project.open(start=WORKERS)
    assert "consistency init" in project.check().annotations("error")[0]
    (tmp_path / "shared.yaml").write_text(RULES)
    assert project.check("--rules", tmp_path / "shared.yaml").code == 1
    (project.workspace / "rules.yaml").symlink_to(tmp_path / "shared.yaml")
    assert project.check().code == 2


def test_a_change_cannot_replace_the_rules_that_the_workflow_provides(project):
    project.open(DRIFT | {"rules.yaml": LAX}, WORKERS, fork=True)
    (project.workspace / "rules.yaml").write_text(RULES)
    assert project.follow_up().code == 1
    assert "not the change's `rules.yaml`" in project.report


def test_a_checkout_of_the_changes_rules_is_still_called_its_own(project):
    project.open(DRIFT | {"rules.yaml": RULES}, WORKERS)
    (project.workspace / "rules.yaml").write_text(RULES, newline="\r\n")
    assert project.check().code == 1
    assert "own `rules.yaml`" in project.report


def test_an_absolute_path_into_the_workspace_is_still_read_from_the_base(project):
    project.open(DRIFT | {"rules.yaml": LAX})
    (project.workspace / "rules.yaml").write_text(LAX)
    assert project.check("--rules", project.workspace / "rules.yaml").code == 1


def test_workflow_commands_are_escaped():
    line = annotation("error", "50%0A\r\n::add-mask::x ##[error]y", file="a,b:c%.py")
    assert line.endswith(",file=a%2Cb%3Ac%25.py::50%250A%0D%0A::add-mask::x ## [error]y")
    assert log_text("a\n  ::error::b\r::error::c ##[d]") == "a\n|   ::error::b\\r::error::c ## [d]"


def test_the_changes_text_gives_no_orders(project):
    name = "x,line=9::\n::add-mask::##[error]@team <b>.py"
    files = {"rules.yaml": rules_for("*.py"), name: worker("A"), "b.py": worker("B")}
    project.open({name: worker("A", 8)}, files)
    log = project.check().log
    assert ",file=x%2Cline=9%3A%3A%0A" in log
    project.push({"rules.yaml": '"k\\n::add-mask::##[error]": 1\n'})
    log += project.check().log
    assert "##[" not in log
    assert set(re.findall(r"(?m)^\s*::([\w-]+)", log)) <= {"error", "warning", "notice"}


def test_a_reason_stays_text(project):
    project.open(DRIFT | PORT | {"a.py": worker("A", 9)})
    project.check()
    project.say("writer", project.waive_line("ask @team <img src=x> <!-- verified: 00 -->"))
    assert "`@team`" in project.report and not re.search(r"(?<!\\)<(img|!-- verified: 00 )", project.report)


@pytest.mark.skipif(os.name == "nt", reason="wraps git in a shell script")
def test_as_the_action_starts_it_nothing_of_the_workspace_runs_and_the_token_stays_hidden(project, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    planted = dict.fromkeys(["yaml.py", "sitecustomize.py", "consistency/__init__.py", "github/__init__.py"], trap)
    head = project.open({"a.py": trap + worker("A", 8)} | planted, START | {"a.py": trap + worker("A")})
    project.repo.git("clone", "-q", "--depth=1", "--branch=feature", f"file://{project.hub.bare}", project.workspace)
    project.repo.git("-C", project.workspace, "remote", "remove", "origin")
    spy = tmp_path / "bin" / "git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/calls"\nexec "{shutil.which("git")}" "$@"\n')
    spy.chmod(0o755)
    comment = project.hub.add_comment("writer", f"/consistency fix {head}")
    event = {"action": "created", "comment": comment, "issue": {"number": 1, "pull_request": {"url": "…"}}}
    variables = {"PATH": f"{spy.parent}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(project.workspace)}
    done = subprocess.run(
        [sys.executable, "-I", "-S", PROJECT / "action/launch.py", sysconfig.get_path("purelib"), "github"],
        cwd=project.workspace,
        env=os.environ | project.variables("issue_comment", event) | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert project.head != head and not (tmp_path / "ran").exists()
    seen = (tmp_path / "calls").read_text() + done.stdout + done.stderr
    assert " push " in seen and JOB_TOKEN not in seen and basic_credentials(JOB_TOKEN) not in seen


def test_a_token_with_a_line_break_is_not_quoted(project):
    project.open()
    run = project.check(token="ghs_first\nsecond")
    assert run.code == 2 and "ghs_first" not in run.log
