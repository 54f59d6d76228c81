"""A real model in this process, run by llama.cpp."""

import asyncio
import re
import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import cast

from feedback_lab.errors import SetupError, missing_extra
from feedback_lab.models.model import Model, Provider
from feedback_lab.models.providers.openai_formats import CHAT
from feedback_lab.protocols import Client
from feedback_lab.support.machine import cores
from feedback_lab.support.stopwatch import off_the_clock
from feedback_lab.support.user_code import in_thread
from feedback_lab.types import JsonObject, Reply, Request

SLOTS = 8
_DEFAULT_CONTEXT = 4096
_TOKENIZER_AND_CONFIG = ("config.json", "tokenizer.json", "tokenizer_config.json")


class Local(Provider):
    default_max_tokens = 1024
    refused_settings = ("base_url", "api_key_env", "effort", "api", "token_limit_field", "headers")
    in_process = True

    def connect(self, model: Model) -> Client:
        return _LocalClient(model)

    def located(self, model: Model, folder: Path) -> Model:
        beside = folder / model.name
        return replace(model, weights=beside.resolve()) if not model.weights and beside.exists() else model

    def missing(self, model: Model) -> str | None:
        installed = all(map(find_spec, ("xllamacpp", "gguf", "safetensors")))
        return None if installed else str(missing_extra(model.id, "local"))

    def price(self, model: Model, reply: Reply) -> float:
        return 0.0


class _LocalClient:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._slots = model.concurrency or SLOTS
        self._free_slots = asyncio.Semaphore(self._slots)
        self._server: asyncio.Future[Callable[[JsonObject], JsonObject]] | None = None

    async def complete(self, request: Request) -> Reply:
        if self._server is None:
            self._server = asyncio.ensure_future(in_thread(self._start))
        with off_the_clock():
            complete = await asyncio.shield(self._server)
            await self._free_slots.acquire()
        try:
            reply = await in_thread(partial(complete, CHAT.body(self._model, request)))
        finally:
            self._free_slots.release()
        # llama.cpp reports a failure as a bare error object.
        return CHAT.reply(self._model, reply if "choices" in reply or "error" in reply else {"error": reply})

    def _start(self) -> Callable[[JsonObject], JsonObject]:
        import xllamacpp

        settings = xllamacpp.CommonParams()
        settings.model.path = str(_weights(self._model))
        settings.n_parallel = self._slots
        settings.n_ctx = (self._model.context or _DEFAULT_CONTEXT) * self._slots
        for threads in (settings.cpuparams, settings.cpuparams_batch):
            threads.n_threads = min(cores(), 8)
            threads.poll = 0
        # By default it keeps up to 8 GB of old prompts.
        settings.cache_ram_mib = 1024
        settings.verbosity = -1
        # The library also listens on a loopback port, which no other program should be able to use.
        settings.api_keys = [secrets.token_hex(16)]
        try:
            return cast(Callable[[JsonObject], JsonObject], xllamacpp.Server(settings).handle_chat_completions)
        except RuntimeError as error:
            raise SetupError(f"{self._model.id}: llama.cpp cannot load it as a GGUF model ({error})") from error

    async def close(self) -> None:
        self._server = None


def _weights(model: Model) -> Path:
    from feedback_lab.models.providers.gguf_conversion import converted

    path = model.weights or Path(model.name).expanduser()
    if not path.exists():
        path = _download(model)
    if path.is_file():
        return path
    ready = sorted(path.glob("*.gguf"))
    return ready[0] if len(ready) == 1 else converted(path, model.id)


def _download(model: Model) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

    parts = re.fullmatch(r"([\w-][\w.-]*/[\w.-]+)(?:/(.+\.gguf))?", model.name)
    fix = "Name a folder, a .gguf file, local/OWNER/REPO or local/OWNER/REPO/FILE.gguf."
    if not parts:
        raise SetupError(f"{model.id}: no such file or folder. {fix}")
    repository, file = parts.groups()
    try:
        if file:
            return Path(hf_hub_download(repository, file))
        # The hub's client would ask for updates, and draw a progress bar, on every run.
        if isinstance(cached := try_to_load_from_cache(repository, "model.safetensors"), str) and all(
            Path(cached).with_name(name).exists() for name in _TOKENIZER_AND_CONFIG
        ):
            return Path(cached).parent
        return Path(snapshot_download(repository, allow_patterns=["*.json", "*.jinja", "model*.safetensors"]))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise SetupError(f"{model.id}: cannot download it from Hugging Face ({cause}). {fix}") from error
