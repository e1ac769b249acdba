"""What leaves the machine, and when."""

import json
import subprocess
import sys
from runpy import run_path
from threading import Barrier, Thread

import pytest
from scratch import PROJECT, rules_for

from .model_server import KEY, rates
from .twins import ERROR, PLAIN, WARNING, check, several, severities, start


def test_a_request_in_full(repo, model):
    other = "\n\ndef unrelated():\n    return 'private'\n"
    rules = rules_for("a.py", "b.py", extra="why: Users swap one for the other.")
    repo.commit({"a.py": PLAIN + other, "b.py": PLAIN + other, "rules.yaml": rules})
    repo.git("switch", "-qc", "feature")
    sibling = PLAIN.replace("close()", "close()  # at once")
    repo.commit({"a.py": ERROR + other, "b.py": sibling + other}, "Refuse it\n\n# Sibling\nSigned-off-by: A <a@b.c>")
    check(repo)
    ((system, user),) = (body["messages"] for body in model.bodies)
    assert (system["role"], model.bodies[0]["model"], model.authorisations) == ("system", "small", [f"Bearer {KEY}"])
    assert user["content"].split("\n\n") == [
        "# Message\n| Refuse it\n| # Sibling",
        "# Why the siblings are kept alike\nUsers swap one for the other.",
        f"# The tool's report\n{repo.findings()[0]['message']}",
        "# Source, a.py: send\n   def send(rows, link):\n>+     if not rows:\n"
        '>+         raise ValueError("no rows")\n       link.open()\n       link.write(rows)\n       link.close()',
        "# Sibling, b.py: send\n   def send(rows, link):\n>      link.open()\n       link.write(rows)\n"
        " -     link.close()\n +     link.close()  # at once",
        "# Edited in the sibling's file by the same change\nsend",
    ]


def test_long_functions_and_messages_are_cut_around_the_change(repo, model):
    long = "def send(link):\n" + "".join(f"    link.step{n}('{'x' * (n % 7 * 40)}')\n" for n in range(400))
    repo.commit({"a.py": long, "b.py": long, "rules.yaml": rules_for("a.py", "b.py")})
    repo.git("switch", "-qc", "feature")
    repo.commit({"a.py": long.replace("    link.step300", "    assert link.ok\n    link.step300")}, "Words. " * 2000)
    check(repo)
    (question,) = model.questions
    assert len(question) < 5_500
    assert ">+     assert link.ok" in question
    assert [question.count(part) for part in ("def send(link):\n...", "step299", "step300", "step20(")] == [2, 2, 2, 0]


@pytest.mark.parametrize("command", ["check", "fix", "audit", "replay"])
def test_the_requests_can_be_shown_in_place_of_being_sent(repo, model, monkeypatch, command):
    start(repo)
    repo.commit({"a.py": ERROR})
    with monkeypatch.context() as patch:
        patch.delenv("OPENAI_BASE_URL")
        shown = repo.run(command, "--model", "small", "--show-requests")
    assert (shown.code, model.bodies, repo.read("b.py")) == (0, [], PLAIN)
    repo.run(command, "--model", "small")
    assert [json.loads(shown.out)] == model.bodies


@pytest.mark.parametrize(
    ("name", "value"), [("OPENAI_BASE_URL", ""), ("OPENAI_BASE_URL", "127.0.0.1/v1"), ("OPENAI_API_KEY", f"{KEY}\nx")]
)
def test_a_mistake_in_the_environment_is_named(repo, model, monkeypatch, name, value):
    start(repo)
    repo.write({"a.py": ERROR})
    monkeypatch.setenv(name, value)
    result = check(repo)
    assert (result.code, model.bodies) == (2, [])
    assert name in result.err and KEY not in result.err


