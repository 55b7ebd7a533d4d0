"""Fit the two stages of the shipped dino, on half of the images that its decoder was fitted on."""

import saltree
from benchmarks.common import data_parser
from saltree import Dataset
from saltree.models.shipped import MODELS
from saltree.parallel import Workers
from saltree.training.data import validated


def main():
    arguments = data_parser(__doc__).parse_args()
    # Split first, so that the images held out are the decoder's.
    examples = Dataset(arguments.images, arguments.masks, max_images=arguments.count)
    fitting, held_out = examples.split(0.05)
    used = fitting[::2]
    model = saltree.batch.train_recipe("dino", used, validation=0, jobs=arguments.jobs)
    model = validated(model, len(used), 0, held_out, Workers(arguments.jobs, progress=True))
    saltree.save_model(model, MODELS["dino"])
    print(model.training)


if __name__ == "__main__":
    main()
