"""What a useless cue and a telling one do to `boosted`, in a head fitted on 60 images."""

import numpy as np

import saltree


@saltree.array_cue
def useless(regions):
    return np.random.default_rng(regions["area"].astype(int)).random(len(regions))


def main():
    pass
