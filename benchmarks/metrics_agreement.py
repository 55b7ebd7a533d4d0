"""Compare saltree's saliency metrics with those of PySODMetrics."""

import argparse
import warnings
from pathlib import Path

import numpy as np
import py_sod_metrics as sod
from PIL import Image

from saltree.metrics import TITLES, Evaluation


def read_pairs(maps, masks):
    """Decode each PNG map and the mask of the same name."""
    return [
        tuple(np.asarray(Image.open(folder / path.name).convert("L")) for folder in (maps, masks))
        for path in sorted(maps.glob("*.png"))
    ]


def score_with_saltree(pairs):
    evaluation = Evaluation()
    for saliency, mask in pairs:
        evaluation.add(saliency, mask)
    return evaluation.summary()


def score_with_pysodmetrics(pairs):
    # The deprecated Fmeasure gives the PR curves and F from one histogram, with no extra work.
    with warnings.catch_warnings(action="ignore"):
        metrics = [
            sod.Fmeasure(),
            sod.WeightedFmeasure(),
            sod.MAE(),
            sod.Smeasure(),
            sod.Emeasure(),
        ]
    metrics.append(sod.FmeasureV2({"iou": sod.IOUHandler(False, False, with_binary=True)}))
    for saliency, mask in pairs:
        for metric in metrics:
            metric.step(saliency, mask)
    results = {key: value for metric in metrics for key, value in metric.get_results().items()}
    precision, recall = results["pr"]["p"], results["pr"]["r"]
    return {
        "max_f": results["fm"]["curve"].max(),
        "max_f_of_mean_pr": np.max(1.3 * precision * recall / (0.3 * precision + recall + 1e-300)),
        "twice_mean_f": results["fm"]["adp"],
        "weighted_f": results["wfm"],
        "mae": results["mae"],
        "s_measure": results["sm"],
        "max_e": results["em"]["curve"].max(),
        "mean_e": results["em"]["curve"].mean(),
        "iou_at_half": results["iou"]["binary"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("maps", type=Path, help="a folder of PNG maps")
    parser.add_argument("masks", type=Path, help="a folder with a 0/255 mask of each map's name")
    arguments = parser.parse_args()
    pairs = read_pairs(arguments.maps, arguments.masks)
    if not pairs:
        parser.error(f"{arguments.maps} holds no PNG maps")

    ours, theirs = score_with_saltree(pairs), score_with_pysodmetrics(pairs)
    print(f"{f'{len(pairs)} maps':18}{'saltree':>9}{'PySODMetrics':>14}{'difference':>12}")
    for key, value in ours.items():
        beside = f"{theirs[key]:14.4f}{abs(value - theirs[key]):12.0e}" if key in theirs else ""
        print(f"{TITLES[key]:18}{value:9.4f}{beside}")


if __name__ == "__main__":
    main()
