"""Real drift that looks like something the evidence excuses, and ports beside an excused edit."""

import pytest
from parity.twins import check, stage, table, unchanged, worker

RAISE = "+    raise ValueError('Bad.')\n"
OWN_WORK = "".join(f"+self.gpu.{name}()\n" for name in ("sync", "pin", "warm", "trim")) + "|self.model.sync()\n"
CLOSE = "|def close(self):\n|    self.model.close()"
CLOSE_WAITING = "|def close(self, wait=True):\n|    self.model.close(wait)"
PING = "|async def ping(self):\n|    await self.model.ping()"


def gpu(entry, **more):
    return worker(entry, init="|self.gpu = Gpu()", **more)


def both(diff, ours="a.py", theirs="b.py"):
    return {ours: diff, theirs: unchanged(diff)}


def pair(ours, theirs):
    return {"a.py": ours, "b.py": theirs}


def stop(body):
    return "|def stop(self):\n" + "".join(f"{line[0]}    {line[1:]}\n" for line in body.splitlines())


@table(
    "files, kind",
    {
        "own_label pattern tightened": (
            {
                "s3.py": '-KEY = re.compile("^s3://.*")\n+KEY = re.compile("^s3://[^/]+/.+$")\n'
                + worker("|KEY.match(rows)"),
                "gcs.py": '|KEY = re.compile("^gcs://.*")\n' + worker("|KEY.match(rows)"),
            },
            "flag",
        ),
        "own_label variable renamed": (
            both(
                worker(init='-self.tls = os.environ.get("TLS", "1")\n+self.tls = os.environ.get("CLIENT_TLS", "1")'),
                "client.py",
                "cluster.py",
            ),
            "flag",
        ),
        "own_library error of a guard": (
            pair(
                worker(
                    "+if limit < 1:\n+    raise HTTPException(400)",
                    top="|from fastapi import Depends, Request\n+from fastapi import HTTPException",
                ),
                worker(),
            ),
            "guard",
        ),
        "own_library log in a guard": (
            pair(
                worker(
                    "+if limit < 1:\n+    log.warning(colored('Bad.'))\n" + RAISE,
                    top="|from termcolor import colored, cprint",
                ),
                worker(),
            ),
            "guard",
        ),
        "own_argument in a guard": (
            pair(
                worker("+if not rows:\n+    self.close(wait=False)\n" + RAISE, more=CLOSE_WAITING), worker(more=CLOSE)
            ),
            "guard",
        ),
        "own_argument of a namesake": (
            pair(
                worker(
                    "-reply = requests.get(rows)\n+reply = requests.get(rows, timeout=5)",
                    top="|import requests",
                    more="|def get(self, key, timeout=None):\n|    return self.model.get(key, timeout)",
                ),
                worker("|reply = requests.get(rows)", top="|import requests"),
            ),
            "code",
        ),
        "own_work guard on a shared local": (
            pair(
                gpu(OWN_WORK + "+size = len(rows)\n+if size > 100:\n" + RAISE + "+self.gpu.reserve(size)"),
                worker("|self.model.sync()"),
            ),
            "guard",
        ),
        "renamed option": (
            pair(
                "|def run(rows, retry=3):\n+    assert retry >= 0\n|    for n in range(retry):\n|        send(rows)",
                "|def run(rows, retries=3):\n|    for n in range(retries):\n|        send(rows)",
            ),
            "guard",
        ),
        "local that both renamed": (
            pair(
                "|def run(rows):\n-    conn = open_db()\n-    conn.write(rows)\n"
                "+    db = open_db()\n+    assert db.ready\n+    db.write(rows)",
                "|def run(rows):\n-    conn = open_db()\n-    conn.write(rows)\n"
                "+    link = open_db()\n+    link.write(rows)",
            ),
            "guard",
        ),
        "named condition on the other side of the work": (
            pair(
                worker("|self.model.load()\n+if self.model.broken:\n" + RAISE),
                worker("+broken = self.model.broken\n+if broken:\n" + RAISE + "|self.model.load()"),
            ),
            "guard",
        ),
        "guards in an order that crashes": (
            pair(
                worker("+if rows is None or len(rows) == 0:\n" + RAISE),
                worker(f"+if len(rows) == 0:\n{RAISE}+if rows is None:\n{RAISE}"),
            ),
            "guard",
        ),
        "respelled global in a guard": (
            both(
                worker(
                    "-if len(rows) > 8:\n+if len(rows) > MOST:\n|    raise ValueError('Bad.')",
                    top="|MOST = 8\n|def configure(most):\n|    global MOST\n|    MOST = most",
                )
            ),
            "guard",
        ),
        "respelled second next": (
            both(worker("|batch = next(rows)\n-self.model.feed(next(rows))\n+self.model.feed(batch)")),
            "code",
        ),
        "respelled second uuid": (
            both(worker("|job = uuid4()\n|logger.info('%s', job)\n-submit(rows, uuid4())\n+submit(rows, job)")),
            "code",
        ),
        "respelled sort order": (
            both(worker("-self.db.sort({'name': 1, 'date': -1})\n+self.db.sort({'date': -1, 'name': 1})")),
            "code",
        ),
        "other_access same object": (
            pair(
                worker("-assert limit < self.cfg.most\n+assert limit < self.cfg['most']"),
                worker("|assert limit <= self.cfg.most"),
            ),
            "guard",
        ),
        "other_access with an operator": (
            pair(
                worker("-assert limit < self.cfg['tune']['most']\n+assert limit <= self.cfg['tune'].most"),
                worker("|assert limit < self.cfg['score']['most']"),
            ),
            "guard",
        ),
        "other_owner alias": (
            pair(
                worker("-now = datetime.utcnow()\n+now = datetime.now()", top="|from datetime import datetime"),
                worker("|now = dt.datetime.utcnow()", top="|import datetime as dt"),
            ),
            "code",
        ),
        "other_owner local named like a module": (
            pair(
                worker("|queue = self.jobs\n-item = queue.get()\n+item = queue.get_nowait()"),
                worker("|item = self.jobs.get()"),
            ),
            "code",
        ),
        "own_assignment other value": (
            pair(worker(init="+self.lock = threading.RLock()"), worker(init="|self.lock = threading.Lock()")),
            "code",
        ),
        "own_export hides a removal": (
            pair(
                "-__all__ = ['load', 'old']\n+__all__ = ['load', 'dump']\n|def load(): ...\n-def old(): ...\n"
                "+def dump(rows): return str(rows)",
                "|__all__ = ['load', 'old']\n|def load(): ...\n-def old(): ...",
            ),
            "code",
        ),
    },
)
def test_drift_is_still_reported(repo, files, kind):
    stage(repo, files, list(files))
    assert kind in {finding["check"] for finding in check(repo)}, [f["evidence"] for f in check(repo, notes=True)]


