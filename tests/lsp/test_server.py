"""The language server, driven by a real client."""

import subprocess
import sys

import pytest
from lsp.editor import Editor
from lsprotocol import types
from scratch import rules_for

PLAIN = """\
class Worker:
    def run(self, rows):
        self.start(rows)
        self.send(rows)

    def stop(self):
        self.queue.close()
"""
GUARD = '        if not rows:\n            raise ValueError("no rows")\n'
GUARDED = PLAIN.replace("        self.start", GUARD + "        self.start")
TRIPLETS = {"a.py": PLAIN, "b.py": PLAIN, "c.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py", "c.py")}
Severity = types.DiagnosticSeverity


@pytest.fixture
def start(repo):
    editors = []

    def start(*options, root=repo.root, **abilities):
        editors.append(Editor(root, *options, **abilities))
        return editors[-1]

    yield start
    for editor in editors:
        assert editor.quit() == 0
        assert not any("bug" in message or "Error in server" in message for message in editor.messages)


@pytest.fixture
def editor(repo, start):
    repo.commit(TRIPLETS)
    return start()


def lacking(diagnostic):
    return [related.location.uri.rpartition("/")[2] for related in diagnostic.related_information]


def test_an_unsaved_guard_is_reported_until_every_sibling_has_it(editor):
    assert editor.type("a.py", PLAIN) == []
    (found,) = editor.type("a.py", GUARDED)
    assert (found.severity, found.code, editor.text_in(GUARDED, found.range)) == (
        Severity.Error,
        "guard",
        GUARD.strip(),
    )
    assert found.message.startswith("Missing from `b.py` and `c.py`: ")
    assert lacking(found) == ["b.py", "c.py"]
    editor.type("b.py", GUARDED)
    assert [lacking(found) for found in editor.diagnostics("a.py")] == [["c.py"]]
    editor.type("c.py", GUARDED)
    assert [editor.diagnostics(name) for name in ("a.py", "b.py", "c.py")] == [[], [], []]


def test_closing_without_saving_takes_the_diagnostic_away(editor):
    assert editor.type("a.py", GUARDED)
    editor.close("a.py")
    editor.wait_until(lambda: not editor.diagnostics("a.py"))


def test_porting_to_all_returns_edits_and_writes_nothing(repo, editor):
    editor.type("b.py", PLAIN + "# unsaved\n")
    editor.type("a.py", GUARDED)
    assert editor.actions("a.py", 8) == {}
    actions = editor.actions("a.py", 3)
    assert list(actions) == ["Port to all siblings", "Port to b.py", "Port to c.py", "Waive here: ignore[guard]"]
    assert [change.text_document.version for change in actions["Port to all siblings"].edit.document_changes] == [
        1,
        None,
    ]
    editor.apply(actions["Port to all siblings"])
    assert (editor.texts["b.py"], editor.texts["c.py"]) == (GUARDED + "# unsaved\n", GUARDED)
    assert editor.diagnostics("a.py") == []
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_porting_to_one_leaves_the_other(repo, start):
    repo.commit(TRIPLETS)
    editor = start(modern=False)
    editor.type("a.py", GUARDED)
    action = editor.actions("a.py", 4)["Port to c.py"]
    assert list(action.edit.changes) == [editor.uri("c.py")]
    editor.apply(action)
    assert editor.texts["c.py"] == GUARDED
    assert [lacking(found) for found in editor.diagnostics("a.py")] == [["b.py"]]


def test_a_port_fits_a_sibling_that_has_just_changed_on_disk(repo, editor):
    editor.type("a.py", GUARDED)
    assert "Port to b.py" in editor.actions("a.py", 3)
    repo.write({"b.py": "# one\n# two\n" + PLAIN})
    editor.apply(editor.actions("a.py", 3)["Port to b.py"])
    assert editor.texts["b.py"] == "# one\n# two\n" + GUARDED


def test_a_port_that_is_declined_says_why(repo, start):
    repo.commit({**TRIPLETS, "c.py": "# coding: ascii\n" + PLAIN})
    editor = start()
    editor.type("a.py", GUARDED.replace("no rows", "zéro"))
    actions = editor.actions("a.py", 3)
    assert [title for title, action in actions.items() if action.edit] == ["Port to b.py", "Waive here: ignore[guard]"]
    assert "encoding" in actions["Port to c.py"].disabled.reason


def test_a_waiver_clears_the_diagnostic(editor):
    editor.type("a.py", GUARDED)
    editor.apply(editor.actions("a.py", 3)["Waive here: ignore[guard]"])
    waiver = "        # consistency: ignore[guard] Meant for this sibling alone.\n"
    assert editor.texts["a.py"] == GUARDED.replace(GUARD, waiver + GUARD)
    assert editor.diagnostics("a.py") == []
    guard, idle = editor.type("a.py", editor.texts["a.py"].replace("Meant for this sibling alone.", ""))
    assert (guard.code, idle.range.start.line) == ("guard", 2)
    assert idle.message.startswith("This waiver gives no reason")


