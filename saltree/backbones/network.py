"""A backbone with its decoder, and the table of those that saltree ships."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from saltree._internal.arrays import as_array
from saltree._internal.files import PathLike, file_digest
from saltree._internal.messages import check_format, reading
from saltree._internal.parts import NO_OPTION, PART, function_name, set_field
from saltree._internal.types import Bytes, Floats
from saltree.backbones.compact import WEIGHTS, Compact
from saltree.backbones.dinov2 import DINOv2
from saltree.backbones.runtime import open_session, square, usable_threads
from saltree.errors import BackboneError, CueError, FormatError, OptionError

#: Any function from an H x W x 3 array of uint8 to an array or tensor of rows x columns x features.
Backbone: TypeAlias = Callable[[Bytes], Any]

#: The backbone of each shipped network. Model files hold these names, so new weights get a new one.
NETWORKS: dict[str, Compact | DINOv2] = {
    "compact2": Compact("compact2"),
    "compact": Compact("compact"),
    "dino": DINOv2(),
}
DEFAULT_NETWORK = "compact2"

#: Contours between objects, between regions and around what is salient; then the saliency.
PLANES = ("objects", "regions", "outline", "saliency")
N_EMBEDDING = 16
FORMAT, VERSION = "saltree-decoder", 1


class Decoded(NamedTuple):
    """What a network says of a picture. Each grid spans the whole of it."""

    features: Floats  # the backbone's own
    contours: Floats  # the first three planes, 3 x side x side in 0-1
    saliency: Floats  # side x side in 0-1
    embedding: Floats  # rows x columns x N_EMBEDDING, alike within an object

    def mirrored(self) -> Decoded:
        """Swap left and right in each grid."""
        return Decoded(*map(np.ascontiguousarray, map(np.flip, self, (1, 2, 1, 1))))


@dataclass(frozen=True, repr=False)
class Network:
    """A backbone and its decoder, which find a picture's features, contours and a first map.

    Calling it on an H x W x 3 array of uint8 gives ``features``, ``contours``, ``saliency`` and
    ``embedding``. Each is a grid that spans the picture.

    Parameters
    ----------
    backbone : {"compact2", "compact", "dino"}, path or callable, optional
        The name of a shipped network. The default is "compact2", and "compact" is the weaker one
        that earlier model files name. A path says where DINOv2's weights are. A function gives
        rows x columns x features, and needs a `decoder` trained on it.
    decoder : path, optional
        A file from `saltree.train_decoder`, in place of the shipped one. If it was trained on
        `Compact`, that gets the weights which it had then.
    decoder_digest : str, optional
        The SHA-256 that the file `decoder` must have. A saved model holds it.
    name : str, optional
        The shipped network that this one is, or stands in for. It follows from the backbone, and
        is None if that is your own.

    Examples
    --------
    >>> import saltree
    >>> network = saltree.backbones.Network("compact2")
    >>> network(saltree.demo_photo()).saliency.shape
    (288, 288)
    """

    backbone: Any = field(default=None, metadata=PART)
    decoder: PathLike | None = None
    decoder_digest: str | None = field(default=None, compare=False)
    name: str | None = field(default=None, metadata=NO_OPTION)

    def __post_init__(self) -> None:
        backbone: Any = DEFAULT_NETWORK if self.backbone is None else self.backbone
        name = self.name
        if isinstance(backbone, type):
            raise OptionError(f"{backbone.__name__} is a class; pass {backbone.__name__}()")
        if isinstance(backbone, str) and backbone in NETWORKS:
            backbone, name = NETWORKS[backbone], backbone
        elif not callable(backbone):
            backbone = DINOv2(backbone)
        if self.decoder is not None:
            if not isinstance(self.decoder, str | os.PathLike):
                raise OptionError(f"decoder= is the path of a file; got {self.decoder!r:.60}")
            # Workers may have another working folder.
            set_field(self, "decoder", os.fspath(Path(self.decoder).absolute()))
            if type(backbone) is Compact:
                backbone = _compact_under(Path(self.decoder)) or backbone
        set_field(self, "backbone", backbone)
        # Several networks can share a backbone, which by itself stands for the first of them.
        fitting = [key for key, shipped in NETWORKS.items() if _is_like(backbone, shipped)]
        set_field(self, "name", name if name in fitting else next(iter(fitting), None))

    def __repr__(self) -> str:
        backbone = self.name if self.backbone == NETWORKS.get(self.name or "") else self.backbone
        return f"Network({backbone!r}{f', decoder={self.decoder!r}' if self.decoder else ''})"

    @property
    def features(self) -> str | None:
        """The node attribute for the backbone's features, or None if that is your own."""
        return self.backbone.name if isinstance(self.backbone, Compact | DINOv2) else None

    def __call__(self, rgb: Bytes, features: Floats | None = None) -> Decoded:
        path, is_small = self._decoder_file(), isinstance(self.backbone, Compact)
        # The small network is done before other threads would pay for their start.
        session, trained = _load(os.fspath(path), path.stat().st_mtime_ns, not is_small)
        pixels = square(rgb, session.get_inputs()[0].shape[1], sharp=is_small)
        if features is None:
            sees_same_square = is_small and self.backbone.side == len(pixels)
            features = feature_grid(self.backbone, pixels if sees_same_square else rgb)
        given = describe_backbone(self.backbone, features.shape)
        if trained["shape"] != given["shape"] or trained["digest"] != given["digest"]:
            raise BackboneError(
                f"the decoder {path} was trained on {_named(trained)}, not on {_named(given)}; "
                "pass that as backbone=, or train a decoder for this one with saltree.train_decoder"
            )
        inputs = {"pixels": pixels[None], "features": features[None]}
        (planes,), (embedding,) = session.run(None, inputs)
        return Decoded(features, planes[:-1], planes[-1], np.moveaxis(embedding, 0, -1))

    def _weights_of(self, attribute: str) -> str:
        """Name the weights behind a node attribute: by a digest, unless it is a shipped decoder."""
        if attribute == self.features:
            return str(self.backbone.found_digest)
        own_decoder = f" {file_digest(self._decoder_file())}" if self.decoder else ""
        return f"{self.name or 'own'}{own_decoder}"

    def _pinned(self) -> Self:
        """Return the network with the digest of its own decoder, if it has one."""
        if self.decoder is None:
            return self
        return replace(self, decoder_digest=file_digest(self._decoder_file()))

    def _decoder_file(self) -> Path:
        if self.decoder is None:
            if self.name is None:
                raise BackboneError(
                    f"no shipped decoder was trained on {function_name(self.backbone)}; train one "
                    "with saltree.train_decoder, and pass it as decoder="
                )
            return WEIGHTS / f"{self.name}_decoder.onnx"
        if self.decoder_digest and self.decoder_digest != file_digest(self.decoder):
            raise BackboneError(
                f"{self.decoder} is not the decoder that this model was saved with; restore that "
                "file, or pass decoder_digest=None to use this one"
            )
        return Path(self.decoder)


