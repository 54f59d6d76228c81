"""The data that flows through a revision loop."""

import json
import os
import re
import unicodedata
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any, Literal, NotRequired, Self, TypedDict

from feedback_lab.parts import Attachment, Part, Tool, parts_as_json

INDEPENDENT = "independent"
RECORDED = "recorded"
"""The arm made of the user's own recorded retries."""
MARGIN = 0.05
"""The difference, as a share, below which two designs count as equivalent."""

Role = Literal["actor", "critic", "history", "judge", "proposer"]
Stop = Literal["done", "truncated", "refused", "out_of_context"]
FeedbackStatus = Literal["in_prompt", "not_in_prompt", "summarized", "no_feedback", "unknown"]
"""Whether the feedback on a requirement that still fails was in the prompt. docs/reports.md defines each."""


CACHE_FROM_CHARACTERS = 4000
"""About 1,000 tokens. Providers do not cache a shorter prompt."""

CALLS, JOURNAL, BASELINE = ".calls", ".journal", ".baseline"
"""How the files that a test keeps are named. A journal holds calls while they are arriving."""

RECORDING_ENDINGS, BASELINE_ENDINGS = (CALLS, JOURNAL, ".yaml"), (BASELINE, ".baseline.jsonl")
"""Of all the files that can be read."""

SHOWN_GOLD = "critic was shown the gold answer"
QUOTES_REFERENCE = "feedback quotes the reference"
RECORDED_ANSWER = "recorded first answer"
ABANDONED = "abandoned"
"""Incidents of an attempt. After an abandoned one, a recorded conversation ended with no pass."""

DEADLINE_REACHED = "deadline reached"
COST_LIMIT_REACHED = "cost limit reached"
"""Incidents of the last attempt of an episode that a limit ended."""

REQUEST_IN_SPANS = "feedback_lab.request"
"""The attribute that holds the id of a `Loop`'s request."""

ANSWER_DROPPED = "history dropped the last answer"
"""The incident of a revision whose history had a token budget that left nothing of the answer to revise."""

NOT_APPLIED = "edit not applied"
"""The incident of an answer that changed no file of its workspace, since an edit was refused or did not fit."""

DENIED = "sandbox denied "
"""Starts the incident of an attempt whose code was refused something, as in "sandbox denied the network"."""

TEST = "test"
"""The kind of check that runs one of a task's Python tests."""

TEST_COMMAND = "test-command"
"""The kind of check that runs a repository's tests. No user's kind can have a name with a hyphen."""

Scoring = Literal["share", "points", "positive"]
OutputMode = Literal["tool", "json"]

MAX_CALLS = "max_calls"
"""The kind of check that every task with tools has."""

JsonObject = dict[str, Any]
"""JSON whose shape someone else decides, such as a provider's reply. Our own JSON has types of its own."""


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str
    parts: NotRequired[tuple[Part, ...]]
    """Only on the way to a model. Critics and histories work on text, and the loop puts the parts back."""


@dataclass(frozen=True)
class ArmId:
    """An arm's name, `critic/history@model`, with its parts. An imported arm may lack any of the parts."""

    name: str
    model: str | None
    critic: str | None
    history: str | None

    @classmethod
    def of(cls, model: str, critic: str | None = None, history: str | None = None) -> Self:
        return cls(f"{critic}/{history}@{model}" if critic else f"{INDEPENDENT}@{model}", model, critic, history)

    @classmethod
    def parse(cls, name: str) -> Self:
        design, _, model = name.partition("@")
        both = re.fullmatch(r"([^/]+)/([^/]+)", design)
        return cls(name, model or None, both[1] if both else None, both[2] if both else None)

    @property
    def design(self) -> str:
        """The name without the model."""
        return self.name.removesuffix(f"@{self.model or ''}")

    @property
    def independent(self) -> bool:
        """Whether this is the arm that asks afresh each time, with no feedback."""
        return self.design == INDEPENDENT

    @property
    def repeatable(self) -> bool:
        """Recorded retries are the same in every repeat, so to run them again is no new trial."""
        return self.name != RECORDED

    @property
    def axes(self) -> dict[str, str | None]:
        return {"critic": self.critic, "history": self.history, "model": self.model}


def is_independent(arm: str) -> bool:
    return arm.partition("@")[0] == INDEPENDENT


def as_messages(prompt: str | Sequence[Message]) -> tuple[Message, ...]:
    return ({"role": "user", "content": prompt},) if isinstance(prompt, str) else tuple(prompt)


def as_text(messages: Sequence[Message]) -> str:
    if len(messages) == 1:
        return messages[0]["content"]
    return "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages)


