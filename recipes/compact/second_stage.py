"""Fit the second stage of the shipped compact.

It learns from the pictures that were kept from the network, which is too sure of the others.
"""

import saltree
from benchmarks.common import data_parser
from recipes.compact.data import split_masks
from saltree import Dataset
from saltree.models.shipped import MODELS
from saltree.parallel import Workers
from saltree.training.data import validated


def main():
    arguments = data_parser(__doc__).parse_args()
    examples = Dataset(arguments.images, arguments.masks, max_images=arguments.count)
    _, used, held_out = split_masks(examples)
    model = saltree.batch.train_recipe("compact", used, validation=0, jobs=arguments.jobs)
    model = validated(model, len(used), 0, held_out, Workers(arguments.jobs, progress=True))
    saltree.save_model(model, MODELS["compact"])
    print(model.training)


if __name__ == "__main__":
    main()
