"""The REST and GraphQL API, through PyGithub's requester.

Its object layer is left out: it fetches absent fields unasked, and its retries can post a comment twice.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any

from github import Auth, Github, GithubException, RateLimitExceededException
from requests import RequestException

from consistency import __version__
from consistency.github.retry import RefusedError, Retries, UnavailableError
from consistency.github.runner import Json, Runner

ACTIONS_BOT = "github-actions[bot]"
PAGE_SIZE = 100
RATE_LIMIT_WAIT_SECONDS = 60  # when the reply names no time

_GARBLED = "the reply is not what the API sends"


class Api:
    """Paths are below `/repos/OWNER/NAME`. Failures are `RemoteError`s."""

    def __init__(self, runner: Runner) -> None:
        self.retries = Retries()
        self._prefix = f"/repos/{runner.repository}"
        self._requester = Github(
            auth=Auth.Token(runner.token) if runner.token else None,
            base_url=runner.api_url,
            user_agent=f"consistency/{__version__}",
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def close(self) -> None:
        self._requester.close()

    def get(self, path: str, **parameters: object) -> Json:
        return self._read(self._prefix + path, parameters, dict)[1]  # type: ignore[no-any-return]

    def each(self, path: str, key: str = "", **parameters: object) -> Iterator[Json]:
        """The items of every page. `key` names the list, where a page is an object."""
        for page in count(1):
            query = {**parameters, "per_page": PAGE_SIZE, "page": page}
            headers, data = self._read(self._prefix + path, query, dict if key else list)
            yield from data.get(key, ()) if key else data
            if 'rel="next"' not in headers.get("link", ""):
                return

    def write(self, verb: str, path: str, body: Json | None = None) -> Json:
        """Sent once. Wrap it in `retries.run`, together with the look that makes a second try safe."""
        return _call(lambda: self._requester.requestJsonAndCheck(verb, self._prefix + path, input=body))[1] or {}

    def query(self, query: str, **variables: object) -> Json:
        _, reply = self.retries.run(lambda: _call(lambda: self._requester.graphql_query(query, variables)))
        if not isinstance(reply.get("data"), dict):
            raise RefusedError("the server does not speak GraphQL")
        return reply["data"]  # type: ignore[no-any-return]

    @cached_property
    def login(self) -> str:
        """Whose token this is. An outage is no reason to guess: a wrong guess would post a second comment."""
        with suppress(RefusedError):  # closed to installation tokens
            return str(self._read("/user", {}, dict)[1].get("login", ACTIONS_BOT))
        with suppress(RefusedError):
            return str(self.query("query { viewer { login } }").get("viewer", {}).get("login", ACTIONS_BOT))
        return ACTIONS_BOT

    def _read(self, url: str, parameters: Mapping[str, object], shape: type) -> tuple[Json, Any]:
        def attempt() -> tuple[Json, Any]:
            headers, data = _call(lambda: self._requester.requestJsonAndCheck("GET", url, dict(parameters)))
            # PyGithub hands over a reply that is not JSON as {"data": TEXT}.
            if not isinstance(data, shape) or (isinstance(data, dict) and isinstance(data.get("data"), str)):
                raise UnavailableError(_GARBLED)
            return headers, data

        return self.retries.run(attempt)


def _call(request: Callable[[], tuple[Json, Any]]) -> tuple[Json, Any]:
    try:
        return request()
    except GithubException as error:
        raise _classify(error) from None
    except RequestException as error:
        raise UnavailableError(f"no reply: {type(error).__name__}") from None
    except (ValueError, TypeError, AttributeError):  # PyGithub trusts a reply to be whole, and of the right shape
        raise UnavailableError(_GARBLED) from None
    except RuntimeError as error:  # a redirect that PyGithub will not follow
        raise RefusedError(str(error)) from None


def _classify(error: GithubException) -> RefusedError | UnavailableError:
    data = error.data if isinstance(error.data, dict) else {}
    headers = error.headers or {}
    causes = (cause.get("message", "") for cause in data.get("errors") or () if isinstance(cause, dict))  # GraphQL's
    message = f"{error.status} {data.get('message') or ' '.join(causes)}".strip()
    exhausted = headers.get("x-ratelimit-remaining") == "0"
    if headers.get("retry-after", "").isdigit():
        return UnavailableError(message, int(headers["retry-after"]))
    if exhausted and headers.get("x-ratelimit-reset", "").isdigit():
        return UnavailableError(message, int(headers["x-ratelimit-reset"]) - time.time() + 1)
    if error.status == 429 or isinstance(error, RateLimitExceededException):
        return UnavailableError(message, RATE_LIMIT_WAIT_SECONDS)
    is_outage = error.status >= 500 and error.status != 501
    return UnavailableError(message) if is_outage else RefusedError(message, error.status)
