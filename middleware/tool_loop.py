"""Bounds a single agent that searches and reads with its own tools, and numbers what it reads."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, ToolCall
from langgraph.runtime import Runtime

from citescout.core.passage import Passage
from citescout.evidence.previews import with_number
from citescout.llm.calls import Purpose, call_of, with_purpose
from citescout.llm.faults import NoReplyError
from citescout.llm.history import (
    call_id,
    code_has_planned,
    planned_by_code,
    replies_in,
    results_in,
)
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware
from citescout.middleware.question import current_turn, with_collection
from citescout.middleware.reporting import announce
from citescout.middleware.state import (
    QuestionState,
    Update,
    artifact_of,
    from_rows,
    passages_in,
    state_of,
    to_rows,
    update,
    warnings_in,
)
from citescout.prompts import Prompts


class ToolLoopMiddleware(StepsMiddleware):
    """Lets the model work for up to `max_calls` calls, then has it answer from what it has.

    An answer given without a look at the documents is dropped. Code then calls the
    `fallback_tool`, if there is one, with the question. `budget` is characters of evidence.
    """

    def __init__(
        self,
        node: str,
        prompts: Prompts,
        budget: int,
        *,
        max_calls: int,
        fallback_tool: str | None = None,
        cites_previews: bool = False,
    ) -> None:
        self._node = node
        self._prompts = prompts
        self._budget = budget
        self._max_calls = max_calls
        self._fallback_tool = fallback_tool
        self._cites_previews = cites_previews

    def before_model(self, state: QuestionState, runtime: Runtime[Any]) -> Update | None:
        """Parallel tools can't agree on numbers, so they label by id, and this relabels."""
        if not (results := results_in(state["messages"])):
            return None
        numbering, relabelled = _Numbering(), []
        for result in results:
            content, found = str(result.text), artifact_of(result)
            for passage in from_rows(found["read"]):
                number = numbering.of_read(passage, found.get("ids", []))
                content = with_number(content, passage, number)
            for passage in from_rows(found["seen"] if self._cites_previews else []):
                content = with_number(content, passage, numbering.of(passage))
            if content != result.text:
                relabelled.append(result.model_copy(update={"content": content}))

        evidence, seen = passages_in(results)
        room = self._budget - sum(len(passage.text) for passage in evidence)
        for passage in seen:
            if len(passage.text) <= room and not any(map(passage.overlaps, evidence)):
                evidence.append(passage)
                room -= len(passage.text)
        return update(
            messages=relabelled,
            sources=to_rows(numbering.sources),
            evidence=to_rows(evidence),
            rounds=[queries for r in results if (queries := artifact_of(r)["queries"])],
            warnings=warnings_in(results),
        )

    def steps(self, request: Request) -> Steps[Outcome]:
        state = state_of(request)
        if not code_has_planned(state["messages"]):
            if reply := (yield from self._models_own_step(request)):
                return Outcome(announce(self._node, reply))
            if self._fallback_tool and not state["evidence"]:
                arguments = {"queries": [current_turn(state)["query"]]}
                call = ToolCall(name=self._fallback_tool, args=arguments, id=call_id())
                return Outcome(announce(self._node, planned_by_code([call])))
        return Outcome((yield with_purpose(request, "answer")))

    def _models_own_step(self, request: Request) -> Steps[AIMessage | None]:
        """Its tool calls or its answer; `None` if code must take over."""
        messages, meter = state_of(request)["messages"], call_of(request).meter
        if len(replies_in(messages)) >= self._max_calls:
            meter.warn(f"The search was stopped after {self._max_calls} model calls.", partial=True)
            return None
        purpose: Purpose = "search_or_answer" if results_in(messages) else "search"
        try:
            reply = yield with_purpose(with_collection(request, self._prompts), purpose)
        except NoReplyError as reason:
            meter.warn_of("The search was stopped", reason, partial=True)
            return None
        if reply.tool_calls or purpose != "search":
            return reply
        stuck = self._fallback_tool is None
        meter.warn("The model didn't use its tools, so its reply was dropped.", partial=stuck)
        return None


class _Numbering:
    """Numbers passages as they are first shown. One that is then read keeps its number."""

    def __init__(self) -> None:
        self.sources: list[Passage] = []
        """The most that has been shown under each number."""
        self._numbers: dict[Passage, int] = {}

    def of(self, passage: Passage) -> int:
        if passage not in self._numbers:
            self.sources.append(passage)
            self._numbers[passage] = len(self.sources)
        return self._numbers[passage]

    def of_read(self, read: Passage, ids: Sequence[str]) -> int:
        """The number of a passage that it holds: of one that was asked for, if it holds several."""
        held = [
            (passage.id not in ids, passage != read, number)
            for passage, number in self._numbers.items()
            for shown in [self.sources[number - 1]]
            if read.overlaps(shown) and shown.text in read.text
        ]
        if held:
            *_, number = min(held)
            self._numbers[read], self.sources[number - 1] = number, read
        return self.of(read)
