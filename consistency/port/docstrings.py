"""A ported parameter brings its lines of the docstring, or takes them away. Google, NumPy and Sphinx styles."""

import re

from consistency.match.case import Case
from consistency.outline.lexer import reindent
from consistency.outline.module import Scope
from consistency.outline.source import Span
from consistency.outline.statements import Parameter
from consistency.port.needs import Needs


def document_parameter(case: Case, needs: Needs) -> None:
    ours, theirs, parameter = case.edit.diff.new, case.target, case.edit.statement
    assert isinstance(parameter, Parameter)
    entry, own = _entry(ours, parameter.name), _entry(theirs, case.pairing.translate(parameter.name))
    if not case.edit.news and own and not entry:
        needs.draft.splice(*own, "")
    if case.edit.olds or own or not entry:
        return
    text = ours.module.source.text[slice(*entry)]
    index = ours.parameters.index(parameter)
    neighbours = [*((p, 1) for p in reversed(ours.parameters[:index])), *((p, 0) for p in ours.parameters[index + 1 :])]
    for neighbour, side in neighbours if not re.search(r"\\|\"\"\"|'''", text) else ():
        if beside := _entry(theirs, case.pairing.translate(neighbour.name)):
            old, new = _indent(ours, entry), _indent(theirs, beside)
            needs.draft.splice(beside[side], beside[side], reindent(needs.writer.prose(text), old, new))
            return


def _indent(function: Scope, entry: Span) -> str:
    return function.module.source.indent(function.module.source.line_of(entry[0]))


def _entry(function: Scope, name: str) -> Span | None:
    """Whole lines, of which none opens or closes the docstring."""
    doc, source = function.statement.children[0], function.module.source
    start = rf"(?::(?:param|type) (?:\S+ )?{name}:|\**{name}(?: \(.*\))? ?:)"
    entry = re.compile(rf"(?m)^([ \t]+){start}.*\n(?:\1(?:[ \t]+\S|:type {name}:).*\n)*")
    inside = source.line_start(doc.line + 1), source.line_start(doc.last_line)
    found = entry.search(source.text, *inside) if doc.kind == "doc" else None
    return found.span() if found else None
