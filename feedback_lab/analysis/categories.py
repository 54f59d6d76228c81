"""Groups tasks by a key of their metadata."""

from collections.abc import Iterable, Mapping

from feedback_lab.errors import InputError, suggestion
from feedback_lab.types import variable_name

Category = str | int | float | bool | None
TaskCategories = Mapping[str, Mapping[str, list[Category]]]
"""By task and key."""

MOST_CATEGORIES = 100
_LONGEST_CATEGORY = 200
_MOST_IN_A_FILTER = 30
_MOST_UNASKED, _FEWEST_TASKS_IN_EACH = 12, 3


def categories_of(metadata: Mapping[str, object]) -> dict[str, list[Category]]:
    """A list, such as tags, puts a task in several categories."""
    found = {}
    for key, value in metadata.items():
        values = value if isinstance(value, list) else [value]
        short = [
            each for each in values if isinstance(each, str | int | float) and 0 < len(str(each)) <= _LONGEST_CATEGORY
        ]
        found[key] = list[Category](dict.fromkeys(short))
    return found


def tasks_by_category(categories: TaskCategories, tasks: Iterable[str], key: str) -> dict[Category, list[str]]:
    """In order of value. Tasks that have none come last, under None."""
    known = list(dict.fromkeys(name for each in categories.values() for name in each))
    names = [name for name in known if name == key] or [
        name for name in known if variable_name(name) == variable_name(key.removeprefix("metadata."))
    ]
    if not names:
        fix = suggestion(key, known) if known else "Give them some, and run again: stored calls are reused."
        raise InputError(f"--by: no task has the metadata {key!r}. {fix}")
    groups = _grouped(categories, tasks, names[0])
    if len(groups) > MOST_CATEGORIES:
        raise InputError(
            f"--by: {key} has {len(groups):,} values, and the limit is {MOST_CATEGORIES}. Choose a broader key."
        )
    return groups


def groupings(categories: TaskCategories) -> dict[str, dict[Category, list[str]]]:
    """The keys that sort the tasks into a few groups, with those groups."""
    keys = dict.fromkeys(name for each in categories.values() for name in each)
    found = {key: _grouped(categories, categories, key) for key in keys}
    most = min(_MOST_IN_A_FILTER, len(categories) - 1)
    return {key: groups for key, groups in found.items() if 1 < len(groups.keys() - {None}) <= most}


def main_key(categories: TaskCategories) -> str | None:
    """The key that is named category, or else the first whose groups are few and not tiny."""
    sizes = {key: len(groups) for key, groups in groupings(categories).items()}
    named = [key for key in sizes if variable_name(key) == "category"]
    most = min(_MOST_UNASKED, len(categories) / _FEWEST_TASKS_IN_EACH)
    return next(iter(named or [key for key, size in sizes.items() if size <= most]), None)


def _grouped(categories: TaskCategories, tasks: Iterable[str], key: str) -> dict[Category, list[str]]:
    groups: dict[Category, list[str]] = {}
    spellings: dict[str, Category] = {}
    for task in tasks:
        for value in categories.get(task, {}).get(key) or [None]:
            # People type "Billing" and "billing" for the same category.
            first = spellings.setdefault(value.strip().casefold(), value) if isinstance(value, str) else value
            groups.setdefault(first, []).append(task)
    order = sorted(
        groups,
        key=lambda value: (value is None, (0, value, "") if isinstance(value, int | float) else (1, 0, str(value))),
    )
    return {value: groups[value] for value in order}


def category_label(value: Category) -> str:
    return "(none)" if value is None else str(value)
