"""`init --from` on the files that teams have: the right columns, or a refusal."""

import json
import tomllib

import pytest

from feedback_lab.tasks import load_tasks

PYDANTIC_EVALS = """# yaml-language-server: $schema=cases_schema.json
name: capitals
cases:
- name: france
  inputs: {question: Capital of France, items: 1}
  metadata: null
  expected_output: {city: Paris}
  evaluators: [{Contains: Paris}]
- name: peru
  inputs: {question: Capital of Peru, items: 2}
  expected_output: {city: Lima}
evaluators: [{IsInstance: str}]
"""
PROMPTFOO_TESTS = "- vars: {city: Paris}\n  assert: [{type: contains, value: France}]\n"


def first_task(lab, name, content):
    """Its prompt, its reference and its first answer."""
    lab.write(name, content)
    output = lab.cli("init", "new", "--from", name)
    assert output.status == 0, output.err
    folder = lab.folder / "new"
    loaded = load_tasks(tomllib.loads((folder / "experiment.toml").read_text())["tasks"], folder)
    task = loaded.tasks[0]
    first = loaded.first_answers and loaded.first_answers[task.id][0][0].answer
    return "|".join(message["content"] for message in task.messages), task.reference, first


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("input,expected_output,actual_output", ("a", "b", "c")),
        ("input,actual_output,expected_output", ("a", "c", "b")),
        ("Input,actualOutput,expectedOutput", ("a", "c", "b")),
        ("question,answer,ground_truth", ("a", "c", "b")),
        ("user_input,response,reference,reference_contexts", ("a", "c", "b")),
        ("Question,Bot Reply,Correct Answer,Response Time", ("a", "c", "b")),
        ("question,prediction,answer", ("a", "c", "b")),
        ("question,answer", ("a", "b", None)),
        ("input,actual_output", ("a", None, "b")),
        ("task,question,facts,answer", ("c\n\nb", None, "d")),
        ("instruction,input,expected", ("a\n\nb", "c", None)),
        ("question_id,question_type,question,gold,Result", ("c", "d", None)),
        ("Reference,System,Question,Expected Answer", ("c", "d", None)),
        ("Reference,Question,Answer", ("b", "c", None)),
        ("question,A,B,answer", ("question: a\n\na: b\n\nb: c", "d", None)),
        ("question,solution,answer", ("a", "c", None)),
        ("text,predicted_intent,expected_intent", ("a", "c", "b")),
        ("input,expected_tools,expected_sentiment", ("a", "c", None)),
        ("text,label", ("a", "b", None)),
        ("system_prompt,prompt,ideal", ("a|b", "c", None)),
        ("question,option_a,option_b,answer", ("question: a\n\noption_a: b\n\noption_b: c", "d", None)),
        ("id,prompt,reference", ("b", "c", None)),
    ],
)
def test_columns_get_their_roles_from_their_names(lab, header, expected):
    cells = "abcde"[: header.count(",") + 1]
    assert first_task(lab, "t.csv", f"{header}\n{','.join(cells)}\n") == expected


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("t.csv", "Report,May 2026\n\nCustomer Question,answer\na,b\n", ("a", "b", None)),
        ("t.jsonl", [{"inputs": {"q": "a", "expected_answer": "b"}}], ("a", "b", None)),
        ("t.jsonl", [{"inputs": {"q": "a"}}, {"inputs": {"q": "b", "n": 0}}], ("q: a\n\nn: ", None, None)),
        ("t.csv", "question,reference\na,12\n", ("a", "12", None)),
        ("t.csv", "reference,question\nIt comes on Monday,a\n", ("a", "It comes on Monday", None)),
        ("t.yaml", PYDANTIC_EVALS, ("question: Capital of France\n\nitems: 1", '{"city": "Paris"}', None)),
        ("t.jsonl", [{"inputs": {"q": "a"}, "outputs": {"answer": "b"}}], ("a", "b", None)),
        ("t.jsonl", [{"input": [{"role": "user", "content": "a"}], "ideal": 1.5}], ("a", "1.5", None)),
        ("t.jsonl", [{"messages": [{"role": "user", "content": text}]} for text in "ab"], ("a", None, None)),
        (
            "t.json",
            json.dumps([{"input": "a", "actual_output": None, "expected_output": "b", "context": ["c", "d"]}]),
            ("c\nd\n\na", "b", None),
        ),
    ],
)
def test_other_tools_cases_are_read(lab, name, content, expected):
    assert first_task(lab, name, content) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.yaml", f"prompts: ['Where is {{{{city}}}}?']\nproviders: [echo]\ntests:\n{PROMPTFOO_TESTS}", "promptfoo"),
        ("t.yaml", PROMPTFOO_TESTS, "promptfoo"),
        ("t.csv", "question,__expected\na,contains: b\n", "promptfoo"),
        ("t.csv", "Question,Reference,Answer\na,ORD-17,b\nc,100234,d\ne,,f\n", "reference holds codes or links"),
        ("t.csv", "Question,Reference\na,https://example.com/faq\n", "reference holds codes or links"),
        ("t.csv", "prompt,response\na,b\n", "Rename it to expected_output or to actual_output"),
        ("t.csv", "question,answer,rating\na,b,1\n", "column answer does not say"),
        ("t.csv", "question,gpt4_answer,human_answer\na,b,c\n", "column gpt4_answer does not say"),
        ("t.json", '{"question": ["a", "b"], "answer": ["c", "d"]}', "Save a record for each task"),
        ("t.jsonl", [{"question": "a", "choices": ["x", "y"], "answer": 1}], "the right option's own text"),
        ("t.csv", "question,answer\na,1\nTotal (1 row),1\n", "line 3: is a row of totals"),
        ("t.csv", "input,gold,expected\na,b,c\n", "gold and expected could each be the right answer"),
        ("t.csv", "Frage,Antwort\na,b\n", "none of its columns (frage, antwort) is named like a question"),
        ("t.csv", "id,question,gold\n1,a,b\nTotal,,1\n", "line 3: is a row of totals"),
        ("t.csv", "id,question,gold\n1,a,b\n2,c,d,e\n", "line 3: has more cells"),
    ],
)
def test_a_file_that_does_not_say_is_refused_and_nothing_is_written(lab, name, content, message):
    lab.write(name, content)
    output = lab.cli("init", "new", "--from", name)
    assert output.status == 2 and message in output.words and not (lab.folder / "new").exists()


