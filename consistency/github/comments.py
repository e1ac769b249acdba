"""A pull request's comments: reading them, keeping our one report true, and replying to commands."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from enum import Enum
from typing import NamedTuple

from consistency.findings import stable_id
from consistency.github.api import Api
from consistency.github.commands import OUR_MARK
from consistency.github.retry import RefusedError, RemoteError
from consistency.github.runner import Json
from consistency.rules.load import DEFAULT_PATHS

MAX_COMMENT_BYTES = 65_535
MAX_OPINIONS_BYTES = 16_000

# Only the start of a report counts: the text further down comes from the change.
_RECORDS = re.compile(r"(?:\s*<!-- verified: ([0-9a-f ]*) -->)?(?:\s*<!-- opinions: ([\w+/=]*) -->)?")


class Comment(NamedTuple):
    id: int
    node_id: str
    author: str
    author_id: int
    body: str
    url: str
    was_edited: bool


class Posting(Enum):
    CREATED = "Posted the comment."
    UPDATED = "Updated the comment."
    UNCHANGED = "The comment is up to date."
    NEEDLESS = "Nothing calls for a comment."
    SUPERSEDED = "The pull request has changed since this run began, so the comment was left alone."


def as_comment(data: Json) -> Comment:
    user = data.get("user") or {}
    return Comment(
        id=data["id"],
        node_id=data.get("node_id") or "",
        author=user.get("login", ""),
        author_id=user.get("id", 0),
        body=data.get("body") or "",
        url=data.get("html_url") or "",
        was_edited=data.get("updated_at") != data.get("created_at"),
    )


class Thread:
    def __init__(self, api: Api, number: int, rules: str | None) -> None:
        """Each rules file has a report of its own."""
        self._api = api
        self._path = f"/issues/{number}/comments"
        key = "" if rules is None or rules.removeprefix("./") in DEFAULT_PATHS else f" {stable_id(rules)}"
        self._marker = f"{OUR_MARK}{key} -->"

    def comments(self) -> list[Comment]:
        return list(map(as_comment, self._api.each(self._path)))

    def header(self, verified: Collection[str], opinions: str = "") -> str:
        """What goes before the report, unseen. `verified` names the waivers whose authority has been checked."""
        record = f"<!-- verified: {' '.join(sorted(verified))} -->\n" if verified else ""
        record += f"<!-- opinions: {opinions} -->\n" if opinions else ""
        return f"{self._marker}\n{record}\n"

    def verified(self, comments: Sequence[Comment]) -> set[str]:
        """What an earlier run put in the header."""
        with suppress(RemoteError):
            for report in self._own(comments, self._marker)[:1]:
                return set(self._records(report)[0].split())
        return set()

    def opinions(self, comments: Sequence[Comment], is_genuine: Callable[[Comment], bool]) -> str:
        """Likewise, a model's answers."""
        with suppress(RemoteError):
            for report in self._own(comments, self._marker)[:1]:
                if (word := self._records(report)[1]) and is_genuine(report):
                    return word
        return ""

    def keep_report(self, body: str, create: bool, still_true: Callable[[Sequence[Comment]], bool]) -> Posting:
        """Every attempt looks first, so that neither a lost reply nor a long wait leads to a wrong write."""

        def attempt() -> Posting:
            comments = self.comments()
            reports = self._own(comments, self._marker)
            if not (reports or create):
                return Posting.NEEDLESS
            if not still_true(comments):
                return Posting.SUPERSEDED
            if reports:
                return self._update(reports, body)
            posted = self._api.write("POST", self._path, {"body": body}).get("id")
            with suppress(RemoteError):  # a run beside this one may have posted too
                comments = self.comments()
                reports = self._own(comments, self._marker)
                if others := [report for report in reports if report.id != posted]:
                    self._update(reports, body if still_true(comments) else others[-1].body)
            return Posting.CREATED

        return self._api.retries.run(attempt)

    def reply(self, command: Comment, text: str) -> None:
        """At most once for each command."""
        marker = f"{OUR_MARK} reply {command.id} -->"

        def attempt() -> None:
            if not self._own(self.comments(), marker):
                self._api.write("POST", self._path, {"body": f"{marker}\n\n{text}\n"})

        self._api.retries.run(attempt)

    def _records(self, report: Comment) -> tuple[str, ...]:
        found = _RECORDS.match(report.body, len(self._marker))
        return found.groups("") if found else ("", "")

    def _own(self, comments: Sequence[Comment], marker: str) -> list[Comment]:
        """Anyone can write a marker, so the author has to be us as well."""
        return [c for c in comments if c.body.startswith(marker) and c.author.lower() == self._api.login.lower()]

    def _update(self, reports: Sequence[Comment], body: str) -> Posting:
        """The oldest stays."""
        changed = reports[0].body.replace("\r\n", "\n").strip() != body.strip()
        if changed:
            self._api.write("PATCH", f"/issues/comments/{reports[0].id}", {"body": body})
        for surplus in reports[1:]:
            with suppress(RefusedError):
                self._api.write("DELETE", f"/issues/comments/{surplus.id}")
        return Posting.UPDATED if changed else Posting.UNCHANGED
