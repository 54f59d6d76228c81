"""The search: edit the leading prompt, and race the edit against it on failed first answers. It gives no verdict."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean

import numpy as np

from feedback_lab.analysis.distributions import NORMAL
from feedback_lab.analysis.intervals import Values
from feedback_lab.analysis.schema import CandidateFigures
from feedback_lab.errors import RunStopped
from feedback_lab.improving.bench import Bench, tokens_a_revision, usage_of
from feedback_lab.improving.false_wins import LEAKS, LOSES_HELD_OUT, loses_held_out
from feedback_lab.improving.proposing import Proposer, edit_in_words
from feedback_lab.improving.refusals import COPIES
from feedback_lab.runner.scheduler import Trial
from feedback_lab.support.text import estimate_tokens, plural, text_diff
from feedback_lab.types import Episode, Task, Usage

_KEPT_FOR_THE_SEALED_TEST = 0.35
_FIRST_SAMPLE, _LARGEST_SAMPLE = 6, 48
_CHANCE_TO_GO_ON, _CHANCE_TO_LEAD_AT_ONCE = 0.45, 0.9
_EDITS_TO_AFFORD = 10
_FAILURES_TO_READ = 3
# The search ends after this many candidates in a row that do not take the lead.
_PATIENCE = 12
_MOST_ROUNDS_FOR_CASES = 8
# For a history: a point lost in quality outweighs this many percent of tokens.
_TOKENS_FOR_A_LOSS = 4
# So that edits which do nothing do not pile up, each 100 tokens added must earn a point.
_PRICE_OF_A_TOKEN = 0.0001

# Standard deviations, on a scale where an episode's result is between 0 and 1.
_EDIT, _WHAT_EDITS_SHARE, _CASE, _NOISE = 0.1, 0.04, 0.2, 0.3


@dataclass
class Candidate:
    prompt: str
    parent: int | None
    refused: str | None = None
    episodes: dict[int, Episode] = field(default_factory=dict)
    """By case. Those that met an error are left out."""
    cases: int = 0
    led: bool = False


class Search:
    def __init__(self, bench: Bench, proposer: Proposer, tasks: Sequence[Task]) -> None:
        self._bench, self._proposer, self._of_a_history = bench, proposer, bench.target.part == "history"
        self._unread = ((task, repeat) for repeat in range(1, _MOST_ROUNDS_FOR_CASES + 1) for task in tasks)
        self.candidates = [Candidate(bench.target.prompt, None, led=True)]
        self._cases: list[Trial] = []
        """Trials whose first answer failed. No prompt can change the others."""
        self._passed_at_once: list[Episode] = []
        self._floor = bench.calls.left_at_start * _KEPT_FOR_THE_SEALED_TEST
        self.ended = "it had tried as many candidates as --candidates allows"

    async def run(self, most: int) -> None:
        await self._extend([0], _FIRST_SAMPLE)
        if self._room() >= 4 * _FIRST_SAMPLE * self._price_of_a_case():
            await self._extend([0], 2 * _FIRST_SAMPLE)
        if not self.candidates[0].episodes:
            if self._cases or not self._passed_at_once:
                raise RunStopped("Every episode with your own prompt met an error. To see why, use `feedback-lab run`.")
            self.ended = "no first answer failed, so no prompt could do better"
            return
        if self._of_a_history and not await self._writes_a_summary():
            self.ended = "no episode needed a summary, so its prompt makes no difference"
            return
        largest = self._affordable_sample()
        while len(self.candidates) <= most:
            leader = self.leader
            # A proposer learns from failures, so a leader that has few of them meets more cases.
            for size in range(self.candidates[leader].cases, _LARGEST_SAMPLE, _FIRST_SAMPLE):
                if self._needs_harder_cases(leader):
                    await self._extend([leader], size + _FIRST_SAMPLE)
            if reason := self._reason_to_end(leader):
                self.ended = reason
                return
            await self._challenge(leader, largest)
            number = len(self.candidates) - 1
            self._bench.tell(f"Candidate {number}: {self._figures_of(number)['outcome']}")

    async def _writes_a_summary(self) -> bool:
        own = self.candidates[0]
        for size in range(own.cases, _LARGEST_SAMPLE + 1, _FIRST_SAMPLE):
            await self._extend([0], size)
            if any("history" in attempt.usage for each in own.episodes.values() for attempt in each.attempts):
                return True
            if self._room() <= 0:
                break
        return False

    def _needs_harder_cases(self, number: int) -> bool:
        candidate = self.candidates[number]
        unsolved = sum(not episode.solved for episode in candidate.episodes.values())
        return not self._of_a_history and unsolved < _FAILURES_TO_READ and self._room() > 0

    def _reason_to_end(self, leader: int) -> str | None:
        if self._room() < _FIRST_SAMPLE * self._price_of_a_case():
            return "the rest of the budget is kept for the sealed test"
        if len(self.candidates) > _PATIENCE and not any(each.led for each in self.candidates[-_PATIENCE:]):
            return f"{_PATIENCE} candidates in a row did not take the lead"
        episodes = self.candidates[leader].episodes.values()
        solved_all = len(episodes) >= 2 * _FIRST_SAMPLE and all(episode.solved for episode in episodes)
        if not self._of_a_history and solved_all:
            return "the leading prompt solved every case"
        return None

    async def _challenge(self, leader: int, largest: int) -> None:
        parent = self.candidates[leader]
        ancestors = [leader]
        while (earlier := self.candidates[ancestors[0]].parent) is not None:
            ancestors.insert(0, earlier)
        kept = [self._in_words(each) for each in ancestors[1:]]
        tried = [self._in_words(at) for at, each in enumerate(self.candidates) if each.prompt and at not in ancestors]
        number, episodes = len(self.candidates), [parent.episodes[case] for case in sorted(parent.episodes)]
        gateway = self._bench.scheduler.session.gateway
        prompt, refused = await self._proposer.edit(gateway, number, parent.prompt, episodes, kept, tried)
        if prompt and any(each.prompt.split() == prompt.split() for each in self.candidates):
            refused = refused or "it has been tried already"
        self.candidates.append(child := Candidate(prompt, leader, refused))
        size = _FIRST_SAMPLE
        while not child.refused and child.cases < size:
            still_to_run = 2 * size - child.cases - min(size, parent.cases)
            if child.cases and self._room() < still_to_run * self._price_of_a_case():
                break
            before = child.cases
            await self._extend([leader, number], size)
            if child.cases > before and not child.refused and self._is_open(number, leader):
                size = min(2 * size, largest)
            elif child.cases < size:
                break
        child.led = self.leader == number

    def _is_open(self, child: int, leader: int) -> bool:
        if self._of_a_history:
            merits = self._merits()
            return merits[child] > merits[leader]
        return _CHANCE_TO_GO_ON < self._estimates(quality).chance_ahead(child, leader) < _CHANCE_TO_LEAD_AT_ONCE

    async def _extend(self, numbers: Sequence[int], size: int) -> None:
        """Runs these candidates on the first `size` cases."""
        await self._find_cases(size)
        size = min(size, len(self._cases))
        for number in numbers:
            candidate = self.candidates[number]
            cases = range(candidate.cases, size)
            found = await self._bench.in_the_search(candidate.prompt, [self._cases[case] for case in cases])
            candidate.episodes |= {case: each for case, each in zip(cases, found, strict=True) if not each.error}
            candidate.cases = max(candidate.cases, size)
            if number and (fault := next(filter(self._bench.is_the_prompts_fault, found), None)):
                candidate.refused = f"it does not render on every task ({fault.error})"
            elif number and found and not candidate.episodes:
                candidate.refused = "every episode with it met an error"
            elif number:
                candidate.refused = candidate.refused or self._false_win(candidate, zip(cases, found, strict=True))

    def _false_win(self, candidate: Candidate, latest: Iterable[tuple[int, Episode]]) -> str | None:
        if any(self._bench.leaks(self._cases[case][0], episode) for case, episode in latest):
            return LEAKS
        rivals = (self.candidates[0], self.candidates[candidate.parent or 0])
        return LOSES_HELD_OUT if any(loses_held_out(candidate.episodes, each.episodes) for each in rivals) else None

    async def _find_cases(self, size: int) -> None:
        while len(self._cases) < size and (trials := list(islice(self._unread, size - len(self._cases)))):
            for trial, episode in zip(trials, await self._bench.first_answers(trials), strict=True):
                if episode.solved:
                    self._passed_at_once.append(episode)
                elif episode.attempts:
                    self._cases.append(trial)
            if self._room() < 0 and self._cases:
                return

    def _room(self) -> float:
        return self._bench.calls.left - self._floor

    def _price_of_a_case(self, number: int = 0) -> float:
        """As a share of the budget."""
        revisions = [usage_of(episode, after=1) for episode in self.candidates[number].episodes.values()]
        return self._bench.calls.share_of(sum(revisions, Usage())) / max(1, len(revisions))

    def _affordable_sample(self) -> int:
        price = self._price_of_a_case()
        cases = self._room() / price / _EDITS_TO_AFFORD if price else _LARGEST_SAMPLE / 2
        return _FIRST_SAMPLE * int(max(2, min(_LARGEST_SAMPLE, cases) / _FIRST_SAMPLE))

    @property
    def failing_share(self) -> float:
        return len(self._cases) / max(1, len(self._cases) + len(self._passed_at_once))

    def price_of_a_trial(self, finalist: int) -> float:
        """A first answer, and if it fails, the revisions of both prompts."""
        first = [usage_of(each) for each in self._passed_at_once]
        first += [usage_of(each, until=1) for each in self.candidates[0].episodes.values()]
        revising = self._price_of_a_case() + self._price_of_a_case(finalist)
        return self._bench.calls.share_of(sum(first, Usage())) / len(first) + self.failing_share * revising

    def _estimates(self, measure: Callable[[Episode], float]) -> "Estimates":
        results = [{case: measure(e) for case, e in each.episodes.items()} for each in self.candidates]
        return Estimates([each.parent for each in self.candidates], results)

    def expected_gain(self, number: int) -> float:
        """In Seq@K. The search's own choices flatter it, so it serves only to size the sealed test."""
        return float(self._estimates(lambda episode: float(episode.solved)).gains[number]) * self.failing_share

    def _savings(self) -> Values:
        # Scaled up, since a length is measured far more exactly than a result.
        return -self._estimates(lambda episode: 3 * math.log(tokens_a_revision(episode))).gains / 3

    def _merits(self) -> list[float]:
        gains = self._estimates(quality).gains
        if self._of_a_history:
            gains = self._savings() + _TOKENS_FOR_A_LOSS * gains.clip(max=0)
        gains = gains - _PRICE_OF_A_TOKEN * np.array([estimate_tokens(each.prompt) for each in self.candidates])
        ran = [each.episodes and not each.refused for each in self.candidates]
        return [float(gain) if has_run else -math.inf for gain, has_run in zip(gains, ran, strict=True)]

    @property
    def leader(self) -> int:
        merits = self._merits()
        return merits.index(max(merits))

    @property
    def finalist(self) -> int | None:
        """The best new prompt, even if it trails the user's, so that the sealed test can rule out a gain."""
        if not any(each.episodes and not each.refused for each in self.candidates[1:]):
            return None
        merits = self._merits()
        best = merits.index(max(merits[1:]), 1)
        # A history's test is long, and cannot be passed with no saving.
        return None if self._of_a_history and self._savings()[best] <= 0 else best

    def _in_words(self, number: int) -> str:
        """For the proposer: an edit's scores, and then its diff."""
        candidate, found = self.candidates[number], self._figures_of(number)
        parent = self.candidates[found["parent"]]
        title = f"Version {number}, made from version {found['parent']}"
        # The words that were copied may be a sealed task's, or a requirement that the proposer must not know.
        if (candidate.refused or "").startswith(COPIES):
            return f"{title}, was refused, since it copied wording from the tasks or their checks."
        lines = [f"{title}, was refused: {candidate.refused}." if candidate.refused else f"{title}."]
        if shared := sorted(candidate.episodes.keys() & parent.episodes.keys()):
            lines.append(f"It solved {found['solved']} of {len(shared)} cases, against {found['parent_solved']}.")
            if self._of_a_history:
                new, old = (fmean(tokens_a_revision(each.episodes[c]) for c in shared) for each in (candidate, parent))
                lines.append(f"A revision took {new:.0f} tokens, against {old:.0f}.")
        diff = text_diff(parent.prompt, candidate.prompt, f"version {found['parent']}", f"version {number}")
        return f"{' '.join(lines)}\n{diff}".strip()

    def figures(self) -> list[CandidateFigures]:
        return [self._figures_of(number) for number in range(1, len(self.candidates))]

    def _figures_of(self, number: int) -> CandidateFigures:
        each = self.candidates[number]
        parent = self.candidates[each.parent or 0]
        shared = each.episodes.keys() & parent.episodes.keys()
        outcome = f"{'took the lead' if each.led else 'dropped'} after {plural(len(shared), 'case')}"
        return {
            "number": number,
            "parent": each.parent or 0,
            "outcome": f"refused: {each.refused}" if each.refused else outcome,
            "edit": edit_in_words(parent.prompt, each.prompt) if each.prompt else "",
            "cases": len(shared),
            "solved": sum(each.episodes[case].solved for case in shared),
            "parent_solved": sum(parent.episodes[case].solved for case in shared),
            "text": each.prompt,
        }


