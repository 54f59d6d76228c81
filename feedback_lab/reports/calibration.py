"""A judge's calibration, as JSON and in words."""

from collections.abc import Iterator, Sequence
from functools import partial

from feedback_lab.analysis.calibration import Agreement, Judged, agreement, at_each_end, solved_by_a_slip
from feedback_lab.analysis.schema import ArmFigures, Interval
from feedback_lab.reports.figures import ABSENT, listed, percent, points, span, with_counts
from feedback_lab.reports.tables import Table
from feedback_lab.reports.terminal import table_text, wrapped
from feedback_lab.support.text import plural, shortened

_DISAGREEMENTS_SHOWN = 15
_LONGEST_QUOTE = 160
_REQUIREMENTS_SHOWN = 30


class Calibration(Agreement):
    judge: str
    ungraded: int
    requirements: dict[str, Agreement]
    answers: Agreement
    """On whether a whole answer passes."""
    k: int
    slip_within_k: Interval | None
    seq_explained: dict[str, Interval | None]
    disagreements: list[dict[str, object]]
    against: "Calibration | None"
    agreement_gap: Interval | None


def calibration(
    judge: str, verdicts: Sequence[Judged], ungraded: int, k: int, arms: Sequence[ArmFigures]
) -> Calibration:
    by_id: dict[str, list[Judged]] = {}
    for each in verdicts:
        by_id.setdefault(each.requirement, []).append(each)
    answers, labels = agreement(by_id.pop("", [])), [each for each in verdicts if each.requirement]
    slips = answers["false_pass"]
    return {
        "judge": judge,
        **agreement(labels),
        "ungraded": ungraded,
        "requirements": {name: agreement(found) for name, found in by_id.items()},
        "answers": answers,
        "k": k,
        "against": None,
        "agreement_gap": None,
        "slip_within_k": at_each_end(slips, lambda rate: 1 - (1 - rate) ** k),
        "seq_explained": {
            arm["label"]: at_each_end(slips, partial(solved_by_a_slip, arm=arm)) for arm in arms if arm["episodes"]
        },
        "disagreements": [each._asdict() for each in labels if each.label != each.verdict],
    }


def calibration_text(found: Calibration) -> str:
    other = found.get("against")
    rows = [
        _row("all", found),
        *(_row(name, each) for name, each in list(found["requirements"].items())[:_REQUIREMENTS_SHOWN]),
    ]
    note = "A false pass: your label says not satisfied, and the judge says satisfied. Brackets are 95% intervals."
    headers = ["requirement", "labels", "agreement", "kappa", "false passes", "false fails"]
    blocks = [table_text(Table(f"{found['judge']} against your labels", headers, rows, note))]
    if other:
        blocks.append(table_text(Table(f"{other['judge']} against your labels", headers, [_row("all", other)])))
    blocks.append("\n".join(wrapped(sentence, "* ") for sentence in _sentences(found)))
    lines = []
    for each in found["disagreements"][:_DISAGREEMENTS_SHOWN]:
        lines.append(wrapped(f"{each['task']}, {each['requirement']}: a false {'pass' if each['verdict'] else 'fail'}"))
        lines += [
            wrapped(shortened(" ".join(str(each[key]).split()), _LONGEST_QUOTE), f"  {key}: ")
            for key in ("answer", "reason")
        ]
    if (more := len(found["disagreements"]) - _DISAGREEMENTS_SHOWN) > 0:
        lines.append(f"... and {more:,} more, in --format json.")
    return "\n\n".join(filter(None, [*blocks, "\n".join(lines)]))


def _row(name: str, found: Agreement) -> list[str]:
    kappa = ABSENT if found["kappa"] is None else f"{found['kappa']:.2f}"
    mistakes = (with_counts(rate, interval=True) for rate in (found["false_pass"], found["false_fail"]))
    return [name, str(found["labels"]), percent(found["agreement"]), kappa, *mistakes]


def _sentences(found: Calibration) -> Iterator[str]:
    if found["ungraded"]:
        yield f"Incomplete: {plural(found['ungraded'], 'labelled answer')} could not be graded."
    if slip := found["slip_within_k"]:
        yield (
            f"The judge passed {percent(found['answers']['false_pass']['value'])} of the answers that your labels "
            "fail. A loop keeps trying, so a task that is never answered right would still count as solved within "
            f"{plural(found['k'], 'attempt')} {percent(slip['value'])} of the time "
            f"({percent(slip['low'])} to {percent(slip['high'])})."
        )
    else:
        yield (
            "Your labels fail no answer, so they cannot show whether the judge passes wrong ones. Label some "
            "that are wrong."
        )
    if parts := [
        f"{name} {each['value'] * 100:.0f} (up to {each['high'] * 100:.0f})"
        for name, each in found["seq_explained"].items()
        if each
    ]:
        yield f"In the last run, false passes could explain this many points of Seq@{found['k']}: {listed(parts)}."
    if (gap := found.get("agreement_gap")) and (other := found.get("against")):
        verdict = f"{found['judge'] if gap['low'] > 0 else other['judge']} agrees with you more."
        yield (
            f"In agreement, {found['judge']} minus {other['judge']} is {points(gap['value'])} points "
            f"({span(gap['low'], gap['high'])}). "
            f"{'That could be chance.' if gap['low'] <= 0 <= gap['high'] else verdict}"
        )
