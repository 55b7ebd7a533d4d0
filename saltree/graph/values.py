"""The forms in which every step takes a value for each node."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.types import Floats
from saltree.errors import HierarchyError
from saltree.graph.reading import numbers
from saltree.graph.region import Region
from saltree.graph.regions import Regions


@runtime_checkable
class Scorer(Protocol):
    """What a `saltree.Cue` is to the steps below the cues."""

    def compute(self, regions: Regions) -> Any: ...
    def __call__(self, regions: Regions) -> Floats: ...


#: An attribute's name; a dict or pandas Series by node; an array or tensor in ascending order of
#: id; a cue; a function of one region; or one number for all.
NodeValues: TypeAlias = str | Mapping[Any, Any] | ArrayLike | Scorer | Callable[[Region], Any]


def plain_values(values: Any) -> Any:
    """Turn a pandas Series into a dict by its index, and a PyTorch tensor into an array."""
    if hasattr(values, "detach"):
        return values.detach().cpu().double().numpy()
    if hasattr(values, "iloc"):
        return dict(zip(values.index, values.to_numpy(), strict=True))
    return values


def node_values(regions: Regions, values: NodeValues) -> Floats:
    """Return a number or vector for each row, with NaN where a node has none."""
    given = plain_values(values)
    if isinstance(given, str):
        return regions.partial(given)
    if isinstance(given, type):
        raise HierarchyError(f"{given.__name__} is a class; pass {given.__name__}()")
    if isinstance(given, Scorer):
        return given(regions)
    if callable(given):
        listed = [given(Region(regions, row)) for row in range(len(regions))]
    elif isinstance(given, Real):
        listed = [given] * len(regions)
    elif isinstance(given, Mapping):
        listed = [given.get(node) for node in regions.nodes.tolist()]
    elif np.shape(given)[:1] == (len(regions),):
        listed = np.asarray(given).tolist()
    else:
        raise HierarchyError(
            f"expected a value for each of {len(regions)} nodes; got shape {np.shape(given)}"
        )
    return numbers(listed, lambda row: f"the value of {regions.describe(row)}")
