"""Fit the two networks of `saltree.select` to simulated clicks. It needs PyTorch.

The simulated user reacts to the networks as they are at that moment, and they learn from a pool of
the latest marks. Of DUTS-TR it takes only pictures that are held out from the decoder.
"""

import argparse
import time
from collections import deque
from functools import partial
from pathlib import Path

import numpy as np
import torch

from recipes.selection.simulation import (
    User,
    cache_scene,
    cut_around,
    instances_of,
    load_scene,
    salient_of,
    weaken,
)
from saltree import Dataset, Regions
from saltree.datasets.dataset import split as hold_out
from saltree.graph.arrays.trees import gather_up
from saltree.interactive.marks import read_marks
from saltree.interactive.select import settle
from saltree.interactive.select.leaves import Leaves
from saltree.interactive.select.network import N_ROUNDS, N_SHARED, WEIGHTS, Guesses, Inputs, logits
from saltree.interactive.select.pieces import piece_inputs, split, starting_logits
from saltree.training.decoder.optimizer import Optimizer
from saltree.training.decoder.sources import find_instances

BATCH, KERNELS, HEADS = 8, 16, 4
#: For each network: its width, the size of its pool, and how often it sees each sample.
PLANS = {"leaves": (48, 5000, 4), "pieces": (32, 2500, 3)}
#: The share of the sessions on each kind of scene.
SHARES = {"coco": 0.42, "duts": 0.2, "plain": 0.08, "compact": 0.3}
#: For this share of the time the first network learns alone, from short sessions.
ALONE = 0.25


def cache_scenes(arguments):
    coco = [partial(instances_of, each) for each in find_instances(*arguments.instances)]
    held_out = hold_out(Dataset(arguments.images, arguments.masks), 0.05)[1]
    duts = [partial(salient_of, each) for each in hold_out(held_out, 0.2)[0][:330]]
    jobs = [
        ("coco", read, "dino", ("mirrored", "turned")[k % 2], {}) for k, read in enumerate(coco)
    ]
    jobs += [("duts", read, "dino", "upright", {}) for read in duts]
    for k, read in enumerate(coco[::4] + duts[::8]):
        jobs.append(("plain", read, "boosted", "upright", {"n_regions": (100, 200, 500)[k % 3]}))
    jobs += [("compact", read, "compact", "turned", {}) for read in coco]
    jobs += [("compact", read, "compact", "upright", {}) for read in duts]
    arguments.work.mkdir(parents=True, exist_ok=True)
    paths = {kind: [] for kind in SHARES}
    for number, (kind, read, model, view, options) in enumerate(jobs):
        paths[kind].append(arguments.work / f"{kind}-{number}.pickle")
        cache_scene(paths[kind][-1], read, model, view, **options)
    return paths


class Linear(torch.autograd.Function):
    """A linear map of numpy arrays, given with its transpose."""

    @staticmethod
    def forward(context, forward, transpose, values):
        context.transpose = transpose
        return torch.from_numpy(forward(np.ascontiguousarray(values.detach().numpy())))

    @staticmethod
    def backward(context, gradient):
        return None, None, torch.from_numpy(context.transpose(gradient.contiguous().numpy()))


def as_tensors(inputs, patches):
    def tensor(array):
        return torch.from_numpy(np.ascontiguousarray(array))

    def spread(values):
        return sums(values / contact)

    def over_leaves(values):
        parent, rows, leaves = inputs.guesses.to_leaves.args
        table = np.zeros((len(parent), values.shape[1]))
        table[leaves] = values
        return gather_up(parent, table)[rows].astype(np.float32)

    sums, contact = patches.neighbor_sums, patches.contact.astype(np.float32)[:, None]
    guesses = inputs.guesses and Guesses(
        tensor(inputs.guesses.features),
        partial(Linear.apply, inputs.guesses.to_leaves, over_leaves),
    )
    return Inputs(
        tensor(inputs.patches),
        *(tuple(map(tensor, side)) for side in (inputs.inside, inputs.outside)),
        partial(Linear.apply, inputs.average, spread),
        partial(Linear.apply, inputs.solve, inputs.solve),
        guesses,
        inputs.likeness and (lambda found: tensor(inputs.likeness(found.detach().numpy()))),
    )


