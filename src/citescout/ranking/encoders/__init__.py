"""Small local models on ONNX Runtime. The modules here are slow to import: do it on first use."""

from typing import Protocol


class Embeddings(Protocol):
    """What turns text into vectors. Every LangChain `Embeddings` is one."""

    def embed_documents(self, texts: list[str]) -> list[list[float]]: ...

    def embed_query(self, text: str) -> list[float]: ...
