"""Drawn views: lettering, line drawings, shapes, coins and products, on plain grounds.

All ink is salient, and neither the ground nor a shadow is.

Kept out of training, so that they can test it: the fonts STIX, Liberation and Pillow's own;
stars, crosses, hearts, arrows, crescents and spirals.
"""

import string
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from recipes.compact.view import View, any_color, as_bytes, color_unlike, log_uniform, resized
from saltree._internal.types import Array, Bytes, Floats

#: These come with matplotlib.
FONTS = (
    *(f"DejaVuSans{style}" for style in ("", "-Bold", "-Oblique", "-BoldOblique")),
    *(f"DejaVuSerif{style}" for style in ("", "-Bold", "-Italic", "-BoldItalic")),
    *("DejaVuSansMono", "DejaVuSansMono-Bold", "cmr10", "cmb10", "cmss10", "cmtt10"),
)
_ALPHABETS = string.ascii_uppercase, string.ascii_lowercase, string.ascii_letters + string.digits
#: Shapes and lines are drawn so many times as large, and then reduced.
_FINE = 3


def ground(side: int, random: Generator, white_share: float = 0.35) -> View:
    """Make an empty view: white, or a color that may have a gentle slope."""
    color = np.full(3, 255.0) if random.random() < white_share else any_color(random)
    corners = color * (1 + random.normal(0, 0.07, (3, 3, 1)) * (random.random() < 0.25))
    return View.of_ground(cv2.resize(as_bytes(corners), (side, side)))


