"""Made-up pictures whose true matte is known: an object that grows fur or hair, on a new ground."""

import io

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

SIDE = 400
_FINE = 3  # strands are drawn so many times larger


def composite(photo, mask, ground, rng):
    """Return SIDE x SIDE pixels and their alpha, from a photo, its object's mask and a ground."""
    colors, body = _object(photo, mask, rng)
    layer = np.dstack([colors * body[..., None], body])
    for _ in range(rng.choice(4, p=[0.2, 0.3, 0.3, 0.2])):
        layer = _over(_strands(colors, body > 0.5, rng), layer)
    layer = _blur(layer, rng.uniform(0.3, 0.8))
    if rng.random() < 0.4:  # partly out of focus
        share = _waves(rng, 3).clip(0, 1)[..., None]
        layer += share * (_blur(layer, rng.uniform(1, 4)) - layer)
    alpha = layer[..., 3:].clip(0, 1)
    gamma = rng.choice([1, 1, 2.2])  # a camera mixes light, and an editor mixes numbers
    front = (layer[..., :3] / np.maximum(alpha, 1e-6)).clip(0, 1)
    mixed = (alpha * front**gamma + (1 - alpha) * _ground(ground, rng) ** gamma) ** (1 / gamma)
    mixed += rng.normal(0, rng.uniform(0, 0.008), mixed.shape)
    picture = Image.fromarray(np.rint(255 * mixed.clip(0, 1)).astype(np.uint8))
    if rng.random() < 0.4:
        picture.save(file := io.BytesIO(), "JPEG", quality=int(rng.integers(80, 98)))
        picture = Image.open(file)
    return np.array(picture), alpha[..., 0].astype(np.float32)


def graphic(photo, mask, rng):
    """Return a product or a logo on a ground of one color, without noise, and its alpha."""
    colors, alpha = _object(photo, mask, rng)
    if rng.random() < 0.4:
        picture = Image.new("L", (_FINE * SIDE,) * 2)
        for y, x, radius in _FINE * rng.uniform((50, 50, 10), (350, 350, 100), (4, 3)):
            shape = (x, y, radius), int(rng.integers(3, 7)), int(rng.choice([0, 0, 20]))
            ImageDraw.Draw(picture).regular_polygon(*shape, fill=255)
        alpha = np.asarray(picture.reduce(_FINE)) / 255
    if rng.random() < 0.5:
        alpha = np.round(alpha)
    if rng.random() < 0.6:
        colors = rng.choice([rng.random(3), rng.choice([0.0, 1.0], 3)])
    ground = rng.choice([np.ones(3), np.full(3, rng.random()), rng.random(3)])
    mixed = ground + alpha[..., None] * (colors - ground)
    return np.rint(255 * mixed).astype(np.uint8), alpha.astype(np.float32)


def coarse_mask(alpha, factor=4, resample=Image.Resampling.NEAREST):
    """Make a matte binary at a fraction of its size, and enlarge it again."""
    height, width = alpha.shape
    size = round(width / factor), round(height / factor)
    small = np.asarray(Image.fromarray(alpha.astype(np.float32)).resize(size, Image.Resampling.BOX))
    binary = Image.fromarray((small > 0.5) * np.uint8(255))
    return np.asarray(binary.resize((width, height), resample)) / np.float32(255)


def _object(photo, mask, rng):
    """Cut out a square on the object's outline. Its colors go on beyond that outline."""
    side = min(mask.shape) * rng.uniform(0.55, 1)
    places = np.argwhere(mask ^ ndimage.binary_erosion(mask))
    top, left = (rng.choice(places) - side / 2).clip(0, np.array(mask.shape) - side)
    box = left, top, left + side, top + side
    colors = _resized(photo, box)
    shape = _blur(_resized(mask * np.uint8(255), box), 1.5)
    inside = ndimage.binary_erosion(shape > 0.5, iterations=4, border_value=1)
    nearest = ndimage.distance_transform_edt(~inside, return_distances=False, return_indices=True)
    colors = colors[tuple(nearest)]
    colors = np.where(inside[..., None], colors, _blur(colors, 1.5))
    if rng.random() < 0.35:  # dyed
        colors += rng.uniform(0.4, 0.9) * (rng.random(3) - colors)
    colors *= 1 + rng.uniform(0, 0.12) * _blur(rng.normal(size=(SIDE, SIDE, 1)), 0.7)
    colors *= 1 + rng.normal(0, 0.2) * (1 - _blur(shape, rng.uniform(2, 8)))[..., None]  # rim light
    body = ((shape - 0.5) * 4 + 0.5).clip(0, 1)
    if rng.random() < 0.2:  # gaps, as between leaves
        gaps = _waves(rng, int(rng.integers(20, 70))) - rng.uniform(0.5, 1.2)
        body *= 1 - (5 * gaps).clip(0, 1) * (_waves(rng, 3) > 0)
    return colors.clip(0, 1), body


