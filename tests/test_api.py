"""Experiments built from objects, with the user's own agent as the actor."""

import asyncio
import functools
import threading

import pytest

import feedback_lab
from feedback_lab import Experiment, Model, Reply, Requirement, Task
from feedback_lab.testing import ScriptedModel
from helpers.lab import untimed, word_tasks


def is_loud(answer):
    """Is in capitals."""
    return answer.isupper(), "it is quiet"


def nudge(context):
    return f"Fix: {context.failed[0].description}"


def latest(context):
    return context.replay(context.turns[-1:])


def experiment():
    task = Task("greet", "Say hello.", [Requirement("loud", "python", is_loud)])
    actor = ScriptedModel("hello", {"Is in capitals": "HELLO"})
    return Experiment([task], {"mine": actor}, critics=[nudge, "verdict"], histories=[latest], k=2)


def test_plain_functions_serve_as_checks_critics_and_strategies(lab):
    result = feedback_lab.run(experiment())
    assert result.directory == lab.folder / "runs" / "experiment"
    assert [(row["arm"], row["seq@2"]) for row in result.rows()] == [
        ("nudge/latest@mine", 1),
        ("verdict/latest@mine", 0),
        ("independent@mine", 0),
    ]
    assert result.rows("attempts")[0]["details"] == {"loud": "it is quiet"}
    assert feedback_lab.load("runs/experiment").data == result.data
    assert "<table>" in result._repr_html_() and "Seq@2" in repr(result)


def test_the_sync_and_async_calls_both_work_inside_a_running_loop(lab):
    async def notebook_cell():
        loop = asyncio.get_running_loop()
        before = type(loop).run_until_complete, asyncio.run
        results = feedback_lab.run(experiment(), "sync"), await feedback_lab.arun(experiment(), "async")
        assert asyncio.get_running_loop() is loop and (type(loop).run_until_complete, asyncio.run) == before
        return results

    one, other = asyncio.run(notebook_cell())
    assert one.complete and untimed(one.rows()) == untimed(other.rows())


def test_an_earlier_result_keeps_its_episodes_when_the_directory_is_reused(lab):
    first, _ = (feedback_lab.run(Experiment(word_tasks(1), {"m": ScriptedModel(text)}, k=1)) for text in ("one", "two"))
    assert {line["answer"] for line in first.rows("attempts")} == {"one"}


def answer_of(agent):
    result = feedback_lab.run(Experiment(word_tasks(1), {"m": agent}, k=1, independent=False))
    return result.rows("attempts")[0]["answer"], result.data["spent"]["calls"]


AGENTS = {
    "body": "def agent(messages):\n    return 'OLD'",
    "global": "STYLE = {'word': 'OLD'}\ndef agent(messages):\n    return STYLE['word']",
    "helper": "def helper():\n    return 'OLD'\nasync def agent(messages):\n    return helper()",
    "default": "def agent(messages, word='OLD'):\n    return word",
    "closure": "def make(word):\n    return lambda messages: word\nagent = make('OLD')",
    "partial": "import functools\nagent = functools.partial(lambda word, messages: word, 'OLD')",
    "instance": (
        "class A:\n    def __init__(self):\n        self.word = 'OLD'\n"
        "    def __call__(self, messages):\n        return self.word\nagent = A()"
    ),
    "method": (
        "class A:\n    def word(self):\n        return 'OLD'\n"
        "    def go(self, messages):\n        return self.word()\nagent = A().go"
    ),
    "static": "class A:\n    @staticmethod\n    def word():\n        return 'OLD'\ndef agent(m):\n    return A.word()",
    "template": "import jinja2\nPROMPT = jinja2.Template('OLD')\ndef agent(m):\n    return PROMPT.render()",
    "named like a key": "PROMPT_KEY = 'OLD'\ndef agent(m):\n    return PROMPT_KEY",
    "cached": "import functools\n@functools.cache\ndef word():\n    return 'OLD'\ndef agent(m):\n    return word()",
    "namespace": (
        "from types import SimpleNamespace as Box\nCONFIG = Box(inner=Box(words=['OLD']))\n"
        "def agent(messages):\n    return CONFIG.inner.words[0]"
    ),
}


