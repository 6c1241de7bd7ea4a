"""A small builder of ONNX graphs."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

Tensor = str | np.ndarray | np.generic
"""The name of a value in the graph, or a constant."""

ATTENTION_FORMS = ("MatMul", "Attention", "MultiHeadAttention")
_CONTRIB = "com.microsoft"


class Graph:
    """`g("Relu", x)` adds a node and returns the name of its result."""

    def __init__(self, attention_form: str = ATTENTION_FORMS[0]) -> None:
        self.attention_form = attention_form
        self.has_attention = False
        self.input_shapes: dict[str, tuple[int, ...]] = {}
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, shape: tuple[int, ...]) -> str:
        name = f"input{len(self.input_shapes)}"
        self.input_shapes[name] = shape
        return name

    def __call__(self, operator: str, *operands: Tensor, **attributes: Any) -> str:
        result = f"value{len(self._nodes)}"
        self._nodes.append(
            helper.make_node(operator, list(map(self._name, operands)), [result], **attributes)
        )
        return result

    def attention(
        self, q: str, k: str, v: str, shape: tuple[int, int, int, int], causal: bool = False
    ) -> str:
        """Attention on batch x tokens x (heads * width), where `shape` gives those four sizes."""
        self.has_attention = True
        batch, tokens, heads, width = shape
        if self.attention_form == "Attention":
            return self("Attention", q, k, v, q_num_heads=heads, kv_num_heads=heads, is_causal=int(causal))
        if self.attention_form == "MultiHeadAttention":
            return self(
                self.attention_form, q, k, v, num_heads=heads, unidirectional=int(causal), domain=_CONTRIB
            )
        q, k, v = (
            self("Transpose", self("Reshape", x, np.array(shape)), perm=[0, 2, 1, 3]) for x in (q, k, v)
        )
        scores = self(
            "Mul", self("MatMul", q, self("Transpose", k, perm=[0, 1, 3, 2])), np.float32(width**-0.5)
        )
        if causal:
            scores = self("Add", scores, np.where(np.tri(tokens), 0, -np.inf).astype(np.float32))
        mixed = self("Transpose", self("MatMul", self("Softmax", scores), v), perm=[0, 2, 1, 3])
        return self("Reshape", mixed, np.array([batch, tokens, heads * width]))

    def model(self, result: str) -> bytes:
        def declared(name: str) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, self.input_shapes.get(name))

        inputs = list(map(declared, self.input_shapes))
        graph = helper.make_graph(self._nodes, "main", inputs, [declared(result)], self._constants)
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=11).SerializeToString()

    def _name(self, operand: Tensor) -> str:
        if isinstance(operand, str):
            return operand
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(operand), name))
        return name
