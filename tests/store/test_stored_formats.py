"""What users stored with a release still opens and still spares every call, and their programs still work.

The files in stored/ were written with a scripted model, each by the code that introduced its format.
format-2-wide was written by the second release itself. format-4 has a run directory of format 3, and
format-5 one of format 4, with tool calls, an attachment and an agent's own calls.
Never regenerate them.
"""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml  # noqa: F401  (Pytester forgets what its tests import, and PyYAML cannot be loaded twice.)

from feedback_lab import Reply
from feedback_lab.calls.clients import Clients
from feedback_lab.checks import verifier
from feedback_lab.support.text import shortened
from feedback_lab.types import ANSWER_DROPPED, as_text
from helpers.lab import ROOT

pytestmark = pytest.mark.slow

RELEASES = sorted(path.parent for path in ROOT.glob("tests/stored/*/suite.py"))
SENTENCES = ("conclusions", "warnings")
# Format 1's release counted whichever trials had finished, so its figures for these were biased.
OF_INCOMPLETE_RUNS = ("report with errors", "arm", "comparison", "selection", "rows", "episode")


@pytest.fixture
def called(request, monkeypatch):
    """Each model that was called, with the request. The samples' server is gone, so a hosted model is stood in for."""
    seen, complete = [], Clients.complete
    # Its agent runs each time, and any call of the agent's that was not stored would show here.
    stores_own_calls = "format-5" in request.node.name

    async def offline(self, model, request):
        if not (model.function and stores_own_calls):
            seen.append((model, request))
        return await complete(self, model, request) if model.function else Reply("A new reply.", "done", 1, 1)

    monkeypatch.setattr(Clients, "complete", offline)
    return seen


@pytest.fixture
def of_the_first_release(request, monkeypatch):
    """Its agents are called again. It cut a long detail at the end, and with that wording each request comes again."""
    if first := "format-1" in request.node.callspec.id:
        monkeypatch.setattr(verifier, "start_and_end", shortened)
    return first


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, lab):
    shutil.copytree(request.param, lab.folder, dirs_exist_ok=True)
    # The changelog's steps for keeping `equals` in feedback, for grading no answer again, and for keeping
    # an agent's answers.
    tasks = lab.folder / "tasks.jsonl"
    tasks.write_text(re.sub(r'(\{"equals": "\w+")', r'\1, "gold": false', tasks.read_text()))
    experiment = lab.folder / "experiment.toml"
    if "confirmations" not in experiment.read_text():
        experiment.write_text(f"confirmations = 0\n{experiment.read_text()}")
    if not request.param.name.startswith(("format-1", "format-5")):
        experiment.write_text(re.sub(r'(?m)^\[model\."agent.*', "\\g<0>\nreuse_answers = true", experiment.read_text()))
    lines = map(json.loads, (lab.folder / "attempts.jsonl").read_text().splitlines())
    # The changelog withdraws this key, which held guesses.
    return [{key: value for key, value in line.items() if key != "causes"} for line in lines]


def assert_same(found, expected, path="."):
    """A later release may add keys, and may reword the sentences of a report."""
    if isinstance(expected, dict):
        for key in expected:
            if key in SENTENCES:
                assert all(isinstance(sentence, str) for sentence in found[key])
            else:
                assert_same(found[key], expected[key], f"{path}/{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), path
        for index, pair in enumerate(zip(found, expected, strict=True)):
            assert_same(*pair, f"{path}/{index}")
    else:
        assert found == (pytest.approx(expected, abs=1e-9) if isinstance(expected, float) else expected), path


def assert_same_keys(found, expected):
    if isinstance(expected, dict):
        for key in expected:
            assert_same_keys(found[key], expected[key])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=False):
            assert_same_keys(*pair)


def test_a_run_directory_opens_and_reruns_without_a_call(lab, stored, called, of_the_first_release):
    assert_same(lab.log("run"), stored)
    spent = lab.report("run")["spent"]
    lab.run(out="run")
    assert [model.id for model, _ in called if not (of_the_first_release and model.function)] == []
    assert lab.report("run")["spent"]["calls"] == spent["calls"] + len(called)
    assert called or lab.report("run")["spent"] == spent
    rerun = lab.log("run")
    for line in rerun:
        # No release looked for this incident.
        line["incidents"] = [each for each in line.get("incidents", []) if each != ANSWER_DROPPED]
    assert_same(rerun, stored)


@pytest.mark.parametrize("stored", [ROOT / "tests/stored/format-1-wide"], indirect=True)
def test_of_the_first_releases_model_calls_only_those_after_a_long_detail_are_paid_again(lab, stored, called):
    experiment = lab.folder / "experiment.toml"
    experiment.write_text(re.sub(r"models = .*", 'models = ["gpt"]', experiment.read_text()))
    lab.run(out="run")
    prompts = [as_text(request.messages) for _, request in called]
    assert prompts and all("Add it." in prompt or "A new reply." in prompt for prompt in prompts)


def test_an_attempt_log_imports(lab, stored):
    def but_for_causes(arms):
        """These logs do not say whether feedback was in the prompt."""
        return [{key: value for key, value in arm.items() if not key.startswith("requirement")} for arm in arms]

    arms = lab.report("run")["arms"]
    assert but_for_causes(lab.report(lab.imported(stored, 3))["arms"]) == but_for_causes(arms)
    assert lab.report(lab.imported(lab.log("run"), 3, "anew"))["arms"] == arms


@pytest.mark.parametrize("keeps_answers", [True, False])
def test_a_recording_replays_and_matches_its_baseline(
    lab, stored, pytester, called, of_the_first_release, keeps_answers
):
    if not keeps_answers:
        lab.write("experiment.toml", (lab.folder / "experiment.toml").read_text().replace("reuse_answers = true", ""))
    flags = ["--feedback-record"] * of_the_first_release
    outcome = pytester.runpytest_inprocess(lab.folder / "suite.py", "--rootdir", lab.folder, *flags)
    assert [model.id for model, _ in called if not model.function] == []
    outcome.assert_outcomes(passed=1)
    gates = [line for line in outcome.outlines if line.startswith("test_stored")]
    assert gates and all("identical transcripts" in line for line in gates)


@pytest.mark.parametrize("program", sorted(ROOT.glob("tests/stored/*/program.py")), ids=lambda path: path.parent.name)
def test_a_program_prints_what_it_printed(lab, program):
    printed = json.loads(subprocess.check_output([sys.executable, program], text=True))
    for name, expected in json.loads(program.with_suffix(".json").read_text()).items():
        if name == "names":
            # A later release may add built-in critics.
            printed[name][0] = [critic for critic in printed[name][0] if critic in expected[0]]
        if name == "report":
            # The rules for naming a winner and advising on history have since been made stronger.
            assert set(expected["best"]["beaten"]) <= set(printed[name]["best"]["beaten"])
            assert printed[name]["best"]["leader"] == expected["best"]["leader"]
            # Held-out figures are now of the answer that ships, and no longer of the last one.
            for now, then in zip(printed[name]["arms"], expected["arms"], strict=True):
                assert_same_keys(now["held_out"], then.pop("held_out"))
            # The program runs twice, and its agent now runs both times.
            for key in ("best", "history", "spent"):
                assert_same_keys(printed[name][key], expected.pop(key))
        if name == "csv header":
            printed[name] = re.sub(",context,.*,recommendation,", ",", printed[name])
        (assert_same_keys if name in OF_INCOMPLETE_RUNS else assert_same)(printed[name], expected)
