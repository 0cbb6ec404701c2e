"""BERT's layers as an ONNX graph with 8-bit weights, built from the checkpoint in a second and without torch."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from engines.text.adapter import Vectors

_FUSED = "com.microsoft"
_ZERO = np.array(128, np.uint8)
_WHOLE_VECTOR = 2**16


def bert_graph(config: dict[str, Any], weight: Callable[[str], Vectors]) -> bytes:
    """From the embeddings of texts of one length (texts × tokens × width) to the last layer's vectors."""
    graph = _Graph(config, weight)
    hidden = graph.node("LayerNormalization", "embedded", *graph.norm("embeddings"), epsilon=graph.epsilon)
    for layer in range(config["num_hidden_layers"]):
        hidden = graph.layer(hidden, f"encoder.layer.{layer}")
    return graph.serialized(hidden)


def summing_graph(width: int) -> bytes:
    """One layer whose weights are all 1, which gives the largest 8-bit products that there can be."""
    graph = _Graph({"num_attention_heads": 1, "layer_norm_eps": 0}, lambda _: np.ones((width, width), np.float32))
    return graph.serialized(graph.product(*graph.quantised("embedded"), "sum"))


class _Graph:
    def __init__(self, config: dict[str, Any], weight: Callable[[str], Vectors]) -> None:
        self.heads = config["num_attention_heads"]
        self.epsilon = config["layer_norm_eps"]
        self.weight = weight
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def layer(self, hidden: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        rounded = self.quantised(hidden)
        projected = [self.product(*rounded, part) for part in parts]
        attended = self.node("MultiHeadAttention", *projected, self.bias(*parts), num_heads=self.heads, domain=_FUSED)
        hidden = self.residual(hidden, self.quantised(attended), f"{name}.attention.output")
        inner = self.product(*self.quantised(hidden), f"{name}.intermediate.dense")
        inner = self.node("BiasGelu", inner, self.bias(f"{name}.intermediate.dense"), domain=_FUSED)
        return self.residual(hidden, self.quantised(inner), f"{name}.output")

    def residual(self, hidden: str, update: tuple[str, str], name: str) -> str:
        product = self.node("Add", self.product(*update, f"{name}.dense"), self.bias(f"{name}.dense"))
        total = self.node("Add", product, hidden)
        return self.node("LayerNormalization", total, *self.norm(name), epsilon=self.epsilon)

    def quantised(self, value: str) -> tuple[str, str]:
        """Each token's vector x as q = 128 + round(x / scale), and its scale = max|x| / 127.

        The runtime's own dynamic quantisation takes one scale for the batch, so a text would affect its neighbours.
        """
        largest = self.node("ReduceMax", self.node("Abs", value), self.constant(np.array([-1])))
        scale = self.node("Mul", largest, self.constant(np.array(1 / 127, np.float32)))
        zero = self.node("Expand", self.constant(_ZERO), self.node("Shape", scale))
        return self.node("QuantizeLinear", value, scale, zero, axis=2, block_size=_WHOLE_VECTOR), scale

    def product(self, rounded: str, scale: str, name: str) -> str:
        """A linear layer without its bias. Its weights are quantised in the same way, a column at a time."""
        matrix = self.weight(f"{name}.weight").T
        step = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / 127
        constants = (np.rint(matrix / step).astype(np.int8), np.array(1, np.float32), step, _ZERO)
        return self.node(
            "Mul", self.node("MatMulIntegerToFloat", rounded, *map(self.constant, constants), domain=_FUSED), scale
        )

    def bias(self, *names: str) -> str:
        return self.constant(np.concatenate([self.weight(f"{name}.bias") for name in names]))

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
            opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(_FUSED, 1)],
            ir_version=10,
        )
        return bytes(model.SerializeToString())
