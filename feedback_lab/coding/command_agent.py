"""A command line as an agent that edits a copy of a repository. It is the user's program, so it is not sandboxed."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from feedback_lab.coding.edits.folder import content_digest
from feedback_lab.coding.sandbox.pool import CommandResult, Job, in_turn, launch
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.secrets import redact
from feedback_lab.types import Message, as_text

_END_OF_OUTPUT = 500
# An agent mostly waits for its model, so it does not queue for a core. The run limits how many are called at once.
_MOST_AT_ONCE = 10_000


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
            prompt_file = Path(scratch, "prompt.txt")
            prompt_file.write_text(prompt, encoding="utf-8")
            words = [
                str(self._cached_folder / word)
                if self._is_beside(word) and not (workspace / word).exists()
                else word.replace("{prompt_file}", str(prompt_file)).replace("{prompt}", prompt)
                for word in self._cached_words
            ]
            result = await _run(words, workspace, prompt_file)
            if status := result.status:
                said = " ".join(redact(result.output).split())[-_END_OF_OUTPUT:]
                raise EpisodeError(f"the agent's command {self._cached_words[0]} exited with status {status}: {said}")


async def _run(words: Sequence[str], folder: Path, prompt: Path) -> CommandResult:
    """The sandbox's server applies no guard to it, but ends all that it started, even if the run is killed."""
    job = Job(words, {**os.environ, "PWD": str(folder)}, str(prompt.parent), str(folder), input_file=str(prompt))
    try:
        return await in_turn(_MOST_AT_ONCE, lambda: launch(job))
    except OSError as error:
        fix = "If the prompt is too long for an argument, use {prompt_file} or standard input."
        raise EpisodeError(f"the agent's command {words[0]} failed ({error}). {fix}") from None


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
