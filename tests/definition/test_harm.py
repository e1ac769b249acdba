"""Ports of whole definitions that would break code which runs."""

import asyncio
from textwrap import indent

from definition.definitions import async_store, found, stage, store, table, unchanged

GONE = "-\n-def has(self, key):\n-    return self.link.read(key) is not None"
RENAMED = "|\n-def has(self, key):\n+def holds(self, key):\n|    return self.link.read(key) is not None"
LOAD = store() + "|\n-def load(key):\n+def fetch(key):\n|    return Store(None), key\n"
RECORD = "|    host: str\n|    port: int = 80\n+    tries: int = 2\n"


def refusal(repo, ours, theirs=None, others=None):
    others = {name: indent(text, "|") for name, text in (others or {}).items()}
    stage(repo, {"a.py": ours, "b.py": theirs or unchanged(ours)} | others)
    result = repo.run("fix", "--diff", "--format", "json")
    assert (result.code, result.out) == (1, "")
    return result.err


@table("diff", {"deleted": GONE, "renamed": RENAMED})
@table(
    "user",
    {
        "a name in a table": "NAMES = ['get', 'has']",
        "a path to patch": "patch('b.Store.has')",
        "an imported instance": "from shared import store\nstore.has(1)",
        "an instance in a module": "import shared\nshared.store.has(1)",
        "a protocol": "class P(Protocol):\n    def has(self, key): ...\ndef f(s: P):\n    s.has(1)",
        "anything": "from typing import Any\ndef f(s: Any):\n    s.has(1)",
        "a mixin": "class Mixin:\n    def go(self):\n        self.has(1)",
        "an attribute of the method": "def f(s):\n    return s.has.__name__",
    },
)
def test_a_method_that_may_be_used_stays(repo, diff, user):
    others = {"c.py": user, "shared.py": "import b\nstore = b.Store(1)"}
    assert "may be used at `c.py" in refusal(repo, store(diff), others=others)


def test_prose_and_other_peoples_names_are_no_uses(repo):
    user = "|import lib\n|lib.has('it has none')\n|def f(s: dict):\n|    return s.has"
    stage(repo, {"a.py": store(GONE), "b.py": unchanged(store(GONE)), "c.py": user})
    assert repo.run("fix").code == 0
    assert "has" not in repo.read("b.py")


@table(
    "ours, others, reason",
    {
        "a computed name": (
            store(GONE + "\n|\n|def call(self, rest):\n|    return getattr(self, f'h{rest}')(1)"),
            {},
            "may be used at `b.py",
        ),
        "a name that a subclass has": (
            store(RENAMED),
            {"c.py": "import b\nclass Mine(b.Store):\n    def holds(self): ..."},
            "is taken",
        ),
        "an entry point": (LOAD, {"pyproject.toml": '[project.scripts]\nx = "b:load"'}, "`pyproject.toml:2`"),
        "one of two imports": (
            LOAD,
            {"c.py": "try:\n    from b import load\nexcept ImportError:\n    from d import load"},
            "may be used at `c.py",
        ),
        "a quoted annotation": (
            store().replace("|class Store:", "-class Store:\n+class Shelf:"),
            {"c.py": "import b\ndef f(stores: 'list[b.Store] | None'): ..."},
            "may be used at `c.py",
        ),
        "a circle of imports": (
            "-from x import f\n+from y import f\n|def go():\n|    return f()",
            {"x.py": "def f(): ...", "y.py": "from b import go\ndef f(): ..."},
            "cannot import `f`",
        ),
        "a tuple that is unpacked": (
            "|class Options(NamedTuple):\n" + RECORD,
            {"c.py": "import b\nhost, port = b.Options('h')"},
            "may be used at `c.py",
        ),
        "a field before those of a subclass": (
            "|@dataclass\n|class Options:\n" + RECORD,
            {"c.py": "import b\n@dataclass\nclass Mine(b.Options):\n    user: str = ''"},
            "may be used at `c.py",
        ),
    },
)
def test_fix_declines(repo, ours, others, reason):
    assert reason in refusal(repo, ours, others=others)


@table(
    "ours, theirs, reason",
    {
        "a plain iterator": (store("+def __iter__(self):\n+    return iter(self.get(1))"), async_store(), "iterator"),
        "another store": (store("+def add(self, to):\n+    return to.get(1) + self.get(1)"), async_store(), "`to.get`"),
        "several stores": (
            store("+def add(self, rest):\n+    return [s.get(1) for s in rest]"),
            async_store(),
            "`s.get`",
        ),
        "a function's argument": (store() + "+def peek(s):\n+    return s.get(1) + 1", async_store(), "`s.get`"),
        "a computed method": (
            store("+def call(self, op):\n+    return getattr(self, op)(1)"),
            async_store(),
            "awaited",
        ),
        "a special method": (
            store("|def __len__(self):\n|    return 1\n+def half(self):\n+    return len(self) / 2"),
            async_store(),
            "`__len__`",
        ),
        "an awaitable": (async_store("+def __await__(self):\n+    return self.get(1).__await__()"), store(), "awaited"),
    },
)
def test_no_twin_is_drafted_that_would_not_run(repo, ours, theirs, reason):
    assert reason in refusal(repo, ours, theirs)


def test_a_drafted_iterator_runs(repo):
    methods = (
        "+def __iter__(self):\n+    return self\n"
        "+def __next__(self):\n+    if (row := self.get(0)) is None:\n+        raise StopIteration\n+    return row"
    )
    stage(repo, {"a.py": store(methods), "b.py": async_store()})
    assert repo.run("fix").code == 0
    exec(repo.read("b.py"), names := {})
    rows = [1, 2, None]

    class Link:
        async def read(self, key):
            return rows.pop(key)

    async def read_all():
        return [row async for row in names["AsyncStore"](Link())]

    assert asyncio.run(read_all()) == [1, 2]


def test_a_test_for_none_is_not_drafted_where_the_attribute_is_a_truth_value(repo):
    ours = store(top="+def is_idle(store):\n+    return store.busy is None", init="|self.busy = None")
    stage(repo, {"a.py": ours, "b.py": store(init="|self.busy = False")})
    [finding] = found(repo)
    assert "never sets it to" in repo.run("fix", "--only", finding["id"], "--format", "json").out


@table("method, use", {"with": ("__enter__", "with self: self.get(1)"), "for": ("__iter__", "return sorted(self)")})
def test_no_twin_is_drafted_that_needs_a_special_method_of_the_source(repo, method, use):
    ours = store(f"|\n|def {method}(self):\n|    return self.link\n+\n+def go(self):\n+    {use}")
    assert f"has no `{method}`" in refusal(repo, ours, store())
