import json
from pathlib import Path

import pytest

from feedback_lab.tasks import load_tasks
from helpers.lab import SHARED, run_check

DATA = SHARED / "ifeval"
ENGLISH = "The weather is lovely today, and we are walking through the old town with our friends."
GERMAN = "Das Wetter ist heute schön, und wir gehen mit unseren Freunden durch die Altstadt."

# Each kind: its arguments, an answer that follows it, and answers that do not.
CASES = {
    "keywords:existence": ({"keywords": ["cat", "C++"]}, "CATS like c++", "cat and C"),
    "keywords:frequency": ({"keyword": "la", "relation": "at least", "frequency": 3}, "La lala", "la la"),
    "keywords:forbidden_words": ({"forbidden_words": ["cat"]}, "cats", "A Cat."),
    "keywords:letter_frequency": (
        {"letter": "#", "let_relation": "less than", "let_frequency": 2},
        "#a",
        "#a #b",
    ),
    "language:response_language": ({"language": "de"}, GERMAN, ENGLISH),
    "length_constraints:number_sentences": (
        {"relation": "less than", "num_sentences": 2},
        "One.",
        "One! Two",
    ),
    "length_constraints:number_words": ({"relation": "at least", "num_words": 3}, "it's fine", "two - words"),
    "length_constraints:number_paragraphs": (
        {"num_paragraphs": 2},
        "a\n***\nb\n***",
        "a\n\nb",
        "a *** *** b",
    ),
    "length_constraints:nth_paragraph_first_word": (
        {"num_paragraphs": 2, "nth_paragraph": 2, "first_word": "elm"},
        'a\n\n"Elm, oak"',
        "a\n\nElms",
        "a\n\nelm\n\nc",
        "a\n\n\n\nelm",
    ),
    "detectable_content:number_placeholders": ({"num_placeholders": 2}, "[a] []", "[a [b]]", "[a] [b\n]"),
    "detectable_content:postscript": ({"postscript_marker": "P.S."}, "Bye\np. s. more", "Bye\nPS more"),
    "detectable_format:number_bullet_lists": (
        {"num_bullets": 2},
        "**T**\n* a\n  - b",
        "* a",
        "* a\n---\n* b",
    ),
    "detectable_format:constrained_response": ({}, "Well. My answer is no.", "my answer is no"),
    "detectable_format:number_highlighted_sections": ({"num_highlights": 2}, "*a* **b**", "**a** * *"),
    "detectable_format:multiple_sections": (
        {"section_spliter": "Day", "num_sections": 2},
        "Day 1 a Day2 b",
        "Day 1 a DAY 2 b",
    ),
    "detectable_format:json_format": ({}, '```json\n{"a": 1}\n```', 'Here: {"a": 1}'),
    "detectable_format:title": ({}, "<<Ode>>\ntext", "<< >>", "<<a\nb>>"),
    "combination:two_responses": ({}, "a\n******\nb", "a ****** a", "a ****** b ****** c"),
    "combination:repeat_prompt": (
        {"prompt_to_repeat": "Name a cat."},
        " name a cat. Tom",
        "Sure! Name a cat.",
    ),
    "startend:end_checker": (
        {"end_phrase": "Any questions?"},
        '"Done. any questions?"\n',
        "Any questions? Bye",
    ),
    "startend:quotation": ({}, ' "Hi" ', '"', "“Hi”"),
    "change_case:capital_word_frequency": (
        {"capital_relation": "at least", "capital_frequency": 3},
        "**DON'T** GO",
        "WELL-KNOWN Name, OK 12",
    ),
    "change_case:english_capital": ({}, ENGLISH.upper(), ENGLISH, GERMAN.upper()),
    "change_case:english_lowercase": ({}, ENGLISH.lower(), ENGLISH, GERMAN.lower()),
    "punctuation:no_comma": ({}, "a b", "a, b"),
}


def check(kind, arguments, answer):
    [task] = load_tasks([{"id": "t", "prompt": "p", "ifeval": {"kind": kind, **arguments}}], Path()).tasks
    return run_check(task.requirements[0], answer, task)


@pytest.mark.parametrize("kind", CASES)
def test_each_kind(kind):
    arguments, follows, *others = CASES[kind]
    assert check(kind, arguments, follows).met
    assert not any(check(kind, arguments, answer).met for answer in [*others, " \n"])


@pytest.mark.parametrize("language", ["", "json", "Json", "JSON"])
def test_json_may_be_in_any_fence_that_the_data_sets_own_checker_takes(language):
    assert check("detectable_format:json_format", {}, f"```{language}\n[1]\n```").met


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Dr. Lee paid $3.50 at example.com. Then she left.", 2),
        ('"Really?!" He nodded... and left.', 2),
        ("J. Smith lives in the U.S. now. It is far", 2),
        ("A title\n\nand a line without a stop", 1),
        ('"It ends here.\n"', 1),
        ("1. First\n2. Second", 3),
    ],
)
def test_sentences(text, count):
    arguments = {"relation": "at least", "num_sentences": 1}
    assert check("length_constraints:number_sentences", arguments, text).detail.startswith(f"has {count} ")


def test_a_doubtful_language_gets_the_same_verdict_every_time():
    assert len({check("language:response_language", {"language": "en"}, "ok la no") for _ in range(20)}) == 1


def test_degenerate_answers_are_graded():
    # A model that loops writes such text, on which a careless pattern takes minutes.
    answer = "".join(piece * 20_000 for piece in ("\n", ".", "a.", "[", "<<", "!", " ", "'")) + ","
    for kind, (arguments, *_) in CASES.items():
        assert check(kind, arguments, answer).detail


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the IFEval data")
def test_agreement_with_recorded_verdicts():
    tasks = {task.id: task for task in load_tasks({"benchmark": "ifeval", "path": "input_data.jsonl"}, DATA).tasks}
    assert {r.value["kind"] for task in tasks.values() for r in task.requirements} == CASES.keys()
    agreed = []
    with (DATA / "gpt4_responses.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            task = tasks[str(row["key"])]
            for requirement, verdict in zip(task.requirements, row["strict"], strict=True):
                agreed.append(run_check(requirement, row["response"], task).met == verdict)
    assert sum(agreed) / len(agreed) >= 0.99
