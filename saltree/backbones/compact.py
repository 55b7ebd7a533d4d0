"""The backbone `Compact`, which comes with saltree."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from saltree._internal.types import Floats
from saltree.backbones.runtime import open_session, square
from saltree.image import ImageLike, read_image

#: The network sees a picture as a square of so many pixels. Its training had 256, but of crops,
#: in which objects are larger.
SIDE = 288
WEIGHTS = Path(__file__).with_name("compact.onnx")


@dataclass(frozen=True)
class Compact:
    """The backbone that comes with saltree, of 2.2 million weights. It needs no download.

    Calling it on a picture gives 18 x 18 x 128 features. The picture is resized to 288 x 288
    pixels. Convolutions bring it down to 9 x 9 places, three blocks of attention join those, and
    a last block of convolutions works at 18 x 18 again. It was trained from random weights, with
    the model "dino" as its teacher.

    Examples
    --------
    >>> import saltree
    >>> saltree.backbones.Compact()(saltree.demo_photo()).shape
    (18, 18, 128)
    """

    def __call__(self, image: ImageLike) -> Floats:
        pixels = square(read_image(image), SIDE, sharp=True)[None]
        return np.asarray(_session().run(None, {"pixels": pixels})[0][0])


@cache
def _session() -> Any:
    return open_session(WEIGHTS.read_bytes(), on_gpu=False)
