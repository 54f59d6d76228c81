"""Conversations as the rows of a task file and of a file of recorded answers."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence

from feedback_lab.traces.conversation import Conversation

Row = dict[str, object]


def rows_of(conversations: Sequence[Conversation]) -> tuple[list[Row], list[Row]]:
    """The tasks and the answers. Ids made from the prompt stay the same in next week's export."""
    digests = [hashlib.sha256(json.dumps(each.prompt).encode()).hexdigest()[:12] for each in conversations]
    prompts_by_id = defaultdict(set)
    for conversation, digest in zip(conversations, digests, strict=True):
        prompts_by_id[conversation.id].add(digest)
    tasks: dict[str, Row] = {}
    answers: list[Row] = []
    repeats: Counter[str] = Counter()
    for conversation, digest in zip(conversations, digests, strict=True):
        name, prompt = conversation.id, conversation.prompt
        if name is None or len(prompts_by_id[name]) > 1:
            name = f"{name or 'task'}-{digest}"
        tasks[name] = {"id": name, "prompt": prompt[0]["content"] if len(prompt) == 1 else prompt}
        repeats[name] += 1
        for attempt, answer in enumerate(conversation.answers, 1):
            row: Row = {"task": name, "repeat": repeats[name], "attempt": attempt, "answer": answer.text}
            answers.append(row | ({"feedback": "\n\n".join(answer.feedback)} if answer.feedback else {}))
    return list(tasks.values()), answers
