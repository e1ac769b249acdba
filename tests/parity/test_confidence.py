"""How confidence sets a severity, and what stays certain."""

from parity.twins import check, gpu, stage, table, unchanged, worker

CLIP = "+self.model.clip(limit)"
REMOTE = (
    "|class Worker:\n|    def __init__(self, model, cfg):\n|        self.model = model\n"
    "|    def train(self, rows, limit):\n|        reply = post(rows)\n|        return reply.json()\n"
    "|    def prepare(self):\n|        post('wake')"
)


def graded(repo, ours, theirs, extra=""):
    stage(repo, {"a.py": ours, "b.py": theirs}, extra=extra, bare=True)
    return {(f["check"], f["confidence"], f["severity"]) for f in check(repo, notes=True)}


@table(
    "edit, expected",
    {
        "guard": ("+assert rows", ("guard", "high", "error")),
        "flag": ("+self.model.zero()\n|self.model.step()\n+self.done = True", ("flag", "high", "error")),
        "code": ("+print('Training')", ("code", "medium", "warning")),
    },
)
def test_functions_that_were_the_same_always_count(repo, edit, expected):
    ours = worker(edit, init="|self.done = False")
    assert expected in graded(repo, ours, unchanged(ours))


def test_a_new_state_with_its_guard_is_an_error_for_any_body(repo):
    prepare = "|def prepare(self):\n|    self.model.wake()\n+    self.ready = True"
    ours = worker("+assert self.ready", init="+self.ready = False", more=prepare)
    assert graded(repo, ours, REMOTE) == {("guard", "high", "error"), ("flag", "high", "error")}


def test_a_change_is_reported_whole(repo):
    start = "|class Worker:\n|    def __init__(self, model, cfg):\n|        super().__init__(model)\n"
    theirs = start + "|    def train" + worker().partition("|    def train")[2]
    stage(repo, {"a.py": worker("+self.steps += 1", init="+self.steps = 0"), "b.py": theirs}, bare=True)
    assert {finding["symbol"] for finding in check(repo)} == {"Worker.__init__", "Worker.train"}


def test_a_guard_between_functions_that_differ_does_not_block(repo):
    assert graded(repo, worker("+assert rows"), worker("|warm(rows)\n|tune(limit)")) == {("guard", "medium", "warning")}
    assert repo.run("check").code == 0


def test_a_low_confidence_is_a_note_that_only_its_id_ports(repo):
    assert graded(repo, worker("+self.model.zero()"), REMOTE) == {("code", "low", "note")}
    assert "in sync" not in repo.run("check").out
    before = repo.read("b.py")
    assert (repo.run("fix").code, repo.read("b.py")) == (0, before)
    repo.run("fix", "--only", check(repo, notes=True)[0]["id"])
    assert "self.model.zero()" in repo.read("b.py")


def test_a_named_severity_holds_whatever_the_confidence(repo):
    assert graded(repo, worker(CLIP), REMOTE, "checks: {code: error}") == {("code", "low", "error")}


def test_what_cannot_apply_has_no_confidence(repo):
    assert graded(repo, gpu("+assert self.gpu"), worker(), "checks: {guard: error}") == {("guard", None, "note")}


def test_replay_counts_by_confidence(repo):
    stage(repo, {"a.py": worker("+assert rows"), "b.py": worker()}, bare=True)
    repo.commit()
    repo.commit({"b.py": repo.read("a.py").replace("assert rows", "assert len(rows) > 0")})
    [row] = repo.run("replay", "--format", "json").json["confidence"]
    assert row == {"group": "twins", "confidence": "high", "commits": 1, "changes": 1, "ported": 1}


def test_replay_says_when_a_class_that_has_gone_was_there(repo):
    both = worker("+assert rows") + worker().replace("Worker", "Other")
    stage(repo, {"m.py": both}, ("m.py::Worker", "m.py::Other"))
    applied = repo.commit()
    repo.commit({"m.py": repo.read("m.py").replace("Other", "Renamed")})
    assert repo.run("replay", "--format", "json").json["applied"] == {"twins": [applied]}


@table(
    "checks, expected",
    {"code is off": ("signature: off, code: off", []), "guards are off": ("guard: off", ["definition"])},
)
def test_a_group_that_compares_no_code_asks_for_no_methods(repo, checks, expected):
    ours = worker(more="+def stop(self):\n+    self.model.stop()")
    stage(repo, {"a.py": ours, "b.py": worker()}, extra=f"checks: {{{checks}}}")
    assert [finding["check"] for finding in repo.findings()] == expected