def shapes(inputs, width):
    found = {"patches": (inputs.patches.shape[1], width), "bias": (width,), "head0": (width,)}
    for side in ("inside", "outside"):
        found[f"{side}_pairs"] = inputs.inside[0].shape[2], KERNELS
        found[f"{side}_points"] = inputs.inside[1].shape[1], KERNELS
        found |= {f"{side}_bias": (KERNELS,), side: (KERNELS, width)}
    if inputs.guesses:
        found |= {"guesses": (inputs.guesses.features.shape[1], width), "guesses_bias": (width,)}
        found |= {"guesses_head": (width, HEADS), "members": (HEADS, width), "size": (HEADS, width)}
    more = inputs.likeness(inputs.patches[:, 0]).shape[1] if inputs.likeness else 0
    for k in range(1, N_ROUNDS + 1):
        found |= {f"mix{k}": (width + 2 * N_SHARED + more, width), f"bias{k}": (width,)}
        found |= {f"update{k}": (width, width), f"head{k}": (width,)}
    return found


def loss_of(found, area, share):
    """Add the cross-entropy to a soft IoU, whose logarithm stresses the last percents."""
    true = area * share
    chance = torch.sigmoid(found)
    both = chance @ true
    union = chance @ area + true.sum() - both
    entropy = torch.nn.functional.softplus(found) @ area - found @ true
    return torch.log(1.15 - both / union) + torch.log(0.3 + entropy / union.detach())


class Learner:
    """One network, with its pool of samples."""

    def __init__(self, name, random, known):
        self.known = {key.split(".")[1]: known[key] for key in known if key.startswith(name)}
        self.width, size, self.repeats = PLANS[name]
        self.pool, self.random, self.weights, self.due = deque(maxlen=size), random, None, 0

    def start(self, inputs):
        self.weights = torch.nn.ParameterDict()
        for name, shape in shapes(inputs, self.width).items():
            scale = 0 if "bias" in name else 0.3 if name.startswith(("head", "update")) else 0.8
            drawn = scale * torch.randn(shape) / shape[0] ** 0.5
            self.weights[name] = (
                torch.tensor(self.known[name]).float() if name in self.known else drawn
            )
        self.optimizer = Optimizer(self.weights, torch.float32)
        self.tensors = dict(self.weights.items())
        self.arrays = {name: each.detach().numpy() for name, each in self.tensors.items()}

    def see(self, inputs, patches, user, start=0.0):
        """Keep a sample, and return the network's logits for it."""
        if self.weights is None:
            self.start(inputs)
        labels = patches.labels.ravel()
        area = np.bincount(labels, minlength=len(patches))
        share = np.bincount(labels, user.share.ravel(), len(patches)) / area
        targets = (torch.tensor(each, dtype=torch.float32) for each in (start, area, share))
        self.pool.append((as_tensors(inputs, patches), *targets))
        self.due += self.repeats
        return start + logits(self.arrays, inputs)[-1]

    def learn(self, pace):
        while self.due >= BATCH:
            self.due -= BATCH
            for each in self.tensors.values():
                each.grad = torch.zeros_like(each)
            for k in self.random.integers(len(self.pool), size=BATCH):
                inputs, start, area, share = self.pool[k]
                losses = loss_of(
                    start + torch.stack(logits(self.tensors, inputs, torch)), area, share
                )
                (losses[-1] + 0.1 * losses[:-1].sum()).backward()
            torch.nn.utils.clip_grad_norm_(self.tensors.values(), 20, foreach=True)
            self.optimizer.step(pace)


