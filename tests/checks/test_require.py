from textwrap import indent

import pytest
from scratch import rules_for

QUIET = "checks: {guard: off, flag: off, signature: off, code: off, definition: off, lifecycle: off}\n"
GUARD = "if not self.ready:\n    raise RuntimeError('Call prepare() first.')\n"
WORK = "return self.model.step(batch)\n"
HELPERS = """
def guarded(method):
    def wrapper(worker, *args):
        assert worker.ready
        return method(worker, *args)
    return wrapper

def needs(name):
    def decorate(method):
        def wrapper(self, *args):
            assert getattr(self, name)
            return method(self, *args)
        return wrapper
    return decorate

def timed(method):
    def wrapper(self, *args):
        return method(self, *args)
    return wrapper

def demand(value):
    assert value

def check(worker):
    assert worker.ready

class Base:
    def _check(self):
        assert self.ready

    def _step(self, batch):
        self._check()
        return self.model.step(batch)

    def _drop(self):
        self.ready = False

    def _report(self):
        if not self.ready:
            return
        print("ready")

    def _insist(self):
        if self.ready:
            return
        raise RuntimeError

    def _loop(self):
        self._loop()

    @property
    def usable(self):
        return self.ready
"""


def rules(*entries, files=("a.py", "b.py"), extra=""):
    listed = "".join(f"  - {entry}\n" for entry in entries or ["{guard: ready, in: [train]}"])
    return {"rules.yaml": rules_for(*files, extra=f"{QUIET}{extra}\nrequire:\n{listed}")}


def worker(name="A", above="", **methods):
    """Lines of a body that start with `@` are its decorators."""
    text = f"{above}\nclass {name}:\n    ready = False\n"
    for method, body in methods.items():
        lines = body.splitlines(keepends=True)
        decorators = "".join(line for line in lines if line.startswith("@"))
        code = "".join(line for line in lines if not line.startswith("@"))
        text += indent(f"\n{decorators}def {method}(self, batch):\n{indent(code, '    ')}", "    ")
    return text


def with_helpers(**methods):
    return {"helpers.py": HELPERS, "a.py": worker("A(Base)", "from helpers import *", **methods), "b.py": ""}


@pytest.mark.parametrize(
    ("body", "holds"),
    [
        (GUARD + WORK, True),
        ('"""Text."""\nimport math\nlogger.info(f(batch))\nassert batch\n' + GUARD + WORK, True),
        ("if batch is None:\n    batch = self.cfg.get('batch')\nn = len(batch)\n" + GUARD + WORK, True),
        ("with self.lock:\n" + indent(GUARD + WORK, "    "), True),
        ("if self.ready:\n    self.model.step(batch)\nelse:\n    raise E\n", True),
        ("state = self.ready\nassert state\n" + WORK, True),
        ("assert self.usable\n" + WORK, True),
        ("self._check()\n" + WORK, True),
        ("self._insist()\n" + WORK, True),
        ("demand(batch)\ncheck(self)\n" + WORK, True),
        ("demand(self.ready)\n" + WORK, True),
        ("return self._step(batch)\n", True),
        ("@guarded\n" + WORK, True),
        ("@timed\n@needs('ready')\n" + WORK, True),
        ("raise NotImplementedError\n", True),
        (WORK, False),
        ("@timed\n" + WORK, False),
        ("@needs('other')\n" + WORK, False),
        ("assert self.other\n" + WORK, False),
        ("assert batch.ready\n" + WORK, False),
        ("assert batch, self.ready\n" + WORK, False),
        ("print(self.ready)\n" + WORK, False),
        ("loss = self.model.step(batch)\n" + GUARD, False),
        ("self.steps += 1\n" + GUARD + WORK, False),
        ("self.model.step(batch)\nself._check()\n", False),
        ("if batch:\n" + indent(GUARD, "    ") + WORK, False),
        ("try:\n" + indent(GUARD, "    ") + "except Exception:\n    pass\n" + WORK, False),
        ("self.peer._check()\n" + WORK, False),
        ("self._report()\n" + WORK, False),
        ("self._loop()\n" + WORK, False),
    ],
)
def test_what_counts_as_a_guard(audit, body, holds):
    found = audit({**rules(), **with_helpers(train=body)}).findings
    assert [finding.symbol for finding in found] == ([] if holds else ["A.train"])


@pytest.mark.parametrize(
    ("body", "holds"),
    [
        ("self.ready = False\n", True),
        ("if batch:\n    self.ready, self.n = f()\n", True),
        ("self._drop()\n", True),
        ("super()._drop()\n", True),
        ("self.peer._drop()\n", False),
        ("batch.ready = False\n", False),
        ("self._loop()\n", False),
        ("pass\n", False),
    ],
)
def test_what_counts_as_setting(audit, body, holds):
    found = audit({**rules("{sets: ready, in: ['off*']}"), **with_helpers(offload=body)}).findings
    assert [finding.symbol for finding in found] == ([] if holds else ["A.offload"])


