"""The package as users install it, in a folder that has its own prompts/ and critics/."""

import os
import subprocess
import sys

import pytest

from helpers.lab import ROOT

pytestmark = pytest.mark.slow

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["xllamacpp", "gguf", "safetensors", "distributed", "hypothesis", "pytest"]))
import feedback_lab.cli
assert feedback_lab.__file__.startswith(sys.argv[1])
sys.exit(feedback_lab.cli.main(sys.argv[2:]))
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_runs_beside_the_users_own_folders(lab, server, tmp_path_factory, source):
    site = tmp_path_factory.mktemp("site")
    if source == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", "dist", ROOT], check=True)
        [package] = (lab.folder / "dist").glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs a clone")
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, package], check=True)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"bin", "feedback_lab"}

    def command(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        return subprocess.run(
            [sys.executable, "-c", WITHOUT_EXTRAS, site, *arguments], env=environment, capture_output=True, text=True
        )

    assert command("init", "starter").returncode == 0
    lab.write("prompts/mine.j2", "Review {{ answer }}")
    lab.write("critics/mine.py", "def terse(context):\n    return 'No.'")
    lab.experiment(critics=["llm-rubric", "prompts/mine.j2", "critics.mine:terse"], histories=["summarized"])
    done = command("run", "experiment.toml")
    assert done.returncode == 0, done.stderr
    assert "terse" in done.stdout and (lab.folder / "runs" / "experiment" / "report.html").stat().st_size > 100_000
    assert 'pip install "feedback-lab[local]"' in command("demo").stderr
    assert 'pip install "feedback-lab[cluster]"' in command("run", "experiment.toml", "--cluster", "127.0.0.1:1").stderr
