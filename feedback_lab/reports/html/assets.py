"""The scripts and styles that the page carries inside itself."""

import base64
import hashlib
import re
from pathlib import Path

FOLDER = Path(__file__).parent

# Each may use those before it.
_LIBRARIES = ("d3-7.9.2", "plot-0.6.19", "jsdiff-10.0.1")
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async function|function|const) (\w+))", re.MULTILINE)
NO_SOURCE = "'none'"
_STYLES = ("base", "opening", "summary", "lists", "transcripts", "improvement")


def scripts() -> list[str]:
    # Every report is a copy of these libraries, so it carries their licences.
    libraries = [f"/*\n{_read(f'vendor/{name}.LICENSE')}*/\n{_read(f'vendor/{name}.min.js')}" for name in _LIBRARIES]
    modules: dict[str, str] = {}
    _bundle("router", modules)
    return [*libraries, "\n".join(['"use strict";', "{", "const modules = {};", *modules.values(), "}"])]


def _bundle(name: str, modules: dict[str, str]) -> None:
    """A page in one file cannot fetch modules, so each becomes a function, placed after those that it imports."""
    source = _read(f"scripts/{name}.js")
    for _, imported in _IMPORT.findall(source):
        if imported not in modules:
            _bundle(imported, modules)
    body = _EXPORT.sub("", _IMPORT.sub(r'const \1 = modules["\2"];', source))
    modules[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {", ".join(_EXPORT.findall(source))} }};\n}})();'


def styles() -> str:
    return "\n".join(_read(f"styles/{name}.css") for name in _STYLES)


def security_policy(allowed_scripts: list[str], *, side_files: bool) -> str:
    """Nothing may be fetched, and no other script may run, whatever a model wrote.

    With `side_files`, the allowed scripts may load others. Markup still may not.
    """
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in allowed_scripts)
    sources = " ".join(f"'sha256-{digest}'" for digest in digests) + (" 'strict-dynamic'" if side_files else "")
    return (
        f"default-src 'none'; script-src {sources or NO_SOURCE}; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )


def _read(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")
