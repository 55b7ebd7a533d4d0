"""Values for every region, from those of the leaves or of a cut."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Set
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, Literal, get_args

import numpy as np

from saltree._internal.options import check_choice
from saltree._internal.types import Array, Bools, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph.arrays.trees import owners
from saltree.graph.cut import Cut
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.regions import Regions
from saltree.graph.schema import PYRAMID, check_keeps_features
from saltree.graph.table import numbers
from saltree.graph.values import NodeValues, check_list_order, node_values, plain_values

Lifting = Literal["mean", "sum", "min", "max", "majority"]


def lift(
    h: Hierarchy | Regions,
    values: NodeValues | Iterable[Set[int]],
    how: Lifting | None = None,
    *,
    name: str | None = None,
) -> Array:
    """Give every region a value, from those of the leaves or of any cut.

    A region combines the values of the regions that it overlaps. So one below the cut takes the
    value of the region that holds it, or for a sum its share by area. In a pyramid, give the
    values of one level. The others get theirs by the pixels that they share with it.

    Parameters
    ----------
    h : Hierarchy or Regions
        The graph, or a read of it.
    values : str, dict, array, or iterable of sets
        A node attribute's name, a dict or pandas Series by node, or an array or tensor with a
        value for each leaf in ascending order of id. Sets of nodes, such as networkx's
        communities, are categories numbered from 0. Where nodes above one another have values,
        as with a cue, the lowest count.
    how : {"mean", "sum", "min", "max", "majority"}, optional
        The mean is weighted by ``area``. The majority is the value that covers the most area,
        and the lowest wins a tie. The default is the majority for sets and text, and the mean
        for vectors and fractional numbers. Whole numbers can be amounts or categories, so they
        have no default.
    name : str, optional
        Store the result as this node attribute.

    Returns
    -------
    ndarray
        A value for each region, in ascending order of id.

    Raises
    ------
    HierarchyError
        If the nodes with values do not cover the image, or a value cannot be combined.
    OptionError
        If the values are all whole numbers and `how` is not given.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.from_merges(np.zeros((1, 5)), [[0, 1, 1, 1, 2]], [[0, 1], [2, 3]])
    >>> saltree.lift(h, {0: 0.5, 1: 2.5, 2: 7.0})
    array([0.5, 2.5, 7. , 2. , 3. ])
    >>> saltree.lift(h, [{0, 2}, {1}], name="community")
    array([0, 1, 0, 1, 1])
    """
    if how is not None:
        check_choice("how", how, get_args(Lifting))
    regions = Regions.of(h)
    by_row, are_groups = _read(regions, values)
    chosen = _lowest_cut(regions, np.array([value is not None for value in by_row]))
    rows = np.flatnonzero(chosen).tolist()
    given = [by_row[row] for row in rows]
    how = how or ("majority" if are_groups else _default(given))
    cut = Cut(regions, chosen)
    if how == "majority":
        categories, codes = _categories(given)
        lifted = categories[_majority(cut, regions.container, codes)]
    else:
        amounts = numbers(given, lambda k: f"the value of {regions.describe(rows[k])}")
        lifted = cut.lift(amounts, how)
    if name is not None:
        check_keeps_features(regions.graph, name)
        regions.write(name, lifted)
    return lifted


def _read(regions: Regions, values: Any) -> tuple[list[Any], bool]:
    """Return each row's value or None, and whether they came as sets of nodes."""
    given, are_groups = plain_values(values), False
    if isinstance(given, str):
        if given not in regions:
            raise HierarchyError(f"no region has {given!r}")
        given = dict(regions.graph.nodes(data=given))
    elif callable(given) or not isinstance(given, Iterable):
        return node_values(regions, given).tolist(), False
    elif not isinstance(given, Mapping):
        listed = given.tolist() if isinstance(given, np.ndarray) else list(given)
        are_groups = all(isinstance(each, Set) for each in listed)
        by_node = _memberships(listed) if are_groups else _by_node(regions, listed)
        if not are_groups:
            check_list_order(given, regions.graph, np.array(list(by_node)))
        given = by_node
    by_row: list[Any] = [None] * len(regions)
    for node, value in given.items():
        if node not in regions.other_nodes:
            is_missing = isinstance(value, float | np.floating) and np.isnan(value)
            by_row[regions.row(node)] = None if is_missing else value
    return by_row, are_groups


