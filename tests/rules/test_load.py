import pytest

from consistency.findings import Severity
from consistency.rules import document
from consistency.rules.load import parse_rules
from consistency.rules.model import MemberRule, Requirement, RulesError

GROUP = "version: 1\ngroups:\n  - name: twins\n    files: [a.py, b.py]\n"
FULL = """\
# Règles
version: 1
groups:
  - name: workers
    title: Café Worker
    why: >
      Callers expect
      the same errors.
    files:
      - ./a.py
      - path: lib\\b.py
        with: ["parts/*.py"]
      - c.py::Worker.run
    exclude: [parts/old.py]
    leader: a.py
    checks:
      code: off
    aliases: [[yes, no]]
    ignore: ["*.__repr__"]
    require:
      - {guard: self.ready, in: [train]}
docstrings:
  files: ["**/*.py"]
  external: ["NCCL_*"]
"""


def parse(text):
    return parse_rules(text if isinstance(text, bytes) else text.encode(), "rules.yaml")


def mistakes(text):
    with pytest.raises(RulesError) as caught:
        parse(text)
    return str(caught.value).splitlines()


def test_every_key_arrives():
    rules = parse(FULL)
    (group,) = rules.groups
    assert (group.name, group.title, group.why) == ("workers", "Café Worker", "Callers expect the same errors.")
    assert group.members == (
        MemberRule("a.py", line=10),
        MemberRule("lib/b.py", companions=("parts/*.py",), line=11),
        MemberRule("c.py", "Worker.run", line=13),
    )
    assert (group.leader, group.exclude, group.aliases) == (group.members[0], ("parts/old.py",), (("yes", "no"),))
    assert (group.severity("code"), group.severity("guard")) == (Severity.OFF, Severity.ERROR)
    assert group.ignores("Worker.__repr__") and not group.ignores("Worker.run")
    assert group.require == (Requirement("guard", "ready", ("train",), 21),)
    assert rules.docstrings[:3] == (("**/*.py",), ("NCCL_*",), Severity.WARNING)


