"""The `guard` check: what counts as the same guard."""

import pytest
from parity.guards import DECORATOR, EMPTY, FUNCTION, HELPER, LIMIT, changed, exit_changed, guard
from parity.twins import check, error, expect, stage, table, unchanged, worker


def reversed_diff(diff):
    return "".join({"+": "-", "-": "+"}.get(line[0], line[0]) + line[1:] for line in diff.splitlines(True))


ADDED = {
    "if raise": worker(EMPTY),
    "on one line": worker("+if not rows: raise ValueError('No rows.')"),
    "assert": worker("+assert rows, 'No rows.'"),
    "early return": worker(guard("not rows", "return")),
    "early return of a value": worker(guard("not rows", "return 0.0")),
    "logs then raises": worker("+if not rows:\n+    print('Empty')\n+    raise ValueError"),
    "not implemented": worker(guard("limit is None", "raise NotImplementedError('Needs a limit.')")),
    "nested conditions": worker("+if limit:\n+    if len(rows) > limit:\n+        raise ValueError('Too many.')"),
    "with an elif": worker(EMPTY + "\n+elif limit < 0:\n+    raise ValueError('Negative.')"),
    "continue": worker("|for row in rows:\n+    if row is None:\n+        continue\n|    self.model.feed(row)"),
    "break": worker("|for row in rows:\n+    if row is None:\n+        break\n|    self.model.feed(row)"),
    "in a with": worker("|with self.model.lock:\n+    assert rows\n|    self.model.feed(rows)"),
    "in a handler": worker("|try:\n|    self.model.feed(rows)\n|except OSError:\n+    assert limit\n|    retry()"),
    "in a nested function": worker("|def feed(row):\n+    assert row\n|    self.model.feed(row)\n|feed(rows)"),
    "on a result": worker("|size = self.model.size(rows)\n" + guard("size > limit")),
    "else that raises": worker("|if limit:\n|    self.model.cap(limit)\n+else:\n+    raise ValueError('No limit.')"),
    "beside another with the same error": worker(guard("limit < 0", mark="|") + guard("not rows")),
    "second on one value": worker(guard("limit < 0", mark="|") + guard("limit > 100")),
    "before another on one value": worker(guard("limit > 100") + guard("limit < 0", mark="|")),
    "second assert on one value": worker("|assert limit > 0\n+assert limit < 100"),
    "repeated after a write": worker("|assert rows\n|rows = self.model.filter(rows)\n+assert rows"),
    "method helper": worker("+self._check(rows)", more=HELPER),
    "older method helper": worker("+self._check(rows)", more=unchanged(HELPER, "+")),
    "function helper": worker("+require(rows)", top=FUNCTION),
    "decorator": worker(top=DECORATOR, above="+@needs_rows"),
    "older decorator": worker(top=unchanged(DECORATOR, "+"), above="+@needs_rows"),
    "standard library": worker(guard("math.isnan(limit)"), top="+import math"),
    "new constant": worker(guard("len(rows) > MOST"), top="+MOST = 8"),
    "new exception class": worker(guard("not rows", "raise Empty()"), top="+class Empty(Exception):\n+    pass"),
}
ALTERED = {
    "limit": changed("len(rows) > 8", "len(rows) > 16"),
    "operator": changed("len(rows) > 8", "len(rows) >= 8"),
    "direction": changed("len(rows) > limit", "len(rows) < limit"),
    "negated": changed("rows", "not rows"),
    "is to is not": changed("limit is None", "limit is not None"),
    "and to or": changed("not rows and not limit", "not rows or not limit"),
    "widened": changed("not rows", "not rows or limit < 0"),
    "narrowed": changed("not rows or limit < 0", "not rows"),
    "other parameter": changed("rows is None", "limit is None"),
    "operands swapped": changed("len(rows) - limit > 0", "limit - len(rows) > 0"),
    "allowed texts": changed("limit not in ('a', 'b')", "limit not in ('a', 'b', 'c')"),
    "any to all": changed("any(rows)", "all(rows)"),
    "disabled": changed("not rows", "False and not rows"),
    "assert": "-assert limit > 0\n+assert limit > 1",
    "exception type": exit_changed("raise ValueError('No.')", "raise TypeError('No.')"),
    "raise to return": exit_changed("raise ValueError('No.')", "return None"),
    "return to raise": exit_changed("return None", "raise ValueError('No.')"),
    "raise to a log": exit_changed("raise ValueError('No.')", "print('No.')"),
    "raise to pass": exit_changed("raise ValueError('No.')", "pass"),
    "log to raise": exit_changed("print('No.')", "raise ValueError('No.')"),
    "log gains a raise": "|if not rows:\n|    print('No.')\n+    raise ValueError('No.')",
    "assert to raise": "-assert rows\n" + EMPTY,
    "put under a condition": "-assert rows\n+if limit:\n+    assert rows",
    "taken out of a condition": "-if limit:\n-    assert rows\n+assert rows",
    "moved into a shared branch": "-assert rows\n|if limit:\n+    assert rows\n|    self.model.cap(limit)",
    "moved out of a shared branch": "+assert rows\n|if limit:\n-    assert rows\n|    self.model.cap(limit)",
}
EDITS = (
    {f"added {name}": diff for name, diff in ADDED.items()}
    | {f"removed {name}": reversed_diff(diff) for name, diff in ADDED.items()}
    | {f"changed {name}": worker(diff) for name, diff in ALTERED.items()}
)


