"""Joins calls into threads. Each call holds one step, and repeats or points to the steps before it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from feedback_lab.traces.conversation import HIDDEN, Call, Turn


@dataclass(eq=False)
class Thread:
    calls: list[Call]
    turns: list[Turn]
    unanswered: list[Turn] = field(default_factory=list)
    """What the last call added, if it got no reply. The next call sends that again."""
    lacks_start: bool = False


def threads_of(calls: Sequence[Call]) -> list[Thread]:
    threads: list[Thread] = []
    waiting: dict[Hashable, list[tuple[Thread, int]]] = defaultdict(list)
    for call in _in_order(_without_duplicates(calls)):
        is_on_server = bool(call.previous or (call.stored_as and waiting["stored", call.stored_as]))
        answered = 0 if is_on_server else _after_last_answer(call.sent)
        thread = _continued(call, call.sent[:answered], waiting)
        if thread is None:
            thread, new = Thread([], [], lacks_start=bool(call.previous)), call.sent
        elif not thread.turns:
            new = call.sent
        elif is_on_server or answered:
            # Only the end is new. The rest may have been trimmed, down to the task alone.
            new = [turn for turn in call.sent[answered:] if not (is_on_server and turn.role == "system")]
        else:
            new = [turn for turn in call.sent if turn not in thread.turns]
        if not thread.calls:
            threads.append(thread)
        elif call.run and call.run == thread.calls[-1].run and thread.turns:
            new = [replace(turn, within_a_run=True) for turn in new]
        thread.calls.append(call)
        thread.unanswered = [] if call.reply else new
        if call.reply:
            thread.turns += [*new, *call.reply]
        for key in _keys_of(call, thread):
            waiting[key].append((thread, len(thread.turns)))
    return threads


def _without_duplicates(calls: Sequence[Call]) -> list[Call]:
    """An exporter that gets no receipt sends its spans again, and two instrumentations may wrap one call."""
    by_id = {(call.trace, call.span or number): call for number, call in enumerate(calls)}
    copies: set[Hashable] = set()
    for key, call in by_id.items():
        if outer := by_id.get((call.trace, call.parent)):
            if outer.sent == [HIDDEN]:
                copies.add((call.trace, call.parent))
            elif call.sent == [HIDDEN] or _gists(outer.reply) == _gists(call.reply):
                copies.add(key)
    return [call for key, call in by_id.items() if key not in copies]


def _in_order(calls: Sequence[Call]) -> list[Call]:
    """By time where that is known. A log may be newest first, so a call also comes after all that it continues."""
    by_response = {call.response: call for call in calls if call.response}
    longest = {(_gists(call.sent) + _gists(call.reply)): call for call in calls if call.reply}
    order: dict[int, Call] = {}
    for call in sorted(calls, key=lambda call: call.start):
        line: dict[int, Call] = {}
        step: Call | None = call
        while step and id(step) not in order and id(step) not in line:
            line[id(step)] = step
            history = _gists(step.sent[: _after_last_answer(step.sent)])
            step = by_response.get(step.previous) or (None if step.start else longest.get(history))
        order |= reversed(line.items())
    return list(order.values())


def _continued(call: Call, history: Sequence[Turn], waiting: dict[Hashable, list[tuple[Thread, int]]]) -> Thread | None:
    keys: list[Hashable] = [("run", call.run), ("stored", call.stored_as)]
    if call.previous:
        keys = [("response", call.previous)]
    elif history:
        keys += _keys_of_history(history, call.trace)
    for key in keys:
        found = waiting.get(key, [])
        while found:
            thread, length = found[-1]
            if length == len(thread.turns):
                return thread
            if call.previous:
                # A second call goes on from the same response.
                return Thread([], thread.turns[:length], lacks_start=thread.lacks_start)
            found.pop()
    return None


def _keys_of(call: Call, thread: Thread) -> Iterator[Hashable]:
    named = (("run", call.run), ("stored", call.stored_as), ("response", call.response))
    yield from (key for key in named if key[1])
    if call.reply:
        yield from _keys_of_history([*call.sent, *call.reply], call.trace)
        yield from _keys_of_history(thread.turns, call.trace)


def _keys_of_history(turns: Sequence[Turn], trace: str) -> list[Hashable]:
    """The surest first. A product may send only the task and the last answer, so within a trace those are enough."""
    said = _gists(turns)
    return [("all", trace, said), ("all", said), *[("ends", trace, said[:1], said[-1:])] * bool(trace)]


def _after_last_answer(turns: Sequence[Turn]) -> int:
    return max((number for number, turn in enumerate(turns, 1) if turn.role == "assistant"), default=0)


def _gists(turns: Iterable[Turn]) -> tuple[int, ...]:
    """Instructions can change from call to call, as when they hold the time."""
    return tuple(turn.gist for turn in turns if turn.role != "system")
