"""Fit the perceptron of the cue ObjectLikeness on COCO's instances and drawn pictures."""

import argparse
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage
from skimage.draw import polygon2mask
from skimage.transform import resize

import saltree
from benchmarks.common import ious, recalls, results, spread
from saltree.cues.object_likeness import WEIGHTS_FILE, measure
from saltree.graph.schema import DECODER_SALIENCY, EMBEDDING
from saltree.training.decoder.sources import find_instances

#: So many perceptrons are fitted. Their mean is one perceptron with all their hidden units.
N_FITS, N_HIDDEN, N_STEPS, BATCH = 4, 32, 2000, 512
#: One photo in so many also gives the other kinds of tree, and one the ground of a drawn picture.
OTHER_TREES_EVERY, DRAWN_EVERY = 3, 3
#: Drawn pictures have far more objects than photos.
DRAWN_WEIGHT = 0.3


def examples(h, masks, weights, random):
    """Return the inputs, targets and weights of the nodes that match, and of some others.

    A node's target is its recall of an object, lowered where another node matches that one better.
    """
    regions = saltree.Regions(h)
    iou = ious(regions, masks)
    target = (recalls(iou) * (iou / iou.max(axis=0).clip(1e-9)) ** 4).max(axis=1)
    is_small = regions["area"] < 0.004 * regions["area"][-1]
    chance = np.where(target > 0, 1, np.where(is_small, 0.1, 0.35))
    weight = np.where(target > 0, np.take(weights, iou.argmax(axis=1)), 1) / chance
    kept = random.random(len(regions)) < chance
    return np.column_stack([measure(regions), target, weight])[kept].astype(np.float32)


def other_trees(h, rgb, random):
    """Yield a tree of colors, the smaller tree that a model scores, and one like a UCM's."""
    yield saltree.bpt(rgb, int(random.choice([200, 500, 1000])))
    yield (smaller := h.prune(min(200, len(h.leaves))))
    saltree.Regions(smaller := smaller.copy()).erase([EMBEDDING, DECODER_SALIENCY])
    yield smaller


def drawn(rgb, random):
    """Scatter things of one kind on a faint copy of a photo. Return the picture and their masks."""
    shape = tuple(random.integers(256, 560, 2))
    photo = resize(rgb[::2, ::2], shape, order=1) - 0.5
    ground, color = random.random((2, 3))
    while np.abs(ground.mean() - color.mean()) < 0.15:
        color = random.random(3)
    faint = ndimage.gaussian_filter(photo, (*[random.choice([1, 20])] * 2, 0))
    picture = ground + random.uniform(0, 0.4) * faint
    texture = random.choice([0, 0.3, 0.7]) * photo[::-1]
    radius, variety = np.exp(random.uniform(np.log(6), np.log(45))), random.uniform(0, 0.15)
    corners, wobble = random.choice([4, 6, 40, 40, 40]), random.choice([0, 0.05, 0.15])
    gap, taken, masks = random.choice([1, 3, 8]), np.zeros(shape, bool), []
    for _ in range(min(150, 3 + int(random.uniform(0.05, 0.6) * taken.size / (3 * radius**2)))):
        angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
        waves = np.sin(np.outer(angles, [2, 3, 5]) + random.uniform(0, 7, 3)).mean(axis=1)
        outline = radius * random.uniform(0.7, 1.3) * (1 + 2 * wobble * waves) * np.exp(1j * angles)
        outline = outline.real + 1j * random.uniform(0.5, 1) * outline.imag
        outline *= np.exp(1j * random.uniform(0, 7))
        points = np.column_stack([outline.real, outline.imag]) + random.uniform(0, shape)
        mask = polygon2mask(shape, points)
        if mask.sum() > 20 and not (mask & taken).any():
            picture[mask] = color + random.normal(0, variety, 3) + texture[mask]
            taken |= ndimage.maximum_filter(mask, 2 * gap - 1)
            masks.append(mask)
    picture = ndimage.gaussian_filter(picture, (*[random.uniform(0.3, 2)] * 2, 0))
    picture = picture.mean(axis=2) if random.random() < 0.5 else picture
    return (picture + random.normal(0, random.uniform(0, 0.07), picture.shape)).clip(0, 1), masks


