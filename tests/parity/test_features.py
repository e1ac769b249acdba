"""A feature that is spread over many statements reads as one item, with one id."""

import pytest
from parity.twins import check, stage, unchanged


def step(number, extra=""):
    body = f"|    rows = load{number}(rows)\n+    trace(rows, {number})\n|    return rows\n"
    return f"|def step{number}(rows):\n{extra}{body}"


def traced(repo, steps, extra=""):
    diff = "+from tracing import trace\n" + step(0, extra) + "".join(map(step, range(1, steps)))
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    return check(repo)


@pytest.mark.parametrize(("form", "mark"), [("terminal", "warning["), ("markdown", "⚠️ **")])
@pytest.mark.parametrize(("steps", "items"), [(2, 2), (3, 1), (20, 1)])
def test_many_changes_with_one_new_name_are_one_item(repo, form, mark, steps, items):
    found = traced(repo, steps)
    report = repo.run("check", "--format", form).stdout.decode()
    assert report.count(mark) == items
    assert len({finding["change"] for finding in found}) == steps
    assert (found[0]["feature"] in report) is (items == 1)


def test_a_guard_stays_apart(repo):
    found = traced(repo, 4, extra="+    assert rows\n")
    assert [finding["check"] for finding in found if finding["feature"] is None] == ["guard"]


def test_unrelated_changes_in_different_functions_are_no_feature(repo):
    diff = "".join(step(number).replace("trace", f"note{number}") for number in range(4))
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    assert [finding["feature"] for finding in check(repo)] == [None] * 4


@pytest.mark.parametrize(("key", "waived"), [("feature", 4), ("change", 1), ("id", 1)])
def test_each_kind_of_id_waives_what_it_names(repo, key, waived):
    name = traced(repo, 4, extra="+    assert rows\n")[-1][key]
    repo.git("commit", "-am", f"Trace\n\nConsistency-Waive: {name} Only this one is traced.")
    assert [f["check"] for f in check(repo, "--base", "HEAD~") if f["waived"]] == ["code"] * waived


def test_fix_ports_a_feature_by_its_id(repo):
    name = traced(repo, 4, extra="+    assert rows\n")[-1]["feature"]
    repo.run("fix", "--only", name)
    assert [finding["check"] for finding in check(repo)] == ["guard"]


def test_the_id_is_the_same_in_every_release(repo):
    assert {finding["feature"] for finding in traced(repo, 4)} == {"c344816b"}


def test_the_id_survives_an_edit_that_both_siblings_get(repo):
    name = traced(repo, 4)[0]["feature"]
    repo.write({path: repo.read(path).replace("step0(rows)", "step0(rows, fast=True)") for path in ("a.py", "b.py")})
    assert {finding["feature"] for finding in check(repo)} == {name}


def test_notes_belong_to_no_feature(repo):
    steps = "|import gpu\n|def run(rows):\n" + "".join(f"|    step{n}()\n+    gpu.mark{n}()\n" for n in range(3))
    stage(repo, {"a.py": steps, "b.py": unchanged(steps).replace("|import gpu\n", "")})
    assert [(f["severity"], f["feature"]) for f in check(repo, notes=True)] == [("note", None)] * 3


def test_a_guard_in_a_block_that_both_got_stays_apart(repo):
    block = "|def run(rows):\n|    begin()\n+    for row in rows:\n{}+        feed(row)\n"
    steps = "".join(f"|    step{n}()\n+    mark{n}()\n" for n in range(3))
    stage(repo, {"a.py": block.format("+        assert row.ok\n") + steps, "b.py": block.format("") + unchanged(steps)})
    assert [finding["check"] for finding in check(repo) if finding["feature"] is None] == ["guard"]


def test_a_builtin_makes_no_feature(repo):
    uses = ("len(rows)", "rows[: len(rows) // 2]", "rows, len(rows) > 0")
    diff = "".join(f"|def f{n}(rows):\n-    use{n}(rows)\n+    use{n}({use})\n" for n, use in enumerate(uses))
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    assert [finding["feature"] for finding in check(repo)] == [None] * 3
