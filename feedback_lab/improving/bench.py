"""Runs a prompt on some trials, through the one loop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from feedback_lab.errors import RunStopped
from feedback_lab.improving.allowance import Allowance
from feedback_lab.improving.false_wins import leaks
from feedback_lab.improving.settings import Target
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.limits import Limits
from feedback_lab.runner.scheduler import Scheduler, Trial
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.text import dollars, plural
from feedback_lab.types import Episode, Task, Usage

_MET_AN_ERROR = "it met an error earlier in this search"
_ERRORS_THAT_STOP = 3


@dataclass(frozen=True)
class Bench:
    target: Target
    scheduler: Scheduler
    calls: Allowance

    async def first_answers(self, trials: Sequence[Trial]) -> list[Episode]:
        return await self._remembering_errors("", replace(self.target.arm, limits=Limits(1)), trials)

    async def in_the_search(self, prompt: str, trials: Sequence[Trial]) -> list[Episode]:
        return await self._remembering_errors(prompt, self.target.arm_with(prompt), trials)

    async def _remembering_errors(self, prompt: str, arm: Arm, trials: Sequence[Trial]) -> list[Episode]:
        """A trial that met an error is not tried again on a rerun. Its result could change the search's whole path."""
        names = [digest([prompt, task.id, repeat])[:16] for task, repeat in trials]
        wanted = [(name, trial) for name, trial in zip(names, trials, strict=True) if name not in self.calls.errors]
        ran = await self.scheduler.all_of([trial for _, trial in wanted], [arm])
        found = {name: episode for (name, _), [episode] in zip(wanted, ran, strict=True)}
        errors = [name for name, episode in found.items() if episode.error and not self.is_the_prompts_fault(episode)]
        # It may be an outage, so the search stops. If a rerun fails in the same place, the fault is the candidate's.
        is_a_candidate = prompt not in ("", self.target.prompt)
        if len(errors) == len(found) >= _ERRORS_THAT_STOP and not (is_a_candidate and errors[0] in self.calls.stops):
            self.calls.stops.append(errors[0])
            self.calls.save()
            raise RunStopped(f"{len(errors)} episodes in a row met an error. The last: {found[errors[-1]].error}")
        if errors:
            self.calls.errors.extend(errors)
            self.calls.save()
        found = {name: episode for name, episode in found.items() if name not in errors}
        return [
            found.get(name) or Episode(arm.name, task.id, repeat, (), _MET_AN_ERROR)
            for name, (task, repeat) in zip(names, trials, strict=True)
        ]

    def is_the_prompts_fault(self, episode: Episode) -> bool:
        """A template's error starts with its name."""
        return f"{self.target.name}-new, line " in (episode.error or "")

    def leaks(self, task: Task, episode: Episode) -> bool:
        """A summary is shown only what the actor has seen, so it has nothing to give away."""
        return self.target.part == "critic" and leaks(self.target.critic, task, episode)

    def tell(self, news: str) -> None:
        spent = self.calls.spent
        cost = f", {dollars(spent.cost)}" if spent.cost else ""
        self.scheduler.session.progress.tell(f"{news}. So far {plural(spent.calls, 'call')}{cost}.")


def usage_of(episode: Episode, *, after: int = 0, until: int | None = None) -> Usage:
    return sum((used for attempt in episode.attempts[after:until] for used in attempt.usage.values()), Usage())


def tokens_a_revision(episode: Episode) -> float:
    used = usage_of(episode, after=1)
    return max(1, used.input_tokens + used.output_tokens) / max(1, len(episode.attempts) - 1)
