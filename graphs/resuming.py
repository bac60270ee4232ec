"""Carries a run over its interrupts, by putting each waiting call to the user."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from inspect import isawaitable
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, Interrupt

from citescout.core.approval import PAUSED, AsyncApprove, WebCall, calls_in, decision
from citescout.core.errors import UsageError
from citescout.llm.budget import WAITED

_Waiting = list[tuple[WebCall, list[dict[str, Any]]]]


class Resumption:
    """The `input` and `config` with which a run starts, and then goes on after each pause."""

    def __init__(self, input: Any, config: RunnableConfig, approve: AsyncApprove | None) -> None:
        self.input = input
        self.config = config
        self.is_due = True
        """Whether there is more to run."""
        self._approve = approve
        self._waited = 0.0

    def resume(self, interrupts: Sequence[Interrupt]) -> None:
        if approve := self._approver(interrupts):
            with self._asking(interrupts) as waiting:
                for call, decisions in waiting:
                    decisions.append(decision(call, approve(call)))

    async def aresume(self, interrupts: Sequence[Interrupt]) -> None:
        if approve := self._approver(interrupts):
            with self._asking(interrupts) as waiting:
                for call, decisions in waiting:
                    given = approve(call)
                    decisions.append(decision(call, await given if isawaitable(given) else given))

    def _approver(self, interrupts: Sequence[Interrupt]) -> AsyncApprove | None:
        """`None` if the run has ended."""
        self.is_due = bool(interrupts)
        if interrupts and self._approve is None:
            raise UsageError(PAUSED)
        return self._approve if interrupts else None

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
