"""Users store ids in waivers: they survive rebases and moved lines, and differ once the change does."""

from parity.twins import check, side, stage, table, unchanged, worker

GUARD = "+if len(rows) > 8:\n+    raise ValueError('Too many.')\n"
OFFLOAD = "|def offload(self):\n|    self.model.to('cpu')\n+    self.ready = False\n"
PREPARE = "|def prepare(self):\n|    self.model.to('cuda')\n+    self.ready = True\n"
HELPER = "+def _vet(self, rows):\n+    assert len(rows) < 9"


def ids(repo, diff, sibling=None):
    stage(repo, {"a.py": diff, "b.py": sibling or unchanged(diff)})
    found = check(repo)
    assert found
    return sorted((f["id"], f["change"]) for f in found)


@table(
    "diff, expected",
    {
        "guard": (worker(GUARD), ("a830a48e", "1a94f359")),
        "flag": (worker(top="-RETRIES = 3\n+RETRIES = 5"), ("f34bbfc0", "6c87ba89")),
        "signature": ("-def read(key):\n+def read(key, wait=1):\n|    return get(key)", ("2c1f7b63", "913fa93d")),
        "code": (
            worker("-self.model.feed(rows)\n+self.model.feed(f'{rows!r:>3}', [r for r in rows], lambda r=1: r)"),
            ("f148d260", "01d872eb"),
        ),
    },
)
def test_ids_are_the_same_in_every_release_and_python(repo, diff, expected):
    assert ids(repo, diff) == [expected]


@table(
    "before, after",
    {
        "moved lines": (worker(GUARD), worker(GUARD, top="|import os\n|\n+# A remark.", init="|self.steps = 0")),
        "message": (worker(GUARD), worker(GUARD.replace("Too many.", "Send fewer."))),
        "layout": (worker(GUARD), worker('+if (8 < len(rows)): raise ValueError("Too many.")  # at most')),
        "other code at the base": (worker(GUARD), worker(GUARD + "|self.model.zero_grad()")),
        "methods reordered": (
            worker("+assert self.ready", more=OFFLOAD + PREPARE),
            worker("+assert self.ready", more=PREPARE + OFFLOAD),
        ),
    },
)
def test_ids_survive(repo, before, after):
    assert ids(repo, before) == ids(repo, after)


@table(
    "before, after",
    {
        "limit": (worker(GUARD), worker(GUARD.replace("8", "9"))),
        "exception": (worker(GUARD), worker(GUARD.replace("Value", "Type"))),
        "added or removed": (worker(GUARD), worker(GUARD.replace("+", "-"))),
        "function": (worker(GUARD), worker(GUARD).replace("train", "score")),
        "one more write": (
            worker("+assert self.ready", more=PREPARE),
            worker("+assert self.ready", more=PREPARE + OFFLOAD),
        ),
        "limit in its helper": (
            worker("+self._vet(rows)", more=HELPER),
            worker("+self._vet(rows)", more=HELPER.replace("9", "5")),
        ),
        "branch": (
            worker("|if limit:\n+    assert rows\n|    cap()\n|else:\n|    free()"),
            worker("|if limit:\n|    cap()\n|else:\n+    assert rows\n|    free()"),
        ),
    },
)
def test_ids_differ(repo, before, after):
    assert {name for pair in ids(repo, before) for name in pair}.isdisjoint(
        n for pair in ids(repo, after) for n in pair
    )


def test_an_unrelated_change_has_its_own_ids(repo):
    alone = ids(repo, worker(GUARD))
    both = ids(repo, worker(GUARD, top="-RETRIES = 3\n+RETRIES = 5"))
    assert set(alone) < set(both) and len({change for _, change in both}) == 2


def test_ids_survive_a_rebase(repo):
    stage(repo, {"a.py": worker(GUARD), "b.py": worker()})
    repo.git("switch", "-qc", "topic")
    repo.commit()
    [before] = check(repo)
    repo.git("switch", "-q", "main")
    repo.commit(dict.fromkeys(("a.py", "b.py"), side(worker(top="|import os\n|\n|\n|LIMIT = 2"), "+")))
    repo.git("rebase", "-q", "main", "topic")
    [after] = check(repo)
    assert (after["id"], after["change"], after["line"]) == (before["id"], before["change"], before["line"] + 4)


def test_twins_in_one_file_keep_their_findings_apart(repo):
    text = "".join(worker(GUARD * (name == "A")).replace("Worker", name) for name in "ABC")
    stage(repo, {"m.py": text}, ("m.py::A", "m.py::B", "m.py::C"))
    assert [f["symbol"] for f in check(repo)] == ["B.train", "C.train"]


def test_a_getter_and_a_setter_keep_their_findings_apart(repo):
    size = "|@property\n|def size(self):\n@@|    return self.n\n|@size.setter\n|def size(self, n):\n@@|    self.n = n"
    assert len(ids(repo, worker(more=size.replace("@@", "+    assert self.model\n")))) == 2
