"""The commands and their flags. It uses argparse and imports nothing heavy, to keep --help quick."""

import argparse
from collections.abc import Callable
from functools import partial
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

An arm is one design: a model with one critic and one history.

exit status: 0 done, 1 a gate failed, 2 bad input (nothing spent), 3 incomplete
"""
# By the word that stands for a value in the help. Any other value is text.
_TYPES: dict[str, type] = {
    **dict.fromkeys(("DIR", "EXPERIMENT", "FILE", "FOLDER", "LOG", "PATH"), Path),
    **dict.fromkeys(("SHARE", "USD", "X"), float),
    **dict.fromkeys(("K", "N", "SEED"), int),
}
_CALLS_IN_FLIGHT = "calls in flight to each host (default: 16)"

AddCommand = Callable[..., Callable[..., None]]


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

    def command(handler: str, purpose: str, *examples: str) -> Callable[..., None]:
        """`handler` is the "module:function" that does the work, and the function gives the command its name."""
        name = handler.partition(":")[2].rstrip("_")
        epilog = "examples:\n" + "\n".join(f"  feedback-lab {name} {example}".rstrip() for example in examples)
        description = f"{purpose[0].upper()}{purpose[1:]}."
        added = commands.add_parser(name, help=purpose, description=description, epilog=epilog)
        added.set_defaults(handler=handler)
        return partial(_add_argument, added)

    for add_commands in (_for_setting_up, _for_calling_models, _for_reading_runs):
        add_commands(command)
    return parser


def _add_argument(parser: argparse.ArgumentParser, usage: str, purpose: str | None = None, **settings: Any) -> None:
    """`usage` is a name, and then the word that stands for its value, if it has one: "--out DIR"."""
    name, _, value = usage.partition(" ")
    if value:
        settings |= {"metavar": value, "type": _TYPES.get(value, str)}
    parser.add_argument(name, help=purpose, **settings)


def _for_setting_up(command: AddCommand) -> None:
    add = command("demo:demo", "write a small lab here, and run it on a local model that needs no key", "")
    add("--out DIR", "default: runs/demo")

    add = command("init:init", "write a small lab that runs as it is", "lab", "--github")
    add("directory DIR", "default: this folder", nargs="?", default=Path())
    add("--from FILE", "build it around your own table of tasks", dest="source")
    add("--github", "also write a GitHub Actions workflow; in an existing lab, only that", action="store_true")

    add = command("traces:traces", "make tasks and first answers of your product's traces", "spans.json")
    add("file FILE", "logged requests, a trace store's JSON, or a Loop's log")
    add("--follow-ups", "what a message after an answer is", choices=("feedback", "tasks"))
    add("--feedback-has TEXT", "words that only your feedback has", action="append", default=[])
    add("--examples N", "the first N exchanges are examples in the prompt", default=0)
    add("--answer-tool NAME", "a tool whose arguments are the answer", action="append", default=[])
    add("--out DIR", "default: this folder", default=Path())
    add("--force", "replace tasks.jsonl and answers.jsonl", action="store_true")

    add = command("built_in:designs", "list the built-in critics, histories and designs", "")
    add("--format", choices=("text", "json"), default="text")

    command("built_in:schema", "print the experiment file's JSON Schema, for editors", "> experiment.schema.json")


def _for_calling_models(command: AddCommand) -> None:
    add = command(
        "run:run",
        "run or continue an experiment, then print the report",
        "experiment.toml --dry-run",
        "experiment.toml --max-cost 5",
        "experiment.toml --until-decided coach diagnostics --max-repeats 20",
    )
    add("experiment EXPERIMENT", "a TOML file")
    add("--out DIR", "default: runs/NAME, beside the experiment file")
    add("--concurrency N", _CALLS_IN_FLIGHT)
    add("--max-cost USD", "the most to spend in this directory, over all resumes")
    add("--max-new-cost USD", "the most that this one command may spend")
    add("--reuse PATH", "use the calls of another run directory or a recording", action="append")
    add("--dry-run", "show the arms, the prompts, and the new calls and their cost; spend nothing", action="store_true")
    add("--format", choices=("table", "json"), default="table")
    add("--until-decided ARM", "stop once A against B is settled; with no arms, race them all", nargs="*")
    add("--max-repeats N", "for --until-decided: go round the tasks up to N times")
    add("--margin X", "for --until-decided: what counts as equivalent (default: 0.05)")
    add("--batch", "use the providers' batch APIs, at half price", action="store_true")
    add("--cluster ADDRESS", "run trials on a dask.distributed cluster")
    add("--regrade N", "have the judge grade N stored answers again, and report its flips")

    add = command(
        "run:improve",
        "search for a better prompt, and test it on tasks that the search never saw",
        "experiment.toml --critic coach --max-cost 5",
        "experiment.toml --history summarized --proposer anthropic/claude-sonnet-5-5",
    )
    add("experiment EXPERIMENT", "a TOML file")
    add("--critic NAME", "improve this critic's prompt, to solve more tasks")
    add("--history NAME", "improve this summary's prompt, to use fewer tokens with no loss")
    add("--arm ARM", "the arm to run it in (default: the first that has it)")
    add("--proposer MODEL", "the model that writes candidates (default: the prompt's own, or the actor)")
    add("--proposer-prompt FILE", "your own prompt for that model")
    add("--max-cost USD", "the most that this search may spend, over all resumes")
    add("--max-calls N", "the most calls that it may make, over all resumes")
    add("--candidates N", "the most candidates to ask for (default: 30)")
    add("--seal SHARE", "the share of tasks kept from the search (default: 0.5)")
    add("--max-prompt-tokens N", "refuse longer candidates (default: about twice yours)")
    add("--margin X", "a difference too small to matter (default: 0.05)")
    add("--out DIR", "the run directory (default: the experiment's)")
    add("--concurrency N", _CALLS_IN_FLIGHT)
    add("--format", choices=("table", "json"), default="table")

    add = command(
        "verify:verify",
        "grade answers, or each task's reference, with no actor",
        "experiment.toml --answers answers.jsonl",
    )
    add("experiment EXPERIMENT")
    add("--answers FILE", 'lines of {"task": ..., "answer": ...}')
    add("--out DIR", "where a judge's calls are kept (default: the experiment's run directory)")
    add("--concurrency N", _CALLS_IN_FLIGHT)
    add("--format", choices=("table", "jsonl"), default="table")

    add = command(
        "calibrate:calibrate",
        "check the judge against your own labels",
        "experiment.toml --labels labels.xlsx --sample 50",
        "experiment.toml --labels labels.xlsx",
        "experiment.toml --labels labels.xlsx --against prompts/strict.j2",
    )
    add("experiment EXPERIMENT")
    add("--labels FILE", "records of task, answer and requirements", required=True)
    add("--sample N", "write N of the run's answers to FILE, for you to label")
    add("--against JUDGE", "also test another model, or a .j2 prompt, on the same labels")
    add("--out DIR", "the run directory (default: the experiment's)")
    add("--concurrency N", _CALLS_IN_FLIGHT)
    add("--max-new-cost USD", "the most that this command may spend")
    add("--format", choices=("table", "json"), default="table")


def _for_reading_runs(command: AddCommand) -> None:
    add = command(
        "results:report",
        "print a run's report",
        "runs/experiment",
        "runs/experiment --format html > report.html",
        "runs/experiment --html-folder runs/experiment/report",
    )
    add("directory DIR")
    add("--format", choices=("table", "brief", "markdown", "csv", "json", "html"), default="table")
    add("--html-folder FOLDER", "write the HTML report here, with a run of any size whole")
    add("--by KEY", "also give the figures for each value of this column or metadata key")

    add = command(
        "results:compare",
        "compare two designs on the same tasks",
        "runs/experiment coach diagnostics --metric regression",
        "runs/experiment coach:v5 coach:v2",
        "runs/new coach coach --against runs/old --gate not-worse --format markdown",
    )
    add("directory DIR")
    add("a A", "an arm; parts that do not vary may be left out")
    add("b B")
    add("--metric M", "by default, tasks solved. Or seq@2, held_out, score, regression, repair, cost, tokens, ...")
    add("--margin X", "what counts as equivalent (default: 0.05)", default=0.05)
    add("--against DIR", "take B from another run")
    aspects = ("tasks", "verifier", "k", "decoding")
    add("--allow", "compare although the runs differ in this", nargs="+", default=(), choices=aspects)
    add("--by KEY", "also compare within each value of this column or metadata key")
    add("--gate", "exit with 1 unless the interval shows this of A", choices=("not-worse", "better"))
    add("--inconclusive", "what a gate does with too little evidence", choices=("fail", "warn"), default="fail")
    add("--format", choices=("table", "markdown", "json"), default="table")

    add = command("results:show", "show one task, attempt by attempt", "runs/experiment refund --arm coach")
    add("directory DIR")
    add("task TASK", nargs="?")
    add("--arm ARM", "only this arm")
    add("--prompts", "also show the prompts of the actor, critic, history and judge", action="store_true")
    add("--count NAME", "in place of TASK, list the episodes behind a count, such as never-repaired")
    add("--requirement ID", "with --count, only this requirement")

    add = command(
        "results:pin",
        "print a pytest case that holds a design to one revision",
        "runs/experiment refund --arm coach --attempt 3 >> test_pins.py",
    )
    add("directory DIR")
    add("task TASK")
    add("--arm ARM", "the arm that made the revision")
    add("--attempt N", "the attempt that it made (default: the first that broke something)")
    add("--repeat N", "default: the first in which it broke something")
    add("--experiment FILE", "the experiment to test (default: the run's, or experiment.toml)")

    add = command("results:versions", "list each version of an arm that has run", "runs/experiment coach")
    add("directory DIR")
    add("arm ARM", "default: every arm", nargs="?")
    add("--format", choices=("table", "json"), default="table")

    add = command(
        "results:select",
        "say which model to deploy, and what a short trial would choose",
        "runs/models --k 3 --calibration 10",
    )
    add("directory DIR")
    add("--design NAME", "the critic and history to judge under (default: the best)")
    add("--k K", "attempts in the short trial (default: 3)")
    add("--calibration N", "tasks to choose on (default: 10, or half of all if fewer)")
    add("--seed SEED", default=0)
    add("--format", choices=("table", "json"), default="table")

    add = command("results:export", "print a run's attempt log as JSONL", "runs/experiment > attempts.jsonl")
    add("directory DIR")

    add = command(
        "results:import_", "make a run directory from an attempt log", "attempts.jsonl --k 5 --out runs/production"
    )
    add("log LOG", "JSONL, JSON, YAML or CSV, with arm, task, attempt and passed")
    add("--k K", "the most attempts that an episode was allowed", required=True)
    add("--out DIR", required=True)
    add("--abandoned", "count episodes that stop early with no pass as unsolved", action="store_true")
