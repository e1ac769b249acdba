"""Gathers what `fit_confidence.py` needs: the findings of the scored cases, and of whole histories.

python benchmarks/confidence_data.py --clones DIR --out FOLDER [--only cases|histories]
"""

import argparse
import gc
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from clones import find_clone
from gaps import Record, in_processes, records, reviewed
from history_groups import GROUPS, Group

from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree
from consistency.history.later import has_arrived
from consistency.history.traces import edits_by_file, lacks_in
from consistency.outline.project import Outlines

SETS = ("cases", "forgotten", "noise")
PATIENCE = 60  # later commits to the group in which a port is looked for


def scored_cases() -> Iterator[Record]:
    for name in SETS:
        for line in Path(__file__).with_name(f"{name}.jsonl").read_text("utf-8").splitlines():
            yield json.loads(line) | {"set": name}


def run_case(clones: Path, case: Record) -> Record:
    with Repository(str(find_clone(clones, case["repo"]))) as repository:
        base, head = CommitTree(repository, case["base"]), CommitTree(repository, case["head"])
        if withheld := case.get("withhold"):
            head.entries = head.entries | {withheld: base.entries[withheld]}
        return case | {"found": list(records(reviewed(Comparison(base, head, tip=case["base"]), case["files"])))}


def run_history(clones: Path, group: Group) -> list[Record]:
    """Every commit that touched the group. Each finding says whether a later one ported it."""
    project, members = group
    commits, waiting, outlines = [], [], Outlines()
    with Repository(str(find_clone(clones, project))) as repository:
        paths = sorted({member.partition("::")[0] for member in members})
        log = repository.text("log", "--first-parent", "--reverse", "--format=%H %P\t%s", "HEAD", "--", *paths)
        for number, line in enumerate(log.split("\n")):
            ids, subject = line.split("\t", 1)
            head, *parents = ids.split()
            comparison = Comparison(CommitTree(repository, (parents or [head])[0]), CommitTree(repository, head))
            present = [member for member in members if member.partition("::")[0] in comparison.head]
            result = reviewed(comparison, present, outlines=outlines) if len(present) > 1 else None
            if not (result and result.context) or result.report.skipped:
                continue
            edits, context = edits_by_file(result.context), result.context
            waiting = [entry for entry in waiting if number - entry[0] <= PATIENCE and not entry[1]["ported"]]
            for _, record, lack, gap in waiting:
                is_candidate = lack.may_be_met_by(edits.get(lack.member, ()))
                record["ported"] = is_candidate and has_arrived(gap, context.new, lack.member)
            found = {record["id"]: record | {"ported": False} for record in records(result)}
            waiting += [
                (number, found[k.finding], k, context.gaps[k.finding]) for k in lacks_in(context) if k.finding in found
            ]
            commits.append(
                {"repo": project, "head": head, "subject": subject, "files": present, "found": [*found.values()]}
            )
            outlines.forget_replaced()
            if number % 100 == 99:
                gc.collect()
    return commits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--only", choices=("cases", "histories"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    if options.only != "histories":
        cases = list(in_processes(partial(run_case, options.clones), scored_cases(), chunk=15))
        (options.out / "cases.json").write_text(json.dumps(cases))
    if options.only != "cases":
        histories = in_processes(partial(run_history, options.clones), GROUPS, chunk=1)
        (options.out / "histories.json").write_text(json.dumps([commit for found in histories for commit in found]))


if __name__ == "__main__":
    main()
