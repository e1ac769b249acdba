import os
import subprocess

import pytest
from scratch import Scratch

from consistency.errors import InputError, UnreadableError
from consistency.git import repository as repository_module
from consistency.git.comparison import compare
from consistency.git.log import changed_paths
from consistency.git.repository import Repository
from consistency.git.trees import EditedTree

BODY = "".join(f"value_{number} = {number}\n" for number in range(10))


@pytest.fixture
def change():
    opened = []

    def open_change(directory, base="main", head=None, staged=False):
        opened.append(Repository(str(directory)))
        return compare(opened[-1], base, head, staged)

    yield open_change
    for repository in opened:
        repository.close()


@pytest.fixture
def branch(repo):
    repo.commit({"a.py": BODY, "sub/b.py": "b = 1\n", ".gitignore": "ignored.py\n"})
    repo.git("checkout", "-q", "-b", "topic")
    return repo


def changed(comparison):
    return sorted(path for path in comparison.touched if comparison.differs(*comparison.follow(path)))


def test_the_work_tree_the_index_and_a_commit_are_told_apart(branch, change):
    branch.commit({"a.py": "committed\n"})
    branch.write({"a.py": "staged\n"})
    branch.git("add", "a.py")
    branch.write({"a.py": "on disk\n", "new.py": "", "ignored.py": ""})
    assert change(branch.root).head.read("a.py") == b"on disk\n"
    assert change(branch.root, staged=True).head.read("a.py") == b"staged\n"
    assert change(branch.root, head="HEAD").head.read("a.py") == b"committed\n"
    assert changed(change(branch.root)) == ["a.py", "new.py"]


def test_a_base_that_has_moved_on_is_left_at_the_merge_base(branch, change):
    fork = branch.git("rev-parse", "HEAD")
    branch.commit({"a.py": "mine\n"})
    branch.git("checkout", "-q", "main")
    branch.commit({"sub/b.py": "theirs\n"})
    branch.git("checkout", "-q", "topic")
    assert (change(branch.root).base.commit, changed(change(branch.root))) == (fork, ["a.py"])
    branch.git("merge", "-q", "--no-commit", "main")
    assert changed(change(branch.root)) == changed(change(branch.root, staged=True)) == ["a.py"]


def test_the_default_base_is_the_remotes_default_branch(branch, change, tmp_path):
    tip = branch.commit({"a.py": "x\n"})
    assert change(branch.root, base=None).base.commit == branch.git("rev-parse", "main")
    branch.git("clone", "-q", ".", tmp_path / "clone")
    assert change(tmp_path / "clone", base=None).base.commit == tip
    branch.git("branch", "-q", "-D", "main")
    with pytest.raises(InputError, match=r"no default branch.*--base"):
        change(branch.root, base=None)


@pytest.mark.parametrize("state", ["unstaged", "staged", "committed"])
def test_a_rename_with_an_edit_is_followed(branch, change, state):
    branch.write({"a.py": None, "moved/c.py": BODY + "more = 1\n", "unrelated.py": "x = 1\n"})
    if state != "unstaged":
        branch.git("add", "-A")
    comparison = change(branch.root, staged=state == "staged", head=branch.commit() if state == "committed" else None)
    assert comparison.follow("a.py") == comparison.follow("moved/c.py") == ("a.py", "moved/c.py")
    assert comparison.follow("unrelated.py") == (None, "unrelated.py")


def test_twins_that_move_together_are_not_swapped(repo, change):
    repo.commit({"old/x.py": BODY, "old/y.py": BODY})
    repo.git("mv", "old", "new")
    comparison = change(repo.root)
    assert [comparison.follow(f"old/{name}.py")[1] for name in "xy"] == ["new/x.py", "new/y.py"]
    assert changed(comparison) == []


