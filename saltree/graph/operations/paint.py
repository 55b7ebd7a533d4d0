"""From node values to pixels."""

from __future__ import annotations

from typing import Literal, get_args

import networkx as nx
import numpy as np

from saltree._internal.jit import frozen, kernel
from saltree._internal.options import check_choice
from saltree._internal.types import Bools, Bytes, Floats, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph.arrays.labels import look_up
from saltree.graph.arrays.statistics import min_max
from saltree.graph.cut import flag_nodes, label_image, select_cut
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.regions import Regions
from saltree.graph.schema import CORRECTION, PYRAMID, SALIENCY, TREE, UNCORRECTED
from saltree.graph.values import NodeValues, node_values
from saltree.image import ImageLike, Picture
from saltree.image.working import WorkingPicture

Painting = Literal["mean", "max", "leaves"]


def paint(
    h: Hierarchy | Regions,
    values: NodeValues,
    how: Painting | None = None,
    *,
    cut: int | nx.Graph | None = None,
    normalize: bool = False,
    guide: ImageLike | None = None,
) -> Floats:
    """Paint node values onto the pixels of the input.

    Parameters
    ----------
    h : Hierarchy or Regions
        The graph, or a read of it.
    values : str, dict, array, tensor, cue or function
        A node attribute's name, a dict or pandas Series by node, an array or tensor in ascending
        order of id, a cue, or a function of one `Region`. Only the regions that are painted need
        a value, which is a number or a vector.
    how : {"mean", "max", "leaves"}, optional
        Take the mean or maximum over the regions that hold a pixel, or the value of its leaf.
        The root of a stack or pyramid belongs to no level, and does not count. The default is
        the mean. A model's ``"saliency"`` already joins all scales, so by default it gives the
        model's map: that of the leaves, or in a pyramid the mean of the levels.
    cut : int or graph, optional
        Paint just this partition instead: a number of regions, or a result of `Hierarchy.cut`.
        Either graph may then hold the attribute. If both do, they must agree.
    normalize : bool
        Stretch the result to 0-1. A constant result becomes 0.
    guide : image, optional
        The full-size input. If the hierarchy was built at a smaller working size, region edges
        then follow this picture rather than the working pixels.

    Returns
    -------
    ndarray of float32, H x W, or H x W x C for vectors
        Pixels outside a subtree are 0.

    Raises
    ------
    HierarchyError
        If a region that is painted has no value. `lift` gives inner nodes one from their leaves.
    OptionError
        If both `how` and `cut` are given.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.from_merges(np.zeros((1, 3)), [[0, 0, 1]], [[0, 1]])
    >>> saltree.paint(h, "area", "leaves")
    array([[2., 2., 1.]], dtype=float32)
    >>> saltree.paint(h, "area")
    array([[2.5, 2.5, 2. ]], dtype=float32)
    """
    if how is not None:
        check_choice("how", how, get_args(Painting))
        if cut is not None:
            raise OptionError("how= does not go with cut=, where one region holds each pixel")
    regions = Regions.of(h)
    if cut is None:
        is_fused = isinstance(values, str) and values in (SALIENCY, CORRECTION, UNCORRECTED)
        default = map_painting(regions.structure) if is_fused else "mean"
        painted = working_map(regions, node_values(regions, values), how or default)
    else:
        chosen = cut_rows(regions, cut)
        if isinstance(cut, nx.Graph) and isinstance(values, str):
            values = _attribute_of_cut(regions.graph, cut, values)
        painted = _paint_cut(regions, node_values(regions, values), chosen)
    if normalize:
        inside = regions.labels.layers[0] >= 0
        painted[inside] = min_max(painted[inside], painted[inside])
    return to_input_size(regions, painted, guide)


def map_painting(structure: str) -> Painting:
    """Return how a model's map is painted from its node scores."""
    return "mean" if structure == PYRAMID else "leaves"


def working_map(regions: Regions, values: Floats, how: Painting) -> Floats:
    """Paint a value for each row at the working size."""
    if how == "leaves":
        return _paint_levels(regions, values, regions.is_leaf)[0, ...]
    if regions.structure == PYRAMID:
        levels = _paint_levels(regions, values, regions.parent >= 0)
        return np.asarray(levels.mean(axis=0) if how == "mean" else levels.max(axis=0))
    _require_values(regions, values, (regions.parent >= 0) | (regions.structure == TREE))
    return working_map(regions, regions.over_ancestors(values, how), "leaves")


def _attribute_of_cut(h: Hierarchy, cut: nx.Graph, name: str) -> NodeValues:
    """Find an attribute that either graph may hold, since a cut is a copy."""
    own = {node: value for node, value in cut.nodes(data=name) if value is not None and node in h}
    held = {node: h.nodes[node][name] for node in own if name in h.nodes[node]}
    if any(not np.array_equal(own[node], value) for node, value in held.items()):
        raise HierarchyError(
            f"the cut and its hierarchy hold different values of {name!r}; "
            f"pass dict(graph.nodes(data={name!r})) of the one that you mean"
        )
    return own if len(held) < len(own) else name


