"""Reads the settings out of a library's object, such as an SDK client or a framework's agent."""

import copyreg
import inspect
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

from feedback_lab.support.secrets import without_secrets

# Connections, locks, logs and caches: they differ from one run to the next, and hold nothing that a user wrote.
_MACHINERY = re.compile(
    r"(_?(thread|threading|asyncio|socket|ssl|queue|io|contextvars|weakref|weakrefset|abc|pytest)|logging|concurrent"
    r"|multiprocessing|os|httpx2?|httpcore2?|aiohttp|urllib3|requests|anyio|opentelemetry|logfire|loguru|structlog"
    r"|rich|tqdm|pydantic_core|genai_prices|feedback_lab\.results)($|\.)"
)
_BOOKKEEPING = re.compile(r"cache|(^|_)(pid|fd|lock|platform|user_agent|stats|statistics)$|^_+version$", re.IGNORECASE)
_GENERATED = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{16}|0x[0-9a-f]{6}|:\d{9}|site-packages")
_LARGEST_SETTING = 1e8


def is_machinery(value: object) -> bool:
    return bool(_MACHINERY.match(str(type(value).__module__))) or inspect.isdatadescriptor(value)


def attributes(value: object) -> dict[str, object]:
    """Read without running a property or `__getattr__`."""
    found: dict[str, object] = {}
    with suppress(AttributeError, TypeError):
        found |= object.__getattribute__(value, "__dict__")
    for base in type(value).__mro__:
        for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
            if inspect.ismemberdescriptor(slot) and name != "__pydantic_fields_set__":
                with suppress(AttributeError):
                    found[name] = slot.__get__(value)
    return found


def settings_of(value: object) -> dict[str, object]:
    """Unset and empty attributes are left out, so that a library's new options change nothing."""
    found = {name: item for name, item in attributes(value).items() if _is_setting(name, item)}
    if hasattr(type(value), "base_url") and not isinstance(value, type):
        # An SDK's client makes the rest of its attributes on first use.
        found = {name: item for name, item in found.items() if isinstance(item, str | int | float) and name[0] != "_"}
        with suppress(Exception):
            found["base_url"] = without_secrets(str(getattr(value, "base_url", "")), strict=False)
    return found


def _is_setting(name: str, value: object) -> bool:
    if value is None or _BOOKKEEPING.search(name) or name in ("__orig_class__", "__module__"):
        return False
    if isinstance(value, str):
        return bool(value) and (" " in value or not _GENERATED.search(value))
    if isinstance(value, float) and name.startswith("_"):
        # A clock reading has more digits than anyone types.
        return round(value, 4) == value and abs(value) < _LARGEST_SETTING
    if isinstance(value, int):
        return abs(value) < _LARGEST_SETTING
    if type(value).__module__ in ("uuid", "datetime", "random"):
        return type(value).__name__ in ("date", "timedelta")
    return bool(value) if type(value) in (list, tuple, dict, set) else True


def contents_of(value: object) -> object:
    """What an array, or an object written in C such as a date, holds. Raises if there is no way to read it."""
    if hasattr(type(value), "__array__"):
        import numpy

        array = numpy.asarray(value)
        cells = array.tolist() if array.dtype.hasobject else array.tobytes()
        labels = [list(map(str, axis)) for axis in getattr(value, "axes", ())]
        return [array.dtype.str, array.shape, cells, labels]
    with warnings.catch_warnings(action="ignore"):
        reduce = copyreg.dispatch_table.get(type(value))
        recipe = reduce(value) if reduce else value.__reduce_ex__(4)
    return recipe if isinstance(recipe, str) else [list(p) if isinstance(p, Iterator) else p for p in recipe[1:]]
