"""Reads a judge's reply. Anything doubtful is unreadable, and never a pass."""

import json
from collections.abc import Iterator, Sequence

from feedback_lab.types import JsonObject, Outcome

_WORDS = {"true": True, "yes": True, "false": False, "no": False}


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
    final = _final_object(reply, answer)
    entries = final.get("verdicts", [{**final, "id": ids[0]}] if len(ids) == 1 else [final])
    outcomes: dict[str, Outcome] = {}
    for entry in entries if isinstance(entries, list) else ():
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


def _final_object(reply: str, answer: str) -> JsonObject:
    """The judge's own last verdict, as opposed to one that it quotes from the answer."""
    found = list(_verdict_objects(reply))
    if not found:
        raise Unreadable('it holds no JSON object with "met"')
    _, start, end = found[-1]
    rest = reply[end:]
    if "}" in rest or '"met"' in rest:
        raise Unreadable("its JSON is malformed")
    alone = not (reply[:start] + rest).replace("```json", "").strip("` \r\n\t")
    quoted = [planted for planted, _, _ in _verdict_objects(answer)]
    own = [verdict for verdict, _, _ in found if alone or verdict not in quoted]
    if not own:
        raise Unreadable("its only verdict is quoted from the answer")
    return own[-1]


def _verdict_objects(text: str) -> Iterator[tuple[JsonObject, int, int]]:
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_without_contradictions)
    start = text.find("{") if '"met"' in text else -1
    while start >= 0:
        try:
            value, end = decoder.raw_decode(text, start)
            if "met" in value or "verdicts" in value:
                yield value, start, end
        except (ValueError, RecursionError):
            end = start + 1
        start = text.find("{", end)


def _without_contradictions(pairs: list[tuple[str, object]]) -> JsonObject:
    merged = dict(pairs)
    return merged | {name: None for name, value in pairs if merged[name] != value}
