"""The text of users' code, and which code is theirs."""

import ast
import functools
import importlib.util
import inspect
import linecache
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

_LIBRARY_FOLDERS = [Path(sysconfig.get_path("stdlib")), Path(__file__).parents[2]]


@functools.cache
def is_user_file(name: str | None) -> bool:
    if not name or name.startswith("<frozen") or name == "built-in":
        return False
    path = Path(name)
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not installed and not any(path.is_relative_to(folder) for folder in _LIBRARY_FOLDERS)


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _bytecode(code: CodeType) -> list[object]:
    def constant(value: object) -> object:
        if isinstance(value, CodeType):
            return _bytecode(value)
        return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)

    return [code.co_code.hex(), code.co_names, [constant(value) for value in code.co_consts]]


def source_or_bytecode(code: CodeType) -> object:
    """Source is the same on every Python version, but serves only while it is what really runs."""
    running = _bytecode(code)
    try:
        linecache.checkcache(code.co_filename)
        on_disk = _compiled("".join(linecache.getlines(code.co_filename)))
        twins = [other for other in nested(on_disk) if other.co_firstlineno == code.co_firstlineno]
        if [_bytecode(twin) for twin in twins if twin.co_name == code.co_name] == [running]:
            return inspect.getsource(code)
    except (OSError, SyntaxError, ValueError):
        pass
    return running


@functools.lru_cache(maxsize=32)
def _compiled(source: str) -> CodeType:
    return compile(source, "<source>", "exec", dont_inherit=True)


def user_sources(modules: list[str]) -> dict[str, str]:
    """A module imported inside a function may not be loaded yet, so its file stands in, with those it imports."""
    sources: dict[str, str] = {}
    while modules:
        name = modules.pop()
        try:
            # Looking inside a package imports it, which only the user's own packages are worth.
            top = importlib.util.find_spec(name.partition(".")[0])
            spec = importlib.util.find_spec(name) if top and (not top.origin or is_user_file(top.origin)) else None
            if name in sources or not (spec and spec.origin and is_user_file(spec.origin)):
                continue
            sources[name] = Path(spec.origin).read_text(encoding="utf-8")
            for node in ast.walk(ast.parse(sources[name])):
                if isinstance(node, ast.Import):
                    modules += [alias.name for alias in node.names]
                elif isinstance(node, ast.ImportFrom):
                    origin = importlib.util.resolve_name("." * node.level + (node.module or ""), spec.parent)
                    modules += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
        except (ImportError, OSError, SyntaxError, ValueError):
            continue
    return sources