def lighten(patches):
    """Free what the pool does not need of the patches that its samples hold."""
    edges = type(patches.edges)(*map(np.copy, patches.edges))
    contact = patches.contact
    vars(patches).clear()
    vars(patches).update(edges=edges, contact=contact)


def simulate(learners, leaves, user, is_alone, random):
    """Run one session, and return the IoU after each mark."""
    chosen, ious = np.zeros_like(user.truth), []
    count, enough = (4, 0.9) if is_alone else (20, 1) if random.random() < 0.15 else (7, 0.91)
    user.begin()
    while len(ious) < count and max(ious, default=0) < enough:
        if ious and not user.mend(chosen):
            break
        marks = read_marks(leaves.regions, **user.marks)
        rough = learners["leaves"].see(leaves.inputs(marks), leaves.patches, user)
        if is_alone:
            chosen = settle(leaves.patches, rough, marks) > 0.5
        else:
            pieces, leaf = split(leaves.patches, rough, marks)
            inputs = piece_inputs(leaves, rough, pieces, leaf, marks)
            fine = learners["pieces"].see(inputs, pieces, user, starting_logits(rough, leaf))
            chosen = settle(pieces, fine, marks) > 0.5
            lighten(pieces)
        ious.append((chosen & user.truth).sum() / (chosen | user.truth).sum())
    return ious


def save(learners, path):
    arrays = {
        f"{network}.{name}": array.astype(np.float16)
        for network, learner in learners.items()
        for name, array in getattr(learner, "arrays", {}).items()
    }
    np.savez_compressed(path, **arrays)


def fit(paths, minutes, output, first=None):
    known = dict(np.load(first)) if first else {}
    random, start, recent = np.random.default_rng(len(known)), time.process_time(), []
    torch.manual_seed(0)
    torch.set_num_threads(1)
    learners, reported = {name: Learner(name, random, known) for name in PLANS}, 0
    while (done := (time.process_time() - start) / (60 * minutes)) < 1:
        kind = random.choice(list(SHARES), p=list(SHARES.values()))
        h, objects = load_scene(paths[kind][random.integers(len(paths[kind]))])
        if not objects:
            continue
        weaken(h, random)
        if random.random() < (0.15 if kind == "plain" else 0.02):
            objects = [objects[random.integers(len(objects))]]
            cut_around(h, objects[0], random)
        leaves = Leaves.read(Regions(h))
        odds = np.sqrt([np.count_nonzero(each) for each in objects])
        for k in random.choice(len(objects), min(len(objects), 2), False, odds / odds.sum()):
            user = User(h.picture.grid, objects[k], random)
            if user.truth.any():
                ious = simulate(learners, leaves, user, not known and done < ALONE, random)
                recent.append([max(ious[:count]) for count in (1, 3, 7)])
        lighten(leaves.patches)
        for learner in learners.values():
            learner.learn(1.5 * min(1, 0.1 + 50 * done, 1.6 * (1 - done)))
        if done > reported + 0.05:
            print(
                f"{done:.0%}: {len(recent)} sessions, IoU",
                np.mean(recent, axis=0).round(3),
                flush=True,
            )
            reported, recent = done, []
            save(learners, output)
    save(learners, output)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images", help="DUTS-TR's pictures")
    parser.add_argument("masks")
    parser.add_argument("--instances", nargs=2, metavar=("IMAGES", "JSON"), required=True)
    parser.add_argument("--work", type=Path, required=True, help="a folder that keeps the graphs")
    parser.add_argument("--minutes", type=float, default=25, help="of processor time")
    parser.add_argument("--start", help="go on from these weights")
    parser.add_argument("-o", "--output", default=WEIGHTS)
    arguments = parser.parse_args()
    fit(cache_scenes(arguments), arguments.minutes, arguments.output, arguments.start)


if __name__ == "__main__":
    main()
