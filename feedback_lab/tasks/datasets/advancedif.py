"""AdvancedIF: conversations whose last reply must meet every line of a rubric."""

import hashlib
import json

from feedback_lab.support.files import Layout, Record
from feedback_lab.support.values import as_list, as_name
from feedback_lab.tasks.datasets.dataset import Dataset, Settings, as_record, as_turns, rubric
from feedback_lab.types import Task

# Upstream spells each subset in two ways, and both hold one of these.
_SUBSETS = ("complex", "carried_context", "system_steerability")


def _task(record: Record, settings: Settings) -> Task:
    messages = record.need("conversation_history", as_turns)
    criteria = record.need("prompt_metadata", as_record).need("rubrics", as_list)
    requirements = rubric((criterion, 1.0, False) for criterion in criteria)
    # Upstream has no ids, and a row's number would change with the file.
    content = json.dumps([messages, [requirement.value for requirement in requirements]])
    return Task(hashlib.sha256(content.encode()).hexdigest()[:12], messages, requirements)


def _subsets(record: Record) -> list[str]:
    name = record.get("benchmark_name", as_name, "")
    return [name, *(subset for subset in _SUBSETS if subset in name)]


ADVANCEDIF = Dataset(
    "facebook/AdvancedIF",
    {"all": "if_oss_full_data.csv"},
    Layout(required=("conversation_history", "prompt_metadata"), optional=("benchmark_name",)),
    _task,
    filters={"subsets": _subsets},
    judging={"per_criterion": False, "sees_task": True},
)
