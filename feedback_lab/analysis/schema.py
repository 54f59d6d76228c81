"""The types of the JSON report, of a comparison and of a model choice. Shares run from 0 to 1."""

from typing import Literal, NotRequired, TypedDict

from feedback_lab.analysis.categories import Category
from feedback_lab.store.manifest import Regrade, RunProtocol

Conclusion = Literal["better", "worse", "equivalent", "inconclusive"]
Scope = Literal["these tasks", "tasks like these"]
Certainty = Literal["shown", "tie", "unsettled"]
Reason = Literal["solved", "held_out", "score", "regressions", "cost", "latency"]
Safety = Literal["safe", "not shown", "solves fewer", "worse answers"]
RateName = Literal[
    "regression", "repair", "relapse", "unchanged", "fixed_but_broke", "first_repair", "first_breakage", "recited"
]
CountName = Literal[
    "failed_at_first",
    "repaired",
    "still_failing",
    "never_repaired",
    "relapsed",
    "in_prompt",
    "not_in_prompt",
    "summarized",
    "no_feedback",
    "unknown",
    "broken",
    "swung",
]


class Interval(TypedDict):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


class Figure(TypedDict):
    """An `Interval`, or None throughout if there was nothing to measure."""

    value: float | None
    low: float | None
    high: float | None


class Point(Figure):
    """A figure at attempt k. Unfinished episodes could take it anywhere from `at_least` to `at_most`."""

    k: int
    at_least: NotRequired[float]
    at_most: NotRequired[float]


class Rate(Figure):
    count: int
    of: int


class Spent(TypedDict):
    calls: float
    input_tokens: float
    output_tokens: float
    cost: float | None


class EpisodeCost(Spent):
    tokens: float


class CostPoint(EpisodeCost):
    k: int
    roles: dict[str, EpisodeCost]


class Gain(TypedDict):
    first: float
    last: float
    gain: Interval


class HeldOut(TypedDict):
    tasks: int
    held_out: Gain
    shown: Gain


class Broken(TypedDict):
    requirement: str
    count: int
    of: int


class RequirementCounts(TypedDict):
    """failed_at_first = repaired + still_failing, which is never_repaired + relapsed, and the sum of the next five."""

    failed_at_first: int
    repaired: int
    still_failing: int
    never_repaired: int
    relapsed: int
    in_prompt: int
    not_in_prompt: int
    summarized: int
    no_feedback: int
    unknown: int
    broken: int
    swung: int


class RequirementRow(RequirementCounts):
    requirement: str
    description: NotRequired[str]
    """Its words, if they are the same in every task and say more than its name."""


class RequirementTotals(RequirementCounts):
    revised_episodes: int
    returned_episodes: int
    """Those that went back to an earlier answer."""
    swinging_episodes: int
    """Those that did so, or in which a requirement swung."""


# "pass" is a keyword, so it cannot be written as a field.
_PassCurve = TypedDict("_PassCurve", {"pass": list[Point]})
_PassValue = TypedDict("_PassValue", {"pass": float})


class ArmFigures(_PassCurve):
    name: str
    label: str
    model: str | None
    critic: str | None
    history: str | None
    independent: bool
    shown_gold: bool
    tasks: int
    episodes: int
    errors: int
    seq: list[Point]
    confirmed: list[Point]
    score: list[Point]
    last_score: list[Point]
    shipped_score: Interval | None
    regression: Rate
    repair: Rate
    relapse: Rate
    unchanged: Rate
    fixed_but_broke: Rate
    first_repair: Rate
    first_breakage: Rate
    recited: Rate
    gain: float | None
    egs: float | None
    lgs: float | None
    held_out: HeldOut | None
    cost: list[CostPoint]
    context: Interval | None
    """The tokens of an episode's largest prompt to the actor. None if that is not known."""
    latency: Interval | None
    """The seconds of an episode's calls and checks. None if that is not known."""
    attempts: int
    incidents: dict[str, int]
    breaks_most: list[Broken]
    requirements: list[RequirementRow]
    requirement_totals: RequirementTotals


