"""Runs `fix` on generated siblings, and compares what it writes with references that are known to be right."""

import argparse
import gc
import sys
import tempfile
from collections import Counter
from difflib import unified_diff
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from port.differential import KINDS, play

BATCH = 100  # rounds in one repository


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0, help="the first round's seed")
    parser.add_argument("--show", choices=("wrong", "left"), default="wrong", help="print these rounds")
    args = parser.parse_args()
    seeds, totals = range(args.first, args.first + args.rounds), Counter()
    gc.set_threshold(1_000_000)  # as the command does
    for start in range(0, len(seeds), BATCH):
        with tempfile.TemporaryDirectory() as folder:
            for one, result, text, advice in play(folder, seeds[start : start + BATCH]):
                totals[one.kind, result] += 1
                if result == args.show:
                    print(f"{result}: seed {one.seed}, {one.kind}. {advice}")
                    for old, new in ((one.before, one.after), (one.sibling, text)):
                        print(*list(unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:], sep="\n")
        gc.collect()
    for kind in KINDS:
        ported, left, wrong = (totals[kind, result] for result in ("ported", "left", "wrong"))
        print(f"{kind:10}{ported:6} ported{left:6} left{wrong:6} wrong{ported / (ported + left + wrong):8.1%}")
    sys.exit(any(result == "wrong" for _, result in totals))


if __name__ == "__main__":
    main()
