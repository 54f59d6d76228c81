"""JSON and JSONL alike: any run of objects, or of arrays of objects, however it is laid out in lines."""

import json
import re
from collections.abc import Iterator

from feedback_lab.errors import InputError
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import TOO_DEEP, unique_keys

_GAP = re.compile(r"(?:[\s,]+|(?://|#)[^\n]*)*+")
_DECODER = json.JSONDecoder(object_pairs_hook=unique_keys)
_LENIENT = json.JSONDecoder()


def json_values(text: str, name: str, problems: Problems) -> Iterator[tuple[str, object]]:
    position = counted = item = 0
    line, in_array = 1, False
    while (position := _skip_gap(text, position)) < len(text):
        if text[position] == ("]" if in_array else "["):
            position, in_array = position + 1, not in_array
            continue
        new_lines = text.count("\n", counted, position)
        line, counted, item = line + new_lines, position, 1 if new_lines else item + 1
        place = f"{name}, line {line}" + (f", item {item}" if item > 1 else "")
        try:
            value, position = _DECODER.raw_decode(text, position)
        except (InputError, ValueError, RecursionError) as error:
            problems.add(place, _explain(error, text))
            if (following := _next_record(text, position, in_array)) is None:
                return
            position = following
        else:
            yield place, value
    if in_array:
        problems.add(name, 'the list has no closing "]". Is the file cut short?')


def _skip_gap(text: str, position: int) -> int:
    if text.startswith("\n{", position):
        return position + 1
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _next_record(text: str, broken: int, in_array: bool) -> int | None:
    try:
        return _LENIENT.raw_decode(text, broken)[1]
    except (ValueError, RecursionError):
        following = text.find("\n{", broken)
        return None if in_array or following < 0 else following


def _explain(error: Exception, text: str) -> str:
    if isinstance(error, RecursionError):
        return f"the record {TOO_DEEP}"
    if isinstance(error, InputError):
        return f"an object {error}"
    if not isinstance(error, json.JSONDecodeError):
        return "a number has too many digits. Put it in quotes."
    found = text[error.pos : error.pos + 1]
    if "escape" in error.msg:
        fix = r'Write a backslash twice, as in "\\d+".'
    elif not found or "Unterminated" in error.msg:
        fix = "Is the file cut short?"
    elif "control character" in error.msg:
        fix = r"Close the quote, or write a line break as \n and a tab as \t."
    elif found in "'“”\u2018’":
        fix = "Use straight double quotes."
    elif found in "}]":
        fix = "Is there a comma too many before it?"
    else:
        fix = f"It goes on: {text[error.pos : error.pos + 20]!r}"
    return f"not valid JSON: {error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}. {fix}"
