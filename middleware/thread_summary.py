"""deepagents' summarisation, cut at a question and with no history file."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

from deepagents.backends.protocol import BackendProtocol, FileDownloadResponse, WriteResult
from deepagents.middleware.summarization import (
    SummarizationMiddleware,
    SummarizationState,
)
from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import AnyMessage
from langchain_core.messages.utils import convert_to_messages, count_tokens_approximately
from langchain_core.runnables import RunnableLambda

from citescout.documents.scope import Scope
from citescout.llm.history import condensed, has_other_scopes, in_scope, is_question
from citescout.llm.steps import Request
from citescout.middleware._steps import AsyncHandler, Handler, Result
from citescout.middleware.state import state_of
from citescout.threads.archive import KEPT, empty_archive

QUESTIONS_KEPT = 2
MOST_QUESTIONS = 30
"""However short they are, since only what has been summarised can be left unread."""
_UNSUMMARISED = 5

Summariser = Callable[[Request, Sequence[AnyMessage]], str]
"""Takes the request that is too long, and those of its messages that are to go."""


class ThreadSummaryMiddleware(AgentMiddleware[Any, Any, Any]):
    """Condenses the earlier turns. Past `trigger` tokens, summarises all but the last two.

    Past `MOST_QUESTIONS`, it summarises all but those that the archive would keep anyway.
    """

    state_schema = SummarizationState

    def __init__(self, summariser: Summariser, trigger: int, scope: Scope) -> None:
        self._summariser = summariser
        self._trigger = trigger
        self._scope = scope.identity

    def wrap_model_call(self, request: Request, handler: Handler) -> Result:
        if self._has_other_scopes(request):
            return handler(self._without_summary(request))
        return self._for(request).wrap_model_call(request, lambda r: handler(_condensed(r)))

    async def awrap_model_call(self, request: Request, handler: AsyncHandler) -> Result:
        if self._has_other_scopes(request):
            return await handler(self._without_summary(request))
        return await self._for(request).awrap_model_call(request, lambda r: handler(_condensed(r)))

    def _has_other_scopes(self, request: Request) -> bool:
        archived = state_of(request).get("archive", empty_archive())["scopes"]
        is_mixed = bool(self._scope) and any(scope != self._scope for scope in archived)
        return is_mixed or has_other_scopes(request.messages, self._scope)

    def _without_summary(self, request: Request) -> Request:
        """A summary may retell what this scope can't see, so only the last few turns are sent."""
        messages = in_scope(request.messages, self._scope)
        questions = [i for i, message in enumerate(messages) if is_question(message)]
        return request.override(messages=condensed(messages[questions[-_UNSUMMARISED:][0] :]))

    def _for(self, request: Request) -> SummarizationMiddleware:
        """It keeps a fixed number of messages, so each request gets one that cuts at a question."""
        earlier = cast(SummarizationState, request.state).get("_summarization_event")
        summarised = earlier["cutoff_index"] if earlier else 0
        rest = request.messages[summarised:]
        questions = [i for i, message in enumerate(rest) if is_question(message)]
        is_many = len(questions) > MOST_QUESTIONS and _tokens_sent(rest) < self._trigger
        kept = KEPT if is_many else QUESTIONS_KEPT
        cut = questions[-kept] if len(questions) > kept else -1
        return SummarizationMiddleware(
            request.model,
            backend=_NoFiles(),
            trigger=("tokens", 1 if is_many else self._trigger),
            keep=("messages", len(rest) - cut),
            token_counter=_tokens_sent,
            trim_tokens_to_summarize=None,
            summarizer=RunnableLambda(partial(self._summariser, request), name="summariser"),
        )


class _NoFiles(BackendProtocol):
    """The thread keeps its whole history, and the model has no tool to open a copy of it."""

    def download_files(self, paths: list[str]) -> list[FileDownloadResponse]:
        return []

    def write(self, file_path: str, content: str) -> WriteResult:
        return WriteResult(path=file_path)


def _condensed(request: Request) -> Request:
    return request.override(messages=condensed(request.messages))


def _tokens_sent(messages: Any) -> int:
    return count_tokens_approximately(condensed(convert_to_messages(messages)))
