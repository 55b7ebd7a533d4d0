"""A batch of views as tensors, and the decoder's loss on it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from saltree.training.decoder import targets
from saltree.training.decoder.network import CELL, Decoder
from saltree.training.decoder.scenes import IGNORED
from saltree.training.decoder.workspace import SIDE, Sample

_WINDOW = 12 * CELL
#: How much more a pixel on a contour counts than one beside it.
_CONTOUR_WEIGHT = 4.0
#: The squared distance of two embeddings at which they are as likely to share an object as not.
_MARGIN = 4.0


class Batch(NamedTuple):
    """`pixels`, `target` and `weight` are of windows, and the others of whole views."""

    features: Tensor
    corners: list[tuple[int, int]]
    pixels: Tensor
    target: Tensor
    weight: Tensor
    masks: Tensor
    known: Tensor  # where `masks` tells what is salient, at a quarter of the size
    points: Tensor
    same: Tensor
    pair_weight: Tensor

    @classmethod
    def of(cls, samples: Sequence[Sample], dtype: torch.dtype, random: Generator) -> Self:
        corners, rows = [], []
        for scene in (sample.scene for sample in samples):
            corners.append(targets.window(scene, _WINDOW, CELL, random))
            top, left = np.multiply(corners[-1], CELL)
            window = scene.cropped(top, left, top + _WINDOW, left + _WINDOW)
            pairs = targets.pairs(scene, CELL // 2, random)
            known = (scene.labels[0, ::4, ::4] != IGNORED) & scene.salient
            rows.append((window.rgb, *targets.planes(window), scene.mask, known, *pairs))
        columns = (torch.from_numpy(np.stack(column)) for column in zip(*rows, strict=True))
        return cls(features_of(samples, dtype), corners, *columns)


def features_of(samples: Sequence[Sample], dtype: torch.dtype) -> Tensor:
    features = torch.empty((len(samples), *samples[0].codes.shape), dtype=dtype)
    for own, (_, *arrays) in zip(features, samples, strict=True):
        codes, low, step = map(torch.from_numpy, arrays)
        own.copy_(torch.addcmul(low, codes.float(), step))
    return features


def quickest_dtype() -> torch.dtype:
    """Return bfloat16 if the processor has instructions for it. Without them it is far slower."""
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def autocast(dtype: torch.dtype) -> torch.autocast:
    return torch.autocast("cpu", dtype, enabled=dtype != torch.float32)


def losses(network: Decoder, batch: Batch) -> dict[str, Tensor]:
    """Return the terms of the loss, which add up."""
    dtype = batch.features.dtype
    with autocast(dtype):
        guide, rough, embedding = network.context(batch.features, SIDE // CELL)
        logits = network.detail_in_windows(batch.pixels, batch.corners, guide)
    contours, saliency = logits.split([3, 1], dim=1)
    masks = functional.avg_pool2d(batch.masks[:, None].float(), SIDE // rough.shape[2])
    return {
        "contours": contour_loss(
            contours, batch.target[:, :3], batch.weight[:, :3], _CONTOUR_WEIGHT
        ),
        "saliency": mask_loss(saliency, batch.target[:, 3:], batch.weight[:, 3:]),
        "rough": 0.5 * mask_loss(rough.float(), masks, batch.known[:, None].float()),
        "embedding": _pair_loss(embedding.float(), batch),
    }


def contour_loss(logits: Tensor, target: Tensor, weight: Tensor, on_contour: float) -> Tensor:
    """Weighted cross entropy, and one minus Dice's coefficient, which keeps the lines thin."""
    emphasis = 1 + (on_contour - 1) * target
    entropy = functional.binary_cross_entropy_with_logits(
        logits, on_contour * target / emphasis, weight * emphasis
    )
    chance, wanted = logits.sigmoid(), weight * target
    both = (wanted * chance).sum(dim=(2, 3))
    total = (weight * chance * chance).sum(dim=(2, 3)) + (wanted * target).sum(dim=(2, 3))
    return 9 * entropy + ((total - 2 * both) / (total + 200)).mean()


def mask_loss(logits: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    """Cross entropy, and one minus the soft IoU."""
    entropy = functional.binary_cross_entropy_with_logits(logits, target, weight)
    chance = logits.sigmoid()
    both = (weight * chance * target).sum(dim=(1, 2, 3))
    either = (weight * (chance + target)).sum(dim=(1, 2, 3)) - both
    slack = 0.01 * target[0].numel()  # for windows that hold no object
    return entropy + (1 - (both + slack) / (either + slack)).mean()


def squared_distances(points: Tensor) -> Tensor:
    """Take N x points x numbers, and return N x points x points."""
    norms = points.square().sum(dim=2)
    return norms[:, :, None] + norms[:, None] - 2 * points @ points.transpose(1, 2)


def _pair_loss(embedding: Tensor, batch: Batch) -> Tensor:
    points = embedding.flatten(2).transpose(1, 2).take_along_dim(batch.points[..., None], dim=1)
    entropy = functional.binary_cross_entropy_with_logits(
        _MARGIN - squared_distances(points), batch.same, batch.pair_weight, reduction="sum"
    )
    return entropy / (batch.pair_weight.sum() + 1)
