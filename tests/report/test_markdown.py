import re

import pytest
from markdown_it import MarkdownIt
from report.samples import DIFF, HEAD, doubt, family, fault, group, missing, note, one_change_in, patch_of, report_of

from consistency.findings import Confidence, Location, Opinion, Severity, Skipped, Verdict, Waiver
from consistency.patch import Patch
from consistency.report.markdown import Setting, render_markdown

BOTH = (missing(), missing("pool/three.py"))
ON_GITHUB = Setting(7, "https://git.invalid/blob/b", rest_url="https://git.invalid/run", slash_commands=True)


def headings(comment):
    return re.findall(r"(?m)^#{2,4} (.*)", comment)


def fences(comment):
    return [token.content for token in MarkdownIt().parse(comment) if token.type == "fence"]


def many(number):
    return [missing(id=f"{n:08x}", change=f"c{n:07x}", title=f"guard é{n}") for n in range(number)]


def test_the_comment_has_its_headings_and_makes_its_point_at_once():
    comment = render_markdown(report_of(*BOTH), patch_of(*BOTH), ON_GITHUB)
    assert headings(comment) == [
        "⚠️ File Consistency Check",
        "⚠️ Connection Pool Synchronization Warning",
        "Action required",
    ]
    assert re.findall(r"(?m)^\*\*([A-Z][a-z ]+):?\*\*", comment) == [
        "Why this matters",
        "Files to check",
        "Patch",
        "How to waive",
    ]
    opening = "\n".join(comment.splitlines()[:15])
    for fact in ("1 change", "2 errors", "`bbbbbbbbbb`", "#7", "guard on `closed`", "`two.py` and `three.py`"):
        assert fact in opening
    assert comment.count("\n❌ **") == 1
    assert "(https://git.invalid/blob/b/pool/two.py#L21)" in comment
    assert "(https://git.invalid/blob/b/pool/one.py#L11-L12)" in comment
    assert re.search(r"Files to check.* Modified: .*one.py.* Not modified: .*two.py.*three.py", comment)
    assert DIFF.decode() in fences(comment)


@pytest.mark.parametrize(
    ("third", "row"),
    [
        (missing(verdict=Verdict.CONFLICT, severity=Severity.WARNING), "⚠️ differs: guard in `get` | **by hand**"),
        (missing(waiver=Waiver("no need", "inline")), "waived: guard in `get` | –"),
        (note(), "does not apply | –"),
        (doubt(), "missing, but less likely to be needed: guard in `get` | –"),
    ],
)
def test_the_table_gives_each_siblings_state(third, row):
    third = third._replace(id="00000003", path="pool/three.py", change="c0ffee00")
    comment = render_markdown(report_of(missing(port="exact"), third), patch_of(missing(port="exact")))
    assert f"| `two.py` | ❌ missing: guard in `get` | exact |\n| `three.py` | {row} |\n" in comment
    assert "<summary>1 change less likely" not in comment


def test_a_family_takes_no_more_lines_than_a_pair():
    def comment(size):
        report = family(size)
        return render_markdown(report, patch_of(*report.findings), ON_GITHUB)

    large = comment(25)
    assert len(large.splitlines()) <= len(comment(3).splitlines()) < 80
    (row,) = [line for line in large.splitlines() if "missing:" in line]
    assert all(f"[`p{n}.py`](https://git.invalid/blob/b/pool/p{n}.py#L21)" in row for n in range(1, 25))
    assert large.count("/consistency waive") == 1
    assert "`p24.py` `00000018`" in large


def test_a_familys_many_refusals_are_folded():
    refused = [f._replace(fixable=False, advice=f"No place in number {f.id}") for f in family(25).findings]
    seen, folded = render_markdown(report_of(*refused), Patch()).split("<details>", 1)
    assert (seen.count("No place"), folded.count("No place")) == (3, 21)


def test_adapted_ports_are_marked_for_reading():
    ported = (missing(port="exact"), missing("pool/three.py", port="adapted"))
    comment = render_markdown(report_of(*BOTH), patch_of(*ported))
    assert "ports both findings (1 adapted port to read)" in comment
    assert "| `three.py` | ❌ missing: guard in `get` | adapted: **read it** |" in comment


