"""What users stored with a release still opens, and still spares every call.

The files in stored/ were written by the release that introduced each format, with a scripted model.
"""

import json
import shutil

import pytest

from support.lab import ROOT

RELEASES = sorted((ROOT / "tests" / "stored").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, lab):
    shutil.copytree(request.param, lab.folder, dirs_exist_ok=True)
    return [json.loads(line) for line in (lab.folder / "attempts.jsonl").read_text().splitlines()]


def keys_of(expected, lines):
    """A later release may add keys."""
    return [{key: line[key] for key in old} for old, line in zip(expected, lines, strict=True)]


def test_a_run_directory_opens_and_reruns_without_a_call(lab, stored):
    assert keys_of(stored, lab.log("run")) == stored
    spent = lab.report("run")["spent"]
    # With nothing left to spend, a call that is no longer found stops the run before it is sent.
    lab.run("--max-cost", 0, out="run")
    assert lab.report("run")["spent"] == spent
    assert keys_of(stored, lab.log("run")) == stored


def test_an_attempt_log_imports(lab, stored):
    assert lab.report(lab.imported(stored, 3))["arms"] == lab.report("run")["arms"]


def test_a_recording_replays_and_matches_its_baseline(lab, stored, pytester):
    outcome = pytester.runpytest_subprocess(lab.folder / "suite.py", "--rootdir", lab.folder)
    outcome.assert_outcomes(passed=1)
    assert "identical transcripts" in outcome.stdout.str()
