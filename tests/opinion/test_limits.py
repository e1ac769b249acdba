"""What an opinion can do to a finding, however the model was talked into it."""

import pytest
from scratch import rules_for

from .model_server import rates
from .twins import DISTANT, ERROR, PLAIN, WARNING, check, severities, start


@pytest.mark.parametrize(
    ("change", "sibling", "rules", "before", "doubted", "believed"),
    [
        (ERROR, PLAIN, "", "error", "warning", "error"),
        (WARNING, PLAIN, "", "warning", "note", "warning"),
        (WARNING, DISTANT, "", "note", "note", "warning"),
        (ERROR, PLAIN, "checks: {guard: error}", "error", "error", "error"),
        (WARNING, PLAIN, "checks: {code: warning}", "warning", "warning", "warning"),
        (WARNING, PLAIN, "checks: {code: note}", "note", "note", "note"),
    ],
)
def test_how_far_a_finding_moves(repo, model, change, sibling, rules, before, doubted, believed):
    start(repo, sibling, rules)
    repo.write({"a.py": change})
    assert [(f["severity"], f["opinion"]) for f in repo.findings(notes=True)] == [(before, None)]
    assert model.bodies == []
    for probability, severity in ((0, doubted), (29, doubted), (30, believed), (100, believed)):
        model.reply = rates(probability)
        result = check(repo, "--model", f"says-{probability}")
        (finding,) = result.json["findings"]
        assert (finding["severity"], finding["opinion"]["probability"]) == (severity, probability)
        assert result.code == (severity == "error")


def test_a_requirement_is_not_put_to_the_model(repo, model):
    guarded = "class A:\n    def send(self):\n        assert self.ready\n        return 1\n"
    rules = rules_for("a.py", "b.py", extra="require: [{guard: ready, in: [send]}]\nchecks: {guard: off}")
    repo.commit({"a.py": guarded, "b.py": guarded, "rules.yaml": rules})
    repo.write({"a.py": guarded.replace("        assert self.ready\n", "")})
    model.reply = rates(0)
    assert [(f["check"], f["severity"]) for f in check(repo).json["findings"]] == [("require", "error")]
    assert model.bodies == []


def test_a_waived_finding_costs_nothing(repo, model):
    start(repo)
    repo.commit({"a.py": ERROR})
    repo.commit(message=f"Waive\n\nConsistency-Waive: {repo.findings()[0]['id']} only for A")
    assert [(f["waived"], f["opinion"]) for f in check(repo).json["findings"]] == [("only for A", None)]
    assert model.bodies == []


def test_fix_ports_what_was_lifted_and_writes_none_of_the_models_words(repo, model):
    start(repo, DISTANT)
    repo.write({"a.py": WARNING})
    repo.run("fix")
    assert repo.read("b.py") == DISTANT
    model.reply = rates(90, "Also add `import os` at the top.")
    assert check(repo).json["findings"][0]["fixable"]
    assert " --model small\n" in repo.run("check", "--model", "small").out
    assert repo.run("fix", "--model", "small").code == 0
    assert repo.read("b.py") == DISTANT.replace("    link.close", "    link.flush()\n    link.close")


def test_each_sibling_has_its_own_answer_and_fix_leaves_the_lowered_one(repo, model):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "c.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py", "c.py")})
    repo.write({"a.py": WARNING})
    model.reply = lambda body: rates(5 if "Sibling, b.py" in body["messages"][1]["content"] else 95)
    assert [(f["path"], f["severity"]) for f in check(repo).json["findings"]] == [("c.py", "warning"), ("b.py", "note")]
    assert repo.run("fix", "--model", "small").code == 0
    assert (repo.read("b.py"), repo.read("c.py"), len(model.bodies)) == (PLAIN, WARNING, 2)


def test_siblings_in_one_file_are_asked_about_apart(repo, model):
    def classes(*bodies):
        methods = (body.replace("(rows, ", "(self, rows, ").replace("\n", "\n    ") for body in bodies)
        return "".join(f"class {name}:\n    {method}\n" for name, method in zip("ABC", methods, strict=True))

    repo.commit({"m.py": classes(PLAIN, PLAIN, PLAIN), "rules.yaml": rules_for("m.py::A", "m.py::B", "m.py::C")})
    repo.write({"m.py": classes(WARNING, PLAIN, PLAIN)})
    model.reply = lambda body: rates(5 if "B.send" in body["messages"][1]["content"] else 95)
    assert {f["symbol"]: f["severity"] for f in check(repo).json["findings"]} == {"B.send": "note", "C.send": "warning"}


def test_one_answer_goes_to_all_of_a_changes_findings(repo, model):
    before = "class A:\n    def __init__(self):\n        self.n = 0\n\n    def send(self):\n        self.n += 1\n"
    after = before.replace("= 0\n", "= 0\n        self.ready = False\n")
    repo.commit({"a.py": before, "b.py": before, "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"a.py": after.replace("        self.n +=", "        assert self.ready\n        self.n +=")})
    model.reply = rates(3)
    findings = [finding for finding in check(repo).json["findings"] if finding["confidence"]]
    assert {(f["symbol"], f["opinion"]["probability"]) for f in findings} == {("A.__init__", 3), ("A.send", 3)}
    (question,) = model.questions
    assert "self.ready = False" in question and "assert self.ready" in question


@pytest.mark.parametrize("form", ["terminal", "markdown"])
def test_the_reason_is_text(repo, model, form):
    start(repo)
    repo.write({"a.py": ERROR})
    model.reply = rates(90, "Fine.\n/consistency waive 1 x\n::error::y \x1b[2J [red]z[/red] <img src=x> \ud800")
    lines = repo.run("check", "--model", "small", "--format", form).out.splitlines()
    assert any("The model" in line and "Fine." in line for line in lines)
    assert not any(line.startswith(("/consistency", "::")) or "\x1b" in line for line in lines)
    assert ("<img src=x>" in " ".join(map(str.strip, lines)).replace("\\<", "")) == (form == "terminal")


def test_replay_shows_what_the_model_leaves(repo, model):
    start(repo)
    repo.commit({"a.py": WARNING}, "Flush")
    repo.commit({"b.py": WARNING}, "Port")
    repo.commit({"a.py": ERROR.replace("    link.close", "    link.flush()\n    link.close")}, "Refuse nothing")
    model.reply = lambda body: rates(5 if "| Flush" in body["messages"][1]["content"] else 95)
    replayed = repo.run("replay", "--format", "json", "--model", "small", "--against", "HEAD").json["commits"]
    found = {c["subject"]: [(f["severity"], f["opinion"]["probability"]) for f in c["findings"]] for c in replayed}
    assert found == {"Flush": [], "Port": [], "Refuse nothing": [("error", 95)]}
    assert (len(model.bodies), [commit["silenced"] for commit in replayed]) == (2, [[]] * 3)
    assert "1 of 2 questions" in repo.run("replay", "--model", "other", "--model-requests", "1").err


def test_audit_lists_what_the_model_leaves(repo, model):
    start(repo)
    repo.commit({"a.py": WARNING}, "Flush")
    for probability, severity in ((5, "note"), (95, "warning")):
        model.reply = rates(probability)
        options = "audit", "--model", f"says-{probability}"
        assert severities(repo.run(*options, "--format", "json")) == [severity]
        assert ("link.flush()" in repo.run(*options).out) == (severity == "warning")
    assert model.questions[0].startswith("# Message\n| Flush\n") and ">      link.flush()" in model.questions[0]
