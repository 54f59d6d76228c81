"""The commands that the container runner issues. A script stands in for the engine, and isolates nothing."""

import asyncio
import csv
import json
import os
import sys

import pytest

from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.coding.sandbox.commands import prepare
from feedback_lab.errors import EpisodeError, InputError

pytestmark = pytest.mark.slow

ENGINE = """
import json, os, sys
here, words = os.path.dirname(sys.argv[0]), sys.argv[1:]
with open(here + "/log", "a") as log:
    print(json.dumps(words), file=log)
if os.path.exists(here + "/no-" + words[0]):
    print("the engine says no", file=sys.stderr)
    sys.exit(125)
if words[0] == "run":
    os.chdir(next(word[10:] for word in words if word.startswith("--workdir=")))
    environment = dict(word[6:].split("=", 1) for word in words if word.startswith("--env="))
    os.execve("/bin/sh", ["sh", *words[words.index("-c") :]], {"PATH": os.defpath, **environment})
print({"image": "sha256:1", "info": "true" if sys.argv[0].endswith("podman") else "[name=seccomp]"}.get(words[0], ""))
"""
SETUP = "mkdir -p node_modules/a && echo installed > node_modules/a/index.js"


@pytest.fixture
def engine(tmp_path, monkeypatch):
    folder = tmp_path / "engine"
    folder.mkdir()
    for name in "docker", "podman":
        (folder / name).write_text(f"#!{sys.executable} -IS{ENGINE}")
        (folder / name).chmod(0o755)
    # Nothing else is on PATH, so that no real engine can be reached.
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a,cache"))
    (tmp_path / "project").mkdir()
    return folder


def issued(engine):
    return [json.loads(line) for line in (engine / "log").read_text().splitlines()]


def attempt(engine, line, command="cat", setup=None, timeout=None, before=lambda: None, container="docker"):
    async def main():
        prepared = await prepare(
            Sandbox(container=container, image="node:22", command_timeout=timeout),
            engine.parent / "project",
            command,
            setup,
        )
        assert f"{container} container of node:22" in prepared.conditions()
        before()
        async with prepared.fresh_copy() as copy:
            return await prepared.run(copy, line), copy

    return asyncio.run(main())


@pytest.mark.parametrize(("container", "user"), [("docker", f"{os.getuid()}:{os.getgid()}"), ("podman", "0:0")])
def test_a_command_gets_a_confined_container_and_setup_gets_the_network(engine, monkeypatch, container, user):
    monkeypatch.setenv("ACME_API_KEY", "hunter2")
    result, copy = attempt(
        engine, "cat node_modules/a/index.js >&2; printf x; exit 125", setup=SETUP, container=container
    )
    assert (result.status, result.output) == (125, "installed\nx")
    info, image, setup, _, command = issued(engine)
    assert (info[0], image[-1], setup[-1]) == ("info", "node:22", SETUP)
    assert "--network=none" not in setup and "hunter2" not in (engine / "log").read_text()
    guards = {
        "--network=none",
        "--read-only",
        "--cap-drop=ALL",
        "--security-opt=no-new-privileges",
        "--env=HTTP_PROXY=",
    }
    limits = {"--memory=4096m", "--memory-swap=4096m", "--pids-limit=1024", "--rm", f"--user={user}"}
    assert guards | limits <= set(command[: command.index("sha256:1")])
    mounts = list(csv.reader(word.removeprefix("--mount=") for word in command if word.startswith("--mount=")))
    writable = [mount[1].removeprefix("source=") for mount in mounts if "readonly" not in mount]
    assert writable == [str(copy.parent / name) for name in ("work", "scratch", "cache")]
    [packages] = [mount for mount in mounts if "readonly" in mount]
    assert "a,cache" in packages[1] and packages[1].endswith("node_modules")


def test_a_container_that_runs_too_long_is_removed(engine):
    # On a busy machine, a short limit may come before the engine has noted its command.
    for seconds in 0.5, 20:
        result, _ = attempt(engine, "sleep 60", timeout=seconds)
        assert (result.status, result.timed_out) == (None, True)
        *_, command, removal = issued(engine)
        if command[-1] == "sleep 60":
            break
    assert removal[:2] == ["rm", "--force"] and f"--name={removal[2]}" in command


def test_a_fault_of_the_engine_is_an_error_and_no_result(engine):
    with pytest.raises(EpisodeError, match="docker ended with status 125: the engine says no"):
        attempt(engine, "true", before=(engine / "no-run").touch)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("no-info", "docker is not running"),
        ("no-image", "Run: docker pull node:22"),
        ("no-run", "the engine says no"),
        ("no-fault", "needs absent-runner.*Choose an image"),
    ],
)
def test_what_is_missing_is_found_beforehand(engine, fault, words):
    (engine / fault).touch()
    with pytest.raises(InputError, match=words):
        attempt(engine, "true", command="absent-runner")


def test_a_missing_engine_is_named(engine):
    (engine / "docker").unlink()
    with pytest.raises(InputError, match="docker, which is not on PATH"):
        attempt(engine, "true")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"container": "docker"}, "needs an image"),
        ({"image": "node"}, "needs an engine"),
        ({"container": "dokcer", "image": "node"}, "docker"),
        ({"container": "docker", "image": "--privileged"}, "name of an image"),
    ],
)
def test_bad_settings_are_refused(settings, words):
    with pytest.raises(InputError, match=words):
        Sandbox(**settings)
