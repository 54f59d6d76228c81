"""What a search for a better prompt found."""

import json
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from feedback_lab.analysis.schema import ComparisonFigures, ImprovementFigures, Spent
from feedback_lab.errors import InputError
from feedback_lab.reports import terminal
from feedback_lab.store import Store


@dataclass(frozen=True, repr=False)
class Improvement:
    """Prints as `feedback-lab improve` does."""

    directory: Path
    data: ImprovementFigures
    """The JSON."""

    @classmethod
    def without_a_run(cls, directory: Path) -> Self | None:
        """The latest search of a directory in which nothing else has run."""
        with closing(Store.reading(directory)) as store:
            found = None if store.manifest() else store.note("improvement")
        return cls(directory, found) if found else None

    def report(self, format: str = "table") -> str:
        """As table, json or html."""
        if format not in ("table", "brief", "json", "html"):
            raise InputError(f"a search has no {format} report. Choose table, json or html.")
        if format == "html":
            from feedback_lab.reports.html import render_improvement

            return render_improvement(self.data)
        return json.dumps(self.data, indent=2) if format == "json" else terminal.render_improvement(self.data)

    @property
    def verdict(self) -> str:
        """Either "improved" or "keep"."""
        return self.data["verdict"]

    @property
    def prompt(self) -> Path | None:
        """The new prompt's file, if it is an improvement."""
        return Path(self.data["prompt"]) if self.data["prompt"] else None

    @property
    def comparison(self) -> ComparisonFigures | None:
        """The finalist minus your prompt, on the sealed tasks."""
        return self.data["comparison"]

    @property
    def spent(self) -> Spent:
        return self.data["spent"]

    def __repr__(self) -> str:
        return self.report()
