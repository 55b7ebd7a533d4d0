"""Made-up pictures for the second stages, of any size and shape.

Each function takes a photo, its mask and a generator, and returns a picture and its mask.
"""

from functools import partial

import cv2
import numpy as np

from recipes.compact import graphics
from recipes.compact.view import any_color, as_bytes, log_uniform, resized
from saltree.image.grid import DEFAULT_WORKING_SIZE
from saltree.training.decoder.views import empty_margin, staged

#: A working pixel with this share of ink is ink. A thin line fills none of its pixels.
_INK = 0.2


def gray(rgb, mask, random):
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), mask


def cut(rgb, mask, random):
    """Let the frame cut the subject on some sides, least often at its top."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    inward = random.random(4) * [0.1 * height, 0.2 * width, -0.45 * height, -0.2 * width]
    sides = np.add([top, left, top + height, left + width], inward).astype(int)
    sides = np.where(random.random(4) < [0.2, 0.4, 0.8, 0.4], sides, [0, 0, *mask.shape])
    window = np.s_[sides[0] : sides[2], sides[1] : sides[3]]
    return (rgb[window], mask[window]) if mask[window].any() else None


def margin(rgb, mask, random):
    window = empty_margin(mask)
    return window and (rgb[window], mask[window])


def bars(rgb, mask, random):
    widths = [0, int(random.uniform(0.1, 0.8) * max(mask.shape))]
    return _padded(rgb, mask, random.permutation(widths), random)


def border(rgb, mask, random):
    return _padded(rgb, mask, [int(random.uniform(0.03, 0.3) * min(mask.shape))] * 2, random)


def dark_with_text(rgb, mask, random):
    dark = np.float32(log_uniform(0.08, 0.6, random)) * rgb
    ink = graphics.text(graphics.words(random.integers(8, 22), random), random)
    height = random.uniform(0.03, 0.08) * len(rgb)
    ink = resized(ink, height, min(height * ink.shape[1] / len(ink), 0.9 * rgb.shape[1]))
    top, left = (np.subtract(mask.shape, ink.shape) * random.beta(0.2, 0.2, 2)).astype(int)
    below = dark[top : top + ink.shape[0], left : left + ink.shape[1]]
    below += ink[..., None] / 255 * (255 - below)
    return as_bytes(dark), mask


def lettering(rgb, mask, random):
    return _finished(graphics.lettering(_side(random), random), random)


def line_drawing(rgb, mask, random):
    return _finished(graphics.line_drawing(_side(random), random), random)


def shapes(rgb, mask, random):
    return _finished(graphics.shapes(_side(random), random), random)


def coins(rgb, mask, random):
    picture, ink = _finished(graphics.coins(int(random.integers(300, 500)), rgb, random), random)
    is_seen_in_gray = abs((tones := gray(picture, ink, random)[0])[ink].mean() - tones[~ink].mean())
    return tones if is_seen_in_gray > 40 and random.random() < 0.5 else picture, ink


def product(rgb, mask, random, white=False):
    view = graphics.ground(side := _side(random), random, white_share=0.7)
    colors, alpha = graphics.product(side, random, white)
    top, left = ((side - np.array(alpha.shape)) * random.uniform(0.2, 0.8, 2)).astype(int)
    if not white or random.random() < 0.5:
        graphics.cast_shadow(view, alpha, top, left, random)
    view.lay(colors, alpha, top, left)
    return _finished(view, random)


CHANGES = {
    "gray": [gray],
    "cut": [cut],
    "margin": [margin],
    "staged": [staged],
    "white": [partial(product, white=True)],
    "framed": [bars, border, border, dark_with_text],
}
DRAWINGS = [*[lettering, line_drawing] * 3, *[shapes, coins] * 2, product]


def _padded(rgb, mask, widths, random):
    color = any_color(random) if random.random() < 0.3 else np.full(3, random.choice([0, 255]))
    widths = np.repeat(widths, 2).tolist()
    padded = cv2.copyMakeBorder(rgb, *widths, cv2.BORDER_CONSTANT, value=color.tolist())
    return padded, np.pad(mask, np.reshape(widths, (2, 2)))


def _side(random):
    return round(log_uniform(300, 1400, random))


def _finished(view, random):
    """Make a square view oblong, at times a JPEG, and take its ink as a model's leaves hold it."""
    shape = round(view.side * random.uniform(0.6, 1)), view.side
    rgb = resized(view.rgb, *shape)
    if random.random() < 0.5:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(60, 95))]
        rgb = cv2.imdecode(cv2.imencode(".jpg", rgb, quality)[1], cv2.IMREAD_COLOR)
    scale = min(1, DEFAULT_WORKING_SIZE / np.sqrt(np.prod(shape)))
    ink = np.uint8(resized(view.saliency, *np.multiply(shape, scale)) > 255 * _INK)
    return rgb, cv2.resize(ink, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0
