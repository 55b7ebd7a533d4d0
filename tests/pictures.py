"""Pictures and hierarchies for tests."""

import numpy as np
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage import data, draw, filters, segmentation

import saltree


def scene(shape=(48, 64), seed=0, center=(0.5, 0.5)):
    """Return a red disc on a noisy green slope, and the disc's mask."""
    y, x = np.mgrid[: shape[0], : shape[1]]
    mask = np.hypot(y - center[0] * shape[0], x - center[1] * shape[1]) < min(shape) / 4
    ground = np.dstack([40 + 30 * x / shape[1], 110 + 40 * y / shape[0], np.full(shape, 70)])
    noise = np.random.default_rng(seed).normal(0, 4, (*shape, 3))
    return (np.where(mask[..., None], (210, 50, 40), ground) + noise).astype(np.uint8), mask


def box(shaded):
    """Return a blue box on white, or a shaded white one with a red label, and its mask."""
    picture = Image.new("RGB", (400, 300), "white")
    draw, mask = ImageDraw.Draw(picture), np.zeros((300, 400), bool)
    mask[70:230, 120:280] = True
    for x in range(120, 280):
        draw.line([(x, 70), (x, 229)], (245 - (x - 120) // 5,) * 3 if shaded else (30, 60, 200))
    if shaded:
        draw.rectangle((165, 125, 235, 175), (210, 30, 30))
    return picture, mask


def coins():
    """Return scikit-image's coins, and their masks by a marker watershed."""
    picture = data.coins()
    basins = segmentation.watershed(filters.sobel(picture), (picture < 30) + 2 * (picture > 150))
    labels, count = ndimage.label(ndimage.binary_fill_holes(basins == 2))
    return picture, [mask for k in range(count) if (mask := labels == k + 1).sum() > 200]


def ellipses(seed=0):
    """Return 100 separate, blurred, noisy ellipses, 10 to 25 pixels across, and their masks."""
    random, picture, masks = np.random.default_rng(seed), np.full((512, 512), 0.2), []
    while len(masks) < 100:
        center, radii, turn = (
            random.uniform(16, 496, 2),
            random.uniform(5, 12.5, 2),
            random.random(),
        )
        if (picture[draw.ellipse(*center, *radii + 3, rotation=np.pi * turn)] == 0.2).all():
            masks.append(np.zeros(picture.shape, bool))
            masks[-1][draw.ellipse(*center, *radii, rotation=np.pi * turn)] = True
            picture[masks[-1]] = random.uniform(0.5, 0.9)
    blurred = ndimage.gaussian_filter(picture, 1.5)
    return (blurred + random.normal(0, 0.05, picture.shape)).clip(0, 1), masks


def n_matched(masks, objects):
    """Count the masks that one of the objects matches with an IoU of 0.7."""
    found = np.array([each.mask.ravel() for each in objects])
    common = np.array([found[:, mask.ravel()].sum(axis=1) for mask in masks])
    either = np.sum(masks, axis=(1, 2))[:, None] + found.sum(axis=1) - common
    return (common >= 0.7 * either).any(axis=1).sum()


def outline_error(found, mask):
    """Return how far from the mask's outline the farthest wrong pixel lies."""
    depth = ndimage.distance_transform_edt(mask) + ndimage.distance_transform_edt(~mask)
    return depth[found != mask].max(initial=0)


def exposed(source):
    """Return the colors that a builder sees with auto_exposure."""
    return saltree.image.Picture.read(source).exposed()


def noise(shape, seed=0, levels=256):
    values = np.random.default_rng(seed).integers(0, levels, (*shape, 3))
    return (values * (255 // max(levels - 1, 1))).astype(np.uint8)


@st.composite
def trees(draw, reduced=True, adjacency=("all",)):
    """Small merge trees of every start and cost, with ties, and at reduced working sizes."""
    shape = draw(st.integers(1, 14)), draw(st.integers(1, 14))
    seed = draw(st.integers(0, 2**16))
    labels = np.random.default_rng(seed).integers(-3, 9, shape) * 5
    start = draw(st.sampled_from(["superpixels", "pixels", "flat_zones", None]))
    return saltree.bpt(
        noise(shape, seed, draw(st.sampled_from([256, 2, 1]))),
        draw(st.integers(1, 14)),
        start=start or labels,
        n_superpixels=20 if start == "superpixels" else None,
        cost=draw(st.sampled_from(["ward_boundary", "ward", "area", "min_area"])),
        adjacency=draw(st.sampled_from(adjacency)),
        working_size=draw(st.sampled_from([None, None, 7])) if reduced and start else None,
    )


def random_tree(seed, shape=(7, 9)):
    """A tree over the pixels of noise that merges random pairs, whether or not they touch."""
    random, count = np.random.default_rng(seed), shape[0] * shape[1]
    standing, children = list(range(count)), []
    for union in range(count, 2 * count - 1):
        children.append([standing.pop(random.integers(len(standing))) for _ in range(2)])
        standing.append(union)
    return saltree.from_merges(noise(shape, seed), np.arange(count).reshape(shape), children)


@st.composite
def pyramids(draw):
    shape = draw(st.integers(1, 24)), draw(st.integers(1, 24))
    return saltree.pyramid(
        noise(shape, draw(st.integers(0, 2**16)), draw(st.sampled_from([256, 2, 1]))),
        draw(st.integers(1, 3)),
        **draw(st.sampled_from([{"k": 20}, {"segmenter": "slic", "n_superpixels": (12, 5)}])),
        working_size=draw(st.sampled_from([None, 12])),
    )


def write_data_set(folder, count):
    """Write scenes with the disc in different places to images/ and masks/."""
    for name in ("images", "masks"):
        (folder / name).mkdir()
    for seed, name in zip(range(count), "abcdefghijkl", strict=False):
        picture, mask = scene(seed=seed, center=(0.5, 0.5 + 0.1 * np.sin(seed)))
        Image.fromarray(picture).save(folder / "images" / f"{name}.png")
        Image.fromarray(mask).save(folder / "masks" / f"{name}.png")
    return folder / "images", folder / "masks"


#: The level of each, and the deviation of its noise.
FLAT = {"wall": (128, 3), "beige": ((200, 180, 150), 3), "black": (2, 3), "slope": (100, 1)}


def flat(name):
    """Return a picture in which there is next to nothing."""
    level, deviation = FLAT[name]
    slope = np.linspace(0, 40 * (name == "slope"), 200)[:, None]
    values = level + slope + np.random.default_rng(0).normal(0, deviation, (150, 200, 3))
    return values.clip(0, 255).astype(np.uint8)
