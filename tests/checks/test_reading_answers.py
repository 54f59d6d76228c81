"""What is graded is what a reader would take for the answer."""

import sys

import pytest

import feedback_lab
from feedback_lab import Experiment, Model


def attempt(answer, requirement, prompt="Go.", **settings):
    task = {"id": "t", "prompt": prompt, "requirements": [requirement]}
    result = feedback_lab.run(Experiment([task], [Model("m", function=lambda m: answer, **settings)], k=2))
    return next(result.episodes()).attempts, result.data["warnings"]


def passes(answer, **requirement):
    return attempt(answer, requirement)[0][0].passed


@pytest.mark.parametrize(
    "reply",
    [
        "[THINK]Oslo? No.[/THINK]Bergen",
        "Oslo? No.[/THINK]Bergen",
        "<thought>\nOslo?\n</thought>\n\nBergen",
        "<seed:think>Oslo?</seed:think>Bergen",
        "◁think▷Oslo?◁/think▷Bergen",
        "<|channel>thought\nOslo?<channel|>Bergen",
        "<|START_THINKING|>Oslo?<|END_THINKING|><|START_RESPONSE|>Bergen<|END_RESPONSE|>",
        "<|begin_of_thought|>Oslo?<|end_of_thought|>\n<|begin_of_solution|>Bergen<|end_of_solution|>",
        "<think>\nOslo?\n</think>\n<answer>\nBergen\n</answer>",
        "Here is my thought process: Oslo? Here is my response: Bergen",
        "Here are my reasoning steps:\nOslo?\n[BEGIN FINAL RESPONSE]\nBergen\n[END FINAL RESPONSE]",
        "<|channel|>analysis<|message|>Oslo?<|end|><|start|>assistant<|channel|>final<|message|>Bergen<|return|>",
        "Oslo?<|end|><|start|>assistant<|channel|>final<|message|>Bergen",
        "analysisOslo? No.assistantfinalBergen",
        "Is it Oslo\n</think>\n\nBergen",
        "Oslo? No.</think>Bergen",
    ],
)
def test_only_the_final_answer_is_graded_or_replayed(lab, reply):
    (first, second), _ = attempt(reply, {"contains": "Oslo"})
    assert (first.answer, first.passed, second.prompt[1]["content"]) == ("Bergen", False, "Bergen")


@pytest.mark.parametrize("reply", ["[THINK]Oslo", "<|channel|>analysis<|message|>Oslo", "analysisThe city is Oslo"])
def test_reasoning_that_never_ends_is_no_answer(lab, reply):
    assert not passes(reply, contains="Oslo")


def test_users_can_name_other_markers(lab):
    [first, _], _ = attempt("<plan>Oslo?</plan>Bergen", {"contains": "Oslo"}, reasoning_markers=("<plan>", "</plan>"))
    assert first.answer == "Bergen"


@pytest.mark.parametrize(
    "answer",
    [
        "Oslo's parser splits on </think> and keeps the rest.",
        "In Oslo we close it with </think>.",
        "Oslo:\n```\n</think>\n```",
        "analysis of Oslo",
        "Here is my thought process: Oslo is it.",
        "The tag [/THINK] is used in Oslo.",
    ],
)
def test_a_marker_that_an_answer_only_mentions_is_kept(lab, answer):
    assert attempt(answer, {"contains": "Oslo"})[0][0].answer == answer


@pytest.mark.parametrize(
    ("answer", "requirement", "expected"),
    [
        ("I can’t", {"not_contains": "I can't"}, False),
        ("30\u00a0days", {"contains": "30 days"}, True),
        ("30\u202fdays", {"regex": r"\d+ days"}, True),
        ("cafe\u0301", {"regex": "caf\u00e9"}, True),
        ("“well\u2011known”…", {"equals": '"well-known"...'}, True),
        ("I can’t", {"regex": "^(?!.*can't)"}, False),
        ("it’s", {"regex": "^[a-z'-]+$"}, True),
        ("it’s", {"regex": "^[ -~]+$"}, False),
        ("guaran\u00adtee", {"not_contains": "guarantee"}, False),
        ("well-known, isn't it", {"not_contains": "—"}, True),
        ("well-known, isn't it", {"not_contains": "’"}, True),
        ("a — b", {"not_contains": "—"}, False),
        ("I can’t", {"not_contains": "I can't", "exact": True}, True),
        ("30\u00a0days", {"regex": "30 days", "exact": True}, False),
        ("今日は晴れです。", {"max_chars": 7}, False),
        (" 今日は晴れです。\n", {"min_chars": 8}, True),
    ],
)
def test_a_plain_character_matches_its_typographic_twins(lab, answer, requirement, expected):
    assert passes(answer, **requirement) == expected


