"""IFEval's 25 kinds of instruction, graded strictly. An instruction is {"kind": ..., its arguments}.

Few experiments use them, so the rules are loaded on first use.
"""

from collections.abc import Mapping

from feedback_lab.checks.check import Check
from feedback_lab.support.values import as_mapping
from feedback_lab.types import Outcome, Task

Instruction = Mapping[str, object]


class IFEval(Check[Instruction]):
    def read(self, value: object) -> Instruction:
        from feedback_lab.checks.ifeval.rules import read_instruction

        return read_instruction(as_mapping(value))

    def describe(self, value: Instruction) -> str:
        from feedback_lab.checks.ifeval.rules import RULES

        return RULES[str(value["kind"])].description.format_map(value)

    def default_id(self, value: Instruction) -> str:
        return str(value["kind"])

    def check(self, value: Instruction, answer: str, task: Task) -> Outcome:
        from feedback_lab.checks.ifeval.rules import RULES

        if not answer.strip():
            return Outcome(False, "is empty")
        arguments = {key: item for key, item in value.items() if key != "kind"}
        return Outcome(*RULES[str(value["kind"])].check(answer, **arguments))
