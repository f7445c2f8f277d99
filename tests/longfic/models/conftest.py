import pytest


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds of each back-off, which takes no time."""
    seconds = []
    monkeypatch.setattr("longfic.models.chat.sleep", seconds.append)
    return seconds
