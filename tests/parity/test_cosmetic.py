"""Edits that change no behaviour ask nothing of a sibling."""

from parity.twins import check, error, expect, stage, table, unchanged, worker

BACKWARDS = str.maketrans("+-", "-+")
GUARD = "|if not rows:\n"
WORK = "size = len(rows) * limit\n-self.model.reserve(size)\n-self.model.feed(rows)"
EXTRACTED = (
    "+def _load(self, rows, limit):\n{}+    size = len(rows) * limit\n"
    "+    self.model.reserve(size)\n+    self.model.feed(rows)"
)
FIRST, SECOND = "def first(rows):\n@    assert rows\n@    return rows[0]\n", "|def second(rows):\n|    return rows[1]\n"

COSMETIC = {
    "comment": worker("+# Rows come first.\n-assert rows\n+assert rows  # never empty"),
    "docstring": worker("-'''Train.'''\n+'''Trains once.'''", top="+'''Workers.'''"),
    "blank lines": worker("+\n|assert rows\n+"),
    "quotes": worker("-assert limit != 'all'\n+assert limit != \"all\""),
    "split text": worker("-assert limit != 'a b'\n+assert limit != 'a ' 'b'"),
    "needless f": worker("-assert limit != f'all'\n+assert limit != 'all'"),
    "number": worker("-assert limit < 1000\n+assert limit < 1_000"),
    "brackets": worker("-assert rows and limit\n+assert (\n+    (rows)\n+    and limit\n+)"),
    "trailing comma": worker("-self.model.feed(rows, limit)\n+self.model.feed(\n+    rows,\n+    limit,\n+)"),
    "one line": worker("-if not rows: return\n+if not rows:\n+    return"),
    "semicolon": worker("-self.ready = True; assert rows\n+self.ready = True\n+assert rows"),
    "return None": worker(GUARD + "-    return\n+    return None"),
    "annotation": worker("-self.ready = True\n+self.ready: bool = True\n+size: int"),
    "annotated signature": (
        "-def read(key, wait=1):\n+def read(key: str, wait: int = 1) -> bytes:\n|    return get(key)"
    ),
    "cast": worker("-rows = self.model.pad(rows)\n+rows = cast(list, self.model.pad(rows))"),
    "mirrored": worker("-assert limit > 0\n+assert 0 < limit"),
    "mirrored equality": worker("-assert limit == 0\n+assert 0 == limit"),
    "not in": worker("-assert not limit in rows\n+assert limit not in rows"),
    "keyword order": worker("-self.model.feed(a=1, b=2)\n+self.model.feed(b=2, a=1)"),
    "error message": worker(GUARD + "-    raise ValueError('No.')\n+    raise ValueError(f'No rows in {rows!r}.')"),
    "error message added": worker(GUARD + "-    raise ValueError\n+    raise ValueError('No rows.')"),
    "error message in a local": worker(
        GUARD + "-    raise ValueError('No.')\n+    text = 'No.'\n+    raise ValueError(text)"
    ),
    "wording in a local": worker(GUARD + "-    text = 'No.'\n+    text = 'No rows.'\n|    raise ValueError(text)"),
    "assert message": worker("-assert rows\n+assert rows, 'No rows.'"),
    "log message": worker("-logger.info('Got %s', rows)\n+logger.info(f'Training on {rows}')"),
    "else if": worker(
        "|if limit:\n|    cap()\n-else:\n-    if not rows:\n"
        "-        raise ValueError\n+elif not rows:\n+    raise ValueError"
    ),
    "needless else": worker(
        GUARD + "|    raise ValueError\n-else:\n-    self.model.feed(rows)\n+self.model.feed(rows)"
    ),
    "needless elif": worker(GUARD + "|    raise ValueError\n-elif limit < 0:\n+if limit < 0:\n|    raise TypeError"),
    "pass": worker("+pass"),
    "imports": worker(top="-import os, sys\n+import sys\n+import os\n+import re"),
    "object base": worker().replace("|class Worker:", "-class Worker(object):\n+class Worker:"),
    "renamed local": worker("-n = len(rows)\n-assert n < limit\n+size = len(rows)\n+assert size < limit"),
    "renamed loop variable": worker("-for r in rows:\n-    assert r\n+for row in rows:\n+    assert row"),
    "renamed comprehension": worker("-assert all(r for r in rows)\n+assert all(row for row in rows)"),
    "renamed error": worker(
        "|try:\n|    feed()\n-except OSError as e:\n-    raise Bad from e\n"
        "+except OSError as why:\n+    raise Bad from why"
    ),
    "renamed lambda": worker("-rows.sort(key=lambda r: r.size)\n+rows.sort(key=lambda row: row.size)"),
    "guards reordered": worker("-assert rows\n|assert limit\n+assert rows"),
    "blocks reordered": worker(
        "-if not rows:\n-    raise ValueError\n|if limit < 0:\n"
        "|    raise TypeError\n+if not rows:\n+    raise ValueError"
    ),
    "flags reordered": worker(init="-self.ready = False\n|self.dirty = True\n+self.ready = False"),
    "functions reordered": "-" + FIRST.replace("@", "-") + SECOND + "+" + FIRST.replace("@", "+"),
    "enum reordered": "|class State(Enum):\n-    IDLE = 0\n|    BUSY = 1\n+    IDLE = 0",
    "extracted": worker(f"-{WORK}\n+self._load(rows, limit)", more=EXTRACTED.format("")),
    "inlined": worker(f"-{WORK}\n+self._load(rows, limit)", more=EXTRACTED.format("")).translate(BACKWARDS),
    "guard extracted": worker(
        "-assert len(rows) < 9\n+self._vet(rows)", more="+def _vet(self, rows):\n+    assert len(rows) < 9"
    ),
    "guard extracted to a function": worker(
        "-if not rows:\n-    raise ValueError\n+vet(rows)",
        top="+def vet(items):\n+    if not items:\n+        raise ValueError",
    ),
    "guard inlined": worker(
        "+assert len(rows) < 9\n-self._vet(rows)", more="-def _vet(self, rows):\n-    assert len(rows) < 9"
    ),
    "condition extracted": worker(
        "-if len(rows) > limit:\n+if self._over(rows, limit):\n|    raise ValueError",
        more="+def _over(self, rows, limit):\n+    return len(rows) > limit",
    ),
    "flag extracted": worker("-self.ready = False\n+self._reset()", more="+def _reset(self):\n+    self.ready = False"),
}


