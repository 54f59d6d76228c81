"""A user's program. It prints what program.json holds."""

import asyncio
import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path

import feedback_lab
from feedback_lab import CriticContext, Experiment, HistoryContext, InputError, Model, Reply, Requirement, Task
from feedback_lab.critics import BUILT_IN, Diagnostics, LLMRubric, VerdictOnly
from feedback_lab.errors import EpisodeError, LabError
from feedback_lab.history_strategies import Full, Summarized, Truncated
from feedback_lab.protocols import REVISE_NOTE, Turn
from feedback_lab.testing import ScriptedModel, check_critic, check_history_strategy
from feedback_lab.types import MARGIN, as_messages, as_text, is_independent

WORDS = ("alpha", "bravo", "charlie")


def agent(messages):
    """Says some words at first, and then most of those that the feedback names."""
    roll, told = sum(as_text(messages).encode()), messages[-1]["content"]
    said = [word for bit, word in enumerate(WORDS) if (roll >> bit & 1) or (word in told and roll % 5)]
    return Reply(" ".join(["say", *said]), input_tokens=len(as_text(messages)), output_tokens=4)


def stubborn(messages):
    return "alpha" if len(messages[0]["content"]) % 2 else " ".join(WORDS)


@dataclass(frozen=True)
class Hint:
    words: int = 3
    blind = True

    async def __call__(self, context: CriticContext):
        return f"{(await context.ask(f'Hint at {context.answer}')).text} ({self.words}, {context.score})"


def latest(context: HistoryContext):
    return context.replay(context.turns[-1:], "Keep going.")


def is_quiet(answer):
    """Has no capitals."""
    return answer.islower()


def broken(context):
    raise EpisodeError("no feedback today")


def raised(action):
    try:
        action()
    except (ValueError, AssertionError, AttributeError, LabError) as error:
        kinds = (ValueError, AssertionError, AttributeError, InputError)
        return [next(kind.__name__ for kind in kinds if isinstance(error, kind)), getattr(error, "outcome", None)]


requirements = [*(Requirement(word, "contains", word) for word in WORDS), Requirement("quiet", "python", is_quiet)]
tasks = [Task(f"t{n}", f"Task number {n * 7}.", requirements) for n in range(12)]
price = {"input": 1, "output": 2}
experiment = Experiment(
    tasks,
    {"a": Model("mine", function=agent, version="1", price=price), "b": Model("other", function=stubborn, price=price)},
    critics={"raw": Diagnostics(limit=2), "bare": VerdictOnly, "hint": Hint()},
    histories={"full": Full(), "latest": latest},
    k=3,
    repeats=2,
    hold_out=0.25,
)
result = feedback_lab.run(experiment, "program-run", concurrency=4, max_cost=5)
again = asyncio.run(feedback_lab.arun(experiment, Path("program-run")))
failing = feedback_lab.run(Experiment(tasks[:4], [agent], critics=[broken, "verdict"], k=2), "program-errors")
arm, comparison = result.arm("raw/full@a"), result.compare("raw/full@a", "bare/full@a", metric="repair", margin=0.1)
check_critic(Hint(), examples=2)
check_history_strategy(Summarized(last=1), examples=2)
found = {
    "report": feedback_lab.load("program-run").data,
    "report with errors": failing.data,
    "paid again": again.data["spent"] != result.data["spent"],
    "arms": result.arms,
    "arm": [arm.name, arm.seq[-1]["value"], arm.regression["of"], arm.figures["cost"], getattr(arm, "pass")],
    "comparison": [comparison.verdict, comparison.complete, comparison.as_json()],
    "selection": result.select(design="raw/full", k=2, calibration=3),
    "rows": [result.rows()[0], result.rows("attempts")[:3]],
    "episode": dataclasses.asdict(next(result.episodes(arm="hint/latest@a", task="t1"))),
    "csv header": result.report("csv").split("\n")[0],
    "errors": [
        raised(lambda: arm.assert_seq(1.0)),
        raised(lambda: arm.sequence),
        raised(lambda: result.arm("nobody")),
        raised(lambda: Diagnostics(limit=0)),
        raised(lambda: Truncated(max_tokens=1)),
        raised(lambda: Summarized(last=-1)),
        raised(lambda: Model("x", price={"input": -1, "output": 0})),
        raised(lambda: feedback_lab.run(Experiment(tasks, [ScriptedModel("x")], k=0))),
    ],
    "names": [
        sorted(BUILT_IN),
        LLMRubric.blind,
        MARGIN,
        REVISE_NOTE,
        as_messages("x"),
        is_independent("independent@a"),
    ],
    "turn": dataclasses.asdict(Turn(1, "answer", "feedback", 0.5).blinded()),
}
print(json.dumps(found))
