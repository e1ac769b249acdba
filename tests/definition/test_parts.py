from definition.definitions import found, stage, table, told

RUN = "|    def run(self):\n|        return self.go()\n"
RECORD = "|@dataclass\n|class Options:\n|    host: str\n"
MODEL = "|class Options(BaseModel):\n|    host: str\n"
JOIN = "|def run(parts):\n|    return join(parts)\n"


@table(
    "diff, expected",
    {
        "a base": (f"-class Job(Base):\n+class Job(Retrying, Base):\n{RUN}", "Job"),
        "the order of the bases": (f"-class Job(A, B):\n+class Job(B, A):\n{RUN}", "Job"),
        "a metaclass": (f"-class Job:\n+class Job(metaclass=Single):\n{RUN}", "Job"),
        "a base for typing": (f"-class Job(object):\n+class Job(Generic[T]):\n{RUN}", ""),
        "a new field": (f"{RECORD}+    port: int", "Options.port"),
        "a new field with a default": (f"{RECORD}+    port: int = 80", "Options.port"),
        "a deleted field": (f"{RECORD}-    port: int", "Options.port"),
        "a new default": (f"{RECORD}-    port: int\n+    port: int = 80", "Options.port"),
        "the order of the fields": (f"{RECORD}-    port: int\n|    user: str\n+    port: int", "Options.user"),
        "the order in a model": (f"{MODEL}-    port: int\n|    user: str\n+    port: int", ""),
        "a constraint": (f"{MODEL}-    n: Annotated[int, Gt(0)]\n+    n: Annotated[int, Gt(1)]", "Options.n"),
        "no longer stored": (f"{RECORD}-    port: int\n+    port: InitVar[int]", "Options.port"),
        "a plain type": (f"{RECORD}-    port: int\n+    port: int | None", ""),
        "a class variable": (f"{RECORD}+    count: ClassVar[int]", ""),
        "an annotation in another class": (f"|class Job:\n+    size: int\n{RUN}", ""),
        "a slash": ("-def run(a, b):\n+def run(a, /, b):\n|    return a + b", "run"),
        "an import": (f"-from os.path import join\n+from shlex import join\n{JOIN}", "None"),
        "an import for annotations": (
            "-from old import Rows\n+from new import Rows\n|def run(rows: Rows):\n|    return rows",
            "",
        ),
    },
)
def test_what_is_asked(repo, diff, expected):
    stage(repo, diff)
    assert [f"{f['check']} {f['severity']} {f['symbol']}" for f in repo.findings(notes=True)] == [
        f"definition warning {expected}"
    ] * bool(expected)
    repo.write({"b.py": repo.read("a.py")})
    assert repo.findings(notes=True) == []


def test_a_deleted_field_with_a_default_is_reported_once(repo):
    stage(repo, f"{RECORD}-    port: int = 80")
    assert len(repo.findings(notes=True)) == 1


def test_a_base_may_have_the_siblings_flavour(repo):
    diff = f"-class Job(Base):\n+class Job(Retrying, Base):\n{RUN}"
    stage(repo, {"a.py": diff, "b.py": diff.replace("Retrying", "AsyncRetrying")})
    assert told(repo) == []


def test_an_import_of_the_same_thing_by_another_way_is_no_change(repo):
    files = {
        "a.py": f"-from tools import join\n+from text import join\n{JOIN}",
        "b.py": f"|from tools import join\n{JOIN}",
    }
    stage(repo, files | {"tools.py": "|from text import join", "text.py": "|def join(parts):\n|    return parts"})
    assert told(repo) == []


def test_an_import_of_what_moved_away_is_certain(repo):
    files = {
        "a.py": f"-from tools import join\n+from text import join\n{JOIN}",
        "b.py": f"|from tools import join\n{JOIN}",
    }
    stage(repo, files | {"tools.py": "|X = 1\n-def join(parts): ...", "text.py": "+def join(parts): ..."})
    assert [(f["confidence"], f["reason"]) for f in found(repo)] == [("high", "`tools.py` no longer has `join`.")]
