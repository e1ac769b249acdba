"""Finds a project's clone in the folder that `--clones` names."""

from pathlib import Path


def find_clone(clones: Path, project: str) -> Path:
    """`project` is `OWNER/NAME`. The clone may be bare."""
    name = project.partition("/")[2]
    for folder in (name, f"{name}.git", project, project.replace("/", "+") + "/repo", project.replace("/", "+")):
        if (clones / folder / "HEAD").exists() or (clones / folder / ".git").exists():
            return clones / folder
    raise SystemExit(f"Found no clone of {project} in {clones}. Clone it there as `{name}`.")
