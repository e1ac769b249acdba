"""`fix` beside an edit that stays with its source: it must not port just one half of a move or of a pair."""

import pytest
from parity.twins import OWN_WORK, gpu, method, stage, table, unchanged, worker

TIED = OWN_WORK + "+self.gpu.wait()\n"  # what follows is part of that change
LOCKS = "|from locks import acquire, release"


def fixed(repo, ours, theirs):
    stage(repo, {"a.py": ours, "b.py": theirs})
    repo.run("fix")
    return repo.read("b.py")


@table(
    "statement, arrival",
    {
        "assignment": ("self.count = 0", "+self.count = 0"),
        "update": ("self.cfg.steps += 1", "+self.cfg.steps += 1"),
        "call under a new if": ("self.model.commit()", "+if rows:\n+    self.model.commit()"),
    },
)
def test_fix_does_not_lose_a_statement_that_moved(repo, statement, arrival):
    stop = method("stop", f"-{statement}\n|self.model.stop()")
    text = fixed(repo, gpu(TIED + arrival, more=stop), worker("|self.model.sync()", more=unchanged(stop)))
    assert text.count(statement) == 1


@table(
    "first, second",
    {
        "result kept": ("ok = self.model.acquire()", "self.model.release()"),
        "plain functions": ("acquire(self.model)", "release(self.model)"),
    },
)
def test_fix_does_not_port_half_of_a_pair(repo, first, second):
    stop = method("stop", f"|self.model.stop()\n+{second}")
    ours = gpu(f"{TIED}+{first}", more=stop, top=LOCKS)
    text = fixed(repo, ours, worker("|self.model.sync()", more=unchanged(stop), top=LOCKS))
    assert (first in text) == (second in text)


def test_fix_removes_a_print_though_another_came_elsewhere(repo):
    stop = method("stop", "-print('debug here')\n|self.model.stop()")
    ours = gpu("|if self.gpu:\n|    warm()\n+    print('warmed up')", more=stop)
    assert "debug here" not in fixed(repo, ours, worker(more=unchanged(stop)))


def test_fix_does_not_take_all_methods_of_self_for_a_pair(repo):
    more = method("stop", "|self.model.stop()\n+self.flush()")
    more += method("flush", "|self.model.flush()") + method("report", "|self.model.report()")
    ours = gpu(TIED + "+self.report()", more=more)
    assert "self.flush()" in fixed(repo, ours, worker("|self.model.sync()", more=unchanged(more)))


@table(
    "arrival",
    {
        "near own work": OWN_WORK + "+self.model.commit()",
        "within own work": TIED + "+self.model.commit()",
        "in an own branch": "|if self.gpu:\n|    warm()\n+    self.model.commit()\n|self.model.sync()",
    },
)
def test_fix_does_not_lose_a_call_that_moved(repo, arrival):
    ours = gpu(arrival, more=method("stop", "-self.model.commit()\n|self.model.stop()"))
    theirs = worker("|self.model.sync()", more=method("stop", "|self.model.commit()\n|self.model.stop()"))
    assert fixed(repo, ours, theirs).count("commit()") == 1


@pytest.mark.parametrize("beside", ["", "+self.gpu.wait()\n"])
def test_fix_does_not_port_a_release_without_its_acquire(repo, beside):
    ours = gpu(
        OWN_WORK + beside + "+self.model.acquire()", more=method("stop", "|self.model.stop()\n+self.model.release()")
    )
    text = fixed(repo, ours, worker("|self.model.sync()", more=method("stop", "|self.model.stop()")))
    assert ("acquire()" in text) == ("release()" in text)


def test_fix_does_not_strip_the_locking_of_a_threaded_sibling_whose_lock_it_keeps(repo):
    body = "-with self.lock:\n-    self.model.step()\n+self.model.step()"
    ours = worker(
        body,
        init="-self.lock = threading.Lock()",
        top="-import threading",
        more="|async def ping(self):\n|    await self.model.ping()",
    )
    text = fixed(repo, ours, unchanged(ours).replace("async ", "").replace("await ", ""))
    assert ("threading.Lock()" in text) == ("with self.lock" in text)
