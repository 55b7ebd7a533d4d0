"""Made-up scenes: objects on plain backdrops, products, drawings and collages."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage

from saltree._internal.types import Bytes, Floats
from saltree.training.decoder.scenes import IGNORED, Scene

_SIDE = 400


def backdrop(random: Generator) -> Scene:
    """Make an empty scene: white, or a color with a gentle slope."""
    stretch = np.exp(random.uniform(-0.2, 0.2))
    shape = round(_SIDE * stretch), round(_SIDE / stretch)
    is_white = random.random() < 0.45
    plane = np.full((*shape, 3), 255.0) if is_white else _shaded(shape, _color(random), random)
    return Scene(_bytes(plane), np.zeros((1, *shape), np.uint8), "all objects", salient=True)


def pasted(scene: Scene, other: Scene, size: float, random: Generator) -> Scene:
    """Lay the objects of `other` over a scene, scaled to this share of its height or width."""
    top, left, bottom, right = other.box
    cut = other.cropped(top - 2, left - 2, bottom + 2, right + 2)
    cut = cut.resized(*np.multiply(cut.shape, size * np.divide(scene.shape, cut.shape).min()))
    place = [
        random.integers(room - own + 1) for room, own in zip(scene.shape, cut.shape, strict=True)
    ]
    window = np.s_[place[0] : place[0] + cut.shape[0], place[1] : place[1] + cut.shape[1]]
    alpha = ndimage.gaussian_filter(cut.mask.astype(np.float32), random.uniform(0.3, 0.8))
    rgb, layers = scene.rgb.astype(np.float32), scene.layers.copy()
    if scene.salient and random.random() < 0.4:  # a shadow is no part of its object
        shadow = np.zeros(scene.shape, np.float32)
        shadow[window] = alpha
        shadow = ndimage.shift(shadow, (random.integers(14), random.integers(-12, 13)), order=0)
        shadow = ndimage.gaussian_filter(shadow, random.uniform(3, 10))
        rgb *= 1 - random.uniform(0.1, 0.5) * shadow[..., None]
    rgb[window] += alpha[..., None] * (cut.rgb - rgb[window])
    last = int(layers.max(initial=0, where=layers != IGNORED))
    labels = np.minimum(cut.layers[0].astype(int) + last, IGNORED - 1)
    layers[0][window] = np.where(cut.mask, labels, layers[0][window])
    return replace(scene, rgb=_bytes(rgb), layers=layers)


def product(random: Generator) -> Scene:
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
    turned = (  # with room at the sides, and the color spread past the outline
        Image.fromarray(each).rotate(angle, Image.Resampling.NEAREST)
        for each in (
            np.pad(np.asarray(picture), ((150, 150), (150, 150), (0, 0)), "edge"),
            np.pad(mask, 150),
        )
    )
    rgb, labels = map(np.asarray, turned)
    return Scene(rgb, labels[None], "all objects", salient=True)


def drawn(scene: Scene, random: Generator) -> Scene:
    """Turn a photo into flat colors or blank paper, with dark lines along its edges."""
    smooth = Image.fromarray(scene.rgb).filter(ImageFilter.MedianFilter(5))
    flat = smooth.quantize(int(random.integers(5, 14)), Image.Quantize.FASTOCTREE).convert("RGB")
    plane = np.asarray(flat, np.float32) if random.random() < 0.7 else np.full(scene.rgb.shape, 250)
    gray = np.asarray(smooth.convert("L"), np.float32)
    lines = ndimage.gaussian_filter(gray, 1.6) - ndimage.gaussian_filter(gray, 1)
    inner = ndimage.minimum_filter(scene.layers[0], int(random.choice([3, 5])))
    ink = np.maximum(np.clip(lines / 2 - 0.7, 0, 1), inner != scene.layers[0])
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
        draw.text(box[:2], word, color, font_size=int(random.integers(20, 60)))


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
