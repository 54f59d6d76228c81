"""What every critic and history strategy must do, checked on generated inputs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from feedback_lab.api import run_blocking
from feedback_lab.experiment.definition import Experiment
from feedback_lab.experiment.plan import make_plan
from feedback_lab.loop.arm import Arm, blinded
from feedback_lab.loop.conversation import message_problem
from feedback_lab.protocols import CriticContext, HistoryContext, Turn
from feedback_lab.support.text import estimate_tokens
from feedback_lab.support.user_code import call_plugin
from feedback_lab.testing.strategies import SECRET, histories, tasks
from feedback_lab.types import Message, Reply, Task, as_messages, as_text

Case = tuple[Task, tuple[Turn, ...]]

_CASES = tasks().flatmap(lambda task: st.tuples(st.just(task), histories(task)))


@dataclass
class _Listener:
    """An `ask` that keeps every prompt."""

    reply: str
    heard: list[str] = field(default_factory=list)

    async def __call__(
        self,
        prompt: str | Sequence[Message],
        *,
        model: object = None,
        schema: Mapping[str, object] | None = None,
        shared: Sequence[int] = (),
    ) -> Reply:
        self.heard.append(as_text(as_messages(prompt)))
        return Reply(self.reply)


def _for_every_case(check: Callable[[Case], None], examples: int) -> None:
    quiet = settings(max_examples=examples, derandomize=True, database=None, deadline=None, report_multiple_bugs=False)
    # Generation starts from the simplest cases, and shrinking would take a minute to add little.
    settings(quiet, phases=[Phase.generate], suppress_health_check=list(HealthCheck))(given(_CASES)(check))()


def _require(holds: object, breach: str) -> None:
    if not holds:
        raise AssertionError(breach)


def _arm_with(**parts: Any) -> Arm:
    """Names are resolved as an experiment resolves them, from the working directory."""
    task = {"id": "sample", "prompt": "Say something.", "min_words": 1}
    return make_plan(Experiment([task], [lambda messages: ""], **parts)).design.arms[0]


def check_history_strategy(
    strategy: Callable[..., Any] | str, *, max_tokens: int | None = None, reply: str = "A reply.", examples: int = 50
) -> None:
    """It keeps the task, yields valid messages, gives the same ones each time, and stays in its budget.

    `max_tokens` is what it may add to the task, by default its own `max_tokens`. Any model it asks says `reply`.
    """
    if not callable(strategy):
        named = _arm_with(histories=[strategy]).history
        assert named
        strategy = named.given
    budget = max_tokens or getattr(strategy, "max_tokens", None)

    def check(case: Case) -> None:
        task, turns = case
        messages, again = (
            run_blocking(
                call_plugin(strategy, HistoryContext(tuple(m.copy() for m in task.messages), turns, _Listener(reply)))
            )
            for _ in range(2)
        )
        problem = message_problem(messages, task.messages)
        _require(not problem, f"The strategy {problem}")
        _require(
            messages == again, "The strategy gave other messages for the same history, so a rerun would pay again."
        )
        sent, given_ = (sum(estimate_tokens(each["content"]) for each in side) for side in (messages, task.messages))
        _require(
            not budget or sent - given_ <= budget, f"The strategy added {sent - given_} tokens, over its {budget}."
        )

    _for_every_case(check, examples)


def check_critic(critic: Callable[..., Any] | str | Path, *, reply: str = "A reply.", examples: int = 50) -> None:
    """It returns text, the same each time. If it is declared blind, it reveals no requirement even when handed them.

    It may be named as in an experiment's `critics`, such as "coach.j2".
    """
    if not callable(critic):
        named = _arm_with(critics=[str(critic)]).critic
        assert named
        critic = named.given

    def check(case: Case) -> None:
        task, (*earlier, last) = case
        ask = _Listener(reply)
        sighted = CriticContext(task.messages, last.answer, last.number, last.score, last.findings, tuple(earlier), ask)
        blind = getattr(critic, "blind", False)
        for context in [sighted, blinded(sighted)] if blind else [sighted]:
            feedback, again = (run_blocking(call_plugin(critic, context)) for _ in range(2))
            _require(isinstance(feedback, str) and feedback.strip(), f"The critic returned {feedback!r}, not feedback.")
            _require(
                feedback == again, "The critic gave other feedback on the same answer, so a rerun would pay again."
            )
            leaked = any(SECRET in text for text in (feedback, *ask.heard))
            _require(not (blind and leaked), "The critic is declared blind, but reveals a requirement.")

    _for_every_case(check, examples)
