"""Real pytest sessions that use the `ablation` fixture."""

import gzip
import re
import time
from xml.etree import ElementTree

import pytest

from helpers.forked import Forked
from helpers.lab import KEY, wait_until
from helpers.server import error
from helpers.suites import BASELINE, PLAIN, coached

pytestmark = pytest.mark.slow


def test_records_once_then_replays_with_no_key_and_no_server(suite, server, monkeypatch):
    suite.prepare(PLAIN + "    import sys\n    print('SDK', 'openai' in sys.modules, 'httpx2' in sys.modules)\n")
    assert "pytest suite/test_loop.py::test_it --feedback-record" in suite.pytest(failed=1)
    assert not server.seen and not suite.files()
    assert "0 calls replayed, 15 recorded" in suite.pytest("--feedback-record", passed=1)
    recorded = suite.files()
    [calls] = recorded.values()
    assert "Say all three." in calls
    assert not any(text in calls for text in (KEY, server.url, str(suite.folder)))
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    output = suite.pytest("-s", "--feedback-record", new_interpreter=True, passed=1)
    assert "15 calls replayed, 0 recorded" in output and "SDK False" in output
    assert "SDK False False" in suite.pytest("-s", new_interpreter=True, passed=1)
    assert (len(server.seen), suite.files()) == (15, recorded)


def test_an_edited_prompt_shows_its_diff_records_only_what_is_new_and_can_be_pruned(suite, server):
    suite.prepare()
    suite.pytest("--feedback-record", passed=1)
    suite.write("coach.j2", "Coach very well:\n{{ answer }}")
    assert "-Coach well:\n+Coach very well:\n alpha bravo" in suite.pytest(failed=1)
    assert "3 unused calls" in suite.pytest("--feedback-record", passed=1)
    assert len(server.seen) == 15 + 3
    assert "Pruned 3 unused calls" in suite.pytest("--feedback-prune", passed=1)
    assert not any("Coach well" in text for text in suite.files().values())
    assert "unused" not in suite.pytest(passed=1)


def test_a_renamed_test_pays_nothing_and_only_certain_orphans_are_pruned(suite, server):
    suite.prepare(PLAIN + PLAIN.replace("test_it", "test_other"))
    suite.pytest("--feedback-record", passed=2)
    suite.pytest("--feedback-prune", "suite/test_loop.py::test_it", passed=1)
    suite.write("test_loop.py", PLAIN.replace("test_it", "test_renamed") + PLAIN.replace("test_it", "test_other"))
    suite.pytest("--feedback-prune", passed=1, failed=1)
    suite.pytest("--feedback-accept", "-k", "other", passed=1)
    assert suite.owners() == {"test_it", "test_other"}
    assert "Unused: __feedback__/test_loop/test_it.*" in suite.pytest("--feedback-record", "-k", "renamed", passed=1)
    suite.write("test_moved.py", PLAIN)
    suite.pytest("--feedback-prune", "suite/test_loop.py", passed=2)
    assert suite.owners() == {"test_it", "test_renamed", "test_other"}
    suite.pytest("--feedback-accept", passed=3)
    assert len(suite.files()) == 3 and len(server.seen) == 15


def test_two_tests_that_swap_their_experiments_pay_nothing(suite, server):
    suite.prepare(critics=["diagnostics"])
    (suite.folder / "experiment.toml").rename(suite.folder / "other.toml")
    other = PLAIN.replace("experiment", "other")
    for first, second in ((PLAIN, other), (other, PLAIN)):
        suite.prepare(first + second.replace("test_it", "test_second"))
        output = suite.pytest("--feedback-accept", passed=2)
    assert ", 0 recorded" in output


def test_accepting_mends_a_damaged_baseline(suite):
    suite.prepare(BASELINE)
    suite.pytest("--feedback-accept", passed=1)
    file = next(suite.folder.glob("__feedback__/*/*.baseline"))
    whole = file.read_bytes()
    file.write_bytes(whole[:50])
    assert "is damaged" in suite.pytest(failed=1)
    suite.pytest("--feedback-accept", passed=1)
    assert file.read_bytes() == whole


