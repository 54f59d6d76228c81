"""Finds the tools, schemas and files that a model cannot take, before any call."""

from collections.abc import Iterator, Sequence
from itertools import islice

from feedback_lab.models.model import Model
from feedback_lab.types import Task


def actor_problems(model: Model, tasks: Sequence[Task]) -> Iterator[str]:
    """Only the first, since the other tasks mostly have the same."""
    return islice(filter(None, (_actor_problem(model, task) for task in tasks if not model.function)), 1)


def _actor_problem(model: Model, task: Task) -> str | None:
    if task.tools and not task.output and not model.service.takes_tools:
        return f"{model.id} takes no tools. Choose another model, or ask for an [output]."
    if not task.tools and any(each.check == "tool_call" for each in task.requirements):
        return f'task {task.id} expects a tool call, but offers no tools. Add: tools = "tools.json"'
    if task.output and not model.structured_output and (task.output == "json" or not model.service.takes_tools):
        return f"[output] needs the structured output of {model.id}. Remove structured_output = false."
    for tool in task.tools:
        if (tool.strict or task.output == "json") and not model.service.enforces(tool.parameters):
            fix = 'Use mode = "tool".' if task.output else 'Remove "strict".'
            return f"{model.id} cannot enforce the schema of {tool.name}, which has a dict or an untyped field. {fix}"
    return None


def file_problems(model: Model, tasks: Sequence[Task]) -> Iterator[str]:
    service = model.service
    for task in tasks:
        for file in task.files:
            kind, most = ("images", service.largest_image) if file.is_image else ("PDFs", service.largest_pdf)
            if not most:
                yield f"{model.id} takes no {kind}, such as {file.name} of task {task.id}. Choose another model."
                return
            if file.size > most:
                limit = f"{model.id} takes {kind} of up to {most / 1e6:g} MB"
                yield f"{file.name} of task {task.id} has {file.size / 1e6:.1f} MB, and {limit}. Shrink it."
        if len(task.files) > 1 and (total := sum(file.size for file in task.files)) > service.largest_request:
            limit = f"{model.id} takes {service.largest_request / 1e6:g} MB in a request"
            yield f"the files of task {task.id} have {total / 1e6:.1f} MB, and {limit}. Shrink them."
