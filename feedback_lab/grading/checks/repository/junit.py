"""Reads JUnit XML."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from feedback_lab.grading.checks.repository.results import CaseResult, Status, Unreadable, is_script
from feedback_lab.support.workspace.editable import is_pattern

_LARGEST_FILE = 64 * 2**20
# How pytest, unittest, Jest and Go report a file that did not load.
_NOT_LOADED = re.compile(r"^collection failure$|_FailedTest|Test suite failed to run|\[(?:build|setup) failed\]")
# Node writes these in place of a real class.
_NO_CLASS = ("", "test")
_CONTROL = re.compile(rb"[\x01-\x08\x0b\x0c\x0e-\x1f]")


def _paths(copy: Path, junit: str) -> list[Path]:
    pattern = junit.replace("[", "[[]")
    found = sorted(copy.glob(pattern)) if is_pattern(junit) else [copy / junit]
    # The tests may have left a link, and we are outside the sandbox.
    return [path for path in found if path.parent.resolve().is_relative_to(copy.resolve())]


def remove_old_results(copy: Path, junit: str) -> None:
    for path in _paths(copy, junit):
        if path.is_symlink() or path.is_file():
            path.unlink()


def read_results(copy: Path, junit: str) -> list[CaseResult]:
    files = [path for path in _paths(copy, junit) if path.is_file() and not path.is_symlink()]
    if not files:
        raise Unreadable(f"the command wrote no {junit}")
    cases = []
    for path in files:
        name = path.relative_to(copy).as_posix()
        try:
            if path.stat().st_size > _LARGEST_FILE:
                raise Unreadable(f"{name} is too large to read")
            cases += read_junit(path.read_bytes(), name)
        except OSError as error:
            raise Unreadable(f"{name} cannot be read ({error.strerror})") from None
    return cases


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
        faults = [child for child in element if child.tag in ("failure", "error")]
        if faults or (claims_faults and all(case.status == "passed" for case in cases)):
            message = faults[0].get("message", "") if faults else ""
            yield CaseResult(name, "not loaded", message or "the suite counts a failure that none of its tests shows")


def _before_the_stack(text: str) -> str:
    return re.split(r"\n\s+at |\n\s*>? *\d+ \|", text.strip())[0].strip()


def _case(element: Element, suites: tuple[str, ...]) -> CaseResult:
    own, holder = element.get("name", ""), element.get("classname", "")
    holders = suites if holder in _NO_CLASS else () if own.startswith(f"{holder} ") or own == holder else (holder,)
    name = "::".join([*holders, own] if own else holders)
    faults = [child for child in element if child.tag in ("failure", "error")]
    message = "\n".join(each.get("message") or _before_the_stack(each.text or "") for each in faults)
    trace = "\n".join((each.text or "").strip() for each in faults)
    said = element.get("status", "").lower()
    status: Status = "passed"
    if element.find("skipped") is not None or said in ("skipped", "notrun", "disabled", "ignored"):
        status = "skipped"
    if faults or said in ("failed", "failure", "error") or "failure" in element.attrib:
        status = (
            "not loaded" if is_script(name) or _NOT_LOADED.search(name) or _NOT_LOADED.search(message) else "failed"
        )
    module = "/".join(part for part in holder.split(".") if not part[:1].isupper())
    return CaseResult(name, status, message, trace, element.get("file") or f"{module}.py", own.partition("[")[0])
