"""Proposes a `[tasks.each]` table from the names of a file's columns. Where the names do not say, it refuses."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.support.files import Layout
from feedback_lab.support.files.formats import read_records
from feedback_lab.support.problems import Problems
from feedback_lab.tasks.each import holds_instructions
from feedback_lab.types import variable_name

BY_HAND = "To keep the file as it is, name its columns under [tasks.each] yourself, as docs/own-table.md shows."
_LONGEST_ID = 80


def _name(head: str, qualifiers: str = "") -> re.Pattern[str]:
    """A whole name that has one of the words of `head`, and no words but those and `qualifiers`."""
    word = f"(?:{head}|{qualifiers}|text)s?"
    return re.compile(f"(?:{word} )*(?:{head})s?(?: (?:{word}|\\d))*")


_ANSWER = "answer|output|response|reply|completion|result|summary|translation|sql|json|label"
_ID = re.compile(r"(.* )?(id|key|ticket|number|no|uuid|case)|name|task|ref|reference")
_SYSTEM = re.compile(r"system( (prompt|message|instructions?))?")
_GOLD = _name(
    "gold|golden|expected|reference|ideal|truth|groundtruth|target|solution|"
    f"(?:correct|right|true|desired|approved|best) (?:{_ANSWER})",
    f"ground|standard|canonical|value|query|category|intent|class|{_ANSWER}",
)
_RECORDED = _name(
    "actual|generated|generation|predicted|prediction|model (?:output|response)|"
    f"(?:llm|ai|bot|chatbot|assistant|current|first|production|candidate|system) (?:{_ANSWER})",
    f"model|query|{_ANSWER}",
)
_EITHER = _name(_ANSWER, "model|agent|final")
_CONTEXT = _name("context|schema|document|passage|article|fact|background", "retrieval|retrieved|source|db|database")
_QUESTION = _name(
    "prompt|question|message|query|request|input|instruction|problem|body|text|utterance|inquiry",
    "user|customer|client|test|ticket|email|source|statement",
)
_OPTIONS = _name("choice|option", "answer|[a-e]")
# Other tools keep a case's arguments, and its right answers, in a mapping under one of these keys.
_INPUTS, _OUTPUTS = ("input", "inputs"), ("outputs",)
_PROMPTFOO = "__expected"


@dataclass(frozen=True)
class Column:
    words: str
    """Its name, as lower-case words."""
    cells: Sequence[object]


@dataclass(frozen=True)
class Roles:
    """What each column is for. A column is given as a template names it."""

    columns: Mapping[str, Column]
    id: str | None
    system: str | None
    prompt: Sequence[str]
    reference: str | None
    first_answer: str | None

    def in_words(self) -> list[str]:
        roles = {
            "The prompt": self.prompt,
            "The system prompt": [self.system],
            "The right answer": [self.reference],
            "Your product's answer, which every design revises": [self.first_answer],
        }
        used = {self.id, *(name for names in roles.values() for name in names)}
        roles["Not shown to the model"] = [name for name in self.columns if name not in used]
        return [f"  {role}: {', '.join(map(str, names))}" for role, names in roles.items() if any(names)]


def columns_of(path: Path, layout: Layout | None = None, problems: Problems | None = None) -> dict[str, Column]:
    """Each column that holds something, by the name that a template would use."""
    rows = [row.data for row in read_records(path, layout or Layout(any_columns=True), problems)]
    columns = {}
    for name, cells in _filled(rows).items():
        if variable_name(name) in (*_INPUTS, *_OUTPUTS) and all(isinstance(cell, Mapping) for cell in cells):
            kind = "input" if variable_name(name) in _INPUTS else "expected"
            for key, inner in _filled([cell for cell in cells if isinstance(cell, Mapping)]).items():
                # A key such as "items" would name a method of the mapping.
                plain = key.isidentifier() and not hasattr(dict, key)
                part = f".{key}" if plain else f"[{key!r}]"
                columns[variable_name(name) + part] = Column(kind, inner)
        elif name.startswith(_PROMPTFOO):
            columns[variable_name(name)] = Column(_PROMPTFOO, cells)
        elif variable_name(name):
            spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", re.sub(r"\(.*\)", "", name))
            columns[variable_name(name)] = Column(variable_name(spaced).replace("_", " ").strip(), cells)
    return columns


def _filled(rows: Sequence[Mapping[str, object]]) -> dict[str, list[object]]:
    columns = {name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)}
    return {name: cells for name, cells in columns.items() if any(cell not in (None, "", []) for cell in cells)}


def roles_of(columns: Mapping[str, Column]) -> Roles:
    if columns.keys() & {"vars", "assert", "providers"} or any(
        column.words == _PROMPTFOO for column in columns.values()
    ):
        raise InputError(
            "it is a promptfoo file, whose prompts and assertions cannot be carried over. Save its cases as a table "
            "with the columns input and expected_output."
        )
    free = dict(columns)

    def take(pattern: re.Pattern[str], among: Iterable[str] | None = None) -> list[str]:
        names = [name for name in (free if among is None else among) if pattern.fullmatch(free[name].words)]
        for name in names:
            del free[name]
        return names

    def only(names: Sequence[str], role: str) -> str | None:
        if len(names) > 1:
            raise InputError(f"the columns {' and '.join(names)} could each be {role}. Rename or remove all but one.")
        return next(iter(names), None)

    system = take(_SYSTEM, [name for name in free if name != "system" or holds_instructions(free[name].cells)])
    # In the first column, "Reference" names the row.
    gold = take(_GOLD, [name for name in free if name != "reference" or name != next(iter(columns))])
    recorded, options, either = take(_RECORDED), take(_OPTIONS), take(_EITHER)
    # These words also name columns that hold no answer, such as a test's result.
    gold = [name for name in gold if columns[name].words not in ("reference", "target")] or gold
    plain = [name for name in either if columns[name].words not in ("result", "label", "summary")]
    if gold:
        recorded = recorded or plain
    elif plain == ["answer"] and "task" in columns and not recorded:
        recorded = plain  # The columns of a file of first answers.
    elif (recorded and plain) or plain in (["answer"], ["answers"]) or (either == ["label"] and not recorded):
        gold = plain or either
    elif either:
        raise InputError(
            f"the name of the column {(plain or either)[0]} does not say whether it holds right answers or your "
            "product's. Rename it to expected_output or to actual_output, or to notes if it holds neither."
        )
    context, question = take(_CONTEXT), take(_QUESTION)
    unique = [name for name, column in free.items() if _can_be_ids(column.cells)]
    id_ = next((name for name in unique if _ID.fullmatch(free[name].words)), None)
    if not question and len(left := [name for name in free if name != id_]) == 1 and not context:
        question = left
    if not (context or question) or (not question and len(free) > bool(id_)):
        raise InputError(
            f"none of its columns ({', '.join(columns)}) is named like a question. Rename that one to input."
        )
    return Roles(
        columns,
        id_,
        only(system, "the system prompt"),
        [*context, *question, *options],
        only(gold, "the right answer"),
        only(recorded, "the answer that your product gave"),
    )


def _can_be_ids(cells: Sequence[object]) -> bool:
    texts = {str(cell).strip() for cell in cells if isinstance(cell, str | int)}
    return len(texts) == len(cells) and all(0 < len(text) <= _LONGEST_ID for text in texts)


def each_table(roles: Roles) -> str:
    def line(key: str, template: str) -> str:
        return f"{key} = {json.dumps(template, ensure_ascii=False)}"

    def cell(name: str) -> str:
        is_texts = all(isinstance(c, list) and all(isinstance(i, str) for i in c) for c in roles.columns[name].cells)
        return f"{{{{ {name} | join('\\n') }}}}" if is_texts else f"{{{{ {name} }}}}"

    # Among several arguments or options, a value means little without its name.
    labelled = len(roles.prompt) > 2 or (len(roles.prompt) > 1 and not all(map(str.isidentifier, roles.prompt)))
    parts = [f"{variable_name(re.split(r'[.[]', name)[-1])}: " * labelled + cell(name) for name in roles.prompt]
    lines = [
        "[tasks.each]",
        f"# Columns: {', '.join(roles.columns)}",
        line("id", f"{{{{ {roles.id or 'row_number'} }}}}"),
    ]
    if roles.system:
        lines.append(line("system", cell(roles.system)))
    lines.append(line("prompt", "\n\n".join(parts)))
    if roles.first_answer:
        lines.append(line("first_answer", cell(roles.first_answer)))
    if not roles.reference:
        return "\n".join(
            [*lines, 'requirements = [{ id = "right", rubric = "Answers the request correctly and in full" }]']
        )
    lines += [
        line("reference", cell(roles.reference)),
        'requirements = [{ id = "right", rubric = "Agrees with the reference" }]',
    ]
    return "\n".join([*lines, "", "[judge]", "sees_reference = true"])


def tasks_table(settings: Mapping[str, str], roles: Roles) -> str:
    """`settings` are the keys of `[tasks]`, such as `path`."""
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
    return "\n".join(["[tasks]", *lines, "", each_table(roles)])


def has_other_columns(columns: Collection[str], task_keys: Layout) -> bool:
    """As opposed to ours, with a slip of the pen."""
    others = [name for name in columns if not task_keys.match(name) and not name.startswith("metadata")]
    return any(not get_close_matches(name, task_keys.keys, n=1, cutoff=0.75) for name in others)
