"""Which functions of a group's members each `require` entry speaks of."""

from collections.abc import Iterator
from functools import cached_property

from consistency.checks.faults import Skipping
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.presence.requirements import Inspector, Proof
from consistency.rules.groups import Group, Member
from consistency.rules.model import GroupRule, Requirement, names_function


class Obligation:
    """One entry, as it applies to one function of one class."""

    def __init__(
        self, rule: GroupRule, entry: Requirement, member: Member, cls: Scope | None, function: Scope, project: Project
    ) -> None:
        self.rule = rule
        self.entry = entry
        self.member = member
        self.cls = cls  # which may inherit the function
        self.function = function
        self.globs = _globs(rule, entry, cls, function)
        self.inspector = Inspector(project, rule.same_names(entry.flag), cls)

    @cached_property
    def proof(self) -> Proof | None:
        return (self.inspector.guard if self.entry.kind == "guard" else self.inspector.write)(self.function)

    @cached_property
    def is_broken(self) -> bool:
        ignored = any(map(self.rule.ignores, _symbols(self.cls, self.function)))
        return not (ignored or _refuses(self.function) or self.proof or self._does_nothing)

    def is_twin(self, other: "Obligation") -> bool:
        return other.function.name in self.rule.same_names(self.function.name)

    @property
    def _does_nothing(self) -> bool:
        """An empty function has no work to guard, but a transition must still be made."""
        return self.function.is_stub and self.entry.kind == "guard"


def obligations(group: Group, project: Project, skipping: Skipping, at_base: bool = False) -> Iterator[Obligation]:
    for member in group.members:
        path = member.old_path if at_base else member.new_path
        if not (path and member.is_python):
            continue
        with skipping(path):
            selected = project.module(path).find(member.selector)
            functions = list(_functions(selected, group.rule, project)) if selected else []
            for entry in group.rule.require:
                for cls, function in functions:
                    if _globs(group.rule, entry, cls, function):
                        yield Obligation(group.rule, entry, member, cls, function, project)


def _functions(selected: Scope, rule: GroupRule, project: Project) -> Iterator[tuple[Scope | None, Scope]]:
    """Each function that the member offers, with the class that it runs in."""
    if selected.is_function:
        yield selected.owner, selected
        return
    classes = [selected] if selected.is_class else _subjects(selected, rule, project)
    for cls in classes:
        heirs = [other for other in classes if cls in project.lineage(other)[1:] and _adds_code(other)]
        bare = not _adds_code(cls) and any(base in classes for base in project.lineage(cls)[1:])
        for name, method in () if bare else _methods(cls, project).items():
            # A subclass may supply the hooks that an inherited method calls, so it is judged there.
            if not any(project.method(heir, name) is method for heir in heirs):
                yield cls, method
    if not selected.is_class:
        taken = {name for cls in classes for name in _methods(cls, project)}
        yield from ((None, f) for f in selected.members.values() if f.is_function and f.name not in taken)


def _subjects(top: Scope, rule: GroupRule, project: Project) -> list[Scope]:
    """The classes that the contract is about: `__init__` alone must not draw in every helper class of the file."""
    classes = top.module.classes
    flags = [name for entry in rule.require for name in rule.same_names(entry.flag)]

    def is_named(cls: Scope) -> bool:
        return any(
            "." in glob or not method.name.startswith("__")
            for method in _methods(cls, project).values()
            for entry in rule.require
            for glob in _globs(rule, entry, cls, method)
        )

    found = [cls for cls in classes if is_named(cls) or any(f"self.{flag}" in cls.text for flag in flags)]
    return found or sorted(classes, key=lambda cls: len(cls.members))[-1:]


def _methods(cls: Scope, project: Project) -> dict[str, Scope]:
    return {name: m for base in reversed(project.lineage(cls)) for name, m in base.members.items() if m.is_function}


def _adds_code(cls: Scope) -> bool:
    return bool(cls.members) or len(getattr(cls.node, "bases", ())) != 1


def _globs(rule: GroupRule, entry: Requirement, cls: Scope | None, function: Scope) -> list[str]:
    """Those of the entry that name the function."""
    symbols = [
        symbol.removesuffix(function.name) + name
        for symbol in _symbols(cls, function)
        for name in rule.same_names(function.name)
    ]
    return [glob for glob in entry.functions if any(names_function(glob, symbol) for symbol in symbols)]


def _symbols(cls: Scope | None, function: Scope) -> list[str]:
    own = function.symbol or ""
    return [own, f"{cls.symbol}.{function.name}"] if cls and cls is not function.owner else [own]


def _refuses(function: Scope) -> bool:
    """Abstract, or raises at once: the member does not really have it."""
    is_abstract = any("abstract" in decorator.text for decorator in function.decorators)
    only_dots = function.is_stub and function.text.rstrip().endswith("...")
    return is_abstract or only_dots or (function.is_stub and bool(function.statements))
