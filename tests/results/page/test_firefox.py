"""Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi to an ordinary one."""

import asyncio
import json
import os
import re
import shutil
import subprocess

import aiohttp
import pytest

from feedback_lab.cli import main

pytestmark = pytest.mark.slow

WALK = """(async () => {
  const find = async (selector) => {
    for (let tries = 0; tries < 600 && !document.querySelector(selector); tries++) {
      await new Promise((done) => setTimeout(done, 50));
    }
    return document.querySelector(selector);
  };
  const seen = { advice: (await find(".advice")).textContent, curves: document.querySelectorAll("#curves svg").length };
  (await find("header a[href='#view=tasks']")).click();
  const finder = await find("input[type=search]");
  finder.value = "lamp";
  finder.dispatchEvent(new Event("input"));
  (await find(".tasks a")).click();
  seen.answer = (await find(".attempt .text")).textContent;
  history.back();
  seen.search = (await find("input[type=search]")).value;
  return JSON.stringify(seen);
})()"""


@pytest.fixture
def firefox(tmp_path_factory):
    """The address at which a headless Firefox takes commands."""
    if not (program := os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Put firefox on PATH, or set FIREFOX to its path.")
    profile = tmp_path_factory.mktemp("profile")
    # A new profile would otherwise look for updates and test its connection.
    switches = {"network.dns.disabled": True, "network.captive-portal-service.enabled": False}
    switches["network.connectivity-service.enabled"] = False
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in switches.items()))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
        finally:
            process.terminate()


async def walk_through(address, files):
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{address}/session") as socket:

        async def ask(method, **params):
            await socket.send_json({"id": 1, "method": method, "params": params})
            reply = await socket.receive_json()
            assert reply["type"] == "success", reply
            return reply["result"]

        await ask("session.new", capabilities={})
        tab, seen = (await ask("browsingContext.create", type="tab"))["context"], []
        for file in files:
            await ask("browsingContext.navigate", context=tab, url=file.as_uri(), wait="complete")
            result = await ask("script.evaluate", expression=WALK, target={"context": tab}, awaitPromise=True)
            assert result["type"] == "success", result
            seen.append(json.loads(result["result"]["value"]))
        return seen


def test_firefox_shows_the_summary_and_a_transcript_from_a_file_and_from_a_folder(firefox, priced, tmp_path):
    (tmp_path / "alone.html").write_text(priced.report("html"), encoding="utf-8")
    assert main(["report", str(priced.directory), "--html-folder", str(tmp_path)]) == 0
    expected = {
        "advice": priced.data["recommendation"]["text"],
        "curves": len(priced.arms),
        "answer": next(priced.episodes(task="t1")).attempts[0].answer,
        "search": "lamp",
    }
    assert asyncio.run(walk_through(firefox, [tmp_path / "alone.html", tmp_path / "report.html"])) == [expected] * 2
