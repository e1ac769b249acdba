"""An audit for a person at a terminal."""

from itertools import groupby
from typing import IO

from rich.console import Console
from rich.text import Text

from consistency.audit.model import Audit
from consistency.findings import Severity, Verdict
from consistency.report.audit.entries import STATES, Entry, Section, coverage, member_names, sections_of, verdict
from consistency.report.console import SEVERITY_STYLES, make_console, say, styled
from consistency.report.items import items_of
from consistency.report.terminal import print_asides, print_item
from consistency.report.text import count, one_line, series
from consistency.report.wording import names_in

_STYLES = {
    Verdict.PRESENT: "green",
    Verdict.MISSING: "bold red",
    Verdict.CONFLICT: "bold yellow",
    Verdict.FOREIGN: "dim",
}
_INDENT = 4
_MOST_LINES = 3  # members in one state that get a line each


def print_audit(audit: Audit, *, top: int | None, notes: bool = False, stream: IO[str] | None = None) -> None:
    """`top` limits the differences of each group."""
    console = make_console(stream)
    sections = sections_of(audit)
    for section in sections:
        _print_section(console, audit, section, top, notes)
    faults = audit.report._replace(findings=audit.faults)
    if items := items_of(f for f in audit.faults if f.is_open or (notes and not f.waiver)):
        say(console, Text("Faults in single files", "bold underline"))
        console.line()
        for item in items:
            print_item(console, item, names_in(faults))
    print_asides(console, faults)
    compared, members = coverage(audit)
    is_clean = not (audit.report.skipped or any(s.drift for s in sections) or any(f.is_open for f in audit.faults))
    say(console, verdict(audit, sections), style="bold green" if is_clean and compared == members else "bold")
    if unlisted := not notes and sum(len(s.notes) for s in sections) + faults.total(Severity.NOTE):
        say(console, f"`--notes` lists {unlisted} more, which seem to be meant, or to belong to one member.")
    if any(section.drift for section in sections):
        say(console, "`--format html > audit.html` shows the code side by side.")
        say(console, "If a difference is on purpose, mark either side with `# consistency: ignore[CHECK] REASON`.")


def _print_section(console: Console, audit: Audit, section: Section, top: int | None, notes: bool) -> None:
    say(console, Text.assemble((one_line(section.title), "bold underline"), "  ", (section.summary, "dim")))
    console.line()
    shown = section.drift[:top]
    for entry in shown + section.notes * notes:
        _print_entry(console, entry, entry.command(audit))
    for entry in section.waived:
        text = styled(console, f"{entry.lead.title} in `{entry.function}`: ")
        say(console, text.append(one_line(entry.waived), "italic"), label="Waived: ")
    if rest := section.drift[len(shown) :]:
        checks = series(sorted({entry.lead.kind.check for entry in rest}))
        say(console, f"`--all` lists {count(len(rest), 'more difference')} ({checks}), less suspicious than these.")
    if rest or section.waived:
        console.line()


def _print_entry(console: Console, entry: Entry, command: str) -> None:
    lead = entry.lead
    label = (f"{lead.severity}[{lead.kind.check}]", SEVERITY_STYLES[lead.severity])
    title = styled(console, entry.heading, "bold")
    say(console, Text.assemble(label, " ", title), label=f"{lead.score or '':>{_INDENT - 1}} ")
    names = member_names(entry.table.members)
    for (state, code), run in groupby(entry.stands, lambda s: (s.verdict, s.code * (s.code != lead.subject))):
        stands = list(run)
        places = [f"{stand.place.path}:{stand.place.line}" for stand in stands]
        if len(stands) > _MOST_LINES:
            places = [", ".join(f"{names[stand.member]}:{stand.place.line}" for stand in stands)]
        for place in places:
            line = Text.assemble((f"{STATES[state]:<8}", _STYLES[state]), one_line(place))
            say(console, line.append("  ").append(styled(console, f"`{code}`")) if code else line, indent=_INDENT)
    since, subject = entry.history
    if since:
        say(console, styled(console, f"{since} ").append(one_line(subject), "italic"), indent=_INDENT)
    if remarks := f"{entry.why} {entry.repeats}".strip():
        say(console, remarks, indent=_INDENT, style="dim")
    if entry.opinion:
        say(console, Text(one_line(entry.opinion), "italic"), indent=_INDENT)
    if command:  # on one line, to be copied
        console.print(Text.assemble(" " * _INDENT, "Port it: ", (one_line(command), "bold")), soft_wrap=True)
    console.line()
