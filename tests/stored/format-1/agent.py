WORDS = ["def double(x): return x"]


def answer(messages):
    return WORDS[0]
