"""The report for a person at a terminal."""

from collections.abc import Sequence
from typing import IO

from rich.console import Console
from rich.text import Text

from consistency.findings import Finding, Report, Severity, grouped
from consistency.report import wording
from consistency.report.console import SEVERITY_STYLES, make_console, say, styled
from consistency.report.items import IN_FULL, Item, is_routine, items_of, notes_in, open_items, sections_of, waiver_uses
from consistency.report.terminal_code import addresses, print_code, print_gist
from consistency.report.text import count, full_stop, one_line

EDITS_IN_FULL = 2  # of a change with more, the routine ones get two lines each


def print_report(
    report: Report, *, notes: bool = False, fix_command: str = "consistency fix", stream: IO[str] | None = None
) -> None:
    """Ends with the verdict and the next step, which is what stays on the screen."""
    console = make_console(stream)
    names = wording.names_in(report)
    items, noted = open_items(report), notes_in(report)
    for section in sections_of(report, items + items_of(noted) if notes else items):
        say(console, Text(one_line(section.title), "bold underline"))
        if section.why:
            say(console, section.why, style="dim")
        console.line()
        for item in section.items:
            print_item(console, item, names, with_code=notes or item in items[:IN_FULL])
    print_asides(console, report)
    _print_verdict(console, report, folded=not notes and len(items) > IN_FULL, notes=0 if notes else len(noted))
    if items:
        _print_next_steps(console, items, fix_command)
    if notes and any(note.confidence for note in noted):
        _print_command(console, "To port a note, add --only ID after fix in:", fix_command)


def print_item(console: Console, item: Item, names: dict[str, str], *, with_code: bool = True) -> None:
    print_title(console, item, item.severity, SEVERITY_STYLES[item.severity])
    for sentence in wording.summary(item, names):
        say(console, sentence, indent=2)
    if opinion := wording.opinion_on(item):
        say(console, Text(one_line(opinion), "italic"), indent=2)
    console.line()
    edits = item.by_source()
    brief = [edit for edit in edits[1:] if len(edits) > EDITS_IN_FULL and all(map(is_routine, edit))]
    for findings in edits:
        if findings not in brief:
            _print_edit(console, item, findings, names, with_code)
    if brief:
        say(console, "The same change also needs:", indent=2)
        for findings in brief:
            print_gist(console, findings)
        _print_advice(console, [finding for findings in brief for finding in findings], names)
        console.line()


def print_title(console: Console, item: Item, label: str, style: str) -> None:
    kind, ids = f"{label}[{', '.join(item.checks)}]", f" ({','.join(item.waiver_ids)})"
    say(console, Text.assemble((kind, style), " ", styled(console, item.title, "bold"), (ids, "dim")))


def located(console: Console, finding: Finding, *, with_id: bool) -> Text:
    """Starts with `PATH:LINE:`, which editors and terminals can open."""
    where = f"{one_line(finding.path)}:{finding.line}:"
    own_id = f" ({finding.id})" if with_id else ""
    return Text.assemble((where, "bold"), " ", styled(console, finding.message), (own_id, "dim"))


def print_asides(console: Console, report: Report) -> None:
    """Waivers, remarks and files that were not checked."""
    names = wording.names_in(report)
    uses = waiver_uses(report)
    for use in uses:
        label = "Waived: " if use.confirmed else "Waiver not confirmed: "
        text = styled(console, f"{wording.waiver_subject(use, names)} ({wording.waiver_origin(use.waiver)}): ")
        say(console, text.append(one_line(use.waiver.reason), "italic"), label=label)
    for notice in report.notices:
        say(console, notice, label="Remark: ")
    for path, reason in report.skipped:
        say(console, Text.assemble(f"{one_line(path)}: ", styled(console, reason)), label="Not checked: ")
    if uses or report.notices or report.skipped:
        console.line()


def _print_edit(console: Console, item: Item, findings: list[Finding], names: dict[str, str], with_code: bool) -> None:
    alike = [finding for finding in findings[1:] if len(findings) > IN_FULL and finding.verdict is findings[0].verdict]
    for finding in findings:
        if finding not in alike:
            say(console, located(console, finding, with_id=len(item.findings) > 1), indent=2)
    if alike:
        say(console, addresses(alike, with_ids=True), label="Likewise: ", indent=2)
    if with_code:
        print_code(console, findings, names)
        if evidence := wording.evidence_for(findings):
            say(console, evidence, label="Why: ", indent=4)
    _print_advice(console, findings, names)
    console.line()


def _print_advice(console: Console, findings: Sequence[Finding], names: dict[str, str]) -> None:
    advised = grouped((finding for finding in findings if finding.advice), lambda f: (f.fixable, f.advice))
    for (fixable, advice), some in advised.items():
        whose = wording.siblings(some, names)
        text = f"({whose}) " * (whose != wording.siblings(findings, names)) + full_stop(advice)
        say(console, text, label="Port: " if fixable else "To do: ", indent=4)
    if adapted := [finding for finding in findings if finding.port == "adapted"]:
        say(console, addresses(adapted), label="Adapted, so read the port: ", indent=4)


def _print_verdict(console: Console, report: Report, *, folded: bool, notes: int) -> None:
    failed = report.total(Severity.ERROR) or report.skipped
    colour = "red" if failed else "yellow" if report.total(Severity.WARNING) else "green"
    hidden = ["the other items' code"] * folded + [count(notes, "note")] * bool(notes)
    rest = [full_stop(wording.tally(report)), f"`--notes` shows {' and '.join(hidden)}." if hidden else ""]
    verdict = styled(console, wording.verdict(report), f"bold {colour}")
    parts = [verdict, *(styled(console, part) for part in rest if part)]
    say(console, Text(" ").join(parts))


def _print_next_steps(console: Console, items: Sequence[Item], fix_command: str) -> None:
    if fixable := [finding for item in items for finding in item.findings if finding.fixable]:
        _print_command(console, f"To port {wording.patch_scope(items, fixable)}:", fix_command)
    subject, waived = ("this", ",".join(items[0].waiver_ids)) if len(items) == 1 else ("an item", "ID")
    trailer = f"Consistency-Waive: {waived} REASON"
    _print_command(console, f"If {subject} is on purpose, end a commit message with:", trailer)


def _print_command(console: Console, purpose: str, command: str) -> None:
    """Never wrapped, so that it can be copied."""
    console.print(Text.assemble(purpose, " ", (one_line(command), "cyan")), soft_wrap=True)
