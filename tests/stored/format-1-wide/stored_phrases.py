OPENING = "Alpha, bravo"


def numbered(text, number):
    return f"{text} {number}"
