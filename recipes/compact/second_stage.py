"""Fit the second stage of the shipped compact.

It learns from the pictures that were kept from the network, which is too sure of the others.
"""

import saltree
from benchmarks.common import data_parser
from recipes.compact.data import HELD_OUT_SHARE, KEPT_EVERY
from saltree.models.shipped import MODELS
from saltree.parallel import Workers
from saltree.training.examples import find_examples, split
from saltree.training.validation import validated


def main():
    arguments = data_parser(__doc__).parse_args()
    examples = find_examples(arguments.images, arguments.masks, arguments.count)
    fitting, held_out = split(examples, HELD_OUT_SHARE)
    images, masks = zip(*((each.image, each.mask) for each in fitting[::KEPT_EVERY]), strict=True)
    model = saltree.batch.train_recipe("compact", images, masks, validation=0, jobs=arguments.jobs)
    model = validated(model, len(images), 0, held_out, Workers(arguments.jobs, progress=True))
    saltree.save_model(model, MODELS["compact"])
    print(model.training)


if __name__ == "__main__":
    main()
