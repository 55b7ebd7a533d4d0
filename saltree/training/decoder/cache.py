"""Views on disk with the backbone's features, which cost more than a step of the decoder."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from saltree._internal.files import write_atomically
from saltree._internal.types import Bytes, Floats
from saltree.backbones.network import Backbone, feature_grid
from saltree.training.decoder.scenes import Scene
from saltree.training.decoder.sources import SalientMask, Source
from saltree.training.decoder.views import view

#: Views are squares of so many pixels, as a decoder that is trained alone sees a picture.
SIDE = 352


class View(NamedTuple):
    """One of the views of a labelled picture."""

    source: Source
    number: int

    def __str__(self) -> str:
        return str(self.source.image)

    @property
    def name(self) -> str:
        return f"{type(self.source).__name__}-{self.source.name}-{self.number}"


class Sample(NamedTuple):
    """A view at the decoder's size. Its features are ``low + step * codes``."""

    scene: Scene
    codes: Bytes
    low: Floats
    step: Floats


@dataclass(frozen=True)
class Cache:
    """Makes each view once. A view depends only on the seed, its name and the pictures."""

    folder: Path
    backbone: Backbone
    seed: int
    extras: Sequence[SalientMask]  # whose objects are pasted into other pictures

    def path(self, item: View) -> Path:
        return self.folder / f"{item.name}.npz"

    def prepare(self, item: View) -> None:
        if self.path(item).exists():
            return
        random = np.random.default_rng([self.seed, zlib.crc32(item.name.encode())])

        def other() -> Scene:
            return self.extras[int(random.integers(len(self.extras)))].read()

        scene = view(item.source.read(), item.number, other, random)
        features = feature_grid(self.backbone, scene.rgb)
        low = features.min(axis=(0, 1))
        step = np.maximum(features.max(axis=(0, 1)) - low, 1e-6) / 255
        square, pixels, contents = scene.resized(SIDE, SIDE), io.BytesIO(), io.BytesIO()
        Image.fromarray(square.rgb).save(pixels, "JPEG", quality=95, subsampling=0)
        np.savez(
            contents,
            pixels=np.frombuffer(pixels.getvalue(), np.uint8),
            layers=np.frombuffer(zlib.compress(square.layers.tobytes(), 1), np.uint8),
            labelled=scene.labelled,
            salient=scene.salient,
            codes=np.rint((features - low) / step).astype(np.uint8),
            low=low,
            step=step,
        )
        write_atomically(self.path(item), contents.getvalue())

    def load(self, item: View) -> Sample:
        self.prepare(item)
        with np.load(self.path(item)) as file:
            rgb = np.asarray(Image.open(io.BytesIO(file["pixels"].tobytes())))
            layers = np.frombuffer(zlib.decompress(file["layers"].tobytes()), np.uint8)
            layers = layers.reshape(-1, SIDE, SIDE)
            scene = Scene(rgb, layers, file["labelled"].item(), file["salient"].item())
            return Sample(scene, file["codes"], file["low"], file["step"])
