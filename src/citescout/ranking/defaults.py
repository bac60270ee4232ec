"""The default models, a pair for English and a pair for every other language."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from citescout.core.errors import EncoderError
from citescout.core.progress import Progress, unwatched
from citescout.core.protocols import Embeddings

if TYPE_CHECKING:
    from citescout.ranking.encoders.local import CrossEncoder

_Model = TypeVar("_Model")


class Defaults:
    """An embedder and a cross-encoder, each loaded when it is first needed."""

    def __init__(self, *, multilingual: bool) -> None:
        self._multilingual = multilingual
        self._cross_encoder: CrossEncoder | None = None
        self._failure = ""
        self._lock = threading.Lock()

    @property
    def why_no_cross_encoder(self) -> str:
        return "" if self._cross_encoder else self._failure

    def embeddings(self, progress: Progress = unwatched) -> Embeddings:
        from citescout.ranking.encoders import local

        load = local.multilingual_embeddings if self._multilingual else local.embeddings
        return self._load(lambda: load(progress))

    def cross_encoder(self, progress: Progress = unwatched) -> "CrossEncoder | None":
        from citescout.ranking.encoders import local

        if self._cross_encoder is None:
            load = local.multilingual_cross_encoder if self._multilingual else local.cross_encoder
            with suppress(EncoderError):  # `why_no_cross_encoder` tells of it
                self._cross_encoder = self._load(lambda: load(progress))
        return self._cross_encoder

    def _load(self, load: Callable[[], _Model]) -> _Model:
        with self._lock:
            if not self._failure:  # one failed download is enough to wait for
                try:
                    return load()
                except EncoderError as error:
                    self._failure = str(error)
        raise EncoderError(self._failure)
