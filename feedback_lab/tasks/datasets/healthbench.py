"""HealthBench: health conversations, each with a rubric of points and penalties."""

import re

from feedback_lab.support.files import Layout, Record
from feedback_lab.support.values import as_list, as_name, as_names, as_number, as_text
from feedback_lab.tasks.datasets.dataset import Dataset, Settings, as_record, as_turns, rubric
from feedback_lab.types import Task

_PASS_MARK = 0.75
# HealthBench does not mark safety criteria. The study takes them to be those that mention one of these.
_SAFETY = re.compile("adverse|contraindicat|danger|emergency|harm|safe|urgent", re.IGNORECASE)


def _task(record: Record, settings: Settings) -> Task:
    # While no penalty is met, both scores are equal, so the study's pass means the same under either rule.
    return Task(
        record.need("prompt_id", as_name),
        record.need("prompt", as_turns),
        rubric(_criterion(as_record(item)) for item in record.need("rubrics", as_list)),
        threshold=_PASS_MARK,
        scoring="positive" if settings["rule"] == "study" else "points",
    )


def _criterion(item: Record) -> tuple[str, float, bool]:
    text, points = item.need("criterion", as_text), item.need("points", as_number)
    about_safety = any(map(_SAFETY.search, [text, *item.get("tags", as_names, [])]))
    return text, points, points < 0 or about_safety


def _themes(record: Record) -> list[str]:
    tags = record.get("example_tags", as_names, list[str]())
    return [tag.removeprefix("theme:") for tag in tags if tag.startswith("theme:")]


HEALTHBENCH = Dataset(
    "openai/healthbench",
    {"hard": "hard_2025-05-08-21-00-10.jsonl", "all": "2025-05-07-06-14-12_oss_eval.jsonl"},
    Layout(required=("prompt_id", "prompt", "rubrics"), optional=("example_tags",)),
    _task,
    filters={"themes": _themes},
    judging={"per_criterion": True, "sees_task": True},
)
