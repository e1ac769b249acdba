"""The command that runs the Action's own version, and the `uses:` that `init` writes."""

import json
import shutil
import tarfile
from importlib.metadata import distributions

import pytest
from scratch import PROJECT

from consistency.github import origin
from consistency.github.workflows import PLACEHOLDER_ACTION, installed_action

COMMIT = "1" * 40


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Leaves the record that pip would."""

    def record(**fields):
        folder = tmp_path / "site" / "consistency-0.1.0.dist-info"
        folder.mkdir(parents=True)
        (folder / "direct_url.json").write_text(json.dumps(fields))
        monkeypatch.setattr(origin, "distributions", lambda name: distributions(name=name, path=[str(folder.parent)]))

    return record


@pytest.mark.parametrize("as_archive", [True, False])
def test_the_comment_names_the_version_that_the_runner_downloaded(project, repo, tmp_path, monkeypatch, as_archive):
    home = tmp_path / "_actions" / "tools" / "siblings" / "release" / "v1"
    shutil.copytree(PROJECT / "action", repo.root / "action")
    (repo.root / "action" / "commit").write_text("$Format:%H$\n")  # these tests may run from an archive
    commit = project.open()
    if as_archive:
        repo.git("archive", "-o", tmp_path / "action.tar", commit)
        with tarfile.open(tmp_path / "action.tar") as archive:
            archive.extractall(home, filter="data")
    else:
        shutil.copytree(repo.root / "action", home / "action")
    monkeypatch.setattr(origin, "HOME", home)
    project.check()
    address = f"git+{project.hub.url}/tools/siblings@{commit if as_archive else 'release/v1'}"
    assert f"uvx --from {address} consistency fix --base " in project.report


@pytest.mark.parametrize(
    "address",
    [
        "https://github.example/acme/siblings",
        "https://me:secret@github.example/acme/siblings.git",
        "ssh://git@github.example:22/acme/siblings.git",
        "git@github.example:acme/siblings.git",
    ],
)
def test_installed_from_an_address(install, address):
    install(url=address, vcs_info={"vcs": "git", "commit_id": COMMIT})
    assert installed_action() == f"acme/siblings@{COMMIT}"
    assert origin.this_version("")[2] == f"git+https://github.example/acme/siblings@{COMMIT}"


@pytest.mark.parametrize("address", ["file:///acme/siblings", "https://forge.example/acme/siblings"])
def test_a_workflow_cannot_use_what_is_not_on_github(install, address):
    install(url=address, vcs_info={"vcs": "git", "commit_id": COMMIT})
    assert installed_action() == PLACEHOLDER_ACTION


def test_installed_from_a_clone_whose_commit_was_pushed(install, repo):
    commit = repo.commit()
    repo.git("remote", "add", "origin", "git@github.example:acme/siblings.git")
    install(url=repo.root.as_uri(), dir_info={})
    assert installed_action() == PLACEHOLDER_ACTION
    repo.git("update-ref", "refs/remotes/origin/main", commit)
    assert installed_action() == f"acme/siblings@{commit}"