class ScopedVerdict(TypedDict):
    scope: Scope
    low: float
    high: float
    p: float
    verdict: Conclusion


class ComparisonFigures(TypedDict):
    a: str
    b: str
    metric: str
    margin: float
    tasks: int
    value_a: float | None
    value_b: float | None
    difference: float | None
    low: float | None
    high: float | None
    p: float | None
    verdict: Conclusion
    more_tasks: int | None
    unfinished: int
    at_least: float | None
    at_most: float | None
    sequential: bool
    run_a: str | None
    run_b: str | None
    differences: dict[str, str]
    scope: Scope
    other_scope: ScopedVerdict | None
    look: int
    prompt_diff: str
    checks_changed: bool
    live: bool
    withheld: str | None
    complete: bool


class Traffic(TypedDict):
    """What one arm of a `Loop` served."""

    arm: str
    share: float | None
    """What the split was to give it. None if its requests were not drawn at random."""
    requests: int
    users: int
    """A request with no user counts as one."""
    stopped: dict[str, int]
    errors: list["ErrorCount"]
    recorded: dict[str, int]
    """By outcome, the requests that have one."""


class LiveComparison(ComparisonFigures):
    unit: str | None
    """None for a share."""
    recorded: bool


class Live(TypedDict):
    traffic: list[Traffic]
    comparisons: list[LiveComparison]
    """Of the recommended arm against each other one, on each metric."""


class Best(TypedDict):
    leader: str
    value: float
    winner: str | None
    contenders: list[str]
    beaten: list[str]
    comparisons: list[ComparisonFigures]


class Level(TypedDict):
    level: str
    value: float
    behind: Interval | None


class AxisEffect(TypedDict):
    axis: str
    tasks: int
    levels: list[Level]


class HistoryOption(TypedDict):
    history: str
    arm: str
    safety: Safety
    no_worse: bool
    change: Interval
    """Its share solved, less the full history's. Unlike that of `comparison`, the interval allows for their number."""
    more_tasks: int | None
    tokens_saved: float
    unit: str
    share_saved: float
    context_saved: float | None
    comparison: ComparisonFigures


class Interaction(TypedDict):
    """A history whose Seq@K, less the full history's, is shown to differ between two critics."""

    history: str
    effects: dict[str, float]


class HistoryAdvice(TypedDict):
    full: str
    stands_in: bool
    """The run has no full history, so `full` is the arm with the largest context."""
    margin: float
    cheapest_no_worse: str | None
    smallest_safe: str | None
    options: list[HistoryOption]
    interactions: list[Interaction]


class Revision(TypedDict):
    task: str
    repeat: int
    attempt: int


class Finding(TypedDict):
    """`against` is the arm that "under full" means: that of the same critic and model with the full history."""

    arm: str
    requirement: str
    against: str
    under_full: int
    chances: int
    chances_under_full: int
    examples: list[Revision]


class Forgotten(Finding):
    """A chance is a revision of an answer in which the requirement stood repaired."""

    relapses: int


class Unrepaired(Finding):
    """A chance is a revision of an answer that failed the requirement."""

    repairs: int


class FrontierPoint(TypedDict):
    arm: str
    k: int
    cost: float
    value: float
    optimal: bool


class Frontier(TypedDict):
    unit: str
    points: list[FrontierPoint]


class RankedModel(_PassValue):
    model: str
    pass_rank: float
    seq: float
    seq_rank: float


class RankReversal(TypedDict):
    better_sampler: str
    better_reviser: str


class Rankings(TypedDict):
    design: str
    tasks: int
    models: list[RankedModel]
    correlation: float | None
    pass_gap: float
    seq_gap: float
    reversals: list[RankReversal]


class ErrorCount(TypedDict):
    error: str
    episodes: int


class Slice(TypedDict):
    value: Category
    tasks: int
    arms: list[ArmFigures]


