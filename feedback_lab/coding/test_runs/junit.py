"""Reads JUnit XML."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from feedback_lab.coding.edits.editable import is_pattern
from feedback_lab.coding.test_runs.results import (
    CaseResult,
    Status,
    Unreadable,
    before_the_stack,
    content_of,
    files_within,
    is_script,
)

# How pytest, unittest, Jest and Go report a file that did not load.
_NOT_LOADED = re.compile(
    r"^(?:collection failure|internal error)$|_FailedTest|Test suite failed to run|\[(?:build|setup) failed\]"
)
# Node writes these in place of a real class.
_NO_CLASS = ("", "test")
_CONTROL = re.compile(rb"[\x01-\x08\x0b\x0c\x0e-\x1f]")


def _files(copy: Path, junit: str) -> list[Path]:
    return files_within(copy, sorted(copy.glob(junit.replace("[", "[[]"))) if is_pattern(junit) else [copy / junit])


def remove_old_results(copy: Path, junit: str) -> None:
    for path in _files(copy, junit):
        path.unlink()


def read_results(copy: Path, junit: str) -> list[CaseResult]:
    if not (names := {path: path.relative_to(copy).as_posix() for path in _files(copy, junit)}):
        raise Unreadable(f"the command wrote no {junit}")
    return _one_for_each_name(case for path, name in names.items() for case in read_junit(content_of(path, name), name))


def _one_for_each_name(cases: Iterable[CaseResult]) -> list[CaseResult]:
    """A runner that tries a test again writes a record for each try, so their number depends on the answer."""
    merged: dict[str, CaseResult] = {}
    for case in cases:
        earlier = merged.get(case.name, case)
        if earlier.status in ("failed", "not loaded") and case.status in ("passed", "skipped"):
            case = replace(earlier, passed_at_last=(earlier.status, case.status) == ("failed", "passed"))
        merged[case.name] = earlier if case.switched_off and earlier.status == "passed" else case
    return list(merged.values())


def read_junit(data: bytes, name: str) -> list[CaseResult]:
    def refuse(*_: object) -> None:
        raise Unreadable(f"{name} declares a document type, which JUnit XML never does")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    # With no document type, there can be no entities to expand or fetch.
    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler = lambda tag, attributes: builder.start(tag.rpartition(":")[2], attributes)
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = builder.data
    try:
        # Some runners copy colour codes into the file, though XML forbids them.
        parser.Parse(data if b"\0" in data[:4] else _CONTROL.sub(b"", data).lstrip(), True)
        return list(_cases(builder.close(), ()))
    except (expat.ExpatError, LookupError, ValueError, RecursionError):
        raise Unreadable(f"{name} is {'not well-formed XML' if data.strip() else 'empty'}") from None


def _cases(element: Element, suites: tuple[str, ...]) -> Iterator[CaseResult]:
    if element.tag == "testcase":
        yield _case(element, suites)
    elif element.tag in ("testsuites", "testsuite"):
        name = element.get("name", "")
        inner = (*suites, name) if element.tag == "testsuite" and name else suites
        cases = [case for child in element for case in _cases(child, inner)]
        yield from cases
        claims_faults = any(element.get(count, "0").strip() not in ("0", "") for count in ("failures", "errors"))
        # Surefire counts a test that passed on a later try.
        claims_faults = claims_faults and not any(each.tag in ("flakyFailure", "flakyError") for each in element.iter())
        faults = [child for child in element if child.tag in ("failure", "error")]
        if faults or (claims_faults and all(case.status == "passed" for case in cases)):
            message = faults[0].get("message", "") if faults else ""
            yield CaseResult(name, "not loaded", message or "the suite counts a failure that none of its tests shows")


def _case(element: Element, suites: tuple[str, ...]) -> CaseResult:
    own, holder = element.get("name", ""), element.get("classname", "")
    holders = suites if holder in _NO_CLASS else () if own.startswith(f"{holder} ") or own == holder else (holder,)
    name = "::".join([*holders, own] if own else holders)
    faults = [child for child in element if child.tag in ("failure", "error")]
    message = "\n".join(each.get("message") or before_the_stack(each.text or "") for each in faults)
    trace = "\n".join((each.text or "").strip() for each in faults)
    said = element.get("status", "").lower()
    status: Status = "passed"
    if element.find("skipped") is not None or said in ("skipped", "notrun", "disabled", "ignored"):
        status = "skipped"
        message = message or "".join(each.get("message", "") for each in element.findall("skipped"))
    is_to_do = element.find("skipped[@type='todo']") is not None
    if not is_to_do and (faults or said in ("failed", "failure", "error") or "failure" in element.attrib):
        status = (
            "not loaded" if is_script(name) or _NOT_LOADED.search(name) or _NOT_LOADED.search(message) else "failed"
        )
    if not (own or holder):
        # pytest leaves such a record for a test that it was stopped in.
        status = "not loaded"
    module = "/".join(part for part in holder.split(".") if not part[:1].isupper())
    file = element.get("file") or (holder if is_script(holder) else f"{module}.py")
    # Only its own source can skip a test in JavaScript.
    is_off = status == "skipped" and (is_to_do or is_script(file))
    return CaseResult(name, status, message, trace, file, own.partition("[")[0], is_off)
