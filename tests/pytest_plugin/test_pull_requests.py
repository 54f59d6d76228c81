"""Branches of a real git repository, which record, merge and are reviewed."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from feedback_lab.support.files.mergeable import write_mergeable
from helpers.forked import run_pytest
from helpers.lab import ROOT, word_tasks
from helpers.suites import BASELINE, FEWER_TRIALS, PLAIN, git

pytestmark = pytest.mark.slow

ALLOWING = ("--feedback-accept", "--feedback-allow-worse")
CRITICS = ["coach.j2", "tutor.j2"]


def commit():
    git("add", "--all")
    git("commit", "--message", "A change")


@pytest.fixture
def repository(suite):
    """On main, 30 tasks and two good critics are recorded and accepted."""
    git("init", "--initial-branch", "main")
    suite.write("../.gitignore", "__pycache__\n*.gz\n*.md\n")
    suite.write("tutor.j2", "Coach well, as a tutor:\n{{ answer }}")
    suite.prepare(BASELINE, 30, critics=CRITICS, independent=False)
    assert "coach is new. Seq@2: 100.0%. Regressions: 0.0%." in suite.pytest("--feedback-accept", passed=1)
    commit()
    return suite


def branch(suite, name, files, *flags):
    git("switch", "--create", name, "main")
    for path, text in files.items():
        suite.write(path, text)
    output = suite.pytest("--feedback-accept", *flags, passed=1)
    commit()
    return output


def review(suite, *flags, **outcomes):
    suite.pytest("--feedback-base", "main", "--feedback-markdown", "review.md", *flags, **outcomes)
    return (suite.pytester.path / "review.md").read_text()


def test_two_branches_record_and_merge_and_the_reviewer_sees_the_one_that_is_worse(repository, server, monkeypatch):
    assert review(repository, passed=1).startswith("### feedback-lab: no change\n")
    branch(repository, "harmless", {"tutor.j2": "Coach well, as a kind tutor:\n{{ answer }}"})
    branch(repository, "worse", {"coach.j2": "Coach @everyone <b>badly</b>:\n```\n{{ answer }}"}, *ALLOWING)
    assert len(git("diff", "main")) < 3000
    assert "linguist-generated: set" in git("check-attr", "--all", *repository.folder.glob("__feedback__/*/*.calls"))
    git("switch", "main")
    git("merge", "harmless")
    git("switch", "worse")
    assert "tutor is" not in review(repository, passed=1), "what main gained since is not this branch's change"
    git("merge", "main")

    calls = len(server.seen)
    monkeypatch.delenv("OPENAI_API_KEY")
    text = review(repository, "-n", "1", passed=1)
    print(text)
    title = "### feedback-lab: 1 arm worse and accepted anyway"
    assert text.startswith(f"{title}\n\n**coach is worse than its baseline on main. Seq@2 went")
    rows = {cells[1]: cells[2:-1] for line in text.splitlines() if len(cells := re.split(r" *\| *", line)) == 7}
    assert rows["Seq@2"][:2] == ["100.0%", "0.0%"] and rows["Seq@2"][2].startswith("-100.0")
    assert rows["Regressions"][:2] == ["0.0%", "50.0%"] and rows["Regressions"][3] == "worse"
    assert all(cost.startswith("\\$0.0") for cost in rows["Cost of a task"][:2])
    assert "Tasks that coach lost (30): t1, t10" in text and "No change: tutor." in text
    assert "````diff\n" in text and "\n-Coach well:\n+Coach @everyone <b>badly</b>:\n+```\n" in text
    assert "has accepted the result as its new baseline" in text and len(text) < 2500
    assert "Pruned" in repository.pytest("--feedback-accept", passed=1)
    assert "unused" not in repository.pytest(passed=1) and len(server.seen) == calls


def test_one_command_mends_a_merge_that_changed_the_same_arm_twice(repository, server):
    branch(repository, "tasks", {"tasks.jsonl": word_tasks(32)})
    branch(repository, "prompt", {"coach.j2": "Coach very well:\n{{ answer }}"})
    git("merge", "tasks")
    text = review(repository, failed=1)
    assert "1 test failed" in text and "-Coach well:\n+Coach very well:" in text
    assert "A merge left 2 baselines for coach" in repository.pytest("--feedback-record", failed=1)
    calls = len(server.seen)
    repository.pytest("--feedback-accept", passed=1)
    text = review(repository, passed=1)
    assert "2 in one run only (t31, t32)" in text and len(server.seen) == calls
    assert sum(name.endswith(".baseline") for name in repository.files()) == 2


def test_two_branches_that_each_convert_older_files_merge(lab):
    shutil.copytree(ROOT / "tests/stored/format-2", lab.folder, dirs_exist_ok=True)
    git("init", "--initial-branch", "main")
    lab.write(".gitignore", "__pycache__\n*.md\n")
    lab.write("conftest.py", FEWER_TRIALS.replace("40", "8"))
    commit()
    experiment = (lab.folder / "experiment.toml").read_text()

    def run(*flags):
        outcome = run_pytest("suite.py", *flags)
        outcome.assert_outcomes(passed=1)
        return outcome.stdout.str()

    for name in ("first", "second"):
        git("switch", "--create", name, "main")
        lab.write("experiment.toml", f'revise_note = "Try again, {name}."\n{experiment}')
        run("--feedback-accept")
        lab.write("experiment.toml", experiment)
        commit()
    git("merge", "first")
    assert not list(lab.folder.glob("__feedback__/*/*.yaml"))
    run("--feedback-accept", "--feedback-base", "main", "--feedback-markdown", "review.md")
    assert (lab.folder / "review.md").read_text().startswith("### feedback-lab: no change\n")


@pytest.mark.parametrize("rows", [1, 3, 300])
def test_git_takes_no_rewritten_file_for_a_rename(lab, rows):
    def write(drop):
        for number in range(20):
            chance = random.Random(number)
            calls = [[chance.randbytes(chance.choice([4, 400])).hex() for _ in range(3)] for _ in range(rows)]
            calls[-1] = calls[-1][: 3 - drop]
            write_mergeable(lab.folder / f"test_{number}", ".calls", {}, [{"calls": each} for each in calls])

    git("init")
    write(drop=0)
    commit()
    git("rm", "*.calls")
    write(drop=1)
    commit()
    assert sorted(line[0] for line in git("show", "--name-status", "--format=", "-M20%").splitlines()) == [
        *"A" * 20,
        *"D" * 20,
    ]


def test_a_lower_k_shows_as_a_loss_and_a_dropped_arm_is_named(repository):
    repository.experiment(30, critics=["coach.j2"], k=1, independent=False)
    text = review(repository, *ALLOWING, passed=1)
    assert "1 arm worse and accepted anyway, 1 arm gone" in text
    assert "Seq@2 went from 100.0% to 0.0%" in text and "K is 1 against 2" in text
    assert re.search(r"tutor/full\S+ is gone.* Seq@2: 100.0%", text)


def test_no_other_edit_hides_a_loss_from_the_reviewer(repository, server):
    def accepted_with(files):
        git("reset", "--hard")
        git("clean", "--force", "-d")
        for path, text in {"coach.j2": "Coach badly:\n{{ answer }}", **files}.items():
            repository.write(path, text)
        return review(repository, *ALLOWING, passed=1)

    renamed = accepted_with({"test_loop.py": BASELINE.replace("test_it", "test_renamed")})
    assert "2 arms gone, 2 arms new" in renamed and "coach is new. Seq@2: 0.0%" in renamed
    assert re.search(r"coach/full\S+ is no longer checked.* Seq@2: 100.0%", renamed)
    assert accepted_with({"test_loop.py": PLAIN}).startswith("### feedback-lab: 2 arms gone\n")
    assert "coach is worse" in accepted_with({"test_loop.py": BASELINE.replace("))", "), margin=0.99)")})
    loosened = accepted_with({"tasks.jsonl": [task | {"requirements": [{"contains": "b"}]} for task in word_tasks(20)]})
    assert "2 arms on other tasks or checks" in loosened and "leaves out 10 of the 30 tasks" in loosened
    renumbered = accepted_with({"tasks.jsonl": [task | {"id": f"new-{task['id']}"} for task in word_tasks(3)]})
    assert re.search("Before: Seq@2: 100.0%.* After: Seq@2: 0.0%", renumbered) and "+Coach badly" in renumbered


def test_a_loss_on_held_out_requirements_is_a_loss(suite, server):
    server.respond = lambda seen: seen.text[:20] if seen.text.startswith("Coach") else seen.messages[-1]["content"]
    requirements = [{"contains": "Coach"}, {"contains": "well", "held_out": True}]
    suite.prepare(BASELINE, [task | {"requirements": requirements} for task in word_tasks(20)], critics=["coach.j2"])
    suite.pytest("--feedback-accept", passed=1)
    suite.write("coach.j2", "Coach badly:\n{{ answer }}")
    output = " ".join(suite.pytest("--feedback-accept", failed=1).split())
    assert "coach is worse than the baseline that it replaces. Held-out requirements met went from 100.0%" in output


def test_a_renamed_test_file_merges_with_an_edit(repository):
    git("switch", "--create", "renamed")
    git("mv", "suite/test_loop.py", "suite/test_moved.py")
    repository.pytest("--feedback-accept", passed=1)
    commit()
    branch(repository, "edited", {"coach.j2": "Coach very well:\n{{ answer }}"})
    git("merge", "renamed")
    assert ", 0 recorded" in repository.pytest("--feedback-accept", passed=1)
    assert [folder.name for folder in repository.folder.glob("__feedback__/test_*")] == ["test_moved"]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [(["--feedback-base", "mian"], "cannot find 'mian'"), (["--feedback-markdown", "no/review.md"], "cannot write")],
)
def test_a_bad_flag_costs_no_call(suite, server, flags, complaint):
    git("init")
    suite.prepare(BASELINE)
    outcome = run_pytest("--feedback-accept", *flags)
    assert outcome.ret == pytest.ExitCode.USAGE_ERROR and complaint in outcome.stderr.str() and not server.seen


STAND_IN_FOR_GH = """\
import json, pathlib, sys
log = pathlib.Path(sys.argv[0]).with_name("comments.json")
comments = json.loads(log.read_text()) if log.exists() else []
if "--method" in sys.argv:
    body = pathlib.Path(sys.argv[-1].removeprefix("body=@")).read_text()
    log.write_text(json.dumps([*comments, [*sys.argv[4:6], body]]))
