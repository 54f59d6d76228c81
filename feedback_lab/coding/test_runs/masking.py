"""Takes out of a command's output what differs from run to run, since each new prompt is paid for again.

A duration or a date may be what a test is about, so only those that a runner or a clock gave are masked.
"""

import re
from datetime import date, timedelta
from pathlib import Path

from feedback_lab.support.secrets import redact

_TERMINAL_CODES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[()][0-9A-B]|[\x00-\x08\x0b\x0c\x0e-\x1f]"
)
_DURATION = r"(?:\d+m ?)?\d+(?:\.\d+)? ?(?:[mnuµ]?s|secs?|seconds?)\b"
_MEASURED = rf"(?=(?:\d+m ?)?\d+(?:\.\d| ?[mnuµ]s\b)){_DURATION}"
_NAME = r"[^\s/'\"():]{1,255}"
_MASKS = [
    (re.compile(pattern, re.MULTILINE), mask)
    for pattern, mask in (
        (rf"(?<![\w.>/])(?:/{_NAME}){{1,30}}/(?:site-packages|dist-packages)(?=/)", "<packages>"),
        (rf"(?<![\w.>/])(?:/{_NAME}){{1,30}}/python3\.\d+(?=/)", "<python>"),
        (rf"(?<![\w.>/])(?:/{_NAME}){{1,30}}/node_modules(?=/)", "node_modules"),
        (rf"(?<![\w.>/])(?:/{_NAME}){{0,30}}/(?:pytest-of-{_NAME}/pytest-\d+|\.?tmp\w{{6,8}})\b", "<tmp>"),
        (
            rf"(?<![\w.>/])(?:/private)?(?:/tmp|/var/tmp|/var/folders/{_NAME}/{_NAME}/T)/(?=\S{{0,60}}\d)[\w.-]{{8,}}",
            "<tmp>",
        ),
        (r"/rustc/[0-9a-f]{40}", "<rust>"),
        (r"(?<=\w)-[0-9a-f]{16}\b", "-<hash>"),
        (r"(?<=\bat )0x[0-9a-fA-F]+|\b0x0*[5-7][0-9a-f]{11}\b|(?<=\.\.\.)[0-9a-fx]{1,14}(?=>)", "<address>"),
        (r"(?<= id=')\d{9,}", "<id>"),
        (r"^(thread '.*') \(\d+\)", r"\1"),
        (r"(?i)(\bpid[ =:]{1,2}|\(node:|\bseed[ =:]{1,3}|\b(?:localhost|127\.0\.0\.1):)\d+", r"\1<number>"),
        (r"\b[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}\b", "<uuid>"),
        (rf"((?:\b(?:in|took|after|[Ee]lapsed:?) )|time=){_MEASURED}(?!['\"])(?: \(\d+:\d\d:\d\d\))?", r"\1<time>"),
        (rf"^( *(?:Time:|Duration:?) +){_DURATION}(?: \(transform .*)?", r"\1<time>"),
        (r"(?<=<time>), estimated .*", ""),
        # Jest and Mocha print a test's time only if it was slow.
        (rf" \({_DURATION}\)$", ""),
        (rf"^\d+\.\d+s(?= (?:call|setup|teardown) )|(?<=\t){_DURATION}$", "<time>"),
        (r"(duration_ms:?|Start at) +[\d.:]+", r"\1 <time>"),
        # A bar is as long as the line has room for, which depends on the time in it.
        (r"^={3,}( .* <time> )={3,}$", r"=====\1====="),
        (r"^-+( generated xml file: .* )-+$", r"-----\1-----"),
        # These describe the machine, so a recording would not replay on another.
        (r"^platform \w+ -- Python .*\n(?:(?:cachedir|hypothesis profile|plugins)\b.*\n)*|^plugins: .*\n", ""),
        (r"^ +(?:Blocking waiting|Compiling|Downloading|Downloaded|Updating|Locking|Adding) .*\n", ""),
        (r"^(# )?Node\.js v[\d.]+\n", ""),
    )
]


def masked(text: str, copy: Path) -> str:
    text = _TERMINAL_CODES.sub("", text).replace("\r\n", "\n")
    for folder in sorted({str(copy), str(copy.resolve())}, key=len, reverse=True):
        text = text.replace(f"file://{folder}/", "").replace(f"{folder}/", "").replace(folder, ".")
        # The command's own folders for temporary files stand beside its copy.
        text = re.sub(rf"{re.escape(str(Path(folder).parent))}(?:/{_NAME}){{1,2}}", "<tmp>", text)
    days = "|".join(str(date.today() + timedelta(days)) for days in (-1, 0, 1))
    text = re.sub(rf"\b(?:{days})[T ]\d\d:\d\d[\d:.,]*(?<![:.,])(?:Z|[+-]\d\d:?\d\d)?", "<now>", text)
    for pattern, mask in _MASKS:
        text = pattern.sub(mask, text)
    return redact(text)