def test_a_waiver_never_lands_in_a_string(repo, start):
    plain = 'def run(rows):\n    """Sends them.\n\n    More.\n    """\n    send(rows)\n'
    repo.commit({"a.py": plain, "rules.yaml": "version: 1\ndocstrings: {files: [a.py]}\n"})
    editor = start()
    claiming = plain.replace("More.", "Reads the `BATCH_ROWS` environment variable.")
    (found,) = editor.type("a.py", claiming)
    editor.apply(editor.actions("a.py", found.range.start.line + 1)["Waive here: ignore[docstring]"])
    assert editor.texts["a.py"] == "# consistency: ignore[docstring] Intended.\n" + claiming
    assert editor.diagnostics("a.py") == []


def test_a_note_that_applies_is_a_hint_and_one_that_cannot_is_not_shown(repo, start):
    own = PLAIN + "\n    def tune(self):\n        self.tuner.start()\n"
    repo.commit({"a.py": own, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py", extra="checks: {guard: note}")})
    editor = start()
    assert [found.severity for found in editor.type("a.py", own.replace(PLAIN, GUARDED))] == [Severity.Hint]
    editor.apply(editor.actions("a.py", 3)["Port to b.py"])
    assert editor.texts["b.py"] == GUARDED
    editor.close("b.py")
    foreign = own.replace("self.queue.close()", "self.queue.close()\n        self.tuner.halt()")
    repo.write({"a.py": foreign})
    assert [finding["verdict"] for finding in repo.findings(notes=True)] == ["foreign"]
    assert editor.type("a.py", foreign) == []


def test_a_change_of_low_confidence_is_a_hint(repo, start):
    repo.commit({**TRIPLETS, "d.py": PLAIN, "rules.yaml": rules_for("*.py")})
    grown = PLAIN + "\n    def reset(self):\n        self.queue.clear()\n"
    repo.write({"a.py": grown})
    assert {finding["confidence"] for finding in repo.findings(notes=True)} == {"low"}
    editor = start()
    (hint,) = editor.type("a.py", grown)
    assert (hint.severity, lacking(hint)) == (Severity.Hint, ["b.py", "c.py", "d.py"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_ranges_hold_for_any_text_and_line_end(repo, start, encoding):
    def odd(text):
        """Also a form feed and a line separator, which end no line, and no line end at the end."""
        text = text.replace("\n\n    def stop(self):\n        self.queue.close()\n", "  # 🙂é")
        return ("# \u2028 \f é\n" + text.replace("no rows", "🙂 né")).replace("\n", "\r\n")

    rules = rules_for("a é#.py", "b.py")
    repo.commit({"a é#.py": odd(PLAIN).encode(), "b.py": odd(PLAIN).encode("utf-8-sig"), "rules.yaml": rules})
    editor = start(encoding=encoding)
    assert editor.type("b.py", odd(PLAIN)) == []
    changed = odd(GUARDED) + "\r\n        assert len(rows) < 9"
    guard, last = editor.type("a é#.py", changed)
    assert editor.text_in(changed, guard.range) == 'if not rows:\r\n            raise ValueError("🙂 né")'
    for found in (guard, last):
        editor.apply(editor.actions("a é#.py", found.range.start.line + 1)["Port to b.py"])
    assert editor.texts["b.py"] == changed


def test_a_port_keeps_a_declared_encoding_and_the_line_ends_of_the_checkout(repo, start):
    def checked_out(text):
        return ("# coding: latin-1\n# é\n" + text.replace("no rows", "zéro")).replace("\n", "\r\n")

    repo.git("config", "core.autocrlf", "true")
    repo.commit({**TRIPLETS, **dict.fromkeys(["a.py", "b.py"], checked_out(PLAIN).encode("latin-1"))})
    editor = start()
    editor.type("a.py", checked_out(GUARDED))
    editor.apply(editor.actions("a.py", 5)["Port to b.py"], "latin-1")
    assert editor.texts["b.py"] == checked_out(GUARDED)


def test_half_typed_code_is_said_to_be_unchecked(editor):
    editor.type("a.py", GUARDED)
    editor.type("b.py", PLAIN + "    def half(self,")
    found, unchecked = editor.diagnostics("a.py")
    assert lacking(found) == ["c.py"]
    assert unchecked.severity == Severity.Information
    assert unchecked.message.startswith("`b.py` was not checked: does not parse at line 8")
    editor.type("b.py", PLAIN)
    for end in range(0, len(GUARDED), 7):
        editor.type("a.py", GUARDED[:end])
    (unchecked,) = editor.type("a.py", GUARDED + "    def half(")
    assert "`a.py` was not checked" in unchecked.message
    assert editor.actions("a.py", 3) == {}
    assert [lacking(found) for found in editor.type("a.py", GUARDED)] == [["b.py", "c.py"]]


def test_changes_outside_the_editor_are_noticed(repo, editor):
    def shown():
        return [lacking(found) for found in editor.diagnostics("a.py")]

    repo.git("switch", "-qc", "topic")
    repo.commit({"a.py": GUARDED})
    editor.type("a.py", GUARDED)
    assert shown() == [["b.py", "c.py"]]  # committed, but since the merge base
    repo.git("branch", "-f", "main", "topic")
    editor.wait_until(lambda: shown() == [])
    repo.git("branch", "-f", "main", "topic^")
    repo.write({"rules.yaml": rules_for("a.py", "c.py")})
    editor.wait_until(lambda: shown() == [["c.py"]])
    repo.write({"c.py": GUARDED})
    editor.wait_until(lambda: shown() == [])
    repo.git("checkout", "-qf", "main")
    editor.wait_until(lambda: shown() == [["b.py", "c.py"]])
    repo.write({"rules.yaml": None})
    editor.wait_until(lambda: shown() == [])


def test_mistakes_in_the_rules_show_on_their_lines(editor):
    editor.type("a.py", GUARDED)
    found = editor.type("rules.yaml", rules_for("a.py", "d.py", extra="chekcs: {}"))
    assert [(each.range.start.line + 1, each.severity) for each in found] == [(4, Severity.Error), (5, Severity.Error)]
    assert "`d.py` is not in the repository" in found[0].message
    assert editor.diagnostics("a.py") == []
    assert editor.type("rules.yaml", rules_for("a.py", "b.py")) == []
    assert [lacking(found) for found in editor.diagnostics("a.py")] == [["b.py"]]


def test_a_folder_without_rules_is_quiet_until_it_has_some(repo, start, tmp_path):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN})
    editor = start(root=tmp_path)
    assert editor.type("outside.py", GUARDED) == editor.type("repo/a.py", GUARDED) == []
    assert editor.type("repo/never_saved.py", PLAIN) == []
    assert not editor.request(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensParams(editor.document("repo/a.py")))
    assert editor.messages == []
    repo.write({"rules.yaml": rules_for("a.py", "b.py")})
    editor.wait_until(lambda: editor.diagnostics("repo/a.py"))


def test_an_unknown_base_is_said_once(repo, start):
    repo.commit({**TRIPLETS, "rules.yaml": "not these", "own.yaml": TRIPLETS["rules.yaml"]})
    editor = start("--stdio", "--base", "develop", "--rules", "own.yaml")
    assert editor.type("a.py", PLAIN) == editor.type("a.py", GUARDED) == []
    (message,) = editor.messages
    assert "Nothing is checked. Unknown revision `develop`" in message
    repo.git("branch", "develop")
    editor.wait_until(lambda: editor.diagnostics("a.py"))


def test_a_function_leads_to_its_siblings(repo, start):
    repo.commit({**TRIPLETS, "c.py": "\n\n".join(["import os", PLAIN.partition("\n    def stop")[0]])})
    editor = start()
    editor.type("a.py", GUARDED)
    document = editor.document("a.py")

    def hover(line):
        return editor.request(types.TEXT_DOCUMENT_HOVER, types.HoverParams(document, types.Position(line, 9)))

    assert "like Worker.run at c.py:4, 2 differences\n     only here    3  if not rows:\n" in hover(1).contents.value
    assert hover(4) is None
    places = editor.request(
        types.TEXT_DOCUMENT_IMPLEMENTATION, types.ImplementationParams(document, types.Position(4, 0))
    )
    assert [(place.uri, place.range.start.line) for place in places] == [
        (editor.uri("b.py"), 1),
        (editor.uri("c.py"), 3),
    ]
    lenses = editor.request(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensParams(document))
    titles = [(lens.range.start.line, lens.command.title) for lens in lenses]
    assert titles == [(1, "2 siblings: b.py and c.py"), (7, "1 sibling: b.py")]
    for lens in lenses:
        command = types.ExecuteCommandParams(lens.command.command, lens.command.arguments)
        editor.request(types.WORKSPACE_EXECUTE_COMMAND, command)
    assert [choice.title for choice in editor.choices] == ["b.py::Worker.run", "c.py::Worker.run"]
    jumps = [(shown.uri, shown.selection.start.line) for shown in editor.shown]
    assert jumps == [(editor.uri("c.py"), 3), (editor.uri("b.py"), 5)]


def test_without_pygls_the_error_names_the_extra():
    program = "import sys; sys.modules['pygls'] = None; from consistency.cli import run; run()"
    done = subprocess.run([sys.executable, "-c", program, "lsp"], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("`consistency lsp` needs pygls. Install consistency again with its extra `lsp`")


def test_a_reason_that_is_a_sentence_gets_one_full_stop(editor):
    editor.type("rules.yaml", rules_for("a.py::Gone", "b.py::Gone"))
    assert editor.type("a.py", GUARDED)[0].message.endswith("in the rules.")
