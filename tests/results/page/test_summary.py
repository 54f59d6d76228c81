import re
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from feedback_lab.cli import main
from feedback_lab.reports.conclusions import further_conclusions
from feedback_lab.reports.html import render_improvement
from feedback_lab.support.text import text_diff
from helpers.logs import episode, solving
from helpers.pages import DESKTOP, MARKUP, PHONE, click, imported, run_lab, sections, support_agent, usage

pytestmark = pytest.mark.slow

both_widths = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])


def overlapping(locator):
    boxes = locator.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    return [
        (a, b)
        for at, a in enumerate(boxes)
        for b in boxes[:at]
        if min(a["right"], b["right"]) - max(a["left"], b["left"]) > 1
        and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 1
    ]


@both_widths
def test_a_priced_run_with_repeats_opens_on_the_decision(open_report, priced, size):
    page, advice = open_report(priced, size=size), priced.data["recommendation"]
    expect(page.locator(".advice")).to_have_text(advice["text"])
    expect(page.locator(".certainty")).to_contain_text("Not settled")
    expect(page.locator(".ship").first).to_have_text(advice["command"])
    expect(page.locator(".notes li")).to_have_text([advice["advice"], *advice["notes"]])
    expect(page.locator(".recommended .name a")).to_have_text(advice["arm"].removesuffix("@m"))
    expect(page.locator(".notes")).to_contain_text(re.compile("summarized is .*safe to use in place of full"))
    expect(page.locator(".recommended .spent")).to_contain_text("$0.00")
    for part in (".advice", ".certainty", ".ship", ".recommended", *["#arms", ".notes"] * (size is DESKTOP)):
        expect(page.locator(part).first).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#conclusions li")).to_have_text(further_conclusions(priced.by("team")))
    early, late = ["heat", "curves", "categories", "histories"], ["why", "revisions", "cost", "broken", "tables"]
    assert sections(page) == ["recommendation", "arms", "warnings", *early, "conclusions", *late, "protocol"]
    expect(page.locator("#curves svg")).to_have_count(len(priced.arms))
    expect(page.locator("#revisions svg, #cost svg")).to_have_count(2)
    expect(page.locator("#left-out")).to_have_count(0)
    views = {"tasks": ".tasks", "why": ".counts", "cases&count=repaired": ".tasks", "compare": ".tasks"}
    for view, part in {"summary": "#arms", "task&task=t1": ".with-arms", "pair&task=t1": ".fork", **views}.items():
        page.evaluate("view => { location.hash = view }", f"view={view}")
        expect(page.locator(part if view == "summary" else f"#view {part}").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], view


def test_a_winner_is_called_clear(open_report, tmp_path):
    page = open_report(imported(tmp_path, solving("poor", 5, 40) + solving("good", 38, 40)))
    expect(page.locator(".certainty")).to_contain_text("Clear winner")
    expect(page.locator(".advice strong")).to_have_text("Ship good.")
    expect(page.locator("#arms .name a")).to_have_text(["good", "poor"])


def test_an_arm_that_a_race_stopped_on_a_few_easy_tasks_is_not_on_top(open_report, tmp_path):
    lines = solving("early", 9, 10) + solving("long", 80, 100) + solving("rival", 79, 100)
    page = open_report(imported(tmp_path, [line | {"stopping": "sequential"} for line in lines]))
    expect(page.locator("#arms .name a")).to_have_text(["long", "rival", "early"])
    expect(page.locator("#arms .name small")).to_have_text(["stopped after 10 trials"])


def test_in_a_tie_the_cheaper_arm_is_marked_and_on_top(open_report, tmp_path):
    lines = solving("dear", 151, 200, tokens=900) + solving("cheap", 150, 200, tokens=100)
    page = open_report(imported(tmp_path, lines))
    expect(page.locator(".certainty")).to_contain_text("Tie")
    expect(page.locator("#arms .name a")).to_have_text(["cheap", "dear"])
    expect(page.locator(".recommended .name a")).to_have_text("cheap")


def test_a_gain_that_held_out_requirements_do_not_share_is_a_warning_on_the_first_screen(open_report, tmp_path):
    lines = [line for task in range(40) for line in episode("a", task, "00", "11", held_out={"unseen": False})]
    page = open_report(imported(tmp_path, lines), size=PHONE)
    expect(page.locator("#first-warning")).to_be_in_viewport(ratio=0.99)
    page.locator("#first-warning").click()
    expect(page.locator("#warnings")).to_be_focused()
    expect(page.locator("#warnings")).to_contain_text("held-out")


