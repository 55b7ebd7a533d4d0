"""The cut of least cost."""

from __future__ import annotations

import sys
from typing import NamedTuple

import networkx as nx
import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.options import check_count
from saltree._internal.types import Bools, Floats, Ints
from saltree.graph.arrays.trees import owners
from saltree.graph.derived import cut_graph
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.regions import Regions
from saltree.graph.schema import STACK, TREE
from saltree.graph.values import NodeValues, node_numbers


def best_cut(h: Hierarchy | Regions, cost: NodeValues, n_regions: int | None = None) -> nx.Graph:
    """Return the cut whose regions have the least sum of costs.

    The optimum is exact, and takes one pass up the tree. The regions may come from any scales.
    Where a region costs as much as the best cut of its parts, it stays whole.

    Parameters
    ----------
    h : Hierarchy or Regions
        A merge tree or a stack.
    cost : str, dict, array, tensor, cue or function of one Region
        A number for each region, of either sign. `saltree.cues.MumfordShah` is such a cost.
    n_regions : int, optional
        Ask for about so many regions. Every cost is then shifted by the one amount that brings
        the count nearest to this. The result is the best of all cuts that have its count.

    Returns
    -------
    networkx.Graph
        The partition, as `Hierarchy.cut` gives it.

    Raises
    ------
    HierarchyError
        If a region has no finite cost, or this is a pyramid, whose levels do not nest.

    References
    ----------
    L. Guigues, J. P. Cocquerez and H. Le Men, "Scale-sets image analysis", IJCV 68(3), 2006.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.from_merges(np.zeros((1, 4)), [[0, 1, 2, 3]], [[0, 1], [2, 3], [4, 5]])
    >>> list(saltree.best_cut(h, np.array([1, 1, 1, 1, 3, 1, 9])))
    [0, 1, 5]
    """
    regions = Regions.of(h)
    return cut_graph(regions, best_rows(regions, cost, n_regions))


def best_rows(regions: Regions, cost: NodeValues, n_regions: int | None = None) -> Bools:
    """Flag the rows of the best cut."""
    regions.require("a best cut", TREE, STACK)
    costs = node_numbers(regions, cost, "cost")
    if n_regions is None:
        best = _optimum(regions.parent, costs, 0.0)
    else:
        check_count("n_regions", n_regions)
        best = _nearest_optimum(regions.parent, costs, n_regions)
    chosen: Bools = owners(regions.parent, best.is_whole) == np.arange(len(regions))
    return chosen


class _Optimum(NamedTuple):
    cost: float
    size: int
    is_whole: Bools  # which nodes are the best cut of themselves


def _optimum(parent: Ints, costs: Floats, price: float) -> _Optimum:
    """Find the best cut if each region costs `price` more. Its `cost` is without that."""
    totals, counts = np.zeros(len(parent) + 1), np.zeros(len(parent) + 1, np.int64)
    is_whole = np.empty(len(parent), bool)
    _choose(parent, costs, price, totals, counts, is_whole)
    return _Optimum(totals[-1], counts[-1], is_whole)


@in_place_kernel
def _choose(
    parent: Ints, costs: Floats, price: float, totals: Floats, counts: Ints, is_whole: Bools
) -> None:
    """Add each node's best cut to its parent's total and count. The root's goes to the last."""
    for node in range(len(parent)):
        total, count = totals[node], counts[node]
        is_whole[node] = count == 0 or costs[node] - total <= price * (count - 1)
        totals[parent[node]] += costs[node] if is_whole[node] else total
        counts[parent[node]] += 1 if is_whole[node] else count


def _nearest_optimum(parent: Ints, costs: Floats, n_regions: int) -> _Optimum:
    """Narrow a bracket of two optima, by the price at which both cost the same."""
    few, many = (_optimum(parent, costs, sign * sys.float_info.max) for sign in (1, -1))
    while few.size < n_regions < many.size:
        between = _optimum(parent, costs, (few.cost - many.cost) / (many.size - few.size))
        if not few.size < between.size < many.size:
            break
        few, many = (between, many) if between.size <= n_regions else (few, between)
    return min(few, many, key=lambda each: abs(each.size - n_regions))
