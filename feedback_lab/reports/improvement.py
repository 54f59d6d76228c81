"""What a search for a better prompt found, in words."""

import re
from collections.abc import Iterator, Mapping

from feedback_lab.analysis.schema import ComparisonFigures, ImprovementFigures
from feedback_lab.reports.figures import cost_words, in_points, percent, points, span
from feedback_lab.reports.tables import Table
from feedback_lab.support.text import plural, shortened

_MUCH_DEARER = 1.25
_EDIT_SHOWN = 70


def _ratio(found: ComparisonFigures) -> float:
    return (found["value_a"] or 0) / found["value_b"] if found["value_b"] else 1.0


def trades(besides: Mapping[str, ComparisonFigures]) -> list[str]:
    """What the new prompt is shown to do worse. Each phrase follows "but it"."""
    found = []
    if (broke := besides.get("regression")) and (broke["low"] or 0) > 0:
        found.append(f"breaks {percent(broke['value_a'])} of passing requirements, against {percent(broke['value_b'])}")
    if (cost := besides.get("cost")) and (cost["low"] or 0) > 0 and _ratio(cost) >= _MUCH_DEARER:
        found.append(cost_words(_ratio(cost), cost["metric"].partition("@")[0]))
    return found


def sealed_words(solved: ComparisonFigures, old: str = "yours") -> str:
    gain, low, high = (solved[key] or 0.0 for key in ("difference", "low", "high"))
    return (
        f"solved {percent(solved['value_a'])} of {plural(solved['tasks'], 'task')} that the search never saw, against "
        f"{percent(solved['value_b'])} for {old}: {points(gain)} points (95% interval {span(low, high)})"
    )


def improvement_text(found: ImprovementFigures) -> str:
    solved = found["comparison"]
    if found["stopped"]:
        return f"No verdict yet, so keep your prompt. {found['stopped']} Run the same command to continue."
    if solved is None or solved["p"] is None:
        why = (
            "the final test of its best candidate did not finish"
            if found["finalist"]
            else "the search found no candidate worth testing"
        )
        ended = f"The search ended because {found['ended']}."
        return f"Keep your prompt: {why}, so no gain is shown or ruled out. {ended}"
    gain, low, high = (solved[key] or 0.0 for key in ("difference", "low", "high"))
    figures = sealed_words(solved)
    tokens = found["besides"].get("tokens")
    if found["part"] == "history" and tokens:
        figures += f". It {cost_words(_ratio(tokens), 'tokens')}"
    if refused := found.get("refused"):
        return f"Keep your prompt. The best candidate {figures}. But {refused}, so it is not accepted."
    if found["verdict"] == "improved":
        if found["trades"]:
            return f"Improved, but it is a trade. The new prompt {figures}. But it {' and '.join(found['trades'])}."
        return f"Improved. The new prompt {figures}."
    if found["part"] == "critic":
        doubt = (
            f"A gain of more than {high * 100:.1f} points is ruled out for it" if high > 0 else "Any gain is ruled out"
        )
        if gain > solved["margin"] and solved["verdict"] == "inconclusive":
            doubt = "That could be chance, and more tasks would tell" + f". {doubt}" * (high < 1)
    elif not tokens or _ratio(tokens) >= 1:
        doubt = "It saves nothing"
    elif low < -solved["margin"]:
        doubt = f"A loss of {in_points(-low, up=True)} is not ruled out"
    else:
        doubt = "The saving could be chance"
    return f"Keep your prompt. The best candidate {figures}. {doubt}."


def improvement_notes(found: ImprovementFigures) -> Iterator[str]:
    solved, sealed = found["comparison"], found["sealed"]
    here = solved and solved["other_scope"]
    if solved:
        yield (
            "Those tasks were sealed: they were kept from the search, for one fair test of its best candidate. That "
            f"test took {plural(sealed['trials'], 'trial')}."
        )
    if found["verdict"] == "keep" and not found.get("refused") and here and here["verdict"] == "better":
        yield "It is better on the sealed tasks themselves, but they are too few to show that for new ones. Add tasks."
    if broke := found["besides"].get("regression"):
        yield f"It breaks {percent(broke['value_a'])} of passing requirements, against {percent(broke['value_b'])}."
    if held := found["besides"].get("held_out"):
        yield f"It meets {percent(held['value_a'])} of held-out requirements, against {percent(held['value_b'])}."
    if cost := found["besides"].get("cost"):
        yield f"It {cost_words(_ratio(cost), cost['metric'].partition('@')[0])}."
    if sealed["use"] > 1:
        yield (
            f"You have now tested a prompt on these sealed tasks {sealed['use']} times. Each test is another chance of "
            "a false gain, so this one was stricter than the first. New tasks in a new directory would start afresh."
        )
    if found["errors"]:
        yield (
            f"{plural(found['errors'], 'episode')} met an error. None counts as a result, and the interval allows for "
            "those in the sealed test."
        )
    yield from found["warnings"]
    if solved:
        yield f"The search ended because {found['ended']}."


def diff_lines(found: ImprovementFigures) -> list[str]:
    """From the user's prompt to the best candidate, with dots where lines are left out."""
    lines = found["diff"].split("\n")[2:]
    return ["..." if line[0:1] == "@" else line for line in lines if not re.match(r"@@ -[01][ ,]", line)]


def candidates_table(found: ImprovementFigures) -> Table:
    rows = [
        [
            f"{each['number']}{'*' * (each['number'] == found['finalist'])}",
            str(each["parent"] or "yours"),
            f"{each['solved']} against {each['parent_solved']}" if each["cases"] else "-",
            ". It ".join(filter(None, [each["outcome"], shortened(each["edit"], _EDIT_SHOWN)])),
        ]
        for each in found["candidates"]
    ]
    note = (
        "Each candidate and the prompt that it was made from revised the same failed answers. Solved says how many "
        "each mended. These counts steered the search, so they flatter the winners. Trust only the final test."
    )
    finalist = " * marks the best candidate." if found["finalist"] else ""
    return Table("Candidates", ["number", "made from", "solved", "outcome"], rows, note + finalist)
