"""The bulk data of a hierarchy: its pixels and label images."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from saltree._internal.jit import frozen
from saltree._internal.types import Array, Bytes, Floats
from saltree.errors import ImageError, LimitError
from saltree.image import Grid, ImageLike, rgb_to_lab
from saltree.image.averaging import known_means
from saltree.image.exposed import Exposed
from saltree.image.exposure import Exposure
from saltree.image.layered import layers_of, read_layered

MAX_WORKING_PIXELS = 64_000_000
#: The limit for steps that need hundreds of bytes for each working pixel.
MAX_COSTLY_PIXELS = 16_000_000
#: The limit on working pixels times the channels of all layers.
MAX_LAYER_VALUES = 256_000_000


@dataclass(frozen=True, eq=False)
class WorkingPicture:
    """An image at its working size.

    Attributes
    ----------
    grid : Grid
        How working pixels map to those of the upright input.
    rgb : ndarray of uint8, h x w x 3
    layers : mapping of str to ndarray of float32, h x w or h x w x C
        Named values beside the colors, such as depth, in the order of their names. They are
        read-only, and NaN means unknown.
    exposure : (int, int) or None
        With ``auto_exposure=True``, the levels of the input that are black and white in `rgb`,
        on a scale of 0 to 65535. Otherwise None.
    """

    grid: Grid
    rgb: Bytes
    layers: Mapping[str, Floats] = field(default_factory=dict)
    exposure: Exposure | None = None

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
        rgb = read_layered(image)
        grid = Grid.fit(rgb.shape, working_size)
        height, width = grid.working_shape
        if height * width > limit:
            raise LimitError(
                f"analyzing {width} x {height} pixels is past this step's limit of {limit:,}; "
                "use a smaller working size or picture"
            )
        if not auto_exposure:
            return cls(grid, grid.shrink(np.asarray(rgb))).with_layers(layers_of(rgb))
        colors = Exposed.of(rgb)
        return cls(grid, grid.shrink(colors), {}, colors.exposure).with_layers(layers_of(rgb))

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

    def position(self, centroids: Floats) -> Floats:
        """Scale points (row, column) of the input so that the image spans 0-1 on both axes."""
        return (centroids + 0.5) / self.grid.shape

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
