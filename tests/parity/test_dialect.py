"""What is only a sibling's way of writing, and where `await` and a twin's name do count."""

import pytest
from parity.twins import check, stage, table


def twin(body, *, flavour="async ", more="", top=""):
    """`fetch` has one statement that both share, then `body`."""
    lines = "".join(f"{line[0]}        {line[1:]}\n" for line in body.splitlines())
    members = "".join(f"{line[0]}    {line[1:]}\n" for line in more.splitlines())
    head = f"|class Shop:\n|    {flavour}def fetch(self, key, rows):\n|        self.seen = key\n"
    return f"{top}\n{head}{lines}|        return rows\n{members}"


def plain(body, **parts):
    return twin(body, flavour="", **parts)


def lacking(repo, ours, theirs, names=("a.py", "b.py")):
    stage(repo, dict(zip(names, (ours, theirs), strict=True)), names, extra=f"leader: {names[0]}")
    return check(repo)


HOPS = {
    "to_thread": "await asyncio.to_thread(self.db.put, key, ttl={})",
    "executor": "await loop.run_in_executor(None, partial(self.db.put, key, ttl={}))",
    "lambda": "await loop.run_in_executor(None, lambda: self.db.put(key, ttl={}))",
    "anyio": "await anyio.to_thread.run_sync(partial(self.db.put, ttl={}), key)",
    "asgiref": "await sync_to_async(self.db.put)(key, ttl={})",
}


@table("hop", HOPS)
@pytest.mark.parametrize(("ttl", "expected"), [(5, []), (9, ["conflict"])])
def test_a_thread_hop_is_the_call_with_its_arguments(repo, hop, ttl, expected):
    found = lacking(repo, plain("+self.db.put(key, ttl=5)"), twin(f"+{hop.format(ttl)}"))
    assert [finding["verdict"] for finding in found] == expected


@table("hop", HOPS)
def test_an_argument_that_a_hop_did_not_get(repo, hop):
    assert lacking(repo, plain("-self.db.put(key, ttl=5)\n+self.db.put(key, ttl=6)"), twin(f"|{hop.format(5)}"))


@table(
    "ours, theirs",
    {
        "prefix": ("self.db.touch(key)", "await self.db.atouch(key)"),
        "suffix": ("self.db.touch(key)", "await self.db.touch_async(key)"),
        "close": ("rows.close()", "await rows.aclose()"),
        "private": ("self._touch(key)", "await self._atouch(key)"),
        "comprehension": ("rows = [r for r in rows if r != key]", "rows = [row for row in rows if row != key]"),
        "loop": ("for r in rows:\n+    assert r != key", "for row in rows:\n+    assert row != key"),
        "local": ("n = self.db.size()\n+self.db.grow(n)", "size = await self.db.size()\n+await self.db.grow(size)"),
        "yield from": ("yield from self.db.scan()", "async for row in self.db.scan():\n+    yield row"),
        "filled": ("assert rows", "assert len(rows) > 0"),
        "super": ("super().touch(key)", "await super(Shop, self).touch(key)"),
        "negated limit": ("assert key >= 0", "assert not key < 0"),
        "choices": ("assert key in (1, 2)", "assert key == 2 or key == 1"),
        "range": ("assert 0 < key < 9", "assert key > 0 and key < 9"),
    },
)
def test_the_same_in_the_twins_words(repo, ours, theirs):
    assert lacking(repo, plain(f"+{ours}"), twin(f"+{theirs}")) == []


def test_each_siblings_own_constant(repo):
    ours, theirs = (plain(f"+assert key in {n}_KEYS", top=f"|{n}_KEYS = load()") for n in ("DISK", "CLOUD"))
    assert lacking(repo, ours, theirs, ("disk.py", "cloud.py")) == []


TIDY = "|def tidy(self):\n|    self.db.tidy()"
BOTH_TIDY = TIDY + "\n|async def atidy(self):\n|    await self.db.tidy()"


@table(
    "ours, theirs",
    {
        "own coroutine": (
            plain("+self.tidy()", more=TIDY),
            twin("+self.tidy()", more=TIDY.replace("def", "async def")),
        ),
        "two async siblings": (twin("+await self.db.sync()"), twin("+self.db.sync()")),
        "await added": (twin("-self.db.sync()\n+await self.db.sync()"), twin("|self.db.sync()")),
        "await dropped": (twin("-await self.db.sync()\n+self.db.sync()"), twin("|await self.db.sync()")),
        "blocking helper": (plain("+self.tidy()", more=TIDY), twin("+self.tidy()", more=BOTH_TIDY)),
        "blocking class": (
            plain("+self.pool = Pool()", top="|class Pool: ..."),
            twin("+self.pool = Pool()", top="|class Pool: ...\n|class AsyncPool: ..."),
        ),
    },
)
def test_where_the_flavour_is_no_dialect(repo, ours, theirs):
    assert [finding["symbol"] for finding in lacking(repo, ours, theirs)] == ["Shop.fetch"]


@table(
    "theirs",
    {
        "awaited": twin("+await self.atidy()", more=BOTH_TIDY),
        "blocking helper in a thread": twin("+await asyncio.to_thread(self.tidy)", more=BOTH_TIDY),
        "only a plain helper": twin("+self.tidy()", more=TIDY),
    },
)
def test_a_helper_in_the_right_flavour(repo, theirs):
    assert lacking(repo, plain("+self.tidy()", more=TIDY), theirs) == []


def test_the_partner_is_the_function_that_does_the_work(repo):
    bridge = "|def fetch(self, key, rows):\n|    return self.loop.run_until_complete(self.afetch(key, rows))"
    worker = twin("|await self.db.put(key)", more=bridge).replace("async def fetch", "async def afetch")
    found = lacking(repo, plain("+assert key\n|self.db.put(key)"), worker)
    assert [finding["symbol"] for finding in found] == ["Shop.afetch"]


def test_blocking_on_futures_is_not_asked_of_an_event_loop(repo):
    top = "|import concurrent.futures"
    assert lacking(repo, plain("+concurrent.futures.wait(rows)", top=top), twin("", top=top)) == []


def test_a_guard_that_both_dropped(repo):
    guard = "-if not rows:\n-    raise ValueError('Empty.')\n"
    stage(repo, {"a.py": plain(guard + "|self.db.put(key)"), "b.py": twin(guard + "|await self.db.put(key)")})
    assert check(repo, notes=True) == []
