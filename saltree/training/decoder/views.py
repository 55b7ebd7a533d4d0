"""The views of a labelled picture: as it is, and changed into what else users bring."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from PIL import Image

from saltree._internal.types import Bools, Bytes
from saltree.training.decoder.scenes import Scene
from saltree.training.decoder.staging import backdrop, drawn, pasted, product

#: Gives another picture with a salient mask, drawn at random.
Draw: TypeAlias = Callable[[], Scene]

_GRAY_SHARE = 0.06
_MAX_SIDE = 800


def view(scene: Scene, number: int, other: Draw, random: Generator) -> Scene:
    """Make a view of a scene. View 0 is the whole picture, and the others are drawn at random."""
    scene = _not_too_large(scene)
    if number == 0:
        return scene
    if scene.salient:
        changes, shares = zip(*_CHANGES, strict=True)
        scene = changes[random.choice(len(changes), p=shares)](scene, other, random)
    else:
        scene = _zoomed(
            scene, random.uniform(0.45 if scene.labelled == "all objects" else 0.6, 1), random
        )
    if number % 2:
        scene = scene.mirrored()
    if random.random() < _GRAY_SHARE:
        gray = Image.fromarray(scene.rgb).convert("L").convert("RGB")
        return replace(scene, rgb=np.asarray(gray))
    gain = np.exp(random.normal(0, 0.04, 3))  # as powers, which leave white as it is
    tones = 255 * (np.arange(256)[:, None] / 255) ** (gain * np.exp(random.normal(0, 0.15)))
    return replace(scene, rgb=np.rint(tones).astype(np.uint8)[scene.rgb, np.arange(3)])


def staged(rgb: Bytes, mask: Bools, random: Generator) -> tuple[Bytes, Bools]:
    """Make one of the views that photos of salient objects lack, and its mask."""
    scene = _not_too_large(Scene(rgb, mask[None].astype(np.uint8), "some objects", salient=True))
    changes = _product, _product, _drawing, _on_backdrop, _close_up, _close_up, _small
    result = changes[random.integers(len(changes))](scene, lambda: scene, random)
    return result.rgb, result.mask > 0


def _not_too_large(scene: Scene) -> Scene:
    scale = _MAX_SIDE / max(scene.shape)
    return scene.resized(*np.multiply(scene.shape, scale)) if scale < 1 else scene


def _zoomed(scene: Scene, share: float, random: Generator) -> Scene:
    size = np.minimum(share * np.exp(random.uniform(-0.15, 0.15, 2)), 1) * scene.shape
    corner = random.uniform(0, scene.shape - size)
    return scene.cropped(*corner, *(corner + size))


def _reframed(scene: Scene, other: Draw, random: Generator) -> Scene:
    """Trim the margins around the objects."""
    whole = np.array([0, 0, *scene.shape])
    return scene.cropped(*(whole + random.uniform(0, 0.8, 4) * (scene.box - whole)))


def _close_up(scene: Scene, other: Draw, random: Generator) -> Scene:
    """Crop so near that the object leaves the frame, least often at its top."""
    top, left, bottom, right = box = scene.box
    inward = random.uniform([-0.15, -0.15, 0, -0.15], [0.08, 0.22, 0.45, 0.22])
    return scene.cropped(*(box + inward * [bottom - top, right - left, top - bottom, left - right]))


def _empty(scene: Scene, other: Draw, random: Generator) -> Scene:
    """Take the widest margin beside the objects, in which nothing is salient."""
    (top, left, bottom, right), (height, width) = scene.box, scene.shape
    margins = {
        top: (0, 0, top, width),
        left: (0, 0, height, left),
        height - bottom: (bottom, 0, height, width),
        width - right: (0, right, height, width),
    }
    if max(margins) < min(scene.shape) / 4:
        return backdrop(random)
    margin = scene.cropped(*margins[max(margins)])
    size = np.minimum(margin.shape, 1.6 * min(margin.shape))
    corner = random.uniform(0, margin.shape - size)
    return margin.cropped(*corner, *(corner + size)).resized(
        *(size * max(scene.shape) / size.max())
    )


def _small(scene: Scene, other: Draw, random: Generator) -> Scene:
    return pasted(_empty(scene, other, random), scene, random.uniform(0.08, 0.3), random)


def _on_backdrop(scene: Scene, other: Draw, random: Generator) -> Scene:
    if random.random() < 0.7:
        return pasted(backdrop(random), scene, random.uniform(0.4, 0.95), random)
    first = pasted(backdrop(random), scene, random.uniform(0.4, 0.65), random)
    return pasted(first, other(), random.uniform(0.4, 0.65), random)


def _product(scene: Scene, other: Draw, random: Generator) -> Scene:
    return pasted(backdrop(random), product(random), random.uniform(0.25, 0.85), random)


def _drawing(scene: Scene, other: Draw, random: Generator) -> Scene:
    return drawn(_on_backdrop(scene, other, random) if random.random() < 0.6 else scene, random)


def _collage(scene: Scene, other: Draw, random: Generator) -> Scene:
    """Pile up objects, for exact outlines between those that touch. Some are twins."""
    collage = replace(scene, salient=False)
    for _ in range(random.integers(2, 6)):
        added = scene if random.random() < 0.3 else other()
        collage = pasted(collage, added, random.uniform(0.12, 0.6), random)
    return collage


_CHANGES = (
    (_close_up, 0.27),
    (_reframed, 0.2),
    (_collage, 0.18),
    (_small, 0.1),
    (_on_backdrop, 0.09),
    (_product, 0.07),
    (_drawing, 0.05),
    (_empty, 0.04),
)
