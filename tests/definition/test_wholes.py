from definition.definitions import async_store, found, stage, store, table, told, unchanged

HAS = "+\n+def has(self, key):\n+    return self.link.read(key) is not None"
GONE = HAS.replace("+", "-")
KEPT = HAS.replace("+", "|")
SIZE = "|@property\n|def size(self):\n|    return self.link.size\n"
SETTER = "+@size.setter\n+def size(self, value):\n+    self.link.size = value"


@table(
    "ours, theirs, expected",
    {
        "a public method": (store(HAS), store(), ["warning b.py:Store.has"]),
        "for an async twin": (store(HAS), async_store(), ["warning b.py:AsyncStore.has"]),
        "added to both": (store(HAS), store(HAS), []),
        "that the sibling had": (store(HAS), store(KEPT), []),
        "that the sibling has as an attribute": (store(HAS), store(init="|self.has = link.has"), []),
        "that the sibling inherits": (
            store(HAS),
            store(name="Store(Base)", top="|class Base:\n|    def has(self, key):\n|        return False"),
            [],
        ),
        "a dunder method": (
            store("+def __enter__(self):\n+    return self"),
            async_store(),
            ["warning b.py:AsyncStore.__aenter__"],
        ),
        "a setter": (store(SIZE + SETTER), store(SIZE), ["warning b.py:Store.size"]),
        "a property with its setter": (store(SIZE.replace("|", "+") + SETTER), store(), ["warning b.py:Store.size"]),
        "a private override": (
            store("+def _flush(self):\n+    super()._flush()\n+    self.link.sync()", name="Store(Base)"),
            store(name="Store(Base)"),
            ["warning b.py:Store._flush"],
        ),
        "an unused private method": (store(HAS.replace("has", "_has")), store(), ["note b.py:Store._has"]),
        "a helper goes with its use": (
            store(HAS.replace("has", "_has") + "\n+def lacks(self, key):\n+    return not self._has(key)"),
            store(),
            ["warning b.py:Store.lacks"],
        ),
        "a helper that the sibling calls": (
            store(HAS.replace("has", "_has") + "\n|def drop(self, key):\n+    self._has(key)\n|    del self.link[key]"),
            store("|def drop(self, key):\n+    self._has(key)\n|    del self.link[key]"),
            ["warning b.py:Store._has"],
        ),
        "only one back end can offer it": (
            store("+def pin(self):\n+    self.gpu.pin()", init="|self.gpu = link.gpu"),
            store(),
            ["note b.py:Store.pin"],
        ),
        "siblings with interfaces of their own": (
            store("".join(f"|def own{n}(self):\n|    self.link.a{n}()\n" for n in range(3)) + HAS),
            store("".join(f"|def other{n}(self):\n|    return {n}\n" for n in range(3))),
            ["note b.py:Store.has"],
        ),
        "a function": (store(top="+def connect(url):\n+    return Store(url)"), store(), ["warning b.py:connect"]),
        "a class, without its methods": (
            store(top="+class Cursor:\n+    def fetch(self):\n+        return 1"),
            async_store(),
            ["warning b.py:AsyncCursor"],
        ),
        "a deleted method": (store(GONE), async_store(KEPT), ["warning b.py:AsyncStore.has"]),
        "deleted from both": (store(GONE), store(GONE), []),
        "a deleted setter": (
            store(SIZE + SETTER.replace("+", "-")),
            store(SIZE + SETTER.replace("+", "|")),
            ["warning b.py:Store.size"],
        ),
        "a deleted class": (
            store(top="-class Cursor:\n-    def fetch(self):\n-        return 1"),
            store(top="|class Cursor:\n|    def fetch(self):\n|        return 1"),
            ["warning b.py:Cursor"],
        ),
        "a function that moved to another file": (
            store(top="-def connect(url):\n-    return Store(url)\n+from shared import connect"),
            store(top="|def connect(url):\n|    return Store(url)"),
            ["note b.py:connect"],
        ),
        "a renamed class": (
            store().replace("|class Store:", "-class Store:\n+class Shelf:"),
            async_store(),
            ["warning b.py:AsyncStore"],
        ),
        "a renamed method": (
            store("-def has(self, key):\n+def holds(self, key):\n|    return self.link.read(key) is not None"),
            store(KEPT),
            ["warning b.py:Store.has"],
        ),
    },
)
def test_what_is_asked(repo, ours, theirs, expected):
    stage(repo, {"a.py": ours, "b.py": theirs})
    assert told(repo) == expected
    assert not [f for f in repo.findings(notes=True) if f["check"] != "definition"]


def test_a_new_override_of_a_base_that_changed_too(repo):
    parts = {"name": "Store(Base)", "top": "|from base import Base"}
    base = "|class Base:\n+    size = 1\n|    def has(self, key):\n|        return False"
    stage(repo, {"a.py": store(HAS, **parts), "b.py": store(**parts), "base.py": base})
    assert told(repo) == ["warning b.py:Store.has"]


def test_what_cannot_apply_has_no_confidence(repo):
    stage(repo, {"a.py": store("+def pin(self):\n+    self.gpu.pin()", init="|self.gpu = link.gpu"), "b.py": store()})
    (finding,) = found(repo)
    assert (finding["verdict"], finding["confidence"]) == ("foreign", None)
    assert "`self.gpu`" in finding["evidence"][0]


