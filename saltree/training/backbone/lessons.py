"""Lessons: views on disk with what the teacher says of them, in a form that is quick to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from saltree._internal.files import write_atomically
from saltree._internal.types import Array, Floats
from saltree.backbones.decoder import N_EMBEDDING, decode
from saltree.training.decoder.cache import Cache, Sample, View
from saltree.training.decoder.scenes import IGNORED

#: So many principal components of the teacher's features are taught.
N_COMPONENTS = 96
#: Components and embeddings are stored as signed bytes, in steps of this size.
STEP = 1 / 16

_SIDE, _SMALL = 320, 0.08
_LESSON = np.dtype(
    [
        ("picture", np.uint8, (_SIDE, _SIDE, 4)),  # the colors and the saliency
        ("contours", np.uint8, (_SIDE, _SIDE, 3)),
        ("components", np.int8, (22, 22, N_COMPONENTS)),
        ("embedding", np.int8, (44, 44, N_EMBEDDING)),
        ("teaches_saliency", np.bool_),
    ]
)


@dataclass(frozen=True)
class Lessons:
    """Makes each lesson once. Its components are ``(features - mean) @ basis``."""

    folder: Path
    cache: Cache
    mean: Floats
    basis: Floats

    @classmethod
    def fit(cls, folder: Path, cache: Cache, views: Sequence[View]) -> Self:
        """Find the principal components on these views."""
        features = np.concatenate([_features(cache.load(view))[::2, ::2] for view in views])
        features = features.reshape(-1, features.shape[2]).astype(np.float64)
        mean, deviation = features.mean(axis=0), features.std(axis=0) + 1e-3
        variances, axes = np.linalg.eigh(np.cov((features - mean) / deviation, rowvar=False))
        variances, axes = variances[-N_COMPONENTS:].clip(1e-6), axes[:, -N_COMPONENTS:]
        # Half whitened: else the first few would be all that is taught.
        basis = axes / deviation[:, None] / np.sqrt(np.sqrt(variances) * np.sqrt(variances).mean())
        return cls(folder, cache, mean.astype(np.float32), basis.astype(np.float32))

    def path(self, item: View) -> Path:
        return self.folder / f"{item.name}.bin"

    def prepare(self, item: View) -> None:
        sample = self.cache.load(item)
        scene, features = sample.scene, _features(sample)
        taught = decode(scene.rgb, self.cache.backbone, features=features)
        is_known = (scene.layers[0] != IGNORED) & scene.salient
        saliency = np.where(is_known, scene.mask, taught.saliency)
        lesson = np.zeros((), _LESSON)
        lesson["picture"][..., :3] = _resized(scene.rgb)
        lesson["picture"][..., 3] = _resized(np.rint(255 * saliency))
        lesson["contours"] = _resized(np.rint(255 * np.dstack(list(taught.contours))))
        lesson["components"] = _signed_bytes((features - self.mean) @ self.basis)
        lesson["embedding"] = _signed_bytes(taught.embedding)
        # Some pictures of BSDS500 are in test sets of saliency.
        lesson["teaches_saliency"] = scene.labelled != "regions"
        write_atomically(self.path(item), lesson.tobytes())

    def is_small(self, item: View) -> bool:
        """Tell whether little or nothing of a lesson is salient."""
        return bool(self.load(item)["picture"][::8, ::8, 3].mean() < 255 * _SMALL)

    def load(self, item: View) -> Array:
        """Map a lesson into memory, since most steps leave its contours unread."""
        return np.memmap(self.path(item), _LESSON, "c", shape=())


def _features(sample: Sample) -> Floats:
    return sample.low + sample.step * sample.codes


def _resized(planes: Array) -> Array:
    picture = Image.fromarray(planes.astype(np.uint8))
    return np.asarray(picture.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))


def _signed_bytes(values: Floats) -> Array:
    return np.asarray(np.rint(values / STEP).clip(-127, 127))
