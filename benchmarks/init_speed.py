"""Times `consistency init` against a process that only reads the same repository's Python files and parses them.

    python benchmarks/init_speed.py --clones DIR

It also runs on 1,000 and 10,000 generated files, where time and memory should grow about tenfold.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from clones import find_clone

PROJECTS = "NVIDIA-NeMo/RL", "redis/redis-py", "huggingface/trl", "volcengine/verl", "miguelgrinberg/python-socketio"
BARE_PARSE = """
import ast, gc, subprocess, sys, warnings
gc.disable()
warnings.simplefilter("ignore")
git = ["git", "-C", sys.argv[1]]
rows = subprocess.check_output([*git, "ls-tree", "-rz", "HEAD"]).split(b"\\0")
ids = [row.split()[2] for row in rows if row.endswith(b".py")]
blobs, at = subprocess.check_output([*git, "cat-file", "--batch"], input=b"\\n".join(ids) + b"\\n"), 0
for _ in ids:
    start = blobs.index(b"\\n", at) + 1
    at = start + int(blobs[at:start].split()[2]) + 1
    try:
        ast.parse(blobs[start : at - 1])
    except SyntaxError:
        pass
"""


def cost(*arguments: object, runs: int) -> tuple[float, float]:
    """The least processor seconds of a Python process and its children, and its peak megabytes."""
    costs = []
    for _ in range(runs):
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"Failed: {command}")
        costs.append(
            (usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
        )
    return min(costs)


def generated_source(family: int, variant: int) -> str:
    """All files share their method names and a third of their statements, the worst case for pairing."""
    own, edits = random.Random(family), random.Random(f"{family} {variant}")
    lines = [f"class Service{family}:"]
    for method in ("start", "stop", "load", "save", "send", "receive"):
        lines += [f"    def {method}(self, value):", "        self.check(value)", "        self.log.append(value)"]
        for _ in range(5):
            number = own.randrange(10**6) + (edits.random() < 0.1)
            lines.append(f"        self.field_{number} = convert(value, {number})")
    return "\n".join(lines) + "\n"


def generate(folder: Path, files: int) -> Path:
    """A fifth are twins in parallel folders, a fifth families of 20, a tenth identical, and the rest unrelated."""
    stream = ["commit refs/heads/main\ncommitter A <a@example.invalid> 0 +0000\ndata 0\n"]
    for number in range(files):
        if number < files // 5:
            path, family = f"app/{('sync', 'aio')[number % 2]}/part{number // 2}.py", number // 2
        elif number < 2 * files // 5:
            path, family = f"app/plugin{number}/backend{number // 20}.py", files + number // 20
        elif number < files // 2:
            path, family = f"app/copies/copy{number}.py", 2 * files
        else:
            path, family = f"app/package{number % 100}/module{number}.py", 3 * files + number
        source = generated_source(family, 0 if family == 2 * files else number)
        stream.append(f"M 100644 inline {path}\ndata {len(source)}\n{source}")
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input="".join(stream).encode(), check=True)
    return folder


def measure(name: str, clone: Path, runs: int) -> None:
    bare, _ = cost("-c", BARE_PARSE, clone, runs=runs)
    init, memory = cost("-m", "consistency", "init", "--print", "-C", clone, "--head", "HEAD", runs=runs)
    print(f"{name:32} parse {bare:6.2f} s   init {init:6.2f} s {memory:5.0f} MB   ratio {init / bare:4.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clones", type=Path, help="the folder that holds the projects' clones")
    parser.add_argument("--runs", type=int, default=3, help="the fastest of this many counts")
    options = parser.parse_args()
    for project in PROJECTS if options.clones else ():
        measure(project, find_clone(options.clones, project), options.runs)
    with tempfile.TemporaryDirectory() as folder:
        for files in (1_000, 10_000):
            measure(f"{files:,} generated files", generate(Path(folder, str(files)), files), options.runs)


if __name__ == "__main__":
    main()
