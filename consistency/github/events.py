"""From an event to the changes that it asks to have checked."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from consistency.errors import InputError
from consistency.github.api import Api
from consistency.github.commands import Command, commands_in
from consistency.github.retry import RemoteError
from consistency.github.runner import Json, Runner

PULL_EVENTS = ("pull_request", "pull_request_target")
FOLLOW_UP_EVENTS = ("workflow_run", "issue_comment")  # their runs belong to the default branch, not to the change


class Pull(NamedTuple):
    number: int
    head: str
    head_branch: str
    head_repository: str  # empty if it was deleted
    base: str
    base_branch: str
    is_fork: bool
    is_open: bool
    message: str = ""  # its title and description


class Target(NamedTuple):
    head: str
    base: str | None  # the base's tip when the event was made
    base_branch: str | None  # with `follow_base`, or without `base`, its present tip is used
    follow_base: bool = False
    pull: Pull | None = None  # where waivers are read
    is_pull: bool = False  # the head is that pull request's own, so the comment is about it
    trusted: bool = True  # the waivers that the change brings count unconfirmed
    notices: tuple[str, ...] = ()

    @property
    def squashed(self) -> str | None:
        """The pull request's own head, whose trailers a squash may have dropped. A fork's waive nothing anyway."""
        return self.pull.head if self.pull and not (self.is_pull or self.pull.is_fork) else None


def targets(runner: Runner, api: Api) -> list[Target]:
    """Empty if the event leaves nothing to check."""
    if runner.event_name not in _READERS:
        raise InputError(
            f"The `{runner.event_name}` event names no change to check. Run on one of: {', '.join(_READERS)}."
        )
    try:
        with _reading(runner):
            return _READERS[runner.event_name](runner, api)
    except RemoteError as error:
        raise InputError(
            f"Cannot look up the pull request ({error}). Give the job `pull-requests: write`, or run it again."
        ) from None


def commands_of(runner: Runner) -> list[Command]:
    """Those in the event's comment, and those that an edit took out of it."""
    if runner.event_name != "issue_comment":
        return []
    with _reading(runner):
        earlier = (runner.event.get("changes") or {}).get("body", {}).get("from")
        return commands_in(runner.event["comment"]["body"] or "") + commands_in(earlier or "")


@contextmanager
def _reading(runner: Runner) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"This is not a whole `{runner.event_name}` event ({error!r}). Check GITHUB_EVENT_PATH."
        ) from None


def current_pull(runner: Runner, api: Api, number: int) -> Pull:
    return _pull(runner, api.get(f"/pulls/{number}"))


def _pull(runner: Runner, data: Json) -> Pull:
    head, base = data["head"], data["base"]
    head_repository = (head.get("repo") or {}).get("full_name", "")
    return Pull(
        number=int(data["number"]),
        head=_commit(head["sha"]),
        head_branch=head.get("ref", ""),
        head_repository=head_repository,
        base=_commit(base["sha"]),
        base_branch=base.get("ref", ""),
        is_fork=head_repository.lower() != runner.repository.lower(),
        is_open=data.get("state", "open") == "open",
        message="\n".join(filter(None, (data.get("title"), data.get("body")))),
    )


def _commit(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{40}", text):
        raise InputError(f"The event gives `{text}` where a full commit id belongs. Check GITHUB_EVENT_PATH.")
    return text


def _target(pull: Pull) -> Target:
    return Target(pull.head, pull.base, pull.base_branch, pull.is_open, pull, is_pull=True, trusted=not pull.is_fork)


def _from_pull_request(runner: Runner, api: Api) -> list[Target]:
    return [_target(_pull(runner, {"number": runner.event.get("number")} | runner.event["pull_request"]))]


def _from_comment(runner: Runner, api: Api) -> list[Target]:
    if not runner.event["issue"].get("pull_request"):
        return []
    pull = current_pull(runner, api, int(runner.event["issue"]["number"]))
    return [_target(pull)] if pull.is_open else []


def _from_workflow_run(runner: Runner, api: Api) -> list[Target]:
    """The event lists no pull request for a fork, and nothing that the first run produced can be trusted."""
    run = runner.event["workflow_run"]
    if run["event"] not in PULL_EVENTS or not run.get("head_repository"):
        return []
    origin = run["head_repository"]["full_name"]

    def matching(**narrowing: str) -> list[Pull]:
        pulls = (_pull(runner, data) for data in api.each("/pulls", state="open", **narrowing))
        return [pull for pull in pulls if (pull.head, pull.head_repository) == (run["head_sha"], origin)]

    # The filter knows owners, not repositories, and can miss a fork within the same organisation.
    return list(map(_target, matching(head=f"{origin.partition('/')[0]}:{run['head_branch']}") or matching()))


def _from_merge_group(runner: Runner, api: Api) -> list[Target]:
    group = runner.event["merge_group"]
    branch = group["base_ref"].removeprefix("refs/heads/")
    target = Target(_commit(group["head_sha"]), _commit(group["base_sha"]), branch, trusted=False)
    cause = "its branch's name gives no number"
    if found := re.search(rf"gh-readonly-queue/{re.escape(branch)}/pr-(\d+)-[0-9a-f]+$", group["head_ref"]):
        try:
            pull = current_pull(runner, api, int(found[1]))
        except RemoteError as error:
            cause = str(error)
        else:
            if pull.base_branch == branch:
                return [target._replace(pull=pull, trusted=not pull.is_fork)]
            cause = f"number {pull.number} is for another branch"
    notice = f"This queued commit cannot be traced to its pull request ({cause}), so no waiver from there counts."
    return [target._replace(notices=(notice,))]


def _from_push(runner: Runner, api: Api) -> list[Target]:
    event = runner.event
    before, after = _commit(event["before"]), _commit(event["after"])
    if not after.strip("0") or event.get("ref", "").startswith("refs/tags/"):
        return []
    is_new = not before.strip("0")
    if is_new and event.get("ref") == f"refs/heads/{runner.default_branch}":
        return []
    # A new or rewritten branch has no earlier state of its own.
    afresh = is_new or (event.get("forced") and event.get("ref") != f"refs/heads/{runner.default_branch}")
    target = Target(after, None if afresh else before, runner.default_branch)
    try:  # what was waived on a pull request stays waived when it lands
        merged = [data for data in api.each(f"/commits/{after}/pulls") if data.get("merged_at")]
    except RemoteError:
        merged = []
    return [target._replace(pull=_pull(runner, merged[0]) if merged else None)]


_READERS: dict[str, Callable[[Runner, Api], list[Target]]] = {
    "pull_request": _from_pull_request,
    "pull_request_target": _from_pull_request,
    "merge_group": _from_merge_group,
    "push": _from_push,
    "issue_comment": _from_comment,
    "workflow_run": _from_workflow_run,
}
