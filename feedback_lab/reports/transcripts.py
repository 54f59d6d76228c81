"""A task's episodes in the terminal: a grid of requirements by attempt, the feedback and what changed."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style

from feedback_lab.analysis.causes import fates, returned_at
from feedback_lab.analysis.transitions import regressions
from feedback_lab.coding.edits.diffs import files_between
from feedback_lab.loop.attempts import revised_by, revisions, until_solved
from feedback_lab.reports.failures import fate_words
from feedback_lab.support.text import printable, printable_line
from feedback_lab.types import NOT_APPLIED, Attempt, Episode, Exchange

Line = list[tuple[str, str]]
"""Pieces of text, each with its style. The words say everything that the styles do."""

_BROKE, _FIXED = "BROKE", "fixed"
_MARKS = {True: "ok", False: "no", None: "-"}
_MARK_STYLES = {_BROKE: "bold reverse red", _FIXED: "bold cyan", "no": "red"}
_DIFF_STYLES = {"+": "cyan", "-": "red", "@": "dim"}
_CELL_WIDTH = 7


def print_task(episodes: list[Episode], *, prompts: bool) -> None:
    console = Console()
    styled = console.color_system is not None and not (console.no_color or console.legacy_windows)
    for line in _task(episodes, prompts):
        pieces = ((printable(text), style) for text, style in line)
        print("".join(Style.parse(style).render(text) if styled and style else text for text, style in pieces))


def sample_lines(feedback: str, revised: Attempt, revision: Attempt, *, prompts: bool) -> list[str]:
    """One piece of feedback and what came of it, as plain text."""
    lines = list(_quoted("Feedback", feedback))
    for message in revision.prompt if prompts else ():
        lines += _quoted(f"Prompt, {message['role']}", message["content"])
    lines += _answer(revision.answer or "", revised.answer, revision.revises)
    return ["".join(text for text, _ in line) for line in lines]


def _task(episodes: Sequence[Episode], prompts: bool) -> Iterator[Line]:
    if not episodes:
        yield [("No episode of this task was planned under this arm.", "")]
        return
    yield [(f"Task {printable_line(episodes[0].task)}", "bold")]
    for name, wording in {name: wording for episode in episodes for name, wording in episode.rubric.items()}.items():
        if wording and wording[0]:
            yield [(f"  {printable_line(name)}: ", ""), (printable_line(wording[0]), "dim")]
    for file in episodes[0].attachments:
        yield [(f"  Attached: {printable_line(file.name)} ({file.media_type}, {file.size:,} bytes)", "")]
    repeated = len({episode.repeat for episode in episodes}) > 1
    first_seen: dict[str, str] = {}
    for episode in episodes:
        title = printable_line(episode.arm) + (f", repeat {episode.repeat}" if repeated else "")
        yield []
        yield [(f"== {title}: {_outcome(episode)}", "bold")]
        yield from _grid(episode)
        yield from _causes(episode)
        for number, attempt in enumerate(episode.attempts, 1):
            # Arms share their first answer, so it is printed once.
            under = first_seen.setdefault(attempt.answer, title) if number == 1 and attempt.answer else title
            yield from _attempt(episode, number, prompts=prompts, shown_under=None if under == title else under)


def _outcome(episode: Episode) -> str:
    if episode.error:
        return f"unfinished ({printable_line(episode.error)})"
    if episode.solved:
        doubt = "" if episode.confirmed else ", but it failed when it was graded again"
        return f"solved at attempt {len(until_solved(episode))}{doubt}"
    return "unsolved, out of context" if episode.out_of_context else "unsolved"


def _grid(episode: Episode) -> Iterator[Line]:
    if not (attempts := episode.attempts):
        return
    changes = dict.fromkeys(regressions(episode), _BROKE)
    for number, before, after in revisions(until_solved(episode)):
        failed = (name for name, met in before.requirements.items() if not met)
        changes |= {(number, name): _FIXED for name in failed if after.requirements.get(name)}

    def rows(verdicts: Sequence[Mapping[str, bool]]) -> Iterator[tuple[str, list[str]]]:
        for name in dict.fromkeys(name for each in verdicts for name in each):
            marks = [changes.get((number, name), _MARKS[each.get(name)]) for number, each in enumerate(verdicts, 1)]
            yield f"  {printable_line(name)}", marks

    table = [
        ("attempt", [str(number) for number in range(1, len(attempts) + 1)]),
        *rows([attempt.requirements for attempt in attempts]),
        ("score", [f"{attempt.score:.2f}" for attempt in attempts]),
    ]
    if held_out := list(rows([attempt.held_out for attempt in attempts])):
        table += [("held out", []), *held_out]
    width = max(cell_len(label) for label, _ in table)
    yield []
    for label, cells in table:
        line = [(label + " " * (width - cell_len(label) if cells else 0), "")]
        for cell in cells:
            line += [(" " * (_CELL_WIDTH - len(cell)), ""), (cell, _MARK_STYLES.get(cell, ""))]
        yield line


def _causes(episode: Episode) -> Iterator[Line]:
    """What the grid does not show."""
    with_feedback = (each for each in fates(episode) if each.feedback not in (None, "no_feedback"))
    lines = [f"{each.requirement}, {fate_words(each)}" for each in with_feedback]
    if number := returned_at(episode):
        lines.append(f"Attempt {number} went back to an earlier answer.")
    if lines:
        yield []
        yield from ([(f"  {printable_line(line)}", "")] for line in lines)


def _exchanges(exchanges: Sequence[Exchange], role: str) -> Iterator[Line]:
    calls = [each for each in exchanges if each.role == role and each.prompt]
    for number, call in enumerate(calls, 1):
        name = f"{role.capitalize()}'s"
        which = f" {number} of {len(calls)}" if len(calls) > 1 else ""
        for message in call.prompt:
            yield from _quoted(f"{name} prompt{which}, {message['role']}", message["content"])
        yield from _quoted(f"{name} reply{which}", call.reply)


def _attempt(episode: Episode, number: int, *, prompts: bool, shown_under: str | None) -> Iterator[Line]:
    attempt, revised = episode.attempts[number - 1], revised_by(episode.attempts, number)
    broke = [name for when, name in regressions(episode) if when == number]
    calls = attempt.exchanges if prompts else ()
    body: list[Line] = []
    for message in attempt.prompt if prompts else ():
        body += _quoted(f"Prompt, {message['role']}", message["content"])
    if prompts and not shown_under:
        body += _exchanges(attempt.exchanges, "actor")
    if shown_under:
        body.append([(f"Answer: the same as under {shown_under}.", "dim")])
    elif (as_written := next((each.reply for each in attempt.exchanges if not each.prompt), None)) is not None:
        body += _edits(attempt, revised.answer if revised else None)
        if prompts or NOT_APPLIED in attempt.incidents:
            body += _quoted("Answer as it was written", as_written)
    elif attempt.answer is not None:
        body += _answer(attempt.answer, revised.answer if revised else None, attempt.revises)
    body += _exchanges(calls, "judge")
    for name in broke:
        if detail := attempt.details.get(name):
            body += _quoted(f"Why {printable_line(name)} broke", detail)
    body += _exchanges(calls, "critic")
    if attempt.feedback:
        body += _quoted("Feedback", attempt.feedback)
    body += _exchanges(calls, "history")
    # An imported log may hold no text, and then the grid has said it all.
    if body or attempt.incidents:
        yield []
        yield _heading(attempt, number, broke)
        yield from body


def _heading(attempt: Attempt, number: int, broke: Sequence[str]) -> Line:
    incidents = f" ({printable_line(', '.join(attempt.incidents))})" if attempt.incidents else ""
    damage = [(f", broke {printable_line(', '.join(broke))}", "bold red")] if broke else []
    return [(f"-- Attempt {number}: {'passed' if attempt.passed else 'failed'}", "bold"), *damage, (incidents, "dim")]


def _answer(answer: str, before: str | None, went_back_to: int | None) -> Iterator[Line]:
    if before is None:
        yield from _quoted("Answer", answer)
    elif answer == before:
        yield [(f"Answer: the same as attempt {went_back_to}." if went_back_to else "Answer: unchanged.", "dim")]
    else:
        yield [(f"Answer, against {f'attempt {went_back_to}' if went_back_to else 'the one before'}:", "dim")]
        yield from _diff(_lines(before), _lines(answer))


def _edits(attempt: Attempt, before: str | None) -> Iterator[Line]:
    """A repository's answers are patches against its workspace."""
    files = list(files_between(before or "", attempt.answer or ""))
    if not files:
        yield [("No file changed.", "dim")]
    for path, old, new in files:
        yield [
            (printable_line(path), "bold"),
            (f", against {'the workspace' if before is None else 'the attempt before'}:", "dim"),
        ]
        yield from _diff(*([printable(line.removesuffix("\r")) for line in side] for side in (old, new)))


def _diff(before: Sequence[str], after: Sequence[str]) -> Iterator[Line]:
    # The first two lines would name files.
    for line in islice(difflib.unified_diff(before, after, lineterm=""), 2, None):
        text = "..." if line[0] == "@" else f"{line[0]} {line[1:]}"
        if not line.startswith(("@@ -0,", "@@ -1 ", "@@ -1,")):
            yield [(f"  {text}", _DIFF_STYLES.get(line[0], ""))]


def _quoted(title: str, text: str) -> Iterator[Line]:
    """Behind a bar, so that no line of a model's can pass for a line of ours."""
    yield [(f"{title}:", "dim")]
    for line in _lines(text):
        yield [("  | ", "dim"), (line, "")]


def _lines(text: str) -> list[str]:
    return printable(text).split("\n")
