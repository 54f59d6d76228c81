"""Reads the output of `cargo test`."""

import re
from collections.abc import Iterator

from feedback_lab.grading.checks.repository.results import CaseResult, Status, Unreadable

_TARGET = re.compile(r"^ +(?:Running (?:unittests )?(\S+).*|Doc-tests (\S+))$", re.MULTILINE)
_START = re.compile(r"^running (\d+) tests?$", re.MULTILINE)
_SUMMARY = re.compile(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored", re.MULTILINE)
_TEST = re.compile(
    r"^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED|ignored)\b.*$", re.MULTILINE
)
_PRINTED = re.compile(r"^---- (.+) stdout ----\n((?s:.*?))(?=^---- .+ stdout ----$|^failures:$|^successes:$)", re.M)
_DOC_TEST = re.compile(r"(\S+) - .*?( ?\(line (\d+)\))")
_BACKTRACE_NOTE = "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n"
_STATUSES: dict[str, Status] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


def looks_like_cargo(output: str) -> bool:
    """With --quiet it does not, since it names no test that passes."""
    return bool(_START.search(output) and (_TEST.search(output) or _TARGET.search(output)))


def in_a_fixed_order(output: str) -> str:
    """Tests run side by side, so their order is chance, and so is which of them gets the note on backtraces."""
    if not _START.search(output):
        return output
    parts = re.split(r"(?m)^(?=running \d+ tests?$)", output.replace(_BACKTRACE_NOTE, ""))
    return "".join(
        _sorted_in_place(listed, _TEST) + divider + _sorted_in_place(printed, _PRINTED)
        for listed, divider, printed in (part.partition("\nfailures:\n") for part in parts)
    )


def _sorted_in_place(text: str, pattern: re.Pattern[str]) -> str:
    ordered = iter(sorted(found[0].rstrip("\n") for found in pattern.finditer(text)))
    return pattern.sub(lambda found: next(ordered) + "\n\n" * found[0].endswith("\n"), text)


def read_cargo(output: str) -> list[CaseResult]:
    starts = list(_START.finditer(output))
    if not starts:
        raise Unreadable("cargo ran no tests")
    cases: list[CaseResult] = []
    for start, following in zip(starts, [*starts[1:], None], strict=True):
        file = next((target[1] for target in reversed(list(_TARGET.finditer(output, 0, start.start())))), None)
        cases += _of_one_program(output[start.end() : following and following.start()], file or "", int(start[1]))
    return cases


def _of_one_program(text: str, file: str, count: int) -> Iterator[CaseResult]:
    # What a test prints comes after the list of results, and could look like one.
    listed = list(_TEST.finditer(re.split(r"(?m)^(?:failures|successes):$", text)[0]))
    counted = tuple(str(sum(each[2] == word for each in listed)) for word in _STATUSES)
    if len(listed) != count or counted not in _SUMMARY.findall(text)[-1:]:
        # After a crash, which tests had finished is chance.
        yield CaseResult(file or "cargo", "not loaded", f"the results of {file or 'cargo'} are incomplete")
        return
    printed = {name: said.strip() for name, said in _PRINTED.findall(text)}
    for found in sorted(listed, key=lambda each: int(doc[3]) if (doc := _DOC_TEST.fullmatch(each[1])) else 0):
        name, status, said = found[1], _STATUSES[found[2]], printed.get(found[1], "")
        if doc := _DOC_TEST.fullmatch(name):
            # Its line number changes with any edit above it.
            yield CaseResult(name.removesuffix(doc[2]).removesuffix(" -"), status, said, said, doc[1])
        else:
            yield CaseResult(f"{file}::{name}".removeprefix("::"), status, said, said, file, name.rpartition("::")[2])
