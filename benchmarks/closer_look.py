"""Measure the closer look, and the estimate of how right a map is.

python closer_look.py photos IMAGES MASKS     IoU and time with each setting
python closer_look.py frames IMAGES MASKS     the same, for frames of videos whose number ends in 0
python closer_look.py small IMAGES MASKS      subjects of 60 pixels, pasted into 400 x 300
python closer_look.py panoramas IMAGES MASKS  three subjects, pasted into 2,880 x 240
python closer_look.py boxes IMAGES MASKS      boxes on subjects of 120 pixels in 12 megapixels
python closer_look.py estimate IMAGES MASKS   whether the estimate finds the poor maps

Subjects are pasted onto the empty side of another picture, mirrored until it fills the frame.
"""

import argparse
import time
from collections import defaultdict
from itertools import cycle, islice

import numpy as np
from common import spread, table
from PIL import Image
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits

import saltree
from saltree.image import Picture
from saltree.models.estimate import is_unsure


def read(pair):
    return saltree.read_image(pair.image), saltree.read_gray(pair.mask) > 0.5


def iou(saliency, mask):
    return np.sum((saliency > 0.5) & mask) / max(np.sum((saliency > 0.5) | mask), 1)


def grounds(pairs, shape):
    for rgb, mask in map(read, pairs[::-1]):
        columns = np.flatnonzero(mask.any(0))
        side = max(rgb[:, : max(columns[0] - 4, 0)], rgb[:, columns[-1] + 5 :], key=np.size)
        if side.shape[1] > 110:
            # A large frame is tiled, so that the ground is as sharp as the subject.
            padding = np.subtract((*shape, 3), side.shape).clip(0)
            tiled = np.pad(side, [(0, each) for each in padding], "symmetric")
            yield tiled[: shape[0], : shape[1]].copy()


def pasted(pairs, count, shape, side, n_subjects=1):
    """Yield pictures with their masks, and the box of the last subject."""
    rng, subjects = np.random.default_rng(0), map(read, cycle(pairs))
    for ground in islice(grounds(pairs, shape), count):
        canvas, truth = Image.fromarray(ground), Image.new("L", shape[::-1])
        for k, (rgb, mask) in enumerate(islice(subjects, n_subjects)):
            subject = Image.fromarray(np.dstack([rgb, mask * np.uint8(255)]))
            subject = subject.crop(subject.getbbox())
            subject.thumbnail((side, side), Image.Resampling.LANCZOS)
            top = int(rng.uniform(0.15, 0.85) * (shape[0] - side))
            left = int((k + rng.uniform(0.15, 0.85)) / n_subjects * (shape[1] - side))
            canvas.paste(subject, (left, top), subject)
            truth.paste(subject.getchannel("A"), (left, top))
        box = top, left, top + subject.height, left + subject.width
        yield np.asarray(canvas), np.asarray(truth) > 127, box


def by_setting(examples, model):
    found = defaultdict(list)
    for rgb, mask, *_ in examples:
        for setting in (False, "any_size"):
            start = time.process_time()
            saliency, h = saltree.saliency(rgb, model, closer_look=setting, return_graph=True)
            took, score = 1000 * (time.process_time() - start), iou(saliency, mask)
            found[setting].append((score, score < 0.5, "looks" in h.graph, took))
    rows = [[key, len(each), *np.mean(each, 0).round(3)] for key, each in found.items()]
    return table(["closer_look", "Pictures", "IoU", "Below 0.5", "Share with boxes", "ms"], rows)


def photos(pairs, count, model):
    return by_setting(map(read, spread(pairs, count)), model)


def frames(pairs, count, model):
    return photos([pair for pair in pairs if pair.name.endswith("0")], count, model)


def small(pairs, count, model):
    return by_setting(pasted(pairs, count, (300, 400), 60), model)


def panoramas(pairs, count, model):
    return by_setting(pasted(pairs, count, (240, 2880), 140, 3), model)


def boxes(pairs, count, model):
    found = defaultdict(list)
    for rgb, mask, box in pasted(pairs, count, (3000, 4000), 120):
        photo, (top, left) = Picture.read(rgb), np.subtract(box[:2], 60)
        part = np.s_[top : box[2] + 60, left : box[3] + 60]
        first = model.builder(photo)
        start = time.process_time()
        closer = saltree.look_closer(first, photo, box)
        took = time.process_time() - start
        crop = photo[part], np.subtract(box, (top, left) * 2), ...
        for name, h, seconds, (guide, its_box, shown) in (
            ("the whole photo", first, 0, (photo, box, part)),
            ("after look_closer", closer, took, (photo, box, part)),
            ("a crop", model.builder(crop[0]), 0, crop),
        ):
            saliency = saltree.render(model(h), guide=guide)
            selection = saltree.select(h, box=its_box, guide=guide)
            scores = (iou(each[shown], mask[part]) for each in (selection, saliency))
            found[name].append((*scores, seconds))
    rows = [[name, len(each), *np.mean(each, 0).round(3)] for name, each in found.items()]
    return table(["Tree", "Pictures", "IoU of select", "IoU of the map there", "Seconds"], rows)


def estimate(pairs, count, model):
    found = []
    for rgb, mask in map(read, spread(pairs, count)):
        saliency, h = saltree.saliency(rgb, model, return_graph=True)
        found.append((h.graph["expected_iou"], iou(saliency, mask), is_unsure(h)))
    expected, true, unsure = np.transpose(found)
    is_bad, is_low = true < 0.5, expected <= np.quantile(expected, 0.3)
    figures = {
        "Pictures": len(true),
        "Maps below IoU 0.5": is_bad.sum(),
        "Share of those among the lowest 30%": is_low[is_bad].mean(),
        "Rank correlation with the IoU": spearmanr(expected, true)[0],
        "Mean estimate minus mean IoU": np.mean(expected - true),
        "Unsure": unsure.sum(),
        "Unsure, and below IoU 0.5": unsure[is_bad].sum(),
    }
    return table(["", model.name], [[name, f"{value:.4g}"] for name, value in figures.items()])


def main():
    parts = {each.__name__: each for each in (photos, frames, small, panoramas, boxes, estimate)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("images")
    parser.add_argument("masks")
    parser.add_argument("--count", type=int, help="use so many")
    parser.add_argument("--model", default="compact")
    parser.add_argument("--held-out", action="store_true", help="use the 5%% kept from training")
    arguments = parser.parse_args()
    pairs = saltree.Dataset(arguments.images, arguments.masks)
    pairs = list(pairs.split(0.05)[1] if arguments.held_out else pairs)
    model = saltree.models.get_model(arguments.model)
    with threadpool_limits(1):
        saltree.saliency(saltree.demo_photo(), model)  # loads the networks and kernels
        print(parts[arguments.part](pairs, arguments.count, model))


if __name__ == "__main__":
    main()
