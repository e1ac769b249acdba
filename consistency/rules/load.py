"""Finds the rules file and turns it into `Rules`, reporting every mistake at once."""

import os
import posixpath
import shlex
from collections.abc import Sequence

from consistency.errors import InputError, did_you_mean
from consistency.findings import Severity
from consistency.git.trees import Tree, WorkTree
from consistency.rules import patterns
from consistency.rules.document import MAX_BYTES, Node, read_document
from consistency.rules.groups import unmatched_members
from consistency.rules.model import FileRule, GroupRule, MemberRule, Requirement, Rules, RulesError
from consistency.rules.schema import SCHEMA, validate

DEFAULT_PATHS = ("rules.yaml", ".github/rules.yaml")

Mistakes = list[tuple[int, str]]


def load_rules(path: str | None, head: Tree, *others: Tree) -> Rules:
    """From a file on disk, else from `head`. Each member must exist in one of the trees."""
    trees = (head, *others)
    if path is not None:
        return parse_rules(read_rules_file(path), path, trees)
    for name in DEFAULT_PATHS:
        if head.is_regular(name):
            return parse_rules(head.read(name), name, trees)
    if head.repository.has_work_tree:  # new or ignored rules, tried on a commit or on the index
        for name in DEFAULT_PATHS:
            if os.path.isfile(on_disk := head.repository.on_disk(name)):
                return parse_rules(read_rules_file(on_disk), name, trees)
    where = "the repository's root" if isinstance(head, WorkTree) else "the root of the head"
    raise InputError(
        f"Found no `rules.yaml` or `.github/rules.yaml` at {where}. Run `consistency init` to write one, "
        "give `--rules FILE`, or name two sibling files: `consistency check A.py B.py`."
    )


def parse_rules(data: bytes, path: str, trees: Sequence[Tree] = ()) -> Rules:
    """With `trees`, a member that is in none of them is a mistake too."""
    mistakes: Mistakes = []
    top = _mapping(validate(read_document(data, path, mistakes), SCHEMA, "The file", mistakes))
    groups = tuple(_group(node, mistakes) for node in _items(top.get("groups")))
    first_lines: dict[str, int] = {}
    for group in groups:
        if group.name and group.name in first_lines:
            mistakes.append((group.line, f"The group on line {first_lines[group.name]} is named `{group.name}` too."))
        first_lines.setdefault(group.name, group.line)
    rules = Rules(path, groups, _file_rule(top.get("docstrings"), mistakes), _file_rule(top.get("lifecycle"), mistakes))
    if not (mistakes or groups or rules.file_globs):
        mistakes.append((1, "The file asks for no check. Add `groups`, `docstrings` or `lifecycle`."))
    if trees:
        mistakes += unmatched_members(rules, trees)
    if mistakes:
        raise RulesError(path, mistakes)
    return rules


def rules_for_files(names: Sequence[str], directory: str, trees: Sequence[Tree]) -> Rules:
    """One group of the files named on the command line, which are relative to `directory`."""
    mistakes: Mistakes = []
    members = []
    for name in names:
        path, separator, selector = name.partition("::")
        relative = trees[0].repository.path_of(path, directory)
        members.append(_member(Node(relative + separator + selector, 0), mistakes))
    if len(set(members)) < 2:
        raise InputError(
            "A group needs two or more different files. Name the siblings too, or none to use the rules. "
            f"`consistency siblings {shlex.quote(names[0])}` shows those that the rules give it."
        )
    rules = Rules("the command line", (GroupRule("files", tuple(members), title="Sibling File"),))
    if mistakes := mistakes or unmatched_members(rules, trees):
        raise RulesError(rules.path, mistakes)
    return rules


def read_rules_file(path: str, option: str = "--rules") -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the rules file `{path}`: {error.strerror}. Check `{option}`.") from None


