import gc
import importlib
import os
import sys

import pytest

from helpers.lab import KEY, Lab
from helpers.server import Server


def pytest_configure():
    # Without bytecode, every process that a test starts would compile the package and pytest's plug-ins again.
    sys.dont_write_bytecode = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # The threads that numpy starts would spin on the other worker's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # pytester forgets what its tests import. numpy and the price list cannot be loaded twice, and our classes would
    # then exist twice.
    for name in ("numpy", "genai_prices.data", "feedback_lab.api"):
        importlib.import_module(name)
    # The command sets this too, but only after the tests' imports have paid for the default.
    gc.set_threshold(50_000)


def pytest_collection_finish():
    # What is imported by now lasts to the end, so the collector need not walk it again.
    gc.freeze()


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True, scope="session")
def cache_of_its_own(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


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