def test_constructor_entry_leaves_helper_classes_alone(audit):
    entries = rules("{guard: ready, in: [train]}", "{sets: ready, in: [__init__]}")
    a = (
        worker("Timer", __init__="self.n = 0\n")
        + worker(__init__="self.n = 0\n", train=GUARD)
        + "class Remote(A): pass\n"
    )
    assert [finding.symbol for finding in audit({**entries, "a.py": a, "b.py": ""}).findings] == ["A.__init__"]


def test_aliases_ignores_and_selectors(audit):
    files = {
        "a.py": worker(train=GUARD.replace("ready", "warm")) + worker("Other", train=WORK),
        "b.py": worker("B", fit=WORK),
    }

    def gaps(**settings):
        return [finding.symbol for finding in audit({**files, **rules(**settings)}).findings]

    aliases = "aliases: [[ready, warm], [train, fit]]"
    assert gaps() == ["A.train", "Other.train"]
    assert gaps(extra=aliases) == ["Other.train", "B.fit"]
    assert gaps(extra=f"{aliases}\nignore: ['Other.*']") == ["B.fit"]
    assert gaps(extra=aliases, files=("a.py::A", "b.py::B")) == ["B.fit"]


def test_new_method_and_new_member_are_bound_but_old_gaps_are_not(repo):
    entries = rules("{guard: ready, in: ['train*']}", files=("w/*.py",))
    repo.commit({**entries, "w/a.py": worker(train=GUARD), "w/b.py": worker("B", train=WORK)})
    repo.write({"w/b.py": worker("Renamed", train=WORK, train_more=WORK), "w/c.py": worker("C", train="f()\n")})
    found = [(f["check"], f["severity"], f["symbol"]) for f in repo.findings()]
    assert found == [("require", "error", "Renamed.train_more"), ("require", "error", "C.train")]


def test_inherited_method_is_reported_once_where_it_stands(repo):
    heirs = {f"{name}.py": worker(f"{name.upper()}(Mixin)", "from mixin import Mixin") for name in "ab"}
    repo.commit({**rules(), **heirs, "mixin.py": worker("Mixin", train=GUARD + WORK)})
    repo.write({"mixin.py": worker("Mixin", train=WORK)})
    assert [(finding["path"], finding["symbol"]) for finding in repo.findings()] == [("mixin.py", "Mixin.train")]


def test_name_that_matches_nothing_is_a_rules_error(repo):
    repo.commit({**rules("{guard: ready, in: [train, trian]}"), "a.py": worker(train=GUARD), "b.py": ""})
    repo.write({"b.py": "x = 1\n"})
    result = repo.run("check")
    assert result.code == 2
    assert "rules.yaml:8: `trian` under `require` matches no function in `twins`. Did you mean `train`?" in result.err


def test_name_may_match_in_another_group_of_the_pattern(repo):
    files = {"x/a.py": worker(train=GUARD), "y/a.py": "", "x/b.py": "", "y/b.py": ""}
    repo.commit({**rules(files=("x/{name}.py", "y/{name}.py")), **files})
    repo.write({"x/b.py": "# Text.\n"})
    assert repo.run("check", "--format", "json").code == 0


def test_unreadable_member_is_skipped_and_no_rules_error(repo):
    repo.commit({**rules(), "a.py": worker(train=GUARD), "b.py": ""})
    repo.write({"a.py": "def (:\n"})
    assert [skipped["path"] for skipped in repo.run("check", "--format", "json").json["skipped"]] == ["a.py"]


OTHER_GUARD = "assert self.ready is True\n"
SETTERS = {"__init__": "self.ready = False\n", "prepare_a": "self.ready = True\n"}
STRICT, LENIENT = "assert self.ready == 'train'\n", "assert self.ready\n"
STATES = {"warm": "self.ready = 'infer'\n", "heat": "self.ready = 'train'\n", "train": STRICT, "score": LENIENT}
MOVES = {
    "__init__": "self.ready = False\n",
    "offload": "self._move(batch)\n",
    "_move": "if batch:\n    self.ready = False\n",
}
PUT = {"_put": "self.ready = batch\n"}
SETS = "{sets: ready, in: [__init__, 'prepare_*', 'offload*', 'tick*']}"


