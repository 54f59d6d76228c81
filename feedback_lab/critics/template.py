"""The critic whose feedback is a template that the user wrote."""

from dataclasses import dataclass, field
from pathlib import Path

from feedback_lab.critics.limit import Limited, limited
from feedback_lab.critics.mechanical import NOT_PASSED
from feedback_lab.critics.model import SAMPLE, variables_with_findings
from feedback_lab.errors import InvalidSetting
from feedback_lab.prompts import Template
from feedback_lab.protocols import CriticContext


@dataclass(frozen=True)
class Templated(Limited):
    """The filled-in template is the feedback, and no model is called. It has the variables of llm-rubric."""

    text: str | None = None
    """The template."""
    prompt: str | Path | None = None
    """Or the path of a file that holds it."""
    template: Template = field(init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        sample = variables_with_findings(SAMPLE)
        if self.text is not None and self.prompt is None:
            object.__setattr__(self, "template", Template.checked("text", self.text, sample))
        elif self.prompt is not None and self.text is None:
            object.__setattr__(self, "template", Template.load(self.prompt, sample))
        else:
            raise InvalidSetting('a template critic takes either text = "..." or prompt = "file.j2".')

    async def __call__(self, context: CriticContext) -> str:
        # Providers refuse an empty message.
        return self.template.render(variables_with_findings(limited(context, self.limit))) or NOT_PASSED
