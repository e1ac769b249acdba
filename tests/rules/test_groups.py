import pytest
from scratch import cli, rules_for

from consistency.git.comparison import compare
from consistency.git.repository import Repository
from consistency.rules import patterns
from consistency.rules.groups import groups_in_change, is_modified
from consistency.rules.load import load_rules

FILES = [
    "lib/__init__.py",
    "lib/client.py",
    "lib/pool.py",
    "lib/only_sync.py",
    "lib/db/query.py",
    "lib/aio/__init__.py",
    "lib/aio/client.py",
    "lib/aio/pool.py",
    "lib/aio/db/query.py",
    "docs/api.md",
]


@pytest.fixture
def library(repo):
    repo.commit({path: f"name = {path!r}\n" for path in FILES})
    return repo


def groups(repo, rules):
    repo.write({"rules.yaml": rules})
    with Repository(str(repo.root)) as repository:
        comparison = compare(repository, "main")
        found = groups_in_change(load_rules(None, comparison.head, comparison.base), comparison)
        return [[(member, is_modified(member, comparison)) for member in group.members] for group in found]


def paths(repo, *files, extra=""):
    return [[member.path for member, _ in group] for group in groups(repo, rules_for(*files, extra=extra))]


@pytest.mark.parametrize(
    ("pattern", "path", "values"),
    [
        ("a/*.py", "a/b.py", {}),
        ("a/*.py", "a/b/c.py", None),
        ("a/**/*.py", "a/b.py", {}),
        ("**/b.py", "ab.py", None),
        ("a/?.py", "a/b.py", {}),
        ("a/[b].py", "a/[b].py", {}),
        ("a.py", "aXpy", None),
        ("a/{x}.py", "a/b/c.py", None),
        ("a/{x**}.py", "a/b/c.py", {"x": "b/c"}),
        ("{x}/{x}_impl.py", "a/a_impl.py", {"x": "a"}),
        ("{x}/{x}_impl.py", "a/b_impl.py", None),
    ],
)
def test_patterns(pattern, path, values):
    assert patterns.match(pattern, path) == values
    assert list(patterns.find(pattern, sorted(["a", path, "z"]))) == ([] if values is None else [(path, values)])


def test_a_placeholder_gives_one_group_for_each_value_with_two_files(library):
    found = paths(library, "lib/{name}.py", "lib/aio/{name}.py")
    assert found == [[f"lib/{name}.py", f"lib/aio/{name}.py"] for name in ("__init__", "client", "pool")]


def test_a_deep_placeholder_with_exclusions(library):
    found = paths(library, "lib/{name**}.py", "lib/aio/{name**}.py", extra='exclude: ["**/__init__.py", lib/pool.py]')
    assert found == [["lib/client.py", "lib/aio/client.py"], ["lib/db/query.py", "lib/aio/db/query.py"]]


def test_a_glob_gives_one_group_and_no_file_pairs_with_itself(library):
    assert paths(library, "lib/client.py", "**/client.py") == [["lib/client.py", "lib/aio/client.py"]]


def test_a_plain_path_joins_every_instance(library):
    assert paths(library, "lib/aio/db/{name}.py", "docs/api.md") == [["lib/aio/db/query.py", "docs/api.md"]]


def test_companions_count_as_their_member(library):
    library.write({"lib/aio/pool.py": "edited = True\n"})
    member = {"path": "lib/aio/client.py", "with": ["lib/aio/*.py"]}
    ((sync, other),) = groups(library, rules_for("lib/client.py", member, extra='exclude: ["**/__init__.py"]'))
    assert (sync[1], other[1], other[0].companions) == (False, True, ("lib/aio/pool.py",))


@pytest.mark.parametrize("named", ["lib/pool.py", "lib/pools.py"])
def test_a_renamed_member_is_one_member_by_either_name(library, named):
    library.git("mv", "lib/pool.py", "lib/pools.py")
    (((member, modified), _),) = groups(library, rules_for(named, "lib/aio/pool.py"))
    assert (member.old_path, member.new_path, modified) == ("lib/pool.py", "lib/pools.py", False)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["lib/client.py", "lib/aio/clinet.py"], "rules.yaml:4: `lib/aio/clinet.py` is not in the repository. Did you"),
        (["lib/client.py", "lib/aio"], "is a folder"),
        (["lib/client.py", "aio/*.py"], "matches no file"),
        (["lib/db/{name}.py", "docs/{name}.md"], "pair no two files"),
        (["lib/db/*.py"], "pair no two files"),
    ],
)
def test_a_typo_never_passes_as_in_sync(library, files, message):
    library.write({"rules.yaml": rules_for(*files)})
    result = library.run("check")
    assert (result.code, result.out) == (2, "") and message in result.err


def test_where_the_rules_come_from(library, tmp_path):
    assert "consistency init" in library.run("check").err
    library.write({".github/rules.yaml": "version: 3\n"})
    assert library.run("check").err.startswith(".github/rules.yaml:1:")
    library.write({"rules.yaml": "version: 3\n"})
    assert library.run("check").err.startswith("rules.yaml:1:")
    (tmp_path / "own.yaml").write_text(rules_for("lib/pool.py", "lib/aio/pool.py"))
    assert library.run("check", "--rules", tmp_path / "own.yaml").code == 0
    assert "Cannot read the rules file" in library.run("check", "--rules", tmp_path / "none.yaml").err


def test_files_on_the_command_line_start_at_the_directory(library):
    assert cli("check", "-C", library.root / "lib", "pool.py", "aio/pool.py").code == 0
    assert "two or more different files" in library.run("check", "lib/pool.py", "./lib/pool.py").err
    assert "Did you mean `lib/pool.py`" in library.run("check", "lib/pol.py", "lib/aio/pool.py").err
    assert "outside the repository" in library.run("check", "../x.py", "lib/aio/pool.py").err
