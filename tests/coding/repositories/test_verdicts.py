"""What the project's own command decides, run in the real sandbox."""

import pytest

import feedback_lab
from feedback_lab.analysis.transitions import regressions
from feedback_lab.errors import InputError
from helpers.repositories import (
    DOUBLED,
    FIX_HALF,
    GOOD,
    NO_BUILD,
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

GREEN = "<testsuite>" + "".join(f'<testcase classname="calc" name="{n}"/>' for n in ("zero", "double", "half"))
GREEN += "</testsuite>"


def test_each_test_is_a_requirement_and_an_answer_that_does_not_build_breaks_those_that_passed(lab):
    answers = block(NO_BUILD), block(DOUBLED), block(NO_BUILD), block(GOOD)
    [episode] = run(calc_task(lab), saying(*answers), k=4).episodes()
    assert all(list(each.requirements) == TESTS for each in episode.attempts)
    assert [met(each) for each in episode.attempts] == [[], ["double", "zero"], [], ["double", "half", "zero"]]
    assert list(regressions(episode)) == [(3, TESTS[0]), (3, TESTS[2])]
    assert "Syntax error" in episode.attempts[0].feedback and episode.attempts[3].passed
    assert sorted(path.name for path in (lab.folder / "repo").iterdir()) == ["calc.sh", "run.sh"]
    assert (lab.folder / "repo/calc.sh").read_text() == STUB


def test_the_reference_gives_the_tests_of_a_workspace_that_does_not_build(lab):
    [attempt] = attempts(calc_task(lab, NO_BUILD, reference=block(GOOD)), block(f"HIDE=half\n{GOOD}"))
    assert list(attempt.requirements) == TESTS and met(attempt) == ["double", "zero"]


def test_with_no_reference_a_test_that_was_seen_once_may_not_vanish(lab):
    answers = (
        block(NO_BUILD + "#\n"),
        block(DOUBLED),
        block(f"HIDE=half\n{DOUBLED}"),
        block(f"SKIP=half\n{DOUBLED}", "calc.sh"),
    )
    first, *rest = attempts(calc_task(lab, NO_BUILD), *answers, block(GOOD, "calc.sh"))
    assert first.requirements == {"tests": False}
    assert [each.passed for each in rest] == [False, False, False, True]


def test_doubtful_results_are_never_a_pass(lab):
    doubts = {
        "exit 0": "wrote no junit.xml",
        ": > junit.xml; exit 0": "junit.xml is empty",
        "echo '<testsuite/>' > junit.xml; exit 0": "no longer hold it",
        f"echo '{GREEN[:-3]}' > junit.xml; exit 0": "not well-formed",
        "ln -sf old.xml junit.xml; exit 0": "wrote no junit.xml",
        "SKIP=half": "was skipped",
        "HIDE=half": "no longer hold it",
        "status=3": "exited with status 3",
    }
    lab.write("repo/junit.xml", GREEN)
    lab.write("repo/old.xml", GREEN)
    task = calc_task(lab, editable=["calc.sh", "*.xml"], setup="cp old.xml junit.xml")
    forged = block("exit 0\n", "calc.sh") + "\n" + block(f"{GREEN}\n", "junit.xml")
    found = attempts(task, forged, *(block(f"{GOOD}{line}\n", "calc.sh") for line in doubts))
    assert not any(each.passed for each in found)
    for attempt, message in zip(found, ["junit.xml is refused", *doubts.values()], strict=True):
        assert message in " ".join(attempt.details.values())


def test_a_threshold_forgives_a_failing_test_but_not_a_failing_command_or_a_refused_edit(lab):
    task = calc_task(lab, threshold=0.3)
    found = attempts(task, block("x\n", "run.sh"), block(f"{GOOD}status=3\n"), block(DOUBLED, "calc.sh"))
    assert [each.passed for each in found] == [False, False, True]


def test_a_failing_command_is_not_repaired_by_a_failing_test(lab):
    lint = block(f"{GOOD}status=3\n")
    found = attempts(calc_task(lab), lint, block(DOUBLED, "calc.sh"), lint, block(GOOD, "calc.sh"))
    assert [each.requirements["tests"] for each in found] == [False, False, False, True]


def test_a_hang_is_a_timeout(lab):
    [attempt] = attempts(calc_task(lab), block(f"{GOOD}trap 'sleep 60' EXIT\n"), sandbox={"command_timeout": 1})
    assert not met(attempt) and "test timeout" in attempt.incidents


def test_with_no_results_the_exit_status_is_the_one_requirement(lab):
    first, second = attempts(calc_task(lab, junit=None), block(DOUBLED), block(GOOD))
    assert (first.requirements, second.requirements) == ({"tests": False}, {"tests": True})
    assert "half 7778 gave 7778" in first.feedback


def test_tap_is_recognised_and_then_an_exit_status_is_not_enough(lab):
    command = '. ./calc.sh; echo 1..2; echo ok 1 - loads; [ $(half 4) = 2 ] || printf "not "; echo ok 2 - half'
    found = attempts(calc_task(lab, junit=None, command=command), block(DOUBLED), block(f"exit 0\n{GOOD}"), block(GOOD))
    assert [met(each) for each in found] == [["tests/loads"], [], ["tests/half", "tests/loads"]]


def test_an_edit_that_does_not_apply_breaks_nothing_and_every_critic_says_why(lab):
    answers = block(DOUBLED), FIX_HALF.replace("echo $1", "echo $2"), "", block("exit 0\n", "run.sh"), FIX_HALF
    [episode] = run(calc_task(lab), saying(*answers), k=5, critics=["verdict"]).episodes()
    first, *refused, last = episode.attempts
    assert not list(regressions(episode)) and last.passed
    for attempt, message in zip(refused, ["no line `echo $2`", "holds no edit", "run.sh is refused"], strict=True):
        assert (attempt.requirements, attempt.answer) == (first.requirements, first.answer)
        assert "edit not applied" in attempt.incidents
        assert message in attempt.feedback and attempt.feedback.endswith(first.feedback)


@pytest.mark.parametrize("held", [{"held_out": ["half"]}, {}], ids=["named", "a share"])
def test_held_out_tests_reach_no_feedback(lab, held):
    def everything(context):
        return repr((context.output, context.findings))

    task, wrong = calc_task(lab, **held), block("double() { echo 1; }\nhalf() { echo 1; }\n")
    critics = {"raw-output": "raw-output", "all": everything}
    for episode in run(task, lambda messages: wrong, k=2, critics=critics, hold_out=0 if held else 0.34).episodes():
        first = episode.attempts[0]
        [hidden] = first.held_out
        assert first.details[hidden] not in first.feedback and hidden.rpartition("/")[2] not in first.feedback
        assert len(first.requirements) == 2 and all(first.details[n] in first.feedback for n in first.requirements)


def test_a_held_out_test_does_not_decide_the_pass(lab):
    [attempt] = attempts(calc_task(lab, held_out=["calc::h*"]), block(DOUBLED))
    assert attempt.passed and attempt.held_out == {TESTS[1]: False}


def test_a_program_that_the_answer_is_to_write_is_no_missing_tool(lab):
    task = calc_task(lab, editable=["tool.py"], command="python -S -m tool", junit=None)
    assert attempts(task, block("print(1)\n"))[0].passed


def test_unsound_tasks_are_flagged(lab):
    lab.write("solved/calc.sh", GOOD)
    lab.write("solved/run.sh", RUNNER)
    flaws = {
        "the reference fails tests/calc::half: half 7778 gave 7778": {"reference": block(DOUBLED)},
        "the reference cannot be applied: the edit to run.sh is refused": {"reference": block(GOOD, "run.sh")},
        "its tests pass with no edit": {"workspace": "solved"},
        "its tests run, but the command wrote no other.xml": {"junit": "other.xml", "command": "echo 2 failed; false"},
        "held_out names no test 'halve'": {"held_out": ["halve"]},
        "every test is held out": {"held_out": ["calc::*"]},
    }
    with pytest.raises(InputError, match="Every task") as refusal:
        tasks = [calc_task(lab, id=f"t{number}", **keys) for number, keys in enumerate(flaws.values())]
        feedback_lab.run(feedback_lab.Experiment(tasks, [saying()]), "out")
    for problem, flaw in zip(refusal.value.problems[1:], flaws, strict=True):
        assert flaw in problem


@pytest.mark.parametrize(
    "keys", [{"command": "no-such-runner"}, {"command": "python -S -m no_such_runner"}, {"setup": "false"}]
)
def test_a_missing_tool_stops_the_run_before_any_call(lab, server, keys):
    lab.experiment([calc_task(lab, **keys)])
    output = lab.cli("run", "experiment.toml")
    assert output.status == 2 and "task calc" in output.err and not server.seen
