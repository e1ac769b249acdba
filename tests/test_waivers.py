"""Waivers in source comments and in commit trailers."""

import pytest
from parity.twins import check, stage, table, worker

WAIVER = "# consistency: ignore[guard] Only here."
GUARD = "+if not rows:\n+    raise ValueError('No rows.')\n"
DEF = "|    def train(self, rows, limit):"


def reasons(repo):
    return [finding["waived"] for finding in check(repo)]


def notices(repo):
    return " ".join(repo.run("check", "--format", "json").json["notices"])


def on_def(diff):
    return diff.replace(DEF, f"{DEF}  {WAIVER}")


@table(
    "ours, theirs",
    {
        "above": (worker(f"+{WAIVER}\n{GUARD}"), worker()),
        "above another comment": (worker(f"+{WAIVER}\n+# More on that.\n{GUARD}"), worker()),
        "on the if": (worker(GUARD.replace("rows:", f"rows:  {WAIVER}")), worker()),
        "on the raise": (worker(f"{GUARD.rstrip()}  {WAIVER}"), worker()),
        "on a last line": (worker(f"+assert (\n+    rows\n+)  {WAIVER}"), worker()),
        "after a pragma": (worker(f"+assert rows  # noqa: S101  {WAIVER}"), worker()),
        "among checks": (worker(f"+assert rows  {WAIVER.replace('guard', 'code, guard')}"), worker()),
        "on the def": (on_def(worker(GUARD)), worker()),
        "above the def": (worker(GUARD, above=f"+{WAIVER}"), worker()),
        "above a decorator": (worker(GUARD, above=f"+{WAIVER}\n|@timed"), worker(above="|@timed")),
        "under a decorator": (worker(GUARD, above=f"|@timed\n+{WAIVER}"), worker(above="|@timed")),
        "above the class": (worker(GUARD, top=f"+{WAIVER}"), worker()),
        "on the siblings def": (worker(GUARD), on_def(worker())),
        "above the siblings def": (worker(GUARD), worker(above=f"+{WAIVER}")),
        "on what the sibling keeps": (worker("-assert rows"), worker(f"|assert rows  {WAIVER}")),
        "in place of a removed guard": (worker(f"-assert rows\n+{WAIVER}"), worker("|assert rows")),
        "on a changed raise": (
            worker(f"|if not rows:  {WAIVER}\n-    raise ValueError\n+    raise TypeError"),
            worker("|if not rows:\n|    raise ValueError"),
        ),
    },
)
def test_an_inline_waiver_counts(repo, ours, theirs):
    stage(repo, {"a.py": ours, "b.py": theirs})
    assert reasons(repo) == ["Only here."]
    result = repo.run("check")
    assert result.code == 0 and "Only here." in result.out


@table(
    "ours, notice",
    {
        "no reason": (worker("+assert rows  # consistency: ignore[guard]"), "gives no reason"),
        "a dash for a reason": (worker("+assert rows  # consistency: ignore[guard] -"), "gives no reason"),
        "a pragma for a reason": (
            worker("+assert rows  # consistency: ignore[guard]  # noqa: S101"),
            "gives no reason",
        ),
        "no check": (worker("+assert rows  # consistency: ignore Only here."), "names no check"),
        "unknown check": (worker("+assert rows  # consistency: ignore[gaurd] Only here."), "Did you mean `guard`?"),
        "another check": (worker("+assert rows  # consistency: ignore[flag] Only here."), ""),
        "in a string": (worker(f"+assert rows, '{WAIVER}'"), ""),
        "in a docstring": (worker(f"+'''\n+{WAIVER}\n+'''\n+assert rows"), ""),
        "in an f string with nested quotes": (worker(f'+assert rows, f"{{rows["{WAIVER}"]}}"'), ""),
        "on the statement before": (worker(f"|prepare()  {WAIVER}\n+assert rows"), ""),
        "on the statement after": (worker(f"+assert rows\n|prepare()  {WAIVER}"), ""),
        "in another method": (worker("+assert rows", init=f"|prepare()  {WAIVER}"), ""),
        "at the end of the method before": (worker("+assert rows", init=f"+{WAIVER}"), ""),
    },
)
def test_an_inline_waiver_does_not_count(repo, ours, notice):
    stage(repo, {"a.py": ours, "b.py": worker().replace("|        loss =", "|        prepare()\n|        loss =")})
    assert reasons(repo) == [None]
    assert notice in notices(repo)
    assert repo.run("check").code == 1


