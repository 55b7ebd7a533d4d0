"""The forms in which every step takes a value for each node."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.types import Array, Floats
from saltree.errors import HierarchyError
from saltree.graph.reading import numbers
from saltree.graph.region import Region
from saltree.graph.regions import Regions
from saltree.graph.weighted import WeightedGraph


@runtime_checkable
class Scorer(Protocol):
    """What a `saltree.Cue` is to the steps below the cues."""

    def compute(self, regions: Regions) -> Any: ...
    def __call__(self, regions: Regions) -> Floats: ...


#: An attribute's name; a dict or pandas Series by node; an array or tensor in the order of the
#: rows; a cue; a function of one region; or one number for all.
NodeValues: TypeAlias = str | Mapping[Any, Any] | ArrayLike | Scorer | Callable[[Region], Any]


def plain_values(values: Any) -> Any:
    """Turn a pandas Series or frame into a dict by its index, and a PyTorch tensor into an array.

    A frame or a tensor of one column, as a network gives it, becomes numbers.
    """
    if hasattr(values, "iloc"):
        if not values.index.is_unique:
            node = values.index[values.index.duplicated()].tolist()[0]
            raise HierarchyError(f"the index has node {node!r} twice")
        return dict(zip(values.index, _without_column(values.to_numpy()), strict=True))
    if isinstance(values, np.ma.MaskedArray):
        return values.tolist()  # with None where it is masked
    if hasattr(values, "detach"):
        array = values.detach().cpu().double().numpy()
        return _without_column(array) if array.ndim else array.item()
    return values


def _without_column(array: Array) -> Array:
    return array[:, 0] if array.shape[1:] == (1,) else array


def node_values(regions: Regions, values: NodeValues) -> Floats:
    """Return a number or vector for each region, with NaN where it has none."""
    return graph_values(WeightedGraph.of_regions(regions), values)


def graph_values(read: WeightedGraph, values: NodeValues) -> Floats:
    """Return a number or vector for each row of any graph, with NaN where a node has none."""
    given = plain_values(values)
    if isinstance(given, str):
        return read.partial(given)
    if isinstance(given, type):
        raise HierarchyError(f"{given.__name__} is a class; pass {given.__name__}()")
    if callable(given):
        return _computed(read, given)
    is_floats = isinstance(given, np.ndarray) and given.dtype.kind == "f"
    if is_floats and given.shape == (len(read),) and np.isfinite(given).all():
        return np.array(given, np.float64)  # what the models pass, with nothing to convert
    if isinstance(given, Real):
        listed: list[Any] = [given] * len(read)
    elif isinstance(given, Mapping):
        for node in given:
            if node not in read.graph:
                raise HierarchyError(f"a value is given for node {node!r}, which the graph lacks")
        listed = [given.get(node) for node in read.nodes.tolist()]
    else:
        listed = _listed(read, given)
    # Frames and solutions hold NaN for a node that is no region and has no value.
    for row in np.flatnonzero(read.is_extra):
        with suppress(TypeError, ValueError):  # `numbers` names what is no number
            listed[row] = None if np.isnan(listed[row]).all() else listed[row]
    return numbers(listed, lambda row: f"the value of {read.describe(row)}")


def _listed(read: WeightedGraph, values: Any) -> list[Any]:
    """Take a value for each node of the graph, or for its regions, which are the first rows."""
    counts = sorted({read.n_regions or len(read), len(read.graph)})
    is_list = isinstance(values, list | tuple)  # numpy would refuse a ragged one without a place
    shape = (len(values),) if is_list else np.shape(values)
    if not shape or shape[0] not in counts:
        expected = " regions or ".join(map(str, counts))
        raise HierarchyError(f"expected a value for each of {expected} nodes; got shape {shape}")
    listed = list(values) if is_list else np.asarray(values).tolist()
    return listed[: len(read)] + [None] * (len(read) - len(listed))


def _computed(read: WeightedGraph, cue: Any) -> Floats:
    """Run a cue, or a function of one region, on each hierarchy. Other nodes get no value."""
    if not read.parts:
        raise HierarchyError(
            "a cue or a function needs the regions of a hierarchy; for this graph, give an "
            "attribute's name, a dict by node or an array"
        )
    if isinstance(cue, Scorer) and len(read.parts) == 1 and len(read) == read.n_regions:
        return cue(read.parts[0])
    listed: list[Any] = []
    for part in read.parts:
        each = (cue(Region(part, row)) for row in range(len(part)))
        listed.extend(cue(part) if isinstance(cue, Scorer) else each)
    listed += [None] * (len(read) - len(listed))
    return numbers(listed, lambda row: f"the value of {read.describe(row)}")