def _strands(colors, body, rng):
    """Return tufts that grow from near the outline, as premultiplied RGBA."""
    smooth = _blur(body.astype(np.float32), 6)
    roots = np.argwhere(body & (smooth < 0.95) & (_waves(rng, 3) > rng.uniform(-1.5, 0.5)))
    canvas = Image.new("RGBA", (_FINE * SIDE,) * 2)
    draw, (down, across) = ImageDraw.Draw(canvas), np.gradient(-smooth)
    length = np.exp(rng.uniform(np.log(6), np.log(120)))
    per_tuft, curl = int(rng.integers(2, 40)), rng.uniform(0.02, 0.3)
    count = int(len(roots) * np.exp(rng.uniform(-3, 0.8)) / per_tuft)
    lean, stray, shine = _waves(rng, 4) * rng.uniform(0, 0.8), rng.uniform(0.05, 0.5), rng.random()
    thickest = rng.choice([1, 2, 3, 6], p=[0.45, 0.3, 0.17, 0.08])
    tint = rng.random(3) if rng.random() < 0.15 else None
    for y, x in rng.choice(roots, count) if count else ():
        heading = np.arctan2(down[y, x], across[y, x]) + lean[y, x] + rng.normal(0, stray)
        angles = heading + rng.normal(0, curl, 6).cumsum()
        angles = angles + rng.normal(0, stray / 6, (per_tuft, 6)).cumsum(1)
        steps = length / 6 * rng.lognormal(-0.3, 0.3) * rng.uniform(0.3, 1.2, (per_tuft, 1))
        path = np.pad((steps * np.exp(1j * angles)).cumsum(1), ((0, 0), (1, 0))) + x + 1j * y
        path += rng.normal(0, 2, (per_tuft, 2)) @ [[1], [1j]]
        shades = rng.lognormal(0, 0.25 * shine, (per_tuft, 1))
        inks = 255 * ((colors[y, x] if tint is None else tint) * shades).clip(0, 1)
        for points, ink in zip((_FINE * path).view(float), inks.astype(int), strict=True):
            draw.line(points.tolist(), (*ink, 255), int(rng.integers(thickest)) + 1)
    bands = [np.asarray(each.reduce(_FINE)) for each in canvas.split()]
    return np.dstack(bands) / 255 * rng.choice([1, rng.uniform(0.4, 1)])


def _ground(photo, rng):
    side = min(photo.shape[:2]) * rng.uniform(0.3, 1)
    top, left = rng.random(2) * (np.array(photo.shape[:2]) - side)
    ground = _blur(_resized(photo, (left, top, left + side, top + side)), rng.exponential(1.5))
    if rng.random() < 0.25:  # a backdrop
        color = rng.random(3) if rng.random() < 0.5 else rng.choice([0.05, 0.95], 3)
        ground = color + rng.uniform(0, 0.2) * (_blur(ground, 8) - color)
    return ground.clip(0, 1)


def _over(front, back):
    return front + (1 - front[..., 3:]) * back


def _waves(rng, count):
    """Return smooth noise of about unit size."""
    noise = Image.fromarray(rng.normal(size=(count, count)).astype(np.float32))
    return np.asarray(noise.resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def _blur(values, sigma):
    return ndimage.gaussian_filter(values, sigma, axes=(0, 1), truncate=3)


def _resized(pixels, box):
    box = tuple(np.minimum(box, pixels.shape[1::-1] * 2).tolist())
    return np.asarray(Image.fromarray(pixels).resize((SIDE, SIDE), Image.LANCZOS, box)) / 255
