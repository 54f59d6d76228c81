"""Starts a worker by path, since its interpreter need not have feedback_lab installed."""

import builtins
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

PACKAGE = "_sandbox_worker"

if __name__ == "__main__":
    package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
    package.__path__ = [str(Path(sys.path.pop(0)).parent)]
    # These run beside the answer, which can rebind the real builtins, so each gets a copy.
    for name in "always_equal", "recorder", "tampering", "cases", "pytest_cases", "execution":
        spec = importlib.util.find_spec(f"{PACKAGE}.worker.{name}")
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        vars(module)["__builtins__"] = dict(vars(builtins))
        spec.loader.exec_module(module)
    server = importlib.import_module(f"{PACKAGE}.worker.server")
    # An answer could patch any module that it can import.
    for name in [name for name in sys.modules if name.startswith(PACKAGE)]:
        del sys.modules[name]
    server.serve()
