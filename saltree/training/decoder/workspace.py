"""The folder in which training keeps its checkpoint, and its views with the backbone's features.

The features are stored because they cost more than a step of the decoder.
"""

import hashlib
import io
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from saltree._internal.files import write_atomically
from saltree._internal.types import Bytes, Floats
from saltree.backbones.network import Backbone, feature_grid
from saltree.errors import BackboneError, DatasetError
from saltree.training.decoder.scenes import Scene
from saltree.training.decoder.sources import SalientMask, Source
from saltree.training.decoder.views import view

#: Views are squares of so many pixels, as a decoder that is trained alone sees a picture.
SIDE = 352

#: How many views are made of a picture with instances or segmentations, which are scarce.
_N_VIEWS = 5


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
            layers=np.frombuffer(zlib.compress(square.labels.tobytes(), 1), np.uint8),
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
            labels = np.frombuffer(zlib.decompress(file["layers"].tobytes()), np.uint8)
            labels = labels.reshape(-1, SIDE, SIDE)
            scene = Scene(rgb, labels, file["labelled"].item(), file["salient"].item())
            return Sample(scene, file["codes"], file["low"], file["step"])


def views_of(sources: Sequence[Source]) -> list[View]:
    """Return the views to learn from, of sources that have one kind of labels."""
    if isinstance(sources[0], SalientMask):
        return [View(each, 0) for each in sources] + [View(each, 1) for each in sources[::2]]
    return [View(each, number) for number in range(_N_VIEWS) for each in sources]


def feature_shape(backbone: Backbone, source: Source) -> tuple[int, ...]:
    first = source.read().rgb
    shape, other = (feature_grid(backbone, each).shape for each in (first, first.repeat(2, axis=1)))
    if shape != other:
        raise BackboneError(
            f"a decoder needs features of one shape for all pictures, and this backbone gave "
            f"{shape} and {other}; let it resize each picture first"
        )
    return shape


def data_digest(groups: Sequence[Sequence[Source]]) -> str:
    """Sum up the names and contents of all files, which stay the same when a folder moves."""
    digest, seen = hashlib.sha256(), set()
    for sources in groups:
        digest.update(repr([source.settings for source in sources]).encode())
        for path in (path for source in sources for path in (source.image, source.labels)):
            if path not in seen:
                seen.add(path)
                digest.update(path.read_bytes())
    return digest.hexdigest()


def claim(folder: Path, settings: dict[str, Any]) -> None:
    """Start on an empty folder, or go on with one that the same run has left."""
    path = folder / "settings.json"
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        write_atomically(path, json.dumps(settings).encode())
    try:
        found = json.loads(path.read_bytes())
        changed = [name for name, value in settings.items() if found[name] != value]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DatasetError(
            f"{folder} is a file or holds other files; name an empty folder as work="
        ) from error
    if changed:
        raise DatasetError(
            f"{folder} holds a run that differs in its {' and '.join(changed)}; "
            "remove it, or name another folder as work="
        )