def test_counting_words_in_a_language_without_spaces_gets_a_warning(lab):
    [first], warnings = attempt("今日は晴れです。" * 10, {"max_words": 5})
    assert first.passed and any("max_chars" in each for each in warnings)


@pytest.mark.parametrize(("number", "expected"), [("19.99", True), ("0.07", True), ("19.995", False), ("1e999", False)])
def test_multiples_are_worked_out_in_decimals(lab, number, expected):
    assert passes(number, json_schema={"multipleOf": 0.01}) == expected


@pytest.mark.parametrize(
    "answer",
    [
        '````json\n{"n": 2}\n````',
        '~~~json\n{"n": 2}\n~~~',
        '```json\n{"n": 2}\n```\nUse it so:\n```\ncurl -d @it.json\n```',
        '{"n": 2}\n```\ncurl -d @it.json\n```',
        '```json\n{"old": 1}\n```\nMended:\n```\n{"n": 2}\n```',
    ],
)
def test_the_json_is_found_in_any_fence(lab, answer):
    assert passes(answer, json_schema={"required": ["n"]})


@pytest.mark.parametrize("answer", ['Here you go: {"n": 2}', '{"n": 2} Here you go:'])
def test_feedback_names_the_prose_around_json(lab, answer):
    [first, _], _ = attempt(answer, {"json_schema": {"required": ["n"]}})
    assert 'text outside the JSON: "Here you go:"' in first.feedback


def judged(reply, criteria=1, answer="An answer."):
    task = {
        "id": "t",
        "prompt": "Go.",
        "requirements": [{"id": f"c{n}", "rubric": f"Rule {n}"} for n in range(criteria)],
    }
    judge = {"model": lambda m: reply, "per_criterion": False}
    return feedback_lab.run(Experiment([task], {"m": lambda m: answer}, judge=judge, k=1, independent=False))


def test_a_judge_that_gives_two_verdicts_is_asked_again(lab):
    result = judged('{"met": false}\nWith a date it would be {"met": true}')
    assert "opposite verdicts" in result.data["errors"][0]["error"] and result.data["spent"]["calls"] == 3


@pytest.mark.parametrize(
    ("reply", "criteria"),
    [
        (r'{"reason": "has \(x^2\) and \underline{y}", "met": true}', 1),
        ('{"reason": "fine", "met": true,}', 1),
        ('[{"id": "c0", "met": true}, {"id": "c1", "met": true},]', 2),
        ('{"verdicts": [{"id": "c0", "met": true}, {"id": "c1", "met": true},],}', 2),
    ],
)
def test_a_flawed_reply_with_a_clear_verdict_is_read_at_once(lab, reply, criteria):
    result = judged(reply, criteria)
    assert result.rows("attempts")[0]["passed"] and result.data["spent"]["calls"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("line", ["```python\ndef f():\n", '{"met":'])
def test_the_work_of_reading_an_answer_grows_no_faster_than_the_answer(line):
    from feedback_lab.checks.rubric.replies import read_verdicts
    from feedback_lab.coding.snippets.extraction import extract_code

    def calls(repeats):
        """Counted in function calls, since a timed test would be flaky."""
        events = []
        sys.setprofile(lambda *_: events.append(0))
        try:
            extract_code(line * repeats, {"f"}) if "def" in line else read_verdicts(
                '{"met": true}', ["a"], line * repeats
            )
        finally:
            sys.setprofile(None)
        return len(events)

    assert calls(2000) < (4.5 if "def" in line else 1.5) * calls(500)
