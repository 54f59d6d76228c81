"""How the attempts of one episode relate: which of them ships, and which answer each one revised."""

from collections.abc import Iterator, Sequence

from feedback_lab.types import Attempt, Episode


def until_solved(episode: Episode) -> Sequence[Attempt]:
    """The independent arm samples on after a pass, but a loop would have stopped there."""
    for number, attempt in enumerate(episode.attempts, 1):
        if attempt.passed:
            return episode.attempts[:number]
    return episode.attempts


def shipped(attempts: Sequence[Attempt]) -> Attempt:
    """The first that passed. Without one, the first with the fewest critical failures, and then the highest score."""
    return max(attempts, key=lambda each: (True, 0, 0) if each.passed else (False, -len(each.critical), each.score))


def revised_by(attempts: Sequence[Attempt], number: int) -> Attempt | None:
    """The answer that attempt `number` set out to improve."""
    return attempts[(attempts[number - 1].revises or number - 1) - 1] if number > 1 else None


def revisions(attempts: Sequence[Attempt]) -> Iterator[tuple[int, Attempt, Attempt]]:
    """Each revision's number, the answer that it revised, and the revision itself."""
    for number, after in enumerate(attempts[1:], 2):
        yield number, attempts[(after.revises or number - 1) - 1], after


def lineage(attempts: Sequence[Attempt]) -> dict[int, Attempt]:
    """By number, the last attempt and those that it grew from. A revision that the history dropped is left out."""
    numbers = [len(attempts)] if attempts else []
    while numbers and numbers[-1] > 1:
        numbers.append(attempts[numbers[-1] - 1].revises or numbers[-1] - 1)
    return {number: attempts[number - 1] for number in reversed(numbers)}
