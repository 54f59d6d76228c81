import shutil

import pytest

import feedback_lab
from feedback_lab import Experiment
from feedback_lab.analysis.causes import CAUSES, fates, returned_at
from feedback_lab.critics import Diagnostics
from feedback_lab.history_strategies import Summarized, Truncated
from feedback_lab.reports.failures import main_cause
from feedback_lab.types import Attempt, Episode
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


def counts(arm):
    rows = {row["requirement"]: row for row in arm["requirements"]}
    return {name: {key: n for key, n in row.items() if n and key != "requirement"} for name, row in rows.items()}


@pytest.mark.parametrize("settings", [{}, {"layout": "single", "horizon": True}], ids=["chat", "single"])
@pytest.mark.parametrize(
    ("design", "cause", "words"),
    [
        ({"critic": omits_the_apology}, "never_raised", "the feedback never raised"),
        ({"history": Summarized(model=forgets_the_apology)}, "dropped", "the history dropped"),
        ({"actor": ignores_the_apology}, "told", "the actor was told"),
        ({"actor": ignores_the_apology, "critic": "raw"}, "told", "the actor was told"),
    ],
)
def test_a_planted_cause_is_named(tmp_path, design, settings, cause, words):
    [arm] = run(tmp_path, **design, **settings).data["arms"]
    assert counts(arm) == {
        "apology": {"failed_at_first": 3, "still_failing": 3, cause: 3},
        "window": {"failed_at_first": 3, "repaired": 3},
    }
    assert words in main_cause(arm) and "3 of the 3 requirements" in main_cause(arm)


