"""The reduced copy of a picture that a hierarchy is built on, and keeps."""

import math
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from saltree._internal.jit import frozen
from saltree._internal.types import Array, Bytes, Floats
from saltree.errors import ImageError, LimitError
from saltree.image.color import rgb_to_lab
from saltree.image.exposure import Exposure
from saltree.image.grid import Grid, known_means
from saltree.image.picture import ImageLike, Picture

MAX_WORKING_PIXELS = 64_000_000
#: The limit for steps that need hundreds of bytes for each working pixel.
MAX_COSTLY_PIXELS = 16_000_000
#: The limit on working pixels times the channels of all layers.
MAX_LAYER_VALUES = 256_000_000
#: A guide is compared in so many rows of cells, each in so many parts of at least so many cells.
_COMPARED_ROWS, _COMPARED_PARTS, _LEAST_PART = 32, 64, 4
#: Two versions of one picture differ by no more 8-bit tones than this, in this share of the parts.
_TOLERANCE, _MOST = 48, 0.995
#: If only their encoding differs, it is by no more than this.
_COLOR_TOLERANCE = 16
#: Two working pictures are compared at this size, in square parts with sides of so many cells.
_COMPARED_SIZE, _PART_SIDE = 200, 6


@dataclass(frozen=True, eq=False)
class WorkingPicture:
    """A picture at its working size, as ``h.picture``.

    Attributes
    ----------
    grid : Grid
        How working pixels map to those of the upright input.
    rgb : ndarray of uint8, h x w x 3
    layers : mapping of str to ndarray of float32, h x w or h x w x C
        Named values beside the colors, such as depth, in the order of their names. They are
        read-only, and NaN means unknown.
    exposure : (int, int) or None
        With ``auto_exposure=True``, the tones of the input that are black and white in `rgb`,
        on a scale of 0 to 65535. Otherwise None.
    """

    grid: Grid
    rgb: Bytes
    layers: Mapping[str, Floats] = field(default_factory=dict)
    exposure: Exposure | None = None
    #: The picture that it was made of, which needs no check as its guide.
    _source: weakref.ref[Picture] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "rgb", frozen(self.rgb, np.uint8))
        layers = {name: frozen(self.layers[name], np.float32) for name in sorted(self.layers)}
        object.__setattr__(self, "layers", MappingProxyType(layers))

    @classmethod
    def read(
        cls,
        image: ImageLike,
        working_size: int | None,
        limit: int = MAX_WORKING_PIXELS,
        *,
        auto_exposure: bool = False,
    ) -> Self:
        """Read a picture, and reduce it to a working size of at most `limit` pixels."""
        picture = Picture.read(image)
        grid = Grid.fit(picture.shape, working_size)
        height, width = grid.working_shape
        if height * width > limit:
            raise LimitError(
                f"analyzing {width} x {height} pixels is past this step's limit of {limit:,}; "
                "use a smaller working size or picture"
            )
        exposure = picture.exposure if auto_exposure else None
        rgb = grid.shrink(partial(picture.rows, exposure=exposure))
        return cls(grid, rgb, {}, exposure).standing_for(picture)

    def standing_for(self, picture: Picture) -> Self:
        """Return a copy that has a picture's layers too, and takes that picture as its guide.

        A user's builder may have worked on a changed copy of the colors, which has neither.
        """
        if picture.shape[:2] != self.grid.shape or self._is_of(picture):
            return self
        lacking = {name: each for name, each in picture.layers.items() if name not in self.layers}
        return replace(self, _source=weakref.ref(picture)).with_layers(lacking)

    def read_guide(self, source: ImageLike) -> Picture:
        """Read the full-size picture, which may have been exposed or encoded anew.

        Raises
        ------
        ImageError
            If it is another picture.
        """
        guide = Picture.read(source)
        name = guide.name or "the guide"
        if guide.shape[:2] != self.grid.shape:
            raise ImageError(f"{name} has shape {guide.shape[:2]}; the input had {self.grid.shape}")
        if not self._is_same(guide) and not _are_alike(*self._compared(guide, guide.exposure)):
            raise ImageError(f"{name} is not the picture that this graph was built from")
        return guide

    def read_original(self, source: ImageLike) -> Picture:
        """Read the full-size picture to build on it again. Unlike a guide, it needs our colors.

        Raises
        ------
        ImageError
            If it is another picture, or its colors have changed.
        """
        picture = self.read_guide(source)
        if not self._is_same(picture):
            rows = self._compared(picture, self.exposure and picture.exposure)
            own, other = (known_means(each, _row_parts(each)) for each in rows)
            if np.quantile(np.abs(own - other).mean(axis=2), _MOST) > _COLOR_TOLERANCE:
                raise ImageError(
                    f"{picture.name or 'the picture'} has other colors than this graph was built "
                    "from, as a gray or BGR copy has; pass the original"
                )
        return picture

    def is_like(self, other: Self) -> bool:
        """Tell whether two of one input size show one picture, at any exposure and working size."""
        if np.array_equal(self.rgb, other.rgb):
            return True
        a, b = (Grid.fit(rgb.shape, _COMPARED_SIZE).shrink(rgb) for rgb in (self.rgb, other.rgb))
        height, width = (np.minimum(a.shape, b.shape)[:2] // _PART_SIDE).clip(1).tolist()
        # Colors can be turned into gray, but not back.
        return _are_alike(a, b, (height, width)) or _are_alike(b, a, (height, width))

    def exposure_for(self, guide: Picture) -> Exposure | None:
        """Return the exposure under which a guide has the tones of `rgb`."""
        if self._is_same(guide):
            return self.exposure
        own, other = self._compared(guide, guide.exposure)
        # The span of tones that gives its rows the mean and the spread of ours.
        step = (guide.exposure.white - guide.exposure.black) / 255
        span = 255 * step * (other.std() + 1) / (own.std() + 1)
        black = guide.exposure.black + step * other.mean() - span * own.mean() / 255
        return Exposure(round(black), round(black) + math.ceil(span))

    def _is_of(self, picture: Picture) -> bool:
        return self._source is not None and self._source() is picture

    def _is_same(self, guide: Picture) -> bool:
        return self._is_of(guide) or np.array_equal(*self._compared(guide, self.exposure))

    def _compared(self, guide: Picture, exposure: Exposure | None) -> tuple[Bytes, Bytes]:
        """Return evenly spread rows of `rgb`, and the same rows of cells of a guide."""
        height = self.grid.working_shape[0]
        step = -(-height // _COMPARED_ROWS)
        cells = np.arange(step // 2, height, step)
        shrunk = self.grid.shrink_rows(partial(guide.rows, exposure=exposure), cells)
        return self.rgb[cells], shrunk

    def with_layers(self, layers: Mapping[str, Array]) -> Self:
        """Return a copy that also has these layers, which cover the picture at any size."""
        shape = self.grid.working_shape
        channels = sum(each[0, 0].size for each in {**self.layers, **layers}.values())
        if shape[0] * shape[1] * channels > MAX_LAYER_VALUES:
            raise LimitError(
                f"{channels:,} channels of {shape[1]} x {shape[0]} pixels are past the limit of "
                f"{MAX_LAYER_VALUES:,} values; use a smaller working size or fewer channels"
            )
        shrunk = {name: known_means(values, shape) for name, values in layers.items()}
        return replace(self, layers={**self.layers, **shrunk}) if layers else self

    def layer(self, name: str, channel: int | None = None) -> Floats:
        """Return a layer, or one of its channels. An error names those that exist."""
        if name not in self.layers:
            others = ", ".join(map(repr, self.layers)) or "none: add it with layers="
            raise ImageError(f"the picture has no layer {name!r}; it has {others}")
        if channel is None:
            return self.layers[name]
        values = np.atleast_3d(self.layers[name])
        if not 0 <= channel < values.shape[2]:
            raise ImageError(
                f"the layer {name!r} has the channels 0 to {values.shape[2] - 1}; got {channel}"
            )
        return values[..., channel]

    @cached_property
    def planes(self) -> Floats:
        """L, a and b as float32, 3 x h x w."""
        return frozen(rgb_to_lab(self.rgb), np.float32)

    @property
    def lab(self) -> Floats:
        """CIELab as float32, h x w x 3."""
        return np.moveaxis(self.planes, 0, -1)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, WorkingPicture)
            and (self.grid, self.exposure) == (other.grid, other.exposure)
            and np.array_equal(self.rgb, other.rgb)
            and self.layers.keys() == other.layers.keys()
            and all(
                np.array_equal(values, other.layers[name], equal_nan=True)
                for name, values in self.layers.items()
            )
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.grid, self.rgb, dict(self.layers), self.exposure)

    def __repr__(self) -> str:
        layers = f", with {', '.join(self.layers)}" if self.layers else ""
        return f"<WorkingPicture {self.grid.shape}, kept at {self.grid.working_shape}{layers}>"


def _row_parts(rows: Bytes) -> tuple[int, int]:
    """Return the shape of the parts in which rows that do not touch are compared."""
    return len(rows), min(-(-rows.shape[1] // _LEAST_PART), _COMPARED_PARTS)


def _are_alike(own: Bytes, other: Bytes, parts: tuple[int, int] | None = None) -> bool:
    """Whether one change of colors, the same everywhere, turns some rows into others."""
    shape = parts or _row_parts(own)
    # A sum of these ramps is any curve of each channel, with or without clipping.
    ramps = np.dstack([np.ones(own.shape[:2]), *(own.clip(start) for start in range(0, 256, 32))])
    given, wanted = (np.concatenate(known_means(each, shape)) for each in (ramps, other))
    fitted = given @ np.linalg.lstsq(given.astype(float), wanted, rcond=1e-6)[0]
    errors = np.abs(fitted - wanted).mean(axis=1)
    is_erased = np.ptp(wanted, axis=0).max() < _TOLERANCE < np.ptp(given, axis=0).max() / 2
    return bool(np.quantile(errors, _MOST) <= _TOLERANCE and not is_erased)
