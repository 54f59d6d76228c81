"""Builds a component from its table of settings, and collects every fault with its place."""

import inspect
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from feedback_lab.errors import InputError, InvalidSetting, suggestion
from feedback_lab.experiment.definition import Experiment
from feedback_lab.support.plugins import load_object
from feedback_lab.support.problems import Problems
from feedback_lab.support.settings import checked
from feedback_lab.support.user_code import describe_exception

_TOP_LEVEL_KEYS = set(inspect.signature(Experiment).parameters) - {"file", "base"}


T = TypeVar("T")
Keys = tuple[str, ...]


class Builder(Problems):
    """Builds an experiment's parts. The place of a problem is the keys that lead to it."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self.experiment = experiment

    def add(self, place: object, problem: str) -> None:
        super().add(self.experiment.place(*place) if isinstance(place, tuple) else place, problem)

    def instance(self, name: str, given: object, settings: Mapping[str, object], keys: Keys) -> object:
        """Of a class, or of a reference to one. Any other object stands for itself. None if the table has faults."""
        given = load_object(given, self.experiment.folder) if isinstance(given, str) else given
        if isinstance(given, type):
            return self.construct(given, settings, keys)
        if settings:
            raise InputError(f"{name} takes no settings, since it is not a class. Make it a dataclass.")
        return given

    def construct(self, kind: type[T], table: Mapping[str, object], keys: Keys) -> T | None:
        """An instance of `kind`, or None if the table has faults."""
        parameters = inspect.signature(kind).parameters
        open_ended = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        try:
            hints = typing.get_type_hints(kind)
        except (NameError, TypeError):
            hints = {}
        settings, faults_before = dict[str, object](), len(self.found)
        for name, value in table.items():
            with self.at((*keys, name)):
                if name not in parameters and not open_ended:
                    fix = suggestion(name, parameters) if parameters else "It takes none."
                    if name in _TOP_LEVEL_KEYS and name != "model":
                        fix = "Move it above the first [table]."
                    raise InputError(f"{'.'.join(keys)} has no setting {name!r}. {fix}")
                hint = hints.get(name, object)
                if isinstance(value, str) and Path in (hint, *typing.get_args(hint)):
                    settings[name] = self.experiment.folder / Path(value).expanduser()
                else:
                    settings[name] = checked(name, value, hint)
        # Built even after an unknown key, so that a fault in its template is reported now too.
        try:
            built = kind(**settings)
        except InvalidSetting as error:
            for problem in error.problems:
                self.add(keys, f"{'.'.join(keys)}: {problem}")
        except InputError as error:
            self.found += error.problems
        except (ValueError, TypeError) as error:
            if len(self.found) == faults_before:
                self.add(keys, f"{'.'.join(keys)}: {error}.")
        except Exception as error:
            self.add(keys, f"{kind.__name__} raised {describe_exception(error)}")
        return built if len(self.found) == faults_before else None
