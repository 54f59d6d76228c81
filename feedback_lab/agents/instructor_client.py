"""An Instructor client with its response model, as a model and as the check `instructor`."""

import json
import logging
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any, Self

import pydantic
import pydantic_core

from feedback_lab.agents.framework import Framework
from feedback_lab.calls.own.watch import current
from feedback_lab.checks.json_schema.finding import json_text
from feedback_lab.errors import InputError
from feedback_lab.parts import Attachment, of_kind
from feedback_lab.support.files.attachments import data_url_of
from feedback_lab.support.fingerprint.snapshots import code_digest
from feedback_lab.support.user_code import call_plugin, in_thread
from feedback_lab.support.values import shown
from feedback_lab.types import JsonObject, Message, Reply, Request

# Stands for the error in the library's retry messages, until the critic has written what goes there.
_FEEDBACK = "\ue000feedback\ue000"


class Instructor(Framework):
    """`keywords` go to the client's `create`, as in ``Instructor(client, Invoice, model="gpt-6-luna")``."""

    def __init__(self, client: Any, response_model: Any, **keywords: Any) -> None:
        # Whoever holds a client has imported the library already.
        library = sys.modules.get("instructor")
        if not (library and isinstance(client, library.Instructor | library.AsyncInstructor)):
            raise InputError(f"Instructor takes a client from instructor.from_provider(), not {shown(client)}.")
        if ours := sorted(keywords.keys() & {"messages", "stream", "cache"}):
            raise InputError(f"Instructor takes no {ours[0]}, which feedback-lab controls. Remove it.")
        self._given = (client, response_model, keywords)
        # It logs each output that it rejects as an error, since we allow it no retry.
        logging.getLogger("instructor.v2.retry").addFilter(_is_outside_an_attempt)

    @classmethod
    def of(cls, value: object) -> Self:
        if not isinstance(value, cls):
            raise InputError(f'must name a feedback_lab.Instructor, as in "app.py:extract", not {shown(value)}.')
        return value

    @cached_property
    def cached_validators(self) -> str:
        _, response_model, keywords = self._given
        return code_digest((response_model, keywords.get("context"), keywords.get("strict")))

    def rules(self) -> JsonObject:
        return {"validators": self.cached_validators}

    async def attempt(self, request: Request) -> Reply:
        from instructor.core.exceptions import InstructorRetryException
        from instructor.core.hooks import Hooks

        client, response_model, keywords = self._given
        task, revisions = request.messages[: request.end_of_task], list(_revisions(request))
        hooks, responses, errors = Hooks(), list[Any](), list[Exception]()
        # Added where the library adds its own retries: after it has prepared the messages, and filled in templates.
        hooks.on("completion:kwargs", lambda *_, **sent: sent.get("messages", sent.get("contents")).extend(revisions))
        hooks.on("completion:response", responses.append)
        hooks.on("parse:error", lambda error, **_: errors.append(error))
        options = keywords | {"max_retries": 0, "hooks": keywords["hooks"] + hooks if "hooks" in keywords else hooks}
        try:
            messages = list(map(_with_files, task))
            output = await call_plugin(
                partial(client.create, response_model=response_model, messages=messages, **options)
            )
            text = output if isinstance(output, str) else pydantic_core.to_json(output, by_alias=True).decode()
        except InstructorRetryException as error:
            if not errors:
                raise error.__cause__ or error from None
            text = _as_written(pydantic_core.to_jsonable_python(responses[-1], fallback=str))
        objection = str(errors[-1]) if errors else None
        state = {"rules": self.rules(), "retry": objection, "messages": _retry_messages(client, responses[-1])}
        return Reply(text, estimated=True, state=state)

    async def validate(self, task: Sequence[Message], answer: str) -> str | None:
        _, response_model, keywords = self._given
        options = {"context": keywords.get("context"), "strict": keywords.get("strict", True)}
        try:
            await in_thread(partial(pydantic.TypeAdapter(response_model).validate_json, json_text(answer), **options))
        except pydantic.ValidationError as error:
            return str(error)
        return None


def _is_outside_an_attempt(record: logging.LogRecord) -> bool:
    return current.get() is None


def _with_files(message: Message) -> JsonObject:
    from instructor.processing.multimodal import PDF, Image

    files = [
        (Image if each.is_image else PDF).from_base64(data_url_of(each))
        for each in of_kind(Attachment, message.get("parts", ()))
    ]
    return {"role": message["role"], "content": [*files, message["content"]] if files else message["content"]}


def _retry_messages(client: Any, response: object) -> object:
    """What the library would add to the conversation, had it rejected this response."""
    from instructor.v2.core.registry import mode_registry

    reask = mode_registry.get_handlers(client.provider, client.mode).reask_handler
    added = reask(kwargs={"messages": [], "contents": []}, response=response, exception=ValueError(_FEEDBACK))
    return pydantic_core.to_jsonable_python(added["messages"] or added["contents"], exclude_none=True)


def _revisions(request: Request) -> Iterator[object]:
    """An answer that has no state, such as a recorded one, goes back as text."""
    rest = iter(zip(request.messages, request.states or [None] * len(request.messages), strict=True))
    for message, state in islice(rest, request.end_of_task, None):
        if isinstance(state, dict) and "messages" in state:
            feedback = json.dumps(next(rest)[0]["content"])[1:-1]
            yield from json.loads(json.dumps(state["messages"], ensure_ascii=False).replace(_FEEDBACK, feedback))
        else:
            yield {"role": message["role"], "content": message["content"]}


def _as_written(response: object) -> str:
    """The arguments of the model's tool call, or else its text."""
    parts = list(_objects_in(response))
    written = [
        *(each["arguments"] for each in parts if isinstance(each.get("arguments"), str)),
        *(json.dumps(each["input"], ensure_ascii=False) for each in parts if each.get("type") == "tool_use"),
        *(each[key] for each in parts for key in ("content", "text") if isinstance(each.get(key), str)),
    ]
    return str(written[0]) if written else ""


def _objects_in(value: object) -> Iterator[JsonObject]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects_in(inner)