def test_twins_of_one_name_that_move_together_keep_their_folders(repo, change):
    repo.commit({"lib/x.py": BODY, "lib/aio/x.py": BODY})
    repo.write({"lib/x.py": None, "lib/aio/x.py": None, "src/lib/x.py": BODY, "src/lib/aio/x.py": BODY})
    comparison = change(repo.root)
    assert [comparison.follow(path)[1] for path in ("lib/x.py", "lib/aio/x.py")] == ["src/lib/x.py", "src/lib/aio/x.py"]


def test_a_deleted_twin_is_not_taken_for_its_renamed_sibling(repo, change):
    repo.commit({"x.py": BODY + "x = 1\n", "y.py": BODY + "y = 1\n"})
    repo.write({"x.py": None, "y.py": None, "z.py": BODY + "y = 1\n"})
    comparison = change(repo.root)
    assert (comparison.follow("x.py"), comparison.follow("y.py")) == (("x.py", None), ("y.py", "z.py"))


def test_modes_and_converted_line_ends_are_no_change(branch, change):
    (branch.root / "sub/b.py").chmod(0o755)
    branch.write({"a.py": BODY.replace("\n", "\r\n").encode()})
    assert changed(change(branch.root)) == []


@pytest.mark.parametrize("name", ["with space.py", "déjà.py", 'quo"te.py', "new\nline.py", "tab\there.py", "-dash.py"])
def test_odd_paths(branch, change, name):
    tip = branch.commit({name: "x = 1\n"})
    for comparison in change(branch.root), change(branch.root, head="HEAD"), change(branch.root, staged=True):
        assert (changed(comparison), comparison.head.read(name)) == ([name], b"x = 1\n")
    assert [entry.path for entry in changed_paths(comparison.repository, [tip])[tip]] == [name]


def test_user_settings_have_no_effect(branch, change):
    tip = branch.commit({"a.py": "x\n", "sub/é.py": "y\n"}, "Süß\n\nBody")
    settings = {
        "diff.relative": "true",
        "diff.external": "false",
        "diff.renames": "copies",
        "diff.noprefix": "true",
        "color.ui": "always",
        "core.quotePath": "true",
        "core.abbrev": "5",
        "log.showSignature": "true",
        "format.pretty": "oneline",
        "i18n.logOutputEncoding": "UTF-16",
        "status.showUntrackedFiles": "no",
    }
    for name, value in settings.items():
        branch.git("config", name, value)
    comparison = change(branch.root / "sub")
    assert changed(comparison) == ["a.py", "sub/é.py"]
    assert comparison.commit_messages() == [(tip, "Test", "Süß\n\nBody\n")]
    assert [entry.path for entry in changed_paths(comparison.repository, [tip])[tip]] == ["a.py", "sub/é.py"]


@pytest.mark.parametrize("variables", ["none", "hook", "relative"])
@pytest.mark.parametrize("folder", [".", "sub"])
def test_a_linked_worktree(branch, change, tmp_path, monkeypatch, variables, folder):
    linked = tmp_path / "linked"
    branch.git("worktree", "add", "-q", "-b", "other", linked)
    (linked / "a.py").write_text("edited\n")
    git_dir = branch.root / ".git/worktrees/linked"
    if variables == "hook":
        monkeypatch.setenv("GIT_DIR", str(git_dir))
        monkeypatch.setenv("GIT_INDEX_FILE", str(git_dir / "index"))
    elif variables == "relative":
        monkeypatch.setenv("GIT_DIR", os.path.relpath(git_dir, linked / folder))
        monkeypatch.setenv("GIT_WORK_TREE", os.path.relpath(linked, linked / folder))
    comparison = change(linked / folder)
    assert (comparison.repository.root, changed(comparison)) == (str(linked.resolve()), ["a.py"])


@pytest.mark.parametrize("folder", [".", "sub"])
def test_the_index_that_a_hook_is_given_is_the_one_read(branch, change, monkeypatch, folder):
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next-index")  # as `git commit PATH` sets it
    branch.git("read-tree", "HEAD")
    branch.write({"a.py": "x\n", "sub/b.py": "y\n"})
    branch.git("add", "a.py")
    assert changed(change(branch.root / folder, staged=True)) == ["a.py"]


