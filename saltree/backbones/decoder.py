"""Running the decoder, which turns pixels and a backbone's features into contours."""

import json
import os
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.messages import check_format, reading
from saltree._internal.parts import function_name
from saltree._internal.types import Bytes, Floats
from saltree.backbones.base import Backbone, feature_grid
from saltree.backbones.choice import describe_backbone, name_of
from saltree.backbones.compact import SIDE, Compact
from saltree.backbones.runtime import open_session, square, usable_threads
from saltree.errors import BackboneError

#: Contours between objects, between regions and around what is salient; then the saliency.
PLANES = ("objects", "regions", "outline", "saliency")
N_EMBEDDING = 16

FORMAT, VERSION = "saltree-decoder", 1


class Decoded(NamedTuple):
    """What the networks say of a picture. Each grid spans the whole of it."""

    features: Floats  # the backbone's own
    contours: Floats  # the first three planes, 3 x side x side in 0-1
    saliency: Floats  # side x side in 0-1
    embedding: Floats  # rows x columns x N_EMBEDDING, alike within an object


def decode(
    rgb: Bytes, backbone: Backbone, decoder: PathLike | None = None, features: Floats | None = None
) -> Decoded:
    """Run a decoder, by default the backbone's own, and the backbone if `features` are missing."""
    path = shipped_decoder(backbone) if decoder is None else Path(decoder)
    # The small network is done before other threads would pay for their start.
    is_small = isinstance(backbone, Compact)
    session, header = _load(os.fspath(path), path.stat().st_mtime_ns, is_small)
    pixels = square(rgb, session.get_inputs()[0].shape[1], sharp=is_small)
    if features is None:  # resize once, if both want the same square
        features = feature_grid(backbone, pixels if is_small and len(pixels) == SIDE else rgb)
    trained, given = header["backbone"], describe_backbone(backbone, features.shape)
    if trained["shape"] != given["shape"] or trained["digest"] != given["digest"]:
        raise BackboneError(
            f"the decoder {path} was trained on {_named(trained)}, not on {_named(given)}; "
            "pass that as backbone=, or train a decoder for this one with saltree.train_decoder"
        )
    inputs = {"pixels": pixels[None], "features": features[None]}
    (planes,), (embedding,) = session.run(None, inputs)
    return Decoded(features, planes[:-1], planes[-1], np.moveaxis(embedding, 0, -1))


def shipped_decoder(backbone: Backbone) -> Path:
    name = name_of(backbone)
    if name is None:
        raise BackboneError(
            f"no shipped decoder was trained on {function_name(backbone)}; train one with "
            "saltree.train_decoder, and pass it as decoder="
        )
    return Path(__file__).with_name(f"{name}_decoder.onnx")


def _named(backbone: dict[str, Any]) -> str:
    weights = f", weights {backbone['digest'][:8]}" if backbone["digest"] else ""
    return f"{backbone['name']} ({' x '.join(map(str, backbone['shape']))}{weights})"


@lru_cache(maxsize=3)
def _load(path: str, _changed_at: int, is_small: bool) -> tuple[Any, dict[str, Any]]:
    contents = Path(path).read_bytes()
    with reading(path, "decoder"):
        session = open_session(contents, on_gpu=False, threads=1 if is_small else usable_threads())
        header = json.loads(session.get_modelmeta().custom_metadata_map["saltree"])
        check_format(header, FORMAT, VERSION)
    return session, header
