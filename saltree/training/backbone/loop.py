"""The steps in which the backbone and its decoder learn from the lessons."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from saltree.backbones.compact import SIDE
from saltree.builders.merges import HALF_DISTANCE
from saltree.training.backbone.lessons import Lessons
from saltree.training.backbone.network import Student
from saltree.training.backbone.variation import Batch
from saltree.training.decoder.cache import Sample, View
from saltree.training.decoder.loop import Groups, Run
from saltree.training.decoder.losses import autocast, contour_loss, mask_loss, squared_distances
from saltree.training.decoder.network import CELL


class _Stage(NamedTuple):
    start: float  # the share of the steps that come before it
    side: int  # small pictures cost least
    n_windows: int  # so many pictures also give a window to the decoder's detail
    of_features: float  # the weight of the teacher's features
    empty_share: float  # of the pictures, cut down to a margin without an object


_STAGES = (
    _Stage(0.0, 128, 4, 2.0, 0),
    _Stage(0.58, 192, 16, 1.0, 0),
    _Stage(0.83, 256, 32, 0.5, 0),
    _Stage(0.97, 256, 16, 0.5, 0.3),
)
_WINDOW = 8 * CELL
_N_POINTS = 96


class BackboneRun(Run):
    network: Student

    def __init__(self, lessons: Lessons, groups: Groups) -> None:
        super().__init__(lessons.cache, groups)
        self.lessons, self.side = lessons, SIDE

    def new_network(self) -> Student:
        return Student()

    def losses(self, views: Sequence[View], share: float, random: Generator) -> dict[str, Tensor]:
        _, side, n_windows, of_features, empty = max(s for s in _STAGES if s.start <= share)
        self.side = side
        lessons = [self.lessons.load(views[k]) for k in random.permutation(len(views))]
        batch = Batch.of(lessons, side, n_windows, empty, random)
        count = len(batch.contours)
        corners = random.integers((side - _WINDOW) // CELL + 1, size=(count, 2)).tolist()
        pixels, saliency, contours = (
            _windows(each, corners) for each in (batch.pixels, batch.saliency, batch.contours)
        )
        with autocast(self.dtype):
            features = self.network.encoder(batch.pixels.permute(0, 2, 3, 1).contiguous())
            components = self.network.head(features).permute(0, 3, 1, 2)
            guide, rough, embedding = self.network.decoder.context(features, side // CELL)
            windows = pixels.permute(0, 2, 3, 1).contiguous()
            logits = self.network.decoder.detail_in_windows(windows, corners, guide[:count])
        teaches, is_outline = batch.teaches_saliency, torch.tensor([0, 0, 1])[:, None, None]
        taught = 1 - is_outline * (1 - teaches[:count])
        points = torch.from_numpy(random.integers(embedding[0, 0].numel(), size=_N_POINTS))
        apart = _apart(embedding.float(), points), _apart(batch.embedding, points)
        # Few windows give a noisy gradient, which should not drown that of the whole pictures.
        of_windows = (count / len(lessons)) ** 0.5
        return {
            "features": of_features * functional.mse_loss(components.float(), batch.components),
            "embedding": 3 * functional.mse_loss(*apart),
            "rough": mask_loss(rough.float(), functional.avg_pool2d(batch.saliency, 4), teaches),
            "saliency": 0.7 * of_windows * mask_loss(logits[:, 3:], saliency, teaches[:count]),
            "contours": 0.5 * of_windows * contour_loss(logits[:, :3], contours, taught, 1.0),
        }

    def saliency(self, sample: Sample) -> Tensor:
        view = torch.tensor(sample.scene.rgb).permute(2, 0, 1)[None]
        square = functional.interpolate(view, self.side, mode="bicubic", antialias=True)
        pixels = square.permute(0, 2, 3, 1)
        planes = self.network.decoder(pixels, self.network.encoder(pixels))[0][:, -1:]
        return functional.interpolate(planes.float(), view.shape[2:], mode="bilinear")[0, 0]


def _apart(embedding: Tensor, points: Tensor) -> Tensor:
    """Return how unlike each two points are, as the merge cost has it. A mirror leaves that so."""
    squared = squared_distances(embedding.flatten(2)[:, :, points].transpose(1, 2))
    return squared / (squared + HALF_DISTANCE)


def _windows(planes: Tensor, corners: list[tuple[int, int]]) -> Tensor:
    return torch.stack(
        [
            own[:, top * CELL : top * CELL + _WINDOW, left * CELL : left * CELL + _WINDOW]
            for own, (top, left) in zip(planes, corners, strict=False)
        ]
    )
