from definition.definitions import async_store, found, side, stage, store, table, unchanged

HAS = '+\n+def has(self, key):\n+    """Whether it is there."""\n+    return self.link.read(key) is not None'
GONE, KEPT = HAS.replace("+", "-"), HAS.replace("+", "|")
RENAMED = "|\n-def has(self, key):\n+def holds(self, key):\n|    return self.link.read(key) is not None"
ASYNC_HAS = HAS.replace("def", "async def").replace("self.link", "await self.link")
HOPPING = (
    async_store(top="|import asyncio\n|\n|")
    .replace("self.link.read(", "asyncio.to_thread(self.link.read, ")
    .replace("self.link.write(", "asyncio.to_thread(self.link.write, ")
)
RECORD = "|@dataclass\n|class Options:\n|    host: str\n"
RUN = "|    def run(self):\n|        return self.go()\n"


def same(diff):
    return diff, diff


@table(
    "ours, theirs",
    {
        "a copy": same(store(HAS)),
        "to async": (store(HAS), async_store(ASYNC_HAS)),
        "to sync": (async_store(ASYNC_HAS), store(HAS)),
        "into a thread": (
            store(HAS),
            HOPPING
            + '+\n+    async def has(self, key):\n+        """Whether it is there."""\n'
            + "+        return await asyncio.to_thread(self.link.read, key) is not None",
        ),
        "nothing to await": (
            store('+\n+def copy(self) -> "Store":\n+    return Store(self.link)'),
            async_store('+\n+def copy(self) -> "AsyncStore":\n+    return AsyncStore(self.link)'),
        ),
        "a plain method that hands on an awaitable": (
            store("|\n|def first(self):\n|    return self.get(0)\n+\n+def warm(self):\n+    self.first()"),
            async_store(
                "|\n|def first(self):\n|    return self.get(0)\n+\n+async def warm(self):\n+    await self.first()"
            ),
        ),
        "a label of the flavour": (
            store("+\n+def kind(self):\n+    return 'sync'", init="|link.tag('sync')"),
            async_store("+\n+def kind(self):\n+    return 'async'", init="|link.tag('async')"),
        ),
        "between its neighbours": same(store(HAS + "\n|\n|def last(self):\n|    return self.link.last")),
        "with its import and helper": same(
            store(
                "+\n+def dump(self):\n+    return json.dumps(self._all())\n"
                "+\n+def _all(self):\n+    return self.get(0)",
                top="+import json\n|import os\n|\n|",
            )
        ),
        "with its overloads": same(
            store(
                "+\n+@overload\n+def pick(self, key: int) -> int: ...\n"
                "+\n+@overload\n+def pick(self, key: str) -> str: ..."
                "\n+\n+def pick(self, key):\n+    return self.get(key)",
                top="+from typing import overload\n+\n+",
            )
        ),
        "a property and its setter": same(
            store(
                "+\n+@property\n+def size(self):\n+    return self.link.size\n"
                "+\n+@size.setter\n+def size(self, value):\n+    self.link.size = value"
            )
        ),
        "a setter": same(
            store(
                "|\n|@property\n|def size(self):\n|    return self.link.size\n"
                "+\n+@size.setter\n+def size(self, value):\n+    self.link.size = value"
            )
        ),
        "with its state": same(store("+\n+def count(self):\n+    return len(self.seen)", init="+self.seen = []")),
        "a context manager": (
            store("+\n+def __enter__(self):\n+    return self"),
            async_store("+\n+async def __aenter__(self):\n+    return self"),
        ),
        "a generator": (
            store(
                "+\n+def scan(self, keys) -> Iterator[str]:\n+    for key in keys:\n+        yield self.get(key)",
                top="+from typing import Iterator\n+\n+",
            ),
            async_store(
                "+\n+async def scan(self, keys) -> AsyncIterator[str]:\n+    for key in keys:\n"
                "+        yield await self.get(key)",
                top="+from typing import AsyncIterator\n+\n+",
            ),
        ),
        "a function": same(store() + "+\n+\n+def connect(url):\n+    return Store(url)"),
        "a function at the top of the file": same(
            "+def twice(a):\n+    return 2 * a\n+\n+\n|def half(a):\n|    return a / 2"
        ),
        "a class": same(store(top="|import os\n+\n+\n+class Full(Exception):\n+    pass\n|\n|")),
        "a deletion": same(store(GONE)),
        "a deletion with its helper and import": same(
            store(
                "-\n-def _all(self):\n-    return self.get(0)\n"
                "-\n-def dump(self):\n-    return json.dumps(self._all())",
                top="-import json\n|import os\n|\n|",
            )
        ),
        "a rename with its callers": same(
            store(
                RENAMED + "\n|\n|def lacks(self, key):\n-    return not self.has(key)\n+    return not self.holds(key)"
            )
        ),
        "a renamed class": (
            store().replace("|class Store:", "-class Store:\n+class Shelf:"),
            async_store().replace("|class AsyncStore:", "-class AsyncStore:\n+class AsyncShelf:"),
        ),
        "a field": same(f"{RECORD}+    port: int = 80"),
        "a field that goes": same(f"{RECORD}-    port: int"),
        "a default": same(f"{RECORD}-    port: int\n+    port: int = 80"),
        "a base": same(
            f"-from x import Base\n+from x import Base, Retrying\n-class Job(Base):\n+class Job(Retrying, Base):\n{RUN}"
        ),
        "a first base": same(f"|from x import Base\n-class Job:\n+class Job(Base):\n{RUN}"),
        "an import": same("-from os.path import join\n+from shlex import join\n|def run(a):\n|    return join(a)"),
        "one import of several": same(
            "-from os.path import join, sep\n+from os.path import sep\n+from shlex import join\n"
            "|def run(a):\n|    return join(a) + sep"
        ),
    },
)
def test_fix_writes(repo, ours, theirs):
    """`theirs` is the diff that `fix` must make."""
    stage(repo, {"a.py": ours, "b.py": "".join(f"|{line}\n" for line in side(theirs, "-").splitlines())})
    assert [f["advice"] for f in repo.findings() if not f["fixable"]] == []
    assert repo.run("fix").code == 0
    assert repo.read("b.py") == side(theirs, "+")
    assert repo.findings() == []


