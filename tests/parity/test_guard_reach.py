"""The `guard` check across helpers, base classes, other names and unrelated edits."""

import pytest
from parity.guards import BASE, DECORATOR, EMPTY, FUNCTION, HELPER, LIMIT, guard
from parity.twins import check, error, expect, stage, table, unchanged, worker

EQUIVALENTS = {
    "inline in other words": worker(guard("not rows", "raise ValueError(f'Got {rows!r}')")),
    "method": worker("+self._check(rows)", more=HELPER),
    "method with another parameter name": worker("+self._check(rows)", more=HELPER.replace("rows", "items")),
    "function": worker("+require(rows)", top=FUNCTION),
    "imported function": worker("+require(rows)", top="+from shared import require"),
    "function of a module": worker("+shared.require(rows)", top="+import shared"),
    "decorator": worker(top=DECORATOR, above="+@needs_rows"),
    "imported decorator": worker(top="+from shared import needs_rows", above="+@needs_rows"),
    "base class": worker("+self._check(rows)", top="|from shared import Base", base="Base"),
    "two helpers deep": worker("+self._vet(rows)", more=HELPER + "\n+def _vet(self, rows):\n+    self._check(rows)"),
}
SHARED = unchanged("\n".join((FUNCTION, BASE)), "+") + unchanged(DECORATOR, "+")


@table("sibling", EQUIVALENTS)
@pytest.mark.parametrize("age", ["new", "older"])
def test_the_sibling_has_it_another_way(repo, sibling, age):
    sibling = sibling if age == "new" else unchanged(sibling, "+")
    stage(repo, {"a.py": worker(EMPTY), "b.py": sibling, "shared.py": SHARED})
    expect(repo, [])


@table("source", EQUIVALENTS)
def test_the_sibling_has_it_inline(repo, source):
    stage(repo, {"a.py": source, "b.py": worker(unchanged(EMPTY, "+")), "shared.py": SHARED})
    expect(repo, [])


@table("source", EQUIVALENTS)
def test_the_sibling_has_it_in_no_way(repo, source):
    stage(repo, {"a.py": source, "b.py": unchanged(source), "shared.py": SHARED})
    expect(repo, [error("guard")])


@table(
    "ours, theirs",
    {
        "mirrored": (LIMIT, guard("8 < len(rows)")),
        "negated": (guard("limit is not None"), guard("not limit is None")),
        "operands of or": (guard("not rows or limit < 0"), guard("limit < 0 or not rows")),
        "bare exception class": (EMPTY, guard("not rows", "raise ValueError")),
        "message in a variable": (EMPTY, "+if not rows:\n+    text = 'No rows.'\n+    raise ValueError(text)"),
        "in another order": (guard("not rows") + guard("limit < 0"), guard("limit < 0") + guard("not rows")),
        "elif for if": (
            guard("not rows") + guard("limit < 0"),
            guard("not rows") + guard("limit < 0").replace("if", "elif"),
        ),
    },
)
def test_the_same_guard_spelled_differently(repo, ours, theirs):
    stage(repo, {"a.py": worker(ours), "b.py": worker(theirs)})
    expect(repo, [])


@pytest.mark.parametrize(("inherited", "expected"), [("|        assert rows\n", []), ("", ["Base.train"])])
@pytest.mark.parametrize("body", ["pass", "def train(self, rows, limit): return super().train(rows, limit)"])
def test_the_sibling_inherits_the_method(repo, inherited, expected, body):
    base = worker().replace("Worker", "Base").replace("|        loss =", f"{inherited}|        loss =")
    sibling = f"|from base import Base\n|class Worker(Base):\n|    {body}"
    stage(repo, {"a.py": worker("+assert rows"), "b.py": sibling, "base.py": base})
    assert [f["check"] for f in check(repo)] == ["guard"] * len(expected)


def test_an_entry_guard_applies_to_a_body_that_shares_nothing(repo):
    other = "|class Remote:\n|    def train(self, rows, limit):\n|        return post('/train', rows, limit)"
    stage(repo, {"a.py": worker(EMPTY), "b.py": other})
    expect(repo, [error("guard", "Remote.train")])


def test_a_guard_in_the_siblings_own_names(repo):
    stage(repo, {"a.py": worker(EMPTY), "b.py": worker(EMPTY).replace("rows", "batch")})
    expect(repo, [])


def test_a_guard_beside_a_feature_for_one_back_end(repo):
    feature = "+size = len(rows)\n+assert size <= limit\n" + "".join(f"+self.gpu.step{n}(size)\n" for n in range(6))
    stage(repo, {"a.py": worker(EMPTY + "\n" + feature, init="|self.gpu = cfg.gpu"), "b.py": worker()})
    assert "if not rows" in " ".join(f["message"] for f in check(repo) if f["check"] == "guard")


def test_an_entry_guard_in_a_rewritten_function(repo):
    rewrite = "".join(f"-self.gpu.old{n}(rows)\n+self.gpu.old{n}(rows, limit)\n" for n in range(7))
    stage(repo, {"a.py": worker(EMPTY + "\n" + rewrite, init="|self.gpu = cfg.gpu"), "b.py": worker()})
    expect(repo, [error("guard")])


def test_a_guard_whose_message_names_something_of_its_own(repo):
    ours = worker(guard("not rows", "raise ValueError(f'No rows on {self.gpu}')"), init="|self.gpu = cfg.gpu")
    stage(repo, {"a.py": ours, "b.py": worker()})
    expect(repo, [error("guard")])


