"""`make demo`: one worker has just got the readiness guard, and `consistency` brings it to the other two."""

import argparse
import ast
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

EXAMPLES = Path(__file__).resolve().parent
FIRST_WORKER = "dtensor_policy_worker.py"
ENUM_MODULE = "prepared_state.py"
BRANCH = "readiness-guard"


class Commits(NamedTuple):
    base: str  # `main`: no worker has the guard
    head: str  # the branch that is checked out: one worker has it


def build_repository(root: Path) -> Commits:
    """Makes a git repository in `root`, which must be empty or absent, with the example as `workers/`."""
    (root / "workers").mkdir(parents=True)
    git(root, "init", "--quiet", "--initial-branch=main", "--template=")
    sources = {path.name: path.read_text("utf-8") for path in (EXAMPLES / "workers").glob("*.py")}
    before = {f"workers/{name}": without_guard(text) for name, text in sources.items() if name != ENUM_MODULE}
    rules = (EXAMPLES.parent / "rules.yaml").read_text("utf-8").replace("examples/workers/", "workers/")
    base = commit(root, "Add the policy workers", {**before, "rules.yaml": rules})
    git(root, "checkout", "--quiet", "-b", BRANCH)
    guarded = {f"workers/{name}": sources[name] for name in (FIRST_WORKER, ENUM_MODULE)}
    return Commits(base, commit(root, "Refuse to run an unprepared worker", guarded))


def without_guard(source: str) -> str:
    """The source without the imports, assignments and `if` statements that name `PreparedState`."""
    dropped: set[int] = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom | ast.Assign | ast.If) and "PreparedState" in ast.unparse(node):
            dropped.update(range(node.lineno, (node.end_lineno or node.lineno) + 1))
    return "".join(line for number, line in enumerate(source.splitlines(keepends=True), 1) if number not in dropped)


def commit(root: Path, message: str, files: dict[str, str]) -> str:
    for name, text in files.items():
        (root / name).write_bytes(text.encode())
    git(root, "add", "--", *files)
    git(root, "-c", "user.name=Demo", "-c", "user.email=demo@example.invalid", "commit", "--quiet", "-m", message)
    return git(root, "rev-parse", "HEAD")


def git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=root, env=environment(), check=True, stdout=subprocess.PIPE)
    return done.stdout.decode().strip()


def environment() -> dict[str, str]:
    """The user's hooks and signing, or a `GIT_DIR` that names their repository, must not reach the scratch one."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return {**kept, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "PYTHONDONTWRITEBYTECODE": "1"}


def step(root: Path, story: str, command: str, expected_exit: int = 0) -> None:
    print(f"\n# {story}\n$ {command}", flush=True)
    module = command.removeprefix("python -m ").split()
    code = subprocess.run([sys.executable, "-m", *module], cwd=root, env=environment()).returncode
    if code != expected_exit:
        sys.exit(f"`{command}` exited with {code}, and the demo expected {expected_exit}.")


def tell_story(root: Path) -> None:
    build_repository(root)
    step(root, "A branch gave one of three workers a guard. Each is now used unprepared:", "python -m workers")
    step(root, "What did the other two miss?", "consistency check", expected_exit=1)
    step(root, "Port it.", "consistency fix")
    step(root, "Check again.", "consistency check")
    step(root, "All three now say what to do:", "python -m workers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path, help="keep the repository here (default: delete it)")
    directory = parser.parse_args().directory
    if directory is None:
        with tempfile.TemporaryDirectory(prefix="consistency-demo-") as scratch:
            tell_story(Path(scratch))
    elif directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        parser.error(f"{directory} is in use. Name a new or an empty directory.")
    else:
        tell_story(directory)


if __name__ == "__main__":
    main()