def _memberships(groups: list[Set[Hashable]]) -> dict[Hashable, int]:
    found: dict[Hashable, int] = {}
    for number, group in enumerate(groups):
        for node in group:
            if found.setdefault(node, number) != number:
                raise HierarchyError(f"node {node!r} is in the sets {found[node]} and {number}")
    return found


def _by_node(regions: Regions, listed: list[Any]) -> dict[int, Any]:
    leaves = regions.nodes[regions.is_leaf]
    if len(listed) not in (len(leaves), len(regions)):
        raise HierarchyError(
            f"expected a value for each of {len(leaves)} leaves; got {len(listed)}. "
            "Give those of a cut as a dict by node"
        )
    nodes = leaves if len(listed) == len(leaves) else regions.nodes
    return dict(zip(nodes.tolist(), listed, strict=True))


def _lowest_cut(regions: Regions, has_value: Bools) -> Bools:
    """Flag the lowest rows that have a value, which must cover the image."""
    if regions.structure == PYRAMID:
        chosen: Bools = regions.birth == regions.birth[has_value].min(initial=regions.birth[-1])
        bare = chosen & ~has_value if has_value.any() else regions.is_leaf
    else:
        chosen = has_value & (regions.over_descendants(has_value) == 1)
        bare = regions.is_leaf & (owners(regions.parent, chosen) < 0)
    if bare.any():
        raise HierarchyError(
            f"{regions.describe(int(bare.argmax()))} has no value; "
            "lifting needs one for every leaf, or for every region of one cut"
        )
    return chosen


def _default(given: list[Any]) -> Lifting:
    if all(isinstance(value, Real | np.bool_) for value in given):
        if all(float(value).is_integer() for value in given):
            raise OptionError(
                "these values are whole numbers, which can be categories or amounts; pass "
                'how="majority" for categories, or how="mean", "sum", "min" or "max"'
            )
        return "mean"
    is_numeric = (isinstance(value, Real | tuple | list | np.ndarray) for value in given)
    return "mean" if any(is_numeric) else "majority"


def _categories(given: list[Any]) -> tuple[Array, Array]:
    """Return the different values, in ascending order if they have one, and each one's place."""
    given = [value.item() if isinstance(value, np.generic) else value for value in given]
    try:
        categories = list(dict.fromkeys(given))
    except TypeError:
        raise HierarchyError("a majority needs categories, such as numbers or text") from None
    with suppress(TypeError):
        categories = sorted(categories)
    place = {category: code for code, category in enumerate(categories)}
    is_plain = all(isinstance(each, Integral | float) for each in categories)
    table = np.array(categories) if is_plain else np.fromiter(categories, object)
    return table, np.array([place[value] for value in given])


def _majority(cut: Cut, container: Ints, codes: Ints) -> Ints:
    """Return the members' code that covers most of each row. The lowest wins a tie."""
    member, rows, areas, _ = cut._pieces
    tallies = [_Tally() for _ in container]
    rounded = areas.round(6).tolist()  # so that equal counts of pixels tie
    for row, code, area in zip(rows, codes[member].tolist(), rounded, strict=True):
        tallies[row].add(code, area)
    winners = []
    for row, above in enumerate(container.tolist()):
        winners.append(tallies[row].winner)
        if above >= 0:
            # The smaller goes into the larger, which bounds the work by n log n.
            small, large = sorted((tallies[row], tallies[above]), key=len)
            for code, area in small.items():
                large.add(code, area)
            small.clear()
            tallies[above] = large
    return np.array(winners)


class _Tally(dict[int, float]):
    """The area of each code, with the code that has the most."""

    winner = -1

    def add(self, code: int, area: float) -> None:
        self[code] = total = self.get(code, 0.0) + area
        if self.winner < 0 or (total, -code) > (self[self.winner], -self.winner):
            self.winner = code
