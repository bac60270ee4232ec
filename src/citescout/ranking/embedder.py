"""Calls an embedding model for vectors of length one, and tells one model from another."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from citescout.core.errors import EncoderError
from citescout.core.protocols import Embeddings

_PROBE = "A model is known by its vector for this sentence, since its name may stay the same."
_SAME_MODEL = 0.995  # a cosine that allows for other processors and for noisy services


class Embedder:
    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self.query = lru_cache(maxsize=256)(self._query)
        self.probe: NDArray[np.float32] = self.texts([_PROBE])[0]

    def made(self, probe: bytes) -> bool:
        """Whether a packed `probe` came from this model."""
        other = np.frombuffer(probe, np.float16)
        return other.shape == self.probe.shape and bool(other @ self.probe >= _SAME_MODEL)

    def texts(self, texts: list[str]) -> NDArray[np.float32]:
        with _calling_the_model():
            vectors = np.array(self._embeddings.embed_documents(texts), np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts):
                raise ValueError(f"it gave {len(vectors)} vectors for {len(texts)} texts")
        return _unit(vectors)

    def _query(self, query: str) -> NDArray[np.float32]:
        with _calling_the_model():
            return _unit(np.array(self._embeddings.embed_query(query), np.float32))


def packed(vector: NDArray[np.float32]) -> bytes:
    return vector.astype(np.float16).tobytes()


@contextmanager
def _calling_the_model() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each provider raises errors of its own
        raise EncoderError(f"The embedding model failed: {str(error).rstrip('.')}.") from error


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return np.asarray(vectors / lengths, np.float32)
