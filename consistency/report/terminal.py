"""The report for a person at a terminal."""

from collections.abc import Sequence
from typing import IO

from rich.console import Console
from rich.text import Text

from consistency.findings import Finding, Report, Severity
from consistency.report.console import SEVERITY_STYLES, make_console, say, styled
from consistency.report.items import Item, is_routine, note_items, open_items, sections_of, waiver_uses
from consistency.report.terminal_code import print_code, print_gist
from consistency.report.text import count, full_stop, one_line, series
from consistency.report.wording import (
    distinct_evidence,
    names_in,
    share_ported,
    spread,
    tally,
    verdict,
    waiver_origin,
    waiver_subject,
)

EDITS_IN_FULL = 2  # of a change with more, the routine ones get two lines each


def print_report(
    report: Report, *, notes: bool = False, fix_command: str = "consistency fix", stream: IO[str] | None = None
) -> None:
    """Ends with the verdict and the next step, which is what stays on the screen."""
    console = make_console(stream)
    names = names_in(report)
    items, noted = open_items(report), note_items(report)
    for section in sections_of(report, items + noted if notes else items):
        say(console, Text(one_line(section.title), "bold underline"))
        if section.why:
            say(console, section.why, style="dim")
        console.line()
        for item in section.items:
            print_item(console, item, names)
    print_asides(console, report)
    _print_verdict(console, report, 0 if notes else report.total(Severity.NOTE))
    if items:
        _print_next_steps(console, items, fix_command)


def print_item(console: Console, item: Item, names: dict[str, str]) -> None:
    print_title(console, item, item.severity, SEVERITY_STYLES[item.severity])
    if where := spread(item, names):
        say(console, where, indent=2)
    console.line()
    edits = item.by_source()
    brief = [edit for edit in edits[1:] if len(edits) > EDITS_IN_FULL and all(map(is_routine, edit))]
    for findings in edits:
        if findings not in brief:
            _print_edit(console, item, findings, names)
    if brief:
        say(console, "The same change also needs:", indent=2)
        for findings in brief:
            print_gist(console, findings)
        _print_advice(console, [finding for findings in brief for finding in findings], names)
        console.line()


def print_title(console: Console, item: Item, label: str, style: str) -> None:
    title = styled(console, item.title, "bold")
    say(console, Text.assemble((f"{label}[{', '.join(item.checks)}]", style), " ", title, (f" ({item.id})", "dim")))


def located(console: Console, finding: Finding, *, with_id: bool) -> Text:
    """Starts with `PATH:LINE:`, which editors and terminals can open."""
    where = f"{one_line(finding.path)}:{finding.line}:"
    own_id = f" ({finding.id})" if with_id else ""
    return Text.assemble((where, "bold"), " ", styled(console, finding.message), (own_id, "dim"))


def print_asides(console: Console, report: Report) -> None:
    """Waivers, remarks and files that were not checked."""
    names = names_in(report)
    uses = waiver_uses(report)
    for use in uses:
        label = "Waived: " if use.confirmed else "Waiver not confirmed: "
        text = styled(console, f"{waiver_subject(use, names)} ({waiver_origin(use.waiver)}): ")
        say(console, text.append(one_line(use.waiver.reason), "italic"), label=label)
    for notice in report.notices:
        say(console, notice, label="Remark: ")
    for path, reason in report.skipped:
        say(console, Text.assemble(f"{one_line(path)}: ", styled(console, reason)), label="Not checked: ")
    if uses or report.notices or report.skipped:
        console.line()


def _print_edit(console: Console, item: Item, findings: Sequence[Finding], names: dict[str, str]) -> None:
    for finding in findings:
        say(console, located(console, finding, with_id=len(item.findings) > 1), indent=2)
    print_code(console, findings, names)
    if evidence := distinct_evidence(findings):
        say(console, " ".join(map(full_stop, evidence)), label="Why: ", indent=4)
    _print_advice(console, findings, names)
    console.line()


def _print_advice(console: Console, findings: Sequence[Finding], names: dict[str, str]) -> None:
    advised: dict[tuple[bool, str], list[str]] = {}
    for finding in findings:
        if finding.advice:
            advised.setdefault((finding.fixable, finding.advice), []).append(f"`{names[finding.path]}`")
    for (fixable, advice), files in advised.items():
        whose = f"({series(files)}) " if len(set(files)) < len({finding.path for finding in findings}) else ""
        say(console, whose + full_stop(advice), label="Port: " if fixable else "To do: ", indent=4)


def _print_verdict(console: Console, report: Report, unlisted: int) -> None:
    failed = report.total(Severity.ERROR) or report.skipped
    colour = "red" if failed else "yellow" if report.total(Severity.WARNING) else "green"
    rest = [full_stop(tally(report)), f"{count(unlisted, 'note')}, shown with `--notes`." if unlisted else ""]
    parts = [styled(console, verdict(report), f"bold {colour}"), *(styled(console, part) for part in rest if part)]
    say(console, Text(" ").join(parts))


def _print_next_steps(console: Console, items: Sequence[Item], fix_command: str) -> None:
    findings = [finding for item in items for finding in item.findings]
    if fixable := sum(finding.fixable for finding in findings):
        _print_command(console, f"To port {share_ported(fixable, len(findings))}:", fix_command)
    subject, waived = ("this", items[0].id) if len(items) == 1 else ("an item", "ID")
    _print_command(
        console, f"If {subject} is on purpose, end a commit message with:", f"Consistency-Waive: {waived} REASON"
    )


def _print_command(console: Console, purpose: str, command: str) -> None:
    """Never wrapped, so that it can be copied."""
    console.print(Text.assemble(purpose, " ", (one_line(command), "cyan")), soft_wrap=True)
