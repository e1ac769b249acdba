import io
import re

import pytest
from report.samples import (
    doubt,
    family,
    fault,
    group,
    missing,
    note,
    one_change_in,
    patch_of,
    report_full_of,
    report_of,
)

from consistency.findings import Confidence, ExcerptLine, Location, Opinion, Severity, Skipped, Waiver
from consistency.patch import Patch
from consistency.report.terminal import print_report
from consistency.report.terminal_fix import print_fix

BOTH = (missing(), missing("pool/three.py"))


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def colour_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("TTY_COMPATIBLE", raising=False)


def printed(report, stream=None, **options):
    stream = stream or io.StringIO()
    print_report(report, stream=stream, **options)
    return stream.getvalue()


def printed_fix(report, patch, written=True):
    stream = io.StringIO()
    print_fix(report, patch, written=written, stream=stream)
    return stream.getvalue()


def test_a_change_missing_from_two_siblings_is_one_item():
    text = printed(report_of(*BOTH), fix_command="consistency fix --base x")
    assert text.count("error[guard] New guard on `closed` (c0ffee00)") == 1
    assert text.count("+ if self.closed:") == text.count("Why: Both have `get`.") == 1
    assert "pool/two.py:21: `get` lacks" in text
    assert "pool/three.py:21: `get` lacks" in text
    assert "To port both findings: consistency fix --base x\n" in text
    assert text.endswith("Consistency-Waive: c0ffee00 REASON\n")
    assert not re.search(r"\x1b| \n", text)


@pytest.mark.parametrize(("columns", "beside"), [(120, True), (50, False)])
def test_the_place_stands_beside_the_change_when_there_is_room(monkeypatch, columns, beside):
    monkeypatch.setenv("COLUMNS", str(columns))
    lines = printed(report_of(missing())).splitlines()
    assert any("raise Closed" in line and "self.idle.pop()" in line for line in lines) == beside
    assert all(len(line) <= columns for line in lines if "Consistency-Waive" not in line)


def test_a_long_item_shows_one_edit_in_full_and_locates_the_others():
    text = printed(report_of(*one_change_in("get", "put", "close")))
    assert text.count("raise Closed") == 1
    assert "`put`  + if self.closed: (2 lines)\n      pool/two.py:31\n" in text
    assert "pool/two.py:32" in text


def test_colour_needs_a_terminal_and_no_objection(monkeypatch):
    assert "\x1b[" in printed(report_of(*BOTH), Screen())
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in printed(report_of(*BOTH), Screen())


def test_long_excerpts_are_trimmed_around_the_change():
    lines = tuple(ExcerptLine("+" if n >= 40 else " ", n, f"step_{n}({'x' * 999})") for n in range(100))
    text = printed(report_of(missing(changed=lines)))
    assert "step_40(" in text
    assert "(88 more lines)" in text
    assert max(map(len, text.splitlines())) < 210


def test_notes_are_counted_unless_asked_for():
    counted = printed(report_of(note()))
    assert "`--notes` shows 1 note" in counted
    assert "EINTR" not in counted
    listed = printed(report_of(note()), notes=True)
    assert "note[guard] Retry on `EINTR`" in listed
    assert "Consistency-Waive" not in listed


def test_an_unlikely_change_is_not_in_sync_and_can_be_ported():
    assert "in sync" not in printed(report_of(doubt())) + printed(report_of(unmatched=1))
    listed = printed(report_of(doubt()), notes=True)
    assert "Low confidence. It changes no behaviour." in listed
    assert "--only ID" in listed
    assert "--only" not in printed(report_of(note()), notes=True)


def test_only_the_likeliest_items_show_their_code():
    report = report_of(*(doubt(n, severity=Severity.WARNING, confidence=Confidence.MEDIUM) for n in range(5)))
    text = printed(report)
    assert re.findall(r"Tidying (\d)", text) == list("43210")
    assert (text.count("raise Closed"), text.count("pool/two.py:21:")) == (3, 5)
    assert printed(report, notes=True).count("raise Closed") == 5


def test_a_family_shows_one_sibling_and_locates_the_others():
    text = printed(family(25))
    assert text.count("self.idle.pop()") == 1
    assert all(f"pool/p{n}.py:21" in text and f"({n:08x})" in text for n in range(1, 25))
    assert len(text.splitlines()) < 25


