"""`infer` on both kinds of edge, against networkx's Laplacian with SciPy's solvers."""

import argparse
from functools import partial
from operator import call

import networkx as nx
import numpy as np
from common import milliseconds, table
from scipy.sparse import diags_array
from scipy.sparse.linalg import cg, spsolve

import saltree
from saltree.inference import solve

HEADER = ["nodes", "confidence", "infer", "networkx and SciPy", "ratio"]
HEADER += ["its solve", "spsolve", "SciPy's cg", "loopy", "direct", "variances"]


def jacobi_cg(matrix, b):
    values, failed = cg(matrix, b, rtol=1e-10, M=diags_array(1 / matrix.diagonal()))
    assert not failed
    return values


def peers_system(h, confidence):
    nodes = sorted(h)
    trust = np.append(np.full(len(h) - 1, confidence), 0.0)
    evidence = np.array([h.nodes[node]["light"] for node in nodes])
    return nx.laplacian_matrix(h, nodes) + diags_array(trust), trust * evidence


def measure(h, confidence, rounds):
    terms = {"inclusion": 1, "adjacency": 1, "confidence": confidence}
    energy, system = saltree.energy(h, "light", **terms), peers_system(h, confidence)
    for method in ("auto", "loopy"):
        np.testing.assert_allclose(solve(energy, method).mean, jacobi_cg(*system), rtol=1e-5)
    steps = [
        partial(saltree.infer, h, "light", **terms),
        partial(peers_system, h, confidence),
        partial(solve, energy),
        partial(spsolve, *system),
        partial(jacobi_cg, *system),
        partial(solve, energy, "loopy"),
        partial(solve, energy, "direct"),
        lambda: solve(energy).variance,
    ]
    # Each is timed alone, or the first to read the graph would warm the cache for the second.
    whole, reading, *solves = (milliseconds([call], [step], rounds)[0] for step in steps)
    peer = reading + min(solves[1:3])
    times = [f"{each:.3g}" if each < 100 else f"{each:,.0f}" for each in (whole, peer, *solves)]
    return [f"{len(h):,}", confidence, *times[:2], f"{peer / whole:.1f}x", *times[2:]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leaves", type=int, nargs="+", default=[100, 2000, 20000])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    rows = []
    for leaves in arguments.leaves:
        h = saltree.bpt(saltree.demo_photo(), leaves)
        saltree.score(h, lambda region: region.lab[0] / 100, name="light")
        rows += [measure(h, confidence, arguments.rounds) for confidence in (1, 0.001)]
    print(table(HEADER, rows))


if __name__ == "__main__":
    main()
