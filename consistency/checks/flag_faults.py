"""What can be wrong in a flag's life."""

import ast
import re
from collections.abc import Iterable, Iterator

from consistency.checks.faults import Fault, listed
from consistency.checks.flag_lives import CONSTRUCTORS, Life, Read, Write
from consistency.outline.guards import can_raise
from consistency.outline.module import Scope
from consistency.outline.tokens import dotted
from consistency.presence.flag_states import guard_passes, is_plain_state

_ENDS = (
    "offload|unload|release|reset|clear|cleanup|close|disconnect|stop|shutdown|teardown|finish|sleep|invalidate|exit"
)
_STARTS = "reset|open|reopen|connect|reconnect|start|restart|resume|wake"
MAX_NAMED = 4


def flag_faults(life: Life, reads: list[Read]) -> Iterator[Fault]:
    """`reads` are the guards of the class on this flag."""
    if fault := _uninitialised(life, reads):
        yield fault
    else:
        yield from list(_never_passing(life, reads)) or _latched(life, reads)


def looks_like_reset(name: str) -> bool:
    return _has_word(name, _ENDS)


def _uninitialised(life: Life, reads: list[Read]) -> Fault | None:
    reads = [read for read in reads if not read.has_default]
    if not reads or life.first_writes:
        return None
    exposed = [read for read in reads if not _is_set_first(life, read)]
    if not exposed or life.is_dynamic:
        return None
    has_states = any(write.value and is_plain_state(write.value) for write in life.writes)
    if not has_states and (life.writes or life.unseen_bases):
        return None  # not a state flag, or not this class's
    if life.other_writes or life.is_started_by_heir or _is_declared_for_subclasses(life):
        return None
    flag, cls = f"self.{life.flag}", life.cls.symbol
    readers, writers = _names(read.scope for read in exposed), [write.scope for write in life.writes]
    evidence = (
        [f"Only {_names(writers)} can set it, and until then the guard raises `AttributeError`."] if writers else []
    )
    evidence = evidence or ["Nothing in the repository sets it, so the guard raises `AttributeError`."]
    if life.unseen_bases:
        evidence.append(f"{listed(life.unseen_bases)}, outside the repository, may initialise it.")
    return _fault(
        life,
        exposed[0],
        ("uninitialised", life.flag),
        title=f"`{flag}` is never initialised",
        message=f"A guard in {readers} reads `{flag}`, which `{cls}` never initialises.",
        evidence=tuple(evidence),
        advice=f"Give `{flag}` its starting value in `__init__`, or as a class attribute.",
    )._replace(is_note=bool(life.unseen_bases))


def _never_passing(life: Life, reads: list[Read]) -> Iterator[Fault]:
    def blocks(read: Read, writes: list[Write]) -> bool:
        answers = (w.value and guard_passes(read.guard, life.flag, w.value, read.scope, life.project) for w in writes)
        return all(answer is False for answer in answers)

    for scope in dict.fromkeys(read.scope for read in reads):
        for read in (read for read in reads if read.scope is scope and _is_a_bar(life, read)):
            if not blocks(read, life.own_writes) or not life.writes or not blocks(read, life.writes):
                continue
            if life.is_dynamic or _may_be_set_by_unseen_base(life) or not blocks(read, life.other_writes):
                continue
            flag = f"self.{life.flag}"
            values = listed((ast.unparse(write.value) for write in life.writes if write.value), "or")
            yield _fault(
                life,
                read,
                ("never passes", life.flag, scope.name),
                title=f"The guard in `{scope.name}` can never pass",
                message=f"The guard on `{flag}` in `{scope.name}` can never pass: nothing gives it a value that does.",
                evidence=(f"It is only ever {values}, set in {_names(write.scope for write in life.writes)}.",),
                advice=f"Set `{flag}` where the object becomes ready for `{scope.name}`, or remove the guard.",
            )
            break


