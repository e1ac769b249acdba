"""Small changes and their verdicts. Beside each that is excused stands one that must still warn."""

import pytest
from parity.twins import check, gpu, method, stage, table, unchanged, worker

FEED = "|self.model.feed(rows)\n"
CLIP = "+self.model.clip(limit)\n"
STRICT = "-self.model.feed(rows)\n+self.model.feed(rows, strict=True)\n"
PLAIN = worker()
READY = {"init": "+self.ready = False"}


def remote(body, parameters="rows, limit"):
    """A sibling that shares no statement."""
    lines = "".join(f"{line[0]}        {line[1:]}\n" for line in body.split("\n"))
    return (
        f"|class Worker:\n|    def __init__(self, model, cfg):\n"
        f"|        self.model = model\n|    def train(self, {parameters}):\n{lines}"
    )


def numbered(template, count):
    return "".join(f"{template.format(n=n)}\n" for n in range(count))


def with_fuse(diff):
    return diff.replace(
        "|    def train(self, rows, limit):",
        "-    def train(self, rows, limit):\n+    def train(self, rows, limit, fuse=False):",
    )


def labelled(name, decorator):
    return worker(above=decorator).replace("class Worker", f"class {name}Worker")


CLOSING = "-self.close()\n+self.close(wait=False)"
REMOTE = remote("|reply = post(rows)\n|return reply.json()")
VETTED = "+def _vet(self, rows):\n+    assert len(rows) < 9"
SAVE = "|def save(self, path):\n|    self.model.save(path)\n"

# The source and the sibling.
ACCUSING = {
    "different_version": (worker("+assert limit < 8"), worker("+assert limit < 9")),
    "weaker_version": (worker("+assert rows"), worker("+if limit:\n+    assert rows")),
    "other_guard": (worker("+assert any(rows)"), worker("+assert all(rows)")),
    "diverged_guard": (
        worker("-assert rows.status == 200\n+assert rows.status < 300"),
        worker("-assert rows.code == 200\n+assert rows.code in (201, 204)"),
    ),
    "unplaced_shared_transition": (
        worker(more=method("wake", "|wake()\n+self.ready = True")),
        worker(init="|self.ready = False"),
    ),
    "old_statement_stands": (worker(STRICT), worker(FEED)),
    "old_part_stands": (worker(STRICT), worker("|self.model.feed(rows, limit)")),
    "older_guard_stands": (
        worker("-assert len(rows) < limit\n+assert sum(rows) < limit"),
        worker("|assert max(rows) < limit"),
    ),
    "same_values": (
        worker("|self.model.fit(rows.x, rows.y, rows.z)\n+self.model.note(rows.x + rows.y + rows.z)"),
        remote("|return post(self.model, rows.x, rows.y, rows.z)"),
    ),
    "guards_parameters": (worker("+assert rows"), REMOTE),
    "entry_guard": (worker("+assert self.model"), REMOTE),
    "flag_transition": (worker("+assert self.ready", **READY), REMOTE),
    "shared_signature": (with_fuse(PLAIN), REMOTE),
    "wraps_shared_code": (
        worker("-self.model.feed(rows)\n+with self.model:\n+    self.model.feed(rows)"),
        worker(FEED),
    ),
    "shared_neighbours": (worker(CLIP), PLAIN),
    "unplaced_transition": (
        worker("+assert self.ready", more=method("wake", "|wake()\n+self.ready = True"), **READY),
        PLAIN,
    ),
    "lacking_inside": (
        worker("+for row in rows:\n+    assert row\n+    self.model.feed(row)"),
        worker("+for row in rows:\n+    self.model.feed(row)"),
    ),
    "needed_by_shared_code": (
        worker("+self.steps += 1", init="|self.a = one()\n+self.steps = 0\n|self.b = two()"),
        worker().replace(
            "|        self.model = model\n|        self.cfg = cfg\n", "|        super().__init__(model)\n"
        ),
    ),
}