def of_photo(networks, job):
    """Return the examples of one photo, and of the picture that is drawn on it."""
    number, source = job
    random, rgb = np.random.default_rng(number), saltree.read_image(source.image)
    objects = [each for each in source.annotations.objects if not each["iscrowd"]]
    masks = list(replace(source.annotations, objects=objects).masks())
    # One of many of its kind counts less, and so does one that is too small to be a node.
    alike = Counter(each["category_id"] for each in objects)
    weights = [
        0.3 + 2 * min(1, mask.mean() / 0.03) / alike[each["category_id"]] ** 0.5
        for each, mask in zip(objects, masks, strict=True)
    ]
    trees = [saltree.object_tree(rgb, backbone=network) for network in networks]
    if number % OTHER_TREES_EVERY == 0:
        trees += other_trees(trees[number % len(trees)], rgb, random)
    found = [examples(h, masks, weights, random) for h in trees if masks]
    if number % DRAWN_EVERY == 1:
        picture, masks = drawn(rgb, random)
        h = saltree.object_tree(picture, backbone=networks[-1 if number % 4 == 0 else 0])
        trees = [h, *other_trees(h, picture, random)] if number % 2 else [h]
        for h in trees if masks else []:
            found.append(examples(h, masks, np.ones(len(masks)), random))
            found[-1][:, -1] *= DRAWN_WEIGHT
    return found


def fit(table):
    """Return the contents of the file of weights."""
    inputs, target, weight = torch.from_numpy(table).split([table.shape[1] - 2, 1, 1], dim=1)
    mean, scale = inputs.mean(0), inputs.std(0) + 1e-3
    inputs, nn, fitted = (inputs - mean) / scale, torch.nn, []
    torch.manual_seed(0)
    for _ in range(N_FITS):
        hidden, output = nn.Linear(len(mean), N_HIDDEN), nn.Linear(N_HIDDEN, 1)
        nn.init.constant_(output.bias, -3)
        module = nn.Sequential(hidden, nn.ReLU(), output)
        optimizer = torch.optim.AdamW(module.parameters(), weight_decay=0.1, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=N_STEPS)
        for rows in torch.randint(len(inputs), (N_STEPS, BATCH)):
            optimizer.zero_grad()
            nn.BCEWithLogitsLoss(weight[rows])(module(inputs[rows]), target[rows]).backward()
            optimizer.step()
            schedule.step()
        fitted.append([each.detach() for each in module.parameters()])
    hidden, hidden_bias, output, output_bias = zip(*fitted, strict=True)
    hidden = torch.cat(hidden) / scale
    return {
        "hidden": hidden.T.numpy(),
        "hidden_bias": (torch.cat(hidden_bias) - hidden @ mean).numpy(),
        "output": torch.cat(output, 1)[0].numpy() / N_FITS,
        "output_bias": torch.cat(output_bias).mean().numpy(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images")
    parser.add_argument("instances", help="all their objects, in COCO's JSON format")
    parser.add_argument("--networks", nargs="+", default=["compact2", "dino"])
    parser.add_argument("--count", type=int, help="use so many, evenly spread")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("-o", type=Path, default=WEIGHTS_FILE)
    arguments = parser.parse_args()
    jobs = list(enumerate(find_instances(arguments.images, arguments.instances)))
    work = partial(of_photo, arguments.networks)
    found = results(work, spread(jobs, arguments.count), arguments.jobs)
    np.savez(arguments.o, **fit(np.vstack([table for each in found for table in each])))


if __name__ == "__main__":
    main()
