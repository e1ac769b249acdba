"""Who is compared with whom: selectors, patterns, companions, options, renames and revisions."""

import pytest
from parity.twins import check, error, expect, stage, table, unchanged, warning, worker
from scratch import rules_for

GUARDED, PLAIN = worker("+assert rows"), worker()
THREE = ("a.py", "b.py", "c.py")


def named(diff, name):
    return diff.replace("class Worker", f"class {name}")


def test_files_on_the_command_line(repo):
    stage(repo, {"a.py": GUARDED, "b.py": PLAIN, "c.py": PLAIN})
    repo.write({"rules.yaml": None})
    expect(repo, [error("guard", path="c.py")], "a.py", "c.py")


def test_classes_in_one_file(repo):
    text = named(GUARDED, "Local") + named(PLAIN, "Remote") + named(worker("+assert limit"), "Other")
    stage(repo, {"m.py": text}, ("m.py::Local", "m.py::Remote"))
    expect(repo, [error("guard", "Remote.train", path="m.py")])


def test_classes_in_one_file_that_both_changed(repo):
    stage(repo, {"m.py": named(GUARDED, "Local") + named(GUARDED, "Remote")}, ("m.py::Local", "m.py::Remote"))
    assert check(repo, notes=True) == []


def test_a_class_twin_does_not_borrow_its_neighbours_helper(repo):
    ours = worker("+self._vet(rows)", more="+def _vet(self, rows):\n+    assert len(rows) < 9")
    stage(repo, {"m.py": named(ours, "Local") + named(PLAIN, "Remote")}, ("m.py::Local", "m.py::Remote"))
    expect(repo, [error("guard", "Remote.train", path="m.py")])


@pytest.mark.parametrize("mirrored", [False, True])
def test_methods_in_one_class(repo, mirrored):
    score = (
        "|def score(self, rows, limit):\n" + "+    assert rows\n" * mirrored + "|    return self.model.forward(rows)"
    )
    stage(repo, {"m.py": worker("+assert rows", more=score)}, ("m.py::Worker.train", "m.py::Worker.score"))
    expect(repo, [] if mirrored else [error("guard", "Worker.score", path="m.py")])


def test_a_method_twin_that_calls_the_other_is_in_order(repo):
    score = "|def score(self, rows, limit):\n|    return self.train(rows, limit)"
    stage(repo, {"m.py": worker("+assert rows", more=score)}, ("m.py::Worker.train", "m.py::Worker.score"))
    expect(repo, [])


def test_selectors_with_a_placeholder(repo):
    classes = {"Pool": GUARDED, "AsyncPool": PLAIN, "Lock": PLAIN, "AsyncLock": PLAIN, "Alone": GUARDED}
    text = "".join(named(diff, name) for name, diff in classes.items())
    stage(repo, {"m.py": text}, ("m.py::{name}", "m.py::Async{name}"))
    expect(repo, [error("guard", "AsyncPool.train", path="m.py")])


def test_method_selectors_with_a_placeholder(repo):
    twin = "|async def train_async(self, rows, limit):\n+    assert limit\n|    return await self.model.forward(rows)"
    stage(repo, {"m.py": worker(more=twin)}, ("m.py::Worker.{name}", "m.py::Worker.{name}_async"))
    expect(repo, [error("guard", path="m.py")])


def test_a_selector_that_names_nothing(repo):
    stage(repo, {"m.py": named(GUARDED, "Local") + named(PLAIN, "Remote")}, ("m.py::Local", "m.py::Remot"))
    result = repo.run("check")
    assert result.code == 2 and "Did you mean `Remote`?" in result.err


def test_a_selected_class_renamed_with_its_rule(repo):
    renamed = GUARDED.replace("|class Worker:", "-class Local:\n+class Near:")
    stage(repo, {"m.py": renamed + named(PLAIN, "Remote")}, ("m.py::Local", "m.py::Remote"))
    repo.write({"rules.yaml": rules_for("m.py::Near", "m.py::Remote")})
    expect(repo, [error("guard", "Remote.train", path="m.py")])


def test_a_pattern_gives_one_group_for_each_name(repo):
    files = {"s/x.py": GUARDED, "s/aio/x.py": PLAIN, "s/y.py": PLAIN, "s/aio/y.py": PLAIN, "s/z.py": GUARDED}
    stage(repo, files, ("s/{module}.py", "s/aio/{module}.py"))
    expect(repo, [error("guard", path="s/aio/x.py")])


def test_one_change_in_two_groups_of_a_pattern_has_two_ids(repo):
    files = {"s/x.py": GUARDED, "t/x.py": PLAIN, "s/y.py": GUARDED, "t/y.py": PLAIN}
    stage(repo, files, ("s/{module}.py", "t/{module}.py"))
    assert len({f["change"] for f in check(repo)}) == 2


