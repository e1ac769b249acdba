import pytest

from consistency.git.comparison import compare
from consistency.git.repository import Repository
from consistency.rules.load import parse_rules
from consistency.rules.loosening import loosened

FILES = {name: f"# {name}\n" for name in ("a.py", "b.py", "c.py", "help.py", "s/x.py", "t/x.py", "s/y.py", "t/y.py")}


def group(more="", files="a.py, b.py", name="g"):
    return f"groups: [{{name: {name}, files: [{files}], {more}}}]"


def sentences(repo, old, new, change=None):
    base = repo.commit(FILES)
    repo.commit(change)
    with Repository(repo.root) as repository:
        rules = (parse_rules(f"version: 1\n{text}".encode(), "rules.yaml") for text in (old, new))
        return loosened(*rules, compare(repository, base, "HEAD"))


PATTERN = '"s/{m}.py", "t/{m}.py"'
REQUIRE = "require: [{guard: ready, in: [train, score]}]"
DOCSTRINGS = 'docstrings: {files: ["s/*.py"]}'
WITH_HELP = "a.py, {path: b.py, with: [help.py]}"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (group(files="a.py, b.py, c.py"), group(), "The group `g` no longer compares `c.py`."),
        (group(), DOCSTRINGS, "The group `g` is gone, and no other compares `a.py` and `b.py`."),
        (group(files=PATTERN), group(files="s/x.py, t/x.py"), "no longer compares `s/y.py` and `t/y.py`."),
        (group(files=PATTERN), group("exclude: [s/y.py]", PATTERN), "no longer compares `s/y.py` and `t/y.py`."),
        (group(), group(files="a.py::A, b.py::B"), "no longer compares `a.py` and `b.py`."),
        (group(), group("checks: {flag: warning}", name="h"), "In the group `h`, `flag` goes from error to warning."),
        (group("checks: {code: error}"), group(), "`code` goes from error to warning."),
        (group("checks: {guard: error}"), group(), "names `guard`, so at low confidence it goes from error to note."),
        (group("checks: {flag: warning}"), group(), "at low confidence it goes from warning to note."),
        (group("checks: {definition: warning}"), group(), "at low confidence it goes from warning to note."),
        (group("checks: {touch: warning}"), group(), "`touch` goes from warning to off."),
        (group("ignore: [a]"), group('ignore: [a, "*"]'), "functions named `*` are now ignored."),
        (group('ignore: ["a?"]'), group('ignore: ["a*"]'), "functions named `a*` are now ignored."),
        (group("aliases: [[x, y]]"), group("aliases: [[x, y, z]]"), "`x`, `y` and `z` now count as one name."),
        (group(REQUIRE), group(REQUIRE.replace(", score", "")), "`score` need no longer check `ready`."),
        (group(), group("leader: a.py"), "a change to `b.py` no longer binds the others."),
        (group(), group(files=WITH_HELP), "code in `help.py` now counts as that of `b.py`."),
        (group(files=WITH_HELP), group(), "changes in `help.py` no longer count as those of `b.py`."),
        (DOCSTRINGS, DOCSTRINGS.replace("*", "x"), "`docstrings` no longer checks `s/y.py`."),
        (DOCSTRINGS, DOCSTRINGS.replace("}", ", external: [X]}"), "`docstrings` now takes `X` on trust."),
        ("lifecycle: {files: [a.py]}", "lifecycle: {files: [a.py], severity: note}", "goes from warning to note."),
    ],
)
def test_loosened(repo, old, new, expected):
    (sentence,) = sentences(repo, old, new)
    assert sentence.endswith(expected)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (group(), group("title: T, why: W, checks: {code: error}", "b.py, a.py, c.py", name="renamed")),
        (group(), group("checks: {guard: error, code: warning}")),
        (group("checks: {code: note, flag: off, lifecycle: warning, require: error}"), group()),
        (group(files="s/x.py, t/x.py"), group(files=PATTERN)),
        (group('ignore: ["get_*"], leader: a.py, aliases: [[x, y, z]]'), group("ignore: [get_x], aliases: [[y, x]]")),
        (group(REQUIRE), group('require: [{guard: ready, in: ["*"]}]')),
        (DOCSTRINGS, DOCSTRINGS.replace("s/*", "**/*")),
    ],
)
def test_not_loosened(repo, old, new):
    assert sentences(repo, old, new) == []


def test_rules_that_follow_a_rename_or_a_deletion_are_not_loosened(repo):
    change = {"b.py": None, "second.py": FILES["b.py"], "c.py": None}
    assert sentences(repo, group(files="a.py, b.py, c.py"), group(files="a.py, second.py"), change) == []
