"""The `flag` check, and transitions in functions that a sibling does not have."""

import pytest
from parity.twins import check, error, expect, stage, table, unchanged, worker

STATES = "|class State(Enum):\n|    IDLE = 0\n|    TRAIN = 1\n|    SCORE = 2\n"
READY = "|self.ready = False"
OFFLOAD = "|def offload(self):\n|    self.model.to('cpu')\n"


def swap(old, new):
    return f"-{old}\n+{new}"


def branch(old, new):
    return swap(f"if {old}:", f"if {new}:") + "\n|    self.model.fuse()"


EDITS = {
    "write added": (worker(init=READY, more=OFFLOAD + "+    self.ready = False"), "Worker.offload"),
    "write removed": (worker(init=READY, more=OFFLOAD + "-    self.ready = False"), "Worker.offload"),
    "write inverted": (worker(init=swap("self.ready = False", "self.ready = True")), "Worker.__init__"),
    "annotated write": (worker(init=swap("self.ready: bool = False", "self.ready: bool = True")), "Worker.__init__"),
    "new flag": (worker(init="+self.ready = False"), "Worker.__init__"),
    "state": (worker(swap("self.state = State.IDLE", "self.state = State.TRAIN"), top=STATES), "Worker.train"),
    "state added": (worker("+self.state = State.TRAIN", top=STATES, init="|self.state = State.IDLE"), "Worker.train"),
    "second write": (worker("|self.busy = True\n|self.model.feed(rows)\n+self.busy = False"), "Worker.train"),
    "second flag": (worker("|self.busy = True\n+self.dirty = True", init="|self.dirty = False"), "Worker.train"),
    "write in a branch": (
        worker("|if limit:\n|    self.model.cap()\n+    self.ready = True", init=READY),
        "Worker.train",
    ),
    "write under a new condition": (worker("+if limit:\n+    self.ready = True", init=READY), "Worker.train"),
    "write put under a condition": (worker("-self.ready = True\n+if limit:\n+    self.ready = True"), "Worker.train"),
    "reset in a new finally": (
        worker(
            "|self.busy = True\n-self.model.feed(rows)\n+try:\n"
            "+    self.model.feed(rows)\n+finally:\n+    self.busy = False"
        ),
        "Worker.train",
    ),
    "config default": (
        worker(swap("x = self.cfg.get('fuse', False)", "x = self.cfg.get('fuse', True)")),
        "Worker.train",
    ),
    "config key": (worker(branch("self.cfg['fuse']", "self.cfg['fused']")), "Worker.train"),
    "config gets a default": (worker(branch("self.cfg['fuse']", "self.cfg.get('fuse', True)")), "Worker.train"),
    "config negated": (worker(branch("self.cfg['fuse']", "not self.cfg['fuse']")), "Worker.train"),
    "config attribute": (worker(branch("self.cfg.fuse", "self.cfg.fuse and self.cfg.fast")), "Worker.train"),
    "config getattr": (worker(branch("getattr(self.cfg, 'a', 0)", "getattr(self.cfg, 'a', 1)")), "Worker.train"),
    "config branch added": (worker("+if self.cfg.get('fuse'):\n+    self.model.fuse()"), "Worker.train"),
    "config branch removed": (worker("-if self.cfg.get('fuse'):\n-    self.model.fuse()"), "Worker.train"),
    "config default in a call": (
        worker(swap("self.model.fuse(self.cfg.get('level', 1))", "self.model.fuse(self.cfg.get('level', 2))")),
        "Worker.train",
    ),
    "environment default": (worker(branch("os.getenv('FUSE', '0')", "os.getenv('FUSE', '1')")), "Worker.train"),
    "environment default by keyword": (
        worker(branch("os.getenv('FUSE', default='0')", "os.getenv('FUSE', default='1')")),
        "Worker.train",
    ),
    "environment name": (worker(branch("os.environ.get('FUSE')", "os.environ.get('FUSED')")), "Worker.train"),
    "environment value": (worker(branch("os.getenv('FUSE') == '1'", "os.getenv('FUSE') == '0'")), "Worker.train"),
    "environment at module level": (
        worker(top=swap("debug = os.getenv('D', '0')", "debug = os.getenv('D', '1')")),
        None,
    ),
    "constant": (worker(top=swap("RETRIES = 3", "RETRIES = 5")), None),
    "text constant": (worker(top=swap("MODE = 'fast'", "MODE = 'safe'")), None),
    "tuple constant": (worker(top=swap("KINDS = ('a', 'b')", "KINDS = ('a', 'b', 'c')")), None),
    "class constant": (worker(above=swap("RETRIES = 3", "RETRIES = 5")), "Worker"),
    "class flag": (worker(above=swap("streams = False", "streams = True")), "Worker"),
    "enum member added": (worker(top=STATES + "+    GENERATE = 3"), "State"),
    "enum member removed": (worker(top=STATES + "-    GENERATE = 3"), "State"),
    "enum member renamed": (worker(top=STATES + swap("    GEN = 3", "    GENERATE = 3")), "State"),
    "enum value": (worker(top=STATES + swap("    GENERATE = 3", "    GENERATE = 4")), "State"),
}


