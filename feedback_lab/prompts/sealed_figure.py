"""The comment at the top of a prompt that `improve` wrote. It travels with the file, so that a review can quote it."""

import re

from feedback_lab.support.fingerprint import digest

_COMMENT = re.compile(r"\{# From feedback-lab improve \((\w+)\): this prompt (.+?)\. #\}\r?\n")


def with_sealed_figure(prompt: str, figure: str) -> str:
    return f"{{# From feedback-lab improve ({_mark(prompt)}): this prompt {figure}. #}}\n{prompt}"


def without_sealed_figure(source: str) -> str:
    return _COMMENT.sub("", source, count=1)


def sealed_figure(source: str) -> str | None:
    """What the prompt did on the tasks that the search never saw, as a sentence."""
    if not (found := _COMMENT.search(source)):
        return None
    unedited = found[1] == _mark(without_sealed_figure(source))
    return f"{'The' if unedited else 'Before it was edited, the'} prompt from improve {found[2]}."


def _mark(prompt: str) -> str:
    return digest(prompt.split())[:6]
