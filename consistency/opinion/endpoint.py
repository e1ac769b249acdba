"""One question to a chat completions endpoint."""

import re
from time import monotonic, sleep
from typing import Any

import requests

from consistency.findings import Opinion
from consistency.opinion.prompt import INSTRUCTIONS, SCHEMA, opinion_in

ATTEMPTS = 4
CONNECT_SECONDS = 10
LONGEST_COMPLAINT = 200

# Not every model or server takes these, and the instructions are enough without them.
_OPTIONS = {
    "temperature": 0,
    "response_format": {"type": "json_schema", "json_schema": {"name": "opinion", "strict": True, "schema": SCHEMA}},
}


class NoOpinionError(Exception):
    """The message is a clause for a notice. It holds neither the key nor the address, which may be secret too."""


class Endpoint:
    def __init__(self, model: str, url: str, key: str) -> None:
        self.model = model
        self.url = url.strip().rstrip("/")
        self._key = key.strip()

    @property
    def mistake(self) -> str | None:
        if not re.match(r"https?://[^/]", self.url):
            return "OPENAI_BASE_URL must give the endpoint's address, such as `http://127.0.0.1:8080/v1`"
        if not re.fullmatch(r"[!-~]*", self._key):
            return "OPENAI_API_KEY holds a space or another character that no key has"
        return None

    def body(self, question: str, with_options: bool = True) -> dict[str, Any]:
        messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": question}]
        return {"model": self.model, "messages": messages, **(_OPTIONS if with_options else {})}

    def ask(self, question: str, deadline: float) -> Opinion:
        """`deadline` is on the monotonic clock."""
        with_options = True
        for attempts_left in reversed(range(ATTEMPTS)):
            response = self._post(self.body(question, with_options), deadline)
            status, asked_wait = response.status_code, response.headers.get("Retry-After", "")
            wait = float(asked_wait) if asked_wait.isdecimal() else 2 ** (ATTEMPTS - 1 - attempts_left)
            if status == 200:
                return self._opinion(response)
            if with_options and status in (400, 422, 500, 501):
                with_options = False
            elif (status in (408, 429) or status >= 500) and attempts_left and monotonic() + wait < deadline:
                sleep(wait)
            else:
                break
        complaint = _dig(response, "error", "message") or _dig(response, "error") or response.reason or ""
        words = " ".join(self._without_key(complaint).replace("`", "'").split())[:LONGEST_COMPLAINT]
        # A refusal of the key tends to quote a part of it.
        said = "; check the key" if status in (401, 403) else f", `{words}`" * bool(words)
        raise NoOpinionError(f"the endpoint answered {status}{said}")

    def _post(self, body: dict[str, Any], deadline: float) -> requests.Response:
        if self.mistake:
            raise NoOpinionError(self.mistake)
        if (seconds := deadline - monotonic()) <= 0:
            raise TimeoutError
        try:
            return requests.post(
                f"{self.url}/chat/completions",
                json=body,
                auth=self._authorise,  # as a plain header, it would lose to an entry in `.netrc`
                timeout=(CONNECT_SECONDS, seconds + 1),
                allow_redirects=False,  # the code goes to the address that was named, and to no other
            )
        except (OSError, ValueError) as error:
            raise NoOpinionError(f"the endpoint did not reply ({type(error).__name__})") from None

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _opinion(self, response: requests.Response) -> Opinion:
        if _dig(response, "choices", 0, "finish_reason") == "length":  # any object in it may be a draft or a quote
            raise NoOpinionError("the reply was cut short")
        message = "choices", 0, "message"
        # Some servers send a list of parts, with the model's thoughts first.
        content = _dig(response, *message, "content") or _dig(response, *message, "content", -1, "text")
        if opinion := opinion_in(content, self._without_key):
            return opinion
        is_refusal = _dig(response, *message, "refusal")
        raise NoOpinionError("the model refused" if is_refusal else "the reply was not the JSON that was asked for")

    def _without_key(self, text: str) -> str:
        return re.sub(rf"(?<![^\W_]){re.escape(self._key)}(?![^\W_])", "***", text) if self._key else text


def _dig(response: requests.Response, *path: str | int) -> str:
    """The text at that place in the reply's JSON, if there is any."""
    try:
        found = response.json()
        for step in path:
            found = found[step]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return found if isinstance(found, str) else ""
