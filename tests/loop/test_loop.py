"""What critics, history strategies and the actor are handed."""

import pytest

import feedback_lab
from feedback_lab import Experiment
from feedback_lab.history_strategies import Summarized, Truncated
from feedback_lab.testing import ScriptedModel
from helpers.lab import GPT, ROOT, word_tasks

NOTE = "Reply with a complete revised answer, and nothing else."


def last_prompt(tmp_path, **settings):
    def numbered(messages):
        return f"reply {sum(len(each['content']) for each in messages)}"

    settings = {"critics": {"c": lambda context: f"feedback {context.attempt}"}, "k": 4, **settings}
    result = feedback_lab.run(Experiment(word_tasks(1), [numbered], independent=False, **settings), tmp_path)
    [episode] = result.episodes()
    assert episode.error is None
    return [each["content"] for each in episode.attempts[-1].prompt], [each.answer for each in episode.attempts]


def test_full_history_replays_every_turn(tmp_path):
    prompt, answers = last_prompt(tmp_path)
    turns = [text for n in (1, 2, 3) for text in (answers[n - 1], f"feedback {n}\n\n{NOTE}")]
    assert prompt == ["Task number 1.", *turns]


@pytest.mark.parametrize(
    ("strategy", "kept"), [("truncated", 1), (Truncated(last=2), 2), (Truncated(max_tokens=50), 2)]
)
def test_truncated_history_keeps_the_task_and_the_latest_turns(tmp_path, strategy, kept):
    prompt, answers = last_prompt(tmp_path, histories=[strategy])
    assert prompt[0] == "Task number 1."
    assert prompt[1::2] == answers[3 - kept : 3]


def test_a_summary_stands_for_the_older_turns(tmp_path):
    summariser = ScriptedModel("THE GIST")
    prompt, answers = last_prompt(tmp_path, histories=[Summarized(last=1, model=summariser)])
    assert prompt[0].startswith("Task number 1.") and prompt[0].endswith("THE GIST")
    assert prompt[1:] == [answers[2], f"feedback 3\n\n{NOTE}"]
    asked = summariser.prompts[-1][0]["content"]
    assert "feedback 2" in asked and "feedback 3" not in asked


def test_the_studys_protocol_sends_one_message_with_the_horizon(tmp_path):
    [prompt], answers = last_prompt(tmp_path, layout="single", horizon=True)
    assert prompt.startswith("Task number 1.") and prompt.endswith("This is attempt 4 of 4.")
    assert all(answer in prompt for answer in answers[:3])
    assert prompt.count(NOTE) == 1


@pytest.mark.parametrize(("k", "warned"), [(2, True), (3, False)])
def test_warns_when_k_is_too_small_for_histories_to_differ(lab, server, k, warned):
    lab.experiment(1, histories=["full", "truncated"], k=k)
    assert ("too small for the histories full and truncated" in lab.run().err) == warned


def test_a_blind_critic_is_handed_no_findings(tmp_path):
    handed = []

    def peek(context):
        handed.append(repr(context))
        return "No."

    peek.blind = True
    last_prompt(tmp_path, critics=[peek])
    assert len(handed) == 3 and not any("alpha" in text for text in handed)


@pytest.mark.parametrize("per_criterion", [True, False])
def test_a_held_out_requirement_reaches_no_actor_critic_or_summariser(lab, server, per_criterion):
    def respond(seen):
        return (
            f'{{"met": false, "reason": "saw {"HIDDEN" if "HIDDEN" in seen.text else "little"}"}}'
            if seen.model == "judge"
            else "x"
        )

    server.respond = respond
    requirements = [
        {"id": "shown", "rubric": "Is SHOWN"},
        {"id": "HIDDEN-rubric", "rubric": "Is HIDDEN", "held_out": True},
        {"id": "HIDDEN-text", "contains": "HIDDEN", "held_out": True},
    ]
    lab.experiment(
        [{"id": "t", "prompt": "Write.", "requirements": requirements}],
        critics=["diagnostics", "llm-rubric", f"{ROOT}/prompts/directive.j2"],
        histories=["full", "summarized", f"{ROOT}/history_strategies/distinct.py:Distinct"],
        judge={"model": "openai/judge", "per_criterion": per_criterion},
    )
    lab.run()
    others = [seen.text for seen in server.seen if seen.model != "judge"]
    assert any("SHOWN" in text for text in others)
    assert not any("HIDDEN" in text for text in others)
    assert lab.log()[0]["held_out"] == {"HIDDEN-rubric": False, "HIDDEN-text": False}


