"""What a plan would newly send and cost.

The real loop runs on the stored calls. From the first missing call, an episode goes on with placeholders that always
fail, and each later call counts by the chance that the episode gets that far.
"""

import asyncio
import contextvars
import operator
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from feedback_lab.calls.gateway import Gateway
from feedback_lab.calls.memory import StoredMemory
from feedback_lab.calls.reuse import CallSource, from_store
from feedback_lab.checks.second_opinions import opinion_number
from feedback_lab.checks.verifier import TaskVerifier, runs_no_test
from feedback_lab.errors import EpisodeError
from feedback_lab.experiment.plan import Design, Plan
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.attempts import shipped, until_solved
from feedback_lab.loop.episode import run_episode
from feedback_lab.loop.meter import Meter
from feedback_lab.loop.trial import Trial
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.models.pricing import prompt_tokens
from feedback_lab.protocols import GradingContext
from feedback_lab.runner.counting import in_random_order
from feedback_lab.runner.past_rates import PastRates
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.set_up_check import trial_calls
from feedback_lab.runner.stand_in import failing_verdict
from feedback_lab.runner.trials import TrialRunner
from feedback_lab.store import Store
from feedback_lab.types import Answer, Episode, Reply, Task, Usage, Verdict

# Stands for the text of a reply that does not exist yet, so that its share of a later prompt can be told apart.
_FILLER = "\x7f"
# With nothing stored, trials are alike, and a sample of them will do.
_MOST_EPISODES_SAMPLED = 3000
_AT_ONCE = 16


@dataclass(frozen=True)
class Forecast:
    low: Usage
    value: Usage
    high: Usage
    stored_calls: int
    from_past_rates: bool


@dataclass
class _Episode:
    arm: Arm
    trial: Trial
    attempt: int = 0
    chance: float = 1.0
    certain: bool = True
    grading: bool = False
    solved_at: list[float] = field(default_factory=list)
    """For each attempt that is not stored, the chance that it is the first to pass."""


@dataclass
class _NewCall:
    model: Model
    role: str
    chance: float
    certain: bool
    known_tokens: int
    filler_tokens: int


class _NotStored(EpisodeError):
    pass


_episode: contextvars.ContextVar[_Episode] = contextvars.ContextVar("episode")


