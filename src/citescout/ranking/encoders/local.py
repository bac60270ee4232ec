"""The embedders, the cross-encoders and the entailment model, loaded once for every thread."""

import os
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import cache
from itertools import islice
from typing import TypeVar, cast

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from citescout.core.errors import EncoderError
from citescout.core.progress import Progress, unwatched
from citescout.core.stopping import results_of
from citescout.ranking.encoders.catalogue import (
    CROSS_ENCODER,
    EMBEDDER,
    ENTAILMENT,
    ENTAILMENT_WITHOUT_ANLI,
    MULTILINGUAL_CROSS_ENCODER,
    MULTILINGUAL_EMBEDDER,
)
from citescout.ranking.encoders.download import GRAPH, TOKENIZER, Model, prepared

_REMEMBERED_PAIRS = 20_000
_HALVINGS = 2
_BREAK = re.compile(r"[\n。！？।]|[.!?] ")
_Loaded = TypeVar("_Loaded", bound="LocalEmbeddings | CrossEncoder")
_loaded: dict[Model, object] = {}
_loading = threading.Lock()


class Encoder:
    """One model, run on one core for each input, which is faster than all cores on a batch."""

    def __init__(self, model: Model) -> None:
        folder = prepared(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The graph is fused already, and the further fusions were measured to slow it down.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 3
        try:
            tokenizer = Tokenizer.from_file(folder / TOKENIZER)
            self.session = onnxruntime.InferenceSession(
                folder / GRAPH, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors have no narrower common base
            raise EncoderError(f"The model in {folder} is damaged; delete that folder.") from error
        tokenizer.padding = None
        tokenizer.truncation = Truncation(model.max_tokens)
        self._tokenizer = tokenizer.compile()

    def inputs(self, *texts: str) -> dict[str, NDArray[np.int64]]:
        """What the session takes for one text, or for a pair."""
        clean = [text.encode(errors="replace").decode() for text in texts]
        encoding = self._tokenizer.encode(clean if len(clean) > 1 else clean[0])
        return {
            "ids": np.array([encoding.ids], np.int64),
            "types": np.array([encoding.type_ids], np.int64),
        }

    def run(self, *texts: str) -> NDArray[np.float32]:
        return np.ravel(self.session.run(None, self.inputs(*texts))[0])


class LocalEmbeddings:
    def __init__(self, model: Model = EMBEDDER) -> None:
        self._encoder = Encoder(model)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return results_of([workers().submit(self.embed_query, text) for text in texts])

    def embed_query(self, text: str) -> list[float]:
        vector: list[float] = self._encoder.run(text).tolist()
        return vector


class CrossEncoder:
    """Reads a query and a text together. No pair is scored twice, even by racing threads."""

    def __init__(self, model: Model = CROSS_ENCODER) -> None:
        self.encoder = Encoder(model)
        self._pairs: OrderedDict[tuple[str, str], Future[NDArray[np.float32]]] = OrderedDict()
        self._lock = threading.Lock()

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Logits, from about -11 for an unrelated text to about 11 for a plain answer."""
        return [logits[0] for logits in self.logits([(query, text) for text in texts])]

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """For each pair, the logit of each of the model's labels."""
        with self._lock:
            results = [self._result(*pair) for pair in pairs]
        try:
            return [logits.tolist() for logits in results_of(results)]
        except CancelledError:  # another question wanted the same pair, and was stopped
            return self.logits(pairs)

    def knows(self, word: str) -> bool:
        """Whether its vocabulary has the word as one token."""
        return self.encoder.inputs(word)["ids"].size == self.encoder.inputs("a")["ids"].size

    def forget(self) -> None:
        """Drop the remembered pairs, as a measurement of speed must."""
        with self._lock:
            self._pairs.clear()

    def _result(self, query: str, text: str) -> Future[NDArray[np.float32]]:
        result = self._pairs.pop((query, text), None)
        if result is None or result.cancelled():
            result = workers().submit(self.encoder.run, query, text)
        self._pairs[query, text] = result
        if len(self._pairs) > _REMEMBERED_PAIRS:
            self._pairs.popitem(last=False)
        return result


class WindowedCrossEncoder(CrossEncoder):
    """Scores a long text by its best part: a passage of Chinese has twice the tokens that fit."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._max_tokens = model.max_tokens

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        windows = [self._windows(query, text, _HALVINGS) for text in texts]
        logits = iter(super().score(query, [window for each in windows for window in each]))
        return [max(islice(logits, len(each))) for each in windows]

    def _windows(self, query: str, text: str, halvings: int) -> list[str]:
        if not halvings or self.encoder.inputs(query, text)["ids"].size < self._max_tokens:
            return [text]
        middle = len(text) // 2
        ends = (found.end() for found in _BREAK.finditer(text, middle // 2, middle * 3 // 2))
        cut = min(ends, key=lambda end: abs(end - middle), default=middle)
        halves = text[:cut], text[cut:]
        return [window for half in halves for window in self._windows(query, half, halvings - 1)]


def embeddings(progress: Progress = unwatched) -> LocalEmbeddings:
    return _shared(LocalEmbeddings, EMBEDDER, progress)


def cross_encoder(progress: Progress = unwatched) -> CrossEncoder:
    return _shared(CrossEncoder, CROSS_ENCODER, progress)


def multilingual_embeddings(progress: Progress = unwatched) -> LocalEmbeddings:
    return _shared(LocalEmbeddings, MULTILINGUAL_EMBEDDER, progress)


def multilingual_cross_encoder(progress: Progress = unwatched) -> CrossEncoder:
    return _shared(WindowedCrossEncoder, MULTILINGUAL_CROSS_ENCODER, progress)


def entailment(progress: Progress = unwatched) -> CrossEncoder:
    """Reads a premise and a claim. Its labels are entailment, neutral and contradiction."""
    return _shared(CrossEncoder, ENTAILMENT, progress)


def entailment_without_anli(progress: Progress = unwatched) -> CrossEncoder:
    """Its labels are contradiction, entailment and neutral."""
    return _shared(CrossEncoder, ENTAILMENT_WITHOUT_ANLI, progress)


@cache
def workers() -> ThreadPoolExecutor:
    """One thread a core, so that parallel searchers queue instead of crowding each other."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(cores, thread_name_prefix="encoder")


def _shared(
    kind: Callable[[Model], _Loaded], model: Model, progress: Progress = unwatched
) -> _Loaded:
    if model not in _loaded:
        prepared(model, progress)  # outside the lock, or other models would wait for the download
    with _loading:
        if model not in _loaded:
            _loaded[model] = kind(model)
        return cast(_Loaded, _loaded[model])
