"""From an image to a hierarchy."""

from collections.abc import Callable

from saltree.builders.bpt import bpt
from saltree.builders.contours import gpb
from saltree.builders.pyramid import pyramid
from saltree.builders.ucm import ucm
from saltree.graph import Hierarchy

BUILDERS: dict[str, Callable[..., Hierarchy]] = {"bpt": bpt, "ucm": ucm, "pyramid": pyramid}

__all__ = ["BUILDERS", "bpt", "gpb", "pyramid", "ucm"]