@table("diff", EDITS)
def test_in_one_sibling_only(repo, diff):
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    found = check(repo, notes=True)
    errors = {(f["check"], f["path"], f["symbol"]) for f in found if f["severity"] == "error"}
    assert errors == {("guard", "b.py", "Worker.train")}, [(f["severity"], f["message"], f["evidence"]) for f in found]


@table("diff", EDITS)
def test_in_both_siblings(repo, diff):
    stage(repo, {"a.py": diff, "b.py": diff})
    assert check(repo, notes=True) == []


@table("diff", EDITS)
def test_when_the_sibling_was_there_first(repo, diff):
    stage(repo, {"a.py": diff, "b.py": unchanged(diff, "+")})
    expect(repo, [])


def test_in_the_other_direction(repo):
    stage(repo, {"a.py": worker(), "b.py": worker(EMPTY)})
    [finding] = check(repo)
    assert (finding["path"], finding["symbol"]) == ("a.py", "Worker.train")
    assert finding["source"] == {"path": "b.py", "symbol": "Worker.train", "line": 6, "end_line": 7}
    assert repo.run("check").code == 1


def test_each_sibling_gets_another_guard(repo):
    stage(repo, {"a.py": worker(EMPTY), "b.py": worker("+assert limit > 0")})
    expect(repo, [error("guard"), error("guard", path="a.py")])


CONFLICTS = {
    "limit": (LIMIT, guard("len(rows) > 16")),
    "operator": (LIMIT, guard("len(rows) >= 8")),
    "direction": (LIMIT, guard("len(rows) < 8")),
    "direction between names": (guard("len(rows) > limit"), guard("len(rows) < limit")),
    "polarity": (EMPTY, guard("rows")),
    "polarity of is": (guard("limit is None"), guard("limit is not None")),
    "and for or": (guard("not rows or not limit"), guard("not rows and not limit")),
    "limits swapped": (guard("len(rows) > 8 or limit > 2"), guard("len(rows) > 2 or limit > 8")),
    "text": (guard("limit == 'none'"), guard("limit == 'all'")),
    "exception type": (EMPTY, guard("not rows", "raise TypeError('No rows.')")),
    "assert limit": ("+assert limit > 0", "+assert limit > 1"),
    "changed limit": (changed("len(rows) > 8", "len(rows) > 16"), changed("len(rows) > 8", "len(rows) > 32")),
    "changed exception": (exit_changed("raise OSError", "raise TypeError"), exit_changed("raise OSError", "raise Bad")),
}


@table("ours, theirs", CONFLICTS)
@pytest.mark.parametrize("age", ["new", "older"])
def test_a_different_version_is_a_conflict(repo, ours, theirs, age):
    stage(repo, {"a.py": worker(ours), "b.py": worker(theirs if age == "new" else unchanged(theirs, "+"))})
    found = {(f["check"], f["severity"], f["verdict"]) for f in check(repo)}
    assert found == {("guard", "error", "conflict")}


