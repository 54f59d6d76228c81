"""An attempt log, in any format and order, as episodes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar, get_args

from feedback_lab.errors import InputError
from feedback_lab.store.attempt_log.requests import randomised, with_all_spending
from feedback_lab.store.attempt_log.writing import NOT_STARTED, UNSTARTED, UNSTARTED_ERRORED, UNSTARTED_OUT_OF_CONTEXT
from feedback_lab.support.files import Layout, Record, read_records
from feedback_lab.support.files.request_log import REQUEST, TORN, is_a_later_record, torn_note
from feedback_lab.support.problems import Problems
from feedback_lab.support.text import plural
from feedback_lab.support.values import (
    as_bool,
    as_choice,
    as_count,
    as_list,
    as_mapping,
    as_model_text,
    as_name,
    as_names,
    as_number,
    as_score,
    as_text,
    read,
    shown,
)
from feedback_lab.types import (
    ABANDONED,
    COST_LIMIT_REACHED,
    DEADLINE_REACHED,
    Attempt,
    Episode,
    FeedbackStatus,
    Served,
    Usage,
    is_independent,
    variable_name,
)

T = TypeVar("T")
Key = tuple[str, str, int]

_ERRORED = "an error came before the first attempt was graded"

_ENDS_EARLY = {ABANDONED, DEADLINE_REACHED, COST_LIMIT_REACHED}
_UNSTARTED_KINDS = (UNSTARTED, UNSTARTED_OUT_OF_CONTEXT, UNSTARTED_ERRORED)
_OF_ANY_LOG = ("repeat", "score", "answer", "feedback")
_ABOUT_THE_ATTEMPT = ("usage", "incidents", "critical", "revises", "confirmed", "second_score", "context", "latency")
# These come on few lines: export writes them on an episode's first or last.
_ABOUT_THE_EPISODE = ("rubric", "input", "error", "out_of_context", "feedback_status")
_ABOUT_THE_RUN = ("stopping", "by_trial", "looks", "copies", *_UNSTARTED_KINDS, "unstarted_arms")
_ABOUT_THE_REQUEST = (REQUEST, TORN, "request", "stopped", "spent", "seconds", "user", "split", "recorded")
_BEYOND_THE_ATTEMPT = frozenset((*_ABOUT_THE_EPISODE, *_ABOUT_THE_RUN, "metadata"))
_LAYOUT = Layout(
    required=("arm", "task", "attempt", "passed"),
    optional=(*_OF_ANY_LOG, *_ABOUT_THE_ATTEMPT, *_ABOUT_THE_EPISODE, *_ABOUT_THE_RUN, *_ABOUT_THE_REQUEST),
    nested=("requirements", "held_out", "details", "metadata"),
    of_a_loop=True,
)


@dataclass
class Log:
    episodes: list[Episode] = field(default_factory=list)
    sequential: bool = False
    notes: list[str] = field(default_factory=list)
    short: int = 0
    """How many episodes stop before attempt K with no pass and no reason."""
    by_trial: bool = False
    looks: dict[str, list[str]] = field(default_factory=dict)
    copies: dict[str, str] = field(default_factory=dict)


def read_log(path: Path, k: int, *, abandoned: bool = False) -> Log:
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")
    reader, problems = _Reader(k, abandoned), Problems()
    for record in read_records(path, _LAYOUT, problems):
        with problems.at(record.place):
            reader.add(record)
    # A line that could not be read would also be reported as a missing attempt.
    problems.raise_any()
    if not reader.drafts:
        raise InputError(f"{path.name} holds no attempts. Each line needs: {', '.join(_LAYOUT.required)}.")
    arms = {arm: rank for rank, arm in enumerate(dict.fromkeys(key[0] for key in reader.drafts))}
    tasks = {task: rank for rank, task in enumerate(dict.fromkeys(key[1] for key in reader.drafts))}
    for key in sorted(reader.drafts, key=lambda key: (arms[key[0]], tasks[key[1]], key[2])):
        with problems.at(""):
            reader.log.episodes.append(reader.episode(key))
    problems.raise_any()
    log = replace(reader.log, notes=reader.notes())
    if not (test := randomised(log.episodes)):
        return log
    if (longest := max(len(reader.drafts[reader.keys[e.served.id]].rows) for e in test.episodes if e.served)) > k:
        raise InputError(
            f"{path.name} has a request with {longest} attempts, and all count. Use --k {longest} or more."
        )
    # Each new split starts the test afresh, which is one more chance of a false winner.
    looks = {each.arm: [f"split {n + 1}" for n in range(test.splits)] for each in test.episodes}
    notes = [*log.notes, *test.notes]
    return Log(test.episodes, sequential=True, notes=notes, looks=looks | log.looks, copies=test.copies)


@dataclass(slots=True)
class _Row:
    place: str
    attempt: Attempt
    error: str | None = None
    out_of_context: bool = False
    status: Mapping[str, FeedbackStatus] = field(default_factory=dict)


@dataclass(slots=True)
class _Draft:
    rows: dict[int, _Row] = field(default_factory=dict)
    rubric: dict[str, tuple[str, ...]] = field(default_factory=dict)
    unstarted_as: str = UNSTARTED
    metadata: Mapping[str, object] = field(default_factory=dict)
    input: Mapping[str, object] | None = None
    served: Served | None = None
    spent: Usage | None = None


class _Reader:
    def __init__(self, k: int, abandoned: bool) -> None:
        self.k, self.abandoned = k, abandoned
        self.drafts: dict[Key, _Draft] = defaultdict(_Draft)
        self.log = Log()
        self.foreign: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        self.keys: dict[str, Key] = {}
        self.recorded: dict[str, dict[str, float]] = {}
        """These two are by request."""
        self.torn: list[str] = []

    def add(self, record: Record) -> None:
        if TORN in record.data:
            self.torn.append(record.place)
            return
        if (request := record.get(REQUEST, as_text, None)) and "recorded" in record.data:
            self.recorded.setdefault(request, {}).update(record.need("recorded", _as_numbers))
            if is_a_later_record(record.data):
                return
        arm, task = record.need("arm", as_name), record.need("task", as_name)
        key = arm, task, record.get("repeat", as_count, 1)
        if request:
            # Two processes may end a request in the same microsecond.
            while request not in self.keys and key in self.drafts:
                key = arm, task, key[2] + 1
            key = self.keys.setdefault(request, key)
        number = record.need("attempt", as_count)
        if number == 0:
            raise InputError("attempts are numbered from 1, not 0. Add 1 to every attempt number.")
        draft = self.drafts[key]
        if number in draft.rows:
            raise InputError(
                f"attempt {number} of {_name(key)} is a duplicate of {draft.rows[number].place}. "
                'Remove one, or tell separate episodes apart with a "repeat" column.'
            )
        row = draft.rows[number] = _Row(record.place, self.attempt(record, number))
        if not _BEYOND_THE_ATTEMPT.isdisjoint(record.data):
            self.add_episode_facts(record, row, draft)
            self.add_run_facts(record, arm)
        if request and "stopped" in record.data:
            draft.served, draft.spent = _served(record, request, row.error), record.get("spent", _as_spent, None)
            if draft.served.split and not draft.served.split.get(arm):
                raise InputError(f"split gives no share to the arm {shown(arm)}. Use the log as the Loop wrote it.")

    def add_episode_facts(self, record: Record, row: _Row, draft: _Draft) -> None:
        row.error = self.if_ours(record, "error", as_model_text, "") or None
        row.out_of_context = self.if_ours(record, "out_of_context", as_bool, False)
        row.status = self.if_ours(record, "feedback_status", _as_statuses, row.status)
        draft.rubric = self.if_ours(record, "rubric", _as_rubric, draft.rubric)
        draft.metadata = self.if_ours(record, "metadata", as_mapping, draft.metadata)
        # Many logs have a column of this name that holds the prompt.
        if isinstance(given := record.data.get("input"), Mapping):
            draft.input = given

    def add_run_facts(self, record: Record, arm: str) -> None:
        log = self.log
        if "stopping" in record.data or "looks" in record.data:
            log.sequential |= record.data.get("stopping") == "sequential"
            log.by_trial |= log.sequential and self.if_ours(record, "by_trial", as_bool, False)
            log.looks = self.if_ours(record, "looks", _as_looks, log.looks)
        log.copies = self.if_ours(record, "copies", _as_texts, log.copies)
        self.add_unstarted(arm, record)
        for other, lists in record.get("unstarted_arms", as_mapping, dict[str, object]()).items():
            self.add_unstarted(as_name(other), Record(record.place, as_mapping(lists)))

    def add_unstarted(self, arm: str, record: Record) -> None:
        for kind in _UNSTARTED_KINDS:
            for task, repeat in record.get(kind, _as_trials, ()):
                self.drafts[arm, task, repeat].unstarted_as = kind

    def attempt(self, record: Record, number: int) -> Attempt:
        passed = record.need("passed", as_bool)
        requirements = record.get("requirements", _as_verdicts, None) or {}
        share = sum(requirements.values()) / len(requirements) if requirements else float(passed)
        self.counts["unscored" if record.data.get("score") is None else "scored"] += 1
        return Attempt(
            passed,
            record.get("score", as_score, share),
            requirements,
            record.get("answer", as_model_text, None),
            record.get("feedback", as_model_text, None),
            held_out=self.if_ours(record, "held_out", _as_verdicts, {}),
            details=self.if_ours(record, "details", _as_texts, {}),
            usage=self.if_ours(record, "usage", _as_usage, {}),
            incidents=tuple(self.if_ours(record, "incidents", as_names, [])),
            critical=tuple(self.if_ours(record, "critical", partial(_as_failed, requirements), [])),
            revises=self.if_ours(record, "revises", partial(_as_earlier_than, number), None),
            confirmed=self.if_ours(record, "confirmed", as_bool, None),
            second_score=self.if_ours(record, "second_score", as_score, None),
            context=self.if_ours(record, "context", as_count, None) or None,
            latency=self.if_ours(record, "latency", _as_seconds, None),
        )

    def if_ours(self, record: Record, key: str, convert: Callable[[object], T], default: T) -> T:
        """A production log may have a column of its own under one of the names that export adds."""
        try:
            return record.get(key, convert, default) if key in record.data else default
        except InputError as error:
            self.foreign.setdefault(key, f"Ignored {key} where it has another form, first at {record.place}: {error}")
            return default

    def episode(self, key: Key) -> Episode:
        draft = self.drafts[key]
        if not draft.rows:
            error = {UNSTARTED: NOT_STARTED, UNSTARTED_ERRORED: _ERRORED}.get(draft.unstarted_as)
            return Episode(*key, (), error, out_of_context=error is None)
        for expected, number in enumerate(sorted(draft.rows), 1):
            if number != expected:
                raise InputError(f"{draft.rows[number].place}: {self.why_missing(key, number, expected)}")
        attempts = [draft.rows[number].attempt for number in sorted(draft.rows)[: self.k]]
        self.counts["beyond"] += len(draft.rows) - len(attempts)
        served = draft.served and replace(draft.served, recorded=self.recorded.get(draft.served.id, {}))
        if draft.spent and len(attempts) == len(draft.rows):
            attempts = with_all_spending(attempts, draft.spent)
        first_pass = next((number for number, attempt in enumerate(attempts, 1) if attempt.passed), None)
        stops_at_pass = not is_independent(key[0])
        episode = partial(Episode, *key, rubric=draft.rubric, metadata=draft.metadata, input=draft.input, served=served)
        if first_pass and stops_at_pass:
            self.counts["after"] += len(attempts) - first_pass
            return episode(tuple(attempts[:first_pass]))
        last = draft.rows[len(attempts)]
        # What ended an episode later on does not matter to its first k attempts.
        if len(attempts) == self.k:
            return episode(tuple(attempts), feedback_status=last.status)
        # Whatever ended a live request, its user got no answer that passed. So it is unsolved, and not unfinished.
        if served:
            return episode(tuple(attempts), out_of_context=last.out_of_context, feedback_status=last.status)
        error = last.error
        short = not (error or first_pass or last.out_of_context or _ENDS_EARLY & set(last.attempt.incidents))
        if short and self.abandoned:
            attempts[-1] = replace(last.attempt, incidents=(*last.attempt.incidents, ABANDONED))
        elif short:
            self.log.short += 1
            error = f"the log stops after attempt {len(attempts)} of {self.k}, with no pass"
        return episode(tuple(attempts), error, last.out_of_context, feedback_status=last.status)

    def why_missing(self, key: Key, found: int, expected: int) -> str:
        for arm, *trial in self.drafts:
            if arm != key[0] and tuple(trial) == key[1:] and variable_name(arm) == variable_name(key[0]):
                return f"the arm {shown(key[0])} is also spelt {shown(arm)}, which splits an episode. Spell it one way."
        fix = "Add it, or number each episode's attempts 1, 2, 3 and so on."
        return f"{_name(key)} has attempt {found}, but attempt {expected} is missing. {fix}"

    def notes(self) -> list[str]:
        beyond, after, short = self.counts["beyond"], self.counts["after"], self.log.short
        unscored = self.counts["unscored"] if self.counts["scored"] else 0
        arms = {key[0] for key in self.drafts}
        spellings = Counter(arm.casefold() for arm in arms)
        alike = sorted(arm for arm in arms if spellings[arm.casefold()] > 1)
        strays = len(self.recorded.keys() - self.keys.keys())
        notes = [
            (len(self.torn), torn_note(self.torn) if self.torn else ""),
            (strays, f"Left out what was recorded for {plural(strays, 'request')} that the log does not hold."),
            (len(alike), f"Kept apart arms whose names differ only in capitals: {', '.join(alike)}."),
            (unscored, f"Derived a score for {plural(unscored, 'attempt')} with none, where others have one."),
            (beyond, f"Left out {plural(beyond, 'attempt')} beyond K = {self.k}."),
            (after, f"Left out {plural(after, 'attempt')} after a first pass."),
            (short, f"Unfinished: {plural(short, 'episode')} with no pass and under {self.k} attempts."),
        ]
        return [note for count, note in notes if count] + list(self.foreign.values())


def _name(key: Key) -> str:
    return f"arm {shown(key[0])}, task {shown(key[1])}, repeat {key[2]}"


def _table_of(convert: Callable[[object], T]) -> Callable[[object], dict[str, T]]:
    """A table's writer gives every row every key, with null where that row has no such one."""

    def as_table(value: object) -> dict[str, T]:
        items = as_mapping(value).items()
        return {as_text(name): read(name, item, convert) for name, item in items if item is not None}

    return as_table