def test_classes_of_different_names(repo):
    error_class = "|class Failure(Exception):\n|    pass"
    stage(repo, {"a.py": named(GUARDED, "Gpu"), "b.py": named(worker(top=error_class), "Tpu")})
    expect(repo, [error("guard", "Tpu.train")])


def test_a_setter_is_not_its_getter(repo):
    size = "|@property\n|def size(self):\n{}|    return self.n\n|@size.setter\n|def size(self, n):\n{}|    self.n = n"
    guard = "+    assert self.model\n"
    stage(repo, {"a.py": worker(more=size.format("", guard)), "b.py": worker(more=size.format(guard, ""))})
    expect(repo, [error("guard", "Worker.size"), error("guard", "Worker.size", path="a.py")])


STEP = "|def step(model, rows):\n{}|    loss = model.forward(rows)\n|    model.backward(loss)\n|    return loss\n"
DELEGATES = (
    "|from steps import step\n|class Worker:\n"
    "|    def train(self, rows, limit):\n|        return step(self.model, rows)"
)
INLINE = "|class Worker:\n|    def train(self, rows, limit):\n|        model = self.model\n" + "".join(
    f"{line[0]}    {line[1:]}\n" for line in STEP.format("+    assert len(rows) < 9\n").split("\n")[1:-1]
)
WITH_COMPANION = "version: 1\ngroups:\n  - name: twins\n    files: [a.py, {path: b.py, with: [steps.py]}]\n"
WITH_COMPANION += "    checks: {guard: error}\n"


@table(
    "inline, companion, lacking",
    {
        "arrives in the companion": (INLINE, "+    assert len(rows) < 9\n", []),
        "does not arrive": (INLINE, "", [{"b.py", "steps.py"}]),
        "arrives with another limit": (INLINE, "+    assert len(rows) < 17\n", [{"b.py", "steps.py"}]),
        "starts in the companion": (unchanged(INLINE), "+    assert len(rows) < 9\n", [{"a.py"}]),
    },
)
def test_a_companion_counts_as_its_member(repo, inline, companion, lacking):
    stage(repo, {"a.py": inline, "b.py": DELEGATES, "steps.py": STEP.format(companion)}, rules=WITH_COMPANION)
    paths = {f["path"] for f in check(repo) if (f["check"], f["severity"]) == ("guard", "error")}
    assert bool(paths) == bool(lacking) and all(paths & places for places in lacking)


def test_a_function_that_lives_in_a_companion(repo):
    ours = STEP.format("+    assert rows\n") + PLAIN
    stage(repo, {"a.py": ours, "b.py": PLAIN, "steps.py": STEP.format("")}, rules=WITH_COMPANION)
    expect(repo, [error("guard", "step", path="steps.py")])


def test_a_change_in_a_companion_is_asked_of_the_sibling(repo):
    files = {"a.py": STEP.format("") + PLAIN, "b.py": PLAIN, "steps.py": STEP.format("+    assert rows\n")}
    stage(repo, files, rules=WITH_COMPANION)
    expect(repo, [error("guard", "step", path="a.py")])


def test_a_function_moved_to_a_companion_hides_no_guard(repo):
    moved = STEP.format("").replace("|", "-") + PLAIN
    arrived = "|import os\n" + STEP.format("+    assert rows\n").replace("|", "+")
    stage(repo, {"a.py": STEP.format("") + PLAIN, "b.py": moved, "steps.py": arrived}, rules=WITH_COMPANION)
    expect(repo, [error("guard", "step", path="a.py")])


@table(
    "diffs, lacking",
    {
        "one has it": ((GUARDED, PLAIN, PLAIN), ["b.py", "c.py"]),
        "two have it": ((GUARDED, PLAIN, GUARDED), ["b.py"]),
        "one had it": ((PLAIN, unchanged(GUARDED, "+"), GUARDED), ["a.py"]),
        "all have it": ((GUARDED, GUARDED, GUARDED), []),
    },
)
def test_three_siblings(repo, diffs, lacking):
    stage(repo, dict(zip(THREE, diffs, strict=True)), THREE)
    found = check(repo)
    assert [f["path"] for f in found] == lacking
    assert len({f["change"] for f in found}) == bool(lacking)


def test_a_third_sibling_is_asked_for_two_different_guards(repo):
    stage(repo, {"a.py": GUARDED, "b.py": worker("+assert limit > 0"), "c.py": PLAIN}, THREE)
    assert sorted(f["source"]["path"] for f in check(repo) if f["path"] == "c.py") == ["a.py", "b.py"]


