"""The real action.yml and the workflows that teams paste, on the example's pull request. rig.py starts this."""

import os
import re
import runpy
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from rig import BIN, PROJECT
from servers import SLUG, URL, Act, enter_loopback, eventually, running_gitea

from consistency.github.workflows import PLACEHOLDER_ACTION, workflow_files

CHECK, REPLIES = workflow_files("error").values()
REPO = f"/repos/{SLUG}"

AFTER_A_CHECKOUT = f"""\
on: pull_request
jobs:
  outputs:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: |
          test "$(git rev-parse --is-shallow-repository) $(git config safe.bareRepository)" = "true explicit"
          mkdir consistency
          for name in yaml pip consistency/__init__; do echo 'raise SystemExit("planted")' > "$name.py"; done
          echo "PATH_BEFORE=$PATH" >> "$GITHUB_ENV"
      - id: check
        uses: {PLACEHOLDER_ACTION}
        with:
          fail-on: never
      - run: |
          test "$PATH$LD_LIBRARY_PATH" = "$PATH_BEFORE"
          test "$(git rev-list --count HEAD)" = 1
          test "${{{{ steps.check.outputs.errors }}}}" -gt 0
          grep -q '"findings"' "${{{{ steps.check.outputs.json }}}}"
          grep -q '"2.1.0"' "${{{{ steps.check.outputs.sarif }}}}"
          git apply "${{{{ steps.check.outputs.patch }}}}"
          echo "The patch applies: $(git diff --shortstat)"
"""


def git(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


class Scenarios:
    def __init__(self, folder, server):
        self.server = server
        self.act = Act(folder, server.tokens["bot"])
        self.log = ""
        self.author, self.checkout = folder / "author", folder / "checkout"
        runpy.run_path(str(PROJECT / "examples" / "demo.py"))["build_repository"](self.author)
        server.api("owner", "POST", "/user/repos", {"name": "demo", "default_branch": "main", "private": True})
        # Gitea shows other people's permissions to admins only.
        for user, permission in (("bot", "admin"), ("guest", "read")):
            server.api("owner", "PUT", f"{REPO}/collaborators/{user}", {"permission": permission})
        git(self.author, "push", "-q", server.remote("owner", SLUG), "main", "HEAD:refs/heads/guard")
        git(folder, "clone", "-q", "--depth=1", "--branch=guard", server.remote("owner", SLUG), self.checkout)
        git(self.checkout, "remote", "set-url", "origin", f"{URL}/{SLUG}")
        self.open("owner", "guard")

    def open(self, user, head):
        pull = {"title": "Guard the first worker", "head": head, "base": "main"}
        self.number = eventually(lambda: self.server.api(user, "POST", f"{REPO}/pulls", pull))["number"]

    def get(self, path):
        return self.server.api("owner", "GET", REPO + path)

    def pull(self):
        return self.get(f"/pulls/{self.number}")

    def written(self):
        """The bot's comments: the report, then replies."""
        return [c["body"] for c in self.get(f"/issues/{self.number}/comments") if c["user"]["login"] == "bot"]

    def status(self):
        (status,) = self.get(f"/commits/{self.pull()['head']['sha']}/status")["statuses"]
        return status["context"], status["status"]

    def run(self, workflow, name, event):
        passed, self.log = self.act.run(workflow, name, event, self.checkout)
        return passed

    def check(self, workflow):
        return self.run(workflow, "pull_request", {"action": "opened", "pull_request": self.pull()})

    def say(self, user, body):
        comment = self.server.api(user, "POST", f"{REPO}/issues/{self.number}/comments", {"body": body})
        issue = {"number": self.number, "pull_request": {"url": self.pull()["url"]}}
        return self.run(REPLIES, "issue_comment", {"action": "created", "comment": comment, "issue": issue})

    def drift_fails_the_check_and_gets_a_comment(self):
        assert not self.check(CHECK)
        (report,) = self.written()
        assert "Synchronization Warning" in report and "megatron_policy_worker.py" in report
        assert "file=workers/dtensor_policy_worker.py" in self.log and "Python is set up" in self.log
        assert self.status() == ("consistency", "failure")

    def after_a_shallow_checkout_the_outputs_work_and_nothing_planted_runs(self):
        before = self.written()
        assert self.check(AFTER_A_CHECKOUT)
        assert "The patch applies:  2 files changed" in self.log
        assert self.written() == before

    def ones_own_python_is_used_if_it_is_one(self):
        assert self.check(CHECK.replace("fail-on: error", f"{{fail-on: never, python: {BIN / 'python'}}}"))
        assert "file=workers/dtensor_policy_worker.py" in self.log and "Python is set up" not in self.log
        assert not self.check(CHECK.replace("fail-on: error", "python: /bin/false"))
        assert "needs Python 3.11 or later" in self.log

    def a_writer_has_the_patch_committed(self):
        head = self.pull()["head"]["sha"]
        assert self.say("owner", f"/consistency fix {head}")
        report, reply = self.written()
        assert "in sync" in report.lower() and self.get("/branches/guard")["commit"]["id"] in reply
        assert self.status() == ("consistency", "success")

    def a_fork_gets_its_comment_from_workflow_run(self):
        self.server.api("guest", "POST", f"{REPO}/forks", {"name": "demo"})
        git(self.author, "push", "-q", self.server.remote("guest", "guest/demo"), "HEAD:refs/heads/outside")
        self.open("guest", "guest:outside")
        head = self.pull()["head"]
        run = {"event": "pull_request", "head_sha": head["sha"], "head_branch": "outside"}
        assert self.run(REPLIES, "workflow_run", {"workflow_run": run | {"head_repository": head["repo"]}})
        assert "Synchronization Warning" in self.written()[0]
        assert self.status() == ("consistency", "failure")

    def a_writer_can_waive_and_a_reader_cannot(self):
        line = re.findall(r"(?m)^(/consistency waive \S+) REASON$", self.written()[0])[0] + " The others follow later"
        assert self.say("guest", line)
        assert self.status() == ("consistency", "failure") and "write access" in self.written()[1]
        assert self.say("owner", line)
        assert self.status() == ("consistency", "success") and "The others follow later" in self.written()[0]


def main():
    enter_loopback()
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1", no_proxy="127.0.0.1")
    with TemporaryDirectory(prefix="consistency-rig-", dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o711)  # Gitea may run as another account
        with running_gitea(folder / "gitea", ["owner", "bot", "guest"]) as server:
            scenarios = Scenarios(folder, server)
            for scenario in (  # each starts where the last one ended
                scenarios.drift_fails_the_check_and_gets_a_comment,
                scenarios.after_a_shallow_checkout_the_outputs_work_and_nothing_planted_runs,
                scenarios.ones_own_python_is_used_if_it_is_one,
                scenarios.a_writer_has_the_patch_committed,
                scenarios.a_fork_gets_its_comment_from_workflow_run,
                scenarios.a_writer_can_waive_and_a_reader_cannot,
            ):
                try:
                    scenario()
                except Exception:
                    print(scenarios.log, *scenarios.written(), sep="\n", flush=True)
                    raise
                print("ok:", scenario.__name__.replace("_", " "), flush=True)


if __name__ == "__main__":
    main()