@pytest.mark.parametrize(("column", "any_one"), [("ideal", True), ("answers", True), ("expected_output", False)])
def test_the_judge_is_told_when_a_list_holds_alternatives(lab, column, any_one):
    _, reference, _ = first_task(lab, "t.jsonl", [{"input": "a", column: ["New York", "NYC"]}])
    assert reference == ('["New York", "NYC"]' if any_one else "New York\nNYC")
    assert ("any one of its items" in (lab.folder / "new/experiment.toml").read_text()) == any_one


@pytest.mark.parametrize("outputs", [{}, {"answer": None}, {"answer": []}])
def test_a_row_with_no_right_answer_is_not_graded_against_one(lab, outputs):
    first_task(lab, "t.jsonl", [{"input": "a", "outputs": {"answer": "b"}}, {"input": "c", "outputs": outputs}])
    tasks = load_tasks(tomllib.loads((lab.folder / "new/experiment.toml").read_text())["tasks"], lab.folder / "new")
    assert [len(task.requirements) for task in tasks.tasks] == [2, 1]


def test_rows_with_checks_of_their_own_get_no_judge(lab):
    first_task(lab, "t.csv", "id,prompt,contains,Remarks\nsum,2+2,4,1\n")
    assert "rubric" not in (lab.folder / "new/experiment.toml").read_text().partition("[tasks]")[2]


def test_the_actual_output_is_attempt_one(lab, server):
    lab.write("t.csv", "input,expected_output,actual_output\nCapital of Peru?,Lima,Cusco\nAnd of Chad?,N'Djamena,\n")
    assert "every design revises: actual_output" in lab.cli("init", "--from", "t.csv").out
    server.respond = lambda seen: '{"met": true}'
    lab.run()
    assert {(line["task"], line["answer"]) for line in lab.log() if line["attempt"] == 1} == {("1", "Cusco")}
