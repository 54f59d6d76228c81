"""A command line as an agent that edits a copy of a repository. It is the user's program, so it is not sandboxed."""

import asyncio
import os
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from feedback_lab.coding.edits.folder import content_digest
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.keeper import kept
from feedback_lab.support.secrets import redact
from feedback_lab.types import Message, as_text

_END_OF_OUTPUT = 500


class CommandAgent:
    def __init__(self, command: object, folder: Path) -> None:
        """An argument that names a file in `folder`, such as the agent's script, is found there."""
        # Attributes named as caches are left out of an agent's snapshot, so only `identity` keys its calls.
        # It holds no folder, and a recording replays wherever the project is.
        self._cached_words, self._cached_folder = _as_words(command), folder.absolute()
        scripts = [self._cached_folder / word for word in self._cached_words if self._is_beside(word)]
        self.identity = f"command {digest([self._cached_words, [content_digest(each.resolve()) for each in scripts]])}"

    def _is_beside(self, word: str) -> bool:
        with suppress(OSError, ValueError):
            return not Path(word).is_absolute() and (self._cached_folder / word).is_file()
        return False

    def missing(self) -> str | None:
        program = self._cached_words[0]
        if shutil.which(str(self._cached_folder / program) if self._is_beside(program) else program):
            return None
        return f"the command {program} was not found, or is not executable. Install it, or give its path."

    async def __call__(self, messages: Sequence[Message], workspace: Path) -> None:
        prompt = as_text(messages)
        with tempfile.TemporaryDirectory() as scratch:
            prompt_file, log = Path(scratch, "prompt.txt"), Path(scratch, "output.txt")
            prompt_file.write_text(prompt, encoding="utf-8")
            words = [
                str(self._cached_folder / word)
                if self._is_beside(word) and not (workspace / word).exists()
                else word.replace("{prompt_file}", str(prompt_file)).replace("{prompt}", prompt)
                for word in self._cached_words
            ]
            if status := await _run(words, workspace, prompt_file, log):
                said = " ".join(redact(log.read_text(errors="replace")).split())[-_END_OF_OUTPUT:]
                raise EpisodeError(f"the agent's command {self._cached_words[0]} exited with status {status}: {said}")


async def _run(words: Sequence[str], folder: Path, prompt: Path, log: Path) -> int:
    # Files, since a pipe would stay open for as long as any child that the agent left behind.
    with prompt.open("rb") as given, log.open("wb") as said:
        try:
            process = await asyncio.create_subprocess_exec(
                *kept(words, str(log.parent)),
                cwd=folder,
                env={**os.environ, "PWD": str(folder)},
                stdin=given,
                stdout=said,
                stderr=said,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            fix = "If the prompt is too long for an argument, use {prompt_file} or standard input."
            raise EpisodeError(f"the agent's command {words[0]} did not start ({error}). {fix}") from None
    try:
        return await process.wait()
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()


def _as_words(command: object) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise InputError(f"command cannot be split into words: {error}. Give it as a list.") from None
    if not (isinstance(words, list | tuple) and words and all(isinstance(word, str) for word in words)):
        raise InputError('command is a line or a list of words, as in command = "my-agent --message {prompt}".')
    if isinstance(command, str) and {"|", "&&", "||", ";", "<", ">"} & set(words):
        raise InputError("command runs with no shell. Put the line in a script, and name that.")
    return list(words)
