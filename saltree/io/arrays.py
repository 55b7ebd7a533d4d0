"""A hierarchy as the arrays that graph learning libraries take."""

from collections.abc import Sequence

import numpy as np

from saltree._internal.types import Array
from saltree.errors import HierarchyError
from saltree.graph import Hierarchy, Regions
from saltree.graph.reading import column_names


def to_arrays(h: Hierarchy, attributes: Sequence[str] | None = None) -> dict[str, Array]:
    """Return node features and an edge list, named as in PyTorch Geometric.

    Parameters
    ----------
    attributes : list of str, optional
        The node attributes to use. By default all that are numbers or vectors on every node.

    Returns
    -------
    dict
        ``x`` (float32, nodes x features) with ``feature_names``, and ``node_id`` for each of its
        rows; ``edge_index`` (int64, 2 x edges, in rows of ``x``, each edge in both directions) with
        ``edge_weight`` and ``edge_type``: 0 from child to parent, 1 from parent to child, and 2
        for adjacency.
    """
    regions = Regions(h)
    attributes = regions.numeric_attributes() if attributes is None else attributes
    names = [attributes] if isinstance(attributes, str) else list(attributes)
    if not names:
        raise HierarchyError("there is no attribute to make features of")
    columns = [regions[name] for name in names]
    tree, touch = regions.inclusion, regions.adjacency
    return {
        "x": np.column_stack(columns).astype(np.float32),
        "feature_names": np.array(
            [
                each
                for name, values in zip(names, columns, strict=True)
                for each in column_names(name, values)
            ]
        ),
        "node_id": regions.nodes.copy(),
        "edge_index": np.block(
            [
                [tree.first, tree.second, touch.first, touch.second],
                [tree.second, tree.first, touch.second, touch.first],
            ]
        ),
        "edge_type": np.repeat([0, 1, 2], [len(tree), len(tree), 2 * len(touch)]),
        "edge_weight": np.concatenate(
            [tree["weight"]] * 2 + [touch["weight"]] * 2, dtype=np.float32
        ),
    }
