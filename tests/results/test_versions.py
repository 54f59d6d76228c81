"""A run directory keeps each version of an arm."""

import feedback_lab
from feedback_lab import Experiment
from helpers.lab import word_tasks


async def obeys_a_firm_critic(messages):
    last = messages[-1]["content"]
    return last if last.startswith("Critic") else "alpha bravo charlie" if "firm" in last else "no"


def run(lab, prompt, tasks=12):
    lab.write("coach.j2", f"Critic of {{{{ answer }}}}\n{prompt}\n")
    return feedback_lab.run(Experiment(word_tasks(tasks), {"m": obeys_a_firm_critic}, critics=["coach.j2"], k=2), "out")


def test_an_old_version_is_compared_with_its_diff_and_no_new_call(lab):
    for prompt in ("Be kind.", "Be vague.", "Be kind.", "Be brief.", "Be odd."):
        run(lab, prompt)
    # More runs than a directory otherwise keeps.
    for _ in range(10):
        run(lab, "Be firm.", tasks=13)
    spent = run(lab, "Be firm.", tasks=2).data["spent"]

    listed = lab.cli("versions", "out", "coach", "--format", "json").json
    assert [(each["name"], each["tasks"], each["seq"]["value"]) for each in listed] == [
        *((f"coach:v{number}", 12, 0) for number in (1, 2, 3, 4)),
        ("coach:v5", 13, 1),
    ]
    table = lab.cli("versions", "out").out
    assert "prompt +1 -1 lines" in table and "independent:v1" in table and "independent:v2" not in table

    printed = lab.cli("compare", "out", "coach:v5", "coach:v2", "--gate", "better")
    assert printed.status == 0 and printed.out.startswith("better: coach/full@m:v5 is better than coach/full@m:v2")
    assert "-Be vague.\n+Be firm." in printed.out
    found = feedback_lab.load("out").compare("coach:v2", "coach")
    assert (found.verdict, found.tasks, found.b) == ("worse", 12, "coach/full@m:v5")
    assert lab.cli("compare", "out", "coach:v2", "coach:v5", "--gate", "better").status == 1
    assert lab.report()["spent"] == spent


def test_versions_that_do_not_exist_or_cannot_be_paired_are_refused(lab):
    run(lab, "Be kind.")
    assert "coach has 1 version" in lab.cli("compare", "out", "coach:v2", "coach:v1").err
    assert "the same version" in lab.cli("compare", "out", "coach", "coach:v1").err
    lab.write("coach.j2", "Critic of {{ answer }}, firm")
    edited = [task | {"prompt": "Other."} for task in word_tasks(12)]
    feedback_lab.run(Experiment(edited, {"m": obeys_a_firm_critic}, critics=["coach.j2"], k=2), "out")
    assert "12 with another prompt" in lab.cli("compare", "out", "coach:v2", "coach:v1").err


def test_an_old_version_can_be_shown_and_pinned(lab):
    for prompt in ("Be kind.", "Be firm."):
        run(lab, prompt)
    old, new = (lab.cli("show", "out", "t1", "--arm", arm).out for arm in ("coach:v1", "coach"))
    assert "Be kind." in old and "Be firm." not in old and "Be firm." in new
    assert len(lab.cli("show", "out", "--arm", "coach:v1", "--count", "never-repaired").out.splitlines()) > 11
    assert "assert_repairs(" in lab.cli("pin", "out", "t1", "--arm", "coach:v1").out
    assert "coach has 2 versions" in lab.cli("show", "out", "t1", "--arm", "coach:v3").err
