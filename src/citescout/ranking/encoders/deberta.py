"""Writes a DeBERTa-v3 classifier's published weights as an int8 ONNX graph.

It differs from BERT in its attention. Tokens have no positions of their own: each pair of tokens
gets two more scores, which depend on how far apart they are (He et al., 2021).
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from citescout.ranking.encoders.graph import FUSED, Graph, quantised


def build(weights: Mapping[str, NDArray[Any]], config: Mapping[str, Any]) -> bytes:
    """A model from `ids`, of shape (1, tokens), to the logit of each label."""
    graph = _Deberta({name.removeprefix("deberta."): w for name, w in weights.items()}, config)
    hidden = graph.embeddings()
    for n in range(config["num_hidden_layers"]):
        hidden = graph.layer(f"encoder.layer.{n}", hidden)
    first = graph.op("Gather", hidden, _ints(0), axis=1)
    pooled = graph.op("Gelu", graph.exact_dense("pooler.dense", first), domain=FUSED)
    return graph.serialise(graph.exact_dense("classifier", pooled))


class _Deberta(Graph):
    def __init__(self, weights: Mapping[str, NDArray[Any]], config: Mapping[str, Any]) -> None:
        super().__init__(weights, config)
        self._heads: int = config["num_attention_heads"]
        self._scale = float(3 * config["hidden_size"] / self._heads) ** -0.5

        table = weights["encoder.rel_embeddings.weight"].astype(np.float32)
        gain, shift = self.parameters("encoder.LayerNorm")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + config["layer_norm_eps"])
        self._distances = (table - table.mean(axis=1, keepdims=True)) / spread * gain + shift

        # A short text has only the middle rows of that table, so the others are never multiplied.
        tokens = self.op("Shape", "ids", start=1)
        corner = _ints(0, 0), self.op("Concat", tokens, tokens, axis=0)
        rows = self.op("Slice", _buckets(config), *corner)
        low, high = (self.op(end, rows, keepdims=0) for end in ("ReduceMin", "ReduceMax"))
        self._used = [
            self.op("Reshape", end, _ints(1))
            for end in (low, self.op("Add", high, np.array(1, np.int32)))
        ]
        rows = self.op("Sub", rows, low)
        self._by_query, self._by_key = (
            self.op("Expand", each, _ints(1, self._heads, 1, 1))
            for each in (rows, self.op("Transpose", rows))
        )

    def embeddings(self) -> str:
        table = self.weights["embeddings.word_embeddings.weight"]  # half of all the weights
        scale = np.maximum(np.abs(table).max(axis=1, keepdims=True).astype(np.float32), 1e-8) / 127
        words = self.op("Gather", np.rint(table / scale).astype(np.int8), "ids")
        words = self.op("Cast", words, to=TensorProto.FLOAT)
        return self.norm("embeddings", self.op("Mul", words, self.op("Gather", scale, "ids")))

    def layer(self, name: str, hidden: str) -> str:
        names = [f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = (self.dense(each, hidden) for each in names)
        from_keys = self._distance_scores(key, names[0], self._by_key)
        bias = self.op(
            "Add",
            self._distance_scores(query, names[1], self._by_query),
            self.op("Transpose", from_keys, perm=[0, 1, 3, 2]),
        )
        seen = self.op(
            "MultiHeadAttention",
            *(query, key, value, "", "", bias),
            domain=FUSED,
            num_heads=self._heads,
            scale=self._scale,
        )
        return self.after_attention(name, seen, hidden)

    def dense(self, name: str, source: str) -> str:
        """Scales each token by itself, or a few huge values would round all others to nothing."""
        weight, bias = self.parameters(name)
        largest = self.op("ReduceMax", self.op("Abs", source), axes=[-1])
        scaled = self.op("Div", source, largest)
        product = self.op("DynamicQuantizeMatMul", scaled, *quantised(weight), domain=FUSED)
        return self.op("Add", self.op("Mul", product, largest), bias)

    def _distance_scores(self, tokens: str, projection: str, rows: str) -> str:
        """For each head, each token's score for its distance from every other."""
        weight, bias = self.parameters(projection)
        table = (self._distances @ weight.T + bias) * self._scale
        table = table.reshape(len(table), self._heads, -1).transpose(1, 2, 0).astype(np.float32)
        used = self.op("Slice", table, *self._used, np.array([2], np.int32))
        split = self.op("Reshape", tokens, _ints(0, 0, self._heads, -1))
        scores = self.op("MatMul", self.op("Transpose", split, perm=[0, 2, 1, 3]), used)
        return self.op("GatherElements", scores, rows, axis=3)


def _buckets(config: Mapping[str, Any]) -> NDArray[np.int32]:
    """The row of the table for each two positions: exact when near, logarithmic when far."""
    span, longest = config["position_buckets"], config["max_position_embeddings"]
    near = span // 2
    apart = np.subtract.outer(np.arange(longest), np.arange(longest))
    steps = np.log(np.maximum(np.abs(apart), near) / near) / np.log((longest - 1) / near)
    far = np.sign(apart) * (np.ceil(steps * (near - 1)) + near)
    rows = np.where(np.abs(apart) <= near, apart, far) + span
    return np.asarray(rows.clip(0, 2 * span - 1), np.int32)


def _ints(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)
