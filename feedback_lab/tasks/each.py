"""`[tasks.each]`: makes a task of every row of a team's own table. Its text is a template; the cells never are."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from feedback_lab.coding.repository_tasks import NEEDED_KEYS, REPOSITORY_KEYS
from feedback_lab.errors import InputError, suggestion
from feedback_lab.support.files import Layout, Record
from feedback_lab.support.files.answers import Recorded, RecordedAttempt
from feedback_lab.support.files.formats import read_records
from feedback_lab.support.gold import HOLD_IT_OUT
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import (
    Unquoted,
    as_data,
    as_list,
    as_model_text,
    as_name,
    read,
    shown,
    stripped_cell,
    texts_in,
)
from feedback_lab.tasks.gold_columns import GoldColumns, requirements_in, without_held_out
from feedback_lab.tasks.requirements import OF_SEVERAL_TEXTS
from feedback_lab.types import Columns, variable_name

_JINJA = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
# A prompt that differs from run to run would be paid for again, and columns may well be named like the globals.
del _JINJA.filters["random"]
_JINJA.globals.clear()

_LONE_COLUMN = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_OF_THE_ROW = re.compile(r"""\brow(?:\.(\w+)\b(?!\()|\[["'](.+?)["']\])""")
_GIVEN = ("row", "row_number")
_ANSWERS = ("reference", "first_answer")
_MAY_BE_EMPTY = (
    *_ANSWERS,
    "system",
    "tests",
    "threshold",
    "scoring",
    "held_out",
    "junit",
    "results",
    "setup",
    "read_only",
    "tools",
    "attachments",
)
_DOES_NOT_APPLY = ("", "[]", "false", "no", "0", "none")
_FEWEST_WORDS_OF_AN_INSTRUCTION = 4


class Each:
    def __init__(self, table: Mapping[str, object], task_keys: Layout) -> None:
        problems, self._task_keys = Problems(), task_keys
        record = replace(task_keys, optional=(*task_keys.optional, "first_answer")).record(
            "tasks: each", table, problems
        )
        self._table = dict(record.data) if record else {}
        self.first_answers: Recorded | None = {} if "first_answer" in self._table else None
        """Filled in as `records` reads the rows."""
        self._variables: dict[str, list[str]] = {}
        for text in _texts(self._table):
            try:
                tree = _JINJA.parse(text)
                _compiled(text)
                self._variables[text] = sorted(meta.find_undeclared_variables(tree))
            except jinja2.TemplateSyntaxError as error:
                problems.add(
                    "tasks: each",
                    f"{shown(text)} is not a valid template: {error.message}. Write a column as {{{{ its_name }}}}.",
                )
        problems.raise_any()
        self._used = {variable_name(name) for names in self._variables.values() for name in names if name not in _GIVEN}
        self._gold = GoldColumns(self._table, self._columns_in)
        self._table = self._gold.marked_in(self._table, task_keys.repeatable)
        self.has_reference = "reference" in self._table
        self.criteria = [str(each["rubric"]) for each in requirements_in(self._table) if "rubric" in each]
        """The rubrics as they are written, whichever rows they apply to."""

    def _columns_in(self, templates: object) -> set[str]:
        texts = list(_texts(templates))
        through_row = (found[1] or found[2] for text in texts for found in _OF_THE_ROW.finditer(text))
        names = (name for text in texts for name in self._variables[text] if name not in _GIVEN)
        return {variable_name(name) for name in (*names, *through_row)}

    def records(self, path: Path, problems: Problems) -> Iterator[Record]:
        own_keys = {key for key in self._task_keys.required if key not in self._table}
        layout = self._task_keys.of_any_columns(*sorted(self._used | own_keys))
        rows = list(read_records(path, layout, problems))
        spellings = {variable_name(name): str(name) for row in rows for name in row.data}
        for name in sorted(self._used - spellings.keys()) if rows else ():
            problems.add(path.name, f"[tasks.each] uses {name}, which is no column. {suggestion(name, spellings)}")
        for key in sorted(own_keys - spellings.keys()) if rows else ():
            example = "row_number" if key == "id" else next(iter(spellings))
            problems.add(path.name, f'has no column {key}. Add to [tasks.each]: {key} = "{{{{ {example} }}}}"')
        if not rows or not self._used | own_keys <= spellings.keys():
            return
        system = spellings.get("system") if "system" not in {*self._table, *self._used} else None
        if system and holds_instructions(row.data.get(system) for row in rows):
            problems.add(
                path.name,
                f"the column {shown(system)} may hold system prompts. To send them, add to [tasks.each]: "
                'system = "{{ system }}". Otherwise add: system = "".',
            )
        for number, row in enumerate(rows, 1):
            with problems.at(row.place):
                task = self._task(self._table, row, number, spellings)
                if self.first_answers is not None and "first_answer" in task:
                    answer = read("first_answer", task.pop("first_answer"), as_model_text)
                    name = Record(row.place, task).need("id", as_name)
                    self.first_answers[name] = [(RecordedAttempt(row.place, answer, None),)]
                yield Record(row.place, task)

    def is_row(self, given: Mapping[str, object]) -> bool:
        """False for a whole task, which has a prompt that these templates would replace."""
        return "prompt" not in given or "prompt" not in self._table or "prompt" in self._used

    def live_task(self, row: Record) -> dict[str, object]:
        """A live row may lack the columns that only name a task, or that hold its gold answer."""
        spellings = {variable_name(name): str(name) for name in row.data}
        table = without_held_out(self._table, lambda item: bool(self._columns_in(item) - spellings.keys()))
        needed = self._columns_in([value for key, value in table.items() if key not in ("id", "metadata", *_ANSWERS)])
        if self._gold.among(missing := sorted(needed - spellings.keys())):
            raise InputError(f"has no {', '.join(missing)}, which a check needs. {HOLD_IT_OUT}")
        if missing:
            raise InputError(f"[tasks.each] uses {', '.join(missing)}. Give a value for each.")
        task = self._task(table, row, None, {name: name for name in self._used} | spellings)
        return {key: value for key, value in task.items() if key != "first_answer"}

    def _task(
        self, table: Mapping[str, object], row: Record, number: int | None, spellings: Mapping[str, str]
    ) -> dict[str, object]:
        cells = {
            variable_name(name): stripped_cell(value) if row.tabular else value for name, value in row.data.items()
        }
        if len(cells) < len(row.data):
            raise InputError("has two keys that differ only in capitals or punctuation. Rename one.")
        columns = Columns({name: "" if cells.get(name) is None else as_data(cells[name]) for name in spellings})
        # Text stays as it was written, so that the id 007 or the price 1.10 is not changed.
        as_written = {name: str(cell) if isinstance(cell, Unquoted) else cell for name, cell in cells.items()}
        texts = Columns({**columns, **{name: cell for name, cell in as_written.items() if isinstance(cell, str)}})
        given = Columns({"row": texts, "row_number": number, **texts})

        def filled(value: object, key: str, *, may_be_empty: bool = False) -> object:
            if isinstance(value, Mapping):
                return {
                    name: filled(item, name, may_be_empty=may_be_empty or key in ("args", "json_schema", "metadata"))
                    for name, item in value.items()
                }
            if isinstance(value, list | tuple):
                return [filled(item, key, may_be_empty=may_be_empty) for item in value if applies(item)]
            if not isinstance(value, str) or not self._variables[value]:
                return _compiled(value).render() if isinstance(value, str) and "{" in value else value
            result = self._render(value, given, key)
            if row.tabular and key in OF_SEVERAL_TEXTS and result in cells.values():
                result = texts_in(result) or ""
            # A row with none of the prompt's columns, such as a note under the table, asks nothing.
            unasked = key == "prompt" and all(given[name] == "" for name in self._variables[value])
            if (result == "" or unasked) and not may_be_empty:
                named = " and ".join(shown(spellings.get(variable_name(name), name)) for name in self._variables[value])
                skip = (
                    ", or delete the row"
                    if key in ("id", "prompt")
                    else f', or give the requirement: when = "{{{{ {self._variables[value][0]} }}}}"'
                )
                raise InputError(f"{key} is empty, since the column {named} is. Fill it in{skip}.")
            return result

        def applies(item: object) -> bool:
            if not isinstance(item, Mapping) or "when" not in item:
                return True
            return str(filled(item["when"], "when", may_be_empty=True)).strip().lower() not in _DOES_NOT_APPLY

        unused = {
            name: cell
            for name, cell in row.data.items()
            if variable_name(name) not in self._used and cell not in ("", None)
        }
        task = self._own_keys(unused, tabular=row.tabular)
        for key, template in table.items():
            # A live row has no number, and gets an id of its own where the template gives none.
            if number is None and key == "id" and "row_number" in self._variables.get(str(template), ()):
                continue
            value = filled(template, key, may_be_empty=key in _MAY_BE_EMPTY or (number is None and key == "id"))
            if key == "requirements":
                shared = [
                    {k: v for k, v in each.items() if k != "when"} if isinstance(each, dict) else each
                    for each in read(key, value, as_list)
                ]
                task[key] = [*shared, *read(key, task.get(key, ()), as_list)]
            elif key in self._task_keys.repeatable:
                task[key] = [*_as_several(value), *_as_several(task.get(key, []))]
            elif key in _ANSWERS and not isinstance(value, str | None):
                task[key] = json.dumps(value, ensure_ascii=False, default=str)
            elif value not in ("", None):
                task[key] = value
        extra = task.get("metadata")
        added = {variable_name(name): value for name, value in extra.items()} if isinstance(extra, Mapping) else {}
        metadata = Columns({**columns, **added})
        metadata.holding_gold = self._gold.among(metadata)
        return {**task, "metadata": metadata}

    def _own_keys(self, cells: Mapping[str, object], *, tabular: bool) -> dict[str, object]:
        """The columns that are keys of a task, such as `requirements` or `max_words`."""
        own: dict[str, object] = {}
        for name, cell in cells.items():
            value = stripped_cell(cell) if tabular else cell
            if (key := self._task_keys.match(name)) in self._task_keys.repeatable:
                value = [texts_in(value)] if tabular and key in OF_SEVERAL_TEXTS else value
                own[str(key)] = [*_as_several(own.get(str(key), [])), *_as_several(value)]
            elif (
                key
                and "." not in key
                and key not in ("system", "tools")
                and (key == "requirements" or key not in self._table)
            ):
                own[key] = value
        if all(key in own or key in self._table for key in NEEDED_KEYS):
            return own
        # In any other table, a column called "results" or "command" is the team's own.
        return {
            key: item for key, item in own.items() if key not in REPOSITORY_KEYS or key in self._task_keys.repeatable
        }

    def _render(self, text: str, given: Columns, key: str) -> object:
        # A column on its own keeps its type, so that a list of expected rows stays a list.
        if lone := _LONE_COLUMN.fullmatch(text):
            return given[lone[1]]
        try:
            rendered = _compiled(text).render({name: given[name] for name in self._variables[text]})
        except Exception as error:
            raise InputError(
                f"{key} in [tasks.each] cannot be filled in: {error}. Mend the template or the cell."
            ) from None
        return rendered if rendered.strip() else ""


def holds_instructions(cells: Iterable[object]) -> bool:
    """As opposed to names, as in a column "System" that holds "SAP"."""
    return any(len(str(cell).split()) >= _FEWEST_WORDS_OF_AN_INSTRUCTION for cell in cells)


def _as_several(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else ():
        yield from _texts(item)


@lru_cache(maxsize=256)
def _compiled(text: str) -> jinja2.Template:
    return _JINJA.from_string(text)
