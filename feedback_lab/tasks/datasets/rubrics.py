"""The public data sets whose tasks a judge grades against a rubric."""

import hashlib
import json
import re
from collections.abc import Iterable

from feedback_lab.errors import InputError
from feedback_lab.support.files import Layout, Record
from feedback_lab.support.values import as_conversation, as_filled_text, as_list, as_name, as_names, as_number, as_text
from feedback_lab.tasks.datasets.dataset import Dataset, Settings, as_record
from feedback_lab.types import Message, Requirement, Task

# Upstream spells each subset in two ways, and both hold one of these.
_SUBSETS = ("complex", "carried_context", "system_steerability")


_PASS_MARK = 0.75
# HealthBench does not mark safety criteria. The study takes them to be those that mention one of these.
_SAFETY = re.compile("adverse|contraindicat|danger|emergency|harm|safe|urgent", re.IGNORECASE)


def _as_turns(value: object) -> tuple[Message, ...]:
    """A conversation without its empty turns, which providers refuse."""
    return tuple(message for message in as_conversation(value) if message["content"].strip())


def _rubric(criteria: Iterable[tuple[object, float, bool]]) -> tuple[Requirement, ...]:
    """From (criterion, points, critical). An id gives the position upstream, also after a gap."""
    try:
        return tuple(
            Requirement(f"r{number}", "rubric", text, weight=points, critical=critical)
            for number, (criterion, points, critical) in enumerate(criteria, 1)
            if (text := as_text(criterion).strip()) and points
        )
    except InputError as error:
        raise InputError(f"in the rubric: {error}") from None


def _advancedif(record: Record, settings: Settings) -> Task:
    """AdvancedIF: conversations whose last reply must meet every line of a rubric."""
    messages = record.need("conversation_history", _as_turns)
    criteria = record.need("prompt_metadata", as_record).need("rubrics", as_list)
    requirements = _rubric((criterion, 1.0, False) for criterion in criteria)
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
    _advancedif,
    filters={"subsets": _subsets},
    judging={"per_criterion": False, "sees_task": True},
)


def _metadata(record: Record) -> Record:
    return record.need("metadata", as_record)


def _clbench(record: Record, settings: Settings) -> Task:
    """CL-bench: questions on a long context that the model has to learn from. Two of its four categories."""
    return Task(
        _metadata(record).need("task_id", as_name),
        record.need("messages", _as_turns),
        _rubric((criterion, 1.0, False) for criterion in record.need("rubrics", as_list)),
    )


def _category(name: str) -> Dataset:
    return Dataset(
        "tencent/CL-bench",
        {"all": "CL-bench.jsonl"},
        Layout(required=("messages", "rubrics", "metadata")),
        _clbench,
        filters={"sub_categories": lambda record: _metadata(record).get("sub_category", as_names, [])},
        includes=lambda record: _metadata(record).need("context_category", as_name) == name,
        judging={"per_criterion": False, "sees_task": False},
    )


DOMAIN_KNOWLEDGE = _category("Domain Knowledge Reasoning")
RULE_SYSTEMS = _category("Rule System Application")


def _healthbench(record: Record, settings: Settings) -> Task:
    """HealthBench: health conversations, each with a rubric of points and penalties."""
    # While no penalty is met, both scores are equal, so the study's pass means the same under either rule.
    return Task(
        record.need("prompt_id", as_name),
        record.need("prompt", _as_turns),
        _rubric(_criterion(as_record(item)) for item in record.need("rubrics", as_list)),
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
    _healthbench,
    filters={"themes": _themes},
    judging={"per_criterion": True, "sees_task": True},
)


def _researchrubrics(record: Record, settings: Settings) -> Task:
    """ResearchRubrics: research requests, each with a rubric of weights and penalties."""
    items = map(as_record, record.need("rubrics", as_list))
    return Task(
        record.need("sample_id", as_name),
        record.need("prompt", as_filled_text),
        _rubric((item.need("criterion", as_text), item.need("weight", as_number), False) for item in items),
        scoring="points",
    )


RESEARCHRUBRICS = Dataset(
    "ScaleAI/researchrubrics",
    {"all": "processed_data.jsonl"},
    Layout(required=("sample_id", "prompt", "rubrics"), optional=("domain",)),
    _researchrubrics,
    filters={"domains": lambda record: record.get("domain", as_names, [])},
    judging={"per_criterion": True, "sees_task": False},
)
