import functools

LONGEST = 3


def _words(answer):
    return answer.split()


def is_short(answer):
    """Has three words at most."""
    return len(_words(answer)) <= LONGEST, f"found {len(_words(answer))} in {object()}"


def names_the_task(answer, task):
    assert task.id in answer, f"{task.id} is missing. " + "Add it. " * 80
    return True


def _starts_with(letter, answer):
    return answer.startswith(letter)


starts_with_z = functools.partial(_starts_with, "Z")
