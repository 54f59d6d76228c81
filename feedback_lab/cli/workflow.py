"""The GitHub Actions workflow that `init --github` writes."""

import json
import os
import re
import shlex
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from feedback_lab.errors import InputError
from feedback_lab.version import __version__

_TEMPLATE = Path(__file__).parent / "labs" / "workflow.yml"
_WHEEL = f"vendor/feedback_lab-{__version__}-py3-none-any.whl"


def workflow_for(folder: Path, requirement: str) -> dict[str, str]:
    """Its text, by its path from the lab's folder."""
    lab = folder.resolve()
    # GitHub reads workflows only at the top of a repository. A lab that is in none is taken to become one.
    root = next((each for each in (lab, *lab.parents) if (each / ".git").exists()), lab)
    inside = lab.relative_to(root).as_posix()
    if "${{" in inside:
        raise InputError(f"GitHub would read the name of {folder} as an expression. Name another folder.")
    values = {"FOLDER": inside, "PYTHON": "{}.{}".format(*sys.version_info), "REQUIREMENT": requirement}
    template = _TEMPLATE.read_text(encoding="utf-8")
    text = re.sub(r"__([A-Z]+)__", lambda name: json.dumps(values[name[1]], ensure_ascii=False), template)
    return {os.path.relpath(root / ".github" / "workflows" / "feedback-lab.yml", lab): text}


def how_to_install() -> tuple[str, list[str]]:
    """A requirement, and any commands that it needs first. The bare name could fetch someone else's package."""
    try:
        origin = json.loads(metadata.distribution("feedback-lab").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        origin = {"url": Path(__file__).parents[2].as_uri()}
    if not origin:
        return f"feedback-lab=={__version__}", []
    url, vcs = urlsplit(origin["url"]), origin.get("vcs_info")
    source = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
    if url.scheme == "https" and not (url.username or url.query):
        return f"feedback-lab @ {source}", []
    # CI cannot reach a local or private source, so the repository gets a copy.
    source = url2pathname(url.path) if url.scheme == "file" and not vcs else source
    return f"./{_WHEEL}", [f"pip wheel --no-deps --wheel-dir vendor {shlex.quote(source)}"]
