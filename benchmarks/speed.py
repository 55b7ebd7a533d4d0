"""Time builders and models beside the baseline, from a decoded array to the finished result."""

import argparse
from functools import partial
from pathlib import Path

from baseline import baseline
from common import milliseconds, spread, table

import saltree
from saltree.batch.files import find_files

CASES = {
    "bpt": saltree.bpt,
    "ucm": saltree.ucm,
    "soh": partial(saltree.saliency, model="soh"),
    "logistic": partial(saltree.saliency, model="logistic"),
    "boosted": partial(saltree.saliency, model="boosted"),
    **{
        f"hp, {fusion}": partial(saltree.saliency, model="hp", fusion=fusion)
        for fusion in ("mean", "max", "bp", "lbp")
    },
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("--count", type=int, default=50, help="use so many, evenly spread")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    arguments = parser.parse_args()
    paths = spread(list(find_files(arguments.images)), arguments.count)
    cases = {"baseline": baseline} | {name: CASES[name] for name in arguments.only}
    times = milliseconds(list(cases.values()), [saltree.read_image(path) for path in paths])
    rows = [
        [name, f"{ms:.1f}", f"{times[0] / ms:.2f}"] for name, ms in zip(cases, times, strict=True)
    ]
    print(table(["", "ms", "times the baseline's speed"], rows))


if __name__ == "__main__":
    main()
