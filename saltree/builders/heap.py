"""A min-heap of the items 0 to n - 1, whose keys can change in place."""

from typing import NamedTuple, Self

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.types import Floats, Ints


class Heap(NamedTuple):
    """Holds every item at all times. An infinite key takes an item out of the running."""

    keys: Floats  # in heap order
    items: Ints
    place: Ints  # of each item

    @classmethod
    def of(cls, n_items: int) -> Self:
        return cls(np.full(n_items, np.inf), np.arange(n_items), np.arange(n_items))


@in_place_kernel
def set_key(keys: Floats, items: Ints, place: Ints, item: int, key: float) -> None:
    hole = place[item]
    while hole > 0 and key < keys[(hole - 1) >> 1]:
        above = (hole - 1) >> 1
        keys[hole], items[hole] = keys[above], items[above]
        place[items[hole]] = hole
        hole = above
    while 2 * hole + 1 < len(keys):
        below = 2 * hole + 1
        below += below + 1 < len(keys) and keys[below + 1] < keys[below]
        if keys[below] >= key:
            break
        keys[hole], items[hole] = keys[below], items[below]
        place[items[hole]] = hole
        hole = below
    keys[hole], items[hole], place[item] = key, item, hole
