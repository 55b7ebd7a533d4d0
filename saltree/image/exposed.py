"""A whole picture with its levels stretched."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from saltree._internal.types import Bytes
from saltree.image.compositing import in_bands, laid_over
from saltree.image.exposure import Exposure, find_exposure
from saltree.image.layered import finest_samples, read_layered
from saltree.image.read import ImageLike
from saltree.image.samples import Samples


@dataclass(frozen=True)
class Exposed:
    """A picture's stretched 8-bit colors, made a band at a time so that no whole copy is."""

    samples: Samples
    exposure: Exposure

    @classmethod
    def of(cls, image: Bytes, exposure: Exposure | None = None) -> Self:
        """Stretch what `read_layered` gave, by default to its own levels."""
        samples = finest_samples(image)
        return cls(samples, exposure or find_exposure(samples))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.samples.shape

    def __getitem__(self, rows: slice) -> Bytes:
        return laid_over("white", self.exposure.apply(self.samples[rows]))


def read_exposed(image: ImageLike) -> Bytes:
    """Like `read_image`, but with the stretch of ``auto_exposure=True``."""
    return in_bands(Exposed.of(read_layered(image)), np.asarray)
