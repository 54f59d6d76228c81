class Bot:
    def __init__(self):
        self.word = "OLD"


def agent(messages):
    return Bot().word