@table("user, code", {"unused": ("|pass", 0), "used": ("|from b import Store\n|Store(1).has(2)", 1)})
def test_a_rename_among_other_edits(repo, user, code):
    diff = store(
        RENAMED + "\n|def lacks(self, key):\n-    return not self.has(key)\n+    return not self.holds(key + 1)"
    )
    stage(repo, {"a.py": diff, "b.py": unchanged(diff), "c.py": user})
    result = repo.run("fix", "--format", "json")
    assert (result.code, "may be used at `c.py:2`" in result.out) == (code, bool(code))
    assert repo.read("b.py") == side(diff, "-" if code else "+")


def test_a_rename_reaches_the_uses_in_other_files(repo):
    user = (
        "|from a import Store\n|from b import Other\n|def f(ours: Store):\n|    return Other(1).has(2), ours.holds(2)"
    )
    stage(
        repo,
        {"a.py": store(RENAMED), "b.py": store(RENAMED.replace("-", "|").replace("+", "#"), "Other"), "c.py": user},
    )
    assert repo.run("fix").code == 0
    assert "def holds" in repo.read("b.py")
    assert repo.read("c.py") == side(user, "+").replace(".has(", ".holds(")


@table(
    "files, reason",
    {
        "a rename with uses of unknown class": (
            {"a.py": store(RENAMED), "b.py": store(KEPT), "c.py": "|def f(thing):\n|    return thing.has(1)"},
            "`has` may be used at `c.py:2`",
        ),
        "a rename that a subclass overrides": (
            {
                "a.py": store(RENAMED),
                "b.py": store(KEPT),
                "c.py": "|from b import Store\n|class Mine(Store):\n|    def has(self, key): ...",
            },
            "`has` may be used at `c.py:3`",
        ),
        "a deletion that is still used": (
            {"a.py": store(GONE), "b.py": store(KEPT), "c.py": "|from b import Store\n|Store(1).has(2)"},
            "`has` may be used at `c.py:2`",
        ),
        "a deletion that is looked up by name": (
            {"a.py": store(GONE), "b.py": store(KEPT), "c.py": "|getattr(thing, 'has')"},
            "`has` may be used at `c.py:1`",
        ),
        "another back end": (
            {
                "a.py": store("+def snapshot(self):\n+    return self.db.snap()", init="|self.db = Red()"),
                "b.py": store(init="|self.db = Blue()"),
            },
            "`self.db` may be another kind of thing in the sibling",
        ),
        "an attribute that only the source's class has": (
            {
                "a.py": store(top="+def busy(store):\n+    return store.waiter", init="|self.waiter = None"),
                "b.py": store(),
            },
            "it uses `.waiter`",
        ),
        "a guard that the twins do without": (
            {
                "a.py": store("|def a(self):\n|    assert self.link.on\n+def b(self):\n+    assert self.link.on"),
                "b.py": store("|def a(self):\n|    assert not self.link.on"),
            },
            "`a` does without the `assert self.link.on`",
        ),
        "a property that would await": (
            {"a.py": store("+@property\n+def first(self):\n+    return self.get(0)"), "b.py": async_store()},
            "async",
        ),
        "a required field of a class in use": (
            {"a.py": f"{RECORD}+    port: int", "b.py": RECORD + "|\n|LOCAL = Options('here')"},
            "`Options` may be used at `b.py:5`",
        ),
    },
)
def test_fix_declines(repo, files, reason):
    stage(repo, files)
    assert [reason in finding["advice"] and not finding["fixable"] for finding in found(repo)] == [True], found(repo)
    assert repo.run("fix").code == 1
    assert repo.git("diff", "--name-only") == "a.py"


def test_a_removal_does_not_take_a_twin_that_was_just_edited(repo):
    edited = KEPT.replace("|    return", "+    assert key\n|    return")
    stage(repo, {"a.py": store(GONE), "b.py": store(edited)})
    before = repo.read("b.py")
    repo.run("fix")
    assert repo.read("b.py") == before and "assert key" in before
