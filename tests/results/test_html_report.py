import json
import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import feedback_lab
from feedback_lab.cli import main

pytestmark = pytest.mark.slow

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = '</script><!--"><img src=x onerror=alert(1)><u>&amp;'
REQUIREMENTS = [
    {"id": "window", "contains": "30 days"},
    {"id": "apology", "contains": "Sorry"},
    {"id": "no-promise", "not_contains": "guarantee", "held_out": True},
]


def support_agent(messages):
    if len(messages) == 1:
        return "Sorry, you have 30 days." if "easy" in messages[0]["content"] else "Sorry, we will look into it today."
    if "Keep the apology" in messages[-1]["content"]:
        return "Sorry, you have 30 days."
    return "Within 30 days, we will look into it today."


def run_lab(out, models, prompt="Reply to the {} customer.", **settings):
    tasks = [{"id": name, "prompt": prompt.format(name), "requirements": REQUIREMENTS} for name in ("easy", "refund")]
    critics = {"coach": lambda context: "Keep the apology.", "terse": lambda context: "Name the window."}
    return feedback_lab.run(feedback_lab.Experiment(tasks, models, **{"critics": critics, "k": 3} | settings), out)


def imported(folder, lines, k=2):
    log = folder / "log.jsonl"
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert main(["import", str(log), "--k", str(k), "--out", str(folder / "run")]) == 0
    return feedback_lab.load(folder / "run")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return run_lab(tmp_path_factory.mktemp("lab"), {"m": support_agent})


