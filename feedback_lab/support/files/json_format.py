"""JSON and JSONL alike: any run of objects, or of arrays of objects, however it is laid out in lines."""

import json
import re
from collections.abc import Callable, Iterator

from feedback_lab.errors import InputError
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import TOO_DEEP, unique_keys

_GAP = re.compile(r"(?:[\s,]+|(?://|#|```)[^\n]*)*+")
_DECODER = json.JSONDecoder(object_pairs_hook=unique_keys)
_LENIENT = json.JSONDecoder()

LOST = object()
"""Stands for a broken value that the caller does without."""


def json_values(text: str, name: str, problems: Problems) -> Iterator[tuple[str, object]]:
    return ((place, value) for place, value, _ in scan_json(text, name, problems))


def scan_json(
    text: str, name: str, problems: Problems, end_of_lost: Callable[[str, int], int | None] = lambda text, start: None
) -> Iterator[tuple[str, object, int | None]]:
    """Each value with its place, and for an item of a list, where that list starts.

    A value that is not JSON is a problem, unless `end_of_lost` says where to go on reading.
    """
    position = counted = item = 0
    line, list_start = 1, None
    while (position := _skip_gap(text, position)) < len(text):
        if text[position] == ("[" if list_start is None else "]"):
            position, list_start = position + 1, position if list_start is None else None
            continue
        new_lines = text.count("\n", counted, position)
        line, counted, item = line + new_lines, position, 1 if new_lines else item + 1
        place = f"{name}, line {line}" + (f", item {item}" if item > 1 else "")
        try:
            value, position = _DECODER.raw_decode(text, position)
        except (InputError, ValueError, RecursionError) as error:
            if isinstance(error, ValueError) and list_start is None and (following := end_of_lost(text, position)):
                yield place, LOST, None
            else:
                problems.add(place, _explain(error, text))
                if (following := _next_record(text, position, list_start is not None)) is None:
                    return
            position = following
        else:
            yield place, value, list_start
    if list_start is not None:
        problems.add(name, 'the list has no closing "]". Is the file cut short?')


def _skip_gap(text: str, position: int) -> int:
    if text.startswith("\n{", position):
        return position + 1
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _next_record(text: str, broken: int, in_list: bool) -> int | None:
    try:
        return _LENIENT.raw_decode(text, broken)[1]
    except (ValueError, RecursionError):
        following = text.find("\n{", broken)
        return None if in_list or following < 0 else following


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
