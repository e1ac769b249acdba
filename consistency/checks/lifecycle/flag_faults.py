"""What can be wrong with a state flag."""

import ast
import re
from collections.abc import Iterable, Iterator

from consistency.checks.faults import Fault, listed
from consistency.checks.lifecycle.flag_usage import CONSTRUCTORS, FlagUsage, Read, Write
from consistency.outline.guards import can_raise
from consistency.outline.module import Scope
from consistency.outline.tokens import dotted
from consistency.presence.flag_states import guard_passes, is_plain_state

_ENDS = (
    "offload|unload|release|reset|clear|cleanup|close|disconnect|stop|shutdown|teardown|finish|sleep|invalidate|exit"
)
_STARTS = "reset|open|reopen|connect|reconnect|start|restart|resume|wake"
MAX_NAMED = 4


def flag_faults(usage: FlagUsage, reads: list[Read]) -> Iterator[Fault]:
    """`reads` are the guards of the class on this flag."""
    if fault := _uninitialised(usage, reads):
        yield fault
    else:
        yield from list(_never_passing(usage, reads)) or _latched(usage, reads)


def looks_like_reset(name: str) -> bool:
    return _has_word(name, _ENDS)


def _uninitialised(usage: FlagUsage, reads: list[Read]) -> Fault | None:
    reads = [read for read in reads if not read.has_default]
    if not reads or usage.first_writes:
        return None
    exposed = [read for read in reads if not _is_set_first(usage, read)]
    if not exposed or usage.is_dynamic:
        return None
    has_states = any(write.value and is_plain_state(write.value) for write in usage.writes)
    if not has_states and (usage.writes or usage.unseen_bases):
        return None  # not a state flag, or not this class's
    if usage.other_writes or usage.is_started_by_heir or _is_declared_for_subclasses(usage):
        return None
    flag, cls = f"self.{usage.flag}", usage.cls.symbol
    readers, writers = _names(read.scope for read in exposed), [write.scope for write in usage.writes]
    cause = f"Only {_names(writers)} can set it, and until then" if writers else "Nothing in the repository sets it, so"
    evidence = [f"{cause} the guard raises `AttributeError`."]
    if usage.unseen_bases:
        evidence.append(f"{listed(usage.unseen_bases)}, outside the repository, may initialise it.")
    fault = Fault(
        ("uninitialised", usage.flag),
        usage.cls,
        usage.cls.line,
        title=f"`{flag}` is never initialised",
        message=f"A guard in {readers} reads `{flag}`, which `{cls}` never initialises.",
        evidence=tuple(evidence),
        advice=f"Give `{flag}` its starting value in `__init__`, or as a class attribute.",
        is_note=bool(usage.unseen_bases),
    )
    return _at_guard(exposed[0], fault)


def _never_passing(usage: FlagUsage, reads: list[Read]) -> Iterator[Fault]:
    def blocks(read: Read, writes: list[Write]) -> bool:
        answers = (w.value and guard_passes(read.guard, usage.flag, w.value, read.scope, usage.project) for w in writes)
        return all(answer is False for answer in answers)

    for scope in dict.fromkeys(read.scope for read in reads):
        for read in (read for read in reads if read.scope is scope and _is_a_bar(usage, read)):
            if not blocks(read, usage.own_writes) or not usage.writes or not blocks(read, usage.writes):
                continue
            if usage.is_dynamic or _may_be_set_by_unseen_base(usage) or not blocks(read, usage.other_writes):
                continue
            flag = f"self.{usage.flag}"
            values = listed((ast.unparse(write.value) for write in usage.writes if write.value), "or")
            fault = Fault(
                ("never passes", usage.flag, scope.name),
                usage.cls,
                usage.cls.line,
                title=f"The guard in `{scope.name}` can never pass",
                message=f"The guard on `{flag}` in `{scope.name}` can never pass: nothing gives it a value that does.",
                evidence=(f"It is only ever {values}, set in {_names(write.scope for write in usage.writes)}.",),
                advice=f"Set `{flag}` where the object becomes ready for `{scope.name}`, or remove the guard.",
            )
            yield _at_guard(read, fault)
            break


