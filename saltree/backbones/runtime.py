"""Running ONNX networks, without telemetry and on the device that was asked for."""

import os
from functools import cache
from typing import Any

from saltree.errors import BackboneError

DEVICES = ("auto", "cpu", "cuda")

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


def _onnxruntime() -> Any:
    # Read on import. Without it, onnxruntime makes a device id and a store of events to send.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def open_session(network: bytes, *, on_gpu: bool) -> Any:
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # parallel work is across images
    return onnxruntime.InferenceSession(network, options, [_CUDA] * on_gpu + [_CPU])


def takes_gpu(device: str) -> bool:
    """Tell whether a network for this device runs on the GPU."""
    if device == "cuda" and not _has_gpu():
        raise BackboneError(
            'device="cuda" needs a GPU that works, and onnxruntime-gpu in place of onnxruntime'
        )
    return device != "cpu" and _has_gpu()


@cache
def _has_gpu() -> bool:
    """Try it: onnxruntime-gpu lists its provider even without a GPU, and then uses the CPU."""
    if _CUDA not in _onnxruntime().get_available_providers():
        return False
    from onnx import parser

    probe = parser.parse_model(
        '<ir_version: 9, opset_import: ["": 20]> probe (float[1] x) => (float[1] y) { y = Neg(x) }'
    )
    return _CUDA in open_session(probe.SerializeToString(), on_gpu=True).get_providers()
