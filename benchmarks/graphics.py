"""How much ink and how much ground a cut-out keeps, of drawn pictures on flat grounds.

The fonts and the shapes are those that the training of `compact` keeps out. Every second picture
has gone through JPEG. "Ink" is the share of the true alpha that the cut-out has. "Ground" is its
mean alpha where there is no ink at all, which includes a product's shadow. The best leaves are
scored as they are, and with the matte that a model's map gets.
"""

import argparse
import io
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
from common import results, table
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import saltree
from saltree.models import get_model

LEAST_INK, MOST_GROUND = 0.95, 0.02
CUTS = "the model", "best leaves", "best leaves, matted"
#: Files that come with matplotlib. None is Pillow's own font.
FONTS = ("STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic", "STIXGeneralBolIta", None)
WORDS = "Harbor", "Quince", "velvet", "BAKERY", "Oxygen", "jigsaw", "1908", "Fjord", "ZINC", "&"
CLOSED = "star", "cross", "heart", "arrow", "crescent"
SIDES, QUALITIES, PEN = (300, 1500), (70, 91), 3
#: The least distance in RGB between ink and ground.
CONTRAST = 100
#: Ink is drawn so many times as large, and then reduced.
FINE = 3


class Sheet:
    """A flat ground, and the alpha of all that has been drawn on it."""

    def __init__(self, random, paper=None):
        width = np.exp(random.uniform(*np.log(SIDES)))
        self.size = np.rint([width, width * random.uniform(0.6, 1)]).astype(int)
        papers = (255, 255, 255), (0, 0, 0), random.integers(256, size=3)
        self.paper = papers[random.integers(3)] if paper is None else paper
        self.rgb = Image.new("RGB", tuple(self.size), tuple(self.paper))
        self.alpha, self.random = Image.new("L", self.rgb.size), random

    def color(self):
        while True:
            color = self.random.integers(256, size=3)
            if np.linalg.norm(color - self.paper) >= CONTRAST:
                return tuple(color)

    def lay(self, color, alpha, corner):
        corner = tuple(map(int, corner))
        self.rgb.paste(color, corner, alpha)
        self.alpha.paste(255, corner, alpha)

    def trace(self, color, points, pen=None):
        """Fill an outline, or with a `pen` draw a line through its points."""
        corner = np.floor(points.min(axis=0) - PEN)
        fine = (points - corner) * FINE
        alpha = Image.new("L", tuple(fine.max(axis=0).astype(int) + FINE * PEN))
        if pen:
            ImageDraw.Draw(alpha).line(fine.ravel().tolist(), 255, FINE * pen, joint="curve")
        else:
            ImageDraw.Draw(alpha).polygon(fine.ravel().tolist(), 255)
        self.lay(color, alpha.reduce(FINE), corner)


def outline(name, random):
    """Return the points of a shape within the unit circle, turned at random."""
    t = np.linspace(0, 2 * np.pi, 121)
    spikes = np.arange(2 * random.integers(5, 9) + 1)
    arm, half = np.array([0.9 - 0.3j, 0.9 + 0.3j, 0.3 + 0.3j]), np.linspace(-1, 1, 40) * np.pi / 2
    side = np.array([1, 0.2 + 0.7j, 0.2 + 0.25j, -0.9 + 0.25j])
    points = {
        "star": np.where(spikes % 2, 0.45, 1) * np.exp(2j * np.pi * spikes / spikes[-1]),
        "cross": np.outer(1j ** np.arange(4), arm).ravel(),
        "heart": np.sin(t) ** 3 * 0.9 + 1j * np.cos(np.outer(t, [1, 2, 3])) @ [0.72, -0.28, -0.11],
        "arrow": np.append(side, side[::-1].conj()),
        "crescent": np.append(np.exp(1j * half), 0.4 * np.cos(half) - 1j * np.sin(half)),
        "spiral": t / t[-1] * np.exp(3j * t),
    }[name]
    if name != "spiral":
        points = np.append(points, points[0])
    points = points * np.exp(1j * random.uniform(0, 2 * np.pi))
    return np.column_stack([points.real, points.imag])


def written(text, font, size):
    """Return the alpha of a line of text, with no room around it."""
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    face = (
        ImageFont.truetype(folder / f"{font}.ttf", size) if font else ImageFont.load_default(size)
    )
    left, top, right, bottom = face.getbbox(text)
    alpha = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(alpha).text((-left, -top), text, 255, face)
    return alpha


def lettering(random, fonts):
    sheet, count = Sheet(random), random.integers(1, 4)
    (width, height), font = sheet.size, random.choice(fonts)
    for line in range(count):
        text = " ".join(random.choice(WORDS, random.integers(1, 3)))
        fitting = 100 * width * random.uniform(0.5, 0.9) / written(text, font, 100).width
        alpha = written(text, font, int(min(fitting, 0.7 * height / count)))
        middle = width / 2, height * (0.1 + 0.8 * (line + 0.5) / count)
        sheet.lay(sheet.color(), alpha, np.subtract(middle, np.divide(alpha.size, 2)))
    return sheet