def test_held_out_requirements_are_reported_apart_and_do_not_decide_a_pass(tmp_path):
    def parrot(messages):
        return messages[-1]["content"]

    experiment = Experiment(word_tasks(30), [parrot], hold_out=1 / 3, k=2, independent=False)
    result = feedback_lab.run(experiment, tmp_path)
    arm = result.arm("diagnostics")
    assert arm.seq[-1]["value"] == 1
    assert (arm.held_out["shown"]["last"], arm.held_out["held_out"]["last"]) == (1, 0)
    assert len({name for line in result.rows("attempts") for name in line["held_out"]}) == 3


def test_recited_feedback_is_counted_per_arm(lab, server):
    server.respond = lambda seen: "try harder"
    lab.experiment(2, critics=["verdict", "diagnostics", "llm-rubric"])
    lab.run()
    assert [arm["recited"]["value"] for arm in lab.report()["arms"]] == [0, 1, 0, None]


def test_an_empty_answer_never_passes_on_prohibitions_alone(tmp_path):
    task = {"id": "t", "prompt": "Write.", "requirements": [{"max_words": 5}, {"not_contains": "x"}]}
    result = feedback_lab.run(Experiment([task], [ScriptedModel("<think>never finishes")], k=1), tmp_path)
    assert [line["passed"] for line in result.rows("attempts")] == [False, False]


@pytest.mark.parametrize(
    ("source", "table", "complaint"),
    [
        (
            "def mine(context):\n    return 1 / 0",
            "critics",
            "critic mine raised ZeroDivisionError: division by zero (mine.py, line 2)",
        ),
        ("def mine(context):\n    return next(iter(()))", "critics", "critic mine raised"),
        ("def mine(context):\n    raise SystemExit", "critics", "critic mine raised SystemExit"),
        ("def mine(context):\n    pass", "critics", "critic mine returned None"),
        ("def mine(context):\n    return [{'role': 'user', 'content': 'hi'}]", "histories", "mine dropped the task"),
    ],
)
def test_a_faulty_plugin_is_named_and_costs_only_its_own_episodes(lab, server, source, table, complaint):
    server.respond = lambda seen: "wrong"
    lab.write("mine.py", source)
    lab.experiment(2, **{table: [{"critics": "verdict", "histories": "full"}[table], "mine.py:mine"]})
    assert complaint in lab.run(expect=3).words
    assert [arm["errors"] for arm in lab.report()["arms"]] == [0, 2, 0]


def test_a_plugin_loads_by_import_name_with_settings_and_its_own_model(lab, server):
    lab.write("my_lab_package/__init__.py", "")
    lab.write(
        "my_lab_package/vote.py",
        "from dataclasses import dataclass\n"
        "@dataclass(frozen=True)\n"
        "class Vote:\n"
        "    model: str\n"
        "    votes: int = 1\n"
        "    async def __call__(self, context):\n"
        "        return ' '.join([(await context.ask('Vote.', model=self.model)).text for _ in range(self.votes)])\n",
    )
    server.respond = lambda seen: f"{seen.model}-{len(server.seen)}"
    table = {"type": "my_lab_package.vote:Vote", "votes": 2, "model": "small"}
    lab.experiment(
        1, critics=["v"], critic={"v": table}, model={"small": {"id": "openai/tiny"}}, k=2, independent=False
    )
    lab.run()
    assert lab.log()[0]["feedback"] == "tiny-2 tiny-3"
    assert lab.log()[1]["usage"]["critic"]["calls"] == 2
    assert GPT in lab.report()["protocol"]["models"]


@pytest.mark.parametrize(("prompt", "kept"), [("Explain in <reasoning> tags.", True), ("Answer.", False)])
def test_a_reasoning_block_is_graded_only_if_the_task_asks_for_it(tmp_path, prompt, kept):
    actor = ScriptedModel("<reasoning>because</reasoning>4")
    result = feedback_lab.run(
        Experiment([{"id": "t", "prompt": prompt, "contains": "because"}], [actor], k=1), tmp_path
    )
    assert result.rows("attempts")[0]["passed"] == kept