@pytest.fixture(scope="module")
def matrix(tmp_path_factory):
    models = {"large": support_agent, "small": lambda messages: "Sorry."}
    return run_lab(tmp_path_factory.mktemp("matrix"), models, histories=["full", "truncated"])


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Put chromium on PATH, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a report with the network off. Any console message, error or request fails the test."""
    file, faults = tmp_path / "report.html", []
    context = browser.new_context(offline=True)

    def open_(result, fragment=""):
        file.write_text(result.report("html"), encoding="utf-8")
        page = context.new_page()
        for event in ("console", "pageerror"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or faults.append(request.url))
        page.goto(file.as_uri() + fragment)
        return page

    yield open_
    context.close()
    assert faults == []


def sections(page):
    return page.locator("#summary section").evaluate_all("sections => sections.map(each => each.id)")


def click(page, text):
    page.get_by_role("link", name=text, exact=True).first.click()


def follow_by_keyboard(page, href_part):
    for _ in range(40):
        page.keyboard.press("Tab")
        if href_part in page.evaluate("document.activeElement.href ?? ''"):
            page.keyboard.press("Enter")
            return
    pytest.fail(f"Tab never reached a link to {href_part}")


def assert_on_the_regression(page):
    attempt = page.locator(".attempt:focus")
    expect(attempt).to_contain_text("Attempt 2")
    expect(attempt).to_be_in_viewport()
    expect(attempt.locator(".feedback")).to_have_text("Name the window.")
    expect(attempt.locator("del")).to_have_text("Sorry, we will look into it today.")
    expect(attempt.locator("del mark")).to_have_text("Sorry")
    expect(attempt.locator("ins mark")).to_have_text("Within 30 days")
    expect(attempt.locator("li:has(.broke)")).to_contain_text("apology")


def test_the_page_opens_on_the_conclusion_and_the_protocol(open_report, matrix):
    page = open_report(matrix)
    charts = ["arms", "curves", "revisions", "cost", "heat", "ranks", "broken"]
    assert sections(page) == ["conclusion", "protocol", *charts, "tables"]
    for sentence in matrix.data["conclusions"]:
        expect(page.locator("#conclusion")).to_contain_text(sentence)
    expect(page.locator("#protocol")).to_be_in_viewport()
    expect(page.locator("#curves svg")).to_have_count(len(matrix.arms))
    expect(page.locator("#revisions svg, #cost svg, #ranks svg")).to_have_count(3)
    expect(page.locator("#heat table", has_text="large").get_by_role("link")).to_have_text(["100%"] * 2 + ["50%"] * 2)
    expect(page.locator("#left-out")).to_have_count(0)


def test_sections_without_data_are_left_out(open_report, tmp_path):
    page = open_report(imported(tmp_path, [{"arm": "a", "task": "t", "attempt": 1, "passed": True}], k=1))
    assert sections(page) == ["protocol", "arms", "tables"]
    click(page, "a")
    click(page, "t")
    expect(page.locator(".attempt")).to_contain_text("passed")


def test_from_the_summary_to_a_regressions_diff(open_report, lab):
    page = open_report(lab)
    click(page, "1 regression")
    expect(page.locator(".tasks tbody th")).to_have_text(["refund"])
    click(page, "refund")
    expect(page.locator(".held-out th[scope=row]")).to_contain_text(["no-promise"])
    click(page, "apology, attempt 2: broke")
    assert_on_the_regression(page)
    click(page, "window, attempt 2: fixed")
    assert_on_the_regression(page)


def test_from_the_summary_to_a_regressions_diff_by_keyboard(open_report, lab):
    page = open_report(lab)
    follow_by_keyboard(page, "filter=regressed")
    expect(page.locator(".tasks")).to_be_visible()
    follow_by_keyboard(page, "task=refund")
    expect(page.locator(".grid")).to_be_visible()
    follow_by_keyboard(page, "attempt=2")
    assert_on_the_regression(page)


def test_a_requirement_that_breaks_links_to_an_example_and_back(open_report, lab):
    page = open_report(lab)
    click(page, "apology")
    assert_on_the_regression(page)
    page.go_back()
    expect(page.locator("#broken")).to_be_in_viewport()


def test_two_arms_are_read_from_their_fork_on_the_tasks_where_they_disagree(open_report, lab):
    page = open_report(lab)
    click(page, "Side by side")
    page.get_by_label("Arm B").focus()
    page.get_by_label("Arm B").select_option("terse")
    expect(page.locator("#view h2")).to_have_text("coach beside terse")
    expect(page.get_by_label("Arm B")).to_be_focused()
    expect(page.locator(".tasks tbody th")).to_have_text(["refund"])
    click(page, "refund")
    expect(page.locator(".fork")).to_have_text("They fork at attempt 2")
    expect(page.locator(".fork + .sides .feedback")).to_have_text(["Keep the apology.", "Name the window."])


def test_tasks_are_filtered_by_category(open_report, tmp_path):
    tasks = [
        {"id": f"t{n}", "prompt": "Reply.", "requirements": REQUIREMENTS, "metadata": {"team": team}}
        for n, team in enumerate(["billing", "billing", MARKUP[:20], MARKUP[:20]])
    ]
    experiment = feedback_lab.Experiment(tasks, [support_agent], k=2)
    page = open_report(feedback_lab.run(experiment, tmp_path / "run"), "#view=tasks")
    expect(page.locator(".tasks tbody th")).to_have_count(4)
    page.get_by_label("Category").select_option("team: billing")
    expect(page.locator(".tasks tbody th")).to_have_count(2)
    assert sorted(page.locator(".tasks tbody th").all_text_contents()) == ["t0", "t1"]


def test_a_long_prompt_is_stored_once_and_shown_exactly(open_report, tmp_path):
    prompt = "".join(f"Clause {n}:\t é  \n\n\n" for n in range(10_000)) + "Reply to the {} customer."
    result = run_lab(tmp_path / "run", {"m": support_agent}, prompt, layout="single", horizon=True)
    assert result.report("html").count("Clause 5000:") == 1
    page = open_report(result, "#view=task&task=refund&arm=terse")
    page.get_by_text("Exact prompt").last.click()
    [episode] = result.episodes("terse", "refund")
    assert page.locator("details[open] .text").text_content() == episode.attempts[-1].prompt[0]["content"]


def test_an_arm_with_errors_shows_a_range(open_report, tmp_path):
    def flaky(context):
        raise RuntimeError("the critic fell over")

    critics = {"flaky": flaky, "verdict": "verdict"}
    page = open_report(
        run_lab(tmp_path / "run", {"m": support_agent}, critics=critics, histories=["full", "truncated"])
    )
    for place in ("#arms li", "#curves figcaption", "#heat tr"):
        expect(page.locator(place, has_text="flaky").first).to_contain_text("50% to 100%")
    click(page, "flaky/full")
    click(page, "refund")
    expect(page.locator(".episode .notice")).to_contain_text("the critic fell over")


def test_a_run_in_which_nothing_finished_still_opens(open_report, tmp_path):
    def down(messages):
        raise RuntimeError("the agent fell over")

    page = open_report(run_lab(tmp_path / "run", {"m": down}))
    expect(page.locator("#arms .figure")).to_have_text(["0% to 100%"] * 3)
    click(page, "coach")
    click(page, "easy")
    expect(page.locator(".episode")).to_contain_text("Unfinished")


def test_each_repeat_is_an_episode_of_its_own(open_report, tmp_path):
    page = open_report(run_lab(tmp_path / "run", {"m": support_agent}, repeats=2), "#view=tasks&arm=terse")
    expect(page.locator(".tasks tbody tr")).to_contain_text(["solved 0 of 2", "solved 2 of 2"])
    click(page, "refund")
    page.get_by_role("link", name="apology, attempt 2: broke").last.click()
    expect(page.locator(".episode:has(:focus) h3")).to_have_text("terse, repeat 2")


def test_markup_stays_text(open_report, tmp_path):
    # A slash or an at sign would divide an arm's name.
    name = "<u>x<img src=x>"
    lines = [
        {
            "arm": f"{design}@{model}{name}",
            "task": f"task{MARKUP}",
            "attempt": attempt,
            "passed": False,
            "requirements": {f"rule{MARKUP}": attempt == 1, "other": False},
            "answer": f"answer{attempt}{MARKUP}",
            "feedback": f"feedback{MARKUP}",
        }
        for design in ("independent", name)
        for model in "ab"
        for attempt in (1, 2)
    ]
    page = open_report(imported(tmp_path, lines))

    def assert_text(place, *texts):
        for text in texts:
            expect(page.locator(place)).to_contain_text(text)
        expect(page.locator("img, u")).to_have_count(0)

    assert_text("#ranks svg", f"a{name}")
    page.locator("#revisions svg [aria-label=dot] circle").first.hover(force=True)
    assert_text("#revisions svg [aria-label=tip]", name)
    click(page, f"rule{MARKUP}")
    assert_text("#view", name, *(f"{part}{MARKUP}" for part in ("task", "rule", "answer1", "answer2", "feedback")))
    click(page, "compare")
    assert_text("#view:has(.fork)", name, f"task{MARKUP}", f"rule{MARKUP}")
    click(page, "Tasks")
    assert_text(".tasks", name, f"task{MARKUP}")


def test_a_large_run_keeps_the_telling_transcripts_and_names_the_rest(open_report, tmp_path):
    def attempts(arm, task):
        solved = task == "disputed" and arm == "a"
        for attempt in (1, 2):
            met = {"kept": not (task == "regressed" and attempt == 2), "goal": solved and attempt == 2}
            line = {"arm": arm, "task": task, "attempt": attempt, "passed": all(met.values()), "requirements": met}
            yield line | {"answer": f"{arm} {task} {attempt} " * 5_000}

    tasks = [*(f"dull {n}" for n in range(60)), "disputed", "regressed"]
    page = open_report(imported(tmp_path, [line for arm in "ab" for task in tasks for line in attempts(arm, task)]))
    kept = int(re.search(r"transcripts of (\d+) of 62 tasks", page.locator("#left-out").inner_text())[1])
    click(page, "List the tasks left out")
    expect(page.locator(".tasks tbody a")).to_have_text(tasks[kept - 2 : 60])
    click(page, "dull 59")
    expect(page.locator("#view code")).to_have_text("feedback-lab show DIR 'dull 59'")
    for task in ("regressed", "disputed"):
        click(page, "Tasks")
        click(page, task)
        expect(page.locator(".attempt")).to_have_count(2)


@pytest.mark.parametrize("view", ["summary", "tasks", "compare", "task&task=refund", "pair&task=refund"])
def test_no_view_scrolls_sideways_on_a_phone(open_report, matrix, view):
    page = open_report(matrix, f"#view={view}")
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