@dataclass(frozen=True, slots=True)
class Requirement:
    """One checkable demand, such as ``Requirement("short", "max_words", 60)``."""

    id: str
    check: str
    value: Any
    weight: float = 1.0
    """A negative weight makes a penalty, which is satisfied when its check is not met."""
    held_out: bool = False
    critical: bool = False
    """Must be satisfied for a pass, whatever the task's threshold."""
    description: str = ""
    """What the check demands, in words. Task loading fills it in where it is empty."""
    expected: str = ""
    """The literal value that the check looks for, if any: feedback that quotes it gives the answer away."""
    exact: bool = False
    """A plain quote, space or hyphen in the check matches only itself, and not its typographic twins."""
    gold: bool | None = None
    """It can be graded only with the right answer in hand. Where this is unset, an experiment works it out."""


def variable_name(column: object) -> str:
    """How a template names a column: "Gold Answer" is gold_answer."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", str(column)).lower()).strip("_")
    return f"_{name}" if name[:1].isdigit() else name


class Columns(dict[str, Any]):
    """A row of a team's table, by `variable_name`. A column is also found by its name as the file spells it."""

    holding_gold: frozenset[str] = frozenset()
    """The columns that hold the right answer."""

    def __getitem__(self, column: str) -> Any:
        return super().__getitem__(variable_name(column))

    def __contains__(self, column: object) -> bool:
        return super().__contains__(variable_name(column))

    def get(self, column: str, default: Any = None, /) -> Any:
        return super().get(variable_name(column), default)


Changes = Mapping[str, str | None]
"""The text of each file that differs from the workspace's, by its path. None for a file that was deleted."""


@dataclass(frozen=True, slots=True)
class Workspace:
    """A repository, as it was when its task was loaded."""

    folder: str
    digest: str
    editable: tuple[str, ...]
    junit: str
    """Where the command writes its results, if anywhere. No answer may write there."""
    files: Mapping[str, str] = field(compare=False, repr=False)
    """The text of each editable file."""
    listing: str = field(default="", compare=False, repr=False)
    """What follows the task's prompt: the editable files, and how to edit them."""

    read_only: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The text of each file that is shown and may not be edited."""

    def __fspath__(self) -> str:
        return self.folder


@dataclass(frozen=True, slots=True)
class Edits:
    """A workspace after an answer, with the edits of the attempts before it."""

    changes: Changes = field(default_factory=dict, hash=False)
    patch: str = ""
    """The changes, as a unified diff against the workspace."""
    refusal: str = ""
    """Why the answer changed nothing, in words for the actor."""


CopyMaker = Callable[[], AbstractAsyncContextManager[Path]]
"""Makes a copy of a workspace, with what its `setup` made, and removes it afterwards."""


@dataclass(frozen=True, slots=True)
class WorkingCopy:
    """What an agent that edits files itself is to start from."""

    workspace: Workspace
    changes: Changes = field(hash=False)
    make: CopyMaker


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    prompt: str | Sequence[Message]
    requirements: Sequence[Requirement] = ()
    tests: str = ""
    """Python source. Task loading adds a requirement with the check "test" for each test in it."""
    reference: str | None = None
    threshold: float | None = None
    """The score that passes. Without one, every requirement must be satisfied."""
    scoring: Scoring = "share"
    """share: satisfied weight over all weight. points: met weight, penalties subtracted, over positive
    weight. positive: met positive weight over positive weight."""
    metadata: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """For checks, the judge and critics that are not blind. The actor never sees it."""
    workspace: str | os.PathLike[str] | None = None
    """The folder of a task that is a repository. Task loading replaces it with a `Workspace`."""
    editable: Sequence[str] = ()
    command: str | None = None
    junit: str | None = None
    results: str | None = None
    """The format of the results in the command's output: "tap" or "cargo"."""
    setup: str | None = None
    tools: Any = ()
    """A JSON file of tools, or a list of them. Task loading replaces it with a tuple of `Tool`."""
    attachments: Sequence[str | os.PathLike[str] | Attachment] = ()
    """The paths of images and PDFs. Task loading replaces each with an `Attachment`."""
    read_only: Sequence[str] = ()
    """Files of a repository that the actor is shown, and may not edit."""
    output: OutputMode | None = None
    """Set from the experiment's [output], whose schema is then the only tool."""

    @property
    def files(self) -> tuple[Attachment, ...]:
        return tuple(each for each in self.attachments if isinstance(each, Attachment)) if self.attachments else ()

    @property
    def most_calls(self) -> int:
        return min((each.value for each in self.requirements if each.check == MAX_CALLS), default=0)

    @property
    def messages(self) -> tuple[Message, ...]:
        if not isinstance(self.workspace, Workspace):
            return as_messages(self.prompt)
        *before, last = as_messages(self.prompt)
        return (*before, {"role": last["role"], "content": f"{last['content']}\n\n{self.workspace.listing}"})

    def requirement_of(self, finding: str) -> Requirement:
        """The one that gave the finding with this id, which is its own id, or CHECK/NAME for a part."""
        owners = (each for each in self.requirements if finding == each.id or finding.startswith(f"{each.id}/"))
        return max(owners, key=lambda each: len(each.id))


