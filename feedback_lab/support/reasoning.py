"""Separates a model's reasoning from its answer, for servers that return both as one text."""

import re
from collections.abc import Callable, Mapping, Sequence

Markers = tuple[str, str]

# Only a model's own template writes these, so they mark reasoning wherever a line starts with one.
_TOKENS: tuple[Markers, ...] = (
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("<longcat_think>", "</longcat_think>"),
    ("<|channel>thought", "<channel|>"),
    ("<unused94>", "<unused95>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|think|>", "<|content|>"),
)
# An answer could use these too, so they count only at its start, and only if the task does not ask for them.
_OPENINGS: tuple[Markers, ...] = (
    ("<thinking>", "</thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("<thought>", "</thought>"),
    ("Here is my thought process:", "Here is my response:"),
    ("Here's my thought process:", "Here's my response:"),
    ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),
)
# What some families put around the answer that follows their reasoning.
_WRAPPERS: tuple[Markers, ...] = (
    ("<|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|begin_of_solution|>", "<|end_of_solution|>"),
    ("<answer>", "</answer>"),
    ("<response>", "</response>"),
    ("", "[END FINAL RESPONSE]"),
)
# gpt-oss writes channels. A server that drops special tokens leaves only their names.
_CHANNEL = re.compile(r"<\|channel\|>\s*(\w+)[^<]{0,80}(?:<\|constrain\|>[^<]{0,20})?<\|message\|>")
_CHANNELS_START = re.compile(
    r"\s*(?:<\|start\|>\s*assistant\s*)?<\|channel\|>|.*?<\|end\|>\s*<\|start\|>assistant", re.S
)
_CHANNEL_END = re.compile(r"<\|(?:return|end|call|start)\|>")
_BARE_ANALYSIS = re.compile(r"\s*(?:assistant)?analysis(?=[A-Z][a-z ])")
_BARE_FINAL = re.compile(r"(?<![ \"'`])assistant ?final(?![ \"'`]\w)|(?<=[.!?] )assistantfinal")
_SIGNS = {*(marker[0] for pair in _TOKENS for marker in pair), "<", "assistantfinal"}
_FIRST_WORDS = (*(start.lower() for start, _ in _OPENINGS), "analysis", "assistantanalysis")
_MENTION_BEFORE = re.compile(r"(?:[\"'`(“\u2018]|[\w,:] )$")
_MENTION_AFTER = re.compile(r"[\"'`),”’]|\.(?:\s|$)| [a-z]")


def strip_reasoning(text: str, task: Sequence[Mapping[str, object]] = (), own: Markers | None = None) -> str:
    """The answer alone. Reasoning that never ends leaves no answer. `own` is a model's own pair of markers."""
    if not (own or _may_hold_reasoning(text)):
        return text

    def asked_for(marker: str) -> bool:
        return any(marker in str(message["content"]) for message in task)

    answer, tokens = _final_channel(text), (*filter(None, [own]), *_TOKENS)
    while block := _leading(answer, tokens, _OPENINGS, asked_for):
        answer = answer[block:].lstrip()
    for start, end in tokens:
        if start in answer or end in answer:
            answer = _without_later_blocks(_after_lone_end(answer, start, end), start, end)
    if answer != text:
        for start, end in _WRAPPERS:
            inner = answer.strip()
            if inner.startswith(start) and inner.endswith(end) and not asked_for(start or end):
                answer = inner[len(start) : -len(end)].strip()
    return answer


def _may_hold_reasoning(text: str) -> bool:
    """Most answers hold none, and this shows it sooner than looking for each marker."""
    return any(map(text.__contains__, _SIGNS)) or text.lstrip()[:80].lower().startswith(_FIRST_WORDS)


def _leading(
    text: str, tokens: Sequence[Markers], openings: Sequence[Markers], asked_for: Callable[[str], bool]
) -> int:
    """Where the reasoning that opens the text ends, or 0 if there is none."""
    head = text.lstrip()[:80].lower()
    for start, end in (*tokens, *openings):
        if start and head.startswith(start.lower()[:80]) and ((start, end) in tokens or not asked_for(start)):
            ending = re.compile(re.escape(end), re.IGNORECASE).search(text, len(text) - len(text.lstrip()) + len(start))
            # A sentence such as "Here is my thought process:" marks reasoning only together with its ending.
            return ending.end() if ending else 0 if start.endswith(":") else len(text)
    return 0


def _after_lone_end(text: str, start: str, end: str) -> str:
    """A chat template may open the reasoning itself, and then the reply holds only the closing marker."""
    fences = seen = 0
    for found in re.finditer(re.escape(end), text):
        fences, seen = fences + text.count("```", seen, found.start()), found.start()
        before, after = text[max(0, seen - 2) : seen], text[found.end() : found.end() + 2]
        in_a_sentence = _MENTION_BEFORE.search(before) or _MENTION_AFTER.match(after)
        if after == "\n\n" or not (in_a_sentence or fences % 2):
            return text if start and start in text[:seen] else text[found.end() :].lstrip()
    return text


def _without_later_blocks(text: str, start: str, end: str) -> str:
    pattern = rf"^[ \t]*{re.escape(start)}(?:.*?{re.escape(end)}\s*|.*)"
    return re.sub(pattern, "", text, flags=re.DOTALL | re.MULTILINE) if start else text


def _final_channel(text: str) -> str:
    if "<|channel|>" in text and _CHANNELS_START.match(text):
        finals = [found.end() for found in _CHANNEL.finditer(text) if found[1] == "final"]
        return _CHANNEL_END.split(text[finals[-1] :], maxsplit=1)[0] if finals else ""
    if "assistantfinal" in text and text.lstrip().startswith(("analysis", "assistantanalysis", "commentary")):
        return text.rpartition("assistantfinal")[2].lstrip()
    if "assistantfinal" in text and (found := _BARE_FINAL.search(text)):
        return text[found.end() :].lstrip()
    return "" if _BARE_ANALYSIS.match(text) else text
