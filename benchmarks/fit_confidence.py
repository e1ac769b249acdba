"""Fits the weights of the signals, and scores them on each project with that project left out of the fit.

python benchmarks/fit_confidence.py FOLDER [--write] [--draw N]

FOLDER is what `confidence_data.py` wrote. This needs NumPy and SciPy.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import mannwhitneyu

from consistency.relevance import weights
from consistency.relevance.signals import SIGNALS

Record = dict[str, Any]
LABELS = Path(__file__).with_name("history_labels.jsonl")  # draw_labels.jsonl stays out of the fit
PRIOR = 0.5  # the size of a weight that the data says nothing about
SHRINKING = 2.0  # the penalty on the square of a weight's distance from that
MIRRORED = 3.0  # how much more it counts to stay silent where both siblings got the change


class Unit(NamedTuple):
    """What one row of a score counts once: a function, a commit or a finding."""

    row: str
    project: str
    wanted: bool | None  # None for an ordinary commit, which is not fitted on
    found: list[Record]


def case_units(case: Record) -> Iterator[Unit]:
    found, project = case["found"], case["repo"]
    if case["set"] == "forgotten":
        on_target = [f for f in found if f["path"] == case["path"] and any(_names(f, s) for s in case["symbols"])]
        yield Unit(
            "forgotten twins" if case["family"] == "sync-async" else "forgotten others", project, True, on_target
        )
    elif case["set"] == "noise" and case["label"] == "any":
        yield Unit("ordinary", project, None, found)
    elif case["set"] == "noise":
        wanted = case["label"] == "forgotten"
        there = [f for f in found if (f["path"], f["symbol"]) == (case["path"], case["symbol"])]
        yield Unit("wanted" if wanted else "unwanted", project, wanted, there)
    for unit in case.get("expect", ()):
        wanted = unit["set"] in ("withheld", "late", "missing")
        there = [f for f in found if f["path"] == unit["path"] and f"{f['symbol']}.".startswith(f"{unit['symbol']}.")]
        row = "late+missing" if unit["set"] in ("late", "missing") else unit["set"]
        yield Unit(
            row, project, wanted, [f for f in there if f["source"] and (wanted or f["source"] in unit["sources"])]
        )


def _names(finding: Record, symbol: str) -> bool:
    owner, _, name = symbol.rpartition(".")
    on_class = (finding["symbol"] or "") == owner and re.search(rf"[`.]{re.escape(name)}[`(]", finding["message"])
    return f"{finding['symbol']}.".startswith(f"{symbol}.") or bool(on_class)


def history_units(commit: Record, labels: dict[str, str]) -> Iterator[Unit]:
    """A unit is one function, so that a rewrite with many findings does not outweigh the rest."""
    functions = defaultdict(list)
    for finding in commit["found"]:
        if finding["signals"]:
            wanted = finding["ported"] or labels.get(f"{commit['head'][:9]}:{finding['id']}") == "wanted"
            functions[finding["path"], finding["symbol"], wanted].append(finding)
    for (*_, wanted), found in functions.items():
        yield Unit("history ported" if wanted else "history other", commit["repo"], wanted, found)


def fit(units: list[Unit]) -> np.ndarray:
    """The bias, then the weights. A weight may not go against its signal's sense."""
    rows = [
        ([1, *map(f["signals"].get, SIGNALS)], unit.wanted, (MIRRORED if unit.row == "mirrored" else 1) / len(scored))
        for unit in units
        if unit.wanted is not None and (scored := [f for f in unit.found if f["signals"]])
        for f in scored
    ]
    values, truth, shares = (np.array(column, dtype=float) for column in zip(*rows, strict=True))
    prior = np.array([PRIOR if signal.favours else -PRIOR for signal in SIGNALS.values()])

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        odds, penalised = values @ w, np.r_[0, w[1:] - prior]
        total = shares @ (np.logaddexp(0, odds) - truth * odds) + SHRINKING * penalised @ penalised / 2
        return total, values.T @ (shares * (expit(odds) - truth)) + SHRINKING * penalised

    bounds = [(None, None), *((0, None) if signal.favours else (None, 0) for signal in SIGNALS.values())]
    return minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x


