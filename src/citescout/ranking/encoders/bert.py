"""Writes a BERT's published weights as an int8 ONNX graph, with no need for torch."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from citescout.ranking.encoders.graph import FUSED, Graph

Head = Literal["embedding", "score"]
"""The mean of the token vectors, or a classifier's logits."""


def build(weights: Mapping[str, NDArray[Any]], config: Mapping[str, Any], head: Head) -> bytes:
    """A model from `ids` and `types`, both of shape (1, tokens), to `output`."""
    if config["model_type"] in ("roberta", "xlm-roberta"):
        weights = _from_roberta(weights, config)
    graph = _Bert({name.removeprefix("bert."): w for name, w in weights.items()}, config)
    hidden = graph.embeddings()
    layers = config["num_hidden_layers"]
    for n in range(layers):
        # A classifier reads only the first token, so its last layer can skip the others.
        hidden = graph.layer(f"encoder.layer.{n}", hidden, head == "score" and n == layers - 1)
    if head == "score":
        pooled = graph.op("Tanh", graph.exact_dense("pooler.dense", hidden))
        return graph.serialise(graph.exact_dense("classifier", pooled))
    return graph.serialise(graph.op("ReduceMean", hidden, axes=[1]))


def _from_roberta(
    weights: Mapping[str, NDArray[Any]], config: Mapping[str, Any]
) -> dict[str, NDArray[Any]]:
    """RoBERTa is BERT under other names, with positions that start after the padding token's."""
    names = {"roberta.": "", "classifier.dense": "pooler.dense", ".out_proj": ""}
    renamed = dict(weights)
    for old, new in names.items():
        renamed = {name.replace(old, new): weight for name, weight in renamed.items()}
    positions = "embeddings.position_embeddings.weight"
    return renamed | {positions: renamed[positions][config["pad_token_id"] + 1 :]}


class _Bert(Graph):
    def embeddings(self) -> str:
        table = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        words = self.op("Cast", self.op("Gather", table, "ids"), to=TensorProto.FLOAT)
        types = self.op("Gather", self.weights["embeddings.token_type_embeddings.weight"], "types")
        positions = self.op(
            "Slice",
            self.weights["embeddings.position_embeddings.weight"],
            np.array([0], np.int64),
            self.op("Shape", "ids", start=1),
        )
        return self.add_norm("embeddings", words, self.op("Add", types, positions))

    def layer(self, name: str, hidden: str, first_token_only: bool) -> str:
        query, key, value = (
            self.dense(f"{name}.attention.self.{part}", hidden)
            for part in ("query", "key", "value")
        )
        if first_token_only:
            first = np.array([0], np.int64)
            query, hidden = (self.op("Gather", x, first, axis=1) for x in (query, hidden))
        heads = self.config["num_attention_heads"]
        seen = self.op("MultiHeadAttention", query, key, value, domain=FUSED, num_heads=heads)
        return self.after_attention(name, seen, hidden)