def test_a_severity_in_the_rules_holds_for_a_doubtful_one(repo):
    stage(repo, store(HAS.replace("has", "_has")), extra="checks: {definition: error}")
    assert [(f["severity"], f["confidence"]) for f in found(repo)] == [("error", "low")]


@table("extra", {"off": "checks: {definition: off}", "ignored": "ignore: [has]", "follower": "leader: b.py"})
def test_the_rules_can_excuse_it(repo, extra):
    stage(repo, store(HAS), extra=extra)
    assert told(repo) == []


def test_the_methods_of_one_feature_share_a_change(repo):
    lock = "+def lock(self):\n+    self.held = 1\n+def release(self):\n+    self.held = 0\n"
    stage(repo, store(lock + HAS))
    changes = {finding["symbol"]: finding["change"] for finding in found(repo)}
    assert changes["Store.lock"] == changes["Store.release"] != changes["Store.has"]


def test_an_inline_waiver_covers_a_new_method(repo):
    stage(repo, store(HAS.replace("+def", "+# consistency: ignore[definition] Local only.\n+def")))
    assert [bool(finding["waived"]) for finding in found(repo)] == [True]


def test_an_inline_waiver_for_signature_still_covers_a_rename(repo):
    renamed = "-def has(self, key):\n+def holds(self, key):  # consistency: ignore[signature] Ours.\n"
    stage(repo, store(renamed + "|    return self.link.read(key) is not None"))
    assert [bool(finding["waived"]) for finding in repo.findings()] == [True]


@table(
    "selectors, name",
    {
        "prefix": (("{name}", "a{name}"), "a{}"),
        "suffix": (("{name}", "{name}_async"), "{}_async"),
    },
)
def test_twin_methods_in_one_class(repo, selectors, name):
    twins = "".join(f"|async def {name.format(n)}(self, key):\n|    await self.link.{n}(key)\n" for n in ("get", "put"))
    added = HAS.replace("has", "add")
    stage(repo, {"a.py": store(twins + added)}, members=[f"a.py::Store.{selector}" for selector in selectors])
    assert told(repo) == [f"warning a.py:Store.{name.format('add')}"]


def test_the_twin_is_named_as_its_neighbours_are(repo):
    theirs = async_store().replace("def get", "def aget").replace("def put", "def aput")
    stage(repo, {"a.py": store(HAS), "b.py": theirs})
    assert told(repo) == ["warning b.py:AsyncStore.ahas"]


def test_twin_test_files(repo):
    tests = "|def test_get(store):\n|    assert store.get(1)\n+def test_put(store):\n+    assert store.put(1, 2)"
    theirs = unchanged(tests).replace("def ", "async def ").replace("store.get", "await store.get")
    stage(repo, {"tests/test_a.py": tests, "tests/test_b.py": theirs}, members=["tests/test_*.py"])
    assert told(repo) == ["warning tests/test_b.py:test_put"]


WALK = """
    +def walk(self, mark, size=10):
    +    while mark:
    +        page = self.link.read(mark, size)
    +        self.link.touch(mark)
    +        yield page
    +        mark = page.following
"""


@table(
    "old, new, expected",
    {
        "a default": ("size=10", "size=20", ["warning"]),
        "a condition": ("while mark:", "while mark and size:", ["warning"]),
        "a call": ("touch", "poke", ["note"]),
        "a local's name": ("page", "rows", []),
    },
)
def test_twins_born_different_are_reported_once(repo, old, new, expected):
    stage(repo, {"a.py": store(WALK), "b.py": store(WALK.replace(old, new))})
    assert [finding["severity"] for finding in repo.findings(notes=True)] == expected


def test_a_better_version_of_what_the_sibling_had_is_a_note(repo):
    stage(
        repo, {"a.py": store(WALK.replace("while mark", "while mark and size")), "b.py": store(WALK.replace("+", "|"))}
    )
    assert told(repo) == ["note b.py:Store.walk"]


def test_a_guard_that_one_new_twin_lacks_is_left_to_its_own_check(repo):
    guarded = WALK.replace("+    while", "+    assert size > 0\n    +    while")
    stage(repo, {"a.py": store(guarded), "b.py": store(WALK)})
    assert [finding["check"] for finding in repo.findings(notes=True)] == ["guard"]


def test_a_branch_that_one_new_twin_lacks_is_copied(repo):
    fuller = WALK.replace("+    while", "+    if self.link.cold:\n    +        self.link.warm(size)\n    +    while")
    stage(repo, {"a.py": store(fuller), "b.py": store(WALK)})
    assert (repo.run("fix").code, repo.read("b.py")) == (0, repo.read("a.py"))


def test_a_special_method_needs_no_twin_in_its_class(repo):
    twins = "".join(f"|async def a{name}(self, key):\n|    await self.link.{name}(key)\n" for name in ("get", "put"))
    added = "+def __len__(self):\n+    return self.link.size()"
    stage(repo, {"a.py": store(twins + added)}, members=["a.py::Store.{name}", "a.py::Store.a{name}"])
    assert told(repo) == []
