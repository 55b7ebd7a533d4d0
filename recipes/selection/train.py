"""Fit the networks of `saltree.select` to simulated clicks. It needs PyTorch.

The simulated user reacts to the networks as they are at that moment, and they learn from a pool of
the latest marks. Of DUTS-TR it takes only pictures that the trees' networks have not learned from.
"""

import argparse
import time
from collections import deque
from functools import partial

import numpy as np
import torch

import saltree
from recipes.compact.data import split_masks
from recipes.selection.simulation import (
    User,
    cut_around,
    drawn,
    instances_of,
    part_of,
    salient_of,
    shapes,
    view_of,
    weaken,
)
from saltree.graph.arrays.trees import gather_up
from saltree.interactive.select.leaves import Leaves
from saltree.interactive.select.network import N_ROUNDS, N_SHARED, WEIGHTS, Guesses, Inputs, logits
from saltree.interactive.select.patches import neighbor_sums
from saltree.interactive.select.selection import Selection
from saltree.training.decoder.optimizer import Optimizer
from saltree.training.decoder.sources import find_instances

BATCH, WIDTH, KERNELS, HEADS = 8, 48, 16, 4
#: For each network: how often it sees each sample, and its share of the learning rate.
PLANS = {
    "first_leaves": (3, 0.25),
    "first_pieces": (2, 0.25),
    "box_leaves": (4, 1.0),
    "box_pieces": (3, 1.0),
    "later_leaves": (3, 1.0),
    "later_pieces": (4, 1.0),
}
#: A network learns from so many of the latest samples, at least and at most.
LEAST_POOL, MOST_POOL = 100, 3000
#: The share of the graphs that each model builds. "released" stands for saved graphs.
MODELS = {"dino": 0.38, "compact": 0.47, "released": 0.1, "boosted": 0.05}
RELEASED = saltree.builders.ObjectTree(200, network="compact", plain_edges=False)


def graph_of(image, random):
    name = random.choice(list(MODELS), p=list(MODELS.values()))
    if name == "released":
        return RELEASED(image)
    model = saltree.models.get_model(name)
    return model(model.build(image)) if random.random() < 0.7 else model.builder(image)


def scenes(arguments, random):
    """Yield pictures with their objects. A ninth of COCO and a fifth of the masks are held out."""
    sources = sorted(find_instances(*arguments.instances), key=lambda each: str(each.image))
    coco = [each for k, each in enumerate(sources) if k % 9 != 4]
    duts = split_masks(saltree.Dataset(arguments.images, arguments.masks)).held_out.split(0.2)[0]
    while True:
        if (draw := random.random()) < 0.65:
            yield view_of(*instances_of(coco[random.integers(len(coco))]), random, 0.5)
        elif draw < 0.95:
            yield view_of(*salient_of(duts[random.integers(len(duts))]), random, 0.2)
        else:
            yield view_of(*shapes(random), random, 0)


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

    def average(values):
        return sums(values) / contact

    def spread(values):
        return sums(values / contact)

    def over_leaves(values):
        parent, rows, leaves = inputs.guesses.to_leaves.args
        table = np.zeros((len(parent), values.shape[1]))
        table[leaves] = values
        return gather_up(parent, table)[rows].astype(np.float32)

    # The pool must not hold the patches themselves, with their images.
    edges = type(patches.edges)(*map(np.copy, patches.edges))
    sums, contact = partial(neighbor_sums, *edges), patches.contact.astype(np.float32)[:, None]
    guesses = inputs.guesses and Guesses(
        tensor(inputs.guesses.features),
        partial(Linear.apply, inputs.guesses.to_leaves, over_leaves),
    )
    return Inputs(
        tensor(inputs.patches),
        *(tuple(map(tensor, side)) for side in (inputs.inside, inputs.outside)),
        partial(Linear.apply, average, spread),
        partial(Linear.apply, inputs.solve, inputs.solve),
        torch.tensor(inputs.start, dtype=torch.float32),
        guesses,
        inputs.likeness and (lambda found: tensor(inputs.likeness(found.detach().numpy()))),
    )


def weight_shapes(inputs, width):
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


def loss_of(found, area, true, settled):
    """Add the cross-entropy to a soft IoU, whose logarithm stresses the last percents.

    `area` and `true` count the open pixels of each patch. The settled ones add the two numbers
    `settled` to the intersection and to the union.
    """
    chance = torch.sigmoid(found)
    both = chance @ true
    union = chance @ area + true.sum() - both + settled[1]
    entropy = torch.nn.functional.softplus(found) @ area - found @ true
    return torch.log(1.1 - (both + settled[0]) / union) + torch.log(0.3 + entropy / union.detach())


