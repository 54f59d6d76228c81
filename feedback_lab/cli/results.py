"""The commands that work on stored runs, and call no model."""

import json
import sys
import warnings
from argparse import Namespace

from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.versions import is_version, version_named
from feedback_lab.cli import DONE, GATE_FAILED, INCOMPLETE
from feedback_lab.errors import InputError
from feedback_lab.reports import markdown
from feedback_lab.reports.comparisons import selection_text, slices_table, versions_text
from feedback_lab.reports.failures import count_lines
from feedback_lab.reports.review import changes_markdown, comment
from feedback_lab.results.changes import change_in
from feedback_lab.results.gates import Comparison, GateFailed
from feedback_lab.results.gates.outcomes import GatedRun, InconclusiveGate
from feedback_lab.results.importing import import_and_report
from feedback_lab.results.improvement import Improvement
from feedback_lab.results.result import Result
from feedback_lab.store import Store
from feedback_lab.store.attempt_log import read_log
from feedback_lab.support.secrets import keep_secret, secrets_in_environment


def report(arguments: Namespace) -> int:
    if search := Improvement.without_a_run(arguments.directory):
        print(search.report(arguments.format))
        return DONE
    run = StoredRun.open(arguments.directory)
    result = Result(run)
    if arguments.html_folder is None:
        print(result.report(arguments.format, by=arguments.by))
        return DONE
    from feedback_lab.reports.html import write_folder

    if arguments.format not in ("table", "html"):
        raise InputError(f"--html-folder writes HTML. Leave out --format {arguments.format}.")
    data = result.data if arguments.by is None else result.by(arguments.by)
    print(write_folder(run, data, arguments.html_folder))
    return DONE


def compare(arguments: Namespace) -> int:
    run = StoredRun.open(arguments.directory)
    found = Result(GatedRun.of(run, warns=True) if arguments.inconclusive == "warn" else run).compare(
        arguments.a,
        arguments.b,
        metric=arguments.metric,
        margin=arguments.margin,
        against=arguments.against and Result(StoredRun.open(arguments.against)),
        allow=arguments.allow,
        by=arguments.by,
    )
    if arguments.format == "markdown":
        print(_as_comment(found), flush=True)
    else:
        print(json.dumps(found.as_json(), indent=2) if arguments.format == "json" else found, flush=True)
    if not arguments.gate:
        return DONE
    with warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always", InconclusiveGate)
        try:
            found.assert_better() if arguments.gate == "better" else found.assert_not_worse()
        except GateFailed as failure:
            print(f"\nGate {failure}", file=sys.stderr)
            return INCOMPLETE if failure.outcome == "incomplete" else GATE_FAILED
    for doubt in doubts:
        print(f"\nWarning: {doubt.message}", file=sys.stderr)
    return DONE


def _as_comment(found: Comparison) -> str:
    # An arm that has not changed is worth its figures here, since it is the one that was asked about.
    change = change_in(found)
    change["verdict"] = found.verdict if change["verdict"] == "same" else change["verdict"]
    by_category = markdown.table(slices_table(found.by, found.slices)) if found.by else ""
    return comment(change["verdict"], [*changes_markdown([change]), by_category])


def _run_and_arm(arguments: Namespace) -> tuple[StoredRun, str | None]:
    """--arm may name an earlier version, as in coach:v3."""
    run = StoredRun.open(arguments.directory)
    if arguments.arm and is_version(run, arguments.arm):
        version = version_named(run, arguments.arm)
        return version.run, version.arm
    return run, arguments.arm


def show(arguments: Namespace) -> int:
    from feedback_lab.reports.transcripts import print_task

    if (arguments.task is None) == (arguments.count is None):
        raise InputError("Give either a TASK to read, or --count NAME to list the episodes behind a count.")
    run, arm = _run_and_arm(arguments)
    if arguments.count is not None:
        found = count_lines(run, arguments.count, arm, arguments.requirement)
        print("\n".join(found) or "This count is 0.")
        return DONE
    if arguments.requirement is not None:
        raise InputError("--requirement goes with --count. Leave it out to read a task.")
    print_task(list(Result(run).episodes(arm, arguments.task)), prompts=arguments.prompts)
    return DONE


def pin(arguments: Namespace) -> int:
    from feedback_lab.reports.pins import pinned

    run, arm = _run_and_arm(arguments)
    print(pinned(run, arguments.task, arm, arguments.attempt, arguments.repeat, arguments.experiment))
    return DONE


def versions(arguments: Namespace) -> int:
    found = Result(StoredRun.open(arguments.directory)).versions(arguments.arm)
    empty = "This directory keeps no versions yet. They are kept from the next run on."
    print(json.dumps(found, indent=2) if arguments.format == "json" else versions_text(found) if found else empty)
    return DONE


def export(arguments: Namespace) -> int:
    for line in Result(StoredRun.open(arguments.directory)).attempt_log():
        print(json.dumps(line))
    return DONE


def import_(arguments: Namespace) -> int:
    keep_secret(secrets_in_environment())
    log = read_log(arguments.log, arguments.k, abandoned=arguments.abandoned)
    with Store.writing(arguments.out) as store:
        if store.manifest() or store.spent().calls:
            raise InputError(f"{arguments.out} already holds a run. Choose another --out.")
        report = import_and_report(store, log, arguments.k, arguments.log.name)
    print(report)
    if log.short:
        print("\nIf the unfinished conversations were given up, import with --abandoned to count them as unsolved.")
    return DONE


def select(arguments: Namespace) -> int:
    choice = Result(StoredRun.open(arguments.directory)).select(
        design=arguments.design, k=arguments.k, calibration=arguments.calibration, seed=arguments.seed
    )
    print(json.dumps(choice, indent=2) if arguments.format == "json" else selection_text(choice))
    return DONE