elif comments:
    print(77)
"""


def test_the_steps_of_the_workflow_run_on_a_pull_request_with_no_key(lab, server, monkeypatch, tmp_path_factory):
    outside = tmp_path_factory.mktemp("runner")
    git("init", "--initial-branch", "main")
    assert lab.cli("init", "evals/my lab").status == 0
    gitignore = lab.write("evals/my lab/.gitignore", "*.log")
    assert "pip wheel" in lab.cli("init", "evals/my lab", "--github").out
    assert gitignore.read_text() == "*.log\nruns/\n__pycache__/\n"
    assert "nothing was changed" in lab.cli("init", "evals/my lab", "--github").err
    lab.write("evals/my lab/conftest.py", FEWER_TRIALS)
    prompt = lab.folder / "evals/my lab/prompts/coach.j2"
    for name in ("main", "edit"):
        git("checkout", "-B", name)
        prompt.write_text(f"{prompt.read_text()}\nThis is {name}.")
        run_pytest("--feedback-accept").assert_outcomes(passed=1)
        commit()
    git("clone", "--quiet", ".", outside / "checkout")
    (gh := outside / "gh").write_text(f"#!{sys.executable}\n{STAND_IN_FOR_GH}")
    gh.chmod(0o755)
    variables = {
        "PATH": os.pathsep.join([str(outside), str(Path(sys.executable).parent), os.environ["PATH"]]),
        "GITHUB_BASE_REF": "main",
        "GITHUB_REPOSITORY": "team/product",
        "GITHUB_STEP_SUMMARY": str(outside / "summary.md"),
        "RUNNER_TEMP": str(outside),
        "NUMBER": "5",
    }
    job = yaml.safe_load((lab.folder / ".github/workflows/feedback-lab.yml").read_text())["jobs"]["gate"]
    _install, *steps, comment = [step["run"] for step in job["steps"] if "run" in step]
    for step in (*steps, comment, comment):
        folder = outside / "checkout" / job["defaults"]["run"]["working-directory"]
        subprocess.run(["bash", "-e", "-c", step], cwd=folder, env=variables, check=True)
    summary = (outside / "summary.md").read_text()
    assert "its baseline on origin/main" in summary and "+This is edit." in summary
    assert json.loads((outside / "comments.json").read_text()) == [
        ["POST", "repos/team/product/issues/5/comments", summary],
        ["PATCH", "repos/team/product/issues/comments/77", summary],
    ]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_workflow(lab):
    git("init")
    assert lab.cli("init", "it's: a lab", "--github").status == 0
    subprocess.run(["actionlint", ".github/workflows/feedback-lab.yml"], check=True)
