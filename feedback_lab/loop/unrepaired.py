"""Whether the feedback on a requirement that still fails was in the prompt. It is worked out as an episode ends."""

import re
from collections.abc import Sequence

from feedback_lab.loop.attempts import lineage, until_solved
from feedback_lab.types import RECORDED, Attempt, Episode, FeedbackStatus, is_independent

_HORIZON = re.compile(r"\n\nThis is attempt \d+ of \d+\.$")
_EARLIER_ANSWER = re.compile(r"<your_earlier_answer>\n.*?\n</your_earlier_answer>", re.DOTALL)


def still_failing(episode: Episode) -> dict[str, tuple[int | None, int]]:
    """For each requirement that fails at first and at the end, the numbers of two attempts that failed it.

    The second is the one that broke it again after a repair, or else the last. The first is the latest before that.
    """
    attempts, found = {} if episode.error else lineage(until_solved(episode)), {}
    for name in {name: None for each in attempts.values() for name, met in each.requirements.items() if not met}:
        failed = [number for number, each in attempts.items() if not each.requirements.get(name, True)]
        met = [number for number, each in attempts.items() if each.requirements.get(name)]
        if not met or (failed[0] < met[0] and met[-1] < failed[-1]):
            at = min(number for number in failed if number > met[-1]) if met else failed[-1]
            found[name] = max((number for number in failed if number < at), default=None), at
    return found


def feedback_status(episode: Episode) -> dict[str, FeedbackStatus]:
    """For each requirement that still fails, whether the second of its attempts was sent the feedback on the first."""
    failing = still_failing(episode)
    statuses = {pair: _status(episode, *pair) for pair in set(failing.values())}
    return {name: statuses[pair] for name, pair in failing.items()}


def _status(episode: Episode, earlier: int | None, later: int) -> FeedbackStatus:
    if earlier is None or is_independent(episode.arm):
        return "no_feedback"
    attempts = episode.attempts[:later]
    feedback = (attempts[earlier - 1].feedback or "").strip()
    # The prompts of recorded retries are our reconstruction, and not what was sent.
    if not (feedback and attempts[-1].prompt) or episode.arm == RECORDED:
        return "unknown"
    if feedback in _added_to_the_task(attempts):
        return "in_prompt"
    return "summarized" if any("history" in each.usage for each in attempts[earlier:]) else "not_in_prompt"


def _added_to_the_task(attempts: Sequence[Attempt]) -> str:
    """In the last prompt. The task or an old answer may have the words of the feedback, but neither is feedback."""
    text = "\n".join(each["content"] for each in attempts[-1].prompt if each["role"] != "assistant")
    for message in attempts[0].prompt:
        if message["role"] != "assistant":
            text = text.replace(_HORIZON.sub("", message["content"]), "", 1)
    return _EARLIER_ANSWER.sub("\n", text)
