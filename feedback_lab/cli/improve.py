"""The command that searches for a better prompt."""

import sys
from argparse import Namespace
from dataclasses import fields
from typing import cast

from feedback_lab import api
from feedback_lab.cli.status import DONE, INCOMPLETE
from feedback_lab.improving import SearchSettings
from feedback_lab.results.improvement import Improvement
from feedback_lab.support.files.writing import replace_text
from feedback_lab.support.text import printable


def improve(arguments: Namespace) -> int:
    given = {each.name: getattr(arguments, each.name) for each in fields(SearchSettings)}
    options = cast(api.ImproveOptions, {name: value for name, value in given.items() if value is not None})
    found = api.improve(arguments.experiment, arguments.out, progress=True, **options)
    print(found.report(arguments.format), flush=True)
    whole = Improvement.without_a_run(found.directory) or api.load(found.directory)
    replace_text(page := found.directory / "report.html", whole.report("html"))
    print(printable(f"\nIn a browser:  {page}"), file=sys.stderr)
    return DONE if found.data["complete"] else INCOMPLETE
