"""Makes a checked Task of a record."""

import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import get_args

from feedback_lab.coding.repository_tasks import REPOSITORY_KEYS, as_repository, is_repository, with_command
from feedback_lab.coding.snippets.splitting import split_tests
from feedback_lab.errors import InputError, suggestion
from feedback_lab.parts import Attachment, Tool
from feedback_lab.support.files import Layout, Record
from feedback_lab.support.problems import Problems
from feedback_lab.support.settings import field_values
from feedback_lab.support.values import (
    as_choice,
    as_conversation,
    as_data,
    as_filled_text,
    as_list,
    as_mapping,
    as_names,
    as_score,
    as_text,
    shown,
    stripped_cell,
    texts_in,
)
from feedback_lab.tasks.answer_form import as_tools
from feedback_lab.tasks.requirements import OF_SEVERAL_TEXTS, RequirementReader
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


def task_layout(reader: RequirementReader) -> Layout:
    optional = (*TASK_KEYS.optional, *(key for key in REPOSITORY_KEYS if key not in reader.checks))
    return dataclasses.replace(TASK_KEYS, optional=optional, repeatable=reader.checks)


def task_fields(task: Task) -> dict[str, object]:
    """A Task as a record. Unset repository keys are left out, since a user's check may have the name of one."""
    fields = {key: value for key, value in field_values(task).items() if value or key not in REPOSITORY_KEYS}
    # The experiment's [output] sets these two again.
    return {key: value for key, value in fields.items() if key != "output" and not (key == "tools" and task.output)}


def build_task(task_id: str, record: Record, reader: RequirementReader, problems: Problems) -> Task | None:
    """None if the record has faults, which all go into `problems`."""
    known_faults = len(problems.found)
    here = problems.at(record.place)
    with here:
        prompt = record.need("prompt", _as_prompt_cell if record.tabular else _as_prompt)
    with here:
        system = record.get("system", as_text, "")
    with here:
        tests = record.get("tests", _as_source, "")
        from_tests = split_tests(tests) if tests else []
    with here:
        reference = record.get("reference", as_text, None)
    with here:
        threshold = record.get("threshold", _as_threshold, None)
    with here:
        scoring = record.get("scoring", _as_scoring, None) or "share"
    with here:
        held_out = record.get("held_out", _as_held_out, ())
    with here:
        attachments = record.get("attachments", partial(_as_attachments, reader), ())
    tools = reader.form.tools
    with here:
        tools = record.get("tools", partial(_as_own_tools, reader), ()) or tools
    listed = []
    with here:
        for label, item in _requirement_items(record, reader.checks):
            if requirement := reader.read(f"{record.place}, {label}", item, problems):
                listed.append(requirement)
        listed = _with_checks_of_form(listed, tools, record.place, reader, problems)
    if len(problems.found) > known_faults:
        return None
    with here:
        repository, requirements = is_repository(record, reader.checks), _join(listed, from_tests)
        requirements = reader.with_ids(with_command(requirements) if repository else requirements)
        # Any other name is a test's, and is checked once the tests have run.
        of_tests = [name for name in held_out if repository and all(name != each.id for each in requirements)]
        requirements = _hold_out(requirements, [name for name in held_out if name not in of_tests])
        # Tests that yield no requirement are flagged before the run, and only that task is left out.
        if not all(requirement.held_out for requirement in requirements) or (tests and not from_tests):
            if system.strip():
                prompt = ({"role": "system", "content": system}, *as_messages(prompt))
            metadata = _as_metadata(record.data.get("metadata"))
            task = Task(task_id, prompt, tuple(requirements), tests, reference, threshold, scoring, metadata)
            if tools and (repository or tests):
                raise InputError("has tools or an [output], and also tests, which grade code. Keep one of the two.")
            if tools or attachments:
                task = dataclasses.replace(task, tools=tools, attachments=attachments, output=reader.form.output)
            return as_repository(task, record, reader.tasks_folder, of_tests) if repository else task
        raise InputError(
            "every requirement is held out, so nothing decides a pass. Add one that is not."
            if requirements
            else f"nothing checks the answer. Add requirements, tests, or a check: {', '.join(reader.checks)}."
        )
    return None


def _as_attachments(reader: RequirementReader, value: object) -> tuple[Attachment, ...]:
    """A cell holds one path, or a list of them, or one on each line."""
    if isinstance(value, str):
        value = as_list(value) if value.lstrip().startswith("[") else value.splitlines()
    given = value if isinstance(value, list | tuple) else [value]
    paths = [each if isinstance(each, Attachment | os.PathLike) else as_text(each).strip() for each in given]
    return tuple(
        each if isinstance(each, Attachment) else reader.attachment_at(reader.tasks_folder / each)
        for each in paths
        if each
    )


def _as_own_tools(reader: RequirementReader, value: object) -> tuple[Tool, ...]:
    if value and reader.form.output:
        raise InputError("cannot go with the experiment's [output]. Keep one of the two.")
    return (reader.tools_in(value) if isinstance(value, str) else as_tools(value, reader.tasks_folder)) if value else ()


def _with_checks_of_form(
    listed: list[Requirement], tools: Sequence[Tool], place: str, reader: RequirementReader, problems: Problems
) -> list[Requirement]:
    """They come first, since an answer in the wrong form fails the other checks for that reason."""
    form, names = reader.form, [tool.name for tool in tools]
    expected = [each for each in listed if each.check == "tool_call"]
    for each in expected if tools else ():
        if (name := each.value["name"]) not in names:
            raise InputError(f"tool_call names {shown(name)}, which is not among the tools. {suggestion(name, names)}")
        schema = tools[names.index(name)].parameters
        known = schema.get("properties", {}) if not schema.get("additionalProperties") else {}
        if known and (unknown := [key for key in each.value["arguments"] if key not in known]):
            raise InputError(f"{name} has no argument {shown(unknown[0])}. {suggestion(unknown[0], known)}")
    items: list[Mapping[str, object]] = []
    if any(each.check == MAX_CALLS for each in listed):
        if not tools:
            raise InputError(f'{MAX_CALLS} needs tools. Add: tools = "tools.json"')
    elif tools and form.output != "json":
        items.append({MAX_CALLS: max(1, sum(each.weight > 0 for each in expected)), "critical": True})
    if form.schema_check and all(each.id != form.schema_check["id"] for each in listed):
        items.append(form.schema_check)
    return [*filter(None, (reader.read(place, item, problems) for item in items)), *listed]


def _requirement_items(record: Record, checks: Sequence[str]) -> Iterator[tuple[str, object]]:
    for number, item in enumerate(record.get("requirements", as_list, ()), 1):
        yield from ((f"requirement {number}", one) for one in _one_for_each_text(item))
    for check in checks:
        values = record.data.get(check)
        for value in values if isinstance(values, list) else () if values is None else (values,):
            cell = texts_in(stripped_cell(value)) if check in OF_SEVERAL_TEXTS else stripped_cell(value)
            yield from (
                (f"check {check}", one) for one in _one_for_each_text({check: cell if record.tabular else value})
            )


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
        dataclasses.replace(test, weight=own.weight, held_out=own.held_out, critical=own.critical)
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
    return [dataclasses.replace(item, held_out=True) if item.id in ids else item for item in requirements]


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
        raise InputError('lists requirement ids, such as ["test-2"]. On a requirement it can be true.')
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


def _as_scoring(value: object) -> Scoring:
    choices: tuple[Scoring, ...] = get_args(Scoring)
    return as_choice(value, choices)