@pytest.mark.parametrize("groups", [(group("m.py::Pool", "m.py::AsyncPool"),), ()])
def test_twins_in_one_file_are_named_by_class(groups):
    finding = missing("m.py", symbol="AsyncPool.get", source=Location("m.py", "Pool.get", 1, 2))
    text = printed(report_of(finding, groups=groups))
    assert "changed in Pool\n" in text
    assert "missing from AsyncPool\n" in text


def test_adapted_ports_are_marked_for_reading():
    text = printed(report_of(missing(port="exact"), missing("pool/three.py", port="adapted")))
    assert "Adapted, so read the port: pool/three.py:21\n" in text
    assert "(1 adapted port to read)" in text


def test_a_models_reason_is_attributed_and_never_styled():
    text = printed(report_of(missing(opinion=Opinion(85, "forgotten", "Both `close`."))), Screen())
    assert 'The model puts "forgotten" at 85%: "Both `close`."' in text


def test_a_finding_of_a_new_check_needs_no_excerpt():
    findings = [f._replace(check="novelty", changed=(), place=()) for f in one_change_in("get", "put", "close")]
    text = printed(report_of(*findings))
    assert "error[novelty]" in text
    assert all(f"pool/two.py:{line}:" in text for line in (30, 31, 32))


def test_waivers_skips_and_advice_are_shown():
    waived = missing(waiver=Waiver("never closes", "trailer", (), "c" * 40, "ada"))
    text = printed(report_of(waived, fault(advice="Name `--config`"), skipped=(Skipped("x.py", "does not parse"),)))
    assert "(by `ada` in commit `cccccccccc`): never closes" in text
    assert "Not checked: x.py: does not parse" in text
    assert "To do: Name `--config`." in text
    assert "consistency fix" not in text


@pytest.mark.parametrize("stream", [io.StringIO, Screen])
def test_markup_and_control_characters_are_inert(monkeypatch, stream):
    monkeypatch.setenv("COLUMNS", "400")
    report = report_full_of("[/b][red]:tada:\x1b]0;title\x07\r\x9b\u202e\nforged")
    text = printed(report, stream(), notes=True) + printed_fix(
        report, patch_of(report.findings[0], left=report.findings)
    )
    assert r"[/b][red]:tada:\x1b]0;title\x07\r\x9b\u202e forged" in text
    assert not re.search(r"\x1b\]|[\x07\r\x9b\u202e🎉]|\nforged", text)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "utf-8"])
def test_any_console_encoding_will_do(monkeypatch, encoding):
    monkeypatch.setenv("COLUMNS", "120")
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    print_report(report_full_of("é→\udcff"), stream=stream)
    text = stream.buffer.getvalue().decode(encoding)
    assert {"cp1252": r"é\u2192\udcff", "ascii": r"\xe9\u2192\udcff", "utf-8": r"é→\udcff"}[encoding] in text
    assert (" │ " if encoding == "utf-8" else " | ") in text


def test_a_closed_pipe_is_left_to_the_command_line():
    class Closed(io.StringIO):
        def write(self, text):
            raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        printed(report_of(), Closed())


def test_fix_says_what_it_ported_and_what_it_left():
    ported, left = BOTH[0]._replace(advice="`Closed` is now imported"), BOTH[1]._replace(advice="It has no `closed`")
    text = printed_fix(report_of(*BOTH), patch_of(ported, left=[left]))
    done, rest = text.split("left for you [guard]")
    assert "pool/two.py: `get`" in done
    assert "`Closed` is now imported." in done
    assert "It has no `closed`." in rest
    assert f"({left.id})" in rest
    assert "+ if self.closed:" in rest
    assert "Ported 1 of the 2 findings, in 1 file." in rest


def test_fix_claims_no_more_than_it_did():
    assert "Nothing was written." in printed_fix(report_of(*BOTH), patch_of(*BOTH), written=False)
    assert "in sync" in printed_fix(report_of(), Patch())
    assert "in sync" not in printed_fix(report_of(*BOTH), Patch())
    assert "in sync" not in printed_fix(report_of(skipped=(Skipped("x.py", "does not parse"),)), Patch())
