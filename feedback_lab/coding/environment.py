"""A repository as the environment of an episode: each answer edits the files that the ones before it left."""

from collections.abc import Sequence
from dataclasses import replace

from feedback_lab.coding.edits import wording
from feedback_lab.coding.workspace_agent import works_in_a_copy
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.environment import Environment
from feedback_lab.protocols import REVISE_NOTE, GradingContext, Turn, Verifier, extend_last
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Changes, CopyMaker, Message, Request, Task, Verdict, WorkingCopy, Workspace, as_messages


class Repository(Environment):
    def __init__(self, make_copy: CopyMaker, first_output: str, arm: Arm, task: Task) -> None:
        """`first_output` is what the tests print before any edit. In a dry run, it stands for that on any answer."""
        assert isinstance(task.workspace, Workspace)
        self._workspace, self._first_output = task.workspace, first_output
        self._make_copy = make_copy if works_in_a_copy(arm.model.function) else None
        self._starts_afresh = arm.id.independent
        self._verdicts: tuple[Verdict, ...] = ()
        self._answers: list[str] = []
        self._current = -1
        """The position of the attempt that left the files as they are."""
        self.conversation, messages = arm.conversation, task.messages
        if self._make_copy:
            messages = tuple(extend_last(as_messages(task.prompt), wording.in_a_copy(self._workspace)))
        if self.conversation.revise_note == REVISE_NOTE:
            # The usual note asks for a complete answer, which would make the actor repeat its edits.
            note = wording.REVISE_NOTE_IN_A_COPY if self._make_copy else wording.REVISE_NOTE
            self.conversation = replace(self.conversation, revise_note=note)
        self.opening = self.conversation.opening(messages)

    @property
    def _changes(self) -> Changes:
        edits = self._verdicts[self._current].edits if self._verdicts else None
        return edits.changes if edits else {}

    @property
    def _last_answer(self) -> str:
        return self._answers[self._current] if self._answers else ""

    def go_back_to(self, attempt: int) -> None:
        self._current = attempt - 1 if attempt <= len(self._verdicts) else -1

    def with_state(self, prompt: Sequence[Message]) -> Sequence[Message]:
        """Ends the prompt with each edited file as it is now, unless the latest answer in it gives that file whole."""
        if self._make_copy:
            return prompt
        edited = sorted({name for each in self._verdicts if each.edits for name in each.edits.changes})
        files = {name: self._changes.get(name, self._workspace.files.get(name)) for name in edited}
        if any(self._last_answer in message["content"] for message in prompt[len(self.opening) - 1 :]):
            files = {name: text for name, text in files.items() if not _is_whole_block(text, self._last_answer)}
        note = f"These are the files that you have edited, as they are now:\n\n{wording.shown_files(files)}"
        return extend_last(prompt, note) if files else prompt

    def prepared(self, request: Request) -> Request:
        """An agent reads files that its prompt does not show. As the last message's state, they enter the key."""
        if not self._make_copy:
            return request
        *states, _ = request.states or (None,) * len(request.messages)
        copy = WorkingCopy(self._workspace, self._changes, self._make_copy)
        return replace(request, states=(*states, digest([self._workspace.digest, copy.changes])), working_copy=copy)

    async def grade(self, verifier: Verifier, context: GradingContext) -> Verdict:
        # The last of them is the one whose files the answer edits.
        earlier = (*self._verdicts, self._verdicts[self._current]) if self._verdicts else ()
        verdict = await verifier(replace(context, earlier=earlier))
        if not verdict.edits:
            return replace(verdict, output=verdict.output or self._first_output)
        # The independent arm keeps no edits, but a test that it has seen may still not vanish.
        self._verdicts += (replace(verdict, edits=None) if self._starts_afresh else verdict,)
        self._answers.append("" if verdict.edits.refusal else context.answer.strip())
        self._current = -1
        return verdict

    def own_feedback(self, verdict: Verdict, earlier: Sequence[Turn]) -> str | None:
        """No critic is asked about an answer that changed nothing. What it last said is still true, and is repeated."""
        if not (verdict.edits and verdict.edits.refusal):
            return None
        pairs = zip(earlier, self._verdicts, strict=False)
        applied = [turn for turn, its in pairs if its.edits == replace(verdict.edits, refusal="")]
        standing = f"\n\nThe feedback on the files as they stand was:\n{applied[-1].feedback}" if applied else ""
        return verdict.edits.refusal + standing

    def revised_attempt(self, history: Sequence[Message], turns: Sequence[Turn]) -> None:
        """Unless a history says to go back, the files keep every edit, whichever answers the prompt shows."""


def _is_whole_block(text: str | None, answer: str) -> bool:
    before, found, after = answer.partition(f"\n{text}") if text else ("", "", "")
    return bool(found) and "```" in before.rpartition("\n")[2] and after.startswith("```")