def test_a_long_item_names_routine_places_and_spells_out_the_rest():
    findings = one_change_in("get", "put", "close")
    left = missing("pool/three.py", message="It has no `get`.", advice="Place it yourself.", fixable=False)
    comment = render_markdown(report_of(*findings, left), patch_of(*findings))
    assert "| `two.py` | ❌ missing: guard in `get`, `put` and `close` |" in comment
    assert "- `three.py:21`: It has no `get`. Place it yourself." in comment
    assert "`three.py` `00000003`" in comment


@pytest.mark.parametrize(
    ("repeat", "items"),
    [
        ({"check": "touch", "symbol": None, "severity": Severity.WARNING}, 1),
        ({}, 1),
        ({"check": "touch", "symbol": "Lock"}, 2),
        ({"check": "touch", "symbol": None, "path": "pool/three.py"}, 2),
        ({"source": Location("pool/one.py", "Pool.get", 14, 15)}, 2),
    ],
)
def test_what_another_group_repeats_is_told_once_and_waived_with_it(repeat, items):
    again = missing(id="0000000a", change="0000000b", group="pair")._replace(**repeat)
    comment = render_markdown(report_of(missing(), again), patch_of(missing()))
    assert comment.count("**New guard") == items
    assert ("ports both findings" in comment) == ("`pair` ask for this too" in comment) == (items == 1)
    assert "Consistency-Waive: c0ffee00,0000000b REASON\n" in fences(comment)


def test_a_warning_does_not_swallow_an_error():
    touch = missing(id="0000000a", change="0000000b", check="touch", symbol=None, title="change to `one.py`")
    assert "❌ **Change to" in render_markdown(report_of(missing(severity=Severity.WARNING), touch), Patch())


def test_the_likeliest_items_lead_with_their_reason_and_the_rest_are_folded():
    own = {"severity": Severity.WARNING, "confidence": Confidence.MEDIUM}
    findings = [doubt(n, **own) for n in range(4)] + [doubt(4, **own)._replace(confidence=Confidence.HIGH, score=0)]
    comment = render_markdown(report_of(*findings), Patch())
    assert re.findall(r"Tidying (\d)", comment) == list("43210")
    assert comment.count("confidence. It changes no behaviour.") == 5
    assert re.sub(r"(?s)<details>.*?</details>", "", comment).count("| Sibling |") == 3


def test_unlikely_changes_get_a_short_fold_and_inapplicable_ones_none():
    report = report_of(missing(), note(), *map(doubt, range(20)))
    comment = render_markdown(report, patch_of(missing()), Setting(fix_command="run fix"))
    fold = re.search(r"(?s)<summary>20 changes less likely.*?</details>", comment)[0]
    assert re.findall(r"Tidying (\d+)", comment) == ["19", "18", "17", "16", "15"]
    assert "`e0000013` · not in `two.py`. It changes no behaviour." in fold
    assert "15 not shown" in fold and "--only ID" in fold and "run fix" in fold
    assert "EINTR" not in comment and "consistency fix" not in comment
    assert "Consistency-Waive: c0ffee00 REASON\n" in fences(comment)


def test_a_models_reason_is_attributed_and_has_no_markup():
    opinion = Opinion(85, "forgotten", "See `x`\n![a](b) **now**" + "!" * 5000)
    comment = render_markdown(report_of(missing(opinion=opinion)), Patch())
    (said,) = [token for token in MarkdownIt().parse(comment) if "The model" in token.content]
    assert [child.type for child in said.children] == ["text"]
    assert '85%: "See `x` ![a](b) **now**!' in said.children[0].content
    assert len(said.content) < 500


def test_a_finding_of_a_new_check_needs_no_excerpt():
    added = missing(check="novelty", message="`Pool` has no `drain`.", changed=(), place=(), evidence=())
    comment = render_markdown(report_of(added), Patch())
    assert "missing: novelty in `get`" in comment
    assert "`Pool` has no `drain`." in comment


