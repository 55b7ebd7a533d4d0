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

from saltree.backbones.decoder import FORMAT, SIDE, VERSION
from saltree.training.decoder.network import Network


def to_onnx(network: Network, backbone: dict[str, Any], training: dict[str, Any]) -> bytes:
    """Return the file for one picture at a time, with the records of backbone and training."""
    inputs = torch.zeros((1, SIDE, SIDE, 3), dtype=torch.uint8), torch.zeros(1, *backbone["shape"])
    # The tracing exporter is deprecated, but its successor needs a further package.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            copy.deepcopy(network).eval(),
            inputs,
            traced := io.BytesIO(),
            input_names=["pixels", "features"],
            output_names=["planes", "embedding"],
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    _store_as_halves(model.graph)
    header = {"format": FORMAT, "version": VERSION, "backbone": backbone, "training": training}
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