# The source and the sibling, then a source and a sibling, or None for the same, that must warn.
EXCUSING = {
    "same_statement": (worker(CLIP), worker(CLIP), None, worker("+self.model.free(limit)")),
    "same_edit": (
        worker(STRICT),
        worker("-self.model.feed(rows[0])\n+self.model.feed(rows[0], strict=True)"),
        worker(STRICT + "-self.model.push(rows)\n+self.model.push(rows, strict=True)"),
        worker(STRICT + "|self.model.push(rows)"),
    ),
    "same_guard": (
        worker("+assert rows or limit"),
        worker("+assert limit or rows"),
        None,
        worker("+assert limit and rows"),
    ),
    "class_attribute": (worker(**READY), worker(above="+ready = False"), None, worker(above="+ready = True")),
    "goes_with_its_use": (worker(more=VETTED), PLAIN, worker("+self._vet(rows)", more=VETTED), None),
    "already_gone": (worker("-self.model.feed(rows)"), PLAIN, None, worker(FEED)),
    "already_nested": (
        worker("|if limit:\n|    cap()\n-self.model.feed(rows)\n+    self.model.feed(rows)"),
        worker("|if limit:\n|    cap()\n|    self.model.feed(rows)"),
        None,
        worker("|if limit:\n|    cap()\n" + FEED),
    ),
    "parts_present": (
        worker(STRICT),
        worker("|self.model.feed(rows, limit, strict=True)"),
        None,
        worker("|self.model.feed(rows, limit, fast=True)"),
    ),
    "through_helper": (
        worker("+self.model.clip()"),
        worker("|self._tidy()", more=method("_tidy", "|self.model.clip()")),
        None,
        worker(more=method("_tidy", "|self.model.clip()")),
    ),
    "inherited": (
        worker(CLIP),
        "|import a\n|class Worker(a.Worker):\n|    def __init__(self):\n|        pass",
        None,
        worker(top="|import a", base="a.Worker"),
    ),
    "placed": (
        worker("+assert self.ready", more=method("wake", "|wake()\n+self.ready = True"), **READY),
        worker("+assert self.ready", more=method("load", "|load()\n+self.ready = True"), **READY),
        None,
        worker("+assert self.ready", more=method("load", "|load()"), **READY),
    ),
    "stub": (worker("+assert rows"), remote("|raise NotImplementedError"), None, REMOTE),
    "concurrency": (
        worker("+asyncio.current_task().cancel()", top="|import asyncio").replace("def train", "async def train"),
        PLAIN,
        worker(CLIP, top="|import asyncio").replace("def train", "async def train"),
        None,
    ),
    "unknown_names": (gpu("+assert self.gpu"), PLAIN, None, gpu("")),
    "older_function": (
        worker(more=SAVE.replace("|", "+") + "+    assert path"),
        worker(more=SAVE),
        None,
        worker(more=SAVE.replace("|", "+")),
    ),
    "lone_transition": (
        worker(more=method("wake", "|wake()\n+self.ready = True")),
        PLAIN,
        None,
        worker(init="|self.ready = False"),
    ),
    "own_definition": (worker(top="+table = {}"), PLAIN, worker("+table.clear()", top="+table = {}"), None),
    "still_in_use": (
        worker("-size = len(rows)"),
        worker("|size = len(rows)\n|self.model.reserve(size)"),
        None,
        worker("|size = len(rows)"),
    ),
    "other_callee": (
        worker("-pad(rows)\n+pad(rows, to=limit)", top="|from left import pad"),
        worker("|pad(rows)", top="|from right import pad"),
        None,
        worker("|pad(rows)", top="|from left import pad"),
    ),
    "no_such_statement": (worker(STRICT), PLAIN, None, worker(FEED)),
    "no_such_function": (worker(more=SAVE + "+    self.model.flush()"), PLAIN, None, worker(more=SAVE)),
    "foreign_feature": (
        with_fuse(gpu("+if fuse:\n+    self.gpu.fuse()")),
        PLAIN,
        with_fuse(gpu("+if fuse:\n+    self.model.fuse()")),
        None,
    ),
    "needs_foreign_edit": (
        gpu("+size = self.gpu.size()\n+assert size"),
        PLAIN,
        gpu("+size = self.model.size()\n+assert size"),
        None,
    ),
    "replaced_by_foreign_edit": (
        gpu("-warm_up(rows)\n+self.gpu.push(limit)"),
        worker("|warm_up(rows)"),
        gpu("-warm_up(rows)"),
        None,
    ),
    "edited_in_step": (
        worker("-assert rows.status == limit.ok\n+assert rows.status < limit.ok + 100"),
        worker("-assert rows.code == limit.ok\n+assert rows.code < limit.ok + 100"),
        None,
        worker("-assert rows.code == limit.ok\n+assert rows.code < limit.ok + 200"),
    ),
    "own_flavour": (
        worker(above="+is_async = True").replace("def train", "async def train"),
        worker(above="+is_async = False"),
        worker(above="+is_async = True"),
        None,
    ),
    "own_imports": (
        worker(top="-if FAST:\n-    import speedups"),
        worker("|speedups.pack(rows)", top="|if FAST:\n|    import speedups"),
        worker(top="-if FAST:\n-    tune()"),
        worker(top="|if FAST:\n|    tune()"),
    ),
    "own_label": (
        labelled("Cuda", '+@trace("cuda/train")'),
        labelled("Host", '+@trace("host/train")'),
        None,
        labelled("Host", '+@trace("host/score")'),
    ),
    "same_when_spelled_out": (
        worker(init="+self.mark = UNSET", top="|from marks import UNSET"),
        worker(init="+self.mark = NOTHING", top="|from marks import UNSET as NOTHING"),
        None,
        worker(init="+self.mark = NOTHING", top="|from marks import NOTHING, UNSET"),
    ),
    "same_cases_stopped": (
        worker("+assert rows and limit"),
        worker("+assert rows\n+assert limit"),
        None,
        worker("+assert rows\n+if rows[0]:\n+    assert limit"),
    ),
    "own_assignment": (
        worker("+size = len(rows) + self.cfg.padding\n+self.model.reserve(size)"),
        worker("|size = max(rows)\n|self.model.reserve(size)"),
        None,
        PLAIN,
    ),
    "takes_no_defaults": (
        "|class Options(Model):\n-    verbose: bool\n+    verbose: bool = False",
        "|class Options(TypedDict):\n|    verbose: bool",
        None,
        "|class Options(Model):\n|    verbose: bool",
    ),
    "own_argument": (
        worker(CLOSING, more="|def close(self, wait=True):\n|    self.model.close(wait)"),
        worker("|self.close()", more=method("close", "|self.model.close()")),
        None,
        worker("|self.close()", more="|def close(self, wait=True):\n|    self.model.close(wait)"),
    ),
    "other_message": (
        worker("-print('Debugging the rows')"),
        worker("|print('Training has started')"),
        None,
        worker("|print('Debugging these rows')"),
    ),
    "own_export": (
        "-__all__ = ['load']\n+__all__ = ['load', 'dump']\n|def load(): ...\n+def dump(): ...",
        "|__all__ = ['load']\n|def load(): ...",
        None,
        "|__all__ = ['load']\n|def load(): ...\n|def dump(): ...",
    ),
    "respelled": (
        worker("|size = len(rows)\n-feed(len(rows), limit)\n+feed(size, limit)"),
        worker("|size = len(rows)\n|feed(len(rows), limit)"),
        worker("|size = len(rows)\n-feed(len(rows), limit)\n+feed(size - 1, limit)"),
        None,
    ),
}
# Changes that apply, but were likely meant; then a nearby case that must still warn.
UNLIKELY = {
    "same_new_names": (
        worker(CLIP),
        remote("+send(self.model.clip, limit)\n|return post(rows)"),
        None,
        worker("+send(self.model.free, limit)"),
    ),
    "no_such_block": (
        worker("|if limit:\n|    cap()\n|    tune()\n+    self.model.clip()"),
        worker("|warm(rows)"),
        None,
        worker("|if limit:\n|    cap()\n|    tune()"),
    ),
    "own_logging": (worker("+print('Training')"), REMOTE, None, PLAIN),
    "no_shared_code": (worker(CLIP), REMOTE, None, PLAIN),
    "source_is_stub": (
        worker(more="-def save(self, path):\n+def save(self, path, **rest):\n|    pass"),
        worker(more=SAVE),
        None,
        worker(more="|def save(self, path):\n|    pass"),
    ),
    "rebuilt": (
        gpu(numbered("-self.gpu.step{n}(1)\n+self.gpu.step{n}(2)", 6) + FEED + CLIP),
        worker(FEED),
        gpu(FEED + CLIP),
        None,
    ),
}
CALLEES = {"left.py": "|def pad(rows, to=0):\n|    return rows", "right.py": "|def pad(rows):\n|    return rows"}


