"""A command agent stops when the run does, however that ends."""

import os
import signal
import sys
from pathlib import Path

import pytest

from helpers.lab import wait_until
from helpers.repositories import GOOD, calc_task

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")]

AGENT = """
[ -e "$1/pids" ] && exec cp "$1/good.sh" calc.sh
trap '' TERM
(setsid sh -c 'echo $$ > detached; exec sleep 60' &)
until [ -s detached ]; do :; done
sleep 60 &
echo $$ $! $(cat detached) > p; mv p "$1/pids"
wait
"""


@pytest.mark.parametrize(
    "number",
    [signal.SIGKILL, *(pytest.param(each, marks=pytest.mark.long) for each in (signal.SIGTERM, signal.SIGINT))],
)
def test_an_agent_and_its_children_stop_with_the_run_and_the_next_run_clears_up(lab, monkeypatch, number):
    lab.write("agent.sh", AGENT)
    lab.write("good.sh", GOOD)
    (temporary := lab.folder / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr("tempfile.tempdir", None)
    model = {"mine": {"command": ["sh", "agent.sh", str(lab.folder)]}}
    lab.experiment([calc_task(lab)], models=["mine"], model=model, independent=False, critics=["verdict"], k=1)
    with lab.spawn(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as stopped:
        wait_until((lab.folder / "pids").exists)
        os.kill(stopped.pid, number)
    pids = (lab.folder / "pids").read_text().split()
    wait_until(lambda: not any(Path("/proc", pid).exists() for pid in pids), seconds=20)
    lab.run()
    assert len(pids) == 3 and lab.log()[0]["passed"] and not list(temporary.iterdir())
