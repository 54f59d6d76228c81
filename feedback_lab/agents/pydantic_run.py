"""Runs a pydantic-ai Agent up to its first output, and turns our messages into the library's own."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import pydantic_core
from pydantic_ai import Agent, BinaryContent, DeferredToolRequests, exceptions
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    RetryFeedbackPart,
    RetryInfo,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
    is_retry,
)
from pydantic_ai.models.function import AgentInfo, FunctionModel
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RunUsage

from feedback_lab.errors import EpisodeError
from feedback_lab.parts import Attachment, of_kind
from feedback_lab.support.files.attachments import content_of
from feedback_lab.types import JsonObject, Reply, Request, Stop

AnyAgent = Agent[Any, Any]

# No later request needs these, and they would make each run's state differ. A URL may also hold a secret.
_NOT_KEPT = (
    *("timestamp", "request_timestamp", "duration", "run_id", "conversation_id"),
    *("usage", "instructions", "provider_url"),
)
_FINISH_REASONS: dict[str, Stop] = {"length": "truncated", "content_filter": "refused"}
_STOPS: dict[type[Exception], Stop] = {
    exceptions.ModelContextWindowExceededError: "out_of_context",
    exceptions.OutputTokenLimitExceeded: "truncated",
    exceptions.ContentFilterError: "refused",
}


@dataclass
class _Output:
    text: str = ""
    messages: list[ModelMessage] = field(default_factory=list)
    """From the model's first response, to the library's reaction to the output."""
    calls: list[str] = field(default_factory=list)
    """The ids of the tool calls that gave the output. There are none for text."""
    retry: str | None = None
    stop: Stop = "done"


async def attempt(agent: AnyAgent, deps_for: Callable[[str], object], request: Request, rules: JsonObject) -> Reply:
    run, usage = _Run(agent, deps_for, request), RunUsage()
    state: JsonObject = {}
    try:
        output = await run.to_first_output(await run.history(), request.revision, usage=usage)
        stop = output.stop
        state = {"rules": rules, "retry": output.retry, "calls": output.calls, "messages": _as_json(output.messages)}
    except tuple(_STOPS) as error:
        output, stop = _Output(), next(stop for kind, stop in _STOPS.items() if isinstance(error, kind))
    tokens = (usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens)
    return Reply(output.text, stop, *tokens, cost=None if usage.cost is None else float(usage.cost), state=state)


async def objection(agent: AnyAgent, deps_for: Callable[[str], object], task: Request, answer: str) -> str | None:
    run = _Run(agent, deps_for, task)
    # With a stand-in for its model, the agent can grade answers without an API key.
    return (await run.replayed(await run.history(FunctionModel(lambda *_: ModelResponse([]))), answer)).retry


class _Run:
    def __init__(self, agent: AnyAgent, deps_for: Callable[[str], object], request: Request) -> None:
        self._agent, self._request, self._task_end = agent, request, request.end_of_task
        self._prompt = request.messages[self._task_end - 1]["content"]
        self._deps = deps_for(self._prompt)

    async def history(self, model: FunctionModel | None = None) -> list[ModelMessage]:
        system = await self._agent.system_prompt_parts(deps=self._deps, prompt=self._prompt, model=model)
        history: list[ModelMessage] = [ModelRequest(system)] if system else []
        answered = None
        states: Sequence[Any] = self._request.states
        for place, message in enumerate(self._request.messages):
            text, state = message["content"], (states and states[place]) or {}
            files = [
                BinaryContent(content_of(each), media_type=each.media_type)
                for each in of_kind(Attachment, message.get("parts", ()))
            ]
            if message["role"] == "assistant" and place < self._task_end:
                history.append(ModelResponse([TextPart(text)]))
            elif "messages" in state:
                kept = ModelMessagesTypeAdapter.validate_json(json.dumps(state["messages"]))
                answered = _Output(text, kept, state["calls"], state["retry"])
            elif message["role"] == "assistant":
                answered = await self.replayed(history, text)
            elif answered and message["role"] == "user":
                history += _with_feedback(answered, text)
                answered = None
            else:
                part = (
                    SystemPromptPart(text)
                    if message["role"] == "system"
                    else UserPromptPart([*files, text] if files else text)
                )
                before = history.pop().parts if history and isinstance(history[-1], ModelRequest) else []
                history.append(ModelRequest([*before, part]))
        return history

    async def to_first_output(self, history: list[ModelMessage], revision: int = 0, **options: Any) -> _Output:
        agent: Any = self._agent
        while hasattr(agent, "wrapped"):
            agent = agent.wrapped
        if not (allowed := getattr(agent, "_max_output_retries", 1)):
            options["retries"] = {"output": 1}
        async with self._agent.iter(message_history=history, deps=self._deps, infer_name=False, **options) as run:
            # Validators see the retry that this would be in the agent's own loop. But `k` ends the episode, and the
            # library's own limit must not end the run before we see its objection.
            run.ctx.state.output_retries_used = min(revision, allowed)
            run.ctx.state.consume_output_retry = lambda *_, **__: None  # type: ignore[method-assign]
            # A resumed run has no prompt, but validators and tools may read it.
            run.ctx.deps.prompt = self._prompt
            pending: list[ModelMessage] = []

            def output_tool(name: str) -> ToolDefinition | None:
                tool = run.ctx.deps.tool_manager.get_tool_def(name)
                return tool if tool and tool.kind == "output" else None

            retries: list[ModelRequestPart] = []
            async for node in run:
                # The first request is the history's own, and may hold our feedback.
                if Agent.is_model_request_node(node) and run.ctx.state.run_step:
                    retries = [
                        part
                        for part in node.request.parts
                        if is_retry(part) and (isinstance(part, RetryFeedbackPart) or output_tool(part.tool_name))
                    ]
                    if retries:
                        pending = [node.request]
                        break
            new = run.new_messages()
            responses = [each for each in new if isinstance(each, ModelResponse)] or [ModelResponse([])]
            start = next((place for place, each in enumerate(new) if each is responses[0]), len(new))
            calls = [(call, tool) for call in responses[-1].tool_calls if (tool := output_tool(call.tool_name))]
            text, key = responses[-1].text or "", _wrapper_key(run.ctx.deps.output_schema)
            if calls:
                text, key = calls[0][0].args_as_json_str(), calls[0][1].outer_typed_dict_key
            text = _unwrapped_json(text, key)
            if result := run.result:
                if isinstance(result.output, DeferredToolRequests):
                    raise EpisodeError(
                        "the agent gave no answer: it waits for a deferred tool. Resolve that in the agent."
                    )
                # Other checks grade what the application would get, which a validator may have changed.
                with suppress(pydantic_core.PydanticSerializationError):
                    text = result.output if isinstance(result.output, str) else _json_text(result.output)
            stop = _FINISH_REASONS.get(responses[-1].finish_reason or "", "done")
            retry = "\n\n".join(map(_retry_text, retries)) if retries else None
            return _Output(text, [*new[start:], *pending], [call.tool_call_id for call, _ in calls], retry, stop)

    async def replayed(self, history: list[ModelMessage], answer: str) -> _Output:
        """What the agent makes of an answer from elsewhere, in each form that it could have taken."""
        forms: list[TextPart | ToolCallPart] = []
        outputs: list[_Output] = []

        async def respond(_: list[ModelMessage], info: AgentInfo) -> ModelResponse:
            forms[:] = forms or _forms(answer, info, f"call_recorded_{len(history)}")
            return ModelResponse([forms[len(outputs)]])

        while not outputs or (outputs[-1].retry is not None and len(outputs) < len(forms)):
            outputs.append(await self.to_first_output(history, model=FunctionModel(respond)))
        # Of several output types, the one whose schema the answer fits has the objection that matters.
        return min(outputs, key=lambda each: (each.retry is not None, _misses_the_schema(each)))


def _forms(answer: str, info: AgentInfo, call_id: str) -> list[TextPart | ToolCallPart]:
    try:
        value = json.loads(answer)
    except ValueError:
        return [TextPart(answer)]
    calls: list[TextPart | ToolCallPart] = [
        ToolCallPart(tool.name, _json_text({key: value}) if key else answer, call_id)
        for tool in info.output_tools
        if (key := tool.outer_typed_dict_key) or isinstance(value, dict)
    ]
    wrapped = [TextPart(_json_text({"response": value}))] * bool(info.model_request_parameters.output_object)
    return calls or [TextPart(answer), *wrapped]


def _misses_the_schema(output: _Output) -> bool:
    parts = output.messages[-1].parts
    return any(is_retry(part) and part.retry and part.retry.cause == "validation_error" for part in parts)


def _wrapper_key(schema: object) -> str | None:
    return getattr(getattr(schema, "text_processor", None), "outer_typed_dict_key", None)


def _unwrapped_json(text: str, key: str | None) -> str:
    """The library wraps an output that is no object, such as a list, in one."""
    with suppress(ValueError, LookupError, TypeError):
        return _json_text(json.loads(text)[key])
    return text


def _json_text(value: object) -> str:
    return pydantic_core.to_json(value, by_alias=True).decode()


def _retry_text(part: ModelRequestPart) -> str:
    """Without the frame, which the library adds to any feedback as it sends it."""
    if isinstance(part, ToolReturnPart):
        return part.model_response_str(wrap_if_error=False)
    assert isinstance(part, RetryFeedbackPart)
    framed = re.search(r"(?s)<(pyai:\w+)>\n(.*)\n</\1>", part.model_response())
    return part.content if isinstance(part.content, str) else framed[2] if framed else part.model_response()


def _with_feedback(output: _Output, feedback: str) -> list[ModelMessage]:
    if output.retry is not None and feedback.strip() == output.retry.strip():
        # The library's own message keeps its own form, such as a list of errors.
        return output.messages
    messages, parts = list(output.messages), list[ModelRequestPart]()
    last = messages[-1]
    cause: RetryInfo[Literal["model_retry"]] = RetryInfo("model_retry")
    for part in last.parts if isinstance(last, ModelRequest) else ():
        if isinstance(part, ToolReturnPart) and part.tool_call_id in output.calls:
            parts.append(ToolReturnPart(part.tool_name, feedback, part.tool_call_id, outcome="retried", retry=cause))
        elif not isinstance(part, RetryFeedbackPart):
            parts.append(part)
    if not output.calls:
        parts.append(RetryFeedbackPart(feedback, retry=cause))
    return [*(messages[:-1] if isinstance(last, ModelRequest) else messages), ModelRequest(parts)]


def _as_json(messages: list[ModelMessage]) -> list[JsonObject]:
    def kept(fields: JsonObject) -> JsonObject:
        lasting = {k: item for k, item in fields.items() if k not in _NOT_KEPT and (item is not None or k == "content")}
        return lasting | ({"provider_details": kept(details)} if (details := fields.get("provider_details")) else {})

    dumped = json.loads(ModelMessagesTypeAdapter.dump_json(messages))
    return [kept(message) | {"parts": [kept(part) for part in message["parts"]]} for message in dumped]
