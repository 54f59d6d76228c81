"""As many transcripts as the page can carry, with repeated text stored once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from feedback_lab.results.analysis.requirements import requirement_key, requirement_labels
from feedback_lab.results.analysis.transitions import regressions
from feedback_lab.results.stored_run import StoredRun
from feedback_lab.support.repeated_text import pieces_of
from feedback_lab.types import Attempt, Episode, JsonObject

# Every run ends by writing this page, so the limits bound its time and memory as well as the file's size.
_MOST_ATTEMPTS = 4_000
_MOST_STORED_CHARACTERS = 4_000_000
_MOST_READ_CHARACTERS = 100_000_000
_LARGEST_BATCH = 32


class _Texts:
    """Numbers each distinct text. A long one is a list of pieces, since prompts quote the task and each other."""

    def __init__(self) -> None:
        self.numbers: dict[str | tuple[int, ...], int] = {}
        self.stored = self.read = 0
        self._number_of = lru_cache(maxsize=256)(self._store)

    def number(self, text: str | None) -> int | None:
        if text is None:
            return None
        self.read += len(text)
        return self._number_of(text)

    def _store(self, text: str) -> int:
        numbers = tuple(self._entry(piece.decode()) for piece in pieces_of(text))
        return numbers[0] if len(numbers) == 1 else self._entry(numbers)

    def _entry(self, entry: str | tuple[int, ...]) -> int:
        if (number := self.numbers.get(entry)) is None:
            number = self.numbers[entry] = len(self.numbers)
            self.stored += len(entry) if isinstance(entry, str) else len(entry) * len(f"{number},")
        return number


@dataclass
class _Transcript:
    rows: dict[tuple[str, bool], int] = field(default_factory=dict)
    """The grid's rows, by requirement and whether it is held out."""
    descriptions: dict[str, int | None] = field(default_factory=dict)
    episodes: list[JsonObject] = field(default_factory=list)

    def marks(self, verdicts: Mapping[str, bool], *, held_out: bool) -> dict[int, bool]:
        return {self.rows.setdefault((name, held_out), len(self.rows)): met for name, met in verdicts.items()}


class Archive:
    """The transcripts of the first tasks in `ranked`, as far as the limits allow."""

    def __init__(self, run: StoredRun, ranked: Sequence[str]) -> None:
        self.transcripts: dict[str, _Transcript] = {}
        self.examples: dict[str, JsonObject] = {}
        """By requirement label, a place where a revision broke it."""
        self._texts, self._attempts = _Texts(), 0
        self._labels = requirement_labels(
            key for tally in run.tallies if not tally.independent for key in tally.at_risk
        )
        while batch := ranked[len(self.transcripts) : len(self.transcripts) + self._next_batch_size()]:
            self.transcripts |= {task: _Transcript() for task in batch}
            for index, tally in enumerate(run.tallies):
                for episode in run.episodes(tally.arm, set(batch), prompts=True):
                    self._add(episode, index)
                    if not tally.independent:
                        self._note_examples(episode, run.short_names[tally.name])

    def _next_batch_size(self) -> int:
        """Batches start small, since a task's size is known only once it is read."""
        done = len(self.transcripts)
        used = max(
            self._attempts / _MOST_ATTEMPTS,
            self._texts.stored / _MOST_STORED_CHARACTERS,
            self._texts.read / _MOST_READ_CHARACTERS,
        )
        room = int(done * (1 - used) / used) if used else _LARGEST_BATCH
        return max(0, min(done + 1, room, _LARGEST_BATCH))

    def _add(self, episode: Episode, arm: int) -> None:
        transcript = self.transcripts[episode.task]
        self._attempts += max(1, len(episode.attempts))
        for name, wording in episode.rubric.items():
            if wording and name not in transcript.descriptions:
                transcript.descriptions[name] = self._texts.number(wording[0])
        attempts = [self._attempt(attempt, transcript) for attempt in episode.attempts]
        transcript.episodes.append(
            {
                "arm": arm,
                "repeat": episode.repeat,
                "error": episode.error,
                "outOfContext": episode.out_of_context,
                "broke": [{"attempt": n, "row": transcript.rows[name, False]} for n, name in regressions(episode)],
                "attempts": attempts,
            }
        )

    def _attempt(self, attempt: Attempt, transcript: _Transcript) -> JsonObject:
        number = self._texts.number
        marks = transcript.marks(attempt.requirements, held_out=False)
        marks |= transcript.marks(attempt.held_out, held_out=True)
        return {
            "passed": attempt.passed,
            "score": round(attempt.score, 3),
            "verdicts": "".join(["01-"[marks.get(row, 2)] for row in range(len(transcript.rows))]),
            "answer": number(attempt.answer),
            "feedback": number(attempt.feedback),
            "details": [{"name": number(name), "text": number(text)} for name, text in attempt.details.items()],
            "prompt": [{"role": each["role"], "text": number(each["content"])} for each in attempt.prompt],
            "incidents": attempt.incidents,
        }

    def _note_examples(self, episode: Episode, arm: str) -> None:
        for number, name in regressions(episode):
            place = {"task": episode.task, "arm": arm, "repeat": episode.repeat, "attempt": number}
            self.examples.setdefault(self._labels.get(requirement_key(episode, name), ""), place)

    def as_json(self) -> JsonObject:
        return {
            "texts": list(self._texts.numbers),
            "transcripts": [
                {
                    "rows": [
                        {"name": name, "description": each.descriptions.get(name), "heldOut": held_out}
                        for name, held_out in each.rows
                    ],
                    "episodes": each.episodes,
                }
                for each in self.transcripts.values()
            ],
        }
