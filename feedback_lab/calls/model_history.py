"""Relates an experiment's models to what a run directory or a recording stored for them before."""

import copy
from collections.abc import Collection, Iterable
from typing import TypedDict

from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.support.fingerprint.snapshots import Snapshot


class AgentNote(TypedDict):
    digest: str
    parts: dict[str, str]


class ModelNotes(TypedDict):
    adopted: dict[str, str]
    """For a model's identity, the identity that format 1 filed its calls under."""
    agents: dict[str, AgentNote]


class ModelHistory:
    def __init__(
        self, models: Iterable[Model], notes: ModelNotes | None, stored: Collection[str], stored_format: int
    ) -> None:
        """`stored` holds the identities that have calls."""
        self.notes: ModelNotes = {"adopted": {}, "agents": {}} if notes is None else copy.deepcopy(notes)
        self.warnings: list[str] = []
        for model in models:
            if stored_format == 1 and model.identity not in self.notes["adopted"]:
                self._adopt(model, stored)
            if model.snapshot:
                self._note_edits(model, model.snapshot, stored)

    def _adopt(self, model: Model, stored: Collection[str]) -> None:
        former, adopted = model.format_1_identity, self.notes["adopted"]
        # Format 1 missed many edits, so only the first version of an agent that we meet may claim its calls.
        if former == model.identity or former not in stored or (model.function and former in adopted.values()):
            return
        adopted[model.identity] = former
        if model.function:
            self.warnings.append(
                f"The answers of {model.id} were stored by a release that missed some kinds of edit. They are reused. "
                "If you have edited the agent since, set its `version` to call it again."
            )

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

    def identities(self, model: Model) -> list[str]:
        """Those that this model's calls may be filed under."""
        return [model.identity, *filter(None, [self.notes["adopted"].get(model.identity)])]

    def keys(self, call: Call) -> list[str]:
        former = self.notes["adopted"].get(call.model.identity)
        return [call.key, call.key_under(former)] if former else [call.key]
