"""Builds the objects that an experiment's tables describe, and collects every fault with its place."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, cast, get_args

from feedback_lab.errors import InputError, InvalidSetting, suggestion
from feedback_lab.experiment.definition import Experiment
from feedback_lab.support.plugins import load_object
from feedback_lab.support.problems import Problems
from feedback_lab.support.settings import checked, hints_of, setting_problems
from feedback_lab.support.user_code import describe_exception

T = TypeVar("T")
Keys = tuple[str, ...]

# `model` is left out, since it is a setting of many tables too.
_TOP_LEVEL_KEYS = set(inspect.signature(Experiment).parameters) - {"file", "base", "model"}
# Their faults are reported as their parts are built, with more to say than a type.
_CHECKED_LATER = ("models", "critics", "histories", "designs", "checks", "providers", "first_answers")
_TABLE_KEYS = {"critic": "critics", "history": "histories", "model": "models", "design": "designs"}


class Builder(Problems):
    """Builds an experiment's parts. The place of a problem is the keys that lead to it."""

    def __init__(self, experiment: Experiment, found: list[str]) -> None:
        """A faulty top-level setting is reported and reset, so that checking can go on."""
        self.experiment, self.found = experiment, found
        for key, problem in setting_problems(experiment).items():
            if key in _TABLE_KEYS:
                problem = f"{key} holds tables, written [{key}.NAME]. Did you mean {_TABLE_KEYS[key]} = [...]?"
            if key not in _CHECKED_LATER:
                self.add((key,), problem)
                self.experiment = replace(self.experiment, **{key: getattr(Experiment(None, ()), key)})

    def add(self, place: object, problem: str) -> None:
        super().add(self.experiment.place(*place) if isinstance(place, tuple) else place, problem)

    def entries(self, key: str, name_for: Callable[[object], str]) -> dict[str, object]:
        """Those of `critics`, `histories` or `models`, by name."""
        listed, named = getattr(self.experiment, key), dict[str, object]()
        if not isinstance(listed, Mapping | list | tuple):
            self.add((key,), f"{key} must be a list, as in {key} = [{listed!r:.60}].")
            return named
        if not listed:
            self.add((key,), f"{key} is empty. Name at least one.")
        for name, item in listed.items() if isinstance(listed, Mapping) else ((name_for(one), one) for one in listed):
            if str(name) in named:
                self.add((key,), f"{key} has {name!r} twice. Remove one, or give each a name of its own.")
            named.setdefault(str(name), item)
        return named

    def table(self, key: str, kind: type[T], *, short_for: str = "") -> T | None:
        """A top-level table, or None if it has faults. In its place, a lone value may give the setting `short_for`."""
        given = getattr(self.experiment, key)
        if not isinstance(given, kind | Mapping | None):
            if not short_for:
                self.add((key,), f"{key} is a table. Write [{key}], with its settings below.")
                return None
            given = {short_for: given}
        built = given if isinstance(given, kind) else self.construct(kind, given or {}, (key,))
        faults = setting_problems(built) if built else {}
        for name, problem in faults.items():
            self.add((key, name), problem)
        return None if faults else built

    def own_kinds(self, key: str, base: type[T], taken: Collection[str]) -> dict[str, T]:
        """The user's `checks` or `providers`. Each is a reference, an object, or a table with a `type`."""
        table, found = getattr(self.experiment, key), dict[str, T]()
        if not isinstance(table, Mapping):
            self.add((key,), f'{key} is a table. Write [{key}], and below it: NAME = "file.py:Class".')
            return found
        for name, item in table.items():
            with self.at((key, name)):
                if name in taken or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                    raise InputError(f"{name!r} is taken, or is not lower-case letters, digits and _. Rename it.")
                settings = dict(item) if isinstance(item, Mapping) else {"type": item}
                if "type" not in settings:
                    raise InputError(f'{name} needs a type, such as type = "file.py:Class".')
                built = self.instance(name, settings.pop("type"), settings, (key, name))
                if isinstance(built, base):
                    found[name] = built
                elif built is not None:
                    raise InputError(f"{name} must be a subclass of feedback_lab.{base.__name__}.")
        return found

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
        settings, faults_before = dict[str, object](), len(self.found)
        for name, value in table.items():
            with self.at((*keys, name)):
                if name not in parameters and not open_ended:
                    fix = suggestion(name, parameters) if parameters else "It takes none."
                    fix = "Move it above the first [table]." if name in _TOP_LEVEL_KEYS else fix
                    raise InputError(f"{'.'.join(keys)} has no setting {name!r}. {fix}")
                hint = hints_of(cast(type, kind)).get(name, object)
                if isinstance(value, str) and Path in (hint, *get_args(hint)):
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


def require_one_argument(name: str, function: object, argument: str) -> None:
    try:
        inspect.signature(cast(Callable[..., object], function)).bind(None)
    except TypeError:
        raise InputError(f"{name} must be a function of ({argument}), or have __call__(self, {argument}).") from None
    except ValueError:  # A function written in C may not say what it takes.
        pass
