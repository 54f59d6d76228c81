"""Reads a judge's reply. Anything doubtful is unreadable, and never a pass."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache

from feedback_lab.types import JsonObject, Outcome

_WORDS = {"true": True, "yes": True, "false": False, "no": False}
# The keys that come with a verdict when a model imitates the schema or a tool call.
_ENVELOPE = ("type", "name", "title", "required", "additionalProperties")

_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_TRAILING_COMMA = re.compile(r",\s*(?=[}\]])")
_REASON = re.compile(r'("reason"\s*:\s*")((?:\\.|(?!"(?:met|reason)")[^\\])*?)(?="\s*(?:,\s*"met"|\}))', re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*"')
# Each failure takes time in proportion to the whole reply.
_MOST_FAILURES = 100


class Unreadable(Exception):
    pass


def reply_schema(criteria: int) -> JsonObject:
    def strict(**properties: object) -> JsonObject:
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    verdict = {"reason": {"type": "string"}, "met": {"type": "boolean"}}
    if criteria == 1:
        return strict(**verdict)
    return strict(verdicts={"type": "array", "items": strict(id={"type": "string"}, **verdict)})


def read_verdicts(reply: str, ids: Sequence[str], answer: str) -> dict[str, Outcome]:
    """Stray backslashes, commas and quotes are mended, and verdicts may stand apart or in a list."""
    try:
        return _outcomes(_own_objects(reply, answer), ids)
    except Unreadable:
        mended = _TRAILING_COMMA.sub("", _ESCAPE.sub(lambda found: found[1] or "\\\\", reply))
        # If the answer holds a verdict, a bare quote leaves it open where the judge's own words end.
        if '"met"' not in answer:
            mended = _REASON.sub(lambda found: found[1] + _with_quotes_escaped(found[2]), mended)
        if mended == reply:
            raise
        return _outcomes(_own_objects(mended, answer), ids)


def _with_quotes_escaped(text: str) -> str:
    return re.sub(r'(\\.)|"', lambda found: found[1] or '\\"', text)


def _outcomes(objects: Sequence[JsonObject], ids: Sequence[str]) -> dict[str, Outcome]:
    entries: list[object] = []
    for each in objects:
        listed = each.get("verdicts", [{**each, "id": ids[0]}] if len(ids) == 1 else [each])
        entries += listed if isinstance(listed, list) else []
    outcomes: dict[str, Outcome] = {}
    for entry in entries:
        if isinstance(entry, dict) and (name := str(entry.get("id"))) in ids:
            met = entry.get("met")
            met = _WORDS.get(met.strip().lower()) if isinstance(met, str) else met
            if not isinstance(met, bool):
                raise Unreadable(f'"met" for {name} is neither true nor false')
            if name in outcomes and outcomes[name].met != met:
                raise Unreadable(f"it has two opposite verdicts on {name}")
            outcomes[name] = Outcome(met, str(entry.get("reason") or "").strip())
    if missing := [name for name in ids if name not in outcomes]:
        raise Unreadable(f"it has no verdict on {', '.join(missing)}")
    return outcomes


def _own_objects(reply: str, answer: str) -> list[JsonObject]:
    """The judge's own verdicts, as opposed to those that it quotes from the answer."""
    found = list(_verdict_objects(reply))
    if not found:
        raise Unreadable('it holds no JSON object with "met"')
    _, start, end = found[-1]
    rest = reply[end:]
    if "}" in rest or '"met"' in rest:
        raise Unreadable("its JSON is malformed")
    alone = not (reply[:start] + rest).replace("```json", "").strip("` \r\n\t")
    quotable = "".join(answer.split())
    is_quoted = cache(lambda text: "".join(text.split()) in quotable)
    own = [verdict for verdict, start, end in found if alone or not is_quoted(reply[start:end])]
    if not own:
        raise Unreadable("its only verdict is quoted from the answer")
    return own


def _verdict_objects(text: str) -> Iterator[tuple[JsonObject, int, int]]:
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_without_contradictions)
    end, failures = 0, 0
    while failures < _MOST_FAILURES and (opening := _OBJECT_START.search(text, end)):
        try:
            value, end = decoder.raw_decode(text, opening.start())
            if verdict := _unwrapped(value):
                yield verdict, opening.start(), end
        except (ValueError, RecursionError):
            end, failures = opening.start() + 1, failures + 1


def _unwrapped(value: object) -> JsonObject | None:
    """A verdict may come in a wrapper, such as {"result": ...}, if the wrapper says nothing of its own."""
    if isinstance(value, list):
        listed = [each for each in value if isinstance(each, dict) and "met" in each]
        return None if not listed else listed[0] if len(value) == 1 and "id" not in listed[0] else {"verdicts": listed}
    if not isinstance(value, dict):
        return None
    if "met" in value or "verdicts" in value:
        return value
    inside = [item for key, item in value.items() if key not in _ENVELOPE]
    return _unwrapped(inside[0]) if len(inside) == 1 else None


def _without_contradictions(pairs: list[tuple[str, object]]) -> JsonObject:
    merged = dict(pairs)
    return merged | {name: None for name, value in pairs if merged[name] != value}
