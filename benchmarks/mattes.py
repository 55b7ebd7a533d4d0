"""Measure mattes and cut-outs: their error, speed, tint and outlines, and large photos.

python mattes.py alpha IMAGES ALPHAS      true mattes; needs pymatting
python mattes.py composites IMAGES MASKS  the same on made-up pictures
python mattes.py outlines IMAGES MASKS    boundary IoU before and after matting
python mattes.py closer IMAGES MASKS      the closer look, on pictures enlarged to 1.2 megapixels
python mattes.py tint                     gray subjects on saturated grounds
python mattes.py large PHOTO              whole processes, from 12 to 120 megapixels
python mattes.py figure FILE.jpg          the picture of the manual
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import chosen_pairs, enlarged, start_process, table
from composites import coarse_mask, composite
from matplotlib.figure import Figure
from PIL import Image
from scipy import ndimage
from threadpoolctl import threadpool_limits

import saltree
from saltree.image import to_bytes
from saltree.matting.band import Band
from saltree.matting.view import View
from saltree.metrics import binarize, read_mask, score_map


def guided_filter(rgb, mask, radius=8, noise=1e-4):
    """He, Sun and Tang's filter, with a guide of three colors."""

    def mean(values):
        return ndimage.uniform_filter(values, 2 * radius + 1, axes=(0, 1))

    colors, mask = rgb / 255, mask[..., None].astype(float)
    center, share = mean(colors), mean(mask)
    spread = (
        mean(colors[..., None] * colors[..., None, :]) - center[..., None] * center[..., None, :]
    )
    along = mean(colors * mask) - center * share
    slope = np.linalg.solve(spread + noise * np.eye(3), along[..., None])[..., 0]
    offset = share[..., 0] - (slope * center).sum(2)
    return ((mean(slope) * colors).sum(2) + mean(offset)).clip(0, 1)


def closed_form(rgb, mask, band):
    """Return pymatting's alpha, after it has also estimated the colors."""
    from pymatting import estimate_alpha_cf, estimate_foreground_ml

    alpha = estimate_alpha_cf(rgb / 255, np.where(band, 0.5, mask))
    estimate_foreground_ml(rgb / 255, alpha)
    return alpha


def our_band(rgb, mask):
    levels, band = mask * np.uint8(255), np.zeros(mask.shape, bool)
    band.flat[Band(rgb, levels, mask, View.around(levels, 128).reach).pixels] = True
    return band


def eroded_band(mask):
    """The trimap of rembg's alpha matting."""
    square = np.ones((10, 10))
    inside = ndimage.binary_erosion(mask, square)
    return ~inside & ~ndimage.binary_erosion(~mask, square, border_value=1)


def compare_mattes(cases):
    errors, times = {}, {}
    for number, (rgb, truth) in enumerate(cases):
        mask = coarse_mask(truth) > 0.5
        narrow, ours = eroded_band(mask), our_band(rgb, mask)
        methods = {
            "the mask": (np.float32, mask),
            "guided filter": (guided_filter, rgb, mask),
            "pymatting, on rembg's band": (closed_form, rgb, mask, narrow),
            "pymatting, on saltree's band": (closed_form, rgb, mask, ours),
            "saltree": (lambda *both: saltree.cutout(*both, refine=True)[..., 3] / 255, rgb, mask),
        }
        for name, (method, *inputs) in methods.items():
            if number == 0:
                method(*inputs)
            start = time.process_time()
            alpha = method(*inputs)
            times.setdefault(name, []).append(time.process_time() - start)
            errors.setdefault(name, []).append(np.abs(alpha - truth).mean())
    base = np.mean(errors["the mask"])
    rows = [
        [name, f"{np.mean(each):.4f}", f"{np.mean(each) / base:.2f}", f"{np.mean(times[name]):.2f}"]
        for name, each in errors.items()
    ]
    return table(["", "Mean alpha error", "Of the mask's", "Seconds"], rows)


def alpha(arguments):
    pairs = chosen_pairs(arguments)
    return compare_mattes((saltree.read_image(p.image), saltree.read_gray(p.mask)) for p in pairs)


def composites(arguments):
    pairs, rng = chosen_pairs(arguments), np.random.default_rng(0)
    return compare_mattes(
        composite(saltree.read_image(pair.image), mask, saltree.read_image(pairs[k - 1].image), rng)
        for k, pair in enumerate(pairs)
        if 0.1 < (mask := read_mask(pair.mask)).mean() < 0.6
    )


def mean_scores(maps):
    """Score each (name, map, mask)."""
    found = {}
    for name, values, mask in maps:
        scores = score_map(to_bytes(values), mask)
        found.setdefault(name, []).append([scores.boundary_iou, scores.iou_at_half, scores.mae])
    rows = [[k, len(v), *(f"{mean:.4f}" for mean in np.mean(v, 0))] for k, v in found.items()]
    return table(["", "Pictures", "Boundary IoU", "IoU", "MAE"], rows)


def outlines(arguments):
    def maps():
        for pair in chosen_pairs(arguments):
            rgb, mask = saltree.read_image(pair.image), read_mask(pair.mask)
            saliency = saltree.saliency(rgb, arguments.model)
            yield "the map", saliency, mask
            yield "its matte", saltree.matte(rgb, saliency), mask

    return mean_scores(maps())


