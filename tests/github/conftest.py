import pytest

from .hosted import Hosted
from .stand_in import StandIn


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("CONSISTENCY_PUSH_TOKEN", raising=False)
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'safe.bareRepository=explicit'")  # as on a hardened runner
    monkeypatch.setattr("consistency.github.origin.distributions", lambda name: ())  # however this copy was installed
    stand_in = StandIn(tmp_path / "server")
    yield stand_in
    stand_in.close()


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, which are noted and not taken."""
    taken = []
    monkeypatch.setattr("consistency.github.retry.sleep", taken.append)
    monkeypatch.setattr("consistency.github.status.sleep", taken.append)
    return taken


@pytest.fixture
def project(repo, hub, waits, monkeypatch, tmp_path):
    return Hosted(repo, hub, monkeypatch, tmp_path)
