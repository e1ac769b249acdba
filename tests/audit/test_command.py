import json
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from scratch import cli, rules_for

PLAIN = """\
class Store:
    def get(self, key, retries=3):
        rows = self.load(key, retries)
        return self.pack(rows)
"""
GUARD = "        if not key:\n            raise ValueError('no key')\n"
CAREFUL = PLAIN.replace("        rows =", f"{GUARD}        rows =")
FORMATS = ("terminal", "json", "markdown", "sarif", "html")


@pytest.fixture
def drifted(repo):
    repo.commit({"a.py": CAREFUL, "b.py": PLAIN.replace("=3", "=5"), "rules.yaml": rules_for("a.py", "b.py")})
    return repo


def findings(repo, *arguments):
    return repo.run("audit", "--format", "json", *arguments).json["findings"]


def test_the_terminal_sets_each_difference_against_the_members(drifted):
    lines = drifted.run("audit").out.splitlines()
    assert lines[2].endswith("error[guard] `get`: Guard `if not key` is missing")
    assert lines[3:5] == ["    has     a.py:3", "    lacks   b.py:3"]
    assert "    differs b.py:2  `retries=5`" in lines
    assert "Found 2 differences." in lines


@pytest.mark.parametrize("form", ["terminal", "markdown"])
def test_a_cut_list_says_so(drifted, form):
    out = drifted.run("audit", "--top", "1", "--format", form).out
    assert "retries" not in out
    assert "`--all` lists 1 more difference" in out


def test_json_has_the_findings_of_check_and_the_table(drifted):
    report = drifted.run("audit", "--format", "json", "--head", "HEAD").json
    assert (report["schema"], report["base"], report["head"]) == (1, None, drifted.git("rev-parse", "HEAD"))
    guard = report["findings"][0]
    assert (guard["check"], guard["path"], guard["symbol"], guard["line"]) == ("guard", "b.py", "Store.get", 3)
    assert guard["source"] == {"path": "a.py", "symbol": "Store.get", "line": 3, "end_line": 3}
    [group] = report["groups"]
    assert group["differences"][0]["findings"] == [guard["id"]]
    assert [version["path"] for version in group["definitions"][0]["versions"]] == group["members"]


def test_sarif_has_a_result_for_each_finding(drifted):
    results = drifted.run("audit", "--format", "sarif").json["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == ["guard", "signature"]


@pytest.mark.parametrize("form", FORMATS)
def test_exit_codes_do_not_depend_on_the_format(drifted, form):
    def code(*arguments):
        return drifted.run("audit", "--format", form, *arguments).code

    assert (code(), code("--fail-on", "never")) == (1, 0)
    drifted.write({"a.py": PLAIN})
    assert (code(), code("--fail-on", "warning"), code("--staged")) == (0, 1, 1)


@pytest.mark.parametrize("form", FORMATS)
def test_an_unreadable_member_is_never_clean_and_the_others_are_compared(repo, form):
    repo.commit({"a.py": CAREFUL, "b.py": "def (", "c.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py", "c.py")})
    result = repo.run("audit", "--format", form)
    assert result.code == 2
    assert "b.py was not checked" in result.err
    assert "if not key" in result.out
    repo.write({"c.py": CAREFUL})
    assert "no drift" not in repo.run("audit", "--format", form).out


def test_equal_siblings(repo):
    repo.commit({"a.py": CAREFUL, "b.py": CAREFUL})
    result = repo.run("audit", "a.py", "b.py")
    assert (result.code, result.out.splitlines()[-1][:14]) == (0, "Found no drift")


UNRELATED = "class Store:\n    def _emit(self, text):\n        print(text)\n"


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "ours, theirs, extra",
    [
        (PLAIN, UNRELATED, ""),
        (f"LIMIT = 1\n{PLAIN}", f"LIMIT = 1\n{UNRELATED}", ""),
        (PLAIN, "", ""),
        ("", "", ""),
        (CAREFUL, PLAIN, "ignore: [get]"),
    ],
    ids=["unrelated", "equal constants", "one is empty", "both are empty", "all is ignored"],
)
def test_siblings_with_no_paired_function_are_not_said_to_agree(repo, form, ours, theirs, extra):
    repo.commit({"a.py": ours, "b.py": theirs, "rules.yaml": rules_for("a.py", "b.py", extra=extra)})
    result = repo.run("audit", "--format", form)
    assert result.code == 0 and "no drift" not in result.out.lower()
    assert "no function of `a.py`, `b.py` was paired" in result.out
    assert form in ("json", "sarif") or "No siblings were compared." in result.out


