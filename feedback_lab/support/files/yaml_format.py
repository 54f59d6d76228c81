"""YAML, built from the parser's events: PyYAML's loaders turn `no` into False and `007` into 7, let a
repeated key win, and put no bound on aliases."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from feedback_lab.errors import InputError
from feedback_lab.support.files.limits import MAX_ALIASED_VALUES
from feedback_lab.support.files.records import Placed
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import MAX_DEPTH, TOO_DEEP, Unquoted, shown

_USUAL_FIX = "Indent with spaces, and put text that holds ': ' or a backslash in single quotes."
_NULLS = {"", "~", "null", "Null", "NULL"}
_TAGS = {f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool", "null", "seq", "map")}
# YAML 1.1 breaks lines at these, where editors and YAML 1.2 do not. Unused code points stand in for them.
_BREAKS, _STAND_INS = "\x85\u2028\u2029", "\U0010fffb\U0010fffc\U0010fffd"
_HIDE, _RESTORE = str.maketrans(_BREAKS, _STAND_INS), str.maketrans(_STAND_INS, _BREAKS)
_INDENTED_BREAK = re.compile(f"[{_BREAKS}]  ")


def yaml_values(text: str, name: str, problems: Problems) -> Iterator[tuple[str, Any]]:
    if ambiguous := _INDENTED_BREAK.search(text):
        line = text.count("\n", 0, ambiguous.start()) + 1
        problems.add(
            f"{name}, line {line}",
            f"YAML versions disagree on whether the character {ambiguous[0][0]!a} ends a line. "
            "Write it as that escape, inside double quotes.",
        )
        return
    builder = _Builder(text, name, problems)
    try:
        yield from builder.records()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else builder.line
        problem = f"not valid YAML: {error.problem}. {_USUAL_FIX}"
        problems.add(f"{name}, line {line}", f"the record {TOO_DEEP}" if "nesting" in problem else problem)
    except yaml.YAMLError as error:
        problems.add(name, f"not valid YAML: {str(error).splitlines()[0]}. Remove that character.")
    except _Unreadable as error:
        problems.add(f"{name}, line {builder.line}", str(error))


class _Unreadable(InputError):
    pass


class _Builder:
    def __init__(self, text: str, name: str, problems: Problems) -> None:
        self.hidden = any(character in text for character in _BREAKS)
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        self.events: Iterator[Any] = yaml.parse(text.translate(_HIDE) if self.hidden else text, loader)
        self.name, self.problems = name, problems
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = self.aliased = 0
        self.line = 1

    def records(self) -> Iterator[tuple[str, Any]]:
        # Only the outermost events arrive here, so skipping a list's own events yields its items.
        in_list = False
        for event in self.events:
            if isinstance(event, yaml.SequenceEndEvent if in_list else yaml.SequenceStartEvent):
                in_list = not in_list
            elif isinstance(event, yaml.NodeEvent) and (value := self.build(event, 1)) is not None:
                yield f"{self.name}, line {event.start_mark.line + 1}", value  # type: ignore[union-attr]

    def build(self, event: Any, depth: int) -> Any:
        self.line = event.start_mark.line + 1
        if depth > MAX_DEPTH:
            raise _Unreadable(f"the record {TOO_DEEP}")
        if isinstance(event, yaml.AliasEvent):
            return self.alias(str(event.anchor))
        if event.tag is not None and event.tag not in _TAGS:
            raise _Unreadable(f"{shown(event.tag)} is a YAML tag. Put text that starts with ! in quotes.")
        size_before = self.size
        self.size += 1
        value: object
        if isinstance(event, yaml.ScalarEvent):
            value = self.scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.build(item, depth + 1) for item in self.children()]
        else:
            value = self.mapping(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - size_before
        return value

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def scalar(self, event: Any) -> str | None:
        text: str = event.value.translate(_RESTORE) if self.hidden else event.value
        self.size += len(text) // 100
        if event.tag.endswith(":str") if event.tag else event.style:
            return text
        return None if text in _NULLS else Unquoted(text)

    def alias(self, anchor: str) -> Any:
        if anchor not in self.anchors:
            raise _Unreadable(f"*{anchor} names no finished anchor. Put text that starts with * in quotes.")
        value, size = self.anchors[anchor]
        self.size += size
        self.aliased += size
        if self.aliased > MAX_ALIASED_VALUES:
            raise _Unreadable(f"aliases expand past the limit of {MAX_ALIASED_VALUES:,} values. Use fewer.")
        return value

    def mapping(self, depth: int) -> dict[str, Any]:
        own = Placed()
        own.place = f"{self.name}, line {self.line}"
        merged: dict[str, Any] = {}
        for event in self.children():
            key, line = self.build(event, depth), self.line
            if not isinstance(key, str):
                raise _Unreadable("a key must be text. Put text that starts with { or [ in quotes.")
            value = self.build(next(self.events), depth)
            if key == "<<" and isinstance(key, Unquoted):
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise _Unreadable("<< merges only mappings.")
                    merged = source | merged
            elif key in own:
                self.problems.add(
                    f"{self.name}, line {line}",
                    f'the key {shown(key)} appears twice. Keep one, or start a new item with "- ".',
                )
            else:
                own[str(key)] = value
        own.update({key: value for key, value in merged.items() if key not in own})
        return own
