"""For a comparison that is still open: whether repeats or tasks will settle it, and at what cost."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from feedback_lab.analysis.distributions import NORMAL
from feedback_lab.analysis.intervals import Values
from feedback_lab.analysis.metrics import Paired, shared_looks, solved_metric, spending_metric
from feedback_lab.analysis.schema import Outlook
from feedback_lab.analysis.stopping import ALPHA, Bets, strictness
from feedback_lab.analysis.tally import Tally

# Below this share of the noise, repeats mostly restate what each task has already shown.
_WORTH_REPEATING = 0.2
_FEWEST_TASKS_FOR_A_SHARE = 10
# Designs that are worth comparing seldom differ by much more than this, so a lucky lead is not taken at face value.
_USUAL_DIFFERENCE = 0.1
_LUCK = np.array([NORMAL.inv_cdf(share) for share in np.linspace(0.005, 0.995, 100)])
_CAPS = (2, 5, 10, 20, 50, 100, 200, 500, 1000)
_TRIALS_TO_ALLOW, _LARGEST_FIRST_CAP = 1000, 50
_TASKS_TO_ALLOW = 5000
_STEPS = 12


def outlook(a: Tally, b: Tally, racing: Sequence[Tally], margin: float, *, answers_vary: bool) -> Outlook | None:
    """Of Seq@K under `--until-decided`, which runs the `racing` arms."""
    paired = Paired.of([a, b], solved_metric([a, b]))
    if not (by_trial := paired.by_trial()):
        return None
    trials, tasks = np.array([*by_trial.values()]), len(paired.tasks)
    share = sampling_share(by_trial) if answers_vary else 0.0
    look, cap = max(1, shared_looks([a, b])), _cap(tasks, len(trials))
    by_repeats = cap * tasks > len(trials) and (share is None or share >= _WORTH_REPEATING)
    seen, most = (
        (trials, tasks * cap)
        if by_repeats
        else (paired.once_each(paired.means(0) - paired.means(1)), tasks + _TASKS_TO_ALLOW)
    )
    # More rounds of a sequential test are no new look.
    alpha = ALPHA / strictness(look + (not (a.sequential and by_repeats)), sequential=True)
    sizes = _futures(seen, most, margin, alpha)
    more, longest = max(1, round(float(np.median(sizes))) - len(seen)), max(tally.episodes for tally in racing)

    def more_of(tally: Tally) -> float:
        """An arm that a race has set aside is expected to go on taking the same share of the trials."""
        return more * (tally.episodes / longest if tally.sequential else 1)

    unit, cost = price_of(racing, more_of)
    _, most_cost = price_of(racing, lambda tally: most - min(len(seen), tally.episodes))
    return {
        "remedy": "repeats" if by_repeats else "tasks",
        "sampling_share": share,
        "max_repeats": cap if by_repeats else 1,
        "more_trials": more,
        "may_stay_open": len(seen) + more >= most,
        "calls": round(_sharing_first_answers({t: _calls_by_attempt(t) * more_of(t) for t in racing if t.episodes})),
        "unit": unit,
        "cost": cost,
        "most_cost": most_cost if by_repeats else None,
    }


def sampling_share(by_trial: Mapping[tuple[str, int], float]) -> float | None:
    """Of the variance of one trial's difference, the share found between repeats of the same task."""
    by_task: dict[str, list[float]] = defaultdict(list)
    for (task, _), difference in by_trial.items():
        by_task[task].append(difference)
    within = [float(np.var(repeats, ddof=1)) for repeats in by_task.values() if len(repeats) > 1]
    total = float(np.var([*by_trial.values()]))
    return min(1.0, float(np.mean(within)) / total) if len(within) >= _FEWEST_TASKS_FOR_A_SHARE and total else None


def _cap(tasks: int, trials: int) -> int:
    """A round number of repeats that at least doubles the run."""
    wanted = max(2 * trials / tasks, min(_TRIALS_TO_ALLOW / tasks, _LARGEST_FIRST_CAP))
    return next((cap for cap in _CAPS if cap >= wanted), _CAPS[-1])


def _futures(seen: Values, most: int, margin: float, alpha: float) -> list[int]:
    """At what size the test ends, in equally likely futures that range from unlucky to lucky."""
    count, mean = len(seen), float(seen.mean())
    variance = (float(np.square(seen - mean).sum()) + 0.5) / (count + 1)
    doubt = 1 / (count / variance + 1 / _USUAL_DIFFERENCE**2)
    expected = doubt * count / variance * mean
    spread = Bets(np.array([-1.0, 0.0, 1.0]), np.array([variance / 2, max(0, 1 - variance), variance / 2]), (-1, 1))
    sizes = [most] * len(_LUCK)
    for size in np.unique(np.geomspace(count + 1, max(most, count + 1), _STEPS).round()).tolist():
        more, reach = size - count, replace(spread, counts=spread.counts * size).interval(alpha)[1]
        means = (count * mean + more * (expected + _LUCK * math.sqrt(doubt + variance / more))) / size
        for future, lead in enumerate(means.tolist()):
            if sizes[future] == most and (abs(lead) > reach or abs(lead) + reach <= margin):
                sizes[future] = int(size)
    return sizes


def price_of(tallies: Sequence[Tally], trials: Callable[[Tally], float]) -> tuple[str | None, float | None]:
    """Of so many more trials of each arm."""
    finished = [tally for tally in tallies if tally.episodes]
    if not (spending := spending_metric(finished)):
        return None, None
    price = _sharing_first_answers(
        {t: (t.costs if spending.kind == "cost" else t.tokens).mean(axis=0) * trials(t) for t in finished}
    )
    return (spending.kind, price) if math.isfinite(price) else (None, None)


def _calls_by_attempt(tally: Tally) -> Values:
    return np.array([sum(used.calls for used in step.values()) / tally.episodes for step in tally.usage])


def _sharing_first_answers(by_attempt: Mapping[Tally, Values]) -> float:
    """The total of what arms spend. Those of one model share their first answer, so it is counted once."""
    first: dict[str | None, float] = defaultdict(float)
    for tally, spent in by_attempt.items():
        first[tally.arm.model] = max(float(spent[0]), first[tally.arm.model])
    return sum(first.values()) + sum(float(spent[1:].sum()) for spent in by_attempt.values())
