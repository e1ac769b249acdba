"""Runs the tables in cases/ through `consistency fix`.

A case starts with `=== NAME`. Its files follow, each written as a diff. The first is the source, whose `+` and `-`
lines are the author's change. In the others they are what `fix` must do, and `>` and `<` are the author's edits.

    @ PATH      starts a member. Without one, a.py and b.py are the same text and get the same change.
    & PATH      starts a file outside the group.
    : YAML      is a further key of the group.
    ! TEXT      `fix` must exit 1, and say this about a finding that it leaves.
    ? TEXT      `fix` must exit 0, and say this.
"""

from pathlib import Path

import pytest
from scratch import rules_for

# Every member ends with this, so that the cases need not define what they call.
STAND_INS = "start = load = send = count = tally = finish = measure = traced = print\n"
ANY_CONFIDENCE = "checks: {guard: error, flag: error, signature: warning, code: warning}"


class Case:
    def __init__(self, lines):
        self.files, self.members = {}, []
        self.keys, self.refusals, self.remarks = ([line[2:] for line in lines if line[:1] == mark] for mark in ":!?")
        for line in lines if lines[0][0] in "@&" else ["@ a.py", *lines]:
            if line[:1] in ("@", "&"):
                current = self.files[line[2:]] = []
                self.members += [line[2:]] * (line[0] == "@")
            else:
                current.append(line or " ")
        if len(self.members) == 1:
            self.members.append("b.py")
            self.files["b.py"] = self.files["a.py"]

    def version(self, of_source, of_others):
        def text(path):
            marks = of_source if path == self.members[0] else of_others
            lines = "".join(f"{line[1:]}\n" for line in self.files[path] if line[0] in marks)
            return lines + STAND_INS * (path in self.members)

        return {path: text(path).encode() for path in self.files}


def cases():
    for table in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for text in f"\n{table.read_text(encoding='utf-8')}".split("\n=== ")[1:]:
            name, *lines = text.rstrip("\n").split("\n")
            yield pytest.param(Case(lines), id=f"{table.stem}: {name}")


@pytest.mark.parametrize("case", list(cases()))
def test_case(repo, case):
    keys = case.keys + [ANY_CONFIDENCE] * all(not key.startswith("checks") for key in case.keys)
    repo.commit({"rules.yaml": rules_for(*case.members, extra="\n".join(keys)), **case.version(" -", " -<")})
    repo.write(case.version(" +", " ->"))
    result = repo.run("fix", "--format", "json")
    said = "\n".join(f"{f['severity']}: {f['message']} {f.get('advice')}" for f in result.json["findings"])
    for path, expected in case.version(" +", " +>").items():
        assert repo.read(path) == expected.decode(), f"{said}\n{repo.read(path)}"
    assert result.code == bool(case.refusals), said
    for text in case.refusals + case.remarks:
        assert text in said
