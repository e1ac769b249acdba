"""YAML to plain values that remember their line. Scalars stay text, so a bare `off` or `no` is a word."""

import re
from importlib.util import decode_source
from typing import NamedTuple

import yaml

from consistency.rules.model import RulesError

MAX_BYTES = 2**20
MAX_DEPTH = 20
MAX_VALUES = 200_000  # after aliases are expanded

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Node(NamedTuple):
    value: "str | list[Node] | dict[str, Node] | None"
    line: int  # of its key, for a mapping's value
    size: int = 1


def read_document(data: bytes, path: str, mistakes: list[tuple[int, str]]) -> Node:
    """Raises on what stops the reading, and adds lesser mistakes to `mistakes`."""
    if len(data) > MAX_BYTES:
        raise RulesError(path, [(1, f"The file is larger than the limit of {MAX_BYTES // 2**20} MiB.")])
    text = _decode(data, path).replace("\f", "")
    if control := yaml.reader.Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise RulesError(path, [(line, f"YAML does not allow the character U+{ord(control[0]):04X}. Remove it.")])
    text = re.sub(r"(?<!\w)\xa0|\xa0(?!\w)", " ", text)  # no-break spaces, pasted from a web page
    if fence := re.match(r"(?:\s*\n)?(?=```|~~~)", text):
        raise RulesError(path, [(fence[0].count("\n") + 1, "Remove the Markdown code fence around the rules.")])
    failures = []
    # YAML forbids tabs in indentation, but editors write them: take the first width that parses.
    for width in (2, 4, 8) if "\t" in text else (2,):
        reader = _Reader(_expand_tabs(text, width), path)
        try:
            document = reader.document()
        except yaml.YAMLError as error:
            failures.append(error)
        else:
            mistakes += reader.mistakes
            return document
    mark = getattr(failures[0], "problem_mark", None)
    problem = getattr(failures[0], "problem", None) or str(failures[0]).splitlines()[0]
    cure = "Check the indentation, and quote text that holds `:`, `#`, `{` or a leading `*`."
    raise RulesError(path, [(mark.line + 1 if mark else 1, f"Not valid YAML: {problem}. {cure}")])


def _expand_tabs(text: str, width: int) -> str:
    return re.sub(r"(?m)^[ -]*\t[ \t]*", lambda indent: indent[0].expandtabs(width), text)


def _decode(data: bytes, path: str) -> str:
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    try:
        return decode_source(data)  # by a `coding` line
    except (UnicodeError, SyntaxError, LookupError):
        raise RulesError(path, [(line, "The file is not UTF-8 text. Save it as UTF-8.")]) from None


class _Reader:
    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.path = path
        self.anchors: dict[str, Node] = {}
        self.mistakes: list[tuple[int, str]] = []

    def document(self) -> Node:
        self.events = yaml.parse(self.text, _Loader)
        documents = [self.node(next(self.events), 0) for e in self.events if isinstance(e, yaml.DocumentStartEvent)]
        for extra in documents[1:]:
            if extra.value is not None:
                self.mistakes.append((extra.line, "A second YAML document starts here. Join it with the first."))
        return documents[0] if documents else Node(None, 1)

    def node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if depth > MAX_DEPTH:
            raise RulesError(self.path, [(line, f"Nesting is deeper than the limit of {MAX_DEPTH} levels.")])
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise RulesError(self.path, [(line, f"`*{event.anchor}` names no anchor. If it is a glob, quote it.")])
            return self.anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            node = Node(None if not event.style and event.value in ("", "~", "null") else event.value, line)
        else:
            children = []
            while not isinstance(child := next(self.events), yaml.CollectionEndEvent):
                children.append(self.node(child, depth + 1))
            size = 1 + sum(child.size for child in children)
            if size > MAX_VALUES:
                raise RulesError(self.path, [(line, f"This expands to more than the limit of {MAX_VALUES:,} values.")])
            node = Node(children if isinstance(event, yaml.SequenceStartEvent) else self.mapping(children), line, size)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def mapping(self, children: list[Node]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                self.mistakes.append((key.line, "A key must be text. Quote a pattern that starts with `{`."))
            elif key.value == "<<":
                for source in value.value if isinstance(value.value, list) else [value]:
                    if isinstance(source.value, dict):
                        merged = source.value | merged
                    else:
                        self.mistakes.append((key.line, "`<<` takes a mapping or a list of mappings."))
            elif key.value in own:
                first = own[key.value].line
                self.mistakes.append((key.line, f"Duplicate key `{key.value}`, first on line {first}. Keep one."))
            else:
                own[key.value] = value._replace(line=key.line)
        return merged | own
