"""A whole session as Markdown for a pull request: what changed, then the gates."""

from collections import Counter
from collections.abc import Iterator, Mapping
from html import escape

from feedback_lab.pytest_plugin.activity import GATE_COLUMNS, Activity, gate_rows
from feedback_lab.pytest_plugin.base_branch import BaseBranch
from feedback_lab.reports import markdown
from feedback_lab.reports.review import VERDICTS, changes_markdown, comment, excerpt
from feedback_lab.reports.tables import Table
from feedback_lab.support.text import plural, printable

_IN_A_TITLE = {
    "worse": "worse",
    "gone": "gone",
    "not comparable": "on other tasks or checks",
    "inconclusive": "changed",
    "new": "new",
    "better": "better",
    "equivalent": "changed",
}


def review_of(tests: Mapping[str, Activity], base: BaseBranch | None, *, passed: bool) -> str:
    return comment(_title(tests, passed=passed), _blocks(tests, base))


def _title(tests: Mapping[str, Activity], *, passed: bool) -> str:
    verdicts = sorted((change["verdict"] for each in tests.values() for change in each.changes), key=VERDICTS.index)
    accepted = sum(map(_accepted_losses, tests.values()))
    # Losses sort first.
    counts = Counter(["worse and accepted anyway"] * accepted)
    counts.update(_IN_A_TITLE[verdict] for verdict in verdicts[accepted:] if verdict != "same")
    parts = [f"{plural(count, 'arm')} {word}" for word, count in counts.items()]
    if failed := sum(bool(each.failure) for each in tests.values()):
        parts.append(f"{plural(failed, 'test')} failed")
    elif not passed:
        parts.append("the session failed, so see its log")
    return ", ".join(parts) or ("no change" if verdicts else "passed" if tests else "no test ran")


def _blocks(tests: Mapping[str, Activity], base: BaseBranch | None) -> Iterator[str]:
    def worst(test: str) -> int:
        return min(VERDICTS.index(change["verdict"]) for change in tests[test].changes)

    compared = sorted((test for test, each in tests.items() if each.changes), key=worst)
    for test in compared:
        yield f"#### {markdown.escaped(test)}" if len(compared) > 1 else ""
        yield from changes_markdown(tests[test].changes)
        if base and _was_accepted(tests[test]):
            yield "This branch has accepted the result as its new baseline, so the gate does not judge it."
    for test, each in tests.items():
        if each.failure:
            yield _folded(f"Why {test} failed", markdown.fenced(excerpt(each.failure)), is_open=not each.changes)
    rows = gate_rows(tests)
    warnings = dict.fromkeys(warning for each in tests.values() for warning in each.warnings)
    details = [
        markdown.table(Table("", GATE_COLUMNS, rows)) if rows else "",
        "\n".join(f"- {markdown.escaped(warning)}" for warning in warnings),
        markdown.escaped(f"The base is {base.name}, at {base.commit[:10]}.") if base else "",
    ]
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in Counter(row[1] for row in rows).items())
    if any(details):
        yield _folded(f"Gates: {outcomes}" if outcomes else "Details", "\n\n".join(filter(None, details)))


def _accepted_losses(test: Activity) -> int:
    return sum(change["verdict"] == "worse" for change in test.changes) if test.is_its_baseline else 0


def _was_accepted(test: Activity) -> bool:
    return test.is_its_baseline and any(change["rows"] and change["verdict"] != "same" for change in test.changes)


def _folded(summary: str, body: str, *, is_open: bool = False) -> str:
    return f"<details{' open' * is_open}><summary>{escape(printable(summary))}</summary>\n\n{body}\n\n</details>"
