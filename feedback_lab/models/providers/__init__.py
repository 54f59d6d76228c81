"""The built-in providers, by the prefix of their models' ids.

Each imports its client only to connect, so that a replay or a report loads no HTTP library.
"""

from feedback_lab.models.model import Provider
from feedback_lab.models.providers.anthropic import Anthropic
from feedback_lab.models.providers.clouds import Azure, Bedrock, Foundry, Vertex
from feedback_lab.models.providers.compatible import Compatible, Gemini, Ollama
from feedback_lab.models.providers.local import Local
from feedback_lab.models.providers.openai import OpenAI

BUILT_IN: dict[str, Provider] = {
    "anthropic": Anthropic(),
    "openai": OpenAI(),
    "azure": Azure(),
    "bedrock": Bedrock(),
    "vertex": Vertex(),
    "foundry": Foundry(),
    "gemini": Gemini(),
    "ollama": Ollama(),
    "openrouter": Compatible(
        "OPENROUTER", "https://openrouter.ai/api/v1", "openrouter", names_its_cost=True, pdfs=True
    ),
    "deepseek": Compatible("DEEPSEEK", "https://api.deepseek.com", "deepseek", images=False),
    "groq": Compatible("GROQ", "https://api.groq.com/openai/v1", "groq"),
    "mistral": Compatible("MISTRAL", "https://api.mistral.ai/v1", "mistral"),
    "together": Compatible("TOGETHER", "https://api.together.xyz/v1", "together"),
    "local": Local(),
}
