"""What a client offers when its provider has a batch API."""

import contextlib
from collections.abc import Collection, Sequence
from typing import Protocol

from feedback_lab.errors import LabError, TransientError
from feedback_lab.models.model import Model
from feedback_lab.types import JsonObject, Reply, Request

Results = dict[str, Reply | LabError]
"""By the key of each call. An error under WHOLE_BATCH applies to every call."""

WHOLE_BATCH = ""
CLOCK_SKEW = 600
"""Seconds by which the provider's clock may differ from ours."""


class QueueFull(TransientError):
    """The account may not have this many tokens waiting at once."""


def expired(model: Model) -> TransientError:
    return TransientError(f"{model.id}: the request expired in its batch")


def only_once(tag: str) -> dict[str, str]:
    """A header by which a server may recognise a request that it has already carried out."""
    return {"Idempotency-Key": tag}


class BatchClient(Protocol):
    model: Model
    most_requests: int
    most_bytes: int

    def batch_item(self, key: str, request: Request) -> JsonObject: ...

    async def submit_batch(self, items: Sequence[JsonObject], tag: str) -> str: ...

    async def find_batch(self, tag: str, size: int, since: float, known: Collection[str]) -> str | None:
        """The batch that was submitted just before its id could be stored, if there is one."""

    async def batch_results(self, batch: str) -> Results | None:
        """None while it runs. Results that cannot be fetched or read have no entry."""

    def batch_errors(self) -> contextlib.AbstractContextManager[None]:
        """Turns the errors of the three methods above into ours."""
