import os

import pytest

from helpers.lab import KEY, Lab
from helpers.server import Server


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def server(no_real_provider, monkeypatch):
    running = Server()
    for provider, path in (("OPENAI", "/v1"), ("ANTHROPIC", "")):
        monkeypatch.setenv(f"{provider}_BASE_URL", running.url + path)
        monkeypatch.setenv(f"{provider}_API_KEY", KEY)
    yield running
    running.stop()


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Lab(tmp_path)
