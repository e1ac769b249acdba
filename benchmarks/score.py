"""Score `consistency` on real history; docs/measurements.md explains the rows.

Run it with Python 3.13 or newer, since it parses what `fix` wrote.
"""

import argparse
import ast
import builtins
import json
import os
import shlex
import subprocess
import symtable
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from clones import find_clone
from statements import digest, functions_of, skeleton_of, statements_of

SHOULD_WARN = ("withheld", "late", "missing")
IDENTITY = {f"GIT_{who}_{what}": "replay" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


class Outcome(NamedTuple):
    row: str
    hit: bool  # what the row's name says did happen
    good: bool
    detail: str


class Scratch:
    """A bare repository that borrows the clone's objects, so the clone is never written."""

    def __init__(self, folder: Path, clone: Path) -> None:
        self.folder = folder
        objects = clone / "objects" if (clone / "HEAD").exists() else clone / ".git" / "objects"
        self.git("init", "-q", "--bare", "--template=")
        (folder / "objects/info/alternates").write_text(f"{objects.resolve()}\n")

    def git(self, *args: str, stdin: bytes = b"") -> str:
        env = {**os.environ, **IDENTITY, "GIT_INDEX_FILE": str(self.folder / "scratch-index")}
        done = subprocess.run(["git", "-C", self.folder, *args], input=stdin, env=env, capture_output=True, check=True)
        return done.stdout.decode()

    def without(self, path: str, base: str, head: str) -> str:
        """A commit like `head`, in which `path` stayed as it was."""
        self.git("read-tree", head)
        self.git("update-index", "--index-info", stdin=self.git("ls-tree", base, "--", path).encode())
        return self.git(
            "commit-tree", "-p", base, "-m", "withheld", self.git("write-tree", "--missing-ok").strip()
        ).strip()


def run_case(case: dict, clones: Path, command: list[str]) -> list[Outcome]:
    with tempfile.TemporaryDirectory() as folder:
        repo = Scratch(Path(folder), find_clone(clones, case["repo"]))
        head = repo.without(case["withhold"], case["base"], case["head"]) if case["withhold"] else case["head"]
        rules = Path(folder, "rules.yaml")
        rules.write_text(
            "version: 1\ngroups:\n  - name: siblings\n    files:\n" + "".join(f"      - {f}\n" for f in case["files"])
        )
        selectors = ["-C", folder, "--rules", str(rules), "--base", case["base"], "--head", head]
        name = f"{case['repo']} {case['head'][:10]}" + (f" without {case['withhold']}" if case["withhold"] else "")
        try:
            done = subprocess.run([*command, "check", *selectors, "--format", "json"], capture_output=True, timeout=120)
            findings = json.loads(done.stdout)["findings"]
        except (ValueError, KeyError, subprocess.TimeoutExpired) as error:
            return [Outcome("runs: gave no report", True, False, f"{name}: {error!r}"), *judge_check(case, name, [])]
        loud = [f for f in findings if f["severity"] != "note" and f.get("source")]
        outcomes = [Outcome("runs: gave no report", False, True, name), *judge_check(case, name, loud)]
        if case["withhold"]:
            outcomes += judge_fix(case, name, repo, head, [*command, "fix", *selectors, "--diff"])
        return outcomes


def judge_check(case: dict, name: str, findings: list[dict]) -> list[Outcome]:
    if not case["expect"]:
        return [Outcome("false alarm: cosmetic", bool(findings), not findings, name)]
    outcomes = []
    for unit in case["expect"]:
        wanted = unit["set"] in SHOULD_WARN
        warned = any(
            f["path"] == unit["path"]
            and f"{f['symbol']}.".startswith(f"{unit['symbol']}.")
            and (wanted or f["source"]["path"] in unit["sources"])
            for f in findings
        )
        row = f"{'caught' if wanted else 'false alarm'}: {unit['set']}"
        detail = f"{name}: {unit['path']} {unit['symbol']} {unit.get('why', '')}"
        outcomes += [
            Outcome(r, warned, warned == wanted, detail)
            for r in [row] + [f"{row} (guard or flag)"] * bool(unit["guards"])
        ]
    return outcomes


def judge_fix(case: dict, name: str, repo: Scratch, head: str, command: list[str]) -> list[Outcome]:
    path = case["withhold"]
    before, theirs = (repo.git("show", f"{rev}:{path}") for rev in (head, case["head"]))
    after, broken = before, ""
    try:
        done = subprocess.run(command, capture_output=True, timeout=120)
        if done.returncode not in (0, 1):
            done.check_returncode()
        if done.stdout.strip():
            repo.git("apply", "--cached", stdin=done.stdout)
            ported = repo.git("show", f":{path}")
            broken = ", ".join(sorted(undefined_names(ported) - undefined_names(before)))
            after = before if broken else ported
    except (subprocess.SubprocessError, SyntaxError) as error:
        broken = repr(error)
    outcomes = [Outcome("fix: patch is broken", bool(broken), not broken, f"{name}: {broken}")]
    versions = [functions_of(ast.parse(text)) for text in (before, after, theirs)]
    for unit in case["expect"]:
        old, new, real = (
            [digest(s.text) for s in statements_of(v[unit["symbol"]])] if unit["symbol"] in v else [] for v in versions
        )
        detail = f"{name}: {unit['symbol']}"
        if unit["guards"]:
            arrived = set(unit["guards"]) <= set(new)
            outcomes.append(Outcome("fix: guard or flag arrives", arrived, arrived, detail))
        if unit["pure"]:
            stray = bool(set(new) - set(old) - set(real) or (set(old) & set(real)) - set(new))
            same = new == real and skeleton_of(versions[1][unit["symbol"]]) == skeleton_of(versions[2][unit["symbol"]])
            outcomes.append(Outcome("fix: same as the maintainers'", same, same, detail))
            outcomes.append(Outcome("fix: made an edit they did not", stray, not stray, detail))
    return outcomes


def undefined_names(text: str) -> set[str]:
    compile(text, "ported", "exec", dont_inherit=True)
    module = symtable.symtable(text, "ported", "exec")
    bound = {s.get_name() for s in module.get_symbols() if s.is_assigned() or s.is_imported()}
    used, scopes = set(), [module]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    return used - bound - set(dir(builtins))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True, help="folder that holds the projects' clones")
    parser.add_argument("--cases", type=Path, default=Path(__file__).with_name("cases.jsonl"))
    parser.add_argument("--command", default="consistency", help="how to start the product")
    parser.add_argument("--only", default="", help="cases whose project or commit contains this text")
    parser.add_argument("--wrong", metavar="ROW", help="list the wrong answers of rows that contain this text")
    parser.add_argument("--json", type=Path, help="also write {row: [hits, total]} here")
    args = parser.parse_args()
    cases = [c for c in map(json.loads, args.cases.read_text().splitlines()) if args.only in c["repo"] + c["head"]]
    rows = defaultdict(list)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for outcomes in pool.map(lambda case: run_case(case, args.clones, shlex.split(args.command)), cases):
            for outcome in outcomes:
                rows[outcome.row].append(outcome)
    totals = {row: [sum(o.hit for o in rows[row]), len(rows[row])] for row in sorted(rows)}
    for row, (hits, total) in totals.items():
        print(f"{row:44}{hits:5} of {total:<5}{hits / total:7.1%}")
        if args.wrong is not None and args.wrong in row:
            print("".join(f"    {o.detail}\n" for o in rows[row] if not o.good), end="")
    if args.json:
        args.json.write_text(json.dumps(totals))


if __name__ == "__main__":
    main()
