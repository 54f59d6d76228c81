"""What the loop does differently for a task that is a repository. For any other task, this changes nothing."""

from collections.abc import Sequence
from dataclasses import replace

from feedback_lab.calls.providers.workspace_agent import works_in_a_copy
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.trial import Trial
from feedback_lab.protocols import REVISE_NOTE, Turn, extend_last
from feedback_lab.support.workspace import wording
from feedback_lab.types import Changes, Message, Verdict, WorkingCopy, Workspace, as_messages


class Editing:
    """The files of one episode, and the verdicts that led to them."""

    def __init__(self, arm: Arm, trial: Trial) -> None:
        task, conversation = trial.task, arm.conversation
        self._workspace = task.workspace if isinstance(task.workspace, Workspace) else None
        self._make_copy = trial.make_copy if self._workspace and works_in_a_copy(arm.model.function) else None
        self._starts_afresh = not (arm.critic or arm.recorded)
        self.earlier: tuple[Verdict, ...] = ()
        self._last_answer = ""
        messages = task.messages
        if self._workspace and self._make_copy:
            messages = tuple(extend_last(as_messages(task.prompt), wording.in_a_copy(self._workspace)))
        if self._workspace and conversation.revise_note == REVISE_NOTE:
            # The usual note asks for a complete answer, which would make the actor repeat its edits.
            note = wording.REVISE_NOTE_IN_A_COPY if self._make_copy else wording.REVISE_NOTE
            conversation = replace(conversation, revise_note=note)
        self.conversation, self.opening = conversation, conversation.opening(messages)

    @property
    def _changes(self) -> Changes:
        return self.earlier[-1].edits.changes if self.earlier and self.earlier[-1].edits else {}

    @property
    def working_copy(self) -> WorkingCopy | None:
        if self._workspace and self._make_copy:
            return WorkingCopy(self._workspace, self._changes, self._make_copy)
        return None

    def graded(self, answer: str, verdict: Verdict) -> None:
        if verdict.edits:
            # The independent arm keeps no edits, but a test that it has seen may still not vanish.
            self.earlier += (replace(verdict, edits=None) if self._starts_afresh else verdict,)
            self._last_answer = "" if verdict.edits.refusal else answer.strip()

    def with_files(self, prompt: Sequence[Message]) -> Sequence[Message]:
        """Ends the prompt with each edited file as it is now, unless the latest answer in it gives that file whole."""
        if not self._workspace or self._make_copy:
            return prompt
        edited = sorted({name for each in self.earlier if each.edits for name in each.edits.changes})
        files = {name: self._changes.get(name, self._workspace.files.get(name)) for name in edited}
        if any(self._last_answer in message["content"] for message in prompt[len(self.opening) - 1 :]):
            files = {name: text for name, text in files.items() if not _is_whole_block(text, self._last_answer)}
        note = f"These are the files that you have edited, as they are now:\n\n{wording.shown_files(files)}"
        return extend_last(prompt, note) if files else prompt

    def turn_after_refusal(self, answer: str, verdict: Verdict, earlier: Sequence[Turn]) -> Turn | None:
        """No critic is asked about an answer that changed nothing. What it last said is still true, and is repeated."""
        if not (verdict.edits and verdict.edits.refusal):
            return None
        applied = [
            turn for turn, its in zip(earlier, self.earlier, strict=False) if its.edits and not its.edits.refusal
        ]
        standing = f"\n\nThe feedback on the files as they stand was:\n{applied[-1].feedback}" if applied else ""
        return Turn(len(earlier) + 1, answer, verdict.edits.refusal + standing, verdict.score, verdict.findings)


def _is_whole_block(text: str | None, answer: str) -> bool:
    before, found, after = answer.partition(f"\n{text}") if text else ("", "", "")
    return bool(found) and "```" in before.rpartition("\n")[2] and after.startswith("```")
