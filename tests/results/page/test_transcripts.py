import re
import shlex
import shutil

import pytest
from playwright.sync_api import expect

import feedback_lab
from feedback_lab.cli import main
from feedback_lab.reports.html import archive
from feedback_lab.support.secrets import keep_secret
from helpers.logs import episode
from helpers.media import pdf, png
from helpers.pages import DESKTOP, MARKUP, PHONE, click, imported, run_lab, support_agent

pytestmark = pytest.mark.slow

both_widths = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])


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
    expect(page.get_by_role("heading", name="Task refund")).to_be_in_viewport()
    expect(attempt.locator(".feedback")).to_have_text("Name the window.")
    expect(attempt.locator("del")).to_have_text("Sorry, we will look into it today.")
    expect(attempt.locator("del mark")).to_have_text("Sorry")
    expect(attempt.locator("ins mark")).to_have_text("Within 30 days")
    expect(attempt.locator("li:has(.broke)")).to_contain_text("apology")


def test_from_the_summary_to_a_regressions_diff(open_report, small):
    page = open_report(small)
    click(page, "1 regression")
    expect(page.locator(".tasks tbody th")).to_have_text(["refund"])
    click(page, "refund")
    expect(page.locator(".held-out th[scope=row]")).to_contain_text(["no-promise"])
    click(page, "apology, attempt 2: broke")
    assert_on_the_regression(page)
    click(page, "window, attempt 2: fixed")
    assert_on_the_regression(page)


def test_from_the_summary_to_a_regressions_diff_by_keyboard(open_report, small):
    page = open_report(small)
    follow_by_keyboard(page, "filter=regressed")
    expect(page.locator(".tasks")).to_be_visible()
    follow_by_keyboard(page, "task=refund")
    expect(page.locator(".grid")).to_be_visible()
    follow_by_keyboard(page, "attempt=2")
    assert_on_the_regression(page)


def test_two_arms_are_read_from_their_fork_on_the_tasks_where_they_disagree(open_report, small):
    page = open_report(small)
    click(page, "Side by side")
    page.get_by_label("Design B").focus()
    page.get_by_label("Design B").select_option("terse")
    expect(page.locator("#view h2")).to_have_text("coach beside terse")
    expect(page.get_by_label("Design B")).to_be_focused()
    expect(page.locator(".tasks tbody th")).to_have_text(["refund"])
    click(page, "refund")
    expect(page.locator(".fork")).to_have_text("They differ from attempt 2")
    expect(page.locator(".fork + .sides .feedback")).to_have_text(["Keep the apology.", "Name the window."])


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

    assert_text("#why", f"rule{MARKUP}")
    page.locator("#revisions svg [aria-label=dot] circle").first.hover(force=True)
    assert_text("#revisions svg [aria-label=tip]", name)
    click(page, f"rule{MARKUP}")
    assert_text("#view", name, *(f"{part}{MARKUP}" for part in ("task", "rule", "answer1", "answer2", "feedback")))
    click(page, "compare")
    assert_text("#view:has(.fork)", name, f"task{MARKUP}", f"rule{MARKUP}")
    click(page, "Tasks")
    assert_text(".tasks", name, f"task{MARKUP}")


def test_a_requirement_that_breaks_links_to_an_example_and_back(open_report, small):
    page = open_report(small, size=PHONE)
    click(page, "apology")
    assert_on_the_regression(page)
    page.go_back()
    expect(page.locator("#broken")).to_be_in_viewport()


def test_a_long_prompt_is_stored_once_and_shown_exactly(open_report, small, tmp_path):
    prompt = "".join(f"Clause {n}:\t é  \n\n\n" for n in range(10_000)) + "Reply to the {} customer."
    result = run_lab(tmp_path / "run", {"m": support_agent}, prompt, layout="single", horizon=True)
    assert len(result.report("html")) - len(small.report("html")) < len(prompt)
    page = open_report(result, "#view=task&task=refund&arm=terse")
    page.get_by_text("Exact prompt").last.click()
    [episode] = result.episodes("terse", "refund")
    assert page.locator("details[open] .text").text_content() == episode.attempts[-1].prompt[0]["content"]


