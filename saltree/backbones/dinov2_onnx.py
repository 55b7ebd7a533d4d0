"""DINOv2-small as an ONNX graph, made from its published weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from saltree._internal.types import Array

SIDE, PATCH, WIDTH, HEADS = 308, 14, 384, 6
GRID = SIDE // PATCH
#: The blocks, counted from 1, whose tokens are kept, and those whose attention is.
TOKEN_BLOCKS, ATTENTION_BLOCKS = (8, 12), (9, 10, 11, 12)


_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_CONTRIB = {"DynamicQuantizeMatMul", "MultiHeadAttention"}


class _Graph:
    """Collects ONNX nodes. An input is the name of an earlier result, or an array."""

    def __init__(self, quantized: bool) -> None:
        self.quantized = quantized
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, n_outputs: int = 1, **attributes: Any) -> Any:
        from onnx import helper

        outputs = [f"{kind}_{len(self.nodes)}_{k}" for k in range(n_outputs)]
        domain = "com.microsoft" if kind in _CONTRIB else None
        self.nodes.append(
            helper.make_node(
                kind, list(map(self._name, inputs)), outputs, domain=domain, **attributes
            )
        )
        return outputs if n_outputs > 1 else outputs[0]

    def _name(self, value: Any) -> str:
        from onnx import numpy_helper

        if isinstance(value, str):
            return value
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return str(self.constants[-1].name)

    def linear(self, x: str, weight: Array, bias: Array, *, exact: bool = False) -> Any:
        if exact or not self.quantized:
            return self.op("Add", self.op("MatMul", x, weight.T), bias)
        # Seven bits, because eight overflow the 16-bit sums of processors without VNNI.
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / 63
        return self.op(
            "DynamicQuantizeMatMul", x, np.rint(weight.T / scale).astype(np.int8), scale, "", bias
        )

    def norm(self, x: str) -> Any:
        return self.op("LayerNormalization", x, np.ones(WIDTH), epsilon=1e-6)

    def tokens(self, x: str, start: int, stop: int) -> Any:
        return self.op("Slice", x, [start], [stop], [1])


def build(weights: Mapping[str, Array], *, quantized: bool) -> bytes:
    """Return a model from uint8 ``patches`` (see `to_patches`) to batch x patches x channels.

    The channels are the normalized tokens of `TOKEN_BLOCKS`, and then the logarithm of the class
    token's attention, for each head of `ATTENTION_BLOCKS`.
    """
    from onnx import TensorProto, helper

    graph = _Graph(quantized)
    x, tokens, attentions = _embed(graph, weights), [], []
    for block in range(1, max(TOKEN_BLOCKS) + 1):
        prefix = f"encoder.layer.{block - 1}."
        own = {
            name.removeprefix(prefix): value
            for name, value in weights.items()
            if name.startswith(prefix)
        }
        x, query, key = _block(graph, x, own)
        if block in TOKEN_BLOCKS:
            tokens.append(graph.norm(x))
        if block in ATTENTION_BLOCKS:
            by_head = np.repeat(np.eye(HEADS), WIDTH // HEADS, axis=0) / (WIDTH // HEADS) ** 0.5
            logits = graph.op("MatMul", graph.op("Mul", key, graph.tokens(query, 0, 1)), by_head)
            attentions.append(graph.op("LogSoftmax", logits, axis=1))
    result = graph.tokens(graph.op("Concat", *tokens, *attentions, axis=2), 1, 1 + GRID**2)
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "dinov2",
            [
                helper.make_tensor_value_info(
                    "patches", TensorProto.UINT8, [None, GRID**2, 3 * PATCH**2]
                )
            ],
            [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )
    return bytes(model.SerializeToString())


def to_patches(square: Array) -> Array:
    """Cut a SIDE x SIDE x 3 picture into rows of one patch each, channel by channel."""
    return square.reshape(GRID, PATCH, GRID, PATCH, 3).transpose(0, 2, 4, 1, 3).reshape(GRID**2, -1)


def _embed(graph: _Graph, weights: Mapping[str, Array]) -> Any:
    # The scaling of the pixels is folded into the projection.
    projection = (
        weights["embeddings.patch_embeddings.projection.weight"] / _DEVIATION[:, None, None]
    )
    bias = (
        weights["embeddings.patch_embeddings.projection.bias"] - projection.sum(axis=(2, 3)) @ _MEAN
    )
    pixels = graph.op("Cast", "patches", to=1)
    x = graph.linear(pixels, projection.reshape(WIDTH, -1) / 255, bias, exact=True)

    own, places = np.split(weights["embeddings.position_embeddings"], [1], axis=1)
    side = round(places.shape[1] ** 0.5)
    planes = places.transpose(0, 2, 1).reshape(1, WIDTH, side, side)
    resized = graph.op("Resize", planes, "", "", [1, WIDTH, GRID, GRID], mode="cubic")
    x = graph.op(
        "Add",
        x,
        graph.op("Transpose", graph.op("Reshape", resized, [1, WIDTH, -1]), perm=[0, 2, 1]),
    )
    first = np.pad(weights["embeddings.cls_token"] + own, ((0, 0), (0, GRID**2), (0, 0)))
    return graph.op("Add", graph.op("Pad", x, [0, 1, 0, 0, 0, 0]), first)


def _block(graph: _Graph, x: str, weights: Mapping[str, Array]) -> tuple[Any, Any, Any]:
    """Return a transformer block's result, queries and keys."""

    def after_norm(norm: str, *names: str) -> Any:
        # With the norm's own scale and shift in the weights, its result spans an even range.
        weight, bias = (
            np.concatenate([weights[f"{name}.{part}"] for name in names])
            for part in ("weight", "bias")
        )
        return graph.linear(
            graph.norm(x),
            weight * weights[f"{norm}.weight"],
            bias + weight @ weights[f"{norm}.bias"],
        )

    def residual(update: str, name: str, scale: str) -> Any:
        gain = weights[f"{scale}.lambda1"]
        return graph.op(
            "Add",
            x,
            graph.linear(
                update, weights[f"{name}.weight"] * gain[:, None], weights[f"{name}.bias"] * gain
            ),
        )

    joint = after_norm(
        "norm1", *(f"attention.attention.{part}" for part in ("query", "key", "value"))
    )
    query, key, value = graph.op("Split", joint, n_outputs=3, axis=2, num_outputs=3)
    mixed = graph.op("MultiHeadAttention", query, key, value, num_heads=HEADS)
    x = residual(mixed, "attention.output.dense", "layer_scale1")
    x = residual(graph.op("Gelu", after_norm("norm2", "mlp.fc1")), "mlp.fc2", "layer_scale2")
    return x, query, key
