"""How the cost of `check`, `fix` and `audit` grows with a family, in processor time, git's included.

Each member is a back end with ten shared methods and four of its own. A branch guards one method in one member, or in
most of them, and the others lack it.

    python benchmarks/family_speed.py [--sizes 8 80]
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SHARED = """
    def {name}(self, key, limit=10):
{guard}        rows = self.client.{name}(self.table, key, limit=limit)
        if not rows:
            return []
        parsed = [self.parse(row) for row in rows]
        self.count += len(parsed)
        self.client.note_{own}(key)
        return parsed
"""
OWN = """
    def tune_{own}_{number}(self, level):
        self.client.{own}_option("level{number}", level)
        return self.client.describe_{own}(level)
"""
METHODS = ("get", "search", "scan", "insert", "update", "delete", "count_rows", "export", "merge", "reset")
GUARD = '        if not key:\n            raise ValueError("no key")\n'
COMMANDS = {"check": ["--base", "main"], "fix": ["--base", "main", "--diff"], "audit": []}
IDENTITY = {f"GIT_{role}_{field}": "benchmark" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")}


def member(number, is_guarded):
    own = f"store{number}"
    shared = (SHARED.format(name=name, own=own, guard=GUARD * (is_guarded and name == "get")) for name in METHODS)
    return f"class Store{number}:{''.join(shared)}{''.join(OWN.format(own=own, number=n) for n in range(4))}"


def build(root, size, guarded):
    def git(*arguments):
        subprocess.run(["git", "-C", root, *arguments], check=True, env=os.environ | IDENTITY)

    git("init", "-qb", "main")
    (root / "rules.yaml").write_text('version: 1\ngroups: [{name: stores, files: ["store*.py"]}]\n')
    for count in (0, guarded):
        for number in range(size):
            (root / f"store{number}.py").write_text(member(number, number < count))
        git("add", "-A")
        git("commit", "-qm", "Change")
        git("checkout", "-qB", "topic")


def seconds(root, command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    words = [sys.executable, "-m", "consistency", command, "-C", root, "--format", "json", *COMMANDS[command]]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode in (0, 1) and "if not key" in done.stdout, done.stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs=2, default=(8, 80))
    sizes = parser.parse_args().sizes
    for case, share in (("one member", 0), ("three quarters", 0.75)):
        times = []
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                build(Path(folder), size, max(round(share * size), 1))
                times.append({command: seconds(folder, command) for command in COMMANDS})
        for command in COMMANDS:
            small, large = (found[command] for found in times)
            print(f"{case:15} {command:6} {small:6.2f} s {large:6.2f} s {large / small:5.1f} times")


if __name__ == "__main__":
    main()
