"""What the catalogue's critics, histories and designs send, and the command that lists them."""

import asyncio
import json

import pytest

import feedback_lab
from feedback_lab import critics, history_strategies
from feedback_lab.experiment.designs import DESIGNS
from feedback_lab.loop.conversation import Conversation, message_problem
from feedback_lab.protocols import REVISE_NOTE, CriticContext, HistoryContext, Turn
from feedback_lab.types import Finding, Reply, as_text
from helpers.lab import word_tasks

TASK = ({"role": "system", "content": "Be brief."}, {"role": "user", "content": "Name a bird."})
TURNS = tuple(Turn(n, f"answer-{n}", f"feedback-{n}", score) for n, score in enumerate([0.5, 0.5, 0.2, 0.1], 1))
FINDINGS = (
    Finding("a", "Is a bird", False, " one\n  two"),
    Finding("b", "Is short", True, "fine"),
    Finding("c", "Can fly", False),
)


@pytest.mark.parametrize("layout", ["chat", "single"])
@pytest.mark.parametrize("note", [REVISE_NOTE, ""])
@pytest.mark.parametrize(
    ("name", "settings", "answers", "feedback"),
    [
        ("feedback-only", {}, [], [4]),
        ("masked", {}, [1, 2, 3, 4], [4]),
        ("masked", {"last": 2}, [1, 2, 3, 4], [3, 4]),
        ("best-so-far", {}, [2], [2]),
        ("reflections", {}, [4], [2, 3, 4]),
        ("reflections", {"last": 1}, [4], [4]),
    ],
)
def test_a_history_shows_only_what_it_should(name, settings, answers, feedback, note, layout):
    history = asyncio.run(history_strategies.BUILT_IN[name](**settings)(HistoryContext(TASK, TURNS, None, note)))
    prompt = Conversation(5, False, layout, note).prompt(TASK, history, 5)
    assert message_problem(history, TASK) is None and message_problem(prompt, TASK) is None
    text = as_text(prompt)
    assert [turn.number for turn in TURNS if turn.answer in text] == answers
    assert [turn.number for turn in TURNS if turn.feedback in text] == feedback
    assert text.endswith(note)


@pytest.mark.parametrize("name", ["masked", "best-so-far", "reflections"])
def test_a_history_equals_the_full_one_for_as_long_as_it_claims(name):
    strategy = history_strategies.BUILT_IN[name]()
    context = HistoryContext(TASK, TURNS[: strategy.verbatim_turns], None)
    assert asyncio.run(strategy(context)) == context.replay(context.turns)


def feedback_of(name, findings=FINDINGS, reply=""):
    heard = []

    async def ask(prompt, model=None):
        heard.append(prompt)
        return Reply(reply)

    context = CriticContext(TASK, "A cow.", 1, 0.3, findings, (), ask, "the reference")
    return asyncio.run(critics.BUILT_IN[name]()(context)), "".join(heard)


def test_raw_adds_nothing_unless_there_is_nothing_to_say():
    assert feedback_of("raw") == (" one\n  two\n\nCan fly", "")
    assert feedback_of("raw", ()) == feedback_of("verdict")


@pytest.mark.parametrize(("name", "sees_results"), [("reflection", True), ("explanation", False)])
def test_the_models_thoughts_follow_the_diagnostics(name, sees_results):
    diagnostics, _ = feedback_of("diagnostics")
    feedback, prompt = feedback_of(name, reply="Cows moo.")
    assert feedback.startswith(diagnostics) and feedback.endswith(":\nCows moo.")
    assert "A cow." in prompt and "the reference" not in prompt
    assert ("Can fly" in prompt) == sees_results
    assert feedback_of(name, reply=" ")[0] == diagnostics


@pytest.mark.slow
def test_every_design_runs_and_sends_a_prompt_of_its_own(tmp_path):
    experiment = feedback_lab.Experiment(
        word_tasks(1), [lambda messages: "alpha"], designs=list(DESIGNS), k=3, independent=False
    )
    result = feedback_lab.run(experiment, tmp_path)
    assert result.complete
    assert len({as_text(episode.attempts[2].prompt) for episode in result.episodes()}) == len(DESIGNS)


def test_the_command_lists_everything(lab):
    text, listing = lab.cli("designs"), json.loads(lab.cli("designs", "--format", "json").out)
    assert text.status == 0
    for key, names in {
        "critics": critics.BUILT_IN,
        "histories": history_strategies.BUILT_IN,
        "designs": DESIGNS,
    }.items():
        assert list(listing[key]) == list(names)
        assert all(
            entry["summary"] and f"{name} {entry['summary']}" in text.words for name, entry in listing[key].items()
        )
    assert all(entry.departs in text.words for entry in DESIGNS.values())