NOT_THE_SAME = {
    "a comment": worker("+# if not rows: raise ValueError('No rows.')"),
    "a docstring": worker("+'''if not rows: raise ValueError'''"),
    "a log of the value": worker("+print(rows, ValueError)"),
    "only warns": worker(guard("not rows", "print('No rows.')")),
    "only passes": worker(guard("not rows", "pass")),
    "returns instead": worker(guard("not rows", "return None")),
    "forgot to raise": worker(guard("not rows", "ValueError('No rows.')")),
    "on another parameter": worker(guard("not limit")),
    "weakened by and": worker(guard("not rows and limit")),
    "disabled": worker(guard("False and not rows")),
    "under if False": worker("+if False:\n+    if not rows:\n+        raise ValueError('No rows.')"),
    "under a condition": worker("+if limit:\n+    if not rows:\n+        raise ValueError('No rows.')"),
    "in a loop": worker("+for _ in range(limit):\n+    if not rows:\n+        raise ValueError('No rows.')"),
    "in an unused inner function": worker("+def check():\n+    if not rows:\n+        raise ValueError('No rows.')"),
    "swallowed": worker("+try:\n+    if not rows:\n+        raise ValueError('No.')\n+except ValueError:\n+    pass"),
    "after the return": worker(more="+    if not rows:\n+        raise ValueError('No rows.')"),
    "after the work": worker().replace("|        return", "+        if not rows: raise ValueError()\n|        return"),
    "in another method": worker(more=HELPER.replace("_check", "score")),
    "in a helper never called": worker(more=HELPER),
    "helper under a condition": worker("+if limit:\n+    self._check(rows)", more=HELPER),
    "helper after the return": worker(more="+    self._check(rows)\n" + HELPER),
    "helper given another value": worker("+self._check(limit)", more=HELPER),
    "helper named but not called": worker("+self._check", more=HELPER),
    "helper with another exception": worker("+self._check(rows)", more=HELPER.replace("ValueError", "TypeError")),
    "helper with the opposite test": worker("+self._check(rows)", more=HELPER.replace("not rows", "rows")),
    "helper that only logs": worker("+self._check(rows)", more=HELPER.replace("raise ValueError", "print")),
    "helper with a dead guard": worker("+self._check(rows)", more=HELPER.replace("rows):", "rows):\n+    return")),
    "decorator not applied": worker(top=DECORATOR),
}


@table("sibling", NOT_THE_SAME)
def test_touching_the_sibling_is_not_enough(repo, sibling):
    stage(repo, {"a.py": worker(EMPTY), "b.py": sibling})
    assert ("guard", "error") in {(f["check"], f["severity"]) for f in check(repo) if f["source"]["path"] == "a.py"}


@table(
    "ours, theirs",
    {
        "half of a condition": (guard("not rows or len(rows) > limit"), guard("len(rows) > limit")),
        "one of two guards": (guard("limit < 0") + guard("limit > 9"), guard("limit < 0")),
        "one of two asserts": ("+assert rows\n+assert len(rows) < limit", "+assert len(rows) < limit"),
        "one of two clauses": (EMPTY + "\n+elif limit < 0:\n+    raise ValueError('Negative.')", EMPTY),
        "any for all": (guard("any(row is None for row in rows)"), guard("all(row is None for row in rows)")),
        "operands swapped": (guard("len(rows) - limit == 1"), guard("limit - len(rows) == 1")),
        "name for a limit": (LIMIT, guard("len(rows) > limit")),
        "other type": (guard("not isinstance(rows, list)"), guard("not isinstance(rows, dict)")),
        "assert for raise": (guard("limit is None"), "+assert limit is None"),
        "early return for a helper's": (guard("not rows", "return"), "+self._skip(rows)"),
        "same edit in another guard": (
            changed("len(rows) > 8", "len(rows) > 16") + "\n" + guard("limit > 8", mark="|"),
            guard("len(rows) > 8", mark="|") + changed("limit > 8", "limit > 16"),
        ),
        "removed another guard": ("-assert rows\n|assert limit", "|assert rows\n-assert limit"),
    },
)
def test_part_of_the_change_is_not_enough(repo, ours, theirs):
    skip = "|def _skip(self, rows):\n|    if not rows:\n|        return"
    stage(repo, {"a.py": worker(ours, more=skip), "b.py": worker(theirs, more=skip)})
    assert ("guard", "error") in {(f["check"], f["severity"]) for f in check(repo) if f["source"]["path"] == "a.py"}


