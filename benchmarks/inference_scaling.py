"""Time tree belief propagation on balanced trees and on chains, up to 200,000 nodes."""

import numpy as np
from common import milliseconds, table

import saltree
from saltree.inference import solve


def merges(n_leaves, shape):
    if shape == "balanced":
        return np.arange(2 * n_leaves - 2).reshape(-1, 2)
    grown = np.append(0, np.arange(n_leaves, 2 * n_leaves - 2))
    return np.column_stack([grown, np.arange(1, n_leaves)])


def measure(n_leaves, shape):
    picture, labels = np.zeros((1, n_leaves)), np.arange(n_leaves)[None]
    h = saltree.from_merges(picture, labels, merges(n_leaves, shape), adjacency="leaves")
    saltree.score(h, saltree.array_cue(lambda regions: np.sin(regions.nodes)), "wave")
    energy = saltree.energy(h, "wave")
    steps = [lambda h: saltree.infer(h, "wave", "fused"), lambda _: solve(energy)]
    return [shape, f"{len(h):,}", *(f"{1000 * ms / len(h):.2f}" for ms in milliseconds(steps, [h]))]


if __name__ == "__main__":
    rows = [measure(n, shape) for shape in ("balanced", "chain") for n in (10**3, 10**4, 10**5)]
    print(table(["tree", "nodes", "infer, µs a node", "solver alone, µs a node"], rows))