@table("diff, symbol", EDITS)
def test_in_one_sibling_only(repo, diff, symbol):
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    assert {(f["check"], f["path"], f["symbol"]) for f in check(repo) if f["severity"] == "error"} == {
        ("flag", "b.py", symbol)
    }


@table("diff, symbol", EDITS)
@pytest.mark.parametrize("age", ["new", "older"])
def test_in_both_siblings(repo, diff, symbol, age):
    stage(repo, {"a.py": diff, "b.py": diff if age == "new" else unchanged(diff, "+")})
    expect(repo, [])


@table(
    "template, ours, theirs",
    {
        "truth value": (worker("+self.ready = @", init=READY), "True", "False"),
        "state": (worker("+self.state = State.@", top=STATES, init="|self.state = State.IDLE"), "TRAIN", "SCORE"),
        "constant": (worker(top=swap("RETRIES = 3", "RETRIES = @")), "5", "7"),
        "text constant": (worker(top=swap("MODE = 'a'", "MODE = '@'")), "b", "c"),
        "constant new in both": (worker("+assert len(rows) < MOST", top="+MOST = @"), "8", "16"),
        "config default": (worker("+fuse = self.cfg.get('fuse', @)"), "True", "False"),
        "environment default": (worker("+if os.getenv('FUSE', '@') == 'on':\n+    self.model.fuse()"), "on", "off"),
        "enum value": (worker(top=STATES + "+    GENERATE = @"), "3", "4"),
    },
)
def test_a_different_value_is_a_conflict(repo, template, ours, theirs):
    stage(repo, {"a.py": template.replace("@", ours), "b.py": template.replace("@", theirs)})
    assert {(f["check"], f["severity"], f["verdict"]) for f in check(repo)} == {("flag", "error", "conflict")}


FLAGS = "|self.ready = False\n|self.dirty = False"


