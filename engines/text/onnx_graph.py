"""BERT's layers as an ONNX graph with 8-bit weights, built from the checkpoint in a second and without torch."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from engines.text.adapter import Vectors

_FUSED = "com.microsoft"


def bert_graph(config: dict[str, Any], weight: Callable[[str], Vectors]) -> bytes:
    """From the embeddings of texts of one length (texts × tokens × width) to the last layer's vectors."""
    graph = _Graph(config, weight)
    hidden = graph.node("LayerNormalization", "embedded", *graph.norm("embeddings"), epsilon=graph.epsilon)
    for layer in range(config["num_hidden_layers"]):
        hidden = graph.layer(hidden, f"encoder.layer.{layer}")
    return graph.serialized(hidden)


def summing_graph(width: int) -> bytes:
    """One layer whose weights are all 1, which gives the largest 8-bit products that there can be."""
    weights = {"sum.weight": np.ones((width, width), np.float32), "sum.bias": np.zeros(width, np.float32)}
    graph = _Graph({"num_attention_heads": 1, "layer_norm_eps": 0}, weights.__getitem__)
    return graph.serialized(graph.linear("embedded", "sum"))


class _Graph:
    def __init__(self, config: dict[str, Any], weight: Callable[[str], Vectors]) -> None:
        self.heads = config["num_attention_heads"]
        self.epsilon = config["layer_norm_eps"]
        self.weight = weight
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def layer(self, hidden: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        together = self.linear(hidden, *parts)
        self.nodes.append(helper.make_node("Split", [together], parts, axis=2))
        attended = self.node("MultiHeadAttention", *parts, num_heads=self.heads, domain=_FUSED)
        hidden = self.residual(hidden, attended, f"{name}.attention.output")
        inner = self.node("Gelu", self.linear(hidden, f"{name}.intermediate.dense"), domain=_FUSED)
        return self.residual(hidden, inner, f"{name}.output")

    def residual(self, hidden: str, update: str, name: str) -> str:
        update = self.linear(update, f"{name}.dense")
        return self.node("LayerNormalization", self.node("Add", update, hidden), *self.norm(name), epsilon=self.epsilon)

    def linear(self, value: str, *names: str) -> str:
        """Linear layers side by side, quantised by column: scale = max|w| / 127, and q = round(w / scale)."""
        matrix = np.concatenate([self.weight(f"{name}.weight") for name in names]).T
        bias = self.constant(np.concatenate([self.weight(f"{name}.bias") for name in names]))
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / 127
        rounded = self.constant(np.rint(matrix / scale).astype(np.int8))
        return self.node("DynamicQuantizeMatMul", value, rounded, self.constant(scale), "", bias, domain=_FUSED)

    def norm(self, name: str) -> list[str]:
        return [self.constant(self.weight(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")]

    def constant(self, array: Any) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def serialized(self, output: str) -> bytes:
        ends = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 3) for name in ("embedded", output)]
        model = helper.make_model(
            helper.make_graph(self.nodes, "bert", ends[:1], ends[1:], self.constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
            ir_version=9,
        )
        return bytes(model.SerializeToString())
