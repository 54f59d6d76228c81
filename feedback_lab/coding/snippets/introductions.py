"""Reads the line of prose before a block of code, to tell a quoted version from one that is put forward."""

import re


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


_OLD = _words(r"(?:previous(?:ly)?|old|original|earlier|before|buggy|wrong|incorrect|broken)\b")
_NEW = _words("fix|correct|new|updat|revis|final|improv|rewrit|instead|after|now")
_OFFER = _words(
    r"(?:use|try|take|go with|replace|switch to|should (?:be|read|have been)|meant|make (?:it|that)|do this|works"
    r"|right|working|better|proper|repaired|actual|another|again)\b"
)
_DENIAL = _words(r"(?:not|never|avoid|fails?|why)\b|\w+n['’]t\b")
_WARNING = _words(
    r"(?:(?:do not|don['’]t|never) (?:do|write|use)|avoid|instead of|rather than) (?:this|that)(?: one| version)?\W*$"
    r"|(?:version|code|original|attempt),? (?:from )?before (?:the|my) (?:fix|correction|update)\W*$"
)
_LOOKS_BACK = _words(r"(?:that|above)(?: \w+)?(?: is| was|['’]s| has| had)\b|(?:ignore|disregard|scratch|forget)\b")
_POINTS_ON = _words(r"(?:this|here|below|following)\b")
_CLAUSE_END = re.compile(r"[.!?;,:]\s+|\s[-–—]+\s|—")


def is_quotation(introduction: str) -> bool:
    """Whether the block is introduced as an earlier or a wrong version."""
    if _WARNING.search(introduction):
        return True
    if not _OLD.search(introduction) or _NEW.search(introduction):
        return False
    clauses = _CLAUSE_END.split(introduction)
    last_blame = max(at for at, clause in enumerate(clauses) if _OLD.search(clause))
    blame, rest = clauses[last_blame], " ".join(clauses[last_blame + 1 :])
    # In "That is wrong. Use this one:", the blame is for the block before.
    if _LOOKS_BACK.search(blame) and not _POINTS_ON.search(blame) and not blame.rstrip("*_ ").endswith(":"):
        return False
    after_blame = f"{_OLD.split(blame)[-1]} {rest}"
    return not _OFFER.search(after_blame) or bool(_DENIAL.search(after_blame))
