import json

import pytest
from report.samples import doubt, fault, missing, note, replaced, report_of

from consistency.findings import ExcerptLine, Skipped, Waiver
from consistency.patch import FileEdit, Patch
from consistency.report.sarif import render_sarif
from consistency.rules.model import DEFAULT_SEVERITIES


def run_of(report, **options):
    log = json.loads(render_sarif(report, **options))
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    return run


def position(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"], physical["region"]["endLine"]


def test_a_clean_run_is_still_a_log_with_every_rule():
    run = run_of(report_of())
    assert run["results"] == []
    assert run["invocations"][0]["executionSuccessful"]
    rules = run["tool"]["driver"]["rules"]
    assert {rule["id"] for rule in rules} >= set(DEFAULT_SEVERITIES)
    assert all(
        0 < len(rule[k]["text"]) <= 1024 for rule in rules for k in ("shortDescription", "fullDescription", "help")
    )


def test_one_alert_sits_on_the_changed_lines_and_links_to_each_sibling():
    run = run_of(report_of(missing(), missing("pool/three.py")))
    (result,) = run["results"]
    assert result["ruleId"] == "guard"
    assert position(result["locations"][0]) == ("pool/one.py", 11, 12)
    related = {location["id"]: position(location) for location in result["relatedLocations"]}
    assert related == {1: ("pool/two.py", 21, 21), 2: ("pool/three.py", 21, 21)}
    assert "[pool/two.py:21](1) (ID 00000002), [pool/three.py:21](2) (ID 00000003)" in result["message"]["text"]
    assert "primaryLocationLineHash" not in result["partialFingerprints"]


def test_regions_have_columns_in_utf_16_units():
    def columns(location):
        region = location["physicalLocation"]["region"]
        return region["startColumn"], region["endColumn"]

    added = missing(changed=(ExcerptLine("+", 12, "x = '😀'"),))
    removed = missing(check="code", changed=(ExcerptLine("-", 12, "gone()"),))
    first, second = run_of(report_of(added, removed))["results"]
    assert columns(first["locations"][0]) == (1, 9)
    assert columns(first["relatedLocations"][0]) == (1, 31)
    assert columns(second["locations"][0]) == (1, 1)


def test_a_fault_sits_on_its_own_line_whatever_its_path_and_text():
    (result,) = run_of(report_of(fault(path="a b/é#:.py", line=0, message="`x[0](1)` and {0}")))["results"]
    assert position(result["locations"][0]) == ("a%20b/%C3%A9%23%3A.py", 1, 1)
    assert result["message"]["text"].startswith(r"`x\[0\](1)` and {{0}}")
    assert result["level"] == "warning"


def test_what_is_waived_is_no_alert_and_notes_need_asking_for():
    report = report_of(missing(waiver=Waiver("never closes", "inline")), note(), doubt(check="code"))
    run = run_of(report)
    assert run["results"] == []
    assert "never closes" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
    assert [result["level"] for result in run_of(report, notes=True)["results"]] == ["note", "note"]


def test_a_skipped_file_is_an_alert_and_costs_no_other():
    run = run_of(report_of(missing(), skipped=(Skipped("x.py", "does not parse"),)))
    assert run["invocations"][0]["executionSuccessful"]
    guard, skipped = run["results"]
    assert (guard["ruleId"], skipped["ruleId"], skipped["level"]) == ("guard", "unchecked", "error")
    assert position(skipped["locations"][0]) == ("x.py", 1, 1)
    assert "does not parse" in skipped["message"]["text"]


def test_a_new_check_gets_a_rule():
    run = run_of(report_of(missing(check="novelty", changed=(), place=())))
    assert run["results"][0]["ruleId"] in {rule["id"] for rule in run["tool"]["driver"]["rules"]}


@pytest.mark.parametrize(
    ("before", "after"),
    [("a\nb\nc\n", "x\na\nc\ny\n"), ("a\r\nb\r\n", "a\r\né\r\nb\r\n"), ("a\n\fb", "a\n\fb\nc"), ("a\n😀", "a\n")],
)
def test_a_fix_turns_the_sibling_into_the_ported_one(before, after):
    patch = Patch((FileEdit("pool/two.py", before.encode(), after.encode()),), ported=(missing(),))
    ported, other = run_of(report_of(missing(), fault()), patches=[patch])["results"]
    (change,) = ported["fixes"][0]["artifactChanges"]
    assert replaced(before, change) == after
    assert "fixes" not in other


def test_a_file_in_another_encoding_gets_no_fix():
    patch = Patch((FileEdit("pool/two.py", b"\xe9\n", b"\xe9\nx\n"),), ported=(missing(),))
    assert "fixes" not in run_of(report_of(missing()), patches=[patch])["results"][0]
