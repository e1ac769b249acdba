"""What counts as drift. A case is two versions of a method and the (kind, verdict, member) that they give."""

from textwrap import dedent, indent

import pytest
from scratch import rules_for

REST = "rows = self.load(key)\nself.count += len(rows)\nreturn self.pack(rows)"
RAISE = '    raise ValueError("the key must be given")\n'


def module(body="", signature="self, key", more="", top="", rest=REST):
    method = f"def get({signature}):\n{indent(dedent(body) + rest, '    ')}\n"
    return f"{top}\nclass Store:\n{indent(method + dedent(more), '    ')}"


def differences(repo, *sources, extra=""):
    files = {f"{name}.py": source for name, source in zip("abcdef", sources, strict=False)}
    repo.commit(files | {"rules.yaml": rules_for(*files, extra=extra)})
    return repo.run("audit", "--format", "json").json["groups"][0]["differences"]


def gists(found):
    return [
        (difference["kind"], member["verdict"], member["path"][0])
        for difference in found
        for member in difference["members"]
        if member and member["verdict"] != "present"
    ]


def guarded(test, ending=RAISE, **parts):
    return module(f"if {test}:\n{ending}", **parts)


CHECKER = f"def _check(self, key):\n    if not key:\n    {RAISE}"
CASES = {
    "a guard": (guarded("not key"), module(), [("guard", "missing", "b")]),
    "a guard of the second": (module(), guarded("not key"), [("guard", "missing", "a")]),
    "an assert": (module("assert key\n"), module(), [("guard", "missing", "b")]),
    "an early exit": (guarded("key is None", "    return None\n"), module(), [("guard", "missing", "b")]),
    "a guard on an attribute of a shared base": (
        guarded("self.frozen").replace("Store", "Store(library.Base)"),
        module().replace("Store", "Store(library.Base)"),
        [("guard", "missing", "b")],
    ),
    "a guarding helper": (module("self._check(key)\n", more=CHECKER), module(), [("guard", "missing", "b")]),
    "a second guard in similar words": (
        module('if key < 0:\n    raise ValueError("key must be above zero")\nif size < 0:\n'
               '    raise ValueError("size must be above zero")\n', "self, key, size", rest=f"print(size)\n{REST}"),
        module('if size < 0:\n    raise ValueError("size must be above zero")\n', "self, key, size",
               rest=f"print(size)\n{REST}"),
        [("guard", "missing", "b")],
    ),
    "a limit": (guarded("len(key) > 10"), guarded("len(key) > 20"), [("condition", "conflict", "b")]),
    "an operator": (guarded("len(key) > 10"), guarded("len(key) >= 10"), [("condition", "conflict", "b")]),
    "a direction": (guarded("len(key) > 10"), guarded("len(key) < 10"), [("condition", "conflict", "b")]),
    "a negation": (guarded("key.valid"), guarded("not key.valid"), [("condition", "conflict", "b")]),
    "a further clause": (guarded("not key or self.count"), guarded("not key"), [("condition", "missing", "b")]),
    "an exception type": (
        guarded("not key"),
        guarded("not key", "    raise KeyError(key)\n"),
        [("exception", "conflict", "b")],
    ),
    "a warning for an error": (
        guarded("not key"),
        guarded("not key", '    print("no key")\n'),
        [("exception", "conflict", "b")],
    ),
    "a caught type": (
        module("try:\n    self.open(key)\nexcept (OSError, EOFError):\n    self.reset()\n"),
        module("try:\n    self.open(key)\nexcept OSError:\n    self.reset()\n"),
        [("exception", "missing", "b")],
    ),
    "a default": (module("", "self, key=1"), module("", "self, key=2"), [("default", "conflict", "b")]),
    "a required parameter": (module("", "self, key=1"), module(), [("default", "conflict", "b")]),
    "a parameter": (module("", "self, key, fresh=False"), module(), [("parameter", "missing", "b")]),
    "a parameter that is dropped": (
        module("self.wait(timeout)\n", "self, key, timeout=1"),
        module("self.wait()\n", "self, key, timeout=1"),
        [("use", "missing", "b")],
    ),
    "a keyword": (
        module("self.touch(self.count, name=key)\n"),
        module("self.touch(self.count)\n"),
        [("argument", "missing", "b")],
    ),
    "a number": (module("self.wait(key, 5)\n"), module("self.wait(key, 50)\n"), [("value", "conflict", "b")]),
    "a constant": (module(top="LIMIT = 5"), module(top="LIMIT = 6"), [("constant", "conflict", "b")]),
    "a field": (
        module(more='size: int = field(default=5, doc="a")'),
        module(more='size: int = field(default=6, doc="b")'),
        [("constant", "conflict", "b")],
    ),
    "a setting's default": (
        module('self.fast = self.cfg.get("fast", True)\n'),
        module('self.fast = self.cfg.get("fast", False)\n'),
        [("constant", "conflict", "b")],
    ),
    "a flag's write": (
        module("self.dirty = True\n", more="def _clean(self):\n    self.dirty = False"),
        module(more="def _clean(self):\n    self.dirty = False"),
        [("flag", "missing", "b")],
    ),
    "a flag's value": (module("self.dirty = True\n"), module("self.dirty = False\n"), [("flag", "conflict", "b")]),
    "an enum's member": (
        module(top="class State(Enum):\n    OPEN = 1\n    SHUT = 2\n    LOST = 3"),
        module(top="class State(Enum):\n    OPEN = 1\n    SHUT = 2"),
        [("flag", "missing", "b")],
    ),
    "a public method": (module(more="def size(self):\n    return self.count"), module(), [("method", "missing", "b")]),
    "a dunder": (module(more="def __len__(self):\n    return 1"), module(), [("method", "missing", "b")]),
    "a statement": (module("self.load.cache_clear()\n"), module(), [("statement", "missing", "b")]),
    "a passage": (module("size = len(key)\nself.pack(size)\n"), module(), [("statement", "missing", "b")]),
    "a branch": (module("if key:\n    self.count = 0\n"), module(), [("branch", "missing", "b")]),
    "a block around shared code": (
        module(rest="with key:\n    self.pack(key)\n" + REST),
        module(rest="self.pack(key)\n" + REST),
        [("branch", "missing", "b")],
    ),
    "an await": (
        module("await self.flush(key)\n").replace("def", "async def"),
        module("self.flush(key)\n").replace("def", "async def"),
        [("await", "conflict", "b")],
    ),
    "an order": (
        module("self.write(key)\nself.flush()\n"),
        module("self.flush()\nself.write(key)\n"),
        [("place", "conflict", "b")],
    ),
    "a guard after the work": (module(rest=f"self.drop(key)\nassert key\n{REST}"),
                               module("assert key\nself.drop(key)\n"), [("guard", "conflict", "a")]),
    # What belongs to one member.
    "a guard on an attribute of its own": (guarded("self.shards > 1"), module(), [("guard", "foreign", "b")]),
    "a guard on an import of its own": (
        guarded("not cuda.ready(key)", top="import cuda"),
        module(),
        [("guard", "foreign", "b")],
    ),
    "a helper that tests an attribute of its own": (
        module("self._check(key)\n", more=CHECKER.replace("not key", "self.shards")),
        module(),
        [("guard", "foreign", "b")],
    ),
    "a flag of its own": (module("self.sharded = True\n"), module(), [("flag", "foreign", "b")]),
    "a parameter for its own attribute": (
        module("self.mesh.join(group)\n", "self, key, group=None"),
        module(),
        [("parameter", "foreign", "b"), ("statement", "foreign", "b")],
    ),
    "a method on its own attribute": (
        module(more="def shards(self):\n    return self.mesh"),
        module(),
        [("method", "foreign", "b")],
    ),
    "a stub": (guarded("not key"), module(rest="raise NotImplementedError"), [("guard", "foreign", "b")]),
    # No difference at all.
    "wording": (guarded("not key"), guarded("not key", "    raise ValueError('Give a key.')\n"), []),
    "async": (guarded("not key"), guarded("not key").replace("def", "async def").replace("= self", "= await self"), []),
    "a renamed parameter": (guarded("not key"), guarded("not key").replace("key", "name"), []),
    "a mirrored comparison": (guarded("len(key) > 10"), guarded("10 < len(key)"), []),
    "a guard in a helper": (guarded("not key"), module("self._check(key)\n", more=CHECKER), []),
    "a named default": (module("", "self, key=5"), module("", "self, key=KEY", top="KEY = 5"), []),
    "a parameter in kwargs": (
        module("", "self, key, timeout=1", rest="return self.wait(timeout)"),
        module("", "self, key, **options", rest='return self.pause(options["timeout"])'),
        [],
    ),
    "other work": (module(), module(rest="self.a(key)\nself.b()\nself.c()"), []),
    "a private method": (module(more="def _size(self):\n    return self.count"), module(), []),
    "a label": (module('self.mark(key, "Store")\n'), module('self.mark(key, "Bag")\n').replace("Store", "Bag"), []),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_two_versions(repo, case):
    *sources, expected = CASES[case]
    assert gists(differences(repo, *sources)) == expected


STATEFUL = """
def __init__(self):
    self.count = 0
    {}
def open(self):
    self.connect()
    {}
"""


def test_a_guard_and_its_state_flag_are_one_item_even_if_the_sibling_has_no_such_flag(repo):
    careful = guarded("not self.ready", more=STATEFUL.format("self.ready = False", "self.ready = True"))
    found = differences(repo, careful, module(more=STATEFUL.format("", ""), rest="return self.fetch(key)"))
    assert gists(found) == [("guard", "missing", "b"), ("flag", "missing", "b"), ("flag", "missing", "b")]
    findings = repo.run("audit", "--format", "json").json["findings"]
    assert len({finding["change"] for finding in findings if finding["source"]}) == 1
    assert "Found 1 difference." in repo.run("audit").out


def test_a_flag_that_drives_other_code_is_a_members_own(repo):
    more = STATEFUL.format("self.ready = False", "self.ready = True") + "def _step(self):\n    self.run(self.ready)"
    found = differences(repo, guarded("not self.ready", more=more), module(more=STATEFUL.format("", "")))
    assert {verdict for _, verdict, _ in gists(found)} == {"foreign"}


def test_inherited_and_imported_code_counts(repo):
    base = "class Base:\n    def size(self):\n        return self.count\n"
    repo.write({"base.py": base, "checks.py": f"def check(key):\n    if not key:\n    {RAISE}"})
    heir = module("check(key)\n", top="from base import Base\nfrom checks import check").replace("Store", "Store(Base)")
    assert differences(repo, guarded("not key", more="def size(self):\n    return self.count"), heir) == []


def test_the_odd_one_out_is_blamed_once_wherever_it_stands(repo):
    odd, usual = guarded("len(key) > 10"), guarded("len(key) > 20")
    assert gists(differences(repo, odd, usual, usual)) == [("condition", "conflict", "a")]
    assert gists(differences(repo, usual, odd, usual)) == [("condition", "conflict", "b")]
    assert gists(differences(repo, usual, usual, module())) == [("guard", "missing", "c")]


def test_guards_come_before_parameters_and_those_before_methods(repo):
    rich = guarded("not key", signature="self, key, count=0", more="def size(self):\n    return self.count")
    assert [d["kind"] for d in differences(repo, rich, module())] == ["guard", "parameter", "method"]


def test_agreement_raises_the_score(repo):
    def score(*sources):
        repo.git("checkout", "-q", "--orphan", f"of-{len(sources)}")
        return differences(repo, *sources)[0]["score"]

    careful = guarded("not key")
    assert 0 < score(careful, module()) < score(careful, careful, module())


def test_many_members(repo):
    found = differences(repo, *[guarded("not key")] * 5, module())
    assert gists(found) == [("guard", "missing", "f")]


@pytest.mark.parametrize("extra", ["ignore: [get]", "checks: {guard: off}", "leader: b.py"])
def test_the_rules_can_silence_a_difference(repo, extra):
    assert differences(repo, guarded("not key"), module(), extra=extra) == []


def test_aliases_pair_methods(repo):
    ours, theirs = guarded("not key"), module(rest="return self.read(key)").replace("get", "fetch")
    assert gists(differences(repo, ours, theirs, extra="aliases: [[get, fetch]]")) == [("guard", "missing", "b")]


def test_twins_in_one_file(repo):
    repo.commit({"m.py": guarded("not key") + module().replace("Store", "AsyncStore")})
    [finding] = repo.run("audit", "m.py::Store", "m.py::AsyncStore", "--format", "json").json["findings"]
    assert (finding["symbol"], finding["source"]["symbol"]) == ("AsyncStore.get", "Store.get")


def test_a_companions_function_is_the_members(repo):
    function = "def split(key):\n{}    return key.split()\n"
    rules = "version: 1\ngroups:\n- name: g\n  files: [a.py, {path: b.py, with: [b_util.py]}]\n"
    files = {"a.py": function.format("    assert key\n"), "b.py": "", "b_util.py": function.format("")}
    repo.commit(files | {"rules.yaml": rules})
    [finding] = repo.run("audit", "--format", "json").json["findings"]
    assert (finding["check"], finding["path"]) == ("guard", "b_util.py")


def test_one_members_quirk_binds_nobody_unless_it_leads(repo):
    sources = [guarded("not key", more="def size(self):\n    return self.count"), *[module()] * 5]
    for order in (sources, sources[::-1]):
        found = differences(repo, *order)
        assert ([d["kind"] for d in found], {verdict for _, verdict, _ in gists(found)}) == (
            ["guard", "method"],
            {"foreign"},
        )
    assert set(gists(differences(repo, *sources, extra="leader: a.py"))) >= {("guard", "missing", m) for m in "bcdef"}


def test_what_most_share_is_one_item_even_if_the_first_members_lack_it(repo):
    files = {f"s{number}.py": guarded("not key") if number > 3 else module() for number in range(10)}
    repo.commit(files | {"rules.yaml": rules_for("s*.py")})
    out = repo.run("audit").out
    assert "lacks   s0.py:3, s1.py:3, s2.py:3, s3.py:3" in out
    assert "6 of 10 members agree." in out
    assert "Found 1 difference." in out


def test_the_ids_of_the_released_build_hold(repo):
    ours = guarded("not key", signature="self, key, fresh=False", more="def size(self):\n    return self.count")
    found = differences(repo, ours, module())
    assert {d["kind"]: d["findings"] for d in found} == {
        "guard": ["eb1160fb"],
        "parameter": ["dd863cf5"],
        "method": ["4a7d912a"],
    }


@pytest.mark.parametrize("released", ["ea0f1549", "d24bed09"])
def test_an_id_released_for_another_order_of_members_still_ports(repo, released):
    repo.commit({"a.py": guarded("not key"), "b.py": module(), "rules.yaml": rules_for("b.py", "a.py")})
    assert [finding["id"] for finding in repo.run("audit", "--format", "json").json["findings"]] == ["eb1160fb"]
    assert repo.run("fix", "--base", "HEAD", "--only", released).code == 0
    assert repo.read("b.py") == repo.read("a.py")


def test_an_id_does_not_also_port_the_difference_that_had_it_before(repo):
    def store(get, put):
        return module(get, more=f"def put(self, key):\n{indent(put + REST, '    ')}\n")

    guard = f"if not key:\n{RAISE}"
    files = {"c.py": store(guard, ""), "b.py": store(guard, guard), "a.py": store("", guard)}
    repo.commit(files | {"rules.yaml": rules_for(*files, extra="leader: b.py")})
    findings = repo.run("audit", "--format", "json").json["findings"]
    assert len(findings) == 2
    for finding in findings:
        patch = repo.run("fix", "--base", "HEAD", "--diff", "--only", finding["change"]).out
        assert [path for path in files if path in patch] == [finding["path"]]


def severities(repo, *sources):
    differences(repo, *sources)
    return [finding["severity"] for finding in repo.run("audit", "--format", "json").json["findings"]]


@pytest.mark.parametrize("define, severity", [("def", "warning"), ("async def", "note")])
def test_code_about_the_concurrency_model_is_a_note_between_twins(repo, define, severity):
    top = "import asyncio\nLOOP = asyncio.new_event_loop()"
    ours, theirs = module("asyncio.run(self.load(key))\n", top=top), module(top=top, more="x = asyncio\n")
    ours += "    x = asyncio\n"
    assert severities(repo, ours, theirs.replace("def", define)) == [severity]


@pytest.mark.parametrize("is_copy, severity", [(True, "note"), (False, "warning")])
def test_a_reworded_statement_counts_if_the_two_once_agreed(repo, is_copy, severity):
    repo.commit({"a.py": module()} | ({} if is_copy else {"b.py": module()}))
    assert severities(repo, module(), module().replace("self.pack(rows)", "self.pack(key)")) == [severity]


def test_a_majority_asks_no_ordinary_code_of_a_member_that_works_in_its_own_way(repo):
    apart = module(rest="rows = self.load(key)\nself.a(rows)\nself.b(key)\nself.c()\nreturn self.d(self.count)")
    assert set(severities(repo, module(), module(), module(), apart)) == {"note"}
