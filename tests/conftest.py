import os

import pytest
from scratch import Scratch


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    """The developer's git settings and a CI runner's variables must not reach the tests."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_", "RUNNER_")) or name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")


@pytest.fixture
def repo(tmp_path):
    return Scratch(tmp_path / "repo")