def test_an_actor_that_swings_is_counted_as_relapsing_under_any_history(tmp_path):
    async def heeds_only_the_latest(messages):
        return await obeys(messages[-1:])

    for history in ("truncated", "full"):
        result = run(tmp_path, heeds_only_the_latest, Diagnostics(limit=1), history, k=5)
        [arm] = result.data["arms"]
        assert counts(arm) == {
            "window": {"failed_at_first": 3, "still_failing": 3, "relapsed": 3, "swung": 3},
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
    result = run(tmp_path, lambda messages: "sorry", history=without_feedback, tasks=tasks, layout=layout)
    assert result.data["arms"][0]["requirement_totals"]["dropped"] == 1


def test_feedback_cut_to_fit_drops_only_what_was_cut(tmp_path):
    def long_feedback(context):
        return f"Tell them about the 30 days.\n{'Hmm. ' * 200}\nSay Sorry.\n{'Hmm. ' * 200}"

    [arm] = run(tmp_path, lambda messages: "No.", long_feedback, Truncated(max_tokens=100)).data["arms"]
    assert (counts(arm)["window"].get("told"), counts(arm)["apology"].get("dropped")) == (3, 3)


def episode(*verdicts, feedback="Your answer did not pass.", rubric=None, arm="a"):
    attempts = [
        Attempt(False, 0, {} if met is None else {"x": met}, feedback=feedback if n < len(verdicts) else None)
        for n, met in enumerate(verdicts, 1)
    ]
    return Episode(arm, "t", 1, attempts, rubric=rubric or {})


@pytest.mark.parametrize(
    ("verdicts", "fate"),
    [
        ((False, True, True), ("repaired", 2, None, False)),
        ((False, True, False, True), ("repaired", 4, None, True)),
        ((True, True, False), ("broken", 3, None, False)),
        ((True, False, True, False), ("broken", 4, None, True)),
        ((True, False, True), ("restored", 3, None, True)),
        ((False, False, False), ("still_failing", 2, "never_raised", False)),
        ((False,), ("still_failing", 1, "no_feedback", False)),
        ((None, None, False), ("still_failing", 3, "no_feedback", False)),
        ((False, None, True), ("repaired", 3, None, False)),
    ],
)
def test_a_fate_follows_from_the_verdicts(verdicts, fate):
    assert fates(episode(*verdicts)) == [("x", *fate)]


@pytest.mark.parametrize(
    ("description", "feedback", "raised"),
    [
        ("Names the deadline", "What went well:\n- Names the deadline\n\nTo change:\n- Be warmer", False),
        ("Names the deadline", "What went well:\n- Warm\n\nTo change:\n- Names the deadline", True),
        ("Names the deadline", "Passed: Names the deadline. Failed: Is warm.", False),
        ("Names the deadline", "[x] Names the deadline", False),
        ("Names the deadline", "The deadline is fine, but be warmer.", False),
        ("Names the deadline", "The tone is good, but where is the deadline?", True),
        ("The total is correct", "- The total is correct", True),
        ("Has at most 50 words", "Keep it under 50 words.", True),
        ("Has at most 50 words", "Too short.", False),
        ("说明退款期限", "没有提到退款期限。", True),
        ("说明退款期限", "语气太生硬。", False),
        ("assert add(1, 2) == 3", "Your answer did not pass.", False),
        ("assert total([]) == 0", "Empty input crashes the loop.", None),
        ("", "The greeting sounds cold.", None),
        ("Names the deadline", None, None),
    ],
)
def test_what_counts_as_raising_a_requirement(description, feedback, raised):
    """With no prompts, one that was raised is unknown too, but at the last attempt."""
    [fate] = fates(episode(False, False, feedback=feedback, rubric={"x": [description, ""]}))
    expected = {True: ("unknown", 2), False: ("never_raised", 1), None: ("unknown", 1)}
    assert (fate.cause, fate.attempt) == expected[raised]


def test_checks_that_say_the_same_are_not_raised_by_each_others_feedback(tmp_path):
    requirements = [{"id": "a", "regex": "alpha"}, {"id": "b", "regex": "bravo"}]
    tasks = [{"id": "t", "prompt": "Write.", "requirements": requirements}]
    [arm] = run(tmp_path, critic=Diagnostics(limit=1), tasks=tasks).data["arms"]
    assert (counts(arm)["a"].get("told"), counts(arm)["b"].get("never_raised")) == (1, 1)


def test_the_independent_arm_has_no_feedback_and_an_imported_log_has_no_prompts(lab):
    loop, independent = sorted(
        run("out", ignores_the_apology, independent=True).data["arms"], key=lambda arm: arm["independent"]
    )
    assert (independent["requirement_totals"]["no_feedback"], main_cause(independent)) == (6, None)
    assert loop["requirement_totals"]["told"] == 3
    without_causes = [{**line, "causes": None} for line in lab.log()]
    [imported] = [arm for arm in lab.report(lab.imported(without_causes, 3))["arms"] if not arm["independent"]]
    assert counts(imported)["apology"] == {"failed_at_first": 3, "still_failing": 3, "unknown": 3}
    assert main_cause(imported) is None


def test_an_older_run_gets_its_causes_from_its_prompts_and_they_add_up(lab):
    shutil.copytree(ROOT / "tests" / "stored" / "format-1-wide" / "run", "old")
    result = feedback_lab.load("old")
    with_prompts = [fates(each) for each in result.episodes()]
    assert [fates(each) for each in result.episodes(prompts=False)] == with_prompts
    assert {"told", "dropped", "never_raised"} <= {fate.cause for each in with_prompts for fate in each}
    for arm in result.data["arms"]:
        rows, totals = arm["requirements"], arm["requirement_totals"]
        for row in rows:
            assert row["failed_at_first"] == row["repaired"] + row["still_failing"]
            assert row["still_failing"] == sum(row[cause] for cause in CAUSES)
        assert all(totals[key] == sum(row[key] for row in rows) for key in rows[0].keys() - {"requirement"})


@pytest.fixture(scope="module")
def omitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    more = [{"id": name, "contains": name} for name in ("x-ray", "yankee", "zulu")]
    tasks = [{**TASKS[0], "requirements": REQUIREMENTS + more}, *TASKS[1:]]
    run(folder, critic=omits_the_apology, tasks=tasks)
    return lambda command, *flags: Lab(folder).cli(command, folder, *flags)


def test_reports_give_each_arms_worst_requirements_and_say_that_there_are_more(omitted):
    words = omitted("report").words
    assert "- apology 3 0 3 3 never raised 0" in words
    assert "its 3 worst requirements" in words and "zulu" not in words
    assert "3 never raised" in omitted("report", "--format", "markdown").out


def test_show_lists_the_episodes_behind_a_count_and_gives_each_its_cause(omitted):
    lines = omitted("show", "--count", "never-raised", "--requirement", "apology").out.splitlines()
    assert [line.split()[0] for line in lines] == ["t0", "t1", "t2"]
    assert len(omitted("show", "--count", "never-raised").out.splitlines()) == 6
    assert omitted("show", "--count", "returned").out == "This count is 0.\n"
    assert "apology, still failing: the feedback never raised it" in omitted("show", "t1").out


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ((), "either a TASK"),
        (("t0", "--count", "told"), "either a TASK"),
        (("--count", "never-rased"), "never-raised"),
        (("--count", "told", "--requirement", "apolog"), "apology"),
        (("t0", "--requirement", "apology"), "goes with --count"),
    ],
)
def test_show_explains_a_wrong_choice(omitted, flags, advice):
    output = omitted("show", *flags)
    assert output.status == 2 and advice in output.words


@pytest.mark.long
def test_paraphrases_are_read_as_well_as_the_manual_says(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.planted_causes import found_causes

    manual = (ROOT / "docs" / "failures.md").read_text()
    for planted, causes in found_causes("fresh", tmp_path).items():
        right = sum(cause == planted.cause for cause in causes.values())
        assert f"| {planted.label} | `{planted.cause}` | {right} of {len(causes)} |" in manual
