"""Runs for the HTML report's tests, and ways to move about the page."""

import json
import random
import re
import zlib

import feedback_lab
from feedback_lab import Reply
from feedback_lab.cli import main

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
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


def priced_agent(messages):
    """Plays every role. As the actor, it often does what the latest message asks, and forgets the rest by chance."""
    first, last = messages[0]["content"], messages[-1]["content"]
    chance = random.Random(zlib.crc32(repr(messages).encode()))
    if "Is polite" in first and "met" in first:
        text = '{"reason": "It thanks the customer.", "met": true}'
    elif first.startswith("You answer for Acme."):
        asked = [text for text in ("30 days", "Sorry") if chance.random() < (0.5 if text in last else 0.3)]
        text = " ".join(["Thank you.", *asked])
    elif re.search("summar", last, re.IGNORECASE):
        text = "Too vague."
    else:
        text = 'Write "30 days".'
    return Reply(
        text, input_tokens=len(last), output_tokens=len(text), cost=sum(len(m["content"]) for m in messages) / 1e6
    )


def usage(tokens, cost=None):
    return {"actor": {"calls": 1, "input_tokens": tokens, "output_tokens": 0, "cost": cost}}


def sections(page):
    return page.locator("#summary section").evaluate_all("sections => sections.map(each => each.id)")


def click(page, text):
    page.get_by_role("link", name=text, exact=True).first.click()
