"""SOH and HP with the paper's mean, with plain inference, and with the learned fusion."""

from common import data_parser, evaluate_all, score_table

import saltree


def maps(path):
    rgb = saltree.read_image(path)
    for model in ("soh", "hp"):
        for fusion in ("mean", "lbp", "learned"):
            yield f"{model}, {fusion}", saltree.saliency(rgb, model, fusion=fusion)


def main():
    evaluations = evaluate_all(maps, data_parser(__doc__).parse_args())
    print(score_table(evaluations, ("max_f", "weighted_f", "mae", "s_measure")))


if __name__ == "__main__":
    main()