@table(
    "theirs",
    {
        "another limit": HELPER.replace("not rows", "len(rows) > 16"),
        "another exception": HELPER.replace("not rows", "len(rows) > 8").replace("ValueError", "TypeError"),
        "no guard": "+def _check(self, rows):\n+    pass",
    },
)
def test_new_helpers_of_one_name_must_agree(repo, theirs):
    ours = HELPER.replace("not rows", "len(rows) > 8")
    stage(repo, {"a.py": worker("+self._check(rows)", more=ours), "b.py": worker("+self._check(rows)", more=theirs)})
    assert {(f["check"], f["severity"]) for f in check(repo)} == {("guard", "error")}


def test_a_method_new_in_both_must_have_the_same_guards(repo):
    method = "+def score(self, rows):\n{}+    scores = self.model.score(rows)\n+    return sorted(scores)"
    stage(repo, {"a.py": worker(more=method.format("+    assert rows\n")), "b.py": worker(more=method.format(""))})
    expect(repo, [error("guard", "Worker.score")])


def test_a_new_override_that_only_guards(repo):
    base = "|class Base:\n|    def score(self, rows):\n|        return self.model.score(rows)"
    override = "+def score(self, rows):\n+    assert rows\n+    return super().score(rows)"
    own = "|def score(self, rows):\n|    return self.model.score(rows)"
    stage(repo, {"a.py": worker(top=base, base="Base", more=override), "b.py": worker(top=base, base="Base", more=own)})
    assert [f["check"] for f in check(repo, notes=True)] == ["guard"]


def test_a_guard_in_both_branches_is_not_met_by_one(repo):
    branches = "|if limit:\n+    assert rows\n|    cap()\n|else:\n{}|    free()"
    stage(repo, {"a.py": worker(branches.format("+    assert rows\n")), "b.py": worker(branches.format(""))})
    expect(repo, [error("guard")])


def test_a_guard_in_the_other_branch_is_not_the_same(repo):
    branches = "|if limit:\n{}|    cap()\n|else:\n{}|    free()"
    new = "+    assert rows\n"
    stage(repo, {"a.py": worker(branches.format(new, "")), "b.py": worker(branches.format("", new))})
    expect(repo, [error("guard", verdict="conflict"), error("guard", verdict="conflict", path="a.py")])


def test_a_guard_in_a_branch_is_met_by_one_at_the_entry(repo):
    stage(
        repo,
        {
            "a.py": worker("|if limit:\n+    assert rows\n|    cap()"),
            "b.py": worker("|assert rows\n|if limit:\n|    cap()"),
        },
    )
    expect(repo, [])


@table(
    "ours, theirs",
    {
        "returned value": (guard("not rows", "return 0"), guard("not rows", "return 1")),
        "continue or break": (
            "|for row in rows:\n+    if not row: continue\n|    feed(row)",
            "|for row in rows:\n+    if not row: break\n|    feed(row)",
        ),
        "status code": (guard("not rows", "raise Refused(400)"), guard("not rows", "raise Refused(500)")),
        "argument of a helper": ("+at_most(rows, 8)", "+at_most(rows, 16)"),
        "local limit": ("+most = 8\n+assert len(rows) < most", "+most = 16\n+assert len(rows) < most"),
    },
)
def test_what_a_guard_does_and_is_given_counts(repo, ours, theirs):
    top = "|def at_most(items, size):\n|    assert len(items) <= size"
    stage(repo, {"a.py": worker(ours, top=top), "b.py": worker(theirs, top=top)})
    assert "conflict" in {f["verdict"] for f in check(repo)}


@table(
    "ours",
    {
        "returned value": exit_changed("return 0", "return 1"),
        "argument of a helper": "-at_most(rows, 8)\n+at_most(rows, 16)",
        "helper replaced by a weaker one": "-at_most(rows, 8)\n+at_least(rows, 8)",
        "swallowed": "-assert rows\n+try:\n+    assert rows\n+except AssertionError:\n+    pass",
        "commented out": "-assert rows\n+# assert rows",
        "exits the process": guard("not rows", "sys.exit(1)"),
    },
)
def test_other_forms_of_guard(repo, ours):
    top = "|def at_most(items, n):\n|    assert len(items) <= n\n|def at_least(items, n):\n|    assert len(items) >= n"
    stage(repo, {"a.py": worker(ours, top=top), "b.py": unchanged(worker(ours, top=top))})
    assert "guard" in {f["check"] for f in check(repo) if f["severity"] == "error"}
