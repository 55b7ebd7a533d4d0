"""Test a new cue
==============

Make a cue of a networkx centrality, and test whether it helps SOH and a trained model.

Usage::

    python new_cue.py TRAIN TEST [-o DIR]

TRAIN and TEST are folders that each hold images/ and masks/, with no picture in both.
"""

import argparse
from functools import partial
from pathlib import Path

import networkx as nx

import saltree
from saltree.cues import SOH


@saltree.array_cue
def remoteness(regions):
    """Score a region by how seldom walks from the border reach it, against walks from anywhere."""
    h = regions.graph
    starts = {leaf: h.nodes[leaf]["border"] for leaf in h.leaves}  # the root would be a shortcut
    anywhere, border = nx.pagerank(h), nx.pagerank(h, personalization=starts)
    return {node: anywhere[node] / (anywhere[node] + border[node]) for node in h}


if __name__ == "__main__":  # so that --cue new_cue.py:remoteness can import this file
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("-o", "--output", type=Path, default="report")
    args = parser.parse_args()

    saltree.check_cue(remoteness)
    train = partial(saltree.train, args.train / "images", args.train / "masks", hierarchy="bpt")
    compare = partial(saltree.compare, args.test / "images", args.test / "masks")

    print(compare({"soh": SOH(), "product": SOH() * remoteness}, report=args.output / "product"))

    models = {"without": train([SOH()]), "with": train([SOH(), remoteness])}
    print(compare(models, report=args.output / "trained"))
    saltree.save_model(models["with"], args.output / "model.json")
