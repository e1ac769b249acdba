"""The pull request comment, which is also `--format markdown` and the job summary."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from consistency.findings import Report
from consistency.patch import Patch
from consistency.report.items import IN_FULL, Item, WaiverUse, doubtful_items, open_items, sections_of, waiver_uses
from consistency.report.markdown_group import GroupWriter
from consistency.report.markdown_table import Links
from consistency.report.markdown_text import LONGEST_SENTENCE, bullets, code, details, fence, link, plain, prose
from consistency.report.text import clip, count, full_stop
from consistency.report.wording import patch_scope, tally, verdict, waiver_origin, waiver_subject

SLASH_COMMAND = "/consistency waive"
TRAILER = "Consistency-Waive:"
MOST_DOUBTS = 5


class Setting(NamedTuple):
    """Where the report will be read. Sentences put code in `backticks`."""

    pull_number: int | None = None
    blob_url: str | None = None  # …/blob/SHA of the checked commit, for links to lines
    limit: int | None = None  # in UTF-8 bytes
    rest_url: str | None = None  # where the rest is, if the report has to be shortened
    slash_commands: bool = False
    fix_command: str = "consistency fix"  # the one local command that applies the patch
    loosened: tuple[str, ...] = ()  # what the pull request loosens in the rules
    rules_mistakes: tuple[str, ...] = ()
    deleted: frozenset[str] = frozenset()  # paths that only the base has
    base_blob_url: str | None = None  # for links to those


class _Extent(NamedTuple):
    """How much of the report to show."""

    items: int
    entries: int  # of each list of waivers, skipped files and remarks
    code: bool = True
    patch: bool = True


def render_markdown(report: Report, patch: Patch, setting: Setting = Setting()) -> str:  # noqa: B008
    """Over `setting.limit` it drops excerpts, the patch, items and last of all waivers, each of them whole.

    The heading and the verdict always stay, so a limit below a kilobyte may be exceeded.
    """
    comment = _Comment(report, patch, setting)

    def fits(extent: _Extent) -> bool:
        return setting.limit is None or len(comment.text(extent).encode()) <= setting.limit

    whole = comment.whole
    bare = whole._replace(code=False, patch=False)
    for extent in (whole, whole._replace(code=False), whole._replace(patch=False), bare):
        if fits(extent):
            return comment.text(extent)
    # One item stays as long as it can, or a flood of waivers could push every finding out.
    least = min(whole.items, 1)
    fewer = [bare._replace(items=0, entries=0)]
    fewer += [bare._replace(items=least, entries=entries) for entries in range(whole.entries)]
    fewer += [bare._replace(items=items) for items in range(least, whole.items)]
    too_long = bisect_left(fewer, True, key=lambda extent: not fits(extent))
    return comment.text(fewer[max(too_long - 1, 0)])


def copyable(diff: bytes) -> str | None:
    """The patch as text, if it would still apply after being copied from a web page."""
    try:
        text = diff.decode()
    except UnicodeDecodeError:
        return None
    # Browsers drop a byte order mark, and some turn a no-break space into a space.
    return text if text in fence(text) and not {"\ufeff", "\xa0"} & set(text) else None


class _Comment:
    def __init__(self, report: Report, patch: Patch, setting: Setting) -> None:
        self.report = report
        self.patch = patch
        self.setting = setting
        self.items = open_items(report)
        self.writer = GroupWriter(report, patch, Links(setting.blob_url, setting.base_blob_url, setting.deleted))
        uses = waiver_uses(report)
        self.lists = {
            "⚠️ Not checked": [f"{code(entry.path)}: {prose(full_stop(entry.reason))}" for entry in report.skipped],
            "❌ Mistakes in the rules": list(map(prose, setting.rules_mistakes)),
            "⚠️ This change loosens the rules": list(map(prose, setting.loosened)),
            "⚠️ Waivers that a writer must confirm": [self._waiver(use) for use in uses if not use.confirmed],
            "Waivers": [self._waiver(use) for use in uses if use.confirmed],
            "Remarks": list(map(prose, report.notices)),
        }
        self.whole = _Extent(len(self.items), max(map(len, self.lists.values())))

    def text(self, extent: _Extent) -> str:
        items = self.items[: extent.items]
        blocks = list(self._opening(extent))
        for section in sections_of(self.report, items):
            blocks += self.writer.blocks(section, items[:IN_FULL], extent.code)
        if doubts := doubtful_items(self.report):
            blocks.append(self._doubts(doubts, MOST_DOUBTS if extent.code else 0))
        if self.patch.diff:
            blocks += self._patch(extent.patch)
        if items:  # only these: nobody should waive what a shortened comment does not show
            blocks += self._how_to_waive(items)
        for heading, entries in self.lists.items():
            if entries:
                blocks += [f"### {heading}", _first(entries, extent.entries)]
        return "\n\n".join(blocks) + "\n"

    def _opening(self, extent: _Extent) -> Iterator[str]:
        report, setting = self.report, self.setting
        troubled = self.items or report.skipped or setting.loosened or setting.rules_mistakes
        yield f"## {'⚠️' if troubled else '✅'} File Consistency Check"
        lead = [f"**{prose(verdict(report))}**", full_stop(tally(report))]
        if self.patch.diff:
            lead.append(f"The patch ports {patch_scope(self.items, self.patch.ported)}.")
        if setting.rules_mistakes:
            lead.append(f"**The rules file has {count(len(setting.rules_mistakes), 'mistake')}.**")
        if setting.loosened:
            lead.append("**This change loosens the rules.**")
        checked = f"commit {code(report.head[:10])}" if report.head else "the local files"
        pull = f" of pull request #{setting.pull_number}" if setting.pull_number else ""
        since = f", compared with {code(report.base[:10])}" if report.base else ""
        yield " ".join([*filter(None, lead), f"Based on {checked}{pull}{since}."])
        if extent != self.whole:
            yield self._shortened(extent)

    def _shortened(self, extent: _Extent) -> str:
        shown = f", with {extent.items} of {count(len(self.items), 'item')}" if extent.items < len(self.items) else ""
        if self.setting.rest_url:
            return f"> Shortened to fit{shown}. The rest is in {link('the full report', self.setting.rest_url)}."
        return f"> Shortened to fit{shown}. `consistency check --format markdown` prints the rest."

    def _patch(self, in_full: bool) -> Iterator[str]:
        if self.setting.slash_commands and self.report.head:
            yield "**Patch:** to commit it to this branch, someone with write access comments:"
            yield fence(f"/consistency fix {self.report.head}")
            yield "Or apply it in your checkout:"
        else:
            yield "**Patch:** apply it in your checkout:"
        yield fence(self.setting.fix_command, "sh")
        text = copyable(self.patch.diff)
        if text is None:
            yield "The patch is not shown: its encoding, line ends or control characters would not survive copying."
        elif not in_full:
            yield "The patch is too long to show here."
        else:
            summary = f"The patch, for <code>git apply</code> ({count(len(self.patch.edits), 'file')})"
            yield details(summary, [fence(text, "diff")])

    def _doubts(self, doubts: Sequence[Item], most: int) -> str:
        blocks = [_first(list(map(self.writer.in_a_line, doubts)), most)]
        blocks += ["To port one, add `--only ID` after `fix` in:", fence(self.setting.fix_command, "sh")]
        return details(f"{count(len(doubts), 'change')} less likely to be needed", blocks)

    def _how_to_waive(self, items: Sequence[Item]) -> Iterator[str]:
        slash = self.setting.slash_commands
        how = "someone with write access comments" if slash else "end a commit message with this line"
        yield f"**How to waive:** if this is on purpose, {how}, giving the reason:"
        yield fence(_waive_line(SLASH_COMMAND if slash else TRAILER, (id for item in items for id in item.waiver_ids)))
        ways = ["To waive only a part, give just its ID."] * (len(items) > 1 or len(items[0].findings) > 1)
        ways += [f"The commit trailer {code(_waive_line(TRAILER, ['ID']))} works too."] * slash
        if checks := [check for item in items for check in item.checks if check != "touch"]:
            inline = code(f"# consistency: ignore[{checks[0]}] REASON")
            ways.append(f"For a lasting exception, put {inline} on the statement or its `def`.")
        if ways:
            yield details("Other ways to waive", [" ".join(ways)])

    def _waiver(self, use: WaiverUse) -> str:
        waiver = use.waiver
        origin = prose(waiver_origin(waiver))
        if waiver.origin == "comment":
            origin = link(origin, waiver.where)
        verb = "Newly waived" if waiver.new and use.confirmed else "Waived" if use.confirmed else "Proposed"
        reason = plain(clip(waiver.reason, LONGEST_SENTENCE))
        text = f"{prose(waiver_subject(use, self.writer.names))}. {verb} {origin}: {reason}"
        if not use.confirmed and self.setting.slash_commands:
            ids = (finding.id for item in use.items for finding in item.findings)
            text += f"\n- To confirm: {code(_waive_line(SLASH_COMMAND, ids))}"
        return text


def _first(entries: list[str], most: int) -> str:
    return bullets(entries[:most] + [f"… {len(entries) - most} not shown"] * (len(entries) > most))


def _waive_line(command: str, ids: Iterable[str]) -> str:
    return f"{command} {','.join(dict.fromkeys(ids))} REASON"
