"""The recommendation in words: the choice, its figures, its reason, how sure it is, and the next step."""

import math
from functools import cached_property

from feedback_lab.analysis.choice import Choice, nothing_was_revised
from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.costs import cost_ratio
from feedback_lab.analysis.decisions import success, value_of
from feedback_lab.analysis.live import split_is_unsound
from feedback_lab.analysis.metrics import (
    HELD_OUT,
    LATENCY,
    SCORE,
    Metric,
    Paired,
    of_arm,
    planned_tasks,
    range_if_finished,
)
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.tally import Tally
from feedback_lab.reports.figures import amount, cost_words, in_points, percent, whole_percent
from feedback_lab.support.text import plural
from feedback_lab.types import RECORDED

MOST_WORDS = 59

_ON = {HELD_OUT: "on held-out requirements", SCORE: "on the score"}


def paragraph(run: StoredRun, choice: Choice | None, next_step: str) -> str:
    last = f"Next, {next_step}."
    if choice is None:
        return f"Nothing to ship yet: {_why_nothing(run)}. {last}"
    words, found = _Words(run, choice), choice.against(choice.runner_up)
    if found and choice.runner_up:
        sentences = [
            words.choice(),
            words.figures(found),
            words.reason,
            words.certainty(found),
            words.trade(choice.runner_up),
        ]
    else:
        alone = f"No design can be compared with {words.name(choice.arm)}, so nothing is shown to be better."
        sentences = [alone, f"{words.solved()}.", words.reason]
    # They come in order of importance, and what is left out is also in the tables.
    while len(sentences) > 1 and len(" ".join([*sentences, last]).split()) > MOST_WORDS:
        del sentences[1 if len(sentences) == 3 and sentences[2] else -1]
    return " ".join(filter(None, [*sentences, last]))


def paragraph_on_a_version(name: str, today: str, found: Difference) -> str:
    return (
        f"Go back to {name}, an earlier version. It solved {percent(found.value_a)} of {plural(found.tasks, 'task')}, "
        f"against {percent(found.value_b)} for {today} as it is now. We are 95% sure that it is better{_lead(found)}. "
        "Next, see what changed since, and undo it."
    )


def _why_nothing(run: StoredRun) -> str:
    if split_is_unsound(run.tallies):
        return "the log does not show a fair split of the traffic, so no design can be called better"
    if all(tally.shown_gold for tally in run.tallies):
        return "every design was shown the gold answer, which production does not have"
    if not any(tally.episodes for tally in run.tallies):
        return "no task has finished"
    if nothing_was_revised(run.tallies):
        return "every first answer passed, so no feedback was tested"
    gold = any(tally.shown_gold for tally in run.tallies)
    return f"no design solved any task{' without being shown the gold answer' * gold}"


def _lead(found: Difference) -> str:
    low, high = found.low or 0, found.high or 0
    return f", by {math.floor(low * 100)} to {in_points(high, up=True)}" * (low >= 0.01)


