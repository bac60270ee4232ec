"""Writes a BERT's published weights as an int8 ONNX graph, with no need for torch.

The graph reads one sequence at a time. That needs no padding or mask, and keeps a text's result
from depending on its neighbours, as it would where a batch is quantised as a whole.
"""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Head = Literal["embedding", "score"]
"""The mean of the token vectors, or a classifier's logit."""

_FUSED = "com.microsoft"  # ONNX Runtime's own operators
_LARGEST_WEIGHT = 63  # at 127, sums of products overflow on x86 processors without VNNI


def build(weights: Mapping[str, NDArray[Any]], config: Mapping[str, Any], head: Head) -> bytes:
    """A model from `ids` and `types`, both of shape (1, tokens), to `output`."""
    graph = _Graph({name.removeprefix("bert."): w for name, w in weights.items()}, config)
    hidden = graph.embeddings()
    layers = config["num_hidden_layers"]
    for n in range(layers):
        # A classifier reads only the first token, so its last layer can skip the others.
        hidden = graph.layer(f"encoder.layer.{n}", hidden, head == "score" and n == layers - 1)
    if head == "score":
        pooled = graph.op("Tanh", graph.exact_dense("pooler.dense", hidden))
        return graph.serialise(graph.exact_dense("classifier", pooled))
    return graph.serialise(graph.op("ReduceMean", hidden, axes=[1]))


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, NDArray[Any]], config: Mapping[str, Any]) -> None:
        self._weights = weights
        self._config = config
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def embeddings(self) -> str:
        table = self._weights["embeddings.word_embeddings.weight"].astype(np.float16)
        words = self.op("Cast", self.op("Gather", table, "ids"), to=TensorProto.FLOAT)
        types = self.op("Gather", self._weights["embeddings.token_type_embeddings.weight"], "types")
        positions = self.op(
            "Slice",
            self._weights["embeddings.position_embeddings.weight"],
            np.array([0], np.int64),
            self.op("Shape", "ids", start=1),
        )
        return self._add_norm("embeddings", words, self.op("Add", types, positions))

    def layer(self, name: str, hidden: str, first_token_only: bool) -> str:
        query, key, value = (
            self._dense(f"{name}.attention.self.{part}", hidden)
            for part in ("query", "key", "value")
        )
        if first_token_only:
            first = np.array([0], np.int64)
            query, hidden = (self.op("Gather", x, first, axis=1) for x in (query, hidden))
        heads = self._config["num_attention_heads"]
        seen = self.op("MultiHeadAttention", query, key, value, domain=_FUSED, num_heads=heads)
        seen = self._dense(f"{name}.attention.output.dense", seen)
        hidden = self._add_norm(f"{name}.attention.output", seen, hidden)
        wide = self.op("Gelu", self._dense(f"{name}.intermediate.dense", hidden), domain=_FUSED)
        return self._add_norm(f"{name}.output", self._dense(f"{name}.output.dense", wide), hidden)

    def exact_dense(self, name: str, source: str) -> str:
        weight, bias = self._parameters(name)
        return self.op("Add", self.op("MatMul", source, weight.T), bias)

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def serialise(self, result: str) -> bytes:
        describe = helper.make_tensor_value_info
        graph = helper.make_graph(
            [*self._nodes, helper.make_node("Identity", [result], ["output"])],
            "bert",
            [describe(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "types")],
            [describe("output", TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
        )

    def _dense(self, name: str, source: str) -> str:
        weight, bias = self._parameters(name)
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-8) / _LARGEST_WEIGHT
        rounded = np.rint(weight.T / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", source, rounded, scale, "", bias, domain=_FUSED)

    def _add_norm(self, name: str, source: str, skip: str) -> str:
        total, epsilon = self.op("Add", source, skip), self._config["layer_norm_eps"]
        parameters = self._parameters(f"{name}.LayerNorm")
        return self.op("LayerNormalization", total, *parameters, epsilon=epsilon)

    def _parameters(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name
