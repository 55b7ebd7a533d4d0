"""The kinds of view that training draws, how often, and what is then done to them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from recipes.compact import graphics, lessons, photos
from recipes.compact.photos import Photo
from recipes.compact.view import View, any_color, as_bytes, log_uniform, resized
from saltree._internal.types import Bytes, Floats

#: The share of each kind among the views. Each is a method of `Curriculum`.
PHOTOS = {
    "usual": 0.42,
    "unmasked": 0.08,
    "cut": 0.09,
    "tight": 0.06,
    "afar": 0.065,
    "pasted": 0.03,
    "crowded": 0.015,
    "margin": 0.11,
}
DRAWN = {
    "lettering": 0.03,
    "line_drawing": 0.03,
    "shapes": 0.02,
    "coins": 0.01,
    "product": 0.025,
    "collection": 0.01,
    "blank": 0.005,
}
SHARES = PHOTOS | DRAWN

_GRAY, _BARS, _TEXT, _DARK, _THUMBNAIL, _BLURRED, _NOISY = 0.17, 0.12, 0.06, 0.05, 0.07, 0.08, 0.1
#: Subjects below this share of the picture are rare and hard, so they come twice as often.
_SMALL = 0.08


class Curriculum:
    """Draws views from a folder of lessons."""

    def __init__(self, folder: Path) -> None:
        found = {
            kind: [Photo.of(path) for path in sorted((folder / kind).glob("*.bin"))]
            for kind in lessons.KINDS
        }
        masked = found[lessons.MASKED]
        if not masked:
            raise SystemExit(f"{folder} holds no lessons; write them with recipes.compact.lessons")
        self.counts = {kind: len(own) for kind, own in found.items()}
        self.masked = masked + [each for each in masked if each.area < _SMALL]
        self.others = found[lessons.MODEL_LABELLED] + found[lessons.UNLABELLED] or masked
        self.with_margin = [each for each in masked if each.margin is not None]
        self.whole = [each for each in masked if each.box.min() > 0 and each.box.max() < 1]
        self.roomy = [each for each in self.whole if np.ptp(each.box, axis=0).max() < 0.65]

    def draw(self, kind: str, side: int, random: Generator) -> View:
        view: View = getattr(self, kind)(side, random)
        is_photo = kind in PHOTOS
        if random.random() < _BLURRED * (3 if kind in ("afar", "pasted") else 1):
            view.rgb = _blurred(view.rgb, random)
        if is_photo and random.random() < _THUMBNAIL:
            view.rgb = _thumbnail(view.rgb, random)
        if is_dark := is_photo and random.random() < _DARK:
            view.rgb = cv2.convertScaleAbs(view.rgb, alpha=log_uniform(0.07, 0.4, random))
        if is_photo and random.random() < (0.9 if is_dark else _TEXT):
            _overlay_text(view, random)
        if random.random() < _NOISY:
            view.rgb = _noisy(view.rgb, random)
        if random.random() < (_BARS if is_photo else _BARS / 4):
            view = photos.with_bars(view, random)
        # In gray, ink could vanish into its ground.
        if (is_photo or _shows_in_gray(view)) and random.random() < _GRAY:
            view.rgb = cv2.cvtColor(_gray(view.rgb), cv2.COLOR_GRAY2RGB)
        return view

    def usual(self, side: int, random: Generator) -> View:
        return _framed(self.masked, photos.usual_frame, side, random)

    def unmasked(self, side: int, random: Generator) -> View:
        return _framed(self.others, photos.usual_frame, side, random)

    def cut(self, side: int, random: Generator) -> View:
        return _framed(self.masked, photos.cutting_frame, side, random)

    def tight(self, side: int, random: Generator) -> View:
        return _framed(self.masked, photos.tight_frame, side, random)

    def margin(self, side: int, random: Generator) -> View:
        return _framed(self.with_margin, photos.empty_frame, side, random)

    def afar(self, side: int, random: Generator) -> View:
        return photos.from_afar(_any(self.roomy, random), side, random)

    def pasted(self, side: int, random: Generator) -> View:
        """Put one to three small subjects into a cluttered photo, or into the margin of one."""
        view = (self.unmasked if random.random() < 0.3 else self.margin)(side, random)
        for _ in range(random.choice([1, 1, 1, 2, 3])):
            size = side * log_uniform(0.1, 0.4, random)
            _lay_anywhere(
                view, *photos.cut_out(_any(self.whole, random), size, size, random), random
            )
        return view

    def crowded(self, side: int, random: Generator) -> View:
        """Add subjects to a photo that has one. Some are twins."""
        view, photo = self.afar(side, random), _any(self.whole, random)
        count = random.integers(1, 9)
        for _ in range(count):
            photo = photo if random.random() < 0.5 else _any(self.whole, random)
            size = side * random.uniform(0.35, 0.7) / count**0.4
            _lay_anywhere(view, *photos.cut_out(photo, size, size, random), random)
        return view

    def lettering(self, side: int, random: Generator) -> View:
        return graphics.lettering(side, random)

    def line_drawing(self, side: int, random: Generator) -> View:
        return graphics.line_drawing(side, random)

    def shapes(self, side: int, random: Generator) -> View:
        return graphics.shapes(side, random)

    def coins(self, side: int, random: Generator) -> View:
        texture = lessons.load(_any(self.masked, random).path)["picture"][..., :3]
        return graphics.coins(side, texture, random)

    def product(self, side: int, random: Generator) -> View:
        """Put a subject or a drawn product on a plain ground, mostly with a soft shadow."""
        view, size = graphics.ground(side, random, white_share=0.7), random.uniform(0.2, 0.9) * side
        if random.random() < 0.35:
            rgb, alpha = graphics.product(side, random)
        else:
            rgb, alpha = photos.cut_out(_any(self.whole, random), size, size, random)
        top, left = ((side - np.array(alpha.shape)) * random.uniform(0.2, 0.8, 2)).astype(int)
        if random.random() < 0.8:
            graphics.cast_shadow(view, alpha, top, left, random)
        view.lay(rgb, alpha, top, left)
        return view

    def collection(self, side: int, random: Generator) -> View:
        """Lay out many subjects on a plain ground."""
        view, photo = graphics.ground(side, random), _any(self.whole, random)
        count, are_twins = round(log_uniform(3, 30, random)), random.random() < 0.4
        for top, left, height, width in graphics.layout(side, count, random):
            photo = photo if are_twins else _any(self.whole, random)
            view.lay(*photos.cut_out(photo, 1.2 * height, 1.2 * width, random), top, left)
        return view

    def blank(self, side: int, random: Generator) -> View:
        """Show a plain ground, or a steep slope between two colors."""
        if random.random() < 0.4:
            return graphics.ground(side, random)
        first, second, angle = any_color(random), any_color(random), random.uniform(0, 7)
        steps = np.linspace(-0.35, 0.35, side)
        share = 0.5 + np.cos(angle) * steps + np.sin(angle) * steps[:, None]
        return View.of_ground(as_bytes(first + share[..., None] * (second - first)))


def _any(pool: Sequence[Photo], random: Generator) -> Photo:
    return pool[random.integers(len(pool))]


def _framed(
    pool: Sequence[Photo], frame: Callable[[Photo, Generator], Floats], side: int, random: Generator
) -> View:
    photo = _any(pool, random)
    return photos.framed(photo, frame(photo, random), side, random)


def _lay_anywhere(view: View, rgb: Bytes, alpha: Bytes, random: Generator) -> None:
    top, left = ((view.side - np.array(alpha.shape)) * random.random(2)).astype(int)
    view.lay(rgb, alpha, top, left)


def _overlay_text(view: View, random: Generator) -> None:
    """Write a timestamp, a caption or a watermark, mostly near the top or the bottom."""
    for _ in range(random.choice([1, 1, 2])):
        letters = graphics.words(random.integers(4, 24), random)
        if random.random() < 0.5:
            letters = "20{:02}-{:02}-{:02} {:02}:{:02}:{:02}".format(*random.integers(60, size=6))
        ink, height = graphics.text(letters, random), view.side * log_uniform(0.025, 0.11, random)
        width = height * ink.shape[1] / len(ink) * random.uniform(0.55, 1.2)
        alpha = resized(ink, height, min(width, 0.95 * view.side))
        down = random.choice([random.uniform(0, 0.08), random.uniform(0.88, 1), random.random()])
        top, left = (view.side - np.array(alpha.shape)) * [down, random.beta(0.5, 0.5)]
        color = np.full(3, 255.0) if random.random() < 0.65 else any_color(random)
        view.lay(color, alpha, int(top), int(left), salient=False)


def _blurred(rgb: Bytes, random: Generator) -> Bytes:
    """Blur as a motion or a soft lens does."""
    if random.random() < 0.5:
        return cv2.GaussianBlur(rgb, (0, 0), len(rgb) * random.uniform(0.002, 0.005))
    return cv2.blur(rgb, (3 if len(rgb) < 200 else 5, 1)[:: random.choice([1, 1, -1])])


def _thumbnail(rgb: Bytes, random: Generator) -> Bytes:
    """Lose detail, and enlarge again as saltree does: the smallest pictures with hard pixels."""
    share = random.uniform(0.22, 0.7)
    small = resized(rgb, *len(rgb) * share * random.uniform(0.7, 1, 2))
    how = cv2.INTER_NEAREST_EXACT if share < 0.55 else cv2.INTER_CUBIC
    return cv2.resize(small, rgb.shape[:2], interpolation=how)


def _noisy(rgb: Bytes, random: Generator) -> Bytes:
    """Add the grain of a sensor, or the blocks of a JPEG."""
    if random.random() < 0.35:
        grain = random.standard_normal((*rgb.shape[:2], 1), np.float32)
        return as_bytes(rgb + np.float32(random.uniform(0.005, 0.03) * rgb.max()) * grain)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(35, 90))]
    return cv2.imdecode(cv2.imencode(".jpg", rgb, quality)[1], cv2.IMREAD_COLOR)


def _gray(rgb: Bytes) -> Bytes:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def _shows_in_gray(view: View) -> bool:
    gray, is_ink = _gray(view.rgb).astype(np.int16), view.saliency > 127
    ground = gray[view.things == 0]
    return bool(
        ground.size and (abs(gray[is_ink] - ground.mean()) < 25).sum() <= 0.2 * is_ink.sum()
    )
