"""Starts a server of "snippets" or of "commands" by path, since its interpreter need not have feedback_lab."""

import builtins
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

PACKAGE = "_sandbox_worker"
BESIDE_THE_ANSWER = ("always_equal", "recorder", "tampering", "cases", "execution")

if __name__ == "__main__":
    package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
    package.__path__ = [str(Path(sys.path.pop(0)).parent)]
    # An answer can rebind the real builtins, so each of these gets a copy.
    for name in BESIDE_THE_ANSWER if sys.argv[1] == "snippets" else ():
        spec = importlib.util.find_spec(f"{PACKAGE}.worker.{name}")
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        vars(module)["__builtins__"] = dict(vars(builtins))
        spec.loader.exec_module(module)
    server, kind = (importlib.import_module(f"{PACKAGE}.worker.{name}") for name in ("server", sys.argv[1]))
    # An answer could patch any module that it can import.
    for name in [name for name in sys.modules if name.startswith(PACKAGE)]:
        del sys.modules[name]
    server.serve(kind.take_jobs)
