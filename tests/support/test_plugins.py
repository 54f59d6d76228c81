"""Which module a user's file gets when two have the same name."""

import sys

from feedback_lab.support.plugins import load_object


def test_a_file_in_the_lab_does_not_hide_an_installed_module(lab, monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    lab.write("a/colorsys.py", "ONE_THIRD = 'mine'")
    lab.write("a/mine.py", "from colorsys import ONE_THIRD")
    assert load_object("mine.py:ONE_THIRD", lab.folder / "a") == 1 / 3


def test_a_lab_gets_its_own_module_although_pytest_put_another_lab_first(lab, monkeypatch):
    for name in "ab":
        lab.write(f"{name}/phrases.py", f"TEXT = {name!r}")
    lab.write("b/mine.py", "from phrases import TEXT")
    monkeypatch.syspath_prepend(lab.folder / "a")
    assert load_object("mine.py:TEXT", lab.folder / "b") == "b"