def fixed(repo, ours, theirs):
    stage(repo, pair(ours, theirs))
    repo.run("fix")
    return repo.read("b.py")


@table(
    "arrival",
    {
        "near own work": OWN_WORK + "+self.model.commit()",
        "within own work": OWN_WORK + "+self.gpu.wait()\n+self.model.commit()",
        "in an own branch": "|if self.gpu:\n|    warm()\n+    self.model.commit()\n|self.model.sync()",
    },
)
def test_fix_does_not_lose_a_call_that_moved(repo, arrival):
    ours = gpu(arrival, more=stop("-self.model.commit()\n|self.model.stop()"))
    theirs = worker("|self.model.sync()", more=stop("|self.model.commit()\n|self.model.stop()"))
    assert fixed(repo, ours, theirs).count("commit()") == 1


@pytest.mark.parametrize("beside", ["", "+self.gpu.wait()\n"])
def test_fix_does_not_port_a_release_without_its_acquire(repo, beside):
    ours = gpu(OWN_WORK + beside + "+self.model.acquire()", more=stop("|self.model.stop()\n+self.model.release()"))
    text = fixed(repo, ours, worker("|self.model.sync()", more=stop("|self.model.stop()")))
    assert ("acquire()" in text) == ("release()" in text)


def test_fix_does_not_strip_the_locking_of_a_threaded_sibling_whose_lock_it_keeps(repo):
    body = "-with self.lock:\n-    self.model.step()\n+self.model.step()"
    ours = worker(body, init="-self.lock = threading.Lock()", top="-import threading", more=PING)
    text = fixed(repo, ours, unchanged(ours).replace("async ", "").replace("await ", ""))
    assert ("threading.Lock()" in text) == ("with self.lock" in text)
