import shutil

import pytest

import feedback_lab
from feedback_lab import Experiment
from feedback_lab.analysis.causes import STATUSES, fates, returned_at
from feedback_lab.critics import Diagnostics
from feedback_lab.history_strategies import Summarized, Truncated
from feedback_lab.reports.failures import main_cause
from feedback_lab.types import Attempt, Episode, as_messages
from helpers.lab import ROOT, Lab

REQUIREMENTS = [{"id": "window", "contains": "30 days"}, {"id": "apology", "contains": "Sorry"}]
TASKS = [{"id": f"t{n}", "prompt": f"Reply to customer {n}.", "requirements": REQUIREMENTS} for n in range(3)]


async def obeys(messages):
    told = " ".join(each["content"] for each in messages if each["role"] == "user")
    return " ".join(["Dear customer.", *(phrase for phrase in ("30 days", "Sorry") if phrase in told)])


async def ignores_the_apology(messages):
    return (await obeys(messages)).replace("Sorry", "")


async def omits_the_apology(context):
    return "Tell them about the 30 days." if not context.findings[0].satisfied else "Be warmer."


async def forgets_the_apology(messages):
    return "The reply must give the 30 days."


def run(folder, actor=obeys, critic="diagnostics", history="full", tasks=TASKS, **settings):
    settings = {"k": 3, "independent": False, **settings}
    return feedback_lab.run(
        Experiment(tasks, {"m": actor}, critics={"c": critic}, histories={"h": history}, **settings), folder
    )


WORDS = ("requirement", "description")


def counts(arm):
    rows = {row["requirement"]: row for row in arm["requirements"]}
    return {name: {key: n for key, n in row.items() if n and key not in WORDS} for name, row in rows.items()}


@pytest.mark.parametrize("settings", [{}, {"layout": "single", "horizon": True}], ids=["chat", "single"])
@pytest.mark.parametrize(
    ("design", "status", "words"),
    [
        ({"critic": omits_the_apology}, "in_prompt", "never repaired."),
        ({"actor": ignores_the_apology}, "in_prompt", "never repaired."),
        ({"history": Summarized(model=forgets_the_apology)}, "summarized", "a summary stood in for the feedback."),
        (
            {"actor": ignores_the_apology, "history": Summarized(1, model=forgets_the_apology)},
            "in_prompt",
            "never repaired.",
        ),
    ],
)
def test_the_counts_say_where_the_feedback_was_and_not_what_it_meant(tmp_path, design, settings, status, words):
    [arm] = run(tmp_path, **design, **settings).data["arms"]
    assert counts(arm) == {
        "apology": {"failed_at_first": 3, "still_failing": 3, "never_repaired": 3, status: 3},
        "window": {"failed_at_first": 3, "repaired": 3},
    }
    assert main_cause(arm).endswith(
        words
    ) and "have 3 failed checks in all. The commonest cause, for 3 of them, is that a fault was never" in main_cause(
        arm
    )


def test_an_actor_that_swings_is_counted_as_relapsing_under_any_history(tmp_path):
    async def heeds_only_the_latest(messages):
        return await obeys(messages[-1:])

    for history, status in (("truncated", "not_in_prompt"), ("full", "in_prompt")):
        result = run(tmp_path, heeds_only_the_latest, Diagnostics(limit=1), history, k=5)
        [arm] = result.data["arms"]
        assert counts(arm) == {
            "window": {"failed_at_first": 3, "still_failing": 3, "relapsed": 3, status: 3, "swung": 3},
            "apology": {"failed_at_first": 3, "repaired": 3, "swung": 3},
        }
        totals = arm["requirement_totals"]
        assert (totals["revised_episodes"], totals["returned_episodes"], totals["swinging_episodes"]) == (3, 3, 3)
        assert returned_at(next(result.episodes())) == 4


@pytest.mark.parametrize("layout", ["chat", "single"])
def test_neither_the_task_nor_an_old_answer_counts_as_feedback_that_arrived(tmp_path, layout):
    def without_feedback(context):
        answer = {"role": "assistant", "content": context.turns[-1].answer}
        return [*context.messages, answer, {"role": "user", "content": "Again."}]

    tasks = [{"id": "t", "prompt": 'Write a reply that contains "Sorry".', "requirements": REQUIREMENTS[1:]}]
    result = run(tmp_path, lambda messages: "Write", lambda context: "Write", without_feedback, tasks, layout=layout)
    assert result.data["arms"][0]["requirement_totals"]["not_in_prompt"] == 1


def test_feedback_cut_to_fit_is_not_there_word_for_word(tmp_path):
    def long_feedback(context):
        return f"Tell them about the 30 days.\n{'Hmm. ' * 200}\nSay Sorry.\n{'Hmm. ' * 200}"

    [arm] = run(tmp_path, lambda messages: "No.", long_feedback, Truncated(max_tokens=100)).data["arms"]
    assert arm["requirement_totals"]["not_in_prompt"] == 6


def test_the_feedback_is_that_on_the_answer_that_was_revised(tmp_path):
    async def gets_worse(messages):
        return "30 days" if len(messages) == 1 else "No."

    result = run(tmp_path, gets_worse, lambda context: f"Feedback {context.attempt}.", "best-so-far")
    assert counts(result.data["arms"][0])["apology"]["in_prompt"] == 3


