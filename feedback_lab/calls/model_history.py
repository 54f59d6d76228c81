"""Notices an agent that was edited since a run directory or a recording stored its answers."""

from collections.abc import Collection, Iterable
from typing import TypedDict

from feedback_lab.models.model import Model
from feedback_lab.support.fingerprint.snapshots import Snapshot


class AgentNote(TypedDict):
    digest: str
    parts: dict[str, str]


class ModelNotes(TypedDict):
    agents: dict[str, AgentNote]


class ModelHistory:
    def __init__(self, models: Iterable[Model], notes: ModelNotes | None, stored: Collection[str]) -> None:
        """`stored` holds the identities that have calls."""
        self.notes: ModelNotes = {"agents": dict(notes["agents"]) if notes else {}}
        self.warnings: list[str] = []
        for model in models:
            if model.snapshot:
                self._note_edits(model, model.snapshot, stored)

    def _note_edits(self, model: Model, now: Snapshot, stored: Collection[str]) -> None:
        before = self.notes["agents"].get(model.id)
        if before and before["digest"] != now.digest and model.identity not in stored:
            names = [
                name for name in {**now.parts, **before["parts"]} if now.parts.get(name) != before["parts"].get(name)
            ]
            changed = ", ".join(names[:5]) or "its settings"
            self.warnings.append(
                f"{model.id} has changed since its last run ({changed}), so it is called again. If you made no edit, "
                "that value differs at each import: make it inside the function instead."
            )
        self.notes["agents"][model.id] = {"digest": now.digest, "parts": now.parts}
