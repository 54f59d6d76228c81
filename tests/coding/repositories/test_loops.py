"""Repositories under each history, critic, kind of actor and way of running."""

import json
import shutil

import pytest

import feedback_lab
from feedback_lab import Loop, Model, Reply
from feedback_lab.errors import InputError
from helpers.forked import run_pytest
from helpers.lab import GPT, ROOT
from helpers.repositories import (
    DOUBLED,
    FIX_HALF,
    GOOD,
    RUNNER,
    STUB,
    TESTS,
    attempts,
    block,
    calc_task,
    met,
    run,
    saying,
)

pytestmark = pytest.mark.slow

FIX_DOUBLE = "@@ -1,2 +1,2 @@\n double() {\n-  echo $1\n+  echo $(($1 * 2))\n"
SCRIPT = """#!/bin/sh
echo call >> "$1"
if grep -q 'gave 7778'; then sed -i 's|echo $1|echo $(($1 / 2))|' calc.sh
else sed -i '2s|.*|  echo $(($1 * 2))|' calc.sh; fi
sh run.sh; echo notes > .agent-notes
"""


def in_two_steps(seen):
    return FIX_HALF if "did not pass" in seen.text else FIX_DOUBLE


def test_edits_build_on_the_attempt_before_but_the_independent_arm_starts_afresh(lab):
    # The same answer twice: its verdict depends on the files that it meets.
    answer = "@@ -2 +2 @@\n-  echo $1\n+  echo $(($1 * 2))\n"
    looped, independent = run(calc_task(lab), lambda messages: answer, k=2, independent=True).episodes()
    assert [each.answer.count("+  echo") for each in looped.attempts] == [1, 2]
    assert "gave 15556" in looped.attempts[1].details[TESTS[1]]
    first, second = independent.attempts
    assert (first.answer, first.details, first.prompt) == (second.answer, second.details, second.prompt)


def test_every_history_shows_the_files_as_they_are(lab, server):
    server.respond = in_two_steps
    histories = ["full", "feedback-only", "masked", "best-so-far"]
    for episode in run(calc_task(lab), GPT, histories=histories, k=2).episodes():
        assert episode.attempts[1].passed
        assert episode.attempts[1].prompt[-1]["content"].endswith(block(DOUBLED, "calc.sh"))


def test_a_file_that_the_prompt_holds_whole_is_not_repeated(lab):
    for episode in run(calc_task(lab), lambda _: block(DOUBLED), histories=["full", "feedback-only"], k=2).episodes():
        assert "".join(message["content"] for message in episode.attempts[1].prompt).count(DOUBLED) == 1


def test_critics_get_masked_output_unless_they_are_blind(lab):
    def sighted(context):
        return f"{context.output}{context.answer}"

    def blind(context):
        return f"saw {context.output!r}"

    blind.blind = True
    episodes = run(calc_task(lab), lambda _: block(DOUBLED), critics=[sighted, blind, "raw-output"], k=2).episodes()
    seen, unseen, raw = (each.attempts[0].feedback for each in episodes)
    output = "FAILED half: half 7778 gave 7778, not 3889\nran run.sh in <time>"
    assert seen.startswith(f"{output}\ndiff --git a/calc.sh") and raw.endswith(output) and unseen == "saw ''"


def test_a_rerun_is_free_and_an_edit_to_the_workspace_voids_verdicts_but_not_answers(lab, server):
    server.respond = lambda seen: block(DOUBLED)
    lab.experiment([calc_task(lab)], k=2, critics=["raw-output"], independent=False)
    forecast = lab.run("--dry-run", "--format", "json").json
    assert forecast["new_calls"]["high"] == 2 and not server.seen
    lab.run()
    before = dict(feedback_lab.load("out")._run.manifest.tasks)
    lab.write("repo/__pycache__/x.pyc", "")
    assert lab.run("--dry-run", "--format", "json").json["new_calls"]["high"] == 0
    lab.run()
    assert len(server.seen) == 2 and feedback_lab.load("out")._run.manifest.tasks == before
    lab.write("repo/run.sh", RUNNER.replace("3889", "7778"))
    lab.run()
    assert len(server.seen) == 2 and [line["passed"] for line in lab.log()] == [True]
    assert feedback_lab.load("out")._run.manifest.tasks != before


