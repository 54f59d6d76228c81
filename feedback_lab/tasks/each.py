"""`[tasks.each]`: makes a task of every row of a team's own table."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from feedback_lab.coding.repository_tasks import NEEDED_KEYS, REPOSITORY_KEYS
from feedback_lab.errors import InputError, suggestion
from feedback_lab.support.files import Layout, Record, read_records
from feedback_lab.support.files.answers import Recorded, RecordedAttempt
from feedback_lab.support.gold import HOLD_IT_OUT, is_gold_name
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import as_list, as_model_text, as_name, read, shown, stripped_cell
from feedback_lab.tasks.requirements import cell_of_check
from feedback_lab.tasks.rows import Row, columns_in, compiled, templates_in
from feedback_lab.types import Columns, variable_name

Table = Mapping[str, object]

_ANSWERS = ("reference", "first_answer")
# These keys and the checks must come out filled in every row.
_NEVER_EMPTY = ("id", "prompt", "requirements", "metadata", *NEEDED_KEYS)
_FEWEST_WORDS_OF_AN_INSTRUCTION = 4


class Each:
    def __init__(self, given: Table, task_keys: Layout) -> None:
        problems, layout = Problems(), replace(task_keys, optional=(*task_keys.optional, "first_answer"))
        table = dict(record.data) if (record := layout.record("tasks: each", given, problems)) else {}
        for text in templates_in(table):
            with problems.at("tasks: each"):
                compiled(text)
        problems.raise_any()
        self._task_keys, self._checks = task_keys, task_keys.repeatable
        self._used = columns_in(table, through_row=False)
        exact = [each.get("equals") for each in (table, *_requirements_in(table)) if each.get("gold") is not False]
        self._of_the_answer = columns_in([table.get("reference"), exact])
        self._known_in_production = columns_in([table.get(key) for key in ("prompt", "system", "first_answer")])
        self._table = self._with_gold_marked(table)
        self.has_reference = "reference" in table
        self.criteria = [str(each["rubric"]) for each in _requirements_in(self._table) if "rubric" in each]
        """The rubrics as they are written, whichever rows they apply to."""
        self.first_answers: Recorded | None = {} if "first_answer" in table else None
        """Filled in as `records` reads the rows."""

    def _gold_among(self, columns: Iterable[str]) -> frozenset[str]:
        named = {name for name in columns if name in self._of_the_answer or is_gold_name(name)}
        return frozenset(named - self._known_in_production)

    def _uses_gold(self, item: object) -> bool:
        return bool(self._gold_among(columns_in(_without_when(item))))

    def _with_gold_marked(self, table: dict[str, object]) -> Table:
        """With `gold` on each requirement that uses a gold column. Such a check that is a key moves into the list."""
        if not isinstance(listed := table.get("requirements", []), list | tuple):
            return table
        for check in [key for key in table if key in self._checks and self._uses_gold(table[key])]:
            listed = [*listed, *({check: value} for value in _as_several(table.pop(check)))]
        listed = [{"gold": True, **one} if isinstance(one, Mapping) and self._uses_gold(one) else one for one in listed]
        return table | ({"requirements": listed} if listed else {})

    def records(self, path: Path, problems: Problems) -> Iterator[Record]:
        own_keys = {key for key in self._task_keys.required if key not in self._table}
        rows = list(read_records(path, self._task_keys.of_any_columns(*sorted(self._used | own_keys)), problems))
        if not rows:
            return
        spellings = {variable_name(name): str(name) for row in rows for name in row.data}
        for name in sorted(self._used - spellings.keys()):
            problems.add(path.name, f"[tasks.each] uses {name}, which is no column. {suggestion(name, spellings)}")
        for key in sorted(own_keys - spellings.keys()):
            example = "row_number" if key == "id" else next(iter(spellings), "COLUMN")
            problems.add(path.name, f'has no column {key}. Add to [tasks.each]: {key} = "{{{{ {example} }}}}"')
        if not self._used | own_keys <= spellings.keys():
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
                task = self._task(self._table, Row(row, number, spellings))
                if self.first_answers is not None and "first_answer" in task:
                    answer = read("first_answer", task.pop("first_answer"), as_model_text)
                    name = Record(row.place, task).need("id", as_name)
                    self.first_answers[name] = [(RecordedAttempt(row.place, answer, None),)]
                yield Record(row.place, task)

    def is_row(self, given: Table) -> bool:
        """False for a whole task, which has a prompt that these templates would replace."""
        return "prompt" not in given or "prompt" not in self._table or "prompt" in self._used

    def how_to_give_a_row(self) -> str:
        return f"To use the experiment's own prompt and checks, give a row with: {', '.join(sorted(self._used))}."

    def live_task(self, row: Record) -> dict[str, object]:
        """A live row may lack the columns that only name a task, or that hold its gold answer."""
        spellings = {variable_name(name): str(name) for name in row.data}
        table = _without_held_out(self._table, set(spellings))
        needed = columns_in([value for key, value in table.items() if key not in ("id", "metadata", *_ANSWERS)])
        if self._gold_among(missing := sorted(needed - spellings.keys())):
            raise InputError(f"has no {', '.join(missing)}, which a check needs. {HOLD_IT_OUT}")
        if missing:
            raise InputError(f"[tasks.each] uses {', '.join(missing)}. Give a value for each.")
        task = self._task(table, Row(row, None, {name: name for name in self._used} | spellings))
        return {key: value for key, value in task.items() if key != "first_answer"}

    def _task(self, table: Table, row: Row) -> dict[str, object]:
        task = self._own_keys(row.record)
        for key, template in table.items():
            # A live row has no number, and gets an id of its own where the template gives none.
            is_live_id = key == "id" and row.number is None
            if is_live_id and isinstance(template, str) and "row_number" in compiled(template)[1]:
                continue
            needed = (key in _NEVER_EMPTY or key in self._checks) and not is_live_id
            value = row.filled(template, key, may_be_empty=not needed)
            if key == "requirements":
                task[key] = [*map(_without_when, read(key, value, as_list)), *read(key, task.get(key, ()), as_list)]
            elif key in self._checks:
                task[key] = [*_as_several(value), *_as_several(task.get(key, []))]
            elif key in _ANSWERS and not isinstance(value, str | None):
                task[key] = json.dumps(value, ensure_ascii=False, default=str)
            elif value not in ("", None):
                task[key] = value
        extra = task.get("metadata")
        added = {variable_name(name): value for name, value in extra.items()} if isinstance(extra, Mapping) else {}
        metadata = Columns(row.columns | added)
        metadata.holding_gold = self._gold_among(metadata)
        return {**task, "metadata": metadata}

    def _own_keys(self, row: Record) -> dict[str, object]:
        """The columns that no template uses and that are keys of a task, such as `requirements` or `max_words`."""
        own: dict[str, object] = {}
        for name, cell in row.data.items():
            if variable_name(name) in self._used or cell in ("", None) or not (key := self._task_keys.match(name)):
                continue
            value = stripped_cell(cell) if row.tabular else cell
            if key in self._checks:
                values = [cell_of_check(key, value)] if row.tabular else _as_several(value)
                own[key] = [*_as_several(own.get(key, [])), *values]
            elif key == "requirements" or not ("." in key or key in ("system", "tools", *self._table)):
                own[key] = value
        if all(key in own or key in self._table for key in NEEDED_KEYS):
            return own
        # In any other table, a column called "results" or "command" is the team's own.
        return {key: item for key, item in own.items() if key not in REPOSITORY_KEYS or key in self._checks}


def holds_instructions(cells: Iterable[object]) -> bool:
    """As opposed to names, as in a column "System" that holds "SAP"."""
    return any(len(str(cell).split()) >= _FEWEST_WORDS_OF_AN_INSTRUCTION for cell in cells)


def _as_several(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _without_when(item: object) -> object:
    return {key: item[key] for key in item if key != "when"} if isinstance(item, Mapping) else item


def _requirements_in(table: Table) -> list[Table]:
    """Those that are written as tables. Any other form is refused when a task is built."""
    listed = table.get("requirements")
    return [each for each in listed if isinstance(each, Mapping)] if isinstance(listed, list) else []


def _without_held_out(table: Table, columns: set[str]) -> Table:
    """Leaves out the held-out requirements that a live row's columns cannot fill in. They would decide nothing."""
    listed, ids = table.get("requirements"), table.get("held_out", [])
    if not isinstance(listed, list):
        return table
    ids = [name.strip() for name in ids.split(",")] if isinstance(ids, str) else read("held_out", ids, as_list)
    held_out = (each for each in _requirements_in(table) if each.get("held_out") is True or each.get("id") in ids)
    if not (gone := [each for each in held_out if columns_in(each) - columns]):
        return table
    kept_ids = [name for name in ids if all(name != item.get("id") for item in gone)]
    return {**table, "requirements": [item for item in listed if item not in gone], "held_out": kept_ids}
