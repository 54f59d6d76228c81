"""CL-bench: questions on a long context that the model has to learn from. Two of its four categories."""

from feedback_lab.support.files import Layout, Record
from feedback_lab.support.values import as_list, as_name, as_names
from feedback_lab.tasks.datasets.dataset import Dataset, Settings, as_record, as_turns, rubric
from feedback_lab.types import Task


def _metadata(record: Record) -> Record:
    return record.need("metadata", as_record)


def _task(record: Record, settings: Settings) -> Task:
    return Task(
        _metadata(record).need("task_id", as_name),
        record.need("messages", as_turns),
        rubric((criterion, 1.0, False) for criterion in record.need("rubrics", as_list)),
    )


def _category(name: str) -> Dataset:
    return Dataset(
        "tencent/CL-bench",
        {"all": "CL-bench.jsonl"},
        Layout(required=("messages", "rubrics", "metadata")),
        _task,
        filters={"sub_categories": lambda record: _metadata(record).get("sub_category", as_names, [])},
        includes=lambda record: _metadata(record).need("context_category", as_name) == name,
        judging={"per_criterion": False, "sees_task": False},
    )


DOMAIN_KNOWLEDGE = _category("Domain Knowledge Reasoning")
RULE_SYSTEMS = _category("Rule System Application")