def cut_rows(regions: Regions, cut: int | nx.Graph) -> Bools:
    if not isinstance(cut, nx.Graph):
        return select_cut(regions, cut)
    boxes = {node: box for node, box in cut.nodes(data="bbox") if node not in regions.other_nodes}
    chosen = flag_nodes(regions, boxes)
    for node, box in boxes.items():
        if box is not None and not np.array_equal(box, regions.graph.nodes[node].get("bbox")):
            raise HierarchyError(f"this cut is of another graph: its node {node} is another region")
    return chosen


def _require_values(regions: Regions, values: Floats, needed: Bools) -> None:
    missing = needed & np.isnan(values).reshape(len(regions), -1).any(axis=1)
    if missing.any():
        hint = "; saltree.lift gives every region one, from those of the leaves or of a cut"
        raise HierarchyError(
            f"{regions.describe(int(missing.argmax()))} has no value to paint{hint}"
        )


def _paint_levels(regions: Regions, values: Floats, needed: Bools) -> Floats:
    _require_values(regions, values, needed)
    table = regions.labels.table(values[regions.labeled].astype(np.float32), outside=0)
    n_levels = len(np.unique(regions.birth[needed]))
    return look_up(table, regions.labels.layers[:n_levels])


def _paint_cut(regions: Regions, values: Floats, chosen: Bools) -> Floats:
    _require_values(regions, values, chosen)
    table = np.concatenate([values, np.zeros_like(values[:1])]).astype(np.float32)
    return look_up(table, label_image(regions, chosen, np.arange(len(regions))))


def to_input_size(regions: Regions, painted: Floats, guide: ImageLike | None) -> Floats:
    grid = regions.picture.grid
    if guide is None:
        return grid.enlarge(painted)
    guide = regions.picture.read_guide(guide)
    if not grid.is_reduced:
        return painted
    if painted.ndim == 2:
        return enlarge_along_edges(painted, regions.picture, guide)
    channels = np.moveaxis(painted, -1, 0)
    return np.dstack([enlarge_along_edges(each, regions.picture, guide) for each in channels])


# One working pixel of distance counts as much as this squared RGB difference.
_DISTANCE_COST = 100.0


def enlarge_along_edges(values: Floats, picture: WorkingPicture, guide: Picture) -> Floats:
    """Give each input pixel the value of the nearby working pixel that it resembles most."""
    values = np.array(values, np.float32)
    height, width = values.shape
    padded, varies = np.pad(values, 1, mode="edge"), np.zeros(values.shape, bool)
    for y, x in np.ndindex(3, 3):
        varies |= padded[y : y + height, x : x + width] != values
    result, (rows, columns) = picture.grid.enlarge(values), picture.grid.edges
    exposure = picture.exposure_for(guide)
    for band, covered in picture.grid.bands():
        cells = np.flatnonzero(varies[band]) + band.start * width
        if len(cells):
            part, edges = frozen(guide.rows(covered, exposure)), rows - covered.start
            _choose(values, cells, picture.rgb, part, edges, columns, result[covered])
    return result


@kernel
def _choose(
    values: Floats,
    cells: Ints,
    small: Bytes,
    guide: Bytes,
    rows: Ints,
    columns: Ints,
    result: Floats,
) -> None:
    height, width = values.shape
    near = np.empty((9, 6))  # y, x, red, green, blue and value of each candidate
    for cell in cells:
        r, c = divmod(cell, width)
        count = 0
        for y in range(max(r - 1, 0), min(r + 2, height)):
            for x in range(max(c - 1, 0), min(c + 2, width)):
                near[count, 0], near[count, 1], near[count, 5] = y - r, x - c, values[y, x]
                for channel in range(3):
                    near[count, 2 + channel] = small[y, x, channel]
                count += 1
        for row in range(rows[r], rows[r + 1]):
            down = (row + 0.5 - rows[r]) / (rows[r + 1] - rows[r]) - 0.5
            for column in range(columns[c], columns[c + 1]):
                across = (column + 0.5 - columns[c]) / (columns[c + 1] - columns[c]) - 0.5
                red, green, blue = (
                    guide[row, column, 0],
                    guide[row, column, 1],
                    guide[row, column, 2],
                )
                best, least = 0, np.inf
                for k in range(count):
                    dy, dx = near[k, 0] - down, near[k, 1] - across
                    cost = _DISTANCE_COST * (dy * dy + dx * dx)
                    d0, d1, d2 = near[k, 2] - red, near[k, 3] - green, near[k, 4] - blue
                    cost = cost + d0 * d0 + d1 * d1 + d2 * d2
                    best, least = (k, cost) if cost < least else (best, least)
                result[row, column] = near[best, 5]
