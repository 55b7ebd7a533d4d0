"""Fit the regressions of saltree.matte on composites and photos, and write their weights."""

import json
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from scipy import ndimage

import saltree
from benchmarks.common import chosen_pairs, data_parser, results
from benchmarks.composites import SIDE, coarse_mask, composite, graphic
from saltree.image import to_bytes
from saltree.matting.band import WEIGHTS, Band
from saltree.metrics import read_mask

ROUNDS, WIDTHS, STEPS, BATCH, PIXELS_PER_CASE = 3, (48, 24), 7000, 1024, 1500


def make_cases(pairs, seed):
    """Return pictures with a flawed map and the true alpha: a composite, and the photo itself."""
    rng, pair = np.random.default_rng(seed), pairs[seed]
    photo, mask = saltree.read_image(pair.image), read_mask(pair.mask)
    if not 0.03 < mask.mean() < 0.9:
        return []
    picture, alpha = composite(photo, mask, saltree.read_image(pairs[seed - 1].image), rng)
    cases = [(picture, flawed_map(picture, alpha, rng), alpha), photo_case(photo, mask, seed)]
    if seed % 4 == 0:
        cases.append(graphic_case(photo, mask, seed))
    return [(rgb, to_bytes(given), truth) for rgb, given, truth in cases if is_near(given, truth)]


def photo_case(photo, mask, seed):
    """A photo's mask has no soft edges, but it tells stripes and clutter from hair and gaps."""
    alpha = ndimage.gaussian_filter(np.float32(mask), 0.6)
    if seed % 8 == 1:
        return photo, coarse_mask(alpha, 2), alpha
    return photo, saltree.saliency(photo, "boosted" if seed % 8 == 0 else "dino"), alpha


def graphic_case(photo, mask, seed):
    picture, alpha = graphic(photo, mask, np.random.default_rng([seed, 1]))
    return picture, coarse_mask(alpha, (1, 1, 3)[seed % 3]), alpha


def flawed_map(picture, alpha, rng):
    kind = rng.random()
    if kind < 0.35:
        return saltree.saliency(picture, "dino", working_size=int(rng.integers(150, 400)))
    if kind < 0.55:  # an outline that strays
        noise = ndimage.gaussian_filter(rng.normal(size=alpha.shape), 10)
        level = 0.5 + rng.normal(0, 0.1) + 0.15 * noise / noise.std()
        alpha = np.float32(ndimage.gaussian_filter(alpha, rng.uniform(2, 6)) > level.clip(0.1, 0.9))
    resample = rng.choice([Image.Resampling.NEAREST, Image.Resampling.BILINEAR], p=[0.7, 0.3])
    return coarse_mask(alpha, rng.uniform(1.5, 6), resample)


def is_near(given, truth):
    """Matting cannot mend a map of another object."""
    given, truth = given > 0.5, truth > 0.5
    return (given & truth).sum() > 0.75 * (given | truth).sum()


def fit_round(bands, truths, rng):
    tables, targets = [], []
    share = PIXELS_PER_CASE / np.mean([len(band.pixels) for band in bands])
    for band, truth in zip(bands, truths, strict=True):
        table = np.hstack(band.columns())
        rows = rng.random(len(table)) < share
        tables.append(table[rows])
        targets.append(truth.take(band.pixels[rows]))
    table, target = np.vstack(tables), torch.from_numpy(np.concatenate(targets))
    mean, scale = table.mean(0, float), table.std(0, float)
    scale[scale == 0] = np.inf  # nothing is soft in the first round
    table = torch.from_numpy(np.float32((table - mean) / scale))
    linear = [torch.nn.Linear(*sizes) for sizes in pairwise((table.shape[1], *WIDTHS, 1))]
    model = torch.nn.Sequential(*[part for each in linear for part in (each, torch.nn.ReLU())][:-1])
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=STEPS)
    for _ in range(STEPS):
        rows = torch.randint(len(table), (BATCH,))
        found, wanted = model(table[rows])[:, 0], target[rows]
        # Alpha is clipped, so a value past the right end is no error.
        is_right = ((found < 0) & (wanted < 0.004)) | ((found > 1) & (wanted > 0.996))
        error = torch.where(is_right, 0, found - wanted)
        optimizer.zero_grad()
        (error.abs() + error**2).mean().backward()
        optimizer.step()
        schedule.step()
    layers = [(each.weight.detach().numpy().T, each.bias.detach().numpy()) for each in linear]
    layers[0] = layers[0][0] / scale[:, None], layers[0][1] - mean / scale @ layers[0][0]
    return [tuple(np.float32(np.round(np.float64(each), 4)) for each in layer) for layer in layers]


def fit(cases):
    torch.manual_seed(0)
    rng, rounds = np.random.default_rng(0), []
    bands = []
    for rgb, given, _ in cases:
        # Most composites stand for a part of a larger picture, and so does every other photo.
        is_whole = rng.random() < (0.15 if rgb.shape[:2] == (SIDE, SIDE) else 0.5)
        reach = rng.uniform(8, 18) if is_whole else rng.uniform(18, 36)
        bands.append(Band(rgb, given, given > 127, reach))
    for _ in range(ROUNDS):
        for band in bands if rounds else ():
            band.update(rounds[-1])
        rounds.append(fit_round(bands, [truth for *_, truth in cases], rng))
    return rounds


def write(rounds, path):
    plain = [
        [[np.float64(a).round(4).tolist() for a in layer] for layer in each] for each in rounds
    ]
    path.write_text(json.dumps(plain, separators=(",", ":")) + "\n", encoding="utf-8")


def main():
    parser = data_parser(__doc__, count=400)
    parser.add_argument("-o", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    pairs = chosen_pairs(arguments)
    made = results(partial(make_cases, pairs), range(len(pairs)), arguments.jobs)
    write(fit([case for cases in made for case in cases]), arguments.o)


if __name__ == "__main__":
    main()
