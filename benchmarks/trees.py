"""Time cuts, filters and reordering as multiples of h.copy(), on balanced trees and on chains."""

import argparse
import time
from collections import deque

import numpy as np
from common import table
from skimage.transform import resize

import saltree

SIDE = 3  # of a leaf, in pixels


def make_tree(n_nodes, is_chain, adjacency):
    """Return a tree over a grid of square leaves, in which every merge joins touching regions.

    A chain adds one leaf after another, on a grid of four columns. On a square grid its regions
    would have millions of edges. A balanced tree halves the longer side of a square grid.
    """
    width = 4 if is_chain else round((n_nodes / 2) ** 0.5)
    grid = np.arange(n_nodes // 2 // width * width).reshape(-1, width)
    if is_chain:
        children = [(grid.size + leaf - 2 if leaf > 1 else 0, leaf) for leaf in range(1, grid.size)]
    else:
        children, blocks, last = [], deque([grid]), 2 * grid.size - 2
        while blocks:  # from the root down, so the merges come out in reverse
            block, pair = blocks.popleft(), []
            for half in np.array_split(block, 2, axis=int(np.argmax(block.shape))):
                if half.size > 1:
                    blocks.append(half)
                    last -= 1
                pair.append(last if half.size > 1 else half.item())
            children.append(pair)
        children.reverse()
    labels = grid.repeat(SIDE, axis=0).repeat(SIDE, axis=1)
    picture = resize(saltree.demo_photo(), labels.shape, order=0)
    return saltree.from_merges(picture, labels, children, adjacency=adjacency)


def operations(h):
    regions, random = saltree.Regions(h), np.random.default_rng(0)
    area = regions["area"]
    cost, values = area * random.random(len(h)), area * random.random(len(h))
    keep = ~regions.is_leaf | (random.random(len(h)) < 0.9)
    nodes, edited = list(saltree.best_cut(h, cost)), h.copy()
    saltree.score(edited, values, "altitude")
    return {
        "copy": h.copy,
        "cut(nodes=)": lambda: h.cut(nodes=nodes),
        "cut(altitude=), edited": lambda: edited.cut(altitude=np.median(values)),
        "best_cut": lambda: saltree.best_cut(h, cost),
        "best_cut, MumfordShah, a count": lambda: saltree.best_cut(
            h, saltree.cues.MumfordShah(), len(h) // 4
        ),
        "filter, a tenth of the leaves": lambda: h.filter(keep),
        "reorder": lambda: h.reorder(values),
    }


def ratios(h, rounds):
    """Return the least processor time of each operation over that of a copy. They take turns."""
    timed = operations(h)
    least = dict.fromkeys(timed, np.inf)
    for _ in range(rounds):
        for name, operation in timed.items():
            start = time.process_time()
            operation()
            least[name] = min(least[name], time.process_time() - start)
    copy = least.pop("copy")
    return {name: f"{seconds / copy:.1f}" for name, seconds in least.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[4_000, 40_000])
    parser.add_argument("--adjacency", choices=["all", "leaves"], default="all")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    columns = {
        f"{shape}, {size:,}": ratios(
            make_tree(size, shape == "chain", arguments.adjacency), arguments.rounds
        )
        for shape in ("balanced", "chain")
        for size in arguments.sizes
    }
    names = next(iter(columns.values()))
    rows = [[name, *(column[name] for column in columns.values())] for name in names]
    print(table(["Operation", *columns], rows))


if __name__ == "__main__":
    main()
