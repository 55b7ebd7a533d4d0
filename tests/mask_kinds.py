"""The same objects saved as each ordinary kind of mask."""

import numpy as np
from PIL import Image
from scipy import ndimage

from tests import pictures

SHAPE = (72, 96)
VOC = np.zeros((256, 3), np.uint8)
VOC[[1, 2, 7, 255]] = (128, 0, 0), (0, 128, 0), (128, 128, 128), (224, 224, 192)


def objects(seed):
    """Return a disc and a block as the labels 1 and 2."""
    labels = pictures.scene(SHAPE, center=(0.5, 0.4 + 0.1 * np.sin(seed)))[1].astype(np.uint8)
    labels[4 + seed : 20 + seed, 74:90] = 2
    return labels


def outline(labels):
    return ndimage.binary_dilation(labels, iterations=2) & (labels == 0)


def outlined(labels):
    return np.where(outline(labels), 255, labels).astype(np.uint8)


def paletted(indices, palette):
    picture = Image.fromarray(indices.astype(np.uint8))
    picture.putpalette(np.uint8(palette).tobytes())
    return picture


def painted(labels, *values, dtype=np.uint8):
    """Give the background and each object a value, or a color."""
    return np.array(values, dtype)[labels]


def white(labels):
    return painted(labels, 0, 255, 255)


def gray_edges(labels, top=255):
    blurred = ndimage.gaussian_filter((labels > 0) * 1.0, 0.7)
    sided = np.where(labels, np.maximum(blurred, 0.55), np.minimum(blurred, 0.45))
    return (sided * top).round().astype(np.uint8)


def transparent_palette(labels):
    picture = paletted(labels == 0, [(0, 0, 0), (0, 0, 0)])
    picture.info["transparency"] = 1
    return picture


#: By a name with the file's suffix, a function from labels to an array or a PIL image.
KINDS = {
    "1-bit.png": lambda x: x > 0,
    "0-1.png": lambda x: painted(x, 0, 1, 1),
    "0-255.png": white,
    "0-100.png": lambda x: painted(x, 0, 100, 100),
    "16-bit.png": lambda x: white(x) * np.uint16(257),
    "16-bit gray edges.png": lambda x: gray_edges(x) * np.uint16(257),
    "16-bit labels.png": lambda x: painted(x, 0, 3, 26001, dtype=np.uint16),
    "float.tif": lambda x: (gray_edges(x) / 255).astype(np.float32),
    "gray edges.png": gray_edges,
    "dim gray edges.png": lambda x: gray_edges(x, 100),
    "rgb.png": lambda x: np.dstack([white(x)] * 3),
    "opaque rgba.png": lambda x: np.dstack([white(x)] * 3 + [white(x) | 255]),
    "compressed.jpg": white,
    "compressed dim.jpg": lambda x: painted(x, 0, 128, 128),
    "compressed ranks.jpg": lambda x: painted(x, 0, 200, 255),
    "compressed red.jpg": lambda x: painted(x, (0, 0, 0), (255, 0, 0), (255, 0, 0)),
    "voc.png": lambda x: paletted(x, VOC),
    "voc gray class.png": lambda x: paletted(painted(x, 0, 7, 7), VOC),
    "palette white first.png": lambda x: paletted(x == 0, [(255, 255, 255), (0, 0, 0)]),
    "palette red first.png": lambda x: paletted(x == 0, [(255, 0, 0), (0, 0, 0)]),
    "palette reversed.png": lambda x: paletted(~gray_edges(x), np.arange(256)[::-1].repeat(3)),
    "web palette.png": lambda x: Image.fromarray(white(x)).convert("RGB").convert("P"),
    "transparent palette.png": transparent_palette,
    "gray.gif": gray_edges,
    "instances.png": lambda x: x,
    "classes.png": lambda x: painted(x, 0, 17, 90),
    "blue.png": lambda x: painted(x, (0, 0, 0), (0, 0, 255), (0, 0, 255)),
    "cut-out.png": lambda x: np.dstack([pictures.noise(SHAPE), gray_edges(x)]),
    "black on nothing.png": lambda x: Image.fromarray(np.dstack([x * 0, white(x)])),
    "ranks.png": lambda x: painted(x, 0, 153, 191),
}


def save(picture, path):
    path.parent.mkdir(exist_ok=True)
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(
        path, quality=95
    )
    return path
