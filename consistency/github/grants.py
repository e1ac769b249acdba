"""Decides which `/consistency waive` comments count."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import quote

from consistency.findings import Waiver
from consistency.github.api import Api
from consistency.github.commands import Waive, commands_in
from consistency.github.comments import Comment
from consistency.github.retry import RefusedError, RemoteError

SHOWN_REFUSALS = 5  # anyone can add to these

_EDITORS = """query($id: ID!) { node(id: $id) { ... on IssueComment {
  editor { login }
  userContentEdits(first: 100) { totalCount nodes { editor { login } } }
} } }"""


class Grants(NamedTuple):
    waivers: tuple[Waiver, ...] = ()
    notices: tuple[str, ...] = ()
    verified: frozenset[str] = frozenset()  # the digests of the comments behind `waivers`


class Authority:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._writers: dict[str, bool | RemoteError] = {}

    def is_writer(self, login: str) -> bool:
        """`author_association` cannot tell: it hides private members, and includes read-only ones."""
        if login not in self._writers:
            try:
                answer = self._api.get(f"/collaborators/{quote(login, safe='')}/permission") if login else {}
                self._writers[login] = answer.get("permission") in ("admin", "write", "owner")  # Gitea says `owner`
            except RemoteError as error:
                self._writers[login] = False if isinstance(error, RefusedError) and error.status == 404 else error
        if isinstance(known := self._writers[login], RemoteError):
            raise known
        return known

    def grants(self, comments: Sequence[Comment], verified_before: Callable[[], set[str]]) -> Grants:
        """A comment that an earlier run verified still counts when this run cannot ask: in an outage, or on a fork."""
        waivers, refusals, verified = [], [], set()
        for comment in waiving(comments):
            try:
                objection = self._objection(comment)
            except RemoteError as error:
                objection = None if _digest(comment) in verified_before() else f"it could not be verified ({error})"
            if objection:
                refusals.append(f"The waiver from `{comment.author}` does not count: {objection}.")
                continue
            verified.add(_digest(comment))
            commands = (command for command in commands_in(comment.body) if isinstance(command, Waive))
            waivers += [Waiver(c.reason, "comment", c.ids, comment.url, comment.author) for c in commands]
        refusals = list(dict.fromkeys(refusals))
        if len(refusals) > SHOWN_REFUSALS:
            refusals[SHOWN_REFUSALS:] = [f"Waivers that do not count either: {len(refusals) - SHOWN_REFUSALS}."]
        return Grants(tuple(waivers), tuple(refusals), frozenset(verified))

    def _objection(self, comment: Comment) -> str | None:
        if not self.is_writer(comment.author):
            return "that takes write access"
        if not self.is_all_by_its_author(comment):
            return "someone else edited the comment, so it has to be posted again"
        return None

    def is_all_by_its_author(self, comment: Comment) -> bool:
        """Anyone with write access can edit any comment."""
        try:
            editors = self._editors(comment)  # even if the times are equal: they count in whole seconds
        except RemoteError:
            if comment.was_edited:
                raise
            return True
        return editors <= {_account(comment.author)}

    def _editors(self, comment: Comment) -> set[str]:
        """An editor who is not known appears as an empty name."""
        node = comment.node_id and self._api.query(_EDITORS, id=comment.node_id).get("node")
        if not node:
            raise RefusedError("the server does not say who edited it")
        history = node.get("userContentEdits") or {}
        edits = history.get("nodes") or []
        accounts = [(edit or {}).get("editor") for edit in edits]
        if node.get("editor") or (comment.was_edited and not edits):
            accounts.append(node.get("editor"))
        if history.get("totalCount", 0) > len(edits):
            accounts.append(None)
        return {_account((account or {}).get("login", "")) for account in accounts}


def waiving(comments: Sequence[Comment]) -> list[Comment]:
    return [c for c in comments if any(isinstance(command, Waive) for command in commands_in(c.body))]


def _account(login: str) -> str:
    return login.lower().removesuffix("[bot]")  # GraphQL leaves the suffix out


def _digest(comment: Comment) -> str:
    return sha256(f"{comment.id}\0{comment.author}\0{comment.body}".encode(errors="replace")).hexdigest()[:32]
