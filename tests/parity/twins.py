"""Siblings written as diffs: a line starts with `+` (head only), `-` (base only) or a space (both)."""

from textwrap import dedent, indent

import pytest
from scratch import rules_for

PARITY = ("guard", "flag", "signature", "code")
ALL_THAT_APPLIES = "checks: {guard: error, flag: error, signature: warning, code: warning}"
# Edits that only a `gpu` worker can have, then a statement that its sibling has too.
OWN_WORK = "".join(f"+self.gpu.{name}()\n" for name in ("sync", "pin", "warm", "trim")) + "|self.model.sync()\n"


def lines_of(diff):
    """The block is indented so that its marks stand in one column; `|` is a space that shows that column."""
    return [line or " " for line in dedent(diff).strip("\n").split("\n")] if diff.strip() else []


def side(diff, mark):
    lines = lines_of(diff)
    assert all(line[0] in "+-| " for line in lines), diff
    return "".join(f"{line[1:]}\n" for line in lines if line[0] in f"{mark}| ")


def unchanged(diff, mark="-"):
    """A file that stays as `diff` has it at the base, or with "+" at the head."""
    return indent(side(diff, mark), "|", lambda line: True)


def nested(diff, depth):
    return "".join(f"{line[0]}{'    ' * depth}{line[1:]}\n" for line in lines_of(diff))


def worker(entry="", *, top="", init="", more="", above="", base=""):
    """A class whose `train` starts with `entry`. The other parts go before, into and after that class."""
    return (
        nested(top, 0)
        + f"|class Worker{base and f'({base})'}:\n"
        + "|    def __init__(self, model, cfg):\n|        self.model = model\n|        self.cfg = cfg\n"
        + nested(init, 2)
        + nested(above, 1)
        + "|    def train(self, rows, limit):\n"
        + nested(entry, 2)
        + "|        loss = self.model.forward(rows, limit)\n|        self.model.backward(loss)\n|        return loss\n"
        + nested(more, 1)
    )


def method(name, body):
    return f"|def {name}(self):\n" + "".join(f"{line[0]}    {line[1:]}\n" for line in body.splitlines())


def gpu(entry, **more):
    return worker(entry, init="|self.gpu = Gpu()", **more)


def stage(repo, files, members=None, extra="", rules=None, bare=False):
    """Commits the base of each file, and leaves its head in the work tree. Unless `bare`, confidence plays no part."""
    extra = extra if bare or "checks:" in extra else f"{dedent(extra).strip()}\n{ALL_THAT_APPLIES}"
    rules = rules or rules_for(*(members or ("a.py", "b.py")), extra=extra)
    repo.commit({"rules.yaml": rules} | {name: side(diff, "-").encode() for name, diff in files.items()})
    repo.write({name: side(diff, "+").encode() for name, diff in files.items()})


def check(repo, *arguments, notes=False):
    report = repo.run("check", "--format", "json", *arguments).json
    assert not report["skipped"]
    return [f for f in report["findings"] if f["check"] in PARITY and (notes or f["severity"] != "note")]


def summary(findings):
    return sorted({f"{f['severity']} {f['check']} {f['verdict']} {f['path']}:{f['symbol']}" for f in findings})


def expect(repo, expected, *arguments):
    found = check(repo, *arguments, notes=True)
    told = [(finding["severity"], finding["message"], *finding["evidence"]) for finding in found]
    assert summary(f for f in found if f["severity"] != "note") == sorted(expected), told


def error(kind, symbol="Worker.train", verdict="missing", path="b.py"):
    return f"error {kind} {verdict} {path}:{symbol}"


def warning(kind, symbol="Worker.train", verdict="missing", path="b.py"):
    return f"warning {kind} {verdict} {path}:{symbol}"


def table(names, rows):
    return pytest.mark.parametrize(names, rows.values(), ids=[name.replace(" ", "_") for name in rows])
