"""Today's tree with one member set back to a past commit, so that `check` sees that commit as the only change."""

from collections.abc import Mapping
from hashlib import sha256

from consistency.git.comparison import Comparison
from consistency.git.trees import CommitTree, EditedTree, Entry, Tree
from consistency.late.past import PastCommit
from consistency.late.renames import names_of, with_class_names, with_names
from consistency.match.members import MemberCode
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.patch import FileEdit
from consistency.rules.groups import Group, Member
from consistency.rules.patterns import is_python


class Rewound:
    """Raises `UnreadableError` if a version of the member cannot be read."""

    def __init__(self, commit: PastCommit, member: Member, group: Group, today: Project, renames: bool = True) -> None:
        """Without `renames` only classes get today's names, since the rules may select them by those."""
        self._commit, self._today, self._member = commit, today, member
        self._before: dict[str, bytes] = {}
        self.after: dict[str, bytes] = {}
        self._kept: dict[str, bytes] = {}  # today's text of what was set back in a file that holds a sibling too
        others = [other for other in group.members if other is not member]
        for path in filter(is_python, member.files):
            if not any(path in other.companions for other in others) and (versions := commit.versions(path)):
                module, names = today.module(path), commit.renames(path)
                old, new = (with_class_names(version, names, module) for version in versions)
                # A name that the commit did away with, and that is back, marks a revert.
                names = {key: name for key, name in names.items() if name not in names_of(old.find(key[0]) or old.top)}
                old, new = (with_names(version, names) if renames and names else version for version in (old, new))
                self._set_back(module, old, new, [other for other in others if other.path == path])

    def as_only_change(self) -> Comparison:
        base = _Parent(self._commit.change.base, self._today.tree, self._before)
        return Comparison(base, EditedTree(self._today.tree, self.after), self._commit.id)

    def is_past(self, path: str, symbol: str | None) -> bool:
        """Whether that code was set back."""
        if self._kept and path == self._member.path:
            return any(f"{symbol}.".startswith(f"{root}.") for root in self._kept)
        return path in self.after

    def for_today(self, edit: FileEdit) -> FileEdit | None:
        """The same edit to today's file. None if that file was set back whole."""
        if edit.path not in self.after:
            return edit
        after = _with_definitions(Module(edit.path, edit.after), self._kept)
        return FileEdit(edit.path, self._today.tree.read(edit.path), after) if self._kept else None

    def _set_back(self, module: Module, old: Module, new: Module, neighbours: list[Member]) -> None:
        """`neighbours` are the siblings in the same file, which must stay as they are today."""
        before, after = old.source.data, new.source.data
        if neighbours:
            then = [self._commit.counterparts(module, version) for version in (old, new)]
            texts = {root: [_text_of(side.of(root)) for side in then] for root in self._own_roots(neighbours)}
            edited = {root.symbol: pair for root, pair in texts.items() if root.symbol and pair[0] != pair[1] != b""}
            self._kept = {symbol: _text_of(module.find(symbol)) for symbol in edited}
            before, after = (_with_definitions(module, {s: pair[i] for s, pair in edited.items()}) for i in (0, 1))
        if before.splitlines() != after.splitlines():
            self._before[module.path], self.after[module.path] = before, after

    def _own_roots(self, neighbours: list[Member]) -> list[Scope]:
        """`Class.{name}` also matches `aget`, which is the sibling's if that is `Class.a{name}`."""
        ours, *theirs = (MemberCode(self._today, m.path, m.selector).roots for m in (self._member, *neighbours))
        taken = {root for roots in theirs for values, root in roots.items() if values in ours}
        return [root for root in ours.values() if root not in taken]


class _Parent(CommitTree):
    """Stands for the commit's parent, so that the commit's message and its waivers are part of the change."""

    def __init__(self, parent: CommitTree, today: Tree, contents: Mapping[str, bytes]) -> None:
        super().__init__(parent.repository, parent.commit)
        self._files, self._contents = EditedTree(today, contents), contents

    def _list(self) -> dict[str, Entry]:
        entries = self._files.entries
        return entries | {path: (entries[path][0], sha256(data).hexdigest()) for path, data in self._contents.items()}

    def read(self, path: str) -> bytes:
        return self._files.read(path)


def _with_definitions(module: Module, texts: Mapping[str, bytes]) -> bytes:
    """The file, with other text for the classes or functions that have these symbols."""
    lines = module.source.data.splitlines(keepends=True)
    for scope in sorted(filter(None, map(module.find, texts)), key=lambda scope: -scope.line):
        text, last = texts[scope.symbol or ""], lines[scope.statement.last_line - 1]
        lines[scope.statement.line - 1 : scope.statement.last_line] = [
            text.rstrip(b"\r\n") + last.removeprefix(last.rstrip(b"\r\n"))
        ]
    return b"".join(lines)


def _text_of(scope: Scope | None) -> bytes:
    if scope is None:
        return b""
    return b"".join(scope.module.source.data.splitlines(True)[scope.statement.line - 1 : scope.statement.last_line])
