"""Reads the output of `cargo test`."""

import re
from collections.abc import Iterator

from feedback_lab.coding.test_runs.results import CaseResult, Status, Unreadable

_TARGET = re.compile(r"^ +(?:Running (?:unittests )?(\S+).*|Doc-tests (\S+))$", re.MULTILINE)
_START = re.compile(r"^running (\d+) tests?$", re.MULTILINE)
_SUMMARY = re.compile(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored", re.MULTILINE)
_NAMED = r"test (\S+|\S+ - .*?\(line \d+\))(?: - (?:should panic|compile(?: fail)?))? \.\.\. "
_TEST = re.compile(rf"^{_NAMED}(?:ok|FAILED|ignored)\b.*$", re.MULTILINE)
_STARTED = re.compile(rf"{_NAMED}(ignored(?=,|$))?", re.MULTILINE)
_FAILED = re.compile(r"^failures:\n((?:    .+\n)+)\ntest result: ", re.MULTILINE)
_PRINTED = re.compile(r"^---- (.+) stdout ----\n((?s:.*?))(?=^---- .+ stdout ----$|^failures:$|^successes:$)", re.M)
_DOC_TEST = re.compile(r"(\S+) - .*?( ?\(line (\d+)\))")
_BACKTRACE_NOTE = "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n"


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
    """What a test prints can come between its name and its result, so failures are read from the list at the end."""
    listing = re.split(r"(?m)^(?:failures|successes):$", text)[0]
    listed = list(_STARTED.finditer(listing))
    failed = {line.strip() for names in _FAILED.findall(text)[-1:] for line in names.splitlines()}
    statuses: dict[str, Status] = {
        each[1]: "failed" if each[1] in failed else "skipped" if each[2] else "passed" for each in listed
    }
    counted = tuple(str(list(statuses.values()).count(status)) for status in ("passed", "failed", "skipped"))
    if len(statuses) != count or counted not in _SUMMARY.findall(text)[-1:]:
        # After a crash, which tests had finished is chance.
        yield CaseResult(file or "cargo", "not loaded", f"the results of {file or 'cargo'} are incomplete")
        return
    ends = [*(each.start() for each in listed[1:]), len(listing)]
    printed = {
        each[1]: listing[each.end() : end].strip().removesuffix("FAILED")
        for each, end in zip(listed, ends, strict=False)
    }
    printed |= dict(_PRINTED.findall(text))
    for name in sorted(statuses, key=lambda each: int(doc[3]) if (doc := _DOC_TEST.fullmatch(each)) else 0):
        status, said = statuses[name], printed[name].strip()
        if doc := _DOC_TEST.fullmatch(name):
            # Its line number changes with any edit above it.
            title, home, word = name.removesuffix(doc[2]).removesuffix(" -"), doc[1], ""
        else:
            title, home, word = f"{file}::{name}".removeprefix("::"), file, name.rpartition("::")[2]
        yield CaseResult(title, status, said, said, home, word, switched_off=status == "skipped")
