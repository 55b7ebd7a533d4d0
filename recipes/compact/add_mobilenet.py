"""Give the weights `compact`, which lack it, the pretrained branch that training goes on with."""

import argparse
from pathlib import Path

import numpy as np
import torch

from recipes.compact.curriculum import Curriculum
from recipes.compact.mobilenet import MobileNet
from recipes.compact.train import STAGES, Run, fit_linear

_N_BATCHES = 12


@torch.no_grad()
def add_mobilenet(run: Run) -> None:
    """At 1/32 the branch starts as a guess at the other one, and at 1/16 as a faint noise."""
    encoder, random = run.network.encoder, np.random.default_rng(run.seed)
    encoder.mobilenet = MobileNet.pretrained()
    encoder.eval()
    inputs, targets = [], []
    for _ in range(_N_BATCHES):
        tones = encoder.tones(run.batch(STAGES[-1], random).pixels)
        fine, (side_fine, side_coarse) = encoder.down16(tones), encoder.mobilenet(tones)
        inputs.append(side_coarse.permute(0, 2, 3, 1).flatten(0, 2))
        targets.append(encoder.down32(fine).permute(0, 2, 3, 1).flatten(0, 2))
    encoder.adapt16[1].weight *= 0.15 * fine.std() / encoder.adapt16(side_fine).std()
    weight, bias = fit_linear(torch.cat(inputs), torch.cat(targets))
    _, convolution, norm = encoder.adapt32
    convolution.weight.copy_(weight[..., None, None])
    norm.bias.copy_(bias)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="NAME.onnx, with NAME_decoder.onnx beside it")
    parser.add_argument("lessons", type=Path, help="the folder that recipes.compact.lessons filled")
    parser.add_argument("output", type=Path, help="the new NAME.onnx")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    run = Run(arguments.weights, Curriculum(arguments.lessons), seed=0)
    add_mobilenet(run)
    run.export(arguments.output)


if __name__ == "__main__":
    main()
