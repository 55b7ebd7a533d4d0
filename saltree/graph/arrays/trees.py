"""Passes over a forest held as a parent array. A parent follows its children; roots have -1."""

from collections.abc import Callable

import numpy as np

from saltree._internal.jit import in_place_kernel, kernel
from saltree._internal.options import check_choice
from saltree._internal.types import Array, Bools, Floats, Ints

COMBINATIONS = ("sum", "mean", "min", "max")


def parents_of_merges(children: Ints) -> Ints:
    """Return the parent array of a tree in which merge i joins `children[i]` into node N + i."""
    n_leaves = len(children) + 1
    parent = np.full(2 * n_leaves - 1, -1)
    parent[children] = np.arange(n_leaves, len(parent))[:, None]
    return parent


def merges_of_parents(parent: Ints) -> tuple[Ints, Ints]:
    """Return the inner nodes of a binary tree in merge order, and the two children of each."""
    children = np.argsort(parent[:-1], kind="stable").reshape(-1, 2)
    return parent[children[:, 0]], children


def gather_up(
    parent: Ints, values: Array, *, maximum: bool = False, in_place: bool = False
) -> Floats:
    """Return the sum or maximum of `values` over each node and its descendants."""
    result = np.array(values, np.float64, order="C", copy=None if in_place else True)
    children = np.flatnonzero(parent >= 0)
    _gather(children, parent[children], result.reshape(len(parent), -1), maximum)
    return result


def gather_down(parent: Ints, values: Array, *, maximum: bool = False) -> Floats:
    """Return the sum or maximum of `values` over each node and its ancestors."""
    result = np.array(values, np.float64, order="C")
    children = np.flatnonzero(parent >= 0)[::-1].copy()
    _gather(parent[children], children, result.reshape(len(parent), -1), maximum)
    return result


def accumulate(gather: Callable[..., Floats], parent: Ints, values: Array, how: str) -> Floats:
    """Return the sum, mean, minimum or maximum along the way of `gather_up` or `gather_down`."""
    check_choice("how", how, COMBINATIONS)
    if how == "min":
        return -gather(parent, -values.astype(np.float64), maximum=True)
    result = gather(parent, values, maximum=how == "max")
    return (result.T / gather(parent, np.ones(len(parent)))).T if how == "mean" else result


@in_place_kernel
def _gather(sources: Ints, targets: Ints, values: Floats, maximum: bool) -> None:
    """Combine each source's row into its target's, in this order."""
    for step in range(len(sources)):
        source, target = values[sources[step]], values[targets[step]]
        for k in range(len(target)):
            target[k] = np.maximum(target[k], source[k]) if maximum else target[k] + source[k]


def merged_means(means: Floats, counts: Array, parent: Ints) -> Floats:
    """Return the means of all nodes of a tree, from those of its leaves."""
    sums, sizes = np.zeros((len(parent), *means.shape[1:])), np.zeros(len(parent))
    sums[: len(means)], sizes[: len(means)] = (means.T * counts).T, counts
    return np.asarray((gather_up(parent, sums, in_place=True).T / gather_up(parent, sizes)).T)


def owners(parent: Ints, chosen: Bools) -> Ints:
    """Return the highest chosen node at or above each node, or -1 where there is none."""
    rows = np.where(chosen, np.arange(len(parent)), -1)
    return gather_down(parent, rows, maximum=True).astype(np.int64)


def lowest_above(parent: Ints, chosen: Bools) -> Ints:
    """Return the lowest chosen node at or above each node, or its root if there is none."""
    rows = np.where(chosen | (parent < 0), np.arange(len(parent)), np.inf)
    return accumulate(gather_down, parent, rows, "min").astype(np.int64)


@kernel
def span_starts(parent: Ints, size: Ints) -> Ints:
    """Lay the nodes along a line, each within its parent's span, and return where they start."""
    start = np.empty(len(parent), np.int64)
    free = np.zeros(len(parent) + 1, np.int64)  # the last entry serves the roots
    for node in range(len(parent) - 1, -1, -1):
        start[node] = free[node] = free[parent[node]]
        free[parent[node]] += size[node]
    return start


def common_ancestors(parent: Ints, first: Ints, second: Ints) -> Ints:
    """Return the lowest common ancestor of each pair, in O(log n) a pair however deep the tree."""
    top, ancestor = np.arange(len(parent)), np.empty(len(first), np.int64)
    _find_chains(parent, np.ones_like(top), np.full_like(top, -1), top)
    _climb_chains(parent, top, first, second, ancestor)
    return ancestor


@in_place_kernel
def _find_chains(parent: Ints, size: Ints, heaviest: Ints, top: Ints) -> None:
    """Write the top of each node's chain of heaviest children."""
    for node in range(len(parent) - 1):
        above = parent[node]
        size[above] += size[node]
        if heaviest[above] < 0 or size[node] > size[heaviest[above]]:
            heaviest[above] = node
    for node in range(len(parent) - 2, -1, -1):
        if heaviest[parent[node]] == node:
            top[node] = top[parent[node]]


@in_place_kernel
def _climb_chains(parent: Ints, top: Ints, first: Ints, second: Ints, ancestor: Ints) -> None:
    for pair in range(len(first)):
        a, b = first[pair], second[pair]
        while top[a] != top[b]:
            if top[a] < top[b]:
                a = parent[top[a]]
            else:
                b = parent[top[b]]
        ancestor[pair] = max(a, b)


@in_place_kernel
def root_of(link: Ints, item: int) -> int:
    """Return the lowest member of an item's set, in a union-find forest."""
    while link[item] != item:
        link[item] = link[link[item]]
        item = link[item]
    return item


@in_place_kernel
def join(link: Ints, a: int, b: int) -> None:
    """Unite two sets, so that links still point to lower indices."""
    a, b = root_of(link, a), root_of(link, b)
    link[max(a, b)] = min(a, b)


def components(n_nodes: int, first: Ints, second: Ints) -> Ints:
    """Return the connected part of each node. Parts are numbered by their lowest node."""
    link = np.arange(n_nodes)
    _join_pairs(link, first, second)
    return link


@in_place_kernel
def _join_pairs(link: Ints, first: Ints, second: Ints) -> None:
    for edge in range(len(first)):
        join(link, first[edge], second[edge])
    number_sets(link)


@in_place_kernel
def number_sets(link: Ints) -> None:
    """Replace each link by the number of its set, in the order of the sets' lowest members."""
    count = 0
    for item in range(len(link)):
        is_lowest = link[item] == item
        link[item] = count if is_lowest else link[link[item]]
        count += is_lowest
