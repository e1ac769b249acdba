"""A member's code at one revision, and which of its scopes answers to a scope of another member."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from consistency.errors import UnreadableError, did_you_mean
from consistency.match.names import are_twins, asynchronous_spellings, name_parts, plain_name, synchronous_spellings
from consistency.match.sequences import overlap
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project, base_names
from consistency.rules import patterns

Aliases = Sequence[Sequence[str]]

SAME_INTERFACE = 0.3  # the overlap of method names at which two classes are siblings
SAME_BODY = 0.7  # the overlap of words at which two functions with different names are siblings


class MemberCode:
    """Raises `UnreadableError` when its file is first needed, if that cannot be read."""

    def __init__(self, project: Project, path: str, selector: str | None, companions: Sequence[str] = ()) -> None:
        self.project = project
        self.path = path
        self.selector = selector
        self.companion_paths = [p for p in companions if p in project.tree and p.endswith((".py", ".pyi"))]

    @cached_property
    def module(self) -> Module:
        return self.project.module(self.path)

    @cached_property
    def companions(self) -> list[Module]:
        return [self.project.module(path) for path in self.companion_paths]

    @cached_property
    def roots(self) -> dict[tuple[str, ...], Scope]:
        """What the selector names, by the values of its placeholders."""
        if self.selector is None:
            return {(): self.module.top}
        found = {}
        for scope in self.module.top.walk():
            if scope.symbol and (values := patterns.match(self.selector, scope.symbol)) is not None:
                if scope.is_async or not patterns.names_async_twins(self.selector):  # `around` is no twin of `round`
                    found[tuple(value for _, value in sorted(values.items()))] = scope
        return found

    def require_selection(self) -> None:
        if not self.roots:
            symbols = [scope.symbol for scope in self.module.top.walk() if scope.symbol]
            hint = did_you_mean(self.selector or "", symbols) or " Correct the name after `::` in the rules."
            raise UnreadableError(self.path, f"has no class or function `{self.selector}`.{hint}")

    def scopes(self) -> Iterator[Scope]:
        """Its own, without the companions'."""
        return (scope for root in self.roots.values() for scope in root.walk())

    @cached_property
    def lines(self) -> frozenset[str]:
        return plain_lines("".join(root.text for root in self.roots.values()))

    def mentions(self, word: str) -> bool:
        """Whether the word is anywhere in its text or its companions'."""
        holders = [module.top for module in (self.module, *self.companions)]
        return any(word in holder.identifiers for holder in holders)


