"""Fit the second stage of the shipped compact, and the revision of compact or dino.

They learn from photos that were kept from the first stage, which is too sure of the others, and
from made-up pictures. The two stages of dino stay as they are shipped.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

import saltree
from benchmarks.common import data_parser, spread
from recipes.compact.data import split_masks
from recipes.pictures import CHANGES, DRAWINGS
from saltree import Dataset
from saltree.cues import (
    Ancestral,
    BorderLikeness,
    ColorSpread,
    Columns,
    Context,
    Cue,
    RangeContrast,
)
from saltree.datasets import Example
from saltree.image import Picture
from saltree.image.masks import Mask
from saltree.models import Learned, get_model
from saltree.models.learned.classifiers import log_odds
from saltree.models.learned.cue import FEW_COLORS, MANY_COLORS
from saltree.models.shipped import MODELS
from saltree.parallel import Workers
from saltree.training.classifiers import fit_trees
from saltree.training.data import validated
from saltree.training.graphs import TrainingGraphs
from saltree.training.table import NodeTable, Sampling, tabulate
from saltree.training.two_stages import FUSION, RECIPES

#: What each photo gives beside itself: the next so many of these, in turn.
IN_TURN = {
    "compact": (3, ["gray", "cut", "margin", "drawing", "staged", "margin", "framed", "drawing"]),
    "dino": (1, [*["drawing", "white"] * 2, "drawing", "staged", "drawing", "margin", "framed"]),
}
N_PHOTOS, GRAY_EVERY = 600, 10
SAMPLING = Sampling(all_nodes=True, per_image=300)

N_TREES, N_LEAVES = 200, {"compact": 31, "dino": 63}
_BORDER = BorderLikeness()
#: The entropy of the picture's colors comes first. The shares of 1 are the whole picture.
OF_REVISION = Columns(
    (
        Ancestral(ColorSpread(), ("color_spread.pixel_rarity",), (1,)),
        _BORDER,
        RangeContrast(),
        Ancestral(_BORDER, ("border_likeness.color_all", "border_likeness.texture_all"), (1,)),
    )
)


class MadeUp(NamedTuple):
    """Stands in for an `Example`."""

    picture: np.ndarray
    mask: Mask

    def read_image(self):
        return Picture.read(self.picture)

    def read_mask(self):
        return self.mask

    def __str__(self):
        return "a made-up picture"


def made_up(photos: list[Example], each: int, kinds: list[str], seed: int = 0):
    for number in range(each * len(photos)):
        photo, random = photos[number // each], np.random.default_rng([seed, number])
        choices = DRAWINGS if (kind := kinds[number % len(kinds)]) == "drawing" else CHANGES[kind]
        make = choices[random.integers(len(choices))]
        if made := make(photo.read_image().exposed(), photo.read_mask().objects, random):
            yield MadeUp(np.ascontiguousarray(made[0]), Mask(made[1]))


def unseen_photos(name: str, examples: Dataset) -> tuple[list[Example], Dataset]:
    """Return the photos that the first stage has not seen, and those that are held out."""
    _, unseen, held_out = split_masks(examples)
    if name == "dino":  # its perceptron has learned from the rest of every second photo
        unseen = examples.split(0.05)[0][::2].split(RECIPES[name].first_share)[0]
    return spread(list(unseen), N_PHOTOS), held_out


def has_few_colors(example: Example | MadeUp) -> bool:
    h = saltree.bpt(example.read_image().exposed(), 2)
    return OF_REVISION.cues[0](saltree.Regions(h)).max() < MANY_COLORS


def part(table: NodeTable, rows: np.ndarray, features: np.ndarray) -> NodeTable:
    others = {name: getattr(table, name)[rows] for name in ("share", "weight", "image", "node")}
    return replace(table, features=features[rows], **others)


def stage_features(name: str) -> Cue:
    if name == "dino":
        return get_model(name).cue.features
    plan = RECIPES[name]
    return Columns((Context(plan.first, plan.quick_context), *plan.second.cues))


def fitted(name: str, table: NodeTable, size: int) -> Learned:
    """Fit to a table of the stage's own features, and then those of the revision."""
    plan, count = RECIPES[name], table.columns.index(f"{OF_REVISION.cues[0].only[0]}@1")
    own, further = np.hsplit(table.features, [count])
    entropy = further[:, 0]
    if name == "dino":  # fitted anew on these few photos, it scores lower
        trees = get_model(name).cue.classifier
    else:
        of_many = part(table, entropy > FEW_COLORS, own)
        trees = fit_trees(of_many, plan.second.n_trees, plan.second.tree_leaves, seed=0)
    of_few = part(table, entropy < MANY_COLORS, np.column_stack([log_odds(trees, own), further]))
    names = tuple(table.columns)
    revising = fit_trees(of_few, N_TREES, N_LEAVES[name], seed=0)
    revision = Learned(OF_REVISION, revising, plan.sharpness, names[count:], size)
    features = stage_features(name)
    return Learned(features, trees, plan.sharpness, names[:count], size, revision=revision)


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--model", choices=IN_TURN, required=True)
    arguments = parser.parse_args()
    name, workers = arguments.model, Workers(arguments.jobs, progress=True)
    plan = RECIPES[name]
    examples = Dataset(arguments.images, arguments.masks, max_images=arguments.count)
    photos, held_out = unseen_photos(name, examples)

    graphs = TrainingGraphs(plan.builder, auto_exposure=True, closer_look=plan.closer_look)
    features = Columns((stage_features(name), OF_REVISION))
    pictures = [*photos, *made_up(photos, *IN_TURN[name])]
    pictures += made_up(photos[::GRAY_EVERY], 1, ["gray"])
    if name == "dino":  # only its revision is fitted, so spare the network the rest
        pictures = list(filter(has_few_colors, pictures))
    table = tabulate(pictures, graphs, features, SAMPLING, workers)
    cue = fitted(name, table, graphs.working_size)

    model = replace(graphs.model(cue, fusion=FUSION), name=name)
    model = validated(model, len(photos), 0, held_out, workers)
    saltree.save_model(model, MODELS[name], overwrite=True)
    print(model.training)


if __name__ == "__main__":
    main()
