"""What `siblings` found, as JSON and as plain lines for the terminal and the editor."""

from collections.abc import Iterator

from consistency.explain.siblings import Difference, Pair, Sibling
from consistency.findings import Skipped
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.report.as_json import SCHEMA_VERSION, json_text
from consistency.report.text import clip, count, one_line

LONGEST_CODE = 200


def sibling_lines(sibling: Sibling, most: int | None) -> Iterator[str]:
    """With at `most` so many differences under each pair; None lists them all."""
    yield one_line(f"{sibling.member.label} ({', '.join(dict.fromkeys(sibling.groups))})")
    for pair in sibling.pairs:
        yield one_line(f"  {_summary(pair, sibling.member.path if most == 0 else None)}")
        for difference in pair.differences[:most]:
            yield from (one_line(f"    {line}") for line in _difference_lines(difference))
        if most and len(pair.differences) > most:
            yield f"    and {len(pair.differences) - most} more"


def _summary(pair: Pair, known_path: str | None) -> str:
    """In a long list, the heading's path and a name that is the same go without saying."""
    here, there = pair.here, pair.there
    if there is None:
        return f"{_name(here)}: only here"
    is_known = there.module.path == known_path
    place = f"line {there.line}" if is_known else f"{there.module.path}:{there.line}"
    if here is None or pair.likeness is None:
        return f"{_name(there)}: only there, at {place}"
    twin = place if is_known and here.name == there.name else f"{_name(there)} at {place}"
    differences = count(len(pair.differences), "difference") if pair.differences else "no difference"
    return f"{_name(here)}: {int(pair.likeness * 100)}% like {twin}, {differences}"


def _name(scope: Scope | None) -> str:
    return f"{'class ' * scope.is_class}{scope.symbol}" if scope and scope.symbol else "the top level"


def _difference_lines(difference: Difference) -> Iterator[str]:
    kind, here, there = difference
    if here:
        yield f"{'here' if kind == 'different' else kind.replace('_', ' '):>10} {here.line:>4}  {_code(here)}"
    if there:
        yield f"{'there' if here else 'only there':>10} {there.line:>4}  {_code(there)}"


def _code(statement: Statement) -> str:
    return clip(one_line(statement.text), LONGEST_CODE)


def render_siblings_json(path: str, symbol: str | None, siblings: list[Sibling], skipped: list[Skipped]) -> str:
    """Its keys are a contract: add to them, never change them."""
    entries = [
        {"groups": groups, "path": member.path, "selector": member.selector, "pairs": list(map(_pair_object, pairs))}
        for groups, member, pairs in siblings
    ]
    report = {"schema": SCHEMA_VERSION, "path": path, "symbol": symbol, "siblings": entries}
    return json_text({**report, "skipped": [entry._asdict() for entry in skipped]})


def _pair_object(pair: Pair) -> dict[str, object]:
    def place(scope: Scope | None) -> object:
        return scope and {
            "path": scope.module.path,
            "symbol": scope.symbol,
            "line": scope.line,
            "end_line": scope.statement.last_line,
        }

    def code(statement: Statement | None) -> object:
        return statement and {"line": statement.line, "code": statement.text}

    return {
        "here": place(pair.here),
        "there": place(pair.there),
        "likeness": pair.likeness and round(pair.likeness, 3),
        "differences": [{"kind": d.kind, "here": code(d.here), "there": code(d.there)} for d in pair.differences],
    }
