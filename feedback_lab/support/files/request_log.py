"""What every reader of a `Loop`'s log must know: which lines belong to a request, and which a crash left torn."""

import re
from collections.abc import Iterable, Iterator

from feedback_lab.support.files.json_format import LOST
from feedback_lab.types import JsonObject

REQUEST = "request of a loop"
"""The key under which a reader finds a request's id. Other programs' logs may have a "request" of their own."""
TORN = "torn line"
"""The only key of a record that stands for one that was lost."""

_LINE_START = '{"request": "'
_ID = re.compile("[0-9a-f]{32}")


def end_of_torn_line(text: str, start: int) -> int | None:
    """Takes the place of a value that is not JSON."""
    end = text.find("\n", start)
    line = text[start : None if end < 0 else end].rstrip()
    # A lone "{" also starts any object that is laid out over several lines.
    early = _LINE_START.startswith(line) and (text.startswith(_LINE_START) or f"\n{_LINE_START}" in text)
    return start + len(line) if early or line.startswith(_LINE_START) else None


def whole_requests(values: Iterable[tuple[str, object]]) -> Iterator[tuple[str, object]]:
    """Holds a request's lines back until all have come. Yields one LOST for each request or record that is torn."""
    waiting: dict[str, list[tuple[str, JsonObject]]] = {}
    lengths: dict[str, str] = {}
    previous, of_a_loop = "", False
    for place, value in values:
        request = value.get("request") if isinstance(value, dict) else None
        if not (isinstance(value, dict) and isinstance(request, str) and _ID.fullmatch(request)):
            # A torn line that follows the first lines of a request is the same loss as theirs.
            if value is not LOST or previous not in waiting:
                yield place, value
            previous, of_a_loop = "", of_a_loop or value is LOST
            continue
        previous, line = request, {**value, REQUEST: request}
        if "recorded" in line and "attempt" not in line:
            yield place, line
            continue
        waiting.setdefault(request, []).append((place, line))
        if "stopped" in line:
            lengths[request], of_a_loop = str(line.get("attempt")), True
        if lengths.get(request) == str(len(waiting[request])):
            del lengths[request]
            yield from waiting.pop(request)
    for lines in waiting.values():
        if of_a_loop:
            yield lines[0][0], LOST
        else:
            yield from ((place, {key: line[key] for key in line if key != REQUEST}) for place, line in lines)


def is_a_later_record(line: object) -> bool:
    """A line that `Loop.record` wrote."""
    return isinstance(line, dict) and REQUEST in line and "attempt" not in line


def is_unanswered(line: object) -> bool:
    """The one line of a request that ended before any answer was graded."""
    return isinstance(line, dict) and REQUEST in line and line.get("attempt") == 1 and line.get("answer") is None


def torn_note(places: list[str]) -> str:
    count = "1 record of the log was" if len(places) == 1 else f"{len(places):,} records of the log were"
    return f"{count} cut short, as by a crash or a full disk, and left out. The first is at {places[0]}."
