"""Why a requirement that failed at first still fails. This is worked out as an episode ends, with its prompts."""

import re
from collections.abc import Sequence

from feedback_lab.loop.mentions import Mentions, Reading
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
    """Reads no more of an episode's texts than its questions need."""

    def __init__(self, episode: Episode, attempts: Sequence[Attempt]) -> None:
        self._attempts = dict(enumerate(attempts, 1))
        self._task = [_HORIZON.sub("", message["content"]) for message in attempts[0].prompt]
        # The prompts of recorded retries are our reconstruction, and not what was sent.
        self._has_prompts = episode.arm != RECORDED and all(attempt.prompt for attempt in attempts)
        names = dict.fromkeys(name for attempt in attempts for name in attempt.requirements)
        self._mentions = Mentions(episode.rubric, names, "\n".join(self._task))
        self._feedback: dict[int, Reading] = {}
        self._added: dict[int, str] = {}
        self._retold: dict[tuple[int, bool], Reading] = {}

    def cause(self, name: str) -> tuple[Cause, int]:
        verdicts = {n: each.requirements[name] for n, each in self._attempts.items() if name in each.requirements}
        *earlier, last = (number for number, satisfied in verdicts.items() if not satisfied)
        if not earlier:
            return "no_feedback", last
        # Only the answers since it last held count: a complaint that led to a repair was not ignored.
        held = max((number for number, satisfied in verdicts.items() if satisfied), default=0)
        answers = range(last, max(held, earlier[0]), -1) if self._has_prompts else ()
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
                # After a repair, "keep the apology" carries the complaint. Before one, it says the opposite.
                retold = self._retelling(number, praise_too=number == held + 1)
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

    def _retelling(self, number: int, *, praise_too: bool) -> Reading:
        """What a prompt says in words of its own, such as a summary, or with a part of some feedback."""
        if (number, praise_too) not in self._retold:
            text, before = self._added_to_task(number), [self._attempts[when] for when in range(1, number)]
            # Whole feedback has been read for complaints already.
            known = [] if praise_too else [each.feedback.strip() for each in before if each.feedback]
            known += [a.strip() for each in before if len(a := each.answer or "") >= _SHORTEST_ANSWER_REMOVED]
            for part in sorted(filter(None, known), key=len, reverse=True):
                text = text.replace(part, "\n")
            details = dict.fromkeys(pair for each in before for pair in each.details.items())
            self._retold[number, praise_too] = self._mentions.read(text, details, praise_too=praise_too)
        return self._retold[number, praise_too]
