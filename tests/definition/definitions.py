"""Siblings written as diffs: a line starts with `+` (head only), `-` (base only), or `|` or a space (both)."""

from textwrap import dedent, indent

import pytest
from scratch import rules_for


def side(diff, mark):
    return "".join(f"{line[1:]}\n" for line in dedent(diff).strip("\n").split("\n") if line[:1] in f"{mark}| ")


def unchanged(diff):
    return indent(side(diff, "-"), "|", lambda line: True)


def stage(repo, files, members=("a.py", "b.py"), extra=""):
    """Commits the base of each file, and leaves its head in the work tree. Without `b.py`, that is `a.py` unchanged."""
    files = {"a.py": files, "b.py": unchanged(files)} if isinstance(files, str) else files
    base = {name: text.encode() for name, diff in files.items() if (text := side(diff, "-")).strip()}
    repo.commit({"rules.yaml": rules_for(*members, extra=extra)} | base)
    repo.write({name: side(diff, "+").encode() for name, diff in files.items()})


def found(repo, *arguments):
    return [finding for finding in repo.findings(*arguments, notes=True) if finding["check"] == "definition"]


def told(repo):
    return sorted(f"{f['severity']} {f['path']}:{f['symbol']}" for f in found(repo))


def table(names, rows):
    return pytest.mark.parametrize(names, rows.values(), ids=[name.replace(" ", "_") for name in rows])


def store(more="", name="Store", top="", init="", flavour=""):
    """A class with `get` and `put`. `flavour` is "async" or nothing; `more` is a diff of further methods."""
    define, wait = ("async def", "await ") if flavour else ("def", "")
    methods = "".join(f"{line[:1] or '|'}{'    ' * bool(line[1:])}{line[1:]}\n" for line in _lines(more))
    return (
        "".join(f"{line}\n" for line in _lines(top))
        + f"|class {name}:\n|    def __init__(self, link):\n|        self.link = link\n"
        + "".join(f"{line[0]}        {line[1:]}\n" for line in _lines(init))
        + f"|\n|    {define} get(self, key):\n|        return {wait}self.link.read(key)\n"
        + f"|\n|    {define} put(self, key, value):\n|        {wait}self.link.write(key, value)\n"
        + methods
    )


def async_store(more="", name="AsyncStore", **parts):
    return store(more, name, flavour="async", **parts)


def _lines(diff):
    return dedent(diff).strip("\n").split("\n") if diff.strip() else []
