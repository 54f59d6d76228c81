"""Runs scripted designs whose cause of failure is planted, and counts how often the report names that cause.

    python -m benchmarks.planted_causes

The tasks and paraphrases in planted_causes.toml are model-written. In each run the actor never meets one requirement,
so the script, and not a label, says what the cause is.
"""

import tempfile
import tomllib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import feedback_lab
from feedback_lab import CriticContext, HistoryContext, Message
from feedback_lab.analysis.causes import fates
from feedback_lab.history_strategies import Summarized
from feedback_lab.types import Cause

CASES = Path(__file__).with_suffix(".toml")


class Planted(NamedTuple):
    label: str
    critic: str
    history: str
    cause: Cause


PLANTED = (
    Planted("The critic quotes it, and the actor ignores it", "quotes", "full", "told"),
    Planted("The critic quotes only the others", "quotes-others", "full", "never_raised"),
    Planted("The critic lists it as passed", "calls-it-passed", "full", "never_raised"),
    Planted("The history quotes only the others", "quotes", "cuts", "dropped"),
    Planted("The critic paraphrases it, and the actor ignores it", "paraphrases", "full", "told"),
    Planted("The critic paraphrases only the others", "paraphrases-others", "full", "never_raised"),
    Planted("The critic praises it, and paraphrases the others", "praises", "full", "never_raised"),
    Planted("The summary paraphrases it, and the actor ignores it", "quotes", "summary", "told"),
    Planted("The summary paraphrases only the others", "quotes", "lossy-summary", "dropped"),
)


class Script:
    """Each task is run once for each of its requirements, which is then the one in question. All of them fail."""

    def __init__(self, tasks: Sequence[dict[str, Any]]) -> None:
        self.cases = {
            f"[{number}.{index}]": (task, target)
            for number, task in enumerate(tasks)
            for index, target in enumerate(task["requirements"])
        }

    def tasks(self) -> list[dict[str, Any]]:
        return [
            {
                "id": tag,
                "prompt": f"{tag} {task['prompt']}",
                "requirements": [
                    {key: value for key, value in each.items() if key not in ("fault", "praise")}
                    for each in task["requirements"]
                ],
            }
            for tag, (task, _) in self.cases.items()
        ]

    def case(self, text: str) -> tuple[dict[str, Any], dict[str, Any]]:
        return self.cases[text[text.index("[") : text.index("]") + 1]]

    async def actor(self, messages: Sequence[Message]) -> str:
        return str(self.case(messages[0]["content"])[0]["answer"])

    def paraphrase(self, text: str, *, whole: bool) -> str:
        task, target = self.case(text)
        faults = [each["fault"] for each in task["requirements"] if whole or each is not target]
        return str(task.get("between", "\n").join([task["remark"], *faults]))

    def quote(self, context: CriticContext, mark: str | None) -> str:
        target = self.case(context.task)[1]["id"]
        marks = {each.id: mark if each.id == target else "FAILED" for each in context.failed}
        return "\n".join(f"{marks[each.id]}: {each.description}" for each in context.failed if marks[each.id])

    def critics(self) -> dict[str, Callable[[CriticContext], str]]:
        return {
            "quotes": lambda c: self.quote(c, "FAILED"),
            "quotes-others": lambda c: self.quote(c, None),
            "calls-it-passed": lambda c: self.quote(c, "PASSED"),
            "paraphrases": lambda c: self.paraphrase(c.task, whole=True),
            "paraphrases-others": lambda c: self.paraphrase(c.task, whole=False),
            "praises": lambda c: f"{self.case(c.task)[1]['praise']} {self.paraphrase(c.task, whole=False)}",
        }

    def cuts(self, context: HistoryContext) -> list[Message]:
        target, findings = self.case(context.task)[1]["id"], context.turns[-1].findings
        return context.replay([], "\n".join(each.description for each in findings if each.id != target))

    async def summary(self, messages: Sequence[Message]) -> str:
        return self.paraphrase(messages[0]["content"], whole=True)

    async def lossy_summary(self, messages: Sequence[Message]) -> str:
        return self.paraphrase(messages[0]["content"], whole=False)


async def _fails_everything(messages: Sequence[Message]) -> str:
    return '{"reason": "No.", "met": false}'


def found_causes(group: str, folder: Path) -> dict[Planted, dict[str, Cause | None]]:
    """For each planted cause, what the report says of each requirement."""
    script = Script(tomllib.loads(CASES.read_text(encoding="utf-8"))[group])
    critics = script.critics()
    histories = {
        "full": "full",
        "cuts": script.cuts,
        "summary": Summarized(model=script.summary),
        "lossy-summary": Summarized(model=script.lossy_summary),
    }
    found: dict[Planted, dict[str, Cause | None]] = {planted: {} for planted in PLANTED}
    for planted in PLANTED:
        experiment = feedback_lab.Experiment(
            script.tasks(),
            {"actor": script.actor},
            critics={"critic": critics[planted.critic]},
            histories={"history": histories[planted.history]},
            judge={"model": _fails_everything},
            k=2,
            independent=False,
        )
        for episode in feedback_lab.run(experiment, folder).episodes(prompts=False):
            target = script.cases[episode.task][1]
            [fate] = [each for each in fates(episode) if each.requirement == target["id"]]
            found[planted][f"{episode.task} {target['fault']}"] = fate.cause
    return found


def main() -> None:
    for group in ("tuning", "fresh"):
        with tempfile.TemporaryDirectory() as folder:
            found = found_causes(group, Path(folder))
        print(f"\n{group}")
        for planted, causes in found.items():
            print(f"  {planted.label} ({planted.cause}): {dict(Counter(causes.values()))}")
            for case, cause in causes.items():
                if cause != planted.cause:
                    print(f"      {cause}: {case}")


if __name__ == "__main__":
    main()