def line_drawing(random, fonts):
    sheet = Sheet(random)
    for name in random.choice([*CLOSED, "spiral"], random.integers(2, 6)):
        radius = sheet.size.min() * random.uniform(0.12, 0.35)
        middle = random.uniform(radius + 8, sheet.size - radius - 8)
        sheet.trace(sheet.color(), middle + radius * outline(name, random), PEN)
    return sheet


def shapes(random, fonts):
    sheet, across = Sheet(random), random.integers(2, 9)
    cell, color = 0.9 * sheet.size / across, sheet.color() if random.random() < 0.5 else None
    for place in np.ndindex(across, across):
        middle = 0.05 * sheet.size + cell * (place + random.uniform(0.45, 0.55, 2))
        points = cell.min() * random.uniform(0.3, 0.45) * outline(random.choice(CLOSED), random)
        sheet.trace(color or sheet.color(), middle + points)
    return sheet


def product(random, fonts):
    """Stand a shaded bottle with a label on white, over its soft shadow."""
    sheet = Sheet(random, paper=(255, 255, 255))
    width, height = size = (sheet.size.min() * random.uniform([0.25, 0.55], [0.45, 0.75])).astype(
        int
    )
    alpha = Image.new("L", tuple(FINE * size))
    for box in ((0, 0.25, 1, 1), (0.33, 0, 0.67, 0.4)):
        corners = (np.tile(alpha.size, 2) * box).tolist()
        ImageDraw.Draw(alpha).rounded_rectangle(corners, alpha.width // 8, 255)
    alpha, corner = alpha.reduce(FINE), (sheet.size - size) // 2

    shadow = Image.new("L", sheet.rgb.size)
    foot = np.tile(corner, 2) + np.tile(size, 2) * [0, 0.9, random.uniform(1.2, 1.8), 1.06]
    ImageDraw.Draw(shadow).ellipse(foot.tolist(), int(random.uniform(60, 140)))
    sheet.rgb.paste((0, 0, 0), mask=shadow.filter(ImageFilter.GaussianBlur(int(height) / 25)))

    light = 0.6 + 0.4 * np.sin(np.linspace(0.3, 2.6, width))
    body = Image.fromarray(np.uint8(np.outer(light, sheet.color())[None].repeat(height, 0)))
    label = written(random.choice(WORDS), random.choice(fonts), width // 5)
    body.paste((255, 255, 255), ((width - label.width) // 2, height // 2), label)
    sheet.lay(body, alpha, corner)
    return sheet


KINDS = {
    "lettering": lettering,
    "line drawings": line_drawing,
    "4 to 64 shapes": shapes,
    "products": product,
}


def drawn(kind, number, seed=0, fonts=FONTS):
    """Return a picture and its true alpha, in 0-1."""
    random = np.random.default_rng([seed, list(KINDS).index(kind), number])
    sheet = KINDS[kind](random, fonts)
    picture = sheet.rgb
    if number % 2:
        picture.save(file := io.BytesIO(), "JPEG", quality=int(random.integers(*QUALITIES)))
        picture = Image.open(file)
    return np.asarray(picture), np.asarray(sheet.alpha) / np.float32(255)


def kept(alpha, truth):
    return np.minimum(alpha, truth).sum() / truth.sum(), alpha[truth == 0].mean()


def best_leaves(h, rgb, truth):
    """Paint the set of leaves that best matches the ink, as a model's map would be painted."""
    chosen = set(saltree.upper_bound(h, truth > 0.5).leaves)
    return saltree.paint(h, {leaf: float(leaf in chosen) for leaf in h.leaves}, "leaves", guide=rgb)


def score(model, seed, case):
    """Return the ink and the ground of each of the `CUTS`."""
    rgb, truth = drawn(*case, seed)
    saliency, h = saltree.saliency(rgb, model, return_graph=True)
    best = best_leaves(h, rgb, truth)
    own, matted = (saltree.cutout(rgb, each, refine=True)[..., 3] for each in (saliency, best))
    return [kept(alpha, truth) for alpha in (own / 255, best, matted / 255)]


def summary(scores):
    ink, ground = np.transpose(scores)
    n_right = np.sum((ink >= LEAST_INK) & (ground <= MOST_GROUND))
    return *(
        f"{each:.1%}" for each in (ink.mean(), ink.min(), ground.mean(), ground.max())
    ), n_right


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="compact", help="a name or a model file")
    parser.add_argument("--count", type=int, default=20, help="draw so many of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    model = get_model(arguments.model)
    cases = [(kind, number) for kind in KINDS for number in range(arguments.count)]
    scores = list(results(partial(score, model, arguments.seed), cases, arguments.jobs))
    scores = np.reshape(scores, (len(KINDS), arguments.count, len(CUTS), 2))
    rows = [
        [cut, kind, *summary(scores[k, :, c])]
        for c, cut in enumerate(CUTS)
        for k, kind in enumerate(KINDS)
    ]
    header = "Ink", "least", "Ground", "most", f"Right, of {arguments.count}"
    print(table([arguments.model, "Pictures", *header], rows))


if __name__ == "__main__":
    main()