def quality(episode: Episode) -> float:
    """From 0 to 1. A pass counts most, but the share of the gap that revisions closed shows a gain sooner."""
    first, best = episode.attempts[0].score, max(attempt.score for attempt in episode.attempts)
    return fmean([episode.solved, 1.0 if episode.solved else (best - first) / max(1 - first, 1e-9)])


class Estimates:
    """Each candidate's merit, from the results of all of them.

    A candidate is its parent plus one edit, so its result says something about its relatives too. A ridge regression
    gives each edit an effect and each case a difficulty. It pulls effects towards zero, so luck counts for little.
    """

    def __init__(self, parents: Sequence[int | None], results: Sequence[Mapping[int, float]]) -> None:
        """Candidate 0 is the user's prompt. `results` has each candidate's, by case."""
        edits = np.zeros((len(parents), len(parents)))
        for child, parent in enumerate(parents):
            if parent is not None:
                edits[child] = edits[parent]
                edits[child, child] = 1
        # Column 0 is what all edits have in common: a good proposer's mostly help.
        edits[:, 0] = edits.sum(axis=1)
        rows = [(candidate, case, value) for candidate, found in enumerate(results) for case, value in found.items()]
        who, cases, values = (np.array(column) for column in zip(*rows, strict=True))
        difficulty = np.equal.outer(cases, np.unique(cases))
        design = np.hstack([edits[who], difficulty, np.ones((len(rows), 1))])
        spreads = np.array([_WHAT_EDITS_SHARE, *[_EDIT] * (len(parents) - 1), *[_CASE] * difficulty.shape[1], 10])
        covariance = np.linalg.inv(design.T @ design / _NOISE**2 + np.diag(spreads**-2.0))[: len(parents)]
        self.gains: Values = (edits @ covariance @ design.T @ values / _NOISE**2).round(9)
        """Over the user's prompt."""
        self._covariance = edits @ covariance[:, : len(parents)] @ edits.T

    def chance_ahead(self, one: int, other: int) -> float:
        spread = self._covariance[one, one] + self._covariance[other, other] - 2 * self._covariance[one, other]
        return NORMAL.cdf((self.gains[one] - self.gains[other]) / np.sqrt(max(spread, 1e-12)))
