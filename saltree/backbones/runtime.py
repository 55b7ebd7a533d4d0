"""Running ONNX networks, without telemetry and on the device that was asked for."""

import ctypes
import os
import sys
from functools import cache
from typing import Any
from weakref import WeakSet

import numpy as np
from PIL import Image

from saltree._internal.types import Bytes
from saltree.errors import BackboneError

DEVICES = ("auto", "cpu", "cuda")

#: One picture is too little work for more.
_MOST_THREADS = 8
_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


def _onnxruntime() -> Any:
    # Read on import. Without it, onnxruntime makes a device id and a store of events to send.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def usable_threads() -> int:
    """Return the number of cores, or ``OMP_NUM_THREADS``, which is 1 in workers."""
    from joblib import cpu_count

    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() and int(limit) else min(cpu_count(), _MOST_THREADS)


def open_session(network: bytes, *, on_gpu: bool, threads: int = 1) -> Any:
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads  # which share out rows, so the result is the same
    options.add_session_config_entry("session.force_spinning_stop", "1")  # idle between pictures
    session = onnxruntime.InferenceSession(network, options, [_CUDA] * on_gpu + [_CPU])
    _sessions.add(session)
    return session


def _keep_sessions() -> None:
    """In a forked process, closing a session would wait forever for the threads of its parent."""
    for session in _sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


_sessions: WeakSet[Any] = WeakSet()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_keep_sessions)


def square(rgb: Bytes, side: int, *, sharp: bool = False) -> Bytes:
    """Resize a picture as all the networks were trained to see it.

    With `sharp`, a thumbnail keeps its hard pixels, for a network that takes blur for background.
    """
    if rgb.shape[:2] == (side, side):
        return rgb
    is_kept_hard = sharp and 2 * max(rgb.shape[:2]) <= side
    resampling = Image.Resampling.NEAREST if is_kept_hard else Image.Resampling.BICUBIC
    return np.asarray(Image.fromarray(rgb).resize((side, side), resampling))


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
