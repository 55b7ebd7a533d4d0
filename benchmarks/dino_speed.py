"""Time the whole of the model dino beside one float32 PyTorch pass of its backbone at 308 px.

Needs torch and transformers, which saltree itself does not use.
"""

import argparse
from functools import partial
from pathlib import Path

import torch
from common import milliseconds, spread, table
from transformers import AutoModel

import saltree
from saltree.batch.files import find_files
from saltree.cues.dino.backbone import DEFAULT_BACKBONE, patch_features


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images", type=Path)
    parser.add_argument("--count", type=int, default=15)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    network, pixels = (
        AutoModel.from_pretrained(DEFAULT_BACKBONE).eval(),
        torch.randn(1, 3, 308, 308),
    )
    cases = {
        "PyTorch backbone": torch.inference_mode()(lambda _: network(pixels)),
        "saltree's backbone": lambda image: patch_features([image], DEFAULT_BACKBONE, "cpu"),
        "dino": partial(saltree.saliency, model="dino", device="cpu"),
    }
    paths = spread(list(find_files(arguments.images)), arguments.count)
    times = milliseconds(list(cases.values()), [saltree.read_image(path) for path in paths])
    rows = [
        [name, f"{ms:.0f}", f"{ms / times[0]:.2f}"] for name, ms in zip(cases, times, strict=True)
    ]
    print(table(["", "ms", "share of the PyTorch pass"], rows))


if __name__ == "__main__":
    main()
