"""The parts of an int8 ONNX graph that every transformer here shares.

A graph reads one sequence at a time. That needs no padding or mask, and keeps a text's result
from depending on its neighbours, as it would where a batch is quantised as a whole.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

FUSED = "com.microsoft"  # ONNX Runtime's own operators
_LARGEST_WEIGHT = 63  # at 127, sums of products overflow on x86 processors without VNNI


def quantised(weight: NDArray[Any]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """A dense layer's weights as whole numbers, and the scale of each output."""
    scale = np.maximum(np.abs(weight).max(axis=1), 1e-8) / _LARGEST_WEIGHT
    return np.rint(weight.T / scale).astype(np.int8), scale


class Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, NDArray[Any]], config: Mapping[str, Any]) -> None:
        self.weights = weights
        self.config = config
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def exact_dense(self, name: str, source: str) -> str:
        weight, bias = self.parameters(name)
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
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
        )

    def dense(self, name: str, source: str) -> str:
        weight, bias = self.parameters(name)
        return self.op("DynamicQuantizeMatMul", source, *quantised(weight), "", bias, domain=FUSED)

    def add_norm(self, name: str, source: str, skip: str) -> str:
        return self.norm(name, self.op("Add", source, skip))

    def norm(self, name: str, source: str) -> str:
        parameters, epsilon = self.parameters(f"{name}.LayerNorm"), self.config["layer_norm_eps"]
        return self.op("LayerNormalization", source, *parameters, epsilon=epsilon)

    def after_attention(self, name: str, seen: str, hidden: str) -> str:
        """The rest of a layer, given what its attention saw and what the layer was given."""
        seen = self.dense(f"{name}.attention.output.dense", seen)
        hidden = self.add_norm(f"{name}.attention.output", seen, hidden)
        wide = self.op("Gelu", self.dense(f"{name}.intermediate.dense", hidden), domain=FUSED)
        return self.add_norm(f"{name}.output", self.dense(f"{name}.output.dense", wide), hidden)

    def parameters(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return weight.astype(np.float32), bias.astype(np.float32)

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name
