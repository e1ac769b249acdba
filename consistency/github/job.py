"""One run of the Action: checks what the event names, and tells the pull request."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from consistency.errors import InputError
from consistency.github.api import Api
from consistency.github.assessment import Assessment, assess
from consistency.github.clone import Clone, open_clone
from consistency.github.commands import Command, Fix, Malformed, Waive
from consistency.github.comments import MAX_COMMENT_BYTES, MAX_OPINIONS_BYTES, Comment, Posting, Thread, as_comment
from consistency.github.events import FOLLOW_UP_EVENTS, Pull, Target, commands_of, current_pull, targets
from consistency.github.fix import apply_fix
from consistency.github.grants import Authority, Grants, waiving
from consistency.github.retry import RefusedError, RemoteError
from consistency.github.runner import Inputs, Runner
from consistency.github.status import TOO_OLD, publish_status, rerun_if_outdated
from consistency.report.markdown_text import sentence

if TYPE_CHECKING:
    from consistency.opinion.cache import CommentCache

ROUNDS = 3  # a waiver that arrives during the check starts it again


class Remark(NamedTuple):
    level: Literal["log", "notice", "warning"]
    text: str


class Outcome(NamedTuple):
    assessments: list[Assessment]
    remarks: list[Remark]
    has_status: bool  # every verdict is on its commit's status


def run_job(runner: Runner, inputs: Inputs) -> Outcome:
    commands = commands_of(runner)
    if runner.event_name == "issue_comment" and not commands:
        return Outcome([], [Remark("log", "The comment holds no command.")], False)
    with closing(Api(runner)) as api, open_clone(runner, inputs.workspace) as clone:
        job = _Job(runner, inputs, api, clone)
        found = targets(runner, api)
        for target in found:
            if runner.event_name == "issue_comment":
                job.answer(target, as_comment(runner.event["comment"]), commands)
            else:
                job.assessments.append(job.check(target))
        if not found:
            job.remarks.append(Remark("log", "This event leaves no open change to check."))
        return Outcome(job.assessments, job.remarks, all(a in job.on_status for a in job.assessments))


class _Job:
    def __init__(self, runner: Runner, inputs: Inputs, api: Api, clone: Clone) -> None:
        self.runner = runner
        self.inputs = inputs
        self.api = api
        self.clone = clone
        self.authority = Authority(api)
        self.assessments: list[Assessment] = []
        self.remarks: list[Remark] = []
        self.on_status: list[Assessment] = []
        self.opinions: dict[int | None, CommentCache] = {}  # by the pull request's number

    def check(self, target: Target, replaces: str | None = None) -> Assessment:
        """`replaces` is the head before our own push, which the API may show a little longer."""
        for _ in range(ROUNDS):
            comments, grants = self._read_waivers(target)
            assessment = assess(target, grants, self.clone, self.runner, self._inputs_for(target, comments or ()))
            if not (target.is_pull and self.inputs.comment) or self._comment(assessment, grants, comments, replaces):
                break
        # Without the waivers a failure is a guess, and must not replace a status that knew them.
        is_certain = comments is not None or not assessment.exit_code
        if self.inputs.status and self.runner.event_name != "push" and is_certain:
            self._status(assessment)
        return assessment

    def answer(self, target: Target, comment: Comment, commands: Sequence[Command]) -> None:
        """Only a new comment gets a reply or a fix. An edited or deleted one can still change what is waived."""
        pull = target.pull
        assert pull
        thread = self._thread(pull)
        is_new = self.runner.event.get("action") == "created"
        try:
            is_writer = self.authority.is_writer(comment.author)
        except RemoteError as error:
            raise InputError(f"Cannot look up what `{comment.author}` may do ({error}). Run the job again.") from None
        if not is_writer:
            replies = [sentence("This command has no effect: `/consistency` takes write access to the repository.")]
        else:
            replies = [sentence(command.usage) for command in commands if isinstance(command, Malformed)]
            if len(replies) < len(commands):
                replies += self._obey(target, pull, comment, [c for c in commands if is_new or isinstance(c, Waive)])
        if is_new and replies:
            self.remarks += [Remark("log", f"Reply: {reply}") for reply in replies]
            with self._optional("The reply was not posted", "pull-requests: write"):
                thread.reply(comment, "\n\n".join(dict.fromkeys(replies)))

    def _obey(self, target: Target, pull: Pull, comment: Comment, commands: Sequence[Command]) -> list[str]:
        if not commands:
            return []
        assessment = self.check(target)
        replies = []
        waived_ids = [name for command in commands if isinstance(command, Waive) for name in command.ids]
        if assessment.report:
            known = {name for finding in assessment.report.findings for name in finding.ids}
            if unknown := ", ".join(f"`{name}`" for name in waived_ids[:100] if name not in known):
                replies.append(sentence(f"No finding has the ID {unknown}. Take the IDs from the check's comment."))
        if fix := next((command for command in commands if isinstance(command, Fix)), None):
            fixed = apply_fix(fix, comment, assessment, pull, self.clone, self.runner, self.api)
            replies.append(fixed.reply)
            if fixed.commit:  # no run may start for this commit, so report on it here
                moved = target._replace(head=fixed.commit, pull=pull._replace(head=fixed.commit))
                assessment = self.check(moved, replaces=pull.head)
        if waived_ids and self.inputs.workflow and assessment.target.head == pull.head:
            with self._optional("The pull request's check was not run again", "actions: write"):
                done = rerun_if_outdated(self.api, pull, self.inputs.workflow, passes=not assessment.exit_code)
                self.remarks.append(Remark("log", done))
                replies += [done] * (done == TOO_OLD)
        self.assessments.append(assessment)
        return replies

    def _thread(self, pull: Pull) -> Thread:
        return Thread(self.api, pull.number, self.inputs.rules)

    def _inputs_for(self, target: Target, comments: Sequence[Comment]) -> Inputs:
        """Earlier answers come from our comment. The runner's disk is open to the code that other jobs run."""
        pull, adviser = target.pull, self.inputs.adviser
        if adviser is None:
            return self.inputs
        from consistency.opinion.cache import CommentCache

        known = self.opinions.setdefault(pull and pull.number, CommentCache())
        if pull:
            known.load(self._thread(pull).opinions(comments, self.authority.is_all_by_its_author))
        keep_errors = not target.trusted or bool(pull and pull.is_fork)
        adviser = adviser._replace(cache=known, message=pull.message if pull else "", keep_errors=keep_errors)
        return self.inputs._replace(adviser=adviser)

    def _read_waivers(self, target: Target) -> tuple[list[Comment] | None, Grants]:
        """The comments are None if an outage hides them."""
        if target.pull is None:
            return [], Grants()
        thread = self._thread(target.pull)
        try:
            comments = thread.comments()
        except RemoteError as error:
            notice = f"The pull request's comments could not be read ({error}), so no waiver from there counts."
            return [] if isinstance(error, RefusedError) else None, Grants(notices=(notice,))
        return comments, self.authority.grants(comments, cache(lambda: thread.verified(comments)))

    def _comment(
        self, assessment: Assessment, grants: Grants, comments: Sequence[Comment] | None, replaces: str | None
    ) -> bool:
        """False if the waivers have changed, so that the check must run again."""
        pull = assessment.target.pull
        assert pull
        thread = self._thread(pull)
        same_waivers = True

        def still_true(present: Sequence[Comment]) -> bool:
            nonlocal same_waivers
            same_waivers = comments is not None and waiving(present) == waiving(comments)
            with suppress(RefusedError):
                now = current_pull(self.runner, self.api, pull.number)
                return same_waivers and now.head in (pull.head, replaces) and now.base_branch == pull.base_branch
            return same_waivers

        opinions = self.opinions[pull.number].dump(MAX_OPINIONS_BYTES) if self.inputs.adviser else ""
        header = thread.header(grants.verified, opinions)
        body = header + assessment.markdown(MAX_COMMENT_BYTES - len(header), self.runner.run_url)
        with self._optional("The comment was not written", "pull-requests: write", expected=pull.is_fork):
            posting = thread.keep_report(body, assessment.calls_for_comment, still_true)
            if posting is Posting.SUPERSEDED and not same_waivers:
                return False
            self.remarks.append(Remark("log", posting.value))
        return True

    def _status(self, assessment: Assessment) -> None:
        try:
            publish_status(self.api, self.runner, self.inputs.status, assessment)
        except RemoteError as error:
            # Where the job's own result shows on the change, a status is an extra.
            is_needed = self.runner.event_name in FOLLOW_UP_EVENTS or not isinstance(error, RefusedError)
            text = f"The commit status was not set ({error}).{_cure(error, 'statuses: write')}"
            self.remarks.append(Remark("warning" if is_needed else "log", text))
        else:
            self.on_status.append(assessment)

    @contextmanager
    def _optional(self, loss: str, permission: str, expected: bool = False) -> Iterator[None]:
        """A failure in the block is reported, and does not touch the verdict."""
        try:
            yield
        except RemoteError as error:
            cure = _cure(error, permission)
            if cure and expected and self.runner.event_name == "pull_request":
                cure = " A fork's token is read-only; the `workflow_run` job posts it. The job summary has the report."
            self.remarks.append(Remark("notice", f"{loss} ({error}).{cure}"))


def _cure(error: RemoteError, permission: str) -> str:
    is_forbidden = isinstance(error, RefusedError) and error.status in (401, 403, 404)
    return f" That takes a token with `{permission}`." if is_forbidden else ""
