"""Cuts threads into tasks. A message after an answer is feedback only on evidence, or if the user says so."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from feedback_lab.errors import InputError
from feedback_lab.support.text import plural
from feedback_lab.support.values import shown
from feedback_lab.traces.conversation import Answer, Conversation, Part, Skip, Turn
from feedback_lab.traces.threads import Thread
from feedback_lab.types import Message

# pydantic-ai's name for the tool that carries a structured answer, and its reply when it accepts one.
_OUTPUT_TOOL, _ACCEPTED = "final_result", "Final result processed."
# The fixed words with which Instructor and pydantic-ai send an answer back.
_INSTRUCTOR = re.compile(r"Recall the function correctly, fix the errors|^Correct your JSON ONLY RESPONSE")
_PYDANTIC_AI = re.compile(r"<pyai:(?:retry_feedback|validation_errors)>|\n\nFix the errors and try again\.$")
_OR_TASKS = (
    "--follow-ups tasks to make each a task. If you have both, give words that only your feedback has, as in "
    '--feedback-has "Try again".'
)


@dataclass(frozen=True)
class Meaning:
    """What the user says of their traces."""

    follow_ups: Literal["feedback", "tasks"] | None = None
    feedback_has: Sequence[str] = ()
    examples: int = 0
    answer_tools: Sequence[str] = ()


@dataclass
class _Exchange:
    """What was said to the model, and its answer if it gave one."""

    said: list[Turn]
    answer: Part | None = None
    rejection: str = ""
    """The result of the call that was the answer before."""
    used_tools: bool = False

    @property
    def texts(self) -> list[str]:
        return [turn.text for turn in self.said]

    @property
    def messages(self) -> list[Message]:
        said: list[Message] = [{"role": "user", "content": self.rejection}] if self.rejection else []
        return said + [{"role": turn.role, "content": turn.text} for turn in self.said]


def conversations_of(threads: Sequence[Thread], meaning: Meaning) -> tuple[list[Conversation | Skip], int]:
    """Also how many of the threads open with examples."""
    # A first answer that passed shows nothing of its tool, so the tools of all threads count.
    tools = {*meaning.answer_tools, *(tool for thread in threads for tool in _instructors_tools(thread.turns))}
    usable = {thread: _exchanges(thread, tools, meaning) for thread in threads if not _why_unusable(thread)}
    shared = _shared_openings(usable)
    found: list[Conversation | Skip] = []
    unsure, with_examples = [], 0
    for thread in threads:
        if skip := _why_unusable(thread):
            found.append(skip)
            continue
        exchanges = usable[thread]
        examples = meaning.examples or shared[thread] * (meaning.follow_ups == "tasks")
        are_retries = [_is_retry(each, meaning) for each in exchanges[examples + 1 :]]
        if None in are_retries:
            unsure.append((thread, exchanges[examples + 1 + are_retries.index(None)]))
        starts = [examples, *(at for at, is_retry in enumerate(are_retries, examples + 1) if not is_retry)]
        found += (_conversation(thread, exchanges, *ends) for ends in pairwise([*starts, len(exchanges)]))
        with_examples += examples > 0
    if unsure:
        thread, exchange = unsure[0]
        question = (
            f"{thread.calls[0].place}: {shown(exchange.texts[0])} follows an answer, and nothing shows whether it is "
            f"feedback on that answer or a new question. This is so in {plural(len(unsure), 'conversation')}. Add "
            f"--follow-ups feedback if such messages ask for another try, or {_OR_TASKS}"
        )
        if shared[thread] and not meaning.examples:
            question += (
                f" Several conversations open with the same {plural(shared[thread], 'exchange')}. If those are "
                f"examples in your prompt, add --examples {shared[thread]}."
            )
        raise InputError(question)
    return found, with_examples


def _is_retry(exchange: _Exchange, meaning: Meaning) -> bool | None:
    if not exchange.said or all(turn.within_a_run for turn in exchange.said):
        return True
    if any(_is_worded_as_feedback(text, meaning) for text in exchange.texts):
        return True
    if meaning.follow_ups or meaning.feedback_has:
        return meaning.follow_ups == "feedback"
    return None


def _is_worded_as_feedback(text: str, meaning: Meaning) -> bool:
    return bool(_INSTRUCTOR.search(text) or _PYDANTIC_AI.search(text)) or any(w in text for w in meaning.feedback_has)


def _why_unusable(thread: Thread) -> Skip | None:
    turns = [*thread.turns, *thread.unanswered]
    if thread.lacks_start:
        return Skip.NO_START
    if any(turn.of("hidden") for turn in turns):
        return Skip.NO_CONTENT
    if any(turn.of("media") or (turn.role != "assistant" and turn.of("unread")) for turn in turns):
        return Skip.MEDIA
    if any(one.role == other.role == "assistant" and not one.of("call") for one, other in pairwise(turns)):
        return Skip.TWO_REPLIES
    return None


def _instructors_tools(turns: Sequence[Turn]) -> Iterator[str]:
    refused = {result.call_id for turn in turns for result in turn.of("result") if _INSTRUCTOR.search(result.text)}
    return (call.tool for turn in turns for call in turn.of("call") if call.call_id in refused)


def _exchanges(thread: Thread, tools: Collection[str], meaning: Meaning) -> list[_Exchange]:
    turns, exchanges = [*thread.turns, *thread.unanswered], [_Exchange([])]
    tools = {*tools, *(tool for call in thread.calls for tool in call.output_tools), *_forced_answers(thread)}
    for turn in turns:
        current, before = exchanges[-1], exchanges[-2].answer if len(exchanges) > 1 else None
        is_greeting = not before and all(each.role != "user" for each in current.said)
        if turn.role != "assistant" or (is_greeting and not turn.of("call")):
            current.said += [turn] if turn.text.strip() else []
            for result in turn.of("result") if before and before.kind == "call" else ():
                if before and result.call_id == before.call_id and result.text != _ACCEPTED:
                    current.rejection = result.text
            continue
        outputs = [call for call in turn.of("call") if call.tool.startswith(_OUTPUT_TOOL) or call.tool in tools]
        current.used_tools |= len(outputs) < len(turn.of("call"))
        if len(outputs) > 1:
            outputs = [replace(outputs[0], text=f"[{', '.join(call.text for call in outputs)}]")]
        if answer := outputs[0] if outputs else _text_answer(turn):
            current.answer = answer
            exchanges.append(_Exchange([]))
    last = exchanges[-1]
    is_error = any(result.is_error for turn in turns[-1:] for result in turn.of("result"))
    if last.rejection and not (is_error or _is_worded_as_feedback(last.rejection, meaning)):
        # No answer follows this result, so it may only be a receipt.
        last.rejection, exchanges[-2].used_tools = "", True
    return exchanges if last.said or last.rejection or last.used_tools or len(exchanges) == 1 else exchanges[:-1]


def _forced_answers(thread: Thread) -> set[str]:
    """A forced tool is an ordinary one, such as a search, if the model goes on from its result to something else."""
    forced = {tool for call in thread.calls for tool in call.forced_tools}
    for first, middle, last in zip(thread.turns, thread.turns[1:], thread.turns[2:], strict=False):
        if middle.of("result") and last.role == "assistant" and not any(r.is_error for r in middle.of("result")):
            forced -= {call.tool for call in first.of("call")} - {call.tool for call in last.of("call")}
    return forced


def _text_answer(turn: Turn) -> Part | None:
    """Text beside a call only announces it, unless the provider ran the tool within the turn."""
    settled = {result.call_id for result in turn.of("result")}
    return None if any(call.call_id not in settled for call in turn.of("call")) else Part("text", turn.text)


def _shared_openings(usable: dict[Thread, list[_Exchange]]) -> dict[Thread, int]:
    """For each thread, how many of its first exchanges another has too, before they go on with different messages."""
    openings = {thread: [hash((*one.texts, one.answer)) for one in exchanges] for thread, exchanges in usable.items()}
    sequels = defaultdict(set)
    for thread, exchanges in usable.items():
        for count, exchange in enumerate(exchanges[1:], 1):
            if _is_retry(exchange, Meaning()):
                break
            sequels[tuple(openings[thread][:count])].add(tuple(exchange.texts))
    return {
        thread: max((n for n in range(1, len(opening)) if len(sequels[tuple(opening[:n])]) > 1), default=0)
        for thread, opening in openings.items()
    }


def _conversation(thread: Thread, exchanges: Sequence[_Exchange], start: int, end: int) -> Conversation | Skip:
    """Whatever came before the task is a part of its prompt, as it was for the model."""
    own, prompt = exchanges[start:end], list[Message]()
    for exchange in exchanges[:start]:
        prompt += exchange.messages
        prompt += [{"role": "assistant", "content": exchange.answer.text}] if exchange.answer else []
    if not own:
        return Skip.NO_ANSWER
    if not own[0].answer:
        if thread.turns and all(turn.role != "user" for turn in own[0].said):
            return Skip.NO_TASK
        return Skip.ENDS_IN_A_CALL if own[0].used_tools else Skip.NO_ANSWER
    # A task must end with the user's message, and some products put a reminder after it.
    prompt = sorted(prompt + own[0].messages, key=lambda message: message["role"] != "system")
    if not prompt or prompt[-1]["role"] != "user":
        return Skip.NO_TASK
    answers = [Answer(own[0].answer.text)]
    for exchange in own[1:]:
        answers[-1].feedback = [message["content"] for message in exchange.messages]
        answers += [Answer(exchange.answer.text)] if exchange.answer else []
    return Conversation(thread.calls[0].name, prompt, answers, any(each.used_tools for each in exchanges[:end]))


def joined_by_session(threads: Sequence[Thread], meaning: Meaning) -> tuple[list[Thread], int]:
    """A call that shares only a session or a trace, and repeats no history, may be a task or feedback alone.

    Also returns how many sessions or traces are left with several threads.
    """
    is_decided = meaning.follow_ups == "tasks" or bool(meaning.feedback_has)
    # If calls of its kind send their history with a retry, a call with none starts afresh.
    resent = {thread.calls[0].hides_previous for thread in threads if _has_history(thread)}
    unsure = {thread for thread in threads if not is_decided and thread.calls[0].hides_previous not in resent}
    starts: dict[str, list[Thread]] = {}
    joined: set[Thread] = set()
    for thread in sorted((each for each in threads if each.turns), key=lambda each: each.calls[0].logged_at):
        text, group = _first_text(thread, "user"), thread.calls[0].session or thread.calls[0].trace
        earlier = starts.setdefault(group, []) if group else []
        # Other instructions are those of another step, such as a judge.
        system = _first_text(thread, "system")
        before = next((each for each in reversed(earlier) if system in ("", _first_text(each, "system"))), None)
        says_so = _is_worded_as_feedback(text, meaning)
        if not (before and text != _first_text(before, "user") and (says_so or thread in unsure)):
            thread.lacks_start |= says_so and thread.calls[0].hides_previous
            earlier.append(thread)
        elif says_so or meaning.follow_ups:
            before.calls += thread.calls
            before.turns += [turn for turn in thread.turns if turn.role != "system"]
            before.unanswered = thread.unanswered
            joined.add(thread)
        else:
            fix = "Add --follow-ups feedback if each such call is another try (first take out any judge's calls)."
            raise _unsure(thread, "shares only a session or a trace with the call before it", f"{fix} Or add")
    blind = [thread for thread in threads if thread in unsure and thread.turns and thread.calls[0].hides_previous]
    if not joined and len(blind) > 1:
        raise _unsure(blind[1], "was recorded without the previous_response_id that it may have had", "Add")
    return [thread for thread in threads if thread not in joined], sum(len(each) > 1 for each in starts.values())


def _unsure(thread: Thread, why: str, advice: str) -> InputError:
    place, text = thread.calls[0].place, _first_text(thread, "user")
    return InputError(f"{place}: {shown(text)} {why}, so it may be feedback or a new question. {advice} {_OR_TASKS}")


def _has_history(thread: Thread) -> bool:
    """A greeting and a call to a tool are no answers."""
    roles = [turn.role for turn in thread.turns if turn.text]
    return "user" in roles and ("assistant", "user") in pairwise(roles[roles.index("user") :])


def _first_text(thread: Thread, role: str) -> str:
    return next((turn.text for turn in thread.turns if turn.role == role), "")
