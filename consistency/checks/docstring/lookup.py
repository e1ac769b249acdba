"""Looks for the code behind a docstring's claim, and for what the code does instead."""

import ast
import re
from collections.abc import Iterator

from consistency.checks.docstring.claims import Claim
from consistency.checks.docstring.code_search import CodeSearch
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.tokens import dotted

# How far calls are followed to find what is read instead.
MAX_DEPTH = 3
MAX_CALLEES = 20  # at each depth

_DERIVES_OPTIONS = (
    r"(?:import|from) (?:typer|tyro|fire|absl|simple_parsing|jsonargparse|draccus)\b|[a-z]ArgumentParser\b"
    r"""|["']--(?:\{|%s|["'] *\+)"""
)
_DERIVES_VARIABLES = r"BaseSettings|(?:environ|getenv).*\.upper\(\)"


def is_backed(claim: Claim, search: CodeSearch) -> bool:
    """Whether any code has the name. Docstrings, comments and messages are no evidence, nor what tests set."""
    here = claim.scope.module.path
    if any(search.has(needle, patterns, here, tests=claim.kind == "helper") for needle, patterns in _forms(claim)):
        return True
    if claim.kind != "option":
        return False
    # Some libraries make an option of each field or parameter.
    field = claim.name[2:].replace("-", "_").removeprefix("no_")
    declared = rf"""{field}(?<!\w{field})\s*[:,=)"']"""
    return search.has(field, (declared,), here) and search.has("", (_DERIVES_OPTIONS,), here)


def read_instead(claim: Claim, project: Project) -> dict[str, Scope]:
    """The variables and options that the documented code reads, each with the function that does."""
    found: dict[str, Scope] = {}
    for scope in _reachable(claim.scope, project):
        for statement in scope.statements:
            for node in statement.nodes:
                if name := _input_read(node, scope):
                    found.setdefault(name, scope)
    return found


def private_names(claim: Claim, project: Project) -> list[str]:
    """Those that the claim could have meant: of its class, its module, and what the function calls."""
    cls = claim.scope if claim.scope.is_class else claim.scope.owner
    holders = [claim.scope.module.top, *(project.lineage(cls) if cls else ())]
    names = [member.name for holder in holders for member in holder.members.values()]
    names += [word.rpartition(".")[2] for word in sorted(claim.scope.words)]
    return [name for name in dict.fromkeys(names) if re.fullmatch(r"_[a-z]\w+", name) and name != claim.scope.name]


def _forms(claim: Claim) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each way for a file to have the name: a cheap text to look for, and patterns that must all match."""
    name = claim.name
    if claim.kind == "option":
        for spelling in (name[2:], re.sub(r"^no[-_]", "", name[2:])):
            for literal in (f"--{spelling}", f"--{spelling.replace('-', '_')}"):
                # In a command, argparse takes any prefix of an option.
                yield literal, (literal if claim.command else rf"{literal}(?![\w-])",)
            yield spelling, (rf"""["']{spelling}=?["']""", r"getopt|_options = ")
        return
    yield name, (rf"{name}\b(?<!\w{name})",)
    if claim.kind == "helper":
        return
    yield name.lower(), (rf"{name.lower()}\b", _DERIVES_VARIABLES)
    parts = name.split("_")
    for cut in range(1, len(parts)):  # a name that is put together: `f"APP_{key}"`, `env_prefix="APP_"`
        head, tail = "_".join(parts[:cut]), "_".join(parts[cut:])
        yield f"{head}_", (rf"""{head}_(?<=["']{head}_)(?:["'](?: *\+|\s*\n)|\{{|%s)""", r"environ|getenv")
        yield "env_prefix", (rf"""env_prefix\s*=\s*["'](?i:{head})_["']""",)
        yield "envvar_prefix", (rf"""envvar_prefix["']?\s*[=:]\s*["']{head}["']""",)
        yield f"_{tail}", (rf"""(?:["']\{{[^{{}}]*\}}|["']%s|\+ *["'])_{tail}["']""", r"environ|getenv")


def _reachable(start: Scope, project: Project) -> list[Scope]:
    """Nearest first. A module speaks for its own code, and a class for its methods and what they call."""
    found = layer = list(start.walk())
    for _ in range(MAX_DEPTH if start.symbol else 0):
        called = (c for scope in layer for statement in scope.statements for c in project.callees(statement, scope))
        layer = [callee for callee in dict.fromkeys(called) if callee not in found][:MAX_CALLEES]
        found = found + layer
    return found


def _input_read(node: ast.AST, scope: Scope) -> str | None:
    match node:
        case ast.Constant(value=str() as text) if re.fullmatch(r"--[a-z][\w-]*[a-z\d]", text):
            return text if re.search(r"argv|add_argument|add_option|\.option\(|Option\(", scope.text) else None
        case ast.Subscript(slice=key, ctx=ast.Load()) if dotted(node.value).endswith("environ"):
            return _text(key, scope)
        case ast.Call(args=[key, *_]) if dotted(node.func).endswith(("environ.get", "getenv")):
            return _text(key, scope)
    return None


def _text(node: ast.expr, scope: Scope) -> str | None:
    """A string, or the module's constant that holds one."""
    if isinstance(node, ast.Name):
        values = (getattr(s.node, "value", None) for s in scope.module.top.statements if node.id in s.writes)
        node = next(filter(None, values), node)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None
