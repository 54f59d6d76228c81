"""The public data sets, read from a path or from Hugging Face."""

from pathlib import Path

from feedback_lab.errors import InputError, suggestion
from feedback_lab.support.files import read_records
from feedback_lab.support.problems import Problems
from feedback_lab.tasks.datasets import codeeval_pro, ifeval, polyglot, rubrics
from feedback_lab.tasks.datasets.dataset import Checkout, Dataset, Settings
from feedback_lab.tasks.datasets.hub import download
from feedback_lab.types import Task

DATASETS: dict[str, Dataset | Checkout] = {
    "humaneval-pro": codeeval_pro.HUMANEVAL_PRO,
    "mbpp-pro": codeeval_pro.MBPP_PRO,
    "advancedif": rubrics.ADVANCEDIF,
    "clbench-dkr": rubrics.DOMAIN_KNOWLEDGE,
    "clbench-rsa": rubrics.RULE_SYSTEMS,
    "healthbench": rubrics.HEALTHBENCH,
    "researchrubrics": rubrics.RESEARCHRUBRICS,
    "ifeval": ifeval.IFEVAL,
    "polyglot": polyglot.POLYGLOT,
}


def read_dataset(name: str, path: Path | None, settings: Settings) -> list[tuple[str, Task]]:
    """The place and the task, not yet checked, of each row that passes the filters in `settings`."""
    dataset = DATASETS[name]
    if isinstance(dataset, Checkout):
        if path is None:
            raise InputError(
                f'tasks: {name} is read from a folder. Clone {dataset.repository} from GitHub, and add path = "FOLDER".'
            )
        return dataset.read(path, settings)
    paths = [path] if path else download(dataset.repository, dataset.hub_file(settings))
    filters = {key: settings[key] for key in dataset.filters if settings.get(key)}
    labels_seen: dict[str, set[str]] = {key: set() for key in filters}
    problems = Problems()
    rows: list[tuple[str, Task]] = []
    by_id: dict[str, Task] = {}
    for record in (record for file in paths for record in read_records(file, dataset.layout, problems)):
        with problems.at(record.place):
            if not dataset.includes(record):
                continue
            keep = True
            for key, wanted in filters.items():
                labels = dataset.filters[key](record)
                labels_seen[key].update(labels)
                keep &= not _folded(labels).isdisjoint(_folded(wanted))
            # A row that is repeated whole counts once. Rows that only share an id are reported later.
            if keep and (task := dataset.task(record, settings)) != by_id.get(task.id):
                by_id[task.id] = task
                rows.append((record.place, task))
    problems.raise_any()
    for key, wanted in filters.items():
        labels = sorted(labels_seen[key])
        for label in wanted:
            if labels and label.casefold() not in _folded(labels):
                problems.add("tasks", f"{key}: no row of {name} has {label!r}. {suggestion(label, labels)}")
    problems.raise_any()
    if not rows:
        raise InputError(f"{paths[0].name} has no row of {name}{' that passes the filters' if filters else ''}.")
    return rows


def _folded(labels: list[str]) -> set[str]:
    return {label.casefold() for label in labels}
