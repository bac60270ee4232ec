"""Carries a run over its interrupts, by putting each waiting call to the user."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from inspect import isawaitable
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, Interrupt

from citescout.core.approval import AsyncApprove, WebCall, calls_in, decision
from citescout.llm.budget import WAITED

_Waiting = list[tuple[WebCall, list[dict[str, Any]]]]


class Resumption:
    """The `input` and `config` of a run's next leg. Most runs have only one."""

    def __init__(self, input: Any, config: RunnableConfig, approve: AsyncApprove | None) -> None:
        self.input = input
        self.config = config
        self._approve = approve
        self._waited = 0.0

    def resume(self, interrupts: Sequence[Interrupt]) -> bool:
        """Whether there is another leg to run."""
        if not interrupts or self._approve is None:
            return False
        with self._asking(interrupts) as waiting:
            for call, decisions in waiting:
                decisions.append(decision(call, self._approve(call)))
        return True

    async def aresume(self, interrupts: Sequence[Interrupt]) -> bool:
        if not interrupts or self._approve is None:
            return False
        with self._asking(interrupts) as waiting:
            for call, decisions in waiting:
                verdict = self._approve(call)
                decisions.append(decision(call, await verdict if isawaitable(verdict) else verdict))
        return True

    @contextmanager
    def _asking(self, interrupts: Sequence[Interrupt]) -> Iterator[_Waiting]:
        """Gives each call with the list that its decision belongs in, and stops the clock."""
        replies: dict[str, Any] = {each.id: {"decisions": []} for each in interrupts}
        waiting = [
            (call, replies[each.id]["decisions"])
            for each in interrupts
            for call in calls_in(each.value)
        ]
        started = time.time()
        yield sorted(waiting, key=lambda item: item[0].node)
        self._waited += time.time() - started
        self.input = Command(resume=replies)
        configurable = {**self.config["configurable"], WAITED: self._waited}
        self.config = {**self.config, "configurable": configurable}