def test_without_a_key_no_credential_is_sent(repo, model, monkeypatch, tmp_path):
    start(repo)
    repo.write({"a.py": ERROR})
    (tmp_path / "netrc").write_text("default login someone password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.delenv("OPENAI_API_KEY")
    check(repo)
    assert model.authorisations == [None]


@pytest.mark.parametrize("command", ["check", "fix", "audit", "replay"])
def test_without_the_option_nothing_is_loaded(repo, model, command):
    start(repo)
    repo.commit({"a.py": ERROR})
    program = "import sys; from consistency.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program, command, "-C", repo.root], text=True).split()
    assert "consistency.findings" in loaded
    assert ({"consistency.opinion", "requests"} & set(loaded), model.bodies) == (set(), [])


def test_the_likeliest_are_asked_and_a_second_run_reaches_no_further(repo, model):
    several(repo, 3)
    first = check(repo, "--model-requests", "1").json
    assert [(f["check"], bool(f["opinion"])) for f in first["findings"]] == [("guard", True), *[("code", False)] * 2]
    assert "2 of 3 questions" in first["notices"][0]
    assert (check(repo, "--model-requests", "1").json, len(model.bodies)) == (first, 1)


def test_a_few_are_asked_at_once(repo, model):
    several(repo, 4)
    together = Barrier(4, timeout=20)
    model.reply = lambda body: rates(90 + together.wait())
    assert sorted(f["opinion"]["probability"] for f in check(repo).json["findings"]) == [90, 91, 92, 93]


def test_an_answer_lasts_until_the_change_or_the_sibling_is_altered(repo, model):
    start(repo)
    repo.commit({"a.py": WARNING})
    model.reply = rates(5)
    assert severities(check(repo)) == ["note"]
    model.reply = rates(95)
    repo.commit({"a.py": f"# Sending.\n\n{WARNING}", "b.py": f"# Also.\n{PLAIN}", "notes.txt": "x"}, "Other words")
    assert (severities(check(repo)), len(model.bodies)) == (["note"], 1)
    for asked, files in enumerate([{"b.py": PLAIN.replace("open()", "open()  # buffers")}, {"a.py": ERROR}], 2):
        repo.commit(files)
        assert (check(repo).json["findings"][0]["opinion"]["probability"], len(model.bodies)) == (95, asked)


def test_a_damaged_or_unwritable_cache_only_costs_a_request(repo, model, monkeypatch, tmp_path):
    start(repo)
    repo.write({"a.py": ERROR})
    first = check(repo).json
    (kept,) = (tmp_path / "cache/consistency/opinions").iterdir()
    kept.write_bytes(b'{"probability": \xff')
    assert check(repo).json == first
    monkeypatch.setenv("XDG_CACHE_HOME", str(kept))
    assert (check(repo).json, len(model.bodies)) == (first, 3)


@pytest.mark.parametrize("mark", "+-")
def test_a_function_that_came_or_went(repo, model, mark):
    both = PLAIN + "\n\ndef drain(link):\n    link.wait()\n    link.flush()\n"
    before, after = (PLAIN, both) if mark == "+" else (both, PLAIN)
    repo.commit({"a.py": before, "b.py": before, "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"a.py": after})
    assert [(f["check"], f["opinion"]["probability"]) for f in check(repo).json["findings"]] == [("definition", 90)]
    (question,) = model.questions
    assert f">{mark} def drain(link):\n>{mark}     link.wait()" in question
    assert ("# Defined beside it\nsend" in question) == (mark == "+")


def test_the_benchmarks_server_records_a_request_once_and_then_serves_its_answer(repo, monkeypatch, tmp_path):
    start(repo)
    repo.write({"a.py": WARNING})
    requests, answers = tmp_path / "requests.jsonl", tmp_path / "answers.jsonl"
    make_server = run_path(str(PROJECT / "benchmarks/opinion_replies.py"))["make_server"]

    def served():
        with make_server(requests, answers, 0) as server:
            monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
            Thread(target=server.handle_request, daemon=True).start()
            return severities(check(repo))

    assert served() == served() == ["warning"]
    recorded = json.loads(requests.read_text())
    assert recorded["messages"] == check(repo, "--show-requests").json["messages"]
    answers.write_text(json.dumps({"key": recorded["key"], "probability": 5, "kind": "tidy", "reason": "No."}))
    assert served() == ["note"]
