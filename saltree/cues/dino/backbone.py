"""Finding the backbone's weights, and running it."""

import os
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from saltree._internal.files import PathLike
from saltree._internal.options import check_choice
from saltree._internal.types import Bytes, Floats
from saltree.cues.dino import network
from saltree.errors import BackboneError

DEFAULT_BACKBONE = "facebook/dinov2-small"
DEVICES = ("auto", "cpu", "cuda")

_WEIGHTS = "model.safetensors"
_CUDA = "CUDAExecutionProvider"


def patch_features(pictures: Sequence[Bytes], backbone: PathLike, device: str) -> Floats:
    """Run one batch, and return pictures x rows x columns x channels."""
    check_choice("device", device, DEVICES)
    size = (network.SIDE, network.SIDE)
    squares = (
        np.asarray(Image.fromarray(rgb).resize(size, Image.Resampling.BICUBIC)) for rgb in pictures
    )
    patches = np.stack([network.to_patches(square) for square in squares])
    session = _session(os.fspath(backbone), device)
    # The 8-bit ranges are set for each run, so on the CPU a batch would change its members.
    batches = [patches] if _CUDA in session.get_providers() else patches[:, None]
    features: Floats = np.concatenate(
        [session.run(None, {"patches": batch})[0] for batch in batches]
    )
    return features.reshape(len(pictures), network.GRID, network.GRID, -1)


@lru_cache(maxsize=2)
def _session(backbone: str, device: str) -> Any:
    missing = [
        name
        for name in ("onnx", "onnxruntime", "huggingface_hub", "safetensors")
        if not find_spec(name)
    ]
    if missing:
        raise BackboneError(
            f"the model dino needs {', '.join(missing)}; install saltree's extra deep, "
            'as with pip install ".[deep]" in its folder'
        )
    import onnxruntime
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    has_gpu = _CUDA in onnxruntime.get_available_providers()
    if device == "cuda" and not has_gpu:
        raise BackboneError(
            'device="cuda" needs a GPU, and onnxruntime-gpu in place of onnxruntime'
        )
    use_gpu, path = has_gpu and device != "cpu", _find_weights(backbone)
    try:
        weights = load_file(path)
        if (
            "embeddings.register_tokens" in weights
            or weights["embeddings.cls_token"].size != network.WIDTH
        ):
            raise ValueError("it is another variant")
        model = network.build(weights, quantized=not use_gpu)
    except (SafetensorError, KeyError, ValueError) as error:
        raise BackboneError(
            f"{path} does not hold the weights of {DEFAULT_BACKBONE}: {error}"
        ) from error
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # parallel work is across images
    return onnxruntime.InferenceSession(
        model, options, [_CUDA] * use_gpu + ["CPUExecutionProvider"]
    )


def _find_weights(backbone: str) -> Path:
    if Path(backbone).is_dir():
        path = Path(backbone, _WEIGHTS)
        if not path.is_file():
            raise BackboneError(f"the folder {backbone} has no {_WEIGHTS}")
        return path
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(backbone, _WEIGHTS)
        return Path(cached if isinstance(cached, str) else hf_hub_download(backbone, _WEIGHTS))
    except Exception as error:  # the client raises its own errors and those of its HTTP library
        raise BackboneError(
            f"{backbone} is neither a folder nor in the Hugging Face cache, and downloading it "
            f"failed ({type(error).__name__}). Connect once to fetch it, or put {_WEIGHTS} of "
            f"{DEFAULT_BACKBONE} in a folder and pass backbone=FOLDER"
        ) from error