class Counterparts:
    """Pairs the scopes of `ours` with those of `theirs`."""

    def __init__(self, ours: MemberCode, theirs: MemberCode, aliases: Aliases | None = None) -> None:
        """Without `aliases`, the two are one member at the head and at the base."""
        self.ours = ours
        self.theirs = theirs
        self.aliases = aliases or ()
        self._is_one_file_twice = aliases is None
        self._found: dict[Scope, Scope | None] = {}
        for values, root in ours.roots.items():
            if values in theirs.roots or root.owner not in ours.roots.values():  # or else its class pairs it
                self._found[root] = theirs.roots.get(values)

    def of(self, scope: Scope) -> Scope | None:
        if scope not in self._found:
            self._found[scope] = self._find(scope)
        return self._found[scope]

    def same_name(self, ours: str, theirs: str) -> bool:
        if any(ours in names and theirs in names for names in self.aliases):
            return True
        if self._is_one_file_twice:  # ids depend on which functions are taken for renamed
            return plain_name(ours) == plain_name(theirs) or f"a{ours}" == theirs or ours == f"a{theirs}"
        return are_twins(ours, theirs)

    def _find(self, scope: Scope) -> Scope | None:
        if scope is scope.module.top:
            return None
        holder = scope.owner or scope.module.top
        other = self.of(holder)
        if scope.is_class:
            return self._class(scope, holder, other) or self._class_in_companions(scope)
        key = scope.key
        found = other and (self._named(key, holder, other) or self._inherited(key, scope, other))
        return found or self._moved(scope, holder, other)

    def _named(self, key: str, holder: Scope, other: Scope) -> Scope | None:
        ours, exact = holder.members[key], other.members.get(key)
        kind = ours.statement.kind
        if exact and exact.statement.kind == kind:
            if self._is_one_file_twice or _wrapped_twin(ours, holder):
                return exact
            worker = _wrapped_twin(exact, other)
            return worker if worker and worker.key not in holder.members else exact
        twins = [m for name, m in other.members.items() if m.statement.kind == kind and self.same_name(key, name)]
        aliased = [m for m in twins if any(key in names and m.name in names for names in self.aliases)]
        wrappers = {m.name for m in twins if m.name in holder.members and _wrapped_twin(holder.members[m.name], holder)}
        taken = holder.members.keys() - (() if self._is_one_file_twice else wrappers)
        return next(iter(aliased or [m for m in twins if m.name not in taken]), None)

    def _inherited(self, key: str, scope: Scope, other: Scope) -> Scope | None:
        """The sibling's inherited method, unless ours overrides that very method or its twin."""
        if not (other.is_class and scope.owner and base_names(other)):
            return None
        found = self.theirs.project.method(other, key)
        if found is None or found is scope:
            return found
        bases = self.ours.project.lineage(scope.owner)[1:]
        twins = (self.of(base) for base in bases if base.module is scope.module and key in base.members)
        return None if found.owner in bases or found.owner in twins else found

    def _moved(self, scope: Scope, holder: Scope, other: Scope | None) -> Scope | None:
        """A function under another name, or in a companion, with much the same body."""
        candidates = [m for name, m in other.members.items() if name not in holder.members] if other else []
        in_companion = scope.module is not self.ours.module
        if in_companion and self.theirs.selector is None:
            candidates += self.theirs.module.functions
        candidates += [function for module in self.theirs.companions for function in module.functions]

        is_same_file = self.ours.project is not self.theirs.project and self.ours.path == self.theirs.path

        def likeness(candidate: Scope) -> float:
            related = not set(name_parts(scope.name)).isdisjoint(name_parts(candidate.name))
            may_be = candidate.is_function and (related or is_same_file)
            if not may_be or overlap(scope.identifiers, candidate.identifiers) < SAME_BODY / 3:
                return 0.0
            named_alike = candidate.name == scope.name and bool(candidate.owner) == bool(scope.owner)
            if named_alike and not scope.name.startswith("__"):
                return SAME_BODY / 2 + overlap(scope.words, candidate.words)
            return overlap(scope.words, candidate.words) if len(scope.statements) > 2 or is_same_file else 0.0

        best = max(candidates, key=likeness, default=None)
        return best if best and likeness(best) >= SAME_BODY else None

    def _class(self, scope: Scope, holder: Scope, other: Scope | None) -> Scope | None:
        if other is None:
            return None
        if named := self._namesake(scope, holder, other):
            return named
        ours, theirs = (
            [m for m in a.members.values() if m.is_class and not self._namesake(m, a, b)]
            for a, b in ((holder, other), (other, holder))
        )
        best = max(theirs, key=lambda candidate: _class_likeness(scope, candidate), default=None)
        if best is None or _class_likeness(scope, best) < SAME_INTERFACE:
            return None
        return best if max(ours, key=lambda rival: _class_likeness(rival, best), default=scope) is scope else None

    def _namesake(self, cls: Scope, holder: Scope, other: Scope) -> Scope | None:
        named = self._named(cls.key, holder, other)
        if named and (self._is_shell_of(cls, named, holder, other) or self._is_shell_of(named, cls, other, holder)):
            return None
        return named

    def _is_shell_of(self, cls: Scope, namesake: Scope, holder: Scope, other: Scope) -> bool:
        """It has only the name. The namesake's methods are in a base that the other side does not have."""
        bases = (holder.members[name] for name in base_names(cls) if name in holder.members and not cls.members)
        unpaired = (base for base in bases if not self._named(base.key, holder, other))
        return any(overlap(set(base.members), set(namesake.members)) >= SAME_BODY for base in unpaired)

    def _class_in_companions(self, scope: Scope) -> Scope | None:
        in_companion = scope.module is not self.ours.module
        modules = [*self.theirs.companions, *[self.theirs.module] * in_companion]
        return next((found for module in modules if (found := module.find(scope.name)) and found.is_class), None)


def plain_lines(text: str) -> frozenset[str]:
    """Without their indentation, and without what makes them asynchronous."""
    return frozenset(map(str.strip, text.replace("await ", "").replace("async ", "").split("\n")))


def _wrapped_twin(function: Scope, holder: Scope) -> Scope | None:
    """The twin beside it, if it leaves its work to that: `aget` for a `get` that runs `self.aget` on a loop."""
    spellings = (synchronous_spellings if function.is_async else asynchronous_spellings)(function.name)
    twins = (holder.members[name] for name in spellings if name in holder.members and function.is_function)
    return next((twin for twin in twins if twin.naming.tokens[1] in function.words), None)


def _class_likeness(ours: Scope, theirs: Scope) -> float:
    interfaces = [{plain_name(name) for name in (cls.members or cls.bound)} for cls in (ours, theirs)]
    shared = interfaces[0] & interfaces[1]
    if not shared:
        return SAME_INTERFACE * (len(ours.module.classes) == len(theirs.module.classes) == 1)
    naming = overlap(set(name_parts(ours.name)), set(name_parts(theirs.name)))
    score = max(overlap(*interfaces), len(shared) / min(map(len, interfaces)) / 2) + naming / 10
    if _is_main(ours) and _is_main(theirs):  # of two files that the rules call siblings
        return SAME_INTERFACE + score
    if all(name.endswith("__") for name in shared) and not naming:
        return overlap(*interfaces) * overlap(ours.identifiers, theirs.identifiers) / 2
    return score


def _is_main(cls: Scope) -> bool:
    return cls is max(cls.module.classes, key=lambda other: other.statement.last_line - other.line)
