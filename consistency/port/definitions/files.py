"""The head of a change, with what the ports have written so far."""

from collections.abc import Mapping

from consistency.errors import UnreadableError
from consistency.git.trees import EditedTree
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.pairing import Siblings
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.port.draft import Draft
from consistency.port.proof import objection
from consistency.port.proof.result import Ported, Result
from consistency.port.text import DeclineError


class Files:
    def __init__(self, head: Project, contents: Mapping[str, bytes]) -> None:
        self._head = head
        self.contents = contents
        self.project = Project(EditedTree(head.tree, contents), head.outlines) if contents else head

    def scope(self, earlier: Scope) -> Scope:
        if found := self.project.module(earlier.module.path).scope_named_like(earlier):
            return found
        raise DeclineError(f"another port renames or removes `{earlier.symbol}`")

    def siblings(self, earlier: Siblings) -> Siblings:
        source, target = (
            MemberDiff(
                side.old, MemberCode(self.project, side.new.path, side.new.selector, side.new.companion_paths), []
            )
            for side in (earlier.source, earlier.target)
        )
        return Siblings(source, target, earlier.aliases)

    def written(self, draft: Draft) -> "Files":
        try:
            files = Files(self._head, {**self.contents, draft.module.path: draft.source.encode(draft.render())})
            files.project.module(draft.module.path)
        except UnicodeError:
            raise DeclineError(f"the sibling's encoding, {draft.source.encoding}, cannot hold the new text") from None
        except UnreadableError:
            raise DeclineError("the result would not parse") from None
        return files

    def proved(self, draft: Draft, *ported: Ported) -> "Files":
        """These files, which hold the draft."""
        if reason := objection(Result(draft.module, self.project.module(draft.module.path), ported)):
            raise DeclineError(reason)
        return self