def lettering(side: int, random: Generator) -> View:
    """Write one to four lines, and at times put a shape above them, as a logo has."""
    view = ground(side, random)
    paper, count = view.rgb[0, 0].copy(), random.choice([1, 1, 1, 2, 2, 3, 4])
    color, font = color_unlike(paper, random), random.choice(FONTS)
    top = side * random.uniform(0.05, 0.55 / count)
    if random.random() < 0.25:
        size = side * random.uniform(0.15, 0.4)
        alpha, top = shape(size, size * _squeeze(random), random), side * random.uniform(0.03, 0.2)
        view.lay(color_unlike(paper, random), alpha, int(top), (side - alpha.shape[1]) // 2)
        top += size * 1.1
    room, is_motley = (0.97 * side - top) / count, random.random() < 0.2
    for line in range(count):
        glyphs = [glyph(font, letter) for letter in words(random.integers(1, 12), random)]
        gap = random.choice([0, 0, 0, 3, 12])
        length = sum(each.shape[1] + gap for each in glyphs)
        across = side * random.uniform(0.4, 0.95) / length
        down = min(across * log_uniform(0.8, 2.8, random), room / len(glyphs[0]))
        across = min(across, 1.4 * down)
        left = (side - across * length) * random.uniform(0.2, 0.8)
        for each in glyphs:
            color = color_unlike(paper, random) if is_motley else color
            alpha = resized(each, down * len(each), across * each.shape[1])
            view.lay(color, alpha, int(top + line * room), round(left))
            left += across * (each.shape[1] + gap)
    return view


def line_drawing(side: int, random: Generator) -> View:
    """Draw curves, strokes and outlines with a thin pen, and fill some shapes beside them."""
    view = ground(side, random, white_share=0.5)
    paper, pen = view.rgb[0, 0].copy(), log_uniform(0.8, 5, random)
    color, ends = color_unlike(paper, random), [random.uniform(0.25, 0.75, 2)]
    for _ in range(random.integers(1, 4)):
        ink = np.zeros((_FINE * side, _FINE * side), np.uint8)
        for _ in range(random.integers(1, 6)):
            is_joined = random.random() < 0.6
            start = ends[random.integers(len(ends))] if is_joined else random.uniform(0.1, 0.9, 2)
            path = _path(start, random)
            ends += [path[-1], path[len(path) // 2]]
            cv2.polylines(ink, [np.int32(path * len(ink))], False, 255, round(_FINE * pen))
        view.lay(color, resized(ink, side, side), 0, 0)
        color = color_unlike(paper, random) if random.random() < 0.5 else color
    for _ in range(random.choice([0, 0, 1, 2, 4])):
        alpha = shape(*side * random.uniform(0.06, 0.3) * random.uniform(0.7, 1.3, 2), random)
        left, top = side * ends[random.integers(len(ends))] - np.divide(alpha.shape[::-1], 2)
        view.lay(color_unlike(paper, random), alpha, int(top), int(left))
    return view


def shapes(side: int, random: Generator) -> View:
    """Lay out up to 80 flat shapes, which may all have one form or one color."""
    view = ground(side, random)
    paper, seed = view.rgb[0, 0].copy(), random.integers(2**32)
    color, (is_one_form, is_one_color) = color_unlike(paper, random), random.random(2) < 0.5
    is_round = random.random() < 0.3
    for top, left, height, width in layout(side, round(log_uniform(2, 80, random)), random):
        form = np.random.default_rng(seed) if is_one_form else random
        alpha = _filled(_circle(), height, width) if is_round else shape(height, width, form)
        view.lay(color if is_one_color else color_unlike(paper, random), alpha, top, left)
    return view


def coins(side: int, texture: Bytes, random: Generator) -> View:
    """Lay out round things with a relief, such as coins or cells, on an unevenly lit ground."""
    paper = any_color(random) * random.uniform(0.2, 1)
    light = random.normal(0, random.uniform(0, 14), (4, 4, 1))
    plane = cv2.resize(np.float32(paper + light), (side, side), interpolation=cv2.INTER_CUBIC)
    relief = resized(texture, side, side).mean(axis=2, keepdims=True, dtype=np.float32)
    relief = (relief - cv2.blur(relief, (9, 9))[..., None]).clip(-60, 60)
    view = View.of_ground(as_bytes(plane + random.uniform(0, 0.25) * relief[::-1]))
    color, depth = color_unlike(paper, random), random.uniform(0.3, 2)
    wobble = random.choice([0, 0, 0.05, 0.12])
    for top, left, height, width in layout(side, round(log_uniform(4, 70, random)), random):
        alpha = _filled(_blob(wobble, random), height, width)
        row, column = random.integers(side - np.array(alpha.shape) + 1)
        face = relief[row : row + alpha.shape[0], column : column + alpha.shape[1]]
        rgb = color * random.uniform(0.8, 1.1) + depth * face
        view.lay(rgb.clip(0, 255), alpha, top, left)
    return view


def product(side: int, random: Generator, white: bool = False) -> tuple[Bytes, Bytes]:
    """Return the colors and the alpha of a shaded box, can or ball with labels."""
    height, width = (side * random.uniform(0.25, 0.8, 2)).astype(int)
    is_pale = random.random() < 0.3
    color = np.full(3, random.uniform(205, 243)) if is_pale else any_color(random).clip(0, 235)
    light = 1 - abs(random.normal(0, 0.12, (2, 4, 1)))
    if white:  # hardly darker than a white ground
        color, light = np.full(3, random.uniform(235, 252)), light ** random.uniform(0, 1)
    rgb = cv2.resize(as_bytes(color * light), (width, height))
    for _ in range(random.integers(4)):
        size = np.array([height, width]) * random.uniform(0.1, 0.6, 2)
        is_text = random.random() < 0.5
        label = resized(text(words(5, random), random), *size) if is_text else shape(*size, random)
        top, left = ((rgb.shape[:2] - size) * random.uniform(0.2, 0.8, 2)).astype(int)
        rgb[top : top + label.shape[0], left : left + label.shape[1]][label > 127] = any_color(
            random
        )
    outline = _rounded_box(log_uniform(2, 30, random)) if random.random() < 0.8 else _polygon(6)
    return rgb, _filled(outline, height, width)


def cast_shadow(view: View, alpha: Bytes, top: int, left: int, random: Generator) -> None:
    """Darken the ground where a thing will lie: behind it, or under its foot."""
    height, width = alpha.shape
    if random.random() < 0.5:
        flat, slant = 1.0, 0.0
        right, down = random.uniform([-0.1, 0], 0.1) * max(height, width)
    else:
        flat, slant = random.uniform(0.1, 0.35), random.normal(0, 0.25)
        right, down = -slant * height, height * (1 - flat * random.uniform(0.5, 0.9))
    matrix = np.array([[1, slant, left + right], [0, flat, top + down]])
    shadow = cv2.warpAffine(alpha, matrix, (view.side, view.side))
    shadow = cv2.GaussianBlur(shadow, (0, 0), view.side * random.uniform(0.008, 0.035))
    light = 1 - np.float32(random.uniform(0.15, 0.6) / 255) * shadow
    view.rgb = as_bytes(view.rgb * light[..., None])


def layout(side: int, count: int, random: Generator) -> Iterator[tuple[int, int, float, float]]:
    """Yield the top, left, height and width of about so many things, in rows or strewn."""
    squeeze, margin = _squeeze(random), side * random.uniform(0, 0.12)
    is_strewn = random.random() < 0.5
    cells = count * (random.uniform(1.2, 2.5) if is_strewn else 1)
    grid = np.maximum(np.rint(np.sqrt(cells * np.array([squeeze, 1 / squeeze]))), [1, 2])
    cell, fill = (side - 2 * margin) / grid, random.uniform(0.5, 0.95)
    places = random.permutation(list(np.ndindex(*grid.astype(int))))
    for place in places[: count if is_strewn else None]:
        size = cell.min() * np.minimum([1 / squeeze, squeeze], 1) * fill
        size = np.maximum(size * (random.uniform(0.65, 1.2) if is_strewn else 1), 4)
        shift = random.uniform(-0.3, 0.3, 2) * is_strewn
        top, left = margin + (place + 0.5 + shift) * cell - size / 2
        yield round(top), round(left), *size


def shape(height: float, width: float, random: Generator) -> Bytes:
    """Return the alpha of a disc, box, polygon or blob. Some have a hole."""
    outline = (
        _circle,
        lambda: _rounded_box(log_uniform(3, 60, random)),
        lambda: _polygon(4, np.pi / 4),
        lambda: _polygon(random.integers(3, 8), random.uniform(0, 7)),
        lambda: _blob(random.uniform(0.05, 0.25), random),
    )[random.integers(5)]()
    return _filled(outline, height, width, random.uniform(0.4, 0.85) * (random.random() < 0.12))


def words(length: int, random: Generator) -> str:
    alphabet = _ALPHABETS[random.integers(len(_ALPHABETS))]
    letters = random.choice(list(alphabet + " " * (len(alphabet) // 9)), length - 1)
    return str(random.choice(list(alphabet))) + "".join(letters)


def text(letters: str, random: Generator) -> Bytes:
    font = random.choice(FONTS)
    return np.hstack([glyph(font, letter) for letter in letters])


@cache
def glyph(font: str, letter: str) -> Bytes:
    face = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{font}.ttf"), 72)
    left, _, right, _ = face.getbbox(letter)
    canvas = Image.new("L", (max(int(right - min(left, 0)), 1), 76))
    ImageDraw.Draw(canvas).text((-min(left, 0), 58), letter, 255, face, anchor="ls")
    return np.asarray(canvas)


def _squeeze(random: Generator) -> float:
    """Draw the width over the height of what was round, before its picture became a square."""
    return log_uniform(0.6, 1.35, random)


def _path(start: Floats, random: Generator) -> Floats:
    """Return a closed outline, a straight or bent line, or a curve, within 0 to 1."""
    kind, reach = random.integers(4), random.uniform(0.08, 0.4)
    if kind == 0:
        is_round = random.random() < 0.6
        outline = _blob(random.uniform(0, 0.2), random) if is_round else _polygon(4, np.pi / 4)
        outline = outline * np.minimum(reach * random.uniform(0.5, 1, 2), 0.47 - abs(start - 0.5))
        return np.asarray(start + np.vstack([outline, outline[:1]]))
    steps = np.vstack([start, random.normal(0, reach, (3, 2))])
    points = steps.cumsum(axis=0).clip(0.04, 0.96)
    if kind == 1:
        return np.asarray(points[: random.integers(2, 5)])
    t = np.linspace(0, 1, 40)[:, None]
    return np.asarray(
        np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ points
    )


def _polygon(corners: int, turn: float = 0) -> Floats:
    angles = turn + np.arange(corners) * 2 * np.pi / corners
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _circle() -> Floats:
    return _polygon(64)


def _rounded_box(power: float) -> Floats:
    return np.asarray(np.sign(_circle()) * abs(_circle()) ** (2 / power))


def _blob(wobble: float, random: Generator) -> Floats:
    waves = np.arange(2, 5) * np.arange(64)[:, None] * np.pi / 32 + random.uniform(0, 7, 3)
    return np.asarray(_circle() * np.exp(np.cos(waves) @ random.normal(0, wobble, (3, 1))))


def _filled(outline: Array, height: float, width: float, hole: float = 0) -> Bytes:
    size = np.maximum(np.rint([width, height]), 2).astype(int)
    outline = (outline - outline.min(axis=0)) / np.ptp(outline, axis=0) - 0.5
    rings = [(0.5 + scale * outline) * (_FINE * size - 1) for scale in (1, hole) if scale]
    alpha = np.zeros(_FINE * size[::-1], np.uint8)
    cv2.fillPoly(alpha, [np.int32(np.rint(ring)) for ring in rings], 255)
    return resized(alpha, *size[::-1])
