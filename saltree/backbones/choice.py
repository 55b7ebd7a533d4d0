"""The option ``backbone=``, and the two backbones that have a name and a shipped decoder."""

from functools import cache
from typing import Any

from saltree._internal.files import PathLike, file_digest
from saltree._internal.parts import function_name
from saltree.backbones.base import Backbone
from saltree.backbones.compact import WEIGHTS, Compact
from saltree.backbones.dinov2 import DINOv2, weights_digest
from saltree.errors import OptionError

#: Each name is also that of the node attribute which holds the backbone's features.
COMPACT, DINO = "compact", "dino"
NAMED: dict[str, type[Compact | DINOv2]] = {COMPACT: Compact, DINO: DINOv2}


def as_backbone(backbone: PathLike | Backbone | None) -> Backbone:
    """Accept a backbone, its name, or where DINOv2's weights are."""
    if isinstance(backbone, type):
        raise OptionError(f"{backbone.__name__} is a class; pass {backbone.__name__}()")
    if callable(backbone):
        return backbone
    if backbone is None:
        return Compact()
    return (
        NAMED[backbone]() if isinstance(backbone, str) and backbone in NAMED else DINOv2(backbone)
    )


def name_of(backbone: Any) -> str | None:
    """Return the name of one of saltree's backbones, and None for any other."""
    return next((name for name, kind in NAMED.items() if isinstance(backbone, kind)), None)


def describe_backbone(backbone: Backbone, shape: tuple[int, ...]) -> dict[str, Any]:
    """Return what a decoder's file says of its backbone. A user's weights cannot be known."""
    digest = None
    if isinstance(backbone, DINOv2):
        digest = weights_digest(backbone)
    elif isinstance(backbone, Compact):
        digest = _compact_digest()
    return {"name": function_name(backbone), "shape": list(shape), "digest": digest}


@cache
def _compact_digest() -> str:
    return file_digest(WEIGHTS)