GATES = {
    "compare('coach', 'verdict').assert_better()": "passed",
    "compare('verdict', 'coach').assert_better()": "failed",
    "compare('coach', 'verdict').assert_not_worse(margin=0.05)": "passed",
    "compare('verdict', 'coach').assert_not_worse(margin=0.05)": "failed",
    "compare('verdict', 'diagnostics').assert_not_worse(margin=0.05)": "inconclusive",
    "arm('coach').assert_seq(at_least=0.7)": "passed",
    "arm('coach').assert_seq(at_least=0.95)": "inconclusive",
    "arm('verdict').assert_seq(at_least=0.7)": "failed",
    "arm('coach').assert_regression_rate(at_most=0.15)": "passed",
    "arm('verdict').assert_regression_rate(at_most=0.15)": "failed",
    "arm('coach').assert_never_regresses('alpha')": "passed",
    "arm('verdict').assert_never_regresses('alpha')": "failed",
    "arm('coach').assert_never_regresses('charlie')": "inconclusive",
    "arm('coach').assert_cost(at_most=0.01)": "passed",
    "arm('coach').assert_cost(at_most=0.000001)": "failed",
    "arm('coach').assert_cost(tokens=5)": "failed",
}


def gate_tests(gates):
    run = "ablation('experiment.toml', max_repeats=1)"
    return "".join(f"def test_{n:02}(ablation):\n    {run}.{gate}\n" for n, gate in enumerate(gates))


def test_each_gate_passes_and_fails_and_reaches_junit(suite):
    suite.prepare(gate_tests(GATES), 20, critics=["verdict", "diagnostics", "coach.j2"])
    output = suite.pytest("--feedback-record", "--junitxml", "junit.xml", passed=6, failed=10)
    assert re.findall(r"^test_\d\d +(\w+)", output, re.MULTILINE) == list(GATES.values())
    assert re.search(r"It needs about \d+ more tasks", output)
    assert re.search(r"Tasks that verdict/full\S+ lost \(20\): t1, t10", output)
    assert re.search(
        r'attempt 2 broke alpha \(Contains "alpha".*\n.*after the feedback: Your answer did not pass', output
    )
    first = ElementTree.parse(suite.pytester.path / "junit.xml").find(".//testcase")
    properties = {each.get("name"): each.get("value") for each in first.iter("property")}
    assert (properties["feedback_lab.gate1.difference"], properties["feedback_lab.gate1.tasks"]) == ("1.0", "20")


def test_an_incomplete_run_passes_no_gate_and_becomes_no_baseline(suite, server):
    server.respond = lambda seen: error(400, "broken") if "number 7." in seen.text else coached(seen)
    passing = [gate for gate, outcome in GATES.items() if outcome == "passed"]
    suite.prepare(gate_tests(passing) + BASELINE, 20)
    output = suite.pytest("--feedback-record", "--feedback-update", failed=7)
    assert len(re.findall(r"^test_\w+ +incomplete", output, re.MULTILINE)) == 7
    assert not any("baseline" in name for name in suite.files())


def test_a_worse_prompt_goes_red_against_the_baseline_until_it_is_accepted(suite):
    suite.prepare(BASELINE, 50)
    assert "There is no baseline yet" in suite.pytest("--feedback-record", failed=1)
    suite.pytest("--feedback-update", passed=1)
    suite.write("coach.j2", "Coach very well:\n{{ answer }}")
    assert "identical transcripts" in suite.pytest("--feedback-record", passed=1)
    suite.write("coach.j2", "Coach badly:\n{{ answer }}")
    output = suite.pytest("--feedback-record", failed=1)
    assert "no worse than the baseline" in output and "Drop a word." in output and "--feedback-accept" in output
    assert "--feedback-accept --feedback-allow-worse" in suite.pytest("--feedback-update", failed=1)
    output = suite.pytest("--feedback-update", "--feedback-allow-worse", passed=1)
    assert "coach is worse than the baseline that it replaces. Seq@2 went from 100.0% to 0.0%." in output
    assert "-Coach well:\n+Coach badly:" in output and "No change: verdict and independent." in output
    suite.write("coach.j2", "Coach well:\n{{ answer }}")
    assert "+100.0" in suite.pytest(passed=1)
    suite.prepare(BASELINE, 49)
    assert "The baseline differs in tasks" in suite.pytest(failed=1)