def test_the_prompts_of_the_critic_the_summariser_and_the_judge_stand_beside_their_replies(open_report, priced):
    found = next(each for each in priced.episodes("llm-blind/summarized") if len(each.attempts) > 1)
    page = open_report(priced, f"#view=task&arm=llm-blind/summarized&task={found.task}")
    exchanges = {each.role: each for each in found.attempts[0].exchanges}
    for role, title in {"judge": "Judge", "critic": "Critic", "history": "Summariser"}.items():
        fold = page.locator(".episode").nth(found.repeat - 1).locator("details", has_text=f"{title}’s prompt").first
        fold.locator("summary").click()
        texts = [*(message["content"] for message in exchanges[role].prompt), exchanges[role].reply]
        expect(fold.locator(".text")).to_have_count(len(texts))
        assert fold.locator(".text").all_text_contents() == texts


@pytest.mark.parametrize("layout", ["chat", "single"])
def test_an_attempt_shows_what_the_actor_was_sent_where_that_is_not_the_feedback(open_report, tmp_path, layout):
    def agent(messages):
        return "Sorry." if messages[0]["content"].startswith("Reply to") else "They were too vague."

    critics = {"numbered": lambda context: f"Complaint {context.attempt}."}
    histories = ["full", "summarized", "best-so-far"]
    settings = {"critics": critics, "histories": histories, "layout": layout, "horizon": True}
    page = open_report(run_lab(tmp_path / "run", {"m": agent}, **settings), "#view=pair&a=full&b=summarized&task=easy")
    full, summarized = (page.locator(".fork + .sides .attempt").nth(side) for side in (0, 1))
    expect(full.locator(".feedback")).to_have_text("Complaint 1.")
    expect(summarized.locator(".sent")).to_contain_text("They were too vague.")
    for absent in ("Complaint 1.", "Reply to"):
        expect(summarized).not_to_contain_text(absent)
    summarized.get_by_text("which the model did not get").click()
    expect(summarized.locator(".feedback")).to_have_text("Complaint 1.")


def test_tasks_are_found_by_their_words_and_their_category(open_report, priced):
    page = open_report(priced, "#view=tasks")
    names, finder = page.locator(".tasks tbody th"), page.get_by_label("Find")
    expect(page.locator(".tasks tr", has_text="t1").locator(".excerpt")).to_have_text("…My lamp arrived broken.")
    for query in ("LAMP", " t1 ", "broken  lamp"):
        finder.fill("nowhere")
        expect(page.get_by_role("status")).to_have_text("No task matches.")
        finder.fill(query)
        expect(names).to_have_text(["t1"])
    finder.fill("ter")
    page.get_by_label("Category").select_option("team: billing")
    expect(names).to_have_text(["t2"])
    expect(finder).to_have_value("ter")
    finder.fill("")
    assert sorted(names.all_text_contents()) == ["t0", "t2", "t4"]


def test_going_back_to_a_list_keeps_the_place_the_search_the_added_rows_and_the_focus(open_report, tmp_path):
    lines = [line for n in range(260) for line in episode("a", f"{'odd' if n % 2 else 'even'}-{n}", "1")]
    page = open_report(imported(tmp_path, lines, k=1), "#view=tasks")
    page.get_by_label("Find").fill("odd")
    page.get_by_role("button", name="Show more").click()
    link = page.locator(".tasks a", has_text="odd-231")
    link.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    for go_back in (page.go_back, lambda: click(page, "← Task list")):
        link.click()
        expect(page.locator(".trail a").last).to_have_attribute("href", re.compile("task=odd-233"))
        go_back()
        expect(link).to_be_focused()
        expect(link).to_be_in_viewport()
        expect(page.get_by_label("Find")).to_have_value("odd")
        expect(page.get_by_role("status")).to_have_text("130 of 130 tasks")
        assert go_back != page.go_back or page.evaluate("scrollY") == place > 0


def test_a_link_to_something_unknown_says_so(open_report, small):
    page = open_report(small)
    for address, words in {
        "tasks&arm=gone": "no design “gone”",
        "pair&task=easy&b=lost": "no design “lost”",
        "task&task=gone": "no results for a task",
        "task&task=easy&attempt=9": "no attempt 9",
        "tasks&category=gone": "no category “gone”",
        "tasks&filter=gone": "no filter “gone”",
        "cases&count=relapsed&requirement=gone": "No requirement “gone”",
        "cases&count=gone": "no count “gone”",
        "gone": "no view “gone”",
    }.items():
        page.evaluate("address => { location.hash = address }", f"view={address}")
        expect(page.locator("#view .notice")).to_contain_text(words)
    page.evaluate("location.hash = 'view=tasks&arm=terse/full@m'")
    expect(page.locator("#view h2")).to_have_text("Tasks under terse")