@table(
    "ours, theirs",
    {
        "another flag": ("+self.ready = True", "+self.dirty = True"),
        "a read": ("+self.ready = True", "+self.model.note(self.ready, True)"),
        "a local": ("+self.ready = True", "+ready = True"),
        "a comparison": ("+self.ready = True", "+self.ready == True"),
        "under a condition": ("+self.ready = True", "+if limit:\n+    self.ready = True"),
        "one of two flags": ("+self.ready = True\n+self.dirty = True", "+self.ready = True"),
        "set but not reset": (
            "+self.ready = True\n|self.model.feed()\n+self.ready = False",
            "+self.ready = True\n|self.model.feed()",
        ),
        "older write of the other value": (
            "|self.ready = True\n|self.model.feed()\n+self.ready = False",
            "|self.ready = True\n|self.model.feed()",
        ),
        "another flag inverted": (
            swap("self.ready = False", "self.ready = True") + "\n|self.dirty = False",
            "|self.ready = False\n" + swap("self.dirty = False", "self.dirty = True"),
        ),
        "another key": (
            "+if self.cfg.get('fuse'):\n+    self.model.fuse()",
            "+if self.cfg.get('fast'):\n+    self.model.fuse()",
        ),
        "older read elsewhere": (
            "+if self.cfg.get('fuse'):\n+    self.model.fuse()",
            "|self.model.note(self.cfg.get('fuse'))",
        ),
    },
)
def test_touching_the_sibling_is_not_enough(repo, ours, theirs):
    stage(repo, {"a.py": worker(ours, init=FLAGS), "b.py": worker(theirs, init=FLAGS)})
    assert ("flag", "error") in {(f["check"], f["severity"]) for f in check(repo) if f["source"]["path"] == "a.py"}


def test_another_constant_given_the_same_value(repo):
    ours, theirs = swap("READS = 3", "READS = 5") + "\n|WRITES = 3", "|READS = 3\n" + swap("WRITES = 3", "WRITES = 5")
    stage(repo, {"a.py": worker(top=ours), "b.py": worker(top=theirs)})
    expect(repo, [error("flag", None), error("flag", None, path="a.py")])


@table(
    "ours",
    {
        "own constant": worker(top=swap("BLOCKS = 3", "BLOCKS = 5")),
        "new constant": worker(top="+BLOCKS = 3"),
        "own flag": worker(init="|self.fused = False", more=OFFLOAD + "+    self.fused = False"),
        "own config section": worker(
            "|self.gpu = self.cfg['gpu']\n+if self.cfg['gpu']['fuse']:\n+    self.model.fuse()"
        ),
        "own enum": worker(top=STATES + "+    GENERATE = 3"),
    },
)
def test_what_only_one_sibling_has_is_a_note(repo, ours):
    stage(repo, {"a.py": ours, "b.py": worker(more=OFFLOAD)})
    assert {f["severity"] for f in check(repo, notes=True)} == {"note"}
    assert repo.run("check", "--fail-on", "warning").code == 0


@pytest.mark.parametrize(("value", "expected"), [("False", 0), ("True", 1)])
def test_a_write_through_a_helper(repo, value, expected):
    helper = f"|    self._drop()\n|def _drop(self):\n|    self.model.clear()\n+    self.ready = {value}"
    ours = worker(init=READY, more=OFFLOAD + "+    self.ready = False")
    stage(repo, {"a.py": ours, "b.py": worker(init=READY, more=OFFLOAD + helper)})
    assert len([f for f in check(repo) if f["path"] == "b.py"]) == expected


def guarded(release="", prepare="+    self.ready = True\n", **parts):
    more = f"|def prepare(self):\n|    self.model.to('cuda')\n{prepare}{release}"
    parts = {
        "entry": "+if not self.ready:\n+    raise RuntimeError('Call prepare().')",
        "init": "+self.ready = False",
    } | parts
    return worker(more=more, **parts)


SOURCE = guarded(OFFLOAD + "+    self.ready = False")
PARK = "|def park(self):\n|    self.model.sleep()\n"


def test_a_guard_and_its_writes_are_one_change(repo):
    stage(repo, {"a.py": SOURCE, "b.py": unchanged(SOURCE)})
    flags = [error("flag", f"Worker.{name}") for name in ("__init__", "prepare", "offload")]
    expect(repo, [error("guard"), *flags])
    assert len({f["change"] for f in check(repo)}) == 1


