"""Installs its arguments as `pip install` would, but with uv, which takes a fraction of the time.

uv does not read pip's settings, so they are passed on. If one has no counterpart, or uv fails, pip installs instead.
"""

import ast
import os
import subprocess
import sys

PIP = [sys.executable, "-m", "pip"]
# uv's variable for each of pip's settings, and what separates several values in it.
COUNTERPARTS = {
    "index-url": ("UV_DEFAULT_INDEX", " "),
    "extra-index-url": ("UV_INDEX", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "constraint": ("UV_CONSTRAINT", " "),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "timeout": ("UV_HTTP_TIMEOUT", " "),
    "default-timeout": ("UV_HTTP_TIMEOUT", " "),
    "cert": ("SSL_CERT_FILE", " "),
}
# These change neither what is installed nor where it comes from.
HARMLESS = {"disable-pip-version-check", "progress-bar", "require-virtualenv", "root-user-action"}
# From the weakest to the strongest.
SECTIONS = ("global", "install", ":env:")


def pip_settings() -> dict[str, str]:
    lines = subprocess.check_output([*PIP, "config", "list"], text=True).splitlines()
    return {
        name.removeprefix(f"{section}."): ast.literal_eval(value)
        for section in SECTIONS
        for name, _, value in (line.partition("=") for line in lines)
        if name.startswith(f"{section}.")
    }


def install_with_uv(arguments: list[str]) -> bool:
    settings = {name: value for name, value in pip_settings().items() if name not in HARMLESS}
    # PIP_QUIET hides the list of settings.
    if settings.keys() - COUNTERPARTS.keys() or "PIP_QUIET" in os.environ:
        return False
    environment = dict(os.environ)
    for name, value in settings.items():
        variable, separator = COUNTERPARTS[name]
        if value:
            environment[variable] = separator.join(value.split())
    # Like pip, it takes the best version from any of the indexes.
    uv = [sys.executable, "-m", "uv", "pip", "install", "--no-config", "--index-strategy", "unsafe-best-match"]
    return (
        subprocess.call([*PIP, "install", "--quiet", "uv>=0.13,<1"]) == 0
        and subprocess.call([*uv, "--quiet", "--python", sys.executable, *arguments], env=environment) == 0
    )


if __name__ == "__main__" and not install_with_uv(sys.argv[1:]):
    print("Installing with pip.", flush=True)
    sys.exit(subprocess.call([*PIP, "install", "--quiet", "--no-compile", *sys.argv[1:]]))
