"""Runs an agent under a watch, and says what could not be seen of it."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace

from feedback_lab.calls.gateway import Gateway
from feedback_lab.calls.own import hook
from feedback_lab.calls.own.watch import Place, Watch
from feedback_lab.calls.timeline import if_known
from feedback_lab.errors import EpisodeError
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model, Price
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Reply

# The classes of error that libraries raise for a reply that they cannot use.
_ABOUT_A_REPLY = re.compile(r"JSONDecode|Validation|Pars(e|er|ing)|Incomplete|FinishReason|ModelBehavior|Refusal")
_IF_A_WRONG_ANSWER = "If that means a wrong answer, catch it and return the text, which makes it a failed attempt"
_REUSE = "To keep its answers until you change its `version`, set reuse_answers = true in its [model] table."


class AgentRuns:
    def __init__(self, gateway: Gateway, prices: Mapping[str, Price]) -> None:
        self._gateway, self._memory, self._prices = gateway, gateway.memory, prices
        self._metered: dict[str, bool] = {}
        self.changed: set[str] = set()
        """The identities of the agents that did something else than in the last run, on the same prompt."""

    def through(self, gateway: Gateway) -> "AgentRuns":
        runs = AgentRuns(gateway, self._prices)
        runs._metered = self._metered
        return runs

    async def is_metered(self, agent: Model) -> bool:
        """Whether all its calls were seen when it last ran. The budget then holds each of them, and not the agent."""
        if agent.identity not in self._metered:
            self._metered[agent.identity] = bool(await self._memory.recall(f"metered {agent.identity}"))
        return self._metered[agent.identity]

    async def run(self, call: Call, work: Callable[[], Awaitable[Reply]], before_a_call: Callable[[], None]) -> Reply:
        place = Place(call.task, call.repeat, call.role, call.attempt, call.sample)
        watch = Watch(
            place, self._gateway.reply, self._prices, call.model.price, before_a_call, is_a_trial=self._memory.reruns
        )
        hook.install()
        try:
            reply = await watch.over(work)
        except EpisodeError as error:
            kinds = " ".join(kind.__name__ for kind in type(error.__cause__).__mro__)
            if not (watch.calls and _ABOUT_A_REPLY.search(kinds)):
                raise
            if watch.last_stop() == "done":
                raise EpisodeError(f"{error}. {_IF_A_WRONG_ANSWER}") from None
            # A reply that was cut off or refused is a result of the experiment.
            reply = Reply("")
        own_work = watch.own_work.used()
        if watch.calls:
            is_the_last_reply = reply.text.strip() in ("", watch.calls[-1].exchange.reply.strip())
            stop = watch.last_stop() if reply.stop == "done" and is_the_last_reply else reply.stop
            # What the agent says of its usage would count the same calls again.
            reply = Reply(
                reply.text, stop, state=reply.state, estimated=bool(watch.missed), own_calls=tuple(watch.calls)
            )
        await self._take_note(call, watch, reply)
        seconds = await self._seconds(call, watch, reply)
        with_tools = reply.seconds if not watch.calls or seconds is None else seconds + own_work
        return replace(reply, seconds=seconds, seconds_with_tools=with_tools)

    async def _seconds(self, call: Call, watch: Watch, reply: Reply) -> float | None:
        """Those of the calls that were seen, or with none, those of the whole run."""
        if watch.calls:
            return if_known((await watch.timing(self._memory, call.model.identity))[1])
        if getattr(call.model.function, "calls_no_model", False):
            return 0.0
        if reply.seconds is None or call.model.reuse_answers or not self._memory.reruns:
            return reply.seconds
        return await self._memory.first_timing(digest([_name_in_any_run(call), reply.text]), reply.seconds, call.task)

    async def _take_note(self, call: Call, watch: Watch, reply: Reply) -> None:
        agent, memory, is_metered = call.model, self._memory, bool(watch.calls and not watch.missed)
        if is_metered != await self.is_metered(agent):
            self._metered[agent.identity] = is_metered
            await memory.remember(f"metered {agent.identity}", is_metered)
        if agent.reuse_answers or not memory.reruns:
            return
        is_free = (reply.billed and reply.cost == 0) or getattr(agent.function, "calls_no_model", False)
        if not (is_metered or is_free):
            await memory.warn(agent.id, _unseen(agent, watch, reply))
        name = _name_in_any_run(call)
        requests, answer = digest(sorted(each.key for each in watch.calls)), digest(reply.text)
        if (before := await memory.recall(name)) != [requests, answer]:
            await memory.remember(name, [requests, answer])
            if isinstance(before, list):
                self.changed.add(agent.identity)
                if before[0] != requests:
                    await memory.warn(agent.id, _differing(agent))


def _name_in_any_run(call: Call) -> str:
    # Without the states, in which a framework may keep ids that are new in each run.
    return replace(call, request=replace(call.request, states=())).key_under(call.model.identity)


def _unseen(agent: Model, watch: Watch, reply: Reply) -> str:
    seen = (
        f"Some model calls of {agent.id} were not seen, since {watch.missed}."
        if watch.missed
        else f"{agent.id} answered with no model call that we could see."
    )
    cost = "Its cost is unknown, and any" if reply.estimated or (reply.cost is None and not agent.price) else "Any"
    return f"{seen} {cost} such calls are paid for again in every run. {_REUSE}"


def _differing(agent: Model) -> str:
    return (
        f"{agent.id} sent other requests than in the last run, so they were paid for again. That is right after an "
        f"edit. Otherwise its prompts hold something that varies, such as the time. {_REUSE}"
    )
