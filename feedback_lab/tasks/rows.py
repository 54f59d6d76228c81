"""Fills in the templates of `[tasks.each]` from one row. Their text is Jinja, and the row's cells never are."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from feedback_lab.errors import InputError
from feedback_lab.support.files import Record
from feedback_lab.support.values import Unquoted, as_data, shown, stripped_cell, texts_in
from feedback_lab.tasks.requirements import OF_SEVERAL_TEXTS
from feedback_lab.types import Columns, variable_name

_JINJA = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
# A prompt that differs from run to run would be paid for again, and columns may well be named like the globals.
del _JINJA.filters["random"]
_JINJA.globals.clear()

_LONE_COLUMN = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_OF_THE_ROW = re.compile(r"""\brow(?:\.(\w+)\b(?!\()|\[["'](.+?)["']\])""")
_DOES_NOT_APPLY = ("", "[]", "false", "no", "0", "none")


class Row:
    def __init__(self, record: Record, number: int | None, spellings: Mapping[str, str]) -> None:
        """`spellings` has the file's own name for each column. A live row has no number."""
        self.record, self.number, self._spellings = record, number, spellings
        cells = {variable_name(name): stripped_cell(c) if record.tabular else c for name, c in record.data.items()}
        if len(cells) < len(record.data):
            raise InputError("has two keys that differ only in capitals or punctuation. Rename one.")
        self._cells = cells
        self.columns = {name: "" if cells.get(name) is None else as_data(cells[name]) for name in spellings}
        # Text stays as it was written, so that the id 007 or the price 1.10 is not changed.
        texts = {name: str(c) if isinstance(c, Unquoted) else c for name, c in cells.items() if isinstance(c, str)}
        self._variables = Columns({"row": Columns(self.columns | texts), "row_number": number} | self.columns | texts)

    def filled(self, value: object, key: str, *, may_be_empty: bool = False) -> object:
        """The value of `key`, with every template in it filled in, and without the items that `when` leaves out."""
        if isinstance(value, Mapping):
            may_be_empty |= key in ("args", "json_schema", "metadata")
            return {name: self.filled(item, name, may_be_empty=may_be_empty) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.filled(item, key, may_be_empty=may_be_empty) for item in value if self._applies(item)]
        if not isinstance(value, str):
            return value
        template, names = compiled(value)
        if not names:
            return template.render() if "{" in value else value
        result = self._rendered(value, key)
        if self.record.tabular and key in OF_SEVERAL_TEXTS and result in self._cells.values():
            result = texts_in(result) or ""
        # A row with none of the prompt's columns, such as a note under the table, asks nothing.
        unasked = key == "prompt" and all(self._variables[name] == "" for name in names)
        if (result == "" or unasked) and not may_be_empty:
            columns = " and ".join(shown(self._spellings.get(variable_name(name), name)) for name in names)
            skip = (
                "delete the row" if key in ("id", "prompt") else f'give the requirement: when = "{{{{ {names[0]} }}}}"'
            )
            raise InputError(f"{key} is empty, since the column {columns} is empty. Fill it in, or {skip}.")
        return result

    def _applies(self, item: object) -> bool:
        if not isinstance(item, Mapping) or "when" not in item:
            return True
        return str(self.filled(item["when"], "when", may_be_empty=True)).strip().lower() not in _DOES_NOT_APPLY

    def _rendered(self, text: str, key: str) -> object:
        # A column on its own keeps its type, so that a list of expected rows stays a list.
        if lone := _LONE_COLUMN.fullmatch(text):
            return self._variables[lone[1]]
        template, names = compiled(text)
        try:
            rendered = template.render({name: self._variables[name] for name in names})
        except Exception as error:
            fault = f"{key} in [tasks.each] cannot be filled in: {error}. Mend the template or the cell."
            raise InputError(fault) from None
        return rendered if rendered.strip() else ""


@cache
def compiled(text: str) -> tuple[jinja2.Template, list[str]]:
    """The template, and its variables."""
    try:
        return _JINJA.from_string(text), sorted(meta.find_undeclared_variables(_JINJA.parse(text)))
    except jinja2.TemplateSyntaxError as error:
        fix = "Write a column as {{ its_name }}."
        raise InputError(f"{shown(text)} is not a valid template: {error.message}. {fix}") from None


def templates_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else ():
        yield from templates_in(item)


def columns_in(value: object, *, through_row: bool = True) -> set[str]:
    """The columns that its templates use: as variables, and with `through_row` also as row.NAME or row["NAME"]."""
    names: list[str] = []
    for text in templates_in(value):
        names += (name for name in compiled(text)[1] if name not in ("row", "row_number"))
        names += (found[1] or found[2] for found in _OF_THE_ROW.finditer(text) if through_row)
    return set(map(variable_name, names))