def test_a_function_works_in_a_copy_and_its_diff_is_its_answer(lab):
    def agent(messages, workspace):
        with lab_log.open("a") as log:
            log.write(f"{workspace}\n")
        assert (workspace / "made").exists() and "```" not in messages[0]["content"]
        file = workspace / "calc.sh"
        file.write_text({STUB: DOUBLED, DOUBLED: GOOD}[file.read_text()])
        return Reply("I am done.", cost=0.5)

    def calls():
        result = run(task, Model("mine", function=agent, reuse_answers=True), k=2, histories=["full", "truncated"])
        for episode in result.episodes():
            first, second = episode.attempts
            assert second.passed and second.usage["actor"].cost == 0.5
            assert first.answer.startswith("diff --git a/calc.sh b/calc.sh") and "done" not in first.answer
        return (lab.folder / "calls").read_text().split()

    lab_log, task = lab.folder / "calls", calc_task(lab, setup="touch made")
    assert len(calls()) == len(calls()) == 2
    lab.write("repo/notes.txt", "The agent can read this, though no prompt shows it.")
    copies = calls()
    assert len(copies) == 4 and not any((lab.folder / each).exists() for each in copies)
    assert (lab.folder / "repo/calc.sh").read_text() == STUB


def test_an_agents_edits_outside_editable_are_refused(lab):
    moves = iter(
        [
            lambda folder: (folder / "run.sh").write_text("exit 0"),
            lambda folder: (folder / "conftest.py").write_text(""),
            lambda folder: (folder / "run.sh").rename(folder / "other.sh"),
            lambda folder: ((folder / "calc.sh").unlink(), (folder / "calc.sh").symlink_to("run.sh")),
        ]
    )

    def agent(messages, workspace):
        (workspace / "calc.sh").write_text(GOOD)
        next(moves)(workspace)

    [episode] = run(calc_task(lab), agent, k=4).episodes()
    for attempt, name in zip(episode.attempts, ["run.sh", "conftest.py", "other.sh", "calc.sh"], strict=True):
        assert met(attempt) == ["zero"] and f"the edit to {name} is refused" in attempt.details[TESTS[0]]


def test_a_command_line_agent_is_recorded_and_replays_in_another_folder(lab, monkeypatch):
    lab.write("agent.sh", SCRIPT).chmod(0o755)
    model = {"mine": {"command": ["./agent.sh", str(lab.folder / "calls")], "reuse_answers": True}}
    lab.experiment([calc_task(lab)], models=["mine"], model=model, critics=["raw-output"], independent=False)
    test = "def test_it(ablation):\n    assert next(ablation('experiment.toml').episodes()).attempts[1].passed\n"
    lab.write("test_it.py", test)
    assert run_pytest("test_it.py", "--feedback-record").ret == 0
    shutil.copytree(lab.folder, moved := lab.folder.with_name(f"{lab.folder.name}-moved"))
    monkeypatch.chdir(moved)
    assert run_pytest("test_it.py").ret == 0
    assert (lab.folder / "calls").read_text() == "call\n" * 2


def test_a_command_runs_each_time(lab):
    def calls(*flags):
        model = {"mine": {"command": ["sh", "agent.sh", str(lab.folder / "calls"), *flags]}}
        run(task, "mine", model=model, k=1)
        return (lab.folder / "calls").read_text().count("call")

    task = calc_task(lab)
    lab.write("agent.sh", SCRIPT)
    assert [calls(), calls(), calls("--fast")] == [1, 2, 3]


def test_an_agent_that_cannot_work_is_an_error_and_no_score(lab):
    def experiment(command):
        lab.experiment([calc_task(lab)], models=["mine"], model={"mine": {"command": command}}, independent=False)
        return lab.cli("run", "experiment.toml")

    assert "no-such-agent was not found" in experiment("no-such-agent {prompt}").words
    assert "no shell" in experiment("cat | tee").words
    assert "exited with status 4: Mend it." in experiment("sh -c 'head -1 $0; exit 4' {prompt_file}").words
    assert "use {prompt_file} or standard input" in experiment(["echo", "{prompt}" * 5000]).words
    with pytest.raises(InputError, match="only be the actor of tasks that are repositories"):
        run({"id": "t", "prompt": "Hello", "contains": "x"}, lambda messages, workspace: None)


def test_verify_grades_references_and_exported_answers(lab):
    attempts(task := calc_task(lab, reference=block(GOOD)), FIX_DOUBLE, FIX_HALF)
    lab.experiment([task])
    assert lab.cli("verify", "experiment.toml").out == "pass  calc  score 1.00\n"
    answers = lab.write("answers.jsonl", [*lab.log(), {"task": "calc", "answer": block("x\n", "run.sh")}])
    lines = lab.cli("verify", "experiment.toml", "--answers", answers, "--format", "jsonl").lines
    assert [line["passed"] for line in lines] == [False, True, False]
    assert "run.sh is refused" in json.dumps(lines[2]["details"])


def test_a_live_loop_gives_the_patch_of_its_best_attempt(lab):
    loop = Loop(model=saying(FIX_DOUBLE, block(f"exit 1\n{GOOD}")), critic="trimmed-output", k=2)
    outcome = loop.run(calc_task(lab))
    assert not outcome.passed and "+  echo $(($1 * 2))" in outcome.answer and "exit 1" not in outcome.answer


