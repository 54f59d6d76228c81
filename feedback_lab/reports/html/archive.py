"""The transcripts, in chunks that the page unpacks only when one of their tasks is opened."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.reports.html.index import Index
from feedback_lab.reports.html.packing import Texts
from feedback_lab.reports.html.transcript import Transcript
from feedback_lab.store import ArmEntry
from feedback_lab.types import Episode, JsonObject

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
                yield self._next_chunk(arms)

    def _next_chunk(self, arms: Sequence[Iterator[Iterator[Episode]]]) -> str:
        texts, full_at = Texts(), self._attempts + _ATTEMPTS_IN_A_CHUNK
        transcripts: dict[int, JsonObject] = {}
        for task in range(self.tasks, len(self._ranked)):
            transcript = Transcript(texts)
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
