"""How often the recommendation settles on a design that is not the best to ship, today and at an earlier commit."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tabulate import tabulate

from benchmarks import verdict_worlds
from benchmarks.released import released
from benchmarks.verdict_worlds import TRAPS, World
from feedback_lab.types import MARGIN

_MOST_WRONG = 0.05
_PLAIN_LEAD = 0.2


class Ending(NamedTuple):
    settled: bool
    right: bool
    """Its choice, settled or not, is within the margin of the best design."""


def endings(worths: Sequence[Mapping[str, float]], variables: Mapping[str, str]) -> list[Ending]:
    command = [sys.executable, verdict_worlds.__file__, str(len(worths))]
    printed = subprocess.check_output(command, cwd=tempfile.gettempdir(), env={**os.environ, **variables}, text=True)
    return [
        Ending(bool(arm) and certainty != "unsettled", worth.get(arm, -1) >= max(worth.values()) - MARGIN)
        for worth, (arm, certainty) in zip(worths, map(json.loads, printed.splitlines()), strict=True)
    ]


def shares(found: Sequence[Ending]) -> list[str]:
    counts = (
        sum(each.settled and not each.right for each in found),
        sum(each.settled and each.right for each in found),
        sum(each.right for each in found),
    )
    return [f"{count / max(1, len(found)):.1%}" for count in counts]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=240)
    parser.add_argument("--against", default="8e30aa1", metavar="COMMIT")
    arguments = parser.parse_args()
    worlds = [World.drawn(seed) for seed in range(arguments.worlds)]
    worths = [{design.name: world.worth(design) for design in world.designs} for world in worlds]
    today = endings(worths, {})
    with released(arguments.against) as variables:
        before = endings(worths, variables)
    leads = [max(worth.values()) - sorted(worth.values())[-2] for worth in worths]
    groups = {
        "all": [True] * len(worlds),
        **{trap: [trap in world.traps for world in worlds] for trap in TRAPS},
        "no trap but prices": [world.traps <= {"unequal prices"} for world in worlds],
        "of those, a lead of 20 points": [
            world.traps <= {"unequal prices"} and lead >= _PLAIN_LEAD for world, lead in zip(worlds, leads, strict=True)
        ],
    }
    rows = []
    for name, chosen in groups.items():
        sides = ([each for each, wanted in zip(found, chosen, strict=True) if wanted] for found in (today, before))
        rows.append([name, sum(chosen), *(f"{now} ({then})" for now, then in zip(*map(shares, sides), strict=True))])
    print(f"Today, and in brackets at {arguments.against}:")
    print(tabulate(rows, ["worlds", "count", "settled and wrong", "settled and right", "right, settled or not"]))
    return int(sum(each.settled and not each.right for each in today) > _MOST_WRONG * len(today))


if __name__ == "__main__":
    sys.exit(main())
