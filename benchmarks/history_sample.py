"""Checks every commit that touched some real groups, and scores the errors and warnings against model-made labels.

python benchmarks/history_sample.py --clones DIR [--groups main|further|unseen] [--draw N] [--seed N]
"""

import argparse
import gc
import json
import random
import sys
from collections import Counter
from multiprocessing import Pool
from pathlib import Path
from typing import NamedTuple

from clones import find_clone
from history_groups import SETS, Group

from consistency.cli import RECURSION_LIMIT
from consistency.findings import Finding, Severity
from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree
from consistency.report.items import items_of
from consistency.review import review
from consistency.rules.model import GroupRule, MemberRule, Rules

LABELS = Path(__file__).with_name("history_labels.jsonl")


class Commit(NamedTuple):
    project: str
    id: str
    parent: str
    subject: str


def findings_of(job: tuple[Path, list[str], Commit]) -> list[Finding] | None:
    """None if the commit has fewer than two of the files."""
    clone, files, commit = job
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.disable()  # as in the command; the pool replaces its processes
    with Repository(str(clone)) as repository:
        comparison = Comparison(CommitTree(repository, commit.parent), CommitTree(repository, commit.id))
        members = tuple(MemberRule(path) for path in files if path in comparison.head)
        if len(members) < 2:
            return None
        report = review(comparison, Rules("benchmark", (GroupRule("siblings", members),)), plan_ports=False).report
    return [finding for finding in report.findings if finding.is_open]


def history(clones: Path, group: Group) -> dict[Commit, list[Finding]]:
    project, files = group
    clone = find_clone(clones, project)
    with Repository(str(clone)) as repository:
        log = repository.text("log", "--first-parent", "--format=%H %P\t%s", "HEAD", "--", *files)
    entries = ((ids.split(), subject) for ids, subject in (line.split("\t", 1) for line in log.split("\n")))
    commits = [Commit(project, ids[0], ids[1], subject) for ids, subject in entries if ids[1:]]
    with Pool(maxtasksperchild=1) as pool:
        results = pool.map(findings_of, [(clone, files, commit) for commit in commits], chunksize=20)
    return {commit: found for commit, found in zip(commits, results, strict=True) if found is not None}


def key(commit: Commit, finding: Finding) -> str:
    return f"{commit.id[:9]}:{finding.id}"


def summary(checked: list[tuple[Commit, list[Finding]]], labels: dict[str, str]) -> str:
    """A finding without a label counts as unwanted."""
    items = sorted(len(items_of(found)) for _, found in checked if found) or [0]
    labelled = [(f, labels.get(key(commit, f), "unlabelled")) for commit, found in checked for f in found]
    kinds = Counter(label for _, label in labelled)
    errors = Counter(label for finding, label in labelled if finding.severity is Severity.ERROR)
    return (
        f"{len(checked)} commits, {sum(map(bool, items))} with a comment "
        f"(items: median {items[len(items) // 2]}, most {items[-1]}); "
        f"wanted {kinds.pop('wanted', 0)} of {len(labelled)}, errors {errors['wanted']} of {errors.total()}; "
        f"unwanted {dict(kinds.most_common())}"
    )


def show(commit: Commit, finding: Finding) -> None:
    print(f"\n{key(commit, finding)} {commit.project} {commit.subject}")
    print(f"{finding.severity} [{finding.check}] {finding.path}:{finding.line}: {finding.message}")
    print("\n".join(f"  {line.mark} {line.text.strip()}" for line in finding.changed[:12]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--groups", choices=SETS, default="main")
    parser.add_argument("--draw", type=int, default=0, help="print this many findings, drawn at random, for reading")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    labels = {entry["finding"]: entry["label"] for entry in map(json.loads, LABELS.read_text("utf-8").splitlines())}
    everything: list[tuple[Commit, list[Finding]]] = []
    for group in SETS[options.groups]:
        checked = list(history(options.clones, group).items())
        print(f"{group[0]} {group[1][0]}: {summary(checked, labels)}", flush=True)
        everything += checked
    print(f"all: {summary(everything, labels)}")
    findings = [(commit, finding) for commit, found in everything for finding in found]
    for drawn in random.Random(options.seed).sample(findings, min(options.draw, len(findings))):
        show(*drawn)


if __name__ == "__main__":
    main()
