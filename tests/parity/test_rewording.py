"""The same thing in other words is no difference, and a look-alike that behaves differently is one."""

from parity.twins import check, error, expect, stage, table, unchanged, warning, worker

RAISE = "+    raise ValueError('Bad.')\n"
ROWS_OR_LIMIT = "+if not rows or limit < 1:\n" + RAISE
TOO_MANY = "+if len(rows) > 8:\n" + RAISE
NAMED = "+too_many = len(rows) > 8\n"


@table(
    "ours, theirs",
    {
        "named condition": (worker(NAMED + "+if too_many:\n" + RAISE), worker(TOO_MANY)),
        "named limit": (worker("+most = 8\n+if len(rows) > most:\n" + RAISE), worker(TOO_MANY)),
        "constant": (worker("+if len(rows) > MOST:\n" + RAISE, top="+MOST = 8"), worker(TOO_MANY)),
        "two guards for one or": (worker(ROWS_OR_LIMIT), worker(f"+if not rows:\n{RAISE}+if limit < 1:\n{RAISE}")),
        "imported name": (
            worker("+assert not math.isnan(limit)", top="+import math"),
            worker("+assert not isnan(limit)", top="+from math import isnan"),
        ),
        "module alias": (
            worker("+assert numpy.isfinite(limit)", top="|import numpy"),
            worker("+assert np.isfinite(limit)", top="|import numpy as np"),
        ),
        "else for continue": (
            worker("|for row in rows:\n+    if row.done:\n+        continue\n|    feed(row)"),
            worker(
                "|for row in rows:\n-    feed(row)\n+    if row.done:\n+        pass\n+    else:\n+        feed(row)"
            ),
        ),
    },
)
def test_the_same_guard_in_other_words(repo, ours, theirs):
    stage(repo, {"a.py": ours, "b.py": theirs})
    expect(repo, [])


@table(
    "ours, theirs",
    {
        "other constant": (worker(TOO_MANY), worker("+if len(rows) > MOST:\n" + RAISE, top="+MOST = 9")),
        "stale condition": (worker(TOO_MANY), worker(NAMED + "+rows.extend(more())\n+if too_many:\n" + RAISE)),
        "reassigned limit": (worker(TOO_MANY), worker("+most = 8\n+most += 1\n+if len(rows) > most:\n" + RAISE)),
        "half of an or": (worker(ROWS_OR_LIMIT), worker("+if not rows:\n" + RAISE)),
        "other error for one half": (
            worker(ROWS_OR_LIMIT),
            worker(f"+if not rows:\n{RAISE}+if limit < 1:\n+    raise TypeError('Bad.')"),
        ),
        "two guards for one and": (
            worker("+if not rows and limit < 1:\n" + RAISE),
            worker(f"+if not rows:\n{RAISE}+if limit < 1:\n{RAISE}"),
        ),
        "name from another module": (
            worker("+assert not math.isnan(limit)", top="+import math"),
            worker("+assert not isnan(limit)", top="+from tensors import isnan"),
        ),
    },
)
def test_a_guard_that_only_looks_the_same(repo, ours, theirs):
    stage(repo, {"a.py": ours, "b.py": theirs}, extra="leader: a.py")
    assert "error" in {finding["severity"] for finding in check(repo)}


@table(
    "diff, expected",
    {
        "bare raise": ("|try:\n|    feed(rows)\n|except OSError as error:\n-    raise error\n+    raise", []),
        "another error": (
            "|try:\n|    feed(rows)\n|except OSError as error:\n|    error = wrap(error)\n-    raise\n+    raise error",
            [warning("code")],
        ),
        "name at hand": ("|size = len(rows)\n-reserve(len(rows), limit)\n+reserve(size, limit)", []),
        "value from before a call": (
            "|start = clock()\n|feed(rows)\n-record(clock(), limit)\n+record(start, limit)",
            [warning("code")],
        ),
        "shared list": ("|seen = []\n-visit(rows, [])\n+visit(rows, seen)", [warning("code")]),
    },
)
def test_an_edit_that_only_respells(repo, diff, expected):
    stage(repo, {"a.py": worker(diff), "b.py": unchanged(worker(diff))})
    expect(repo, expected)


def split_off(diff):
    """The class gets a new name, and an empty heir takes over the old one."""
    return diff.replace("|class Worker:", "-class Worker:\n+class Core:") + "+class Worker(Core):\n+    pass\n"


def test_guards_are_not_new_because_their_class_left_its_name_to_an_heir(repo):
    stage(repo, {"a.py": split_off(worker("|assert rows")), "b.py": split_off(worker())})
    expect(repo, [])


@table("theirs, symbol", {"both": (split_off(worker()), "Core.train"), "one": (worker(), "Worker.train")})
def test_edits_are_seen_in_a_class_that_left_its_name_to_an_heir(repo, theirs, symbol):
    stage(repo, {"a.py": split_off(worker("+assert rows\n+self.model.clip(limit)")), "b.py": theirs})
    expect(repo, [error("guard", symbol), warning("code", symbol)])


def test_optional_parameters_are_not_one_because_they_are_used_alike(repo):
    ours = (
        "-def pack(rows, width=None):\n+def pack(rows):\n-    if width is None:\n-        warn('No.')\n|    return rows"
    )
    theirs = "|def pack(rows, fast=False, shape=None):\n|    if shape is None:\n|        warn('No.')\n|    return rows"
    stage(repo, {"a.py": ours, "b.py": theirs})
    expect(repo, [])


def test_a_name_that_both_dropped_is_not_paired_with_the_siblings_next_one(repo):
    ours = (
        "|def run(rows):\n-    ids, extra = make(rows)\n-    return ids, extra\n+    ids = make(rows)\n+    return ids,"
    )
    theirs = "|def run(rows):\n-    ids, odds, extra = make(rows)\n-    return ids, odds, extra\n"
    stage(repo, {"a.py": ours, "b.py": theirs + "+    ids, odds = make(rows)\n+    return ids, odds"})
    expect(repo, [])


@table(
    "theirs, expected", {"its flavour": ("SYNC", []), "another mode": ("BATCH", [warning("code", verdict="conflict")])}
)
def test_twins_name_their_own_flavour(repo, theirs, expected):
    ours = worker("+announce(rows, Mode.ASYNC)").replace("def train", "async def train")
    stage(repo, {"a.py": ours, "b.py": worker(f"+announce(rows, Mode.{theirs})")}, extra="leader: a.py")
    expect(repo, expected)


@table("name", {"the same guard": "status", "its own version": "code"})
def test_a_guard_that_both_changed_beyond_recognition_is_a_conflict(repo, name):
    ours = worker("-assert rows.status == 200\n+assert rows.status < 300")
    theirs = worker(f"-assert rows.{name} == 200\n+assert rows.{name} in (201, 204)")
    stage(repo, {"a.py": ours, "b.py": theirs}, extra="leader: a.py")
    expect(repo, [error("guard", verdict="conflict")])
