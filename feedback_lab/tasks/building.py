"""Makes a checked Task of a record."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, get_args

from feedback_lab.checks.check import Kinds
from feedback_lab.coding.repository_tasks import REPOSITORY_KEYS, as_repository, is_repository, with_command
from feedback_lab.coding.snippets.splitting import split_tests
from feedback_lab.errors import InputError, suggestion
from feedback_lab.parts import Attachment, Tool
from feedback_lab.support.files import Layout, Record
from feedback_lab.support.files.attachments import read_attachment
from feedback_lab.support.problems import Problems
from feedback_lab.support.settings import field_values
from feedback_lab.support.values import (
    Reader,
    as_choice,
    as_conversation,
    as_data,
    as_filled_text,
    as_list,
    as_mapping,
    as_name,
    as_names,
    as_score,
    as_text,
    shown,
    stripped_cell,
)
from feedback_lab.tasks.answer_form import AnswerForm, as_tools
from feedback_lab.tasks.requirements import OF_SEVERAL_TEXTS, RequirementReader, cell_of_check
from feedback_lab.types import MAX_CALLS, TEST, Columns, Message, Requirement, Scoring, Task, as_messages

TASK_KEYS = Layout(
    required=("id", "prompt"),
    optional=(
        "system",
        "requirements",
        "tests",
        "reference",
        "threshold",
        "scoring",
        "held_out",
        "tools",
        "attachments",
    ),
    nested=("metadata",),
    closed=True,
)


def task_fields(task: Task) -> dict[str, object]:
    """A Task as a record. Unset repository keys are left out, since a user's check may have the name of one."""
    fields = {key: value for key, value in field_values(task).items() if value or key not in REPOSITORY_KEYS}
    # The experiment's [output] sets these two again.
    return {key: value for key, value in fields.items() if key != "output" and not (key == "tools" and task.output)}


