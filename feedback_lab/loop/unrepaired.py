"""Why a requirement that failed at first still fails. This is worked out as an episode ends, with its prompts."""

import re
from collections.abc import Sequence

from feedback_lab.loop.mentions import Mentions
from feedback_lab.types import RECORDED, Attempt, Cause, Episode, is_independent

_HORIZON = re.compile(r"\n\nThis is attempt \d+ of \d+\.$")
_EARLIER_ANSWER = re.compile(r"<your_earlier_answer>\n.*?\n</your_earlier_answer>", re.DOTALL)
# A shorter answer could also be a part of the feedback.
_SHORTEST_ANSWER_REMOVED = 20


def until_solved(episode: Episode) -> Sequence[Attempt]:
    """The independent arm samples on after a pass, but a loop would have stopped there."""
    for number, attempt in enumerate(episode.attempts, 1):
        if attempt.passed:
            return episode.attempts[:number]
    return episode.attempts


def still_failing(attempts: Sequence[Attempt]) -> list[str]:
    """The requirements whose first and last verdicts are both failures."""
    first: dict[str, bool] = {}
    last: dict[str, bool] = {}
    for early, late in zip(reversed(attempts), attempts, strict=True):
        first.update(early.requirements)
        last.update(late.requirements)
    return [name for name, satisfied in last.items() if not satisfied and not first[name]]


def causes_of(episode: Episode) -> dict[str, tuple[Cause, int]]:
    """For each requirement that still fails, its cause and the attempt that shows it."""
    attempts = until_solved(episode)
    if episode.error or not (names := still_failing(attempts)):
        return {}
    if is_independent(episode.arm):
        return dict.fromkeys(names, ("no_feedback", len(attempts)))
    reader = _Reader(episode, attempts)
    return {name: reader.cause(name) for name in names}


class _Reader:
    def __init__(self, episode: Episode, attempts: Sequence[Attempt]) -> None:
        self._attempts = dict(enumerate(attempts, 1))
        self._task = [_HORIZON.sub("", message["content"]) for message in attempts[0].prompt]
        # The prompts of recorded retries are our reconstruction, and not what was sent.
        self._has_prompts = episode.arm != RECORDED and all(attempt.prompt for attempt in attempts)
        names = list(dict.fromkeys(name for attempt in attempts for name in attempt.requirements))
        self._mentions = Mentions(episode.rubric, names, "\n".join(self._task))

    def cause(self, name: str) -> tuple[Cause, int]:
        verdicts = {n: each.requirements[name] for n, each in self._attempts.items() if name in each.requirements}
        *earlier, last = (number for number, satisfied in verdicts.items() if not satisfied)
        if not earlier:
            return "no_feedback", last
        complaints = {number: found for number in earlier if (found := self._complaint(name, number))}
        if not complaints:
            known = self._mentions.is_described(name) and all(self._attempts[number].feedback for number in earlier)
            return "never_raised" if known else "unknown", earlier[-1]
        if not self._has_prompts:
            return "unknown", last
        # Only the answers since it last held count: a complaint that led to a repair was not ignored.
        held = max((number for number, satisfied in verdicts.items() if satisfied), default=0)
        for number in range(last, max(held, min(complaints)), -1):
            made = {when: complaint for when, complaint in complaints.items() if when < number}
            if self._reached(name, number, made, was_repaired=number == held + 1):
                return "told", number
        return "dropped", last

    def _complaint(self, name: str, number: int) -> str | None:
        attempt = self._attempts[number]
        return self._mentions.passage(name, attempt.feedback, attempt.details) if attempt.feedback else None

    def _reached(self, name: str, number: int, complaints: dict[int, str], *, was_repaired: bool) -> bool:
        """After a repair, "keep the apology" carries the complaint. Before one, it says the opposite."""
        text = "\n".join(each["content"] for each in self._attempts[number].prompt if each["role"] != "assistant")
        for part in self._task:
            text = text.replace(part, "\n", 1) if part else text
        text = _EARLIER_ANSWER.sub("\n", text)
        if any((self._attempts[when].feedback or "").strip() in text for when in complaints):
            return True
        for when in range(1, number):
            answer, feedback = self._attempts[when].answer or "", self._attempts[when].feedback or ""
            if feedback.strip() and not was_repaired:
                text = text.replace(feedback.strip(), "\n")
            if len(answer.strip()) >= _SHORTEST_ANSWER_REMOVED:
                text = text.replace(answer.strip(), "\n")
        details, wordings = self._attempts[max(complaints)].details, list(complaints.values())
        return bool(self._mentions.passage(name, text, details, praise_too=was_repaired, also=wordings))