def _latched(usage: FlagUsage, reads: list[Read]) -> Iterator[Fault]:
    def is_one_way(writes: list[Write]) -> bool:
        values = [_spelling(write) for write in writes if write not in usage.first_writes]
        return bool(values) and None not in values and start not in values

    if not any(write.value and is_plain_state(write.value) for write in usage.own_writes):
        return
    starts = {_spelling(write) for write in usage.first_writes}
    start = starts.pop() if len(starts) == 1 else None
    if not (start and is_one_way(usage.own_writes) and is_one_way(usage.writes)):
        return
    first, later = usage.first_writes[0], [write for write in usage.writes if write not in usage.first_writes]
    if first.scope.name not in CONSTRUCTORS and not first.scope.is_class:
        return  # a helper holds the starting value, and whoever else calls it resets the flag
    assert first.value
    read = reads[0]
    blocked_at_first = guard_passes(read.guard, usage.flag, first.value, read.scope, usage.project) is False
    if blocked_at_first and any(
        write.value and guard_passes(read.guard, usage.flag, write.value, read.scope, usage.project) is False
        for write in later
        if looks_like_reset(write.scope.name)
    ):
        return  # it goes back under another name, such as STOPPED
    setters = [write.scope for write in later]
    opposite = _STARTS if all(looks_like_reset(scope.name) for scope in setters) else _ENDS
    methods = [method for cls in usage.project.lineage(usage.cls) for method in cls.members.values()]
    places = [method for method in methods if method not in setters and _has_word(method.name, opposite)]
    flag, shown = f"self.{usage.flag}", ast.unparse(first.value)
    where = f" It looks as if {_names(places, 'or')} should do so." if places else ""
    fault = Fault(
        ("latch", usage.flag),
        usage.cls,
        usage.cls.line,
        title=f"`{flag}` is never set back",
        message=f"`{flag}` is set in {_names(setters)} and never set back to `{shown}`.{where}",
        evidence=(f"A guard in {_names(read.scope for read in reads)} reads it.",),
        advice="If the state can end, reset the flag there. A one-way latch needs nothing.",
        is_note=True,
    )
    yield _at_guard(read, fault)


def _at_guard(read: Read, fault: Fault) -> Fault:
    """A fault stays at its class if the guard is inherited."""
    return fault._replace(line=read.guard.line, symbol_scope=read.scope) if read.scope.owner is fault.scope else fault


def _is_set_first(usage: FlagUsage, read: Read) -> bool:
    """Whether the flag exists by the time this guard runs, or its absence is provided for."""
    text = read.scope.text
    if "AttributeError" in text or re.search(rf"""hasattr\(\s*self,\s*["']{usage.flag}["']""", text):
        return True
    setters = {write.scope for write in usage.own_writes}
    before = read.scope.module.source.between(read.scope.line, read.guard.line)
    if any(w.scope is read.scope and w.line < read.guard.line for w in usage.own_writes):
        return True
    if any(f"self.{setter.name}(" in before for setter in setters):
        return True
    if not read.scope.name.startswith("_") or read.scope.name.endswith("__"):
        return False
    callers = [method for method in usage.cls.members.values() if re.search(rf"self\.{read.scope.name}\b", method.text)]
    return bool(callers) and setters.issuperset(callers)


def _is_declared_for_subclasses(usage: FlagUsage) -> bool:
    """A mixin that only reads the flag leaves it to its host."""
    return not usage.writes and usage.cls.name.endswith("Mixin")


def _is_a_bar(usage: FlagUsage, read: Read) -> bool:
    """A constant is no state, and a quiet exit on a class attribute is a switch for the class's users."""
    raises = can_raise(read.guard)
    is_constant = usage.flag.isupper() or (not raises and all(write.scope.is_class for write in usage.own_writes))
    return not is_constant and not read.has_default and (raises or not _guards_a_raise(read))


def _guards_a_raise(read: Read) -> bool:
    """`if self.ready: return`, then `raise`: here the exit is the way to pass."""
    following = read.guard.parent.children[read.guard.position + 1 :] if read.guard.parent else []
    return bool(following) and following[0].kind == "raise"


def _may_be_set_by_unseen_base(usage: FlagUsage) -> bool:
    """A class that starts a flag itself owns it, unless it only overrides a default or hands work to the base."""
    starts_it = any(write.scope.is_function for write in usage.first_writes)
    return bool(usage.unseen_bases) and (not starts_it or bool(re.search(r"super\(\)\.(?!__init__)", usage.cls.text)))


def _spelling(write: Write) -> str | None:
    if isinstance(write.value, ast.Constant):
        return repr(write.value.value)
    return dotted(write.value).rpartition(".")[2] if write.value and is_plain_state(write.value) else None


def _has_word(name: str, words: str) -> bool:
    return bool(re.search(rf"(?:^|_)a?(?:{words})(?:_|$)", name))


def _names(scopes: Iterable[Scope], last: str = "and") -> str:
    return listed(list(dict.fromkeys(scope.name for scope in scopes))[:MAX_NAMED], last)
