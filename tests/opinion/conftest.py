import pytest

from ..github.conftest import hub, project, waits  # noqa: F401
from .model_server import KEY, ModelServer


@pytest.fixture(autouse=True)
def model(monkeypatch, tmp_path):
    server = ModelServer()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    yield server
    server.close()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """Between retries; noted and not taken."""
    taken = []
    monkeypatch.setattr("consistency.opinion.endpoint.sleep", taken.append)
    return taken


@pytest.fixture(autouse=True)
def only_certainty_counts(monkeypatch):
    """So that these tests hold whatever the fitted weights make of their small examples."""
    for level in ("HIGH", "MEDIUM"):
        monkeypatch.setattr(f"consistency.relevance.weights.{level}", 1.0)
