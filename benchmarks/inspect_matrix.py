# mypy: disable-error-code="import-not-found, untyped-decorator"
"""The matrix of overhead.py as an Inspect AI user would write it: one solver, one scorer and a task for each arm.

It words its prompts as feedback-lab does, so both sides get the same replies. Prints each arm's Seq@K as JSON.
"""

import argparse
import itertools
import json
from pathlib import Path
from typing import Any

import inspect_ai
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.model import ChatMessageUser, get_model
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, TaskState, solver

NOT_PASSED = "Your answer did not pass."
REVISE = "Reply with a complete revised answer, and nothing else."
BLIND_PROMPT = (Path(__file__).parents[1] / "feedback_lab" / "prompts" / "blind_critic.j2").read_text().strip()


def as_sample(task: dict[str, Any]) -> Sample:
    return Sample(task["prompt"], id=task["id"], target=[each["contains"] for each in task["requirements"]])


def missing(state: TaskState) -> list[str]:
    return [phrase for phrase in state.target if phrase not in state.output.completion]


async def diagnostics(state: TaskState) -> str:
    lines = [f'- Contains "{phrase}"\n  does not contain "{phrase}"' for phrase in missing(state)]
    return "\n".join([f"{NOT_PASSED} It failed these requirements:", *lines])


async def llm_blind(state: TaskState) -> str:
    prompt = BLIND_PROMPT.replace("{{ task }}", state.input_text).replace("{{ answer }}", state.output.completion)
    return f"{NOT_PASSED}\n\n{(await get_model().generate(prompt)).completion}"


CRITICS = {"diagnostics": diagnostics, "llm-blind": llm_blind}


@solver
def revise(critic: str, history: str, k: int) -> Any:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        for attempt in range(1, k + 1):
            state = await generate(state)
            if not missing(state) or attempt == k:
                break
            state.messages.append(ChatMessageUser(content=f"{await CRITICS[critic](state)}\n\n{REVISE}"))
            if history == "truncated":
                state.messages = [state.messages[0], *state.messages[-2:]]
        return state

    return solve


@scorer(metrics=[accuracy(), stderr()])
def has_every_phrase() -> Any:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=INCORRECT if missing(state) else CORRECT)

    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks")
    parser.add_argument("--model", required=True)
    parser.add_argument("--k", type=int, required=True)
    parser.add_argument("--concurrency", type=int, required=True)
    parser.add_argument("--lean", action="store_true", help="turn off the display and the live log")
    arguments = parser.parse_args()
    tasks = [
        inspect_ai.Task(
            json_dataset(arguments.tasks, as_sample),
            solver=revise(critic, history, arguments.k),
            scorer=has_every_phrase(),
            name=f"{critic}/{history}",
        )
        for critic, history in itertools.product(CRITICS, ("full", "truncated"))
    ]
    logs = inspect_ai.eval(
        tasks,
        model=arguments.model,
        model_args={"responses_api": False},
        max_connections=arguments.concurrency,
        **({"display": "none", "log_realtime": False, "score_display": False} if arguments.lean else {}),
    )
    seq = {log.eval.task: log.results.scores[0].metrics["accuracy"].value for log in logs}
    print(json.dumps({"version": inspect_ai.__version__, "seq": seq}))


if __name__ == "__main__":
    main()
