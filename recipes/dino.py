"""Fit the two stages of the shipped dino, on half of the images that its decoder was fitted on."""

import saltree
from benchmarks.common import data_parser
from saltree.models.shipped import MODELS
from saltree.parallel import Workers
from saltree.training.examples import find_examples, split
from saltree.training.validation import validated


def main():
    arguments = data_parser(__doc__).parse_args()
    # Split first, so that the images held out are the decoder's.
    examples = find_examples(arguments.images, arguments.masks, arguments.count)
    fitting, held_out = split(examples, 0.05)
    images, masks = zip(*((each.image, each.mask) for each in fitting[::2]), strict=True)
    model = saltree.batch.train_recipe("dino", images, masks, validation=0, jobs=arguments.jobs)
    model = validated(model, len(images), 0, held_out, Workers(arguments.jobs, progress=True))
    saltree.save_model(model, MODELS["dino"])
    print(model.training)


if __name__ == "__main__":
    main()
