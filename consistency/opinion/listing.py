"""The code in a request: the lines nearest to some findings, with the change marked, within a budget."""

import ast
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain, zip_longest
from textwrap import dedent
from typing import NamedTuple

from consistency.findings import Excerpt, Location
from consistency.outline.module import Module, Scope
from consistency.outline.statements import FunctionNode

LONGEST_LINE = 160
NEIGHBOURS = 12  # lines on each side of code that is in no function
WORTH = 4  # an edited line is shown from this many times as far away as plain code, and that as a docstring


class Row(NamedTuple):
    mark: str
    old_line: int
    line: int  # at the head; for a removed row, the one that follows it
    text: str


class Spot(NamedTuple):
    location: Location
    changed: Excerpt = ()  # says more exactly which lines are meant, if it is known


class Listing:
    """One file at the head, with the lines that the change removed. It has no line numbers, as those shift."""

    def __init__(self, old: Module | None, new: Module) -> None:
        self.module = new
        self._rows = [row for row in _rows(old.source.lines if old else [], new.source.lines) if row.text.strip()]

    def function_at(self, location: Location) -> Scope | None:
        scope = self.module.scope_at(location.line)
        return scope if scope.is_function and scope.symbol == location.symbol else None

    def edited(self) -> list[str]:
        """The names of the functions and classes that the change touched."""
        return list(
            dict.fromkeys(self.module.scope_at(r.line).symbol or "top level" for r in self._rows if r.mark != " ")
        )

    def meant(self, spot: Spot) -> list[str]:
        return [self._rows[index].text.strip() for index in self._meant(spot)]

    def show(self, spots: Sequence[Spot], budget: int) -> str:
        """`budget` is in characters, and each spot gets its share."""
        by_turns = chain.from_iterable(zip_longest(*map(self._nearest_first, spots)))
        chosen = []
        for index in dict.fromkeys(index for index in by_turns if index is not None):
            budget -= min(len(self._rows[index].text.strip()), LONGEST_LINE) + 4
            if budget < 0:
                break
            chosen.append(index)
        chosen.sort()
        meant = {index for spot in spots for index in self._meant(spot)}
        texts = dedent("\n".join(self._rows[index].text for index in chosen)).split("\n")
        lines = []
        for index, text in zip(chosen, texts, strict=False):
            lines += ["..."] * (index != chosen[0] and index - 1 not in chosen)
            lines.append(f"{'>' if index in meant else ' '}{self._rows[index].mark} {text[:LONGEST_LINE]}")
        is_cut = bool(chosen) and any(chosen[-1] + 1 in self._nearest_first(spot) for spot in spots)
        return "\n".join(lines + ["..."] * is_cut)

    def _meant(self, spot: Spot) -> list[int]:
        rows, (_, _, first, last) = list(enumerate(self._rows)), spot.location
        lines = {(line.mark == "-", line.number, line.text) for line in spot.changed if line.mark in "+-"}
        return (
            [i for i, r in rows if (True, r.old_line, r.text) in lines or (False, r.line, r.text) in lines]
            or [i for i, r in rows if first <= r.line <= last and r.mark != "-"]
            or [i for i, r in rows if r.line <= first][-1:]
        )

    def _nearest_first(self, spot: Spot) -> list[int]:
        meant, function = self._meant(spot), self.function_at(spot.location)
        if not meant:
            return []
        docstring = range(0)
        if function:
            if isinstance(node := function.node, FunctionNode) and ast.get_docstring(node):
                docstring = range(node.body[0].lineno, (node.body[0].end_lineno or 0) + 1)
            first, last = function.statement.line, function.statement.last_line
            around = [i for i, r in enumerate(self._rows) if first <= r.line <= last + (r.mark == "-")]
        else:
            around = list(range(max(meant[0] - NEIGHBOURS, 0), min(meant[-1] + NEIGHBOURS + 1, len(self._rows))))

        def distance(index: int) -> int:
            row = self._rows[index]
            away = 0 if function and row.line == function.line else min(abs(index - other) for other in meant)
            return away * WORTH ** (2 if row.line in docstring else row.mark == " ")

        return sorted(sorted({*around, *meant}), key=distance)


def _rows(old: list[str], new: list[str]) -> Iterator[Row]:
    for tag, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            yield from (Row(" ", old_start + n - start + 1, n + 1, new[n]) for n in range(start, end))
        else:
            yield from (Row("-", n + 1, start + 1, old[n]) for n in range(old_start, old_end))
            yield from (Row("+", 0, n + 1, new[n]) for n in range(start, end))
