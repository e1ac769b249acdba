from definition.definitions import found, stage, store, table, told

from consistency.checks.definition import wholes

RESET = "+def reset(self):\n+    self.link.clear()\n"
SEARCH = "|def search(self, query, top_k=5):\n|    return self.link.find(query, top_k)\n"
GLOB = ["stores/*.py"]


def family(*methods, **parts):
    return {f"stores/s{n}.py": store(more, name=f"Store{n}", **parts) for n, more in enumerate(methods)}


def newcomer(more):
    return {"stores/new.py": store(more, name="New").replace("|", "+")}


def test_one_members_quirk_binds_nobody(repo):
    stage(repo, family(RESET, "", "", ""), GLOB)
    assert {(f["severity"], f["confidence"]) for f in found(repo)} == {("note", "low")}
    assert len({finding["change"] for finding in found(repo)}) == 1


def test_what_most_members_get_binds_the_rest(repo):
    stage(repo, family(RESET, RESET, RESET, "", ""), GLOB)
    assert told(repo) == ["warning stores/s3.py:Store3.reset", "warning stores/s4.py:Store4.reset"]
    assert len({finding["change"] for finding in found(repo)}) == 1


def test_a_member_that_drops_what_the_others_have(repo):
    stage(repo, family(RESET.replace("+", "-"), *[RESET.replace("+", "|")] * 3), GLOB)
    assert [line for line in told(repo) if "note" not in line] == ["warning stores/s0.py:Store0.reset"]


def test_a_new_member_is_held_to_what_the_others_share(repo):
    usual = SEARCH + RESET.replace("+", "|")
    members = family(usual + "|def own(self):\n|    return 1", usual, usual)
    stage(repo, members | newcomer(SEARCH.replace("top_k", "limit")), GLOB)
    assert sorted(finding["message"] for finding in found(repo)) == [
        "`New.search` says `limit` for the parameter `top_k` of 3 other members.",
        "`New` lacks the method `reset`, which 3 other members have.",
    ]
    assert {(f["confidence"], f["change"]) for f in found(repo)} == {("high", found(repo)[0]["change"])}


def test_a_new_member_asks_nothing_of_the_others(repo):
    stage(repo, family("", "", "") | newcomer(RESET), GLOB)
    assert told(repo) == []


def test_the_leader_binds_every_member(repo):
    members = family("+@abstractmethod\n+def reset(self): ...", "", "", "")
    stage(repo, members, list(members), extra="leader: stores/s0.py")
    assert told(repo) == [f"warning stores/s{n}.py:Store{n}.reset" for n in (1, 2, 3)]


@table("first", {"with a member": RESET, "alone": RESET.replace("+", "|")})
def test_a_new_abstract_method_on_a_shared_base(repo, first):
    base = "|class Base(ABC):\n|    @abstractmethod\n|    def get(self, key): ...\n"
    base += "+    @abstractmethod\n+    def reset(self): ..."
    members = family(first, "", "", top="|from base import Base")
    stage(repo, {path: text.replace(":\n", "(Base):\n", 1) for path, text in members.items()} | {"base.py": base}, GLOB)
    assert told(repo) == ["warning stores/s1.py:Store1.reset", "warning stores/s2.py:Store2.reset"]
    assert {(f["confidence"], f["source"]["path"]) for f in found(repo)} == {("high", "base.py")}
    assert all("no body to start from" in f["advice"] and not f["fixable"] for f in found(repo))


def test_what_many_members_did_is_asked_once(repo, monkeypatch):
    asked = []
    ask = wholes.ask
    monkeypatch.setattr(wholes, "ask", lambda alteration, siblings: asked.append(siblings) or ask(alteration, siblings))
    stage(repo, family(*[RESET] * 11, ""), GLOB)
    assert told(repo) == ["warning stores/s11.py:Store11.reset"]
    assert len(asked) == 2 * 11  # once more after the port