def _group(node: Node, mistakes: Mistakes) -> GroupRule:
    keys = _mapping(node)
    name = _text(keys.get("name"))
    members = tuple(member for item in _items(keys.get("files")) if (member := _member(item, mistakes)).pattern)
    # Sizes count rejected entries too, and those have been reported.
    is_alone = len(members) == 1 and keys["files"].size == 1 + _items(keys["files"])[0].size
    if is_alone and not patterns.has_wildcard(members[0].pattern):
        mistakes.append((members[0].line, "A group needs two or more files. Add the sibling."))
    _check_members(members, mistakes)
    return GroupRule(
        name,
        members,
        title=_text(keys.get("title")) or name,
        why=_text(keys.get("why")).strip(),
        checks={check: Severity(_text(level)) for check, level in _mapping(keys.get("checks")).items()},
        aliases=tuple(map(_texts, _items(keys.get("aliases")))),
        ignore=_texts(keys.get("ignore")),
        require=tuple(map(_requirement, _items(keys.get("require")))),
        leader=_leader(keys["leader"], members, mistakes) if "leader" in keys else None,
        line=node.line,
        exclude=_patterns(keys.get("exclude"), mistakes),
    )


def _member(node: Node, mistakes: Mistakes) -> MemberRule:
    keys = _mapping(node)
    path, separator, selector = _text(keys.get("path", node)).partition("::")
    if separator and not (selector and patterns.is_python(path)):
        mistakes.append((node.line, "`::` goes between a Python file and a class or function: `main.py::Memory`."))
    companions = _patterns(keys.get("with"), mistakes)
    return MemberRule(path and _pattern(path, node.line, mistakes), selector or None, companions, node.line)


def _patterns(node: Node | None, mistakes: Mistakes) -> tuple[str, ...]:
    return tuple(filter(None, (_pattern(_text(item), item.line, mistakes) for item in _items(node))))


def _pattern(text: str, line: int, mistakes: Mistakes) -> str:
    pattern = _normal(text)
    if f"{pattern}/".startswith(("/", "../")):
        mistakes.append((line, f"`{text}` is outside the repository. Give a path from its root."))
        return ""
    if patterns.wildcard_count(pattern) > patterns.MAX_WILDCARDS:
        mistakes.append((line, f"`{text}` has more than the limit of {patterns.MAX_WILDCARDS} wildcards."))
        return ""
    return pattern


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _check_members(members: tuple[MemberRule, ...], mistakes: Mistakes) -> None:
    names = frozenset().union(*(patterns.placeholders(str(member)) for member in members))
    seen = set()
    for member in members:
        if str(member) in seen:
            mistakes.append((member.line, f"`{member}` is listed twice in this group. Keep one."))
        seen.add(str(member))
        if (own := patterns.placeholders(str(member))) and own != names:
            lacking = ", ".join(f"`{{{name}}}`" for name in sorted(names - own))
            mistakes.append((member.line, f"`{member}` lacks {lacking}. Use the same placeholders in every pattern."))


def _leader(node: Node, members: tuple[MemberRule, ...], mistakes: Mistakes) -> MemberRule | None:
    name = _normal(_text(node))
    leader = next((member for member in members if str(member) == name), None)
    if leader is None:
        mistakes.append(
            (node.line, f"`leader` must repeat an entry of `files`.{did_you_mean(name, map(str, members))}")
        )
    return leader


def _requirement(node: Node) -> Requirement:
    keys = _mapping(node)
    flag = _text(keys.get("guard") or keys.get("sets")).removeprefix("self.")
    return Requirement("guard" if "guard" in keys else "sets", flag, _texts(keys.get("in")), node.line)


def _file_rule(node: Node | None, mistakes: Mistakes) -> FileRule:
    keys = _mapping(node)
    files = _patterns(keys.get("files"), mistakes)
    severity = Severity(_text(keys.get("severity")) or Severity.WARNING)
    return FileRule(files, _texts(keys.get("external")), severity, node.line if node else 0)


def _mapping(node: Node | None) -> dict[str, Node]:
    return node.value if node and isinstance(node.value, dict) else {}


def _items(node: Node | None) -> list[Node]:
    return node.value if node and isinstance(node.value, list) else []


def _text(node: Node | None) -> str:
    return node.value if node and isinstance(node.value, str) else ""


def _texts(node: Node | None) -> tuple[str, ...]:
    return tuple(map(_text, _items(node)))
