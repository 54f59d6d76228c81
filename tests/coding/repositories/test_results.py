"""The readers of JUnit XML, TAP and cargo's output, and what is done to output before a critic gets it."""

from datetime import datetime
from pathlib import Path

import pytest

from feedback_lab.coding.test_runs.cargo import in_a_fixed_order, looks_like_cargo, read_cargo
from feedback_lab.coding.test_runs.findings import outcome_of
from feedback_lab.coding.test_runs.junit import read_junit, read_results
from feedback_lab.coding.test_runs.masking import masked
from feedback_lab.coding.test_runs.results import CaseResult, Unreadable, with_unique_names
from feedback_lab.coding.test_runs.runs import Run
from feedback_lab.coding.test_runs.suite import Suite
from feedback_lab.coding.test_runs.tap import looks_like_tap, read_tap
from feedback_lab.support.trimming import trimmed
from feedback_lab.types import Edits, Workspace

JUNIT = """<?xml version="1.0" encoding="utf-8"?>
<testsuites><testsuite name="suite" failures="1">
<testcase classname="test_calc.Add" name="test_é[1]"/>
<testcase classname="test_calc.Add" name="test_é[1]"><failure message="2 != 3">source</failure></testcase>
<testcase classname="add two" name="add two"><error>Expected: 3
Received: 2
    at add (calc.js:1:1)</error></testcase>
<testcase classname="test_calc" name="test_later"><skipped/></testcase>
<testcase classname="" name="test_other"><error message="collection failure">SyntaxError</error></testcase>
</testsuite></testsuites>"""

TAP = """npm says hello
TAP version 13
# Subtest: add
    ok 1 - zero
    not ok 2 - two \\# numbers
      ---
      error: |-
        ok 7 - a line of the message
      stack: |-
        at calc.js:1
      ...
    ok 3 - later # SKIP
    1..3
not ok 1 - add
ok 2 # time=3ms
not ok 3 - someday # TODO
not ok 4 - other.test.js
1..4
"""

CARGO = """     Running unittests src/lib.rs (target/debug/deps/calc-1)

running 1 test
test inner::boom - should panic ... ok

test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured

     Running tests/add.rs (target/debug/deps/add-2)

running 3 tests
test two ... FAILED
test later ... ignored, too slow
test four ... FAILED

failures:

---- two stdout ----
test forged ... ok
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace

---- four stdout ----
left: 0


failures:
    four
    two

test result: FAILED. 0 passed; 2 failed; 1 ignored; 0 measured

   Doc-tests calc

running 1 test
test src/lib.rs - add (line 3) ... ok

test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured
"""


def statuses(cases):
    return {case.name: case.status for case in with_unique_names(cases)}


@pytest.mark.parametrize(
    "data",
    [
        JUNIT.encode(),
        JUNIT.replace("\n", "\r\n").encode("utf-8-sig"),
        JUNIT.replace("utf-8", "utf-16").encode("utf-16"),
        f"\n{JUNIT}".replace("source", "\x1b[31msource").encode(),
    ],
)
def test_junit(data):
    cases = read_junit(data, "junit.xml")
    assert statuses(cases) == {
        "test_calc.Add::test_é[1]": "passed",
        "test_calc.Add::test_é[1] #2": "failed",
        "add two": "failed",
        "test_calc::test_later": "skipped",
        "suite::test_other": "not loaded",
    }
    assert [case.message for case in cases[1:3]] == ["2 != 3", "Expected: 3\nReceived: 2"]


@pytest.mark.parametrize("entity", ['"passed"', 'SYSTEM "beside.txt"'])
def test_no_entity_is_expanded(entity):
    xml = f'<!DOCTYPE t [<!ENTITY e {entity}>]><testsuite><testcase name="a">&e;</testcase></testsuite>'
    for encoding in ("utf-8", "utf-16"):
        with pytest.raises(Unreadable, match="document type"):
            read_junit(xml.encode(encoding), "junit.xml")


def test_a_failure_that_only_the_suite_counts_is_not_lost():
    cases = read_junit(b'<testsuite name="s" errors="1"><testcase classname="c" name="a"/></testsuite>', "junit.xml")
    assert statuses(cases) == {"c::a": "passed", "s": "not loaded"}


def test_results_may_be_in_several_files(lab):
    for name in "ab":
        lab.write(f"reports/{name}.xml", f'<testsuite><testcase classname="{name}" name="t"/></testsuite>')
    assert list(statuses(read_results(lab.folder, "reports/*.xml"))) == ["a::t", "b::t"]


def junit_run(lab, status, records, counts=""):
    lab.write("junit.xml", f"<testsuite {counts}>{records}</testsuite>")
    return Run(status, False, "", "junit", read_results(lab.folder, "junit.xml"))


