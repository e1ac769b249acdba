"""What the runner and the Action's inputs say. No address has a default: all come from the runner."""

from __future__ import annotations

import json
import os
import re
from base64 import b64encode
from typing import TYPE_CHECKING, Any, NamedTuple

from consistency.errors import InputError

if TYPE_CHECKING:
    from consistency.opinion.adviser import Adviser

Json = dict[str, Any]

_REQUIRED = ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY", "GITHUB_API_URL")


class Inputs(NamedTuple):
    workspace: str
    rules: str | None
    fail_on: str
    comment: bool
    status: str  # the commit status's name; empty for none
    workflow: str  # the file name of the workflow that a waiver runs again
    adviser: Adviser | None = None


class Runner(NamedTuple):
    event_name: str
    event: Json
    repository: str  # OWNER/NAME
    api_url: str
    server_url: str
    run_id: str
    token: str
    push_token: str

    @property
    def repository_url(self) -> str:
        return f"{self.server_url}/{self.repository}"

    @property
    def run_url(self) -> str | None:
        return f"{self.repository_url}/actions/runs/{self.run_id}" if self.run_id else None

    @property
    def default_branch(self) -> str | None:
        name: str | None = (self.event.get("repository") or {}).get("default_branch")
        return name

    @property
    def is_enterprise_server(self) -> bool:
        return self.api_url.endswith("/api/v3")

    def without_secrets(self, text: str) -> str:
        for token in filter(None, (self.token, self.push_token)):
            for form in (basic_credentials(token), token):
                text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(form)}(?![A-Za-z0-9])", "***", text)
        return text


def basic_credentials(token: str) -> str:
    """The form in which git sends a token."""
    return b64encode(f"x-access-token:{token}".encode()).decode()


def read_runner() -> Runner:
    if missing := [name for name in _REQUIRED if not os.environ.get(name)]:
        raise InputError(
            f"`consistency github` runs in a GitHub Actions job, and needs {', '.join(missing)}. "
            "To check a change here, run `consistency check`."
        )
    api_url = _address("GITHUB_API_URL")
    token = _token("GITHUB_TOKEN")
    return Runner(
        event_name=os.environ["GITHUB_EVENT_NAME"],
        event=_read_event(os.environ["GITHUB_EVENT_PATH"]),
        repository=os.environ["GITHUB_REPOSITORY"],
        api_url=api_url,
        server_url=os.environ.get("GITHUB_SERVER_URL", "").rstrip("/") or _server_of(api_url),
        run_id=os.environ.get("GITHUB_RUN_ID", ""),
        token=token,
        push_token=_token("CONSISTENCY_PUSH_TOKEN") or token,
    )


def _address(name: str) -> str:
    if not re.match(r"https?://[^/]", os.environ[name]):
        raise InputError(f"{name} must start with `https://` or `http://`. Leave it as the runner sets it.")
    return os.environ[name].rstrip("/")


def _server_of(api_url: str) -> str:
    return re.sub(r"/api/v\d+$", "", api_url).replace("://api.", "://")


def _token(name: str) -> str:
    token = os.environ.get(name, "").strip()
    if not re.fullmatch(r"[!-~]*", token):  # the HTTP library would refuse it, and quote it in the error
        raise InputError(f"{name} holds a space or another character that no token has. Check the secret.")
    return token


def _read_event(path: str) -> Json:
    try:
        with open(path, "rb") as file:
            event = json.load(file)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the event in `{path}`: {error}. Check GITHUB_EVENT_PATH.") from None
    if not isinstance(event, dict):
        raise InputError(f"The event in `{path}` is not a JSON object. Check GITHUB_EVENT_PATH.")
    return event
