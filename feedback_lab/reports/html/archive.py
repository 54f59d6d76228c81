"""The transcripts and their index, in packed chunks that the page opens only when one of their tasks is read."""

import base64
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from feedback_lab.analysis.causes import fates, returned_at
from feedback_lab.analysis.schema import Report
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.transitions import regressions, requirement_key, requirement_labels
from feedback_lab.parts import Attachment
from feedback_lab.reports.html.packing import Texts
from feedback_lab.store import ArmEntry, Store
from feedback_lab.types import Attempt, Episode, JsonObject, Message

# Every run ends by writing the page, so these bound its time and memory as well as the file's size.
_MOST_ATTEMPTS = 60_000
_MOST_BYTES = 60_000_000
_MOST_CHARACTERS_READ = 2_000_000_000
# A run that cannot fit is read from a folder anyway, so its page gets this many, and is quick to write.
_ATTEMPTS_IN_A_SAMPLE = 4_000

_ATTEMPTS_IN_A_CHUNK = 500
_CHARACTERS_READ_FOR_A_CHUNK = 50_000_000


class Archive:
    """Of the tasks in `ranked`, in that order. Its attributes describe the chunks that have been made so far."""

    def __init__(self, run: StoredRun, ranked: Sequence[str]) -> None:
        self.index = Index(run)
        self.ends: list[int] = []
        """For each chunk, how many tasks it and the earlier ones hold."""
        self._run, self._ranked = run, ranked
        self._attempts = self._characters_read = 0

    @property
    def tasks(self) -> int:
        return self.ends[-1] if self.ends else 0

    def chunks_for_one_page(self) -> Iterator[str]:
        fits = sum(tally.attempts for tally in self._run.tallies) <= _MOST_ATTEMPTS
        most_attempts, size = _MOST_ATTEMPTS if fits else _ATTEMPTS_IN_A_SAMPLE, 0
        for chunk in self.chunks():
            yield chunk
            size += len(chunk)
            if self._attempts > most_attempts or size > _MOST_BYTES or self._characters_read > _MOST_CHARACTERS_READ:
                return

    def chunks(self) -> Iterator[str]:
        with self._run.opened() as store:
            run = replace(self._run, source=store)
            arms = [_by_task(run, arm, self._ranked) for arm in run.manifest.arms]
            while self.tasks < len(self._ranked):
                yield self._next_chunk(arms, store)

    def _next_chunk(self, arms: Sequence[Iterator[Iterator[Episode]]], store: Store) -> str:
        texts, full_at = Texts(), self._attempts + _ATTEMPTS_IN_A_CHUNK
        transcripts: dict[int, JsonObject] = {}
        for task in range(self.tasks, len(self._ranked)):
            transcript = Transcript(texts, store.file)
            for arm, episodes in enumerate(arms):
                for episode in next(episodes):
                    transcript.add(episode, arm)
                    self.index.add(episode, arm, task)
                    self._attempts += len(episode.attempts)
            transcripts[task] = transcript.as_json()
            if self._attempts >= full_at or texts.characters_read >= _CHARACTERS_READ_FOR_A_CHUNK:
                break
        self.ends.append(self.tasks + len(transcripts))
        self._characters_read += texts.characters_read
        return texts.packed_with({"transcripts": transcripts})


def _by_task(run: StoredRun, arm: ArmEntry, tasks: Sequence[str]) -> Iterator[Iterator[Episode]]:
    """Each task's episodes, which must be read before the next task's. Tasks may have unequal numbers of repeats."""
    repeats: dict[str, list[int]] = defaultdict(list)
    for task, repeat in run.manifest.planned(arm):
        repeats[task].append(repeat)
    trials = [(task, repeat) for task in tasks for repeat in sorted(repeats[task])]
    episodes = run.episodes(replace(arm, planned=trials), prompts=True)
    return (islice(episodes, len(repeats[task])) for task in tasks)


class Transcript:
    def __init__(self, texts: Texts, content_of: Callable[[Attachment], bytes]) -> None:
        self._content_of = content_of
        self._files: list[JsonObject] = []
        self._number = texts.number
        self._rows: dict[tuple[str, bool], int] = {}
        """The grid's rows, by requirement and whether it is held out."""
        self._descriptions: dict[str, int | None] = {}
        self._episodes: list[JsonObject] = []

    def add(self, episode: Episode, arm: int) -> None:
        for name, wording in episode.rubric.items():
            if wording and name not in self._descriptions:
                self._descriptions[name] = self._number(wording[0])
        self._files = self._files or list(map(self._file, episode.attachments))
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

    def _file(self, file: Attachment) -> JsonObject:
        content = base64.b64encode(self._content_of(file)).decode()
        return {"name": file.name, "type": file.media_type, "content": self._number(content)}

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
        return {"rows": rows, "episodes": self._episodes, "files": self._files}


class Index:
    def __init__(self, run: StoredRun) -> None:
        self.examples: dict[str, JsonObject] = {}
        """By requirement label, a place where a revision broke it."""
        self._run, self._texts = run, Texts()
        self._labels = requirement_labels(
            key for tally in run.tallies if not tally.independent for key in tally.at_risk
        )
        self._openings: dict[int, list[int | None]] = {}
        self._rules: dict[int, int | None] = {}
        """By task, its requirements' names and words, for the search."""
        self._cases: list[list[tuple[object, ...]]] = [[] for _ in run.tallies]

    def add(self, episode: Episode, arm: int, task: int) -> None:
        tally, place = self._run.tallies[arm], (task, episode.repeat)
        if task not in self._rules and episode.attempts:
            names = {**episode.attempts[0].requirements, **episode.attempts[0].held_out, **episode.rubric}
            lines = (" ".join([name, *episode.rubric.get(name, ())[:1]]) for name in names)
            self._rules[task] = self._texts.number("\n".join(lines))
        if task not in self._openings and episode.attempts and (prompt := episode.attempts[0].prompt):
            self._openings[task] = [self._texts.number(message["content"]) for message in prompt]
        for fate in fates(episode):
            label = self._texts.number(tally.fates.label(episode, fate.requirement))
            self._cases[arm].append((*place, fate.attempt, label, fate.counts))
        if number := returned_at(episode):
            self._cases[arm].append((*place, number, None, ("returned_episodes",)))
        for number, name in () if tally.independent else regressions(episode):
            row, short_name = self._labels.get(requirement_key(episode, name), ""), self._run.short_names[tally.name]
            example = {"task": episode.task, "arm": short_name, "repeat": episode.repeat, "attempt": number}
            self.examples.setdefault(row, example)

    def packed(self, report: Report) -> str:
        rows = [arm["requirements"] for arm in report["arms"]]
        index = {"openings": self._openings, "rules": self._rules, "cases": self._cases, "requirements": rows}
        return self._texts.packed_with(index)
