"""Attempts at a repository, on the page."""

import pytest
from playwright.sync_api import expect

from helpers.pages import MARKUP
from helpers.repositories import DOUBLED, FIX_HALF, block, calc_task, run, saying

pytestmark = pytest.mark.slow


def test_each_attempt_shows_its_own_changes_file_by_file(lab, open_report):
    task = calc_task(lab, editable=["calc.sh", "notes.md"])
    last = f"calc.sh\n{FIX_HALF}\n" + block(f"{MARKUP}\n", "notes.md")
    page = open_report(run(task, saying(block(DOUBLED, "calc.sh"), "No idea.", last), k=3), "#view=task&task=calc")
    first, refused, third = (page.locator(".attempt").nth(number) for number in range(3))
    expect(first.locator(".file ins")).to_have_text(["echo $(($1 * 2))"])
    expect(refused).to_contain_text("Answer, which was not appliedNo idea.")
    expect(third.locator(".file h6")).to_have_text(["calc.sh", "notes.mdnew"])
    expect(third.locator(".file ins")).to_have_text(["echo $(($1 / 2))", MARKUP])
    expect(third.locator(".file del")).to_have_text(["echo $1"])
