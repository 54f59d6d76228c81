"""What a run directory's last run shows about how often attempts pass, and how long replies are."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import StatisticsError, linear_regression

from feedback_lab.loop.attempts import until_solved
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.models.pricing import price_of_tokens, prompt_tokens
from feedback_lab.store import Store
from feedback_lab.types import ArmId, Reply

ASSUMED_PASS_RATE = 0.4
ASSUMED_TOKENS = 300
ASSUMED_CAP = 2000
"""Tokens in the longest reply of a model that has no max_tokens."""

_MOST_TRIALS_READ = 500
# How many attempts' worth of weight the wider group's rate gets, beside an arm's own.
_PRIOR_ATTEMPTS = 5


@dataclass
class _Size:
    calls: int = 0
    output_tokens: int = 0
    longest: int = 0
    characters: int = 0

    def add(self, calls: int, tokens: int, text: str | None) -> None:
        self.calls += calls
        self.output_tokens += tokens
        self.longest = max(self.longest, tokens // max(1, calls))
        self.characters += 4 * tokens if text is None else len(text)


class PastRates:
    def __init__(self, store: Store) -> None:
        self._made, self._passed = Counter[tuple[object, ...]](), Counter[tuple[object, ...]]()
        self._sizes: defaultdict[tuple[str, str], _Size] = defaultdict(_Size)
        self._inputs: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._priced: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        if (manifest := store.manifest()) is None:
            return
        for arm in manifest.arms:
            for episode in store.episodes(manifest, arm, manifest.planned(arm)[:_MOST_TRIALS_READ]):
                for number, attempt in enumerate(until_solved(episode), 1):
                    for group in _groups(arm, number):
                        self._made[group] += 1
                        self._passed[group] += attempt.passed
                    for role, used in attempt.usage.items():
                        text = attempt.answer if role == "actor" else None
                        self._sizes["any", role].add(used.calls, used.output_tokens, text)

    @property
    def known(self) -> bool:
        return bool(self._made)

    def pass_rate(self, arm: ArmId, attempt: int) -> float:
        """Of the narrowest group of earlier attempts that is like this one, leaning on the wider ones."""
        rate = ASSUMED_PASS_RATE
        for index, group in enumerate(_groups(arm, attempt)):
            weight = _PRIOR_ATTEMPTS if index else 1
            rate = (self._passed[group] + weight * rate) / (self._made[group] + weight)
        return rate

    def note(self, call: Call, reply: Reply) -> None:
        """A stored call that the plan would use again."""
        identity = call.model.identity
        self._sizes[identity, call.role].add(1, reply.output_tokens, reply.text)
        self._inputs[identity].append((prompt_tokens(call.request), reply.input_tokens))
        plain = price_of_tokens(call.model, Reply("", "done", reply.input_tokens, reply.output_tokens))
        if reply.cost is not None:
            self._priced[identity][0] += reply.cost
            self._priced[identity][1] += plain or 0

    def _size(self, model: Model, role: str) -> _Size | None:
        """A role that has not run yet is taken to write as much as the nearest one that has."""
        keys = ((model.identity, role), ("any", role), ("any", "critic"), ("any", "actor"))
        return next(filter(None, map(self._sizes.get, keys)), None)

    def reply_characters(self, model: Model, role: str) -> int:
        size = self._size(model, role)
        return size.characters // max(1, size.calls) if size else 4 * self.output_tokens(model, role)[1]

    def output_tokens(self, model: Model, role: str) -> tuple[int, int, int]:
        """Low, typical and high."""
        cap = model.output_limit or ASSUMED_CAP
        if not (size := self._size(model, role)):
            return 1, min(cap, ASSUMED_TOKENS), cap
        mean = round(size.output_tokens / max(1, size.calls))
        return mean // 2, mean, max(mean, min(model.output_limit or size.longest, size.longest))

    def input_line(self, model: Model) -> tuple[float, float]:
        """The slope and the intercept that turn our estimate of a prompt's tokens into what the server bills."""
        if not (pairs := self._inputs.get(model.identity)):
            return 1, 0
        ours, theirs = zip(*pairs, strict=True)
        try:
            slope = min(4.0, max(0.0, linear_regression(ours, theirs).slope))
        except StatisticsError:
            slope = 1
        return slope, (sum(theirs) - slope * sum(ours)) / len(pairs)

    def cost(self, model: Model, input_tokens: int, output_tokens: int) -> float | None:
        """At list price, corrected by what caching and the server's own costs have made of that so far."""
        plain = price_of_tokens(model, Reply("", "done", input_tokens, output_tokens))
        paid, listed = self._priced.get(model.identity, (0.0, 0.0))
        if paid and not listed:
            return paid / len(self._inputs[model.identity])
        return plain * paid / listed if plain and listed else plain


def _groups(arm: ArmId, attempt: int) -> list[tuple[object, ...]]:
    """From the widest to the narrowest. First answers do not depend on the design."""
    if attempt == 1:
        return [("first",), ("first", arm.model)]
    return [("revision", arm.independent), (attempt, arm.independent, arm.model), (attempt, arm.name)]