@pytest.mark.parametrize(
    ("entry", "a", "b", "gap", "added"),
    [
        ("{guard: ready, in: [train, score]}", {"train": GUARD}, {"score": OTHER_GUARD}, "train", GUARD),
        ("{guard: ready, in: ['train*']}", {"train": GUARD}, {"train": OTHER_GUARD}, "train_more", OTHER_GUARD),
        ("{guard: ready, in: [train]}", {"train": "self._check(batch)\n", "_check": GUARD}, {}, "train", GUARD),
        (
            "{guard: ready, in: [train]}",
            {"train": "self._check(batch)\n", "_check": GUARD},
            {"_check": GUARD},
            "train",
            "self._check(batch)\n",
        ),
        (
            "{sets: ready, in: [offload]}",
            {"offload": "self._drop(batch)\n", "_drop": "self.ready = False\n"},
            {},
            "offload",
            "self.ready = False\n",
        ),
        (SETS.replace(", 'offload*', 'tick*'", ""), SETTERS, SETTERS, "prepare_b", "self.ready = True\n"),
        ("{guard: ready, in: [train, score, generate]}", STATES, STATES, "generate", LENIENT),
        ("{guard: ready, in: [train, score, train_more]}", STATES, STATES, "train_more", STRICT),
        ("{sets: ready, in: [__init__, offload]}", MOVES, {}, "offload", "self.ready = False\n"),
        (
            "{sets: ready, in: [offload]}",
            {**PUT, "offload": "self._put(False)\n"},
            PUT,
            "offload",
            "self._put(False)\n",
        ),
        (SETS.replace(", 'tick*'", ""), SETTERS, SETTERS, "offload", "self.ready = False\n"),
    ],
)
def test_fix_fills_the_gap(repo, entry, a, b, gap, added):
    repo.commit({**rules(entry), "a.py": worker(**a), "b.py": worker("B", **b)})
    repo.write({"b.py": worker("B", **b, **{gap: WORK})})
    assert [finding["fixable"] for finding in repo.findings()] == [True]
    assert repo.run("fix").code == 0
    assert repo.read("b.py") == worker("B", **b, **{gap: added + WORK}).lstrip()
    assert repo.findings() == []


def test_fix_brings_the_import(repo):
    a = worker(above="from states import State", train="assert self.ready is State.TRAIN\n")
    repo.commit({**rules(), "states.py": "class State:\n    TRAIN = 1\n", "a.py": a, "b.py": worker("B")})
    repo.write({"b.py": worker("B", train=WORK)})
    repo.run("fix")
    assert "from states import State" in repo.read("b.py")
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("entry", "a", "b", "advice"),
    [
        ("{guard: ready, in: [train]}", {"train": GUARD}, worker("B", train="f()\n" + GUARD), "Move that guard"),
        (
            "{guard: ready, in: [train]}",
            {"train": GUARD},
            worker("B", train=WORK).replace("ready", "n"),
            "nothing in this class sets",
        ),
        (
            "{sets: ready, in: [offload]}",
            {**MOVES, "_move": MOVES["_move"] + "else:\n    self.ready = True\n"},
            worker("B", offload=WORK),
            "No other function shows",
        ),
        (SETS.replace(", 'offload*'", ""), SETTERS, worker("B", tick=WORK), "No other function shows"),
    ],
)
def test_fix_declines_to_guess(repo, entry, a, b, advice):
    repo.commit({**rules(entry), "a.py": worker(**a), "b.py": ""})
    repo.write({"b.py": b})
    (finding,) = repo.findings()
    assert not finding["fixable"]
    assert advice in finding["advice"]


@pytest.mark.parametrize(
    ("entry", "code"), [("guard", GUARD), ("guard", "self._check(batch)\n"), ("sets", "self.ready = True\n")]
)
def test_fix_restores_required_code_instead_of_spreading_its_removal(repo, entry, code):
    contract = rules_for("a.py", "b.py", extra=f"require: [{{{entry}: ready, in: [train]}}]")
    others = {"_check": GUARD, "prepare": "self.ready = True\n"}
    whole = {"a.py": worker(train=code + WORK, **others), "b.py": worker("B", train=code + WORK, **others)}
    repo.commit({"rules.yaml": contract, **whole})
    repo.write({"a.py": worker(train=WORK, **others)})
    assert [(finding["check"], finding["path"]) for finding in repo.findings()] == [("require", "a.py")]
    assert repo.run("fix").code == 0
    assert repo.git("status", "--short") == ""


def test_change_that_brings_the_flag_answers_for_every_gap_once(repo):
    def without_flag(text):
        return text.replace("    ready = False\n", "")

    start = "self.model = batch\n"
    contract = rules_for("a.py", "b.py", extra="require: [{guard: ready, in: [train, generate]}]")
    b = without_flag(worker("B", __init__=start, train=WORK, generate="return batch\n"))
    repo.commit({"rules.yaml": contract, "a.py": without_flag(worker(__init__=start, train=WORK)), "b.py": b})
    repo.write({"a.py": without_flag(worker(__init__=start + "self.ready = True\n", train=GUARD + WORK))})
    found = [(finding["check"], finding["symbol"]) for finding in repo.findings()]
    assert found == [("flag", "B.__init__"), ("guard", "B.train"), ("require", "B.generate")]
    assert repo.run("fix").code == 0
    assert repo.read("b.py").count("if not self.ready") == 2
    assert repo.findings() == []
