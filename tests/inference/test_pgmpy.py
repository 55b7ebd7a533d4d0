from itertools import product

import networkx as nx
import numpy as np
import pytest
from pgmpy.inference import VariableElimination

import saltree
from saltree.cues import SOH, Normalized
from saltree.inference import to_gaussian_network, to_markov_network

EDGES = ["inclusion", ("inclusion", "adjacency")]


@pytest.mark.parametrize("edges", EDGES)
@pytest.mark.parametrize("clamp", [None, {3: 1.0}])
def test_pgmpys_gaussian_joint_is_the_solution(photo, edges, clamp):
    h = saltree.bpt(photo).levels()
    saltree.score(h, Normalized(SOH()), "prior")
    network = to_gaussian_network(saltree.energy(h, "prior", edges=edges, clamp=clamp))
    assert network.check_model()
    mean, covariance = network.to_joint_gaussian()
    order = list(nx.topological_sort(network))
    ours = saltree.infer(h, "prior", edges=edges, clamp=clamp, method="direct")
    np.testing.assert_allclose(mean, ours.mean[order], 0, 1e-7)
    np.testing.assert_allclose(covariance.diagonal(), ours.variance[order], 0, 1e-7)


def test_the_network_of_a_tree_is_that_tree(tree):
    assert set(to_gaussian_network(saltree.energy(tree, "area")).edges) == set(tree.tree.edges)


@pytest.mark.parametrize("edges", EDGES)
def test_the_markov_network_has_the_marginals_of_the_energy(scene, edges):
    h = saltree.bpt(scene, 3)
    energy = saltree.energy(h, np.array([0.9, 0.1, 0.4, 0.7, 0]), edges=edges, weight=None)
    network = to_markov_network(energy, 3, temperature=0.2)
    assert network.check_model()
    joint = np.zeros((3,) * 5)
    for states in product(range(3), repeat=5):
        joint[states] = np.exp(-energy(np.array(states) / 2) / 0.4)
    theirs = VariableElimination(network).query([0], show_progress=False).values
    np.testing.assert_allclose(theirs / theirs.sum(), joint.sum(axis=(1, 2, 3, 4)) / joint.sum())
