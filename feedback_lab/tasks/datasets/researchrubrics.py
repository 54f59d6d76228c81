"""ResearchRubrics: research requests, each with a rubric of weights and penalties."""

from feedback_lab.support.files import Layout, Record
from feedback_lab.support.values import as_filled_text, as_list, as_name, as_names, as_number, as_text
from feedback_lab.tasks.datasets.dataset import Dataset, Settings, as_record, rubric
from feedback_lab.types import Task


def _task(record: Record, settings: Settings) -> Task:
    items = map(as_record, record.need("rubrics", as_list))
    return Task(
        record.need("sample_id", as_name),
        record.need("prompt", as_filled_text),
        rubric((item.need("criterion", as_text), item.need("weight", as_number), False) for item in items),
        scoring="points",
    )


RESEARCHRUBRICS = Dataset(
    "ScaleAI/researchrubrics",
    {"all": "processed_data.jsonl"},
    Layout(required=("sample_id", "prompt", "rubrics"), optional=("domain",)),
    _task,
    filters={"domains": lambda record: record.get("domain", as_names, [])},
    judging={"per_criterion": True, "sees_task": False},
)
