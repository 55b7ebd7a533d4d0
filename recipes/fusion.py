"""Fit the shipped networks of the fusion "learned", to the scores of SOH and HP together."""

import json

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import data_parser
from saltree import Dataset
from saltree._internal.arrays import sample
from saltree.graph.schema import EDGE_KINDS
from saltree.models import hp, soh
from saltree.models.fusion.learned import SHIPPED
from saltree.parallel import Workers
from saltree.training.fusion import fit_networks, read_targets

MODELS = [soh, hp, soh, hp, soh.replace(n_regions=30), soh.replace(n_regions=300)]
READS = {"kinds": EDGE_KINDS, "attributes": (), "edge_attributes": ()}


def main():
    arguments = data_parser(__doc__, count=6000).parse_args()
    fitting, _ = Dataset(arguments.images, arguments.masks).split(0.05)
    examples, workers, targets = sample(fitting, arguments.count), Workers(arguments.jobs), []
    for k, model in enumerate(MODELS):
        targets += read_targets(model, examples[k :: len(MODELS)], READS, workers)
    with threadpool_limits(1):
        networks = fit_networks(targets, stretch=True, steps=6000, seed=0)
    rounded = [np.round(each, 5).tolist() for each in networks]
    SHIPPED.write_text(json.dumps(rounded, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
