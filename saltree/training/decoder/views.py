"""The views of a labelled picture: as it is, reframed, or in a made-up scene."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy import ndimage

from saltree._internal.types import Bools, Bytes, Floats
from saltree.training.decoder.scenes import IGNORED, Scene

#: Gives another picture with a salient mask, drawn at random.
Draw: TypeAlias = Callable[[], Scene]

_GRAY_SHARE = 0.06
_MAX_SIDE = 800

_BACKDROP_SIDE = 400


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
    gain = np.exp(random.normal(0, 0.04, 3))  # exponents, so that white stays white
    tones = 255 * (np.arange(256)[:, None] / 255) ** (gain * np.exp(random.normal(0, 0.15)))
    return replace(scene, rgb=np.rint(tones).astype(np.uint8)[scene.rgb, np.arange(3)])


def staged(rgb: Bytes, mask: Bools, random: Generator) -> tuple[Bytes, Bools]:
    """Make one of the views that photos of salient objects lack, and its mask."""
    scene = _not_too_large(Scene(rgb, mask[None].astype(np.uint8), "some objects", salient=True))
    changes = _product, _product, _drawing, _on_backdrop, _close_up, _close_up, _small
    result = changes[random.integers(len(changes))](scene, lambda: scene, random)
    return result.rgb, result.mask > 0


def empty_margin(mask: Bools) -> tuple[slice, slice] | None:
    """Return a picture-shaped part of the widest margin beside the object, if that is large."""
    options = []
    for axis, size in enumerate(mask.shape):
        filled = np.flatnonzero(mask.any(axis=1 - axis))
        for start, stop in ((0, filled[0]), (filled[-1] + 1, size)) if len(filled) else ():
            length = min(mask.shape[1 - axis], (stop - start) * 3 // 2)
            middle = (mask.shape[1 - axis] - length) // 2
            across, along = slice(start, stop), slice(middle, middle + length)
            options.append((stop - start, (across, along) if axis == 0 else (along, across)))
    width, margin = max(options, key=lambda option: option[0], default=(0, None))
    return margin if width >= min(mask.shape) / 3 else None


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
        return _backdrop(random)
    margin = scene.cropped(*margins[max(margins)])
    size = np.minimum(margin.shape, 1.6 * min(margin.shape))
    corner = random.uniform(0, margin.shape - size)
    return margin.cropped(*corner, *(corner + size)).resized(
        *(size * max(scene.shape) / size.max())
    )


def _small(scene: Scene, other: Draw, random: Generator) -> Scene:
    return _pasted(_empty(scene, other, random), scene, random.uniform(0.08, 0.3), random)


def _on_backdrop(scene: Scene, other: Draw, random: Generator) -> Scene:
    if random.random() < 0.7:
        return _pasted(_backdrop(random), scene, random.uniform(0.4, 0.95), random)
    first = _pasted(_backdrop(random), scene, random.uniform(0.4, 0.65), random)
    return _pasted(first, other(), random.uniform(0.4, 0.65), random)


def _product(scene: Scene, other: Draw, random: Generator) -> Scene:
    return _pasted(_backdrop(random), _drawn_product(random), random.uniform(0.25, 0.85), random)


def _drawing(scene: Scene, other: Draw, random: Generator) -> Scene:
    return _as_drawing(
        _on_backdrop(scene, other, random) if random.random() < 0.6 else scene, random
    )


def _collage(scene: Scene, other: Draw, random: Generator) -> Scene:
    """Pile up objects, for exact outlines between those that touch. Some are twins."""
    collage = replace(scene, salient=False)
    for _ in range(random.integers(2, 6)):
        added = scene if random.random() < 0.3 else other()
        collage = _pasted(collage, added, random.uniform(0.12, 0.6), random)
    return collage


def _backdrop(random: Generator) -> Scene:
    """Make an empty scene: white, or a color with a gentle slope."""
    stretch = np.exp(random.uniform(-0.2, 0.2))
    shape = round(_BACKDROP_SIDE * stretch), round(_BACKDROP_SIDE / stretch)
    is_white = random.random() < 0.45
    plane = np.full((*shape, 3), 255.0) if is_white else _shaded(shape, _color(random), random)
    return Scene(_bytes(plane), np.zeros((1, *shape), np.uint8), "all objects", salient=True)


def _pasted(scene: Scene, other: Scene, size: float, random: Generator) -> Scene:
    """Lay the objects of `other` over a scene, scaled to this share of its height or width."""
    top, left, bottom, right = other.box
    cut = other.cropped(top - 2, left - 2, bottom + 2, right + 2)
    cut = cut.resized(*np.multiply(cut.shape, size * np.divide(scene.shape, cut.shape).min()))
    place = [
        random.integers(room - own + 1) for room, own in zip(scene.shape, cut.shape, strict=True)
    ]
    window = np.s_[place[0] : place[0] + cut.shape[0], place[1] : place[1] + cut.shape[1]]
    alpha = ndimage.gaussian_filter(cut.mask.astype(np.float32), random.uniform(0.3, 0.8))
    rgb, labels = scene.rgb.astype(np.float32), scene.labels.copy()
    if scene.salient and random.random() < 0.4:  # a shadow is no part of its object
        shadow = np.zeros(scene.shape, np.float32)
        shadow[window] = alpha
        shadow = ndimage.shift(shadow, (random.integers(14), random.integers(-12, 13)), order=0)
        shadow = ndimage.gaussian_filter(shadow, random.uniform(3, 10))
        rgb *= 1 - random.uniform(0.1, 0.5) * shadow[..., None]
    rgb[window] += alpha[..., None] * (cut.rgb - rgb[window])
    last = int(labels.max(initial=0, where=labels != IGNORED))
    added = np.minimum(cut.labels[0].astype(int) + last, IGNORED - 1)
    labels[0][window] = np.where(cut.mask, added, labels[0][window])
    return replace(scene, rgb=_bytes(rgb), labels=labels)


def _drawn_product(random: Generator) -> Scene:
    """Draw a box, can or ball, flat or shaded, and often with labels that belong to it."""
    height, width = shape = tuple(random.integers(220, 500, 2).tolist())
    whole = (0, 0, width - 1, height - 1)
    faces = Image.new("L", (width, height))
    draw, form = ImageDraw.Draw(faces), random.integers(6)
    if form < 2:
        draw.rectangle(whole, 1)
    elif form == 2:
        draw.rounded_rectangle(whole, random.uniform(0.05, 0.4) * min(shape), 1)
    elif form == 3:
        draw.ellipse(whole, 1)
    elif form == 4:
        circle = (width / 2, height / 2, min(shape) / 2)
        draw.regular_polygon(circle, int(random.integers(3, 8)), random.uniform(0, 360), 1)
    else:  # a box that shows three faces
        x, y = random.uniform(0.1, 0.3, 2) * (width, height)
        draw.rectangle((0, y, width - x, height), 1)
        draw.polygon([(0, y), (x, 0), (width, 0), (width - x, y)], 2)
        draw.polygon([(width - x, y), (width, 0), (width, height - y), (width - x, height)], 3)
    color = np.full(3, random.uniform(215, 248)) if random.random() < 0.35 else _color(random)
    plane = _shaded(shape, color, random) if random.random() < 0.7 else np.tile(color, (*shape, 1))
    plane *= np.append([1, 1], random.uniform(0.7, 1.03, 2))[np.asarray(faces), None]
    picture = Image.fromarray(_bytes(plane))
    for _ in range(random.integers(4)):
        _draw_label(picture, random)
    mask = np.asarray(np.asarray(faces) > 0, np.uint8)
    angle = random.uniform(-45, 45) * (random.random() < 0.3)
    turned = (  # padded, so that turning cuts off no corner
        Image.fromarray(each).rotate(angle, Image.Resampling.NEAREST)
        for each in (
            np.pad(np.asarray(picture), ((150, 150), (150, 150), (0, 0)), "edge"),
            np.pad(mask, 150),
        )
    )
    rgb, labels = map(np.asarray, turned)
    return Scene(rgb, labels[None], "all objects", salient=True)


def _as_drawing(scene: Scene, random: Generator) -> Scene:
    """Turn a photo into flat colors or blank paper, with dark lines along its edges."""
    smooth = Image.fromarray(scene.rgb).filter(ImageFilter.MedianFilter(5))
    flat = smooth.quantize(int(random.integers(5, 14)), Image.Quantize.FASTOCTREE).convert("RGB")
    plane = np.asarray(flat, np.float32) if random.random() < 0.7 else np.full(scene.rgb.shape, 250)
    gray = np.asarray(smooth.convert("L"), np.float32)
    lines = ndimage.gaussian_filter(gray, 1.6) - ndimage.gaussian_filter(gray, 1)
    inner = ndimage.minimum_filter(scene.labels[0], int(random.choice([3, 5])))
    ink = np.maximum(np.clip(lines / 2 - 0.7, 0, 1), inner != scene.labels[0])
    ink = random.uniform(0.6, 1) * ndimage.gaussian_filter(ink, 0.5)
    return replace(scene, rgb=_bytes(plane * (1 - ink[..., None])))


def _draw_label(picture: Image.Image, random: Generator) -> None:
    center, reach = random.uniform(0.35, 0.65, 2), random.uniform(0.06, 0.33, 2)
    box = (np.append(center - reach, center + reach) * np.tile(picture.size, 2)).tolist()
    draw, color = ImageDraw.Draw(picture), tuple(random.integers(256, size=3).tolist())
    form = random.integers(4)
    if form < 2:
        draw.rectangle(box, color)
    elif form == 2:
        draw.ellipse(box, color)
    else:
        word = "".join(map(chr, random.integers(ord("A"), ord("Z") + 1, 5)))
        draw.text(box[:2], word, color, ImageFont.truetype(_font(), int(random.integers(20, 60))))


def _font() -> Path:
    """Return a font that comes with matplotlib. Pillow's own is kept for testing."""
    import matplotlib

    return Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


def _color(random: Generator) -> Floats:
    gray, color = random.uniform(0, 255), random.uniform(0, 255, 3)
    return np.asarray(gray + min(random.uniform(0, 1.6), 1) * (color - gray))


def _shaded(shape: tuple[int, ...], color: Floats, random: Generator) -> Floats:
    rows, columns = np.meshgrid(*(np.linspace(-1, 1, size) for size in shape), indexing="ij")
    down, across, bulge = random.normal(0, 0.04, 3)
    light = 1 + down * rows + across * columns - abs(bulge) * columns**2
    return np.asarray(light[..., None] * color)


def _bytes(plane: Floats) -> Bytes:
    return np.rint(plane).clip(0, 255).astype(np.uint8)


#: The changes of a picture with a salient mask, each with its share.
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
