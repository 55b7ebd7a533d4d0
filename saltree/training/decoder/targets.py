"""What the decoder should give for a view, and how much each pixel of that counts."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from saltree._internal.types import Array, Bytes, Floats, Ints
from saltree.backbones.network import PLANES
from saltree.training.decoder.scenes import IGNORED, Scene

_OBJECTS, _REGIONS, _OUTLINE, _SALIENCY = range(len(PLANES))
_N_POINTS = 192


class Pairs(NamedTuple):
    """Points of a grid, whether each two lie in the same object, and the weight of that pair."""

    points: Ints
    same: Floats
    weight: Floats


def window(scene: Scene, side: int, cell: int, random: Generator) -> tuple[int, int]:
    """Choose the top left cell of a window, half of the time around an outline."""
    cells = scene.shape[0] // cell
    center = random.uniform(0.15, 0.85, 2) * cells
    outline = np.argwhere(_borders(scene.labels[0, ::4, ::4]))
    if len(outline) and random.random() < 0.5:
        center = outline[random.integers(len(outline))] * 4 / cell + random.uniform(-3, 3, 2)
    top, left = np.rint(center - side / cell / 2).clip(0, cells - side // cell).astype(int)
    return top, left


def planes(scene: Scene) -> tuple[Floats, Floats]:
    """Return the target and the weight of each of the decoder's planes."""
    target, weight = np.zeros((2, len(PLANES), *scene.shape), np.float32)
    labels = scene.labels[0]
    if scene.labelled == "regions":
        drawn = [_borders(each) for each in scene.labels]
        target[_REGIONS], weight[_REGIONS] = np.mean(drawn, axis=0, dtype=np.float32), 1
        # A line may or may not bound an object, but no object ends away from all lines.
        weight[_OBJECTS] = 0.3 * ~_widened(np.any(drawn, axis=0), 3)
        return target, weight

    target[_OBJECTS] = target[_REGIONS] = borders = _borders(labels)
    near = _widened(borders, 4)
    if scene.labelled == "all objects":
        weight[_OBJECTS] = 1
    else:  # a mask may join objects that touch, and says nothing of those in the background
        weight[_OBJECTS] = np.where(near, 1, np.where(labels > 0, 0.3, 0.03))
    weight[_REGIONS] = 0.15 * near * weight[_OBJECTS]  # an object's outline also bounds regions
    if scene.salient:
        target[_OUTLINE], target[_SALIENCY] = _borders(scene.mask), scene.mask
        weight[_OUTLINE], weight[_SALIENCY] = 1, 1 + 2 * near
    weight *= ~_widened(labels == IGNORED, 1)
    return target, weight


def pairs(scene: Scene, stride: int, random: Generator) -> Pairs:
    """Draw points for the embedding, more densely in small objects. Near pairs count most."""
    grid = scene.labels[:, stride // 2 :: stride, stride // 2 :: stride]
    side, flat = grid.shape[1], grid.reshape(len(grid), -1)
    odds = np.bincount(flat[0])[flat[0]] ** -0.5
    points = random.choice(len(odds), _N_POINTS, replace=False, p=odds / odds.sum())
    labels = flat[:, points]
    same = (labels[:, :, None] == labels[:, None]).mean(axis=0, dtype=np.float32)
    rows, columns = np.divmod(points, side)
    apart = np.hypot(rows[:, None] - rows, columns[:, None] - columns) / side
    inside, known = labels[0] > 0, labels[0] != IGNORED
    weight = (0.1 + np.exp(-apart / 0.2)) * (inside[:, None] | inside) * (known[:, None] & known)
    if scene.labelled == "some objects":  # two parts of a mask may be one object, partly hidden
        weight *= np.where(inside[:, None] & inside, 0.1 + 0.5 * same, 1)
    return Pairs(points, same, weight.astype(np.float32))


def _borders(labels: Bytes) -> Array:
    """Mark the pixels on both sides of each change of label."""
    result = np.zeros(labels.shape, bool)
    for own, marks in ((labels, result), (labels.T, result.T)):
        changes = own[1:] != own[:-1]
        marks[1:] |= changes
        marks[:-1] |= changes
    return result


def _widened(mask: Array, steps: int) -> Array:
    for _ in range(steps):
        mask = mask | _borders(mask)
    return mask
