"""Lays out an experiment's arms: for each model the matrix, the named designs and the independent arm."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

from feedback_lab.agents.framework import Framework
from feedback_lab.experiment.builder import Builder
from feedback_lab.experiment.components import Critics, Histories
from feedback_lab.experiment.designs import named_designs
from feedback_lab.loop.arm import Arm, NamedCritic, NamedHistory
from feedback_lab.loop.conversation import Conversation
from feedback_lab.loop.limits import Limits, RequestLimits
from feedback_lab.models.model import Model
from feedback_lab.protocols import REVISE_NOTE
from feedback_lab.support.files.answers import Recorded
from feedback_lab.support.fingerprint.snapshots import code_digest
from feedback_lab.types import RECORDED, ArmId


class Parts:
    """What an experiment's arms are made of, apart from their models."""

    def __init__(self, builder: Builder) -> None:
        self._experiment = builder.experiment
        self.designs = dict(named_designs(builder))
        critics = Critics(builder, {name: design.critic for name, design in self.designs.items()})
        histories = Histories(builder, {name: design.history for name, design in self.designs.items()})
        self.critics, self.histories = critics.by_name, histories.by_name
        self._matrix = list(product(critics.in_matrix, histories.in_matrix))
        self.arms_per_model = len(self._matrix) + len(self.designs) + self._experiment.independent

    def arms(self, actors: Mapping[str, Model], recorded: Recorded, request: RequestLimits, *, live: bool) -> list[Arm]:
        experiment = self._experiment
        usual = Conversation(experiment.k, experiment.horizon, experiment.layout, experiment.revise_note)
        limits = Limits(experiment.k, request=request)
        code = {name: code_digest(each.given) for name, each in self.critics.items() if each.users_code and not live}

        def arm(arm_id: ArmId, model: Model, conversation: Conversation, c: NamedCritic, h: NamedHistory) -> Arm:
            if isinstance(model.function, Framework) and conversation.revise_note == REVISE_NOTE:
                # A framework has its own words for asking again.
                conversation = replace(conversation, revise_note="")
            return Arm(arm_id, model, conversation, limits, c, h, code.get(c.name))

        arms: list[Arm] = []
        for actor, model in actors.items():
            arms += [arm(ArmId.of(actor, c.name, h.name), model, usual, c, h) for c, h in self._matrix]
            for name, design in self.designs.items():
                critic, history = self.critics[design.part("critic")], self.histories[design.part("history")]
                conversation = replace(usual, **design.prompt_settings())
                arms.append(arm(ArmId(f"{name}@{actor}", actor, None, None), model, conversation, critic, history))
            if experiment.independent:
                # A recorded answer is no fair sample, and a limit cuts samples off. pass@k cannot be estimated then.
                stops = bool(recorded or live) or request != RequestLimits()
                arms.append(Arm(ArmId.of(actor), model, usual, replace(limits, stops_at_a_pass=stops)))
        if any(len(conversation) > 1 for conversations in recorded.values() for conversation in conversations):
            arms.append(Arm(ArmId(RECORDED, None, None, None), arms[0].model, usual, Limits(experiment.k)))
        return arms
