"""One call to a model, and the key that it is stored under."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from feedback_lab.models.model import Model
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Request, Role

# Arms that share a call each work out its key.
_recent_digest = lru_cache(maxsize=256)(digest)


@dataclass(frozen=True)
class Call:
    task: str
    repeat: int
    role: Role
    attempt: int
    """0 for the judge, whose verdict on an answer must not depend on when it was given."""
    sample: int
    """Tells apart identical requests that one component makes on purpose."""
    model: Model
    request: Request

    @cached_property
    def key(self) -> str:
        """Users' paid calls are filed under this, so a change to it needs a migration."""
        return self.key_under(self.model.identity + self.model.this_run)

    def capped(self, output_cap: int | None) -> "Call":
        """With a limit on the reply's tokens, which is no part of its key."""
        if output_cap == self.request.output_cap:
            return self
        return replace(self, request=replace(self.request, output_cap=output_cap))

    def key_under(self, identity: str) -> str:
        messages = tuple([(message["role"], message["content"]) for message in self.request.messages])
        place = self.task, self.repeat, self.role, self.attempt, self.sample
        # A call without states has the key that it had before there were any.
        states = [self.request.states] if any(each is not None for each in self.request.states) else []
        parts = place, identity, messages, self.request.schema, *states
        if extras := self.request.extras():
            return digest([parts, extras])
        return digest(parts) if states or self.request.schema is not None else _recent_digest(parts)
