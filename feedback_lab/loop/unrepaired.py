"""Why a requirement that failed at first still fails. This is worked out as an episode ends, with its prompts."""

import re
from collections.abc import Sequence

from feedback_lab.loop.attempts import lineage, until_solved
from feedback_lab.loop.mentions import Mentions, Reading
from feedback_lab.types import RECORDED, Attempt, Cause, Episode, is_independent

_HORIZON = re.compile(r"\n\nThis is attempt \d+ of \d+\.$")
_EARLIER_ANSWER = re.compile(r"<your_earlier_answer>\n.*?\n</your_earlier_answer>", re.DOTALL)
# A shorter answer could also be a part of the feedback.
_SHORTEST_ANSWER_REMOVED = 20


def still_failing(attempts: Sequence[Attempt]) -> list[str]:
    """The requirements that the last answer fails, as did every answer that it grew from."""
    verdicts = [attempt.requirements for attempt in lineage(attempts).values()]
    failed = dict.fromkeys(name for each in verdicts for name in each)
    return [name for name in failed if not any(each.get(name) for each in verdicts)]


def causes_of(episode: Episode) -> dict[str, tuple[Cause, int]]:
    """For each requirement that was never repaired, its cause and the attempt that shows it."""
    attempts = until_solved(episode)
    if episode.error or not (names := still_failing(attempts)):
        return {}
    if is_independent(episode.arm):
        return dict.fromkeys(names, ("no_feedback", len(attempts)))
    reader = _Reader(episode, attempts)
    return {name: reader.cause(name) for name in names}


class _Reader:
    """Reads no more of an episode's texts than its questions need."""

    def __init__(self, episode: Episode, attempts: Sequence[Attempt]) -> None:
        self._attempts, self._lineage = dict(enumerate(attempts, 1)), lineage(attempts)
        self._task = [_HORIZON.sub("", message["content"]) for message in attempts[0].prompt]
        # The prompts of recorded retries are our reconstruction, and not what was sent.
        self._has_prompts = episode.arm != RECORDED and all(attempt.prompt for attempt in attempts)
        names = dict.fromkeys(name for attempt in attempts for name in attempt.requirements)
        self._mentions = Mentions(episode.rubric, names, "\n".join(self._task))
        self._feedback: dict[int, Reading] = {}
        self._added: dict[int, str] = {}
        self._retold: dict[int, Reading] = {}

    def cause(self, name: str) -> tuple[Cause, int]:
        *earlier, last = (number for number, each in self._lineage.items() if name in each.requirements)
        if not earlier:
            return "no_feedback", last
        answers = [n for n in reversed(self._lineage) if earlier[0] < n <= last] if self._has_prompts else []
        for number in answers:
            if any(self._is_sent(when, number) and self._complaint(name, when) for when in earlier[::-1]):
                return "told", number
        complaints = {when: found for when in earlier if (found := self._complaint(name, when))}
        unsure = [when for when in earlier if when not in complaints and self._may_be_missed(name, when)]
        if not complaints:
            return "unknown" if unsure else "never_raised", earlier[-1]
        known = self._has_prompts
        for number in answers:
            known = known and not any(self._is_sent(when, number) for when in unsure)
            if wordings := [complaint for when, complaint in complaints.items() if when < number]:
                retold = self._retelling(number)
                if self._mentions.find(name, retold, wordings):
                    return "told", number
                known = known and not self._mentions.could_hide_in(name, retold)
        return "dropped" if known else "unknown", last

    def _complaint(self, name: str, when: int) -> str | None:
        return self._mentions.find(name, self._reading(when), [self._attempts[when].details.get(name, "")])

    def _may_be_missed(self, name: str, when: int) -> bool:
        return not self._attempts[when].feedback or self._mentions.could_hide_in(name, self._reading(when))

    def _reading(self, when: int) -> Reading:
        if when not in self._feedback:
            attempt = self._attempts[when]
            self._feedback[when] = self._mentions.read(attempt.feedback or "", attempt.details.items())
        return self._feedback[when]

    def _is_sent(self, when: int, number: int) -> bool:
        """Whether the prompt of attempt `number` holds the feedback on attempt `when`, whole."""
        feedback = (self._attempts[when].feedback or "").strip()
        return when < number and bool(feedback) and feedback in self._added_to_task(number)

    def _added_to_task(self, number: int) -> str:
        """The task may state the requirement, and an old answer may use its words, but neither is feedback."""
        if number not in self._added:
            text = "\n".join(each["content"] for each in self._attempts[number].prompt if each["role"] != "assistant")
            for part in filter(None, self._task):
                text = text.replace(part, "\n", 1)
            self._added[number] = _EARLIER_ANSWER.sub("\n", text)
        return self._added[number]

    def _retelling(self, number: int) -> Reading:
        """What a prompt says in words of its own, such as a summary, or with a part of some feedback."""
        if number not in self._retold:
            text, before = self._added_to_task(number), [self._attempts[when] for when in range(1, number)]
            # Whole feedback has been read for complaints already.
            known = [each.feedback.strip() for each in before if each.feedback]
            known += [a.strip() for each in before if len(a := each.answer or "") >= _SHORTEST_ANSWER_REMOVED]
            for part in sorted(filter(None, known), key=len, reverse=True):
                text = text.replace(part, "\n")
            details = dict.fromkeys(pair for each in before for pair in each.details.items())
            self._retold[number] = self._mentions.read(text, details)
        return self._retold[number]
