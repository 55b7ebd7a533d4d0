"""Fit the naive Bayes model of the objectness cue on images and masks, and write it."""

import json
from pathlib import Path

from benchmarks.common import chosen_pairs, data_parser, results
from saltree import cues, read_image
from saltree.cues.papers.objectness import count_windows, fit_naive_bayes
from saltree.metrics import read_mask


def count(pair):
    return count_windows(read_image(pair.image), read_mask(pair.mask))


def main():
    parser = data_parser(__doc__, count=2000)
    parser.add_argument(
        "-o", type=Path, default=Path(cues.__file__).parent / "papers/objectness.json"
    )
    arguments = parser.parse_args()
    model = fit_naive_bayes(results(count, chosen_pairs(arguments), arguments.jobs))
    arguments.o.write_text(json.dumps(model) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
