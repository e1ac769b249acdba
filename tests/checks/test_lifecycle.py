import pytest
from scratch import rules_for

RULES = {"rules.yaml": "version: 1\nlifecycle:\n  files: [worker.py]\n"}
INIT = "def __init__(self):\n        self.ready = False"
OPEN = "def open(self):\n        self.ready = True"
CLOSE = "def close(self):\n        self.ready = False"
SEND = "def send(self):\n        if not self.ready:\n            raise RuntimeError\n        return 1"


def klass(*members, head="Worker", above=""):
    return f"{above}\nclass {head}:\n" + "".join(f"    {member}\n\n" for member in members)


def base(*members):
    return {"base.py": klass(*members, head="Base")}


def heir(*members):
    return klass(*members, head="Worker(Base)", above="from base import Base")


UNSET, NEVER, LATCH = "never initialises", "can never pass", "never set back"
CASES = {
    "whole life": (klass(INIT, OPEN, CLOSE, SEND), {}, None),
    "no start": (klass(OPEN, CLOSE, SEND), {}, UNSET),
    "no write at all": (klass(SEND), {}, UNSET),
    "annotation alone": (klass("ready: bool", OPEN, CLOSE, SEND), {}, UNSET),
    "abstract base": (klass(OPEN, CLOSE, SEND, head="Worker(abc.ABC)"), {}, UNSET),
    "class attribute": (klass("ready = False", OPEN, CLOSE, SEND), {}, None),
    "field": (klass("ready: bool = False", SEND, above="@dataclass"), {}, None),
    "property": (klass("@property\n    def ready(self): return self.pool", SEND), {}, None),
    "started by a helper": (klass("def __init__(self): self.close()", OPEN, CLOSE, SEND), {}, None),
    "started by a function": (
        klass("def __init__(self): setup(self)", OPEN, SEND, above="def setup(worker): worker.ready = False"),
        {},
        None,
    ),
    "read with a default": (klass(OPEN, SEND.replace("self.ready", "getattr(self, 'ready', False)")), {}, None),
    "set just before": (klass("def run(self):\n        self.ready = True\n        assert self.ready"), {}, None),
    "made-up attributes": (klass("def __init__(self, **kw): self.__dict__.update(kw)", SEND), {}, None),
    "not a state": (klass("def open(self): self.ready = Pool()", SEND), {}, None),
    "started by the base": (heir(OPEN, CLOSE, SEND), base(INIT), None),
    "base's start is called": (heir("def __init__(self): super().__init__()", OPEN, CLOSE, SEND), base(INIT), None),
    "base's start is skipped": (heir("def __init__(self): self.n = 1", OPEN, CLOSE, SEND), base(INIT), UNSET),
    "guard in the base's helper": (
        heir(OPEN, "def send(self):\n        self._check()\n        return 1"),
        base("def _check(self): assert self.ready"),
        UNSET,
    ),
    "guard in a decorator": (
        klass(
            INIT,
            "@guarded\n    def send(self): return 1",
            above="def guarded(f):\n    def g(self):\n        assert self.ready\n        return f(self)\n    return g",
        ),
        {},
        NEVER,
    ),
    "library's attribute": (klass(SEND, head="Worker(lib.Model)"), {}, None),
    "mixin's host starts it": (
        klass(OPEN, CLOSE, SEND),
        {"host.py": klass("def __init__(self): self.close()", head="Host(Worker)", above="from worker import Worker")},
        None,
    ),
    "never opened": (klass(INIT, CLOSE, SEND), {}, NEVER),
    "never opened, below a library": (klass(INIT, SEND, head="Worker(lib.Model)"), {}, NEVER),
    "opened by a library": (klass(INIT, SEND, "def open(self): super().open()", head="Worker(lib.Model)"), {}, None),
    "wrong state": (
        klass(
            "def __init__(self): self.state = State.IDLE",
            "def warm(self): self.state = State.INFER",
            "def train(self): assert self.state == State.TRAIN",
        ),
        {},
        NEVER,
    ),
    "opened by the base": (heir(INIT, CLOSE, SEND), base(OPEN), None),
    "opened by a subclass": (
        klass(INIT, CLOSE, SEND),
        {"sub.py": klass(OPEN, head="Sub(Worker)", above="from worker import Worker")},
        None,
    ),
    "opened from outside": (klass(INIT, SEND), {"main.py": "def start(worker):\n    worker.ready = True\n"}, None),
    "opened by a test alone": (klass(INIT, SEND), {"tests/test_it.py": "worker.ready = True\n"}, NEVER),
    "another class's flag": (klass(INIT, SEND), {"other.py": klass(OPEN, head="Other")}, NEVER),
    "computed value": (klass(INIT, "def open(self): self.ready = probe()", SEND), {}, None),
    "unpacked value": (klass(INIT, "def open(self): self.ready, self.n = probe()", SEND), {}, None),
    "switch for users": (
        klass("debug = False", "def log(self):\n        if not self.debug: return\n        f()"),
        {},
        None,
    ),
    "latch": (klass(INIT, OPEN, SEND), {}, LATCH),
    "reset by the base": (heir(INIT, OPEN, SEND), base(CLOSE), None),
}


