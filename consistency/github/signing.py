"""A fix for a branch that takes only signed commits. A job has no key, so GitHub makes the commit and signs it."""

from base64 import b64encode
from contextlib import closing, suppress
from urllib.parse import quote

from consistency.git.trees import REGULAR, CommitTree
from consistency.github.api import Api
from consistency.github.clone import Clone
from consistency.github.events import Pull
from consistency.github.retry import RefusedError
from consistency.github.runner import Runner
from consistency.patch import Patch

_PROTECTION = """query($owner: String!, $name: String!, $ref: String!) {
  repository(owner: $owner, name: $name) { ref(qualifiedName: $ref) { refUpdateRule { requiresSignatures } } }
}"""
_COMMIT = "mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }"


def requires_signatures(api: Api, runner: Runner, pull: Pull) -> bool:
    """By a ruleset or by branch protection, on either branch. A server that will not say requires none."""
    owner, _, name = runner.repository.partition("/")
    for branch in (pull.base_branch, pull.head_branch):
        with suppress(RefusedError):
            if any(rule.get("type") == "required_signatures" for rule in api.each(f"/rules/branches/{quote(branch)}")):
                return True
        with suppress(RefusedError, KeyError, TypeError):  # each level may be null
            answer = api.query(_PROTECTION, owner=owner, name=name, ref=f"refs/heads/{branch}")
            if answer["repository"]["ref"]["refUpdateRule"]["requiresSignatures"]:
                return True
    return False


def push_signed(draft: str, patch: Patch, pull: Pull, clone: Clone, runner: Runner) -> str:
    """Has the server make a commit like `draft`, and returns its id. The token's account becomes the author."""
    entries = CommitTree(clone.repository, draft).entries
    if any(entries[edit.path][0] != REGULAR for edit in patch.edits):
        raise RefusedError("commits must be signed here, and GitHub signs none that keeps a file executable")
    text = clone.repository.text("rev-list", "-1", "--format=%B%x00%an <%ae>", draft).partition("\n")[2]
    message, _, author = text.partition("\0")
    headline, _, body = message.partition("\n\n")
    gap = "" if "\nSigned-off-by: " in body else "\n"  # trailers are one paragraph
    request = {
        "branch": {"repositoryNameWithOwner": runner.repository, "branchName": pull.head_branch},
        "expectedHeadOid": pull.head,
        "message": {"headline": headline, "body": f"{body}{gap}Co-authored-by: {author}"},
        "fileChanges": {"additions": [{"path": e.path, "contents": b64encode(e.after).decode()} for e in patch.edits]},
    }
    with closing(Api(runner._replace(token=runner.push_token))) as api:

        def attempt() -> str:
            tip = clone.branch_tip(pull.head_branch)
            if tip == pull.head:
                return str(api.query(_COMMIT, input=request)["createCommitOnBranch"]["commit"]["oid"])
            if tip and clone.holds_the_same(tip, draft):  # the last attempt arrived, and its reply did not
                return tip
            raise RefusedError("the branch has moved")

        return api.retries.run(attempt)
