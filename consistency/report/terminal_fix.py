"""What `fix` ported, and what it left for a person."""

from typing import IO

from rich.console import Console
from rich.text import Text

from consistency.findings import Report
from consistency.patch import Patch
from consistency.report.console import make_console, say, styled
from consistency.report.items import Item, function_names, items_of
from consistency.report.terminal import located, print_asides, print_title
from consistency.report.terminal_code import print_code
from consistency.report.text import count, full_stop, one_line, series
from consistency.report.wording import names_in, share_ported, verdict


def print_fix(report: Report, patch: Patch, *, written: bool, stream: IO[str] | None = None) -> None:
    """`written` says whether the patch went into the work tree or was only printed."""
    console = make_console(stream)
    for item in items_of(patch.ported):
        _print_ported(console, item, "ported" if written else "in the patch")
    names = names_in(report._replace(findings=(*report.findings, *patch.left)))
    for item in items_of(patch.left):
        _print_left(console, item, names)
    print_asides(console, report)
    colour = "red" if report.skipped else "yellow" if patch.left else "green"
    say(console, _outcome(report, patch, written), style=f"bold {colour}")


def _print_ported(console: Console, item: Item, label: str) -> None:
    print_title(console, item, f"{label} ", "bold green")
    for path in item.paths:
        findings = sorted((finding for finding in item.findings if finding.path == path), key=lambda f: f.line)
        symbols = series(function_names(findings), most=12)
        is_adapted = any(finding.port == "adapted" for finding in findings)
        kind = (" (adapted: read this one)", "yellow") if is_adapted else (" (exact)", "dim")
        say(console, Text.assemble((f"{one_line(path)}:", "bold"), " ", styled(console, symbols), kind), indent=2)
        for remark in dict.fromkeys(finding.advice for finding in findings if finding.advice):
            say(console, full_stop(remark), label="Check: ", indent=4)
    console.line()


def _print_left(console: Console, item: Item, names: dict[str, str]) -> None:
    print_title(console, item, "left for you ", "bold yellow")
    for findings in item.by_source():
        for finding in findings:
            say(console, located(console, finding, with_id=True), indent=2)
            if finding.advice:
                say(console, full_stop(finding.advice), label="To do: ", indent=4)
        print_code(console, findings, names)
        console.line()


def _outcome(report: Report, patch: Patch, written: bool) -> str:
    if not patch.ported and not patch.left:
        nothing = "Nothing was ported." if report.unmatched or report.skipped else "Nothing to port."
        return nothing if any(finding.is_open for finding in report.findings) else f"{nothing} {verdict(report)}"
    parts = ["Nothing was ported."]
    if patch.ported:
        share = share_ported(len(patch.ported), len(patch.ported) + len(patch.left))
        parts = [f"{'Ported' if written else 'The patch ports'} {share}, in {count(len(patch.edits), 'file')}."]
        if adapted := sum(finding.port == "adapted" for finding in patch.ported):
            parts.append(f"{count(adapted, 'port')} had to be adapted.")
        parts.append("Review the result with `git diff`." if written else "Nothing was written.")
    if patch.left:
        parts.append(f"{count(len(patch.left), 'finding')} left for you.")
    if report.skipped:
        parts.append(f"{count(len(report.skipped), 'file')} could not be checked.")
    return " ".join(parts)