def test_a_waiver_in_one_source_does_not_excuse_another(repo):
    waived = worker("+assert rows  # consistency: ignore[guard] Mine alone.")
    stage(repo, {"a.py": waived, "b.py": GUARDED, "c.py": PLAIN}, THREE)
    first = repo.run("check").code
    repo.write({"a.py": repo.read("b.py"), "b.py": repo.read("a.py")})
    assert repo.run("check").code == first


@table(
    "extra, expected",
    {
        "source leads": ("leader: a.py", [error("guard"), warning("code")]),
        "sibling leads": ("leader: b.py", []),
        "ignored by name": ("ignore: [train]", []),
        "ignored by glob": ('ignore: ["Worker.tr*"]', []),
        "another is ignored": ('ignore: ["*.__init__", rain]', [error("guard"), warning("code")]),
        "guard off": ("checks: {guard: off}", [warning("code")]),
        "code as a note": ("checks: {code: note}", [error("guard")]),
        "regraded": ("checks: {guard: warning, code: error}", [error("code"), warning("guard")]),
    },
)
def test_options(repo, extra, expected):
    stage(repo, {"a.py": worker("+assert rows\n+self.model.zero_grad()"), "b.py": PLAIN}, extra=extra)
    expect(repo, expected)


@pytest.mark.parametrize("moved", ["a.py", "b.py"])
@pytest.mark.parametrize("rule", ["old", "new"])
def test_a_member_is_followed_across_a_rename(repo, moved, rule):
    stage(repo, {"a.py": GUARDED, "b.py": PLAIN})
    repo.git("mv", moved, "moved.py")
    if rule == "new":
        repo.write({"rules.yaml": repo.read("rules.yaml").replace(moved, "moved.py")})
    expect(repo, [error("guard", path="moved.py" if moved == "b.py" else "b.py")])


@table(
    "diff, symbol",
    {
        "class": (GUARDED.replace("|class Worker:", "-class Worker:\n+class Trainer:"), "Worker.train"),
        "method": (
            GUARDED.replace("|    def train(", "-    def train(self, rows, limit):\n+    def train_on("),
            "Worker.train",
        ),
        "method to a new word": (
            GUARDED.replace("|    def train(", "-    def train(self, rows, limit):\n+    def fit("),
            "Worker.train",
        ),
        "short function": ("-def read(key):\n+def read_one(key):\n+    assert key\n|    return store.get(key)", "read"),
    },
)
def test_a_rename_hides_no_guard(repo, diff, symbol):
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    assert [(f["check"], f["symbol"]) for f in check(repo) if f["severity"] == "error"] == [("guard", symbol)]


def test_a_deleted_member_is_reported(repo):
    stage(repo, dict(zip(THREE, (GUARDED, PLAIN, PLAIN), strict=True)), THREE)
    repo.write({"c.py": None})
    expect(repo, [error("guard"), warning("code", None, "fault", "c.py")])


def test_deleting_all_members_is_in_order(repo):
    stage(repo, {"a.py": PLAIN, "b.py": PLAIN})
    repo.write({"a.py": None, "b.py": None})
    assert check(repo, notes=True) == []


def test_a_deleted_function_is_a_matter_of_definitions(repo):
    diff = worker(more="-def __enter__(self):\n-    assert self.model\n-    return self")
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    assert [(f["check"], f["path"]) for f in repo.findings(notes=True)] == [("definition", "b.py")]


def test_a_new_member_is_asked_for_the_change(repo):
    stage(repo, {"a.py": GUARDED, "b.py": GUARDED}, ("*.py",))
    repo.write({"c.py": repo.git("show", "HEAD:a.py")})
    expect(repo, [error("guard", path="c.py")])


def test_work_tree_index_and_head_are_told_apart(repo):
    stage(repo, {"a.py": GUARDED, "b.py": GUARDED})
    base = repo.git("rev-parse", "HEAD")
    repo.git("add", "a.py")
    expect(repo, [])
    expect(repo, [error("guard")], "--staged")
    expect(repo, [], "--base", base, "--head", "HEAD")
    repo.git("commit", "-qm", "Guard")
    expect(repo, [error("guard")], "--base", base, "--head", "HEAD")
    expect(repo, [], "--base", base)


def test_many_members_with_one_edit_still_find_the_one_that_lacks_it_and_the_one_that_misplaced_it(repo):
    late = worker().replace("|        return loss", "+        assert rows\n|        return loss")
    files = {f"m{n}.py": worker("+assert rows") for n in range(6)} | {"m3.py": late, "m6.py": worker()}
    stage(repo, files, ("m*.py",))
    found = {(f["path"], f["verdict"]) for f in check(repo)}
    assert {("m3.py", "conflict"), ("m6.py", "missing")} <= found
