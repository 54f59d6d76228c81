"""What a history forgets: the requirements that relapse more under it than under the full one, or stay unrepaired.

Both are counted per chance. A history that forgets one requirement makes its episodes longer, so every other
requirement breaks more times in all, though no more often in each revision.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from feedback_lab.analysis.chances import Count, Sign
from feedback_lab.analysis.metrics import Metric, Paired
from feedback_lab.analysis.schema import Finding, Forgotten, Revision, Unrepaired
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.tally import Tally
from feedback_lab.analysis.transitions import RequirementKey, requirement_labels

# Fewer can show nothing, and to test them would make the test stricter for every other requirement.
_FEWEST_TASKS = 5
_EXAMPLES = 5
# An actor that is busy with one forgotten requirement repairs the others a little less. They are not forgotten.
_MOST_REPAIRS = 0.5


class Forgetting(NamedTuple):
    forgotten: list[Forgotten]
    unrepaired: list[Unrepaired]


def forgetting(pairs: Sequence[tuple[Tally, Tally]]) -> Forgetting:
    """Each pair is an arm and its full history. The test allows for every pair, requirement and sign."""
    arms = {tally for pair in pairs for tally in pair}
    labels = requirement_labels(key for tally in arms for key in tally.chances.keys)
    tests = [test for pair in pairs for test in _tests(Paired.of(pair, Metric("relapse")), labels)]
    found = Forgetting([], [])
    shown = [test for test in tests if test.p * len(tests) < ALPHA]
    relapsing = {(test.arm, test.requirement) for test in shown if test.sign == "relapse"}
    for test in sorted(shown, key=lambda test: (test.p, test.arm, test.requirement)):
        (times, chances), (full_times, full_chances) = test.counts
        repairs, full_repairs = chances - times, full_chances - full_times
        finding: Finding = {
            "arm": test.arm,
            "requirement": test.requirement,
            "against": test.against,
            "under_full": full_times if test.sign == "relapse" else full_repairs,
            "chances": chances,
            "chances_under_full": full_chances,
            "examples": test.examples,
        }
        if test.sign == "relapse":
            found.forgotten.append({**finding, "relapses": times})
        elif (test.arm, test.requirement) not in relapsing and (
            repairs / chances < _MOST_REPAIRS * full_repairs / full_chances
        ):
            found.unrepaired.append({**finding, "repairs": repairs})
    return found


class _Test(NamedTuple):
    arm: str
    against: str
    requirement: str
    sign: Sign
    p: float
    """1 unless the sign is commoner under the arm."""
    counts: list[tuple[int, int]]
    """The times and the chances, under the arm and then under the full history."""
    examples: list[Revision]


def _tests(paired: Paired, labels: Mapping[RequirementKey, str]) -> list[_Test]:
    """Repeats and copies of a task count as that one task."""
    arm, full = paired.tallies
    problems = {task: arm.copies.get(task, task) for task in paired.tasks}
    copies, trials = Counter(problems.values()), [arm.trials, full.trials]
    sides: dict[tuple[str, Sign], tuple[list[Count], list[Count]]] = defaultdict(lambda: ([], []))
    for side, tally in enumerate(paired.tallies):
        counted = paired.rows[side].tolist()
        for each in tally.chances:
            if counted[each.row] and trials[side][each.row][0] in problems:
                sides[labels[each.key], each.sign][side].append(each)

    tests = []
    for (label, sign), both in sides.items():
        of_each = [[problems[trials[side][each.row][0]] for each in both[side]] for side in (0, 1)]
        places = {problem: place for place, problem in enumerate(sorted({*of_each[0], *of_each[1]}))}
        if len(places) < _FEWEST_TASKS or not all(both):
            continue
        times, chances, sizes = [], [], np.array([copies[problem] for problem in places])
        for found, names in zip(both, of_each, strict=True):
            where = [places[name] for name in names]
            times.append(np.bincount(where, [each.times for each in found], len(places)) / sizes)
            chances.append(np.bincount(where, [each.chances for each in found], len(places)) / sizes)
        contrast = paired.rate_contrast(times, chances)
        p = contrast.evidence.p if contrast and contrast.first > contrast.second else 1.0
        counts = [(sum(each.times for each in found), sum(each.chances for each in found)) for found in both]
        tests.append(_Test(arm.name, full.name, label, sign, p, counts, _examples(both[0], trials[0])))
    return tests


def _examples(counts: Sequence[Count], trials: Sequence[tuple[str, int]]) -> list[Revision]:
    """Each from another task."""
    first: dict[str, Revision] = {}
    for (task, repeat), attempt in sorted((trials[each.row], each.first) for each in counts if each.times):
        first.setdefault(task, {"task": task, "repeat": repeat, "attempt": attempt})
    return list(first.values())[:_EXAMPLES]
