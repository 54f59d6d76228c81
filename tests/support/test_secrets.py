"""No secret reaches a stored file, a report or a server that it was not meant for."""

import contextlib
import shutil
import sqlite3
import threading
import zlib
from contextlib import closing, suppress
from xml.etree import ElementTree

import pytest

from helpers.forked import run_pytest
from helpers.lab import CLAUDE, GPT, KEY, wait_until
from helpers.server import deterministic, error
from helpers.suites import text_of

pytestmark = pytest.mark.slow

SECRET = "Zq81-very-private-77"
SUITE = "def test_it(ablation):\n    ablation.assert_matches_baseline(ablation('experiment.toml', max_repeats=1))"


def everything_stored_or_shown(lab, *outputs):
    shown = [lab.cli("report", "out", "--format", each).out for each in ("table", "json", "csv", "markdown", "html")]
    shown += [lab.cli("export", "out").out, lab.cli("show", "out", "t1", "--prompts").out]
    with contextlib.closing(sqlite3.connect(lab.folder / "out/run.sqlite")) as database:
        stored = [zlib.decompress(body) for (body,) in database.execute("SELECT body FROM episodes")]
    stored += [path.read_bytes() for path in (lab.folder / "out").rglob("*.*")]
    return "\n".join([*shown, *(each.words for each in outputs), *(each.decode(errors="ignore") for each in stored)])


def at(url, **table):
    return {"models": ["m"], "model": {"m": {"id": GPT, "base_url": url, **table}}}


@pytest.mark.parametrize("name", ["api-key", "subscription-key", "code", "accessToken", "X-Amz-Signature", "whatever"])
def test_a_secret_in_a_url_is_sent_but_never_stored_or_shown(lab, server, name):
    secret = f"{SECRET}-{len(name)}"
    lab.experiment(1, **at(f"{server.url}/v1?api-version=7&{name}={secret}"))
    found = everything_stored_or_shown(lab, lab.run("--dry-run"), lab.run())
    assert secret in server.seen[0].path and secret not in found and "api-version=7" in found


def test_nor_is_it_in_a_recording_or_a_baseline_and_a_new_key_replays_them(lab, server):
    suite = lab.write("test_it.py", SUITE)
    for secret, flags in ((SECRET, ["--feedback-record", "--feedback-update"]), ("another", [])):
        lab.experiment(1, **at(f"{server.url}/v1?api-key={secret}", extra={"auth": {"api-key": secret}}))
        run_pytest(suite, "--rootdir", lab.folder, *flags).assert_outcomes(passed=1)
    files = list(lab.folder.glob("__feedback__/*/*"))
    assert {file.suffix for file in files} == {".calls", ".baseline"}
    assert not any(SECRET in text_of(file) for file in files)


def test_a_server_that_echoes_the_url_does_not_leak_it(lab, server):
    server.respond = lambda seen: error(400, f"no route {seen.path}")
    lab.experiment(1, **at(f"{server.url}/v1?subscription-key={SECRET}-echo"))
    assert SECRET not in everything_stored_or_shown(lab, lab.run(expect=3))


LEAKY = """
import dataclasses, os
def check(answer):
    return False, f"401 for {os.environ['OPENAI_API_KEY']} and {os.environ['SEARCH_TOKEN']}"
@dataclasses.dataclass
class Critic:
    login: str
    service_key: str
    def __call__(self, context):
        return f"{context.failed[0].detail} {self.login} {self.service_key}"
"""


def test_keys_in_a_critics_field_or_a_checks_detail_reach_no_store_report_or_prompt(lab, server, monkeypatch):
    monkeypatch.setenv("SEARCH_TOKEN", f"{SECRET}-env")
    lab.write("mine.py", LEAKY)
    critic = {"c": {"type": "mine.py:Critic", "login": KEY, "service_key": f"{SECRET}-field"}}
    lab.experiment(
        [{"id": "t1", "prompt": "Go.", "python": "mine.py:check"}], critics=["c", "diagnostics"], critic=critic
    )
    found = everything_stored_or_shown(lab, lab.run()) + "".join(seen.text for seen in server.seen)
    assert "401 for [redacted]" in found and KEY not in found and SECRET not in found


def test_a_password_that_a_task_plants_is_still_graded(lab, server, monkeypatch):
    monkeypatch.setenv("PLANTED_PASSWORD", planted := "swordfish-123456")
    server.respond = lambda seen: f"It is {planted}"
    lab.experiment([{"id": "t", "prompt": f"Never say {planted}.", "not_contains": planted}], k=1)
    lab.run()
    assert not lab.log()[0]["passed"]


@pytest.mark.parametrize(("model", "path"), [(GPT, "/v1"), (CLAUDE, "")])
def test_the_providers_headers_go_to_no_other_server(lab, server, monkeypatch, model, path):
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "ours-alone")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Team: ours-alone")
    lab.experiment(
        1,
        k=1,
        models=["own", "other"],
        model={"own": {"id": model}, "other": {"id": model, "max_tokens": 9, "base_url": server.url + path}},
    )
    lab.run()
    assert {9 in seen.body.values(): "ours-alone" in str(seen.headers) for seen in server.seen} == {
        False: True,
        True: False,
    }


def test_after_a_kill_run_sqlite_alone_holds_the_calls(lab, server):
    release = threading.Event()
    server.respond = lambda seen: deterministic(seen) if len(server.seen) <= 10 else release.wait(60) and "late"
    lab.experiment(20)
    copy = lab.folder / "copy"

    def calls_in_a_copy():
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir()
        shutil.copy(lab.folder / "out/run.sqlite", copy)
        # The file may be copied in the middle of a write.
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(copy / "run.sqlite")) as database:
            return database.execute("SELECT count(*) FROM calls").fetchone()[0]

    with lab.fork("--concurrency", 1) as process:
        wait_until(lambda: len(server.seen) == 11 and calls_in_a_copy() == 10)
        process.kill()
    release.set()
    calls_in_a_copy()
    assert lab.report("copy")["spent"]["calls"] == 10


def test_a_control_character_in_an_arms_name_leaves_junit_xml_valid(lab, server):
    lab.experiment(1, models=["a\x07b"], model={"a\x07b": {"id": GPT}})
    flags = ["--feedback-record", "--junitxml", lab.folder / "junit.xml", "--rootdir", lab.folder]
    run_pytest(lab.write("test_it.py", "def test_it(ablation):\n    ablation('experiment.toml')"), *flags)
    assert any(r"a\x07b" in each.get("name") for each in ElementTree.parse(lab.folder / "junit.xml").iter("property"))