class TaskBuilder:
    def __init__(self, kinds: Kinds, form: AnswerForm, code_folder: Path, files_folder: Path) -> None:
        """Workspaces, tools and attachments are found from `files_folder`."""
        self._requirements, self._form, self._folder = RequirementReader(kinds, code_folder), form, files_folder
        self._checks = self._requirements.checks
        optional = (*TASK_KEYS.optional, *(key for key in REPOSITORY_KEYS if key not in self._checks))
        self.layout = replace(TASK_KEYS, optional=optional, repeatable=self._checks)
        # Many tasks name the same file, which is read once.
        self._tools_in, self._attachment_at = cache(partial(as_tools, folder=files_folder)), cache(read_attachment)
        self._readers: dict[str, Reader] = {
            "system": as_text,
            "tests": _as_source,
            "reference": as_text,
            "threshold": _as_threshold,
            "scoring": partial(as_choice, choices=get_args(Scoring)),
            "held_out": _as_held_out,
            "attachments": self._as_attachments,
            "tools": self._as_tools,
        }

    def build_all(self, records: Iterable[Record], name: str, problems: Problems) -> list[Task]:
        """Raises the faults of all the records together, with any that `problems` holds."""
        tasks, places = [], dict[str, str]()
        for record in records:
            task_id = ""
            with problems.at(record.place):
                task_id = record.need("id", as_name)
                if task_id in places:
                    raise InputError(f"the id {shown(task_id)} is a duplicate of {places[task_id]}. Rename one.")
                places[task_id] = record.place
            if task := self._build(task_id, record, problems):
                tasks.append(task)
        problems.raise_any()
        if not tasks:
            example = '{"id": "t1", "prompt": "...", "contains": "..."}'
            raise InputError(f"{name} holds no tasks. Add one such as {example}.")
        return tasks

    def _build(self, task_id: str, record: Record, problems: Problems) -> Task | None:
        """None if the record has faults, which all go into `problems`."""
        known_faults, here = len(problems.found), problems.at(record.place)
        given = record.read_all(self._readers, problems)
        given["tools"] = given.get("tools") or self._form.tools
        with here:
            given["prompt"] = record.need("prompt", _as_prompt_cell if record.tabular else _as_prompt)
        with here:
            from_tests = split_tests(given["tests"]) if given.get("tests") else []
        with here:
            listed = self._read(_requirement_items(record, self._checks), problems)
            # These come first, since an answer in the wrong form fails the other checks for that reason.
            if of_form := list(_checks_of_form(listed, given["tools"], self._form)):
                listed = self._read(((record.place, item) for item in of_form), problems) + listed
        if len(problems.found) == known_faults:
            with here:
                return self._task(task_id, record, given, _join(listed, from_tests))
        return None

    def _read(self, items: Iterable[tuple[str, object]], problems: Problems) -> list[Requirement]:
        return [each for place, item in items if (each := self._requirements.read(place, item, problems))]

    def _task(self, task_id: str, record: Record, given: dict[str, Any], requirements: list[Requirement]) -> Task:
        """`given` holds the record's other values, as their readers return them."""
        system, held_out, tests = given.pop("system", ""), given.pop("held_out", ()), given.get("tests")
        repository = is_repository(record, self._checks)
        requirements = self._requirements.with_ids(with_command(requirements) if repository else requirements)
        # Any other name is a test's, and is checked once the tests have run.
        of_tests = [name for name in held_out if repository and all(name != each.id for each in requirements)]
        requirements = _hold_out(requirements, [name for name in held_out if name not in of_tests])
        # Tests that yield no requirement are flagged before the run, and only that task is left out.
        if all(each.held_out for each in requirements) and (not tests or any(r.check == TEST for r in requirements)):
            raise InputError(
                "every requirement is held out, so nothing decides a pass. Add one that is not."
                if requirements
                else f"nothing checks the answer. Add requirements, tests, or a check: {', '.join(self._checks)}."
            )
        if given["tools"] and (repository or tests):
            raise InputError("has tools or an [output], and also tests, which grade code. Keep one of the two.")
        if system.strip():
            given["prompt"] = ({"role": "system", "content": system}, *as_messages(given["prompt"]))
        metadata = _as_metadata(record.data.get("metadata"))
        task = Task(task_id, requirements=tuple(requirements), metadata=metadata, output=self._form.output, **given)
        return as_repository(task, record, self._folder, of_tests) if repository else task

    def _as_attachments(self, value: object) -> tuple[Attachment, ...]:
        """A cell holds one path, or a list of them, or one on each line."""
        if isinstance(value, str):
            value = as_list(value) if value.lstrip().startswith("[") else value.splitlines()
        given = value if isinstance(value, list | tuple) else [value]
        paths = filter(
            None, (one if isinstance(one, Attachment | os.PathLike) else as_text(one).strip() for one in given)
        )
        return tuple(one if isinstance(one, Attachment) else self._attachment_at(self._folder / one) for one in paths)

    def _as_tools(self, value: object) -> tuple[Tool, ...]:
        if not value:
            return ()
        if self._form.output:
            raise InputError("cannot go with the experiment's [output]. Keep one of the two.")
        return self._tools_in(value) if isinstance(value, str) else as_tools(value, self._folder)


def _checks_of_form(listed: list[Requirement], tools: Sequence[Tool], form: AnswerForm) -> Iterator[object]:
    """The requirements that a task's tools or the experiment's [output] bring, unless the task lists them itself."""
    expected = [each for each in listed if each.check == "tool_call"]
    for each in expected if tools else ():
        _require_offered(each.value["name"], each.value["arguments"], tools)
    if any(each.check == MAX_CALLS for each in listed):
        if not tools:
            raise InputError(f'{MAX_CALLS} needs tools. Add: tools = "tools.json"')
    elif tools and form.output != "json":
        yield {MAX_CALLS: max(1, sum(each.weight > 0 for each in expected)), "critical": True}
    if form.schema_check and all(each.id != form.schema_check["id"] for each in listed):
        yield form.schema_check


def _require_offered(name: str, arguments: Iterable[str], tools: Sequence[Tool]) -> None:
    schemas = {tool.name: tool.parameters for tool in tools}
    if name not in schemas:
        raise InputError(f"tool_call names {shown(name)}, which is not among the tools. {suggestion(name, schemas)}")
    known = {} if schemas[name].get("additionalProperties") else schemas[name].get("properties", {})
    if known and (unknown := [key for key in arguments if key not in known]):
        raise InputError(f"{name} has no argument {shown(unknown[0])}. {suggestion(unknown[0], known)}")


