import time


def answer(messages):
    text = "\n".join(message["content"] for message in messages)
    return "alpha bravo" if "bravo" in text and "one" in text else "alpha"


def has_bravo(answer):
    """Its detail differs at each run, so a recording has to keep it."""
    return "bravo" in answer, f"bravo was looked for at {time.time():.6f}"
