"""The steps of training, from the start or from a checkpoint."""

import io
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch

from saltree._internal.files import write_atomically
from saltree._internal.messages import reading
from saltree._internal.types import Ints
from saltree.errors import OptionError
from saltree.training.decoder.losses import Batch, autocast, features_of, losses, quickest_dtype
from saltree.training.decoder.network import Decoder
from saltree.training.decoder.optimizer import Optimizer
from saltree.training.decoder.workspace import Cache, View

_WARM_UP, _COOLING_SHARE = 100, 0.5
_CHECKPOINT_EVERY, _VALIDATE_EVERY = 250, 2000


#: Lists of views, each with how many of them a batch takes.
Groups: TypeAlias = Sequence[tuple[Sequence[View], int]]


class DecoderRun:
    """A decoder in training. Step k is the same whether or not the run was stopped before it."""

    def __init__(self, cache: Cache, groups: Groups) -> None:
        self.cache, self.groups, self.done, self.dtype = cache, groups, 0, quickest_dtype()
        samples = [cache.load(view) for step in range(8) for view in self.views(step)]
        features = features_of(samples, torch.float32).flatten(0, 2)
        torch.manual_seed(cache.seed)
        self.network = Decoder(features.shape[1]).to(memory_format=torch.channels_last)
        self.network.context.mean.copy_(features.mean(dim=0))
        self.network.context.deviation.copy_(features.std(dim=0) + 1e-3)
        self.optimizer = Optimizer(self.network, self.dtype)

    def train(
        self, steps: int, checkpoint: Path, held_out: Sequence[View], *, progress: bool
    ) -> dict[str, float]:
        """Go on to so many steps, and return the scores on the views held out."""
        if checkpoint.exists():
            self._load(checkpoint, steps)
        recent = []
        while self.done < steps:
            recent.append(self.step(steps))
            if self.done % _CHECKPOINT_EVERY and self.done < steps:
                continue
            self._save(checkpoint, steps)
            if progress:
                figures = {name: np.mean([each[name] for each in recent]) for name in recent[0]}
                if self.done % _VALIDATE_EVERY == 0 and self.done < steps:
                    figures |= self.validate(held_out)
                listed = ", ".join(f"{name} {value:.4f}" for name, value in figures.items())
                print(f"step {self.done} of {steps}: {listed}", file=sys.stderr, flush=True)
            recent = []
        return self.validate(held_out)

    def step(self, steps: int) -> dict[str, float]:
        random = np.random.default_rng([self.cache.seed, self.done])
        torch.manual_seed(random.integers(2**62))
        self.network.train()
        samples = [self.cache.load(view) for view in self.views(self.done)]
        terms = losses(self.network, Batch.of(samples, self.dtype, random))
        self.network.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        self.optimizer.step(_pace(self.done, steps))
        self.done += 1
        return {name: term.item() for name, term in terms.items()}

    @torch.no_grad()
    def validate(self, views: Sequence[View]) -> dict[str, float]:
        """Return the mean MAE and IoU of the saliency plane."""
        if not views:
            return {}
        scores = []
        self.network.eval()
        for sample in map(self.cache.load, views):
            inputs = torch.tensor(sample.scene.rgb)[None], features_of([sample], self.dtype)
            with autocast(self.dtype):
                saliency = self.network(*inputs)[0][0, -1].float().numpy()
            found, mask = saliency > 0.5, sample.scene.mask > 0
            iou = ((found & mask).sum() + 1) / ((found | mask).sum() + 1)
            scores.append((np.abs(saliency - mask).mean(), iou))
        mae, iou = np.mean(scores, axis=0).tolist()
        return {"mae": mae, "iou_at_half": iou}

    def views(self, step: int) -> list[View]:
        """Return a step's views. Each group is gone through in a new order for each epoch."""
        return [
            views[_order(len(views), self.cache.seed, k // len(views))[k % len(views)]]
            for views, count in self.groups
            for k in range(step * count, (step + 1) * count)
        ]

    def _save(self, path: Path, steps: int) -> None:
        state = {"network": self.network.state_dict(), "optimizer": self.optimizer.state_dict()}
        torch.save(state | {"done": self.done, "steps": steps}, contents := io.BytesIO())
        write_atomically(path, contents.getvalue())

    def _load(self, path: Path, steps: int) -> None:
        with reading(str(path), "checkpoint"):
            state = torch.load(path, weights_only=True)
        # Until the rate starts to fall, runs of any length take the same steps.
        if _pace(state["done"] - 1, steps) != _pace(state["done"] - 1, state["steps"]):
            raise OptionError(
                f"{path} is too far into a run with steps={state['steps']} to change its length; "
                "remove that file to start anew on the same views"
            )
        self.network.load_state_dict(state["network"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.done = state["done"]


def _pace(done: int, steps: int) -> float:
    """Return the share of the full learning rate: it rises, stays, and falls to zero."""
    return min((done + 1) / _WARM_UP, 1, (1 - done / steps) / _COOLING_SHARE)


@lru_cache(maxsize=8)
def _order(count: int, seed: int, epoch: int) -> Ints:
    return np.random.default_rng([seed, count, epoch]).permutation(count)
