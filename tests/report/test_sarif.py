import json

from report.samples import fault, missing, note, report_of

from consistency.findings import ExcerptLine, Skipped, Waiver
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
    assert {rule["id"] for rule in rules} == set(DEFAULT_SEVERITIES)
    assert all(
        0 < len(rule[k]["text"]) <= 1024 for rule in rules for k in ("shortDescription", "fullDescription", "help")
    )


def test_an_alert_sits_on_the_changed_lines_and_links_to_the_sibling():
    run = run_of(report_of(missing(), missing("pool/three.py")))
    first, second = run["results"]
    assert run["tool"]["driver"]["rules"][first["ruleIndex"]]["id"] == first["ruleId"] == "guard"
    assert position(first["locations"][0]) == ("pool/one.py", 11, 12)
    assert position(first["relatedLocations"][0]) == ("pool/two.py", 21, 21)
    assert f"[pool/two.py:21]({first['relatedLocations'][0]['id']})" in first["message"]["text"]
    assert first["partialFingerprints"] != second["partialFingerprints"]


def test_regions_have_columns_in_utf_16_units():
    def columns(location):
        region = location["physicalLocation"]["region"]
        return region["startColumn"], region["endColumn"]

    added = missing(changed=(ExcerptLine("+", 12, "x = '😀'"),))
    removed = missing(changed=(ExcerptLine("-", 12, "gone()"),))
    first, second = run_of(report_of(added, removed))["results"]
    assert columns(first["locations"][0]) == (1, 9)
    assert columns(first["relatedLocations"][0]) == (1, 31)
    assert columns(second["locations"][0]) == (1, 1)


def test_a_fault_sits_on_its_own_line_whatever_its_path_and_text():
    (result,) = run_of(report_of(fault(path="a b/é#:.py", line=0, message="`x[0](1)` and {0}")))["results"]
    assert position(result["locations"][0]) == ("a%20b/%C3%A9%23%3A.py", 1, 1)
    assert result["message"]["text"].startswith(r"`x\[0\](1)` and {{0}}")
    assert result["level"] == "warning"


def test_waivers_suppress_and_notes_need_asking_for():
    report = report_of(missing(waiver=Waiver("never closes", "inline")), note())
    (waived,) = run_of(report)["results"]
    assert waived["suppressions"] == [{"kind": "inSource", "status": "accepted", "justification": "never closes"}]
    assert waived["level"] == "note"
    assert len(run_of(report, notes=True)["results"]) == 2


def test_a_skipped_file_makes_the_run_unsuccessful():
    (invocation,) = run_of(report_of(skipped=(Skipped("x.py", "does not parse"),)))["invocations"]
    assert not invocation["executionSuccessful"]
    assert "does not parse" in invocation["toolExecutionNotifications"][0]["message"]["text"]
