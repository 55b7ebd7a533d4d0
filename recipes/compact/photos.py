"""Views of the lessons: the ways to frame a photo, and its subject cut out."""

from pathlib import Path
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.random import Generator

from recipes.compact import lessons
from recipes.compact.view import BARS, View, any_color, as_bytes, log_uniform, resized
from saltree._internal.types import Bytes, Floats
from saltree.training.decoder.views import empty_margin

#: A box is the left and top, and then the right and bottom, as shares of a lesson's side.
WHOLE = np.array([[0.0, 0.0], [1.0, 1.0]])

_LUMA = np.array([0.299, 0.587, 0.114])


class Photo(NamedTuple):
    """The file of a lesson, and where its subject lies."""

    path: Path
    area: float  # the subject's share of the picture
    box: Floats
    margin: Floats | None  # a box without the subject

    @classmethod
    def of(cls, path: Path) -> Self:
        mask = lessons.load(path)["picture"][2::4, 2::4, 3] > 127
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        box = np.array([[left, top], [left + width, top + height]]) / len(mask)
        window = empty_margin(mask)
        margin = window and np.array([(s.start, s.stop) for s in window[::-1]]).T / len(mask)
        return cls(path, mask.mean(), box if width else WHOLE, margin)


def usual_frame(photo: Photo, random: Generator) -> Floats:
    size = np.minimum((1 - 0.4 * random.random() ** 2) * np.exp(random.uniform(-0.15, 0.15, 2)), 1)
    corner = (1 - size) * random.random(2)
    return np.array([corner, corner + size])


def tight_frame(photo: Photo, random: Generator) -> Floats:
    """Leave a little room around the subject, as a closer look at it does."""
    room = random.uniform(0.03, 0.5) * random.uniform(0.5, 1.3, (2, 2)) * [[-1], [1]]
    return np.asarray((photo.box + room * np.ptp(photo.box, axis=0).clip(0.12)).clip(0, 1))


def cutting_frame(photo: Photo, random: Generator) -> Floats:
    """Cut the subject on one to four sides, least often at its top."""
    inward = random.random((2, 2)) * [[0.25, 0.12], [-0.25, -0.45]]
    is_cut = random.random((2, 2)) < [[0.4, 0.2], [0.4, 0.8]]
    others = WHOLE if random.random() < 0.6 else tight_frame(photo, random)
    return np.where(is_cut, photo.box + inward * np.ptp(photo.box, axis=0), others)


def empty_frame(photo: Photo, random: Generator) -> Floats:
    """Take the margin beside the subject, from anywhere along it."""
    assert photo.margin is not None
    size = np.ptp(photo.margin, axis=0)
    is_beside = (photo.margin[1] <= photo.box[0]) | (photo.margin[0] >= photo.box[1])
    size = np.where(is_beside, size, np.minimum(size * random.uniform(0.7, 1.6), 1))
    corner = np.where(is_beside, photo.margin[0], (1 - size) * random.random(2))
    return np.array([corner, corner + size])


def framed(photo: Photo, frame: Floats, side: int, random: Generator) -> View:
    """Show what lies in a frame, which is turned a little in some views."""
    angle = random.normal(0, 0.13) * (random.random() < 0.35)
    x, y = np.ptp(frame, axis=0)[:, None] * (_centers(side) - 0.5)
    columns = frame[:, 0].mean() + np.cos(angle) * x, -np.sin(angle) * y
    rows = frame[:, 1].mean() + np.sin(angle) * x, np.cos(angle) * y
    return _sampled(photo, columns, rows, np.ptp(frame, axis=0).mean(), random)


def from_afar(photo: Photo, side: int, random: Generator) -> View:
    """Make the subject small, by mirroring each margin again and again.

    Unlike a pasted subject, this one keeps its own outline, light and surroundings.
    """
    span = np.clip(np.sqrt(photo.area / log_uniform(0.006, 0.06, random)), 1.2, 3)
    spans, lines = span * np.exp(random.uniform([0, -0.2], [0.3, 0.1])), []
    for (start, stop), length in zip(photo.box.T, spans.clip(1), strict=True):
        before, after = start - 0.02, 0.98 - stop  # the margins, clear of the subject
        has_before, has_after = before > 0.12, after > 0.12
        length = length if has_before or has_after else 1
        share = random.uniform(0.1, 0.9) if has_before and has_after else has_before
        line = length * _centers(side) - share * (length - 1)
        line = np.where(line < 0, _folded(line, max(before, 0.01)), line)
        lines.append(np.where(line > 1, 1 - _folded(line - 1, max(after, 0.01)), line))
    zeros = np.zeros(side)
    return _sampled(photo, (lines[0], zeros), (zeros, lines[1]), span, random)


