"""Every episode of one task, as the page's scripts read them."""

from collections.abc import Mapping, Sequence

from feedback_lab.analysis.transitions import regressions
from feedback_lab.reports.html.packing import Texts
from feedback_lab.types import Attempt, Episode, JsonObject, Message


class Transcript:
    def __init__(self, texts: Texts) -> None:
        self._number = texts.number
        self._rows: dict[tuple[str, bool], int] = {}
        """The grid's rows, by requirement and whether it is held out."""
        self._descriptions: dict[str, int | None] = {}
        self._episodes: list[JsonObject] = []

    def add(self, episode: Episode, arm: int) -> None:
        for name, wording in episode.rubric.items():
            if wording and name not in self._descriptions:
                self._descriptions[name] = self._number(wording[0])
        attempts = [self._attempt(attempt) for attempt in episode.attempts]
        self._episodes.append(
            {
                "arm": arm,
                "repeat": episode.repeat,
                "error": episode.error,
                "outOfContext": episode.out_of_context,
                "broke": [{"attempt": n, "row": self._rows[name, False]} for n, name in regressions(episode)],
                "attempts": attempts,
            }
        )

    def _attempt(self, attempt: Attempt) -> JsonObject:
        number = self._number
        marks = self._marks(attempt.requirements, held_out=False) | self._marks(attempt.held_out, held_out=True)
        return {
            "passed": attempt.passed,
            "score": round(attempt.score, 3),
            "verdicts": "".join(["01-"[marks.get(row, 2)] for row in range(len(self._rows))]),
            "answer": number(attempt.answer),
            "feedback": number(attempt.feedback),
            "details": [(number(name), number(text)) for name, text in attempt.details.items()],
            "prompt": self._messages(attempt.prompt),
            "summarised": "history" in attempt.usage,
            "exchanges": [(each.role, self._messages(each.prompt), number(each.reply)) for each in attempt.exchanges],
            "incidents": [*attempt.incidents, *["failed when graded again"] * (attempt.confirmed is False)],
            "revises": attempt.revises,
        }

    def _marks(self, verdicts: Mapping[str, bool], *, held_out: bool) -> dict[int, bool]:
        return {self._rows.setdefault((name, held_out), len(self._rows)): met for name, met in verdicts.items()}

    def _messages(self, messages: Sequence[Message]) -> list[tuple[str, int | None]]:
        return [(each["role"], self._number(each["content"])) for each in messages]

    def as_json(self) -> JsonObject:
        rows = [
            {"name": name, "description": self._descriptions.get(name), "heldOut": held_out}
            for name, held_out in self._rows
        ]
        return {"rows": rows, "episodes": self._episodes}
