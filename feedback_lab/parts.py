"""What a message can hold besides its text, and the tools that a model can be offered."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any] = field(hash=False)
    """The JSON Schema of its arguments."""
    strict: bool = False


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""


@dataclass(frozen=True, slots=True)
class ToolResult:
    """The message's text is the error that this call met."""

    call_id: str


@dataclass(frozen=True, slots=True)
class ProviderTurn:
    """An answer in its provider's own JSON, which wants it back unchanged, with any signed reasoning."""

    json: str
    moved: bool = False
    """The history has changed what came before it."""


@dataclass(frozen=True, slots=True)
class Attachment:
    """An image or a PDF. It is known by its content, so its name and place may change."""

    media_type: str
    digest: str
    size: int
    pages: int = field(default=1, compare=False)
    name: str = field(default="", compare=False)
    path: str = field(default="", compare=False)

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")


Part = ToolCall | ToolResult | ProviderTurn | Attachment

_P = TypeVar("_P", bound=Part)
_KINDS: dict[str, type[Part]] = {"call": ToolCall, "result": ToolResult, "turn": ProviderTurn, "file": Attachment}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def of_kind(kind: type[_P], parts: Iterable[Part]) -> list[_P]:
    return [part for part in parts if isinstance(part, kind)]


def parts_as_json(parts: Iterable[Part]) -> list[list[Any]]:
    """Calls are filed under this, so a change to it needs a migration."""
    return [
        [_NAMES[type(part)], *list(asdict(part).values())[: 3 if isinstance(part, Attachment) else None]]
        for part in parts
    ]


def parts_from_json(stored: Iterable[list[Any]]) -> tuple[Part, ...]:
    return tuple(_KINDS[kind](*values) for kind, *values in stored)
