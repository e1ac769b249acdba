"""Real drift that looks like something the evidence excuses."""

from parity.twins import OWN_WORK, check, gpu, method, stage, table, unchanged, worker

RAISE = "+    raise ValueError('Bad.')\n"
CLOSE = "|def close(self):\n|    self.model.close()"
CLOSE_WAITING = "|def close(self, wait=True):\n|    self.model.close(wait)"
PING = "|async def ping(self):\n|    await self.model.ping()"


def both(diff, ours="a.py", theirs="b.py"):
    return {ours: diff, theirs: unchanged(diff)}


def pair(ours, theirs):
    return {"a.py": ours, "b.py": theirs}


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


def alone(diff):
    return diff, unchanged(diff)


def threaded(entry, init):
    ours = worker(entry, init=init, top="|import threading", more=PING)
    return ours, unchanged(ours).replace("async ", "").replace("await ", "")


def with_timeout(diff):
    old = "    def train(self, rows, limit):"
    return diff.replace(f"|{old}", f"-{old}\n+    def train(self, rows, limit, timeout=None):")


BAD = RAISE[1:]
EVENTS = "|self.stop = threading.Event()\n|self.halted = threading.Event()"
CONN = (
    "+class Base:\n+    def __init__(self, timeout=30):\n+        self.timeout = timeout\n"
    "-class Conn:\n+class Conn(Base):\n-    def __init__(self, host, timeout=5):\n"
    "+    def __init__(self, host, **kwargs):\n|        self.host = host\n-        self.timeout = timeout\n"
    "+        super().__init__(**kwargs)\n|    def go(self):\n|        return dial(self.host, self.timeout)\n"
)
FLUSH = "|@abstractmethod\n" + method("flush", "|pass")


@table(
    "files, kind",
    {
        "thread_safety unrelated entry guard": (
            threaded(
                "+if limit < 1:\n+" + BAD + "-with self.lock:\n-    self.model.step()\n+self.model.step()",
                "-self.lock = threading.Lock()",
            ),
            "guard",
        ),
        "thread_safety wait gets a timeout": (
            threaded("-self.stop.wait()\n+if not self.stop.wait(5):\n+    raise TimeoutError()", EVENTS),
            "guard",
        ),
        "thread_safety guard tests another event": (
            threaded("-if self.stop.is_set():\n+if self.halted.is_set():\n|" + BAD, EVENTS),
            "guard",
        ),
        "thread_safety another lock": (
            threaded(
                "-with self.reading:\n+with self.writing:\n|    self.model.step()",
                "|self.reading = threading.Lock()\n|self.writing = threading.Lock()",
            ),
            "code",
        ),
        "split block guard moved before the work": (
            alone(
                worker(
                    "+if self.cfg.strict:\n+    assert rows\n|self.model.load(rows)\n"
                    "|if self.cfg.strict:\n-    assert rows\n|    self.model.audit()"
                )
            ),
            "guard",
        ),
        "split block their guard is too late": (
            (
                worker(
                    "+if self.cfg.strict:\n+    assert rows\n|self.model.load(rows)\n"
                    "|if self.cfg.strict:\n|    self.model.audit()"
                ),
                worker("|self.model.load(rows)\n|if self.cfg.strict:\n|    self.model.audit()\n|    assert rows"),
            ),
            "guard",
        ),
        "split block flag set after the work": (
            alone(
                worker(
                    "|if self.cfg.offload:\n|    self.model.load()\n-    self.ready = True\n|self.model.step(rows)\n"
                    "+if self.cfg.offload:\n+    self.ready = True",
                    init="|self.ready = False",
                )
            ),
            "flag",
        ),
        "own_flavour opposite values of a state flag": (
            (
                worker("+self.is_weight_sync_done = False", init="|self.is_weight_sync_done = None", more=PING),
                worker("+self.is_weight_sync_done = True", init="|self.is_weight_sync_done = None"),
            ),
            "flag",
        ),
        "own_flavour markers the wrong way round": (
            (worker(init="+self.is_async = False", more=PING), worker(init="+self.is_async = True")),
            "flag",
        ),
        "runs_anyway value changed in place": (
            (
                worker(
                    "|if self.cfg.a:\n|    assert rows\n|    self.model.a(rows)\n"
                    "|else:\n|    rows.pop()\n+    assert rows\n|    self.model.step(rows)"
                ),
                worker(
                    "|assert rows\n|if self.cfg.a:\n|    self.model.a(rows)\n"
                    "|else:\n|    rows.pop()\n|    self.model.step(rows)"
                ),
            ),
            "guard",
        ),
        "foreign_feature guard on a shared parameter too": (
            (with_timeout(gpu("+if not rows or timeout == 0:\n+" + BAD + "+self.gpu.wait(timeout)")), worker()),
            "guard",
        ),
        "foreign_feature shared limit tightened": (
            (
                with_timeout(
                    gpu("-if limit < 0:\n+if limit < 1 or timeout == 0:\n|" + BAD + "+self.gpu.wait(timeout)")
                ),
                worker("|if limit < 0:\n|" + BAD),
            ),
            "guard",
        ),
        "passed_on default changed": (alone(CONN), "signature"),
        "passed_on now required": (alone(CONN.replace("timeout=30", "timeout")), "signature"),
        "same_branch else does not skip": (
            (
                worker(
                    "|for row in rows:\n|    see(row)\n+    if row is None:\n+        continue\n"
                    "|    self.model.push(row)"
                ),
                worker(
                    "|for row in rows:\n|    see(row)\n-    self.model.push(row)\n+    if row is None:\n"
                    "+        self.model.push(row)\n+    else:\n+        self.model.push(row.data)"
                ),
            ),
            "guard",
        ),
        "own_imports environment flag removed": (
            alone(worker(top="-if os.environ.get('USE_PATCH'):\n-    import patches")),
            "flag",
        ),
        "takes_no_defaults field lacking altogether": (
            (
                "|class Cfg:\n|    a: int\n|    b: int\n+    strict: bool = True",
                "|class Cfg(TypedDict):\n|    a: int\n|    b: int",
            ),
            "flag",
        ),
        "idle_callee abstract method": (
            (
                worker("+self.flush()", more=method("flush", "|self.model.flush()")),
                worker(more=FLUSH) + "|class Disk(Worker):\n|    def flush(self):\n|        self.model.flush()\n",
            ),
            "code",
        ),
        "passes_foreign_option beside a changed literal": (
            (
                with_timeout(
                    gpu(
                        "+self.gpu.wait(timeout)\n+self.gpu.sync(timeout)",
                        more=method("run", "-self.train(self.rows, 10)\n+self.train(self.rows, 99, timeout=5)"),
                    )
                ),
                worker(more=method("run", "|self.train(self.rows, 10)")),
            ),
            "code",
        ),
    },
)
def test_drift_beside_an_excuse_is_still_reported(repo, files, kind):
    stage(repo, dict(zip(("a.py", "b.py"), files, strict=True)))
    assert kind in {finding["check"] for finding in check(repo)}, [f["evidence"] for f in check(repo, notes=True)]
