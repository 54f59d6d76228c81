"""Critics and histories that are put together in the experiment file: limits, parts, sweeps and going back."""

import pytest

import feedback_lab
from feedback_lab import Experiment
from helpers.lab import GPT, word_tasks

GRAVE = {
    "id": "t",
    "prompt": "Go.",
    "requirements": [
        {"contains": "light"},
        {"contains": "heavy", "weight": 5},
        {"contains": "vital", "critical": True},
        {"not_contains": "rude"},
    ],
}


def episodes(answers, tasks=None, **settings):
    """The actor gives these answers in turn. As a critic or a summariser, it repeats its prompt."""

    def actor(messages):
        asked = messages[-1]["content"]
        if asked.startswith("<task>") or "Summarise" in asked:
            return f"ASKED {asked}"
        said.append(answers[min(len(said), len(answers) - 1)])
        return said[-1]

    said = []
    experiment = Experiment(tasks or word_tasks(1), [actor], **{"independent": False, "k": len(answers), **settings})
    return list(feedback_lab.run(experiment, "out").episodes())


@pytest.mark.parametrize(
    "table",
    [
        *({"type": kind} for kind in ("diagnostics", "raw", "keep-passing", "llm-rubric", "llm-keep-passing")),
        *({"type": kind} for kind in ("reflection", "explanation")),
        {"type": "template", "text": "{{ failed | map(attribute='description') | join('; ') }}"},
        {"type": "combined", "parts": ["diagnostics", "llm-rubric"]},
    ],
    ids=lambda table: table["type"],
)
def test_a_limit_keeps_the_gravest_failures_and_lists_them_first(lab, table):
    [episode] = episodes(["No.", "No."], [GRAVE], critics=["mine"], critic={"mine": {**table, "limit": 2}})
    feedback = episode.attempts[0].feedback
    assert 0 <= feedback.index("vital") < feedback.index("heavy") and "light" not in feedback


def test_keep_passing_says_what_to_keep(lab):
    [episode] = episodes(["alpha", "alpha"], critics=["keep-passing"])
    assert episode.attempts[0].feedback.endswith('\n\nIt met these, so keep them as they are:\n- Contains "alpha"')


def test_each_part_of_a_combined_critic_sees_only_what_it_would_see_alone(lab):
    lab.write("own.py", "def tell(context):\n    return f'It is {open(\"gold.txt\").read()}.'")
    task = {**word_tasks(1)[0], "reference": "alpha bravo charlie Mount Kosciuszko"}
    lab.write("gold.txt", task["reference"])
    tables = {"all": {"type": "combined", "parts": ["diagnostics", "llm-blind", "own.py:tell"]}}
    [episode] = episodes(["alpha", "alpha"], [task], critics=["all"], critic=tables)
    listed, _, reviewed = episode.attempts[0].feedback.partition("ASKED")
    assert "bravo" in listed and "bravo" not in reviewed
    assert reviewed.endswith("It is [hidden].")
    assert episode.attempts[0].feedback.count("Your answer did not pass.") == 1


def test_rollback_goes_back_and_says_what_the_discarded_revisions_broke(lab):
    [episode] = episodes(["alpha bravo", "alpha", "charlie", "alpha bravo charlie"], designs=["rollback"])
    assert [each.revises for each in episode.attempts] == [None, None, 1, 1]
    third, fourth = ([message["content"] for message in each.prompt] for each in episode.attempts[2:])
    assert third[1] == fourth[1] == "alpha bravo"
    assert (
        'A revision of this answer was discarded, for breaking what you must keep:\n- Contains "bravo"\n\n' in third[2]
    )
    assert "2 revisions" in fourth[2] and 'keep:\n- Contains "bravo"\n- Contains "alpha"' in fourth[2]


def test_the_hybrid_masks_until_its_budget_and_only_then_summarises(lab):
    answers = [f"{'word ' * 60}{number}" for number in range(5)]
    [episode] = episodes(answers, histories=["hybrid"], history={"hybrid": {"budget": 300}})
    assert ["history" in each.usage for each in episode.attempts] == [False, False, False, True, True]
    assert "Its feedback is left out" in episode.attempts[2].prompt[2]["content"]
    assert [message["content"] for message in episode.attempts[4].prompt][1] == answers[3]


def test_a_budget_that_leaves_nothing_of_the_answer_is_reported(lab, server):
    server.respond = lambda seen: "A long answer. " * 30
    lab.experiment(2, histories=["truncated"], history={"truncated": {"max_tokens": [50, 400]}}, independent=False)
    assert "to be revised: 4 revisions under truncated(max_tokens=50)" in lab.run().words


