"""OpenTelemetry spans for a request and its steps, by the GenAI conventions. With no SDK set up, they cost nothing."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from opentelemetry import trace
from opentelemetry.trace import Span, SpanKind, StatusCode

from feedback_lab.loop.arm import Arm
from feedback_lab.loop.transcript import Step
from feedback_lab.support.secrets import redact
from feedback_lab.types import REQUEST_IN_SPANS, Attempt, Message, Usage
from feedback_lab.version import __version__

_tracer = trace.get_tracer("feedback_lab", __version__)


class Spans:
    """Those of one request. An error's message may quote users' text, so only its class is recorded."""

    def __init__(self, request_id: str, arm: Arm, *, with_content: bool) -> None:
        self._id, self._arm, self._with_content = request_id, arm, with_content
        self._steps: dict[Step, tuple[Span, int]] = {}
        attributes = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.name": arm.name,
            "gen_ai.request.model": arm.model.name,
            REQUEST_IN_SPANS: request_id,
        }
        self.request = _tracer.start_span(f"invoke_agent {arm.name}", attributes=attributes)

    def within(self, span: Span) -> AbstractContextManager[Span]:
        return trace.use_span(span, record_exception=False, set_status_on_exception=False)

    @contextmanager
    def step(self, name: Step, attempts: Sequence[Attempt]) -> Iterator[None]:
        """A step's span is sent when its attempt is over, since only then is all of it known."""
        graded_before = len(attempts)
        span = self._start(name, graded_before + (name != "feedback"))
        try:
            with self.within(span):
                yield
        except BaseException as error:
            _mark_as_failed(span, type(error).__name__)
            raise
        finally:
            self._steps[name] = span, time.time_ns()
            if name == "attempt":
                self._end_attempt(attempts[-1] if len(attempts) > graded_before else None)

    def _start(self, name: Step, number: int) -> Span:
        model = self._arm.model
        place: dict[str, str | int] = {REQUEST_IN_SPANS: self._id, "feedback_lab.attempt": number}
        if name != "answer":
            return _tracer.start_span(name, attributes=place)
        call = {"gen_ai.operation.name": "chat", "gen_ai.provider.name": model.provider}
        attributes: dict[str, str | int] = {**place, **call, "gen_ai.request.model": model.name}
        return _tracer.start_span(f"chat {model.name}", kind=SpanKind.CLIENT, attributes=attributes)

    def _end_attempt(self, attempt: Attempt | None) -> None:
        spans = {name: span for name, (span, _) in self._steps.items()}
        if attempt:
            _set_usage(spans["answer"], attempt.usage.get("actor", Usage()))
            spans["check"].set_attribute("gen_ai.evaluation.score.value", attempt.score)
            spans["check"].set_attribute("gen_ai.evaluation.score.label", "pass" if attempt.passed else "fail")
        if attempt and self._with_content:
            answer: Message = {"role": "assistant", "content": attempt.answer or ""}
            spans["answer"].set_attribute("gen_ai.input.messages", _as_json(attempt.prompt))
            spans["answer"].set_attribute("gen_ai.output.messages", _as_json([answer], finish_reason="stop"))
            found = "\n".join(f"{name}: {detail}" for name, detail in attempt.details.items())
            spans["check"].set_attribute("gen_ai.evaluation.explanation", redact(found))
            if attempt.feedback:
                spans["feedback"].set_attribute("feedback_lab.feedback", redact(attempt.feedback))
        for span, end in self._steps.values():
            span.end(end)
        self._steps.clear()

    def end(self, stopped: str, spent: Usage, *, failed: bool) -> None:
        self.request.set_attribute("feedback_lab.stopped", stopped)
        _set_usage(self.request, spent)
        if failed:
            _mark_as_failed(self.request, stopped)
        self.request.end()


def _set_usage(span: Span, usage: Usage) -> None:
    span.set_attribute("gen_ai.usage.input_tokens", usage.input_tokens)
    span.set_attribute("gen_ai.usage.output_tokens", usage.output_tokens)
    if usage.cost is not None:
        span.set_attribute("feedback_lab.cost", usage.cost)


def _mark_as_failed(span: Span, kind: str) -> None:
    span.set_attribute("error.type", kind)
    span.set_status(StatusCode.ERROR)


def _as_json(messages: Sequence[Message], **more: str) -> str:
    parts = [
        {"role": each["role"], "parts": [{"type": "text", "content": redact(each["content"])}], **more}
        for each in messages
    ]
    return json.dumps(parts)
