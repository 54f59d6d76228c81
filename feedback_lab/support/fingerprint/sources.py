"""The text of users' code, and which code is theirs."""

import ast
import functools
import importlib.util
import linecache
import re
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType

_LIBRARY_FOLDERS = [Path(sysconfig.get_path("stdlib")), Path(__file__).parents[2]]


@functools.cache
def is_user_file(name: str | None) -> bool:
    if not name or name.startswith("<frozen") or name == "built-in":
        return False
    path = Path(name)
    if {"site-packages", "dist-packages"} & set(path.parts) or any(map(path.is_relative_to, _LIBRARY_FOLDERS)):
        return False
    # `pip install --target` puts libraries anywhere, even beside the user's files, but lists what it installed.
    return not any(part.name in _installed_in(part.parent) for part in (path, *path.parents))


@functools.cache
def _installed_in(folder: Path) -> frozenset[str]:
    names = set()
    with suppress(OSError, ValueError):
        for metadata in folder.glob("*.dist-info"):
            record = metadata / "RECORD"
            lines = record.read_text(encoding="utf-8").splitlines() if record.is_file() else []
            names |= {re.split("[/,]", line)[0] for line in lines} or {metadata.name.partition("-")[0]}
    return frozenset(names)


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def closure_of(function: FunctionType) -> dict[str, object]:
    closure = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            closure[name] = cell.cell_contents
    return closure


def bytecode(code: CodeType) -> list[object]:
    def constant(value: object) -> object:
        if isinstance(value, CodeType):
            return bytecode(value)
        return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)

    return [code.co_code.hex(), code.co_names, [constant(value) for value in code.co_consts]]


def syntax_or_bytecode(code: CodeType) -> object:
    """A function's syntax tree, which ignores comments, layout and whatever else shares its lines."""
    running = bytecode(code)
    with suppress(OSError, SyntaxError, ValueError):
        if running in map(bytecode, twins_on_disk(code)):
            _, nodes = _functions_in("".join(linecache.getlines(code.co_filename)))
            spots = [(line, column) for line, _, column, end in code.co_positions() if line and end]
            on_its_line = nodes.get(code.co_firstlineno, ())
            found = [node for node in on_its_line if getattr(node, "name", "<lambda>") == code.co_name]
            # Several lambdas may start on one line.
            return _plain([node for node in found if any(_holds(node, *spot) for spot in spots)] or found) or running
    return running


def twins_on_disk(code: CodeType) -> list[CodeType]:
    """The functions that start on its line in its file as that is now."""
    linecache.checkcache(code.co_filename)
    codes, _ = _functions_in("".join(linecache.getlines(code.co_filename)))
    return codes.get(code.co_firstlineno, [])


@functools.lru_cache(maxsize=64)
def _functions_in(source: str) -> tuple[dict[int, list[CodeType]], dict[int, list[ast.stmt | ast.expr]]]:
    """Compiled and parsed, by first line."""
    codes: dict[int, list[CodeType]] = {}
    nodes: dict[int, list[ast.stmt | ast.expr]] = {}
    for code in nested(compile(source, "<source>", "exec", dont_inherit=True)):
        codes.setdefault(code.co_firstlineno, []).append(code)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            nodes.setdefault([*getattr(node, "decorator_list", ()), node][0].lineno, []).append(node)
    return codes, nodes


def _holds(node: ast.stmt | ast.expr, line: int, column: int | None) -> bool:
    return (node.lineno, node.col_offset) <= (line, column or 0) < (node.end_lineno or 0, node.end_col_offset or 0)


def _plain(node: object) -> object:
    """Unlike ast.dump, the same on every Python version."""
    if isinstance(node, list):
        return [_plain(item) for item in node]
    if isinstance(node, ast.AST):
        fields = {name: _plain(part) for name, part in ast.iter_fields(node) if part not in (None, [])}
        return [type(node).__name__, fields]
    return repr(node)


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