def test_methods_of_several_classes_keep_their_class():
    findings = [*one_change_in("get", "put", "close"), missing(symbol="Lock.get")]
    assert "`Lock.get`, `Pool.get`, " in render_markdown(report_of(*findings), Patch())


def test_a_skipped_sibling_is_not_shown_as_in_order():
    comment = render_markdown(report_of(missing(), skipped=(Skipped("pool/three.py", "does not parse"),)), Patch())
    assert "- `pool/three.py`: does not parse." in comment
    assert "1 file not checked" in comment.splitlines()[2]


def test_twins_in_one_file_are_told_apart():
    finding = missing("m.py", symbol="AsyncPool.get", source=Location("m.py", "Pool.get", 1, 2))
    comment = render_markdown(report_of(finding, groups=(group("m.py::Pool", "m.py::AsyncPool"),)), Patch())
    assert "`Pool` has it" in comment
    assert "`AsyncPool` lacks it" in comment
    assert "| `AsyncPool` | ❌ missing" in comment


def test_a_pattern_gets_one_warning_that_names_only_the_files_at_fault():
    groups = tuple(group(f"lib/{name}.py", f"lib/aio/{name}.py") for name in ("fine", "lock"))
    finding = missing("lib/aio/lock.py", source=Location("lib/lock.py", "Pool.get", 1, 2))
    comment = render_markdown(report_of(finding, groups=groups), Patch())
    assert "`lib/lock.py` has it; `aio/lock.py` lacks it." in comment
    assert "fine.py" not in comment


def test_one_line_waives_everything():
    report = report_of(*many(2), fault())
    on_github = fences(render_markdown(report, patch_of(report.findings[0]), ON_GITHUB))
    assert "/consistency waive c0000000,c0000001,0000000d REASON\n" in on_github
    assert f"/consistency fix {HEAD}\n" in on_github
    local = render_markdown(report, patch_of(report.findings[0]))
    assert "/consistency" not in local
    assert "Consistency-Waive: c0000000,c0000001,0000000d REASON\n" in fences(local)
    assert "`# consistency: ignore[guard] REASON`" in local


def test_what_the_patch_leaves_is_marked_with_the_reason():
    left = BOTH[1]._replace(advice="It has no `closed`; add it first")
    comment = render_markdown(report_of(*BOTH), patch_of(BOTH[0], left=[left]))
    assert "ports 1 of the 2 findings" in comment
    assert comment.count("by hand") == 1
    assert "It has no `closed`; add it first." in comment


def test_a_fault_outside_any_group_speaks_of_no_siblings():
    comment = render_markdown(report_of(fault(), groups=()), Patch())
    assert "⚠️ Docstring Warning" in headings(comment)
    assert "`APP_CONFIG`" in "".join(comment.splitlines()[:15])
    assert "sibling" not in comment
    assert "|" not in comment


def test_a_clean_result_is_short_and_lists_no_notes():
    comment = render_markdown(report_of(note()), Patch(), ON_GITHUB)
    assert headings(comment) == ["✅ File Consistency Check"]
    assert "1 change did not seem to apply to every sibling" in comment
    assert "EINTR" not in comment and "in sync" not in comment
    assert "in sync" in render_markdown(report_of(), Patch(), ON_GITHUB)


@pytest.mark.parametrize(
    ("report", "said"),
    [
        (report_of(skipped=(Skipped("pool/two.py", "does not parse"),)), "`pool/two.py`: does not parse."),
        (report_of(unmatched=3), "3 edits had no counterpart to compare with."),
        (report_of(missing(), unmatched=1), "1 edit with no counterpart"),
        (report_of(doubt()), "Nothing calls for action, but 1 change did not reach every sibling."),
        (report_of(groups=()), "No member of a sibling group changed"),
        (report_of(missing(waiver=Waiver("no need", "inline"))), "waived"),
    ],
)
def test_in_sync_is_not_claimed_without_grounds(report, said):
    comment = render_markdown(report, Patch())
    assert said in comment
    assert "in sync" not in comment


