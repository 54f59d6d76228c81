"""What `mentions` knows of language: stems, praise, and a few ways to say the same thing. Its words are English."""

import re
from collections.abc import Iterator
from functools import lru_cache

_TYPOGRAPHY = str.maketrans({"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\0": " "})
# Scripts that put no spaces between words are read two characters at a time.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0eff"
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W_{_UNSPACED}]+)")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_COUNTING = re.compile(r"^[^\w\n]*\d+[.)] |\battempt \d+( of \d+)?|\band \d+ more\b|'(s|t|re|ve|ll|d)\b", re.MULTILINE)
_ENDING = re.compile(r"(?<=\w{3})(ations?|ing|ed|ly|(?<!s)s)$")
_STEM_LENGTH = 6
_NUMBERS = {word: str(n) for n, word in enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine"), 2)}

_FILLER = """
    a about after again all also an and any anything are as at be because been before being both but by can could did
    didn do does doesn don each either else even every for from get give got had has have here how i if in instead into
    is isn it its just least left like make may me more most much must my need never no none nor not nothing now of on
    once one only or other our out over own per please should so some such sure than that the their them then there
    these they this those to too under up us very was wasn we were what when where whether which while who why will with
    within without would yet you your
    add answer attempt avoid check clearly complete contain correct earlier exactly expression fail feedback fix found
    include marked match mention miss model pass provide regular reply requirement response revised say shown state
    still summary tell text use using user valid write written
"""

_FAULT = re.compile(
    r"\b(not|no|never|without|fail\w*|miss\w*|lack\w*|omit\w*|forg[eo]t\w*|wrong|incorrect\w*|invalid|unmet|too|must|"
    r"should|need\w*|add|remove|fix|make|ensure|please|instead|under|below|within|at most|short\w*|brief|open)\b|"
    r"n't\b|[\u2717\u2718\u274c]"
)
_PRAISE = re.compile(
    r"\b(pass(ed|es|ing)|satisfie[sd]|met|fixed|resolved|correctly|rightly|already|good|great|nice(ly)?|fine|ok|okay|"
    r"well (done|\w+en|\w+ed)|works well|i like|"
    r"strengths?|(is|are|was|were) (all |now )?(correct|right|present)|(done|went|worked) well|"
    r"(keep|retain|preserve)(?! (it|in mind|to)\b))\b|[\u2713\u2714\u2705]"
)
_PRAISE_LABEL = re.compile(r"\W*(\[x\]|[\u2713\u2714\u2705]|(pass(ed)?|ok|met|satisfied|fixed|keep)[*\]]*[:\]])")
_PRAISE_FIRST = re.compile(r"\W*(you|it|the \w+) (correctly|rightly|already) ")
_NO_FAULT = re.compile(r"\bno (complaints?|problems?|issues?|changes?)( needed)?")
_HEADING = re.compile(r"#+ .*|.{1,80}:\**|\*\*[^*]+\*\*")
_BULLET = re.compile(r"[-*\u2022] |\d+[.)] ")
_CLAUSE_END = re.compile(
    r"(?<=[.!?;] )|(?= (?:but|however|although|though|while|whereas|except|and keep)\b)|(?<=, )(?=(?:so|now|just|yet) )"
)

_SIZE = r"[\d,]+ (words?|char\w+|sentences?)\b"
# What a description demands, and how a critic may put that without any of its words.
_IDEAS = [
    (
        rf"\b(at most|less than|fewer than|under|no more than|maximum of) {_SIZE}|\b(concise|brief)\b",
        r"\b(too (long|many words)|shorte[nr]\w*|wordy|verbose|concise\w*|brief(er)?|brevity|trim|condense|"
        r"tighten|fewer words|(word|length|character) limit|cut (it|this|the \w+) (down|back))\b",
    ),
    (
        rf"\b(at least|(?<!no )more than|minimum of) {_SIZE}",
        r"\b(too (short|brief|few words)|longer|lengthen|expand|elaborate|more words)\b",
    ),
    (r"\b(capitals|upper ?case|lower ?case)\b", r"\b(capital\w*|upper[- ]?case|lower[- ]?case|caps)\b"),
]
_DEMANDED, _VOICED = ([re.compile(pattern) for pattern in side] for side in zip(*_IDEAS, strict=True))


def plain(text: str) -> str:
    """In lower case, with plain quotes and single spaces. Lines stay apart."""
    text = text if text.isascii() and "\0" not in text else text.translate(_TYPOGRAPHY)
    return "\n".join(" ".join(line.split()) for line in text.lower().strip().split("\n"))


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    return _NUMBERS.get(word) or _ENDING.sub("", word).rstrip("eiy")[:_STEM_LENGTH] or word


_FILLER_STEMS = frozenset(map(_stem, _FILLER.split()))


@lru_cache(maxsize=512)
def stems(text: str) -> frozenset[str]:
    """Of the words of a plain text that could tell one requirement from another."""
    text = _COUNTING.sub(" ", text)
    words = _ASCII_WORD.findall(text) if text.isascii() else [pair or word for pair, word in _WORD.findall(text)]
    return frozenset([_stem(word) for word in words if len(word) > 1 or word.isdigit()]) - _FILLER_STEMS


def may_hold(text: str, wanted: frozenset[str]) -> bool:
    """False if none of these is among the text's stems. Each stem starts its word, unless that spells a number."""
    return any(stem in text or stem.isdigit() for stem in wanted)


@lru_cache(maxsize=32)
def task_stems(task: str) -> frozenset[str]:
    """Few are remembered, since a task can be very long."""
    return stems.__wrapped__(plain(task))


def without_praise(text: str) -> Iterator[str]:
    """Each line of a plain text, less the clauses that call something good or done."""
    if not (_PRAISE.search(text) or "[x]" in text or "pass:" in text or "no complaint" in text):
        yield from text.split("\n")
        return
    under_praise, after_a_gap = False, False
    for line in text.split("\n"):
        if line and _HEADING.fullmatch(line):
            under_praise = _is_praise(_CLAUSE_END.split(line)[-1])
        elif line and after_a_gap and not _BULLET.match(line):
            under_praise = False
        after_a_gap = not line
        clauses = _CLAUSE_END.split(line)
        # A list under "What to keep" holds good points, whatever its words. Prose there may have moved on.
        if under_praise and (_BULLET.match(line) or not _FAULT.search(line)):
            continue
        yield "".join(clause for clause in clauses if not _is_praise(clause))


def _is_praise(clause: str) -> bool:
    clause = _NO_FAULT.sub("fine", clause)
    if _PRAISE_LABEL.match(clause) or _PRAISE_FIRST.match(clause):
        return True
    return bool(_PRAISE.search(clause) and not _FAULT.search(clause))


def says_in_other_words(description: str, line: str) -> bool:
    """Such as "too long" for "Has at most 60 words"."""
    return bool(ways := _ways_to_say(description)) and any(voiced.search(line) for voiced in ways)


@lru_cache(maxsize=512)
def _ways_to_say(description: str) -> list[re.Pattern[str]]:
    return [voiced for demanded, voiced in zip(_DEMANDED, _VOICED, strict=True) if demanded.search(description)]
