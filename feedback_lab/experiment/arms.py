"""Lays out an experiment's arms: for each model the matrix, the named designs and the independent arm."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from feedback_lab.agents.framework import Framework
from feedback_lab.experiment.definition import Experiment
from feedback_lab.experiment.designs import NamedDesign
from feedback_lab.loop.arm import Arm, NamedCritic, NamedHistory
from feedback_lab.loop.conversation import Conversation
from feedback_lab.loop.limits import Limits, RequestLimits
from feedback_lab.models.model import Model
from feedback_lab.protocols import REVISE_NOTE
from feedback_lab.support.files.answers import Recorded
from feedback_lab.support.fingerprint.snapshots import code_digest
from feedback_lab.types import RECORDED, ArmId


@dataclass(frozen=True)
class Parts:
    critics: Mapping[str, NamedCritic]
    histories: Mapping[str, NamedHistory]
    matrix: Sequence[tuple[NamedCritic, NamedHistory]]
    designs: Mapping[str, NamedDesign]


def lay_out_arms(
    experiment: Experiment,
    actors: Mapping[str, Model],
    parts: Parts,
    recorded: Recorded,
    request: RequestLimits,
    *,
    live: bool,
) -> list[Arm]:
    usual = Conversation(experiment.k, experiment.horizon, experiment.layout, experiment.revise_note)
    limits = Limits(experiment.k, request=request)
    own_critics = [] if live else [each for each in parts.critics.values() if each.users_code]
    code = {each.name: code_digest(each.given) for each in own_critics}

    def arm(arm_id: ArmId, model: Model, conversation: Conversation, c: NamedCritic, h: NamedHistory) -> Arm:
        if isinstance(model.function, Framework) and conversation.revise_note == REVISE_NOTE:
            # A framework has its own words for asking again.
            conversation = replace(conversation, revise_note="")
        return Arm(arm_id, model, conversation, limits, c, h, code.get(c.name))

    arms: list[Arm] = []
    for actor, model in actors.items():
        arms += [arm(ArmId.of(actor, c.name, h.name), model, usual, c, h) for c, h in parts.matrix]
        for name, design in parts.designs.items():
            critic, history = parts.critics[design.part("critic")], parts.histories[design.part("history")]
            arm_id = ArmId(f"{name}@{actor}", actor, None, None)
            arms.append(arm(arm_id, model, design.conversation(usual), critic, history))
        if experiment.independent:
            # A recorded answer is no fair sample, and a limit cuts samples off, so pass@k cannot be estimated then.
            stops = bool(recorded or live) or request != RequestLimits()
            arms.append(Arm(ArmId.of(actor), model, usual, replace(limits, stops_at_a_pass=stops)))
    if any(len(conversation) > 1 for conversations in recorded.values() for conversation in conversations):
        arms.append(Arm(ArmId(RECORDED, None, None, None), arms[0].model, usual, Limits(experiment.k)))
    return arms
