"""The providers' own forms, as the loopback server needs them: tool calls, their rules of pairing, and streams."""

import json


def text_of(item):
    """Of a message or an item of any of the three APIs."""
    content = item.get("content", item.get("output", item.get("text"))) or ""
    return content if isinstance(content, str) else "".join(map(text_of, content))


def _blocks(item):
    return item["content"] if isinstance(item.get("content"), list) else []


def call_ids(item):
    ids = [call["id"] for call in item.get("tool_calls") or ()]
    ids += [block["id"] for block in _blocks(item) if block["type"] == "tool_use"]
    return [item["call_id"]] if item.get("type") == "function_call" else ids


def result_ids(item):
    if item.get("role") == "tool" or item.get("type") == "function_call_output":
        return [item.get("tool_call_id") or item["call_id"]]
    return [block["tool_use_id"] for block in _blocks(item) if block["type"] == "tool_result"]


def pairing_fault(items):
    """Every call needs one result before the conversation goes on, and every result needs its call."""
    waiting, seen = [], set()
    for item in items:
        calls, results = call_ids(item), result_ids(item)
        if seen & set(calls):
            return f"tool call ids must be unique: {calls}"
        for result in results:
            if result not in waiting:
                return f"unexpected tool result {result}: no call before it has this id"
            waiting.remove(result)
        is_more_of_the_turn = item.get("type") == "function_call" or (results and item.get("role") != "user")
        if waiting and not is_more_of_the_turn:
            break
        waiting += calls
        seen.update(calls)
    return f"the tool calls {waiting} have no result right after them" if waiting else None


def as_stream(path, request, body):
    """Server-sent events, with each text in two pieces."""
    if path.endswith("/messages"):
        events = _message_events(body)
    elif path.endswith("/responses"):
        deltas = [{"type": "response.output_text.delta", "delta": text_of(item)} for item in body["output"][-1:]]
        started = {"type": "response.created", "response": {**body, "status": "in_progress", "output": []}}
        events = [started, *deltas, {"type": "response.completed", "response": body}]
    else:
        events = _chunks(body, (request.get("stream_options") or {}).get("include_usage"))
        return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, events), "[DONE]"])
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _message_events(body):
    usage = body["usage"]
    opening = {**body, "content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(body["content"]):
        if block["type"] == "text":
            start, deltas = {"text": ""}, [{"type": "text_delta", "text": each} for each in _halves(block["text"])]
        elif block["type"] == "tool_use":
            halves = _halves(json.dumps(block["input"]))
            start, deltas = {"input": {}}, [{"type": "input_json_delta", "partial_json": each} for each in halves]
        else:
            start, deltas = {}, []
        yield {"type": "content_block_start", "index": index, "content_block": block | start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": body["stop_reason"]}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": usage["output_tokens"]}}
    yield {"type": "message_stop"}


def _chunks(body, with_usage):
    [choice], head = body["choices"], {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    deltas = [{"role": "assistant", "content": each} for each in _halves(choice["message"]["content"] or "")]
    deltas += [{"tool_calls": [{"index": n, **call}]} for n, call in enumerate(choice["message"].get("tool_calls", ()))]
    yield from ({**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas)
    yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    if with_usage:
        yield {**head, "choices": [], "usage": body["usage"]}
