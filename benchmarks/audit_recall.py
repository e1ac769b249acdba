"""How often `audit` notices a guard that one twin has lost.

Takes each guard that two siblings have alike in a real project, deletes it from the first, and audits that function.

    python benchmarks/audit_recall.py --clones DIR
"""

import argparse
from collections import Counter
from pathlib import Path

from clones import find_clone

from consistency.audit.consensus import Poll
from consistency.audit.differences import differences_in
from consistency.audit.grid import Grid
from consistency.audit.origins import Origins
from consistency.git.comparison import open_tree
from consistency.git.repository import Repository
from consistency.outline.guards import is_guard
from consistency.outline.module import Module
from consistency.outline.project import Project
from consistency.rules.groups import groups_in_tree
from consistency.rules.load import parse_rules

WORKERS = "nemo_rl/models/policy/workers"
TWINS = {
    "redis/redis-py": ("34817ce2", ["redis/{m**}.py", "redis/asyncio/{m**}.py"]),
    "miguelgrinberg/python-socketio": ("2d21903", ["src/socketio/{m}.py", "src/socketio/async_{m}.py"]),
    "huggingface/trl": ("f2cd57710", ["trl/trainer/grpo_{m}.py", "trl/trainer/rloo_{m}.py"]),
    "NVIDIA-NeMo/RL": ("7ea279abf", [f"{WORKERS}/dtensor_policy_worker.py", f"{WORKERS}/dtensor_policy_worker_v2.py"]),
}


class Edited(Project):
    def __init__(self, project, edited):
        super().__init__(project.tree, project.outlines)
        self.edited = edited

    def module(self, path):
        return self.edited if path == self.edited.path else super().module(path)


def shared_guards(grid):
    """Those that stand alone on their lines, with the sibling's function and version."""
    for row in grid.rows:
        if len(row) == 2 and row[0].is_function and row[0].module is grid.codes[0].module:
            alignment = grid.pairing(row, 0, 1).from_new
            for guard in filter(is_guard, row[0].statements):
                twin = alignment.forward.get(guard)
                is_whole = len(guard.clauses()) == 1 and not guard.shares_line and not is_guard(guard.parent)
                if is_whole and alignment.is_exact(guard) and is_guard(twin):
                    yield row[0], guard, row[1], twin


def outcome(group, project, origins, scope, guard, their_scope, twin):
    source = scope.module.source
    lines = [*source.lines[: guard.line - 1], f"{source.indent(guard.line)}pass", *source.lines[guard.last_line :]]
    edited = Module(source.path, "\n".join(lines).encode())
    grid = Grid(group, Edited(project, edited))
    rows = [{0: edited.scope_named_like(scope), 1: their_scope}]
    for difference in differences_in(rows, Poll(grid, rows), grid, origins):
        if any(stand.member == 1 and stand.place.line == twin.line for stand in difference.stands):
            return "reported" if difference.is_drift else "only a note"
    return "not reported"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--misses", action="store_true", help="list the guards that are not reported")
    options = parser.parse_args()
    for name, (commit, files) in TWINS.items():
        outcomes = Counter()
        with Repository(str(find_clone(options.clones, name))) as repository:
            project = Project(open_tree(repository, commit))
            origins = Origins(project.tree)
            rules = parse_rules(f"version: 1\ngroups: [{{name: twins, files: {files}}}]".encode(), "rules")
            for group in groups_in_tree(rules, project.tree):
                for case in shared_guards(Grid(group, project)):
                    outcomes[found := outcome(group, project, origins, *case)] += 1
                    if options.misses and found != "reported":
                        print(f"  {found}: {case[1]}")
        print(f"{name}: {outcomes.total()} guards, {dict(outcomes.most_common())}")


if __name__ == "__main__":
    main()
