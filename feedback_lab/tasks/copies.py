"""Finds tasks that are one problem written several times. They tell no more about new problems than one of them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial

from feedback_lab.support.code_names import names_in
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Task, as_text, variable_name

# The detail is the last group that matches.
_DETAIL = re.compile(
    r"""
    (?<!\w)(?:
      ([\w.+-]{1,64}+@[\w-]+\.[\w.]+                                # an e-mail address
      | \d{4}-\d\d-\d\d(?:[T\ ][\d:]+)? | (?<![/-])(?-i:[A-Z]{1,4})-?\d{3,}[\w-]*)   # a date, or a code like AB-101
      | (?:order|ticket|case|invoice|account|booking|customer|tracking|ref(?:erence)?|id)\b
        (?:\W{1,2}(?:number|no|id|is|was)\b){0,2}\W{0,3}((?:[a-z]+-?)?\d[\w-]*)      # a number that is labelled as one
      | (?:(?:hi|hello|dear|i\ am|i'm|name\ is|this\ is)\ |(?:name|from|customer|thanks|regards)[:,]\s*)
        ((?-i:[A-Z][a-z]+(?:\ [A-Z][a-z]+)?))\b                     # who is writing
    ) | \#((?:[a-z]+-?)?\d[\w-]*)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Signs such as + and < stay, since they can be all that tells two problems apart.
_FILLER = re.compile(r"[,;!?\"'’“”]|[.:](?!\w)")
# In a shorter prompt, the number is the task.
_FEWEST_OTHER_WORDS = 3


def copies_among(tasks: Sequence[Task]) -> tuple[dict[str, str], bool]:
    """For each copy, the id of the first task like it. And whether all the tasks are one pattern with other details.

    In that case only exact copies count, since the details are all that the user chose to vary.
    """
    near = [_likeness(task, ignoring_details=True) for task in tasks]
    one_pattern = len(tasks) > 1 and len(set(near)) == 1
    keys = [_likeness(task, ignoring_details=False) for task in tasks] if one_pattern else near
    first: dict[str, str] = {}
    copies = {
        task.id: like
        for task, key in zip(tasks, keys, strict=True)
        if (like := first.setdefault(key, task.id)) != task.id
    }
    return copies, one_pattern and len(first) > 1


def _likeness(task: Task, *, ignoring_details: bool) -> str:
    prompt = unicodedata.normalize("NFKC", as_text(task.messages))
    spans = [each.span(each.lastindex or 0) for each in _DETAIL.finditer(prompt)] if ignoring_details else []
    details = sorted({prompt[start:end] for start, end in spans}, key=len, reverse=True)
    edges = [0, *(edge for span in spans for edge in span), len(prompt)]
    general = "#".join(prompt[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    checks = repr([task.reference, task.tests, *(_asked_by(each.value, task) for each in task.requirements)])
    if details and len(re.findall(r"\w+", general)) >= _FEWEST_OTHER_WORDS + len(details) // 2:
        # A check may ask for the order number that the prompt gives.
        prompt, checks = general, re.sub(r"\b(?:" + "|".join(map(re.escape, details)) + r")\b", "#", checks)
    words = " ".join(_FILLER.sub(" ", prompt).casefold().split())
    offered = [file.digest for file in task.files], [tool.name for tool in task.tools]
    return digest([words, checks, getattr(task.workspace, "digest", None), offered])


def _asked_by(value: object, task: Task) -> object:
    """A function stands for its arguments, and for the metadata that it reads."""
    if not callable(value):
        return value
    function, arguments = (value.func, [value.args, value.keywords]) if isinstance(value, partial) else (value, [])
    keys = set(map(variable_name, names_in(value).texts)) if task.metadata else set()
    return id(function), arguments, [item for key, item in task.metadata.items() if variable_name(key) in keys]
