"""The templates, and the few things that they ask of Python."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from feedback_lab.reports.figures import percent
from feedback_lab.reports.html import assets
from feedback_lab.support.text import plural, printable

# scripts/elements.js has the same places.
_JOINT = re.compile(r"(?<=[/,_])(?=[^\s\d])|(?<=\S)(?=[@(])")
_WORD = re.compile(r"\w+|\W")
_TAGS = {"+": "ins", "-": "del"}


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(assets.FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"link": _link, "plural": plural, "percent": percent}
    environment.filters |= {"breakable": _breakable, "with_changes_marked": _with_changes_marked}
    return environment.get_template(name)


def _link(**place: object) -> str:
    """An address that scripts/router.js understands."""
    return f"#{urlencode({key: value for key, value in place.items() if value is not None}, errors='replace')}"


def _breakable(name: str) -> Markup:
    """A long name then breaks between its parts, and not within a word."""
    return Markup("<wbr>").join(_JOINT.split(printable(name)))


def _with_changes_marked(diff: Sequence[str]) -> Iterator[Markup]:
    """Takes the lines of a unified diff. Where lines were replaced, the words that differ are marked."""
    blocks = [(sign, list(lines)) for sign, lines in groupby(map(printable, diff), lambda line: line[:1])]
    words = [_WORD.findall("\n".join(line[1:] for line in lines)) for _, lines in blocks]
    for at, (sign, lines) in enumerate(blocks):
        other = at + 1 if sign == "-" else at - 1
        if sign not in _TAGS:
            yield Markup("<div class=same>{}</div>").format("\n".join(line.removeprefix(" ") for line in lines))
            continue
        replaced = 0 <= other < len(blocks) and blocks[other][0] in _TAGS
        steps = SequenceMatcher(None, words[at], words[other if replaced else at], autojunk=False).get_opcodes()
        text = Markup().join(
            Markup("{}" if step == "equal" else "<mark>{}</mark>").format("".join(words[at][start:end]))
            for step, start, end, _, _ in steps
            if end > start
        )
        yield Markup("<{0}>{1}</{0}>").format(_TAGS[sign], text)
