"""Checks every commit that touched three real groups, and draws errors and warnings at random for reading.

python benchmarks/history_sample.py --clones DIR [--seed N] [--size N]
"""

import argparse
import gc
import random
import sys
from collections import Counter
from multiprocessing import Pool
from pathlib import Path

from clones import find_clone

from consistency.cli import RECURSION_LIMIT
from consistency.findings import Finding
from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree
from consistency.review import review
from consistency.rules.model import GroupRule, MemberRule, Rules

WORKERS = ("dtensor_policy_worker", "dtensor_policy_worker_v2", "megatron_policy_worker")
GROUPS = {
    "NVIDIA-NeMo/RL": [f"nemo_rl/models/policy/{folder}{name}.py" for folder in ("", "workers/") for name in WORKERS],
    "redis/redis-py": ["redis/connection.py", "redis/asyncio/connection.py"],
    "huggingface/trl": ["trl/trainer/grpo_trainer.py", "trl/trainer/rloo_trainer.py"],
}


def findings_of(job: tuple[Path, list[str], str, str]) -> list[Finding] | None:
    """None if the commit has fewer than two of the files."""
    clone, files, head, base = job
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.collect()
    gc.disable()
    with Repository(str(clone)) as repository:
        comparison = Comparison(CommitTree(repository, base), CommitTree(repository, head))
        members = tuple(MemberRule(path) for path in files if path in comparison.head)
        if len(members) < 2:
            return None
        report = review(comparison, Rules("benchmark", (GroupRule("siblings", members),))).report
    return [finding for finding in report.findings if finding.is_open]


def show(number: int, project: str, commit: str, subject: str, finding: Finding) -> None:
    print(f"\n{number}. {project} {commit[:9]} {subject}\n{finding.severity} [{finding.check}] {finding.message}")
    print("".join(f"  why: {sentence}\n" for sentence in finding.evidence[:1]), end="")
    print("\n".join(f"  {line.mark} {line.text.strip()}" for line in finding.changed[:12]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=60)
    options = parser.parse_args()
    everything = []
    for project, files in GROUPS.items():
        clone = find_clone(options.clones, project)
        with Repository(str(clone)) as repository:
            log = repository.text("log", "--first-parent", "--format=%H %P\t%s", "HEAD", "--", *files)
        commits = [(*ids.split()[:2], subject) for ids, subject in (line.split("\t", 1) for line in log.split("\n"))]
        commits = [commit for commit in commits if len(commit) == 3]
        with Pool() as pool:
            results = pool.map(findings_of, [(clone, files, head, base) for head, base, _ in commits], chunksize=4)
        checked = [(commit, found) for commit, found in zip(commits, results, strict=True) if found is not None]
        items = sorted(len({finding.change for finding in found}) for _, found in checked if found)
        severities = Counter(finding.severity.value for _, found in checked for finding in found)
        print(
            f"{project}: {len(checked)} commits, {len(items)} with a comment; {dict(severities)}; "
            f"items in a comment: median {items[len(items) // 2]}, most {items[-1]}"
        )
        everything += [(project, commit[0], commit[2], finding) for commit, found in checked for finding in found]
    for number, drawn in enumerate(random.Random(options.seed).sample(everything, options.size), 1):
        show(number, *drawn)


if __name__ == "__main__":
    main()
