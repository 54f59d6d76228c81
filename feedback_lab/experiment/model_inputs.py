"""Finds the tools, schemas and files that a model cannot take, before any call."""

from collections.abc import Iterator, Sequence

from feedback_lab.models.model import Model
from feedback_lab.types import Task


def actor_problems(model: Model, tasks: Sequence[Task]) -> Iterator[str]:
    if model.function:
        return
    for task in tasks:
        if task.tools and not task.output and not model.service.takes_tools:
            yield f"{model.id} takes no tools. Choose another model, or ask for an [output]."
        elif not task.tools and any(each.check == "tool_call" for each in task.requirements):
            yield f'task {task.id} expects a tool call, but offers no tools. Add: tools = "tools.json"'
        elif task.output and not model.structured_output and (task.output == "json" or not model.service.takes_tools):
            yield f"[output] needs the structured output of {model.id}. Remove structured_output = false."
        elif open_ones := [
            tool.name
            for tool in task.tools
            if (tool.strict or task.output == "json") and not model.service.enforces(tool.parameters)
        ]:
            fix = 'Use mode = "tool".' if task.output else 'Remove "strict".'
            yield f"{model.id} cannot enforce the schema of {open_ones[0]}, which has a dict or an untyped field. {fix}"
        else:
            continue
        return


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
