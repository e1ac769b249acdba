"""What the `lifecycle`, `require`, `docstring` and `touch` checks add to a run on NeMo-RL pull request 1333.

    python benchmarks/fault_speed.py --clones DIR [--rules FILE]

Each run is a fresh process. It runs the parity checks, then takes the processor time to import and run the others.
"""

import argparse
import gc
import statistics
import subprocess
import sys
import time
from pathlib import Path

from consistency.checks import parity
from consistency.checks.context import Context
from consistency.git.comparison import compare
from consistency.git.repository import Repository
from consistency.rules.groups import groups_in_change, is_modified
from consistency.rules.load import load_rules

BASE, HEAD = "7f8584966", "9f8b20b2a"
RUNS = 15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--rules", default=str(Path(__file__).parent.parent / "examples/nemo-rl/rules.yaml"))
    parser.add_argument("--once", action="store_true", help="time one run, in this process")
    options = parser.parse_args()
    if options.once:
        print(milliseconds(options.clones, options.rules))
        return
    times = [float(subprocess.check_output([sys.executable, *sys.argv, "--once"])) for _ in range(RUNS)]
    print(f"median {statistics.median(times):.1f} ms, best {min(times):.1f} ms of {RUNS} runs")


def milliseconds(clones: Path, rules_path: str) -> float:
    gc.disable()
    with Repository(str(clones / "NVIDIA-NeMo+RL/repo")) as repository:
        change = compare(repository, BASE, HEAD)
        rules = load_rules(rules_path, change.head, change.base)
        every = groups_in_change(rules, change)
        groups = [group for group in every if any(is_modified(member, change) for member in group.members)]
        context = Context(change, rules, groups, None)
        found = list(parity.run(context))

        start = time.process_time()
        from consistency.checks import affected, lifecycle, touch

        affected.groups_affected(change, rules, [group for group in every if group not in groups])
        found += [*lifecycle.run(context), *touch.run(context)]
        if any(group.rule.require for group in groups):
            from consistency.checks import require

            found += require.run(context)
        if rules.docstrings.files:
            from consistency.checks import docstring

            found += docstring.run(context)
        return (time.process_time() - start) * 1000


if __name__ == "__main__":
    main()
