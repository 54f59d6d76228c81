"""IFEval: prompts with instructions that code can check."""

from feedback_lab.errors import InputError
from feedback_lab.support.files import Layout, Record
from feedback_lab.support.values import as_filled_text, as_list, as_mapping, as_name, as_names
from feedback_lab.tasks.datasets.dataset import Dataset, Settings
from feedback_lab.types import Requirement, Task


def _task(record: Record, settings: Settings) -> Task:
    kinds = record.need("instruction_id_list", as_names)
    arguments = record.need("kwargs", lambda value: [as_mapping(item) for item in as_list(value)])
    if len(kinds) != len(arguments):
        raise InputError(f"kwargs has {len(arguments)} items for {len(kinds)} instructions. Give one for each.")
    return Task(
        record.need("key", as_name),
        record.need("prompt", as_filled_text),
        [Requirement("", "ifeval", {**given, "kind": kind}) for kind, given in zip(kinds, arguments, strict=True)],
    )


def _instructions(record: Record) -> list[str]:
    kinds = record.need("instruction_id_list", as_names)
    return [*kinds, *(kind.partition(":")[0] for kind in kinds)]


IFEVAL = Dataset(
    "google/IFEval",
    {"all": "ifeval_input_data.jsonl"},
    Layout(required=("key", "prompt", "instruction_id_list", "kwargs")),
    _task,
    filters={"instructions": _instructions},
)
