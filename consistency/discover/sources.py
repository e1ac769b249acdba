"""Which Python files are the project's own, kept by hand."""

import os
import re
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from consistency.git.repository import decode_path
from consistency.git.trees import Tree
from consistency.rules.patterns import is_literal

_BY_PATH = {
    "vendored": re.compile(
        r"(?i)(^|/)(_?vendor(ed)?|(third|3rd)[_-]?party|extern|(site|dist)-packages|node_modules|\.?venv|\.tox)/"
    ),
    "test": re.compile(
        r"(?i)(^|/)((\w+[_-]|unit|doc)?tests?|tests?[_-][\w-]+|testdata)/"
        r"|(^|/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$"
    ),
    "generated": re.compile(r"(?i)(^|/)_*generated_*/|(^|/)migrations/(\d|versions/)|_(pb2|pb2_grpc|generated)\.py$"),
}
_GENERATED_MARK = re.compile(
    rb"(?im)@generated|^\W*(?:warning\W+|note\W+)?(?:"
    rb"(?:auto-?|automatically |machine[ -]|code |file )?generated (?:automatically )?(?:by|from|with|file|code)\b"
    rb"|this (?:file|code|module) (?:is|was|has been) (?:auto-?|automatically |machine[ -])?generated\b"
    rb"|auto-?generated\b|do not (?:edit|modify)(?: this file| by hand| manually| directly|\W*$))"
)
_HEADER_LINES = 30  # room for a licence above the mark
_ASIDE = re.compile(
    r"(?i)^(scripts?|tools|dev|ci|\.\w+)/|(^|/)(examples?|samples?|demos?|tutorials?|docs?|benchmarks?|notebooks?)/"
    r"|deprecated"
)


def is_nameable(path: str) -> bool:
    """Whether rules can name just this file. Their patterns have no escapes."""
    return path.isprintable() and is_literal(path) and "\\" not in path and "::" not in path


def reason_to_leave_out(path: str) -> str | None:
    if not is_nameable(path):
        return "oddly named"
    return next((reason for reason, pattern in _BY_PATH.items() if pattern.search(path)), None)


def is_marked_generated(data: bytes) -> bool:
    return bool(_GENERATED_MARK.search(b"\n".join(data[:4000].splitlines()[:_HEADER_LINES])))


def is_aside(path: str) -> bool:
    """Examples, scripts and deprecated code are often copies with no duty to stay alike."""
    return bool(_ASIDE.search(path))


def marked_in_attributes(tree: Tree, paths: Sequence[str]) -> dict[str, str]:
    """The files that `.gitattributes` calls `linguist-vendored` or `linguist-generated`, with the reason."""
    if not any(path.endswith(".gitattributes") for path in tree.entries):
        return {}
    repository = tree.repository
    names = b"".join(os.fsencode(path) + b"\0" for path in paths)
    query = "check-attr", "-z", "--stdin", "linguist-vendored", "linguist-generated"
    if tree.commit:
        with TemporaryDirectory() as folder:  # `check-attr --source` needs git 2.40
            index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            repository.run("-c", "core.splitIndex=false", "read-tree", tree.commit, env=index)
            answer = repository.run(*query, "--cached", stdin=names, env=index)
    else:
        answer = repository.run(*query, stdin=names)
    fields = decode_path(answer).split("\0")
    rows = zip(fields[::3], fields[1::3], fields[2::3], strict=False)
    return {path: name.removeprefix("linguist-") for path, name, value in rows if value in ("set", "true")}