def test_nine_tests_under_xdist_give_nine_recordings_and_one_summary(suite, server):
    suite.prepare(gate_tests(["arm('coach').assert_cost(at_most=1)"] * 9))
    suite.write("__feedback__/test_gone/test_old.yaml", "format: 1\ncalls:\n")
    output = suite.pytest("-n", "3", "--feedback-record", "--feedback-prune", passed=9)
    assert len(suite.files()) == 9 and len(server.seen) == 15
    assert output.count("= feedback-lab =") == 1 and len(re.findall(r"^test_\d\d +passed", output, re.MULTILINE)) == 9


def test_two_sessions_that_record_at_once_pay_once(suite, server):
    suite.prepare(gate_tests(["arm('coach').assert_cost(at_most=1)"] * 2))
    answer = server.respond
    # Slow enough that the sessions overlap. If they do not, the second finds the first's calls all the same.
    server.respond = lambda seen: time.sleep(0.5) or answer(seen)
    with (
        Forked("-m", "pytest", "--feedback-record", "-k", "test_00") as one,
        Forked("-m", "pytest", "--feedback-record", "-k", "test_01") as other,
    ):
        assert (one.wait(), other.wait()) == (0, 0)
    assert len(server.seen) == 15


def test_a_suite_that_never_uses_it_gets_no_files_no_output_and_no_heavy_import(suite):
    heavy = ("openai", "anthropic", "numpy", "scipy", "pydantic", "jinja2", "yaml", "httpx2", "aiohttp", "tabulate")
    suite.write("test_plain.py", f"import sys\ndef test_plain():\n    assert not set({heavy}) & set(sys.modules)\n")
    output = suite.pytest("-p", "no:anyio", "-p", "no:cacheprovider", new_interpreter=True, passed=1)
    assert "= feedback-lab =" not in output
    assert {path.name for path in suite.folder.iterdir()} <= {"test_plain.py", "__pycache__"}


def test_a_killed_recording_keeps_what_it_paid_for(suite, server):
    release = server.stall_after(5)
    suite.prepare(PLAIN.replace("toml'", "toml', concurrency=1"))
    with Forked("-m", "pytest", "--feedback-record") as process:
        wait_until(lambda: len(server.seen) == 6)
        process.kill()
    release.set()
    [journal] = suite.folder.glob("__feedback__/*/*")
    journal.write_text(journal.read_text() + '{"task": "cut sh')
    assert "5 calls replayed" in suite.pytest("--feedback-record", passed=1)
    assert [name.rpartition(".")[2] for name in suite.files()] == ["calls"]


def test_awkward_text_survives_a_recording(suite, server):
    texts = [
        "  lead\ntrail  \n\n",
        "a\r\nb\rc",
        "\x1b[0m\x00\x85\u2028 😀",
        "yes",
        "007",
        "",
        "# x: *y &z\n---\n...\n",
        "\ttab\n",
    ]
    texts += [text * 30 for text in texts]
    server.respond = lambda seen: texts[int(re.search(r"\d+", seen.text)[0]) - 1]
    answers = "[each.attempts[1].answer for each in ablation('experiment.toml').episodes('verdict')]"
    check = f"def test_it(ablation):\n    assert {answers} == {texts!r}\n"
    suite.prepare(check, len(texts), critics=["verdict"])
    suite.pytest("--feedback-record", passed=1)
    suite.pytest(passed=1)


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("test_it.yaml", b"format: 9\ncalls:\n", "newer feedback-lab"),
        ("test_it.yaml", b"<<<<<<< HEAD\n", "is damaged"),
        ("test_it.0.calls", gzip.compress(b'{"format": 9}'), "newer feedback-lab"),
        ("test_it.0.calls", gzip.compress(b'{"format": 3}')[:-3], "is damaged"),
    ],
    ids=range(4),
)
def test_a_damaged_or_newer_recording_is_refused_and_left_alone(suite, server, name, content, complaint):
    suite.prepare()
    file = suite.write(f"__feedback__/test_loop/{name}", "")
    file.write_bytes(content)
    assert complaint in suite.pytest("--feedback-accept", failed=1)
    assert list(file.parent.iterdir()) == [file] and file.read_bytes() == content and not server.seen