def test_a_guard_that_raises_an_error_which_only_the_source_imports(repo):
    ours = worker(guard("not rows", "raise DataError('No rows.')"), top="|from errors import DataError")
    stage(repo, {"a.py": ours, "b.py": worker(), "errors.py": "|class DataError(Exception):\n|    pass"})
    expect(repo, [error("guard")])


def test_a_guard_that_logs_with_a_logger_which_only_the_source_has(repo):
    ours = worker("+if not rows:\n+    logger.error('No')\n+    raise ValueError", top="|logger = get_logger()")
    stage(repo, {"a.py": ours, "b.py": worker()})
    expect(repo, [error("guard")])


def test_a_guard_moved_to_a_function_that_nobody_calls(repo):
    stage(
        repo,
        {
            "a.py": worker("-assert len(rows) < 9", more="+def vet(self, rows):\n+    assert len(rows) < 9"),
            "b.py": worker("|assert len(rows) < 9"),
        },
    )
    expect(repo, [error("guard")])


def test_a_guard_changed_inside_a_helper_that_the_sibling_has_inline(repo):
    helper = "|def _check(self, rows):\n-    assert len(rows) < 9\n+    assert len(rows) < 17"
    stage(repo, {"a.py": worker("|self._check(rows)", more=helper), "b.py": worker("|assert len(rows) < 9")})
    assert [(f["check"], f["severity"]) for f in check(repo)] == [("guard", "error")]


def test_a_guard_changed_inline_that_the_sibling_has_in_a_helper(repo):
    helper = "|def _check(self, rows):\n|    assert len(rows) < 9"
    ours = worker("-assert len(rows) < 9\n+assert len(rows) < 17")
    stage(repo, {"a.py": ours, "b.py": worker("|self._check(rows)", more=helper)})
    assert [(f["check"], f["severity"]) for f in check(repo)] == [("guard", "error")]


def test_a_guard_removed_that_the_sibling_has_in_a_helper(repo):
    helper = "|def _check(self, rows):\n|    assert len(rows) < 9"
    stage(repo, {"a.py": worker("-assert len(rows) < 9"), "b.py": worker("|self._check(rows)", more=helper)})
    assert [(f["check"], f["severity"]) for f in check(repo)] == [("guard", "error")]


def test_a_guard_at_module_level(repo):
    ours = worker(top="|import sys\n+if sys.version_info < (3, 11):\n+    raise ImportError('Too old.')")
    stage(repo, {"a.py": ours, "b.py": unchanged(ours)})
    expect(repo, [error("guard", None)])


def test_a_guard_changed_in_a_base_that_only_one_sibling_has(repo):
    base = (
        "|class Base:\n|    def train(self, rows, limit):\n"
        "+        assert rows\n|        return self.model.forward(rows)"
    )
    stage(repo, {"a.py": base + "\n|class Worker(Base):\n|    def __init__(self): pass", "b.py": worker()})
    assert "guard" in {f["check"] for f in check(repo)}


def test_an_override_that_skips_the_guarded_base_method(repo):
    base = "|class Base:\n|    def train(self, rows, limit):\n|        assert rows"
    stage(repo, {"a.py": worker("+assert rows"), "b.py": worker(top=base, base="Base")})
    expect(repo, [error("guard")])


def test_a_helper_that_the_sibling_overrides_to_do_nothing(repo):
    lax = "|def _check(self, rows):\n|    pass"
    ours, theirs = (
        worker("+self._check(rows)", top="|from shared import Base", base="Base", more=m) for m in ("", lax)
    )
    stage(repo, {"a.py": ours, "b.py": theirs, "shared.py": SHARED})
    assert "guard" in {f["check"] for f in check(repo)}


def test_a_guard_moved_into_the_shared_base_for_both(repo):
    diff = worker("-assert rows\n+self._vet(rows)", top="|from base import Base", base="Base")
    base = "|class Base:\n|    size = 0\n+    def _vet(self, rows):\n+        assert rows"
    stage(repo, {"a.py": diff, "b.py": unchanged(diff), "base.py": base})
    expect(repo, [])


def test_an_exception_under_another_name(repo):
    ours = worker(guard("not rows", "raise errors.Empty()"), top="|import errors")
    stage(repo, {"a.py": ours, "b.py": worker(guard("not rows", "raise Empty()"), top="|from errors import Empty")})
    expect(repo, [])


def test_a_guard_on_a_parameter_that_the_sibling_lacks_is_a_note(repo):
    other = "|class Worker:\n|    def train(self, rows):\n|        return self.model.forward(rows)"
    stage(repo, {"a.py": worker("+assert limit > 0"), "b.py": other})
    assert [f["severity"] for f in check(repo, notes=True)] == ["note"]


def test_a_guard_on_a_parameter_with_another_name(repo):
    stage(repo, {"a.py": worker(EMPTY), "b.py": worker().replace("rows", "batch")})
    expect(repo, [error("guard")])


def test_a_guard_on_a_local_with_another_name(repo):
    ours = worker().replace("|        return loss", "+        assert loss >= 0\n|        return loss")
    stage(repo, {"a.py": ours, "b.py": worker().replace("loss", "cost")})
    expect(repo, [error("guard")])


def test_a_guard_on_an_attribute_with_another_name(repo):
    stage(repo, {"a.py": worker("+assert self.model"), "b.py": worker().replace("self.model", "self.net")})
    expect(repo, [error("guard")])