MINE = """
tasks = "tasks.jsonl"
models = ["openai/gpt-6-luna"]
critics = ["diagnostics", "mine"]
histories = ["rollback", "truncated"]
k = 8

[critic.mine]
type = "combined"
parts = ["keep-passing", "llm-rubric"]
limit = 2

[history.truncated]
last = [1, 2, 3, 4, 5, 6]
"""


def test_a_design_of_parts_and_six_sizes_take_under_twenty_lines(lab, server):
    lab.write("tasks.jsonl", word_tasks(2))
    lab.write("experiment.toml", MINE)
    lab.run()
    names = [arm["name"] for arm in lab.report()["arms"]]
    assert len(MINE.splitlines()) < 20 and len(names) == 2 * 7 + 1
    assert {f"mine/rollback@{GPT}", f"diagnostics/truncated(last=6)@{GPT}"} < set(names)
    assert lab.cli("compare", "out", "mine/rollback", "diagnostics/truncated(last=6)").status == 0
    assert feedback_lab.Loop.load("experiment.toml", "mine/truncated(last=2)").run(word_tasks(1)[0]).attempts


OWN = """
from dataclasses import dataclass
@dataclass
class Own:
    words: list[str]
    anything: object = None
    times: int = 1
    def __call__(self, context):
        return " ".join(self.words) * self.times
"""


@pytest.mark.parametrize(
    ("table", "names"),
    [
        (
            {"type": "diagnostics", "limit": [1, 2], "details": [False]},
            ["c(limit=1,details=false)", "c(limit=2,details=false)"],
        ),
        ({"type": "template", "text": ["Try again, {{ attempt }}.", "No."]}, ["c(text=#1)", "c(text=#2)"]),
        ({"type": "llm-rubric", "prompt": ["p/a.j2", "p/b.j2"]}, ["c(prompt=a)", "c(prompt=b)"]),
        ({"type": "llm-blind", "model": [GPT, "openai/gpt-6.2-sol"]}, ["c(model=gpt-6-luna)", "c(model=gpt-6.2-sol)"]),
        ({"type": "combined", "parts": [["raw"], ["raw", "verdict"]]}, ["c(parts=raw)", "c(parts=raw+verdict)"]),
        ({"type": "own.py:Own", "words": ["a", "b"], "anything": [1, 2]}, ["c"]),
        ({"type": "own.py:Own", "words": ["a", "b"], "times": [1, 2]}, ["c(times=1)", "c(times=2)"]),
    ],
)
def test_a_list_is_a_sweep_unless_the_setting_takes_it(lab, server, table, names):
    for file, text in {"own.py": OWN, "p/a.j2": "A {{ answer }}", "p/b.j2": "B {{ answer }}"}.items():
        lab.write(file, text)
    lab.experiment(1, critics=["c"], critic={"c": table}, independent=False, k=2)
    lab.run()
    assert [arm["critic"] for arm in lab.report()["arms"]] == names


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"critic": {"c": {"type": "raw", "limit": []}}}, "limit is an empty list"),
        ({"critic": {"c": {"type": "raw", "limit": [1, 1]}}}, "limit has 1 twice"),
        ({"critic": {"c": {"type": "raw", "limit": [1, 0]}}}, "limit"),
        ({"critic": {"c": {"type": "combined"}}}, "needs parts"),
        ({"critic": {"c": {"type": "combined", "parts": ["diagnostic"]}}}, "Did you mean 'diagnostics'?"),
        ({"critic": {"c": {"type": "combined", "parts": ["c"]}}}, "a part of itself"),
        ({"critic": {"c": {"type": "combined", "parts": ["raw"]}, "raw": {"limit": [1, 2]}}}, "cannot be a part"),
        (
            {"critic": {"c": {"type": "combined", "parts": ["raw"]}, "raw": {"hide_reference": False}}},
            "on that instead",
        ),
        ({"critic": {"c": {"type": "raw"}, "diagnostics": {"limit": [1]}}, "designs": ["rollback"]}, "is one arm"),
        ({"critic": {"c": {"type": "template"}}}, "either text"),
    ],
)
def test_mistakes_are_named_with_their_line(lab, server, settings, said):
    lab.experiment(1, critics=["c"], **settings)
    words = lab.run(expect=2).words
    assert said in words and "experiment.toml" in words and not server.seen
