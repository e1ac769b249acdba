"""Findings as a reader counts them: one change that two siblings lack is one item."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from consistency.findings import Confidence, Finding, Report, Severity, Verdict, Waiver, grouped, is_within
from consistency.report.text import series

FEW = 2  # changes of one feature; more are shown as one item
IN_FULL = 3  # items of a report, or siblings of an item; the others are only named


class Item(NamedTuple):
    """The findings of one change in one group, or of the many changes of one feature."""

    findings: tuple[Finding, ...]
    implied: tuple[Finding, ...] = ()  # that say the same: those of an overlapping group, and of `touch`

    @property
    def changes(self) -> list[str]:
        return list(dict.fromkeys(finding.change for finding in self.findings))

    @property
    def id(self) -> str:
        return self.findings[0].feature if len(self.changes) > 1 else self.findings[0].change

    @property
    def waiver_ids(self) -> list[str]:
        return list(dict.fromkeys([self.id, *(finding.change for finding in self.implied)]))

    @property
    def likeliest(self) -> Finding:
        return min(self.findings, key=urgency)

    @property
    def group(self) -> str:
        return self.findings[0].group

    @property
    def title(self) -> str:
        first = self.findings[0]
        if len(self.changes) > 1:
            places = (
                f"`{f.source.symbol.rpartition('.')[2]}`" if f.source and f.source.symbol else "the module"
                for f in self.findings
            )
            return f"Change in {len(self.changes)} parts, to {series(places, most=3)}"
        title = first.title or (first.message if first.source else f"`{first.symbol or first.path}`")
        return title[:1].upper() + title[1:].removesuffix(".")

    @property
    def severity(self) -> Severity:
        return self.likeliest.severity

    @property
    def checks(self) -> list[str]:
        return sorted({finding.check for finding in self.findings}, key=_check_order)

    @property
    def paths(self) -> list[str]:
        """Where something is lacking."""
        return list(dict.fromkeys(finding.path for finding in self.findings))

    @property
    def source_paths(self) -> list[str]:
        return list(dict.fromkeys(finding.source.path for finding in self.findings if finding.source))

    def by_source(self) -> list[list[Finding]]:
        """The findings that each edit of the change caused."""
        ordered = sorted(self.findings, key=lambda f: (_check_order(f.check), f.anchor.line))
        return list(grouped(ordered, lambda f: (f.source, f.changed) if f.source else f.id).values())


class Section(NamedTuple):
    """The items of one group in the rules, or of one check outside any group."""

    name: str
    title: str
    why: str
    items: tuple[Item, ...]


class WaiverUse(NamedTuple):
    waiver: Waiver
    items: tuple[Item, ...]  # what it covers; none if it matches no finding
    confirmed: bool


def urgency(finding: Finding) -> tuple[int, int, float]:
    """Sorts the most severe first, and among those the likeliest to have been forgotten."""
    return -finding.severity.rank, -(None, *Confidence).index(finding.confidence), -finding.score


def items_of(findings: Iterable[Finding]) -> list[Item]:
    findings = list(findings)
    sizes = Counter(feature for feature, _ in {(f.feature, f.change) for f in findings if f.feature})
    changes = grouped(findings, lambda f: (f.group, f.feature if sizes[f.feature] > FEW else f.change))
    return sorted((Item(tuple(found)) for found in changes.values()), key=lambda item: urgency(item.likeliest))


def open_items(report: Report) -> list[Item]:
    """An item that only repeats another joins it, as `implied`."""
    kept: list[Item] = []
    items = items_of(finding for finding in report.findings if finding.is_open)
    for item in sorted(items, key=lambda item: (item.checks == ["touch"], -len(item.findings))):
        for index, other in enumerate(kept):
            if all(any(implies(finding, repeat) for finding in other.findings) for repeat in item.findings):
                kept[index] = other._replace(implied=other.implied + item.findings)
                break
        else:
            kept.append(item)
    return sorted(kept, key=lambda item: urgency(item.likeliest))


def implies(finding: Finding, other: Finding) -> bool:
    if not (finding.source and other.source) or finding.path != other.path:
        return False
    if finding.severity.rank < other.severity.rank:
        return False
    if other.check == "touch":
        within = is_within(finding.symbol, other.symbol)
        return within and finding.check != "touch" and finding.source.path == other.source.path
    same = (finding.check, finding.symbol, finding.source) == (other.check, other.symbol, other.source)
    return same and finding.group != other.group


def notes_in(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.severity is Severity.NOTE and not finding.waiver]


def doubtful_items(report: Report) -> list[Item]:
    """Changes that a sibling lacks and could have, but that are too unlikely to be asked of any."""
    asked = {finding.change for finding in report.findings if finding.is_open}
    lacking = (f for f in notes_in(report) if f.verdict in (Verdict.MISSING, Verdict.CONFLICT))
    return items_of(finding for finding in lacking if finding.change not in asked)


def sections_of(report: Report, items: Iterable[Item]) -> list[Section]:
    gathered: dict[tuple[str, str], list[Item]] = {}
    for item in items:
        gathered.setdefault((item.group, "" if item.group else item.checks[0]), []).append(item)
    sections = []
    for (name, check), members in gathered.items():
        title, why = next(((group.title, group.why) for group in report.groups if group.name == name), ("", ""))
        if title in ("", name):
            title = " ".join(word[:1].upper() + word[1:] for word in (name or check).replace("_", "-").split("-"))
        sections.append(Section(name, title, why, tuple(members)))
    return sections


def waiver_uses(report: Report) -> list[WaiverUse]:
    """Every waiver that a reader must see: those in force, those awaiting confirmation, and new ones."""
    covered = grouped(report.findings, lambda f: (f.waiver or f.unconfirmed_waiver, f.waiver is not None)).items()
    uses = [WaiverUse(waiver, tuple(items_of(found)), confirmed) for (waiver, confirmed), found in covered if waiver]
    used = {use.waiver for use in uses}
    return uses + [WaiverUse(waiver, (), True) for waiver in dict.fromkeys(report.new_waivers) if waiver not in used]


def is_routine(finding: Finding) -> bool:
    """The same edit is simply needed there too, so its place says enough."""
    plainly_missing = finding.verdict is Verdict.MISSING and bool(finding.source and finding.changed)
    return plainly_missing and (finding.fixable or not finding.advice)


def function_names(findings: Sequence[Finding]) -> list[str]:
    """For each finding, without the class where its file implies that."""
    classes = {(f.path, f.symbol.rpartition(".")[0]) for f in findings if f.symbol and "." in f.symbol}
    implied = len(classes) == len({path for path, _ in classes})
    return [f"`{f.symbol.rpartition('.')[2] if implied else f.symbol}`" if f.symbol else "the module" for f in findings]


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """For each path, the shortest ending that tells it from the others."""
    endings = {path: [path.split("/", cut)[-1] for cut in range(path.count("/"), -1, -1)] for path in paths}
    uses = Counter(ending for own in endings.values() for ending in own)
    return {path: next((ending for ending in own if uses[ending] == 1), path) for path, own in endings.items()}


def _check_order(check: str) -> tuple[int, str]:
    return ("guard", "flag", check).index(check), check  # these two explain the other edits of their change
