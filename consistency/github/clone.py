"""A bare scratch repository that borrows the checkout's objects and fetches the rest.

The caller's checkout is never written to, and there need not be one. No file of the change reaches the disk.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from consistency.errors import InputError
from consistency.git.comparison import Comparison, shared_tree
from consistency.git.repository import GitError, Repository
from consistency.git.trees import CommitTree
from consistency.github.events import Target
from consistency.github.retry import RefusedError, RemoteError, Retries, UnavailableError
from consistency.github.runner import Runner, basic_credentials

DEPTHS = (2, 8, 32, 128, 512, 2048)
ALL_HISTORY = 2**31 - 1  # what git itself means by `--unshallow`
_NEVER_ASK = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
_FINAL_ANSWER = re.compile(  # anything else that git says may be an outage
    "not our ref|unadvertised object|Authentication failed|could not read Username|error: 403|not found"
    "|does not appear to be a git repository|rejected]"
)


@contextmanager
def open_clone(runner: Runner, workspace: str) -> Iterator["Clone"]:
    with TemporaryDirectory(prefix="consistency-git-", dir=os.environ.get("RUNNER_TEMP") or None) as folder:
        if shutil.which("git") is None:
            raise InputError("`git` is not on the PATH. Install git in this job's container or runner.")
        for part in ("objects/info", "refs"):
            Path(folder, part).mkdir(parents=True)
        Path(folder, "HEAD").write_bytes(b"ref: refs/heads/main\n")
        Path(folder, "config").write_bytes(b"[core]\nbare = true\n[gc]\nauto = 0\n[maintenance]\nauto = false\n")
        with Repository(folder) as repository:
            yield Clone(repository, runner, workspace)


class Clone:
    def __init__(self, repository: Repository, runner: Runner, workspace: str) -> None:
        self.repository = repository
        self._runner = runner
        self._retries = Retries()
        self._url = f"{runner.repository_url}.git"
        self._shallow_file = Path(repository.root, "shallow")
        self._known_tips: dict[str, str] = {}  # of the remote's branches, if the checkout has all history
        self._borrows_history = False
        if any(Path(workspace).glob("*")):  # from an empty folder, git would find any repository above it
            with suppress(InputError), Repository(workspace) as checkout:
                self._borrow(checkout)

    def locate(self, target: Target) -> tuple[str, Comparison]:
        """The base's tip and the change, with all that is needed to check it."""
        try:
            for tip in self._bases(target):
                starts = self._merge_bases(tip, target.head)
                if starts != [target.head]:  # else the base has merged it by now, and an older base shows the change
                    break
        except RemoteError as error:
            raise InputError(
                f"Cannot fetch the commits to compare. Give the job `contents: read`, or run it again.\n{error}"
            ) from None
        base, head = shared_tree(self.repository, starts), CommitTree(self.repository, target.head)
        with suppress(RemoteError, InputError):  # a mirror may lack them; their trailers then waive nothing
            if target.squashed and self._merge_bases(tip, target.squashed):
                return tip, Comparison(base, head, squashed=target.squashed)
        return tip, Comparison(base, head)

    def branch_tip(self, branch: str) -> str | None:
        """On the server, now."""
        listing = self._remote("ls-remote", self._url, f"refs/heads/{branch}").splitlines()
        return next((line[:40] for line in listing if line[41:] == f"refs/heads/{branch}"), None)

    def push(self, commit: str, parent: str, branch: str) -> None:
        """Without force, and only onto `parent`: a branch that was rewound or deleted would accept it too."""

        def attempt() -> None:
            tip = self.branch_tip(branch)
            if tip == commit:  # the last attempt arrived, and its reply did not
                return
            if tip != parent:
                raise RefusedError("the branch has moved")
            self._remote("push", self._url, f"{commit}:refs/heads/{branch}", token=self._runner.push_token)

        self._retries.run(attempt)

    def holds_the_same(self, theirs: str, ours: str) -> bool:
        """Whether a commit on the server has the parent and the files of one made here."""
        parent = self.repository.commit(f"{ours}^")
        self._merge_bases(parent, theirs)  # fetches it
        return len({self.repository.text("rev-parse", f"{c}^@", f"{c}^{{tree}}") for c in (theirs, ours)}) == 1

    def _borrow(self, checkout: Repository) -> None:
        with suppress(GitError):
            origin = checkout.text("config", "remote.origin.url")
            # A mirror or a local path. An address with `@` needs an SSH key, or holds a password.
            if "@" not in origin and not origin.startswith(f"{self._runner.server_url}/"):
                self._url = origin if "://" in origin else os.path.join(checkout.root, origin)
        store = Path(checkout.root, checkout.text("rev-parse", "--git-common-dir"))
        if any(store.glob("objects/pack/*.promisor")):  # a partial clone has commits without their files
            return
        Path(self.repository.root, "objects/info/alternates").write_bytes(os.fsencode(store / "objects") + b"\n")
        if checkout.is_shallow():
            shutil.copy(store / "shallow", self._shallow_file)
        else:
            self._borrows_history = True
            listing = checkout.text("for-each-ref", "--format=%(objectname) %(refname:lstrip=3)", "refs/remotes/origin")
            self._known_tips = {line[41:]: line[:40] for line in listing.splitlines()}

    def _bases(self, target: Target) -> list[str]:
        """The event's base can lag behind the branch, which would make other people's commits part of the change."""
        tip = None
        if target.base_branch and (target.follow_base or not target.base):
            # A whole checkout with both commits in it was made for this event, and needs no server.
            if self._borrows_history and self._has(target.head, target.base or target.head):
                tip = self._known_tips.get(target.base_branch)
                if tip and target.base and self.repository.merge_bases(tip, target.base) != [target.base]:
                    tip = None
            if not (tip or (self._borrows_history and target.base and self._has(target.head, target.base))):
                tip = self.branch_tip(target.base_branch)
        if not (tip or target.base):
            raise InputError("The event names no base, and the default branch was not found. Run on `pull_request`.")
        return list(dict.fromkeys(filter(None, (tip, target.base))))

    def _merge_bases(self, tip: str, head: str) -> list[str]:
        for depth in (*DEPTHS, ALL_HISTORY):
            if self._has(tip, head) and (starts := self._certain_merge_bases(tip, head)):
                return starts
            limit = () if self._borrows_history else (f"--depth={depth}",)
            self._remote("fetch", "--quiet", "--no-tags", *limit, self._url, tip, head)
            self.repository.close()  # the reader remembers what was missing
            if not self._shallow_file.exists():
                break
        if starts := self.repository.merge_bases(tip, head):
            return starts
        raise InputError(f"{tip[:10]} and {head[:10]} share no history. Rebase the branch onto its base.")

    def _certain_merge_bases(self, tip: str, head: str) -> list[str]:
        """With history cut off on either side, git can find a common ancestor that is too old."""
        starts = self.repository.merge_bases(tip, head)
        if not (starts and self._shallow_file.exists()):
            return starts
        try:
            fork = self.repository.text("merge-base", "--octopus", *starts)  # several are merged from there
        except GitError:
            return []
        since = self.repository.text("rev-list", tip, head, f"^{fork}", "--").split()
        return starts if set(self._shallow_file.read_text().split()).isdisjoint(since) else []

    def _has(self, *commits: str) -> bool:
        return all(map(self.repository.find_commit, commits))

    def _remote(self, *arguments: str, token: str | None = None) -> str:
        def attempt() -> str:
            try:
                return self.repository.text(*arguments, env=self._environment(token or self._runner.token))
            except GitError as error:
                message = self._runner.without_secrets(str(error))
                raise (RefusedError if _FINAL_ANSWER.search(message) else UnavailableError)(message) from None

        return self._retries.run(attempt)

    def _environment(self, token: str) -> dict[str, str]:
        """The token travels in the environment, not on the command line, and goes to the server alone."""
        settings = ["protocol.version=2", "http.lowSpeedLimit=1", "http.lowSpeedTime=120"]
        if token:
            server = self._runner.server_url
            # An empty value clears the machine's own, so that no credential helper is asked when the token is refused.
            settings += [f"credential.{server}.helper=", f"http.{server}/.extraheader="]
            settings += [f"http.{server}/.extraheader=Authorization: Basic {basic_credentials(token)}"]
        # The variable behind `git -c`. Before 2.31, git ignores GIT_CONFIG_COUNT.
        parameters = [os.environ.get("GIT_CONFIG_PARAMETERS", ""), *(f"'{setting}'" for setting in settings)]
        return {"GIT_CONFIG_PARAMETERS": " ".join(parameters).strip(), "LC_ALL": "C", **_NEVER_ASK}
