"""Compare exported weights of `compact` on the pictures that training holds out.

The scores are of the network alone, without a model's second stage.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.io import loadmat
from scipy.spatial.distance import cdist

import saltree
from benchmarks.common import spread, table
from recipes.compact import graphics
from recipes.compact.data import split_bsds, split_coco, split_masks
from recipes.compact.network import SIDE, decoder_of
from recipes.compact.view import resized
from saltree._internal.files import file_digest
from saltree._internal.types import Array, Bools, Bytes, Floats
from saltree.backbones import Compact, Network
from saltree.backbones.runtime import open_session, square
from saltree.datasets.dataset import Example
from saltree.metrics import score_segmentation
from saltree.training.decoder.sources import find_instances
from saltree.training.decoder.views import empty_margin

Scores = Iterator[tuple[str, float]]

_LOST, _MARKED, _SMALLEST_OBJECT = 0.1, 0.01, 1000


@dataclass(frozen=True)
class Exported(Compact):
    """The backbone in a file that the package does not hold."""

    path: Path = Path()

    def __call__(self, image: Any) -> Floats:
        pixels = square(image, SIDE, sharp=True)[None]
        return np.asarray(_load(self.path)[0].run(None, {"pixels": pixels})[0][0])

    @property
    def found_digest(self) -> str:
        return _load(self.path)[1]


def changed(rgb: Bytes, mask: Bools) -> Iterator[tuple[str, Bytes, Bools]]:
    """Yield a picture and its mask under each change."""
    yield "plain", rgb, mask
    yield "gray", np.asarray(Image.fromarray(rgb).convert("L").convert("RGB")), mask
    rows, columns = ndimage.find_objects(np.uint8(mask))[0]
    height, width = mask[rows, columns].shape
    kept = np.s_[: rows.stop - int(0.3 * height), : columns.stop - int(0.15 * width)]
    yield "cropped", rgb[kept], mask[kept]
    bar = max(len(mask[0]) * 16 // 9 - len(mask), 0) // 2
    for name, tone, room in (("black bars", 0, (bar, 0)), ("white border", 255, (60, 60))):
        widths = [(each, each) for each in room]
        yield name, np.pad(rgb, [*widths, (0, 0)], constant_values=tone), np.pad(mask, widths)
    dark = Image.fromarray(np.uint8(np.rint(0.12 * rgb)))
    ImageDraw.Draw(dark).text((8, len(mask) - 20), "2024-05-17 23:41:08", "white", font_size=12)
    yield "dark with a timestamp", np.asarray(dark), mask
    size = np.multiply(mask.shape, 100 / max(mask.shape))
    yield "thumbnail", resized(rgb, *size), resized(np.float32(mask), *size) > 0.5


def score_photo(network: Network, pair: Example) -> Scores:
    rgb, mask = saltree.read_image(pair.image), saltree.metrics.read_mask(pair.mask)
    if not mask.any():
        return
    for name, picture, truth in changed(rgb, mask):
        saliency = _saliency(network, picture)
        iou = ((saliency > 0.5) & truth).sum() / max(((saliency > 0.5) | truth).sum(), 1)
        yield f"IoU, {name}", iou
        if name in ("plain", "gray", "cropped"):
            yield f"Share lost, {name}", iou < _LOST
        if name == "plain":
            yield "MAE, plain", abs(saliency - truth).mean()
            yield from (
                (f"IoU, subjects under {s:.0%}", iou) for s in (0.05, 0.1) if mask.mean() < s
            )
    if margin := empty_margin(mask):
        yield (
            "Share marked, empty margins",
            (_saliency(network, rgb[margin]) > 0.5).mean() > _MARKED,
        )
    yield "Best node's IoU, subjects", saltree.upper_bound(_tree(network, rgb), mask).node_iou


def score_graphics(network: Network, seed: int) -> Scores:
    """Score new drawings of the kinds that training draws."""
    random, side = np.random.default_rng([1, 1, seed]), 400
    product, (rgb, alpha) = graphics.ground(side, random, 1), graphics.product(side, random)
    graphics.cast_shadow(product, alpha, 40, 40, random)
    product.lay(rgb, alpha, 40, 40)
    views = {
        "lettering": graphics.lettering(side, random),
        "line drawings": graphics.line_drawing(side, random),
        "shapes": graphics.shapes(side, random),
        "coins": graphics.coins(side, saltree.demo_photo(), random),
        "products": product,
    }
    for name, view in views.items():
        found = _saliency(network, view.rgb) > 0.5
        ground = ~ndimage.binary_dilation(view.saliency > 0, iterations=2)
        yield f"Ink kept, {name}", found[view.saliency > 127].mean()
        yield f"Ground kept, {name}", found[ground].mean()


def score_objects(network: Network, rgb: Bytes, labels: Bytes) -> Scores:
    """Score the tree and the grids on all objects of a picture, salient or not."""
    h = _tree(network, rgb)
    for label in np.flatnonzero(np.bincount(labels.ravel())[1:255] >= _SMALLEST_OBJECT) + 1:
        yield "Best node's IoU, COCO", saltree.upper_bound(h, labels == label).node_iou
    yield from _score_grids(network, rgb, labels, "COCO")


def score_regions(network: Network, image: Path) -> Scores:
    """Score the tree and the grids on the regions that people drew in a picture of BSDS500."""
    truth = image.parents[2] / "groundTruth" / image.parent.name / f"{image.stem}.mat"
    people = [each["Segmentation"][0, 0] for each in loadmat(truth)["groundTruth"][0]]
    h = _tree(network, rgb := saltree.read_image(image))
    cuts = (h.cut(altitude=each).graph["labels"] for each in (0.15, 0.2, 0.25, 0.3, 0.4, 0.5))
    yield "Best cut's covering, BSDS500", max(score_segmentation(c, people).covering for c in cuts)
    yield from _score_grids(network, rgb, people[0], "BSDS500")


def _score_grids(network: Network, rgb: Bytes, labels: Array, name: str) -> Scores:
    """Label each cell like the most alike of 40 known ones, and score that by the mean IoU."""
    decoded = network(rgb)
    for kind, grid in (("features", decoded.features), ("embedding", decoded.embedding)):
        truth = np.asarray(Image.fromarray(labels).resize(grid.shape[:2], Image.Resampling.NEAREST))
        truth, cells, random = truth.ravel(), grid.reshape(truth.size, -1), np.random.default_rng(0)
        for known in random.integers(len(cells), size=(10, 40)):
            found = truth[known][cdist(cells, cells[known]).argmin(axis=1)]
            both = np.array([found, truth])[..., None] == np.unique(truth[known])
            ious = both.all(axis=0).sum(axis=0) / both.any(axis=0).sum(axis=0)
            yield f"IoU of labels by {kind}, {name}", ious.mean()


def _saliency(network: Network, rgb: Bytes) -> Floats:
    return resized(network(saltree.image.Picture.read(rgb).exposed()).saliency, *rgb.shape[:2])


def _tree(network: Network, rgb: Bytes) -> saltree.Hierarchy:
    return saltree.builders.ObjectTree(200, network=network, plain_edges=False)(rgb)


@cache
def _load(path: Path) -> tuple[Any, str]:
    return open_session(path.read_bytes(), on_gpu=False), file_digest(path)


def score(backbone: Path, arguments: argparse.Namespace) -> dict[str, list[float]]:
    network, count = Network(Exported(path=backbone), decoder_of(backbone)), arguments.count
    pairs = spread(split_masks(saltree.Dataset(arguments.images, arguments.masks)).held_out, count)
    cases = [score_photo(network, pair) for pair in pairs]
    cases += [score_graphics(network, seed) for seed in spread(range(60), count)]
    if arguments.instances:
        held_out = spread(split_coco(arguments.instances[0])[1], count)
        scenes = (s.read() for s in find_instances(*arguments.instances) if s.image in held_out)
        cases += [score_objects(network, scene.rgb, scene.labels[0]) for scene in scenes]
    if arguments.bsds:
        cases += [
            score_regions(network, each) for each in spread(split_bsds(arguments.bsds)[1], count)
        ]
    scores = defaultdict(list)
    for case in cases:
        for name, value in case:
            scores[name].append(value)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images", type=Path, help="the pictures of DUTS-TR")
    parser.add_argument("masks", type=Path)
    parser.add_argument("weights", type=Path, nargs="+", help="each a backbone's NAME.onnx")
    parser.add_argument("--instances", type=Path, nargs=2, metavar=("IMAGES", "JSON"))
    parser.add_argument("--bsds", type=Path, help="the folder `data` of BSDS500")
    parser.add_argument("--count", type=int, help="use at most so many pictures of each set")
    arguments = parser.parse_args()
    columns = [score(path, arguments) for path in arguments.weights]
    rows = [
        [name, len(values), *(f"{np.mean(column[name]):.3f}" for column in columns)]
        for name, values in sorted(columns[0].items())
    ]
    print(table(["", "Cases", *arguments.weights], rows))


if __name__ == "__main__":
    main()