@pytest.mark.parametrize(("gap", "charts"), [(1, 0), (25, 1)])
def test_models_get_a_rank_chart_only_if_they_are_shown_to_change_places(open_report, tmp_path, gap, charts):
    name = "<u>b"
    solved = {"independent@a": 5 + gap, f"independent@{name}": 5, "coach/full@a": 5, f"coach/full@{name}": 5 + gap}
    page = open_report(imported(tmp_path, [line for arm, count in solved.items() for line in solving(arm, count, 40)]))
    expect(page.locator("#ranks svg", has_text=name)).to_have_count(charts)
    assert ("Rank correlation" in page.locator("#summary").text_content()) == bool(charts)


@both_widths
def test_the_cost_chart_tells_close_arms_apart_and_has_a_readable_axis(open_report, tmp_path, size):
    close = [line for n in range(12) for line in solving(f"arm-{n}", 18 + n % 2, 20, tokens=100 + n)]
    page = open_report(imported(tmp_path, close + solving("dear", 5, 20, tokens=2_000)), size=size)
    labels, ticks = (page.locator(f"#cost [aria-label='{name}'] text") for name in ("text", "x-axis tick label"))
    expect(labels).to_have_count(13)
    assert overlapping(labels) == overlapping(ticks) == []
    numbers = [int(text.replace(",", "")) for text in ticks.all_text_contents()]
    assert len(numbers) > 1 and numbers == sorted(set(numbers)) and numbers[0] >= 100
    expect(page.locator("#cost .key span", has_text="dear")).to_contain_text("4,000 tokens")
    if size is PHONE:
        expect(page.locator("#arms .name:visible", has_text="dear")).to_have_count(0)
        page.get_by_label("Show all 13 designs").check()
    expect(page.locator("#arms .name:visible")).to_have_count(13)


def test_links_lead_to_an_arm_with_feedback_even_if_asking_again_is_best(open_report, tmp_path):
    lines = [line for task in range(30) for line in episode("independent", task, "10", "01", "11")]
    lines += [line for task in range(30) for line in episode("coach", task, "10", "01", "01")]
    page = open_report(imported(tmp_path, lines, k=3))
    expect(page.locator(".recommended")).to_contain_text("asks again, no feedback")
    page.get_by_role("link", name="regressions").first.click()
    expect(page.locator("#view h2")).to_have_text("Tasks under coach")
    for tab, heading in [("Failures", "Why coach fails"), ("Tasks", "Tasks under coach")]:
        click(page, tab)
        expect(page.locator("#view h2")).to_have_text(heading)
    click(page, "Side by side")
    expect(page.locator("#view h2")).to_have_text("coach beside independent")
    expect(page.locator(".about-arm")).to_contain_text("gets no feedback")


def test_each_count_of_why_a_design_fails_links_to_exactly_its_transcripts(open_report, priced, capsys):
    page, seen = open_report(priced), set()
    links = page.locator("#why td a").evaluate_all("all => all.map(each => [each.hash, each.textContent])")
    for address, number in links:
        asked = dict(parse_qsl(address[1:]))
        if (kind := (asked["count"], "requirement" in asked)) in seen:
            continue
        seen.add(kind)
        page.evaluate("address => { location.hash = address }", address)
        expect(page.locator(f"#view .tasks tbody a[href*='count={asked['count']}&']")).to_have_count(int(number))
        options = {**asked, "count": asked["count"].removesuffix("_episodes")}
        assert main(["show", str(priced.directory), *(f"--{k}={v}" for k, v in options.items() if k != "view")]) == 0
        tasks = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
        assert sorted(page.locator(".tasks tbody a").all_text_contents()) == sorted(tasks)
    assert {"repaired", "never_repaired", "in_prompt", "summarized", "relapsed", "swung"} <= {
        count for count, _ in seen
    }


def test_a_count_opens_the_attempt_that_shows_it(open_report, small):
    page = open_report(small, "#view=why&arm=terse")
    click(page, "apology, broken: 1")
    click(page, "refund")
    expect(page.locator(".task-heading")).to_contain_text("apology: broken")
    expect(page.locator(".attempt:focus li:has(.broke)")).to_contain_text("apology")
    click(page, "← List")
    expect(page.locator(".tasks a")).to_be_focused()


def test_sections_without_data_are_left_out(open_report, tmp_path):
    page = open_report(imported(tmp_path, [{"arm": "a", "task": "t", "attempt": 1, "passed": True}], k=1))
    assert sections(page) == ["recommendation", "arms", "tables", "protocol"]
    click(page, "a")
    click(page, "t")
    expect(page.locator(".attempt")).to_contain_text("passed")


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


