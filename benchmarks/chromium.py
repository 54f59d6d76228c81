"""How the benchmarks and the browser tests find and start Chromium."""

import os
import shutil

MISSING = "Put chromium on PATH, or set CHROMIUM to its path."
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find() -> str | None:
    return os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