@table(
    "entry",
    {
        "first": f"+assert rows  {WAIVER}\n+assert limit",
        "second": f"+assert limit\n+assert rows  {WAIVER}",
        "beside a removal": f"-assert self.model\n+assert rows  {WAIVER}\n+assert limit",
        "of one change": f"+size = len(rows)\n+assert size  {WAIVER}\n+assert size < limit",
    },
)
def test_a_waiver_on_one_guard_leaves_the_next_open(repo, entry):
    stage(repo, {"a.py": worker(entry), "b.py": worker("|assert self.model")})
    assert repo.run("check").code == 1


def test_an_old_waiver_on_the_siblings_own_guard_does_not_cover_a_new_one(repo):
    stage(repo, {"a.py": worker("+assert rows"), "b.py": worker(f"|assert self.cfg.ok  {WAIVER}")})
    assert reasons(repo) == [None]


def test_a_waiver_in_one_sibling_leaves_the_third_open(repo):
    stage(repo, {"a.py": worker(GUARD), "b.py": on_def(worker()), "c.py": worker()}, ("a.py", "b.py", "c.py"))
    assert {f["path"]: f["waived"] for f in check(repo)} == {"b.py": "Only here.", "c.py": None}


def test_a_waiver_settles_a_conflict_from_either_side(repo):
    stage(repo, {"a.py": worker("+assert limit < 8"), "b.py": worker(f"+assert limit < 9  {WAIVER}")})
    assert set(reasons(repo)) == {"Only here."}


@pytest.fixture
def found(repo):
    """On a branch, one change that two siblings lack."""
    stage(repo, {"a.py": worker("+assert limit < 8"), "b.py": worker(), "c.py": worker()}, ("a.py", "b.py", "c.py"))
    repo.git("switch", "-qc", "topic")
    repo.commit()
    first, second = check(repo)
    return {"first": first["id"], "second": second["id"], "change": first["change"], "upper": first["id"].upper()}


@table(
    "trailer, expected",
    {
        "a finding": ("Consistency-Waive: {first} Later.", ["Later.", None]),
        "a change": ("Consistency-Waive: {change} Later.", ["Later.", "Later."]),
        "two ids": ("Consistency-Waive: {first},{second} Later.", ["Later.", "Later."]),
        "two ids and a space": ("Consistency-Waive: {first}, {second} Later.", ["Later.", "Later."]),
        "two trailers": ("Consistency-Waive: {first} One.\nConsistency-Waive: {second} Two.", ["One.", "Two."]),
        "any case": ("consistency-waive: {upper} Later.", ["Later.", None]),
        "folded": ("Consistency-Waive: {first} Not\n  today.\nSigned-off-by: Test", ["Not today.", None]),
        "quoted": ("Write `Consistency-Waive: {first} Later.` to waive.", [None, None]),
    },
)
def test_a_trailer(repo, found, trailer, expected):
    repo.commit(message=f"Waive\n\n{trailer.format(**found)}")
    assert reasons(repo) == expected
    assert repo.run("check", "--head", "HEAD").code == (None in expected)


@pytest.mark.parametrize(
    "value", ["{first}", "{first}, {second}", "{first} {second}", "{first}\nSigned-off-by: Test", "Later.", ""]
)
def test_a_trailer_needs_an_id_and_a_reason(repo, found, value):
    repo.commit(message=f"Waive\n\nConsistency-Waive: {value.format(**found)}")
    assert reasons(repo) == [None, None]
    assert "does not count" in notices(repo)


def test_a_trailer_lapses_when_the_change_differs(repo, found):
    repo.commit(message=f"Waive\n\nConsistency-Waive: {found['change']} Later.")
    repo.write({"a.py": repo.read("a.py").replace("8", "9")})
    assert reasons(repo) == [None, None]
    assert f"`{found['change']}` matches no finding" in notices(repo)


def test_a_trailer_on_the_base_branch_does_not_count(repo, found):
    repo.git("switch", "-q", "main")
    repo.commit(message=f"Waive\n\nConsistency-Waive: {found['change']} Later.")
    repo.git("rebase", "-q", "main", "topic")
    assert reasons(repo) == [None, None]


def test_fix_leaves_a_waived_sibling_alone(repo, found):
    repo.commit(message=f"Waive\n\nConsistency-Waive: {found['first']} Later.")
    assert repo.run("fix").code == 0
    assert ["limit < 8" in repo.read(name) for name in ("b.py", "c.py")] == [False, True]