def _latched(life: Life, reads: list[Read]) -> Iterator[Fault]:
    def is_one_way(writes: list[Write]) -> bool:
        values = [_spelling(write) for write in writes if write not in life.first_writes]
        return bool(values) and None not in values and start not in values

    if not any(write.value and is_plain_state(write.value) for write in life.own_writes):
        return
    starts = {_spelling(write) for write in life.first_writes}
    start = starts.pop() if len(starts) == 1 else None
    if not (start and is_one_way(life.own_writes) and is_one_way(life.writes)):
        return
    first, later = life.first_writes[0], [write for write in life.writes if write not in life.first_writes]
    if first.scope.name not in CONSTRUCTORS and not first.scope.is_class:
        return  # a helper holds the starting value, and whoever else calls it resets the flag
    assert first.value
    read = reads[0]
    blocked_at_first = guard_passes(read.guard, life.flag, first.value, read.scope, life.project) is False
    if blocked_at_first and any(
        write.value and guard_passes(read.guard, life.flag, write.value, read.scope, life.project) is False
        for write in later
        if looks_like_reset(write.scope.name)
    ):
        return  # it goes back under another name, such as STOPPED
    setters = [write.scope for write in later]
    opposite = _STARTS if all(looks_like_reset(scope.name) for scope in setters) else _ENDS
    methods = [method for cls in life.project.lineage(life.cls) for method in cls.members.values()]
    places = [method for method in methods if method not in setters and _has_word(method.name, opposite)]
    flag, shown = f"self.{life.flag}", ast.unparse(first.value)
    where = f" It looks as if {_names(places, 'or')} should do so." if places else ""
    yield _fault(
        life,
        read,
        ("latch", life.flag),
        title=f"`{flag}` is never set back",
        message=f"`{flag}` is set in {_names(setters)} and never set back to `{shown}`.{where}",
        evidence=(f"A guard in {_names(read.scope for read in reads)} reads it.",),
        advice="If the state can end, reset the flag there. A one-way latch needs nothing.",
    )._replace(is_note=True)


def _fault(
    life: Life, read: Read, gist: tuple[str, ...], title: str, message: str, evidence: tuple[str, ...], advice: str
) -> Fault:
    if read.scope.owner is life.cls:
        return Fault(gist, life.cls, read.guard.line, title, message, evidence, advice, read.scope)
    return Fault(gist, life.cls, life.cls.line, title, message, evidence, advice)


def _is_set_first(life: Life, read: Read) -> bool:
    """Whether the flag exists by the time this guard runs, or its absence is provided for."""
    text = read.scope.text
    if "AttributeError" in text or re.search(rf"""hasattr\(\s*self,\s*["']{life.flag}["']""", text):
        return True
    setters = {write.scope for write in life.own_writes}
    before = read.scope.module.source.between(read.scope.line, read.guard.line)
    if any(w.scope is read.scope and w.line < read.guard.line for w in life.own_writes):
        return True
    if any(f"self.{setter.name}(" in before for setter in setters):
        return True
    if not read.scope.name.startswith("_") or read.scope.name.endswith("__"):
        return False
    callers = [method for method in life.cls.members.values() if re.search(rf"self\.{read.scope.name}\b", method.text)]
    return bool(callers) and setters.issuperset(callers)


def _is_declared_for_subclasses(life: Life) -> bool:
    """A mixin that only reads the flag leaves it to its host."""
    return not life.writes and life.cls.name.endswith("Mixin")


def _is_a_bar(life: Life, read: Read) -> bool:
    """A constant is no state, and a quiet exit on a class attribute is a switch for the class's users."""
    raises = can_raise(read.guard)
    is_constant = life.flag.isupper() or (not raises and all(write.scope.is_class for write in life.own_writes))
    return not is_constant and not read.has_default and (raises or not _guards_a_raise(read))


def _guards_a_raise(read: Read) -> bool:
    """`if self.ready: return`, then `raise`: here the exit is the way to pass."""
    following = read.guard.parent.children[read.guard.position + 1 :] if read.guard.parent else []
    return bool(following) and following[0].kind == "raise"


def _may_be_set_by_unseen_base(life: Life) -> bool:
    """A class that starts a flag itself owns it, unless it only overrides a default or hands work to the base."""
    starts_it = any(write.scope.is_function for write in life.first_writes)
    return bool(life.unseen_bases) and (not starts_it or bool(re.search(r"super\(\)\.(?!__init__)", life.cls.text)))


def _spelling(write: Write) -> str | None:
    if isinstance(write.value, ast.Constant):
        return repr(write.value.value)
    return dotted(write.value).rpartition(".")[2] if write.value and is_plain_state(write.value) else None


def _has_word(name: str, words: str) -> bool:
    return bool(re.search(rf"(?:^|_)a?(?:{words})(?:_|$)", name))


def _names(scopes: Iterable[Scope], last: str = "and") -> str:
    return listed(list(dict.fromkeys(scope.name for scope in scopes))[:MAX_NAMED], last)
