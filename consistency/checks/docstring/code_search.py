"""Searches the code of a whole revision as text, since parsing it all would take too long."""

import posixpath
import re
import sys
from functools import cached_property, lru_cache
from itertools import chain

from consistency.git.trees import Tree
from consistency.outline.lexer import LEXEME
from consistency.rules.patterns import is_python, is_test

# Files that a program runs or is configured by. Prose and data say nothing of what the code does.
_CODE = (
    r"(?:^|/)(?:[^./]+|Dockerfile[^/]*|\.env[^/]*)$|\.(?:py[ix]?|sh|bash|zsh|bat|ps1|sub|slurm|sbatch|ya?ml|toml|ini|cfg"
    r"|conf|env|mk|cmake|dockerfile|j2|tf|[ch](?:pp)?|cc|cuh?|rs|go|[jt]sx?|java|rb|lua)$"
)
_PROSE = r"(?i)(?:^|/)(?:readme|changes|changelog|news|history|license|notice|authors)$"
_IMPORT = r"\n[ \t]*(?:import (\w[\w.]*)(?=(?: as \w+)? *[\n#])|from (\w[\w.]*) import (\([^)]*|.*))"


def is_code(path: str) -> bool:
    return bool(re.search(_CODE, path)) and not re.search(_PROSE, path)


class CodeSearch:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._answers: dict[tuple[str, tuple[str, ...], bool], bool] = {}

    def code(self, path: str) -> str:
        """The file without its comments, docstrings and messages."""
        return _without_remarks(self.tree.text(path), is_python(path))

    @cached_property
    def code_files(self) -> list[str]:
        return sorted(filter(is_code, self.tree.entries), key=lambda path: not path.endswith(".py"))

    def file_has(self, path: str, needle: str, patterns: tuple[str, ...]) -> bool:
        """Whether the file's code holds the text and matches all the patterns."""

        def fits(text: str) -> bool:
            return needle in text and all(re.search(pattern, text) for pattern in patterns)

        return fits(self.tree.text(path)) and fits(self.code(path))

    def has(self, needle: str, patterns: tuple[str, ...], asker: str, tests: bool = False) -> bool:
        """Whether any file does. Tests count if a test asks."""
        key = needle, patterns, tests or is_test(asker)
        if key not in self._answers:
            paths = chain([asker], self.code_files if key[2] else self._program_files)
            self._answers[key] = any(self.file_has(path, needle, patterns) for path in paths)
        return self._answers[key]

    @cached_property
    def _program_files(self) -> list[str]:
        return [path for path in self.code_files if not is_test(path)]

    @cached_property
    def dependencies(self) -> frozenset[str]:
        """Other people's packages that the code imports, in lower case and without the standard library."""
        imported = {module.partition(".")[0] for module, _ in self._imports}
        return frozenset(map(str.lower, imported - self._importable - sys.stdlib_module_names))

    @cached_property
    def borrowed_names(self) -> frozenset[str]:
        """The names that it imports from those packages, and those of their submodules."""
        theirs = (f"{m} {names}" for m, names in self._imports if m.partition(".")[0].lower() in self.dependencies)
        return frozenset(re.findall(r"\w+", " ".join(theirs))) - {"as"}

    @cached_property
    def _imports(self) -> set[tuple[str, str]]:
        found = (match for path in self.tree.python_files for match in re.findall(_IMPORT, f"\n{self.tree.text(path)}"))
        return {(whole or module, names) for whole, module, names in found}

    @cached_property
    def _importable(self) -> set[str]:
        """Own packages, and scripts beside which they are run. An adapter deep in a package hides no dependency."""
        names = set()
        for path in self.tree.python_files:
            folder, name = posixpath.split(path.removesuffix(".py"))
            while folder and f"{folder}/__init__.py" in self.tree:
                folder, name = posixpath.split(folder)
            is_script = f"{posixpath.dirname(path)}/__init__.py" not in self.tree
            names |= {path.removeprefix("src/").partition("/")[0], name if is_script or folder.count("/") < 1 else ""}
        return names


@lru_cache(maxsize=256)
def _without_remarks(text: str, in_python: bool) -> str:
    if not in_python:
        return re.sub(r"(?m)(?:^|[ \t])(?:#|//).*", "", text)
    kept, position, depth, last_end = [], 0, 0, -1
    for lexeme in LEXEME.finditer(text):
        kind, start = lexeme.lastgroup, lexeme.start()
        if kind == "mark":
            depth = max(depth + (lexeme[0] in "([{") - (lexeme[0] in ")]}"), 0)
        opens_statement = kind == "string" and not depth and _starts_line(text, last_end, start)
        is_sentence = kind == "string" and lexeme[0].count(" ") > 2 and not re.search(r"[$=(\n]", lexeme[0])
        if kind == "comment" or opens_statement or is_sentence:
            kept.append(text[position:start])
            position = lexeme.end()
        if lexeme[0] != "\ufeff":
            last_end = lexeme.end()
    return "".join([*kept, text[position:]])


def _starts_line(text: str, last_end: int, start: int) -> bool:
    return last_end < 0 or ("\n" in text[last_end:start] and text[last_end - 1] != "\\")
