"""Lessons as a batch, each with a frame and colors that are drawn anew at every step."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from saltree._internal.types import Array
from saltree.training.backbone.lessons import STEP
from saltree.training.decoder.network import CELL
from saltree.training.margins import empty_margin

_GRAY_SHARE, _STRETCHED_SHARE, _TURNED_SHARE = 0.15, 0.4, 0.5
_LUMA = np.array([0.299, 0.587, 0.114])


class Batch(NamedTuple):
    """All are N x channels x rows x columns. Only the first lessons bring their contours."""

    pixels: Tensor  # in 0-255
    saliency: Tensor
    teaches_saliency: Tensor
    contours: Tensor
    components: Tensor
    embedding: Tensor

    @classmethod
    def of(
        cls,
        lessons: Sequence[Array],
        side: int,
        n_contours: int,
        empty_share: float,
        random: Generator,
    ) -> Self:
        frames = _frames(len(lessons), random)
        for k in np.flatnonzero(random.random(len(lessons)) < empty_share) if empty_share else ():
            if margin := empty_margin(lessons[k]["picture"][..., 3] > 127):
                frames[k] = _frame_of(margin, len(lessons[k]["picture"]))

        def framed(name: str, size: int, count: int | None = None) -> Tensor:
            return _framed([lesson[name] for lesson in lessons[:count]], frames[:count], size)

        picture = framed("picture", side)
        teaches = torch.tensor([float(lesson["teaches_saliency"]) for lesson in lessons])
        return cls(
            _recolored(picture[:, :3], random),
            picture[:, 3:] / 255,
            teaches[:, None, None, None],
            framed("contours", side, n_contours) / 255,
            framed("components", side // CELL) * STEP,
            framed("embedding", 2 * side // CELL) * STEP,
        )


def _frames(count: int, random: Generator) -> Tensor:
    """Draw affine maps from a frame into its picture, both of which span -1 to 1."""
    zoom = 1 - 0.4 * random.random((count, 1)) ** 1.5
    size = np.minimum(zoom * np.exp(random.uniform(-0.15, 0.15, (count, 2))), 1)
    shift = (1 - size) * random.uniform(-1, 1, (count, 2))
    angle = random.normal(0, 0.15, count) * (random.random(count) < _TURNED_SHARE)
    size[:, 0] *= random.choice([-1, 1], count)
    cos, sin = np.cos(angle), np.sin(angle)
    turn = np.column_stack([cos, -sin, sin, cos]).reshape(count, 2, 2)
    return torch.from_numpy(np.dstack([turn * size[:, None], shift])).float()


def _frame_of(window: tuple[slice, slice], side: int) -> Tensor:
    rows, columns = (each.indices(side)[:2] for each in window)
    (top, bottom), (left, right) = 2 * np.array([rows, columns]) / side - 1
    return torch.tensor([[right - left, 0, right + left], [0, bottom - top, bottom + top]]) / 2


def _framed(grids: Sequence[Array], frames: Tensor, size: int) -> Tensor:
    planes = [torch.from_numpy(grid).permute(2, 0, 1)[None] for grid in grids]
    if len(grids[0]) > 1.4 * size and grids[0].dtype == np.uint8:  # sampling alone would alias
        planes = [
            functional.interpolate(each, size * 5 // 4, mode="bilinear", antialias=True)
            for each in planes
        ]
    steps = (torch.arange(size) * 2 + 1) / size - 1
    across, down, shift = frames[:, None, None].unbind(4)
    points = across * steps[:, None] + (down * steps[:, None, None] + shift)
    return torch.cat(  # one at a time, which stays in the processor's cache
        [
            functional.grid_sample(each.float(), own[None], "bilinear", "reflection", False)
            for each, own in zip(planes, points, strict=True)
        ]
    )


def _recolored(pixels: Tensor, random: Generator) -> Tensor:
    """Change saturation, tint and levels, and bend the tones."""
    count = len(pixels)
    saturation = np.exp(random.normal(0, 0.3, (count, 1, 1)))
    mix = saturation * np.eye(3) + (1 - saturation) * _LUMA
    mix += random.normal(0, 0.08, (count, 3, 3)) @ (np.eye(3) - 1 / 3)  # leaves gray as it is
    mix *= np.exp(random.normal(0, 0.04, (count, 3, 1)))
    mix[random.random(count) < _GRAY_SHARE] = _LUMA
    # As the setting `exposure` does to a picture with few levels.
    low, high = (each.numpy() for each in pixels[:, :, ::4, ::4].flatten(1).aminmax(dim=1))
    is_stretched = random.random(count) < _STRETCHED_SHARE
    span = np.where(is_stretched, np.maximum(high - low, high / 6 + 1), 255)
    low = np.where(is_stretched, np.maximum(high - span, 0), 0)
    gain = np.exp(random.normal(0, 0.08, count)) / span
    offset = random.normal(0, 0.02, count) - low * gain
    mix, offset, bend = (
        torch.from_numpy(each.reshape(count, *shape)).float()
        for each, shape in (
            (mix * gain[:, None, None], (3, 3)),
            (offset, (1, 1)),
            (random.normal(0, 0.3, count).clip(-0.9, 0.9), (1, 1)),
        )
    )
    tones = torch.baddbmm(offset, mix, pixels.flatten(2)).clamp_(0, 1)
    return (tones * torch.addcmul(255 * (1 + bend), -255 * bend, tones)).view(pixels.shape)
