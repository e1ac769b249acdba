"""Whole-process time and memory of `check` and `fix`, as ratios to baselines from the same run.

python benchmarks/speed.py --clones DIR
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from clones import find_clone

import consistency

BASE, HEAD = "7f8584966", "9f8b20b2a"  # NVIDIA-NeMo/RL pull request 1333
WORKERS = [
    f"nemo_rl/models/policy/workers/{name}.py"
    for name in ("dtensor_policy_worker", "dtensor_policy_worker_v2", "megatron_policy_worker")
]
CONSISTENCY = [sys.executable, "-m", "consistency"]
READ_BLOBS = """\
import subprocess, sys
blobs = [subprocess.check_output(["git", "-C", sys.argv[1], "cat-file", "blob", name]) for name in sys.argv[2:]]
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run_once(command: list) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode > 1:
        raise SystemExit(f"Exit {process.returncode} from: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def compare(label: str, baseline: list, command: list, runs: int) -> None:
    """Turn and turn about, so that a busy machine slows both. The fastest run of each counts."""
    theirs, ours = map(min, zip(*((run_once(baseline), run_once(command)) for _ in range(runs)), strict=True))
    print(
        f"{label:38}{ours.seconds / theirs.seconds:5.2f} times ({ours.seconds:.3f} s against {theirs.seconds:.3f} s)"
        f"   {ours.megabytes:.0f} MB against {theirs.megabytes:.0f} MB"
    )


def rules_text(groups: list[list[str]]) -> str:
    return "version: 1\ngroups:\n" + "".join(f"  - {{name: g{n}, files: {files}}}\n" for n, files in enumerate(groups))


def statements(count: int, edited: bool, first: int = 0) -> str:
    """One statement in fifty is changed, and one in fifty gets a guard."""
    lines = []
    for n in range(first, first + count):
        if edited and n % 50 == 10:
            lines.append(f"        if value_{n - 1} < {n}:\n            raise ValueError('too small')\n")
        extra = f", strict_{n}=True" * (edited and n % 50 == 30)
        lines.append(f"        value_{n} = self.step_{n % 97}(data, {n}{extra})\n")
    return "".join(lines)


def module(functions: int, length: int, edited: bool) -> str:
    methods = (f"    def run_{n}(self, data):\n{statements(length, edited, n * length)}\n" for n in range(functions))
    return "class Worker:\n" + "".join(methods)


def generated(root: Path, groups: int, functions: int, length: int) -> list:
    """The command that checks a new repository of that size, in which one twin of each pair was edited."""
    root.mkdir()
    git = ["git", "-C", root, "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    subprocess.run([*git, "init", "-q"], check=True)
    pairs = [[f"a{n}.py", f"b{n}.py"] for n in range(groups)]
    (root / "rules.yaml").write_text(rules_text(pairs))
    for edited in (False, True):
        for number, (first, second) in enumerate(pairs):
            (root / first).write_text(f"# {number}\n{module(functions, length, edited)}")
            (root / second).write_text(f"# {number}\n{module(functions, length, False)}")
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", "Step"], check=True)
    return [*CONSISTENCY, "check", "-C", root, "--base", "HEAD^", "--head", "HEAD", "--format", "json"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True, help="the folder that holds a clone of NVIDIA-NeMo/RL")
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    clone, runs = find_clone(options.clones, "NVIDIA-NeMo/RL"), options.runs
    compileall.compile_dir(Path(consistency.__file__).parent, quiet=1)  # as an installer does
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (rules := scratch / "rules.yaml").write_text(rules_text([WORKERS]))
        change = ["-C", clone, "--rules", rules, "--base", BASE, "--head", HEAD]
        blobs = [f"{HEAD}:{path}" for path in WORKERS]
        parse = [sys.executable, "-c", READ_BLOBS + "import ast\ntrees = list(map(ast.parse, blobs))", clone]
        check = [*CONSISTENCY, "check", "--format", "json"]
        compare("check, pull request 1333", [*parse, f"{BASE}:{WORKERS[0]}", *blobs], [*check, *change], runs)
        libcst = [sys.executable, "-c", READ_BLOBS + "import libcst\nlist(map(libcst.parse_module, blobs))", clone]
        compare("fix --diff, pull request 1333", [*libcst, *blobs[1:]], [*CONSISTENCY, "fix", "--diff", *change], runs)
        unrelated = ["-C", clone, "--rules", rules, "--base", f"{BASE}^", "--head", BASE]
        compare("check, no member changed", [sys.executable, "-c", "import yaml"], [*check, *unrelated], runs)
        for label, small, large in (
            ("a function of 5,000 statements", (1, 1, 500), (1, 1, 5000)),
            ("a file of 30,000 lines", (1, 60, 48), (1, 600, 48)),
            ("500 groups", (50, 2, 48), (500, 2, 48)),
        ):
            tenth, whole = (generated(scratch / "-".join(map(str, size)), *size) for size in (small, large))
            compare(label, tenth, whole, max(runs // 5, 1))


if __name__ == "__main__":
    main()
