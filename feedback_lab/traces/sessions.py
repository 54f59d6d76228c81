"""Calls that share only a session or a trace. One that repeats no history may be a task, or feedback alone."""

from collections.abc import Sequence
from itertools import pairwise

from feedback_lab.errors import InputError
from feedback_lab.support.values import shown
from feedback_lab.traces.retries import Meaning, is_worded_as_feedback
from feedback_lab.traces.threads import Thread


def joined_by_session(threads: Sequence[Thread], meaning: Meaning) -> tuple[list[Thread], int]:
    """Also how many sessions or traces are left with several threads."""
    is_decided = meaning.follow_ups == "tasks" or bool(meaning.feedback_has)
    # If calls of its kind send their history with a retry, a call with none starts afresh.
    resent = {thread.calls[0].hides_previous for thread in threads if _has_history(thread)}
    unsure = {thread for thread in threads if not is_decided and thread.calls[0].hides_previous not in resent}
    starts: dict[str, list[Thread]] = {}
    joined: set[Thread] = set()
    for thread in sorted((each for each in threads if each.turns), key=lambda each: each.calls[0].logged_at):
        text, group = _text(thread, "user"), thread.calls[0].session or thread.calls[0].trace
        earlier = starts.setdefault(group, []) if group else []
        # Other instructions are those of another step, such as a judge.
        system = _text(thread, "system")
        before = next((each for each in reversed(earlier) if system in ("", _text(each, "system"))), None)
        says_so = is_worded_as_feedback(text, meaning)
        if not (before and text != _text(before, "user") and (says_so or thread in unsure)):
            thread.lacks_start |= says_so and thread.calls[0].hides_previous
            earlier.append(thread)
        elif says_so or meaning.follow_ups:
            before.calls += thread.calls
            before.turns += [turn for turn in thread.turns if turn.role != "system"]
            before.unanswered = thread.unanswered
            joined.add(thread)
        else:
            raise _unsure(
                thread,
                "shares only a session or a trace with the call before it",
                "Add --follow-ups feedback if each such call asks for another try, after you take out any judge's "
                "calls. Or add",
            )
    blind = [thread for thread in threads if thread in unsure and thread.turns and thread.calls[0].hides_previous]
    if not joined and len(blind) > 1:
        raise _unsure(blind[1], "was recorded without the previous_response_id that it may have had", "Add")
    return [thread for thread in threads if thread not in joined], sum(len(each) > 1 for each in starts.values())


def _unsure(thread: Thread, why: str, advice: str) -> InputError:
    return InputError(
        f"{thread.calls[0].place}: {shown(_text(thread, 'user'))} {why}, so it may be feedback or a new question. "
        f"{advice} --follow-ups tasks to make each a task. If you have both, give words that only your feedback has, "
        'as in --feedback-has "Try again".'
    )


def _has_history(thread: Thread) -> bool:
    """A greeting and a call to a tool are no answers."""
    roles = [turn.role for turn in thread.turns if turn.text]
    return "user" in roles and ("assistant", "user") in pairwise(roles[roles.index("user") :])


def _text(thread: Thread, role: str) -> str:
    return next((turn.text for turn in thread.turns if turn.role == role), "")
