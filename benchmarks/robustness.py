"""How well a model's maps survive pictures that are dark, gray, cropped, tiny, framed and so on."""

from functools import partial

import numpy as np
from common import data_parser, results, spread, table
from PIL import Image, ImageDraw

import saltree
from saltree import Dataset
from saltree.metrics import read_mask
from saltree.training.decoder.views import empty_margin

LOST, SMALL, LIT = 0.1, 0.05, 0.01
THUMBNAIL, BORDER = 100, 60


def cropped(rgb, mask):
    """Let the frame cut off the object's lowest 30% and rightmost 15%."""
    rows, columns = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    bottom = rows[-1] + 1 - int(0.3 * (rows[-1] + 1 - rows[0]))
    right = columns[-1] + 1 - int(0.15 * (columns[-1] + 1 - columns[0]))
    return rgb[:bottom, :right], mask[:bottom, :right]


def thumbnail(rgb, mask):
    small = Image.fromarray(rgb)
    small.thumbnail((THUMBNAIL, THUMBNAIL), Image.Resampling.LANCZOS)
    shares = Image.fromarray(mask.astype(np.float32)).resize(small.size, Image.Resampling.BOX)
    return np.asarray(small), np.asarray(shares) > 0.5


def padded(rgb, mask, tone, rows, columns):
    widths = (rows, rows), (columns, columns)
    return np.pad(rgb, (*widths, (0, 0)), constant_values=tone), np.pad(mask, widths)


def with_bars(tone, rgb, mask):
    """Pad the picture to 9:16, as a phone's screen shows it."""
    height, width = mask.shape
    lacking = np.maximum([width * 16 // 9 - height, height * 9 // 16 - width], 0)
    return padded(rgb, mask, tone, *lacking // 2)


def with_timestamp(rgb, mask):
    """Dim the picture to 12%, and write on it in white at 12 pixels, as a camera does at night."""
    dark = Image.fromarray(np.rint(0.12 * rgb).astype(np.uint8))
    ImageDraw.Draw(dark).text((8, len(mask) - 20), "2024-05-17 23:41:08", "white", font_size=12)
    return np.asarray(dark), mask


CHANGES = {
    "plain": lambda rgb, mask: (rgb, mask),
    "dark": lambda rgb, mask: (np.rint(rgb / 4).astype(np.uint8), mask),
    "washed out": lambda rgb, mask: (np.rint(160 + rgb * 0.3).astype(np.uint8), mask),
    "12-bit": lambda rgb, mask: (np.rint(rgb * (4095 / 255)).astype(np.uint16), mask),
    "gray": lambda rgb, mask: (np.asarray(Image.fromarray(rgb).convert("L")), mask),
    "cropped": cropped,
    "thumbnail": thumbnail,
    "black bars": partial(with_bars, 0),
    "white bars": partial(with_bars, 255),
    "white border": partial(padded, tone=255, rows=BORDER, columns=BORDER),
    "dark with a timestamp": with_timestamp,
}


def overlaps(find, changes, pair):
    """Return the object's share of the picture, then the IoU under each change."""
    rgb, mask = saltree.read_image(pair.image), read_mask(pair.mask)
    if not mask.any():
        return None
    row = [mask.mean()]
    for change in map(CHANGES.get, changes):
        image, truth = change(rgb, mask)
        found = find(image) > 0.5
        row.append((found & truth).sum() / max(1, (found | truth).sum()))
    return row


def margins_of(pairs):
    found = ((pair.image, empty_margin(read_mask(pair.mask))) for pair in pairs)
    return [each for each in found if each[1]]


def is_lit(find, margin):
    path, window = margin
    return (find(saltree.read_image(path)[window]) > 0.5).mean() > LIT


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--model", required=True, help="a name or a model file")
    parser.add_argument("--held-out", action="store_true", help="only the 5%% held out in training")
    parser.add_argument("--no-auto-exposure", action="store_true")
    parser.add_argument("--changes", nargs="*", choices=CHANGES, default=CHANGES, help="only these")
    arguments = parser.parse_args()
    changes = [name for name in CHANGES if name == "plain" or name in arguments.changes]
    options = {"auto_exposure": False} if arguments.no_auto_exposure else {}
    find = partial(saltree.saliency, model=arguments.model, **options)
    pairs = Dataset(arguments.images, arguments.masks)
    pairs = pairs.split(0.05)[1] if arguments.held_out else pairs

    rows = results(partial(overlaps, find, changes), spread(pairs, arguments.count), arguments.jobs)
    shares, *ious = np.array([row for row in rows if row is not None]).T
    kinds = dict(zip(changes, ious, strict=True))
    kinds[f"plain, objects under {SMALL:.0%}"] = kinds["plain"][shares < SMALL]
    lines = [
        [name, len(each), f"{each.mean():.3f}", f"{np.mean(each < LOST):.1%}"]
        for name, each in kinds.items()
        if len(each)
    ]
    print(table([arguments.model, "Pictures", "Mean IoU", f"Below IoU {LOST}"], lines))
    if margins := margins_of(spread(pairs, arguments.count)):
        lit = list(results(partial(is_lit, find), margins, arguments.jobs))
        print(f"\nEmpty margins that are not dark: {sum(lit)} of {len(lit)} ({np.mean(lit):.0%})")


if __name__ == "__main__":
    main()