@table("diff", COSMETIC)
def test_is_silent(repo, diff):
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    expect(repo, [])


@table("diff", {name: diff for name, diff in COSMETIC.items() if "|        return loss" in diff})
def test_does_not_hide_a_new_guard(repo, diff):
    diff = diff.replace("|        return loss", "+        assert loss >= 0\n|        return loss")
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    assert any("assert loss >= 0" in f["message"] and f["severity"] == "error" for f in check(repo))


@table(
    "before, after, kind",
    {
        "guard slipped in": ("", "+    assert rows\n", "guard"),
        "early exit slipped in": ("", "+    if not rows:\n+        return\n", "guard"),
        "guard slipped into a branch": (
            "-if limit:\n-    self.model.cap()\n",
            "+    if limit:\n+        assert rows\n+        self.model.cap()\n",
            "guard",
        ),
        "flag slipped in": ("", "+    self.loaded = True\n", "flag"),
        "guard lost": ("-assert rows\n", "", "guard"),
        "flag lost": ("-self.loaded = True\n", "", "flag"),
        "limit changed": ("-assert limit < 9\n", "+    assert limit < 17\n", "guard"),
        "subject changed": ("-assert len(rows) < 9\n", "+    assert len(limit) < 9\n", "guard"),
        "exception changed": (
            "-if not rows:\n-    raise ValueError\n",
            "+    if not rows:\n+        raise TypeError\n",
            "guard",
        ),
        "flag inverted": ("-self.loaded = True\n", "+    self.loaded = False\n", "flag"),
    },
)
def test_an_extraction_hides_nothing(repo, before, after, kind):
    diff = worker(f"{before}-{WORK}\n+self._load(rows, limit)", more=EXTRACTED.format(after))
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    assert {f["check"] for f in check(repo) if f["severity"] == "error"} == {kind}


def test_an_inlining_hides_nothing(repo):
    diff = worker(f"-{WORK}\n+self._load(rows, limit)", more=EXTRACTED.format("+    assert rows\n"))
    diff = diff.translate(BACKWARDS)
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    assert "guard" in {f["check"] for f in check(repo) if f["severity"] == "error"}


def test_a_guard_on_another_local_is_no_rename(repo):
    diff = worker("|low, high = self.model.range()\n-assert low < limit\n+assert high < limit")
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    expect(repo, [error("guard")])
