"""The `signature` and `code` checks."""

import pytest
from parity.twins import check, expect, stage, table, unchanged, warning, worker

BODY = "\n|    data = store.get(key)\n|    return decode(data)"


def signature(old, new):
    return f"-def read({old}):\n+def read({new}):{BODY}"


SIGNATURES = {
    "parameter added": signature("key", "key, fresh=False"),
    "required parameter added": signature("key", "key, fresh"),
    "parameter removed": signature("key, fresh=False", "key"),
    "parameter renamed": signature("key, fresh=False", "key, latest=False"),
    "default changed": signature("key, wait=10", "key, wait=30"),
    "default added": signature("key, wait", "key, wait=30"),
    "default removed": signature("key, wait=30", "key, wait"),
    "keywords added": signature("key", "key, **options"),
    "made keyword only": signature("key, wait=30", "key, *, wait=30"),
    "parameters reordered": signature("key, wait, tries", "key, tries, wait"),
    "decorator added": f"+@functools.cache\n|def read(key):{BODY}",
    "decorator removed": f"-@functools.cache\n|def read(key):{BODY}",
    "decorator argument": f"-@retry(3)\n+@retry(5)\n|def read(key):{BODY}",
}
STATEMENTS = {
    "call added": "+self.model.zero_grad()",
    "call removed": "-self.model.zero_grad()",
    "argument added": "-self.model.feed(rows)\n+self.model.feed(rows, limit)",
    "keyword added": "-self.model.feed(rows)\n+self.model.feed(rows, strict=True)",
    "arguments swapped": "-self.model.feed(rows, limit)\n+self.model.feed(limit, rows)",
    "literal": "-self.model.to('cpu')\n+self.model.to('cuda')",
    "operator": "-limit = limit + 1\n+limit = limit - 1",
    "update": "-limit += 1\n+limit *= 2",
    "callee": "-rows = sorted(rows)\n+rows = reversed(rows)",
    "condition": "-if limit:\n+if limit is not None:\n|    rows = rows[:limit]",
    "wrapped in with": "-self.model.feed(rows)\n+with self.model.lock:\n+    self.model.feed(rows)",
    "wrapped in try": (
        "-self.model.feed(rows)\n+try:\n+    self.model.feed(rows)\n+except OSError:\n+    self.model.reset()"
    ),
    "handler type": "|try:\n|    self.model.feed(rows)\n-except OSError:\n+except ValueError:\n|    self.model.reset()",
    "moved into a loop": "|for row in rows:\n|    self.model.feed(row)\n-self.model.flush()\n+    self.model.flush()",
    "branches swapped": (
        "|if limit:\n-    self.model.cap()\n+    self.model.free()\n"
        "|else:\n-    self.model.free()\n+    self.model.cap()"
    ),
    "comprehension filter": "-rows = [r for r in rows]\n+rows = [r for r in rows if r]",
    "f string": "-self.model.save(f'{limit}.a')\n+self.model.save(f'{limit}.b')",
    "case added": "|match limit:\n|    case 0:\n|        self.model.free()\n+    case 1:\n+        self.model.cap()",
    "slice bound": "-rows = rows[limit:]\n+rows = rows[:limit]",
    "local made an attribute": "-last = rows[-1]\n+self.last = rows[-1]",
}
EDITS = {name: (diff, warning("signature", "read")) for name, diff in SIGNATURES.items()} | {
    name: (worker(diff), warning("code")) for name, diff in STATEMENTS.items()
}


@table("diff, expected", EDITS)
def test_in_one_sibling_only(repo, diff, expected):
    stage(repo, {"a.py": diff, "b.py": unchanged(diff)})
    expect(repo, [expected])
    assert (repo.run("check").code, repo.run("check", "--fail-on", "warning").code) == (0, 1)


@table("diff, expected", EDITS)
@pytest.mark.parametrize("age", ["new", "older"])
def test_in_both_siblings(repo, diff, expected, age):
    stage(repo, {"a.py": diff, "b.py": diff if age == "new" else unchanged(diff, "+")})
    expect(repo, [])


@table(
    "template, kind",
    {
        "new default": (signature("key", "key, wait=@"), "signature"),
        "changed default": (signature("key, wait=1", "key, wait=@"), "signature"),
        "decorator": (f"+@retry(@)\n|def read(key):{BODY}".replace("+@", "+AT"), "signature"),
        "new argument": (worker("-self.model.feed(rows)\n+self.model.feed(rows, tries=@)"), "code"),
        "changed argument": (worker("-self.model.feed(rows, 1)\n+self.model.feed(rows, @)"), "code"),
        "new call": (worker("+self.model.clip(@)"), "code"),
    },
)
def test_a_different_value_is_a_conflict(repo, template, kind):
    ours, theirs = (template.replace("@", value).replace("AT", "@") for value in "23")
    stage(repo, {"a.py": ours, "b.py": theirs})
    assert {(f["check"], f["severity"], f["verdict"]) for f in check(repo)} == {(kind, "warning", "conflict")}


def test_an_asynchronous_twin(repo):
    ours = "|def read(key):\n|    data = store.get(key)\n+    time.sleep(1)\n|    return decode(data)"
    theirs = ours.replace("def", "async def").replace("store", "await store").replace("time.", "await asyncio.")
    stage(repo, {"a.py": ours, "b.py": theirs})
    assert check(repo, notes=True) == []
    repo.git("checkout", "b.py")
    expect(repo, [warning("code", "read")])


@pytest.mark.parametrize(
    "statement", ["[feed(row) for row in rows]", "limit and feed(rows)", "yield", "(feed or pad)()"]
)
def test_an_expression_that_calls_no_name_is_a_statement_too(repo, statement):
    stage(repo, {"a.py": worker(f"+{statement}"), "b.py": worker()})
    expect(repo, [warning("code")])


@pytest.mark.parametrize("left", ["'size': 2, 'fast': True", "'fast': True"])
def test_a_dict_that_repeated_a_key(repo, left):
    ours = worker(f"-options = {{'size': 1, 'size': 2, 'fast': True}}\n+options = {{{left}}}")
    stage(repo, {"a.py": ours, "b.py": unchanged(ours)})
    expect(repo, [warning("code")])
    repo.run("fix")
    assert repo.read("b.py") == repo.read("a.py")