def test_a_test_that_was_tried_again_is_one_requirement(lab):
    passed, failed = '<testcase name="a"/>', '<testcase name="a"><failure message="no"/></testcase>'
    untouched = junit_run(lab, 1, passed * 2 + failed)
    for records, status in (
        (passed * 2 + failed, 1),
        (passed, 0),
        (passed * 2, 0),
        (failed + passed, 0),
        (failed + passed, 1),
    ):
        found = outcome(junit_run(lab, status, records), untouched)
        assert {name: part.met for name, part in found.parts.items()} == {"a": status == 0}
    # These could be two tests of one name, and this command exits with 0 whatever happens.
    assert not outcome(junit_run(lab, 0, failed + passed), junit_run(lab, 0, failed)).met


@pytest.mark.parametrize("inside", ['<skipped type="todo"/><failure/>', "<flakyFailure/>", "<flakyError/>"])
def test_a_failure_that_the_runner_forgives_is_none(lab, inside):
    records = f'<testcase name="a"/><testcase name="b">{inside}</testcase>'
    assert outcome(junit_run(lab, 0, records, 'failures="1"'), run_of(1)).met


def test_tap_with_groups_in_braces():
    group = "    not ok 1 - add # time=1ms {\n        1..2\n        ok 1 - {\n        not ok 2 - two\n    }\n"
    cases = read_tap(f"TAP version 13\n1..1\nnot ok 1 - a.test.js # time=2ms {{\n    1..1\n{group}}}\n")
    assert statuses(cases) == {"a.test.js > add > {": "passed", "a.test.js > add > two": "failed"}


@pytest.mark.parametrize("printed", ["ok", "ok 200", "  ok", "not ok", "ok then"])
def test_what_the_code_prints_is_not_tap(printed):
    cases = read_tap(f"{printed}\nok 1 - a\n{printed}\nnot ok 2 - b\n1..2\n{printed}\n")
    assert statuses(cases) == {"a": "passed", "b": "failed"}


def test_a_printed_ok_cannot_take_a_failures_place():
    with pytest.raises(Unreadable):
        read_tap("1..1\nok 1 - a\nnot ok 1 - a\n")


def test_tap():
    cases = read_tap(TAP)
    assert statuses(cases) == {
        "add > zero": "passed",
        "add > two # numbers": "failed",
        "add > later": "skipped",
        "2": "passed",
        "someday": "skipped",
        "other.test.js": "not loaded",
    }
    assert cases[1].message == "error:\n  ok 7 - a line of the message"


@pytest.mark.parametrize("output", ["", "ok 1\n", "1..2\nok 1\n", "1..1\nok 1\nBail out!\n", "1..1\nok 1\n    ok 1\n"])
def test_incomplete_tap_is_not_read(output):
    with pytest.raises(Unreadable):
        read_tap(output)


def test_cargo():
    assert statuses(read_cargo(CARGO)) == {
        "src/lib.rs::inner::boom": "passed",
        "tests/add.rs::two": "failed",
        "tests/add.rs::later": "skipped",
        "tests/add.rs::four": "failed",
        "src/lib.rs - add": "passed",
    }
    crashed = CARGO.partition("test later")[0].replace("FAILED", "ok")
    assert statuses(read_cargo(crashed)) == {"src/lib.rs::inner::boom": "passed", "tests/add.rs": "not loaded"}


def test_cargo_in_colour_and_with_printing_tests():
    noisy = CARGO.replace("... ok", "... \x1b[32mok\x1b(B\x1b[m").replace("two ... ", "two ... ok\nhello")
    assert statuses(read_cargo(masked(noisy, Path("/cache/work")))) == statuses(read_cargo(CARGO))


def test_cargos_output_does_not_depend_on_which_test_finished_first():
    two, four = CARGO[CARGO.index("---- two") : CARGO.index("note: ")], "---- four stdout ----\nleft: 0\n"
    swapped = CARGO.replace(two, "TWO").replace(four, two).replace("TWO", four)
    swapped = swapped.replace("test two", "test 2").replace("test four", "test two").replace("test 2", "test four")
    assert swapped != CARGO and in_a_fixed_order(swapped) == in_a_fixed_order(CARGO)
    assert sorted(map(repr, read_cargo(in_a_fixed_order(CARGO)))) == sorted(
        map(repr, read_cargo(CARGO.replace(CARGO[CARGO.index("note: ") :].partition("\n")[0], "")))
    )


def test_only_a_format_that_names_each_test_is_recognised():
    quiet = "running 2 tests\n..\ntest result: ok. 2 passed; 0 failed; 0 ignored\n"
    outputs = [TAP, CARGO, quiet, "ok  \texample.com/calc\t0.002s\n", "ok\n"]
    assert [(looks_like_tap(each), looks_like_cargo(each)) for each in outputs] == [
        *((True, False), (False, True)),
        *[(False, False)] * 3,
    ]


