"""Guesses a `[tasks.each]` table from a file's columns, for the user to paste and adjust."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from feedback_lab.support.files import Layout
from feedback_lab.support.files.formats import read_records
from feedback_lab.support.problems import Problems
from feedback_lab.types import variable_name

_ROWS_READ = 1000
_ID = re.compile(r"(^|_)(id|key|ticket|number|no|uuid|case)$")
_PROMPT = re.compile(r"prompt|question|message|query|request|input|body|text|instruction")
_CONTEXT = re.compile(r"context|schema|document|passage")
_REFERENCE = re.compile(r"gold|expected|reference|answer|solution|target|reply|response|output")
_LONGEST_ID = 80


def columns_of(path: Path, sheet: str | None = None) -> dict[str, list[str]]:
    """The first cells of each column, by the name that a template would use."""
    rows = [
        row.data for row in islice(read_records(path, Layout(any_columns=True, sheet=sheet), Problems()), _ROWS_READ)
    ]
    names = dict.fromkeys(name for row in rows for name in row if variable_name(name))
    return {variable_name(name): ["" if row.get(name) is None else str(row[name]) for row in rows] for name in names}


def each_table(columns: Mapping[str, Sequence[str]]) -> str:
    def first(pattern: re.Pattern[str], names: Iterable[str]) -> str | None:
        return next((name for name in names if pattern.search(name)), None)

    unique = [
        name
        for name, cells in columns.items()
        if len(set(cells)) == len(cells) and all(0 < len(c) <= _LONGEST_ID for c in cells)
    ]
    id_ = first(_ID, unique) or next((name for name in unique if not any(" " in cell for cell in columns[name])), None)
    rest = [name for name in columns if name != id_] or list(columns)
    reference = first(_REFERENCE, rest) if len(rest) > 1 else None
    # No column that may hold the right answer goes into the prompt.
    rest = [name for name in rest if not _REFERENCE.search(name)] or [name for name in rest if name != reference]
    context = first(_CONTEXT, rest) if len(rest) > 1 else None
    rest = [name for name in rest if name != context]
    prompt = first(_PROMPT, rest) or max(rest, key=lambda name: sum(map(len, columns[name])))
    lines = ["[tasks.each]", f"# Columns: {', '.join(columns)}", f'id = "{{{{ {id_ or "row_number"} }}}}"']
    lines.append('prompt = "' + "\\n\\n".join(f"{{{{ {name} }}}}" for name in (context, prompt) if name) + '"')
    if not reference:
        return "\n".join(
            [*lines, 'requirements = [{ id = "right", rubric = "Answers the request correctly and in full" }]']
        )
    lines += [
        f'reference = "{{{{ {reference} }}}}"',
        'requirements = [{ id = "right", rubric = "Agrees with the reference" }]',
    ]
    return "\n".join([*lines, "", "[judge]", "sees_reference = true"])


def tasks_table(written_path: str, columns: Mapping[str, Sequence[str]]) -> str:
    return f"[tasks]\npath = {json.dumps(written_path, ensure_ascii=False)}\n\n{each_table(columns)}"


def has_other_columns(columns: Collection[str], task_keys: Layout) -> bool:
    """As opposed to ours, with a slip of the pen."""
    others = [name for name in columns if not task_keys.match(name) and not name.startswith("metadata")]
    return any(not get_close_matches(name, task_keys.keys, n=1, cutoff=0.75) for name in others)