def test_a_git_dir_kept_elsewhere(branch, change, tmp_path, monkeypatch):
    (branch.root / ".git").rename(tmp_path / "store")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "store"))
    branch.write({"a.py": "x\n"})
    assert changed(change(branch.root)) == ["a.py"]


def test_a_submodule_is_its_commit_id(repo, change):
    inner = Scratch(repo.root / "inner")
    first = inner.commit({"x": "1"})
    repo.commit({"a.py": ""})
    repo.git("config", "diff.ignoreSubmodules", "all")
    inner.write({"x": "dirty"})
    assert changed(change(repo.root)) == []
    second = inner.commit()
    comparison = change(repo.root)
    assert changed(comparison) == ["inner"]
    assert (comparison.base.read("inner"), comparison.head.read("inner")) == (first.encode(), second.encode())
    tip = repo.commit()
    assert [entry.path for entry in changed_paths(comparison.repository, [tip])[tip]] == ["inner"]


def test_a_link_is_read_as_a_link(branch, change):
    (branch.root / "a.py").unlink()
    (branch.root / "a.py").symlink_to("sub/b.py")
    head = change(branch.root).head
    assert (head.is_regular("a.py"), head.read("a.py")) == (False, b"sub/b.py")


def test_a_file_outside_a_sparse_checkout_is_read_from_git(branch, change):
    branch.git("sparse-checkout", "set", "--cone", "--sparse-index", "elsewhere")
    comparison = change(branch.root)
    assert not (branch.root / "sub").exists()
    assert (changed(comparison), comparison.head.read("sub/b.py")) == ([], b"b = 1\n")


def test_a_file_that_is_only_announced_is_not_staged(branch, change):
    branch.write({"later.py": "x = 1\n", "empty.py": ""})
    branch.git("add", "--intent-to-add", "later.py")
    branch.git("add", "empty.py")
    assert changed(change(branch.root, staged=True)) == ["empty.py"]
    assert change(branch.root).head.read("later.py") == b"x = 1\n"


def test_a_conflict_in_the_index_is_unreadable(branch, change):
    branch.commit({"a.py": "mine\n"})
    branch.git("checkout", "-q", "main")
    branch.commit({"a.py": "theirs\n"})
    subprocess.run(["git", "-C", branch.root, "merge", "topic"], capture_output=True)
    comparison = change(branch.root, staged=True)
    assert changed(comparison) == ["a.py"]
    with pytest.raises(UnreadableError, match="merge conflict"):
        comparison.head.read("a.py")


def test_a_blob_beyond_the_limit_is_refused_and_the_next_is_read(branch, change, monkeypatch):
    branch.commit({"big.py": "x" * 5000})
    monkeypatch.setattr(repository_module, "MAX_FILE_BYTES", 4000)
    head = change(branch.root, head="HEAD").head
    with pytest.raises(UnreadableError, match="larger than the limit"):
        head.read("big.py")
    assert head.read("sub/b.py") == b"b = 1\n"


def test_edits_are_laid_over_a_tree(branch, change):
    edited = EditedTree(change(branch.root).head, {"a.py": b"new\n"})
    assert (edited.read("a.py"), edited.read("sub/b.py")) == (b"new\n", b"b = 1\n")
    assert branch.read("a.py") == BODY


