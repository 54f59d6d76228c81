"""Loads users' code by path ("critics/mine.py:Name") or import name ("package.module:Name").

One process may load several labs, and load one again after an edit. Each load sees that lab's files as they are now.
"""

import hashlib
import importlib
import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from feedback_lab.errors import InputError, suggestion
from feedback_lab.support.fingerprint.sources import is_user_file
from feedback_lab.support.user_code import describe_exception

_PLUGIN = "feedback_lab_plugin_"


def load_object(reference: str, base: Path) -> object:
    location, _, name = reference.rpartition(":")
    if not location or not name.isidentifier():
        raise InputError(f'{reference!r} names no object. Write "file.py:name" or "package.module:name".')
    try:
        if location.endswith(".py"):
            module = _load_file(base / location, base)
        else:
            _lab_modules.switch_to(base)
            module = importlib.import_module(location)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {location}: {describe_exception(error)}") from error
    if not hasattr(module, name):
        public = [key for key, value in vars(module).items() if callable(value) and not key.startswith("_")]
        raise InputError(f"{location} defines no {name!r}. {suggestion(name, public)}")
    return getattr(module, name)


def _load_file(path: Path, base: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Paths are relative to the file that names them.")
    path = path.resolve()
    source = path.read_bytes()
    _lab_modules.switch_to(path.parent, base)
    # Named by content and compiled afresh, so that an edit is seen by a process that is still running.
    name = f"{_PLUGIN}{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


class _SourceLoader(SourceFileLoader):
    """Cached bytecode misses an edit that keeps the file's size and comes within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        source = _lab_modules.sources[Path(self.path)] = Path(self.path).read_bytes()
        return compile(source, self.path, "exec", dont_inherit=True)


class _LabModules:
    """Finds the modules beside a lab's files. They come before other labs' modules, and after installed ones.

    No order of `sys.path` does both, since Python and pytest put users' folders before the installed modules.
    """

    def __init__(self) -> None:
        self.folders: list[Path] = []
        """The most recently used first."""
        self.sources: dict[Path, bytes] = {}

    def switch_to(self, *folders: Path) -> None:
        wanted = list(dict.fromkeys(folder.resolve() for folder in folders))
        self.folders = wanted + [folder for folder in self.folders if folder not in wanted]
        sys.path.extend(str(folder) for folder in wanted if str(folder) not in sys.path)
        if self not in sys.meta_path:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        importlib.invalidate_caches()
        self._forget_outdated(wanted)

    def _forget_outdated(self, wanted: list[Path]) -> None:
        """Modules that were edited, or that another lab has under a name that this one uses too."""
        ours = [path for path in self.sources if any(map(path.is_relative_to, wanted))]
        # Any of the lab's modules may hold values from the one that was edited.
        edited = any(not path.is_file() or path.read_bytes() != self.sources[path] for path in ours)
        outdated = set()
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if not (isinstance(file, str) and is_user_file(file)) or name in ("__main__", "conftest"):
                continue
            path = Path(file)
            is_ours = path in ours or (name.startswith(_PLUGIN) and any(map(path.is_relative_to, wanted)))
            if (edited and is_ours) or _file_of(name, wanted) not in (None, path.resolve()):
                outdated.add(name.partition(".")[0])
        for name in [name for name in sys.modules if name.partition(".")[0] in outdated]:
            del sys.modules[name]
        for path in ours if edited else ():
            del self.sources[path]

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if path is None:
            spec = PathFinder.find_spec(name, [str(folder) for folder in self.folders])
            usual = spec and PathFinder.find_spec(name)
            if spec and usual and usual.origin and not (spec.origin and is_user_file(usual.origin)):
                return None
        else:
            inside = [one for one in path if is_user_file(one) and any(map(Path(one).is_relative_to, self.folders))]
            spec = PathFinder.find_spec(name, _nearest_first(inside, self.folders)) if inside else None
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader) and is_user_file(spec.origin):
            spec.loader = _SourceLoader(name, spec.origin)
            return spec
        return None


def _nearest_first(entries: list[str], folders: list[Path]) -> list[str]:
    """A folder without __init__.py is one package together with every other folder of that name."""
    return sorted(entries, key=lambda entry: [Path(entry).is_relative_to(each) for each in folders].index(True))


def _file_of(module: str, folders: Iterable[Path]) -> Path | None:
    stem = module.replace(".", "/")
    files = (folder / name for folder in folders for name in (f"{stem}/__init__.py", f"{stem}.py"))
    return next((file.resolve() for file in files if file.is_file()), None)


_lab_modules = _LabModules()