def score_left_out(units: list[Unit], commits: list[Record]) -> None:
    """Gives each finding its `score`, from a fit that never saw its project."""
    for project in {unit.project for unit in units}:
        w = fit([unit for unit in units if unit.project != project])
        for finding in (f for commit in commits if commit["repo"] == project for f in commit["found"] if f["signals"]):
            finding["score"] = float(expit(w @ [1, *map(finding["signals"].get, SIGNALS)]))
    for commit in commits:
        scored = [finding for finding in commit["found"] if finding["signals"]]
        best: dict[tuple[str, str], float] = defaultdict(float)
        for f in scored:
            best[f["change"], f["path"]] = max(best[f["change"], f["path"]], 1 if f["least"] else f["score"])
        for f in scored:
            f["company"] = best[f["change"], f["path"]] if f["goes_along"] else 0  # as `rate_together` has it


def severity(finding: Record, medium: float = weights.MEDIUM, high: float = weights.HIGH) -> str:
    if not finding["signals"]:
        return finding["severity"]
    if finding["least"] == "high" or finding["score"] >= high:
        return "error" if finding["check"] in ("guard", "flag") else "warning"
    return "warning" if finding["least"] or max(finding["score"], finding["company"]) >= medium else "note"


def print_curve(units: list[Unit]) -> None:
    rows = sorted({unit.row for unit in units})
    for level, lines in (("warning", np.arange(0.2, 0.75, 0.05)), ("error", np.arange(0.6, 1.01, 0.05))):
        print(f"\nUnits with {'an error' if level == 'error' else 'a warning or an error'}, by the score that it takes")
        print(f"{'':18}{'of':>6}", *(f"{line:5.2f}" for line in lines))
        for row in rows:
            found = [unit.found for unit in units if unit.row == row]
            if level == "error":
                hits = [sum(any(severity(f, high=line) == "error" for f in fs) for fs in found) for line in lines]
            else:
                hits = [
                    sum(any(severity(f, medium=line, high=1) != "note" for f in fs) for fs in found) for line in lines
                ]
            print(f"{row:18}{len(found):6}", *(f"{hit:5}" for hit in hits))


def area_under_curve(commits: list[Record]) -> float:
    found = [finding for commit in commits for finding in commit["found"] if finding["signals"]]
    ported, others = ([f["score"] for f in found if f["ported"] == truth] for truth in (True, False))
    return mannwhitneyu(ported, others).statistic / len(ported) / len(others)


def write_weights(w: np.ndarray) -> None:
    path = Path(weights.__file__)
    lines = "".join(f'    "{name}": {weight:.2f},\n' for name, weight in zip(SIGNALS, w[1:], strict=True))
    head = path.read_text("utf-8").partition("BIAS =")[0]
    path.write_text(f"{head}BIAS = {w[0]:.2f}\nWEIGHTS = {{\n{lines}}}\n", "utf-8")


def draw(commits: list[Record], size: int, seed: int) -> Iterator[Record]:
    """One warning from each of `size` commits, then one error from each of half as many."""
    for level, count in (("warning", size), ("error", size // 2)):
        loud = [(c, found) for c in commits if (found := [f for f in c["found"] if severity(f) == level])]
        chooser = random.Random(seed)
        for commit, found in chooser.sample(loud, min(count, len(loud))):
            finding = chooser.choice(found)
            facts = {key: finding[key] for key in ("path", "symbol", "source", "message", "changed")}
            yield {"finding": f"{commit['head'][:9]}:{finding['id']}", "level": level, "repo": commit["repo"], **facts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="store the fit on all projects in relevance/weights.py")
    parser.add_argument("--draw", type=int, default=0, help="print this many findings at random, for labelling")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    cases, histories = (json.loads((options.folder / f"{name}.json").read_text()) for name in ("cases", "histories"))
    labels = {entry["finding"]: entry["label"] for entry in map(json.loads, LABELS.read_text("utf-8").splitlines())}
    units = [unit for case in cases for unit in case_units(case)]
    units += [unit for commit in histories for unit in history_units(commit, labels)]
    score_left_out(units, cases + histories)
    if options.draw:
        print("\n".join(map(json.dumps, draw(histories, options.draw, options.seed))))
        return
    w = fit(units)
    print("  ".join(f"{name} {weight:.2f}" for name, weight in zip(("bias", *SIGNALS), w, strict=True)))
    print(f'Area under the curve for "ported later", {len(histories)} commits: {area_under_curve(histories):.3f}')
    print_curve(units)
    if options.write:
        write_weights(w)


if __name__ == "__main__":
    main()
