import re

import pytest
from markdown_it import MarkdownIt
from report.samples import DIFF, HEAD, fault, group, missing, note, one_change_in, patch_of, report_of

from consistency.findings import Location, Severity, Skipped, Verdict, Waiver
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
        "Why this matters",
        "Action required",
        "Files to check",
        "Patch",
        "How to waive",
    ]
    opening = "\n".join(comment.splitlines()[:10])
    for fact in ("1 change", "2 errors", "`bbbbbbbbbb`", "#7", "guard on `closed`", "`two.py` and `three.py`"):
        assert fact in opening
    assert comment.count("\n❌ **") == 1
    assert "(https://git.invalid/blob/b/pool/two.py#L21)" in comment
    assert "(https://git.invalid/blob/b/pool/one.py#L11-L12)" in comment
    assert re.search(r"- Modified: .*one.py.*\n- Not modified: .*two.py.*three.py", comment)
    assert DIFF.decode() in fences(comment)


@pytest.mark.parametrize(
    ("third", "cell"),
    [
        ([missing("pool/three.py", verdict=Verdict.CONFLICT, severity=Severity.WARNING)], "⚠️ differs"),
        ([missing("pool/three.py", waiver=Waiver("no need", "inline"))], "waived"),
        ([note(path="pool/three.py", change="c0ffee00")], "does not apply"),
        ([], "nothing to do"),
    ],
)
def test_the_table_gives_each_siblings_state(third, cell):
    comment = render_markdown(report_of(missing(), *third), Patch())
    assert "| Change in `one.py` | `two.py` | `three.py` |" in comment
    assert f"| New guard on `closed` | ❌ missing | {cell} |" in comment


def test_changes_in_both_directions_share_a_table():
    back = missing("pool/one.py", change="0000000b", title="back", source=Location("pool/two.py", "Pool.put", 1, 2))
    comment = render_markdown(report_of(missing(), back), Patch())
    assert "| New guard on `closed` | ✅ has it | ❌ missing | nothing to do |" in comment
    assert "| Back | ❌ missing | ✅ has it | nothing to do |" in comment


def test_a_long_item_names_routine_places_and_spells_out_the_rest():
    findings = one_change_in("get", "put", "close")
    findings.append(missing("pool/three.py", message="It has no `get`.", advice="Place it yourself.", fixable=False))
    comment = render_markdown(report_of(*findings), Patch())
    assert "- `two.py` needs the guard change in `get`, `put` and `close`." in comment
    assert "- `three.py:21`: It has no `get`. Place it yourself. (`00000003`)" in comment
    assert "Consistency-Waive: 00000003 REASON\n" in fences(comment)


def test_methods_of_several_classes_keep_their_class():
    findings = [*one_change_in("get", "put", "close"), missing(symbol="Lock.get")]
    assert "`Lock.get`, `Pool.get`, " in render_markdown(report_of(*findings), Patch())


def test_a_skipped_sibling_is_not_shown_as_in_order():
    comment = render_markdown(report_of(missing(), skipped=(Skipped("pool/three.py", "does not parse"),)), Patch())
    assert "| ❌ missing | not checked |" in comment
    assert "1 file not checked" in comment.splitlines()[2]


def test_twins_in_one_file_are_told_apart():
    finding = missing("m.py", symbol="AsyncPool.get", source=Location("m.py", "Pool.get", 1, 2))
    comment = render_markdown(report_of(finding, groups=(group("m.py::Pool", "m.py::AsyncPool"),)), Patch())
    assert "`Pool` has it" in comment
    assert "`AsyncPool` lacks it" in comment
    assert "| Change in `m.py::Pool` | `m.py::AsyncPool` |" in comment


def test_a_pattern_gets_one_warning_that_names_only_the_files_at_fault():
    groups = tuple(group(f"lib/{name}.py", f"lib/aio/{name}.py") for name in ("fine", "lock"))
    finding = missing("lib/aio/lock.py", source=Location("lib/lock.py", "Pool.get", 1, 2))
    comment = render_markdown(report_of(finding, groups=groups), Patch())
    assert "| Change in `lib/lock.py` | `aio/lock.py` |" in comment
    assert "fine.py" not in comment


def test_a_large_group_gets_a_narrow_table():
    large = group("pool/one.py", "pool/two.py", *(f"pool/p{n}.py" for n in range(9)))
    assert "| `one.py` | `two.py` |\n" in render_markdown(report_of(missing(), groups=(large,)), Patch())


def test_one_line_waives_a_whole_group():
    report = report_of(*many(2), fault())
    on_github = fences(render_markdown(report, patch_of(report.findings[0]), ON_GITHUB))
    assert "/consistency waive c0000000,c0000001 REASON\n" in on_github
    assert "/consistency waive 0000000d REASON\n" in on_github
    assert f"/consistency fix {HEAD}\n" in on_github
    local = render_markdown(report, patch_of(report.findings[0]))
    assert "/consistency" not in local
    assert "Consistency-Waive: c0000000,c0000001 REASON\n" in fences(local)
    assert "`# consistency: ignore[guard] REASON`" in local


def test_what_the_patch_leaves_is_marked_with_the_reason():
    left = BOTH[1]._replace(advice="It has no `closed`; add it first")
    comment = render_markdown(report_of(*BOTH), patch_of(BOTH[0], left=[left]))
    assert "ports 1 of the 2 findings" in comment
    assert comment.count("Not in the patch") == 1
    assert "It has no `closed`; add it first." in comment


def test_a_fault_outside_any_group_speaks_of_no_siblings():
    comment = render_markdown(report_of(fault(), groups=()), Patch())
    assert "⚠️ Docstring Warning" in headings(comment)
    assert "`APP_CONFIG`" in "".join(comment.splitlines()[:10])
    assert "sibling" not in comment
    assert "|" not in comment


def test_a_clean_result_is_short_and_lists_no_notes():
    comment = render_markdown(report_of(note()), Patch(), ON_GITHUB)
    assert headings(comment) == ["✅ File Consistency Check"]
    assert "in sync" in comment
    assert "EINTR" not in comment


@pytest.mark.parametrize(
    ("report", "said"),
    [
        (report_of(skipped=(Skipped("pool/two.py", "does not parse"),)), "`pool/two.py`: does not parse."),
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
    for limit in range(size - 1, 1800, -797):
        comment = render_markdown(report, patch, ON_GITHUB._replace(limit=limit))
        items = re.findall(r"(?m)^❌ .*`(\w{8})`$", comment)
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


def test_a_touch_warning_opens_with_what_happened():
    touched = missing(check="touch", message="`pool/one.py` changed, and `pool/two.py` did not.")
    assert "Warning\n\n`one.py` changed, and `two.py` did not.\n" in render_markdown(report_of(touched), patch_of())


def test_rules_for_single_files_do_not_speak_of_siblings():
    assert "**Found no problem.**" in render_markdown(report_of(groups=(), has_file_rules=True), patch_of())
    assert "nothing to compare" in render_markdown(report_of(groups=()), patch_of())
