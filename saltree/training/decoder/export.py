"""A trained network as an ONNX file."""

import copy
import io
import json
import warnings
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from saltree.backbones.network import FORMAT, VERSION
from saltree.training.decoder.network import Network


def decoder_to_onnx(
    network: Network, side: int, backbone: dict[str, Any], training: dict[str, Any]
) -> bytes:
    """Return a decoder's file, with the records of its backbone and its training."""
    inputs = {"pixels": blank_picture(side), "features": torch.zeros(1, *backbone["shape"])}
    header = {"format": FORMAT, "version": VERSION, "backbone": backbone, "training": training}
    return to_onnx(network, inputs, ["planes", "embedding"], header)


def blank_picture(side: int) -> Tensor:
    return torch.zeros((1, side, side, 3), dtype=torch.uint8)


def to_onnx(
    network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], header: dict[str, Any]
) -> bytes:
    """Return the file of a network for inputs of just these shapes."""
    # The tracing exporter is deprecated, but its successor needs a further package.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            copy.deepcopy(network).eval(),
            tuple(inputs.values()),
            traced := io.BytesIO(),
            input_names=list(inputs),
            output_names=outputs,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    _store_as_halves(model.graph)
    helper.set_model_props(model, {"saltree": json.dumps(header)})
    return bytes(model.SerializeToString())


def _store_as_halves(graph: Any) -> None:
    """Halve the file. onnxruntime turns the matrices back into float32 as it loads them."""
    for weights in graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) > 1:
            name, halves = weights.name, numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(numpy_helper.from_array(halves, f"{name}.float16"))
            cast = helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