def as_network(network: Network | str) -> Network:
    return network if isinstance(network, Network) else Network(network)


def feature_grid(backbone: Backbone, rgb: Bytes) -> Floats:
    """Run a backbone on a copy of a picture, and check its result."""
    grid = as_array(backbone(rgb.copy()))
    if grid.ndim != 3 or not grid.size or grid.dtype.kind not in "biuf":
        raise CueError(f"a backbone gives rows x columns x features; got shape {grid.shape}")
    rows, columns, features = grid.shape
    # A grid is square or shaped like its picture, which is how swapped axes give themselves away.
    shapes = np.log([1, rgb.shape[0] / rgb.shape[1]])
    last, first = (abs(np.log(r) - shapes).min() for r in (rows / columns, columns / features))
    if first < 0.2 < last or (last > 0.05 and first < 1e-9):
        raise CueError(
            f"the backbone gave shape {grid.shape}, in which the features seem to come first; "
            "move them to the last axis"
        )
    if not np.isfinite(grid).all():
        raise CueError("the backbone gave NaN or infinite features")
    return grid.astype(np.float32, copy=False)


def describe_backbone(backbone: Backbone, shape: tuple[int, ...]) -> dict[str, Any]:
    """Return what a decoder's file says of its backbone. A user's weights cannot be known."""
    digest = backbone.found_digest if isinstance(backbone, Compact | DINOv2) else None
    return {"name": function_name(backbone), "shape": list(shape), "digest": digest}


def _compact_under(decoder: Path) -> Compact | None:
    """Return `Compact` with the shipped weights that a decoder was trained on, if there are any."""
    try:
        digest = _load(os.fspath(decoder), decoder.stat().st_mtime_ns, False)[1]["digest"]
    except (OSError, FormatError):  # reported when the network runs, since a model may never ask it
        return None
    shipped = (each for each in NETWORKS.values() if isinstance(each, Compact))
    return next((each for each in shipped if each.found_digest == digest), None)


def _is_like(backbone: Backbone, shipped: Compact | DINOv2) -> bool:
    """DINOv2 is the same backbone wherever its weights lie, and whichever device runs it."""
    return backbone == shipped or (isinstance(backbone, DINOv2) and isinstance(shipped, DINOv2))


def _named(backbone: dict[str, Any]) -> str:
    weights = f", weights {backbone['digest'][:8]}" if backbone["digest"] else ""
    return f"{backbone['name']} ({' x '.join(map(str, backbone['shape']))}{weights})"


@lru_cache(maxsize=3)
def _load(path: str, _changed_at: int, uses_threads: bool) -> tuple[Any, dict[str, Any]]:
    """Return a decoder's session, and what its file says of its backbone."""
    contents = Path(path).read_bytes()
    with reading(path, "decoder"):
        threads = usable_threads() if uses_threads else 1
        session = open_session(contents, on_gpu=False, threads=threads)
        header = json.loads(session.get_modelmeta().custom_metadata_map["saltree"])
        check_format(header, FORMAT, VERSION)
    return session, header["backbone"]
