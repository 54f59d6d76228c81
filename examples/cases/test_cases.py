"""Cases of feedback. They replay a real model's recorded replies, so they need no model and no key.

The model is tiny, and each share is a floor under what it did. A capable model can be held to much more.
"""

import pytest

DESIGN = "keep-passing/full"


@pytest.mark.parametrize(
    ("task", "answer", "missing"),
    [("bakery", "Fresh bread for everyone.", "morning"), ("gym", "Start moving today.", "strong")],
    ids=["bakery", "gym"],
)
def test_feedback_gets_the_missing_word_added(ablation, task, answer, missing):
    case = ablation.case("experiment.toml", DESIGN, task=task, answers=[answer], samples=10)
    case.assert_feedback(contains=missing, max_words=60)
    case.assert_repairs(at_least=0.4)
    case.assert_breaks_nothing(at_least=0.4)


def test_the_ledger_drops_old_answers_and_keeps_what_they_broke(ablation):
    answers = ["Wake up to our ovens!", "Fresh bread!", "Good morning, friends."]
    case = ablation.case("experiment.toml", "keep-passing/ledger", task="bakery", answers=answers, samples=1)
    case.assert_prompt(contains=["Good morning, friends.", "exclamation"], not_contains="ovens", max_tokens=250)


def test_a_models_feedback_is_short_and_names_the_missing_word(ablation):
    answers = ["Fresh bread for everyone."]
    case = ablation.case("experiment.toml", "llm-keep-passing/full", task="bakery", answers=answers)
    case.assert_feedback(contains="morning", max_words=60, at_least=0.6)