class Reversal(TypedDict):
    value: Category
    ahead_overall: str
    ahead_here: str
    comparison: ComparisonFigures


class Shipping(TypedDict):
    """The Python that runs the recommended arm on live inputs."""

    arm: str
    title: str
    code: str


class Attempts(TypedDict):
    """What the attempts after the first `enough` add to Seq@K. If all are needed, what the last one adds."""

    enough: int
    gain: Interval
    share_of_cost: float | None


class Outlook(TypedDict):
    """What it would take to settle a comparison. Costs are in `unit`, and are for what is still to run."""

    remedy: Literal["repeats", "tasks"]
    sampling_share: float | None
    max_repeats: int
    more_trials: int
    may_stay_open: bool
    """It is likely to be open still when `max_repeats` is reached."""
    calls: int
    """0 if the run does not say how many it made."""
    unit: str | None
    cost: float | None
    most_cost: float | None


class Standing(TypedDict):
    """An arm's figures as the recommendation weighed them. Those that played no part are None."""

    solved: Point
    held_out: float | None
    score: float | None


class Recommendation(TypedDict):
    arm: str | None
    runner_up: str | None
    certainty: Certainty
    scope: Scope
    text: str
    command: str | None
    advice: str | None
    notes: list[str]
    comparison: ComparisonFigures | None
    outlook: Outlook | None
    attempts: Attempts | None
    production: bool
    """Whether `arm` can run in production as it was tested."""
    measure: str
    """The metric behind `standings` and `comparison`, such as "seq@5" or "confirmed@5"."""
    standings: dict[str, Standing]


class VersionFigures(TypedDict):
    """`changes` and `prompt_diff` are from the version before."""

    name: str
    arm: str
    version: int
    date: str
    tasks: int
    seq: Point
    regression: Rate
    changes: dict[str, str]
    prompts: dict[str, str]
    prompt_diff: str


class CandidateFigures(TypedDict):
    """`solved` and `parent_solved` are of the `cases` that both ran. Candidate 0 is the user's prompt."""

    number: int
    parent: int
    outcome: str
    edit: str
    cases: int
    solved: int
    parent_solved: int
    text: str


class SealedTasks(TypedDict):
    tasks: list[str]
    trials: int
    use: int


class ImprovementFigures(TypedDict):
    verdict: Literal["improved", "keep"]
    prompt: str | None
    comparison: ComparisonFigures | None
    spent: Spent
    text: str
    trades: list[str]
    besides: dict[str, ComparisonFigures]
    refused: NotRequired[str | None]
    """Why the finalist is not accepted, however many sealed tasks it solved."""
    part: str
    name: str
    arm: str
    finalist: int | None
    diff: str
    candidates: list[CandidateFigures]
    ended: str
    sealed: SealedTasks
    errors: int
    complete: bool
    stopped: str | None
    warnings: list[str]


class Report(TypedDict):
    recommendation: Recommendation
    improvement: NotRequired[ImprovementFigures]
    live: NotRequired[Live]
    by: NotRequired[str]
    slices: NotRequired[list[Slice]]
    reversals: NotRequired[list[Reversal]]
    complete: bool
    stopped: str | None
    protocol: RunProtocol
    spent: Spent
    arms: list[ArmFigures]
    best: Best | None
    axes: list[AxisEffect]
    history: HistoryAdvice | None
    forgotten: list[Forgotten]
    unrepaired: list[Unrepaired]
    frontier: Frontier | None
    rankings: Rankings | None
    breaks_most: list[Broken]
    regrade: Regrade | None
    errors: list[ErrorCount]
    warnings: list[str]
    conclusions: list[str]
    ship: Shipping | None


class Amount(Interval):
    unit: str


class SelectionRule(TypedDict):
    by: str
    choice: str
    chosen: dict[str, float]
    loss: Interval
    calibration_cost: Amount | None


class Selection(TypedDict):
    complete: bool
    design: str
    metric: str
    tasks: int
    calibration: int
    model: str
    contenders: list[str]
    rules: list[SelectionRule]