def _requirement_items(record: Record, checks: Sequence[str]) -> Iterator[tuple[str, object]]:
    for number, item in enumerate(record.get("requirements", as_list, ()), 1):
        yield from ((f"{record.place}, requirement {number}", one) for one in _one_for_each_text(item))
    for check in filter(record.data.__contains__, checks):
        values = record.data[check]
        for value in values if isinstance(values, list) else () if values is None else (values,):
            if record.tabular:
                value = cell_of_check(check, stripped_cell(value))
            yield from ((f"{record.place}, check {check}", one) for one in _one_for_each_text({check: value}))


def _one_for_each_text(item: object) -> list[object]:
    for check in OF_SEVERAL_TEXTS:
        if isinstance(item, Mapping) and isinstance(texts := item.get(check), list) and texts:
            return [
                {**item, check: text, **({"id": f"{item['id']}-{number}"} if item.get("id") else {})}
                for number, text in enumerate(texts, 1)
            ]
    return [item]


def _join(listed: list[Requirement], from_tests: list[Requirement]) -> list[Requirement]:
    """A listed test, as in a Task that was loaded before, stands for the test with its id."""
    given = {item.id: item for item in listed if item.check == TEST}
    if unknown := given.keys() - {test.id for test in from_tests}:
        raise InputError(f"tests has no test {shown(min(unknown))}. Remove that requirement.")
    tests = [
        replace(test, weight=own.weight, held_out=own.held_out, critical=own.critical)
        if (own := given.get(test.id))
        else test
        for test in from_tests
    ]
    return [item for item in listed if item.check != TEST] + tests


def _hold_out(requirements: list[Requirement], ids: Sequence[str]) -> list[Requirement]:
    if not ids:
        return requirements
    known = [requirement.id for requirement in requirements]
    if unknown := [name for name in ids if name not in known]:
        raise InputError(
            *(f"held_out names no requirement {shown(name)}. {suggestion(name, known)}" for name in unknown)
        )
    return [replace(item, held_out=True) if item.id in ids else item for item in requirements]


def _as_metadata(value: object) -> Mapping[str, object]:
    if value is None or isinstance(value, Columns):
        return value or {}
    try:
        return {str(key): as_data(item) for key, item in as_mapping(value).items()}
    except InputError:
        return {"metadata": as_data(value)}


def _as_held_out(value: object) -> list[str]:
    if isinstance(value, str) and not value.lstrip().startswith("["):
        return as_names(value.replace(";", ",").split(","))
    if isinstance(value, bool):
        raise InputError('must list requirement ids, such as ["test-2"]. Or put held_out = true in a requirement.')
    return as_names(value)


def _as_prompt(value: object) -> str | tuple[Message, ...]:
    if isinstance(value, dict):
        raise InputError("must be text or a list of messages. In YAML, put text that holds ': ' in quotes.")
    if not isinstance(value, list | tuple):
        return as_filled_text(value)
    messages = as_conversation(value)
    if not messages or messages[-1]["role"] != "user":
        raise InputError("must end with a user message, for the model to answer.")
    for number, message in enumerate(messages, 1):
        if not message["content"].strip():
            raise InputError(f"message {number} is empty, which providers refuse. Fill it in or remove it.")
    return messages


def _as_prompt_cell(cell: object) -> str | tuple[Message, ...]:
    text = str(cell).strip()
    is_chat = text.startswith("[") and text.endswith("]") and ('"role"' in text or "'role'" in text)
    return _as_prompt(as_list(text) if is_chat else text)


def _as_source(value: object) -> str:
    return "\n".join(map(as_text, value)) if isinstance(value, list | tuple) else as_text(value)


def _as_threshold(value: object) -> float:
    threshold = as_score(value)
    if threshold < 0:
        raise InputError(f"must be between 0 and 1, not {shown(value)}.")
    return threshold
