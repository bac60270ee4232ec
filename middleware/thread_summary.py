"""deepagents' summarisation, cut at a question and with no history file."""

from collections.abc import Sequence
from typing import Any

from deepagents.backends.protocol import BackendProtocol, FileDownloadResponse, WriteResult
from deepagents.middleware.summarization import SummarizationMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AnyMessage
from langchain_core.messages.utils import convert_to_messages, count_tokens_approximately
from langchain_core.runnables import Runnable

from citescout.middleware.history import condensed, is_question


class ThreadSummaryMiddleware(SummarizationMiddleware):
    """Once a request passes `trigger` tokens, summarises all but the last two questions."""

    def __init__(
        self, model: BaseChatModel, summariser: Runnable[list[AnyMessage], str], *, trigger: int
    ) -> None:
        super().__init__(
            model,
            backend=_NoFiles(),
            trigger=("tokens", trigger),
            token_counter=_tokens_sent,
            trim_tokens_to_summarize=None,
            summarizer=summariser,
        )

    def _determine_cutoff_index(self, messages: list[AnyMessage]) -> int:
        questions = [i for i, message in enumerate(messages) if is_question(message)]
        return questions[-2] if len(questions) > 2 else 0

    def _build_new_messages_with_path(
        self, summary: str, file_path: str | None
    ) -> list[AnyMessage]:
        return super()._build_new_messages_with_path(summary, None)


class _NoFiles(BackendProtocol):
    """The thread keeps its whole history, and the model has no tool to open a copy of it."""

    def download_files(self, paths: list[str]) -> list[FileDownloadResponse]:
        return []

    def write(self, file_path: str, content: str) -> WriteResult:
        return WriteResult(path=file_path)


def _tokens_sent(messages: Any) -> int:
    stored: Sequence[Any] = convert_to_messages(messages)
    return count_tokens_approximately(condensed(stored))
