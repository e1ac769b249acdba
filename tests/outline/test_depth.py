"""Deep code is either compared or refused by name. Each runs in a process of its own, which a crash would end."""

import json
import subprocess
import sys

import pytest
from scratch import rules_for


def blocks(depth):
    return "".join(f"{'    ' * level}if x > {level}:\n" for level in range(depth)) + "    " * depth + "y = @"


SHAPES = {
    "sum": lambda n: "y = @" + " + x" * n,
    "calls": lambda n: "y = f(@)" + ".g()" * n,
    "brackets": lambda n: "y = " + "[" * n + "@" + "]" * n,
    "conditionals": lambda n: "y = " + "x if x else " * n + "@",
    "lambdas": lambda n: "y = " + "lambda: " * n + "@",
    "elifs": lambda n: "if x: y = 0\n" + "".join(f"elif x == {i}: y = {i}\n" for i in range(n)) + "else: y = @",
    "blocks": blocks,
}
NEWER = 'z = t"{d["k"]}"\n'


def run(repo, shape, depth, head):
    body = SHAPES[shape](depth).replace("\n", "\n    ")
    text = f"{head}def f(x):\n    {body}\n    return y\n"
    before, after = text.replace("@", "1"), text.replace("@", "2").replace("(x):\n", "(x):\n    assert x\n")
    repo.commit({"rules.yaml": rules_for("a.py", "b.py"), "a.py": before, "b.py": before})
    repo.write({"a.py": after})
    command = [sys.executable, "-m", "consistency", "check", "-C", repo.root, "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode in (1, 2) and "Traceback" not in done.stderr, (done.returncode, done.stderr[-300:])
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize("head", ["", NEWER], ids=["native", "lowered"])
@pytest.mark.parametrize("shape", SHAPES)
def test_deeper_than_real_code_is_compared(repo, shape, head):
    code, report = run(repo, shape, 90, head)
    assert (code, sorted(f["check"] for f in report["findings"])) == (1, ["code", "guard"])


@pytest.mark.parametrize("head", ["", NEWER], ids=["native", "lowered"])
@pytest.mark.parametrize("shape", SHAPES)
def test_beyond_the_limit_is_never_in_sync(repo, shape, head):
    code, report = run(repo, shape, 150 if shape == "blocks" else 20_000, head)
    assert report["skipped" if code == 2 else "findings"]
