"""Cues and distances on the named layers of a picture."""

from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any, Literal

import numpy as np

from saltree._internal.options import check_choice, check_count
from saltree._internal.parts import walk
from saltree._internal.types import Floats, Ints
from saltree.cues.base import Cue
from saltree.cues.distances import Distance, euclidean
from saltree.errors import OptionError
from saltree.graph import Regions


@dataclass(frozen=True)
class Layer(Cue):
    """A layer's values, pooled over the known pixels of each region, in the layer's own units.

    Parameters
    ----------
    layer : str
        The layer's name. A picture's own channels are the layer ``"channels"``.
    how : {"mean", "variance", "min", "max", "known"}
        The pooling. "known" gives the share of the region's pixels that are known.
    channel : int, optional
        Take this channel alone, counted from 0. By default several channels give a vector.
    default : float, optional
        The score of a region with no known pixel. By default it is that of the nearest ancestor
        that has one, and 0 if the whole layer is unknown.

    Raises
    ------
    ImageError
        When it scores a graph that lacks the layer or the channel.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> depth = np.array([[2.0, 4.0, np.nan]])
    >>> h = saltree.from_merges(np.zeros((1, 3)), [[0, 1, 1]], [[0, 1]], layers={"depth": depth})
    >>> saltree.cues.Layer("depth")(saltree.Regions(h))
    array([2., 4., 3.])
    """

    layer: str
    how: Literal["mean", "variance", "min", "max", "known"] = "mean"
    channel: int | None = None
    default: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.layer, str):
            raise OptionError(f"layer must be the name of a layer; got {self.layer!r:.60}")
        check_choice("how", self.how, ("mean", "variance", "min", "max", "known"))
        check_count("channel", self.channel, least=0, optional=True)
        is_finite = isinstance(self.default, Real) and isfinite(self.default)
        if self.default is not None and not is_finite:
            raise OptionError(f"default must be a finite number; got {self.default!r:.60}")

    @property
    def name(self) -> str:
        """The layer's name, then the channel, and the pooling unless that is the mean."""
        parts = (self.layer, self.channel, None if self.how == "mean" else self.how)
        return "_".join(str(part) for part in parts if part is not None)

    def compute(self, regions: Regions) -> Floats:
        if self.how == "known":
            return regions.pool(~np.isnan(regions.picture.layer(self.layer, self.channel)))
        pooled = regions.pool_layer(self.layer, self.how, channel=self.channel)
        if self.default is None:
            for column in pooled.reshape(len(regions), -1).T:
                column[:] = column[regions.lowest_ancestor(~np.isnan(column))]
        return np.nan_to_num(pooled, nan=self.default or 0.0)


@dataclass(frozen=True)
class LayerDistance(Distance):
    """The Euclidean distance between two regions' means of a layer, in the layer's own units.

    It puts any contrast on a layer, as in ``SOH(LayerDistance("depth"))``. The means are those
    of `Layer`, so a region with no known pixel stands for its nearest ancestor that has one.

    Parameters
    ----------
    layer : str
        The layer's name.
    channel : int, optional
        Compare this channel alone, counted from 0. The default is all of them.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> from saltree.cues import LayerDistance, LocalContrast
    >>> depth = np.array([[1.0, 5.0]])
    >>> h = saltree.from_merges(np.zeros((1, 2)), [[0, 1]], [[0, 1]], layers={"depth": depth})
    >>> LocalContrast(LayerDistance("depth"))(saltree.Regions(h))
    array([1., 1., 0.])
    """

    layer: str
    channel: int | None = None

    def __post_init__(self) -> None:
        Layer(self.layer, channel=self.channel)  # checks both

    def compute(self, regions: Regions, i: Ints, j: Ints) -> Floats:
        means = regions.cached(self, lambda: Layer(self.layer, channel=self.channel)(regions))
        return euclidean(means.reshape(len(regions), -1), i, j)


def holds_layer_cue(part: Any) -> bool:
    """Whether a model or a part of one holds a `Layer` or a `LayerDistance`."""
    return any(isinstance(each, Layer | LayerDistance) for each in walk(part))


def may_read_layers(part: Any) -> bool:
    """Whether it holds one of those, or any code of the user's."""
    return holds_layer_cue(part) or any(
        callable(each) and not type(each).__module__.startswith("saltree.") for each in walk(part)
    )