def _as_failed(verdicts: Mapping[str, bool], value: object) -> list[str]:
    if any(verdicts.get(name) is not False for name in as_names(value)):
        raise InputError("must list requirements that this attempt failed.")
    return as_names(value)


def _as_earlier_than(number: int, value: object) -> int:
    if not 1 <= as_count(value) < number:
        raise InputError("must be the number of an earlier attempt.")
    return as_count(value)


def _as_seconds(value: object) -> float:
    if (seconds := as_number(value)) < 0:
        raise InputError("must be a number of seconds, 0 or more.")
    return seconds


def _as_pair(value: object, wanted: str) -> Sequence[object]:
    if len(pair := as_list(value)) != 2:
        raise InputError(f"must {wanted}.")
    return pair


def _as_wording(value: object) -> tuple[str, ...]:
    return tuple(map(as_text, _as_pair(value, "give a description and an expected value")))


def _as_spent(value: object) -> Usage:
    usage = Record("", as_mapping(value))
    return Usage(
        usage.need("calls", as_count),
        usage.get("input_tokens", as_count, 0),
        usage.get("output_tokens", as_count, 0),
        usage.get("cost", as_number, None),
    )


def _served(record: Record, request: str, error: str | None) -> Served:
    seconds, user = record.get("seconds", _as_seconds, None), record.get("user", as_name, None)
    split = {arm: share for arm, share in record.get("split", _as_numbers, dict[str, float]()).items() if share > 0}
    return Served(request, record.need("stopped", as_name), seconds, user, split if len(split) > 1 else {}, error)


def _as_trials(value: object) -> list[tuple[str, int]]:
    pairs = (_as_pair(each, 'list pairs of a task and a repeat, such as [["refund", 1]]') for each in as_list(value))
    return [(as_name(task), as_count(repeat)) for task, repeat in pairs]


_as_verdicts = _table_of(as_bool)
_as_texts = _table_of(as_model_text)
_as_rubric = _table_of(_as_wording)
_as_usage = _table_of(_as_spent)
_as_numbers = _table_of(lambda value: float(value) if isinstance(value, bool) else as_number(value))
_as_statuses: Callable[[object], Mapping[str, FeedbackStatus]] = _table_of(
    lambda value: as_choice(value, get_args(FeedbackStatus))
)
_as_looks = _table_of(as_names)