def findings(repo, ours, theirs, bare=False):
    stage(repo, {"a.py": ours, "b.py": theirs} | CALLEES, extra="leader: a.py", bare=bare)
    return check(repo)


@pytest.mark.parametrize("name", ACCUSING)
def test_accuses(repo, name):
    assert findings(repo, *ACCUSING[name])


@pytest.mark.parametrize("name", EXCUSING)
def test_excuses(repo, name):
    assert findings(repo, *EXCUSING[name][:2]) == []


@pytest.mark.parametrize("name", EXCUSING)
def test_does_not_excuse_a_nearby_case(repo, name):
    ours, theirs, near_ours, near_theirs = EXCUSING[name]
    assert findings(repo, near_ours or ours, near_theirs or theirs)


@pytest.mark.parametrize("name", UNLIKELY)
def test_an_unlikely_change_is_a_note_with_its_reason(repo, name):
    assert findings(repo, *UNLIKELY[name][:2], bare=True) == []
    assert any(f["confidence"] == "low" and f["reason"] for f in check(repo, notes=True))


@pytest.mark.parametrize("name", UNLIKELY)
def test_a_nearby_change_is_likely(repo, name):
    ours, theirs, near_ours, near_theirs = UNLIKELY[name]
    assert findings(repo, near_ours or ours, near_theirs or theirs, bare=True)


