"""Times `consistency replay` against one `consistency check` for each commit, on NeMo-RL's policy workers.

    python benchmarks/replay_speed.py --clones DIR

Only commits that change a worker get a check, while the replay also walks all those between them.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from clones import find_clone

WORKERS = "dtensor_policy_worker.py", "dtensor_policy_worker_v2.py", "megatron_policy_worker.py"
FOLDER = "nemo_rl/models/policy"


def spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def consistency(command: str, clone: Path, rules: Path, *arguments: str) -> dict:
    options = "-C", clone, "--rules", rules, "--format", "json", *arguments
    done = subprocess.run([sys.executable, "-m", "consistency", command, *options], capture_output=True, text=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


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
        start = spent()
        replayed = consistency("replay", clone, rules, "--last", "100000")
        replay_time = spent() - start

        check_time, agreeing = 0.0, 0
        for commit in replayed["commits"]:
            write_rules(rules, workers_at(clone, commit["commit"]))
            start = spent()
            checked = consistency("check", clone, rules, "--base", commit["commit"] + "^", "--head", commit["commit"])
            check_time += spent() - start
            ids = {finding["id"] for finding in checked["findings"] if finding["severity"] != "note"}
            agreeing += ids == {finding["id"] for finding in commit["findings"]}
    total = len(replayed["commits"])
    print(f"replay of {replayed['replayed']} commits, {total} of which change a worker: {replay_time:.1f} processor s")
    print(f"{total} checks: {check_time:.1f} processor s; the same findings on {agreeing}")
    print(f"ratio {replay_time / check_time:.2f}")


if __name__ == "__main__":
    main()
