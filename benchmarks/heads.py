"""What a useless cue and a telling one do to `boosted`, in a head fitted on 60 images."""

import tempfile
from pathlib import Path

import numpy as np
from common import data_parser, spread
from scipy import ndimage

import saltree
from saltree import Dataset
from saltree.cues import Layer
from saltree.metrics import read_mask


@saltree.array_cue
def useless(regions):
    return np.random.default_rng(regions["area"].astype(int)).random(len(regions))


def files(pairs):
    return [pair.image for pair in pairs], [pair.mask for pair in pairs]


def main():
    arguments = data_parser(__doc__).parse_args()
    _, unseen = Dataset(arguments.images, arguments.masks).split(0.05)
    fitting = spread(unseen, 60)
    testing = spread([pair for pair in unseen if pair not in fitting], arguments.count)
    with tempfile.TemporaryDirectory() as hints:
        for pair in unseen:
            blurred = ndimage.gaussian_filter(read_mask(pair.mask) * 1.0, 15)
            saltree.write_png(Path(hints, f"{pair.image.stem}.png"), blurred)
        options = {"layers": {"hint": hints}, "jobs": arguments.jobs}
        models = {"boosted": "boosted"}
        for name, cue in {"a random number": useless, "the blurred mask": Layer("hint")}.items():
            head = saltree.train_head("boosted", *files(fitting), [cue], validation=0, **options)
            models[f"and {name}"] = head
        print(saltree.compare(*files(testing), models, **options))


if __name__ == "__main__":
    main()
