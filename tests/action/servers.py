"""Gitea as the server and act as the runner, inside a network namespace."""

import fcntl
import json
import os
import pwd
import shutil
import socket
import struct
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, Request, build_opener

from rig import BIN, PROJECT, WHEELS

from consistency.github.workflows import PLACEHOLDER_ACTION

URL = "http://127.0.0.1:3917"
SLUG = "owner/demo"
PATH = f"{os.path.dirname(shutil.which('git'))}:/usr/bin:/bin"
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1

GITEA_SETTINGS = f"""\
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = 3917
ROOT_URL = {URL}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"""

# In place of actions/setup-python, which downloads its Python.
SETUP_PYTHON = f"""\
name: Stand-in for setup-python
inputs: {{python-version: {{}}, update-environment: {{}}}}
outputs:
  python-path:
    value: PYTHON_PATH
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        test "${{{{ inputs.python-version }}}} ${{{{ inputs.update-environment }}}}" = "{sys.version[:4]} false"
        echo Python is set up
"""
# Like that Python when it is not where it was built for, this one starts only if told where its libraries are.
PYTHON = f"""\
#!/bin/sh
test "$LD_LIBRARY_PATH" = "${{0%/bin/python}}/lib" && exec {BIN / "python"} "$@"
echo "libpython is not on LD_LIBRARY_PATH" >&2
exit 127
"""


def enter_loopback():
    """Refuses to go on where anything else can be reached."""
    with open("/proc/net/route") as routes:
        if len(routes.readlines()) > 1:
            sys.exit("This network has routes to the outside. Run `make test-action`, which makes one that has none.")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


class Gitea:
    def __init__(self, tokens):
        self.tokens = tokens

    def api(self, user, verb, path, body=None):
        headers = {"Authorization": f"token {self.tokens[user]}", "Content-Type": "application/json"}
        request = Request(f"{URL}/api/v1{path}", body and json.dumps(body).encode(), headers, method=verb)
        with build_opener(ProxyHandler({})).open(request, timeout=30) as reply:
            return json.loads(reply.read() or "null")

    def remote(self, user, slug):
        return URL.replace("://", f"://{user}:{self.tokens[user]}@") + f"/{slug}.git"


def eventually(action):
    """Gitea starts, and takes in a push, in the background."""
    for _ in range(200):
        with suppress(OSError):
            return action()
        time.sleep(0.3)
    return action()


@contextmanager
def running_gitea(folder, users):
    folder.mkdir()
    shutil.copy(BIN / "gitea", folder)  # where its own account can reach it
    (folder / "app.ini").write_text(f"WORK_PATH = {folder}\n{GITEA_SETTINGS}")
    account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())  # it will not run as root
    options = {"cwd": folder, "env": {"HOME": str(folder), "USER": account.pw_name, "PATH": PATH}, "text": True}
    if os.geteuid() == 0:
        options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        for path in (folder, folder / "app.ini", folder / "gitea"):
            os.chown(path, account.pw_uid, account.pw_gid)
    command = [folder / "gitea", "--config", folder / "app.ini"]

    def gitea(*arguments):
        return subprocess.check_output([*command, *arguments], **options).strip()

    gitea("migrate")
    tokens = {}
    for user in users:
        details = f"--email={user}@example.invalid", "--random-password", "--must-change-password=false"
        gitea("admin", "user", "create", f"--username={user}", *details)
        tokens[user] = gitea("admin", "user", "generate-access-token", f"--username={user}", "--scopes=all", "--raw")
    with subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **options) as process:
        try:
            server = Gitea(tokens)
            eventually(lambda: server.api(users[0], "GET", "/user"))
            yield server
        finally:
            process.kill()


class Act:
    def __init__(self, folder, token):
        self.folder, self.token = folder, token
        self.action = folder / "action"  # only what ships: act copies the whole folder
        for part in ("action", "consistency"):
            shutil.copytree(PROJECT / part, self.action / part, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(PROJECT / "action.yml", self.action)
        python = folder / "setup-python" / "bin" / "python"
        python.parent.mkdir(parents=True)
        python.write_text(PYTHON)
        python.chmod(0o755)
        (folder / "setup-python" / "action.yml").write_text(SETUP_PYTHON.replace("PYTHON_PATH", str(python)))
        (folder / ".gitconfig").write_text("[safe]\nbareRepository = explicit\n")  # as on a hardened runner

    def run(self, workflow, event_name, event, checkout):
        """Whether the jobs passed, and their log."""
        folder = self.folder
        (folder / "workflow.yml").write_text(workflow)
        (folder / "event.json").write_text(json.dumps(event | {"repository": {"default_branch": "main"}}))
        setup_python = next(w for w in (self.action / "action.yml").read_text().split() if "setup-python@" in w)
        variables = {
            "GITHUB_REPOSITORY": SLUG,
            "GITHUB_SERVER_URL": URL,
            "GITHUB_API_URL": f"{URL}/api/v1",
            "GITHUB_GRAPHQL_URL": f"{URL}/api/graphql",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": WHEELS,
            "PIP_CONFIG_FILE": os.devnull,
        }
        command = [
            *(BIN / "act", event_name, "--eventpath", folder / "event.json", "--workflows", folder / "workflow.yml"),
            *("--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-"),
            *("--action-offline-mode", "--action-cache-path", folder / "cache", "--no-cache-server"),
            *("--cache-server-addr=127.0.0.1", "--artifact-server-addr=127.0.0.1", "--secret=GITHUB_TOKEN"),
            f"--local-repository={PLACEHOLDER_ACTION}={self.action}",
            f"--local-repository={setup_python}={folder / 'setup-python'}",
            *(f"--env={name}={value}" for name, value in variables.items()),
        ]
        environment = {
            "HOME": str(folder),
            "PATH": PATH,
            "GITHUB_TOKEN": self.token,
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{folder}/none.sock",
        }
        done = subprocess.run(
            command, cwd=checkout, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600
        )
        return done.returncode == 0, done.stdout.decode(errors="replace")
