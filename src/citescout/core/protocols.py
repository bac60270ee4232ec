"""What users may plug in. LangChain's classes fit these, and the lower layers needn't import it."""

from typing import Any, Protocol


class Embeddings(Protocol):
    """What turns text into vectors. Every LangChain `Embeddings` is one."""

    def embed_documents(self, texts: list[str]) -> list[list[float]]: ...

    def embed_query(self, text: str) -> list[float]: ...


class Reranker(Protocol):
    """What scores pairs of a query and a text. Every LangChain `BaseCrossEncoder` is one."""

    def score(self, text_pairs: list[tuple[str, str]]) -> list[float]: ...


class ChatModel(Protocol):
    """A LangChain chat model."""

    def bind_tools(self, tools: Any) -> Any: ...
