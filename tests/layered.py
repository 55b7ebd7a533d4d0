"""Scenes whose object is not in the colors."""

import numpy as np


def disc(seed=0, shape=(96, 128)):
    rng = np.random.default_rng(seed)
    rows, columns = np.indices(shape)
    y, x = np.multiply(shape, rng.uniform(0.4, 0.6, 2))
    return np.hypot(rows - y, columns - x) < min(shape) * rng.uniform(0.17, 0.25)


def camouflage(seed=0, shape=(96, 128)):
    """Blotches of color and noise that know nothing of the object."""
    rng = np.random.default_rng([seed, 1])
    blotches = np.kron(rng.normal(0, 8, (shape[0] // 16, shape[1] // 16, 3)), np.ones((16, 16, 1)))
    return (120 + blotches + rng.normal(0, 4, (*shape, 3))).astype(np.uint8)


def depth_scene(seed=0, shape=(96, 128)):
    """Millimeters to a slanting wall with a nearer object, and holes of 0 as a camera leaves."""
    rng, mask = np.random.default_rng([seed, 2]), disc(seed, shape)
    wall = np.linspace(3000, 3600, shape[1])
    depth = (np.where(mask, 1500, wall) + rng.normal(0, 30, shape)).astype(np.uint16)
    depth[rng.random(shape) < 0.05] = 0
    depth[:14, :20] = 0
    return camouflage(seed, shape), depth, mask


def six_channels(seed=0, shape=(96, 128)):
    rng, mask = np.random.default_rng([seed, 3]), disc(seed, shape)
    further = rng.normal(100, 6, (*shape, 3))
    further[mask, 2] += 60
    return np.dstack([camouflage(seed, shape), further.astype(np.uint8)]), mask


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def best_node(h, mask):
    return max(iou(h.mask(node), mask) for node in h)
