"""Redo the ablations of Kong et al. 2015: feature schemes and segmenters, and each cue alone."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from common import data_parser, evaluate_all, score_table
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression

import saltree
from saltree.cues import Normalized, Products
from saltree.models import KONG_CUES, Learned, get_model
from saltree.models.kong import features
from saltree.training.classifiers import fit
from saltree.viz import plot_pr_curves
from saltree.viz.figures import save_figure

# The products come in order of size, so each scheme is the first so many columns.
SCHEMES = {1: 4, 2: 10, 3: 14, 4: 15}


def fit_schemes(table, schemes):
    """Return a model for each scheme. It reads the smoothed cues from the attribute "cues"."""
    models = {}
    for order, count in schemes.items():
        part = replace(table, features=table.features[:, :count])
        cue = Learned(
            Products("cues", order), fit(LogisticRegression(solver="newton-cholesky"), part)
        )
        models[f"{count} features"] = get_model("logistic").replace(cue=cue)
    return models


def maps(models, path):
    image = saltree.read_image(path)
    for segmenter, schemes in models.items():
        h = saltree.pyramid(image, segmenter=segmenter, auto_exposure=True)  # as in training
        saltree.score(h, features(products=1), "cues", factors=True)
        for name, model in schemes.items():
            yield f"{segmenter}, {name}", saltree.render(model(h), guide=image)
        for cue in KONG_CUES if segmenter == "felzenszwalb" else ():
            alone = saltree.score(h, Normalized(f"cues.{cue.name}", by_level=True), "alone")
            yield f"{cue.name} alone", saltree.paint(h, alone, normalize=True, guide=image)


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--train", nargs=2, required=True, metavar=("IMAGES", "MASKS"))
    parser.add_argument("--train-count", type=int, default=500)
    parser.add_argument("--plot", type=Path, default=Path("kong.png"))
    arguments = parser.parse_args()
    table = partial(
        saltree.node_table, *arguments.train, max_images=arguments.train_count, jobs=arguments.jobs
    )
    models = {
        "felzenszwalb": fit_schemes(table(), SCHEMES),
        "slic": fit_schemes(table(segmenter="slic"), {4: 15}),
    }
    evaluations = evaluate_all(partial(maps, models), arguments)
    print(score_table(evaluations))
    figure = Figure(figsize=(6, 5), layout="constrained")
    plot_pr_curves(evaluations, ax=figure.add_subplot())
    save_figure(figure, arguments.plot)


if __name__ == "__main__":
    main()
