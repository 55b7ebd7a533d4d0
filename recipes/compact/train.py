"""Train `compact` further for so many minutes, from exported weights to exported weights."""

import argparse
import io
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from recipes.compact.curriculum import DRAWN, SHARES, Curriculum
from recipes.compact.losses import Batch, losses
from recipes.compact.network import SIDE, Student, decoder_of, training_record
from saltree._internal.files import write_atomically
from saltree.training.decoder.losses import autocast, quickest_dtype
from saltree.training.decoder.optimizer import Optimizer


class Stage(NamedTuple):
    start: float  # the share of the time that comes before it
    side: int  # small views cost least
    n_windows: int
    of_features: float  # the weight of the teacher's features


#: The network adapts to the size of its views within minutes, so most of a run is near that of use.
STAGES = (
    Stage(0.0, 192, 16, 1.0),
    Stage(0.3, 256, 24, 1.0),
    Stage(0.65, SIDE, 32, 1.0),
)
BATCH = 40
#: The highest learning rate, as a share of that of a run from random weights.
PACE = 0.35

_WARM_UP, _CHECKPOINT_SECONDS = 60, 180
#: From this share of the time on, the norms are fixed as in use, and add no noise of their own.
_NORMS_FIXED = 0.84


class Run:
    """A network in training. The clock sets its pace, so it ends in time on a busy machine too."""

    def __init__(self, weights: Path, curriculum: Curriculum, seed: int, batch: int = BATCH):
        self.curriculum, self.seed, self.batch_size = curriculum, seed, batch
        self.before = training_record(weights)
        self.network = Student.from_files(weights).to(memory_format=torch.channels_last)
        self.dtype = quickest_dtype()
        self.optimizer = Optimizer(self.network, self.dtype)
        self.steps, self.share, self.are_norms_fixed = 0, 0.0, False

    def train(self, seconds: float, checkpoint: Path, pace: float = PACE) -> None:
        """Spread the run over this time, or what is left of it after the checkpoint."""
        end = time.monotonic() + seconds
        if checkpoint.exists():
            self.load(checkpoint)
        else:
            self.prepare()
        first, start = self.share, time.monotonic()
        saved, recent = start, defaultdict(list)
        while self.share < 1:
            if self.share >= _NORMS_FIXED and not self.are_norms_fixed:
                self.fix_norms()
            for name, value in self.step(pace).items():
                recent[name].append(value)
            now = time.monotonic()
            self.share = 1 if now >= end else first + (1 - first) * (now - start) / (end - start)
            if now > saved + _CHECKPOINT_SECONDS or self.share == 1:
                self.save(checkpoint)
                listed = ", ".join(f"{name} {np.mean(own):.4f}" for name, own in recent.items())
                print(f"{self.share:.0%}, step {self.steps}: {listed}", flush=True)
                saved, recent = now, defaultdict(list)

    def step(self, pace: float) -> dict[str, float]:
        random = np.random.default_rng([self.seed, self.before["steps"] + self.steps])
        stage = max(each for each in STAGES if each.start <= self.share)
        batch = self.batch(stage, random)
        self.network.train(not self.are_norms_fixed).zero_grad()
        with autocast(self.dtype):
            terms = losses(self.network, batch, stage.of_features)
        torch.stack(list(terms.values())).sum().backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 2.0, error_if_nonfinite=True)
        self.steps += 1
        self.optimizer.step(pace * min(self.steps / _WARM_UP, 1, (1 - self.share) / 0.8))
        return {name: term.item() for name, term in terms.items()}

    def batch(self, stage: Stage, random: Generator) -> Batch:
        # Evenly spaced draws give each batch nearly the same mix, which steadies its statistics.
        draws = (np.arange(self.batch_size) + random.random()) / self.batch_size
        kinds = np.array(list(SHARES))[np.cumsum(list(SHARES.values()))[:-1].searchsorted(draws)]
        # Only the detail can follow thin ink, so drawn views get the windows more often.
        order = random.random(len(kinds)) * np.where(np.isin(kinds, list(DRAWN)), 0.6, 1)
        views = [self.curriculum.draw(kind, stage.side, random) for kind in kinds[order.argsort()]]
        return Batch.of(views, stage.n_windows, random)

    @torch.no_grad()
    def prepare(self) -> None:
        """Make up for what a file lacks: the norms' statistics, and the two heads for training."""
        random, network = np.random.default_rng(self.seed), self.network
        batches = [self.batch(STAGES[0], random) for _ in range(4)]
        network.unfold_norms(torch.cat([batch.pixels for batch in batches[:2]]))
        features = torch.cat([network.encoder(batch.pixels) for batch in batches])
        shown = torch.cat([batch.shows_lesson for batch in batches])
        components = torch.cat([batch.components for batch in batches])
        _set(network.head, *fit_linear(features[shown], components[shown]))

        head, states = network.decoder.context.saliency_head, []
        with head.register_forward_pre_hook(lambda _, inputs: states.append(inputs[0])):
            network.decoder.context(features, features.shape[1])
        logits = torch.cat([10 * batch.saliency - 5 for batch in batches])
        grids = states[0], functional.pixel_unshuffle(logits, 4)
        _set(head, *fit_linear(*(grid.permute(0, 2, 3, 1).flatten(0, 2) for grid in grids)))

    @torch.no_grad()
    def fix_norms(self, n_batches: int = 24) -> None:
        """Measure the norms' statistics on many batches, and keep those from now on."""
        random = np.random.default_rng(self.seed)
        batches = (self.batch(STAGES[-1], random).pixels for _ in range(n_batches))
        for module in self.network.eval().modules():
            if isinstance(module, nn.BatchNorm2d):
                module.train().reset_running_stats()
                module.momentum = None  # a plain mean
        with autocast(self.dtype):
            for pixels in batches:
                self.network(pixels)
        self.are_norms_fixed = True

    def export(self, backbone: Path) -> None:
        """Write the backbone, and its decoder beside it."""
        stretch = {"steps": self.steps, "views": self.steps * self.batch_size, "seed": self.seed}
        record = {"steps": self.before["steps"] + self.steps, "before": self.before}
        record["last"] = stretch | self.curriculum.counts
        paths = backbone, decoder_of(backbone)
        for path, contents in zip(paths, self.network.to_files(record), strict=True):
            write_atomically(path, contents)

    def save(self, path: Path) -> None:
        state = {"network": self.network.state_dict(), "optimizer": self.optimizer.state_dict()}
        state["progress"] = self.steps, self.share, self.are_norms_fixed
        torch.save(state, contents := io.BytesIO())
        write_atomically(path, contents.getvalue())

    def load(self, path: Path) -> None:
        state = torch.load(path, weights_only=True)
        self.network.load_state_dict(state["network"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.steps, self.share, self.are_norms_fixed = state["progress"]


def fit_linear(inputs: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Return the weight and the bias of a ridge regression."""
    centered = inputs - inputs.mean(dim=0)
    gram = centered.T @ centered
    ridge = 1e-2 * gram.diagonal().mean() * torch.eye(len(gram))
    weight = torch.linalg.solve(gram + ridge, centered.T @ targets).T
    return weight, targets.mean(dim=0) - weight @ inputs.mean(dim=0)


def _set(module: Any, weight: Tensor, bias: Tensor) -> None:
    module.weight.copy_(weight.reshape(module.weight.shape))
    module.bias.copy_(bias)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="NAME.onnx, with NAME_decoder.onnx beside it")
    parser.add_argument("lessons", type=Path, help="the folder that recipes.compact.lessons filled")
    parser.add_argument("output", type=Path, help="the new NAME.onnx; NAME.pt is the checkpoint")
    parser.add_argument("--minutes", type=float, required=True, help="from now to the last step")
    parser.add_argument("--pace", type=float, default=PACE, help="the highest rate, in 0-1")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    end = time.monotonic() + 60 * arguments.minutes
    cv2.setNumThreads(0)  # views are too small to share out
    torch.manual_seed(arguments.seed)
    run = Run(arguments.weights, Curriculum(arguments.lessons), arguments.seed)
    run.train(end - time.monotonic(), arguments.output.with_suffix(".pt"), arguments.pace)
    run.export(arguments.output)


if __name__ == "__main__":
    main()
