"""Redo the experiments of Vilaplana 2015: tables, PR plots, and a verdict on each claim."""

from itertools import product
from pathlib import Path

import numpy as np
from common import data_parser, evaluate_all, score_table, table
from matplotlib.figure import Figure

import saltree
from saltree.graph.derived import geometric_counts
from saltree.viz import plot_pr_curves
from saltree.viz.figures import save_figure

FUSIONS = ("mean", "max", "bp", "lbp")
TREES = {"BPT": saltree.bpt, "UCM": saltree.ucm}
DISTANCES = {"mean color": "mean", "histogram": "sliced"}
PRIORS = {"no prior": False, "prior": True}
SETUPS = list(product(TREES, ("local", "global"), DISTANCES, PRIORS))
LEVELS = geometric_counts(6, 100, 3)
DEPTHS = (2, 3, 6, 10, 20)
KEYS = ("max_f_of_mean_pr", "otsu_f1_of_mean_pr", "weighted_f", "mae")

# PR curves are compared by their best F. Closer than this counts as equal.
MARGIN = 0.005


def counts_with_twelve(n_levels):
    """A geometric progression from 100 to 3 whose level nearest to 12 regions has just 12."""
    counts = np.array(geometric_counts(n_levels, 100, 3))
    counts[np.abs(np.log(counts / 12)).argmin()] = 12
    return counts.tolist()


def maps(path):
    image = saltree.read_image(path)
    for tree, build in TREES.items():
        h = build(image)
        ten = h.levels(10)
        for contrast, model, prior in product(("local", "global"), DISTANCES, PRIORS):
            options = {"distance": DISTANCES[model], "boundary_prior": PRIORS[prior]}
            yield (
                (tree, contrast, model, prior),
                saltree.saliency(ten, "hp", contrast=contrast, **options),
            )
        scored = {"HP": saltree.models.hp(h), "SOH": saltree.models.soh(h)}
        for (model, graph), fusion in product(scored.items(), FUSIONS):
            saltree.fuse(graph, model.lower(), fusion)
            yield (tree, model, fusion), saltree.paint(graph, "saliency", "leaves")
        for count in LEVELS:
            yield (tree, f"{count} regions"), saltree.saliency(h, "hp", levels=[count])
        for depth in DEPTHS:
            yield (
                (tree, f"{depth} levels"),
                saltree.saliency(h, "hp", levels=counts_with_twelve(depth)),
            )


def experiments():
    """The rows of each table, which are also the curves of each plot."""
    groups = {}
    for tree in TREES:
        groups[f"Set-ups on the {tree}, 10 levels"] = [
            setup for setup in SETUPS if setup[0] == tree
        ]
        groups[f"Fusions on the {tree}"] = list(product([tree], ("HP", "SOH"), FUSIONS))
        singles = [(tree, f"{count} regions") for count in LEVELS]
        groups[f"Single levels of the {tree}"] = [*singles, (tree, "HP", "mean")]
        groups[f"Number of levels of the {tree}"] = [(tree, f"{depth} levels") for depth in DEPTHS]
    return groups


def claims(f):
    """Yield each claim with the gains in F that should all be positive, or none be negative."""

    def swap(old, new):
        pairs = [(s, tuple(new if part == old else part for part in s)) for s in SETUPS if old in s]
        return [f[after] - f[before] for before, after in pairs]

    best = ("UCM", "global", "histogram", "prior")
    yield "UCM beats BPT", swap("BPT", "UCM")
    yield "The boundary prior improves every set-up", swap("no prior", "prior")
    yield "Global contrast beats local", swap("local", "global")
    yield "Histograms beat mean colors", swap("mean color", "histogram")
    yield "UCM, global, histogram and prior is best", [f[best] - f[s] for s in SETUPS if s != best]
    for model in ("HP", "SOH"):
        gains = [f[t, model, "mean"] - f[t, model, other] for t in TREES for other in FUSIONS[1:]]
        yield f"The mean is the best fusion for {model}", gains
    yield (
        "The fused map beats every single level",
        [f[t, "HP", "mean"] - f[t, f"{count} regions"] for t in TREES for count in LEVELS],
    )
    yield (
        "The best single level has 12 regions",
        [f[t, "12 regions"] - f[t, f"{n} regions"] for t in TREES for n in LEVELS if n != 12],
    )
    yield (
        "6 levels beat 2 and 3",
        [f[t, "6 levels"] - f[t, f"{n} levels"] for t in TREES for n in (2, 3)],
    )
    yield (
        "10 and 20 levels do not beat 6",
        [f[t, "6 levels"] - f[t, f"{n} levels"] for t in TREES for n in (10, 20)],
    )
    yield "SOH beats HP", [f[t, "SOH", "mean"] - f[t, "HP", "mean"] for t in TREES]


def verdicts(evaluations):
    f = {name: each.summary()["max_f_of_mean_pr"] for name, each in evaluations.items()}
    rows = []
    for claim, gains in claims(f):
        gains = np.array(gains)
        won, lost = np.sum(gains > MARGIN), np.sum(gains < -MARGIN)
        if lost:
            verdict = "in part" if won else "no"
        else:
            verdict = "yes" if 2 * won >= len(gains) or " not " in claim else "mostly a tie"
        tally = f"{won} / {len(gains) - won - lost} / {lost}"
        rows.append([claim, verdict, tally, f"{gains.min():+.3f} to {gains.max():+.3f}"])
    return table(["Claim", "Held", "For / tied / against", "Gain in F"], rows)


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--plot", type=Path, default=Path("vilaplana.png"))
    arguments = parser.parse_args()
    evaluations = evaluate_all(maps, arguments)
    print(verdicts(evaluations))
    figure = Figure(figsize=(16, 8), dpi=80, layout="constrained")
    for (title, names), ax in zip(experiments().items(), figure.subplots(2, 4).flat, strict=True):
        group = {", ".join(name[1:]): evaluations[name] for name in names}
        print(f"\n### {title}\n\n{score_table(group, KEYS)}")
        plot_pr_curves(group, ax=ax).set_title(title)
    save_figure(figure, arguments.plot)


if __name__ == "__main__":
    main()
