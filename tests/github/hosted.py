"""A project on the stand-in, and the Action's runs on its events."""

import json
import re
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from scratch import cli, rules_for

from .stand_in import JOB_TOKEN, LOGINS, SLUG

WORKER = """\
class {name}:
    def __init__(self):
        self.steps = 0

    def train(self, batch):
{guard}        self.steps += 1
        return sum(batch)
"""
RULES = rules_for("a.py", "b.py")


def worker(name, limit=None, remark=""):
    """With a `limit`, it has a guard."""
    guard = f'        if len(batch) > {limit}:{remark}\n            raise ValueError("batch too large")\n'
    return WORKER.format(name=name, guard=guard if limit else "")


START = {"rules.yaml": RULES, "a.py": worker("A"), "b.py": worker("B")}
DRIFT = {"a.py": worker("A", 8)}
PORT = {"b.py": worker("B", 8)}


class Run(NamedTuple):
    code: int
    log: str
    summary: str
    outputs: dict

    @property
    def findings(self):
        return json.loads(Path(self.outputs["json"]).read_bytes())["findings"]

    def annotations(self, level):
        return re.findall(rf"(?m)^::{level} .*", self.log)


class Hosted:
    """`repo` is the author's clone, which stays on the branch `feature`."""

    def __init__(self, repo, hub, monkeypatch, folder):
        self.repo, self.hub, self.monkeypatch, self.folder = repo, hub, monkeypatch, folder
        self.workspace = folder / "workspace"
        self.workspace.mkdir()
        self.is_fork = False
        repo.git("init", "-q", "--bare", "-b", "main", "--template=", hub.bare)

    def open(self, change=DRIFT, start=START, fork=False, message="Change", branch="feature"):
        """Pull request 1."""
        self.is_fork, self.branch = fork, branch
        base = self.repo.commit(start)
        self.repo.git("push", "-q", self.hub.bare, "main")
        self.repo.git("switch", "-qc", "feature")
        origin = "guest/widgets" if fork else SLUG
        self.hub.pulls[1] = {
            "number": 1,
            "state": "open",
            "head": {"ref": branch, "label": f"{origin.partition('/')[0]}:{branch}", "repo": {"full_name": origin}},
            "base": {"ref": "main", "sha": base, "repo": {"full_name": SLUG}},
        }
        return self.push(change, message)

    def push(self, files=None, message="Change"):
        if files is not None:
            self.repo.commit(files, message)
        refs = ["+HEAD:refs/pull/1/head"] + [f"+HEAD:refs/heads/{self.branch}"] * (not self.is_fork)
        self.repo.git("push", "-q", self.hub.bare, *refs)
        return self.head

    def advance_main(self, *changes, message="Elsewhere"):
        self.repo.git("switch", "-q", "main")
        for files in changes:
            tip = self.repo.commit(files, message)
        self.repo.git("push", "-q", self.hub.bare, "main")
        self.repo.git("switch", "-q", "feature")
        return tip

    @property
    def head(self):
        return self.hub.pull(1)["head"]["sha"]

    @property
    def reports(self):
        return [c["body"] for c in self._ours() if re.match(r"<!-- consistency( \w+)? -->", c["body"])]

    @property
    def report(self):
        (only,) = self.reports
        return only

    @property
    def replies(self):
        return [c["body"] for c in self._ours() if c["body"].startswith("<!-- consistency reply")]

    def _ours(self):
        return [comment for comment in self.hub.comments if comment["user"]["login"] in LOGINS.values()]

    def waive_line(self, reason="B takes any size"):
        """The line that the comment offers for the whole group."""
        return re.findall(r"(?m)^/consistency waive \S+ REASON$", self.report)[0].replace("REASON", reason)

    def pull_event(self):
        return {"action": "synchronize", "number": 1, "pull_request": self.hub.pull(1)}

    def check(self, *arguments, **options):
        return self.run("pull_request", self.pull_event(), *arguments, **options)

    def follow_up(self, *arguments, head=None):
        pull = self.hub.pull(1)["head"]
        run = {
            "event": "pull_request",
            "head_sha": head or pull["sha"],
            "head_branch": pull["ref"],
            "head_repository": pull["repo"],
            "pull_requests": [],
        }
        return self.run("workflow_run", {"action": "completed", "workflow_run": run}, *arguments)

    def say(self, login, body, *arguments, **options):
        return self.comment_event(self.hub.add_comment(login, body), "created", *arguments, **options)

    def comment_event(self, comment, action, *arguments, changes=None, **options):
        event = {"action": action, "comment": comment, "issue": {"number": 1, "pull_request": {"url": "…"}}}
        return self.run("issue_comment", event | {"changes": changes}, *arguments, **options)

    def enqueue(self, name="pr-1-{base}"):
        """The event for a queue that squashes the pull request onto main."""
        base = self.hub.git("rev-parse", "main")
        self.repo.git("switch", "-q", "--detach", base)
        self.repo.git("merge", "-q", "--squash", "feature")
        head = self.repo.commit(message="Queued")
        ref = f"refs/heads/gh-readonly-queue/main/{name.format(base=base)}"
        self.repo.git("push", "-q", self.hub.bare, f"+HEAD:{ref}")
        self.repo.git("switch", "-q", "feature")
        return {"merge_group": {"head_sha": head, "head_ref": ref, "base_sha": base, "base_ref": "refs/heads/main"}}

    def variables(self, name, event, token=JOB_TOKEN):
        temp = Path(mkdtemp(dir=self.folder))
        (temp / "event.json").write_text(json.dumps(event | {"repository": {"default_branch": "main"}}))
        (temp / "summary").touch()
        (temp / "output").touch()
        return {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_REPOSITORY": SLUG,
            "GITHUB_SERVER_URL": self.hub.url,
            "GITHUB_API_URL": self.hub.url + self.hub.prefix,
            "GITHUB_RUN_ID": "42",
            "GITHUB_TOKEN": token,
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "GITHUB_OUTPUT": str(temp / "output"),
            "RUNNER_TEMP": str(temp),
        }

    def run(self, name, event, *arguments, token=JOB_TOKEN):
        variables = self.variables(name, event, token)
        with self.monkeypatch.context() as patch:
            for variable, value in variables.items():
                patch.setenv(variable, value)
            result = cli("github", *arguments)
        summary, output = (Path(variables[v]).read_bytes().decode() for v in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"))
        log = result.out + result.err
        assert token not in log + summary + output or not token
        return Run(result.code, log, summary, dict(line.split("=", 1) for line in output.splitlines()))
