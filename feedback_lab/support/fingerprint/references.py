"""What a function's code refers to: globals, closure variables, and the modules that it imports when it runs."""

import dis
import re
from collections.abc import Callable, Iterable
from itertools import takewhile
from types import FunctionType, ModuleType

from feedback_lab.support.fingerprint.sources import closure_of, nested

_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
_READS_ANY_GLOBAL = {"globals", "eval", "exec", "modules", "__globals__"}
_IMPORTS_BY_NAME = {"import_module", "__import__"}


class References:
    def __init__(self, function: FunctionType) -> None:
        self._function = function
        codes = list(nested(function.__code__))
        self._steps = [step for code in codes for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        self._names = {name for code in codes for name in code.co_names}
        self._texts = [each for code in codes for each in code.co_consts if isinstance(each, str)]

    def values(self, is_own: Callable[[ModuleType], bool]) -> dict[str, object]:
        """By name. Of the user's module, only the attributes that are read, unless it is used as a whole."""
        scope, closure = self._function.__globals__, closure_of(self._function)
        found = dict(closure)
        if self._names & _READS_ANY_GLOBAL and ("modules" not in self._names or "sys" in self._names):
            found |= {name: value for name, value in scope.items() if is_ordinary_name(name)}
        for name in closure:
            if isinstance(closure[name], ModuleType):
                del found[name]
        for index, step in enumerate(self._steps):
            source = closure if step.opname == "LOAD_DEREF" else scope
            if step.opname not in _LOADS or step.argval not in source or not is_ordinary_name(step.argval):
                continue
            name, value = step.argval, source[step.argval]
            for after in takewhile(lambda each: each.opname in _ATTRIBUTES, self._steps[index + 1 : index + 8]):
                if not (isinstance(value, ModuleType) and is_own(value) and after.argval in vars(value)):
                    break
                name, value = f"{name}.{after.argval}", vars(value)[after.argval]
            found[name] = value
        return found

    def imports(self, values: Iterable[object]) -> list[str]:
        """The names of modules that a call may import. `values` are those that the function refers to."""
        modules = [step.argval for step in self._steps if step.opname == "IMPORT_NAME"]
        modules += [f"{m}.{step.argval}" for m in modules for step in self._steps if step.opname == "IMPORT_FROM"]
        if self._names & _IMPORTS_BY_NAME:
            texts = (*self._texts, *(value for value in values if isinstance(value, str)))
            modules += [text for text in texts if re.fullmatch(r"[\w.]+", text)]
        package = self._function.__globals__.get("__package__") or ""
        parents = [package.rsplit(".", up)[0] for up in range(package.count(".") + 1)] if package else []
        return modules + [f"{parent}.{module.lstrip('.')}" for parent in parents for module in modules]


def is_ordinary_name(name: str) -> bool:
    """Not one that Python, pytest or a notebook put there, such as `__file__`, `@py_builtins` or `_i3`."""
    return name.isidentifier() and not re.fullmatch(r"__\w+__|_+|_i+\d*|_\d+|_[iod]h|In|Out", name)
