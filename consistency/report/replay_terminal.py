"""`replay` for a person: the commits, then the sums, which stay on the screen."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from consistency.findings import Finding, Report
from consistency.history.commits import Commit
from consistency.history.replay import Replay
from consistency.history.reviewer import Step
from consistency.history.tally import applied, days_between, delays, open_findings, records, rows, shift, spans
from consistency.report.console import SEVERITY_STYLES, has_width, make_console, say, styled
from consistency.report.items import items_of
from consistency.report.terminal import print_item
from consistency.report.text import count, one_line, series
from consistency.report.wording import names_in, spread

MAX_ITEMS = 5  # for one commit


def print_replay(replay: Replay, full: bool = False) -> None:
    """`full` shows every finding with its code, as `check` does."""
    console = make_console()
    shown = [step for step in replay.steps if _print_step(console, replay, step, full)]
    _print_table(console, _by_check(replay))
    _print_table(console, _by_confidence(replay))
    for sentence in (*_sums(replay), *_spans(replay), *(_sums_against(replay) if replay.is_against else ())):
        say(console, sentence)
    if shown and not full:
        command = f"consistency replay {shown[-1].commit.id[:10]} --last 1 --full"
        example = f" For one commit: `{command}`" * (not replay.is_against)  # a silenced one would show nothing
        say(console, f"`--full` shows the code.{example}", style="dim")


def _print_step(console: Console, replay: Replay, step: Step, full: bool) -> bool:
    """Whether there was something to say."""
    parts = [("", open_findings(step.report))]
    if replay.is_against:
        added, silenced, regraded = shift(step)
        parts = [("added ", added), ("silenced ", silenced), ("now ", [now for _, now in regraded])]
    if not step.report.skipped and not any(findings for _, findings in parts):
        return False
    commit = step.commit
    heading = (commit.id[:10], "yellow"), f" {commit.moment:%Y-%m-%d} ", (one_line(commit.subject), "bold")
    say(console, Text.assemble(*heading))
    for label, findings in parts:
        _print_findings(console, replay, commit, label, findings, full)
    for path, reason in step.report.skipped:
        say(console, Text.assemble(f"{one_line(path)}: ", styled(console, reason)), label="Not checked: ", indent=2)
    console.line()
    return True


def _print_findings(
    console: Console, replay: Replay, commit: Commit, label: str, findings: Sequence[Finding], full: bool
) -> None:
    names = names_in(Report(None, None, tuple(findings)))
    items = items_of(findings)
    items.sort(key=lambda item: not any(replay.port_of(commit, finding) for finding in item.findings))
    for item in items if full else items[:MAX_ITEMS]:
        if full:
            say(console, label.strip().capitalize() + ":" * bool(label), style="bold")
            print_item(console, item, names)
        else:
            kind = f"{item.severity}[{', '.join(item.checks)}]", SEVERITY_STYLES[item.severity]
            group = f" ({one_line(item.group)})" if item.group else "", "dim"
            say(console, Text.assemble((label, "bold"), kind, " ", styled(console, item.title), group), indent=2)
            say(console, spread(item, names) or item.findings[0].message, indent=4)
        ports: dict[str, tuple[Commit, list[str]]] = {}
        for finding in item.findings:
            if port := replay.port_of(commit, finding):
                ports.setdefault(port.id, (port, []))[1].append(f"`{names[finding.path]}`")
        for port, paths in ports.values():
            delay = _duration(days_between(commit, port))
            say(console, f"Ported to {series(paths)} {delay} later, in {port.id[:10]}.", indent=4, style="green")
        if not ports and any(finding.fixable for finding in item.findings):
            say(console, f"To port it now: `consistency fix --commit {commit.id[:10]}`", indent=4, style="dim")
    if not full and (more := len(items[MAX_ITEMS:])):
        say(console, f"{label}{more} more", indent=2, style="dim")


def _by_check(replay: Replay) -> Table:
    touching = {name: len(commits) for name, commits in applied(replay).items()}
    table = _table("check", "commits", "changes", "ported later", "median delay")
    found = list(rows(replay))
    quiet = ((name, "-", 0, 0, 0, None, None) for name in sorted(touching.keys() - {row.group for row in found}))
    for group, check, commits, changes, _, ported, days in (*found, *quiet):
        share = f"{commits} of {touching[group]}" if commits <= touching.get(group, 0) else str(commits)
        later = "-" if ported is None else str(ported), "-" if days is None else _duration(days)
        table.add_row(Text(one_line(group) or "-"), check, share, str(changes), *later)
    return table


def _by_confidence(replay: Replay) -> Table:
    table = _table("confidence", "commits", "changes", "ported later")
    for group, confidence, commits, changes, ported in records(replay):
        table.add_row(
            Text(one_line(group)), confidence, str(commits), str(changes), f"{ported} ({ported / changes:.0%})"
        )
    return table


def _duration(days: float) -> str:
    if days >= 1:
        return count(round(days), "day")
    return count(int(days * 24), "hour") if days * 24 >= 1 else "under an hour"


def _table(second: str, *figures: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column("group", overflow="fold")
    table.add_column(second)
    for heading in figures:
        table.add_column(heading, justify="right")
    return table


def _print_table(console: Console, table: Table) -> None:
    if table.rows:
        if not has_width(console):
            console.width *= 10  # a pipe has no edge to fold at
        console.print(table)
        console.line()


def _sums(replay: Replay) -> list[str]:
    total = count(len(replay.commits), "commit")
    if not replay.commits:
        return ["There is no commit with a parent in that range, so nothing was replayed."]
    if not replay.steps:
        return [f"Replayed {total}; none changed a file that the rules cover. Go further back with `--last N`."]
    flagged = [step for step in replay.steps if open_findings(step.report)]
    failed = sum(step.report._replace(skipped=()).exit_code("error") for step in flagged)
    sums = [
        f"Replayed {total}. The rules cover {len(replay.steps)}, and would have spoken on {len(flagged)}"
        + (f", with an error on {failed}." if failed else ", with warnings only." if flagged else ".")
    ]
    if changes := delays(replay, ((step.commit, f) for step in flagged for f in open_findings(step.report))):
        ported = len(changes) - changes.count(None)
        sums.append(f"Ported later in this range: {ported} of {count(len(changes), 'change')}.")
    if waived := sum(finding.waiver is not None for step in replay.steps for finding in step.report.findings):
        sums.append(f"Waived, and not counted: {count(waived, 'finding')}.")
    if incomplete := sum(bool(step.report.skipped) for step in replay.steps):
        sums.append(f"Not fully checked: {count(incomplete, 'commit')}.")
    return sums


def _spans(replay: Replay) -> Iterator[str]:
    for name, span in spans(replay).items():
        when = f" (from {span[0].id[:10]} to {span[-1].id[:10]})" if span else ""
        yield f"`{name}` applied to {count(len(span), 'commit')}{when}; not all that it names existed throughout."


def _sums_against(replay: Replay) -> list[str]:
    shifts = [(step.commit, shift(step)) for step in replay.steps]
    added, silenced, regraded = (sum(len(found[part]) for _, found in shifts) for part in range(3))
    if not (added or silenced or regraded):
        return ["Against the old rules, the edit makes no difference on these commits."]
    sums = [
        f"Against the old rules, the edit adds {count(added, 'finding')}, silences {silenced} "
        f"and changes the severity of {regraded}."
    ]
    if needed := sum(bool(replay.port_of(commit, f)) for commit, found in shifts for f in found.silenced):
        sums.append(f"Take care: {needed} of the silenced turned out to need a port.")
    return sums