@pytest.mark.long
def test_a_cluster_gives_the_same_episodes(lab, server):
    from distributed import LocalCluster

    server.respond = in_two_steps
    lab.write("agent.sh", SCRIPT + "true\n")
    model = {"mine": {"command": ["sh", "agent.sh", str(lab.folder / "calls")]}}
    lab.experiment([calc_task(lab)], models=[GPT, "mine"], model=model, critics=["raw-output"], independent=False)
    lab.run(out="here")
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        lab.run("--cluster", cluster.scheduler_address)
    assert lab.untimed_log() == lab.untimed_log("here") and [line["passed"] for line in lab.log()] == [False, True] * 2


def test_show_gives_each_attempts_changes_file_by_file(lab):
    task = calc_task(lab, editable=["calc.sh", "notes.md"])
    attempts(task, f"calc.sh\n{FIX_DOUBLE}", "No idea.", f"calc.sh\n{FIX_HALF}\n{block('Done.' + chr(10), 'notes.md')}")
    _, first, second, third = lab.cli("show", "out", "calc").out.split("-- Attempt")
    assert "calc.sh, against the workspace:" in first and "+   echo $(($1 * 2))" in first
    assert "No file changed." in second and "| No idea." in second
    assert "+   echo $(($1 / 2))" in third and "+   echo $(($1 * 2))" not in third
    assert "notes.md, against the attempt before:\n  + Done." in third


def test_the_example_compares_two_outputs_and_two_histories_under_the_real_pytest(lab, server):
    shutil.copytree(ROOT / "examples/repository", lab.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("runs"))
    settings = (
        (lab.folder / "experiment.toml")
        .read_text()
        .replace("local/HuggingFaceTB/SmolLM2-360M-Instruct", "openai/small")
    )
    lab.write("experiment.toml", settings.replace('"tasks.jsonl"', '{ path = "tasks.jsonl", ids = ["labels"] }'))
    reference = json.loads((lab.folder / "tasks.jsonl").read_text().splitlines()[2])["reference"]
    wrong = block("def label(name, price):\n    return f'{name}: {price}'\n")
    server.respond = lambda seen: reference if len(seen.messages) == 5 else wrong
    most = lab.run("--dry-run", "--format", "json").json["new_calls"]["high"]
    lab.run()
    assert len(server.seen) == most == 9
    arms = {each.arm.partition("@")[0]: each.attempts for each in feedback_lab.load("out").episodes()}
    assert [each[-1].passed for each in arms.values()] == [True] * 4 + [False]
    size = {arm: len(str(each[2].prompt)) for arm, each in arms.items()}
    assert size["raw-output/full"] > size["trimmed-output/full"] > size["trimmed-output/masked"]
    assert all("'Tea: 2.5' == 'Tea: 2.50'" in arms[f"{c}-output/full"][0].feedback for c in ("raw", "trimmed"))
    assert arms["independent"][0].requirements == {
        "tests/tests.check_labels::test_a_price_with_cents": True,
        "tests/tests.check_labels::test_always_two_decimals": False,
    }


def test_rollback_puts_the_files_back_as_the_best_attempt_left_them(lab):
    spoiled, refused = block(STUB.replace("$1", "9"), "calc.sh"), block("exit 0\n", "run.sh")
    first, worse, _, mended = attempts(calc_task(lab), FIX_DOUBLE, spoiled, refused, FIX_HALF, histories=["rollback"])
    assert (met(first), met(worse), mended.passed) == (["double", "zero"], [], True)
    assert "echo 9" not in mended.answer and "echo 9" not in mended.prompt[-1]["content"]
    assert block(DOUBLED, "calc.sh") in mended.prompt[-1]["content"]
    assert "gave 9" not in mended.prompt[-1]["content"] and "gave 7778" in mended.prompt[-1]["content"]


def test_files_for_reading_only_are_shown_and_cannot_be_edited(lab):
    [attempt] = attempts(calc_task(lab, read_only=["*.sh"]), block("exit 0\n", "run.sh"))
    shown, _, editable = attempt.prompt[-1]["content"].partition("You may edit these files")
    assert "check zero" in shown and "double() {" not in shown and "double() {" in editable
    assert "the edit to run.sh is refused" in attempt.details[TESTS[0]]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"read_only": "runs.sh"}, "matches no file of the workspace. Did you mean 'run.sh'"),
        ({"read_only": "calc.sh"}, "which is editable"),
        ({"read_only": "../secret"}, "not inside the workspace"),
        ({"read_only": "run.sh", "held_out": ["half"]}, "run.sh, which holds the held-out test half"),
    ],
)
def test_files_that_cannot_be_shown(lab, keys, said):
    with pytest.raises(InputError, match=said):
        run(calc_task(lab, **keys), saying())
