"""A team's own table, validator and gold answers, with no glue code."""

import csv
import json
import shutil

import openpyxl
import pydantic
import pytest

import feedback_lab
from feedback_lab import Experiment
from feedback_lab.tasks import load_tasks
from helpers.lab import GPT, ROOT

EACH = {"id": "{{ ticket }}", "prompt": "Customer: {{ question }}", "reference": "{{ gold_answer }}", "max_words": 9}
ROWS = [{"Ticket": "007", "Question": "Is {{ 3*3 }} {% b nine?", "Gold Answer": "1.10", "Team (EU)": "no"}]


def workbook(lab, rows, name="t.xlsx", formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in dict(formats).items():
        book.active[cell].number_format = number_format
    book.save(lab.folder / name)
    return book


def loaded(lab, name, each=EACH, **table):
    return load_tasks({"path": name, "each": each, **table}, lab.folder).tasks


def example(lab, name):
    shutil.copytree(ROOT / "examples" / name, lab.folder, dirs_exist_ok=True)
    assert len((lab.folder / "experiment.toml").read_text().splitlines()) <= 25


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.yaml", "t.xlsx"])
def test_every_format_gives_the_same_task_and_no_cell_is_a_template(lab, name):
    [row] = ROWS
    lab.write("t.csv", f"Export, May\n\n{';'.join(row)}\n{';'.join(row.values())}\n")
    lab.write("t.jsonl", ROWS)
    lab.write("t.yaml", '- Ticket: 007\n  Question: "Is {{ 3*3 }} {% b nine?"\n  Gold Answer: "1.10"\n  Team (EU): no')
    workbook(lab, [["Export"], [], list(row), [7, row["Question"], 1.1, "no"]], formats={"A4": "000", "C4": "0.00"})
    [task] = loaded(lab, name)
    assert (task.id, task.prompt, task.reference) == ("007", "Customer: Is {{ 3*3 }} {% b nine?", "1.10")
    assert task.metadata["team_eu"] == task.metadata["Team (EU)"] == "no"


def test_a_rows_own_requirements_are_added_to_and_one_can_depend_on_a_cell(lab):
    lab.write("t.csv", "id,prompt,name,contains\na,Hi,Kim,bye\nb,Hi,,\n")
    shared = [{"id": "short", "max_words": 5}, {"id": "name", "contains": "{{ name }}", "when": "{{ name }}"}]
    tasks = loaded(lab, "t.csv", {"requirements": shared, "system": "Be kind."})
    assert [[each.id for each in task.requirements] for task in tasks] == [["short", "name", "contains"], ["short"]]
    assert [message["role"] for message in tasks[0].messages] == ["system", "user"]


@pytest.mark.parametrize(
    ("rows", "each", "message"),
    [
        ([["Ticket", "Question", "Gold"], [1, "a", "b"]], EACH, "uses gold_answer, which is no column"),
        (
            [["Ticket", "Name"], [1, "a"], [2, None]],
            {"id": "{{ ticket }}", "prompt": "Hi", "contains": "{{ name }}"},
            "t.xlsx, row 3: contains is empty, since the column 'Name' is",
        ),
        ([["Ticket", "Question", "Gold Answer"], [1, "#N/A", "b"]], EACH, "row 2: the cell B2 holds the error #N/A"),
        ([["Ticket", "Question", "Gold Answer"], [1, "=A2", "b"]], EACH, "B2 has a formula with no saved result"),
        ([["Ticket", "Question", "question", "Gold Answer"], [1, "a", "b", "c"]], EACH, "appears twice"),
        (
            [["Ticket", "Question", "Gold Answer"], [1, "a", "b"], [1, "a", "b"]],
            EACH,
            "row 3: the id '1' is a duplicate",
        ),
        ([["a"], [1]], {"prompt": "{{ a }}", "max_words": 1}, 'id = "{{ row_number }}"'),
        ([["Ticket", "Question", "Gold Answer"], [1, "a", "b"], ["Total"]], EACH, "row 3: is a row of totals"),
        ([["Ticket", "Question", "Gold Answer"], [1, "a", "b"], ["Grand total:", 1]], EACH, "is a row of totals"),
        ([["Ticket", "Question", "Gold Answer"], [1, "a", "b"], ["Exported in May"]], EACH, "row 3: prompt is empty"),
        ([["Ticket", "Question", "Gold Answer", "system"], [1, "a", "b", "You answer for Acme."]], EACH, 'system = ""'),
        ([["a"], [1]], {"promt": "{{ a }}"}, "Did you mean 'prompt'?"),
        ([["a"], [1]], {"prompt": "{{ Gold Answer }}"}, "is not a valid template"),
    ],
)
def test_bad_input_names_the_row_the_column_and_the_fix(lab, server, rows, each, message):
    workbook(lab, rows)
    lab.experiment({"path": "t.xlsx", "each": each})
    assert message in lab.run(expect=2).err and not server.seen


@pytest.mark.slow
def test_other_columns_get_a_table_to_paste_and_init_writes_it(lab, server):
    shutil.copy(ROOT / "examples/tickets/tickets.csv", lab.folder)
    lab.experiment({"path": "tickets.csv"})
    advice = lab.run(expect=2).err
    pasted = advice[advice.index("[tasks]") :]
    assert 'prompt = "{{ context }}\\n\\n{{ question }}"' in pasted and 'reference = "{{ gold_answer }}"' in pasted
    server.respond = lambda seen: '{"met": true}'
    lab.write("experiment.toml", f'models = ["{GPT}"]\nk = 1\n{pasted}')
    lab.run()
    assert lab.cli("init", "new", "--from", "tickets.csv").status == 0
    assert lab.cli("run", "new/experiment.toml", "--dry-run", "--format", "json").json["tasks"] == 6


@pytest.mark.slow
def test_the_tickets_example_on_200_rows_keeps_the_gold_answer_from_the_actor_and_the_critics(lab, server):
    example(lab, "tickets")
    header, *rows = csv.reader((lab.folder / "tickets.csv").read_text().splitlines())
    workbook(lab, [header, *([n, *rows[n % 6][1:-1], f"The golden reply {n}"] for n in range(200))])
    text = (
        (lab.folder / "experiment.toml")
        .read_text()
        .replace("tickets.csv", "t.xlsx")
        .replace('"verdict"', '"llm-blind"')
    )
    tables = '[critic.llm-blind]\nmodel = "openai/blind"\n[critic.llm-rubric]\nmodel = "openai/rubric"'
    lab.write("experiment.toml", f'{text.replace("k = 3", "k = 2")}model = "openai/judge"\n{tables}')
    server.respond = lambda seen: '{"met": false}' if seen.model == "judge" else "Try again."
    lab.run()
    saw_gold = {
        model: {"golden" in seen.text for seen in server.seen if seen.model == model}
        for model in ("judge", "rubric", "blind", "gpt-6-luna")
    }
    assert saw_gold == {"judge": {True, False}, "rubric": {False}, "blind": {False}, "gpt-6-luna": {False}}
    assert (lab.report()["arms"][0]["tasks"], len(lab.log()[0]["requirements"])) == (200, 5)


def test_the_extraction_example_gives_a_finding_for_each_field(lab, server):
    example(lab, "extraction")
    good = {"number": "INV-1", "date": "2026-03-03", "currency": "EUR", "total": 119}
    answers = [json.dumps(good | {"currency": "euros"}), "Sorry!", f"```json\n{json.dumps(good)}\n```"]
    server.respond = lambda seen: answers[len(seen.messages) // 2]
    lab.run()
    first, second, third = [line for line in lab.log() if line["arm"].startswith("diag")][:3]
    assert first["requirements"] == {f"invoice/{name}": name != "currency" for name in good}
    assert "currency: Input should be 'EUR', 'GBP' or 'USD'" in first["feedback"]
    assert set(second["requirements"].values()) == {False} and third["passed"]
    assert lab.report()["arms"][1]["regression"]["value"] == 1


def test_the_sql_example_checks_each_tasks_own_rows(lab, server):
    example(lab, "sql")
    answers = ["SELECT 1", "SELEKT", "SELECT count(*) FROM orders"]
    server.respond = lambda seen: answers[len(seen.messages) // 2]
    lab.run()
    lines = [line for line in lab.log() if line["arm"].startswith("diag")]
    assert [list(line["requirements"].values()) for line in lines[:3]] == [[True, True, False], [False] * 3, [True] * 3]
    assert [line["passed"] for line in lines if line["attempt"] == 3] == [True, False, False]
    assert lines[0]["metadata"]["rows"] == [[3]]


@pytest.mark.parametrize(
    "answer",
    [
        "Here: SELECT count(*) FROM orders",
        "Here:\n```sql\nSELECT count(*) FROM orders;\n```\nIt gives:\n```\n3\n```",
        "To select them all:\nselect count(*) from orders where city <> ';'; That is all.",
        "Use `SELECT 3.0` for this.",
        "With pleasure. WITH all_ AS (SELECT * FROM orders) SELECT count(*) FROM all_",
    ],
)
def test_the_sql_example_takes_rows_from_a_csv_cell_and_a_query_among_words(lab, answer):
    example(lab, "sql")
    lab.write("q.csv", "name,question,rows\ncount,How many?,[[3]]\nother,And now?,[[4]]\n")
    lab.write("experiment.toml", (lab.folder / "experiment.toml").read_text().replace("questions.jsonl", "q.csv"))
    lab.write("a.jsonl", [{"task": task, "answer": answer} for task in ("count", "other")])
    lines = lab.cli("verify", "experiment.toml", "--answers", "a.jsonl", "--format", "jsonl").lines
    assert [line["passed"] for line in lines] == [True, False]


@pytest.mark.parametrize("name", ["System", "system"])
def test_an_unused_column_is_never_the_system_prompt(lab, name):
    lab.write("t.csv", f"Ticket,Question,Gold Answer,{name}\n1,Why?,So.,SAP\n")
    [task] = loaded(lab, "t.csv")
    assert (task.prompt, task.metadata["system"]) == ("Customer: Why?", "SAP")


def test_the_encoding_key_reads_the_tasks_and_the_first_answers_beside_them(lab, server):
    (lab.folder / "t.csv").write_bytes("task,question,answer\nt,Zażółć,gęślą\n".encode("cp1250"))
    tasks = {"path": "t.csv", "each": {"id": "{{ task }}", "prompt": "{{ question }}", "max_words": 0}}
    for encoding, message in [({}, "encoding = "), ({"encoding": "ansi-ish"}, "encoding cannot be 'ansi-ish'")]:
        lab.experiment(tasks | encoding, first_answers="t.csv")
        assert message in lab.run(expect=2).words
    lab.experiment(tasks | {"encoding": "cp1250"}, first_answers="t.csv", k=2, independent=False)
    lab.run()
    assert [message["content"] for message in server.seen[0].messages[:2]] == ["Zażółć", "gęślą"]


def attempts_with(results):
    def agent(messages):
        return str(len(messages) // 2)

    async def lint(answer):
        return results[int(answer)]

    task = {"id": "t", "prompt": "Go.", "python": lint}
    return feedback_lab.run(Experiment([task], [agent], k=len(results), independent=False))


@pytest.mark.parametrize(
    ("results", "regressions", "repairs"),
    [
        ([{"a": True, "b": False}, False], (1, 1), (0, 1)),
        ([{"a": True, "b": False}, {"parses": False}, {"parses": False}], (1, 1), (0, 4)),
        ([{"E1": False, "E2": False}, {"E2": False}, {}], (0, 1), (2, 3)),
        ([{"E1": False}, {"E2": False}, {"E1": False}], (1, 1), (2, 2)),
        ([{"a": True, "b": False}, {"b": True}], (0, 1), (1, 1)),
        ([False, {"a": False}, {"a": False}], (0, 1), (1, 2)),
    ],
)
def test_a_finding_that_is_no_longer_reported_still_gets_a_verdict(lab, results, regressions, repairs):
    arm = attempts_with(results).arm("diagnostics")
    assert ((arm.regression["count"], arm.regression["of"]), (arm.repair["count"], arm.repair["of"])) == (
        regressions,
        repairs,
    )


class Span(pydantic.BaseModel):
    start: int = pydantic.Field(alias="from")
    end: int

    @pydantic.model_validator(mode="after")
    def in_order(self):
        assert self.start <= self.end, "ends before it starts"
        return self


@pytest.mark.parametrize(
    ("reply", "failed"),
    [({"from": 2, "end": 1}, ["pydantic"]), ({"end": 1}, ["pydantic/start"]), (Span(**{"from": 1, "end": 2}), [])],
)
def test_an_agent_may_return_a_dict_or_a_model_and_the_whole_model_is_checked(lab, reply, failed):
    result = feedback_lab.run(Experiment([{"id": "t", "prompt": "Go.", "pydantic": Span}], [lambda m: reply], k=1))
    assert [name for name, met in result.rows("attempts")[0]["requirements"].items() if not met] == failed


@pytest.mark.parametrize(("limit", "length"), [(None, 500), (2000, 2000)])
def test_a_long_detail_keeps_its_start_and_its_end(lab, limit, length):
    task = {"id": "t", "prompt": "Go.", "python": lambda answer: (False, f"first {'x' * 9000} 3 failed")}
    [detail] = (
        feedback_lab.run(Experiment([task], [lambda m: "a"], k=1, max_detail=limit))
        .rows("attempts")[0]["details"]
        .values()
    )
    assert detail.startswith("first") and detail.endswith("3 failed") and len(detail) == length


def test_metadata_reaches_checks_and_sighted_critics_and_a_misspelt_key_is_refused(lab):
    def sighted(context):
        return f"{context.metadata} {context.reference}".replace("gold", "g-o-l-d")

    def blind(context):
        return sighted(context)

    blind.blind = True
    task = {
        "id": "t",
        "prompt": "Go.",
        "reference": "gold",
        "metadata": {"want": "gold"},
        "python": lambda answer, task: answer == task.metadata["want"],
    }
    result = feedback_lab.run(Experiment([task], [lambda m: "no"], critics=[sighted, blind], k=2))
    assert [next(result.episodes(name)).attempts[0].feedback for name in ("sighted", "blind")] == [
        "{'want': 'g-o-l-d'} g-o-l-d",
        "{} None",
    ]
    lab.write("coach.j2", "{{ metadata.wants }}")
    with pytest.raises(feedback_lab.InputError, match="no task has the metadata 'wants'"):
        feedback_lab.run(Experiment([task], [lambda m: "no"], critics=["coach.j2"]))


@pytest.mark.parametrize("cell", ['["a, b", "it\'s"]', "['a, b', \"it's\"]", "['a, b'\n \"it's\"]"])
@pytest.mark.parametrize(
    ("column", "each"),
    [
        ("not_contains", None),
        ("not_contains", {}),
        ("words", {"not_contains": "{{ words }}"}),
        ("expected_words", {"contains": "{{ expected_words }}"}),
        ("words", {"requirements": [{"id": "has", "contains": "{{ words }}"}]}),
    ],
)
def test_a_cell_that_lists_texts_makes_a_requirement_of_each(lab, cell, column, each):
    with (lab.folder / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "prompt", "equals", column], ["t", "Go.", cell, cell]])
    [task] = loaded(lab, "t.csv", each)
    assert [item.value for item in task.requirements if item.check != "equals"] == ["a, b", "it's"]
    assert [item.value for item in task.requirements if item.check == "equals"] == [cell]


def test_an_empty_gold_cell_is_not_filled_from_a_column_named_reference(lab):
    lab.write("t.csv", "Ticket,Question,Reference,Gold Answer\n1,a,ORD-1,\n")
    assert loaded(lab, "t.csv")[0].reference is None


@pytest.mark.parametrize("each", [None, {}, {"contains": "{{ contains }}"}])
def test_an_empty_list_drops_no_check_unless_when_says_so(lab, each):
    lab.write("t.csv", "id,prompt,max_words,contains\nt,Go.,5,[]\n")
    with pytest.raises(feedback_lab.InputError, match=r"line 2.*contains"):
        loaded(lab, "t.csv", each)
    [task] = loaded(lab, "t.csv", {"requirements": [{"contains": "{{ contains }}", "when": "{{ contains }}"}]})
    assert [item.id for item in task.requirements] == ["max_words"]
