"""The same spelling is the same name only if it is bound to the same thing."""

import builtins
import sys

from consistency.outline.token_types import Token
from consistency.presence.place import Flaw
from consistency.presence.reach import Step


def wrong_binding(ours: Step, theirs: Step) -> Flaw | None:
    """For two statements with the same text."""
    for word in sorted(word for word in ours.statement.words & theirs.statement.words if word.is_variable):
        if word in ours.scope.bound:
            if _is_loop_variable(word, theirs) and not _is_loop_variable(word, ours) and _is_parameter(word, ours):
                return Flaw(f"its `{word}` is a loop's variable")
            continue
        source, sibling = ours.scope.module.top, theirs.scope.module.top
        if word in theirs.scope.bound or word not in source.bound or word not in theirs.statement.text:
            continue
        if word not in sibling.bound and not hasattr(builtins, word):
            if all(imported.name != "*" for imported in sibling.imports.values()):
                return Flaw(f"it neither defines nor imports `{word}`")
        elif word in source.imports and word in sibling.imports:
            origins = {top.imports[word].module.partition(".")[0] for top in (source, sibling)}
            if len(origins) > 1 and origins <= sys.stdlib_module_names - {"asyncio", "typing", "collections"}:
                return Flaw(f"its `{word}` comes from `{sibling.imports[word].module}`")
    return None


def _is_loop_variable(word: Token, step: Step) -> bool:
    return any(holder.kind == "for" and word in holder.assigned for holder in step.statement.ancestors())


def _is_parameter(word: Token, step: Step) -> bool:
    return any(parameter.name == word for parameter in step.scope.parameters)