def test_a_third_sibling_is_asked_once(repo):
    stage(repo, {"a.py": worker(CLIP), "b.py": worker(CLIP), "c.py": REMOTE}, ("a.py", "b.py", "c.py"))
    assert [f["path"] for f in check(repo)] == ["c.py"]


@table(
    "ours, theirs",
    {
        "concurrency": (
            worker("+assert rows\n+async_stop(rows)", top="|import asyncio").replace("def train", "async def train"),
            PLAIN,
        ),
        "part_of_foreign_rewrite": (gpu("+assert rows\n-self.model.feed(rows)\n+self.gpu.push(limit)"), worker(FEED)),
        "mostly_foreign": (
            gpu("+assert rows\n-self.gpu.a(1)\n+self.gpu.a(2)\n" + numbered("+self.gpu.step{n}()", 4)),
            PLAIN,
        ),
        "replaces_own_code": (worker("-warm_up(limit)\n+assert rows"), PLAIN),
        "no_shared_code": (worker("|'''Trains.'''\n|print('Training')\n+assert rows"), REMOTE),
        "stub": (worker("-assert limit < 8\n+assert limit < 9"), remote("|assert limit < 8")),
        "own_limit": (worker("+if not rows:\n+    raise NotImplementedError"), worker("+self.model.note(rows)")),
        "same_error": (
            worker("+if not rows:\n+    raise ValueError('Bad input.')"),
            worker("|if limit < 0:\n|    raise ValueError('Bad input.')"),
        ),
        "own_module": (worker("+vet(rows)", top="+from checks import vet"), PLAIN),
        "catching_up": (worker("+self.busy = False"), worker("|self.busy = True\n|wait(False)")),
    },
)
def test_a_plain_guard_or_flag_is_not_excused_by_its_company(repo, ours, theirs):
    repo.write({"checks.py": "def vet(rows):\n    assert rows\n"})
    assert "error" in {f["severity"] for f in findings(repo, ours, theirs)}


def test_unrelated_files_give_only_notes(repo):
    stage(repo, {"a.py": worker("+assert rows"), "b.py": unchanged("|def parse(text):\n|    return text.split()")})
    assert {f["severity"] for f in check(repo, notes=True)} == {"note"}


@table("use, expected", {"own": ("self.gpu", set()), "shared": ("self.model", {"guard", "signature", "code"})})
def test_a_guard_on_a_new_option_goes_with_the_options_use(repo, use, expected):
    vetted = "+if fuse and not limit:\n+    raise ValueError('Needs a limit.')\n"
    ours = with_fuse(gpu(f"{vetted}{FEED}+plan = [fuse]\n+{use}.run(plan)"))
    assert {finding["check"] for finding in findings(repo, ours, worker(FEED))} == expected
