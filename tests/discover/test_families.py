import pytest
from discover.projects import METHODS, proposed, rules_of, service, warned_after

NAMES = ("disk", "memory", "redis", "s3")


def interface(bases="ABC", methods=6):
    return f"class BlobStoreBase({bases}):\n" + "".join(f"    def {m}(self, value): ...\n" for m in METHODS[:methods])


def store(name, shared=1, own=4, bases="BlobStoreBase"):
    head = "from stores.base import BlobStoreBase\n"
    return head + service("blob", name.title(), shared=shared, own=own, bases=bases)


def stores(repo, path="stores/{}.py", names=NAMES, base=None, **sizes):
    files = {path.format(name): store(name, **sizes) for name in names}
    repo.commit(files | {"stores/base.py": base or interface(), "stores/__init__.py": ""})
    return sorted(files)


@pytest.mark.parametrize("path", ["stores/{}.py", "stores/{}_store.py", "stores/{}/client.py", "plugins/blob_{}.py"])
def test_implementations_become_a_glob_that_the_next_one_joins(repo, path):
    files = stores(repo, path)
    (rule,) = rules_of(repo)
    assert [member.pattern for member in rule.members] == [path.format("*")]
    assert (rule.name, rule.title) == ("blob-stores", "Blob Store") and "BlobStoreBase" in rule.why
    assert proposed(repo) == [files]
    repo.run("init")
    repo.write({path.format("tape"): store("tape")})
    assert "tape" in repo.run("rules").out


def test_what_implements_nothing_is_excluded(repo):
    stand_in = "from stores.base import BlobStoreBase\n" + service("x", "Fake", shared=1, bases="BlobStoreBase")
    repo.write({"stores/settings.py": service("settings"), "stores/fake.py": stand_in})
    files = stores(repo, own=9)
    assert proposed(repo) == [files]
    assert rules_of(repo)[0].exclude == tuple(f"stores/{name}.py" for name in ("__init__", "base", "fake", "settings"))


@pytest.mark.parametrize(("shared", "checks"), [(1, {"code": "note"}), (9, {})])
def test_code_is_a_note_unless_the_members_share_most_of_it(repo, shared, checks):
    stores(repo, shared=shared)
    (rule,) = rules_of(repo)
    assert rule.checks == checks and rule.members[0].pattern == "stores/*.py"


def test_a_guard_that_most_members_get_is_asked_of_the_last(repo):
    files = stores(repo, shared=9)
    guarded = "start(self, value):\n", "start(self, value):\n        assert value\n"
    warned_after(repo, files[0], *guarded)
    repo.write({path: repo.read(path).replace(*guarded) for path in files[1:3]})
    assert [finding["path"] for finding in repo.findings()] == files[3:]


def test_a_protocol_needs_no_inheritance(repo):
    files = stores(repo, base=interface("Protocol"), bases="")
    assert proposed(repo) == [files]


def test_a_subclass_of_an_implementation_joins(repo):
    repo.write(
        {"stores/minio.py": "from stores.s3 import S3\n" + service("blob", "Minio", shared=1, own=4, bases="S3")}
    )
    files = stores(repo)
    assert proposed(repo) == [sorted([*files, "stores/minio.py"])]


def test_an_implementation_elsewhere_joins_only_if_it_is_alike(repo):
    repo.write({"app/proxy.py": store("proxy", shared=0), "contrib/extra/tape.py": store("tape", shared=9)})
    files = stores(repo, shared=9)
    assert proposed(repo) == [["contrib/extra/tape.py", *files]]


def test_a_base_of_the_same_name_elsewhere_is_another_family(repo):
    repo.write({"other/base.py": interface(), "stores/odd.py": store("odd").replace("stores.base", "other.base")})
    files = stores(repo)
    assert proposed(repo) == [files]


@pytest.mark.parametrize(
    "case",
    [{"shared": 0}, {"names": NAMES[:2]}, {"own": 0}, {"base": interface(methods=1)}, {"path": "examples/{}.py"}],
    ids=["nothing shared", "two", "tiny", "one method and little code", "examples"],
)
def test_what_is_no_family(repo, case):
    stores(repo, **case)
    assert proposed(repo) == []


def test_a_family_larger_than_the_bound_on_boilerplate(repo):
    files = stores(repo, names=[f"kind{number}" for number in range(40)])
    assert proposed(repo) == [files]


def test_a_member_of_a_glob_keeps_its_companion(repo):
    moved = "def prepare(self, value):\n" + "".join(f"    self.step_{n} = work(value)\n" for n in range(12))
    stores(repo, shared=9)
    repo.write({"stores/s3.py": store("s3", 9) + moved, "parts.py": moved})
    repo.write({"stores/disk.py": "import parts\n" + store("disk", 9)})
    members = [(member.pattern, member.companions) for member in rules_of(repo)[0].members]
    assert members == [("stores/disk.py", ("parts.py",)), ("stores/*.py", ())]
    assert len(proposed(repo)[0]) == len(NAMES)
