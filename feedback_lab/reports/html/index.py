"""What finds a transcript without unpacking it: each task's text, and the cases behind each count."""

from feedback_lab.analysis.causes import fates, returned_at
from feedback_lab.analysis.requirements import requirement_key, requirement_labels
from feedback_lab.analysis.schema import Report
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.transitions import regressions
from feedback_lab.reports.html.packing import Texts
from feedback_lab.types import Episode, JsonObject


class Index:
    def __init__(self, run: StoredRun) -> None:
        self.examples: dict[str, JsonObject] = {}
        """By requirement label, a place where a revision broke it."""
        self._run, self._texts = run, Texts()
        self._labels = requirement_labels(
            key for tally in run.tallies if not tally.independent for key in tally.at_risk
        )
        self._openings: dict[int, list[int | None]] = {}
        self._cases: list[list[tuple[object, ...]]] = [[] for _ in run.tallies]

    def add(self, episode: Episode, arm: int, task: int) -> None:
        tally, place = self._run.tallies[arm], (task, episode.repeat)
        if task not in self._openings and episode.attempts and (prompt := episode.attempts[0].prompt):
            self._openings[task] = [self._texts.number(message["content"]) for message in prompt]
        for fate in fates(episode):
            label = self._texts.number(tally.fates.label(episode, fate.requirement))
            self._cases[arm].append((*place, fate.attempt, label, fate.counts))
        if number := returned_at(episode):
            self._cases[arm].append((*place, number, None, ("returned_episodes",)))
        for number, name in () if tally.independent else regressions(episode):
            self.examples.setdefault(
                self._labels.get(requirement_key(episode, name), ""),
                {
                    "task": episode.task,
                    "arm": self._run.short_names[tally.name],
                    "repeat": episode.repeat,
                    "attempt": number,
                },
            )

    def packed(self, report: Report) -> str:
        rows = [arm["requirements"] for arm in report["arms"]]
        return self._texts.packed_with({"openings": self._openings, "cases": self._cases, "requirements": rows})
