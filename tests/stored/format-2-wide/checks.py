import re

WORD = re.compile("bravo")


def has_bravo(answer):
    """Says bravo."""
    return bool(WORD.search(answer)), "looked for bravo"
