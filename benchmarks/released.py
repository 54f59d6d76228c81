"""The package as it stood at an earlier commit, for a benchmark to run beside today's."""

import compileall
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_REPOSITORY = Path(__file__).parent.parent


@contextmanager
def released(commit: str) -> Iterator[dict[str, str]]:
    """Yields the variables that make a child process use that commit's package.

    Start the child outside the repository, since `python -m` looks in its own folder first.
    """
    archive = subprocess.run(["git", "archive", commit, "feedback_lab"], cwd=_REPOSITORY, capture_output=True)
    if archive.returncode:
        sys.exit(f"Cannot read commit {commit}, which needs a clone with its history:\n{archive.stderr.decode()}")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
        # As an installer would, so that no timing includes the compiling.
        compileall.compile_dir(folder, quiet=1)
        variables = {"PYTHONPATH": folder}
        where = [sys.executable, "-c", "import feedback_lab; print(feedback_lab.__file__)"]
        loaded = subprocess.check_output(where, cwd=Path(folder).parent, env=os.environ | variables, text=True)
        if not loaded.startswith(folder):
            sys.exit(f"A child process loads {loaded.strip()}, and not the package of commit {commit}.")
        yield variables
