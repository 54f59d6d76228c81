"""Builds a component from its table of settings, and collects every fault with its place."""

import contextlib
import inspect
import json
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pydantic

from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.definition import Experiment
from feedback_lab.support.plugins import describe_exception

_TOP_LEVEL_KEYS = set(inspect.signature(Experiment).parameters) - {"file", "base"}


class Builder:
    def __init__(self, experiment: Experiment, problems: list[str]) -> None:
        self.experiment = experiment
        self.problems = problems

    def add(self, keys: tuple[str, ...], problem: str) -> None:
        self.problems.append(f"{self.experiment.place(*keys)}: {problem}")

    @contextlib.contextmanager
    def at(self, *keys: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            for problem in error.problems:
                self.add(keys, problem)

    def construct(self, kind: type, table: Mapping[str, Any], *keys: str) -> Any:
        """An instance of `kind`, or None if the table has faults."""
        parameters = inspect.signature(kind).parameters
        open_ended = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        try:
            hints = typing.get_type_hints(kind)
        except (NameError, TypeError):
            hints = {}
        settings, faults_before = {}, len(self.problems)
        for name, value in table.items():
            with self.at(*keys, name):
                if name not in parameters and not open_ended:
                    fix = suggestion(name, parameters) if parameters else "It takes none."
                    if name in _TOP_LEVEL_KEYS and name != "model":
                        fix = "Move it above the first [table]."
                    raise InputError(f"{'.'.join(keys)} has no setting {name!r}. {fix}")
                settings[name] = self.checked(name, value, hints.get(name, Any))
        # Built even after an unknown key, so that a fault in its template is reported now too.
        try:
            built = kind(**settings)
        except InputError as error:
            self.problems.extend(error.problems)
        except (ValueError, TypeError) as error:
            if len(self.problems) == faults_before:
                self.add(keys, f"{'.'.join(keys)}: {error}.")
        except Exception as error:
            self.add(keys, f"{kind.__name__} raised {describe_exception(error)}")
        return built if len(self.problems) == faults_before else None

    def checked(self, name: str, value: Any, hint: Any) -> Any:
        if isinstance(value, str) and (hint is Path or Path in typing.get_args(hint)):
            return self.experiment.folder / Path(value).expanduser()
        try:
            # Through JSON, where a list may be a tuple and a table a dataclass, but "5" is never 5.
            return pydantic.TypeAdapter(hint).validate_json(json.dumps(value), strict=True, extra="forbid")
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
            inner = "".join(f".{part}" for part in fault["loc"][-1:] if isinstance(value, Mapping))
            raise InputError(f"{name}{inner}: {fault['msg']}. It is {value!r:.80}.") from None
        except (TypeError, pydantic.PydanticUserError):
            if type(value).__module__ == "datetime":
                raise InputError(f"{name} is a date. Put it in quotes if it is meant as text.") from None
            return value