class _Words:
    def __init__(self, run: StoredRun, choice: Choice) -> None:
        self._run, self._choice, self._arm, self._solved = run, choice, choice.arm, choice.measures[0]

    def name(self, tally: Tally) -> str:
        label = self._run.short_names[tally.name]
        return f"{label} (asking again)" if tally.independent else label

    def choice(self) -> str:
        choice, name = self._choice, self.name(self._arm)
        if "gold_checks" in self._run.manifest.protocol:
            sure = {"shown": "does best", "tie": "does as well as any", "unsettled": "may be best"}[choice.certainty]
            return f"{name} {sure}, but this loop cannot run in production: it needs the gold answer to stop."
        ship = "Keep your recorded loop" if self._arm.name == RECORDED else f"Ship {name}"
        if choice.certainty == "unsettled":
            return f"{ship} if you must choose now, but this is not settled."
        if choice.certainty == "shown" or not choice.runner_up:
            return f"{ship}."
        why = choice.passed_over.get(choice.runner_up.name)
        by_cost = why == "cost" and "latency" not in choice.passed_over.values()
        which = "the cheapest of" if by_cost and cost_ratio(self._arm, choice.runner_up) else "one of"
        return (
            f"{ship}, {'which breaks least of' if why == 'regressions' else which} {len(choice.tied)} designs that tie."
        )

    def solved(self) -> str:
        """Unfinished episodes could go either way, so they make it a range."""
        share = percent(success(self._arm, self._solved))
        if self._arm.is_open:
            least, most = range_if_finished(self._arm, self._solved)
            share = f"{whole_percent(least)} to {percent(most)}"
        if self._arm.share:
            return f"It solved {share} of a user's requests on average"
        return f"It solved {share} of {plural(len(planned_tasks(self._arm)), 'task')}"

    def figures(self, found: Difference) -> str:
        assert self._choice.runner_up
        rival = self.name(self._choice.runner_up)
        if not self._run.complete:
            return f"{self.solved()}, and the runner-up is {rival}."
        if found.live:
            return f"{self.solved()}, against {percent(found.value_b)} for {rival}."
        tasks = "these " * (found.scope == "these tasks") + plural(
            found.tasks, "distinct task" if self._arm.copies else "task"
        )
        within = f" within {plural(self._arm.k, 'attempt')}" * (self._arm.k < self._run.manifest.k)
        it = "With passes graded again, it" if self._solved.kind == "confirmed" else "It"
        return f"{it} solved {percent(found.value_a)} of {tasks}{within}, against {percent(found.value_b)} for {rival}."

    @cached_property
    def reason(self) -> str:
        """Why not the arm with the top Seq@K, or what else than that told the choice from the runner-up."""
        run, choice = self._run, self._choice
        seq = {t.name: evidence.value for t in run.tallies if (evidence := of_arm(t, Metric("seq", t.k)))}
        top = run.tally(max(seq, key=seq.__getitem__))
        if seq[top.name] > seq[self._arm.name] + 1e-9:
            return f"{run.short_names[top.name]} passed more often, but {self._fault_of(top.name)}."
        rival, won = choice.runner_up, choice.ranking and choice.ranking.winner is self._arm
        if rival and not won and choice.passed_over.get(rival.name) in ("held_out", "score", "latency"):
            return f"{run.short_names[rival.name]} {self._fault_of(rival.name)}."
        slower = [name for name, why in choice.passed_over.items() if why == "latency"]
        return f"{run.short_names[slower[0]]} {self._fault_of(slower[0])}." if slower else ""

    def _fault_of(self, name: str) -> str:
        arm, reason, tally = self._arm, self._choice.passed_over.get(name), self._run.at(self._arm.k).tally(name)
        if tally.shown_gold:
            return "was shown the gold answer"
        if reason == "held_out":
            theirs, ours = (percent(value_of(each, HELD_OUT)) for each in (tally, arm))
            return f"met {theirs} of held-out requirements, against {ours}"
        if reason == "score":
            return "has a lower score: {:.2f} against {:.2f}".format(
                *(value_of(each, SCORE) or 0 for each in (tally, arm))
            )
        waits = Paired.of([tally, arm], LATENCY).first_minus_second() if reason == "latency" else None
        slower = waits and "is slower: {} a task, against {}".format(*(amount(s, "latency") for s in waits[:2]))
        if success(tally, self._solved) > success(arm, self._solved):
            if reason == "solved":
                return "on too few trials to count"
            small = (
                "by too little to matter"
                if tally in self._choice.tied and arm in self._choice.tied
                else "that could be chance"
            )
            if arm.name == RECORDED and reason == "cost":
                return small
            ratio = cost_ratio(tally, arm)
            dearer = cost_words(*ratio) if ratio and ratio[0] > 1 else "costs more"
            return f"{small}, and it {'breaks more requirements' if reason == 'regressions' else slower or dearer}"
        if slower:
            return slower
        seq = Metric("seq", arm.k)
        if success(tally, seq) > success(arm, seq):
            return "many of its passes failed when they were graded again"
        return "only with more attempts" if arm.k < self._run.manifest.k else "only on copies of the same tasks"

    def certainty(self, found: Difference) -> str:
        choice, deciding = self._choice, self._choice.deciding
        low, high = found.low or 0, found.high or 0
        where = " on these tasks" * (found.scope == "these tasks")
        if choice.certainty == "shown":
            if deciding:
                return f"We are 95% sure that {self.name(self._arm)} is better {_ON[deciding.measure]}."
            return f"We are 95% sure that {self._it()} is better{where}{_lead(found)}."
        if choice.certainty == "tie":
            return f"We are 95% sure that the two are within {in_points(max(-low, high), up=True)}{where}."
        if not self._run.complete:
            return "The run is incomplete."
        if deciding and deciding.verdict == "worse" and deciding.measure == HELD_OUT:
            ours, theirs = percent(deciding.value_a), percent(deciding.value_b)
            rival = self._run.short_names[deciding.b]
            return f"Yet {self._it()} met only {ours} of held-out requirements, and {rival} {theirs}."
        if deciding and deciding.verdict == "better":
            return ""
        it = self.name(self._arm) if self.reason else "It"
        if deciding:
            worse = f"could be {in_points(-(deciding.low or 0), up=True)} worse"
            if deciding.measure.is_solved:
                return f"Allowing for the number of histories tried, {self._it()} {worse}."
            return f"{it} {worse} {_ON[deciding.measure]}."
        if low > 0:
            return f"Among {len(self._run.tallies)} designs, that could be luck."
        return (
            ""
            if high < 0
            else f"{it} could be from {in_points(-low, up=True)} worse to {math.ceil(high * 100)} better."
        )

    def _it(self) -> str:
        """After a sentence on another arm, "it" would be read as that arm."""
        return self.name(self._arm) if self.reason else "it"

    def trade(self, rival: Tally) -> str:
        if self.reason:
            return ""
        ratio = cost_ratio(self._arm, rival)
        broke = Paired.of([self._arm, rival], Metric("regression")).first_minus_second()
        cost = f"It {cost_words(*ratio)}" if ratio else ""
        # Asking again revises nothing, so what it breaks is only chance.
        if not broke or self._arm.independent or rival.independent:
            return cost and f"{cost}."
        if not (broke.first or broke.second):
            return f"{f'{cost}, and neither' if cost else 'Neither'} broke a requirement that had passed."
        # Only the figures, since the gap may be chance.
        rates = f"{percent(broke.first)} of the requirements that had passed, against {percent(broke.second)}"
        return f"{f'{cost}, and' if cost else 'It'} broke {rates}."
