"""Cuts a test runner's output down to what failed. The result reaches prompts, so a change voids stored calls."""

import re

# Passing tests, progress, headers, and the frames of the runner and of libraries.
_NOISE = re.compile(
    r"\s*(?:ok \d+\b|[✓✔√] |test .* \.\.\. (?:ok|ignored)\b|PASS(?:ED)? |--- PASS|=== RUN|# Subtest: |1\.\.\d+$"
    r"|TAP version|(?:# )?duration_ms|failureType: |(?:Finished|Running|Doc-tests) |running \d+ tests?$"
    r"|test result: ok|rootdir: |configfile: |collect(?:ed|ing) |=+ test session starts|-+ generated xml file"
    r"|(?:_ ){5}|\.\.\.$|---$|stack: \|-$|# \w+ 0$|self = <|async Promise\.all )"
    r"|\S* ?[.FEsxX]+ +\[ *\d+%\]$|.* PASSED(?: +\[ *\d+%\])?$|.* \.\.\. ok$"
    r"|(?!E ).*(?:node:(?:internal|async_hooks)|node_modules/|<packages>/|<python>/|<rust>/|<frozen |\(<anonymous>\))"
)
_BAR = re.compile(r"([=_!-])\1{5,}")
# pytest prints a failing function from its first line down to the line marked ">".
_SOURCE_BEFORE_THE_FAULT = re.compile(r"^ {4}(?:@|(?:async )?def ).*\n(?:(?: {4}.*)?\n){0,200}?(?=>)", re.MULTILINE)
_LIBRARY_FRAME = re.compile(r"^<(?:packages>|python>|frozen ).*: in .*\n(?: {4}.*\n)*", re.MULTILINE)
_COMPILER_WARNING = re.compile(r"^warning: .*\n(?:.+\n)*", re.MULTILINE)
_NOTES_ON_A_PASS = re.compile(r"^( *)ok \d+.*\n\1  ---\n(?:\1  .*\n){0,20}?\1  \.\.\.\n", re.MULTILINE)
_LAST_LINES = 3


def trimmed(output: str, length: int) -> str:
    """At most `length` characters: the first failures, and the summary at the end."""
    text = output
    for pattern in (_LIBRARY_FRAME, _SOURCE_BEFORE_THE_FAULT, _COMPILER_WARNING, _NOTES_ON_A_PASS):
        text = pattern.sub("", text)
    lines = [_BAR.sub(r"\1\1\1", line) for line in map(str.rstrip, text.split("\n")) if line and not _NOISE.match(line)]
    text = "\n".join(lines) or output.strip()
    if len(text) <= length:
        return text
    ending = "\n[...]\n" + "\n".join(lines[-_LAST_LINES:])[-(length // 3) :]
    start = text[: length - len(ending)]
    return (start.rpartition("\n")[0] or start) + ending
