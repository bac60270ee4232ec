"""Someone's own reranker, such as a hosted service."""

from collections.abc import Sequence
from functools import lru_cache

from citescout.core.passage import Passage
from citescout.core.protocols import Reranker
from citescout.documents.readable import readable


class OwnReranker:
    """Its scores have a scale of their own, so only their order is used."""

    def __init__(self, reranker: Reranker) -> None:
        self._reranker = reranker
        self._scores = lru_cache(maxsize=256)(self._call)  # a question repeats its searches
        self.trouble = ""
        """Why it failed. It isn't called again until this is cleared."""

    def scores(self, query: str, passages: Sequence[Passage]) -> dict[Passage, float] | None:
        if self.trouble or not passages:
            return None
        try:
            scores = self._scores(query, tuple(map(readable, passages)))
        except Exception as error:  # noqa: BLE001 - each provider raises errors of its own
            self.trouble = f"It failed: {str(error).rstrip('.') or type(error).__name__}."
            return None
        return dict(zip(passages, scores, strict=True))

    def _call(self, query: str, texts: tuple[str, ...]) -> list[float]:
        scores = list(map(float, self._reranker.score([(query, text) for text in texts])))
        if len(scores) != len(texts):
            raise ValueError(f"it gave {len(scores)} scores for {len(texts)} passages")
        return scores