def episode(*verdicts):
    """Each prompt holds only the latest feedback."""
    attempts = [
        Attempt(False, 0, {} if met is None else {"x": met}, feedback=f"({n})", prompt=as_messages(f"({n - 1})"))
        for n, met in enumerate(verdicts, 1)
    ]
    return Episode("a", "t", 1, attempts)


@pytest.mark.parametrize(
    ("verdicts", "fate"),
    [
        ((False, True, True), ("repaired", 2, None, False)),
        ((False, True, False, True), ("repaired", 4, None, True)),
        ((True, True, False), ("broken", 3, None, False)),
        ((True, False, True, False), ("broken", 4, None, True)),
        ((True, False, True), ("restored", 3, None, True)),
        ((False, False, False), ("never_repaired", 3, "in_prompt", False)),
        ((False, None, False), ("never_repaired", 3, "not_in_prompt", False)),
        ((False, True, False, False), ("relapsed", 3, "not_in_prompt", True)),
        ((False,), ("never_repaired", 1, "no_feedback", False)),
        ((None, None, False), ("never_repaired", 3, "no_feedback", False)),
        ((False, None, True), ("repaired", 3, None, False)),
    ],
)
def test_a_fate_follows_from_the_verdicts(verdicts, fate):
    assert fates(episode(*verdicts)) == [("x", *fate)]


def test_the_independent_arm_has_no_feedback_and_an_imported_log_has_no_prompts(lab):
    loop, independent = sorted(
        run("out", ignores_the_apology, independent=True).data["arms"], key=lambda arm: arm["independent"]
    )
    assert (independent["requirement_totals"]["no_feedback"], main_cause(independent)) == (6, None)
    assert loop["requirement_totals"]["in_prompt"] == 3
    assert loop in lab.report(lab.imported(lab.log(), 3, "whole"))["arms"]
    guessed = [{**line, "feedback_status": None, "causes": {"apology": ["told", 3]}} for line in lab.log()]
    [imported] = [arm for arm in lab.report(lab.imported(guessed, 3))["arms"] if not arm["independent"]]
    assert counts(imported)["apology"] == {"failed_at_first": 3, "still_failing": 3, "never_repaired": 3, "unknown": 3}


@pytest.mark.parametrize("sample", ["format-1-wide", "format-2-wide"])
def test_an_older_run_gets_its_counts_from_its_prompts_and_they_add_up(lab, sample):
    shutil.copytree(ROOT / "tests" / "stored" / sample / "run", "old")
    result = feedback_lab.load("old")
    with_prompts = [fates(each) for each in result.episodes()]
    assert [fates(each) for each in result.episodes(prompts=False)] == with_prompts
    found = {fate.feedback for each in with_prompts for fate in each}
    assert "in_prompt" in found and found <= {None, *STATUSES} - {"unknown"}
    for arm in result.data["arms"]:
        rows, totals = arm["requirements"], arm["requirement_totals"]
        for row in rows:
            assert row["failed_at_first"] == row["repaired"] + row["still_failing"]
            assert row["still_failing"] == row["never_repaired"] + row["relapsed"] == sum(map(row.get, STATUSES))
        assert all(
            totals[key] == sum(row[key] for row in rows) for key in rows[0].keys() - {"requirement", "description"}
        )


@pytest.fixture(scope="module")
def omitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    more = [{"id": name, "contains": name} for name in ("x-ray", "yankee", "zulu")]
    tasks = [{**TASKS[0], "requirements": REQUIREMENTS + more}, *TASKS[1:]]
    run(folder, critic=omits_the_apology, tasks=tasks)
    return lambda command, *flags: Lab(folder).cli(command, folder, *flags)


def test_reports_give_each_arms_worst_requirements_and_say_that_there_are_more(omitted):
    words = omitted("report").words
    assert '- apology (Contains "Sorry") 3 0 3 0 0' in words
    assert "its 3 worst requirements" in words and "zulu" not in words
    assert "never repaired" in omitted("report", "--format", "markdown").out


def test_show_lists_the_episodes_behind_a_count_and_gives_each_its_cause(omitted):
    lines = omitted("show", "--count", "never-repaired", "--requirement", "apology").out.splitlines()
    assert [line.split()[0] for line in lines] == ["t0", "t1", "t2"]
    assert len(omitted("show", "--count", "never-repaired").out.splitlines()) == 6
    assert omitted("show", "--count", "returned").out == "This count is 0.\n"
    assert "apology, never repaired by attempt 3; the feedback was in the prompt" in omitted("show", "t1").out


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ((), "either a TASK"),
        (("t0", "--count", "relapsed"), "either a TASK"),
        (("--count", "never-repared"), "never-repaired"),
        (("--count", "relapsed", "--requirement", "apolog"), "apology"),
        (("t0", "--requirement", "apology"), "goes with --count"),
    ],
)
def test_show_explains_a_wrong_choice(omitted, flags, advice):
    output = omitted("show", *flags)
    assert output.status == 2 and advice in output.words
