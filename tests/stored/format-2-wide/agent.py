from feedback_lab import Reply


def answer(messages):
    turn = 1 + max(message.get("state", {"turn": 0})["turn"] for message in messages)
    return Reply(" ".join(["alpha", "bravo", "charlie"][:turn]), state={"turn": turn})
