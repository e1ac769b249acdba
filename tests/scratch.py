"""Real git repositories for tests, and the command line run inside them."""

import io
import json
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from consistency.cli import main

PROJECT = Path(__file__).parent.parent


class Result(NamedTuple):
    code: int
    stdout: bytes
    err: str

    @property
    def out(self):
        return self.stdout.decode()

    @property
    def json(self):
        assert self.stdout, self.err
        return json.loads(self.stdout)


def cli(*arguments):
    """Runs the command line in this process."""
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
    out.flush()
    result = Result(code, out.buffer.getvalue(), err.getvalue())
    assert code != 3, result.err
    return result


def rules_for(*files, extra=""):
    """A rules file with one group; `extra` holds further keys of that group."""
    more = "".join(f"    {line}\n" for line in dedent(extra).strip("\n").splitlines())
    return f"version: 1\ngroups:\n  - name: twins\n    files: {json.dumps(files)}\n{more}"


class Scratch:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main", "--template=")

    def git(self, *arguments, stdin=None):
        done = subprocess.run(["git", "-C", self.root, *arguments], input=stdin, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, command, *arguments):
        return cli(command, "-C", self.root, *arguments)

    def findings(self, *arguments, notes=False):
        """What `check` reports; by default only errors and warnings."""
        found = self.run("check", "--format", "json", *arguments).json["findings"]
        return [finding for finding in found if notes or finding["severity"] != "note"]
