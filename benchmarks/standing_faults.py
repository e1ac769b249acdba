"""Lists the `docstring` and `lifecycle` findings over whole repositories, to be read and labelled.

    python benchmarks/standing_faults.py --clones DIR [--before 2026-01-01] [--commits N] [--notes] [OWNER/NAME ...]

DIR holds clones as `OWNER+NAME/repo`.
"""

import argparse
import gc
import sys
import time
from itertools import pairwise
from pathlib import Path

from consistency.checks.registry import standing
from consistency.cli import RECURSION_LIMIT
from consistency.findings import Finding
from consistency.git.comparison import Comparison, open_tree
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree
from consistency.outline.project import Outlines, Project
from consistency.review import review
from consistency.rules.model import FileRule, Rules

PROJECTS = ["NVIDIA-NeMo/RL", "huggingface/trl", "volcengine/verl", "redis/redis-py"]
EVERYTHING = FileRule(files=("**/*.py",))
RULES = Rules("benchmark", docstrings=EVERYTHING, lifecycle=EVERYTHING)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="*", default=PROJECTS)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--before", help="read the last commit before this date instead of the newest")
    parser.add_argument("--commits", type=int, help="list instead what each of the last N commits introduced")
    parser.add_argument("--notes", action="store_true", help="list notes too")
    options = parser.parse_args()
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.disable()
    for name in options.projects:
        with Repository(str(options.clones / name.replace("/", "+") / "repo")) as repository:
            limit = [f"--before={options.before}"] if options.before else []
            commit = repository.text("rev-list", "-1", "--first-parent", *limit, "HEAD")
            if commit and options.commits:
                replay(name, repository, commit, options.commits, options.notes)
            elif commit:
                report(name, Project(open_tree(repository, commit)), options.notes)
        gc.collect()


def report(name: str, project: Project, notes: bool) -> None:
    start = time.perf_counter()
    findings, skipped = standing(project, RULES, [])
    shown = [finding for finding in findings if notes or finding.is_open]
    seconds = time.perf_counter() - start
    print(f"# {name} at {project.tree.commit:.9}: {len(shown)} findings, {len(skipped)} skipped, {seconds:.1f} s")
    show(shown)


def replay(name: str, repository: Repository, last: str, count: int, notes: bool) -> None:
    commits = repository.text("rev-list", "--first-parent", "--reverse", f"-{count + 1}", last).split()
    outlines, start = Outlines(), time.perf_counter()
    for base, head in pairwise(CommitTree(repository, commit) for commit in commits):
        findings = review(Comparison(base, head), RULES, outlines=outlines).report.findings
        if shown := [finding for finding in findings if notes or finding.is_open]:
            print(f"## {head.commit:.9}")
            show(shown)
        outlines.forget_replaced()
        gc.collect(1)
    print(f"# {name}: {len(commits) - 1} commits up to {last:.9}, {time.perf_counter() - start:.1f} s")


def show(findings: list[Finding]) -> None:
    for finding in findings:
        print(f"{finding.check} {finding.severity} {finding.path}:{finding.line}\n  {finding.message}")
        if finding.is_open:
            print(*(f"  {line.mark} {line.text.strip()}" for line in finding.place), sep="\n")


if __name__ == "__main__":
    main()
