"""The built-in providers, by the prefix of their models' ids."""

from feedback_lab.calls.provider import Provider
from feedback_lab.calls.providers.agent import Agent
from feedback_lab.calls.providers.anthropic import Anthropic
from feedback_lab.calls.providers.local import Local
from feedback_lab.calls.providers.openai import OpenAI

BUILT_IN: dict[str, Provider] = {"anthropic": Anthropic(), "openai": OpenAI(), "local": Local(), "agent": Agent()}