def test_every_waiver_shows_who_and_why():
    report = report_of(
        missing(waiver=Waiver("never closes", "comment", where="https://git.invalid/c/1", author="ada")),
        missing("pool/three.py", unconfirmed_waiver=Waiver("trust me", "trailer", (), "c" * 40, "bo", new=True)),
        new_waivers=(Waiver("just in case", "inline", where="pool/one.py:3", new=True),),
    )
    comment = render_markdown(report, Patch(), ON_GITHUB)
    assert "[by `ada` in a comment](https://git.invalid/c/1): never closes" in comment
    assert "by `bo` in commit `cccccccccc`: trust me" in comment
    assert "To confirm: `/consistency waive 00000003 REASON`" in comment
    assert "Newly waived in the code at `pool/one.py:3`: just in case" in comment


def test_trouble_in_the_rules_is_never_under_a_green_heading():
    for setting in (Setting(loosened=("Drops `pools`.",)), Setting(rules_mistakes=("Drops `pools`.",))):
        comment = render_markdown(report_of(), Patch(), setting)
        assert comment.startswith("## ⚠️")
        assert "rules" in comment.splitlines()[2]
        assert "- Drops `pools`." in comment


@pytest.mark.parametrize("odd", [b"\r", b"\xe9", b"\x0c", b"`" * 300, "\ufeff".encode(), "\u202e".encode()])
def test_a_patch_that_would_not_survive_copying_gives_way_to_the_command(odd):
    patch = patch_of(missing(), diff=DIFF.replace(b"work()", b"work()" + odd))
    comment = render_markdown(report_of(missing()), patch, Setting(fix_command="consistency fix --base x"))
    assert "+++" not in comment
    assert "consistency fix --base x\n" in fences(comment)


def test_a_patch_holding_a_fence_arrives_whole():
    diff = DIFF + " ```\n ````é\n".encode()
    assert diff.decode() in fences(render_markdown(report_of(missing()), patch_of(missing(), diff=diff)))


def test_shortening_keeps_items_and_the_patch_whole():
    findings = many(30)
    report = report_of(*findings, missing("pool/three.py", waiver=Waiver("never closes", "inline")))
    patch = patch_of(*findings, diff=DIFF * 40)
    whole = render_markdown(report, patch, ON_GITHUB)
    size = len(whole.encode())
    assert render_markdown(report, patch, ON_GITHUB._replace(limit=size)) == whole
    seen = set()
    for limit in range(size - 1, 2600, -797):
        comment = render_markdown(report, patch, ON_GITHUB._replace(limit=limit))
        items = re.findall(r"(?m)^❌ .*`(\w{8})`<br>", comment)
        assert len(comment.encode()) <= limit
        assert "(https://git.invalid/run)" in comment
        assert "30 changes did not reach" in comment
        assert "never closes" in comment
        assert ("+++" in comment) == (patch.diff.decode() in fences(comment))
        assert comment.count("<details") == comment.count("</details>")
        assert not items or f"/consistency waive {','.join(items)} REASON" in comment
        assert len(items) == 30 or f"{len(items)} of 30 items" in comment
        seen.add((len(items) == 30, "+++" in comment))
    assert seen == {(True, True), (True, False), (False, False)}


def test_a_flood_of_waivers_hides_neither_the_findings_nor_its_own_size():
    waivers = tuple(Waiver(f"reason {n} " * 500, "inline", new=True) for n in range(300))
    comment = render_markdown(report_of(missing(), new_waivers=waivers), Patch(), Setting(limit=20_000))
    assert len(comment.encode()) <= 20_000
    assert "guard on `closed`" in comment
    assert f"{300 - comment.count('Newly waived')} not shown" in comment


def test_a_touch_warning_says_what_happened():
    touched = missing(check="touch", message="`pool/one.py` changed, and `pool/two.py` did not.")
    touched = touched._replace(fixable=False, advice="Change it too")
    assert "`one.py` changed, and `two.py` did not." in render_markdown(report_of(touched), patch_of())


def test_rules_for_single_files_do_not_speak_of_siblings():
    assert "**Found no problem.**" in render_markdown(report_of(groups=(), has_file_rules=True), patch_of())
    assert "nothing to compare" in render_markdown(report_of(groups=()), patch_of())
