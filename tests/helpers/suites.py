"""A folder with a pytest suite that uses the `ablation` fixture."""

import gzip
import subprocess

from helpers.forked import run_pytest
from helpers.lab import Lab

GOOD = "alpha bravo charlie"
PLAIN = "def test_it(ablation):\n    assert ablation('experiment.toml').complete\n"
# With no further repeats, which most tests have no need of.
BASELINE = "def test_it(ablation):\n    ablation.assert_matches_baseline(ablation('experiment.toml', max_repeats=1))\n"
FEWER_TRIALS = "from feedback_lab.results.gates import outcomes\noutcomes.MOST_TRIALS = 40\n"
"""A conftest.py for a suite that must run as it is written, with a tenth of the default's calls."""


def coached(seen):
    """Good advice repairs the answer. Any other feedback breaks a requirement that had passed."""
    if seen.text.startswith("Coach"):
        return "Say all three." if "well" in seen.text else "Drop a word."
    return "alpha bravo" if len(seen.messages) == 1 else GOOD if "all three" in seen.text else "bravo"


class Suite(Lab):
    def __init__(self, pytester):
        super().__init__(pytester.mkdir("suite"))
        self.pytester = pytester

    def prepare(self, tests=PLAIN, tasks=3, **settings):
        self.write("coach.j2", "Coach well:\n{{ answer }}")
        self.write("test_loop.py", tests)
        self.experiment(tasks, **{"critics": ["verdict", "coach.j2"], "k": 2, **settings})

    def pytest(self, *flags, new_interpreter=False, **outcomes):
        run = self.pytester.runpytest_subprocess if new_interpreter else run_pytest
        result = run("-p", "no:hypothesispytest", *flags)
        result.assert_outcomes(**outcomes)
        return result.stdout.str()

    def files(self):
        return {path.name: text_of(path) for path in self.folder.glob("__feedback__/*/*")}

    def owners(self):
        """The tests that have files."""
        return {name.partition(".")[0] for name in self.files()}


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", *identity, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def text_of(path):
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix in (".calls", ".baseline") else content).decode()
