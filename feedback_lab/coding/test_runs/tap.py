"""Reads TAP, with subtests, from a command's output."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from feedback_lab.coding.test_runs.results import CaseResult, Status, Unreadable, is_script

_POINT = re.compile(r"( *)(not )?ok(?: +(\d{1,9}))?(?: +-)?(?: (.*))?")
_PLAN = re.compile(r"( *)1\.\.(\d{1,9})(?: *#.*)?")
_DIRECTIVE = re.compile(r"(?:^|\s)# *(skip|todo|time=)", re.IGNORECASE)
_OPENS_A_GROUP = re.compile(r" # (?:time=\S+|SKIP|TODO) \{$")
_KEY = re.compile(r"(\w+):(.*)")
_TELLING_KEYS = ("error", "message", "expected", "actual", "wanted", "found", "diff")


@dataclass
class _Point:
    indent: int
    name: str
    status: Status
    children: list["_Point"]
    notes: list[str] = field(default_factory=list)


def looks_like_tap(output: str) -> bool:
    lines = output.split("\n")
    has_plan = any(_PLAN.fullmatch(line) for line in lines) and any(_POINT.fullmatch(line) for line in lines)
    return has_plan or any(line.startswith("TAP version ") for line in lines)


def read_tap(output: str) -> list[CaseResult]:
    lines = list(_with_parents_last(map(str.rstrip, output.split("\n"))))
    try:
        return _read(lines, only_in_sequence=True)
    except Unreadable:
        # Numbers are optional, and need not be in order.
        return _read(lines, only_in_sequence=False)


def _with_parents_last(lines: Iterable[str]) -> Iterator[str]:
    """Vitest and node-tap put a group's point first, and its tests in braces after it."""
    waiting: dict[str, str] = {}
    for line in lines:
        if (found := _POINT.fullmatch(line)) and _OPENS_A_GROUP.search(line):
            waiting[f"{found[1]}}}"] = line.removesuffix(" {")
        else:
            yield waiting.pop(line, line)


def _read(lines: list[str], *, only_in_sequence: bool) -> list[CaseResult]:
    """With `only_in_sequence`, an "ok" that lacks the next number is taken for something that the code printed."""
    points: list[_Point] = []
    last_number: dict[int, int] = {}
    planned_depths: set[int] = set()
    planned: list[int] = []
    latest: _Point | None = None
    end_of_notes = None
    for line in lines:
        if latest and end_of_notes:
            end_of_notes = None if line == end_of_notes else end_of_notes
            latest.notes += [line] * bool(end_of_notes)
        elif latest and line.strip() == "---" and not latest.notes:
            end_of_notes = line.replace("---", "...")
        elif found := _POINT.fullmatch(line):
            indent, first_child, number = len(found[1]), len(points), int(found[3] or 0)
            if only_in_sequence and not (number and number == last_number.get(indent, 0) + 1):
                if found[2] and number:
                    raise Unreadable("the TAP output is out of order")
                continue
            last_number = {depth: last for depth, last in last_number.items() if depth < indent} | {indent: number}
            # A subtest's points come before their parent's, and are indented further.
            while first_child and points[first_child - 1].indent > indent:
                first_child -= 1
            latest = _Point(indent, *_name_and_status(found), points[first_child:])
            if latest.children and is_script(latest.name) and latest.children[0].indent not in planned_depths:
                # Node's report of a file that crashed follows the tests of the group that it never closed.
                latest.children, latest.status = [], "failed"
            planned_depths = {depth for depth in planned_depths if depth <= indent}
            points[first_child:] = [latest]
        elif (plan := _PLAN.fullmatch(line)) and plan[1]:
            planned_depths.add(len(plan[1]))
        elif plan:
            planned.append(int(plan[2]))
            latest, last_number = None, {}
        elif line.lstrip().startswith("Bail out!"):
            raise Unreadable("the tests bailed out")
        elif latest and line.lstrip().startswith("#  "):
            # Perl and Bats explain a failure in indented comments. A plain comment may be the next test's title.
            latest.notes.append(line.lstrip()[1:])
    top = [point for point in points if not point.indent]
    if not planned or len(top) < len(points) or sum(planned) != len(top):
        raise Unreadable("the TAP output is incomplete" if points or planned else "the output holds no TAP")
    return [case for point in top for case in _cases(point, ())]


def _name_and_status(found: re.Match[str]) -> tuple[str, Status]:
    text = found[4] or ""
    directive = _DIRECTIVE.search(text)
    name = re.sub(r"\\([#\\])", r"\1", text[: directive.start()] if directive else text).strip()
    is_off = directive and directive[1].lower() != "time="
    return name or found[3] or "", "skipped" if is_off else "failed" if found[2] else "passed"


def _cases(point: _Point, parents: tuple[str, ...]) -> list[CaseResult]:
    path = (*parents, point.name)
    trace = textwrap.dedent("\n".join(point.notes)).strip()
    notes = _by_key(trace)
    message = "\n".join(notes[key] for key in _TELLING_KEYS if key in notes) if notes else trace
    file = re.sub(r"^location: '?|(?::\d+)*'?$", "", notes.get("location", ""))
    own = CaseResult(" > ".join(path), point.status, message, trace, file, point.name, point.status == "skipped")
    if not point.children:
        if point.status == "failed" and is_script(point.name):
            return [replace(own, status="not loaded")]
        return [] if notes.get("type") == "type: 'suite'" and point.status != "failed" else [own]
    cases = [case for child in point.children for case in _cases(child, path)]
    # A group can fail by itself, as when a hook raises.
    unexplained = point.status == "failed" and all(case.status in ("passed", "skipped") for case in cases)
    return [*cases, replace(own, status="not loaded")] if unexplained else cases


def _by_key(notes: str) -> dict[str, str]:
    """Each top-level entry as it was written. Runners' YAML is often not valid, so it is not parsed."""
    entries: dict[str, str] = {}
    key = ""
    for line in notes.split("\n"):
        if found := _KEY.fullmatch(line):
            key = found[1]
            entries[key] = re.sub(r" [|>][-+]?$", "", line)
        elif key and line.strip():
            entries[key] += f"\n{line}"
    return entries
