"""A command line as an agent, in any language. It is the user's program, so it is not sandboxed."""

import json
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from feedback_lab.calls.own.loopback import environment_of_a_command
from feedback_lab.coding.sandbox.pool import CommandResult, Job, in_turn, launch
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.support.secrets import redact
from feedback_lab.types import JsonObject, as_text

_END_OF_OUTPUT = 500
# An agent mostly waits for its model, so it does not queue for a core. The run limits how many are called at once.
_MOST_AT_ONCE = 10_000


class CommandAgent:
    def __init__(self, command: object, folder: Path) -> None:
        """An argument that names a file in `folder`, such as the agent's script, is found there."""
        self._words, self._folder = _as_words(command), folder.absolute()

    def _is_beside(self, word: str) -> bool:
        with suppress(OSError, ValueError):
            return not Path(word).is_absolute() and (self._folder / word).is_file()
        return False

    def missing(self) -> str | None:
        program = self._words[0]
        if shutil.which(str(self._folder / program) if self._is_beside(program) else program):
            return None
        return f"the command {program} was not found, or is not executable. Install it, or give its path."

    async def __call__(self, messages: Sequence[JsonObject], workspace: Path | None = None) -> str:
        """It reads the messages as JSON and prints its answer. In a repository, it reads text and edits the files."""
        prompt = as_text([{"role": each["role"], "content": _text_of(each["content"])} for each in messages])
        with tempfile.TemporaryDirectory() as scratch:
            prompt_file, given, printed = (Path(scratch, name) for name in ("prompt.txt", "input", "output"))
            prompt_file.write_text(prompt, encoding="utf-8")
            given.write_text(prompt if workspace else json.dumps(messages), encoding="utf-8")
            words = [
                str(self._folder / word)
                if self._is_beside(word) and not (workspace and (workspace / word).exists())
                else word.replace("{prompt_file}", str(prompt_file)).replace("{prompt}", prompt)
                for word in self._words
            ]
            # A job's own output mixes both streams, and the answer is only one of them.
            apart = [] if workspace else ["/bin/sh", "-c", 'exec "$@" > "$0"', str(printed)]
            result = await self._run([*apart, *words], workspace or self._folder, given)
            answer = printed.read_text(encoding="utf-8", errors="replace") if printed.exists() else ""
        if result.status:
            said = " ".join(redact(f"{answer} {result.output}").split())[-_END_OF_OUTPUT:]
            raise EpisodeError(f"the agent's command {self._words[0]} exited with status {result.status}: {said}")
        return answer.rstrip("\n")

    async def _run(self, words: Sequence[str], folder: Path, given: Path) -> CommandResult:
        """The sandbox's server applies no guard to it, but ends all that it started, even if the run is killed."""
        variables = {**environment_of_a_command(), "PWD": str(folder)}
        job = Job(words, variables, str(given.parent), str(folder), input_file=str(given))
        try:
            return await in_turn(_MOST_AT_ONCE, lambda: launch(job))
        except OSError as error:
            fix = "If the prompt is too long for an argument, use {prompt_file} or standard input."
            raise EpisodeError(f"the agent's command {self._words[0]} failed ({error}). {fix}") from None


def _text_of(content: str | list[JsonObject]) -> str:
    return content if isinstance(content, str) else content[-1]["text"]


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