async def forecast(
    plan: Plan,
    store: Store,
    sources: Sequence[CallSource],
    verifier: TaskVerifier,
    discount: float = 1.0,
    first_repeat: int = 1,
) -> Forecast:
    """Changes nothing in `store`. `discount` applies to the models that can use batches."""
    design, known = plan.design, store.identities()
    walk = _Walk(design, store, sources, verifier)
    tasks = in_random_order(plan.tasks.tasks, 0)
    trials = [(task, repeat) for repeat in range(first_repeat, plan.experiment.repeats + 1) for task in tasks]
    sample = trials if known or sources else trials[: max(50, _MOST_EPISODES_SAMPLED // len(design.arms))]
    await for_each(sample, walk.trial, _AT_ONCE)
    totals = walk.totals(walk.new.values(), len(trials) / len(sample), discount)
    set_up = await trial_calls(plan, known) if walk.new else ()
    tried = walk.totals([_NewCall(each.model, each.role, 1, True, prompt_tokens(each.request), 0) for each in set_up])
    low, value, high = map(operator.add, totals, tried)
    return Forecast(low, value, high, len(walk.stored), walk.rates.known)


class _Walk:
    def __init__(self, design: Design, store: Store, others: Sequence[CallSource], verifier: TaskVerifier) -> None:
        self._design, self.rates, self._verifier = design, PastRates(store), verifier
        self._sources = [from_store(store), *others]
        self._gateway = Gateway(self._reply, StoredMemory(store, [each.memo for each in others], write=False))
        self._runner = TrialRunner(design, self._gateway, verifier)
        self.new: dict[str, _NewCall] = {}
        self.stored: set[str] = set()

    async def trial(self, which: tuple[Task, int]) -> None:
        trial = self._design.trial(*which, self._gateway)

        async def episode(arm: Arm) -> None:
            _episode.set(_Episode(arm, trial))
            found = await run_episode(arm, trial, self._verdict)
            if self._design.confirmations:
                await self._second_opinions(found)

        await asyncio.gather(*map(episode, self._design.arms if not runs_no_test(which[0]) else ()))

    async def _verdict(self, context: GradingContext) -> Verdict:
        episode = _episode.get()
        episode.attempt += 1
        if _FILLER not in context.answer:
            episode.grading = True
            try:
                return await self._verifier(context)
            except _NotStored:
                pass
            finally:
                episode.grading = False
        certain = episode.certain
        # An answer may repeat an earlier one, which needs no grading.
        episode.certain &= episode.attempt == 1 or _FILLER not in context.answer
        # With an `ask` of its own, since the first would take a repeated question for a second sample.
        verdict = await failing_verdict(self._design, replace(context, ask=Meter(episode.trial, None).ask_as("judge")))
        episode.certain = certain and not episode.arm.limits.stops_at_a_pass
        passes = self.rates.pass_rate(episode.arm.id, episode.attempt)
        episode.solved_at.append((1 - sum(episode.solved_at)) * passes)
        if episode.arm.limits.stops_at_a_pass:
            episode.chance = 1 - sum(episode.solved_at)
        return verdict

    async def _second_opinions(self, found: Episode) -> None:
        """The calls that grade an episode's answer again. With placeholders, its last stands for whichever ships."""
        episode, looped = _episode.get(), until_solved(found)
        task, endings = episode.trial.task, [(looped, 1.0)]
        if episode.solved_at and not found.solved:
            stored = len(looped) - len(episode.solved_at)
            passing = (
                [*looped[: stored + n], replace(looped[stored + n], passed=True)] for n in range(len(episode.solved_at))
            )
            endings = [(looped, 1 - sum(episode.solved_at)), *zip(passing, episode.solved_at, strict=True)]
        else:
            episode.grading = True
            if (await self._runner.graded_again(task, found)).error is None:
                return
        wanted = [
            (*each, chance) for attempts, chance in endings if (each := self._design.to_grade_again(task, attempts))
        ]
        if not wanted:
            return
        judged, answer = wanted[0][0], Answer((looped[-1] if episode.solved_at else shipped(looped)).answer or "")
        for time in range(max(times for _, times, _ in wanted)):
            chance = sum(chance for _, times, chance in wanted if times > time)
            _episode.set(replace(episode, chance=chance, certain=False, grading=False))
            context = Meter(episode.trial, None).grading_context(answer, opinion_number(time))
            await failing_verdict(self._design, replace(context, task=judged))

    async def _reply(self, call: Call) -> Reply:
        for source in self._sources:
            if stored := source.reply(call):
                if call.key not in self.stored:
                    self.stored.add(call.key)
                    self.rates.note(call, stored)
                return stored
        episode = _episode.get()
        if episode.grading:
            raise _NotStored
        filler = sum(message["content"].count(_FILLER) for message in call.request.messages) // 4
        new = self.new.setdefault(
            call.key, _NewCall(call.model, call.role, 0, False, prompt_tokens(call.request) - filler, filler)
        )
        new.chance, new.certain = max(new.chance, episode.chance), new.certain or episode.certain
        text = f"{call.key[:8]}{_FILLER}".ljust(self.rates.reply_characters(call.model, call.role), _FILLER)
        return Reply(text, key=call.key, seconds=0.0)

    def totals(self, calls: Collection[_NewCall], scale: float = 1, discount: float = 1) -> list[Usage]:
        """Low, expected and high."""
        sums, unknown = [[0.0] * 4 for _ in range(3)], False
        models = {call.model.identity: call.model for call in calls}
        lines = {identity: self.rates.input_line(model) for identity, model in models.items()}
        for call in calls:
            outputs, (slope, intercept) = self.rates.output_tokens(call.model, call.role), lines[call.model.identity]
            factor = discount if call.model.uses_batches else 1
            for total, weight, output in zip(sums, (call.certain, call.chance, 1), outputs, strict=True):
                estimate = call.known_tokens + call.filler_tokens * output / max(1, outputs[1])
                given = max(0, round(slope * estimate + intercept))
                cost = self.rates.cost(call.model, given, output)
                unknown |= cost is None
                for index, amount in enumerate((1, given, output, (cost or 0) * factor)):
                    total[index] += amount * weight * scale
        return [Usage(round(n), round(given), round(made), None if unknown else cost) for n, given, made, cost in sums]