@dataclass(frozen=True, slots=True)
class Outcome:
    """What one check found, before weights and penalties apply."""

    met: bool
    detail: str = ""
    timed_out: bool = False
    parts: Mapping[str, "Outcome"] = field(default_factory=dict, hash=False)
    """Several findings by name. Each becomes a requirement, CHECK/NAME, and the one named "" is the check's own."""
    output: str = ""
    """All that a tool printed, for critics that are not blind."""
    held_out: bool | None = None
    critical: bool | None = None
    """These two do for one of `parts` what they do for a `Requirement`."""
    denied: tuple[str, ...] = ()
    """What a sandbox refused the answer's code, such as "the network"."""


@dataclass(frozen=True, slots=True)
class Finding:
    """How an answer fared on one requirement."""

    id: str
    description: str
    satisfied: bool
    detail: str = ""
    weight: float = 1.0
    critical: bool = field(default=False, repr=False)


@dataclass(frozen=True, slots=True)
class Verdict:
    passed: bool
    score: float
    findings: tuple[Finding, ...]
    held_out: tuple[Finding, ...] = ()
    timed_out: bool = False
    output: str = ""
    edits: Edits | None = None
    """Only for a task that is a repository."""
    denied: tuple[str, ...] = ()

    def as_graded(self, answer: str) -> str:
        """An edit means nothing without those before it, so a repository's answer is the patch of them all."""
        return self.edits.patch if self.edits else answer


@dataclass(frozen=True, slots=True)
class Usage:
    """Input tokens include cached ones, and output tokens include reasoning. Cost is None if unknown."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


@dataclass(frozen=True, slots=True)
class HttpReply:
    status: int
    headers: Mapping[str, str]
    text: str


SendHttp = Callable[["HttpRequest"], Awaitable[HttpReply]]


@dataclass(frozen=True)
class HttpRequest:
    """A request to a model as users' own code made it."""

    url: str
    headers: Mapping[str, str] = field(repr=False)
    content: bytes
    body: JsonObject
    send: SendHttp | None = None
    """Through the client that made it, if that is in this process."""

    def __getstate__(self) -> JsonObject:
        return vars(self) | {"send": None}


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    schema: Mapping[str, object] | None = None
    recurring: str = ""
    """Text that later requests repeat, so that a provider may cache the prompt up to its end."""
    output_cap: int | None = None
    """The most output tokens that the budget can pay for, when that is below the model's own cap."""
    cache_points: tuple[int, ...] = ()
    """Further places that other requests share everything up to, in characters from the start of the first message."""
    states: tuple[object, ...] = field(default=(), hash=False)
    """For each message, the `state` of the reply whose answer it holds, or None. Empty if no message has one."""
    working_copy: WorkingCopy | None = field(default=None, hash=False)
    tools: tuple[Tool, ...] = ()
    output: OutputMode | None = None
    """The answer must be a call to the only tool, or JSON that fits `schema`. Otherwise a schema is only a help."""
    http: HttpRequest | None = field(default=None, compare=False)
    """It is sent in place of a request of ours. `messages` and `settings` then say what it holds."""
    settings: str = ""
    revision: int = 0
    """How many answers the actor has had sent back."""
    task_turns: int | None = None
    """How many of the assistant's messages are part of the task, if any later ones are its answers."""

    @property
    def end_of_task(self) -> int:
        """The position of the first earlier answer, or else the end."""
        turns = [at for at, each in enumerate(self.messages) if each["role"] == "assistant"]
        return [*(turns[self.task_turns :] if self.task_turns is not None else ()), len(self.messages)][0]

    def extras(self) -> JsonObject:
        """All that shapes the reply besides the texts, the schema and the states. It is empty for most requests."""
        extras: JsonObject = {"settings": self.settings} if self.settings else {}
        if parts := [[at, parts_as_json(each["parts"])] for at, each in enumerate(self.messages) if "parts" in each]:
            extras["parts"] = parts
        if self.tools or self.output:
            # As text, since the order of a schema's properties steers a model.
            extras["tools"] = json.dumps([self.output, *map(astuple, self.tools), self.schema])
        return extras


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    stop: Stop = "done"
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    estimated: bool = False
    """The provider reported no usage, so the token counts are guesses from the text's length."""
    cost: float | None = None
    """USD at list price, before any batch discount."""
    key: str = ""
    billed: bool = False
    """The server or the agent named this cost itself, so no price list replaces it."""
    tier: str = ""
    """The service tier that the server says it used, such as "priority"."""
    state: object = field(default=None, hash=False)
    """Any JSON. An agent gets it back with this answer on later attempts."""
    parts: tuple[Part, ...] = ()
    """Its tool calls."""
    own_calls: tuple["OwnCall", ...] = ()
    """The model calls that an agent made for it."""
    seconds: float | None = field(default=None, compare=False)
    """How long it took when it was first sent, without any wait for its turn. None if that is not known."""
    seconds_with_tools: float | None = field(default=None, compare=False)
    """For an agent that has just run: the time of its calls when they were first sent, and of its own work now."""

    @property
    def is_a_call(self) -> bool:
        """An agent's reply counts as one only in place of calls that could not be seen."""
        return self.estimated or not self.own_calls