class Learner:
    """One network, with its pool of samples."""

    def __init__(self, name, random, known):
        self.known = {key.split(".")[1]: known[key] for key in known if key.startswith(name)}
        self.repeats, self.pace = PLANS[name]
        self.pool, self.random = deque(maxlen=MOST_POOL), random
        self.weights, self.arrays, self.due = None, self.known, 0

    def start(self, inputs):
        self.weights = torch.nn.ParameterDict()
        for name, shape in weight_shapes(inputs, WIDTH).items():
            scale = 0 if "bias" in name else 0.3 if name.startswith(("head", "update")) else 0.8
            fresh = scale * torch.randn(shape) / shape[0] ** 0.5
            self.weights[name] = (
                torch.tensor(self.known[name]).float() if name in self.known else fresh
            )
        self.optimizer = Optimizer(self.weights, torch.float32)
        self.tensors = dict(self.weights.items())
        self.arrays = {name: each.detach().numpy() for name, each in self.tensors.items()}

    def see(self, inputs, patches, step, share):
        """Keep a sample, and return the network's logits for it."""
        if self.weights is None:
            self.start(inputs)
        is_open = ~step.request.is_settled if step.request else np.ones(share.shape, bool)
        counts = patches.area * (share.size / patches.area.sum())
        area, true = (counts * patches.means(each) for each in (is_open, is_open * share))
        rest = max(share.sum() - true.sum(), 0)
        grows = step.request and step.request.mark.label
        settled = (rest, np.count_nonzero(~is_open)) if grows else (0, rest)
        targets = (torch.tensor(each, dtype=torch.float32) for each in (area, true, settled))
        self.pool.append((as_tensors(inputs, patches), *targets))
        self.due += self.repeats * (len(self.pool) >= LEAST_POOL)
        return logits(self.arrays, inputs)[-1]

    def learn(self, pace):
        while self.due >= BATCH:
            self.due -= BATCH
            for each in self.tensors.values():
                each.grad = torch.zeros_like(each)
            for k in self.random.integers(len(self.pool), size=BATCH):
                inputs, *targets = self.pool[k]
                losses = loss_of(torch.stack(logits(self.tensors, inputs, torch)), *targets)
                (losses[-1] + 0.1 * losses[:-1].sum()).backward()
            torch.nn.utils.clip_grad_norm_(self.tensors.values(), 20, foreach=True)
            self.optimizer.step(pace * self.pace)


def simulate(learners, leaves, user, count, enough):
    """Make up to so many marks, until the IoU is enough. Return the IoU after each."""

    def predict(network, inputs, patches, step):
        return learners[network].see(inputs, patches, step, user.share)

    def iou(chosen):
        return np.count_nonzero(chosen & user.truth) / np.count_nonzero(chosen | user.truth)

    selection = Selection.start(leaves, user.box, predict)
    ious = [] if user.box is None else [iou(selection.values > 0.5)]
    for mark in user.scattered:
        selection = selection.after(mark)
    while len(ious) < count and max(ious, default=0) < enough:
        if (mark := user.mark(selection.values > 0.5)) is None:
            break
        selection = selection.after(mark)
        ious.append(iou(selection.values > 0.5))
    return ious


def sessions(learners, image, masks, random):
    """Mark some objects of a picture. Yield the IoUs of each session that starts with no box."""
    h = graph_of(image, random)
    weaken(h, random)
    if random.random() < (0.02 if "embedding" in h.nodes[0] else 0.15):
        masks = drawn(masks, 1, random)
        cut_around(h, masks[0], random)
    leaves = Leaves.read(saltree.Regions(h))
    boxed = drawn(masks, 2, random) + [part_of(image, random) for _ in range(random.random() < 0.5)]
    for boxes, objects in ((False, drawn(masks, 4, random)), (True, boxed)):
        for mask in objects:
            others = [each for each in masks if each is not mask]
            user = User(h.picture.grid, mask, others, random, boxes=boxes)
            is_long = random.random() < 0.2
            count = (3 if is_long else 1) if boxes else (16 if is_long else 6)
            if user.truth.any():
                ious = simulate(learners, leaves, user, count, 0.96 if is_long else 0.91)
                if ious and not boxes:
                    yield ious


def save(learners, path):
    arrays = {
        f"{network}.{name}": array.astype(np.float16)
        for network, learner in learners.items()
        for name, array in learner.arrays.items()
    }
    np.savez_compressed(path, **arrays)


def fit(arguments):
    known = dict(np.load(arguments.start)) if arguments.start else {}
    random, start, recent = np.random.default_rng(arguments.seed), time.process_time(), []
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    learners, reported = {name: Learner(name, random, known) for name in PLANS}, 0
    for image, masks in (each for each in scenes(arguments, random) if each[1]):
        if (done := (time.process_time() - start) / (60 * arguments.minutes)) >= 1:
            break
        for ious in sessions(learners, image, masks, random):
            recent.append([max(ious[:count]) for count in (1, 2, 3, 6)])
        for learner in learners.values():
            learner.learn(1.3 * min(1, 0.1 + 20 * done, 1.3 * (1 - done)))
        if done > reported + 0.1:
            print(
                f"{done:.0%}: {len(recent)} sessions, IoU",
                np.mean(recent, axis=0).round(3),
                flush=True,
            )
            reported, recent = done, []
            save(learners, arguments.output)
    save(learners, arguments.output)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images", help="DUTS-TR's pictures")
    parser.add_argument("masks")
    parser.add_argument("--instances", nargs=2, metavar=("IMAGES", "JSON"), required=True)
    parser.add_argument("--minutes", type=float, default=25, help="of processor time")
    parser.add_argument("--start", help="go on from these weights")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--output", default=WEIGHTS)
    fit(parser.parse_args())


if __name__ == "__main__":
    main()
