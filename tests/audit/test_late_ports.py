"""`fix --commit`, and `fix --only` with an id from `audit`."""

import shlex

import pytest
from scratch import cli, rules_for

PLAIN = """\
class Store:
    def get(self, key):
        rows = self.load(key)
        self.count += len(rows)
        return self.pack(rows)

    def put(self, rows):
        self.save(rows)
        self.sync()
"""
GUARD = "        if not key:\n            raise ValueError('no key')\n"


def guarded(text):
    return text.replace("        rows = ", f"{GUARD}        rows = ")


def evolved(text):
    return text.replace("        self.count += ", "        self.calls += 1\n        self.count += ")


@pytest.fixture
def forgotten(repo):
    """The commit that guarded `a.py` alone. Both have moved on since."""
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    commit = repo.commit({"a.py": guarded(PLAIN)}, "Refuse an empty key")
    repo.commit({"a.py": guarded(evolved(PLAIN)), "b.py": evolved(PLAIN)})
    return commit


def audited(repo, *arguments):
    return repo.run("audit", "--format", "json", *arguments).json["findings"]


def test_a_commit_is_ported_onto_the_work_tree_once(repo, forgotten):
    assert repo.run("fix", "--commit", forgotten).code == 0
    assert repo.read("b.py") == repo.read("a.py") == guarded(evolved(PLAIN))
    again = repo.run("fix", "--commit", forgotten, "--diff")
    assert (again.code, again.out) == (0, "")


def test_a_bare_repository_gives_a_patch_for_its_head(repo, forgotten, tmp_path):
    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    repo.git(
        "apply", stdin=cli("fix", "-C", tmp_path / "bare", "--commit", forgotten, "--head", "main", "--diff").stdout
    )
    assert repo.read("b.py") == repo.read("a.py")


def test_only_that_commit_is_ported(repo, forgotten):
    repo.commit({"a.py": repo.read("a.py").replace("self.sync()", "self.sync(True)")})
    repo.run("fix", "--commit", forgotten)
    assert repo.read("b.py") == guarded(evolved(PLAIN))


@pytest.mark.parametrize("commits_the_move", [True, False])
def test_files_classes_and_functions_are_followed_through_renames(repo, forgotten, commits_the_move):
    def renamed(text):
        return text.replace("Store", "Shelf").replace("def get", "def fetch")

    moved = {"a.py": None, "b.py": None, "one/s.py": renamed(repo.read("a.py")), "two/s.py": renamed(repo.read("b.py"))}
    (repo.commit if commits_the_move else repo.write)(
        moved | {"rules.yaml": rules_for("one/s.py::Shelf", "two/s.py::Shelf")}
    )
    repo.run("fix", "--commit", forgotten)
    assert repo.read("two/s.py") == repo.read("one/s.py") == renamed(guarded(evolved(PLAIN)))


def test_twins_in_one_file_keep_all_that_came_since(repo):
    def both(first, second):
        return first + "\n\n" + second.replace("Store", "Copy")

    repo.commit({"m.py": both(PLAIN, PLAIN), "rules.yaml": rules_for("m.py::Store", "m.py::Copy")})
    commit = repo.commit({"m.py": both(guarded(PLAIN), PLAIN)})
    repo.commit({"m.py": "LIMIT = 5\n" + both(guarded(evolved(PLAIN)), PLAIN)})
    [finding] = repo.run("fix", "--commit", commit, "--format", "json").json["findings"]
    assert repo.read("m.py") == "LIMIT = 5\n" + both(guarded(evolved(PLAIN)), guarded(PLAIN))
    assert repo.read("m.py").splitlines()[finding["line"] - 1] == "        if not key:"


def test_twin_methods_of_which_the_commit_edited_both(repo):
    def both(first, second):
        twin = second.partition("\n\n")[0].replace("class Store:\n", "").replace("def get", "async def aget")
        return f"{first}\n{twin}\n"

    repo.commit({"m.py": both(PLAIN, PLAIN), "rules.yaml": rules_for("m.py::Store.{name}", "m.py::Store.a{name}")})
    commit = repo.commit({"m.py": both(guarded(evolved(PLAIN)), evolved(PLAIN))})
    repo.run("fix", "--commit", commit)
    assert repo.read("m.py") == both(guarded(evolved(PLAIN)), guarded(evolved(PLAIN)))


def test_a_change_that_was_reverted_is_not_ported(repo, forgotten):
    repo.commit({"a.py": evolved(PLAIN)})
    assert repo.run("fix", "--commit", forgotten, "--diff").out == ""