def with_bars(view: View, random: Generator) -> View:
    """Squeeze a view between two bars, or into a border."""
    side, kind = view.side, random.integers(5)
    if kind < 2:
        shares = 1 - random.uniform(0.03, 0.4) * random.uniform(0.7, 1.3, 2)
    else:
        shares = np.roll([random.uniform(0.33, 0.9), 1], int(kind == 2))
    size = np.rint(side * shares).astype(int)
    place = 0.5 if random.random() < 0.8 else random.random(2)
    top, left = (place * (side - size)).astype(int)

    def padded(planes: Bytes, fill: object, how: int = cv2.INTER_AREA) -> Bytes:
        result = np.full_like(planes, fill)
        inner = cv2.resize(planes, size[::-1].tolist(), interpolation=how)
        result[top : top + size[0], left : left + size[1]] = inner
        return result

    color = any_color(random) if random.random() < 0.35 else np.full(3, random.choice([0, 255]))
    view.rgb, view.saliency = padded(view.rgb, as_bytes(color)), padded(view.saliency, 0)
    view.things = padded(view.things, BARS, cv2.INTER_NEAREST_EXACT)
    if view.places:
        view.places = tuple(padded(each, 0, cv2.INTER_LINEAR) for each in view.places)
    return view


def cut_out(photo: Photo, height: float, width: float, random: Generator) -> tuple[Bytes, Bytes]:
    """Return the colors and the alpha of a subject, at a size that fits into this one."""
    (left, top), (right, bottom) = np.rint(photo.box * lessons.SIDE + [[-3], [3]]).clip(0)
    picture = lessons.load(photo.path)["picture"][int(top) : int(bottom), int(left) : int(right)]
    scale = min(height / picture.shape[0], width / picture.shape[1])
    picture = resized(picture, scale * picture.shape[0], scale * picture.shape[1])
    picture = picture[:, :: random.choice([-1, 1])]
    # A tighter alpha leaves out the rim, which has the colors of the old background.
    return picture[..., :3], as_bytes(1.5 * picture[..., 3] - 127)


def recolored(rgb: Bytes, random: Generator) -> Bytes:
    """Change the saturation, the tint and the tones."""
    saturation = np.exp(random.normal(0, 0.3))
    mix = saturation * np.eye(3) + (1 - saturation) * _LUMA
    mix += random.normal(0, 0.08, (3, 3)) @ (np.eye(3) - 1 / 3)  # leaves gray as it is
    mix *= np.exp(random.normal(0, 0.04, (3, 1)))
    low, high = 0, 255
    if random.random() < 0.4:  # as the setting `exposure` does to a picture with few tones
        low, high = int(rgb[::8, ::8].min()), int(rgb[::8, ::8].max())
    span = max(high - low, high / 6 + 1)
    tones = (np.arange(256) - max(high - span, 0)) / span * np.exp(random.normal(0, 0.08))
    tones = (tones + random.normal(0, 0.02)).clip(0, 1) ** np.exp(random.normal(0, 0.22))
    return cv2.LUT(cv2.transform(rgb, mix), as_bytes(255 * tones))


def _centers(side: int) -> Floats:
    return (np.arange(side) + 0.5) / side


def _folded(line: Floats, width: float) -> Floats:
    """Go back and forth between 0 and `width`."""
    return np.asarray(width - abs(abs(line) % (2 * width) - width))


def _sampled(
    photo: Photo,
    columns: tuple[Floats, Floats],
    rows: tuple[Floats, Floats],
    span: float,
    random: Generator,
) -> View:
    """Read a lesson at places that are the sum of a term for the column and one for the row."""
    lesson, way = lessons.load(photo.path), random.choice([-1, 1])
    x, y = (
        np.float32(lessons.SIDE * across[::way] - 0.5) + np.float32(lessons.SIDE * down)[:, None]
        for across, down in (columns, rows)
    )
    picture, zoom = lesson["picture"], len(x) / (span * lessons.SIDE)
    step = max(int(1 / zoom + 0.25), 1)
    if step > 1:  # sampling alone would alias
        picture = cv2.blur(picture, (step, step))
    shift = np.float32(0.5 * (1 - step % 2))  # an even window has no middle pixel
    picture = cv2.remap(picture, x + shift, y + shift, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    rgb = recolored(cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB), random)
    teaches = photo.path.parent.name != lessons.UNLABELLED
    things = np.zeros(x.shape, np.uint8)
    return View(rgb, picture[..., 3].copy(), things, lesson, (x, y), zoom, teaches)