def run_of(status, output="", **cases):
    found = [CaseResult(name, state, "2 != 3", "SOURCE", "lib.rs", name) for name, state in cases.items()]
    return Run(status, False, output, "cargo", found)


def outcome(run, untouched, reference=None, held_out=(), text="fn given"):
    workspace = Workspace("repo", "", ("lib.rs",), "", {"lib.rs": "fn given"})
    suite = Suite(workspace, untouched, reference, {"lib.rs": "fn given fn extra"}, {"held_out": held_out}, "tests")
    return outcome_of(run, suite, Edits({"lib.rs": text}), ())


def test_tests_that_an_answer_or_the_reference_wrote_itself_are_no_requirements():
    untouched, reference = run_of(1), run_of(0, given="passed", extra="passed")
    for known in (reference, None):
        found = outcome(run_of(0, given="passed", mine="passed"), untouched, known, text="fn given fn mine")
        assert found.met and list(found.parts) == ["given"]
        assert not outcome(run_of(1, given="passed", mine="failed"), untouched, known, text="fn given fn mine").met


def test_a_test_that_was_always_skipped_is_no_requirement():
    found = outcome(run_of(0, given="passed", later="skipped"), run_of(1, given="failed", later="skipped"))
    assert found.met and list(found.parts) == ["given"]


def test_a_script_that_exits_before_its_tests_is_no_pass():
    found = outcome(run_of(0, **{"calc.test.js": "passed"}), run_of(1, **{"calc.test.js": "not loaded"}))
    assert not found.met and found.parts[""].detail == "no test ran"


def test_a_build_error_does_not_quote_a_held_out_test():
    output = "error[E0061]: takes 1 argument\n2 | fn hidden() { assert_eq!(add(40, 2), 42) }\n"
    found = outcome(Run(101, False, output, None, []), run_of(1, given="failed", hidden="failed"), held_out=["hidden"])
    shown = found.output + found.parts["given"].detail
    assert "takes 1 argument" in shown and "42" not in shown and "hidden" not in shown


@pytest.mark.parametrize(
    "line",
    [
        'File "{copy}/calc.py", line 3',
        "at file://{copy}/calc.js:1:2",
        "{bar} 1 failed in {n}.0{n}s {bar}",
        "-{dashes} generated xml file: {copy}/junit.xml -{dashes}",
        "test result: ok. 1 passed; finished in 0.{n}s",
        "Time:        {n} s, estimated {n} s",
        "  ✕ adds ({n} ms)",
        "  duration_ms: {n}.5",
        "ok  \tcalc\t0.{n}s",
        "<Calc object at 0x7f12ab{n}cd>",
        "thread 'two' ({n}) panicked at",
        "(target/debug/deps/add-{n:016x})",
        "PosixPath('/tmp/pytest-of-user{n}/pytest-{n}/test_a0')",
        "/tmp/tmpab{n:06}/file",
        "{copy.parent}/scratch/made-{n}/file",
        "/home/user{n}/.venv/lib/python3.1{n}/site-packages/a.py:1",
        "platform linux -- Python 3.{n}, pytest-{n}\nplugins: a-{n}\ncollected",
        "{today}T10:00:{n:02}.123Z started, pid={n}",
    ],
)
def test_what_changes_between_runs_is_masked(line):
    def once(n):
        copy, today = Path(f"/cache/copy-{n}/work"), datetime.now().date()
        return masked(line.format(copy=copy, n=n, bar="=" * (20 - n), dashes="-" * n, today=today), copy)

    assert once(3) == once(12) != ""


def test_what_a_test_is_about_is_not_masked():
    text = "assert '1.5s' == 'in 2.5s'\nretries after 5s\n2001-02-03 04:05:06 0xff /tmp/a.txt 1.23456\n"
    assert masked(f"\x1b[31m{text}\x1b[0m", Path("/cache/work")) == text


def test_trimming_keeps_failures_and_the_summary():
    frame = "<packages>/_pytest/python.py:5: in load\n    return import_path(\n"
    assert trimmed(f"test_a.py .F [100%]\n{frame}E   SyntaxError: x\n", 500) == "E   SyntaxError: x"
    assert "zero" not in trimmed(TAP, 500) and "not ok 2 - two" in trimmed(TAP, 500)
    cut = trimmed("".join(f"FAILED test_{number}\n" for number in range(99)) + "99 failed", 150)
    assert len(cut) <= 150 and cut.startswith("FAILED test_0\n") and cut.endswith("99 failed")
