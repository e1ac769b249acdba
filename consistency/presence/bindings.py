"""The same spelling is the same name only if it is bound to the same thing."""

import builtins
import sys
from collections.abc import Iterator
from itertools import takewhile

from consistency.match.pairing import Pairing
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.presence.place import Flaw
from consistency.presence.reach import Step


def wrong_binding(ours: Step, theirs: Step) -> Flaw | None:
    """For two statements with the same text."""
    shared = ours.statement.words & theirs.statement.words
    for word in sorted(word for word in shared if word.is_variable and word not in ours.scope.bound):
        source, sibling = ours.scope.module.top, theirs.scope.module.top
        if word in theirs.scope.bound or word not in source.bound or word not in map(dotted, theirs.statement.nodes):
            continue
        if word not in sibling.bound and not hasattr(builtins, word):
            if all(imported.name != "*" for imported in sibling.imports.values()):
                return Flaw(f"it neither defines nor imports `{word}`")
        elif word in source.imports and word in sibling.imports:
            origins = {top.imports[word].module.partition(".")[0] for top in (source, sibling)}
            if len(origins) > 1 and origins <= sys.stdlib_module_names - {"asyncio", "typing", "collections"}:
                return Flaw(f"its `{word}` comes from `{sibling.imports[word].module}`")
    return None


def overwritten_local(ours: Step, theirs: Step, pairing: Pairing) -> Flaw | None:
    """The variable is new to our function. The sibling had one of that name, and its older code still reads it."""
    new, before = pairing.their_new_statements, pairing.siblings.target.earlier(pairing.target)
    if theirs.entry not in new or before is None or not ours.entry.assigned - pairing.diff.old.bound:
        return None
    older = [s for s in (*pairing.target.parameters, *pairing.target.statements) if s not in new]
    for name in sorted(name for name in theirs.entry.assigned & before.bound if name.is_variable):
        user = next((s for s in _afterwards(theirs.entry) if name in s.words and s not in new), None)
        twin = pairing.from_new.backward.get(user) if user else None
        is_meant = theirs.entry.reads(name) or (twin and twin.words & ours.entry.assigned)
        if user and user.reads(name) and not is_meant:
            if any(name in s.assigned and s.line < theirs.entry.line for s in older):
                return Flaw(f"it overwrites the sibling's own `{name}`, which `{user.brief}` reads")
    return None


def _afterwards(statement: Statement) -> Iterator[Statement]:
    """What may run after it, without going round a loop."""
    for level in takewhile(lambda level: level.kind != "def", (statement, *statement.ancestors())):
        for later in level.clauses()[-1].after():
            yield from later.walk()
            if later.kind in ("return", "raise"):
                return
