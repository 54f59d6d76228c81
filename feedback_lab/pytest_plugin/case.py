"""A case: given some attempts, samples of the feedback on the last one and of the revision that follows."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

from feedback_lab.errors import suggestion
from feedback_lab.experiment.cases import task_about_a_text
from feedback_lab.experiment.plan import Plan
from feedback_lab.loop.attempts import revised_by
from feedback_lab.loop.hiding_gold import strictly_without_quotes
from feedback_lab.pytest_plugin.failing import failing_plainly, refuse
from feedback_lab.results.gates.outcomes import GateFailed, GateResult, listener
from feedback_lab.support.gold import gold_values
from feedback_lab.support.settings import Range, checked
from feedback_lab.support.text import estimate_tokens, plural
from feedback_lab.types import Attempt, Episode, Task, as_text

__tracebackhide__ = True

Grade = Callable[[Task, Sequence[str]], list[Episode]]
"""Grades a text of each sample."""

_SAMPLES_SHOWN = 2


@dataclass(frozen=True)
class Sample:
    number: int
    revised: Attempt
    """The last of the given answers, unless the history went back to an earlier one."""
    revision: Attempt
    wording: Mapping[str, str]
    """What each requirement demands."""

    @property
    def feedback(self) -> str:
        return self.revised.feedback or ""

    @property
    def prompt(self) -> str:
        """What the history built for the revision."""
        return as_text(self.revision.prompt)

    @property
    def prompt_tokens(self) -> int:
        return self.revision.context or estimate_tokens(self.prompt)


class Case:
    """Each assertion holds if at least the share `at_least` of the samples meet it."""

    def __init__(self, plan: Plan, episodes: Sequence[Episode], grade: Grade) -> None:
        self._plan, self._grade, [self._task] = plan, grade, plan.tasks.tasks
        # A judge may pass a given answer in some samples, which then have no feedback to count.
        revised = [each for each in episodes if len(_finished(each).attempts) > plan.design.given_answers]
        if not revised:
            passing = len(episodes[0].attempts)
            refuse(f"answer {passing} counts as a pass, so it gets no feedback. Give only answers that fail.")
        self.samples = [_sample_of(each) for each in revised]
        self._last_answer = self.samples[0].revised.answer or ""

    def assert_feedback(self, *, at_least: float = 1.0, **checks: object) -> None:
        """Takes any checks that a task can have, as in `contains="Thursday"` or `rubric="Is polite"`."""
        if not checks:
            refuse('assert_feedback needs a check, as in contains="Thursday".')
        faults = self._checked([each.feedback for each in self.samples], checks)
        self._conclude(f"the feedback meets {_as_written(checks)}", faults, at_least)

    def assert_no_leak(self, *, at_least: float = 1.0) -> None:
        """The feedback quotes no gold value that the actor has not seen. To catch a paraphrase, use a rubric."""
        if not gold_values(self._task):
            refuse(f"task {self._task.id} has no reference, so there is nothing to leak. Give it one.")
        hidden = [strictly_without_quotes(s.feedback, self._task, s.revised.answer or "") for s in self.samples]
        pairs = zip(self.samples, hidden, strict=True)
        faults = [[f"it quotes what is hidden here: {text}"] * (text != each.feedback) for each, text in pairs]
        self._conclude("the feedback does not give the reference away", faults, at_least)

    def assert_prompt(self, *, max_tokens: int | None = None, at_least: float = 1.0, **checks: object) -> None:
        """On the whole prompt of the revision: its size, and any checks that a task can have."""
        if not checks and max_tokens is None:
            refuse('assert_prompt needs max_tokens, or a check, as in contains="Thursday".')
        with failing_plainly():
            checked("max_tokens", max_tokens, Annotated[int | None, Range(1)])
        faults = self._checked([each.prompt for each in self.samples], checks)
        for sample, found in zip(self.samples, faults, strict=True):
            if max_tokens and sample.prompt_tokens > max_tokens:
                found.append(f"it has {sample.prompt_tokens:,} tokens")
        claim = _as_written(checks if max_tokens is None else {"max_tokens": max_tokens, **checks})
        self._conclude(f"the prompt meets {claim}", faults, at_least, prompts=True)

    def assert_repairs(self, *requirements: str, at_least: float = 1.0) -> None:
        """The revision meets these, which the answer had failed. With none named, all but the held-out ones."""
        wanted = [finding for name in requirements for finding in self._failed_findings_of(name)]
        faults = [_failures(each.revision, wanted or _not_yet_met(each), each.wording) for each in self.samples]
        self._conclude(f"the revision repairs {', '.join(requirements) or 'every failure'}", faults, at_least)

    def assert_breaks_nothing(self, *, at_least: float = 1.0) -> None:
        """The revision meets every requirement that the answer had met, held-out ones too."""
        faults = [_failures(s.revision, _with_verdict(s.revised, met=True), s.wording) for s in self.samples]
        self._conclude("the revision breaks nothing", faults, at_least)

    def _failed_findings_of(self, name: str) -> list[str]:
        """A check with several findings stands for them all."""
        if not isinstance(name, str):
            refuse('Give each requirement by itself, as in assert_repairs("date", "tone").')
        known = dict.fromkeys(finding for each in self.samples for finding in each.wording)
        if not (found := [each for each in known if each == name or each.startswith(f"{name}/")]):
            refuse(f"task {self._task.id} has no requirement {name!r}. {suggestion(name, known)}")
        if not any(_failures(each.revised, found, each.wording) for each in self.samples):
            refuse(f"the answer that is revised, {self._last_answer!r:.60}, meets {name}. Use assert_breaks_nothing.")
        return found

    def _checked(self, texts: Sequence[str], checks: Mapping[str, object]) -> list[list[str]]:
        if not checks:
            return [[] for _ in texts]
        if unset := [name for name, value in checks.items() if value is None]:
            refuse(f"{unset[0]} is None, which would check nothing. Give it a value.")
        with failing_plainly():
            task = task_about_a_text(self._plan, self._last_answer, checks)
        if any(each.held_out for each in task.requirements):
            refuse("A held-out check decides nothing. Remove held_out.")
        graded = [(_finished(each).attempts[0], _wording(each)) for each in self._grade(task, texts)]
        return [
            [] if attempt.passed else _failures(attempt, list(attempt.requirements), wording) or ["it fails"]
            for attempt, wording in graded
        ]

    def _conclude(self, claim: str, faults: Sequence[Sequence[str]], at_least: float, *, prompts: bool = False) -> None:
        with failing_plainly("It is a share of the samples."):
            checked("at_least", at_least, Annotated[float, Range(0.001, 1)])
        met, total = sum(not each for each in faults), len(faults)
        # As it was written, since 0.7 * 10 is a little over 7.
        needed = math.ceil(Fraction(str(at_least)) * total)
        count = f"{met} of {plural(total, 'sample')}"
        if hear := listener.get():
            hear(GateResult(claim, "passed" if met >= needed else "failed", count, {"met": met, "samples": total}))
        if met < needed:
            lines = [
                f"Expected that {claim}. That holds in only {count}, and must hold in {needed}.",
                f"at_least sets that share, which is now {at_least:.0%}.",
                *self._examples(faults, prompts),
            ]
            raise GateFailed("\n".join(lines))

    def _examples(self, faults: Sequence[Sequence[str]], prompts: bool) -> Iterator[str]:
        from feedback_lab.reports.transcripts import sample_lines

        distinct: dict[tuple[str, str | None], tuple[Sample, Sequence[str]]] = {}
        for sample, found in zip(self.samples, faults, strict=True):
            if found:
                distinct.setdefault((sample.feedback, sample.revision.answer), (sample, found))
        for sample, found in list(distinct.values())[:_SAMPLES_SHOWN]:
            yield from ("", f"Sample {sample.number}: {'; '.join(found)}")
            yield from sample_lines(sample.feedback, sample.revised, sample.revision, prompts=prompts)


def _sample_of(episode: Episode) -> Sample:
    attempts = episode.attempts
    revised = revised_by(attempts, len(attempts))
    assert revised
    return Sample(episode.repeat, revised, attempts[-1], _wording(episode))


def _finished(episode: Episode) -> Episode:
    """An error is neither a pass nor a failure, so no share can be counted without that sample."""
    if episode.error or episode.out_of_context:
        refuse(f"Sample {episode.repeat} did not finish: {episode.error or 'its prompt is too long for the model'}")
    return episode


def _wording(episode: Episode) -> dict[str, str]:
    return {name: texts[0] for name, texts in episode.rubric.items()}


def _with_verdict(attempt: Attempt, *, met: bool) -> list[str]:
    verdicts = {**attempt.requirements, **attempt.held_out}
    return [name for name, verdict in verdicts.items() if verdict == met]


def _not_yet_met(sample: Sample) -> list[str]:
    """Also findings that are new, since a revision may trade one of a check's findings for another."""
    return [name for name in sample.revision.requirements if not sample.revised.requirements.get(name)]


def _failures(attempt: Attempt, names: Sequence[str], wording: Mapping[str, str]) -> list[str]:
    failed = [name for name in _with_verdict(attempt, met=False) if name in names]
    return [f"fails {name} ({attempt.details.get(name) or wording[name]})" for name in failed]


def _as_written(checks: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={getattr(value, '__name__', None) or repr(value)}" for name, value in checks.items())
