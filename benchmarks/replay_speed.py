"""Times `consistency replay` against one `consistency check` for each commit, on NeMo-RL's policy workers.

    python benchmarks/replay_speed.py --clones DIR

Only commits that concern the workers get a check, while the replay also walks all those between them.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from clones import find_clone

WORKERS = "dtensor_policy_worker.py", "dtensor_policy_worker_v2.py", "megatron_policy_worker.py"
FOLDER = "nemo_rl/models/policy"


def clocks() -> Counter:
    """Processor time is steadier than elapsed time on a busy machine."""
    now = os.times()
    return Counter(elapsed=time.perf_counter(), processor=now.children_user + now.children_system)


def consistency(command: str, clone: Path, rules: Path, *arguments: str) -> tuple[dict, Counter]:
    """The report, and the seconds that it took."""
    start = clocks()
    options = "-C", clone, "--rules", rules, "--format", "json", *arguments
    done = subprocess.run([sys.executable, "-m", "consistency", command, *options], capture_output=True, text=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout), clocks() - start


def write_rules(path: Path, files: list[str]) -> Path:
    path.write_text(json.dumps({"version": 1, "groups": [{"name": "workers", "files": files}]}))
    return path


def workers_at(clone: Path, commit: str) -> list[str]:
    """They have moved and been renamed, and `check` needs the paths of the day."""
    listing = subprocess.check_output(["git", "-C", clone, "ls-tree", "-r", "--name-only", commit], text=True)
    return [path for path in listing.splitlines() if "/models/policy/" in path and Path(path).name in WORKERS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clones", type=Path, required=True, help="the folder that holds the projects' clones")
    options = parser.parse_args()
    clone = find_clone(options.clones, "NVIDIA-NeMo/RL")
    with tempfile.TemporaryDirectory() as folder:
        rules = Path(folder, "rules.yaml")
        write_rules(rules, [f"{FOLDER}/workers/{name}" for name in WORKERS])
        replayed, replay_time = consistency("replay", clone, rules, "--last", "100000")
        _, one_process_time = consistency("replay", clone, rules, "--last", "100000", "--jobs", "1")

        check_time, agreeing = Counter(), 0
        for commit in replayed["commits"]:
            write_rules(rules, workers_at(clone, commit["commit"]))
            span = "--base", commit["commit"] + "^", "--head", commit["commit"]
            checked, seconds = consistency("check", clone, rules, *span)
            check_time += seconds
            ids = {finding["id"] for finding in checked["findings"] if finding["severity"] != "note"}
            if ids == {finding["id"] for finding in commit["findings"]}:
                agreeing += 1
            else:
                print(f"check and replay differ on {commit['commit']}")
    total = len(replayed["commits"])
    print(
        f"{total} of {replayed['replayed']} commits concern the workers; both ways give the same findings on {agreeing}"
    )
    for name, seconds in (("checks", check_time), ("replay", replay_time), ("replay --jobs 1", one_process_time)):
        figures = (f"{clock} {spent:5.1f} s, ratio {spent / check_time[clock]:.2f}" for clock, spent in seconds.items())
        print(f"{name:18}{'   '.join(figures)}")


if __name__ == "__main__":
    main()
