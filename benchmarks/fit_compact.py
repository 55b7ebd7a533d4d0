"""Train the shipped compact: its network with --work, and without that its second stage."""

from pathlib import Path

from common import data_parser

import saltree
from saltree.backbones import Compact
from saltree.backbones.compact import WEIGHTS
from saltree.backbones.decoder import shipped_decoder
from saltree.models.compact import COMPACT
from saltree.parallel import Workers
from saltree.training.backbone.train import KEPT_EVERY, STEPS, train_backbone
from saltree.training.decoder.sources import find_masks
from saltree.training.examples import find_examples, split
from saltree.training.validation import validated


def fit_network(arguments, workers):
    fitting, held_out = split(find_masks(arguments.images, arguments.masks, None, None), 0.05)
    others = arguments.instances, arguments.segmentations
    backbone, decoder = train_backbone(
        arguments.work, fitting, held_out, *others, arguments.steps, workers
    )
    WEIGHTS.write_bytes(backbone)
    shipped_decoder(Compact()).write_bytes(decoder)


def fit_stage(arguments, workers):
    """Use the pictures that were kept from the network, which is too sure of the others."""
    fitting, held_out = split(find_examples(arguments.images, arguments.masks, None), 0.05)
    images, masks = zip(*((each.image, each.mask) for each in fitting[::KEPT_EVERY]), strict=True)
    model = saltree.batch.train_recipe("compact", images, masks, validation=0, jobs=arguments.jobs)
    model = validated(model, len(images), 0, held_out, workers)
    saltree.save_model(model, COMPACT.weights)
    print(model.training)


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--work", type=Path, help="a folder for views, lessons and the checkpoint")
    parser.add_argument("--instances", nargs=2, metavar=("IMAGES", "JSON"))
    parser.add_argument("--segmentations", nargs=2, metavar=("IMAGES", "TRUTH"))
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    fit = fit_network if arguments.work else fit_stage
    fit(arguments, Workers(arguments.jobs, progress=True))


if __name__ == "__main__":
    main()
