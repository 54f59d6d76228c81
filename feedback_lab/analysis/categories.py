"""Groups tasks by a key of their metadata."""

from collections.abc import Iterable, Mapping

from feedback_lab.errors import InputError, suggestion
from feedback_lab.types import variable_name

Category = str | int | float | bool | None

MOST_CATEGORIES = 100
_LONGEST_CATEGORY = 200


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


def tasks_by_category(
    categories: Mapping[str, Mapping[str, list[Category]]], tasks: Iterable[str], key: str
) -> dict[Category, list[str]]:
    """In order of value. Tasks that have none come last, under None."""
    known = list(dict.fromkeys(name for each in categories.values() for name in each))
    names = [name for name in known if name == key] or [
        name for name in known if variable_name(name) == variable_name(key.removeprefix("metadata."))
    ]
    if not names:
        fix = suggestion(key, known) if known else "Give them some, and run again: stored calls are reused."
        raise InputError(f"--by: no task has the metadata {key!r}. {fix}")
    groups: dict[Category, list[str]] = {}
    spellings: dict[str, Category] = {}
    for task in tasks:
        for value in categories.get(task, {}).get(names[0]) or [None]:
            # People type "Billing" and "billing" for the same category.
            first = spellings.setdefault(value.strip().casefold(), value) if isinstance(value, str) else value
            groups.setdefault(first, []).append(task)
    if len(groups) > MOST_CATEGORIES:
        raise InputError(
            f"--by: {key} has {len(groups):,} values, and the limit is {MOST_CATEGORIES}. Choose a broader key."
        )
    order = sorted(
        groups,
        key=lambda value: (value is None, (0, value, "") if isinstance(value, int | float) else (1, 0, str(value))),
    )
    return {value: groups[value] for value in order}


def category_label(value: Category) -> str:
    return "(none)" if value is None else str(value)
