"""The rules, as the rest of the program sees them."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from types import MappingProxyType
from typing import Literal, NamedTuple

from consistency.errors import InputError
from consistency.findings import Confidence, Severity

DEFAULT_SEVERITIES = {
    "guard": Severity.ERROR,
    "flag": Severity.ERROR,
    "signature": Severity.WARNING,
    "code": Severity.WARNING,
    "definition": Severity.WARNING,
    "lifecycle": Severity.WARNING,
    "require": Severity.ERROR,
    "docstring": Severity.WARNING,
    "touch": Severity.WARNING,  # between two Python files, only if the group names it under `checks`
}
RATED_CHECKS = ("guard", "flag", "signature", "code", "definition")  # their findings have a confidence


class MemberRule(NamedTuple):
    pattern: str
    selector: str | None = None  # what follows `::`
    companions: tuple[str, ...] = ()
    line: int = 0

    def __str__(self) -> str:
        return f"{self.pattern}::{self.selector}" if self.selector else self.pattern


class Requirement(NamedTuple):
    kind: Literal["guard", "sets"]
    flag: str
    functions: tuple[str, ...]  # globs
    line: int = 0


class GroupRule(NamedTuple):
    name: str
    members: tuple[MemberRule, ...]
    title: str = ""
    why: str = ""
    checks: Mapping[str, Severity] = MappingProxyType({})  # only those that the file names
    aliases: tuple[tuple[str, ...], ...] = ()
    ignore: tuple[str, ...] = ()
    require: tuple[Requirement, ...] = ()
    leader: MemberRule | None = None
    line: int = 0
    exclude: tuple[str, ...] = ()  # globs of files that are neither members nor companions

    def severity(self, check: str) -> Severity:
        if check == "definition" and check not in self.checks:  # a group that compares no code asks for no methods
            if self.checks.get("signature") is self.checks.get("code") is Severity.OFF:
                return Severity.OFF
        return self.checks.get(check, DEFAULT_SEVERITIES[check])

    def is_on(self, check: str) -> bool:
        return self.severity(check) is not Severity.OFF

    def severity_at(self, check: str, confidence: Confidence) -> Severity:
        """One that the rules name holds whatever the confidence."""
        if check in self.checks or confidence is Confidence.HIGH:
            return self.severity(check)
        return Severity.WARNING if confidence is Confidence.MEDIUM else Severity.NOTE

    def same_names(self, name: str) -> tuple[str, ...]:
        """The name, then those that `aliases` give the same meaning."""
        return tuple(dict.fromkeys([name, *(other for names in self.aliases if name in names for other in names)]))

    def ignores(self, symbol: str | None) -> bool:
        return symbol is not None and any(names_function(glob, symbol) for glob in self.ignore)


class FileRule(NamedTuple):
    """The `docstrings` or the `lifecycle` section."""

    files: tuple[str, ...] = ()
    external: tuple[str, ...] = ()
    severity: Severity = Severity.WARNING
    line: int = 0


class Rules(NamedTuple):
    path: str  # as shown in messages
    groups: tuple[GroupRule, ...] = ()
    docstrings: FileRule = FileRule()
    lifecycle: FileRule = FileRule()

    @property
    def file_globs(self) -> tuple[str, ...]:
        """Of the checks that need no group."""
        return (*self.docstrings.files, *self.lifecycle.files)


class RulesError(InputError):
    """Every mistake in one rules file, as (line, message)."""

    def __init__(self, path: str, mistakes: list[tuple[int, str]]) -> None:
        self.mistakes = sorted(dict.fromkeys(mistakes), key=lambda mistake: mistake[0])
        super().__init__("\n".join(f"{path}:{line}: {text}" if line else text for line, text in self.mistakes))


def names_function(glob: str, symbol: str) -> bool:
    """Whether a glob matches `Class.method`, in full or by its last part."""
    return fnmatchcase(symbol, glob) or fnmatchcase(symbol.rpartition(".")[2], glob)