@table(
    "sibling, expected",
    {
        "not placed": (guarded(PARK), [error("flag", "Worker")]),
        "placed": (guarded(PARK + "+    self.ready = False"), []),
        "placed with the wrong value": (guarded(PARK + "+    self.ready = True"), [error("flag", "Worker")]),
        "only read": (guarded(PARK + "+    print(self.ready, False)"), [error("flag", "Worker")]),
        "no start": (guarded(OFFLOAD + "+    self.ready = False", init=""), [error("flag", "Worker.__init__")]),
        "starts in the class": (guarded(OFFLOAD + "+    self.ready = False", init="", above="+ready = False"), []),
        "no guard": (guarded(OFFLOAD + "+    self.ready = False", entry=""), [error("guard")]),
        "no reset": (guarded(OFFLOAD), [error("flag", "Worker.offload")]),
        "never set": (guarded(OFFLOAD + "+    self.ready = False", prepare=""), [error("flag", "Worker.prepare")]),
    },
)
def test_a_transition(repo, sibling, expected):
    stage(repo, {"a.py": SOURCE, "b.py": sibling})
    found = [f for f in check(repo) if f["path"] == "b.py" or not expected]
    assert [error(f["check"], f["symbol"], f["verdict"], f["path"]) for f in found] == expected


def test_a_transition_in_a_new_function(repo):
    stage(
        repo,
        {
            "a.py": guarded("+def offload(self):\n+    self.model.to('cpu')\n+    self.ready = False"),
            "b.py": guarded(PARK),
        },
    )
    expect(repo, [error("flag", "Worker")])


def test_a_transition_of_an_older_flag(repo):
    ours = unchanged(guarded(OFFLOAD), "+").replace("('cpu')\n", "('cpu')\n+        self.ready = False\n")
    stage(repo, {"a.py": ours, "b.py": unchanged(guarded(PARK), "+")})
    expect(repo, [error("flag", "Worker")])


def test_a_reset_in_the_guarded_function_does_not_place_a_transition(repo):
    entry = "+assert self.ready\n+self.ready = False"
    stage(repo, {"a.py": guarded(OFFLOAD + "+    self.ready = False", entry=entry), "b.py": guarded(PARK, entry=entry)})
    expect(repo, [error("flag", "Worker")])


def test_an_alias_names_the_place_of_a_transition(repo):
    stage(repo, {"a.py": SOURCE, "b.py": guarded(PARK)}, extra="aliases: [[offload, park]]")
    expect(repo, [error("flag", "Worker.park")])


def test_an_alias_for_the_flag(repo):
    stage(repo, {"a.py": SOURCE, "b.py": SOURCE.replace("ready", "warm")}, extra="aliases: [[ready, warm]]")
    expect(repo, [])


def test_a_transition_under_an_alias_for_the_flag(repo):
    sibling = guarded(PARK + "+    self.ready = False").replace("ready", "warm")
    stage(repo, {"a.py": SOURCE, "b.py": sibling}, extra="aliases: [[ready, warm]]")
    expect(repo, [])


def test_a_transition_can_be_waived_alone(repo):
    waived = "+    self.ready = False  # consistency: ignore[flag] The other never offloads."
    stage(repo, {"a.py": guarded(OFFLOAD + waived), "b.py": guarded(PARK)})
    assert [f["waived"] for f in check(repo)] == ["The other never offloads."]
    assert repo.run("check").code == 0


def test_a_flag_guard_applies_to_bodies_that_share_nothing(repo):
    other = """
        |class Remote:
        |    def __init__(self, url):
        |        self.url = url
        |    def train(self, batch):
        |        return post(self.url, batch)
        |    def prepare(self):
        |        post(self.url, "wake")
    """
    stage(repo, {"a.py": SOURCE, "b.py": other})
    flags = [error("flag", symbol) for symbol in ("Remote", "Remote.__init__", "Remote.prepare")]
    expect(repo, [error("guard", "Remote.train"), *flags])


def test_enums_new_in_both_must_agree(repo):
    template = worker(
        "+assert self.state is not State.IDLE",
        top=STATES.replace("|", "+") + "+    GENERATE = 3",
        init="+self.state = State.IDLE",
    )
    stage(repo, {"a.py": template, "b.py": template.replace("+    GENERATE = 3\n", "")})
    expect(repo, [error("flag", "State")])