@both_widths
def test_a_sweep_is_drawn_as_a_curve_and_what_is_forgotten_links_to_its_revision(open_report, tmp_path, size):
    keeps, forgets = ("00", "10", "11"), ("00", "10", "01")
    sizes = {"full": (keeps, 900), "cut(last=2)": (keeps, 500), "cut(last=1)": (forgets, 300), MARKUP[9:]: (keeps, 700)}
    lines = [
        line
        for name, (attempts, context) in sizes.items()
        for task in range(60)
        for line in episode(f"c/{name}@m", task, *attempts, context=context, latency=context / 99, usage=usage(context))
    ]
    page = open_report(imported(tmp_path, lines, 3), size=size)
    expect(page.locator("#histories .smallest th")).to_have_text("cut(last=2) ★")
    expect(page.locator("#histories .legend")).to_contain_text("cut, by last")
    expect(page.locator("#histories svg")).to_have_count(3)
    for chart in page.locator("#histories svg").all():
        expect(chart.locator("[aria-label=line] path")).to_have_count(1)
        expect(chart.locator("[aria-label=dot] path")).to_have_count(4)
        assert not overlapping(chart.locator("[aria-label=text] text"))
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    page.locator("#forgotten td a").first.click()
    expect(page.locator("#view [data-target]")).to_contain_text("Attempt 3")


@both_widths
def test_a_categorys_figure_leads_to_its_tasks_and_all_leads_back(open_report, priced, size):
    page = open_report(priced, size=size)
    expect(page.locator("#categories th[scope=col]")).to_have_text(["billing (3 tasks)", "returns (3 tasks)"])
    page.locator("#categories td a").nth(1).click()
    expect(page.locator(".tasks a")).to_have_count(3)
    assert sorted(page.locator(".tasks a").all_inner_texts()) == ["t1", "t3", "t5"]
    page.get_by_label("Category").select_option(label="All")
    expect(page.locator(".tasks a")).to_have_count(6)
    expect(page.locator("#view .notice")).to_have_count(0)


WORDS_THAT_ARE_BROKEN = """() => {
    const found = [], walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        if (walker.currentNode.parentElement.closest("pre, code, svg")) continue;
        for (const word of walker.currentNode.data.matchAll(/[a-z]+/g)) {
            const range = new Range();
            range.setStart(walker.currentNode, word.index);
            range.setEnd(walker.currentNode, word.index + word[0].length);
            if (new Set([...range.getClientRects()].map((box) => Math.round(box.top))).size > 1) found.push(word[0]);
        }
    }
    return found;
}"""


@both_widths
def test_long_names_break_between_words_and_the_ranking_keeps_every_figure(open_report, tmp_path, size):
    critics, histories = ("supportive_reviewer_second", "diagnostics"), ("full", "truncated(last=2,max_tokens=4000)")
    names = [f"{c}/{h}@{m}" for c in critics for h in histories for m in ("anthropic/claudesonnet", "openai/gptluna")]
    lines = [line for name in names for task in range(9) for line in episode(name, task, "10", "01", usage=usage(9))]
    page = open_report(imported(tmp_path, lines), size=size)
    row = page.locator("#arms .standings li").nth(1)
    for part in (".figure span", ".spent", ".more a"):
        expect(row.locator(part)).to_be_visible()
    for view, part in {"summary": "#why td", "tasks": "#view .tasks", "task&task=0": "#view aside"}.items():
        page.evaluate("view => { location.hash = view }", f"view={view}")
        expect(page.locator(part).first).to_be_visible()
        assert page.evaluate(WORDS_THAT_ARE_BROKEN) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_failures_have_their_words_and_a_log_with_no_prompts_gives_no_zero_for_a_cause(open_report, tmp_path):
    rubric = {"b": ["Names the deadline", ""]}
    lines = episode("a", "t", "10", "10", rubric=rubric, feedback="No.") + episode("independent", "t", "10", "10")
    page = open_report(imported(tmp_path, lines))
    expect(page.locator("#why")).to_contain_text("Names the deadline")
    expect(page.locator("#why tbody tr").first).to_contain_text("unknown")


def test_the_page_of_a_search_marks_the_words_that_changed(open_report, tmp_path):
    middle = "".join(f"Rule {n}.\n" for n in range(9))
    before, after = (
        f"Be very brief. {MARKUP}\n{middle}The end.",
        f"Be quite brief. {MARKUP}\n{middle}The end.\nSign it.",
    )
    found = {
        **dict.fromkeys(("prompt", "comparison", "finalist")),
        **{"verdict": "keep", "text": "", "name": "coach", "arm": "coach", "besides": {}, "errors": 0},
        **{"warnings": [], "candidates": [], "sealed": {"use": 1}, "diff": text_diff(before, after, "yours", "new")},
        "spent": {"calls": 0, "input_tokens": 0, "output_tokens": 0, "cost": None},
    }
    (file := tmp_path / "search.html").write_text(render_improvement(found), encoding="utf-8")
    page = open_report(file)
    expect(page.locator(".diff mark")).to_have_text(["very", "quite"])
    expect(page.locator(".diff ins")).to_have_text([f"Be quite brief. {MARKUP}", "Sign it."])
    expect(page.locator(".diff")).not_to_contain_text("@@")
