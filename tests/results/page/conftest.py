import os

import pytest
from playwright.sync_api import sync_playwright

import feedback_lab
from benchmarks import chromium
from helpers.pages import DESKTOP, REQUIREMENTS, priced_agent, run_lab, support_agent


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    return run_lab(tmp_path_factory.mktemp("small"), {"m": support_agent})


@pytest.fixture(scope="session")
def priced(tmp_path_factory):
    """With repeats, categories, and calls by a critic, a summariser and a judge."""
    tasks = [
        {
            "id": f"t{number}",
            "prompt": f"You answer for Acme. Reply to this.\n\nMy {thing} arrived broken.",
            "requirements": [*REQUIREMENTS, {"id": "tone", "rubric": "Is polite"}],
            "metadata": {"team": ["billing", "returns"][number % 2]},
        }
        for number, thing in enumerate(["kettle", "lamp", "toaster", "heater", "blender", "radio"])
    ]
    designs = {"critics": ["diagnostics", "llm-blind"], "histories": ["full", "summarized"]}
    models = {"m": priced_agent}
    experiment = feedback_lab.Experiment(tasks, models, **designs, judge={"model": "m"}, k=3, repeats=2)
    return feedback_lab.run(experiment, tmp_path_factory.mktemp("priced"))


# Not for the whole session, since Playwright keeps an event loop running that other tests would trip over.
@pytest.fixture(scope="module")
def browser():
    if not (program := chromium.find()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(chromium.MISSING)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=chromium.FLAGS)


@pytest.fixture
def faults():
    found = []
    yield found
    assert found == []


@pytest.fixture
def open_report(browser, tmp_path, faults):
    """Opens a result or a file with the network off. Any console message, error or request fails the test."""
    context = browser.new_context(offline=True)

    def open_(source, fragment="", size=DESKTOP):
        file = source if isinstance(source, os.PathLike) else tmp_path / "report.html"
        if file is not source:
            file.write_text(source.report("html"), encoding="utf-8")
        allowed = (file.as_uri(), *([file.with_name("transcripts").as_uri()] if file is source else []))
        page = context.new_page()
        for event in ("console", "pageerror"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on("request", lambda request: request.url.startswith(allowed) or faults.append(request.url))
        page.set_viewport_size(size)
        page.goto(file.as_uri() + fragment)
        return page

    yield open_
    context.close()
