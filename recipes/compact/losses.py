"""Views as a batch of tensors, and the network's loss on it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from recipes.compact import lessons
from recipes.compact.network import Student
from recipes.compact.view import BARS, View
from saltree._internal.types import Array, Bytes, Floats
from saltree.backbones.network import N_EMBEDDING
from saltree.training.decoder.losses import contour_loss, mask_loss, squared_distances
from saltree.training.decoder.network import CELL

_WINDOW, _N_POINTS = 8 * CELL, 96
#: The squared distance of two embeddings that the object tree counts as half unlike.
_HALF_DISTANCE = 2.0
#: How unlike two points should be that lie in one laid thing, and in two.
_ALIKE, _UNLIKE = 0.05, 0.8
#: Beyond this zoom, the teacher's contours are too wide to teach.
_MOST_ZOOM = 1.6


class Batch(NamedTuple):
    """The first views also give a window each to the decoder's detail, which costs the most."""

    pixels: Tensor
    saliency: Tensor  # at a quarter of the size
    teaches_saliency: Tensor
    components: Tensor
    shows_lesson: Tensor  # for each cell, whether the teacher's components hold there
    points: Tensor  # in the grid of the embedding
    unlikeness: Tensor  # of each two points
    corners: list[tuple[int, int]]
    windows: Tensor
    planes: Tensor
    weights: Tensor  # of the pixels of those planes

    @classmethod
    def of(cls, views: Sequence[View], n_windows: int, random: Generator) -> Self:
        def stacked(rows: Sequence[Sequence[Array]]) -> list[Tensor]:
            return [torch.from_numpy(np.stack(column)) for column in zip(*rows, strict=True)]

        corners = [_corner(view, random) for view in views[:n_windows]]
        windows = stacked(list(map(_window, views, corners)))
        return cls(*stacked([_whole(view, random) for view in views]), corners, *windows)


def losses(network: Student, batch: Batch, of_features: float) -> dict[str, Tensor]:
    """Return the terms of the loss, which add up."""
    features, count = network.encoder(batch.pixels), len(batch.corners)
    guide, rough, embedding = network.decoder.context(features, features.shape[1])
    logits = network.decoder.detail_in_windows(batch.windows, batch.corners, guide[:count])
    components = network.head(features)
    with torch.autocast("cpu", enabled=False):
        errors = (components.float() - batch.components).square().mean(dim=3)
        points = embedding.float().flatten(2).mT.take_along_dim(batch.points[..., None], dim=1)
        # Few windows give a noisy gradient, which should not drown that of the whole pictures.
        of_windows = (count / len(features)) ** 0.5
        contours, saliency = zip(
            *(each.split([3, 1], dim=1) for each in (logits, batch.planes, batch.weights)),
            strict=True,
        )
        return {
            "features": of_features * (errors * batch.shows_lesson).mean(),
            "embedding": 3 * functional.mse_loss(_unlikeness(points), batch.unlikeness),
            "rough": mask_loss(rough.float(), batch.saliency, batch.teaches_saliency),
            "saliency": 0.7 * of_windows * mask_loss(*saliency),
            "contours": 0.5 * of_windows * contour_loss(*contours, 1.0),
        }


def _unlikeness(points: Tensor) -> Tensor:
    """Return how unlike each two embeddings are, as the merge cost has it."""
    squared = squared_distances(points)
    return squared / (squared + _HALF_DISTANCE)


def _whole(view: View, random: Generator) -> tuple[Array, ...]:
    saliency = _reduced(view.saliency, 4)[None] / np.float32(255)
    teaches = np.full((1, 1, 1), view.teaches_saliency, np.float32)
    components = _taught(view, "components", CELL, lessons.N_COMPONENTS)
    is_covered = _reduced(np.uint8(view.things > 0) * 255, CELL) > 64
    shows_lesson = ~is_covered & (view.lesson is not None)

    step = CELL // 2
    things = view.things[step // 2 :: step, step // 2 :: step].ravel()
    odds = np.where(things == BARS, 0.2, 1 + (_reduced(view.saliency, step).ravel() > 127))
    points = random.choice(len(things), _N_POINTS, p=odds / odds.sum())
    embedding = _taught(view, "embedding", step, N_EMBEDDING).reshape(len(things), -1)[points]
    taught, things = _unlikeness(torch.from_numpy(embedding)[None])[0].numpy(), things[points]
    alike = np.where(things == 0, taught, np.float32(_ALIKE))
    unlikeness = np.where(things[:, None] == things, alike, np.float32(_UNLIKE))
    return view.rgb, saliency, teaches, components, shows_lesson, points, unlikeness


def _taught(view: View, name: str, step: int, depth: int) -> Floats:
    """Read one of the teacher's grids at the middle of each cell of so many pixels."""
    if view.lesson is None or view.places is None:
        return np.zeros((view.side // step, view.side // step, depth), np.float32)
    middles = np.dstack([_reduced(each, step) for each in view.places])
    places = torch.from_numpy((2 * middles + 1) / lessons.SIDE - 1)
    grid = torch.from_numpy(view.lesson[name] * np.float32(lessons.STEP)).permute(2, 0, 1)
    values = functional.grid_sample(grid[None], places[None], "bilinear", "reflection", False)
    return values[0].permute(1, 2, 0).numpy()


def _corner(view: View, random: Generator) -> tuple[int, int]:
    """Choose the top left cell of a window, half of the time around something salient."""
    last = (view.side - _WINDOW) // CELL
    corner = random.integers(last + 1, size=2)
    salient = np.argwhere(_reduced(view.saliency, CELL) > 16)
    if len(salient) and random.random() < 0.5:
        corner = random.choice(salient) - random.integers(1, _WINDOW // CELL - 1, size=2)
    top, left = corner.clip(0, last).tolist()
    return top, left


def _window(view: View, corner: tuple[int, int]) -> tuple[Bytes, Floats, Floats]:
    """Return the pixels of a window, the decoder's four planes there, and their weights."""
    window = tuple(slice(CELL * start, CELL * start + _WINDOW) for start in corner)
    things, saliency = view.things[window], view.saliency[window]
    planes = np.zeros((4, _WINDOW, _WINDOW), np.float32)
    weights = np.ones_like(planes)
    if view.lesson is not None and view.places is not None:
        x, y = (each[window] for each in view.places)
        for plane, taught in zip(planes, view.lesson["contours"], strict=False):
            plane[:] = cv2.remap(taught, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
        planes[:2] *= (things == 0) / np.float32(255)
        weights[:2] = view.zoom < _MOST_ZOOM
    borders = _borders(things)
    planes[:2] = np.maximum(planes[:2], borders)
    weights[1] *= (things == 0) | (things == BARS) | (borders > 0)  # a thing's parts are unknown
    planes[2], planes[3] = _borders(np.uint8(saliency > 127)), saliency / np.float32(255)
    weights[2:] = view.teaches_saliency
    return view.rgb[window], planes, weights


def _borders(labels: Bytes) -> Floats:
    """Mark both sides of each change of label, about as softly as the teacher does."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    is_border = cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, cross) > 0
    return np.minimum(1.15 * cv2.GaussianBlur(np.float32(is_border), (3, 3), 0.7), 1)


def _reduced(plane: Array, step: int) -> Array:
    return cv2.resize(plane, None, None, 1 / step, 1 / step, cv2.INTER_AREA)
