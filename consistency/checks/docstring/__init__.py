"""The `docstring` check: a docstring names a variable, an option or a helper that the code does not have."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher, get_close_matches
from fnmatch import fnmatchcase

from consistency.checks.context import Context
from consistency.checks.docstring.claims import NAME, Claim, claims_in, docstrings
from consistency.checks.docstring.code_search import CodeSearch, is_code
from consistency.checks.docstring.exemptions import (
    is_about_others,
    is_history,
    is_well_known,
    runs_other_program,
)
from consistency.checks.docstring.lookup import is_backed, private_names, read_instead
from consistency.checks.faults import Fault, Skipping, introduced, listed
from consistency.findings import Finding, Severity
from consistency.git.comparison import Comparison
from consistency.outline.module import Module
from consistency.outline.project import Project
from consistency.rules.groups import Group
from consistency.rules.model import FileRule, Rules
from consistency.rules.patterns import is_python, matches_any

MAX_INSTEAD = 3

_SAYS = {
    "variable": "the environment variable `{}`, which no code reads",
    "setting": "`{}`, which no code reads or defines",
    "option": "the option `{}`, which no code accepts",
    "helper": "`{}`, which the code does not have",
}


def run(context: Context) -> Iterator[Finding]:
    rule, comparison = context.rules.docstrings, context.comparison
    if rule.severity is Severity.OFF:
        return
    old, new = comparison.base, comparison.head
    search = CodeSearch(new)
    covered = _covered(context.new, rule)
    removed, lost = _words_removed(comparison, search)
    paths = [p for p in covered if p in comparison.touched or (lost and any(word in new.text(p) for word in lost))]
    prefixes = tuple(word for word in lost if word.endswith("_"))

    def is_affected(claim: Claim) -> bool:
        module, text = claim.scope.module, claim.docstring.text
        is_new = module.source.text.count(text) > old.text(module.path).count(text)
        spellings = {claim.name, claim.name.lower(), claim.name.lstrip("-").replace("-", "_")}
        return is_new or bool(spellings & removed) or claim.name.startswith(prefixes)

    def was_ours(claim: Claim) -> bool:
        """Code that the change removed was this program's, whatever else the docstring mentions."""
        return claim.name in lost and _was_defined(claim, comparison)

    now: list[Fault] = []
    for path in paths:
        with context.skipping_unreadable(path):
            claims = filter(is_affected, _claims(context.new.module(path)))
            now += _faults(claims, context.new, search, rule, was_ours)

    def before() -> Iterator[Fault]:
        names, old_search = {fault.gist[0] for fault in now}, CodeSearch(old)
        for path in dict.fromkeys([*(fault.scope.module.path for fault in now), *sorted(comparison.touched)]):
            mentions = path.endswith(".py") and any(name in old.text(path) for name in names)
            if mentions and (module := context.old.find_module(path)):
                yield from _faults((c for c in _claims(module) if c.name in names), context.old, old_search, rule)

    for fault in introduced(context, now, before):
        yield fault.finding("docstring", rule.severity)


def standing(project: Project, rules: Rules, groups: list[Group], skipping: Skipping) -> Iterator[Finding]:
    rule, search = rules.docstrings, CodeSearch(project.tree)
    for path in _covered(project, rule) if rule.severity is not Severity.OFF else ():
        with skipping(path):
            for fault in _faults(_claims(project.module(path)), project, search, rule):
                yield fault.finding("docstring", rule.severity)


def _covered(project: Project, rule: FileRule) -> list[str]:
    python = filter(is_python, project.tree.entries)
    return [path for path in python if matches_any(rule.files, path) and project.tree.is_regular(path)]


def _claims(module: Module) -> Iterator[Claim]:
    for scope, docstring in docstrings(module):
        yield from claims_in(scope, docstring)


def _words_removed(comparison: Comparison, search: CodeSearch) -> tuple[set[str], set[str]]:
    """Every word on a removed line, and those of them that a claim could name and that left their file's code."""
    removed: set[str] = set()
    lost: set[str] = set()
    for path in filter(is_code, comparison.touched):
        lines = set(comparison.base.text(path).split("\n")) - set(comparison.head.text(path).split("\n"))
        text = "\n".join(lines)
        words = set(re.findall(r"--[\w-]+|\w+", text))
        removed |= words
        for word in words:
            is_name = NAME.fullmatch(word.rstrip("_")) and (not word.isalpha() or re.search(rf"""["'$]{word}""", text))
            if is_name and not search.file_has(path, word, (rf"{word}\b(?<!\w{word})",)):
                lost.add(word)
    return removed, lost


def _was_defined(claim: Claim, comparison: Comparison) -> bool:
    definition = rf"""def {claim.name}\(|(?:add_argument|option|get|getenv|environ)[(\[][^)\]]*["']{claim.name}["']"""
    paths = (path for path in comparison.touched if path.endswith(".py"))
    return any(re.search(definition, comparison.base.text(path)) for path in paths)


def _faults(
    claims: Iterable[Claim],
    project: Project,
    search: CodeSearch,
    rule: FileRule,
    was_ours: Callable[[Claim], bool] = lambda claim: False,
) -> Iterator[Fault]:
    reported = set()
    for claim in claims:
        if claim.is_mention and not was_ours(claim):
            continue
        is_listed = any(fnmatchcase(claim.name, glob) for glob in rule.external)
        if (claim.scope, claim.name) in reported or is_listed or is_history(claim):
            continue
        if claim.kind in ("variable", "setting") and is_well_known(claim.name, project.tree):
            continue
        if runs_other_program(claim, search):
            continue
        if not is_backed(claim, search) and (was_ours(claim) or not is_about_others(claim, search)):
            reported.add((claim.scope, claim.name))
            yield _fault(claim, project)


def _fault(claim: Claim, project: Project) -> Fault:
    subject = f"`{claim.scope.symbol}`" if claim.scope.symbol else "the module"
    instead = _instead(claim, project)
    return Fault(
        (claim.name,),
        claim.scope,
        claim.line,
        title=f"Docstring names `{claim.name}`",
        message=f"The docstring of {subject} names {_SAYS[claim.kind].format(claim.name)}.{instead}",
        evidence=(f"`{claim.name}` is not in this code, in what it calls, or in the repository's other code.",),
        advice="Correct the docstring. If the name belongs to other software, list it under `docstrings.external`.",
    )


def _instead(claim: Claim, project: Project) -> str:
    if claim.kind == "helper":
        close = get_close_matches(claim.name, private_names(claim, project), n=1)
        return f" The nearest name is `{close[0]}`." if close else ""
    reads = {name: scope for name, scope in read_instead(claim, project).items() if name not in claim.docstring.text}
    spelling = claim.name.lower().replace("-", "_")
    names = sorted(reads, key=lambda name: -SequenceMatcher(None, spelling, name.lower().replace("-", "_")).ratio())
    if claim.kind == "option":  # an option is far more often mistaken for another than for a variable
        names = [name for name in names if name.startswith("--") or reads[name] is claim.scope]
    if not names:
        return ""
    reader = reads[names[0]]
    shown = [name for name in names if reads[name] is reader]
    if len(shown) > MAX_INSTEAD:  # among many, only a similar name can be the one meant
        close = get_close_matches(claim.name, shown, n=1, cutoff=0.7)
        return f" The nearest name is `{close[0]}`." if close else ""
    return f" {f'`{reader.symbol}`' if reader.symbol else 'The module'} reads {listed(shown)} instead."