def test_a_statement_that_both_reworked_is_not_doubled(repo):
    def noting(arguments):
        return PLAIN.replace("        self.sync()", f"        self.save.note({arguments})\n        self.sync()")

    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    commit = repo.commit({"a.py": noting("rows")})
    repo.commit({"a.py": noting("rows, self.count"), "b.py": noting("rows, self.count")})
    result = repo.run("fix", "--commit", commit, "--diff")
    assert (result.out, "later version" in " ".join(result.err.split())) == ("", True)


def test_two_versions_that_one_commit_wrote_are_not_crossed(repo):
    def noting(argument):
        return PLAIN.replace("        self.sync()", f"        self.save.note(rows, {argument})\n        self.sync()")

    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    commit = repo.commit({"a.py": noting("self.count"), "b.py": noting("self.pack")})
    assert repo.run("fix", "--commit", commit, "--diff").out == ""


def test_an_import_of_what_is_gone_is_not_brought(repo):
    checked = "from tools import vet\n" + PLAIN.replace("        self.sync()", "        self.sync(vet(rows))")
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    commit = repo.commit({"a.py": checked, "tools.py": "def vet(rows):\n    return rows\n"})
    assert "+from tools import vet" in repo.run("fix", "--commit", commit, "--diff").out
    repo.commit({"a.py": checked.replace("tools", "checks"), "tools.py": None, "checks.py": repo.read("tools.py")})
    assert "from tools" not in repo.run("fix", "--commit", commit, "--diff").out


def test_a_waiver_in_the_commit_holds(repo):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"a.py": guarded(PLAIN)})
    [finding] = repo.findings()
    commit = repo.commit(message=f"Guard\n\nConsistency-Waive: {finding['id']} b takes empty keys")
    assert repo.run("fix", "--commit", commit, "--diff").out == ""


def test_a_merge_is_taken_against_its_first_parent(repo):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a.py": guarded(PLAIN)})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    repo.run("fix", "--commit", "HEAD")
    assert repo.read("b.py") == guarded(PLAIN)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["--commit", "nowhere"], "Unknown revision"),
        (["--commit", ""], "Unknown revision"),
        (["--commit", "HEAD^", "--base", "HEAD"], "neither `--base`"),
        (["--commit", "HEAD^", "--only", "0000aaaa"], "0000aaaa"),
        (["--only", "0000aaaa"], "0000aaaa"),
    ],
)
def test_bad_input_writes_nothing(repo, forgotten, arguments, error):
    result = repo.run("fix", *arguments)
    assert (result.code, error in result.err, repo.git("status", "--short")) == (2, True, "")


def test_the_edge_of_a_shallow_clone_is_no_commit_to_port(repo, forgotten, tmp_path):
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    result = cli("fix", "-C", tmp_path / "shallow", "--commit", "HEAD")
    assert (result.code, "--unshallow" in result.err) == (2, True)


def test_the_command_that_audit_prints_ports_the_difference(repo, forgotten):
    [line] = [line for line in repo.run("audit").out.splitlines() if "Port it:" in line]
    assert cli(*shlex.split(line.partition("consistency ")[2])).code == 0
    assert (repo.read("b.py"), audited(repo)) == (repo.read("a.py"), [])


