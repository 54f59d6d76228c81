"""Proposes a `[tasks.each]` table from the names of a file's columns. Where the names do not say, it refuses."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.support.files import Layout, read_records
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import texts_in
from feedback_lab.tasks.each import holds_instructions
from feedback_lab.tasks.kinds import built_in_checks
from feedback_lab.types import variable_name

BY_HAND = "To keep the file as it is, name its columns under [tasks.each] yourself, as docs/own-table.md shows."
_LONGEST_ID = 80
_LONGEST_POSITION = 2


def _name_pattern(head: str, qualifiers: str = "") -> re.Pattern[str]:
    """A whole name that has one of the words of `head`, and no words but those and `qualifiers`."""
    word = f"(?:{head}|{qualifiers}|text)s?"
    return re.compile(f"(?:{word} )*(?:{head})s?(?: (?:{word}|\\d))*")


_ANSWER = "answer|output|response|reply|completion|result|summary|translation|sql|json|label"
_ID = re.compile(r"(.* )?(id|key|ticket|number|no|uuid|case)|name|task|ref|reference")
_SYSTEM = re.compile(r"system( (prompt|message|instructions?))?")
_GOLD = _name_pattern(
    "gold|golden|expected|reference|ideal|truth|groundtruth|target|solution|"
    f"(?:correct|right|true|desired|approved|best) (?:{_ANSWER})",
    f"ground|standard|canonical|value|query|category|intent|class|{_ANSWER}",
)
_RECORDED = _name_pattern(
    "actual|generated|generation|predicted|prediction|model (?:output|response)|"
    f"(?:llm|ai|bot|chatbot|assistant|current|first|production|candidate|system) (?:{_ANSWER})",
    f"model|query|{_ANSWER}",
)
_EITHER = _name_pattern(_ANSWER, "model|agent|final")
# These count only where no name above does.
_GOLD_OF_ANY_KIND = re.compile(r"(expected|gold|golden|true|correct|ground truth) (?!context|tool)\w+")
_RECORDED_OF_ANY_KIND = re.compile(r"(actual|predicted|generated) (?!context|tool)\w+")
_OTHER_ANSWER = re.compile(r"(.* )?(answer|output|response|reply|completion)s?( v? ?\d+| [ab])?|chosen")
_REVIEW = re.compile(r"(is )?(correct|pass|passed|pass fail|feedback|rating|score|verdict|grade)")
_ALTERNATIVES = re.compile(r"ideal|target|references|answer|(.* )?answers")
_CODE_OR_LINK = re.compile(r"([A-Z#]{1,5}[ #_/.-]*\d|\d{4})[\w/-]*|https?://\S+", re.IGNORECASE)
_CONTEXT = _name_pattern(
    "context|schema|table|document|passage|paragraph|article|fact|background|subject|premise|hypothesis",
    "retrieval|retrieved|source|db|database|email",
)
_QUESTION = _name_pattern(
    "prompt|question|message|query|request|input|instruction|problem|body|text|utterance|inquiry",
    "user|customer|client|test|ticket|email|source|statement|english",
)
_OPTIONS = _name_pattern("choice|option|[a-e]", "answer")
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

    def cell(self, name: str) -> str:
        """The template that shows this column."""
        cells = self.columns[name].cells
        if not name.isidentifier() and None in cells:
            return f"{{{{ {name} if {name} is defined and {name} is not none }}}}"
        is_texts = all(isinstance(each, list) and all(isinstance(item, str) for item in each) for each in cells)
        return f"{{{{ {name} | join('\\n') }}}}" if is_texts else f"{{{{ {name} }}}}"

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
    layout = replace(layout or Layout(any_columns=True), marks_header=_is_a_question)
    rows = [row.data for row in read_records(path, layout, problems)]
    columns = {}
    for name, cells in _filled_columns(rows).items():
        if variable_name(name) in (*_INPUTS, *_OUTPUTS) and all(isinstance(cell, Mapping) for cell in cells):
            for key, inner in _filled_columns([cell for cell in cells if isinstance(cell, Mapping)]).items():
                # A key such as "items" would name a method of the mapping.
                plain = key.isidentifier() and not hasattr(dict, key)
                part = f".{key}" if plain else f"[{key!r}]"
                words = "expected" if variable_name(name) in _OUTPUTS else _words(key) if _is_answer(key) else "input"
                columns[variable_name(name) + part] = Column(words, inner)
        elif name.startswith(_PROMPTFOO):
            columns[variable_name(name)] = Column(_PROMPTFOO, cells)
        elif variable_name(name):
            columns[variable_name(name)] = Column(_words(name), cells)
    return columns


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", re.sub(r"\(.*\)", "", name))
    return variable_name(spaced).replace("_", " ").strip()


def _is_a_question(name: str) -> bool:
    return bool(_QUESTION.fullmatch(_words(name)))


def _is_answer(key: str) -> bool:
    return any(pattern.fullmatch(_words(key)) for pattern in (_GOLD, _GOLD_OF_ANY_KIND, _RECORDED, _OTHER_ANSWER))


def _filled_columns(rows: Sequence[Mapping[str, object]]) -> dict[str, list[object]]:
    columns = {name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)}
    return {name: cells for name, cells in columns.items() if any(cell not in (None, "", []) for cell in cells)}


def roles_of(columns: Mapping[str, Column]) -> Roles:
    _refuse_other_shapes(columns)
    system = [name for name in _named(columns, _SYSTEM) if name != "system" or holds_instructions(columns[name].cells)]
    options = _named(columns, _OPTIONS)
    rest = {name: column for name, column in columns.items() if name not in (*system, *options)}
    gold, recorded = _answer_columns(rest)
    rest = {name: column for name, column in rest.items() if name not in (gold, recorded)}
    context, question = _named(rest, _CONTEXT), _named(rest, _QUESTION)
    id_ = next((name for name in _named(rest, _ID) if _can_be_ids(rest[name].cells)), None)
    left = [name for name in rest if name != id_ and name not in context]
    if not question and not context and len(left) == 1:
        question = left
    if not question and (left or not context):
        names = ", ".join(columns)
        raise InputError(f"none of its columns ({names}) is named like a question. If one holds it, name that input.")
    if gold and len(options) == 1:
        for choices, right in zip(columns[options[0]].cells, columns[gold].cells, strict=True):
            if isinstance(choices, list) and right not in choices and len(str(right)) <= _LONGEST_POSITION:
                raise InputError(f"{gold} gives a position in {options[0]}. Put the right option's own text in it.")
    return Roles(columns, id_, _only(system, "the system prompt"), [*context, *question, *options], gold, recorded)


def _refuse_other_shapes(columns: Mapping[str, Column]) -> None:
    names = {column.words for column in columns.values()}
    if names & {"vars", "assert", "providers", _PROMPTFOO} or names >= {"prompts", "tests"}:
        raise InputError(
            "it is a promptfoo file, whose prompts and assertions cannot be carried over. Save its cases as a table "
            "with the columns input and expected_output."
        )
    if all(len(column.cells) == 1 and isinstance(column.cells[0], list | Mapping) for column in columns.values()):
        raise InputError('it is one object of lists. Save a record for each task (in pandas, orient="records").')


def _answer_columns(columns: Mapping[str, Column]) -> tuple[str | None, str | None]:
    """The column of right answers, and that of the answers which the product gave."""

    def without(names: list[str], *words: str) -> list[str]:
        return [name for name in names if columns[name].words not in words]

    gold = _named(columns, _GOLD)
    # In the first column, "Reference" names the row.
    if next(iter(columns), None) == "reference" and not holds_instructions(columns["reference"].cells):
        gold.remove("reference")
    # These words also name columns that hold no answer, such as a sales target or a test's result.
    gold = without(gold, "reference", "target", "solution") or gold or _named(columns, _GOLD_OF_ANY_KIND)
    if "reference" in gold and all(_CODE_OR_LINK.fullmatch(str(c).strip()) for c in columns["reference"].cells if c):
        raise InputError(
            "the column reference holds codes or links, which may not be right answers. Rename it to expected_output "
            "if they are, and otherwise to something else, such as order."
        )
    either = _named(columns, _EITHER)
    plain = without(either, "result", "label", "summary")
    recorded = _named(columns, _RECORDED) or _named(columns, _RECORDED_OF_ANY_KIND)
    is_answer = plain in (["answer"], ["answers"])
    if gold == ["solution"] and is_answer:
        gold = plain  # A worked solution, and its final answer.
    elif gold:
        recorded = recorded or plain
    elif is_answer and not recorded and "task" in columns and _can_be_ids(columns["task"].cells):
        recorded = plain  # The columns of a file of first answers.
    elif recorded and plain:
        gold = plain
    elif not recorded and (is_answer or either == ["label"]) and not _named(columns, _REVIEW):
        gold = plain or either
    elif unclear := [name for name in (*plain, *either, *_named(columns, _OTHER_ANSWER)) if name not in recorded]:
        raise InputError(
            f"the name of the column {unclear[0]} does not say whether it holds right answers or your product's. "
            "Rename it to expected_output or to actual_output, or to notes if it holds neither."
        )
    return _only(gold, "the right answer"), _only(recorded, "the answer that your product gave")


def _named(columns: Mapping[str, Column], pattern: re.Pattern[str]) -> list[str]:
    return [name for name, column in columns.items() if pattern.fullmatch(column.words)]


def _only(names: Sequence[str], role: str) -> str | None:
    if len(names) > 1:
        raise InputError(f"the columns {' and '.join(names)} could each be {role}. Rename or remove all but one.")
    return next(iter(names), None)


def _can_be_ids(cells: Sequence[object]) -> bool:
    texts = {str(cell).strip() for cell in cells if isinstance(cell, str | int)}
    return len(texts) == len(cells) and all(0 < len(text) <= _LONGEST_ID for text in texts)


def tasks_table(settings: Mapping[str, str], roles: Roles) -> str:
    """`settings` are the keys of `[tasks]`, such as `path`."""
    # Among several arguments or options, a value means little without its name.
    labelled = len(roles.prompt) > 2 or (len(roles.prompt) > 1 and not all(map(str.isidentifier, roles.prompt)))
    parts = [f"{variable_name(re.split(r'[.[]', name)[-1])}: " * labelled + roles.cell(name) for name in roles.prompt]
    templates = {
        "id": f"{{{{ {roles.id or 'row_number'} }}}}",
        "system": roles.system and roles.cell(roles.system),
        "prompt": "\n\n".join(parts),
        "first_answer": roles.first_answer and roles.cell(roles.first_answer),
    }
    lines = ["[tasks]", *(_line(key, value) for key, value in settings.items()), ""]
    lines += ["[tasks.each]", f"# Columns: {', '.join(roles.columns)}"]
    return "\n".join([*lines, *(_line(key, text) for key, text in templates.items() if text), *_checks(roles)])


def _line(key: str, template: str) -> str:
    return f"{key} = {json.dumps(template, ensure_ascii=False)}"


def _checks(roles: Roles) -> list[str]:
    sound = '{ id = "sound", rubric = "Answers the request correctly and in full" }'
    if not roles.reference:
        rows_bring_checks = roles.columns.keys() & {"requirements", *built_in_checks()}
        return [] if rows_bring_checks else [f"requirements = [{sound}]"]
    guard = "" if roles.reference.isidentifier() else f"{roles.reference} is defined and "
    when = _line("when", f"{{{{ {guard}{roles.reference} not in ['', [], none] }}}}")
    gold, reference, agrees = roles.columns[roles.reference], roles.cell(roles.reference), "Agrees with the reference"
    if _ALTERNATIVES.fullmatch(gold.words) and any(isinstance(texts_in(each), list) for each in gold.cells):
        reference = reference.replace(" | join('\\n')", "")
        agrees += ". If that is a list, agreeing with any one of its items is enough"
    return [
        _line("reference", reference),
        "requirements = [",
        "  # This decides when the loop stops. Replace it with the checks that your product runs.",
        f"  {sound},",
        "  # Production has no gold answer, so this is held out: it is graded, but feedback never mentions it.",
        f'  {{ id = "right", rubric = "{agrees}", held_out = true, {when} }},',
        "]\n\n[judge]",
        "sees_reference = true    # for the criteria that mention it",
    ]


def has_other_columns(columns: Collection[str], task_keys: Layout) -> bool:
    """As opposed to ours, with a slip of the pen."""
    others = [name for name in columns if not task_keys.match(name) and not name.startswith("metadata")]
    return any(not get_close_matches(name, task_keys.keys, n=1, cutoff=0.75) for name in others)