def test_one_member_that_was_not_compared_is_named(repo):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "c.py": UNRELATED})
    out = repo.run("audit", "a.py", "b.py", "c.py", "--fail-on", "never").out
    assert "no function of `c.py` was paired" in out
    repo.write({path: PLAIN.replace("get", "_get") for path in ("a.py", "b.py")})
    assert "Compared only 2 of 3 members" in repo.run("audit", "a.py", "b.py", "c.py").out


def test_files_of_constants_are_compared_without_a_function(repo):
    repo.commit({"a.py": "LIMIT = 1\n", "b.py": "LIMIT = 1\n"})
    assert "Found no drift" in repo.run("audit", "a.py", "b.py").out


def test_files_that_are_not_python_are_said_to_be_left_out(repo):
    repo.commit({"a.json": "1", "b.md": "2", "rules.yaml": rules_for("a.json", "b.md")})
    out = repo.run("audit").out
    assert "`twins` was not compared" in out
    assert "No siblings were compared" in out


def test_an_inline_waiver_holds_and_stays_visible(drifted):
    drifted.write({"a.py": CAREFUL.replace("not key:", "not key:  # consistency: ignore[guard] b is only for tests")})
    assert [finding["waived"] for finding in findings(drifted)] == [None, "b is only for tests"]
    for form in FORMATS:
        result = drifted.run("audit", "--format", form)
        assert (result.code, "b is only for tests" in result.out) == (0, True)


def test_notes_are_listed_on_request(repo):
    repo.commit({"a.py": CAREFUL.replace("not key", "self.shards") + "    shards = count_shards()\n", "b.py": PLAIN})
    for form in ("terminal", "markdown", "sarif"):
        assert "self.shards" not in repo.run("audit", "a.py", "b.py", "--format", form).out
        assert "self.shards" in repo.run("audit", "a.py", "b.py", "--format", form, "--notes").out


def test_standing_faults_are_reported_in_every_format(repo):
    broken = CAREFUL.replace("not key", "not self.ready")
    rules = rules_for("a.py", "b.py", extra="require: [{guard: ready, in: [get]}]")
    repo.commit({"a.py": broken, "b.py": PLAIN, "rules.yaml": rules})
    fault = next(finding for finding in findings(repo) if finding["check"] == "require")
    assert fault["path"] == "b.py"
    for form in ("terminal", "markdown"):
        assert "Faults in single files" in repo.run("audit", "--format", form).out
    assert json.dumps(fault["message"]) in repo.run("audit", "--format", "html").out


def test_ids_survive_moved_lines_and_differ_between_findings(drifted):
    before = [finding["id"] for finding in findings(drifted)]
    drifted.write({"a.py": f"import os\n\n\n{CAREFUL}"})
    assert [finding["id"] for finding in findings(drifted)] == before
    assert len(set(before)) == 2


def test_overlapping_groups_tell_a_difference_once(drifted):
    drifted.write({"rules.yaml": rules_for("a.py", "b.py") + "  - name: again\n    files: [b.py, a.py]\n"})
    assert [finding["group"] for finding in findings(drifted)] == ["twins", "twins"]


def test_a_bare_repository(drifted, tmp_path):
    drifted.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    assert len(cli("audit", "-C", tmp_path / "bare", "--head", "main", "--format", "json").json["findings"]) == 2


def test_source_text_stays_text(repo):
    odd = CAREFUL.replace("not key", "key == '<b>|[red]@team`\x1b[2J'")
    repo.commit({"a.py": odd, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py", extra='title: "<i>T</i>"')})
    terminal = repo.run("audit").out
    assert "[red]" in terminal
    assert "\x1b" not in terminal
    html = MarkdownIt().enable("table").render(repo.run("audit", "--format", "markdown").out)
    assert "&lt;b&gt;|[red]@team" in html
    assert "<b>" not in html
    assert "<i>" not in html


def test_json_loads_no_heavy_library(drifted):
    script = (
        "import sys; from consistency.cli import main; main(['audit', '--format', 'json']);"
        "sys.exit(bool({'rich', 'libcst', 'github'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=drifted.root, capture_output=True).returncode == 0