@dataclass(frozen=True, slots=True)
class Answer:
    """What an actor gave in one attempt, without its reasoning."""

    text: str
    state: object = field(default=None, hash=False)
    """What an agent kept with it."""
    parts: tuple[Part, ...] | None = None
    """Its tool calls, which go back to the model with it. None if it could only be text."""
    is_last: bool = False
    """The actor has no more to give, though the limits would allow it."""


@dataclass(frozen=True, slots=True)
class Exchange:
    """One call of a critic, a history, a judge or an agent. With no prompt, the reply that a patch was made from."""

    role: Role
    prompt: Sequence[Message]
    reply: str


@dataclass(frozen=True, slots=True)
class OwnCall:
    key: str
    exchange: Exchange
    usage: Usage


@dataclass(frozen=True, slots=True)
class Attempt:
    passed: bool
    score: float
    requirements: Mapping[str, bool] = field(default_factory=dict)
    answer: str | None = None
    feedback: str | None = None
    """What the critic said about this attempt. The last attempt of an episode gets none."""
    held_out: Mapping[str, bool] = field(default_factory=dict)
    details: Mapping[str, str] = field(default_factory=dict)
    prompt: Sequence[Message] = ()
    usage: Mapping[str, Usage] = field(default_factory=dict)
    """By role, the calls made between the last verdict and this one, counted as if the arm had run alone."""
    incidents: tuple[str, ...] = ()
    exchanges: Sequence[Exchange] = ()
    """An agent's calls for this answer and the judge's on it, then the critic's and the history's."""
    critical: tuple[str, ...] = ()
    """The critical requirements that it failed."""
    revises: int | None = None
    """The number of the attempt that it revised, if its history went back to one before the latest."""
    confirmed: bool | None = None
    """Whether a pass that a judge gave held when it was graded again. None if it was not graded again."""
    second_score: float | None = None
    """For an answer that ships with no pass that held: its score from a fresh grading, which did not choose it."""
    context: int | None = None
    """The tokens of the largest prompt to the actor for this answer. None if that is not known."""
    latency: float | None = None
    """The seconds of the calls and checks between the last verdict and this one. None if that is not known."""


@dataclass(frozen=True, slots=True)
class Served:
    """What a `Loop`'s log says of a request, beyond its attempts."""

    id: str
    stopped: str
    seconds: float | None = None
    user: str | None = None
    split: Mapping[str, float] = field(default_factory=dict)
    """Each arm's share of the traffic. It is empty if the request's arm was not drawn at random."""
    error: str | None = None
    recorded: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Episode:
    arm: str
    task: str
    repeat: int
    attempts: Sequence[Attempt]
    error: str | None = None
    """Why the episode is unfinished. Such an episode counts as neither solved nor unsolved."""
    out_of_context: bool = False
    rubric: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each requirement's description and expected value, by id."""
    metadata: Mapping[str, object] = field(default_factory=dict)
    feedback_status: Mapping[str, FeedbackStatus] = field(default_factory=dict)
    """By requirement that still fails. Older runs and other tools' logs have none."""
    attachments: Sequence[Attachment] = ()
    input: Mapping[str, object] | None = None
    """In a `Loop`'s log, the task or the row that it was given."""
    served: Served | None = None
    """Only for a request that was imported from a `Loop`'s log."""

    @property
    def solved(self) -> bool:
        return any(attempt.passed for attempt in self.attempts)

    @property
    def confirmed(self) -> bool:
        """Solved, and not by a pass that the judge took back."""
        return self.solved and all(attempt.confirmed is not False for attempt in self.attempts)
