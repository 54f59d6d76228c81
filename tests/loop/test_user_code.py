"""Users' checks, critics and agents that hang, raise, vary or share a name with another lab's."""

import asyncio
import threading

import pydantic
import pytest

import feedback_lab
from feedback_lab import Experiment, Model
from helpers.lab import GPT, untimed, word_tasks
from helpers.server import deterministic
from helpers.suites import BASELINE

ONE_ARM = {"k": 2, "independent": False}


def first_error(result):
    return result.data["errors"][0]["error"]


def says_no(messages):
    return "no"


@pytest.fixture
def hang():
    release = threading.Event()
    yield lambda _: release.wait(20) and "late"
    release.set()


def test_an_agent_that_hangs_costs_its_episode(lab, hang):
    result = feedback_lab.run(Experiment(word_tasks(2), [Model("slow", function=hang, timeout=0.2)], **ONE_ARM))
    assert "agent slow did not finish within 0.2 s" in first_error(result)


@pytest.mark.parametrize("part", ["check", "critic", "history strategy"])
def test_a_component_that_hangs_costs_its_episode(lab, hang, part):
    tasks = [{"id": "t", "prompt": "Go.", "requirements": [{"id": "slow", "python": hang}]}]
    parts = {"critic": {"critics": {"slow": hang}}, "history strategy": {"histories": {"slow": hang}}}.get(part, {})
    result = feedback_lab.run(Experiment(word_tasks(1) if parts else tasks, [says_no], timeout=0.2, **parts, **ONE_ARM))
    assert f"{part} slow did not finish within 0.2 s" in first_error(result)


def test_waiting_for_a_model_does_not_use_up_a_critics_time(lab):
    async def slow(messages):
        await asyncio.sleep(0.8 * (messages[0]["content"] == "Why?"))
        return "no"

    async def asks(context):
        return (await context.ask("Why?")).text

    assert feedback_lab.run(Experiment(word_tasks(1), [slow], critics=[asks], timeout=0.5, **ONE_ARM)).complete


async def two_opinions(context):
    async with asyncio.TaskGroup() as group:
        asked = [group.create_task(context.ask(f"Opinion {n} on {context.answer}")) for n in (1, 2)]
    return " ".join(each.result().text for each in asked)


@pytest.mark.slow
def test_a_critic_may_use_a_task_group_in_batches(lab, server):
    experiment = Experiment(word_tasks(3), [GPT], critics=[two_opinions], **ONE_ARM)
    batched, live = feedback_lab.run(experiment, "batched", batch=True), feedback_lab.run(experiment, "live")
    assert batched.complete and untimed(batched.rows("attempts")) == untimed(live.rows("attempts"))


@pytest.mark.parametrize("error", [asyncio.CancelledError, BaseException, SystemExit])
@pytest.mark.parametrize("part", ["critic", "agent", "check"])
def test_whatever_a_component_raises_costs_only_its_episode(lab, error, part):
    def raises(_):
        raise error

    tasks = [{"id": "t", "prompt": "Go.", "python": raises}] if part == "check" else word_tasks(1)
    model, critic = raises if part == "agent" else says_no, raises if part == "critic" else "verdict"
    assert error.__name__ in first_error(feedback_lab.run(Experiment(tasks, [model], critics=[critic], **ONE_ARM)))


def test_a_check_that_raises_a_validation_error_is_told_how_to_fail_the_answer(lab):
    def is_a_number(answer):
        return bool(pydantic.TypeAdapter(int).validate_json(answer))

    result = feedback_lab.run(Experiment([{"id": "t", "prompt": "Go.", "python": is_a_number}], [says_no], **ONE_ARM))
    assert "catch ValidationError and return (False, str(error))" in first_error(result)


@pytest.mark.parametrize(
    ("files", "critic"),
    [
        ({"mine.py": "import wording\ndef advise(c):\n    return wording.TEXT"}, "mine.py:advise"),
        ({"mine.py": "def advise(c):\n    from wording import TEXT\n    return TEXT"}, "mine.py:advise"),
        ({"mine.py": "from wording import TEXT\ndef advise(c):\n    return TEXT"}, "mine:advise"),
        ({"parts/mine.py": "import wording\ndef advise(c):\n    return wording.TEXT"}, "parts.mine:advise"),
    ],
)
def test_each_lab_gets_its_own_modules_as_they_are_now(lab, files, critic):
    for folder, text in (("a", "From A"), ("b", "From B"), ("a", "From A"), ("a", "Edited")):
        for name, source in {**files, "wording.py": f"TEXT = {text!r}"}.items():
            lab.write(f"{folder}/{name}", source)
        result = feedback_lab.run(
            Experiment(word_tasks(1), [says_no], critics=[critic], base=lab.folder / folder, **ONE_ARM)
        )
        assert result.rows("attempts")[0]["feedback"] == text


VARYING = """
import tempfile, time, uuid
def check(answer):
    return "alpha" in answer, {}
def critic(context):
    return {}
"""
BY_CHANCE = [
    'f"failed after {time.time() % 100:.6f}s"',
    'f"see {tempfile.mktemp()}/log.txt"',
    'f"request {uuid.uuid4()}"',
]


@pytest.mark.slow
@pytest.mark.parametrize("text", BY_CHANCE)
@pytest.mark.parametrize("critic", ["diagnostics", "mine.py:critic"])
def test_a_duration_or_a_temporary_path_changes_neither_the_figures_nor_the_bill(lab, server, text, critic):
    lab.write("mine.py", VARYING.format(text, text))
    lab.experiment(
        [{"id": f"t{n}", "prompt": f"Go {n}.", "python": "mine.py:check"} for n in range(8)], critics=[critic]
    )
    lab.run()
    log, calls = lab.log(), len(server.seen)
    lab.run()
    assert (lab.log(), len(server.seen)) == (log, calls)


@pytest.mark.slow
def test_a_recording_with_such_text_replays(lab, server, pytester):
    lab.write("mine.py", VARYING.format(BY_CHANCE[0], "1"))
    lab.experiment([{"id": f"t{n}", "prompt": f"Go {n}.", "python": "mine.py:check"} for n in range(8)])
    suite = lab.write("test_it.py", BASELINE)
    server.respond = deterministic
    for flags in (["--feedback-record", "--feedback-update"], []):
        pytester.runpytest_subprocess(suite, "--rootdir", lab.folder, *flags).assert_outcomes(passed=1)


def test_any_other_change_in_a_checks_text_is_named(lab):
    def reads_a_file(answer):
        return False, f"wanted {(lab.folder / 'word.txt').read_text()}"

    experiment = Experiment([{"id": "t", "prompt": "Go.", "python": reads_a_file}], [says_no], **ONE_ARM)
    for word in ("apple", "pear"):
        lab.write("word.txt", word)
        result = feedback_lab.run(experiment)
    assert "wanted pear" in result.rows("attempts")[0]["feedback"]
    assert any(all(part in each for part in ("reads_a_file", "apple", "pear")) for each in result.data["warnings"])
