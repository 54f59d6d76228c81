"""The commands that list what is built in: `designs` and `schema`."""

import json
import textwrap
from argparse import Namespace
from collections.abc import Mapping

from feedback_lab import critics, history_strategies
from feedback_lab.cli import DONE
from feedback_lab.experiment.designs import DESIGNS
from feedback_lab.experiment.schema import schema_text

_WIDTH = 120


def schema(arguments: Namespace) -> int:
    print(schema_text(), end="")
    return DONE


def designs(arguments: Namespace) -> int:
    parts = {"critics": _summaries(critics.BUILT_IN), "histories": _summaries(history_strategies.BUILT_IN)}
    if arguments.format == "json":
        listing = {key: {name: {"summary": text} for name, text in named.items()} for key, named in parts.items()}
        whole = {
            name: {"summary": entry.summary, "table": dict(entry.table), "departs": entry.departs}
            for name, entry in DESIGNS.items()
        }
        print(json.dumps({**listing, "designs": whole}, indent=2))
        return DONE
    for key, named in parts.items():
        print(f"{key.capitalize()}, for {key} = [...]")
        for name, summary in named.items():
            print(_row(name, summary))
        print()
    print("Designs, for designs = [...]")
    for name, entry in DESIGNS.items():
        print(_row(name, entry.summary))
        print(_row("", ", ".join(f"{key} = {json.dumps(value)}" for key, value in entry.table.items())))
        print(_row("", f"Departures: {entry.departs}"))
    return DONE


def _summaries(built_in: Mapping[str, type]) -> dict[str, str]:
    return {name: " ".join((kind.__doc__ or "").split()) for name, kind in built_in.items()}


def _row(name: str, text: str) -> str:
    lead = f"  {name:<18}"
    return textwrap.fill(text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False)
