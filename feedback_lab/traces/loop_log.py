"""The log that `Loop` writes: an attempt log whose first attempts also hold their prompt."""

from collections.abc import Mapping

from feedback_lab.errors import InputError
from feedback_lab.support.files.request_log import REQUEST, is_unanswered
from feedback_lab.support.values import as_conversation, as_count, as_filled_text, as_model_text, as_name, read
from feedback_lab.traces.conversation import Answer, Conversation, Skip
from feedback_lab.types import Message

LINE_START = '{"arm": '
_IN_THE_PROMPT_OR_ID = ("id", "prompt", "system", "attachments")


class LoopLog:
    """Follows each episode, since several processes may write to one log."""

    def __init__(self) -> None:
        self.found: list[Conversation | Skip] = []
        self._latest: dict[tuple[str, str, str], Conversation] = {}
        self._may_go_on = False

    def lose_a_line(self) -> None:
        """An episode is written at once. So if the last one was about to be retried, the lost line was a part of it."""
        if self._may_go_on and isinstance(last := self.found[-1], Conversation) and last.answers[-1].feedback:
            self.found.pop()
        self.found.append(Skip.CUT_SHORT)

    def add(self, line: Mapping[str, object]) -> None:
        # A request comes only when it is whole. Earlier releases did not mark where one ends.
        self._may_go_on = REQUEST not in line
        if is_unanswered(line) or (not line.get("attempt") and line.get("answer") is None):
            self.found.append(Skip.NO_ANSWER)
            return
        task, attempt = read("task", line["task"], as_name), read("attempt", line.get("attempt"), as_count)
        episode = (str(line.get("arm")), task, str(line.get(REQUEST) or line.get("repeat")))
        if attempt == 1:
            # Noted first, so that a bad prompt is not blamed on the later attempts too.
            self._latest[episode] = Conversation(task, [], [])
            self.found.append(self._latest[episode])
        conversation = self._latest.get(episode)
        if conversation is None or attempt != len(conversation.answers) + 1:
            raise InputError(f"attempt {attempt} of {task} is out of order. Keep an episode's lines, from attempt 1.")
        answer = Answer("")
        conversation.answers.append(answer)
        if attempt == 1:
            conversation.prompt = _prompt(line.get("prompt"))
            if isinstance(given := line.get("input"), Mapping):
                conversation.columns = {key: given[key] for key in given if key not in _IN_THE_PROMPT_OR_ID}
                # Every column of a row is also in its metadata.
                conversation.is_a_row = (line.get("metadata") or {}) != (given.get("metadata") or {})
        answer.text = read("answer", line.get("answer"), as_model_text)
        if line.get("feedback"):
            answer.feedback.append(read("feedback", line["feedback"], as_model_text))


def _prompt(value: object) -> list[Message]:
    if not value:
        raise InputError('attempt 1 has no "prompt". Use a log that Loop wrote, or read this one with `import`.')
    if isinstance(value, list):
        return list(read("prompt", value, as_conversation))
    return [{"role": "user", "content": read("prompt", value, as_filled_text)}]
