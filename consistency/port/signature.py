"""Edits the name, parameters and decorators of a sibling's function."""

import re

from consistency.match.case import Case
from consistency.match.diff import Action
from consistency.outline.lexer import reindent
from consistency.outline.source import Span
from consistency.outline.statements import FunctionNode, Parameter
from consistency.outline.tokens import dotted
from consistency.port.definitions.uses import require_only_own_uses
from consistency.port.draft import Draft
from consistency.port.lists import parameter_listing
from consistency.port.needs import Needs
from consistency.port.rewrite import Rewriter
from consistency.port.text import DeclineError
from consistency.port.values import use_of

_OUTERMOST = frozenset(("staticmethod", "classmethod", "property", "cached_property"))


def rename_function(case: Case, draft: Draft) -> None:
    function, name = case.target, case.edit.diff.new.name
    if function.name.endswith("__") or function.name != case.edit.diff.old.name:
        raise DeclineError(f"nothing shows what `{function.name}` should be called")
    require_only_own_uses(function, case.pairing.siblings.project)
    if name in (function.owner or function.module.top).bound:
        raise DeclineError(f"the sibling has another `{name}` already")
    draft.splice(*function.naming.span, name)
    if function.owner:
        draft.ledger.attributes.add((case.pairing.target_class, name))
    else:
        draft.ledger.globals.add(name)
    cls, prefix = (case.pairing.target_class, "self.") if function.owner else (None, "")
    draft.ledger.copied_async[cls, prefix + name] = use_of(function) if function.is_async else None


def change_decorator(case: Case, needs: Needs) -> None:
    draft, source = needs.draft, needs.draft.source
    if case.action is Action.CHANGE:
        Rewriter(case, needs).rewrite()
    elif case.action is Action.NEST:
        wanted, own = [case.pairing.counterpart(d) for d in case.edit.diff.new.decorators], case.target.decorators
        if set(wanted) != set(own):
            raise DeclineError("the sibling has other decorators, so their order is not clear")
        for place, decorator in zip(own, filter(None, wanted), strict=True):
            draft.splice(*place.span, decorator.text)
    elif case.action is Action.REMOVE:
        if case.theirs:
            draft.splice(source.line_start(case.theirs.line), source.line_start(case.theirs.last_line + 1), "")
    else:
        new, ours = case.edit.news[0], case.edit.diff.new.decorators
        following = (case.pairing.counterpart(other) for other in ours[ours.index(new) + 1 :])
        line = next((twin.line for twin in following if twin), case.target.line)
        if new is ours[0] and dotted(new.node).rpartition(".")[2] in _OUTERMOST:
            line = case.target.statement.line
        needs.bring([new.node])
        text = f"@{needs.writer.write(new.span, [new.node])}\n"
        draft.splice(source.line_start(line), source.line_start(line), reindent(text, "", source.indent(line)))


def change_parameter(case: Case, needs: Needs) -> None:
    draft = needs.draft
    listing = draft.listing(parameter_listing(case.target))
    items = list(listing.items)
    new = case.edit.news[0] if case.edit.news else None
    if isinstance(new, Parameter):
        draft.ledger.parameters.add((case.target, case.pairing.translate(new.name)))
        if case.action is Action.ADD:
            _add(new, items, case, needs)
        elif isinstance(case.theirs, Parameter):
            _edit(new, case.theirs, case, needs)
    elif case.theirs and case.theirs.span in items:
        items.remove(case.theirs.span)
        texts = [*_texts(items, draft), "**"]
        items = [item for i, item in enumerate(items) if not (texts[i] == "*" and texts[i + 1].startswith("**"))]
    draft.relist(listing._replace(items=tuple(items)))


def _texts(items: list[Span | str], draft: Draft) -> list[str]:
    return [item if isinstance(item, str) else draft.source.text[slice(*item)] for item in items]


def _add(new: Parameter, items: list[Span | str], case: Case, needs: Needs) -> None:
    """Never before a positional parameter that it does not precede in the source: callers would break."""
    function, texts = case.edit.diff.new, _texts(items, needs.draft)
    end = len(texts) - (bool(texts) and texts[-1].startswith("**"))
    star = next((i for i, text in enumerate(texts[:end]) if text.startswith("*")), None)
    if new.stars and any(re.match(rf"{re.escape(new.stars)}\s*\w", text) for text in texts):
        raise DeclineError(f"the sibling has a `{new.stars}` parameter already")
    needs.bring(new.parts)
    text = needs.writer.write(new.span, new.parts)
    takes_more = star is not None and texts[star] != "*" and all(p.stars != "*" for p in function.parameters)
    keyword_only = new.is_keyword_only or (takes_more and new.default is not None)
    if new.stars == "**":
        items.append(text)
    elif new.stars and star is not None:
        items[star] = text
    elif keyword_only and star is None:
        items[end:end] = ["*", text]
    elif keyword_only and star is not None:
        items.insert(_position(new, texts, (star + 1, end), case), text)
    else:
        items.insert(
            _position(new, texts, _positional_range(new, texts[: end if star is None else star], case), case), text
        )


def _positional_range(new: Parameter, texts: list[str], case: Case) -> tuple[int, int]:
    """After a `/` that the source does not put it before, and on the right side of the first default."""
    function = case.edit.diff.new.node
    is_positional_only = isinstance(function, FunctionNode) and new.node in function.args.posonlyargs
    low = texts.index("/") + 1 if "/" in texts and not is_positional_only else 0
    optional = {parameter.name for parameter in case.target.parameters if parameter.default}
    optional |= {parameter.name for parameter in case.edit.diff.new.parameters if parameter.default}
    first_default = next((i for i, text in enumerate(texts) if _name(text) in optional and "=" in text), len(texts))
    return (max(low, first_default), len(texts)) if new.default or new.stars else (low, max(low, first_default))


def _position(new: Parameter, texts: list[str], bounds: tuple[int, int], case: Case) -> int:
    """After the parameter that it follows in the source; at the end, if it is last there."""
    parameters, kept = case.edit.diff.new.parameters, case.edit.diff.alignment.backward
    index, names, (low, high) = parameters.index(new), list(map(_name, texts)), bounds
    following = (p for p in parameters[index + 1 :] if p in kept and not p.stars)
    if not any(new.is_keyword_only or not p.is_keyword_only for p in following):
        return high
    earlier = (case.pairing.translate(p.name) for p in reversed(parameters[:index]))
    return min(max(next((names.index(name) + 1 for name in earlier if name in names), low), low), high)


def _name(text: str) -> str:
    return re.split(r"\W", text.lstrip("*"))[0]


def _edit(new: Parameter, theirs: Parameter, case: Case, needs: Needs) -> None:
    old, source = case.edit.olds[0], needs.draft.source
    assert isinstance(old, Parameter)
    start, end = source.span(theirs.node)
    if old.name != new.name:
        needs.draft.splice(start, start + len(theirs.name), new.name)
    if old.tokens[2:] != new.tokens[2:]:
        needs.bring(new.parts[1:])
        default = needs.writer.write((new.source.span(new.node)[1], new.span[1]), new.parts[1:]).lstrip(" =")
        text = (" = " if theirs.node.annotation else "=") + default if new.default else ""
        needs.draft.splice(end, theirs.span[1], reindent(text, "", source.indent(theirs.line), first_line=False))