@pytest.mark.parametrize("source", AGENTS.values(), ids=AGENTS)
@pytest.mark.parametrize("in_a_file", [True, False])
def test_editing_an_agent_never_serves_its_old_answers(lab, source, in_a_file):
    def load(text):
        if in_a_file:
            lab.write("agent.py", text)
            return "agent.py:agent"
        cell = {"__name__": "__main__"}
        exec(text, cell)
        return cell["agent"]

    assert answer_of(load(source)) == ("OLD", 1)
    assert answer_of(load(source.replace("OLD", "NEW"))) == ("NEW", 2)


@pytest.mark.parametrize(
    "source",
    [
        "import words\ndef agent(m):\n    return words.word()",
        "def agent(m):\n    from words import word\n    return word()",
    ],
)
def test_editing_a_module_that_the_agent_imports_is_an_edit(lab, source):
    lab.write("agent.py", source)
    lab.write("words.py", "import deeper\ndef word():\n    return deeper.WORD")
    lab.experiment(1, models=["agent.py:agent"], k=1, independent=False)
    for word, calls in (("old", 1), ("newer", 2)):
        lab.write("deeper.py", f"WORD = {word!r}")
        with lab.spawn() as process:
            assert process.wait(60) == 0
        assert (lab.log()[0]["answer"], lab.report()["spent"]["calls"]) == (word, calls)


def test_kept_answers_last_until_the_version_changes(lab):
    calls = []

    def agent(messages):
        calls.append(messages)
        return "hi"

    assert [answer_of(Model("mine", function=agent, reuse_answers=True)) for _ in range(3)] == [("hi", 1)] * 3
    assert answer_of(Model("mine", function=agent, reuse_answers=True, version="2")) == ("hi", 2)


def test_editing_a_check_or_a_critic_changes_the_result(lab):
    def run(word, advice):
        task = {"id": "t", "prompt": "Go.", "requirements": [{"id": "c", "python": lambda answer: word in answer}]}
        echo = functools.partial(lambda messages: messages[-1]["content"])
        result = feedback_lab.run(Experiment([task], {"m": echo}, critics={"c": lambda context: advice}, k=2))
        return result.arm("c").seq[-1]["value"]

    assert [run("red", "red"), run("blue", "red"), run("blue", "blue")] == [1, 0, 1]


def test_blocking_agents_run_at_the_full_concurrency_and_may_report_usage(lab):
    together = threading.Barrier(12, timeout=30)

    def agent(messages):
        together.wait()
        messages.append({"role": "assistant", "content": "scribble"})
        return Reply("hi", input_tokens=10, output_tokens=2, cost=0.5)

    result = feedback_lab.run(Experiment(word_tasks(12), [agent], k=1), concurrency=12)
    assert result.data["spent"] == {"calls": 12, "input_tokens": 120, "output_tokens": 24, "cost": 6}
    assert {len(each.attempts[0].prompt) for each in result.episodes()} == {1}


def test_an_agent_that_raises_is_an_error_and_not_a_failed_attempt(lab):
    def agent(messages):
        raise ConnectionError("down")

    result = feedback_lab.run(Experiment(word_tasks(1), [agent]))
    assert not result.complete and result.rows("attempts") == []
    assert "agent agent raised ConnectionError: down (test_api.py" in result.data["errors"][0]["error"]


def test_a_result_is_not_changed_by_a_later_run_with_the_same_settings(lab):
    def run(advice):
        lab.write("advice.txt", advice)
        actor = ScriptedModel("no", {"good": "alpha bravo charlie"})
        critics = {"c": lambda context: (lab.folder / "advice.txt").read_text()}
        return feedback_lab.run(Experiment(word_tasks(10), {"m": actor}, critics=critics, k=2))

    old, new = run("good"), run("bad")
    assert new.compare("c", "c", against=old).verdict == "worse"
    for _ in range(9):
        run("bad")
    with pytest.raises(feedback_lab.InputError, match="Run it again"):
        old.rows("attempts")


def test_an_agent_that_reports_no_usage_has_an_unknown_cost(lab):
    result = feedback_lab.run(Experiment(word_tasks(1), {"m": lambda messages: Reply("hi")}, k=1))
    assert result.data["spent"]["cost"] is None
