"""Running the decoder, which turns pixels and a backbone's features into contours."""

import json
import os
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from saltree._internal.files import PathLike, check_format, reading
from saltree._internal.parts import function_name
from saltree._internal.types import Bytes, Floats
from saltree.backbones.base import Backbone, feature_grid
from saltree.backbones.dinov2 import DINOv2, weights_digest
from saltree.backbones.runtime import open_session
from saltree.errors import BackboneError

#: The decoder sees a picture as a square of so many pixels.
SIDE = 352
#: Contours between objects, between regions and around what is salient; then the saliency.
PLANES = ("objects", "regions", "outline", "saliency")
N_EMBEDDING = 16

FORMAT, VERSION = "saltree-decoder", 1
SHIPPED = Path(__file__).with_name("decoder.onnx")


class Decoded(NamedTuple):
    """What the networks say of a picture. Each grid spans the whole of it."""

    features: Floats  # the backbone's own
    contours: Floats  # the first three planes, 3 x SIDE x SIDE in 0-1
    saliency: Floats  # SIDE x SIDE in 0-1
    embedding: Floats  # rows x columns x N_EMBEDDING, alike within an object


def decode(
    rgb: Bytes, backbone: Backbone, decoder: PathLike | None = None, features: Floats | None = None
) -> Decoded:
    """Run a decoder, by default the shipped one, and the backbone if `features` are missing."""
    path = SHIPPED if decoder is None else Path(decoder)
    session, header = _load(os.fspath(path), path.stat().st_mtime_ns)
    features = feature_grid(backbone, rgb) if features is None else features
    trained, given = header["backbone"], describe_backbone(backbone, features.shape)
    if trained["shape"] != given["shape"] or trained["digest"] != given["digest"]:
        raise BackboneError(
            f"the decoder {path} was trained on {_named(trained)}, not on {_named(given)}; "
            "pass that as backbone=, or train a decoder for this one with saltree.train_decoder"
        )
    square = Image.fromarray(rgb).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    inputs = {"pixels": np.asarray(square)[None], "features": features[None]}
    (planes,), (embedding,) = session.run(None, inputs)
    return Decoded(features, planes[:-1], planes[-1], np.moveaxis(embedding, 0, -1))


def describe_backbone(backbone: Backbone, shape: tuple[int, ...]) -> dict[str, Any]:
    """Return what a decoder's file says of its backbone. Only DINOv2's weights can be known."""
    digest = weights_digest(backbone) if isinstance(backbone, DINOv2) else None
    return {"name": function_name(backbone), "shape": list(shape), "digest": digest}


def _named(backbone: dict[str, Any]) -> str:
    weights = f", weights {backbone['digest'][:8]}" if backbone["digest"] else ""
    return f"{backbone['name']} ({' x '.join(map(str, backbone['shape']))}{weights})"


@lru_cache(maxsize=2)
def _load(path: str, _changed_at: int) -> tuple[Any, dict[str, Any]]:
    contents = Path(path).read_bytes()
    with reading(path, "decoder"):
        session = open_session(contents, on_gpu=False)
        header = json.loads(session.get_modelmeta().custom_metadata_map["saltree"])
        check_format(header, FORMAT, VERSION)
    return session, header