def test_an_import_with_no_text_and_unequal_repeats_says_what_it_holds(open_report, tmp_path):
    trials = [("a", "t", 1), ("a", "u", 1), ("a", "t", 2), ("b", "u", 1), ("b", "t", 1)]
    lines = [line for arm, task, repeat in trials for line in episode(arm, task, "10", "01", repeat=repeat)]
    page = open_report(imported(tmp_path, lines), "#view=tasks&arm=a")
    expect(page.locator(".tasks tbody tr")).to_contain_text(["solved 0 of 2", "unsolved"])
    click(page, "t")
    expect(page.locator("#view")).to_contain_text("holds only verdicts")
    expect(page.locator(".attempt").first).to_contain_text("No answer was recorded. It failed b.")
    page.get_by_role("link", name="a, attempt 2: broke").last.click()
    expect(page.locator(".episode:has(:focus) h3")).to_have_text("a, repeat 2")
    click(page, "compare")
    expect(page.locator("#view .notice")).to_contain_text("1 repeat that only one of these designs ran")


def test_a_secret_that_was_stored_is_not_packed_into_the_page(open_report, tmp_path):
    result = imported(tmp_path, episode("a", "t", "1", answer="The key is Hx52-stored-before-known."))
    keep_secret(["Hx52-stored-before-known"])
    expect(open_report(result, "#view=task&task=t").locator(".attempt .text")).to_have_text("The key is [redacted].")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    def attempts(arm, task):
        marks = {"regressed": "00", "disputed": "11" if arm == "a" else "10"}.get(task, "10")
        return episode(arm, task, "10", marks, answer=f"{arm} on {task} " * 400)

    tasks = [*(f"dull {n}" for n in range(300)), "disputed", "regressed"]
    lines = [line for arm in "ab" for task in tasks for line in attempts(arm, task)]
    return imported(tmp_path_factory.mktemp("a large run"), lines)


def test_the_page_holds_every_transcript(open_report, large):
    page = open_report(large)
    expect(page.locator("#left-out")).to_have_count(0)
    for task in ("regressed", "dull 122", "dull 123", "dull 299"):
        page.evaluate("task => { location.hash = `view=task&arm=b&task=${task}` }", task)
        expect(page.locator(".attempt").first).to_contain_text(f"b on {task} ")


def test_a_run_too_large_for_one_page_names_the_command_that_shows_it_all(open_report, large, monkeypatch, faults):
    monkeypatch.setattr(archive, "_MOST_BYTES", 1)
    page = open_report(large, "#view=cases&arm=b&count=still_failing")
    expect(page.locator("#left-out")).to_contain_text("transcripts of 125 of 302 tasks")
    expect(page.locator("#view .notice")).to_contain_text("177 of them are in tasks that this page leaves out")
    expect(page.locator(".tasks tbody a")).to_contain_text(["regressed", "disputed"])
    click(page, "List the tasks left out")
    click(page, "dull 123")
    _, *command = shlex.split(page.locator("#view code").inner_text())
    assert main(command) == 0

    folder = large.directory / "report"
    page = open_report(folder / "report.html", "#view=task&arm=b&task=dull+299")
    expect(page.locator(".attempt").first).to_contain_text("b on dull 299 ")
    expect(page.locator("#left-out")).to_have_count(0)
    assert faults == []
    shutil.rmtree(folder / "transcripts")
    page.evaluate("location.hash = 'view=task&task=regressed'")
    expect(page.locator("#view .notice")).to_contain_text("Keep the folder “transcripts” beside this page")
    faults.clear()


def test_a_folder_that_cannot_be_written_or_a_second_format_is_refused(lab, small):
    for flags, words in [([lab.write("a file", "")], "Cannot write to"), (["f", "--format", "csv"], "Leave out")]:
        output = lab.cli("report", small.directory, "--html-folder", *flags)
        assert output.status == 2 and words in output.err