@pytest.mark.parametrize(("worker", "others", "expected"), CASES.values(), ids=CASES)
def test_flags(audit, worker, others, expected):
    found = audit({**RULES, "worker.py": worker, **others}).findings
    assert [expected in finding.message for finding in found] == ([True] if expected else [])
    assert all(finding.severity == ("note" if expected == LATCH else "warning") for finding in found)


def test_latch_names_where_to_reset(audit):
    worker = klass(INIT, OPEN, SEND, "def offload_model(self): pass", "def enclose(self): pass")
    (note,) = audit({**RULES, "worker.py": worker}).findings
    assert note.message.endswith("It looks as if `offload_model` should do so.")


def test_library_base_makes_a_missing_start_a_note(audit):
    (note,) = audit({**RULES, "worker.py": klass(OPEN, CLOSE, SEND, head="Worker(lib.Model)")}).findings
    assert note.severity == "note"
    assert "`lib.Model`" in note.evidence[1]


@pytest.mark.parametrize(
    ("body", "displaced"),
    [
        ('assert x\n    """Text."""', True),
        ('if x:\n        raise E\n    """Text."""\n    work()', True),
        ('check(x)\n    """Text."""', True),
        ('"""Text."""\n    assert x', False),
        ('"""Text."""\n    assert x\n    """More."""', False),
        ('assert x\n    work()\n    """old()"""', False),
        ('work()\n    """Text."""', False),
    ],
)
def test_displaced_docstring(audit, body, displaced):
    found = audit({**RULES, "worker.py": f"def f(x):\n    {body}\n\ndef check(x):\n    assert x\n"}).findings
    assert [(finding.symbol, finding.line) for finding in found] == [("f", 2)] * displaced


def test_reports_only_what_the_change_brings(repo):
    repo.commit({**RULES, "worker.py": klass(OPEN, CLOSE, SEND)})
    repo.write({"worker.py": klass("n = 1", OPEN, CLOSE, SEND, SEND.replace("send", "post")) + klass(SEND, head="New")})
    assert [finding["symbol"] for finding in repo.findings()] == ["New.send"]


def test_old_fault_stays_old_under_new_names(repo):
    repo.commit({"rules.yaml": "version: 1\nlifecycle:\n  files: ['*.py']\n", "a.py": klass(OPEN, CLOSE, SEND)})
    repo.write({"a.py": None, "b.py": klass(OPEN, CLOSE, SEND, head="Renamed")})
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([INIT], ["n = 1"]),
        ([INIT.replace("False", "probe()")], ["n = 1"]),
        ([INIT], [INIT.replace("__init__", "reset")]),
        (["def __init__(self):\n        self.close()", CLOSE], ["def __init__(self):\n        pass", CLOSE]),
    ],
)
@pytest.mark.parametrize("rules", [RULES["rules.yaml"], rules_for("worker.py", "twin.py")])
def test_edit_to_a_base_class(repo, rules, before, after):
    repo.commit({"rules.yaml": rules, "worker.py": heir(OPEN, CLOSE, SEND), "twin.py": "", **base(*before)})
    repo.write(base(*after))
    assert [(f["check"], f["path"], f["symbol"]) for f in repo.findings()] == [
        ("lifecycle", "worker.py", "Worker.send")
    ]


@pytest.mark.parametrize(
    ("files", "extra", "expected"),
    [
        (("a.py", "b.py"), "", ["warning"]),
        (("a.py", "b.py"), "checks: {lifecycle: error}", ["error"]),
        (("a.py", "b.py"), "checks: {lifecycle: off}", []),
        (("a.py", "b.py"), "ignore: ['*.send']", []),
        (("a.py::Worker", "b.py::Other"), "", ["warning"]),
        (("a.py::Other", "b.py::Other"), "", []),
    ],
)
def test_group_settings(repo, files, extra, expected):
    other = klass("n = 1", head="Other")
    repo.commit(
        {"rules.yaml": rules_for(*files, extra=extra), "a.py": klass(INIT, OPEN, CLOSE, SEND) + other, "b.py": other}
    )
    repo.write({"a.py": klass(OPEN, CLOSE, SEND) + other})
    assert [finding["severity"] for finding in repo.findings() if finding["check"] == "lifecycle"] == expected


def test_id_survives_moved_lines_and_takes_a_waiver(repo):
    repo.commit({**RULES, "worker.py": ""})
    repo.write({"worker.py": klass(SEND)})
    (first,) = repo.findings()
    repo.write({"worker.py": klass("n = 1", f"# consistency: ignore[lifecycle] The loader sets it.\n    {SEND}")})
    (second,) = repo.findings()
    assert (second["id"], second["waived"]) == (first["id"], "The loader sets it.")


def test_unreadable_file_is_skipped(repo, audit):
    repo.commit({**RULES, "worker.py": ""})
    assert [skipped.path for skipped in audit({"worker.py": "def (:\n"}).skipped] == ["worker.py"]
    assert repo.run("check", "--format", "json").code == 2
