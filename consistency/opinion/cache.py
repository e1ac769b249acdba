"""Answers that were given before, by the digest of what they were about."""

import json
import os
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path

from consistency.findings import Opinion
from consistency.opinion.prompt import as_opinion, opinion_in


class DiskCache:
    """In the user's cache, where no checkout can plant an answer. One that cannot be kept is asked for again."""

    def __init__(self) -> None:
        named = os.environ.get("XDG_CACHE_HOME", "")
        self._path = Path(named if os.path.isabs(named) else os.path.expanduser("~/.cache"), "consistency", "opinions")

    def recall(self, digest: str) -> Opinion | None:
        with suppress(OSError, ValueError):
            return opinion_in((self._path / digest).read_text())
        return None

    def keep(self, digest: str, opinion: Opinion) -> None:
        with suppress(OSError):
            self._path.mkdir(0o700, parents=True, exist_ok=True)
            (self._path / digest).write_text(json.dumps(opinion._asdict()))


class CommentCache:
    """A pull request's, which travels as one word that means nothing in Markdown or HTML."""

    def __init__(self) -> None:
        self._answers: dict[str, Opinion] = {}  # the one used last is last

    def recall(self, digest: str) -> Opinion | None:
        if opinion := self._answers.pop(digest, None):
            self.keep(digest, opinion)
        return opinion

    def keep(self, digest: str, opinion: Opinion) -> None:
        self._answers[digest] = opinion

    def load(self, encoded: str) -> None:
        with suppress(ValueError, AttributeError):
            self._answers |= {
                d: found for d, data in json.loads(b64decode(encoded)).items() if (found := as_opinion(data))
            }

    def dump(self, limit: int) -> str:
        """Beyond `limit` characters, the answers that have gone unused longest are left out."""
        kept = [(digest, opinion._asdict()) for digest, opinion in self._answers.items()]
        while len(encoded := b64encode(json.dumps(dict(kept), ensure_ascii=False).encode()).decode()) > limit:
            del kept[0]
        return encoded if kept else ""
