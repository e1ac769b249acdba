"""`/consistency fix`: commits the patch to the pull request's branch."""

from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlsplit

from consistency.git.repository import Repository
from consistency.git.trees import CommitTree
from consistency.github.api import ACTIONS_BOT, Api
from consistency.github.assessment import Assessment
from consistency.github.clone import Clone
from consistency.github.commands import Fix
from consistency.github.comments import Comment
from consistency.github.events import Pull
from consistency.github.retry import RefusedError, RemoteError
from consistency.github.runner import Runner
from consistency.github.signing import push_signed, requires_signatures
from consistency.patch import Patch
from consistency.report.markdown_text import code, fence
from consistency.report.text import clip, count, one_line

ACTIONS_BOT_ID = 41898282  # on github.com


class Fixed(NamedTuple):
    reply: str  # Markdown
    commit: str | None = None  # the new head, if one was pushed


def apply_fix(
    command: Fix, comment: Comment, assessment: Assessment, pull: Pull, clone: Clone, runner: Runner, api: Api
) -> Fixed:
    patch = assessment.patch
    if not pull.head.startswith(command.commit):
        return Fixed(
            f"Nothing was committed: the head is {code(pull.head[:10])}, not {code(command.commit[:10])}. "
            f"Read the patch for that commit, then comment:\n\n{fence(f'/consistency fix {pull.head}')}"
        )
    if assessment.report is None:
        return Fixed(f"Nothing was committed: the check could not run.\n\n{fence(clip(assessment.failure, 2000))}")
    if not patch.edits:
        rest = "what is left needs a person" if patch.left else "there is nothing to port"
        return Fixed(f"Nothing was committed: {rest}.")
    by_hand = f"Run this on the branch, then commit and push:\n\n{fence(assessment.setting.fix_command, 'sh')}"
    if pull.is_fork:
        return Fixed(f"Nothing was committed: this job cannot push to a fork. {by_hand}")
    commit = _commit(clone.repository, patch, pull, comment, command.sign_off, runner)
    try:
        if requires_signatures(api, runner, pull):
            commit = push_signed(commit, patch, pull, clone, runner)
        else:
            clone.push(commit, pull.head, pull.head_branch)
    except RemoteError as error:
        outcome = "The push got no answer, so look at the branch before you go on."
        if isinstance(error, RefusedError):
            outcome = "Nothing was committed: the push was refused."
        return Fixed(f"{outcome}\n\n{fence(clip(str(error), 2000))}\n\n{by_hand}")
    left = f" Left for a person: {count(len(patch.left), 'finding')}." if patch.left else ""
    ported = f"{count(len(patch.ported), 'finding')} in {count(len(patch.edits), 'file')}"
    return Fixed(f"Committed {commit}, which mends {ported}.{left}{_about_ci(runner, api)}", commit)


def _commit(repository: Repository, patch: Patch, pull: Pull, comment: Comment, sign_off: bool, runner: Runner) -> str:
    """On the head itself, with every byte and mode kept. The person who asked is the author, as a sign-off needs."""
    domain = f"users.noreply.{urlsplit(runner.server_url).hostname}"
    address = f"{comment.author_id}+{comment.author}@{domain}"
    bot_number = "" if runner.is_enterprise_server else f"{ACTIONS_BOT_ID}+"
    files = "".join(f"- {one_line(edit.path)}\n" for edit in patch.edits)
    message = f"Port changes to sibling files\n\nWritten by consistency for {pull.head[:10]}, in:\n{files}"
    if sign_off:
        message += f"\nSigned-off-by: {comment.author} <{address}>\n"
    entries = CommitTree(repository, pull.head).entries
    with TemporaryDirectory(dir=repository.root) as folder:
        environment = {
            "GIT_INDEX_FILE": f"{folder}/index",
            "GIT_AUTHOR_NAME": comment.author,
            "GIT_AUTHOR_EMAIL": address,
            "GIT_COMMITTER_NAME": ACTIONS_BOT,
            "GIT_COMMITTER_EMAIL": f"{bot_number}{ACTIONS_BOT}@{domain}",
        }
        repository.run("read-tree", pull.head, env=environment)
        for edit in patch.edits:
            blob = repository.text("hash-object", "-w", "--no-filters", "--stdin", stdin=edit.after)
            entry = f"{entries[edit.path][0]} {blob}\t{edit.path}\0".encode(errors="surrogateescape")
            repository.run("update-index", "-z", "--index-info", stdin=entry, env=environment)
        tree = repository.text("write-tree", env=environment)
        return repository.text("commit-tree", tree, "-p", pull.head, stdin=message.encode(), env=environment)


def _about_ci(runner: Runner, api: Api) -> str:
    try:
        is_job_token = runner.push_token == runner.token and api.login == ACTIONS_BOT
    except RemoteError:
        return " If CI does not start on it, look for a run that awaits approval."
    if not is_job_token:
        return " CI starts on it as usual."
    if runner.is_enterprise_server:
        return " CI does not start on a commit that a workflow pushed: push again, or close and reopen this."
    return (
        " Because a workflow pushed it, CI on `pull_request` awaits approval by someone with write access,"
        " and CI on `push` does not start until you push again."
    )
