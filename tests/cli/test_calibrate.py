"""`calibrate`, with a scripted judge that does what each answer tells it to."""

import json
import random
import re

import openpyxl
import pytest

pytestmark = pytest.mark.slow

IDS = ("tone", "facts")


def obedient(seen):
    if "<criterion" not in seen.text:
        return f"=tone {len(seen.text)}\x07"
    answer, name = re.search(r'<answer>(.*)</answer>.*id="(\w+)"', seen.text, re.DOTALL).groups()
    return json.dumps({"met": name in answer or seen.model == "lenient", "reason": f"looked for {name}"})


@pytest.fixture
def lab(lab, server):
    server.respond = obedient
    requirements = [{"id": name, "rubric": f"Has good {name}"} for name in IDS]
    lab.experiment(
        [{"id": f"t{n}", "prompt": f"Go {n}.", "requirements": requirements} for n in range(40)], judge="openai/judge"
    )
    return lab


def calibrate(lab, *flags, labels="labels.jsonl"):
    return lab.cli("calibrate", "experiment.toml", "--labels", labels, "--out", "out", *flags)


def generated(lab, seed):
    chance, rows, pairs = random.Random(seed), [], []
    for number in range(80):
        labels = {name: chance.random() < 0.6 for name in IDS}
        verdicts = {name: label if chance.random() < 0.85 else not label for name, label in labels.items()}
        rows.append(
            {"task": f"t{number % 40}", "answer": f"{number} {[n for n in IDS if verdicts[n]]}", "requirements": labels}
        )
        pairs += [(name, labels[name], verdicts[name]) for name in IDS]
    lab.write("labels.jsonl", rows)
    return pairs


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_match_scikit_learn_and_a_count_by_hand(lab, server, seed):
    # Here, since it takes seconds and every worker imports this file.
    from sklearn.metrics import cohen_kappa_score

    pairs = generated(lab, seed)
    found = calibrate(lab, "--format", "json").json
    for figures, wanted in ((found, IDS), *((found["requirements"][name], [name]) for name in IDS)):
        chosen = [(label, verdict) for name, label, verdict in pairs if name in wanted]
        assert figures["kappa"] == pytest.approx(cohen_kappa_score(*zip(*chosen, strict=True)))
        assert figures["kappa_interval"][0] < figures["kappa"] < figures["kappa_interval"][1]
        assert (figures["labels"], figures["agreement"]) == (
            len(chosen),
            pytest.approx(sum(a == b for a, b in chosen) / len(chosen)),
        )
        for key, label in (("false_pass", False), ("false_fail", True)):
            assert (figures[key]["count"], figures[key]["of"]) == (
                chosen.count((label, not label)),
                [a for a, _ in chosen].count(label),
            )
    assert len(found["disagreements"]) == sum(label != verdict for _, label, verdict in pairs)
    assert found["slip_within_k"]["value"] == pytest.approx(1 - (1 - found["answers"]["false_pass"]["value"]) ** 3)
    assert "reason: looked for" in calibrate(lab).out and len(server.seen) == 160


def test_two_judges_are_compared_on_the_same_labels(lab):
    generated(lab, 0)
    assert "openai/judge (judge.j2) agrees with you more" in calibrate(lab, "--against", "openai/lenient").words
    lab.write("mine.j2", '<answer>{{ answer }}</answer> <criterion id="{{ criteria[0].id }}">')
    assert calibrate(lab, "--against", "mine.j2", "--format", "json").json["agreement_gap"]["value"] == 0


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv"])
def test_a_sample_of_a_runs_answers_can_be_labelled_and_costs_nothing_to_grade(lab, server, name):
    lab.run()
    calls, path = len(server.seen), lab.folder / name
    assert calibrate(lab, "--sample", 10, labels=name).status == 0
    assert calibrate(lab, "--sample", 10, labels=name).status == 2
    assert "holds no labels" in calibrate(lab, labels=name).err
    if name.endswith("csv"):
        assert ",'=tone" in path.read_text()
        path.write_text(path.read_text().replace(",,\n", ",no,no\n"))
    else:
        book = openpyxl.load_workbook(path)
        for row in book.active.iter_rows(min_row=2):
            row[-1].value = row[-2].value = "no"
        book.save(path)
    found = calibrate(lab, "--format", "json", labels=name).json
    assert (found["labels"], found["false_pass"]["count"], len(server.seen)) == (20, 10, calls)
    assert found["seq_explained"].keys() == {"diagnostics", "independent"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"task": "t99x"}, "labels.jsonl, line 1: there is no task 't99x'"),
        ({"requirements": {"tones": True}}, "Did you mean 'tone'?"),
        ({"requirements": {"tone": "maybe"}}, "line 1: tone must be true or false"),
    ],
)
def test_bad_labels_cost_nothing(lab, server, row, message):
    lab.write("labels.jsonl", [{"task": "t1", "answer": "a", "requirements": {"tone": True}, **row}])
    output = calibrate(lab)
    assert output.status == 2 and message in output.err and not server.seen


def test_headers_in_capitals_name_the_same_requirements(lab):
    lab.write("labels.csv", "TASK,ANSWER,REQUIREMENTS.TONE,Requirements. Facts\nt1,tone,YES,NO\n")
    found = calibrate(lab, "--format", "json", labels="labels.csv").json
    assert (found["agreement"], set(found["requirements"])) == (1, set(IDS))
