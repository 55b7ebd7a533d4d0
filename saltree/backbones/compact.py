"""The small backbone that comes with saltree."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from saltree._internal.files import file_digest
from saltree._internal.options import check_choice
from saltree._internal.parts import NO_OPTION
from saltree._internal.types import Floats
from saltree.backbones.runtime import open_session, square
from saltree.image import ImageLike, read_image

#: Holds NAME.onnx for each backbone, and NAME_decoder.onnx for each network.
WEIGHTS = Path(__file__).with_name("weights")


@dataclass(frozen=True)
class Compact:
    """The backbone that comes with saltree, of 3.7 million weights. It needs no download.

    Calling it on a picture gives 18 x 18 x 128 features. The picture is resized to 288 x 288
    pixels. Two branches of convolutions bring it down to 9 x 9 places, three blocks of attention
    join those, and a last block of convolutions works at 18 x 18 again.

    Parameters
    ----------
    weights : {"compact2", "compact"}
        Which of the shipped weights to run. "compact" lacks the branch that has learned from
        ImageNet.

    Examples
    --------
    >>> import saltree
    >>> saltree.backbones.Compact()(saltree.demo_photo()).shape
    (18, 18, 128)
    """

    #: The node attribute for its features.
    name: ClassVar[str] = "compact"

    weights: str = field(default="compact2", metadata=NO_OPTION)

    def __post_init__(self) -> None:
        check_choice("weights", self.weights, _shipped())

    def __call__(self, image: ImageLike) -> Floats:
        pixels = square(read_image(image), self.side, sharp=True)[None]
        return np.asarray(_session(self.weights).run(None, {"pixels": pixels})[0][0])

    @property
    def side(self) -> int:
        """The side of the square as which it sees a picture."""
        return int(_session(self.weights).get_inputs()[0].shape[1])

    @property
    def found_digest(self) -> str:
        """The SHA-256 of the weights."""
        return _digest(self.weights)


@cache
def _shipped() -> list[str]:
    return sorted(path.stem for path in WEIGHTS.glob("*.onnx") if "_decoder" not in path.stem)


@cache
def _session(name: str) -> Any:
    return open_session((WEIGHTS / f"{name}.onnx").read_bytes(), on_gpu=False)


@cache
def _digest(name: str) -> str:
    return file_digest(WEIGHTS / f"{name}.onnx")
