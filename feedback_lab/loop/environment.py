"""What an answer acts on. By default it acts on nothing, and is graded as it stands."""

from collections.abc import Sequence

from feedback_lab.loop.arm import Arm
from feedback_lab.protocols import GradingContext, Turn, Verifier
from feedback_lab.types import Answer, Message, Reply, Request, Task, Verdict


class Environment:
    """For one episode. A kind of task that keeps state between attempts, such as a repository, extends this."""

    def __init__(self, arm: Arm, task: Task) -> None:
        self.conversation = arm.conversation
        self.opening = self.conversation.opening(task.messages)

    def with_state(self, prompt: Sequence[Message]) -> Sequence[Message]:
        """A revision's prompt, with whatever the actor must know of the state that it left."""
        return prompt

    def prepared(self, request: Request) -> Request:
        """The actor's request, with whatever it needs besides its messages."""
        return request

    def answer_in(self, reply: Reply) -> Answer:
        return Answer(reply.text, reply.state)

    def recorded_answer(self, text: str, number: int) -> Answer:
        return Answer(text)

    async def grade(self, verifier: Verifier, context: GradingContext) -> Verdict:
        return await verifier(context)

    def own_feedback(self, verdict: Verdict, earlier: Sequence[Turn]) -> str | None:
        """What to tell the actor in place of the critic's feedback, if anything."""
        return None

    def go_back_to(self, attempt: int) -> None:
        """Puts its state back as that attempt left it."""

    def revised_attempt(self, history: Sequence[Message], turns: Sequence[Turn]) -> int | None:
        """The attempt that this prompt asks to revise, if that is not the latest one."""
        if len(turns) < 2:
            return None
        last_answer = next((each["content"].strip() for each in reversed(history) if each["role"] == "assistant"), None)
        shown = [turn for turn in turns if turn.answer.strip() == last_answer]
        if not shown:
            # A strategy may quote an answer within a message of its own.
            text = "\n".join(each["content"] for each in history)
            shown = [turn for turn in turns if turn.answer.strip() in text and turn.feedback.strip() in text]
        return shown[-1].number if shown and shown[-1] is not turns[-1] else None
