"""The commands and their flags. It uses argparse and imports nothing heavy, to keep --help quick."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from feedback_lab.errors import suggestion
from feedback_lab.support.text import printable
from feedback_lab.version import __version__

_EPILOG = """\
examples:
  feedback-lab init lab && cd lab
  feedback-lab run experiment.toml
  feedback-lab compare runs/experiment coach diagnostics

exit status: 0 done, 1 a gate failed, 2 bad input (nothing spent), 3 incomplete
"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation in a script would break when a later flag shares its start.
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **settings)

    def _check_value(self, action: argparse.Action, value: object) -> None:
        if action.choices is not None and value not in action.choices:
            raise argparse.ArgumentError(action, f"unknown choice {value!r}. {suggestion(value, action.choices)}")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        parsed, unknown = super().parse_known_args(args, namespace)
        if unknown and unknown[0].startswith("--"):
            flag = unknown[0].partition("=")[0]
            self.error(f"unknown flag {flag}. {suggestion(flag, self._option_string_actions)}")
        return parsed, unknown

    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="feedback-lab", description="Test the feedback and history designs of a revision loop.", epilog=_EPILOG
    )
    parser.add_argument("--version", action="version", version=f"feedback-lab {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, handler: str, purpose: str, *examples: str) -> Callable[..., object]:
        epilog = "examples:\n" + "\n".join(f"  feedback-lab {name} {example}".rstrip() for example in examples)
        added = commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.", epilog=epilog
        )
        added.set_defaults(handler=handler)
        return added.add_argument

    add = command("demo", "demo:demo", "run a real ablation on a small local model, with no key", "")
    add("--out", type=Path, default=Path("runs/demo"), metavar="DIR", help="default: runs/demo")

    add = command("init", "init:init", "write a small lab that runs as it is", "lab", "--github")
    add("directory", type=Path, nargs="?", default=Path(), metavar="DIR", help="default: this folder")
    add("--from", dest="source", type=Path, metavar="FILE", help="build it around your own table of tasks")
    add("--github", action="store_true", help="also write a GitHub Actions workflow; in an existing lab, only that")

    add = command(
        "run",
        "run:run",
        "run or continue an experiment, then print the report",
        "experiment.toml --dry-run",
        "experiment.toml --max-cost 5",
        "experiment.toml --until-decided coach diagnostics --max-repeats 20",
    )
    add("experiment", type=Path, metavar="EXPERIMENT", help="a TOML file")
    add("--out", type=Path, metavar="DIR", help="default: runs/NAME, beside the experiment file")
    add("--concurrency", type=int, metavar="N", help="calls in flight to each host (default: 16)")
    add("--max-cost", type=float, metavar="USD", help="the most to spend in this directory, over all resumes")
    add("--max-new-cost", type=float, metavar="USD", help="the most that this one command may spend")
    add(
        "--reuse",
        type=Path,
        action="append",
        metavar="PATH",
        help="use the calls of another run directory or a recording",
    )
    add(
        "--dry-run",
        action="store_true",
        help="show the arms, the prompts, and the new calls and their cost; spend nothing",
    )
    add("--format", choices=("table", "json"), default="table")
    add(
        "--until-decided",
        nargs="*",
        metavar="ARM",
        help="stop once A against B is settled; with no arms, race them all",
    )
    add("--max-repeats", type=int, metavar="N", help="for --until-decided: go round the tasks up to N times")
    add("--margin", type=float, metavar="X", help="for --until-decided: what counts as equivalent (default: 0.05)")
    add("--batch", action="store_true", help="use the providers' batch APIs, at half price")
    add("--cluster", metavar="ADDRESS", help="run trials on a dask.distributed cluster")
    add("--regrade", type=int, metavar="N", help="have the judge grade N stored answers again, and report its flips")

    add = command(
        "improve",
        "improve:improve",
        "search for a better prompt, and test it on tasks that the search never saw",
        "experiment.toml --critic coach --max-cost 5",
        "experiment.toml --history summarized --proposer anthropic/claude-sonnet-5-5",
    )
    add("experiment", type=Path, metavar="EXPERIMENT", help="a TOML file")
    add("--critic", metavar="NAME", help="improve this critic's prompt, to solve more tasks")
    add("--history", metavar="NAME", help="improve this summary's prompt, to use fewer tokens with no loss")
    add("--arm", metavar="ARM", help="the arm to run it in (default: the first that has it)")
    add("--proposer", metavar="MODEL", help="the model that writes candidates (default: the one that reads the prompt)")
    add("--proposer-prompt", type=Path, metavar="FILE", help="your own prompt for that model")
    add("--max-cost", type=float, metavar="USD", help="the most that this search may spend, over all resumes")
    add("--max-calls", type=int, metavar="N", help="the most calls that it may make, over all resumes")
    add("--candidates", type=int, metavar="N", help="the most candidates to ask for (default: 30)")
    add("--seal", type=float, metavar="SHARE", help="the share of tasks kept from the search (default: 0.5)")
    add("--max-prompt-tokens", type=int, metavar="N", help="refuse longer candidates (default: about twice yours)")
    add("--margin", type=float, metavar="X", help="a difference too small to matter (default: 0.05)")
    add("--out", type=Path, metavar="DIR", help="the run directory (default: the experiment's)")
    add("--concurrency", type=int, metavar="N", help="calls in flight to each host (default: 16)")
    add("--format", choices=("table", "json"), default="table")

    add = command(
        "report",
        "results:report",
        "print a run's report",
        "runs/experiment",
        "runs/experiment --format html > report.html",
        "runs/experiment --html-folder runs/experiment/report",
    )
    add("directory", type=Path, metavar="DIR")
    add("--format", choices=("table", "brief", "markdown", "csv", "json", "html"), default="table")
    add("--html-folder", type=Path, metavar="FOLDER", help="write the HTML report here, with a run of any size whole")
    add("--by", metavar="KEY", help="also give the figures for each value of this column or metadata key")

    add = command(
        "compare",
        "results:compare",
        "compare two arms: A minus B, paired by task",
        "runs/experiment coach diagnostics --metric regression",
        "runs/experiment coach:v5 coach:v2",
        "runs/new coach coach --against runs/old --gate not-worse --format markdown",
    )
    add("directory", type=Path, metavar="DIR")
    add("a", metavar="A", help="an arm; parts that do not vary may be left out")
    add("b", metavar="B")
    add(
        "--metric",
        metavar="M",
        help="by default, tasks solved. Or seq@2, held_out, score, regression, repair, cost, tokens, ...",
    )
    add("--margin", type=float, default=0.05, metavar="X", help="what counts as equivalent (default: 0.05)")
    add("--against", type=Path, metavar="DIR", help="take B from another run")
    add(
        "--allow",
        nargs="+",
        default=(),
        choices=("tasks", "verifier", "k", "decoding"),
        help="compare although the runs differ in this",
    )
    add("--by", metavar="KEY", help="also compare within each value of this column or metadata key")
    add("--gate", choices=("not-worse", "better"), help="exit with 1 unless the interval shows this of A")
    add("--inconclusive", choices=("fail", "warn"), default="fail", help="what a gate does with too little evidence")
    add("--format", choices=("table", "markdown", "json"), default="table")

    add = command(
        "show", "results:show", "show a task's episodes, attempt by attempt", "runs/experiment refund --arm coach"
    )
    add("directory", type=Path, metavar="DIR")
    add("task", metavar="TASK", nargs="?")
    add("--arm", metavar="ARM", help="only this arm")
    add("--prompts", action="store_true", help="also show the prompts of the actor, critic, history and judge")
    add("--count", metavar="NAME", help="in place of TASK, list the episodes behind a count, such as never-raised")
    add("--requirement", metavar="ID", help="with --count, only this requirement")

    add = command(
        "verify",
        "verify:verify",
        "grade answers, or each task's reference, with no actor",
        "experiment.toml --answers answers.jsonl",
    )
    add("experiment", type=Path, metavar="EXPERIMENT")
    add("--answers", type=Path, metavar="FILE", help='lines of {"task": ..., "answer": ...}')
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="where a judge's calls are kept (default: the experiment's run directory)",
    )
    add("--concurrency", type=int, metavar="N", help="judge calls in flight (default: 16)")
    add("--format", choices=("table", "jsonl"), default="table")

    add = command(
        "calibrate",
        "calibrate:calibrate",
        "check the judge against your own labels",
        "experiment.toml --labels labels.xlsx --sample 50",
        "experiment.toml --labels labels.xlsx",
        "experiment.toml --labels labels.xlsx --against prompts/strict.j2",
    )
    add("experiment", type=Path, metavar="EXPERIMENT")
    add("--labels", type=Path, required=True, metavar="FILE", help="records of task, answer and requirements")
    add("--sample", type=int, metavar="N", help="write N of the run's answers to FILE, for you to label")
    add("--against", metavar="JUDGE", help="also test another model, or a .j2 prompt, on the same labels")
    add("--out", type=Path, metavar="DIR", help="the run directory (default: the experiment's)")
    add("--concurrency", type=int, metavar="N", help="judge calls in flight (default: 16)")
    add("--max-new-cost", type=float, metavar="USD", help="the most that this command may spend")
    add("--format", choices=("table", "json"), default="table")

    add = command("versions", "results:versions", "list each version of an arm that has run", "runs/experiment coach")
    add("directory", type=Path, metavar="DIR")
    add("arm", nargs="?", metavar="ARM", help="default: every arm")
    add("--format", choices=("table", "json"), default="table")

    add = command("export", "results:export", "print a run's attempt log as JSONL", "runs/experiment > attempts.jsonl")
    add("directory", type=Path, metavar="DIR")

    add = command(
        "import",
        "results:import_",
        "make a run directory from an attempt log",
        "attempts.jsonl --k 5 --out runs/production",
    )
    add("log", type=Path, metavar="LOG", help="JSONL, JSON, YAML or CSV, with arm, task, attempt and passed")
    add("--k", type=int, required=True, help="the most attempts that an episode was allowed")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--abandoned", action="store_true", help="count episodes that stop early with no pass as unsolved")

    add = command("traces", "traces:traces", "make tasks and first answers of your product's traces", "spans.json")
    add("file", type=Path, metavar="FILE", help="logged requests, a trace store's JSON, or a Loop's log")
    add("--follow-ups", choices=("feedback", "tasks"), help="what a message after an answer is")
    add("--feedback-has", action="append", default=[], metavar="TEXT", help="words that only your feedback has")
    add("--examples", type=int, default=0, metavar="N", help="the first N exchanges are examples in the prompt")
    add("--answer-tool", action="append", default=[], metavar="NAME", help="a tool whose arguments are the answer")
    add("--out", type=Path, default=Path(), metavar="DIR", help="default: this folder")
    add("--force", action="store_true", help="replace tasks.jsonl and answers.jsonl")

    add = command("designs", "designs:designs", "list the built-in critics, histories and designs", "")
    add("--format", choices=("text", "json"), default="text")

    command(
        "schema", "schema:schema", "print the experiment file's JSON Schema, for editors", "> experiment.schema.json"
    )

    add = command(
        "select",
        "results:select",
        "say which model to deploy, and what a short trial would choose",
        "runs/models --k 3 --calibration 10",
    )
    add("directory", type=Path, metavar="DIR")
    add("--design", metavar="NAME", help="the critic and history to judge under (default: the best)")
    add("--k", type=int, help="attempts in the short trial (default: 3)")
    add("--calibration", type=int, metavar="N", help="tasks to choose on (default: 10, or half of all if fewer)")
    add("--seed", type=int, default=0)
    add("--format", choices=("table", "json"), default="table")
    return parser
