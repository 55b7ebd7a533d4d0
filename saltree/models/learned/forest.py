"""Gradient-boosted trees as arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.parts import Arrays
from saltree._internal.types import Array, Floats, Ints
from saltree.graph.arrays.trees import gather_down

_BLOCK = 32


@dataclass(frozen=True, eq=False)
class Forest(Arrays):
    """All trees end to end, each in preorder, so that a node's left child follows it.

    Attributes
    ----------
    feature : ndarray of int
        The column that a node tests, and -1 for a leaf.
    value : ndarray of float32
        A node's threshold, above which rows go right, or a leaf's share of the log odds.
    skip : ndarray of int
        How far ahead the right child is.
    """

    n_features: Array
    bias: Floats
    feature: Ints
    value: Floats
    skip: Ints

    def __post_init__(self) -> None:
        # The kernel does not check its indices.
        place, inner = np.arange(len(self.feature)), self.feature >= 0
        is_sound = (
            self.feature.dtype.kind == self.skip.dtype.kind == "i"
            and self.feature.shape == self.value.shape == self.skip.shape == place.shape
            and (self.feature < self.n_features).all()
            and ((self.skip > 1) & (self.skip < len(place) - place))[inner].all()
        )
        if not is_sound:
            raise ValueError("the trees are not well formed")

    @classmethod
    def of(cls, booster: Any) -> Self:
        """Convert a fitted ``HistGradientBoostingClassifier`` of numeric features."""
        trees = [predictor.nodes for (predictor,) in booster._predictors]
        nodes = np.concatenate(trees)
        place = np.concatenate([np.arange(len(tree)) for tree in trees])
        is_leaf = nodes["is_leaf"].astype(bool)
        if not (is_leaf | ((nodes["left"] == place + 1) & (nodes["is_categorical"] == 0))).all():
            raise ValueError("it has categorical features, or an unknown layout")
        # Rounding a threshold down to float32 sends each float32 feature the same way.
        rounded = nodes["num_threshold"].astype(np.float32)
        threshold = np.where(
            rounded > nodes["num_threshold"], np.nextafter(rounded, -np.inf), rounded
        )
        return cls(
            np.array(booster.n_features_in_),
            np.array(booster._baseline_prediction.item()),
            np.where(is_leaf, -1, nodes["feature_idx"]),
            np.where(is_leaf, nodes["value"], threshold).astype(np.float32),
            np.where(is_leaf, 0, nodes["right"] - place),
        )

    @cached_property
    def _plan(self) -> tuple[Array, ...]:
        """Make each leaf a node that leads to itself, so that all rows take equally many steps."""
        place, inner = np.arange(len(self.feature)), self.feature >= 0
        children = np.column_stack([place + inner, place + self.skip * inner])
        parent = np.full(len(place), -1)
        parent[children[inner]] = place[inner, None]
        flipped = np.where(parent < 0, -1, len(place) - 1 - parent)[::-1].copy()
        depth = gather_down(flipped, np.ones(len(place)))[::-1].astype(np.int64) - 1
        roots = np.flatnonzero(parent < 0)
        steps = np.maximum.reduceat(depth, roots)
        feature, value = self.feature.clip(0).astype(np.uint32), self.value.astype(np.float32)
        return roots, steps, feature, value, children.astype(np.uint32).ravel()

    def decision_function(self, features: Floats) -> Floats:
        odds, at = np.zeros(len(features)), np.empty(_BLOCK, np.uint32)
        roots, steps, feature, value, children = self._plan
        rows = np.ascontiguousarray(features, np.float32)
        _walk(rows, roots, steps, feature, value, children, at, odds)
        return odds + self.bias


@in_place_kernel
def _walk(
    rows: Floats,
    roots: Ints,
    steps: Ints,
    feature: Array,
    value: Floats,
    children: Array,
    at: Array,
    odds: Floats,
) -> None:
    """Move a block of rows down a tree in step, which leaves no branch to mispredict."""
    for start in range(0, len(rows), len(at)):
        block = rows[start : start + len(at)]
        for tree in range(len(roots)):
            for k in range(len(block)):
                at[k] = roots[tree]
            for _ in range(steps[tree]):
                for k in range(len(block)):
                    node = at[k]
                    turn = np.uint32(block[k, feature[node]] > value[node])
                    at[k] = children[np.uint32(node + node + turn)]
            for k in range(len(block)):
                odds[start + k] += value[at[k]]
