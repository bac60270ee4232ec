"""Calls an embedding model for vectors of length one, and tells one model from another."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from citescout.core.errors import EncoderError
from citescout.core.protocols import Embeddings

_PROBE = "A model is known by its vector for this sentence, since its name may stay the same."
_SAME_MODEL = 0.995  # a cosine that allows for other processors and for noisy services
_ROUNDING = 0.002  # twice the most that half precision can move a squared length


class Embedder:
    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self.query = lru_cache(maxsize=256)(self._query)
        self.probe: NDArray[np.float32] = self.texts([_PROBE])[0]

    def made(self, probe: bytes) -> bool:
        """Whether a packed `probe` came from this model."""
        is_sound = bool(self.sound({0: probe}))
        return is_sound and bool(self.unpacked([probe])[0] @ self.probe >= _SAME_MODEL)

    def sound(self, vectors: Mapping[int, bytes]) -> dict[int, bytes]:
        """The packed vectors that have this model's dimensions, and a length of one."""
        size = len(packed(self.probe))
        whole = {key: vector for key, vector in vectors.items() if len(vector) == size}
        matrix = self.unpacked(whole.values())
        is_unit = abs(np.einsum("ij,ij->i", matrix, matrix) - 1) < _ROUNDING
        return dict(compress(whole.items(), is_unit))

    def unpacked(self, vectors: Collection[bytes]) -> NDArray[np.float32]:
        numbers = np.frombuffer(b"".join(vectors), np.float16)
        return numbers.reshape(len(vectors), len(self.probe)).astype(np.float32)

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
