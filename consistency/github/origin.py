"""Where this copy of consistency came from. On PyPI the name is another project's, so it installs only by address."""

import json
import re
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from consistency.errors import InputError
from consistency.git.repository import Repository

HOME = Path(__file__).resolve().parents[2]  # holds the package

# An HTTP or SSH address. The user's name and password are left behind.
_ADDRESS = r"(?:https?://(?:[^/]*@)?([\w.:-]+)/|(?:ssh://)?\w+@([\w.-]+)(?::\d+/|[:/]))([\w.-]+/[\w.-]+?)(?:\.git)?/?"


class Origin(NamedTuple):
    host: str  # empty for the runner's own server
    repository: str  # OWNER/NAME
    ref: str


def find_origin() -> Origin | None:
    return _as_action() or _as_package()


def this_version(server_url: str) -> list[str]:
    """The words that run this very version on another machine, if its origin is known."""
    if origin := find_origin():
        server = f"https://{origin.host}" if origin.host else server_url
        return ["uvx", "--from", f"git+{server}/{origin.repository}@{origin.ref}", "consistency"]
    return ["consistency"]


def _as_action() -> Origin | None:
    """From the folder that the runner unpacks it to: inside another composite action, `github.action_ref` is wrong."""
    found = re.fullmatch(r".*/_actions/([^/]+/[^/]+)/(.+)", HOME.as_posix())
    if not (found and (stamp := HOME / "action" / "commit").is_file()):
        return None
    commit = stamp.read_text().strip()  # `git archive` fills it in; a tag or a branch may move
    return Origin("", found[1], commit if commit.isalnum() else found[2])


def _as_package() -> Origin | None:
    """From the installer's record."""
    for package in distributions(name="consistency"):
        record = json.loads(package.read_text("direct_url.json") or "{}")
        if "vcs_info" in record:
            return _at(record["url"], record["vcs_info"]["commit_id"])
        if "dir_info" in record:
            return _of_clone(url2pathname(urlsplit(record["url"]).path))
    return None


def _of_clone(folder: str) -> Origin | None:
    with suppress(InputError), Repository(folder) as clone:
        is_pushed = not clone.text("rev-list", "-1", "HEAD", "--not", "--remotes=origin", "--")
        if is_pushed and Path(folder).samefile(clone.root):
            return _at(clone.text("config", "remote.origin.url"), clone.commit("HEAD"))
    return None


def _at(address: str, commit: str) -> Origin | None:
    found = re.fullmatch(_ADDRESS, address)
    return Origin(found[1] or found[2], found[3], commit) if found else None
