"""The backbone DINOv2-small: finding its weights, checking them, and running it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.messages import missing_extra
from saltree._internal.options import check_choice
from saltree._internal.parts import NO_OPTION, set_field
from saltree._internal.types import Floats
from saltree.backbones import dinov2_onnx
from saltree.backbones.runtime import DEVICES, open_session, square, takes_gpu, usable_threads
from saltree.errors import BackboneError, OptionError
from saltree.image import ImageLike, read_image

PUBLISHED = "facebook/dinov2-small"
_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_PUBLISHED_DIGEST = "b1820a25d8ef5e4c63a42f8f534586d66ec4b5e7d44c7c01598dff6b292c121e"
_WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class DINOv2:
    """The frozen DINOv2-small, as a backbone. It needs the extra ``deep``, and not PyTorch.

    Calling it on a picture gives 22 x 22 x 792 features. The picture is resized to 308 x 308
    pixels, and each patch of 14 x 14 gets its normalized tokens after blocks 8 and 12 (384 numbers
    each), then the logarithm of the class token's attention to it in each of the six heads of the
    last four blocks. On the CPU, the matrix products take 8 bits. It uses up to eight
    cores, or as many as ``OMP_NUM_THREADS`` says, and gives the same features with any number.

    Parameters
    ----------
    source : str or path
        A name on Hugging Face, fetched on first use, or a folder with ``model.safetensors``.
    device : {"auto", "cpu", "cuda"}
        "auto" takes a GPU if onnxruntime can use one.
    digest : str or None
        The weights to expect, by default the published ones. Others are refused, since a model
        that was trained on one set gives nonsense on another. None takes whatever `source` holds,
        such as weights that you have fine-tuned; a model file then records their digest.

    References
    ----------
    M. Oquab et al., "DINOv2: Learning robust visual features without supervision", 2023.

    Examples
    --------
    >>> from saltree.backbones import DINOv2
    >>> DINOv2(device="cpu")
    DINOv2(source='facebook/dinov2-small', device='cpu')
    """

    #: The node attribute for its features.
    name: ClassVar[str] = "dino"

    source: PathLike = field(default=PUBLISHED, metadata=NO_OPTION)
    device: str = "auto"
    digest: str | None = field(default=_PUBLISHED_DIGEST, repr=False, metadata=NO_OPTION)

    def __post_init__(self) -> None:
        check_choice("device", self.device, DEVICES)
        if not isinstance(self.source, str | os.PathLike):
            raise OptionError(
                f"DINOv2's weights are a name or a folder; got {self.source!r:.60}. A network of "
                "your own needs a model that is trained on it: see saltree.cues.BackboneFeatures"
            )
        folder = Path(self.source)  # workers may have another working folder
        set_field(self, "source", os.fspath(folder.absolute() if folder.is_dir() else self.source))

    def __call__(self, image: ImageLike) -> Floats:
        return np.asarray(self.batch([image])[0])

    def batch(self, images: Sequence[ImageLike]) -> Floats:
        """Compute the features of several pictures, which a GPU takes at once.

        Parameters
        ----------
        images : list of pictures
            They can differ in size.

        Returns
        -------
        ndarray of float32, pictures x 22 x 22 x 792
            The grid of each picture.

        Raises
        ------
        BackboneError
            If a package, the weights or the GPU is missing, or the weights are not those expected.
        """
        loaded = self._loaded()
        squares = (square(read_image(image), dinov2_onnx.SIDE) for image in images)
        patches = np.stack([dinov2_onnx.to_patches(each) for each in squares])
        # The 8-bit ranges are set for each run, so on the CPU a batch would change its members.
        batches = [patches] if loaded.on_gpu else patches[:, None]
        results = [loaded.session.run(None, {"patches": batch})[0] for batch in batches]
        features: Floats = np.concatenate(results)
        return features.reshape(len(images), dinov2_onnx.GRID, dinov2_onnx.GRID, -1)

    @property
    def found_digest(self) -> str:
        """The digest of the weights that it runs with. Those of another source are read for it."""
        return _PUBLISHED_DIGEST if self == DINOv2() else self._loaded().digest

    def _loaded(self) -> _Loaded:
        path = Path(self.source, _WEIGHTS)
        changed_at = path.stat().st_mtime_ns if path.is_file() else None
        loaded = _load(os.fspath(self.source), self.device, changed_at)
        if self.digest not in (None, loaded.digest):
            raise BackboneError(
                f"{self.source} holds other weights than those that this model was trained on; "
                "for features from any weights, use DINOv2(source, digest=None)"
            )
        return loaded


class _Loaded(NamedTuple):
    session: Any
    on_gpu: bool
    digest: str


@lru_cache(maxsize=2)
def _load(source: str, device: str, _changed_at: int | None) -> _Loaded:
    packages = ("onnx", "huggingface_hub", "safetensors")
    if missing := [name for name in packages if not find_spec(name)]:
        raise BackboneError(missing_extra("DINOv2", ", ".join(missing), "deep"))
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    on_gpu, path = takes_gpu(device), find_weights(source)
    try:
        weights = load_file(path)
        width = weights["embeddings.cls_token"].size
        if "embeddings.register_tokens" in weights or width != dinov2_onnx.WIDTH:
            raise ValueError("it is another variant")
        graph = dinov2_onnx.build(weights, quantized=not on_gpu)
    except (SafetensorError, KeyError, ValueError) as error:
        raise BackboneError(f"{path} does not hold the weights of {PUBLISHED}: {error}") from error
    digest = hashlib.sha256()
    for name in sorted(weights):  # of the numbers, so that saving them again changes nothing
        digest.update(weights[name].data)
    return _Loaded(
        open_session(graph, on_gpu=on_gpu, threads=usable_threads()), on_gpu, digest.hexdigest()
    )


def find_weights(source: str) -> Path:
    if Path(source).is_dir():
        path = Path(source, _WEIGHTS)
        if not path.is_file():
            raise BackboneError(f"the folder {source} has no {_WEIGHTS}")
        return path
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = _REVISION if source == PUBLISHED else None
    try:
        cached = try_to_load_from_cache(source, _WEIGHTS, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(source, _WEIGHTS, revision=revision))
    except Exception as error:  # the client raises its own errors and those of its HTTP library
        raise BackboneError(
            f"{source} is neither a folder nor in the Hugging Face cache, and downloading it "
            f"failed ({type(error).__name__}). Connect once to fetch it, or put {_WEIGHTS} of "
            f"{PUBLISHED} in a folder and pass backbone=FOLDER"
        ) from error
