"""The same statement in another place is not the same edit, and a new order is a change."""

from parity.twins import check, stage, table, unchanged, worker
from scratch import rules_for

BRANCHES = "|if limit:\n|    self.model.cap()\n{}|else:\n|    self.model.free()\n{}"
INVERTED = "|if not limit:\n|    self.model.free()\n{}|else:\n|    self.model.cap()\n{}"
NOTE = "+    self.model.note(rows)\n"
LOCKED = "|with self.cfg.reading:\n|    self.model.peek()\n{}|with self.cfg.writing:\n|    self.model.poke()\n{}"
RETRIED = "|try:\n|    self.model.push(rows)\n{}|except OSError:\n|    self.model.undo()\n{}"
LOOP = "|for row in rows:\n|    self.model.push(row)\n"


def lacking(repo, ours, theirs):
    stage(repo, {"a.py": worker(ours), "b.py": worker(theirs)}, extra="leader: a.py")
    return check(repo)


@table(
    "ours, theirs",
    {
        "other branch": (BRANCHES.format(NOTE, ""), BRANCHES.format("", NOTE)),
        "same arm of an inverted if": (BRANCHES.format(NOTE, ""), INVERTED.format(NOTE, "")),
        "one branch of two": (BRANCHES.format(NOTE, NOTE), BRANCHES.format("", NOTE)),
        "other with": (LOCKED.format(NOTE, ""), LOCKED.format("", NOTE)),
        "handler": (RETRIED.format(NOTE, ""), RETRIED.format("", NOTE)),
        "inside the loop": (LOOP + "+self.model.note(rows)", LOOP + NOTE),
        "after the loop": (LOOP + NOTE, LOOP + "+self.model.note(rows)"),
        "under a condition": ("+self.model.note(rows)", "+if limit:\n" + NOTE),
        "other order": ("+self.model.open()\n|self.model.push(rows)", "|self.model.push(rows)\n+self.model.open()"),
        "flag before the work": ("|warm(rows)\n+self.ready = True", "+self.ready = True\n|warm(rows)"),
        "narrower try": (
            "-warm(rows)\n-push(rows)\n+try:\n+    warm(rows)\n+    push(rows)\n+finally:\n+    cool()",
            "-warm(rows)\n+try:\n+    warm(rows)\n+finally:\n+    cool()\n|push(rows)",
        ),
    },
)
def test_elsewhere_is_not_the_port(repo, ours, theirs):
    assert lacking(repo, ours, theirs)


@table(
    "ours, theirs",
    {
        "other arm of an inverted if": (BRANCHES.format(NOTE, ""), INVERTED.format("", NOTE)),
        "after an early exit": (
            "|if limit:\n|    self.model.cap()\n" + NOTE,
            "|if not limit:\n|    return None\n|self.model.cap()\n+self.model.note(rows)",
        ),
        "under the sibling's own with": (
            "|self.model.push(rows)\n+self.model.note(rows)",
            "|with self.cfg.lock:\n|    self.model.push(rows)\n" + NOTE,
        ),
        "order of unrelated assignments": (
            "|size = len(rows)\n+most = limit * 2",
            "+most = limit * 2\n|size = len(rows)",
        ),
        "order beside a log": ("|print('Go')\n+self.model.note(rows)", "+self.model.note(rows)\n|print('Go')"),
    },
)
def test_the_same_place_written_another_way(repo, ours, theirs):
    assert lacking(repo, ours, theirs) == []


HANDLERS = "|try:\n|    push(rows)\n-except {0}:\n-    one()\n|except {1}:\n|    two()\n+except {0}:\n+    one()"
REORDERED = {
    "calls": (worker("-self.cfg.save()\n|self.cfg.update(rows)\n+self.cfg.save()"), "code"),
    "read and write": (worker("-last = self.cfg.size\n|self.cfg.size = limit\n+last = self.cfg.size"), "code"),
    "guard above its work": (worker("+assert rows\n|self.model.push(rows)\n-assert rows"), "guard"),
    "handlers": (worker(HANDLERS.format("OSError", "TimeoutError")), "code"),
    "decorators": (worker(above="-@cached\n|@traced\n+@cached"), "signature"),
}


@table("diff, kind", REORDERED)
def test_a_new_order_is_a_change(repo, diff, kind):
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    assert [finding["check"] for finding in check(repo)] == [kind]


@table("diff, kind", REORDERED)
def test_a_new_order_in_both(repo, diff, kind):
    stage(repo, {"a.py": diff, "b.py": diff})
    assert check(repo, notes=True) == []


@table(
    "body",
    {
        "assignments": "-size = len(rows)\n|most = limit * 2\n+size = len(rows)",
        "guards": "-assert rows\n|assert limit\n+assert rows",
        "handlers of unrelated errors": HANDLERS.format("KeyError", "OSError"),
    },
)
def test_an_order_that_changes_nothing(repo, body):
    stage(repo, {"a.py": worker(body), "b.py": unchanged(worker(body))})
    assert check(repo, notes=True) == []


def test_edits_with_no_counterpart_are_counted_and_not_called_in_sync(repo):
    stage(repo, {"a.py": worker("-self.model.tune(1)\n+self.model.tune(2)"), "b.py": worker()})
    assert repo.run("check", "--format", "json").json["unmatched"] == 1
    assert "in sync" not in repo.run("check").out


def test_an_emptied_sibling_is_not_in_sync(repo):
    stage(repo, {"a.py": worker("+assert rows"), "b.py": worker().replace("|", "-")})
    assert "in sync" not in repo.run("check").out


def test_a_move_into_a_new_else_is_not_in_sync(repo):
    head = "def run(db, name):\n    if not name:\n        return\n"
    before = f"{head}    elif name[0]:\n        db.hide(name)\n        db.mark(name)\n"
    after = f"{head}    else:\n        if name[0]:\n            db.hide(name)\n        db.mark(name)\n"
    repo.commit({"rules.yaml": rules_for("a.py", "b.py"), "a.py": before, "b.py": before})
    repo.write({"a.py": after})
    assert "1 edit had no counterpart" in " ".join(repo.run("check").out.split())


@table("result, is_in_sync", {"the same work": ("base", True), "more work": ("max(base, 0)", False)})
def test_a_helper_is_in_sync_only_if_it_does_what_the_code_did(repo, result, is_in_sync):
    work = "    base = item.cost * item.count\n    log.note(base)\n"
    before = f"def total(item, log):\n{work}    log.add(base)\n"
    after = f"def _price(item, log):\n{work}    return {result}\n"
    after += "def total(item, log):\n    base = _price(item, log)\n    log.add(base)\n"
    repo.commit({"rules.yaml": rules_for("a.py", "b.py"), "a.py": before, "b.py": before})
    repo.write({"a.py": after})
    assert ("in sync" in repo.run("check").out) is is_in_sync


WORK = "    base = item.cost * item.count\n    log.note(base)\n    log.add(base)\n"
SPELLED_OUT = f"def total(item, log):\n{WORK}"
UNDER_A_LOCK = f"def _total(item, log):\n{WORK}def total(item, log):\n    with log.lock:\n        _total(item, log)\n"


@table("before, after", {"comes": (SPELLED_OUT, UNDER_A_LOCK), "goes": (UNDER_A_LOCK, SPELLED_OUT)})
def test_a_lock_around_a_helper_is_not_in_sync(repo, before, after):
    repo.commit({"rules.yaml": rules_for("a.py", "b.py"), "a.py": before, "b.py": before})
    repo.write({"a.py": after})
    assert "in sync" not in repo.run("check").out
