"""The edits that stay with their source, and the ports that would be only one half of a pair without them."""

import ast
import builtins
from collections.abc import Iterator, Sequence

from consistency.match.case import Judgement
from consistency.match.diff import Action, Edit
from consistency.outline.guards import is_log
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted


class Excused:
    def __init__(self, foreign: Sequence[Judgement]) -> None:
        added = [j.edit for j in foreign if j.edit.action is Action.ADD]
        self._added = {s.key: edit for edit in added for s in edit.news if _does_work(s)}
        doubtful = (j.edit for j in foreign if j.case)
        self._subjects = {subject: edit for edit in doubtful for subject in _subjects(edit)}

    def obstacle_to(self, judgement: Judgement) -> str | None:
        edit = judgement.edit
        for removed in filter(_does_work, edit.olds if edit.action is Action.REMOVE else ()):
            if arrival := self._added.get(removed.key):
                return f"`{removed.brief}` moved to a place in `{arrival.holder.name}` that does not seem to apply"
        for subject in _subjects(edit) if judgement.check == "code" and self._subjects else ():
            if partner := self._subjects.get(subject):
                return f"it may go together with `{partner.statement.brief}`, which does not seem to apply"
        return None


def _does_work(statement: Statement) -> bool:
    """Not what any function may well repeat: logging, a `return`, or setting a local variable to a constant."""
    has_effect = "<Call" in statement.tokens or any(word.is_own_attribute for word in statement.words)
    return statement.kind in ("call", "assign", "update") and has_effect and not is_log(statement)


def _subjects(edit: Edit) -> Iterator[str]:
    """What the calls that came or went act on: `self.lock` for `self.lock.release()` and for `release(self.lock)`."""
    statement = edit.statement
    is_whole = edit.action in (Action.ADD, Action.REMOVE) and _does_work(statement)
    for call in (node for node in statement.nodes if isinstance(node, ast.Call)) if is_whole else ():
        receiver, _, name = dotted(call.func).rpartition(".")
        if receiver not in ("", "self"):
            yield receiver
        elif not hasattr(builtins, name) and call.args and (argument := dotted(call.args[0])):
            yield argument
