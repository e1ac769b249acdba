"""Output that cannot be written is an error of the surroundings, and never passes for a whole report."""

import json
import os
import subprocess
import sys

import pytest
from scratch import rules_for

pytestmark = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")

PLAIN = "def run(rows):\n    start(rows)\n    send(rows)\n"
FULL = "Cannot write the output: No space left on device. Make room, or write elsewhere.\n"


@pytest.fixture
def shell(repo):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"a.py": PLAIN.replace("    start", "    assert rows\n    start")})

    def run(words, before="", unbuffered=""):
        command = ["sh", "-c", f'{before} "$0" -m consistency {words}', sys.executable]
        environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, env=environment)
        return done.returncode, done.stderr

    return run


@pytest.mark.parametrize(
    "words",
    [
        "check",
        "check --format json",
        "fix --diff",
        "audit",
        "rules --schema",
        "replay",
        "siblings a.py",
        "check --help",
    ],
)
def test_a_full_stdout_is_a_clear_error(shell, words):
    assert shell(f"{words} >/dev/full") == (2, FULL)


def test_the_language_server_stops_too(repo, shell):
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}})
    repo.write({"request": f"Content-Length: {len(request)}\r\n\r\n{request}".encode()})
    assert shell("lsp <request >/dev/full") == (2, FULL)


def test_a_full_stderr_too_keeps_the_exit_code(shell):
    assert shell("check >/dev/full 2>&1") == (2, "")


def test_a_closed_stdout_is_a_clear_error(shell):
    assert shell("check >&-") == (2, "Cannot write the output: stdout is closed.\n")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_document_that_is_cut_short_is_an_error(shell, unbuffered):
    code, message = shell("rules --schema >../schema.json", before="ulimit -f 1;", unbuffered=unbuffered)
    assert (code, message) == (2, FULL.replace("No space left on device", "File too large"))