SAVED_AS = {
    "crlf": FULL.replace("\n", "\r\n").encode(),
    "cr": FULL.replace("\n", "\r").encode(),
    "bom": FULL.encode("utf-8-sig"),
    "utf-16": FULL.encode("utf-16"),
    "latin-1": FULL.replace("# Règles", "# -*- coding: latin-1 -*-").encode("latin-1"),
    "prose about coding": FULL.replace("# Règles", "# Rules for encoding: all back ends").encode(),
    "tabs": FULL.replace("  ", "\t").encode(),
    "tabs for four": FULL.replace("    ", "\t").encode(),
    "tab after a colon": FULL.replace("version: ", "version:\t").encode(),
    "no-break spaces": FULL.replace("  ", "\xa0\xa0").replace(": ", ":\xa0").replace("- ", "-\xa0").encode(),
    "no-break spaces in lists": FULL.replace(", ", ",\xa0").replace("]\n", "]\xa0\n").encode(),
    "no-break space after a name": FULL.replace("name: workers", "name: workers\xa0").encode(),
    "form feed": FULL.replace("docstrings:", "\fdocstrings:").encode(),
    "no final newline": FULL.rstrip().encode(),
    "document marks": (FULL.replace("# Règles", "---") + "...\n").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_however_it_is_saved(form):
    assert parse(SAVED_AS[form]) == parse(FULL)


def test_a_leader_may_be_spelled_as_its_entry_is():
    (group,) = parse(FULL.replace("leader: a.py", "leader: lib\\b.py")).groups
    assert group.leader == group.members[1]


def test_anchors_and_merge_keys():
    first = GROUP.replace("- name", "- &first\n    checks: {code: note}\n    name")
    groups = parse(first + "  - <<: *first\n    name: second\n").groups
    assert [(group.name, group.severity("code")) for group in groups] == [("twins", "note"), ("second", "note")]


def test_every_mistake_at_once_with_its_line():
    assert mistakes(
        "version: 2\n"
        "groups:\n"
        "  - name: twins\n"
        "    file: [a.py, b.py]\n"
        "  - name: twins\n"
        "    files: [a.py, a.py, ../c.py]\n"
        "    checks: {gaurd: error, code: warn}\n"
        "    ignore: close\n"
        "    ignore: [open]\n"
    ) == [
        "rules.yaml:1: `version` must be `1`.",
        "rules.yaml:4: Unknown key `file`. Did you mean `files`?",
        "rules.yaml:5: The group on line 3 is named `twins` too.",
        "rules.yaml:6: `../c.py` is outside the repository. Give a path from its root.",
        "rules.yaml:6: `a.py` is listed twice in this group. Keep one.",
        "rules.yaml:7: Unknown key `gaurd`. Did you mean `guard`?",
        "rules.yaml:7: `code` must be `error` or `warning` or `note` or `off`. Did you mean `warning`?",
        "rules.yaml:8: `ignore` must be a list. Write `[close]`.",
        "rules.yaml:9: Duplicate key `ignore`, first on line 8. Keep one.",
    ]


def files(entries):
    return GROUP.replace("[a.py, b.py]", entries)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("", 1, "must be a mapping"),
        ("- a.py\n", 1, "must be a mapping"),
        ("version: 1\n", 1, "asks for no check"),
        (GROUP.replace("version: 1\n", ""), 1, "Add `version: 1`"),
        (files("[a.py]"), 4, "two or more files"),
        (files('["{name**}.py"]'), 4, "two or more files"),
        (files("[a.py, [b.py]]"), 4, "must be text"),
        (files("[a.py, /b.py]"), 4, "outside the repository"),
        (files("[a.py, ..]"), 4, "outside the repository"),
        (files("[a.py, b.md::Title]"), 4, "`::` goes between"),
        (files('["{a}/{b}.py", "x/{a}.py"]'), 4, "lacks `{b}`"),
        (files('[a.py, "' + "*a" * 9 + '"]'), 4, "limit of 8 wildcards"),
        (files("\n      - a.py\n      - *.py"), 6, "quote text"),
        (files("\n      - a.py\n      - *worker"), 6, "If it is a glob, quote it"),
        (files("[{name}.py, b.py]"), 4, "quote text"),
        (GROUP + "    leader: a.pi\n", 5, "Did you mean `a.py`?"),
        (GROUP + "    aliases: [[one]]\n", 5, "at least 2 entries"),
        (GROUP + "    require: [{guard: a, sets: b, in: [c]}]\n", 5, "exactly one of"),
        (GROUP + "    checks: {code: false}\n", 5, "`off`"),
        (GROUP + "    checks: {code: WARNING}\n", 5, "Did you mean `warning`?"),
        (GROUP + "    checks: {code: ｎｏｔｅ}\n", 5, "Did you mean `note`?"),
        (GROUP + "    ｗｈｙ: x\n", 5, "Did you mean `why`?"),
        (f"\n```yaml\n{GROUP}```\n", 2, "Markdown code fence"),
        (GROUP + "   why: x\n", 5, "Check the indentation"),
        (GROUP + "---\nversion: 1\n", 6, "second YAML document"),
        (GROUP + "    why: a\x1bb\n", 5, "U+001B"),
        (GROUP.encode() + b"    why: caf\xe9\n", 5, "Save it as UTF-8"),
        (GROUP + "    why: &loop [*loop]\n", 5, "names no anchor"),
    ],
)
def test_one_mistake_gives_one_message(text, line, message):
    (found,) = mistakes(text)
    assert found.startswith(f"rules.yaml:{line}: ") and message in found


def test_limits():
    assert "limit of 1 MiB" in mistakes(GROUP + "#" * document.MAX_BYTES)[0]
    assert "limit of 20 levels" in mistakes("[" * 100 + "]" * 100)[0]
    assert "nesting" in mistakes("[" * 100_000)[0].lower()
    doubling = "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(60))
    assert "limit of 200,000 values" in mistakes("k0: &k0 [x]\n" + doubling)[0]


def test_five_thousand_groups_are_within_the_limits():
    groups = "".join(f"  - name: g{n}\n    files: [lib/a{n}.py, lib/b{n}.py]\n" for n in range(5000))
    assert len(parse(f"version: 1\ngroups:\n{groups}").groups) == 5000


def test_tags_build_no_objects():
    assert parse(GROUP + "    why: !!python/name:os.getcwd plain\n").groups[0].why == "plain"


def test_without_libyaml(monkeypatch):
    expected = parse(FULL)
    monkeypatch.setattr(document, "_Loader", document.yaml.SafeLoader)
    for form in SAVED_AS.keys() - {"tab after a colon"}:
        assert parse(SAVED_AS[form]) == expected, form