def test_sha256_repositories(tmp_path, change, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    repo = Scratch(tmp_path / "long")
    base = repo.commit({"a.py": "x\n"})
    assert len(base) == 64
    assert changed(change(repo.root, base, repo.commit({"a.py": "y\n"}))) == ["a.py"]


@pytest.mark.parametrize("revision", ["nope", "", "--all", "a b", "HEAD\nHEAD", "@{upstream}", "HEAD:a.py", "HEAD~9"])
def test_an_unknown_revision(branch, change, revision):
    for arguments in ({"base": revision}, {"head": revision}):
        with pytest.raises(InputError, match="Unknown revision"):
            change(branch.root, **arguments)


def test_a_shallow_clone_without_the_merge_base(branch, change, tmp_path):
    branch.commit({"a.py": "x\n"})
    branch.git("clone", "-q", "--depth=1", "--no-single-branch", branch.root.as_uri(), tmp_path / "shallow")
    with pytest.raises(InputError, match="shallow: run `git fetch --unshallow`"):
        change(tmp_path / "shallow", "origin/main")


def test_unrelated_histories_and_an_unborn_branch(branch, change):
    branch.git("checkout", "-q", "--orphan", "apart")
    with pytest.raises(InputError, match="no commit yet"):
        change(branch.root)
    branch.commit(message="Another root")
    with pytest.raises(InputError, match="histories are unrelated"):
        change(branch.root)


@pytest.mark.parametrize("allowed", ["all", "explicit"])
def test_a_bare_repository_needs_a_head(branch, change, tmp_path, monkeypatch, allowed):
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", f"'safe.bareRepository={allowed}'")
    branch.commit({"a.py": "x\n"})
    branch.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    assert changed(change(branch.root / ".git", head="topic")) == ["a.py"]
    assert changed(change(tmp_path / "bare", head="topic")) == ["a.py"]
    for staged in (False, True):
        with pytest.raises(InputError, match="--head REV"):
            change(tmp_path / "bare", staged=staged)


def test_a_bare_repository_that_was_not_named_stays_shut(branch, change, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'safe.bareRepository=explicit'")
    branch.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    monkeypatch.chdir(tmp_path / "bare")
    with pytest.raises(InputError, match=r"safe\.bareRepository"):
        change(".", head="topic")


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_does_not_watch_is_still_compared(branch, change, mark):
    branch.git("update-index", mark, "a.py", "sub/b.py")
    branch.write({"a.py": "x\n"})
    assert changed(change(branch.root)) == ["a.py"]


@pytest.mark.parametrize("later", ["main", "topic"])
def test_what_either_of_two_merge_bases_has_is_no_change(branch, change, monkeypatch, later):
    sides = {
        "main": {"a.py": "first = 1\n" + BODY, "from_main.py": "m\n", ".gitignore": None},
        "topic": {"a.py": BODY + "last = 1\n", "from_topic.py": "t\n", "sub/b.py": "b = 2\n"},
    }
    tips = {}
    for name, files in sides.items():
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2040-01-0{1 + (name == later)}T00:00:00Z")
        branch.git("checkout", "-q", name)
        tips[name] = branch.commit(files)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2040-02-01T00:00:00Z")
    for name, other in ("main", "topic"), ("topic", "main"):
        branch.git("checkout", "-q", name)
        branch.git("merge", "-q", tips[other], "-m", "Merge")
    branch.commit({"mine.py": "x\n"}, "Mine")
    for comparison in change(branch.root), change(branch.root, head="HEAD"):
        assert changed(comparison) == ["mine.py"]
        assert comparison.base.read("a.py").decode() == branch.read("a.py")
        assert [message for *_, message in comparison.commit_messages()] == ["Mine\n", "Merge\n"]


@pytest.mark.parametrize(
    ("target", "found"),
    [
        ("../a.py", "a.py"),
        ("../folder/b.py", "sub/b.py"),
        ("../chain.py", "a.py"),
        *((target, "sub/link.py") for target in ("link.py", "gone.py", "../../a.py", "/a.py", "../sub")),
    ],
)
def test_a_link_is_resolved_within_its_tree(branch, change, target, found):
    for name, leads_to in {"sub/link.py": target, "folder": "sub", "chain.py": "a.py"}.items():
        (branch.root / name).symlink_to(leads_to)
    assert change(branch.root).head.resolve("sub/link.py") == found
    assert change(branch.root, head=branch.commit()).head.resolve("sub/link.py") == found


def test_no_repository_no_directory_and_no_git(tmp_path, change, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    with pytest.raises(InputError, match="Cannot open a git repository"):
        change(tmp_path)
    with pytest.raises(InputError, match="is not a directory"):
        change(tmp_path / "missing")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="Install git"):
        change(tmp_path)
