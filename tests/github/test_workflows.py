"""The workflows, action.yml, its lock file and the manual agree."""

import re
import tomllib

import yaml
from packaging.requirements import Requirement
from scratch import PROJECT

from consistency.github.workflows import workflow_files

ACTION = yaml.safe_load((PROJECT / "action.yml").read_bytes())
MANUAL = (PROJECT / "docs/action.md").read_text("utf-8")


def steps(files):
    return [step for text in files.values() for job in yaml.safe_load(text)["jobs"].values() for step in job["steps"]]


def test_the_manual_shows_the_workflows():
    for path, text in workflow_files("error").items():
        assert f"`{path}`:\n\n```yaml\n{text}```" in MANUAL


def test_advisory_workflows_say_how_to_make_them_binding():
    files = workflow_files("never", "acme/consistency@v1")
    assert steps(files) == [{"uses": "acme/consistency@v1", "with": {"fail-on": "never"}}] * 3
    assert all("To make it binding" in text and "OWNER" not in text for text in files.values())
    assert not any("binding" in text for text in workflow_files("warning").values())


def test_the_workflows_name_each_other():
    (path, check), (_, replies) = workflow_files("error").items()
    assert f"workflows: [{yaml.safe_load(check)['name']}]" in replies
    assert path.endswith("/" + ACTION["inputs"]["workflow"]["default"])


def test_every_input_is_used_and_documented():
    assert set(re.findall(r"inputs\.([\w-]+)", str(ACTION["runs"]))) == set(ACTION["inputs"])
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    first_column = " ".join(re.findall(r"(?m)^\| (.*?) \|", MANUAL))
    assert all(f"`{name}`" in first_column for name in [*ACTION["inputs"], *ACTION["outputs"]])


def test_no_step_runs_in_the_workspace():
    assert {step.get("working-directory") for step in ACTION["runs"]["steps"] if "run" in step} == {
        "${{ runner.temp }}"
    }


def test_every_output_is_written(project):
    project.open()
    assert set(project.check().outputs) == set(ACTION["outputs"])


def test_the_lock_file_meets_the_projects_needs_and_names_no_host():
    lock = (PROJECT / "action/requirements.txt").read_text()
    pins = re.findall(r"(?m)^([\w-]+)==(\S+).*\\\n +--hash=sha256:", lock)
    for need in map(Requirement, tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert {version in need.specifier for name, version in pins if name == need.name.lower()} == {True}, "make lock"
    assert "://" not in lock
