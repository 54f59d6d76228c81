"""An imported log is stored whole, and the report that `import` prints is that of the stored run."""

from dataclasses import replace

import pytest

import feedback_lab
from feedback_lab.results.importing import import_and_report
from feedback_lab.store import Store
from feedback_lab.store.attempt_log import read_log
from feedback_lab.support.secrets import keep_secret
from helpers.logs import episode

SECRET = "Zq81-only-in-this-log-77"
SHARED = "Every arm starts from this first answer. " * 50
TRIES = [("11",), ("10", "01", "11"), ("00", "10", "00"), ("01", "01")]


def lines_of(arm, task, word=""):
    lines = episode(arm, task, *TRIES[(task + len(arm)) % len(TRIES)])
    for line in lines:
        own = f"{arm} on {task} at {line['attempt']}: \u201c{word}\u201d \U0001f600 " * 9
        line |= {"answer": SHARED if line["attempt"] == 1 else own, "feedback": f"Mend a. {own}"}
    return lines


def imported(lab, lines):
    log = read_log(lab.write("log.jsonl", lines), 3)
    with Store.writing(lab.folder / "run") as store:
        return log, import_and_report(store, log, 3, "log.jsonl"), feedback_lab.load(lab.folder / "run")


@pytest.mark.parametrize("arms", [["solo"], ["coach/full@m", "terse/truncated@m", "independent@m"]])
def test_the_printed_report_and_the_episodes_are_those_that_open_later(lab, arms):
    log, printed, stored = imported(lab, [line for task in range(30) for arm in arms for line in lines_of(arm, task)])
    assert printed == stored.report("brief")
    assert [replace(each, attempts=tuple(each.attempts)) for each in stored.episodes(prompts=False)] == log.episodes
    assert (lab.folder / "run/run.sqlite").read_bytes().count(SHARED[:80].encode()) < 2 * SHARED.count(".")


def test_a_secret_in_a_log_is_neither_stored_nor_counted(lab):
    other = SECRET.replace("77", "78")
    keep_secret([SECRET, other])
    lines = [line for task in range(8) for line in lines_of("coach", task, SECRET)]
    # The two errors differ only in their secrets, so the stored run has one error twice.
    lines += episode("coach", "x", "00", error=f"refused {SECRET}") + episode(
        "coach", "y", "00", error=f"refused {other}"
    )
    _, printed, stored = imported(lab, lines)
    assert printed == stored.report("brief") and "2 episodes: refused [redacted]" in printed
    assert b"only-in-this-log" not in (lab.folder / "run/run.sqlite").read_bytes()
