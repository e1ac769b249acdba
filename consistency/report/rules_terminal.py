"""What a rules file means, for a person at a terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.text import Text

from consistency.explain.meaning import Function, GroupMeaning, Meaning, Pattern, Siblings
from consistency.findings import Severity
from consistency.match.names import plain_name
from consistency.report.audit.entries import member_names
from consistency.report.console import make_console, say, styled
from consistency.report.text import count, one_line, series
from consistency.rules.model import RATED_CHECKS

MOST_LISTED = 12


def print_meaning(meaning: Meaning, *, everything: bool = False) -> None:
    """Without `everything`, long lists are cut."""
    page = _Page(make_console(), everything)
    for group in meaning.groups:
        page.group(group)
    for check in meaning.file_checks:
        page.heading(check.section, check.severity)
        for glob, files in check.files.items():
            page.listing(f"{glob} matches {count(len(files), 'Python file')}", files, indent=2)
        page.console.line()
    page.ending(meaning)


class _Page:
    def __init__(self, console: Console, everything: bool) -> None:
        self.console = console
        self.everything = everything
        self.is_cut = False

    def heading(self, name: str, remark: str) -> None:
        say(self.console, Text.assemble((one_line(name), "bold underline"), "  ", (one_line(remark), "dim")))

    def listing(self, label: str, items: Iterable[str], indent: int = 4) -> None:
        """Nothing for an empty list."""
        if not (listed := list(items)):
            return
        shown = listed if self.everything else listed[:MOST_LISTED]
        rest = f" and {len(listed) - len(shown)} more" * (len(shown) < len(listed))
        self.is_cut |= bool(rest)
        text = Text.assemble((f"{one_line(label)}: ", "dim"), one_line(", ".join(shown)), rest)
        say(self.console, text, indent=indent)

    def group(self, group: GroupMeaning) -> None:
        rule = group.rule
        self.heading(rule.name, rule.title if rule.title != rule.name else "")
        for pattern in group.patterns:
            self._pattern(pattern)
        levels = ((level, [c for c, own in group.severities.items() if own is level]) for level in reversed(Severity))
        in_force = "; ".join(f"{level}: {', '.join(checks)}" for level, checks in levels if checks)
        say(self.console, in_force, label="Checks   ", indent=2)
        if named := [c for c in RATED_CHECKS if rule.checks.get(c, Severity.OFF).rank > Severity.NOTE.rank]:
            say(self.console, f"{', '.join(named)}, whatever the confidence", label="Holds    ", indent=2)
        for entry in rule.require:
            need = "a guard on" if entry.kind == "guard" else "a write of"
            functions = series((f"`{glob}`" for glob in entry.functions), len(entry.functions))
            say(self.console, f"{need} `{entry.flag}` in {functions}", label="Requires ", indent=2)
        self.console.line()
        for siblings in group.sets:
            self._siblings(siblings)
            self.console.line()

    def ending(self, meaning: Meaning) -> None:
        console = self.console
        for idle in meaning.idle:
            place, level = (f"{one_line(idle.path)}:{idle.line}:", "bold"), ("warning:", "bold yellow")
            say(console, Text.assemble(place, " ", level, " ", styled(console, idle.message)))
        for path, reason in meaning.skipped:
            say(console, Text.assemble(f"{one_line(path)}: ", styled(console, reason)), label="Not read: ")
        if meaning.idle or meaning.skipped:
            console.line()
        remarks = [f"{count(len(meaning.skipped), 'member')} cannot be read"] * bool(meaning.skipped)
        remarks += [f"has {count(len(meaning.idle), 'warning')}"] * bool(meaning.idle)
        verdict = f"{one_line(meaning.path)} is valid" + (f", but {series(reversed(remarks))}." if remarks else ".")
        say(console, Text(verdict, "bold yellow" if remarks else "bold green"))
        if self.is_cut:
            say(console, "`--all` gives the lists in full.")
        if any(not f.is_paired for group in meaning.groups for found in group.sets for f in found.functions):
            say(console, "If a function has a partner under another name, add both names to the group's `aliases`.")

    def _pattern(self, pattern: Pattern) -> None:
        leads = "  (leads: only its changes bind the others)" * pattern.leads
        say(self.console, Text.assemble(one_line(pattern.text), (leads, "dim")), label="Files    ", indent=2)
        if pattern.files != (pattern.text.partition("::")[0],):
            self.listing(count(len(pattern.files), "member"), pattern.files, indent=11)
        for label, files in (
            ("without a sibling, so not compared", pattern.without_sibling),
            ("excluded", pattern.excluded),
            ("with it", pattern.companions),
        ):
            self.listing(f"{len(files)} {label}", files, indent=11)

    def _siblings(self, siblings: Siblings) -> None:
        names = member_names(siblings.members)
        say(self.console, Text(one_line(" ~ ".join(names)), "bold"), indent=2)
        if not siblings.functions:
            say(self.console, "No functions; only the statements outside them are compared.", indent=4)
        compared = [function for function in siblings.functions if not function.ignored]
        holders: dict[tuple[int, ...], list[str]] = {}
        for function in compared:
            held = tuple(member for member, symbol in enumerate(function.symbols) if symbol)
            holders.setdefault(held, []).append(_name(function))
        self.listing("Classes", _class_pairs(compared))
        for held, functions in sorted(holders.items(), key=lambda entry: (-len(entry[0]), entry[0])):
            if len(held) == 1:
                label = f"without a partner in {names[held[0]]}"
            else:
                label = "paired" if len(held) == len(names) else f"paired only in {series(names[i] for i in held)}"
            self.listing(f"{len(functions)} {label}", _abridged(functions))
        self.listing("Paired across names or files", filter(None, map(_unusual_pair, compared)))
        self.listing("Ignored", (_name(function) for function in siblings.functions if function.ignored))


def _name(function: Function) -> str:
    return next(filter(None, function.symbols)).rpartition("::")[2]


def _abridged(symbols: Iterable[str]) -> Iterator[str]:
    """A class is named once for a run of its methods: `Pool.get, .put`."""
    last = ""
    for symbol in symbols:
        owner, _, name = symbol.rpartition(".")
        yield f".{name}" if owner and owner == last else symbol
        last = owner


def _class_pairs(functions: list[Function]) -> Iterator[str]:
    """Those whose names differ. An inherited method pairs two other classes, so the commonest pairing counts."""
    owners = ([s.rpartition(".")[0] for s in f.symbols if s and "." in s and "::" not in s] for f in functions)
    seen: set[str] = set()
    for classes, _ in Counter(tuple(found) for found in owners if len(found) > 1).most_common():
        if len(set(classes)) > 1 and not seen.issuperset(classes):
            yield " ~ ".join(classes)
        seen.update(classes)


def _unusual_pair(function: Function) -> str | None:
    """`__enter__` beside `__aenter__` surprises nobody."""
    symbols = dict.fromkeys(filter(None, function.symbols))
    names = {plain_name(symbol.rpartition(".")[2]) for symbol in symbols}
    is_unusual = len(names) > 1 or any("::" in symbol for symbol in symbols)
    return " ~ ".join(symbols) if is_unusual and len(symbols) > 1 else None