def closer(arguments):
    def maps():
        for pair in chosen_pairs(arguments):
            mask = read_mask(pair.mask)
            if mask.any(0).mean() * mask.any(1).mean() < 0.3:  # the subject's box
                rgb = enlarged(saltree.read_image(pair.image), 1.2)
                for name, looks in (("one look", False), ("closer look", True)):
                    saliency = saltree.saliency(rgb, arguments.model, closer_look=looks)
                    small = Image.fromarray(saliency).resize(mask.shape[::-1], Image.Resampling.BOX)
                    yield name, np.asarray(small), mask

    return mean_scores(maps())


def gray_on_color(ground, softness, rng, side=480):
    """Return a shaded gray blob with a wavy, blurred outline, on a saturated ground."""
    y, x = np.indices((side, side)) - side / 2
    angle = np.arctan2(y, x)
    radius = side * (0.28 + sum(rng.normal(0, 0.012) * np.cos(k * angle + k) for k in range(2, 9)))
    share = ndimage.gaussian_filter(np.float32(np.hypot(y, x) < radius), softness)[..., None]
    gray = rng.uniform(70, 190) + 150 * ndimage.gaussian_filter(rng.normal(size=y.shape), 3)
    mixed = share * gray[..., None] + (1 - share) * np.array(ground)
    return np.rint(mixed + rng.normal(0, 1, mixed.shape)).clip(0, 255).astype(np.uint8)


def tinted(rgba):
    """Count the pixels whose channels differ by more than 20 levels, weighted by alpha."""
    return (rgba[..., 3] / 255)[np.ptp(rgba[..., :3], axis=2) > 20].sum()


def tint(arguments):
    rng, counts = np.random.default_rng(0), {}
    for softness in (1, 2, 4):
        for ground in ((0, 200, 30), (10, 50, 230), (230, 20, 20), (250, 220, 0)):
            rgb = gray_on_color(ground, softness, rng)
            saliency = saltree.saliency(rgb, arguments.model)
            cuts = saltree.cutout(rgb, binarize(saliency)), saltree.cutout(rgb, saliency)
            counts.setdefault(softness, []).append(list(map(tinted, cuts)))
    rows = [[blur, *np.rint(np.mean(each, 0)).astype(int)] for blur, each in counts.items()]
    return table(["Blur in pixels", "Tinted, hard cut", "Tinted, cutout"], rows)


def large(arguments):
    def run(photo, *options):
        line = [sys.executable, "-m", "saltree", "run", photo, "--model", arguments.model, "--redo"]
        process = start_process([*line, *options])
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{line} failed")
        return f"{usage.ru_utime + usage.ru_stime:.1f}", usage.ru_maxrss // 1024

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for megapixels in arguments.megapixels:
            photo = Path(folder, f"{megapixels}.jpg")
            _write_enlarged(arguments.images, megapixels, photo)
            jobs = ("-o", f"{folder}/maps"), ("--write-cutouts", f"{folder}/cutouts")
            if not rows:
                run(photo, *jobs[1])  # compiles
            rows.append([megapixels, *run(photo, *jobs[0]), *run(photo, *jobs[1])])
    return table(["Megapixels", "Map, CPU seconds", "MB", "Cut-out, CPU seconds", "MB"], rows)


def _write_enlarged(source, megapixels, path):
    """Work in a child, since later children would count this process's memory as their own."""
    if child := os.fork():
        os.waitpid(child, 0)
        return
    try:
        Image.fromarray(enlarged(saltree.read_image(source), megapixels)).save(path, quality=90)
    finally:
        os._exit(0)


def figure(arguments):
    photo = saltree.demo_photo()
    saliency = saltree.saliency(photo, arguments.model)
    hard, soft = saltree.cutout(photo, saliency > 0.5), saltree.cutout(photo, saliency)
    panels = {"Photo": photo, "Cut by the mask": hard, "Matte": soft[..., 3], "Cut-out": soft}
    canvas = Figure(figsize=(12, 4.4), layout="constrained")
    for column, (title, pixels) in zip(canvas.subplots(2, 4).T, panels.items(), strict=True):
        for ax in column:
            ax.imshow(pixels, "gray", interpolation="nearest" if ax is column[1] else None)
            ax.set(xticks=[], yticks=[], facecolor="#9cf")
        column[0].set_title(title)
        column[1].set(xlim=(140, 260), ylim=(125, 45))
    canvas.savefig(arguments.images, dpi=110, pil_kwargs={"quality": 90})
    return f"Wrote {arguments.images}"


def main():
    parts = {
        each.__name__: each for each in (alpha, composites, outlines, closer, tint, large, figure)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("images", nargs="?")
    parser.add_argument("masks", nargs="?")
    parser.add_argument("--count", type=int, help="use so many, evenly spread")
    parser.add_argument("--model", default="dino")
    parser.add_argument("--megapixels", type=int, nargs="+", default=[12, 120])
    arguments = parser.parse_args()
    with threadpool_limits(1):
        print(parts[arguments.part](arguments))


if __name__ == "__main__":
    main()