EDITS = {
    "an argument": lambda text: text.replace("self.save(rows)", "self.save(rows, force=True)"),
    "a value": lambda text: text.replace("self.calls += 1", "self.calls += 2"),
    "a removal": lambda text: text.replace("        self.calls += 1\n", ""),
    "a parameter and its use": lambda text: text.replace("self, rows)", "self, rows, force=False)").replace(
        "self.save(rows)", "self.save(rows, force)"
    ),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("newer", ["a.py", "b.py"])
def test_an_id_from_audit_brings_the_older_side_up_to_date(repo, edit, newer):
    start = evolved(PLAIN)
    repo.commit(
        {"a.py": start, "b.py": start, "rules.yaml": rules_for("a.py", "b.py", extra="checks: {code: warning}")}
    )
    repo.commit({newer: EDITS[edit](start)})
    finding = audited(repo)[0]
    assert (finding["fixable"], finding["path"] != newer) == (True, True)
    ported = repo.run("fix", "--only", finding["id"], "--format", "json").json["findings"]
    assert finding["id"] in [outcome["id"] for outcome in ported if outcome["fixable"]]
    assert repo.read("a.py") == repo.read("b.py") == EDITS[edit](start)


def test_with_no_commit_to_go_by_a_plain_addition_is_copied_and_a_version_is_left(repo):
    repo.git("checkout", "-qb", "trunk")
    ours = guarded(evolved(PLAIN))
    repo.commit({"a.py": ours, "b.py": evolved(PLAIN).replace("+= 1", "+= 2"), "rules.yaml": rules_for("a.py", "b.py")})
    ids = [finding["id"] for finding in audited(repo)]
    result = repo.run("fix", "--only", ",".join(ids))
    assert (len(ids), result.code, repo.read("a.py")) == (2, 1, ours)
    assert repo.read("b.py") == ours.replace("+= 1", "+= 2")


def test_two_ids_of_one_copied_change_port_it_once(repo):
    ours = guarded(PLAIN).replace("self, key", "self, key, strict=False").replace("not key", "strict and not key")
    repo.commit({"a.py": ours, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    ids = [finding["id"] for finding in audited(repo)]
    assert (len(ids), repo.run("fix", "--only", ",".join(ids)).code, repo.read("b.py")) == (2, 0, ours)


def test_one_item_is_ported_to_all_the_members_that_lack_it(repo):
    files = [f"s{number}.py" for number in range(7)]
    repo.commit(dict.fromkeys(files, PLAIN) | {"rules.yaml": rules_for("s*.py")})
    repo.commit(dict.fromkeys(files[2:], guarded(PLAIN)))
    repo.run("fix", "--only", audited(repo)[0]["change"])
    assert set(map(repo.read, files)) == {guarded(PLAIN)}


HAS = PLAIN + "\n    def has(self, key):\n        return self.load(key) is not None\n"
HOLDS = HAS.replace("def has", "def holds")
USER = "\n\ndef other():\n    import b\n    return b.Store.has\n"
RECORD = "@dataclass\nclass Options:\n    host: str\n"
NOTING = "from log import note\n" + PLAIN.replace("        self.sync()", "        note(rows)\n        self.sync()")


def edited(repo, before, after):
    repo.commit(
        {"a.py": before, "b.py": before, "log.py": "def note(rows): ...", "rules.yaml": rules_for("a.py", "b.py")}
    )
    return repo.commit({"a.py": after})


@pytest.mark.parametrize(
    "before, after", [(PLAIN, HAS), (HAS, PLAIN), (HAS, HOLDS), (RECORD, RECORD + "    port: int = 80\n")]
)
@pytest.mark.parametrize("is_reverted", [False, True])
def test_a_definition_is_ported_unless_the_source_went_back(repo, before, after, is_reverted):
    commit = edited(repo, before, after)
    repo.commit({"a.py": (today := before if is_reverted else after) + "\n\nLIMIT = 1\n"})
    assert repo.run("fix", "--commit", commit).code == 0
    assert repo.read("b.py") == today


@pytest.mark.parametrize(
    "before, after, since, reason",
    [
        (HAS, PLAIN, {"b.py": HAS.replace("is not None", "or self.spare")}, "that work would be lost"),
        (HAS, PLAIN, {"a.py": PLAIN + USER}, "may be used at `a.py:"),
        (HAS, HOLDS, {"a.py": HOLDS + USER}, "may be used at `a.py:"),
        (HAS + USER, HOLDS + USER, {}, "would also have to edit the source"),
        (PLAIN, NOTING, {"log.py": "def note(rows, *, level): ..."}, "would not fit its parameters"),
    ],
)
def test_what_came_since_is_neither_lost_nor_broken(repo, before, after, since, reason):
    commit = edited(repo, before, after)
    repo.write(since)
    result = repo.run("fix", "--commit", commit, "--diff", "--format", "json")
    assert (result.code, result.out) == (1, "")
    assert reason in result.err


LIMITED = """\
LIMIT = 5


class Store:
    def __init__(self, room):
        self.size = room

    def get(self, key):
        rows = self.load(key)
        self.note(rows, self.size, LIMIT)
        return self.pack(rows)

    def vet(self, key):
        assert key.strip(), key
"""
ADDITIONS = {
    "a call": LIMITED.replace("        rows = ", "        self.vet(key)\n        rows = "),
    "a guard": LIMITED.replace("        rows = ", "        assert self.size < LIMIT, 'size or LIMIT'\n        rows = "),
    "a method": LIMITED + "\n    def has(self, key):\n        return self.size and self.load(key) is not None\n",
    "an attribute": LIMITED.replace("= room\n", "= room\n        self.hits = 0\n").replace(
        "        return self.pack", "        self.hits += 1\n        return self.pack"
    ),
}


def old_names_replaced(text):
    names = {"vet(": "inspect(", "has(": "holds(", "get(": "fetch(", "self.size": "self._room", "hits": "served"}
    for old, new in (names | {"LIMIT = ": "MOST = ", "LIMIT)": "MOST)", "< LIMIT": "< MOST"}).items():
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize("addition", ADDITIONS)
def test_what_was_renamed_since_is_ported_under_its_new_name(repo, addition):
    commit = edited(repo, LIMITED, ADDITIONS[addition])
    repo.commit({path: old_names_replaced(repo.read(path)) for path in ("a.py", "b.py")})
    assert repo.run("fix", "--commit", commit).code == 0
    assert repo.read("b.py") == old_names_replaced(ADDITIONS[addition])


@pytest.mark.parametrize("addition", ["a call", "a guard"])
@pytest.mark.parametrize("renamed", ["a.py", "b.py"])
def test_a_rename_that_reached_one_member_leaves_the_sibling_its_own_names(repo, addition, renamed):
    commit = edited(repo, LIMITED, ADDITIONS[addition])
    repo.commit({renamed: old_names_replaced(repo.read(renamed))})
    assert repo.run("fix", "--commit", commit).code == 0
    assert repo.read("b.py") == (old_names_replaced if renamed == "b.py" else str)(ADDITIONS[addition])


def test_the_ids_of_the_day_outlast_a_rename(repo):
    edited(repo, LIMITED, LIMITED + "\n")
    repo.write({"a.py": ADDITIONS["a guard"]})
    [finding] = repo.findings()
    commit = repo.commit(message=f"Guard\n\nConsistency-Waive: {finding['change']} b has no limit")
    repo.commit({path: old_names_replaced(repo.read(path)) for path in ("a.py", "b.py")})
    result = repo.run("fix", "--commit", commit, "--only", finding["change"], "--diff")
    assert (result.code, result.out, "b has no limit" in result.err) == (0, "", True)


def test_a_revert_is_named(repo, forgotten):
    repo.commit({"a.py": evolved(PLAIN)})
    result = repo.run("fix", "--commit", forgotten)
    assert (result.code, "since reverted in `a.py`" in " ".join(result.out.split())) == (0, True)


@pytest.mark.parametrize(
    "after, since, code, reason",
    [
        (guarded(PLAIN), {"a.py": PLAIN.replace("        rows = ", "        vet(key)\n        rows = ")}, 1, "replace"),
        (
            HAS,
            {"a.py": PLAIN + "\n    def knows(self, *ids):\n        return map(self.load, ids)\n"},
            1,
            "replace",
        ),
        (
            guarded(PLAIN),
            {"b.py": "class Store:\n    def read(self, n):\n        return DATA[n]\n"},
            1,
            "too much",
        ),
        (guarded(PLAIN), {"a.py": None, "c.py": "X = 1\n", "rules.yaml": rules_for("c.py", "b.py")}, 2, "is gone"),
    ],
)
def test_what_cannot_be_followed_is_never_nothing_to_port(repo, after, since, code, reason):
    commit = edited(repo, PLAIN, after)
    repo.commit(since)
    result = repo.run("fix", "--commit", commit, "--diff")
    assert (result.code, result.out, reason in " ".join(result.err.split())) == (code, "", True)


@pytest.mark.parametrize("is_async", [False, True])
def test_an_id_from_audit_brings_a_whole_method(repo, is_async):
    def twin(text):
        return text.replace("def ", "async def ").replace("self.load", "await self.load") if is_async else text

    load = "\n    def load(self, key):\n        return self.rows.get(key)\n"
    ours, theirs = (PLAIN + load + more for more in (HAS.removeprefix(PLAIN), ""))
    repo.commit({"a.py": ours, "b.py": twin(theirs), "rules.yaml": rules_for("a.py", "b.py")})
    [finding] = audited(repo)
    assert (finding["check"], finding["fixable"]) == ("signature", True)
    assert repo.run("fix", "--only", finding["id"]).code == 0
    assert (repo.read("b.py"), audited(repo)) == (twin(ours), [])


OTHER = "def unrelated(a, b):\n    return a + b\n"


@pytest.mark.parametrize("left_behind", [OTHER, "from c import Store\n"])
@pytest.mark.parametrize("selector", ["", "::Store"])
def test_a_class_is_followed_into_a_new_file_while_the_old_one_stays(repo, forgotten, left_behind, selector):
    rules = rules_for(f"c.py{selector}", f"b.py{selector}")
    repo.commit({"c.py": repo.read("a.py"), "a.py": left_behind, "rules.yaml": rules})
    assert repo.run("fix", "--commit", forgotten).code == 0
    assert (repo.read("a.py"), repo.read("b.py")) == (left_behind, repo.read("c.py"))


def test_the_source_is_followed_out_of_a_file_that_its_twin_keeps(repo):
    twin = PLAIN.replace("Store", "Shelf")
    repo.commit({"a.py": f"{PLAIN}\n\n{twin}"})
    commit = repo.commit({"a.py": f"{guarded(PLAIN)}\n\n{twin}"})
    repo.commit({"a.py": twin, "b.py": guarded(PLAIN), "rules.yaml": rules_for("a.py", "b.py")})
    repo.run("fix", "--commit", commit)
    assert (repo.read("a.py"), repo.read("b.py")) == (guarded(twin), guarded(PLAIN))


def test_a_class_that_joined_an_older_file_is_named_as_unchecked(repo):
    repo.commit({"c.py": OTHER})
    commit = edited(repo, PLAIN, guarded(PLAIN))
    repo.commit({"a.py": "", "c.py": f"{OTHER}\n\n{guarded(PLAIN)}", "rules.yaml": rules_for("c.py", "b.py")})
    result = repo.run("fix", "--commit", commit)
    assert (result.code, "`Store` has moved into `c.py`" in " ".join(result.out.split())) == (2, True)


def test_a_commit_that_created_the_members_says_so(repo):
    root = repo.commit({"a.py": guarded(PLAIN), "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    result = repo.run("fix", "--commit", root)
    assert (result.code, "That commit created `a.py`" in result.out) == (0, True)


def opening_with(code):
    return PLAIN.replace("        rows = ", f"{code}        rows = ")


BLOCK = "        if key is None:\n            self.sync()\n            key = 0\n"
REWORKED = [
    (GUARD, GUARD.replace("ValueError", "KeyError")),
    (GUARD, GUARD.replace("raise ValueError('no key')", "return None")),
    (BLOCK, BLOCK.replace("            self.sync()\n", "")),
    (BLOCK, BLOCK + "            self.save([])\n"),
]


@pytest.mark.parametrize("first, today", REWORKED)
def test_an_id_from_audit_ports_the_version_of_today(repo, first, today):
    edited(repo, PLAIN, opening_with(first))
    repo.commit({"a.py": opening_with(today)})
    assert repo.run("fix", "--only", audited(repo)[0]["change"]).code == 0
    assert repo.read("b.py") == opening_with(today)


@pytest.mark.parametrize("first, today", REWORKED)
def test_a_block_that_was_reworked_since_the_commit_comes_with_a_warning(repo, first, today):
    commit = edited(repo, PLAIN, opening_with(first))
    repo.commit({"a.py": opening_with(today)})
    assert "changed this code again since" in " ".join(repo.run("fix", "--commit", commit).out.split())


@pytest.mark.parametrize("signature, is_ported", [("fresh=False, key=0", False), ("key=0, fresh=False", True)])
def test_a_copy_moves_no_positional_parameter(repo, signature, is_ported):
    ours = opening_with("        if fresh:\n            self.sync()\n").replace("self, key", f"self, {signature}")
    theirs = PLAIN.replace("self, key", "self, key=0")
    repo.commit({"a.py": ours, "b.py": theirs, "rules.yaml": rules_for("a.py", "b.py")})
    result = repo.run("fix", "--only", ",".join(finding["id"] for finding in audited(repo)))
    assert repo.read("b.py") == (ours if is_ported else theirs)
    assert ("would move the parameter `key`" in " ".join(result.out.split())) is not is_ported


@pytest.mark.parametrize("name, is_ported", [("RedisKey", False), ("PlainKey", True)])
def test_an_import_that_is_named_after_the_source_stays_its_own(repo, name, is_ported):
    ours = f"from keys import {name}\n\n\n" + opening_with(f"        if key is None:\n            key = {name}()\n")
    files = {"redis.py": ours, "disk.py": PLAIN}
    repo.commit(files | {"keys.py": f"class {name}: ...\n", "rules.yaml": rules_for(*files)})
    repo.run("fix", "--only", audited(repo)[0]["id"])
    assert (name in repo.read("disk.py")) is is_ported


def test_what_is_left_over_is_not_listed_under_what_is_missing(repo):
    def flushing(text, *calls):
        for call in calls:
            text = text.replace(f"        {call}", f"        self.save([])\n        {call}")
        return text

    edited(repo, flushing(PLAIN, "self.sync"), flushing(PLAIN, "self.sync", "return"))
    repo.commit({"b.py": PLAIN})
    listed = repo.run("audit").out
    assert "`get`: Statement `self.save([])` is missing" in listed
    assert "`put`: Statement `self.save([])` is left over" in listed