def test_a_tasks_files_and_an_agents_calls_are_shown(open_report, lab, server):
    (lab.folder / "scan.png").write_bytes(png(120))
    (lab.folder / "terms.pdf").write_bytes(pdf())
    call = "openai.OpenAI().responses.create(model='gpt-6-luna', input='Make a plan.').output_text"
    lab.write("app.py", f"import openai\ndef agent(messages):\n    return {call}")
    task = {"id": "t", "prompt": "Read it.", "attachments": ["scan.png", "terms.pdf"], "contains": "total"}
    page = open_report(feedback_lab.run(lab.experiment([task], models=["app.py:agent"], k=1)), "#view=task&task=t")
    expect(page.get_by_role("img", name="scan.png")).to_have_js_property("naturalWidth", 40)
    with page.expect_download() as download:
        click(page, "terms.pdf")
    assert download.value.path().read_bytes() == pdf()
    page.get_by_text("Agent’s prompt and reply").click()
    expect(page.locator(".call")).to_contain_text("Make a plan.")


def test_a_regression_shows_the_command_that_pins_it(open_report, tmp_path, capsys):
    requirements = {"Sorry": {"sorry": True, "days": False}, "30 days": {"sorry": False, "days": True}}
    lines = [
        {
            "arm": "prod",
            "task": "-it's $HOME",
            "attempt": number,
            "passed": False,
            "answer": answer,
            "requirements": met,
        }
        for number, (answer, met) in enumerate(requirements.items(), 1)
    ]
    page = open_report(imported(tmp_path, lines))
    click(page, "1 regression")
    click(page, "-it's $HOME")
    command = page.locator(".attempt code.command")
    expect(command).to_have_count(1)
    capsys.readouterr()
    assert main(shlex.split(command.inner_text())[1:]) == 0
    assert "case.assert_breaks_nothing()" in capsys.readouterr().out


@both_widths
@pytest.mark.parametrize(
    ("listing", "heading"),
    [
        ("tasks&arm=a&filter=regressed", "a, repeat 3"),
        ("tasks&arm=a&filter=unsolved", "a, repeat 3"),
        ("tasks&arm=a&filter=disputed", "a, repeat 2"),
        ("compare&a=a&b=b", "Repeat 2"),
        ("compare&a=b&b=a&filter=b", "Repeat 2"),
    ],
)
def test_a_task_with_repeats_opens_on_the_one_that_was_asked_for(open_report, tmp_path, listing, heading, size):
    paths = {"a": ["11", "11", "01"], "b": ["11", "10", "10"]}
    lines = [
        line
        for arm, ends in paths.items()
        for repeat, end in enumerate(ends, 1)
        for line in episode(arm, "t", "10", end, repeat=repeat)
    ]
    page = open_report(imported(tmp_path, lines), f"#view={listing}", size)
    click(page, "t")
    expect(page.locator(".episode:focus > h3")).to_have_text(heading)
    expect(page.locator(".episode:focus > h3")).to_be_in_viewport()


def test_a_search_puts_the_task_with_that_id_first_and_finds_a_requirements_words(open_report, tmp_path):
    def lines_of(n):
        return episode("a", f"t{n}", "10", "01" if n > 1 else "10", rubric={"a": [f"Names parcel x{n}y", ""]})

    page = open_report(imported(tmp_path, [line for n in range(200) for line in lines_of(n)]), "#view=tasks")
    page.get_by_label("Find").fill("T1")
    expect(page.get_by_role("status")).to_have_text("100 of 111 tasks")
    expect(page.locator(".tasks tbody a").first).to_have_text("t1")
    page.get_by_label("Find").fill("parcel x17y")
    expect(page.locator(".tasks tbody a")).to_have_text(["t17"])
    expect(page.locator(".excerpt")).to_contain_text("Names parcel x17y")


def test_back_keeps_the_place_after_a_reload(open_report, small, tmp_path):
    lines = [line for n in range(150) for line in episode("a", f"t{n}", "1")]

    def leave_reload_and_return(page, link):
        page.locator(link).first.click()
        expect(page.locator(".grid")).to_be_visible()
        page.reload()
        expect(page.locator(".grid")).to_be_visible()
        page.go_back()
        expect(page.locator(link).first).to_be_in_viewport()

    page = open_report(imported(tmp_path, lines, k=1), "#view=tasks")
    page.get_by_role("button", name="Show more").click()
    leave_reload_and_return(page, ".tasks a:text-is('t140')")
    leave_reload_and_return(open_report(small, size=PHONE), "#broken a")
